"""The verdicts of a large class from a small share of its duels, by the double oracle method.

The verdicts rest on a few equilibria, and few rows have a share in any of them. Only those contenders meet
every other row. Once each equilibrium uses none but contenders, no duel that is left could change it, so the
verdicts are exactly those of the whole matrix. Domination is another matter: it takes every duel to prove.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from tiltyard import progress
from tiltyard.balance.judging import rates
from tiltyard.balance.judging.equilibrium import equilibrium
from tiltyard.balance.judging.score_matrix import (
    Group,
    Pairing,
    ScoreMatrix,
    even_duels,
    in_each_gear,
    matrix_of,
)
from tiltyard.balance.matchups.cache import Measurer
from tiltyard.balance.matchups.loadouts import Loadouts
from tiltyard.balance.matchups.measures import MEASURES, SCORE
from tiltyard.balance.matchups.racing import SAME, Flags, Floats, opposite

MANY_ROWS = 16  # different ones in a class, from which the method saves enough to be worth its gaps


class Contenders:
    """The search of one class. A duel that has not been fought stands in `duels` as an even one."""

    def __init__(self, cache: Measurer, loadouts: Loadouts, group: Group) -> None:
        self.cache, self.loadouts, self.group = cache, loadouts, group
        self.fighters = list(zip(*(in_each_gear(loadouts, group, row) for row in group.rows), strict=True))
        keys = [[each.key for each in own] for own in self.fighters]
        kinds = np.unique(keys, axis=1, return_inverse=True)[1]
        self.alike: Flags = kinds[:, None] == kinds
        self.is_large = kinds.max() + 1 >= MANY_ROWS
        self.duels = even_duels(group)
        self.has_met_all = np.zeros(self.duels.shape[:2], np.bool_)  # by gear and row
        self.fought: list[Pairing] = []
        self._handicaps = self._matrix().handicaps

    def best_in(self, gear: int) -> list[str]:
        """The rows that have a share of the mix in one gear. It fights the duels that this takes."""
        for turn in range(len(self.alike)):
            scores = rates.handicapped(self.duels[gear].astype(float), self._handicaps)
            mix = equilibrium(scores)[0]
            if not self._admit([gear], scores @ mix >= 0.5 - SAME, scores, turn):
                break
        return [row for row, share in zip(self.group.rows, mix, strict=True) if share]

    def matrix(self) -> ScoreMatrix:
        """Fight the duels that decide the verdicts, and give the matrix with the rest left even."""
        gear = range(len(self.fighters))
        for each in gear:
            self.best_in(each)
        for turn in range(len(self.alike) + 1):
            matrix = self._matrix()
            needed = self._in_equilibria(matrix)
            if not any(self._admit(gear, wanted, matrix.mean, turn) for wanted in needed):
                break
        return matrix

    def _matrix(self) -> ScoreMatrix:
        is_whole = self.has_met_all.all(axis=0)
        comparable = np.outer(is_whole, is_whole) | self.alike
        return matrix_of(self.cache, self.loadouts, self.group, self.duels, comparable)

    def _in_equilibria(self, matrix: ScoreMatrix) -> Iterator[Flags]:
        """Masks of the rows that must meet all others: those even with the mix, then those of each ban."""
        rows = np.arange(len(self.alike))
        yield np.array([matrix.score(row) >= 0.5 - SAME for row in rows.tolist()])
        for row in filter(matrix.share, rows.tolist()):
            if len(others := np.delete(rows, [row, *matrix.duplicates(row)])):
                ours, theirs = equilibrium(matrix.mean[others])[0], equilibrium(1 - matrix.mean[others].T)[0]
                yield np.isin(rows, others[ours > 0]) | (theirs > 0)

    def _admit(self, gear: Sequence[int], wanted: Flags, scores: Floats, turn: int) -> bool:
        """Let the most promising of some rows meet all the others. False if all of them already have."""
        progress.checkpoint()
        is_known = self.has_met_all[gear].all(axis=0)
        if not len(waiting := np.flatnonzero(wanted & ~is_known)):
            return False
        promise = scores.sum(axis=1) if self.has_met_all[gear].any() else self._first_guess(gear[0])
        # One at a time wastes the fewest duels, but a class of many ties must not take a turn for each.
        for row in waiting[np.argsort(-promise[waiting], kind="stable")][: max(1, 2 ** (turn - 4))].tolist():
            self._meet_all(row, [each for each in gear if not self.has_met_all[each, row]])
        return True

    def _first_guess(self, gear: int) -> Floats:
        """What each row deals in one attack on the first, for what it takes. It only orders the work."""
        fighters, lost = self.fighters[gear], MEASURES["lost"]
        dealt = self.cache.measure(lost, [(each, fighters[0]) for each in fighters])
        taken = self.cache.measure(lost, [(fighters[0], each) for each in fighters])
        guess: Floats = np.log((np.array(dealt).clip(0) + SAME) / (np.array(taken).clip(0) + SAME))
        return guess - self._handicaps / 3

    def _meet_all(self, row: int, gear: Sequence[int]) -> None:
        new = [
            Pairing(each, row, foe, (self.fighters[each][row], self.fighters[each][foe]))
            for each in gear
            for foe in np.flatnonzero(~self.has_met_all[each] & ~self.alike[row]).tolist()
            if self.fighters[each][row].key != self.fighters[each][foe].key
        ]
        copies, scores = self.alike[row], self.cache.measure(SCORE, [each.pair for each in new])
        for (each, _, foe, _), score in zip(new, scores, strict=True):
            for copy in np.flatnonzero(copies):
                self.duels[each, copy, foe], self.duels[each, foe, copy] = score, opposite(score)
        self.has_met_all[np.ix_(np.array(gear, int), copies)] = True
        self.fought += new

    def unfought(self) -> Flags:
        """Which duels have not been fought, by gear, row and foe."""
        found: Flags = ~(self.has_met_all[:, :, None] | self.has_met_all[:, None, :] | self.alike)
        return found
