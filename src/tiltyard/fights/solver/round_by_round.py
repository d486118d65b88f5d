"""The distribution of a count, such as rounds or blows, in a solved fight.

This is transient analysis of an absorbing Markov chain. The graph is cut at the counted nodes, and each
forward pass carries the chance that is waiting at them on to the next count. Far-off counts are reached by
repeated squaring. Where the passes would take long, `sample` follows random walks through the graph.
"""

import itertools
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tiltyard import progress
from tiltyard.errors import LimitError
from tiltyard.fights.solver import passes
from tiltyard.fights.solver.elimination import MOST_NODES, Factors, largest, room_for
from tiltyard.fights.solver.graph import NONE, Blocks, Graph, Nodes, blocks_from
from tiltyard.fights.solver.passes import Solution
from tiltyard.fights.transitions.index import Flags, Floats, Longs

MOST_WORK = 6_000_000_000  # nodes and edges visited, over all the counts of one counter
MOST_SQUARED = 1_200  # counted nodes, for a leap over many counts
NEGLIGIBLE = 1e-24
STEADY = 4e-15  # chances that all shrink by one factor to this precision differ only by rounding
COUNTS_BETWEEN_CHECKS = 32
MOST_STEPS = 100_000  # of a random walk


class Counter:
    """Counts each pass through a `counted` node, in the fights that come to one of the `goal` endings."""

    def __init__(self, fight: Solution, beginning: Floats, counted: Flags, goal: Flags) -> None:
        self.fight, self.beginning, self.goal, self._counted = fight, beginning, goal, counted
        self.nodes: Nodes = np.flatnonzero(counted & fight.reached).astype(np.uint32)
        self.ends = fight.chance_of(goal)[self.nodes]
        self._work = 0
        self._powers: list[Floats] = []

    @property
    def has_long_tail(self) -> bool:
        """Whether the fight has a large loop, as it does if wounds heal."""
        return largest(self.fight.blocks) > MOST_NODES

    @cached_property
    def _cut(self) -> tuple[Graph, Blocks, Factors]:
        """The graph in which nothing leaves a counted node, its blocks, and room to solve them."""
        pick = self.fight.graph.pick
        graph = self.fight.graph._replace(pick=np.where(self._counted, NONE, pick).astype(np.int32))
        # The counted nodes come first, and are left out. The rest keep their order, which is quick to read.
        roots = np.concatenate([self.nodes, np.flatnonzero(self.fight.reached).astype(np.uint32)])
        order, *by_block, place = blocks_from(graph, roots)
        blocks = Blocks._make([order, *(each[len(self.nodes) :] for each in by_block), place])
        return graph, blocks, room_for(blocks)

    def counts(self) -> Iterator[tuple[Floats, Floats]]:
        """For a count of 0, 1, 2 and so on: the chance of each ending, and of waiting at each node.

        It stops when the work passes its limit.
        """
        self._work, mass = 0, self.beginning.copy()
        ended, waiting = self._run(mass)
        for count in itertools.count(1):
            yield ended, waiting
            progress.checkpoint()
            if self._work > MOST_WORK:
                return
            before, (ended, waiting) = waiting, self._count(waiting, mass)
            if not count % COUNTS_BETWEEN_CHECKS and (factor := _steady_factor(before, waiting)):
                break
        while self._work < MOST_WORK:
            yield ended, waiting
            ended, waiting, self._work = ended * factor, waiting * factor, self._work + len(waiting)

    def after(self, rounds: int, ended: Floats) -> Floats:
        """The chance of waiting at each node after some rounds. Endings are added to `ended`."""
        count = -1
        for count, (endings, waiting) in enumerate(itertools.islice(self.counts(), rounds + 1)):
            ended += endings
            if count == rounds or not waiting.any():
                return waiting
        raise LimitError(f"this duel is too large to follow for more than {count:,} rounds.")

    def sample(self, walks: int, random: np.random.Generator) -> Longs | None:
        """The counts of those random walks that come to the goal; or None if one takes too many steps."""
        graph, can_end = self.fight.graph, self.fight.chance_of(self.goal) > 0
        starts, is_ending = np.flatnonzero(self.beginning), graph.first[1:] == graph.first[:-1]
        at = random.choice(starts, walks, p=self.beginning[starts] / self.beginning.sum())
        below = np.append(0, np.cumsum(graph.weight))  # by edge of a row: the weight of all earlier edges
        counts, ended = np.zeros(walks, np.int64), []
        for _ in range(MOST_STEPS):
            progress.checkpoint()
            is_live, is_over = can_end[at], is_ending[at]
            ended.append(counts[is_live & is_over])
            at, counts = at[is_live & ~is_over], counts[is_live & ~is_over]
            if not len(at):
                return np.concatenate(ended)
            counts += self._counted[at]
            row, pick = graph.row[at], graph.pick[at]
            first, last = graph.row_start[row], graph.row_start[row + 1]
            rolled = np.searchsorted(below, below[first] + random.random(len(at)), "right").clip(max=last) - 1
            at = graph.child[graph.first[at] + np.where(pick < 0, rolled - first, pick)]
        return None

    def can_leap(self) -> bool:
        return len(self.nodes) <= MOST_SQUARED

    def leap(self, waiting: Floats, power: int) -> Floats:
        """Where the fight waits after 2**power more counts."""
        if not self._powers:
            mass = np.empty(len(self.beginning))
            self._powers.append(np.array([self._count(each, mass)[1] for each in np.eye(len(self.nodes))]))
        while len(self._powers) <= power:
            progress.checkpoint()
            squared = self._powers[-1] @ self._powers[-1]
            self._powers.append(np.where(squared < NEGLIGIBLE**2, 0, squared))  # subnormals are very slow
        return waiting @ self._powers[power]

    def _count(self, waiting: Floats, mass: Floats) -> tuple[Floats, Floats]:
        mass.fill(0)
        self._work += 2 * passes.release(self.fight.graph, self.nodes, waiting, NEGLIGIBLE, mass) + len(mass)
        return self._run(mass)

    def _run(self, mass: Floats) -> tuple[Floats, Floats]:
        graph, blocks, room = self._cut
        passes.forward(graph, blocks, mass, room)
        return mass.take(self.fight.endings), mass.take(self.nodes)


def _steady_factor(before: Floats, after: Floats) -> float:
    """The factor by which every chance shrinks at each count from now on, if there is one yet; otherwise 0.

    Such a quasi-stationary distribution keeps its shape, so the rest of a long fight needs no more passes.
    """
    if not before.any():
        return 0
    factor = float(after.sum() / before.sum())
    return factor if np.allclose(after, factor * before, rtol=STEADY, atol=NEGLIGIBLE) else 0
