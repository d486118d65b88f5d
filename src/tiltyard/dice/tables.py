"""Exact arithmetic on tables of weights, within a budget of work."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from tiltyard.dice.limits import Work
from tiltyard.dice.syntax import Value

# Weights are whole numbers: Python's, or FLINT's until someone asks to see them.
Weights: TypeAlias = dict[Any, Any]

# Costs, in the units of `limits.MOST_WORK`.
CALL = 4_000
ENTRY = 200
FRACTION = 4_000
SMALL_JOB = 3_000_000  # quicker done in Python than by importing FLINT

# A table that is cut off anyway is rounded down to COARSE bits once it passes FINE bits.
FINE, COARSE = 1_024, 256


class Table(NamedTuple):
    """The chance of each outcome is its weight over `total`. They may add up to less than 1."""

    weights: Weights
    total: int = 1

    @property
    def mass(self) -> int:
        return int(sum(self.weights.values()))

    @property
    def bits(self) -> int:
        return self.total.bit_length()

    @property
    def whole(self) -> bool:
        """Whether every outcome is a whole number."""
        return Fraction not in set(map(type, self.weights))


def certain(value: Value) -> Table:
    return Table({value: 1})


def entry_cost(bits: float, other_bits: float = 0) -> float:
    """The cost of multiplying two weights and adding the result to a table."""
    return ENTRY + (bits + other_bits) / 8 + bits * other_bits / 600


def polynomial(weights: Weights, low: int, step: int = 1) -> Any:
    """Weights as a FLINT polynomial whose constant term is the outcome `low`."""
    from flint import fmpz_poly

    coefficients = [0] * ((max(weights, default=low) - low) // step + 1)
    for outcome, weight in weights.items():
        coefficients[(outcome - low) // step] = weight
    return fmpz_poly(coefficients)


def weights_of(poly: Any, low: int, step: int = 1) -> Weights:
    return {low + place * step: weight for place, weight in enumerate(poly.coeffs()) if weight}


class Calculator:
    """Combines tables within a budget. `largest` bounds the outcomes, and so sets where tails are cut."""

    def __init__(self, work: Work, largest: int) -> None:
        self.work = work
        self.negligible = Fraction(1, largest << 80)

    def visit(self, table: Table, passes: float = 1) -> None:
        """Charge the budget for a pass over a table."""
        each = entry_cost(table.bits) + (0 if table.whole else FRACTION)
        self.work.spend(CALL + passes * len(table.weights) * each)

    def die(self, faces: Sequence[int]) -> Table:
        self.work.spend(CALL + len(faces) * 3 * ENTRY)
        weights = dict.fromkeys(faces, 0)
        for face in faces:
            weights[face] += 1
        return Table(weights, len(faces))

    def map(self, table: Table, change: Callable[[Value], Value]) -> Table:
        self.visit(table, 2)
        weights: Weights = {}
        for outcome, weight in table.weights.items():
            new = change(outcome)
            weights[new] = weights.get(new, 0) + weight
        return Table(weights, table.total)

    def split(self, table: Table, test: Callable[[Value], bool]) -> tuple[Table, Table]:
        """The part that passes and the part that fails, each over the whole total."""
        self.visit(table, 2)
        passed: Weights = {}
        failed: Weights = {}
        for outcome, weight in table.weights.items():
            (passed if test(outcome) else failed)[outcome] = weight
        return Table(passed, table.total), Table(failed, table.total)

    def scale(self, table: Table, weight: int, total: int) -> Table:
        """A table that only comes about with chance `weight / total`."""
        self.work.spend(CALL + len(table.weights) * entry_cost(table.bits, total.bit_length()))
        weights = {outcome: each * weight for outcome, each in table.weights.items()} if weight else {}
        return Table(weights, table.total * total)

    def common_total(self, totals: Iterable[int]) -> int:
        common = 1
        for total in set(totals):
            self.work.spend(4 * entry_cost(common.bit_length(), total.bit_length()))
            common = math.lcm(common, total)
            self.work.allow_bits(common.bit_length())
        return common

    def merge(self, *tables: Table) -> Table:
        """One table from cases that exclude each other."""
        total = self.common_total(table.total for table in tables if table.weights)
        weights: Weights = {}
        for table in tables:
            factor = total // table.total
            self.work.spend(CALL + len(table.weights) * entry_cost(table.bits, factor.bit_length()))
            for outcome, weight in table.weights.items():
                weights[outcome] = weights.get(outcome, 0) + weight * factor
            self.work.allow_outcomes(len(weights))
        return Table(weights, total)

    def combine(
        self, left: Table, right: Table, operation: Callable[[Value, Value], Value], fractions: bool = False
    ) -> Table:
        """Any operation on two independent tables, pair by pair."""
        self.work.allow_bits(left.bits + right.bits)
        slow = fractions or not (left.whole and right.whole)
        self.work.spend(CALL + _pairs_cost(left, right, FRACTION if slow else 0))
        weights: Weights = {}
        for a, a_weight in left.weights.items():
            for b, b_weight in right.weights.items():
                outcome = operation(a, b)
                weights[outcome] = weights.get(outcome, 0) + a_weight * b_weight
            self.work.allow_outcomes(len(weights))
        return self._coarsen(Table(weights, left.total * right.total))

    def add(self, left: Table, right: Table) -> Table:
        """The sum of two independent tables."""
        by_pairs = _pairs_cost(left, right)
        if by_pairs > SMALL_JOB and left.whole and right.whole:
            a, b = min(left.weights), min(right.weights)
            step = math.gcd(_step(left), _step(right)) or 1
            length = (max(left.weights) - a + max(right.weights) - b) // step + 1
            if _polynomial_cost(length, left.bits + right.bits) < by_pairs:
                self._pay_for_polynomial(length, left.bits + right.bits)
                product = polynomial(left.weights, a, step) * polynomial(right.weights, b, step)
                return self._coarsen(Table(weights_of(product, a + b, step), left.total * right.total))
        return self.combine(left, right, lambda a, b: a + b)

    def repeat(self, table: Table, count: int) -> Table:
        """The sum of `count` independent copies."""
        if count < 2:
            return table if count else certain(0)
        self.visit(table)
        if table.mass == table.total:
            low, step = min(table.weights), _step(table) or 1
            length = (max(table.weights) - low) // step * count + 1
            dense = length <= 20 * count * len(table.weights) or length < math.comb(len(table.weights) + 4, 5)
            if dense and length * length * ENTRY > 2 * SMALL_JOB:
                self._pay_for_polynomial(length, count * math.log2(table.total))
                power = polynomial(table.weights, low, step) ** count
                return Table(weights_of(power, low * count, step), table.total**count)
        half = self.repeat(table, count // 2)
        both = self.add(half, half)
        return self.add(both, table) if count % 2 else both

    def streak(self, again: Table, stop: Table) -> Table:
        """The sum of any number of rolls from `again` and then one from `stop`, until negligible."""
        while again.mass > again.total * self.negligible:
            stop = self.merge(stop, self.add(again, stop))
            again = self.add(again, again)
        return stop

    def _pay_for_polynomial(self, length: int, bits: float) -> None:
        self.work.allow_outcomes(length)
        self.work.allow_bits(bits)
        self.work.spend(_polynomial_cost(length, bits))

    def _coarsen(self, table: Table) -> Table:
        if table.bits <= FINE or table.mass == table.total:
            return table
        self.work.spend(len(table.weights) * 2 * entry_cost(table.bits, COARSE))
        rounded = ((outcome, (weight << COARSE) // table.total) for outcome, weight in table.weights.items())
        return Table({outcome: weight for outcome, weight in rounded if weight}, 1 << COARSE)


def _step(table: Table) -> int:
    """The widest spacing that all the outcomes share."""
    low = min(table.weights)
    return math.gcd(*(outcome - low for outcome in table.weights))


def _pairs_cost(left: Table, right: Table, extra: float = 0) -> float:
    return len(left.weights) * (len(right.weights) + 1) * (entry_cost(left.bits, right.bits) + extra)


def _polynomial_cost(length: int, bits: float) -> float:
    return length * (5 * ENTRY + 4 * bits)
