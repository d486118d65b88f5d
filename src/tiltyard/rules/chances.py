"""The kinds of chance that a rule can ask for. Each can list its outcomes, be rolled, or be forced."""

import math
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement, pairwise
from typing import Any, Protocol

from tiltyard import dice, names
from tiltyard.dice.notation import plain_sides
from tiltyard.errors import TiltyardError, TooLargeError

MOST_OUTCOMES = 200_000
MOST_DICE = 5_000
TINY = 1e-300  # stands in for a chance too small for a float, which must not become impossible
LONG_DIE = re.compile(r"d\{((?:-?\d+,){12,}-?\d+)\}")

Weights = Iterable[tuple[Any, int | Fraction]]


class Hand(Protocol):
    """Where real or seeded dice and cards come from."""

    def face(self, faces: Sequence[int]) -> int: ...

    def card(self, cards: Sequence[tuple[Any, Fraction]]) -> Any: ...


class Chance(ABC):
    """One call for chance."""

    work = 0
    """What listing its outcomes took, in steps of the allowance of written rules."""

    @property
    def missing(self) -> float:
        """The probability cut off the end of unbounded dice."""
        return 0.0

    @abstractmethod
    def weights(self) -> Weights:
        """Each outcome with its share."""

    @abstractmethod
    def perform(self, hand: Hand) -> tuple[Any, str]:
        """One outcome, and how it came about."""

    @abstractmethod
    def __str__(self) -> str:
        """What a player is asked to roll or draw."""

    def force(self, given: Any) -> Any:
        return one_of(given, [value for value, weight in self.weights() if weight])


def _briefly(die: re.Match[str]) -> str:
    """A die whose many faces are listed, as a deck's are, is told by their range."""
    faces = [int(each) for each in die[1].split(",")]
    return f"d{{{len(faces)} faces, {min(faces)} to {max(faces)}}}"


@dataclass(frozen=True)
class Total(Chance):
    """The total of a dice expression."""

    dice: dice.Dice

    @property
    def missing(self) -> float:
        return float(self.dice.distribution().missing)

    def weights(self) -> Weights:
        return self.dice.distribution().weights.items()

    def perform(self, hand: Hand) -> tuple[int, str]:
        roll = self.dice.roll(hand.face)
        return roll.total, LONG_DIE.sub(_briefly, roll.text)

    def __str__(self) -> str:
        return self.dice.text


@dataclass(frozen=True)
class Faces(Chance):
    """Like dice, sorted from the highest, and read by a function."""

    number: int
    sides: int
    read: Callable[[tuple[int, ...]], Hashable]

    def weights(self) -> Weights:
        _check_size(self, self.number, self.sides)
        found: Counter[Hashable] = Counter()
        for faces in combinations_with_replacement(range(self.sides, 0, -1), self.number):
            found[self.read(faces)] += _orders(Counter(faces).values())
        return found.items()

    def perform(self, hand: Hand) -> tuple[Hashable, str]:
        faces = [hand.face(range(1, self.sides + 1)) for _ in range(self.number)]
        return self.read(tuple(sorted(faces, reverse=True))), f"{self} {faces}"

    def __str__(self) -> str:
        return f"{self.number}d{self.sides}"


@dataclass(frozen=True)
class Counts(Chance):
    """How many of a pool of like dice reach each of several marks."""

    number: int
    die: dice.Dice
    marks: tuple[int, ...]

    @property
    def missing(self) -> float:
        return self.number * Total(self.die).missing

    def weights(self) -> Weights:
        # Faces between two neighboring marks count alike, so only the number of dice in each band matters.
        faces = self.die.distribution().weights
        edges = pairwise([-math.inf, *sorted(set(self.marks)), math.inf])
        bands = {low: sum(w for face, w in faces.items() if low <= face < high) for low, high in edges}
        bands = {low: weight for low, weight in bands.items() if weight}
        _check_size(self, self.number, len(bands))
        for split, weight in _splits(self.number, list(bands.values())):
            held = list(zip(bands, split, strict=True))
            yield self._shape([sum(n for low, n in held if low >= mark) for mark in self.marks]), weight

    def perform(self, hand: Hand) -> tuple[Hashable, str]:
        if sides := plain_sides(self.die):  # a volley can be thousands of dice
            faces = range(1, sides + 1)
            totals = [hand.face(faces) for _ in range(self.number)]
            shown = ", ".join(map(str, totals))
        else:
            rolls = [self.die.roll(hand.face) for _ in range(self.number)]
            totals = [roll.total for roll in rolls]
            shown = ", ".join(roll.text.removeprefix(f"{self.die} ") for roll in rolls)
        counts = [sum(total >= mark for total in totals) for mark in self.marks]
        marks = names.listed(f"{mark}+" for mark in self.marks)
        return self._shape(counts), f"{self} [{shown}], counting {marks}"

    def _shape(self, counts: list[int]) -> Hashable:
        return tuple(counts)

    def __str__(self) -> str:
        sides = plain_sides(self.die)
        return f"{self.number}d{sides}" if sides else f"{self.number} times {self.die}"


class Successes(Counts):
    """How many of a pool of like dice reach one mark."""

    def weights(self) -> Weights:
        faces = self.die.distribution().weights
        passing = sum(weight for face, weight in faces.items() if face >= self.marks[0])
        _check_size(self, self.number, 2)
        splits = _splits(self.number, [passing, sum(faces.values()) - passing])
        return [(passed, weight) for (passed, _), weight in splits]

    def _shape(self, counts: list[int]) -> int:
        return counts[0]


@dataclass(frozen=True)
class Draw(Chance):
    """One card from a deck."""

    cards: tuple[tuple[Hashable, float | Fraction], ...]

    def weights(self) -> list[tuple[Any, Fraction]]:
        cards = [(card, Fraction(str(count))) for card, count in self.cards if count]
        if not cards or min(count for _, count in cards) < 0:
            raise ValueError(f"a deck needs some cards, and no count below 0: {dict(self.cards)}")
        return cards

    def perform(self, hand: Hand) -> tuple[Hashable, str]:
        return hand.card(self.weights()), "the deck"

    def __str__(self) -> str:
        return "a card"


@dataclass(frozen=True)
class Happens(Chance):
    """Something that happens with a stated probability."""

    probability: float | Fraction

    def weights(self) -> list[tuple[Any, Fraction]]:
        if not 0 <= self.probability <= 1:
            raise ValueError(f"a chance must be from 0 to 1, not {self.probability}")
        yes = Fraction(str(self.probability))
        return [(True, yes), (False, 1 - yes)]

    def perform(self, hand: Hand) -> tuple[Hashable, str]:
        return hand.card([each for each in self.weights() if each[1]]), str(self)

    def force(self, given: Any) -> bool:
        return bool(one_of(given, [True, False]))

    def __str__(self) -> str:
        return f"a chance of {self.probability}"


def spell(value: Any) -> str:
    """An outcome as a player would say it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple) and type(value).__str__ is object.__str__:
        return names.listed(map(spell, value))
    return "none" if value is None else names.words(str(value))


def one_of(given: Any, values: Sequence[Any]) -> Any:
    """The one of `values` that a person means by `given`."""
    given = tuple(given) if isinstance(given, list) else given
    for value in values:
        if type(value) is type(given) and value == given:
            return value
    if all(type(value) is int for value in values):
        raise TiltyardError(f"{spell(given)} is not one of its results, {min(values)} to {max(values)}.")
    return spelled_as(spell(given), values, "result")


def spelled_as(text: str, values: Sequence[Any], kind: str) -> Any:
    """The one of `values` that a person's words name."""
    spellings = {spell(value): value for value in values}
    if text not in spellings and all(type(value) is int for value in values):  # a name would lose its sign
        raise TiltyardError(f"expected {names.listed(spellings, 'or')}, not {text}.")
    return spellings[text if text in spellings else names.find(text, spellings, kind)]


def _check_size(chance: Chance, number: int, kinds: int) -> None:
    if number < 0:
        raise ValueError(f"cannot roll {number} dice")
    if number > MOST_DICE:
        raise TooLargeError(f"{chance} is past the limit of {MOST_DICE:,} dice in one roll of a fight")
    if math.comb(number + kinds - 1, number) > MOST_OUTCOMES:
        raise TooLargeError(
            f"{chance} is past the limit of {MOST_OUTCOMES:,} outcomes for one roll of a fight"
        )


def _orders(repeats: Iterable[int]) -> int:
    """In how many orders dice can fall, given how often each face repeats."""
    orders, placed = 1, 0
    for repeat in repeats:
        placed += repeat
        orders *= math.comb(placed, repeat)
    return orders


def _splits(number: int, bands: list[int]) -> Iterator[tuple[tuple[int, ...], int]]:
    """Each way to share `number` dice among bands of the given weights, with its own weight."""
    first, *rest = bands
    if not rest:
        yield (number,), first**number
        return
    ways = 1
    for here in range(number + 1):
        for split, weight in _splits(number - here, rest):
            yield (here, *split), ways * weight
        ways = ways * first * (number - here) // (here + 1)
