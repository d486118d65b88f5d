"""The passes over a duel's blocks: backward for what each position is worth, forward for how often it comes.

A compiled pass stops at a block that it has no room for, and goes on once that has been solved with more.
"""

import itertools
from typing import NamedTuple

import numpy as np

from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.solver import large, strategy
from tiltyard.fights.solver.elimination import MOST_NODES, Factors, count_visits, evaluate, largest, room_for
from tiltyard.fights.solver.graph import (
    DONE,
    Blocks,
    Graph,
    Nodes,
    Search,
    find_blocks,
    room_to_search,
    run,
    span,
)
from tiltyard.fights.transitions.index import Flags, Floats

SMALL = 24  # nodes in a block that is quicker solved whole than split
SLACK = 2e-14  # values this close are equal
LARGE_SLACK = 1e-12  # in a block that may be swept, which gathers more rounding error
PATIENCE = 40  # improvements after which rounding error is suspected, and the slack begins to widen


class Scratch(NamedTuple):
    lu: Factors
    trapped: Flags
    parts: Blocks  # of the block in hand, along the edges now picked
    search: Search


def backward(graph: Graph, blocks: Blocks, value: Floats, endless: float, free: int = 0) -> None:
    """From the values of the endings, fill in the rest. The `free` sides' picks become their best."""
    run(graph, lambda: _all_backward(graph, blocks, value, endless, free))


def forward(graph: Graph, blocks: Blocks, mass: Floats, lu: Factors) -> None:
    """From the chance of starting at each node, the mean visits to each. A closed block keeps its share."""
    run(graph, lambda: _all_forward(graph, blocks, mass, lu))


def _all_backward(graph: Graph, blocks: Blocks, value: Floats, endless: float, free: int) -> None:
    parts, search = room_to_search(len(value), largest(blocks))
    search.rank[:] = DONE
    scratch, block = Scratch(room_for(blocks), np.zeros(len(value), np.bool_), parts, search), -1
    while (block := _backward(graph, blocks, block + 1, value, endless, free, scratch)) >= 0:
        low, size = _extent(blocks, block)
        lu, nodes = large.banded(graph, blocks, low, size), blocks.order[low : low + size]
        for tries in itertools.count():
            evaluate(graph, blocks, low, size, value, endless, lu)
            if _is_settled(graph, nodes, value, free, tries, scratch.trapped):
                break


def _all_forward(graph: Graph, blocks: Blocks, mass: Floats, lu: Factors) -> None:
    block = len(blocks.closed)
    while (block := _forward(graph, blocks, block - 1, mass, lu)) >= 0:
        low, size = _extent(blocks, block)
        room = large.banded(graph, blocks, low, size)
        count_visits(graph, blocks, low, size, mass, room)
        _pass_on(graph, blocks.order[low : low + size], room.known, mass)


@kernel
def release(graph: Graph, nodes: Nodes, amounts: Floats, mass: Floats) -> None:
    """Send an amount along each node's edges."""
    for index, node in enumerate(nodes):
        if amounts[index] != 0:
            _send(graph, node, amounts[index], mass)


@inlined
def _is_settled(graph: Graph, nodes: Nodes, value: Floats, free: int, tries: int, trapped: Flags) -> bool:
    """Improve a block's picks; or if they cannot be, make them final."""
    if graph.stop[0]:
        return True
    slack = (SLACK if len(nodes) <= MOST_NODES else LARGE_SLACK) * 1.1 ** max(0, tries - PATIENCE)
    if strategy.improve(graph, nodes, value, free, slack, trapped):
        return False
    strategy.prefer_first(graph, nodes, value, free, slack, trapped)
    return True


@inlined
def _pass_on(graph: Graph, nodes: Nodes, visits: Floats, mass: Floats) -> None:
    for i, node in enumerate(nodes):
        _send(graph, node, visits[i], mass)
    for i, node in enumerate(nodes):
        mass[node] = visits[i]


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
        if graph.stop[0]:
            break
        low, size = _extent(blocks, block)
        nodes, choosing, tries = blocks.order[low : low + size], 0, 0
        for node in nodes:
            choosing |= graph.decider[graph.row[node]] & free
        if not blocks.looped[block]:
            if choosing:
                strategy.switch(graph, nodes, value, choosing, SLACK)
            value[nodes[0]] = _mean(graph, nodes[0], value)
            continue
        while True:
            if size <= SMALL:
                evaluate(graph, blocks, low, size, value, endless, scratch.lu)
            elif not _evaluate_in_parts(graph, nodes, low, value, endless, scratch):
                return block
            if not choosing or _is_settled(graph, nodes, value, free, tries, scratch.trapped):
                break
            tries += 1
    return -1


@kernel
def _evaluate_in_parts(
    graph: Graph, nodes: Nodes, low: int, value: Floats, endless: float, scratch: Scratch
) -> bool:
    """Once each choice is picked, a block falls into far smaller ones. False if one needs more room."""
    for node in nodes:
        scratch.search.rank[node] = 0
    for part in range(find_blocks(graph, nodes, scratch.parts, scratch.search, low)):
        first, size = _extent(scratch.parts, part)
        if size <= MOST_NODES:
            evaluate(graph, scratch.parts, first, size, value, endless, scratch.lu)
        elif scratch.parts.closed[part]:
            for node in scratch.parts.order[first : first + size]:
                value[node] = endless
        elif not large.sweep_values(graph, scratch.parts, first, size, value, scratch.lu.leak):
            return False
    return True


@kernel
def _forward(graph: Graph, blocks: Blocks, begin: int, mass: Floats, lu: Factors) -> int:
    for block in range(begin, -1, -1):
        if graph.stop[0]:
            break
        low, size = _extent(blocks, block)
        entering = 0.0
        for i in range(size):
            entering += mass[blocks.order[low + i]]
        if entering == 0 or blocks.closed[block]:
            continue
        if not blocks.looped[block]:
            _send(graph, blocks.order[low], entering, mass)
            continue
        if size <= MOST_NODES:
            count_visits(graph, blocks, low, size, mass, lu)
        elif not large.sweep_visits(graph, blocks, low, size, mass, lu):
            return block
        _pass_on(graph, blocks.order[low : low + size], lu.known, mass)
    return -1
