"""Refusing dice that make no sense, by interval arithmetic on each part of the expression."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple, TypeAlias

from tiltyard.dice.limits import LARGEST_NUMBER, MOST_DICE, MOST_WORK, Work, shown
from tiltyard.dice.odds import table_of
from tiltyard.dice.spelling import spell
from tiltyard.dice.syntax import (
    COMPARISONS,
    ROUNDINGS,
    Bound,
    Call,
    Chain,
    Explode,
    Group,
    Keep,
    Negative,
    Node,
    Number,
    Pool,
    Tally,
    Value,
    kept,
)
from tiltyard.dice.tables import Calculator
from tiltyard.errors import LimitError, TiltyardError

End: TypeAlias = Fraction | float  # a whole number, a fraction or an infinity
USUAL_EXPLOSIONS = 1_000  # stands in for "any number" when sizing a result


class Span(NamedTuple):
    """Bounds, not always tight, on a value and on its numerator and denominator."""

    low: End
    high: End
    numerator: int
    denominator: int = 1


class Checker:
    """Walks an expression once. Afterward `largest` bounds every number met on the way."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.largest = 1
        self.work = Work(text, MOST_WORK / 4)

    def span(self, node: Node, exact: bool = False) -> Span:
        span = self._span(node, exact)
        self.largest = max(self.largest, span.numerator, span.denominator)
        return span

    def _span(self, node: Node, exact: bool) -> Span:
        match node:
            case Number(value):
                return Span(value, value, value)
            case Pool():
                return self._within_limit(_pool_span(node, self._count(node.count)))
            case Group(members):
                return self._within_limit(_group_span(node, [self.span(member, exact) for member in members]))
            case Negative(inner):
                return _negative(self.span(inner, exact))
            case Call(name, (inner,)) if name in ROUNDINGS:
                return _rounded(self.span(inner, exact=True), name)
            case Call(name, arguments):
                lows, highs, numerators, denominators = zip(
                    *(self.span(each, exact) for each in arguments), strict=True
                )
                pick = min if name == "min" else max
                return Span(pick(lows), pick(highs), max(numerators), max(denominators))
            case Chain(first, rest):
                span = self.span(first, exact)
                for sign, part in rest:
                    other = self._divisor(part, exact) if sign == "/" else self.span(part, exact)
                    span = self._within_limit(_combine(span, sign, other, exact))
                return span

    def _within_limit(self, span: Span) -> Span:
        if max(span.numerator, span.denominator) > LARGEST_NUMBER:
            raise LimitError(
                f"the dice {shown(self.text)} can pass the limit of {LARGEST_NUMBER:,} on numbers."
            )
        return span

    def _count(self, node: Node) -> Span:
        span = self.span(node)
        if span.low < 0:
            outcomes = self._outcomes(node, exact=False)
            if not outcomes or min(outcomes) < 0:
                raise self._senseless(f"the number of dice, {shown(spell(node))}, can be negative.")
            span = span._replace(low=min(outcomes), high=max(outcomes))
        if span.low > MOST_DICE or MOST_DICE < span.high < math.inf:
            raise LimitError(f"the dice {shown(self.text)} pass the limit of {MOST_DICE:,} dice in one term.")
        return span

    def _divisor(self, node: Node, exact: bool) -> Span:
        span = self.span(node, exact)
        if span.low <= 0 <= span.high:
            outcomes = self._outcomes(node, exact)
            if not outcomes or 0 in outcomes:
                raise self._senseless(f"this could divide by zero. Keep {shown(spell(node))} away from 0.")
        return span

    def _outcomes(self, node: Node, exact: bool) -> list[Value]:
        """Every value of a part whose bounds leave doubt; none if they cannot all be listed."""
        table = table_of(node, Calculator(self.work, self.largest), exact)
        return list(table.weights) if table.mass == table.total else []

    def _senseless(self, cause: str) -> TiltyardError:
        return TiltyardError(f"in the dice {shown(self.text)}: {cause}")


def _combine(left: Span, sign: str, right: Span, exact: bool) -> Span:
    if sign in COMPARISONS:
        return Span(0, 1, 1)
    if sign == "*":
        return _product(left, right)
    if sign == "/":
        quotient = _product(left, _reciprocal(right))
        return quotient if exact else _rounded(quotient, "floor")
    return _sum(left, right if sign == "+" else _negative(right))


def _sum(left: Span, right: Span) -> Span:
    size = left.numerator * right.denominator + right.numerator * left.denominator
    return Span(left.low + right.low, left.high + right.high, size, left.denominator * right.denominator)


def _product(left: Span, right: Span) -> Span:
    corners = [a * b if a and b else 0 for a in (left.low, left.high) for b in (right.low, right.high)]
    return Span(
        min(corners), max(corners), left.numerator * right.numerator, left.denominator * right.denominator
    )


def _negative(span: Span) -> Span:
    return span._replace(low=-span.high, high=-span.low)


def _reciprocal(span: Span) -> Span:
    if span.low <= 0 <= span.high:
        return Span(-span.denominator, span.denominator, span.denominator, span.numerator)
    low, high = (0 if math.isinf(end) else 1 / Fraction(end) for end in (span.high, span.low))
    return Span(low, high, span.denominator, span.numerator)


def _rounded(span: Span, name: str) -> Span:
    low, high = (end if math.isinf(end) else ROUNDINGS[name](Fraction(end)) for end in (span.low, span.high))
    reach = max(-low, high)
    return Span(low, high, span.numerator if math.isinf(reach) else min(span.numerator, int(reach)))


def _tallied(tally: Tally) -> Span:
    return Span(-1 if tally.failure else 0, 1, 1)


def _group_span(group: Group, members: Sequence[Span]) -> Span:
    if group.tally:
        members = [_tallied(group.tally)] * len(members)
    places = kept(len(members), group.modifiers)
    lows, highs = sorted(each.low for each in members), sorted(each.high for each in members)
    whole = reduce(_sum, members)
    return whole._replace(low=sum(lows[at] for at in places), high=sum(highs[at] for at in places))


def _pool_span(pool: Pool, count: Span) -> Span:
    """Follow the number of dice and the value of one die through the modifiers."""
    least, most = pool.faces[0], pool.faces[-1]
    fewest, dice = count.low, count.high
    low: End = least
    high: End = most
    size, repeats = max(-least, most) + 1, 1
    for modifier in pool.modifiers:
        if isinstance(modifier, Keep):
            fewest, dice = _after_keep(fewest, modifier), _after_keep(dice, modifier)
        elif isinstance(modifier, Bound):
            pick = max if modifier.minimum else min
            low, high = pick(low, modifier.number), pick(high, modifier.number)
            size = max(size, abs(modifier.number))
        elif isinstance(modifier, Explode) and modifier.once:
            repeats, extra = 2 * repeats, least - modifier.penalty
            if modifier.compound:
                low, high = low + min(extra, 0), high + max(most, 0)
            else:
                only_adds = extra >= 0 and modifier is pool.modifiers[-1]
                low, high, dice = low if only_adds else min(low, extra), max(high, most), 2 * dice
        elif isinstance(modifier, Explode):
            repeats, extra = max(repeats, USUAL_EXPLOSIONS), least - modifier.penalty
            if modifier.compound:
                low, high = -math.inf if extra < 0 else low, math.inf if most > 0 else high
            else:
                only_adds = extra >= 0 and modifier is pool.modifiers[-1]
                low, high, dice = low if only_adds else min(low, extra), max(high, most), math.inf
        else:
            low, high = min(low, least), max(high, most)
    die = _tallied(pool.tally) if pool.tally else Span(low, high, size)
    return _product(Span(fewest, dice, count.numerator * repeats), die)


def _after_keep(dice: End, keep: Keep) -> End:
    return max(dice - keep.count, 0) if keep.drop else min(dice, keep.count)
