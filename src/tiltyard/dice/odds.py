"""The exact table of a whole expression."""

from bisect import bisect_left, bisect_right
from collections import Counter
from fractions import Fraction
from functools import reduce
from itertools import accumulate

from tiltyard.dice.keeps import keep
from tiltyard.dice.pools import PoolOdds
from tiltyard.dice.syntax import (
    COMPARISONS,
    ROUNDINGS,
    Call,
    Chain,
    Group,
    Keep,
    Negative,
    Node,
    Number,
    Pool,
    operation,
)
from tiltyard.dice.tables import CALL, Calculator, Table, certain, entry_cost


def table_of(node: Node, calculator: Calculator, exact: bool = False) -> Table:
    """The table of an expression. `exact` says that it stands inside a rounding."""
    match node:
        case Number(value):
            return certain(value)
        case Pool():
            return _pool(node, calculator)
        case Group():
            return _group(node, calculator, exact)
        case Negative(inner):
            return calculator.map(table_of(inner, calculator, exact), lambda value: -value)
        case Call(name, (inner,)) if name in ROUNDINGS:
            return calculator.map(table_of(inner, calculator, exact=True), ROUNDINGS[name])
        case Call(name, arguments):
            best = Keep(1, highest=name == "max", drop=False)
            return _group(Group(arguments, (best,), None), calculator, exact)
        case Chain(first, rest):
            table = table_of(first, calculator, exact)
            for sign, part in rest:
                table = _operate(table, sign, table_of(part, calculator, exact), calculator, exact)
            return table


def _operate(left: Table, sign: str, right: Table, calculator: Calculator, exact: bool) -> Table:
    if sign in COMPARISONS:
        return _compare(left, sign, right, calculator)
    if sign in "+-":
        return calculator.add(left, right if sign == "+" else calculator.map(right, lambda value: -value))
    return calculator.combine(left, right, operation(sign, exact), fractions=exact and sign == "/")


def _compare(left: Table, sign: str, right: Table, calculator: Calculator) -> Table:
    """Weigh each outcome on the right against those below, at and above it on the left."""
    calculator.visit(left, 4)
    calculator.visit(right, 6)
    calculator.work.allow_bits(left.bits + right.bits)
    calculator.work.spend(3 * len(right.weights) * entry_cost(left.bits, right.bits))
    outcomes = sorted(left.weights)
    below = [0, *accumulate(left.weights[outcome] for outcome in outcomes)]
    passes, weights = operation(sign, exact=False), {0: 0, 1: 0}
    verdicts = [int(passes(difference, 0)) for difference in (-1, 0, 1)]
    for target, weight in right.weights.items():
        under, up_to = below[bisect_left(outcomes, target)], below[bisect_right(outcomes, target)]
        for verdict, ways in zip(verdicts, (under, up_to - under, below[-1] - up_to), strict=True):
            weights[verdict] += ways * weight
    return Table({verdict: ways for verdict, ways in weights.items() if ways}, left.total * right.total)


def _pool(pool: Pool, calculator: Calculator) -> Table:
    counts, odds = table_of(pool.count, calculator), PoolOdds(pool, calculator)
    if isinstance(pool.count, Number):
        return odds.table(pool.count.value)
    least = counts.total * calculator.negligible if counts.mass < counts.total else 0
    cases = (
        calculator.scale(odds.table(int(count)), weight, counts.total)
        for count, weight in sorted(counts.weights.items(), reverse=True)
        if int(weight) > least
    )
    return calculator.merge(*cases)


def _group(group: Group, calculator: Calculator, exact: bool) -> Table:
    counts, tally = Counter(group.members), group.tally
    members = [table_of(member, calculator, exact) for member in counts]
    if not group.modifiers:
        scored = (calculator.map(each, tally) if tally else each for each in members)
        copies = (table for table, count in zip(scored, counts.values(), strict=True) for _ in range(count))
        return reduce(calculator.add, copies)
    for member in members:
        calculator.visit(member)
        calculator.work.spend(CALL * len(member.weights))
    values = {value for member in members for value in member.weights}
    scores = {value: certain(tally(value) if tally else value) for value in values}
    return keep(
        calculator, members, {tuple(enumerate(counts.values())): Fraction(1)}, group.modifiers, scores
    )
