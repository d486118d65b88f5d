"""From joules to points, and from a plate to the joules that it stops."""

import math
from collections.abc import Mapping
from itertools import pairwise

MOST_GROWTH = 50  # keeps a wild extrapolation finite


def points(joules: float, per_point: float) -> int:
    """To the nearest whole point, halves up."""
    return math.floor(round(joules / per_point, 9) + 0.5)  # 1.1 * 125 must count as exactly 137.5


def plate(thickness: float, measured: Mapping[float, float]) -> float:
    """The joules that a plate stops: a power law between the measured thicknesses on either side."""
    spans = list(pairwise(sorted(measured.items())))
    (thin, low), (thick, high) = next((span for span in spans if thickness <= span[1][0]), spans[-1])
    growth = math.log(thickness / thin) / math.log(thick / thin) * math.log(high / low)
    return round(low * math.exp(min(growth, MOST_GROWTH)), 9)
