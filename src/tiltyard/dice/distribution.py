"""The chance of every outcome of some dice."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from types import MappingProxyType
from typing import SupportsInt

from tiltyard.errors import TiltyardError


@dataclass(frozen=True, eq=False, repr=False)
class Distribution:
    """Whole-number weights over `total`. Each chance is exact, or short by no more than `missing`."""

    _weights: Mapping[int, SupportsInt]
    total: int
    _work: float = 0  # what working it out cost, in the units of `limits.MOST_WORK`

    @cached_property
    def weights(self) -> Mapping[int, int]:
        """The weight of each possible outcome, lowest outcome first."""
        return MappingProxyType({outcome: int(self._weights[outcome]) for outcome in self._outcomes})

    @cached_property
    def missing(self) -> Fraction:
        """The chance that was cut off the tail of unbounded dice."""
        return 1 - Fraction(self._below[-1], self.total)

    @cached_property
    def mean(self) -> Fraction:
        return Fraction(sum(outcome * weight for outcome, weight in self.weights.items()), self.total)

    @cached_property
    def deviation(self) -> float:
        """The standard deviation."""
        middle = round(self.mean)
        squares = sum((outcome - middle) ** 2 * weight for outcome, weight in self.weights.items())
        return math.sqrt(max(Fraction(squares, self.total) - (self.mean - middle) ** 2, Fraction(0)))

    def chances(self) -> dict[int, float]:
        """The chance of each outcome. One too small for a float is given as the smallest float, not as 0."""
        return {outcome: weight / self.total or math.ulp(0) for outcome, weight in self.weights.items()}

    def exactly(self, outcome: int) -> Fraction:
        return Fraction(self.weights.get(outcome, 0), self.total)

    def at_least(self, outcome: int) -> Fraction:
        return Fraction(self._below[-1] - self._below[bisect_left(self._outcomes, outcome)], self.total)

    def at_most(self, outcome: int) -> Fraction:
        return Fraction(self._below[bisect_right(self._outcomes, outcome)], self.total)

    def percentile(self, percent: float | Fraction) -> int:
        """The lowest outcome that is not exceeded `percent` times in 100: 50 gives the median."""
        if not 0 <= percent <= 100:
            raise TiltyardError(f"a percentile is from 0 to 100, not {percent}.")
        needed = Fraction(str(percent)) / 100 * self._below[-1]
        return self._outcomes[bisect_left(self._below, needed, lo=1) - 1]

    @cached_property
    def _outcomes(self) -> list[int]:
        return sorted(self._weights)

    @cached_property
    def _below(self) -> list[int]:
        """The weight below each outcome, and last the weight of them all."""
        return [0, *accumulate(self.weights.values())]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Distribution)
            and self._outcomes == other._outcomes
            and all(
                weight * other.total == other.weights[n] * self.total for n, weight in self.weights.items()
            )
        )

    def __hash__(self) -> int:
        return hash(self.mean)

    def __reduce__(self) -> tuple[type["Distribution"], tuple[dict[int, int], int]]:
        return Distribution, (dict(self.weights), self.total)

    def __repr__(self) -> str:
        return f"<Distribution from {self._outcomes[0]} to {self._outcomes[-1]}, mean {float(self.mean):.6g}>"
