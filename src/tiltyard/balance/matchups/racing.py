"""Simulated figures with their errors, and racing: spending more fights only where a call is close.

An exact figure is a plain float, and a simulated one is `Sampled`. Its **margin** is half its 95% interval.
Its **doubt** is wider, and is what a verdict must be clear of.

Fights with the same seed have the same dice (common random numbers), so they err together, and the difference
between two is surer than either. To know by how much, the runs are dealt into batches, and a figure keeps its
error in each. Sums and differences of figures then have the errors of their batches (the method of batch
means).
"""

import math
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.method import Z

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

SAME = 1e-9  # figures that are closer than this count as equal
SURE = 1.7  # times a 95% margin, which makes it one of 99.9%, since a report makes many calls
LEARNING_ERROR = 0.015  # of a chance: what play that is learned, and not solved, typically adds
BATCHES = 128
NO_ERRORS = np.zeros(BATCHES)


class Sampled(float):
    """A simulated figure."""

    errors: Floats
    """By batch. The length of this vector is the part of the margin that can be paired."""
    unpaired: float
    """The rest of the margin."""
    bias: float
    """How far learned play may have moved it, which more runs do not mend."""
    margin: float
    doubt: float

    def __new__(cls, value: float, unpaired: float = 0, bias: float = 0, errors: Floats = NO_ERRORS) -> Self:
        self = super().__new__(cls, value)
        self.errors, self.unpaired, self.bias = errors, unpaired, bias
        self.margin = math.sqrt(errors @ errors) + unpaired
        self.doubt = SURE * self.margin + bias
        return self


def batched(values: Flags) -> Floats:
    """Given whether something happened in each run: by batch, how much more often than in the mean."""
    return np.bincount(np.arange(len(values)) % BATCHES, values - np.mean(values), BATCHES).astype(float)


def share(value: float, margin: float, bias: float, deviations: Floats | None, runs: int) -> Sampled:
    """A chance or a score with its Wilson margin, and its `batched` deviations if those are known."""
    if deviations is None or (length := math.sqrt(deviations @ deviations)) < SAME:
        return Sampled(value, margin, bias)
    # Runs say nothing of what none of them met, so the margin of a share of 0 is never paired away.
    paired = max(0, margin - Z * Z / 2 / (runs + Z * Z))
    return Sampled(value, margin - paired, bias, deviations * (paired / length))


def margin_of(value: float) -> float:
    return value.margin if isinstance(value, Sampled) else 0.0


def doubt_of(value: float) -> float:
    return value.doubt if isinstance(value, Sampled) else 0.0


def weighted(terms: Iterable[tuple[float, float]], constant: float = 0) -> float:
    """A constant plus a sum of figures, each with its weight first.

    Where errors cannot be paired, they are taken to add up among terms of one sign.

    >>> difference = weighted([(1, Sampled(0.6, 0.03)), (-1, Sampled(0.5, 0.04))])
    >>> round(difference, 6), margin_of(difference)
    (0.1, 0.05)
    """
    terms = list(terms)
    value = constant + sum(weight * each for weight, each in terms)
    sampled = [(weight, each) for weight, each in terms if isinstance(each, Sampled)]
    if not sampled:
        return value
    sums = np.zeros((2, 3))  # by sign
    for weight, each in sampled:
        sums[int(weight < 0)] += abs(weight) * np.array([each.unpaired, each.bias, each.margin])
    unpaired, bias, widest = np.hypot(*sums).tolist()
    errors = sum((weight * each.errors for weight, each in sampled), NO_ERRORS)
    # Batches estimate the pairing with some noise of their own, which must not widen a margin.
    shrink = min(1, max(0, widest - unpaired) / (math.sqrt(errors @ errors) or 1))
    return Sampled(value, unpaired, bias, errors * shrink)


def mean(values: Sequence[float]) -> float:
    return weighted((1 / len(values), each) for each in values)


def opposite(score: float) -> float:
    """The foe's score."""
    if isinstance(score, Sampled):
        return Sampled(1 - score, score.unpaired, score.bias, -score.errors)
    return 1 - score


def difference(one: float, other: float) -> float:
    """With the same dice, two fights give one figure only if they play alike, so that 0 is exact."""
    return 0.0 if one == other or abs(one - other) < SAME else weighted([(1, one), (-1, other)])


def is_close(one: float, other: float) -> bool:
    """Whether noise may be all that sets two figures apart."""
    gap = difference(one, other)
    return 0 < abs(gap) <= doubt_of(gap) < math.inf


def from_both_sides(ours: float, theirs: float) -> float:
    """A score, from that of a fight and the foe's in another with the sides changed."""
    found = weighted([(0.5, ours), (-0.5, theirs)], 0.5)
    if isinstance(found, Sampled):  # what is hard to learn for a fighter is so on either side
        bias = max(each.bias for each in (ours, theirs) if isinstance(each, Sampled))
        return Sampled(found, found.unpaired, bias, found.errors)
    return found


def needs_more_runs(value: float) -> bool:
    """Whether the dice are most of a figure's doubt, so that more of them would help."""
    return 2 * SURE * margin_of(value) > doubt_of(value)
