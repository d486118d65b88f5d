"""The referee: where a rule gets its chance and its choices, and the steps that it is made of."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Concatenate, Generic, Literal, ParamSpec, TypeVar, get_args, overload

from tiltyard import dice as notation
from tiltyard import names
from tiltyard.rules import chances

P = ParamSpec("P")
R = TypeVar("R")
H = TypeVar("H", bound=Hashable)
Role = Literal["attacker", "target"]
Headcount = Literal["foes", "allies", "allies_down", "allies_hurt", "percent_lost"]
HEADCOUNTS: tuple[str, ...] = get_args(Headcount)

UNREAD: Any = object()  # in place of the shared state, to find out whether a rule needs it


class NeedsShared(BaseException):
    """Stops a run that reads UNREAD. Not an Exception, so that a rule's own `except` lets it by."""


class Referee(ABC):
    """Answers a rule's rolls and choices. One referee tries every outcome in turn; another rolls dice.

    Every call takes a label, by which it is narrated and by which `given` can force it. A call for dice
    or cards may say `by` whom they are thrown, so that a player who types them in is told.
    """

    options: Any
    """The game's options."""
    _shared: Any = None

    # For written rules, which narrate, force and note their working values apart.
    _narrates = _keeps_stages = False
    _is_watched = True  # it does either of those, or forces a value, or has answers of its own to give
    _plans = True  # a choice may be left open, for best play
    _line = 0  # of the rules, for a narrator
    _by: Role | None = None  # who throws the dice in hand, likewise
    _told: dict[str, Any]  # the working values that a narrator has seen, by key

    @property
    def shared(self) -> Any:
        """What the fight itself holds, such as a distance. A rule may set it to another hashable value."""
        if self._shared is UNREAD:
            raise NeedsShared
        return self._shared

    @shared.setter
    def shared(self, value: Any) -> None:
        if (value is None) != (self._shared is None):
            raise ValueError(
                "ref.shared can be set only if the system's `shared` gives a value, and never to None"
            )
        self._shared = value

    def roll(self, label: str, dice: str | notation.Dice, *, by: Role | None = None) -> int:
        """Roll dice, written in the notation, for their total."""
        self._by = by
        total: int = self._answer(label, _total, dice)
        return total

    @overload
    def dice(self, label: str, number: int, sides: int, *, by: Role | None = None) -> tuple[int, ...]: ...

    @overload
    def dice(
        self,
        label: str,
        number: int,
        sides: int,
        read: Callable[[tuple[int, ...]], H],
        *,
        by: Role | None = None,
    ) -> H: ...

    def dice(
        self, label: str, number: int, sides: int, read: Callable[..., Any] = tuple, *, by: Role | None = None
    ) -> Any:
        """Roll like dice for their faces, highest first, or for what `read` makes of those."""
        self._by = by
        return self._answer(label, chances.Faces, number, sides, read)

    def successes(
        self, label: str, number: int, die: str | notation.Dice, at_least: int, *, by: Role | None = None
    ) -> int:
        """Roll `die` a number of times, and count the rolls that reach a mark."""
        self._by = by
        count: int = self._answer(label, _successes, number, die, at_least)
        return count

    def counts(
        self, label: str, number: int, die: str | notation.Dice, *at_least: int, by: Role | None = None
    ) -> tuple[int, ...]:
        """Roll `die` a number of times, and count the rolls that reach each of several marks."""
        self._by = by
        counts: tuple[int, ...] = self._answer(label, _counts, number, die, at_least)
        return counts

    def draw(self, label: str, cards: Mapping[H, float | Fraction], *, by: Role | None = None) -> H:
        """Draw one card, with replacement, from a table of card to count."""
        self._by = by
        card: H = self._answer(label, chances.Draw, tuple(cards.items()))
        return card

    def chance(self, label: str, probability: float | Fraction) -> bool:
        """True with the given probability."""
        happened: bool = self._answer(label, chances.Happens, probability)
        return happened

    def at_least(self, number: int, of: Headcount) -> bool:
        """Whether the field holds so many, as the fighter whose turn it is sees it.

        "foes" and "allies" are those who stand. "allies_hurt" are at half health or less, or down.
        "percent_lost" is the share of its side that no longer stands. A duel has one foe and nothing else.
        """
        if of not in HEADCOUNTS:
            raise ValueError(names.unknown(of, HEADCOUNTS, "count"))
        return number <= 0 or self._field_has(number, of)

    def headcount(self, of: Headcount, up_to: int) -> int:
        """How many the field holds. Each number up to the limit is a case to work out, so keep it low."""
        return next((found for found in range(up_to) if not self.at_least(found + 1, of)), up_to)

    @abstractmethod
    def choose(self, label: str, options: Sequence[H], by: Role = "attacker") -> H:
        """Let a player pick an option. Plain tactics take the first."""

    @abstractmethod
    def note(self, label: str, value: H, among: Sequence[H] = ()) -> H:
        """Label a value as a stage of the attack. Use what this returns, since it may be forced.

        `among` lists the values that it could have, where those are names.
        """

    def total(self, label: str, **parts: int) -> int:
        """Note a sum of named parts, each of which is narrated."""
        return self.note(label, sum(parts.values()))

    def meets(self, label: str, value: float, target: float) -> bool:
        """Note whether a value meets or beats a target."""
        return self.note(label, value >= target)

    def say(self, text: str) -> None:  # noqa: B027 (only a narrator has anything to do)
        """Tell the players of a rule that applied."""

    def _record(self, value: Any, before: Any = None) -> None:  # noqa: B027
        """Note what the line of written rules in hand gave. For a track, `before` is what it held."""

    def _field_has(self, number: int, of: Headcount) -> bool:
        return of == "foes" and number <= 1

    @abstractmethod
    def _answer(self, label: str, make: Callable[..., chances.Chance], *arguments: Any) -> Any:
        """An outcome of `make(*arguments)`, which is left unbuilt in case the answer is known."""

    @abstractmethod
    def _take(self, step: "Step[..., R]", arguments: tuple[Any, ...], named: dict[str, Any]) -> R:
        """An outcome of a step."""

    def _forced(self, label: str, like: Any, among: Sequence[Any]) -> Any:
        """The value that is given for a label, or None."""
        return None

    def _outcomes(self, make: Callable[..., chances.Chance], *arguments: Any) -> Sequence[tuple[Any, Any]]:
        """Every outcome of a roll with its chance, for a phase's `lister`. Only if not watched."""
        raise NotImplementedError

    def _fighter(self, role: Role) -> tuple[Any, Any]:
        """A fighter and its condition as the phase in hand began. Only a narrator has them."""
        raise NotImplementedError

    def _spend(self, work: int) -> None:  # noqa: B027
        """Count some steps against the allowance of written rules."""


class Step(Generic[P, R]):
    """A named part of the rules. `rule` is the function as written, whatever house rule replaces it."""

    def __init__(self, rule: Callable[Concatenate[Referee, P], R]) -> None:
        self.rule = rule
        self.name = rule.__name__
        functools.update_wrapper(self, rule)

    def __call__(self, ref: Referee, /, *arguments: P.args, **named: P.kwargs) -> R:
        return ref._take(self, arguments, named)


def step(rule: Callable[Concatenate[Referee, P], R]) -> Step[P, R]:
    """Make a rule a named step, which is worked out once for each distinct input.

    A house rule can replace it. Its arguments and its result must be hashable.
    """
    return Step(rule)


def _read(dice: str | int | notation.Dice) -> notation.Dice:
    return dice if isinstance(dice, notation.Dice) else notation.parse(str(dice))


def _total(dice: str | notation.Dice) -> chances.Chance:
    return chances.Total(_read(dice))


def _successes(number: int, die: str | notation.Dice, at_least: int) -> chances.Chance:
    return chances.Successes(number, _read(die), (at_least,))


def _counts(number: int, die: str | notation.Dice, at_least: tuple[int, ...]) -> chances.Chance:
    return chances.Counts(number, _read(die), at_least)
