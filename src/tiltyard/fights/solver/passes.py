"""The two passes over a duel's blocks: backward for what each position is worth, forward for how often it comes.

Each compiled pass stops at a block that is too large for it, and goes on once the sparse solver has done that.
"""

import numpy as np

from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.forest import Floats
from tiltyard.fights.solver import strategy
from tiltyard.fights.solver.elimination import MOST_NODES, Factors, count_visits, evaluate, room_for
from tiltyard.fights.solver.graph import Blocks, Flags, Graph, Nodes, span

SLACK = 2e-14  # values this close are equal
SPARSE_SLACK = 1e-11
PATIENCE = 40  # improvements after which rounding error is suspected, and the slack begins to widen


def backward(graph: Graph, blocks: Blocks, value: Floats, endless: float, free: int = 0) -> None:
    """From the values of the endings, fill in the rest. The `free` sides' picks become their best."""
    lu, trapped, block = room_for(blocks), np.zeros(len(value), np.bool_), -1
    while (block := _backward(graph, blocks, block + 1, value, endless, free, lu, trapped)) >= 0:
        from tiltyard.fights.solver import sparse

        nodes, tries = _members(blocks, block), 0
        sparse.evaluate(graph, nodes, value, endless)
        while strategy.improve(graph, nodes, value, free, _slack(SPARSE_SLACK, tries), trapped):
            sparse.evaluate(graph, nodes, value, endless)
            tries += 1
        strategy.prefer_first(graph, nodes, value, free, _slack(SPARSE_SLACK, tries), trapped)


def forward(graph: Graph, blocks: Blocks, mass: Floats, lu: Factors) -> None:
    """From the chance of starting at each node, the mean visits to each. What enters a closed block stays put."""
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


@kernel
def _backward(
    graph: Graph,
    blocks: Blocks,
    begin: int,
    value: Floats,
    endless: float,
    free: int,
    lu: Factors,
    trapped: Flags,
) -> int:
    for block in range(begin, len(blocks.closed)):
        low, size = np.int64(blocks.bounds[block]), np.int64(blocks.bounds[block + 1] - blocks.bounds[block])
        nodes, choosing, tries = blocks.order[low : low + size], 0, 0
        if size > MOST_NODES:
            return block
        for node in nodes:
            choosing |= graph.decider[graph.row[node]] & free
        if size == 1:
            if choosing:
                strategy.switch(graph, nodes, value, choosing, SLACK)
            value[nodes[0]] = _mean(graph, nodes[0], value)
            continue
        evaluate(graph, blocks, low, size, value, endless, lu)
        while choosing and strategy.improve(graph, nodes, value, free, _slack(SLACK, tries), trapped):
            evaluate(graph, blocks, low, size, value, endless, lu)
            tries += 1
        if choosing:
            strategy.prefer_first(graph, nodes, value, free, _slack(SLACK, tries), trapped)
    return -1


@kernel
def _forward(graph: Graph, blocks: Blocks, begin: int, mass: Floats, lu: Factors) -> int:
    for block in range(begin, -1, -1):
        low, size = np.int64(blocks.bounds[block]), np.int64(blocks.bounds[block + 1] - blocks.bounds[block])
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
