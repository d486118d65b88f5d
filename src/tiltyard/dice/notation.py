"""Dice as a value: parsed once, then described, rolled or worked out exactly."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from tiltyard.dice.cautions import cautions
from tiltyard.dice.checks import Checker, End
from tiltyard.dice.distribution import Distribution
from tiltyard.dice.limits import MOST_CHARACTERS, MOST_WORK, Work, shown
from tiltyard.dice.odds import table_of
from tiltyard.dice.parser import read
from tiltyard.dice.roller import Roll, roll
from tiltyard.dice.spelling import spell
from tiltyard.dice.syntax import (
    Call,
    Chain,
    Group,
    Negative,
    Node,
    Number,
    Pool,
    Reroll,
    compares_dice,
    terms_of,
)
from tiltyard.dice.tables import Calculator, Table
from tiltyard.dice.words import describe
from tiltyard.errors import LimitError


@dataclass(frozen=True, repr=False)
class Dice:
    """A dice expression, from `parse`. Two are equal if their canonical `text` is."""

    text: str
    _node: Node = field(compare=False)
    _largest: int = field(compare=False)  # bounds every number on the way to the total
    _bounds: tuple[End, End] = field(compare=False)  # on the total; infinite where it has none

    @property
    def words(self) -> str:
        """How the text was read, in plain words."""
        return describe(self._node)

    @property
    def warnings(self) -> list[str]:
        """For each part that means something else in Roll20 or in wargames, how to write that meaning."""
        return list(dict.fromkeys(cautions(self._node)))

    @property
    def simple(self) -> tuple[int, int, int] | None:
        """The count, sides and bonus of plain dice such as `2d6+1`; otherwise None."""
        terms = terms_of(self._node)
        plus = sum(sign * term.value for sign, term in terms if isinstance(term, Number))
        match [(sign, term) for sign, term in terms if not isinstance(term, Number)]:
            case [(1, Pool(Number(count), range() as faces, (), None))] if count:
                return count, len(faces), plus
        return None

    def distribution(self) -> Distribution:
        """The chance of every total. Raises LimitError if that is too much work."""
        return _distribution(self)

    def roll(self, face: Callable[[Sequence[int]], int]) -> Roll:
        """Roll once. `face` is given each die's faces in turn and picks one, as `random.choice` does."""
        return roll(self._node, face)

    def doubled(self, *, subtracted: bool = False) -> "Dice":
        """For a critical hit: the added dice rolled twice, and with `subtracted` those taken off too."""
        return parse(spell(_doubled(self._node, {1, -1} if subtracted else {1})))

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Dice({self.text!r})"

    def __reduce__(self) -> tuple[Callable[[str], "Dice"], tuple[str]]:
        return parse, (self.text,)


@lru_cache(maxsize=4096)
def parse(text: str) -> Dice:
    """Read dice notation. Raises TiltyardError if it is wrong, ambiguous or senseless."""
    node = read(_short(text))
    checker = Checker(text)
    span = checker.span(node)
    return Dice(_short(spell(node)), node, checker.largest, (span.low, span.high))


def plain_sides(die: Dice) -> int | None:
    """The sides of one ordinary die; otherwise None. A reroll that no face calls for leaves it ordinary.

    >>> [plain_sides(parse(each)) for each in ("1d6", "1d6ro<=0", "1d6ro<=1", "2d6")]
    [6, 6, None, None]
    """
    match die._node:
        case Pool(Number(1), range() as faces, (Reroll() as reroll,), None):
            return None if any(map(reroll.applies_to, faces)) else len(faces)
    count, sides, plus = die.simple or (0, 0, 0)
    return sides if (count, plus) == (1, 0) else None


def _short(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise LimitError(
            f"the dice {shown(text)} are longer than the limit of {MOST_CHARACTERS:,} characters."
        )
    return text


@lru_cache(maxsize=256)
def _distribution(dice: Dice) -> Distribution:
    calculator = Calculator(work := Work(dice.text), dice._largest)
    table = table_of(dice._node, calculator)
    for highest, bound in enumerate(dice._bounds):
        if math.isinf(bound) and table.mass < table.total:
            table = _trimmed(table, bool(highest), table.total // (dice._largest << 52))
    return Distribution(table.weights, table.total, MOST_WORK - work.left)


def _trimmed(table: Table, highest: bool, spare: int) -> Table:
    """A table without the far end of an endless tail, where its weights are partial and of no use."""
    weights = dict(table.weights)
    for outcome in sorted(weights, reverse=highest):
        spare -= weights[outcome]
        if spare < 0:
            break
        del weights[outcome]
    return Table(weights, table.total)


def _doubled(node: Node, signs: set[int]) -> Node:
    """Double the dice that count toward this part with one of these signs."""
    opposite = {-sign for sign in signs}
    match node:
        case Pool(Number(count)) if 1 in signs and not any(map(compares_dice, node.modifiers)):
            return replace(node, count=Number(2 * count))
        case Pool() if 1 in signs:
            return Chain(node, (("+", node),))
        case Group(members):
            return replace(node, members=tuple(_doubled(each, signs) for each in members))
        case Negative(inner):
            return Negative(_doubled(inner, opposite))
        case Call(name, arguments):
            return Call(name, tuple(_doubled(each, signs) for each in arguments))
        case Chain(first, rest):
            parts = ((sign, _doubled(part, opposite if sign == "-" else signs)) for sign, part in rest)
            return Chain(_doubled(first, signs), tuple(parts))
    return node
