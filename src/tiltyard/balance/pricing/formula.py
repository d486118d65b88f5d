"""A simple formula that gives about the fair cost from a row's stats, to price rows that are yet to come."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard import names, progress
from tiltyard.balance.judging.columns import level
from tiltyard.balance.judging.equilibrium import Floats
from tiltyard.balance.vary.steps import NUMBERS
from tiltyard.errors import TiltyardError
from tiltyard.rules import schema
from tiltyard.rules.rows import Gear, Row

Form = Literal["sum", "product"]
FORMS: tuple[Form, ...] = ("sum", "product")
MOST_TERMS = 5
LEAST_ROWS = 5  # for a formula that nobody asked for
ROWS_A_TERM = 3
FURTHER_TERM = 1.1  # the factor by which one more stat must cut the error
FOLDS = 10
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
    """Its mean miss, as a share of the fighter's fair cost."""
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


def formula(rows: Mapping[str, Row], costs: Floats, wholes: Floats, wanted: Sequence[str]) -> Formula | None:
    """A formula of the wanted stats, or else of the best few. `wholes` are what errors are shares of."""
    if len(rows) < len(wanted) + 2:
        raise TiltyardError(f"{len(rows)} priced rows are too few for a formula of {len(wanted)} stats.")
    regression = _Regression(varying_stats(rows, wanted), costs, wholes, bool(wanted))
    if not regression.stats or (len(rows) < LEAST_ROWS and not wanted):
        return None
    line, folds = regression.best(np.ones(len(rows), np.bool_)), np.arange(len(rows)) % FOLDS
    left_out = np.zeros(len(rows))
    for fold in np.unique(folds):
        left_out[folds == fold] = regression.costs_by(regression.best(folds != fold))[folds == fold]
    fitted = regression.costs_by(line)
    errors = (float(np.mean(np.abs(each - costs) / wholes)) for each in (fitted, left_out))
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

    def __init__(self, stats: Mapping[str, Floats], costs: Floats, wholes: Floats, takes_all: bool) -> None:
        self.stats, self.costs, self.wholes, self.takes_all = stats, costs, wholes, takes_all
        self.most_terms = len(stats) if takes_all else min(MOST_TERMS, len(stats), len(costs) // ROWS_A_TERM)

    def best(self, rows: NDArray[np.bool_]) -> _Line:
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

    def _fit(self, form: Form, chosen: Sequence[str], rows: NDArray[np.bool_]) -> _Line:
        is_sum, costs, wholes = form == "sum", self.costs[rows], self.wholes[rows]
        is_power = {name: not is_sum and self.stats[name].min() > 0 for name in chosen}
        columns = (np.log(self.stats[name]) if is_power[name] else self.stats[name] for name in chosen)
        design = np.column_stack([np.ones(len(rows)), *columns])[rows]
        weights, wanted = (1 / wholes, costs) if is_sum else (np.ones(len(costs)), np.log(costs))
        solver = np.linalg.pinv(design * weights[:, None]) * weights
        numbers, leverage = solver @ wanted, np.einsum("ij,ji->i", design, solver)
        misses = weights * (design @ numbers - wanted) / np.maximum(1 - leverage, 1e-9)
        error = np.mean(np.abs(misses) * (1 if is_sum else costs / wholes)) + (leverage.max() > 1 - 1e-9)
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
