"""The cheapest choice of one version for each row of a class, such that every two of them fit together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard import progress
from tiltyard.balance.matchups.racing import SAME, Flags

DUPLICATE = 1  # added to the cost for each row that is like another: so little that it only breaks ties
MOST_BRANCHES = 5_000


class Version(NamedTuple):
    row: int
    cost: float
    kind: int  # versions of one kind are duplicates
    is_modified: bool


class BranchAndBound:
    """A version is given by its index. `allowed` may be narrowed between searches."""

    def __init__(self, versions: Sequence[Version], least_kinds: float, most_modified: float) -> None:
        self.versions, self.allowed = versions, np.ones(len(versions), np.bool_)
        self.least_kinds, self.most_modified = least_kinds, most_modified

    def cheapest(self, fits: Flags, under: float = np.inf) -> list[int] | None:
        """One version for each row, in the order of the rows. `fits` says which two may go together."""
        self._best: list[int] | None = None
        self.fits, self._bound, self._branches = fits, under, 0
        rows = np.array([each.row for each in self.versions])
        order = np.argsort([each.cost for each in self.versions], kind="stable")
        order = order[self.allowed[order]]
        self._extend([], 0, [order[rows[order] == row] for row in np.unique(rows)])
        return self._best and sorted(self._best, key=lambda each: rows[each])

    def _extend(self, chosen: list[int], cost: float, left: list[NDArray[np.intp]]) -> None:
        """`left` has, for each row still to settle, the versions that fit so far, the cheapest first."""
        versions = self.versions
        kinds = {versions[each].kind for each in chosen}
        modified = sum(versions[each].is_modified for each in chosen)
        if len(kinds) + len(left) < self.least_kinds or modified > self.most_modified:
            return
        if not left and cost < self._bound:
            self._best, self._bound = chosen, cost
        if not left or not all(map(len, left)):
            return
        progress.checkpoint()
        first, *rest = sorted(left, key=len)
        floor = cost + sum(versions[each[0]].cost for each in rest)
        for at in first.tolist():
            self._branches += 1
            if floor + versions[at].cost >= self._bound - SAME or self._branches > MOST_BRANCHES:
                break
            added, fits = versions[at].cost + DUPLICATE * (versions[at].kind in kinds), self.fits[at]
            self._extend([*chosen, at], cost + added, [each[fits[each]] for each in rest])
