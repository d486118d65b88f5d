"""The parts of a dice expression, and what each operator and modifier means."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

Value: TypeAlias = int | Fraction  # a fraction only inside floor, ceil and round

COMPARISONS: dict[str, Callable[[Value, Value], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
ROUNDINGS: dict[str, Callable[[Value], int]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda value: (2 * value + 1) // 2,
}
_OPERATIONS: dict[str, Callable[[Value, Value], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "min": min,
    "max": max,
}


def operation(sign: str, exact: bool) -> Callable[[Value, Value], Value]:
    """What a sign, `min` or `max` does to two values. Division rounds down unless `exact`."""
    if sign in COMPARISONS:
        passes = COMPARISONS[sign]
        return lambda left, right: 1 if passes(left, right) else 0
    return Fraction if sign == "/" and exact else _OPERATIONS[sign]


@dataclass(frozen=True)
class Condition:
    sign: str
    number: int

    def __call__(self, value: Value) -> bool:
        return COMPARISONS[self.sign](value, self.number)


def inclusive(when: Condition) -> Condition:
    """As Roll20 reads it: there `<` and `>` include the number."""
    return Condition(f"{when.sign}=", when.number) if when.sign in ("<", ">") else when


@dataclass(frozen=True)
class Keep:
    """Keep, or drop, the highest or lowest few."""

    count: int
    highest: bool
    drop: bool


@dataclass(frozen=True)
class Explode:
    """Roll again for each die that passes: as a new die, or compounded into the old one."""

    when: Condition
    compound: bool
    penetrate: bool
    once: bool = False
    """The extra roll cannot explode in its turn."""

    @property
    def penalty(self) -> int:
        """What each extra roll loses, after it is checked for exploding."""
        return 1 if self.penetrate else 0


@dataclass(frozen=True)
class Reroll:
    when: Condition | None
    once: bool
    among: Keep | None = None
    """Reroll only so many of the dice that pass, the highest or lowest. With no condition, all pass."""

    def applies_to(self, value: Value) -> bool:
        return self.when is None or self.when(value)


@dataclass(frozen=True)
class Bound:
    """Raise each die to a minimum, or lower it to a maximum."""

    number: int
    minimum: bool

    def __call__(self, value: Value) -> Value:
        return max(value, self.number) if self.minimum else min(value, self.number)


@dataclass(frozen=True)
class Tally:
    """Count successes, less failures, in place of adding up."""

    success: Condition
    failure: Condition | None

    def __call__(self, value: Value) -> int:
        return self.success(value) - (self.failure is not None and self.failure(value))


Modifier: TypeAlias = Keep | Explode | Reroll | Bound
FUDGE = (-1, 0, 1)


@dataclass(frozen=True)
class Number:
    value: int


@dataclass(frozen=True)
class Pool:
    """Dice of one kind. Their faces ascend, and are a range for an ordinary die."""

    count: "Node"
    faces: Sequence[int]
    modifiers: tuple[Modifier, ...]
    tally: Tally | None


@dataclass(frozen=True)
class Group:
    members: tuple["Node", ...]
    modifiers: tuple[Keep, ...]
    tally: Tally | None


@dataclass(frozen=True)
class Negative:
    inner: "Node"


@dataclass(frozen=True)
class Chain:
    """Operations of one rank, from left to right: a sum, a product or a single comparison."""

    first: "Node"
    rest: tuple[tuple[str, "Node"], ...]


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple["Node", ...]


Node: TypeAlias = Number | Pool | Group | Negative | Chain | Call


def kept(count: int, keeps: Iterable[Keep]) -> range:
    """The places that survive among `count` dice sorted from low to high."""
    places = range(count)
    for keep in keeps:
        few = min(keep.count, len(places))
        cut = len(places) - few if keep.highest else few
        places = places[cut:] if keep.highest != keep.drop else places[:cut]
    return places


def leaves_one(term: Pool | Group) -> bool:
    """Whether just one die is left, so that counting it and testing the total agree."""
    many = 10**9
    if isinstance(term, Group):
        count = len(term.members)
    else:
        count = min(term.count.value, many) if isinstance(term.count, Number) else many
    for modifier in term.modifiers:
        if isinstance(modifier, Keep):
            count = len(kept(count, [modifier]))
        elif adds_dice(modifier):
            count = many
    return count == 1


def is_attack_die(node: Node) -> bool:
    """Whether it is one d20 or d100, on which Roll20's `cs` and `cf` mark criticals and count nothing."""
    return isinstance(node, Pool) and node.faces in (range(1, 21), range(1, 101)) and leaves_one(node)


def terms_of(node: Node, sign: int = 1) -> list[tuple[int, Node]]:
    """The terms of a sum, each with its sign."""
    if isinstance(node, Negative):
        return terms_of(node.inner, -sign)
    if isinstance(node, Chain) and node.rest[0][0] in "+-":
        parts = (("+", node.first), *node.rest)
        return [term for mark, part in parts for term in terms_of(part, sign if mark == "+" else -sign)]
    return [(sign, node)]


def compares_dice(modifier: Modifier) -> bool:
    """Whether what it does to a die depends on the other dice."""
    return isinstance(modifier, Keep) or (isinstance(modifier, Reroll) and modifier.among is not None)


def adds_dice(modifier: Modifier) -> bool:
    return isinstance(modifier, Explode) and not modifier.compound
