"""How many rounds or blows a fight takes: the mean, the distribution and its percentiles.

The distribution is listed by `round_by_round` when it is first asked for, since most questions need only the
mean. That module is not imported here, so that a question which solves nothing need not load Numba.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tiltyard import progress
from tiltyard.results import Json

if TYPE_CHECKING:
    from tiltyard.fights.solver.round_by_round import Counter
    from tiltyard.fights.transitions.index import Floats

MOST_LISTED = 2_000
TAIL = 1e-12
LONG = 50_000  # counted nodes, from which each counter is worth a thread
QUICK_WORK = 8_000_000  # counted nodes times the mean count, for a listing of about a second
LONG_TAIL = 10  # about how many times more counts there are to list, if a fight can lose much of its progress
WALKS, SEED = 5_000, 1  # of the sample that stands in for a slow listing
ROUNDING = 1e-12  # so that a median that falls exactly on a half is not missed


class _Listing(NamedTuple):
    chances: list[float]
    counters: Sequence["Counter"]
    waiting: list["Floats"]  # where each counter stood at the end


class Tally:
    """A count over the fights that end. The mean is exact; the distribution is listed as far as it can be."""

    def __init__(self, mean: float | None, ends: float, counters: Callable[[], Sequence["Counter"]]) -> None:
        self.mean = mean
        """None if no fight ends."""
        self._ends, self._counters = ends, cache(counters)

    @classmethod
    def of(cls, totals: Mapping[int, float]) -> "Tally":
        """One whose counts are all known, as those of a sample are. Their totals need not add up to 1."""
        whole = sum(totals.values())
        tally = cls(sum(count * each for count, each in totals.items()) / whole if whole else None, 1, list)
        tally._listing = _Listing(
            [totals.get(count, 0) / whole for count in range(max(totals, default=-1) + 1)], [], []
        )
        return tally

    @cached_property
    def distribution(self) -> dict[int, float]:
        """The chance of each count, given that the fight ends."""
        return {count: chance for count, chance in enumerate(self._listing.chances) if chance}

    @property
    def missing(self) -> float:
        """The chance of a count beyond those listed."""
        return self._left(self._listing.waiting)

    @property
    def median(self) -> int | None:
        return self.percentile(50)

    def percentile(self, percent: float) -> int | None:
        """The least count that this share of fights end within. None if none ends, or it is too far off."""
        beyond, (chances, counters, waiting) = 1 - percent / 100 + ROUNDING, self._listing
        left = 1.0
        for count, chance in enumerate(chances):
            left -= chance
            if left <= beyond and chance:
                return count
        if not self.mean or not all(counter.can_leap() for counter in counters) or not 0 < percent < 100:
            return None
        count = len(chances) - 1
        # By Markov's inequality the answer is below mean / beyond, which gives its first binary digit.
        for power in reversed(range(int(self.mean / beyond).bit_length())):
            later = [counter.leap(each, power) for counter, each in zip(counters, waiting, strict=True)]
            if self._left(later) > beyond:
                waiting, count = later, count + 2**power
        return count + 1

    def _sample_if_slow(self) -> dict[int, int]:
        """How often each count comes up in seeded random walks; or nothing, if the exact listing is quick."""
        if not self.mean or self.mean > MOST_LISTED:  # walks would be slower still
            return {}
        counters = self._counters()
        if (
            sum(len(each.nodes) * LONG_TAIL**each.has_long_tail for each in counters) * self.mean
            <= QUICK_WORK
        ):
            return {}
        random, samples = np.random.default_rng(SEED), []
        shares = np.array([each.beginning.sum() for each in counters])
        for counter, walks in zip(counters, random.multinomial(WALKS, shares / shares.sum()), strict=True):
            if (sample := counter.sample(walks, random)) is None:
                return {}
            samples.append(sample)
        return {
            count: times for count, times in enumerate(np.bincount(np.concatenate(samples)).tolist()) if times
        }

    def to_json(self) -> Json:
        return {
            "mean": self.mean,
            "median": self.median,
            "percentile_90": self.percentile(90),
            "distribution": {str(count): chance for count, chance in self.distribution.items()},
            "missing": self.missing,
        }

    def __repr__(self) -> str:
        return f"Tally(mean={self.mean})"

    @cached_property
    def _listing(self) -> _Listing:
        from tiltyard.fights.compiled import side_by_side

        counters = self._counters() if self.mean is not None else []
        listing = _Listing([], counters, [])
        series = [counter.counts() for counter in counters]
        is_long = any(len(counter.nodes) > LONG for counter in counters)
        while series and len(listing.chances) <= MOST_LISTED:
            progress.checkpoint()
            counts = side_by_side(_next, series) if is_long else list(map(_next, series))
            if None in counts:
                break
            ended = sum(
                endings[counter.goal].sum() for counter, (endings, _) in zip(counters, counts, strict=True)
            )
            listing.chances.append(float(ended) / self._ends)
            listing.waiting[:] = [waiting for _, waiting in counts]
            if self._left(listing.waiting, counters) <= TAIL:
                break
        return listing

    def _left(self, waiting: list["Floats"], counters: Sequence["Counter"] | None = None) -> float:
        counters = self._listing.counters if counters is None else counters
        return sum(
            float(each @ counter.ends) / self._ends for counter, each in zip(counters, waiting, strict=True)
        )


def _next(counts: Iterator[Any]) -> Any:
    return next(counts, None)
