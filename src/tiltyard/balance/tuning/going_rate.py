"""What a point of cost is worth, in a table that has costs but no rate for them.

Without a rate, no change of cost can mend a trap or an obvious choice. The table's own costs imply one: the
gap between its cheapest and dearest rows is meant to buy the gap between its weakest and strongest.
"""

import numpy as np

from tiltyard.balance.judging import comparisons, rates
from tiltyard.balance.judging.goals import under_options
from tiltyard.balance.judging.score_matrix import ScoreMatrix, score_matrices
from tiltyard.balance.matchups.cache import Measurer
from tiltyard.balance.matchups.loadouts import Loadouts
from tiltyard.balance.tuning.cells import Path
from tiltyard.balance.tuning.drawbacks import strengths
from tiltyard.games.game import Game, rows_of

STRETCHES = np.linspace(
    1, 2, 21
)  # of the span of the costs, tried in turn until whole costs make a class even


def going_rates(cache: Measurer, game: Game, tables: set[str]) -> dict[Path, str]:
    """Settings for those of these tables in which a goal finds a trap or an obvious choice."""
    found: dict[Path, str] = {}
    for goal in game.goals:
        table = str(goal.table)
        if (
            table not in tables
            or "cost" in rates.given(game, table)
            or not {"trap", "obvious_choice"} & {*goal.forbid}
        ):
            continue
        loadouts = under_options(Loadouts(game, cache.built), goal)
        matrices = score_matrices(cache, loadouts, comparisons.groups_of(game, goal))
        costs = [np.array([rows_of(game, table)[row].cost for row in each.group.rows]) for each in matrices]
        span = sum(map(np.ptp, costs))
        if span and any(map(_unfair_rows, matrices)):
            weight = sum(np.ptp(strengths(each)) for each in matrices) / span
            spelled = [_spelled(weight / each) for each in STRETCHES]
            found["balance", "rates", f"{table}.cost"] = min(
                spelled, key=lambda each: _left_unfair(matrices, each[1])
            )[0]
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
