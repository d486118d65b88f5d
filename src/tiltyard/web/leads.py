"""The one figure that the page shows large above an answer, with the few words that say what it is."""

import math
from collections.abc import Callable
from statistics import median_low

from tiltyard.balance.diff import Diff
from tiltyard.balance.grid import Grid
from tiltyard.reports import measures, numbers
from tiltyard.results import Json, Result
from tiltyard.web.terms import say

Lead = tuple[str, str] | None


def lead_of(result: Result, figures: Json) -> Lead:
    """`figures` is the result's JSON. Some answers, such as tables for print, have no one figure."""
    find = LEADS.get(type(result).__name__)
    if isinstance(result, Grid):
        return _grid(result)
    if isinstance(result, Diff):
        return _diff(result)
    return find(figures) if find else None


def _share(found: Json, name: str) -> str:
    """A share of some runs is not known to be "1 in N"."""
    is_sampled = found.get("method", "simulated" if "runs" in found else "exact") != "exact"
    if is_sampled and found[name] in (0, 1):
        return f"about {found[name]:.0%}"
    return (numbers.sampled if is_sampled else numbers.percent)(found[name])


def _attack(found: Json) -> Lead:
    if found["out"] >= 0.1:
        return numbers.percent(found["out"]), f"chance to fell {say(found['b'])}"
    return numbers.amount(found["mean_lost"]), "lost to one attack, on average"


def _odds(found: Json) -> Lead:
    if "mean" not in found:
        return None
    if set(found["distribution"]) == {"0", "1"}:
        return numbers.percent(found["mean"]), "to pass"
    return numbers.amount(found["mean"]), "on average"


def _verdicts(found: Json) -> Lead:
    rows = [row for each in found["classes"] for row in each["rows"]]
    flawed = sum(
        bool(row["verdict"] in ("trap", "obvious_choice") or row["dominated_by"] or row["duplicates"])
        for row in rows
    )
    more = "" if all(each["complete"] for each in found["classes"]) else "+"
    return (f"{flawed}{more} of {len(rows)}", "rows need a look") if rows else None


def _check(found: Json) -> Lead:
    return f"{sum(each['passed'] for each in found['goals'])} of {len(found['goals'])}", "goals met"


def _span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def _grid(grid: Grid) -> Lead:
    middle = median_low(math.inf if each is None else each for row in grid.values for each in row)
    return measures.figure(grid._measure, middle, grid.method != "exact").text, "is typical"


def _worth(found: Json) -> Lead:
    steps = sorted(each["worth"] for each in found["rates"] if each["worth"] is not None)
    return (_span(*map(numbers.amount, (steps[0], steps[-1]))), "steps") if steps else None


def _diff(diff: Diff) -> Lead:
    return f"{sum(each.has_moved for each in diff.matchups)} of {len(diff.matchups)}", "matchups move"


def _prices(found: Json) -> Lead:
    costs = sorted(each["fair"] for each in found["rows"] if each["fair"] is not None)
    return _span(f"{costs[0]:,.10g}", f"{costs[-1]:,.10g}"), "points are fair"


def _count(found: Json) -> Lead:
    return f"{found['count']:,}", f"\u00d7 {say(found['foe'])}"


def _edits(found: Json) -> Lead:
    return str(len(found["edits"])), "edit" if len(found["edits"]) == 1 else "edits"


LEADS: dict[str, Callable[[Json], Lead]] = {
    "Duel": lambda found: (_share(found, "win"), f"{say(found['a'])} wins"),
    "BestPlay": lambda found: (_share(found, "score"), f"for {say(found['a'])}, when both play well"),
    "Battle": lambda found: (_share(found, "win"), "side A wins"),
    "Day": lambda found: (_share(found, "win"), "of days are won"),
    "EvenFight": _count,
    "FoesForRisk": _count,
    "Attack": _attack,
    "Odds": _odds,
    "Verdicts": _verdicts,
    "Check": _check,
    "Tuning": _edits,
    "Worth": _worth,
    "Prices": _prices,
    "Encounters": lambda found: (str(found["budgets"]["hard"]), "points of foes make a hard fight"),
}
