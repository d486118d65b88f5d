"""Following a fight one count at a time: round by round, or blow by blow."""

import itertools
from collections.abc import Iterator

import numpy as np

from tiltyard import progress
from tiltyard.fights.solver import passes
from tiltyard.fights.solver.elimination import room_for
from tiltyard.fights.solver.graph import NONE, Blocks, Nodes, blocks_from
from tiltyard.fights.solver.solution import Solution
from tiltyard.fights.transitions.index import Flags, Floats

MOST_WORK = 6_000_000_000  # nodes and edges visited, over all the counts of one counter
MOST_SQUARED = 1_200  # counted nodes, for a leap over many counts
NEGLIGIBLE = 1e-24
STEADY = 4e-15  # chances that all shrink by one factor to this precision differ only by rounding
COUNTS_BETWEEN_CHECKS = 32


class Counter:
    """Counts one each time that the fight passes one of the `counted` nodes."""

    def __init__(self, fight: Solution, beginning: Floats, counted: Flags, goal: Flags) -> None:
        self.fight, self.beginning, self.goal = fight, beginning, goal
        self.nodes: Nodes = np.flatnonzero(counted & fight.reached).astype(np.uint32)
        self.ends = fight.chance_of(goal)[self.nodes]
        self._work = 0
        self._stopped = fight.graph._replace(pick=np.where(counted, NONE, fight.graph.pick).astype(np.int32))
        # The counted nodes come first, and are left out. The rest keep their order, which is quick to read.
        roots = np.concatenate([self.nodes, np.flatnonzero(fight.reached).astype(np.uint32)])
        order, *by_block, place = blocks_from(self._stopped, roots)
        self._blocks = Blocks._make([order, *(each[len(self.nodes) :] for each in by_block), place])
        self._room = room_for(self._blocks)
        self._powers: list[Floats] = []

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
        passes.forward(self._stopped, self._blocks, mass, self._room)
        return mass.take(self.fight.endings), mass.take(self.nodes)


def _steady_factor(before: Floats, after: Floats) -> float:
    """The factor by which every chance shrinks at each count from now on, if there is one yet; otherwise 0.

    Such a quasi-stationary distribution keeps its shape, so the rest of a long fight needs no more passes.
    """
    if not before.any():
        return 0
    factor = float(after.sum() / before.sum())
    return factor if np.allclose(after, factor * before, rtol=STEADY, atol=NEGLIGIBLE) else 0
