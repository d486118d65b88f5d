"""Judging a game's goals: where each fails, and by how much, which is what tuning works to shrink."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from statistics import fmean

from tiltyard import names
from tiltyard.balance.judging.score_matrix import ScoreMatrix, groups, score_matrices
from tiltyard.balance.matchups.cache import Measurer, Pair
from tiltyard.balance.matchups.loadouts import OTHER, Loadouts, is_ranged, rows_named
from tiltyard.balance.matchups.measures import Measure, measure_named
from tiltyard.balance.matchups.workers import ClusterError
from tiltyard.balance.vary import axes
from tiltyard.errors import LimitError, RuleError, TiltyardError
from tiltyard.games.game import Game, rows_of
from tiltyard.games.goals import Goal

SAME = 1e-9
FAILING = 0.02  # what any failure adds to the shortfall, however near it is to passing

RowPath = tuple[str, str]  # a table, and the name of a row


@dataclass(frozen=True)
class Finding:
    """One thing that a goal looked at. `flaw` is None if it is as the goal wants."""

    subject: str
    flaw: str | None
    value: float | None
    """The measure; for a trap its score, and for an obvious choice the score of a side without it."""
    others: tuple[str, ...] = ()
    """The rows that it duplicates or is dominated by, or what it should be higher than."""
    shortfall: float = 0
    blamed: tuple[RowPath, ...] = ()  # those whose figures most directly decide it
    part: str = ""  # findings of one part depend on each other


def judge(cache: Measurer, loadouts: Loadouts, number: int, part: str = "") -> list[Finding]:
    """The findings of the goal of that index, or of just one of its parts."""
    goal = loadouts.game.goals[number]
    try:
        loadouts = under_options(loadouts, goal)
        if goal.forbid:
            return _forbidden(cache, loadouts, goal, part)
        measure = measure_named(str(goal.measure))
        return (_ordered if goal.order else _bounded)(cache, loadouts, goal, measure)
    except ClusterError:
        raise
    except TiltyardError as error:
        kind = next(each for each in (LimitError, RuleError, TiltyardError) if isinstance(error, each))
        raise kind(f"{loadouts.game.source}, goal {number + 1}: " + str(error)) from None


def under_options(loadouts: Loadouts, goal: Goal) -> Loadouts:
    changes = {("options", name): value for name, value in goal.options.items()}
    return Loadouts(loadouts.game.set(changes), loadouts.built) if changes else loadouts


def shortfall(findings: Sequence[Finding]) -> float:
    return sum(FAILING + each.shortfall for each in findings if each.flaw)


def title(goal: Goal, health: str) -> str:
    """A goal's name, or else what it asks."""
    if goal.name:
        return goal.name
    rows = names.listed(goal.rows) or " ".join(filter(None, [goal.reach.replace("any", ""), goal.table]))
    if goal.forbid:
        flaws = (names.words(each).replace("dominated", "dominated row") for each in goal.forbid)
        return f"No {names.listed(flaws, 'or')} among {rows}"
    measure = measure_named(str(goal.measure)).title(health).capitalize()
    if goal.order:
        return f"{measure}: {' over '.join(goal.order)}"
    bounds = {"at least": goal.at_least, "at most": goal.at_most}
    limits = names.listed(f"{words} {value:g}" for words, value in bounds.items() if value is not None)
    return f"{measure}: {limits}{f' for {rows}' if rows else ''}"


def chosen(game: Game, goal: Goal, wanted: Sequence[str]) -> list[str]:
    table = str(goal.table)
    rows = rows_named(game, table, wanted, bare=False)
    if goal.reach != "any":
        rows = [row for row in rows if is_ranged(rows_of(game, table)[row]) == (goal.reach == "ranged")]
    if not rows:
        raise TiltyardError(f"it covers no row of {table}.")
    return rows


def empty(game: Game, goal: Goal) -> list[str]:
    """The classes that a goal names, but in which it finds no row."""
    if not goal.table:
        return []
    covered = set(chosen(game, goal, goal.order or goal.rows))
    asked = goal.order or goal.rows
    own = [name for name in asked if covered.isdisjoint(rows_named(game, goal.table, [name]))]
    return own + [name for name in goal.against if not rows_named(game, OTHER[goal.table], [name])]


def _forbidden(cache: Measurer, loadouts: Loadouts, goal: Goal, part: str) -> list[Finding]:
    covered = set(chosen(loadouts.game, goal, goal.rows))
    wanted = [
        group
        for group in groups(loadouts.game, str(goal.table), goal.against)
        if covered & set(group.rows) and part in ("", group.title)
    ]
    return [
        finding
        for matrix in score_matrices(cache, loadouts, wanted)
        for row, name in enumerate(matrix.group.rows)
        if name in covered
        for finding in list(_flaws(matrix, row, goal)) or [Finding(name, None, matrix.score(row))]
    ]


def _flaws(matrix: ScoreMatrix, row: int, goal: Goal) -> Iterator[Finding]:
    group = matrix.group

    def finding(flaw: str, value: float | None, others: list[int], blamed: list[int], gap: float) -> Finding:
        rows = tuple((group.table, group.rows[each]) for each in (row, *others, *blamed))
        named = tuple(group.rows[each] for each in others)
        return Finding(group.rows[row], flaw, value, named, gap, rows, group.title)

    if "duplicate" in goal.forbid and (duplicates := matrix.duplicates(row)):
        yield finding("duplicate", None, duplicates, [], 0)
    if "dominated" in goal.forbid and (betters := matrix.dominators(row)):
        gap = sum(FAILING / 2 + max(0, matrix.lead[each, row]) / 4 for each in betters)
        yield finding("dominated", None, betters, [], gap)
    if "trap" in goal.forbid and matrix.is_poor(score := matrix.score(row)):
        mix = [each for each in range(len(group.rows)) if matrix.share(each)]
        yield finding("trap", score, [], mix, matrix.threshold - score)
    if "obvious_choice" in goal.forbid and matrix.is_poor(banned := matrix.banned(row)):
        runner_up = sorted(range(len(group.rows)), key=lambda each: -matrix.score(each))[:2]
        yield finding("obvious_choice", banned, [], runner_up, matrix.threshold - (banned or 0))


def _values(
    cache: Measurer, loadouts: Loadouts, goal: Goal, measure: Measure, rows: Sequence[str | None]
) -> dict[tuple[str | None, str | None], float]:
    """The measure for each row and opposing row. The attacker takes weapons, and the target armor."""
    other = OTHER[goal.table or "fighters"]
    against: Sequence[str | None] = rows_named(loadouts.game, other, goal.against) if goal.against else [None]
    if not against:
        raise TiltyardError(f"it is against no row of {other}.")
    axes.check_size(len(rows) * len(against))

    def pair(row: str | None, foe: str | None) -> Pair:
        if goal.table in (None, "fighters"):
            return loadouts.equipped({}, row or goal.attacker), loadouts.equipped({}, foe or goal.target)
        weapon, armor = (row, foe) if goal.table == "weapons" else (foe, row)
        return (
            loadouts.equipped({"weapons": weapon} if weapon else {}, goal.attacker),
            loadouts.equipped({"armor": armor} if armor else {}, goal.target),
        )

    cases = list(product(rows, against))
    found = cache.measure(measure, [pair(*case) for case in cases], tuple(goal.given.items()))
    return dict(zip(cases, found, strict=True))


def _bounded(cache: Measurer, loadouts: Loadouts, goal: Goal, measure: Measure) -> list[Finding]:
    if measure.is_chance and max(goal.at_least or 0, goal.at_most or 0) > 1:
        raise TiltyardError(f"{measure.name} is a chance, so its bounds are from 0 to 1: write 45% as 0.45.")
    rows: Sequence[str | None] = chosen(loadouts.game, goal, goal.rows) if goal.table else [None]
    table, found = goal.table or "fighters", []
    for (row, foe), value in _values(cache, loadouts, goal, measure, rows).items():
        sides = [goal.attacker or loadouts.reference, goal.target or loadouts.reference]
        subject = " against ".join(filter(None, [row, foe]) if row else sides)
        blamed = tuple((each, name) for each, name in ((table, row), (OTHER[table], foe)) if name)
        flaw, gap = None, 0.0
        # A bound of 0 or 1 on a chance is met only by what is impossible or sure.
        slack = SAME * (value < 1 - SAME or not measure.is_chance)
        if goal.at_least is not None and value < goal.at_least - slack:
            flaw, gap = "too_low", _gap(value, goal.at_least, measure)
        elif goal.at_most is not None and value > goal.at_most + SAME * (goal.at_most != 0):
            flaw, gap = "too_high", _gap(goal.at_most, value, measure)
        found.append(Finding(subject, flaw, value, (), gap, blamed))
    return found


def _ordered(cache: Measurer, loadouts: Loadouts, goal: Goal, measure: Measure) -> list[Finding]:
    covered = chosen(loadouts.game, goal, goal.order)
    named = {name: rows_named(loadouts.game, str(goal.table), [name]) for name in goal.order}
    members = {name: rows for name, each in named.items() if (rows := [r for r in each if r in covered])}
    values = _values(cache, loadouts, goal, measure, covered)
    means = {
        name: fmean(v for (row, _), v in values.items() if row in rows) for name, rows in members.items()
    }
    found = []
    for name, lower in pairwise([*members, None]):
        if name and lower and not means[name] > means[lower] + SAME:
            blamed = tuple((str(goal.table), row) for row in (*members[name], *members[lower]))
            gap = _gap(means[name], means[lower], measure)
            found.append(Finding(name, "out_of_order", means[name], (lower,), gap, blamed))
        elif name:
            found.append(Finding(name, None, means[name]))
    return found


def _gap(low: float, high: float, measure: Measure) -> float:
    """How far apart two values are, on a scale like that of a chance."""
    if math.isinf(high):
        return 1.0
    return high - low if measure.is_chance else (high - low) / (max(abs(low), abs(high)) or 1) / 2
