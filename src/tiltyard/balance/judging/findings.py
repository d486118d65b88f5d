"""What a goal finds when it looks at a game, and the rows that it looks at.

A failure's **shortfall** is how far it is from passing. Tuning works to shrink their sum.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tiltyard.balance.matchups.loadouts import is_ranged, rows_named
from tiltyard.balance.matchups.racing import SAME, doubt_of
from tiltyard.errors import TiltyardError
from tiltyard.games.game import Game, rows_of
from tiltyard.games.goals import Goal

FAILING = 0.02  # what any failure adds to the shortfall, however near it is to passing
OUTDONE = ("duplicate", "dominated")  # the flaws that a row may have however evenly it fights

RowPath = tuple[str, str]  # a table, and the name of a row


@dataclass(frozen=True)
class Finding:
    """One thing that a goal looked at. `flaw` is None if it is as the goal wants."""

    subject: str
    flaw: str | None
    value: float | None
    """The measure or count; for a trap its score, and for an obvious choice that of a side without it."""
    others: tuple[str, ...] = ()
    """The rows that it duplicates, is dominated by or is set against; or the things that were counted."""
    gear: str = ""
    """The row of the other table in which the value was found, if that is one of several."""
    other_value: float | None = None  # of what it should be higher than
    shortfall: float = 0  # how far it is from passing, on a scale like that of a chance
    blamed: tuple[RowPath, ...] = ()  # the rows whose figures most directly decide it
    part: str = ""  # findings of one part depend on each other
    too_close: str | None = None
    """A flaw that simulation can neither show nor rule out. `flaw` is then None."""

    def in_doubt(self, is_close: bool, flaw: str) -> "Finding":
        """If `is_close`, the same finding as a close call about `flaw`, which fails no goal."""
        return replace(self, flaw=None, too_close=self.flaw or flaw) if is_close else self


def shortfall(findings: Sequence[Finding]) -> float:
    return sum(FAILING + each.shortfall for each in findings if each.flaw)


def chosen(game: Game, goal: Goal, wanted: Sequence[str] = ()) -> list[str]:
    """The rows that a goal covers, or those that some of its names stand for."""
    table = str(goal.table)
    rows = rows_named(game, table, wanted or goal.order or goal.rows, bare=False)
    if goal.reach != "any":
        rows = [row for row in rows if is_ranged(rows_of(game, table)[row]) == (goal.reach == "ranged")]
    if not rows:
        raise TiltyardError(f"it covers no row of {table}.")
    return rows


def ranks(game: Game, goal: Goal) -> dict[str, list[str]]:
    """The rows that each name in a goal's order stands for, leaving out the names that stand for none."""
    covered = chosen(game, goal)
    named = {name: rows_named(game, str(goal.table), [name]) for name in goal.order}
    return {name: rows for name, each in named.items() if (rows := [r for r in each if r in covered])}


def against_bounds(goal: Goal, value: float, is_chance: bool = False) -> tuple[str | None, float]:
    """The flaw of a value that is outside a goal's bounds, and its shortfall."""
    # A bound of 0 or 1 on a chance is met only by what is impossible or sure.
    if goal.at_least is not None and value < goal.at_least - SAME * (value < 1 - SAME or not is_chance):
        return "too_low", gap(value, goal.at_least, is_chance)
    if goal.at_most is not None and value > goal.at_most + SAME * (goal.at_most != 0):
        return "too_high", gap(goal.at_most, value, is_chance)
    return None, 0


def near_bound(goal: Goal, value: float) -> str:
    """The flaw that a simulated value is too close to a bound to be cleared of, or found to have; or ""."""
    bounds = {"too_low": goal.at_least, "too_high": goal.at_most}
    near = (
        flaw for flaw, bound in bounds.items() if bound is not None and abs(value - bound) < doubt_of(value)
    )
    return next(near, "")


def gap(low: float, high: float, is_chance: bool = False) -> float:
    """How far apart two values are, on a scale like that of a chance."""
    if math.isinf(high):
        return 1.0
    return high - low if is_chance else (high - low) / (max(abs(low), abs(high)) or 1) / 2
