"""The passes over a duel's blocks: backward for what each position is worth, forward for how often it comes.

A compiled pass stops at a block too large for it, and goes on once the sparse solver has done that.
"""

from typing import NamedTuple

import numpy as np

from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.forest import Floats
from tiltyard.fights.solver import strategy
from tiltyard.fights.solver.elimination import MOST_NODES, Factors, count_visits, evaluate, largest, room_for
from tiltyard.fights.solver.graph import (
    DONE,
    Blocks,
    Flags,
    Graph,
    Nodes,
    Search,
    find_blocks,
    room_to_search,
    span,
)

SMALL = 24  # nodes in a block that is quicker solved whole than split
SLACK = 2e-14  # values this close are equal
SPARSE_SLACK = 1e-11
PATIENCE = 40  # improvements after which rounding error is suspected, and the slack begins to widen


class Scratch(NamedTuple):
    lu: Factors
    trapped: Flags
    parts: Blocks  # of the block in hand, along the edges now picked
    search: Search


def backward(graph: Graph, blocks: Blocks, value: Floats, endless: float, free: int = 0) -> None:
    """From the values of the endings, fill in the rest. The `free` sides' picks become their best."""
    parts, search = room_to_search(len(value), largest(blocks))
    search.rank[:] = DONE
    scratch, block = Scratch(room_for(blocks), np.zeros(len(value), np.bool_), parts, search), -1
    while (block := _backward(graph, blocks, block + 1, value, endless, free, scratch)) >= 0:
        from tiltyard.fights.solver import sparse

        nodes, tries = _members(blocks, block), 0
        sparse.evaluate(graph, nodes, value, endless)
        while strategy.improve(graph, nodes, value, free, _slack(SPARSE_SLACK, tries), scratch.trapped):
            sparse.evaluate(graph, nodes, value, endless)
            tries += 1
        strategy.prefer_first(graph, nodes, value, free, _slack(SPARSE_SLACK, tries), scratch.trapped)


def forward(graph: Graph, blocks: Blocks, mass: Floats, lu: Factors) -> None:
    """From the chance of starting at each node, the mean visits to each. A closed block keeps its share."""
    block = len(blocks.closed)
    while (block := _forward(graph, blocks, block - 1, mass, lu)) >= 0:
        from tiltyard.fights.solver import sparse

        sparse.pass_on(graph, _members(blocks, block), mass)


@kernel
def release(graph: Graph, nodes: Nodes, amounts: Floats, mass: Floats) -> None:
    """Send an amount along each node's edges."""
    for index, node in enumerate(nodes):
        if amounts[index] != 0:
            _send(graph, node, amounts[index], mass)


def _members(blocks: Blocks, block: int) -> Nodes:
    return blocks.order[blocks.bounds[block] : blocks.bounds[block + 1]]


@inlined
def _slack(least: float, tries: int) -> float:
    return least if tries <= PATIENCE else least * 1.1 ** (tries - PATIENCE)


@inlined
def _send(graph: Graph, node: int, amount: float, mass: Floats) -> None:
    first, last, shift = span(graph, node)
    for edge in range(first, last):
        mass[graph.child[np.uint64(edge)]] += amount * graph.weight[np.uint64(edge + shift)]


@inlined
def _mean(graph: Graph, node: int, value: Floats) -> float:
    first, last, shift = span(graph, node)
    total = value[node] if first == last else 0.0
    for edge in range(first, last):
        total += graph.weight[np.uint64(edge + shift)] * value[graph.child[np.uint64(edge)]]
    return float(total)


@inlined
def _extent(blocks: Blocks, block: int) -> tuple[int, int]:
    return np.int64(blocks.bounds[block]), np.int64(blocks.bounds[block + 1] - blocks.bounds[block])  # type: ignore[return-value]


@kernel
def _backward(
    graph: Graph, blocks: Blocks, begin: int, value: Floats, endless: float, free: int, scratch: Scratch
) -> int:
    for block in range(begin, len(blocks.closed)):
        low, size = _extent(blocks, block)
        nodes, choosing, tries = blocks.order[low : low + size], 0, 0
        for node in nodes:
            choosing |= graph.decider[graph.row[node]] & free
        if size == 1:
            if choosing:
                strategy.switch(graph, nodes, value, choosing, SLACK)
            value[nodes[0]] = _mean(graph, nodes[0], value)
            continue
        while True:
            if size <= SMALL:
                evaluate(graph, blocks, low, size, value, endless, scratch.lu)
            elif not _evaluate_in_parts(graph, nodes, low, value, endless, scratch):
                return block
            if not choosing:
                break
            if not strategy.improve(graph, nodes, value, free, _slack(SLACK, tries), scratch.trapped):
                strategy.prefer_first(graph, nodes, value, free, _slack(SLACK, tries), scratch.trapped)
                break
            tries += 1
    return -1


@kernel
def _evaluate_in_parts(
    graph: Graph, nodes: Nodes, low: int, value: Floats, endless: float, scratch: Scratch
) -> bool:
    """Once each choice is picked, a block falls into far smaller ones. False if one is still too large."""
    for node in nodes:
        scratch.search.rank[node] = 0
    for part in range(find_blocks(graph, nodes, scratch.parts, scratch.search, low)):
        first, size = _extent(scratch.parts, part)
        if size > MOST_NODES:
            return False
        evaluate(graph, scratch.parts, first, size, value, endless, scratch.lu)
    return True


@kernel
def _forward(graph: Graph, blocks: Blocks, begin: int, mass: Floats, lu: Factors) -> int:
    for block in range(begin, -1, -1):
        low, size = _extent(blocks, block)
        entering = 0.0
        for i in range(size):
            entering += mass[blocks.order[low + i]]
        if entering == 0 or blocks.closed[block]:
            continue
        if size == 1:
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
