"""Solving a graph of positions: the best pick at each choice, and how often each position is visited.

It takes two passes over the graph's blocks, in topological order. The backward pass is backward induction: it
gives the *value* of each position, and makes the best picks for the sides that are *free* to change theirs.
With the picks fixed, the game is an absorbing Markov chain, and the forward pass gives the mean visits to
each position. A compiled pass stops at a large block, and goes on once `large` has solved it.
"""

import itertools
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.running.chain import A, B
from tiltyard.fights.solver import large, strategy
from tiltyard.fights.solver.elimination import MOST_NODES, Factors, count_visits, evaluate, largest, room_for
from tiltyard.fights.solver.graph import (
    DONE,
    Blocks,
    Graph,
    Nodes,
    Search,
    blocks_from,
    extent,
    find_blocks,
    mean_after,
    room_to_search,
    run,
    span,
)
from tiltyard.fights.solver.ordering import Pattern, order, ordered, room_to_order
from tiltyard.fights.solver.strategy import DRAW
from tiltyard.fights.transitions.index import Flags, Floats, Ints

SMALL = 24  # nodes in a block that is quicker solved whole than split
SLACK = 2e-14  # values this close are equal
LARGE_SLACK = 1e-12  # in a block that may be swept, which gathers more rounding error
PATIENCE = 40  # improvements after which rounding error is suspected, and the slack begins to widen
MOST_GUESSES = 12  # sweeps


class Scratch(NamedTuple):
    lu: Factors
    trapped: Flags
    parts: Blocks  # of the block in hand, along the edges now picked
    search: Search
    pattern: Pattern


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
        else:
            ordered(self.graph, self.every_option)

    def best_scores(self) -> Floats:
        """A's score from every position under best play. The first call solves for them."""
        if self._scores is None:
            self._scores = self.play(self.graph, A | B)
        return self._scores

    def play(self, graph: Graph, free: int) -> Floats:
        """A's score from every position, with the `free` sides' picks in `graph` made their best."""
        value = np.zeros(len(graph.row))
        value[self.endings] = np.where(self.winners == 0, DRAW, self.winners == A)
        backward(graph, self.every_option, value, DRAW, free)
        return value

    @cached_property
    def blocks(self) -> Blocks:
        """The blocks that the picked options lead to."""
        if not len(self.choices):
            return self.every_option
        return ordered(self.graph, blocks_from(self.graph, self._roots))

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
        forward(self.graph, self.blocks, mass, room_for(self.blocks))
        return mass

    def chance_of(self, goal: Flags) -> Floats:
        """From every position, the chance of coming to one of the endings that `goal` marks."""
        if goal.all() and not len(self.endless):
            return np.ones(len(self.graph.row))
        value = np.zeros(len(self.graph.row))
        value[self.endings] = goal
        backward(self.graph, self.blocks, value, 0.0)
        return value


def backward(graph: Graph, blocks: Blocks, value: Floats, endless: float, free: int = 0) -> None:
    """From the values of the endings, fill in the rest. The `free` sides' picks become their best."""
    run(graph, lambda: _all_backward(graph, blocks, value, endless, free))


def forward(graph: Graph, blocks: Blocks, mass: Floats, lu: Factors) -> None:
    """From the chance of starting at each node, the mean visits to each. A closed block keeps its share."""
    run(graph, lambda: _all_forward(graph, blocks, mass, lu), is_one_sweep=largest(blocks) <= SMALL)


def _all_backward(graph: Graph, blocks: Blocks, value: Floats, endless: float, free: int) -> None:
    parts, search = room_to_search(len(value), largest(blocks))
    search.rank[:] = DONE
    scratch = Scratch(room_for(blocks), np.zeros(len(value), np.bool_), parts, search, room_to_order(blocks))
    block = -1
    while (block := _backward(graph, blocks, block + 1, value, endless, free, scratch)) >= 0:
        low, size = extent(blocks, block)
        nodes = blocks.order[low : low + size]
        for tries in itertools.count():
            count, part = _split(graph, nodes, low, scratch), -1
            while (part := _evaluate_parts(graph, part + 1, count, value, endless, scratch)) >= 0:
                large.evaluate(graph, parts, part, value, endless)
            if _is_settled(graph, nodes, value, free, tries, scratch.trapped):
                break
            if not tries:
                _guess_picks(graph, nodes, value, free)


def _all_forward(graph: Graph, blocks: Blocks, mass: Floats, lu: Factors) -> None:
    block = len(blocks.closed)
    while (block := _forward(graph, blocks, block - 1, mass, lu)) >= 0:
        low, size = extent(blocks, block)
        visits, nodes = large.visits_to(graph, blocks, block, mass), blocks.order[low : low + size]
        release(graph, nodes, visits, 0.0, mass)
        mass[nodes] = visits


@kernel
def release(graph: Graph, nodes: Nodes, amounts: Floats, least: float, mass: Floats) -> int:
    """Send along each node's edges an amount that is at least `least`. Gives how many edges that took."""
    edges = 0
    for index, node in enumerate(nodes):
        if amounts[index] >= least:
            _send(graph, node, amounts[index], mass)
            edges += graph.first[node + 1] - graph.first[node]
    return edges


@kernel
def _is_settled(graph: Graph, nodes: Nodes, value: Floats, free: int, tries: int, trapped: Flags) -> bool:
    """Improve a block's picks; or if they cannot be, make them final."""
    if graph.stop[0]:
        return True
    slack = (SLACK if len(nodes) <= MOST_NODES else LARGE_SLACK) * 1.1 ** max(0, tries - PATIENCE)
    if strategy.improve(graph, nodes, value, free, slack, trapped):
        return False
    strategy.prefer_first(graph, nodes, value, free, slack, trapped)
    return True


@kernel
def _guess_picks(graph: Graph, nodes: Nodes, value: Floats, free: int) -> None:
    """Value iteration, whose cheap sweeps save most improvements of a long loop, such as one over distances.

    Strategy iteration may begin from any picks, so the guess cannot change the score.
    """
    for _ in range(MOST_GUESSES):
        changed = False
        for node in nodes:
            side = graph.decider[graph.row[node]]
            if side & free:
                changed |= strategy.switch_at(graph, node, value, side, LARGE_SLACK)
            value[node] = mean_after(graph, node, value)
        if graph.stop[0] or not changed:
            break


@inlined
def _send(graph: Graph, node: int, amount: float, mass: Floats) -> None:
    first, last, shift = span(graph, node)
    for edge in range(first, last):
        mass[graph.child[np.uint64(edge)]] += amount * graph.weight[np.uint64(edge + shift)]


@kernel
def _backward(
    graph: Graph, blocks: Blocks, begin: int, value: Floats, endless: float, free: int, scratch: Scratch
) -> int:
    for block in range(begin, len(blocks.closed)):
        if graph.stop[0]:
            break
        low, size = extent(blocks, block)
        if size > MOST_NODES:
            return block
        # Not a literal 0, for which Numba would compile each function once more.
        nodes, choosing, tries, first_part = blocks.order[low : low + size], low * 0, low * 0, low * 0
        for node in nodes:
            choosing |= graph.decider[graph.row[node]] & free
        if not blocks.looped[block]:
            if choosing:
                strategy.switch(graph, nodes, value, choosing, SLACK)
            value[nodes[0]] = mean_after(graph, nodes[0], value)
            continue
        while True:
            if size <= SMALL:
                evaluate(graph, blocks, low, size, value, endless, scratch.lu)
            else:
                _evaluate_parts(
                    graph, first_part, _split(graph, nodes, low, scratch), value, endless, scratch
                )
            if not choosing or _is_settled(graph, nodes, value, free, tries, scratch.trapped):
                break
            tries += 1
    return -1


@kernel
def _split(graph: Graph, nodes: Nodes, low: int, scratch: Scratch) -> int:
    """Once each choice is picked, a block falls into far smaller parts. Gives their number."""
    for node in nodes:
        scratch.search.rank[node] = 0
    return find_blocks(graph, nodes, scratch.parts, scratch.search, low)


@kernel
def _evaluate_parts(
    graph: Graph, begin: int, end: int, value: Floats, endless: float, scratch: Scratch
) -> int:
    for part in range(begin, end):
        low, size = extent(scratch.parts, part)
        if size > MOST_NODES:
            return part
        if scratch.parts.looped[part]:
            order(graph, scratch.parts, low, size, scratch.pattern)
            evaluate(graph, scratch.parts, low, size, value, endless, scratch.lu)
        else:
            value[scratch.parts.order[low]] = mean_after(graph, scratch.parts.order[low], value)
    return -1


@kernel
def _forward(graph: Graph, blocks: Blocks, begin: int, mass: Floats, lu: Factors) -> int:
    for block in range(begin, -1, -1):
        if graph.stop[0]:
            break
        low, size = extent(blocks, block)
        entering = 0.0
        for i in range(size):
            entering += mass[blocks.order[low + i]]
        if entering == 0 or blocks.closed[block]:
            continue
        if not blocks.looped[block]:
            _send(graph, blocks.order[low], entering, mass)
            continue
        if size > MOST_NODES:
            return block
        count_visits(graph, blocks, low, size, mass, lu)
        for i in range(size):
            _send(graph, blocks.order[low + i], lu.known[i], mass)
        for i in range(size):
            mass[blocks.order[low + i]] = lu.known[i]
    return -1
