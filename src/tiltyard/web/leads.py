"""The one figure that the page shows large above an answer, with the few words that say what it is."""

from collections.abc import Callable

from tiltyard.reports import numbers
from tiltyard.results import Json, Result
from tiltyard.web.terms import say

Lead = tuple[str, str] | None


def lead_of(result: Result, figures: Json) -> Lead:
    """`figures` is the result's JSON. A table of equals, such as a grid, has no one figure."""
    find = LEADS.get(type(result).__name__)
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
}
