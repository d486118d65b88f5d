"""The cheapest choice of one version for each row of a class, so that no row dominates or traps another.

Each version is tried against one yardstick row only. If log odds add up, that tells how any two versions fare
against each other, so whole tables can be compared without another fight. They add up only roughly, so the
combinations that it proposes are then judged like any other edits.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard import progress
from tiltyard.balance.judging.equilibrium import SAME, Floats

Flags = NDArray[np.bool_]

EDGE = 0.02  # in log odds: the least lead in some gear that is trusted to keep a row from being dominated
SPARE = 0.002  # of score, kept above the threshold
MOST_BRANCHES = 20_000


class Version(NamedTuple):
    row: int
    cost: float
    scores: Sequence[float]  # against the yardstick, by gear
    drawbacks: Sequence[float]  # more is worse


class BranchAndBound:
    """Versions go by their places in the list. Only the `judged` rows must be free of the flaws."""

    def __init__(
        self, versions: Sequence[Version], forbid: Collection[str], judged: Collection[int], threshold: float
    ) -> None:
        self.rows = np.array([each.row for each in versions])
        self.costs = np.array([each.cost for each in versions])
        is_judged = np.isin(self.rows, list(judged))
        is_flawed = np.array([_flawed_by(each, versions, forbid, threshold) for each in versions])
        is_flawed &= is_judged[:, None]
        self.fits: Flags = ~(is_flawed | is_flawed.T)
        self.allowed = np.ones(len(versions), np.bool_)

    def rule_out(self, one: int, other: int | None = None) -> None:
        """Never again propose this version, or these two together."""
        if other is None:
            self.allowed[one] = False
        else:
            self.fits[one, other] = self.fits[other, one] = False

    def cheapest(self) -> list[int] | None:
        """By branch and bound. The versions are in order of row."""
        self._best: list[int] | None = None
        self._bound, self._branches = np.inf, 0
        order = np.argsort(self.costs, kind="stable")
        order = order[self.allowed[order]]
        self._extend([], 0, [order[self.rows[order] == row] for row in np.unique(self.rows)])
        return self._best and sorted(self._best, key=lambda each: self.rows[each])

    def _extend(self, chosen: list[int], cost: float, left: list[NDArray[np.intp]]) -> None:
        """`left` has, for each row still to settle, the versions that fit so far, the cheapest first."""
        if not left:
            self._best, self._bound = chosen, cost
        elif all(map(len, left)):
            progress.checkpoint()
            first, *rest = sorted(left, key=len)
            floor = cost + sum(self.costs[each[0]] for each in rest)
            for version in first.tolist():
                self._branches += 1
                if floor + self.costs[version] >= self._bound - SAME or self._branches > MOST_BRANCHES:
                    break
                fitting = [each[self.fits[version, each]] for each in rest]
                self._extend([*chosen, version], cost + self.costs[version], fitting)


def _flawed_by(one: Version, others: Sequence[Version], forbid: Collection[str], threshold: float) -> Flags:
    """Whether each other version would give this one a flaw."""
    leads = _log_odds(one.scores) - _log_odds([each.scores for each in others])
    costs = np.array(one.drawbacks) - np.array([each.drawbacks for each in others])
    is_alike = (np.abs(leads) < SAME).all(axis=1) & (costs == 0).all(axis=1)
    found: Flags = is_alike  # an edit may never make two rows alike
    if "duplicate" not in forbid and not one.cost:
        found = is_alike & np.array([each.cost > 0 for each in others])
    if "dominated" in forbid:
        found = found | ((leads < EDGE).all(axis=1) & (costs >= 0).all(axis=1) & ~is_alike)
    if "trap" in forbid:
        found = found | ((1 / (1 + np.exp(-leads))).mean(axis=1) < threshold + SPARE)
    return found


def _log_odds(scores: Sequence[float] | Sequence[Sequence[float]]) -> Floats:
    clipped = np.clip(np.array(scores, float), 1e-9, 1 - 1e-9)
    odds: Floats = np.log(clipped / (1 - clipped))
    return odds
