"""A graph of positions, solved: the best pick at each choice, and how often each position is visited.

Once the picks are fixed, the game is an absorbing Markov chain.
"""

from functools import cached_property

import numpy as np

from tiltyard.fights.running.chain import A, B
from tiltyard.fights.solver import passes
from tiltyard.fights.solver.elimination import room_for
from tiltyard.fights.solver.graph import Blocks, Graph, Nodes, blocks_from
from tiltyard.fights.solver.strategy import DRAW
from tiltyard.fights.transitions.index import Flags, Floats, Ints


class Solution:
    """A subclass sets the three public fields below, and then calls `_settle_picks`."""

    graph: Graph
    endings: Nodes  # at which the fight is over
    winners: Ints  # by ending: the side left standing, or 0
    _scores: Floats | None = None

    def _settle_picks(self, roots: Nodes) -> None:
        """The fight can begin at any of the `roots`."""
        self._roots = roots
        # Searched from the last node, blocks follow the nodes' order in memory, which is far quicker to read.
        self.every_option = blocks_from(
            self.graph, np.arange(len(self.graph.row), dtype=np.uint32)[::-1].copy()
        )
        deciding = self.graph.decider[self.graph.row] if self.graph.decider.any() else ()
        self.choices: Nodes = np.flatnonzero(deciding).astype(np.uint32)
        self.graph.pick[self.choices] = 0
        if len(self.choices):
            self.best_scores()  # settles the picks

    def best_scores(self) -> Floats:
        """A's score from every position under best play. The first call solves for them."""
        if self._scores is None:
            self._scores = self.play(self.graph, A | B)
        return self._scores

    def play(self, graph: Graph, free: int) -> Floats:
        """A's score from every position, with the `free` sides' picks in `graph` made their best."""
        value = np.zeros(len(graph.row))
        value[self.endings] = np.where(self.winners == 0, DRAW, self.winners == A)
        passes.backward(graph, self.every_option, value, DRAW, free)
        return value

    @cached_property
    def blocks(self) -> Blocks:
        """The blocks that the picked options lead to."""
        return blocks_from(self.graph, self._roots) if len(self.choices) else self.every_option

    @cached_property
    def reached(self) -> Flags:
        reached = np.zeros(len(self.graph.row), np.bool_)
        reached[self.blocks.order] = True
        return reached

    @cached_property
    def endless(self) -> Nodes:
        """The nodes of loops that nothing leaves."""
        blocks = self.blocks
        if not blocks.closed.any():
            return blocks.order[:0]
        return blocks.order[np.repeat(blocks.closed, np.diff(blocks.bounds))]

    def visits(self, beginning: Floats) -> Floats:
        """The mean visits to each node. At endings, and at endless nodes, that is the chance of arriving."""
        mass = beginning.copy()
        passes.forward(self.graph, self.blocks, mass, room_for(self.blocks))
        return mass

    def chance_of(self, goal: Flags) -> Floats:
        """From every position, the chance of coming to one of the endings that `goal` marks."""
        if goal.all() and not len(self.endless):
            return np.ones(len(self.graph.row))
        value = np.zeros(len(self.graph.row))
        value[self.endings] = goal
        passes.backward(self.graph, self.blocks, value, 0.0)
        return value
