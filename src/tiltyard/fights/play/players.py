"""The people at the table: their answers so far, and the next question for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.fights.play import typed
from tiltyard.fights.running.narrator import SeededHand
from tiltyard.rules.chances import Chance, spelled_as
from tiltyard.rules.faults import GivenError

Outcome = Literal["win", "lose", "draw", "cut_off"]


@dataclass(frozen=True)
class Question:
    """What the fight is waiting for. An empty answer leaves it to the computer."""

    kind: Literal["choice", "dice", "card"]
    label: str
    prompt: str
    options: tuple[str, ...] = ()
    hints: tuple[float, ...] = ()
    """For a choice: the chooser's score after each option, with best play from there on."""
    best: str | None = None
    chance: float | None = None
    """A's chance to win from here, after all that has happened in this turn so far."""
    mix: tuple[float, ...] = ()
    """For a secret choice: how often best play takes each option."""


class WaitingError(BaseException):
    """Stops the fight at a question. Not an Exception, so that a rule's own `except` lets it by."""


class Players:
    """People choose for some `sides`, and with `typed_dice` they roll. A seeded hand does the rest."""

    def __init__(
        self, seed: int, sides: tuple[int, ...] = (), typed_dice: bool = False, answers: Sequence[str] = ()
    ) -> None:
        self.sides, self.typed_dice, self.hand = sides, typed_dice, SeededHand(seed)
        self.answers = list(reversed(answers))

    def roll(self, label: str, chance: Chance, thrower: str = "") -> tuple[Any, str]:
        """An outcome, and how it came about."""
        cards = typed.asks_for(chance) if self.typed_dice else None
        if cards is None:
            return chance.perform(self.hand)
        if not self.answers:
            prompt = (
                f"{thrower}'s " * bool(thrower) + f"{names.words(label)}: {'' if cards else 'roll '}{chance}"
            )
            raise WaitingError(Question("card" if cards else "dice", label, prompt, cards))
        answer = self.answers.pop().strip()
        try:
            return typed.perform(chance, answer) if answer else chance.perform(self.hand)
        except TiltyardError as error:
            raise GivenError(f"{names.words(label)}: {error}") from None

    def choose(self, label: str, options: Sequence[Any], question: Callable[[], Question]) -> Any:
        """The option that the next answer names, or None if that leaves it to the computer."""
        if not self.answers:
            raise WaitingError(question())
        answer = self.answers.pop().strip()
        try:
            return spelled_as(answer, options, "option") if answer else None
        except TiltyardError as error:
            raise GivenError(f"{names.words(label)}: {error}") from None

    def drawn(self, mix: Any) -> int:
        """One option of a mix. It takes no dice if the mix is sure."""
        possible = [(option, share) for option, share in enumerate(mix) if share > 0]
        return int(self.hand.card(possible) if possible[1:] else possible[0][0])
