"""Tables that several reports share."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from math import fsum

from tiltyard.fights.matchup import Matchup
from tiltyard.reports import numbers
from tiltyard.reports.model import Cell, Chart, Figure, Table

NEARLY_ONE = 1 - 1e-15


def distribution(
    title: str,
    outcome: str,
    chances: Mapping[int, float],
    running: str = "",
    note: str = "",
    missing: float = 0,
) -> Table:
    """One distribution, with a running total if `running` is "At least" or "At most"."""
    order = sorted(chances)
    values = [chances[each] for each in order]

    def between(low: int, high: int) -> Cell:
        part = values[bisect_left(order, low) : bisect_right(order, high)]
        return numbers.chance(
            1.0 if len(part) == len(values) and not missing else min(fsum(part), NEARLY_ONE)
        )

    def cells(low: int, high: int) -> list[Cell]:
        totals = {"At least": (low, order[-1]), "At most": (order[0], high)}
        return [between(low, high), *([between(*totals[running])] if running else [])]

    rows, brief = numbers.by_span([chances], cells)
    return Table(
        title, [outcome, "Chance", *filter(None, [running])], rows, note, Chart("bars", "Chance", [1]), brief
    )


def side_by_side(
    title: str, outcome: str, series: Mapping[str, Mapping[int, float]], note: str = "", sampled: bool = False
) -> Table:
    """Several distributions over the same outcomes."""

    def between(chances: Mapping[int, float], low: int, high: int) -> Cell:
        part = [
            chances[each]
            for each in ([low] if low == high else chances)
            if low <= each <= high and each in chances
        ]
        if not part:
            return None
        share = 1.0 if len(part) == len(chances) else min(fsum(part), NEARLY_ONE)
        return Figure(share, numbers.sampled(share), is_chance=True) if sampled else numbers.chance(share)

    rows, brief = numbers.by_span(
        list(series.values()), lambda *span: [between(each, *span) for each in series.values()]
    )
    return Table(title, [outcome, *series], rows, note, Chart("bars", "Chance"), brief)


def cut_off(missing_per_roll: float) -> str:
    """How to call figures that are exact but for the tail of any unbounded dice."""
    if not missing_per_roll:
        return "Exact"
    return f"Exact but for exploding dice, cut off at a chance of {numbers.percent(missing_per_roll)} a roll"


def settings(matchup: Matchup, called: tuple[str, str] | None = None) -> str:
    a, b = called or matchup.names
    first = {"a": f"{a} goes first", "b": f"{b} goes first", "toss": "The first blow is tossed for"}
    return f"{first[matchup.first]}; tactics: {' against '.join(dict.fromkeys(map(str, matchup.orders)))}."
