"""The graph of a fight's positions, and its blocks, which are its strongly connected components.

The graph is in compressed sparse row form. `unfold` builds it from a duel's `rows` by breadth-first search,
and `find_blocks` is Tarjan's algorithm.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.compiled import R, Stop, inlined, kernel, stoppable
from tiltyard.fights.solver.rows import Rows
from tiltyard.fights.transitions.index import Flags, Floats, Ints, Longs

Nodes = NDArray[np.uint32]  # unsigned, so that compiled code need not allow for negative indices

EVERY, NONE = -1, -2  # picks that follow all of a node's edges, or none
DONE = 2**31 - 1
LONG = 300_000  # edges, from which a pass may take long enough to need stopping


class Graph(NamedTuple):
    """Node n's edges are first[n]:first[n + 1]. It shares its weights with every node of its row."""

    row: Nodes
    first: Nodes
    child: Nodes
    row_start: Longs
    weight: Floats
    decider: Ints  # by row
    pick: Ints  # by node: the one edge that it follows, or EVERY, or NONE
    stop: Stop


class Blocks(NamedTuple):
    """Block b is order[bounds[b]:bounds[b + 1]]. No edge leads to a later block."""

    order: Nodes
    bounds: Nodes
    looped: Flags  # it is a loop, though perhaps of one node
    closed: Flags  # a loop that nothing leaves
    place: Nodes  # by node: where it stands in `order`


def run(graph: Graph, work: Callable[[], R], is_one_sweep: bool = False) -> R:
    """Work that goes over each edge only once is far less likely to be long."""
    return stoppable(work, graph.stop, len(graph.child) > (10 * LONG if is_one_sweep else LONG))


@inlined
def span(graph: Graph, node: int) -> tuple[int, int, int]:
    """The edges that a node follows, and what to add to an edge's index to find its weight."""
    first, last, pick = np.int64(graph.first[node]), np.int64(graph.first[node + 1]), graph.pick[node]
    shift = graph.row_start[graph.row[node]] - first
    if pick == NONE:
        last = first
    elif pick != EVERY:
        first, last = first + pick, first + pick + 1
    return first, last, shift  # type: ignore[return-value]


@inlined
def mean_after(graph: Graph, node: int, value: Floats) -> float:
    """The mean value of the nodes that a node leads to; or at an ending, its own."""
    first, last, shift = span(graph, node)
    total = value[node] if first == last else 0.0
    for edge in range(first, last):
        total += graph.weight[np.uint64(edge + shift)] * value[graph.child[np.uint64(edge)]]
    return float(total)


@inlined
def extent(blocks: Blocks, block: int) -> tuple[Any, Any]:
    """Where a block begins in `order`, and its size."""
    return np.int64(blocks.bounds[block]), np.int64(blocks.bounds[block + 1] - blocks.bounds[block])


@inlined
def _follow(rows: Rows, edge: int, held: int) -> tuple[int, int]:
    """The row and the held condition that an edge leads to."""
    to = np.int64(rows.child[np.uint64(edge)])
    if to >= 0:
        return to, held  # type: ignore[return-value]
    token, now_held = divmod(np.uint32(~to), np.uint32(len(rows.entry)))
    return np.int64(rows.entry[held, token]), np.int64(now_held)  # type: ignore[return-value]


@kernel
def unfold(
    rows: Rows, passed: Flags, offset: Longs, number: Nodes, graph: Graph, held: Nodes, found: int
) -> int:
    """Number every position that the first `found` lead to, and link them. Gives how many there are.

    `number[offset[held] + row]` is a position's node plus 1, or 0 if it has none. A `passed` row has one
    edge, and its positions take the node that lies beyond them.
    """
    node = used = 0
    while node < found and not graph.stop[0]:
        row, here = graph.row[node], np.int64(held[node])
        graph.first[node] = used
        for edge in range(rows.start[row], rows.start[row + 1]):
            to, other = _follow(rows, edge, here)  # type: ignore[arg-type]
            cell = np.uint64(offset[np.uint64(other)] + to)
            if number[cell] == 0:
                while passed[to]:
                    to, other = _follow(rows, rows.start[to], other)
                if number[offset[other] + to] == 0:
                    graph.row[found], held[found] = to, other
                    found += 1
                    number[offset[other] + to] = found
                number[cell] = number[offset[other] + to]
            graph.child[np.uint64(used)] = number[cell] - 1
            used += 1
        node += 1
    graph.first[found] = used
    return found


class Search(NamedTuple):
    """Room for Tarjan's algorithm. A frame is a node, its next edge, and the lowest rank that it has seen."""

    rank: Ints  # by node: 0 until it is entered, and DONE once it is in a block
    leaks: Flags  # by node: it has an edge out of its block
    stack: Nodes
    frames: Longs


def room_to_search(nodes: int, at_once: int) -> tuple[Blocks, Search]:
    order, bounds, place = (np.zeros(size, np.uint32) for size in (nodes, at_once + 1, nodes))
    by_node = np.zeros(nodes, np.int32), np.zeros(nodes, np.bool_)
    search = Search(*by_node, np.empty(at_once, np.uint32), np.empty((at_once, 3), np.int64))
    return Blocks(order, bounds, np.zeros(at_once, np.bool_), np.zeros(at_once, np.bool_), place), search


def blocks_from(graph: Graph, roots: Nodes) -> Blocks:
    """The blocks that the roots lead to, along the picked edges."""
    blocks, search = room_to_search(len(graph.row), len(graph.row))
    count = run(graph, lambda: find_blocks(graph, roots, blocks, search, 0), is_one_sweep=True)
    bounds = blocks.bounds[: count + 1]
    return Blocks(
        blocks.order[: bounds[-1]], bounds, blocks.looped[:count], blocks.closed[:count], blocks.place
    )


@kernel
def find_blocks(graph: Graph, roots: Nodes, blocks: Blocks, search: Search, placed: int) -> int:
    """Tarjan's algorithm without recursion, filling `blocks.order` from `placed` on. Gives their number."""
    rank, leaks, stack, frames = search
    count, stacked, blocks.bounds[0] = 0, 0, placed
    for root in roots:
        depth, entering = -1, np.int64(root) if rank[root] == 0 else -1
        while (entering >= 0 or depth >= 0) and not graph.stop[0]:
            if entering >= 0:
                stack[stacked] = entering
                stacked, depth = stacked + 1, depth + 1
                rank[entering] = stacked
                frames[depth, 0], frames[depth, 1], frames[depth, 2] = entering, -1, stacked + 1
            node, lowest, highest, entering = frames[depth, 0], frames[depth, 2], 0, -1
            first, last, _ = span(graph, node)
            edge = max(first, frames[depth, 1])
            while edge < last:
                seen = rank[graph.child[np.uint64(edge)]]
                if seen == 0:
                    entering = np.int64(graph.child[edge])
                    break
                lowest, highest, edge = min(lowest, seen), max(highest, seen), edge + 1
            leaks[node] |= highest == DONE
            if entering >= 0:
                frames[depth, 1], frames[depth, 2] = edge, lowest
                continue
            depth -= 1
            if lowest < rank[node]:
                rank[node] = lowest
                continue
            blocks.looped[count] = closed = lowest == rank[node]
            lowest = rank[node]
            for index in range(stacked - 1, lowest - 2, -1):
                member = stack[index]
                closed &= not leaks[member]
                rank[member], blocks.order[placed], blocks.place[member] = DONE, member, placed
                placed += 1
            stacked, blocks.closed[count], blocks.bounds[count + 1] = lowest - 1, closed, placed
            count += 1
    return count
