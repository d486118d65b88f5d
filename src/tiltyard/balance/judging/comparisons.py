"""The goals that set rows against each other: flaws, spread, different rows, and no_worse_than."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tiltyard.balance.judging.columns import STEP
from tiltyard.balance.judging.findings import FAILING, Finding, against_bounds, chosen
from tiltyard.balance.judging.score_matrix import (
    Group,
    ScoreMatrix,
    groups,
    in_each_gear,
    score_matrices,
)
from tiltyard.balance.matchups.cache import Measurer, raced
from tiltyard.balance.matchups.loadouts import Loadouts, rows_named
from tiltyard.balance.matchups.measures import SCORE
from tiltyard.balance.matchups.racing import SAME, Flags, is_close
from tiltyard.errors import TiltyardError
from tiltyard.games.game import Game
from tiltyard.games.goals import Goal


def judge(cache: Measurer, loadouts: Loadouts, goal: Goal, part: str) -> Iterator[Finding]:
    """A goal's findings for each class that it covers, or only for the class whose title is `part`."""
    covered = chosen(loadouts.game, goal)
    wanted = [group for group in groups_of(loadouts.game, goal) if part in ("", group.title)]
    if goal.no_worse_than:
        for group in wanted:
            yield from _no_worse(cache, loadouts, goal, group, [row for row in group.rows if row in covered])
        return
    judged = {"forbid": _flaws, "spread": _spread, "different_rows": _different}[goal.kind]
    for matrix in score_matrices(cache, loadouts, wanted, partial(_deciding, goal)):
        yield from judged(matrix, goal, [at for at, row in enumerate(matrix.group.rows) if row in covered])


def groups_of(game: Game, goal: Goal) -> list[Group]:
    """The classes that hold any row that a goal covers."""
    covered = set(chosen(game, goal))
    return [group for group in groups(game, str(goal.table), goal.against) if covered & set(group.rows)]


def rivals(game: Game, goal: Goal) -> list[str]:
    """The rows that a goal's own rows must be no worse than."""
    if not (rows := rows_named(game, str(goal.table), goal.no_worse_than, bare=False)):
        raise TiltyardError(f"no_worse_than names no row of {goal.table}.")
    return rows


def _deciding(goal: Goal, matrix: ScoreMatrix) -> Flags:
    """The simulated duels on which a close call about a goal turns."""
    if goal.spread is None:
        return matrix.deciding(goal.forbid)
    found: Flags = np.abs(matrix.scores - 0.5 - goal.spread / 2) < matrix.doubts
    return found


def _flaws(matrix: ScoreMatrix, goal: Goal, rows: list[int]) -> Iterator[Finding]:
    for row in rows:
        yield from list(_flaws_of(matrix, goal, row)) or [
            Finding(matrix.group.rows[row], None, matrix.score(row))
        ]


def _flaws_of(matrix: ScoreMatrix, goal: Goal, row: int) -> Iterator[Finding]:
    group, close = matrix.group, matrix.too_close(row)

    def finding(flaw: str, value: float | None, others: list[int], blamed: list[int], gap: float) -> Finding:
        rows = tuple((group.table, group.rows[each]) for each in (row, *others, *blamed))
        named = tuple(group.rows[each] for each in others)
        found = Finding(group.rows[row], flaw, value, named, shortfall=gap, blamed=rows, part=group.title)
        return found.in_doubt(flaw in close, flaw)

    if "duplicate" in goal.forbid and (duplicates := matrix.duplicates(row)):
        yield finding("duplicate", None, duplicates, [], 0)
    if "dominated" in goal.forbid and ((betters := matrix.dominators(row)) or "dominated" in close):
        gap = sum(FAILING / 2 + max(0, matrix.lead[each, row]) / 4 for each in betters)
        yield finding("dominated", None, betters, [] if betters else matrix.possible_dominators(row), gap)
    if "trap" in goal.forbid and (matrix.is_poor(score := matrix.score(row)) or "trap" in close):
        mix = [each for each in range(len(group.rows)) if matrix.share(each)]
        yield finding("trap", score, [], mix, matrix.threshold - score)
    if "obvious_choice" in goal.forbid and (
        matrix.is_poor(banned := matrix.banned(row)) or "obvious_choice" in close
    ):
        runner_up = sorted(range(len(group.rows)), key=lambda each: -matrix.score(each))[:2]
        yield finding("obvious_choice", banned, [], runner_up, matrix.threshold - (banned or 0))


def _spread(matrix: ScoreMatrix, goal: Goal, rows: list[int]) -> Iterator[Finding]:
    """For each gear, the most lopsided duel between two of the rows."""
    group, most = matrix.group, 0.5 + (goal.spread or 0) / 2
    own = (each[:, rows][:, :, rows] for each in (matrix.scores, matrix.doubts))
    for gear, scores, doubts in zip(group.gear or [""], *own, strict=True):
        winner, loser = (group.rows[rows[at]] for at in np.unravel_index(scores.argmax(), scores.shape))
        excess = float((scores - most)[scores > most + SAME].sum())
        blamed = (group.table, winner), (group.table, loser)
        flaw, score = "lopsided" if excess else None, float(scores.max())
        found = Finding(
            winner, flaw, score, (loser,), gear, shortfall=excess, blamed=blamed, part=group.title
        )
        yield found.in_doubt((scores - doubts).max() <= most + SAME < (scores + doubts).max(), "lopsided")


def _different(matrix: ScoreMatrix, goal: Goal, rows: list[int]) -> Iterator[Finding]:
    group = matrix.group
    count = len({min([row, *matrix.duplicates(row)]) for row in rows})
    flaw, _ = against_bounds(goal, count)
    off = STEP * abs(count - ((goal.at_least if flaw == "too_low" else goal.at_most) or 0))
    blamed = tuple((group.table, group.rows[row]) for row in rows)
    yield Finding(group.title, flaw, count, shortfall=off, blamed=blamed, part=group.title)


def _near_even(scores: list[float]) -> list[int]:
    return [at for at, score in enumerate(scores) if is_close(score, 0.5)]


def _no_worse(
    cache: Measurer, loadouts: Loadouts, goal: Goal, group: Group, rows: list[str]
) -> Iterator[Finding]:
    """For each row and rival, the gear in which the row does worst. The rival may be of another class."""
    for row in rows:
        for rival in rivals(loadouts.game, goal):
            pairs = zip(in_each_gear(loadouts, group, row), in_each_gear(loadouts, group, rival), strict=True)
            scores = raced(cache, SCORE, list(pairs), _near_even)
            score, gear = min(zip(scores, group.gear or [""], strict=True))
            flaw = "worse" if score < 0.5 - SAME else None
            blamed = (group.table, row), (group.table, rival)
            found = Finding(
                row, flaw, score, (rival,), gear, shortfall=0.5 - score, blamed=blamed, part=group.title
            )
            yield found.in_doubt(is_close(score, 0.5), "worse")
