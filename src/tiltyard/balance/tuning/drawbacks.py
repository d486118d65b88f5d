"""Repairs that leave every fight as it is, and make the better rows pay outside it.

Without a rate, no change of cost can mend a trap or an obvious choice. A table's own costs imply one, its
**going rate**: the gap between its cheapest and dearest rows is meant to buy that between its weakest and
strongest.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, product

import numpy as np

from tiltyard.balance.judging import columns, comparisons, goals, rates
from tiltyard.balance.judging.findings import OUTDONE, ranks
from tiltyard.balance.judging.score_matrix import ScoreMatrix, score_matrices
from tiltyard.balance.matchups.cache import Measurer
from tiltyard.balance.matchups.loadouts import Loadouts
from tiltyard.balance.matchups.racing import Floats
from tiltyard.balance.tuning.cells import Path
from tiltyard.balance.tuning.edit_sets import EditSet
from tiltyard.balance.tuning.evaluator import Evaluation, Evaluator, Part
from tiltyard.errors import TiltyardError
from tiltyard.games.game import Game, rows_of

PRICE_STEP = 0.11  # in log odds: the most that one step between round prices may count for
SURE = 0.001  # a score nearer than this to 0 or 1 is priced as if it were not
STRETCHES = np.linspace(1, 2, 21)  # of the span of the costs, to find whole costs that make a class even


def repairs(evaluator: Evaluator, start: Evaluation, part: Part) -> Iterator[EditSet]:
    """Edits that may repair a part. Each also comes with the classes moved back into their order."""
    goal = evaluator.game.goals[part[0]]
    found = [start.edits] if goal.column and goal.order else []
    if goal.forbid:
        is_only_outdone = all(each.flaw in OUTDONE for each in start.failures(part))
        found += [
            *_fair_prices(evaluator, start.edits, part),
            *(_ladders(evaluator, start, part) if is_only_outdone else ()),
        ]
    for edits in found:
        yield edits
        with suppress(TiltyardError):
            yield _in_order(evaluator, edits)


def _ladders(evaluator: Evaluator, start: Evaluation, part: Part) -> Iterator[EditSet]:
    """Edit sets that give each dominating row more of one drawback, so that it no longer dominates."""
    failures, space = start.failures(part), evaluator.space
    rows: list[Path] = list(dict.fromkeys(row for each in failures for row in each.blamed))
    yield from space.one_more_drawback(start.edits, [r for r in rows if all(r in f.blamed for f in failures)])
    for field in dict.fromkeys(field for row in rows for field in space.drawbacks(row)):
        yield (ladder := _ladder(evaluator, start, part, field))
        yield space.with_drawback(ladder, field, dict.fromkeys(rows, -1))  # a step less may do


def _ladder(evaluator: Evaluator, now: Evaluation, part: Part, field: str) -> EditSet:
    """Worsen one drawback of each row that dominates another, a step at a time, until none does."""
    while evaluator.has_budget:
        betters = (row for each in now.failures(part) if each.flaw == "dominated" for row in each.blamed[1:])
        edits = evaluator.space.with_drawback(now.edits, field, dict.fromkeys(betters, 1))
        if edits == now.edits or not (result := evaluator.evaluate(edits)):
            break
        now = result
    return now.edits


def _fair_prices(evaluator: Evaluator, edits: EditSet, part: Part) -> Iterator[EditSet]:
    """For each drawback that has a rate, the amounts that make a class even. One row keeps its own."""
    goal = evaluator.game.goals[part[0]]
    rated = {name: rate for name, rate in rates.given(evaluator.game, str(goal.table)).items() if rate}
    if not rated or not evaluator.has_budget:
        return
    loadouts = goals.under_options(evaluator.loadouts(edits), goal)
    group = next(each for each in comparisons.groups_of(loadouts.game, goal) if each.title == part[1])
    leads = strengths(score_matrices(evaluator.measurer, loadouts, [group])[0])
    rows = [(group.table, row) for row in group.rows]
    for field, rate in rated.items():
        weight = rates.in_log_odds(rate)
        for unit, kept in product(_round_units(weight), np.sort(leads)):
            steps = [unit * round((lead - kept) / weight / unit) for lead in leads.tolist()]
            yield evaluator.space.with_drawback(edits, field, dict(zip(rows, steps, strict=True)))


def strengths(matrix: ScoreMatrix) -> Floats:
    """The least-squares fit of a strength, in log odds, to each row of a class."""
    scores = np.clip(matrix.mean, SURE, 1 - SURE)
    found: Floats = np.log(scores / (1 - scores)).mean(axis=1)
    return found


def _round_units(weight: float) -> list[int]:
    """Round numbers to give prices in, the coarsest first."""
    units = [digit * 10**power for power in range(6) for digit in (1, 5)]
    return [unit for unit in units if unit == 1 or unit * weight <= PRICE_STEP][::-1][:2]


def _in_order(evaluator: Evaluator, edits: EditSet) -> EditSet:
    """Worsen whole classes until each drawback is in the order that a goal wants. That changes no verdict."""
    space = evaluator.space
    for goal in (evaluator.game.goals[number] for number in evaluator.wanted):
        field = (
            goal.column and goal.order and columns.field_named(evaluator.game, str(goal.table), goal.column)
        )
        if not field or not field.drawback:
            continue
        way = rates.WORSE_STEP[field.drawback]
        for milder, worse in pairwise(list(ranks(evaluator.game, goal).values())[::-way]):
            cells = columns.values(space.applied(edits, evaluator.game), goal)
            by = math.ceil(max(way * cells[row] for row in milder) - min(way * cells[row] for row in worse))
            edits = space.with_drawback(edits, field.name, {(str(goal.table), r): max(0, by) for r in worse})
    return edits


def going_rates(cache: Measurer, game: Game, tables: set[str]) -> dict[Path, str]:
    """The going rate, by its setting's path, of each of these tables that has a trap or an obvious choice."""
    found: dict[Path, str] = {}
    for goal in game.goals:
        table, forbids_unfair = str(goal.table), {"trap", "obvious_choice"} & {*goal.forbid}
        if table not in tables or not forbids_unfair or "cost" in rates.given(game, table):
            continue
        loadouts = goals.under_options(Loadouts(game, cache.built), goal)
        matrices = score_matrices(cache, loadouts, comparisons.groups_of(game, goal))
        costs = [np.array([rows_of(game, table)[row].cost for row in each.group.rows]) for each in matrices]
        span = sum(map(np.ptp, costs))
        if span and any(map(_unfair_rows, matrices)):
            weight = sum(np.ptp(strengths(each)) for each in matrices) / span
            spelled = [_spelled(weight / each) for each in STRETCHES]
            fairest, _ = min(spelled, key=lambda each: _left_unfair(matrices, each[1]))
            found["balance", "rates", f"{table}.cost"] = fairest
    return found


def _spelled(weight: float) -> tuple[str, float]:
    """A rate as a game file gives it, and what a point then counts for in log odds."""
    units = 10 ** max(0, int(np.ceil(np.log10(0.04 / weight))))
    percent = min(49.0, float(f"{100 * rates.as_rate(weight * units):.2g}"))
    return f"{percent:g}%" + f" per {units}" * (units > 1), rates.in_log_odds(percent / 100) / units


def _left_unfair(matrices: list[ScoreMatrix], weight: float) -> int:
    """The traps and obvious choices that are left, once each row costs the whole points that it is worth."""
    prices = (np.round((strengths(each) - strengths(each).min()) / weight) for each in matrices)
    return sum(
        _unfair_rows(m.with_handicaps(price * weight)) for m, price in zip(matrices, prices, strict=True)
    )


def _unfair_rows(matrix: ScoreMatrix) -> int:
    return sum(not matrix.is_fair(row) for row in range(len(matrix.group.rows)))
