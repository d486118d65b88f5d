"""A simple formula that gives about the fair cost from a row's stats, to price rows that are yet to come.

It is a sum or a product of a few stats, which are chosen by forward selection and fitted by least squares.
Its error on new rows is estimated by cross-validation.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from tiltyard import names, progress
from tiltyard.balance.judging.columns import level
from tiltyard.balance.matchups.racing import Flags, Floats
from tiltyard.balance.vary.steps import NUMBERS
from tiltyard.errors import TiltyardError
from tiltyard.rules import schema
from tiltyard.rules.rows import Gear, Row

Costs = Callable[[Flags], tuple[Floats, Floats]]
"""Given which real rows may be used: each row's cost, real then made up, and what its miss is a share of."""
Form = Literal["sum", "product"]
FORMS: tuple[Form, ...] = ("sum", "product")
MOST_TERMS = 6
LEAST_ROWS = 5  # for a formula that nobody asked for
ROWS_A_TERM = 3
FURTHER_TERM = 1.1  # the factor by which one more stat must cut the error
FOLDS = 10
MOST_ERROR = 0.25  # for a row left out of the fit, past which a formula that nobody asked for is not offered
TIE = 1e-6  # errors that are closer than this count as equal


@dataclass(frozen=True)
class Term:
    stat: str
    how: Literal["times", "power", "base"]
    """Whether the formula has `number * stat`, `stat ** number` or `number ** stat`."""
    number: float


@dataclass(frozen=True)
class Formula:
    form: Form
    """Whether the terms are added to the constant, or multiply it."""
    constant: float
    terms: list[Term]
    costs: dict[str, float]
    """What it gives for each row."""
    error: float
    """Its mean miss, as a share of the row's fair cost."""
    error_left_out: float
    """The same for rows that had no part in choosing or fitting it: what to expect of a new row."""


def varying_stats(rows: Mapping[str, Row], wanted: Sequence[str] = ()) -> dict[str, Floats]:
    """The stats in which rows differ, or those of them that are wanted. Missing gear has the defaults."""
    listed = [dict(_stats(row)) for row in rows.values()]
    defaults = {name: default for each in listed for name, (_, default) in each.items()}
    cells = {name: [each.get(name, [default])[0] for each in listed] for name, default in defaults.items()}
    found = {name: np.array(each) for name, each in cells.items() if None not in each and len(set(each)) > 1}
    return {name: found[name] for name in (names.find(n, found, "stat that varies") for n in wanted)} or found


def _stats(row: Row, prefix: str = "") -> Iterator[tuple[str, tuple[float, float | None]]]:
    """A row's numbers, mean rolls and flags, and those of the gear that it holds, each with its default."""
    for name, field in schema.describe(type(row)).items():
        value = getattr(row, field.attribute)
        if isinstance(value, Gear):
            yield from _stats(value, f"{name}.")
        elif field.kind in (*NUMBERS, "flag") and name not in ("cost", "bare") and value is not None:
            yield prefix + name, (level(value), field.default if isinstance(field.default, int) else None)


def formula(
    rows: Mapping[str, Row], costs: Costs, wanted: Sequence[str], made_up: Sequence[Row] = ()
) -> Formula | None:
    """A formula of the `wanted` stats; or else of the best few, if that comes near enough.

    It is fitted to the `made_up` rows too, but its errors are those of the real ones.
    """
    if len(rows) < len(wanted) + 2:
        raise TiltyardError(f"{len(rows)} priced rows are too few for a formula of {len(wanted)} stats.")
    every = varying_stats({str(at): row for at, row in enumerate([*rows.values(), *made_up])})
    stats = {name: every[name] for name in varying_stats(rows, wanted)}
    if not stats or (len(rows) < LEAST_ROWS and not wanted):
        return None

    def fitted_to(known: Flags) -> tuple[_Line, Floats]:
        regression = _Regression(stats, *costs(known), bool(wanted))
        line = regression.best(np.concatenate([known, np.ones(len(made_up), np.bool_)]))
        return line, regression.costs_by(line)[: len(rows)]

    folds, left_out = np.arange(len(rows)) % FOLDS, np.zeros(len(rows))
    for fold in np.unique(folds):
        left_out[folds == fold] = fitted_to(folds != fold)[1][folds == fold]
    line, fitted = fitted_to(folds >= 0)
    fair, sizes = (each[: len(rows)] for each in costs(folds >= 0))
    errors = [float(np.mean(np.abs(each - fair) / sizes)) for each in (fitted, left_out)]
    if max(errors) > MOST_ERROR and not wanted:
        return None
    return Formula(
        line.form, line.constant, line.terms, dict(zip(rows, fitted.tolist(), strict=True)), *errors
    )


class _Line(NamedTuple):
    form: Form
    constant: float
    terms: list[Term]
    error: float  # by leaving out one row at a time, with a penalty for each term


def _first_best(lines: Sequence[_Line]) -> _Line:
    """Stats that go together fit equally well, and rounding would choose differently on each machine."""
    least = min(each.error for each in lines)
    return next((each for each in lines if each.error <= least * (1 + TIE) + TIE), lines[0])


class _Regression:
    """Least squares on the relative misses. A product is a sum in logarithms."""

    def __init__(self, stats: Mapping[str, Floats], costs: Floats, sizes: Floats, takes_all: bool) -> None:
        self.stats, self.costs, self.sizes, self.takes_all = stats, costs, sizes, takes_all
        self.most_terms = len(stats) if takes_all else min(MOST_TERMS, len(stats), len(costs) // ROWS_A_TERM)

    def best(self, rows: Flags) -> _Line:
        """For some of the rows, by forward selection."""
        found = []
        for form in FORMS if self.costs.min() > 0 else FORMS[:1]:
            chosen = list(self.stats)[:-1] if self.takes_all else []
            while len(chosen) < self.most_terms:
                progress.checkpoint()
                longer = (self._fit(form, [*chosen, name], rows) for name in self.stats if name not in chosen)
                found.append(_first_best(list(longer)))
                chosen = [term.stat for term in found[-1].terms]
        return _first_best(found)

    def costs_by(self, line: _Line) -> Floats:
        costs = np.full(len(self.costs), line.constant)
        for term in line.terms:
            values, number = self.stats[term.stat], term.number
            if term.how == "times":
                costs += number * values
            else:
                logs = number * np.log(values) if term.how == "power" else np.log(number) * values
                costs *= np.exp(logs.clip(-50, 50))
        return costs

    def _fit(self, form: Form, chosen: Sequence[str], rows: Flags) -> _Line:
        is_sum, costs, sizes = form == "sum", self.costs[rows], self.sizes[rows]
        is_power = {name: not is_sum and self.stats[name].min() > 0 for name in chosen}
        columns = (np.log(self.stats[name]) if is_power[name] else self.stats[name] for name in chosen)
        design = np.column_stack([np.ones(len(rows)), *columns])[rows]
        weights, wanted = (1 / sizes, costs) if is_sum else (np.ones(len(costs)), np.log(costs))
        solver = np.linalg.pinv(design * weights[:, None]) * weights
        numbers, leverage = solver @ wanted, np.einsum("ij,ji->i", design, solver)
        misses = weights * (design @ numbers - wanted) / np.maximum(1 - leverage, 1e-9)
        error = np.mean(np.abs(misses) * (1 if is_sum else costs / sizes)) + (leverage.max() > 1 - 1e-9)
        is_raised = [not is_sum and not flag for flag in (False, *is_power.values())]
        # It is rounded here, so that every figure given for it is true of the formula as printed.
        constant, *rest = (
            float(f"{n:.3g}") for n in np.where(is_raised, np.exp(numbers.clip(-50, 50)), numbers)
        )
        terms = [
            Term(name, "times" if is_sum else "power" if is_power[name] else "base", number)
            for name, number in zip(chosen, rest, strict=True)
        ]
        return _Line(form, constant, terms, float(error) * FURTHER_TERM ** len(terms))
