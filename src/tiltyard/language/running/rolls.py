"""The kinds of chance in written rules: a total, a count, a pick, and a list of faces, highest first.

A list has very many outcomes, so it is reduced to what the rules *need* of it, such as its highest few faces,
or the marks that they are compared with. Dice are combined one at a time, merging lists that are alike.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeVar

from tiltyard import dice, progress
from tiltyard.dice.spelling import spell
from tiltyard.dice.syntax import (
    Explode,
    Group,
    Keep,
    Node,
    Number,
    Pool,
    adds_dice,
    compares_dice,
    kept,
    terms_of,
)
from tiltyard.errors import LimitError, TiltyardError, TooLargeError
from tiltyard.language.limits import ALLOWANCE, MOST_FACES
from tiltyard.rules.chances import Chance, Counts, Draw, Hand, Successes, Total

Faces = tuple[int, ...]
Weights = dict[Faces, int]
W = TypeVar("W", int, Fraction)

FACES_IN_A_STEP = 40  # handled in listing the outcomes, with 10 for each list
NEGLIGIBLE = 10**18  # exploding dice leave out any list that is less likely than 1 in this
NEGLIGIBLE_TAIL = 10**14  # and their least likely totals, up to a chance of 1 in this
NANOSECONDS_IN_A_STEP = 3_000


class Die(NamedTuple):
    first: dice.Dice
    explode: Explode | None = None  # if it adds dice, which have the faces `sides`
    sides: Sequence[int] = ()


class Handful(NamedTuple):
    dice: list[Die]
    keeps: tuple[Keep, ...]


class Needs(NamedTuple):
    """What the rules look at in a list. Lists that agree on all of it are merged, and one stands for them."""

    top: int | None = None  # how many of the highest faces; None is the whole list
    marks: Sequence[int] | None = None  # how many faces there are, and which of these each reaches
    total: bool = False

    def merged(self, lists: Iterable[tuple[Faces, W]]) -> dict[Faces, W]:
        found: dict[Faces, W] = {}
        standing: dict[Hashable, Faces] = {}
        for faces, weight in lists:
            first = faces if self.top is None else standing.setdefault(self._seen(faces), faces)
            found[first] = found[first] + weight if first in found else weight
        return found

    def before(self, keeps: Sequence[Keep]) -> "Needs":
        """What matters of some dice before any are dropped."""
        if not keeps or (self.top == 0 and not self.total):
            return self
        return Needs(keeps[0].count) if keeps[0].highest and not keeps[0].drop else Needs()

    def _seen(self, faces: Faces) -> Hashable:
        reached = None if self.marks is None else tuple([bisect_right(self.marks, face) for face in faces])
        return faces[: self.top], reached, sum(faces) if self.total else None


class Listing(Chance):
    def __init__(self, text: str, top: int | None, marks: tuple[int, ...] | None, total: bool) -> None:
        self.dice, self.needs = dice.parse(text), Needs(top, marks and sorted(set(marks)), total)
        self._terms = [each for each in terms_of(self.dice._node) if each[1] != Number(0)]
        self.handfuls = [_handful(*each) for each in self._terms]

    def __str__(self) -> str:
        return self.dice.text

    def perform(self, hand: Hand) -> tuple[Faces, str]:
        faces: Faces = ()
        for handful in self.handfuls:
            thrown = [face for die in handful.dice for face in _thrown(die, hand)]
            faces += _kept(_ordered(thrown), handful.keeps)
        return _ordered(faces), str(self)

    def apart(self) -> list["Listing"]:
        """The smallest lists that together make this one: each a die, or a handful with some dropped."""
        parts = list[Listing]()
        for (_, term), handful in zip(self._terms, self.handfuls, strict=True):
            if handful.keeps:
                texts = [spell(term)]
            elif isinstance(term, Pool):
                texts = [spell(replace(term, count=Number(1)))] * len(handful.dice)
            else:
                texts = [f"{{{each.first}}}" for each in handful.dice]
            made = {text: Listing(text, None, None, False) for text in texts}
            parts += map(made.__getitem__, texts)
        return parts

    def weights(self) -> Iterator[tuple[Faces, int]]:
        return iter(self._table[0].items())

    @property
    def missing(self) -> float:
        weights, total = self._table
        return (total - sum(weights.values())) / total

    @cached_property
    def _table(self) -> tuple[Weights, int]:
        whole: tuple[Weights, int] = {(): 1}, 1
        for handful in self.handfuls:
            needs = self.needs.before(handful.keeps)
            part: tuple[Weights, int] = {(): 1}, 1
            lists = {die: self._lists(die, needs) for die in set(handful.dice)}
            for die in handful.dice:
                part = self._together(part, lists[die], needs)
            left = self.needs.merged((_kept(faces, handful.keeps), each) for faces, each in part[0].items())
            whole = self._together(whole, (left, part[1]), self.needs)
        return whole

    def _together(
        self, one: tuple[Weights, int], other: tuple[Weights, int], needs: Needs
    ) -> tuple[Weights, int]:
        length = max(map(len, one[0]), default=0) * (1 if needs.marks is None else 2)
        self._spend(len(one[0]) * len(other[0]) * (10 + length))
        found = needs.merged(
            (_ordered(ours + theirs), weight * share)
            for ours, weight in one[0].items()
            for theirs, share in other[0].items()
        )
        total = one[1] * other[1]
        least = total // NEGLIGIBLE if sum(found.values()) < total else 0
        return {faces: weight for faces, weight in found.items() if weight >= least}, total

    def _spend(self, work: int) -> None:
        self.work += work // FACES_IN_A_STEP
        if self.work > ALLOWANCE.get().steps_for_a_roll:
            raise TooLargeError(f"the faces of {self} can fall in too many ways to list.")
        progress.checkpoint()

    def _lists(self, die: Die, needs: Needs) -> tuple[Weights, int]:
        """Of one die, with any that its explosions add."""
        first, explode = die.first.distribution(), die.explode
        chances = [(face, Fraction(weight, first.total)) for face, weight in first.weights.items()]
        ended, going = list[tuple[Faces, Fraction]](), {Faces(): Fraction(1)}
        while going:
            self._spend(100 * len(going) * len(chances))
            exploding = list[tuple[Faces, Fraction]]()
            for faces, chance in going.items():
                for face, share in chances:
                    counted = face - (explode.penalty if explode and faces else 0)
                    goes_on = explode and explode.when(face) and not (explode.once and faces)
                    (exploding if goes_on else ended).append((_ordered((*faces, counted)), chance * share))
            going = {faces: each for faces, each in needs.merged(exploding).items() if each * NEGLIGIBLE > 1}
            chances = [(face, Fraction(1, len(die.sides))) for face in die.sides]
        merged = needs.merged(ended)
        total = math.lcm(*(chance.denominator for chance in merged.values()))
        return {faces: int(chance * total) for faces, chance in merged.items()}, total


def _ordered(faces: Iterable[int]) -> Faces:
    return tuple(sorted(faces, reverse=True))


def _handful(sign: int, term: Node) -> Handful:
    if sign < 0 or not isinstance(term, Pool | Group) or term.tally:
        raise TiltyardError("faces lists plain dice, such as 3d6 or 2d6+1d8, with nothing added or counted.")
    if isinstance(term, Group):
        return Handful([Die(dice.parse(spell(each))) for each in term.members], term.modifiers)
    own, keeps = list(term.modifiers), list[Keep]()
    while own and isinstance(own[-1], Keep):
        keeps.insert(0, own[-1])
        own.pop()
    explode = own.pop() if own and adds_dice(own[-1]) else None
    if not isinstance(term.count, Number) or any(adds_dice(each) or compares_dice(each) for each in own):
        raise TiltyardError(
            f"faces cannot list {spell(term)}. It takes rerolls of each die, then an explosion, then keeps."
        )
    if term.count.value > MOST_FACES:
        raise LimitError(f"{term.count.value:,} dice are past the limit of {MOST_FACES} in one list.")
    first = dice.parse(spell(Pool(Number(1), term.faces, tuple(own), None)))
    die = Die(first, explode, term.faces) if isinstance(explode, Explode) else Die(first)
    return Handful([die] * term.count.value, tuple(keeps))


def _thrown(die: Die, hand: Hand) -> list[int]:
    faces, explode = [face := die.first.roll(hand.face).total], die.explode
    while explode and explode.when(face) and not (explode.once and faces[1:]):
        faces.append((face := hand.face(die.sides)) - explode.penalty)
    return faces


def _kept(faces: Faces, keeps: Sequence[Keep]) -> Faces:
    places = kept(len(faces), keeps)
    return faces[len(faces) - places.stop : len(faces) - places.start]


class Sum(Chance):
    """Every total is carried through the lines that follow, so an endless tail is cut short."""

    def __init__(self, text: object) -> None:
        self._whole = Total(dice.parse(str(text)))

    def __str__(self) -> str:
        return str(self._whole)

    def perform(self, hand: Hand) -> tuple[int, str]:
        return self._whole.perform(hand)

    def weights(self) -> list[tuple[int, int]]:
        return list(self._weights.items())

    @property
    def missing(self) -> float:
        total = self._whole.dice.distribution().total
        return (total - sum(self._weights.values())) / total

    @cached_property
    def _weights(self) -> dict[int, int]:
        found = self._whole.dice.distribution()
        weights, spare = dict(found.weights), found.total // NEGLIGIBLE_TAIL if found.missing else 0
        self.work = int(found._work // NANOSECONDS_IN_A_STEP) + len(weights)
        for total in sorted(weights, key=weights.__getitem__) if spare else ():
            spare -= weights[total]
            if spare < 0:
                break
            del weights[total]
        return weights


class Pick(Chance):
    """A face of a die with symbols, a card of a pile, or a member of a group.

    Each is as likely as the next.
    """

    def __init__(self, items: Sequence[Hashable], what: str) -> None:
        self._draw, self._what = Draw(tuple(Counter(items).items())), what

    def __str__(self) -> str:
        return self._what

    def perform(self, hand: Hand) -> tuple[Hashable, str]:
        return self._draw.perform(hand)[0], self._what

    def weights(self) -> list[tuple[Hashable, Fraction]]:
        return self._draw.weights()


def counted(number: int, die: object, *marks: int) -> Chance:
    """Like dice, rolled for how many reach a mark, or each of several."""
    kind = Counts if marks[1:] else Successes
    return kind(max(number, 0), dice.parse(str(die)), tuple(sorted(marks)))
