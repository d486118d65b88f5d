"""Figures that may be simulated, and racing: spending more fights only where a call is close."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from tiltyard.balance.matchups.cache import Given, Measurer, Pair
    from tiltyard.balance.matchups.measures import Measure

SAME = 1e-9
SURE = 1.7  # times a 95% margin, which makes it one of 99.9%, since a report makes many calls
LEARNING_ERROR = 0.015  # of a chance: what play that is learned, and not solved, typically adds


class Sampled(float):
    """A simulated figure. An exact one is a plain float."""

    margin: float
    """Half its 95% interval."""
    doubt: float
    """How far off it may be, for the purpose of a verdict."""

    def __new__(cls, value: float, margin: float = 0, doubt: float = 0) -> Self:
        self = super().__new__(cls, value)
        self.margin, self.doubt = margin, doubt
        return self


def margin_of(value: float) -> float:
    return value.margin if isinstance(value, Sampled) else 0.0


def doubt_of(value: float) -> float:
    return value.doubt if isinstance(value, Sampled) else 0.0


def doubt_between(one: float, other: float) -> float:
    """That of a difference. With the same dice, two fights give one figure only if they play alike."""
    return 0.0 if one == other or abs(one - other) < SAME else math.hypot(doubt_of(one), doubt_of(other))


def is_close(one: float, other: float) -> bool:
    """Whether noise may be all that sets two figures apart."""
    return 0 < abs(one - other) <= doubt_between(one, other) < math.inf


def mean(values: Sequence[float]) -> float:
    """Fights with the same dice err together, so the margins are averaged too."""
    value, margin, doubt = (
        math.fsum(map(part, values)) / len(values) for part in (float, margin_of, doubt_of)
    )
    return Sampled(value, margin, doubt) if doubt else value


def from_both_sides(ours: float, theirs: float) -> float:
    """A score, from that of a fight and the foe's in another with the sides changed."""
    value, doubt = (ours + 1 - theirs) / 2, (doubt_of(ours) + doubt_of(theirs)) / 2
    if not doubt:
        return value
    each, margin = (
        (margin_of(ours) + margin_of(theirs)) / 2,
        math.hypot(margin_of(ours), margin_of(theirs)) / 2,
    )
    return Sampled(value, margin, doubt - SURE * (each - margin))


def raced(
    cache: "Measurer",
    measure: "Measure",
    pairs: Sequence["Pair"],
    close: Callable[[list[float]], Iterable[int]],
    given: "Given" = (),
) -> list[float]:
    """A measure of each pair. `close` picks, from the figures so far, those that need more fights."""
    values = cache.measure(measure, pairs, given)
    for effort in cache.efforts if any(map(doubt_of, values)) else ():
        # More fights help only while the dice are most of the doubt.
        wanted = sorted(
            {at for at in close(values) if 2 * SURE * margin_of(values[at]) > doubt_of(values[at])}
        )
        for at, value in zip(
            wanted, cache.measure(measure, [pairs[at] for at in wanted], given, effort), strict=True
        ):
            values[at] = value
    return values
