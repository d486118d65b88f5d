"""Arithmetic on chances and distributions that several kinds of answer share."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from tiltyard.results import Json

K = TypeVar("K")

LEAST = 1e-300
ROUNDING = 1e-13  # the most that rounding adds to a sum of chances
MOST = math.nextafter(1, 0)


def honest(chances: Sequence[float], possible: Sequence[bool]) -> list[float]:
    """Clamp the chances of exclusive outcomes, so that rounding makes none look impossible or certain.

    >>> honest([1.0, 0.0, 1e-17], possible=[True, True, False])
    [0.9999999999999999, 1e-300, 0.0]
    """
    if sum(possible) == 1:
        return [float(each) for each in possible]
    return [
        min(max(float(chance), LEAST), MOST) if can else 0.0
        for chance, can in zip(chances, possible, strict=True)
    ]


def settled(chance: float) -> float:
    """Round a sum of chances that is all but 1 up to 1, so that its complement is not a tiny chance."""
    return 1.0 if chance > 1 - ROUNDING else float(chance)


def merged(outcomes: Iterable[tuple[Any, float]]) -> dict[Any, float]:
    """A distribution in order of outcome, from outcomes that may repeat.

    >>> merged([(2, 0.25), (1, 0.5), (2, 0.25)])
    {1: 0.5, 2: 0.5}
    """
    found: dict[Any, float] = defaultdict(float)
    for outcome, chance in outcomes:
        found[outcome] += chance
    order = sorted(found)
    return dict(zip(order, honest([found[each] for each in order], [True] * len(order)), strict=True))


def chance_that(outcomes: Iterable[tuple[bool, float]]) -> float:
    return float(merged(outcomes).get(True, 0.0))


def shares(totals: Mapping[int, float]) -> dict[int, float]:
    """A distribution in proportion to some totals."""
    whole = sum(totals.values())
    return merged((outcome, total / whole) for outcome, total in totals.items())


def mean(distribution: Mapping[int, float]) -> float | None:
    return sum(value * chance for value, chance in distribution.items()) if distribution else None


def keyed(distribution: Mapping[K, float]) -> Json:
    return {str(value): chance for value, chance in distribution.items()}


def summary(distribution: Mapping[int, float]) -> Json:
    return {"mean": mean(distribution), "distribution": keyed(distribution)}
