"""What a drawback that has no rate would have to be worth, for a trap or an obvious choice to be fair.

Rates are scanned on a logarithmic grid, and the ends of the first fair range are refined by bisection.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from tiltyard.balance.judging import rates
from tiltyard.balance.judging.score_matrix import ScoreMatrix
from tiltyard.games.game import Game

SCANNED = np.geomspace(0.004, 10, 83)  # in log odds, a tenth apart, since a row is fair over a wider range
HALVINGS = 6


@dataclass(frozen=True)
class BreakEven:
    drawback: str | None
    """None for a drawback that the row does not have yet."""
    least: float
    most: float | None
    """As rates: what one unit takes off an even score. None if there is no most."""


class BreakEvens:
    """Each drawback in which the rows of a class differ is tried alone, at rising rates."""

    def __init__(self, game: Game, matrix: ScoreMatrix) -> None:
        self.matrix, rated = matrix, rates.given(game, matrix.group.table)
        fields = rates.drawback_fields(game, matrix.group.table)
        amounts = {each.name: own for each, own in zip(fields, matrix.drawbacks.T, strict=True)}
        self.amounts = {name: own for name, own in amounts.items() if name not in rated and np.ptp(own)}
        self._counting = lru_cache(4 * len(SCANNED))(self._with_rate)  # every row scans the same rates

    def of(self, row: int) -> Iterator[BreakEven]:
        matrix = self.matrix
        if matrix.is_fair(row):
            return
        found = {name: _first_range(partial(self._is_fair, row, name)) for name in self.amounts}
        yield from (_as_rates(name, ends, np.ptp(self.amounts[name])) for name, ends in found.items() if ends)
        own = np.isin(range(len(matrix.mean)), [row, *matrix.duplicates(row)])
        if any(found.values()) or any(map(matrix.share, np.flatnonzero(~own).tolist())):
            return
        # It is the whole mix, and has no drawback that could make up for that.
        if ends := _first_range(lambda size: matrix.with_handicaps(np.where(own, size, 0)).is_fair(row)):
            yield _as_rates(None, ends, 1)

    def _is_fair(self, row: int, name: str, widest: float) -> bool:
        return self._counting(name, widest).is_fair(row)

    def _with_rate(self, name: str, widest: float) -> ScoreMatrix:
        """With a drawback counted, such that the widest difference in it comes to these log odds."""
        return self.matrix.with_handicaps(widest * self.amounts[name] / np.ptp(self.amounts[name]))


def _as_rates(drawback: str | None, ends: tuple[float, float], units: float) -> BreakEven:
    least, most = (float(rates.as_rate(each / units)) for each in ends)
    return BreakEven(drawback, least, most if math.isfinite(ends[1]) else None)


def _first_range(holds: Callable[[float], bool]) -> tuple[float, float] | None:
    """The first stretch of handicaps, in log odds, for which something holds that does not hold at 0."""
    scanned = [0.0, *SCANNED.tolist()]
    first = next((at for at in range(1, len(scanned)) if holds(scanned[at])), None)
    if first is None:
        return None
    past = next((at for at in range(first, len(scanned)) if not holds(scanned[at])), None)
    most = _edge(holds, scanned[past - 1], scanned[past]) if past else math.inf
    return _edge(holds, scanned[first], scanned[first - 1]), most


def _edge(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    for _ in range(HALVINGS):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside
