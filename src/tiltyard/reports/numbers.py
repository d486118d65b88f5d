"""Figures as people read them. Only the impossible shows as 0%, and only the certain as 100%."""

import math
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

from tiltyard.reports.model import Cell, Figure

RARE = 0.001
LEAST_KNOWN = 1e-7  # in percentage points, a duel's accuracy
MOST_SPANS = 24
HALF_UP = 1 + 1e-12  # so that 1/16 is always 6.3%, whichever way a machine's last digits fall
TAIL = 0.001  # of a long distribution, gathered into its first and last rows


def percent(chance: float | Fraction, places: int = 1) -> str:
    if chance in (0, 1):
        return f"{chance * 100:.0f}%" if isinstance(chance, float) else f"{chance * 100}%"
    if chance < RARE:
        return _one_in(chance)
    if 1 - chance < RARE:
        # A float this near 1 has too few digits left for the difference.
        unsure = isinstance(chance, float) and 1 - chance < 1e-12
        return "over 99.9999999999%" if unsure else f"all but {_one_in(1 - chance)}"
    return f"{float(chance) * 100 * HALF_UP:.{max(places, 1)}f}%"


def _one_in(chance: float | Fraction) -> str:
    """A float gets three digits beyond a million, which is all that 1 less a chance is sure to have."""
    if isinstance(chance, float) and chance <= 1e-290:
        return "under 1 in 10^290"
    odds = 1 / Fraction(chance)
    if odds < (10**6 if isinstance(chance, float) else 10**10):
        return f"1 in {round(odds):,}"
    if (rounded := float(f"{float(min(odds, Fraction(10**10))):.3g}")) < 1e10:
        return f"1 in {rounded / 1e6:g} million" if rounded < 1e9 else f"1 in {rounded / 1e9:g} billion"
    digits = math.log10(odds.numerator) - math.log10(odds.denominator)
    lead, _, carry = f"{10 ** (digits % 1):.1e}".partition("e")
    return f"1 in {lead} x 10^{int(digits) + int(carry)}"


def sampled(share: float, places: int = 1) -> str:
    """A share of some runs. It is never "1 in N", which would claim that N is known."""
    if share in (0, 1):
        return "all seen" if share else "none seen"
    places = max(places, math.ceil(-math.log10(100 * min(share, 1 - share) * 1.001)))
    return f"{share * 100 * HALF_UP:.{places}f}%"


def margin(half: float) -> str:
    """Half an interval, in percentage points, rounded up so that it never claims too much."""
    places = 1 if half >= 0.001 else 2
    return f"{math.ceil(half * 100 * 10**places - 1e-9) / 10**places:.{places}f}"


def _small(value: float) -> str:
    """Two digits, with no exponent. Below the solver's accuracy there are none to give."""
    if abs(value) < LEAST_KNOWN:
        return f"{'under ' if value > 0 else 'over -'}{LEAST_KNOWN:.7f}"
    return format(Decimal(f"{value:.2g}"), "f")


def amount(value: float | None, places: int = 2) -> str:
    """A mean or a count. A small one keeps two digits, so that it is not taken for 0."""
    if value is None:
        return "-"
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    if math.isclose(value, round(value), rel_tol=HALF_UP - 1):
        return str(round(value))
    value *= HALF_UP
    return _small(value) if abs(value) < 10**-places else f"{value:.{places}f}"


def points(change: float) -> str:
    """A change in a chance, in percentage points."""
    if abs(change) < 1e-12:
        return "0"
    scaled = change * 100 * HALF_UP
    return f"{scaled:+.1f}" if abs(change) >= RARE else "+" * (scaled >= LEAST_KNOWN) + _small(scaled)


def counted(number: float, noun: str, plural: str = "") -> str:
    shown = amount(number)
    return f"{shown} {noun if shown == '1' else plural or f'{noun}s'}"


def chance(value: float | Fraction, places: int = 1) -> Figure:
    return Figure(float(value), percent(value, places), is_chance=True)


def number(value: float | None, places: int = 2) -> Figure:
    return Figure(value, amount(value, places))


def spans(distributions: Sequence[Mapping[int, float]], most: int = MOST_SPANS) -> list[tuple[int, int]]:
    """Ranges of outcomes to show: each on its own if they are few, else even steps between gathered tails."""
    outcomes = sorted({outcome for each in distributions for outcome in each})
    if len(outcomes) <= most:
        return [(outcome, outcome) for outcome in outcomes]
    low = min(_past_tail(each, sorted(each)) for each in distributions if each)
    high = max(_past_tail(each, sorted(each, reverse=True)) for each in distributions if each)
    step = 1 + (high - low) // most
    edges = [outcomes[0], *range(low, high + 1, step), high + step - (high - low) % step, outcomes[-1] + 1]
    edges = sorted({min(edge, outcomes[-1] + 1) for edge in edges})
    return [(start, end - 1) for start, end in zip(edges, edges[1:], strict=False)]  # noqa: RUF007


def _past_tail(distribution: Mapping[int, float], order: list[int]) -> int:
    gathered, whole = 0.0, sum(distribution.values())
    return next(
        outcome for outcome in order if (gathered := gathered + distribution[outcome]) >= TAIL * whole
    )


def span_label(low: int, high: int) -> Cell:
    return low if low == high else Figure(low, f"{low:,} to {high:,}")


def by_span(
    distributions: Sequence[Mapping[int, float]],
    cells: Callable[[int, int], Sequence[Cell]],
) -> tuple[list[list[Cell]], list[list[Cell]] | None]:
    """A table's rows and its brief rows, where `cells(low, high)` describes a range of outcomes."""
    outcomes = sorted({outcome for each in distributions for outcome in each})
    rows: list[list[Cell]] = [[outcome, *cells(outcome, outcome)] for outcome in outcomes]
    if len(outcomes) <= MOST_SPANS:
        return rows, None
    return rows, [[span_label(*span), *cells(*span)] for span in spans(distributions, MOST_SPANS)]
