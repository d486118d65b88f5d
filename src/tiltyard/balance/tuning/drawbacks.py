"""Repairs that leave every fight as it is, and make the better rows pay outside it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, product

import numpy as np

from tiltyard.balance.judging import columns, comparisons, goals, rates
from tiltyard.balance.judging.equilibrium import Floats
from tiltyard.balance.judging.findings import ranks
from tiltyard.balance.judging.score_matrix import ScoreMatrix, score_matrices
from tiltyard.balance.tuning.cells import Path
from tiltyard.balance.tuning.edit_sets import EditSet
from tiltyard.balance.tuning.evaluator import Evaluation, Evaluator, Part
from tiltyard.errors import TiltyardError

PRICE_STEP = 0.11  # in log odds: the most that one step between round prices may count for
SURE = 0.001  # a score nearer than this to 0 or 1 is priced as if it were not


def repairs(evaluator: Evaluator, start: Evaluation, part: Part) -> Iterator[EditSet]:
    """Edits that may repair a part. Each also comes with the classes moved back into their order."""
    goal = evaluator.game.goals[part[0]]
    found = [start.edits] if goal.column and goal.order else []
    if goal.forbid:
        is_only_outdone = all(each.flaw in ("duplicate", "dominated") for each in start.failures(part))
        found += [
            *_fair_prices(evaluator, start.edits, part),
            *(_ladders(evaluator, start, part) if is_only_outdone else ()),
        ]
    for edits in found:
        yield edits
        with suppress(TiltyardError):
            yield _in_order(evaluator, edits)


def _ladders(evaluator: Evaluator, start: Evaluation, part: Part) -> Iterator[EditSet]:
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
    leads = strengths(score_matrices(evaluator.judge, loadouts, [group])[0])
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
