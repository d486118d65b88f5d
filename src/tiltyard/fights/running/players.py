"""The people at the table: the choices and dice that they have typed so far, and the next question for them.

A fight is replayed from its start for each answer. When the answers run out, it raises `WaitingError`.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.fights.running.narrator import SeededHand
from tiltyard.rules.chances import Chance, spell, spelled_as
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
        cards = _asks_for(chance) if self.typed_dice else None
        if cards is None:
            return chance.perform(self.hand)
        if not self.answers:
            prompt = (
                f"{thrower}'s " * bool(thrower) + f"{names.words(label)}: {'' if cards else 'roll '}{chance}"
            )
            raise WaitingError(Question("card" if cards else "dice", label, prompt, cards))
        answer = self.answers.pop().strip()
        try:
            return _as_typed(chance, answer) if answer else chance.perform(self.hand)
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
        """The index of one option, drawn with the chances in `mix`. A sure one uses no random number."""
        possible = [(option, share) for option, share in enumerate(mix) if share > 0]
        return int(self.hand.card(possible) if possible[1:] else possible[0][0])


class _TypedHand:
    """A `Hand` that reads faces, or one card, from what a player typed."""

    def __init__(self, text: str) -> None:
        self.text, self.words = text, re.findall(r"[^\s,;]+", text)[::-1]
        self.typed = len(self.words)

    def face(self, faces: Sequence[int]) -> int:
        if not self.words:
            raise TiltyardError(
                f"that is too few dice ({self.typed}). Type every face, rerolls and explosions too."
            )
        word = self.words.pop()
        face = int(word) if re.fullmatch(r"[+-]?[0-9]{1,18}", word) else None
        if face == 0 and face not in faces and len(faces) in (10, 100):
            return faces[-1]  # as such dice are printed
        if face is None or face not in faces:
            raise TiltyardError(
                f"{word} is not a face of this die, which runs from {min(faces)} to {max(faces)}."
            )
        return face

    def card(self, cards: Sequence[tuple[Any, Fraction]]) -> Any:
        self.words.clear()
        return spelled_as(self.text, [card for card, _ in cards], "result")


def _as_typed(chance: Chance, text: str) -> tuple[Any, str]:
    hand = _TypedHand(text)
    outcome = chance.perform(hand)
    if hand.words:
        raise TiltyardError(f"that is too many dice: {chance} takes {hand.typed - len(hand.words)} here.")
    return outcome


class _Peek:
    """A hand that stops at the first thing asked of it."""

    class AskedError(Exception):
        pass

    def face(self, faces: Sequence[int]) -> int:
        raise self.AskedError

    def card(self, cards: Sequence[tuple[Any, Fraction]]) -> Any:
        if len(cards) > 1:
            raise self.AskedError(*(spell(card) for card, _ in cards))
        return cards[0][0]


def _asks_for(chance: Chance) -> tuple[str, ...] | None:
    """The cards to pick among, or () for dice. None if there is nothing to roll."""
    try:
        chance.perform(_Peek())
    except _Peek.AskedError as asked:
        return asked.args
    return None
