"""Following a fight one count at a time: round by round, or blow by blow."""

import math
from collections.abc import Iterator

import numpy as np

from tiltyard import progress
from tiltyard.fights.solver import passes
from tiltyard.fights.solver.elimination import room_for
from tiltyard.fights.solver.fight import Fight
from tiltyard.fights.solver.graph import NONE, Nodes, blocks_from
from tiltyard.fights.transitions.index import Flags, Floats

MOST_WORK = 1_500_000_000  # edges followed, over all the counts of one counter
MOST_SQUARED = 1_200  # counted nodes, for a leap over many counts
NEGLIGIBLE = 1e-24


class Counter:
    """Counts one each time that the fight passes one of the `counted` nodes."""

    def __init__(self, fight: Fight, beginning: Floats, counted: Flags, goal: Flags) -> None:
        self.fight, self.beginning, self.goal = fight, beginning, goal
        self.nodes: Nodes = np.flatnonzero(counted & fight.reached).astype(np.uint32)
        self.ends = fight.chance_of(goal)[self.nodes]
        self._work = 0
        self._stopped = fight.graph._replace(pick=np.where(counted, NONE, fight.graph.pick).astype(np.int32))
        self._blocks = blocks_from(self._stopped, fight.blocks.order)
        self._room = room_for(self._blocks)
        self._degree = fight.graph.first[len(fight.graph.row)] / max(1, len(self.nodes))
        self._powers: list[Floats] = []

    def counts(self) -> Iterator[tuple[Floats, Floats]]:
        """For a count of 0, 1, 2 and so on: the chance of each ending, and of waiting at each node.

        It stops when the work passes its limit.
        """
        self._work = 0
        mass = self._run(self.beginning.copy())
        while self._work < MOST_WORK:
            progress.checkpoint()
            waiting = mass[self.nodes]
            yield mass[self.fight.endings], waiting
            mass = self._count(np.where(waiting < NEGLIGIBLE, 0, waiting))

    def can_leap(self) -> bool:
        return len(self.nodes) <= MOST_SQUARED

    def leap(self, waiting: Floats, power: int) -> Floats:
        """Where the fight waits after 2**power more counts."""
        if not self._powers:
            self._powers.append(np.array([self._count(each)[self.nodes] for each in np.eye(len(self.nodes))]))
        while len(self._powers) <= power:
            progress.checkpoint()
            squared = self._powers[-1] @ self._powers[-1]
            self._powers.append(np.where(squared < NEGLIGIBLE**2, 0, squared))  # subnormals are very slow
        return waiting @ self._powers[power]

    def _count(self, waiting: Floats) -> Floats:
        mass = np.zeros(len(self.beginning))
        passes.release(self.fight.graph, self.nodes, waiting, mass)
        self._work += math.ceil(np.count_nonzero(waiting) * self._degree) + len(mass)
        return self._run(mass)

    def _run(self, mass: Floats) -> Floats:
        passes.forward(self._stopped, self._blocks, mass, self._room)
        return mass
