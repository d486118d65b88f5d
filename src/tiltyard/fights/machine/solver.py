"""The whole-position solver: what each listed position is worth, and how often it is come to.

Rolls and open choices are solved block by block, as the factored solver's are. Secret choices make a
stochastic game (Shapley). Its mixes are found by Newton's method (Pollatschek and Avi-Itzhak), and then
proved, or improved until they can be, by each side's best reply to the other's (Hoffman and Karp).
"""

from functools import cached_property
from typing import Any

import numpy as np

from tiltyard import progress
from tiltyard.errors import LimitError, TooLargeError
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import matrix_games
from tiltyard.fights.machine.assembly import Totals
from tiltyard.fights.machine.job import LOOP, ROUND
from tiltyard.fights.machine.positions import ROOT, UNFOLLOWED, Positions
from tiltyard.fights.running.chain import A, B
from tiltyard.fights.solver.graph import EVERY, Blocks, Graph, blocks_from
from tiltyard.fights.solver.passes import Solution
from tiltyard.fights.transitions.index import Flags, Floats, Ints

MOST_UNFOLLOWED = 1e-12
SETTLED = 1e-10  # the most that the two sides' guarantees may differ by
NEWTON_STEPS, MOST_IMPROVEMENTS = 15, 100


class _Game(Solution):
    """A graph whose first nodes are the machine's endings."""

    def __init__(self, child: Any, weight: Floats, first: Any, decider: Ints) -> None:
        nodes, starts = len(decider), first.astype(np.int64)
        picks, rows = np.full(nodes, EVERY, np.int32), np.arange(nodes, dtype=np.uint32)
        self.graph = Graph(
            rows,
            first.astype(np.uint32, copy=False),
            child.astype(np.uint32, copy=False),
            starts,
            weight,
            decider,
            picks,
            np.zeros(1, np.uint8),
        )
        self.endings, self.winners = rows[:ROOT], np.array([A, B, 0, 0, 0], np.int32)
        self._settle_picks(rows[ROOT : ROOT + 1])

    @cached_property
    def blocks(self) -> Blocks:
        """They are searched for from the start, since an ending has a node even if nothing leads to it."""
        return blocks_from(self.graph, self._roots)

    def beginning(self) -> Floats:
        mass = np.zeros(len(self.graph.row))
        mass[ROOT] = 1
        return mass


class WholeFight(_Game):
    """A listed fight, solved: making one finds the best play that the sides' orders allow.

    It raises TooLargeError for a loop or secret choice that it cannot settle, and LimitError for an
    endless `while`.
    """

    def __init__(self, positions: Positions) -> None:
        self.positions, self.assembly, listed, nodes = (
            positions,
            positions.assembly,
            positions.listed,
            positions.nodes,
        )
        self._arrays = (
            listed.child[: positions.edges],
            listed.weight[: positions.edges],
            listed.first[: nodes + 1],
            listed.decider[:nodes],
        )
        self.secrets = _Secrets(*self._arrays, listed.width[:nodes]) if listed.width[:nodes].any() else None
        super().__init__(*(self.secrets.settled() if self.secrets else self._arrays))
        self.all_visits = self.visits(self.beginning())
        self._check()

    def marked(self, mark: int) -> Flags:
        """By node: whether it is a mark of this kind, such as ROUND."""
        code, place = self.assembly.code, self.positions.listed.place[: self.positions.nodes]
        found: Flags = (code[place] == k.MARK) & (code[place + 1] == mark)
        found[:ROOT] = False
        return found

    @cached_property
    def totals(self) -> Totals:
        """The mean of each total over the fights that end. This follows every edge once more."""
        _, weight, first, decider = self._arrays
        shares, visits = weight.copy(), self.all_visits.copy()
        shares[np.repeat(decider > 0, np.diff(first))] = 0
        shares[first[self.choices] + self.graph.pick[self.choices]] = 1
        if self.secrets:
            shares[self.secrets.edges] = self.secrets.shares()
        visits[self.endless] = 0
        kept = weight.copy()
        totals = self.positions.totals(visits, shares)
        weight[:] = kept
        return totals

    def options(self, node: int) -> Floats:
        """A's score after each outcome of a node."""
        child, _, first, _ = self._arrays
        return self.best_scores()[child[first[node] : first[node + 1]]]

    def _check(self) -> None:
        if self.all_visits[UNFOLLOWED] > MOST_UNFOLLOWED:
            raise TooLargeError('one of its "while" loops can run too long to follow')
        if len(self.endless) and self.marked(LOOP)[self.endless].any():
            blocks, is_round = self.blocks, self.marked(ROUND)
            for block in np.flatnonzero(blocks.closed):
                nodes = blocks.order[blocks.bounds[block] : blocks.bounds[block + 1]]
                if not is_round[nodes].any():
                    place = self.positions.listed.place[nodes[self.marked(LOOP)[nodes]][0]] // k.WIDTH
                    remark = self.assembly.host.source.remark(
                        self.assembly.asm.lines[place].at, 'this "while" can repeat without end.'
                    )
                    raise LimitError(remark.in_full)


class _Secrets:
    """The nodes at which both sides pick at once. Each is a matrix game whose rows are A's options."""

    def __init__(self, child: Any, weight: Floats, first: Any, decider: Ints, width: Ints) -> None:
        self._arrays: tuple[Any, ...] = child, weight, first.astype(np.int64), decider
        self.nodes = np.flatnonzero(width)
        sizes, width = np.diff(first)[self.nodes].astype(np.int64), width[self.nodes]
        is_a_first, self._game = decider[self.nodes] == A, np.repeat(np.arange(len(sizes)), sizes)
        self.shapes = np.where(is_a_first, [sizes // width, width], [width, sizes // width]).T.astype(
            np.int64
        )
        # From here on, by cell of the matrices, row by row.
        self.row, self.column = np.divmod(
            np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes), self.shapes[self._game, 1]
        )
        rows, columns = self.shapes[self._game].T
        self.edges = first[self.nodes][self._game] + np.where(
            is_a_first[self._game], self.row * columns + self.column, self.column * rows + self.row
        )
        self.starts = np.cumsum(self.shapes.sum(axis=1)) - self.shapes.sum(axis=1)
        self._options = {
            A: self.starts[self._game] + self.row,
            B: self.starts[self._game] + rows + self.column,
        }
        self.mixes = 1 / np.repeat(self.shapes.ravel(), self.shapes.ravel())
        """For each game in turn: the chance of each of A's options, and then of B's."""

    def shares(self) -> Floats:
        """By cell: the chance of that pair of options."""
        found: Floats = self.mixes[self._options[A]] * self.mixes[self._options[B]]
        return found

    def mix(self, node: int, side: int) -> Floats:
        game = int(np.searchsorted(self.nodes, node))
        start, (rows, columns) = self.starts[game], self.shapes[game]
        return (
            self.mixes[start : start + rows]
            if side == A
            else self.mixes[start + rows : start + rows + columns]
        )

    def settled(self) -> tuple[Any, ...]:
        """The graph's arrays, with each secret choice as the chance that the best mixes make of it."""
        for _ in range(NEWTON_STEPS):
            scores = _Game(*self._with_mixes()).best_scores()
            values, self.mixes = self._solved(scores)
            if np.abs(values - scores[self.nodes]).max() < SETTLED / 1000:
                break
        for _ in range(MOST_IMPROVEMENTS):
            guarantees = {side: _Game(*self._with_reply_by(A + B - side)).best_scores() for side in (A, B)}
            if guarantees[B][ROOT] - guarantees[A][ROOT] < SETTLED:
                return self._with_mixes()
            for side, scores in guarantees.items():
                values, mixes = self._solved(scores)
                gains = (values - scores[self.nodes]) * (1 if side == A else -1) > SETTLED / 10_000
                changed = self._options[side][gains[self._game]]
                self.mixes[changed] = mixes[changed]
        raise TooLargeError(
            "its secret choices have no best mix, since a side can always do better by waiting longer"
        )

    def _solved(self, scores: Floats) -> tuple[Floats, Floats]:
        progress.checkpoint()
        values, mixes = np.zeros(len(self.nodes)), np.zeros(len(self.mixes))
        payoffs, room = scores[self._arrays[0][self.edges]], matrix_games.room_for(*self.shapes.max(axis=0))
        matrix_games.solve_all(payoffs, self.shapes.ravel(), mixes, values, room)
        return values, mixes

    def _with_mixes(self) -> tuple[Any, ...]:
        child, weight, first, decider = (each.copy() for each in self._arrays)
        weight[self.edges], decider[self.nodes] = self.shares(), 0
        return (*_without_impossible(child, weight, first), decider)

    def _with_reply_by(self, side: int) -> tuple[Any, ...]:
        """One side picks openly, and each of its options leads to a new node for the other side's mix."""
        child, weight, first, decider = (each.copy() for each in self._arrays)
        own, other = (self.row, self.column) if side == A else (self.column, self.row)
        counts = self.shapes[:, side - 1]
        new = (np.cumsum(counts) - counts)[self._game] + own
        order, ends = np.argsort(new, kind="stable"), len(child) + np.cumsum(np.bincount(new))
        added = child[self.edges][order], self.mixes[self._options[A + B - side]][order]
        child[self.edges], weight[self.edges], decider[self.nodes] = len(decider) + new, other == 0, side
        arrays = (
            np.concatenate([child, added[0]]),
            np.concatenate([weight, added[1]]),
            np.concatenate([first, ends]),
        )
        return (*_without_impossible(*arrays), np.concatenate([decider, np.zeros(len(ends), np.int32)]))


def _without_impossible(child: Any, weight: Floats, first: Any) -> tuple[Any, Floats, Any]:
    """Whether a fight can end is read from its edges, so none may have a chance of 0."""
    is_possible = weight > 0
    return child[is_possible], weight[is_possible], np.concatenate([[0], np.cumsum(is_possible)])[first]
