"""Solving one block's loops directly.

This is Gaussian elimination in the form of Grassmann, Taksar and Heyman: a pivot is the sum of the ways out
of a node, never 1 minus the way back. Nothing is subtracted, so a fight of millions of rounds loses no
precision, and a loop with no way out shows as a pivot of exactly 0.
"""

from typing import NamedTuple

import numpy as np

from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.solver.graph import Blocks, Graph, Nodes, span
from tiltyard.fights.transitions.index import Floats, Longs

MOST_NODES = 1_000  # in a block that is eliminated as it comes


class Factors(NamedTuple):
    """Line i is start[i]:start[i + 1]: multiples of earlier lines up to split[i], then later nodes."""

    start: Longs
    split: Longs
    column: Nodes
    entry: Floats
    pivot: Floats
    leak: Floats  # the chance of leaving the block without passing a later node
    known: Floats  # what that way out is worth
    line: Floats


def largest(blocks: Blocks) -> int:
    return int((blocks.bounds[1:] - blocks.bounds[:-1]).max(initial=1))


def room_for(blocks: Blocks) -> Factors:
    size = min(largest(blocks), MOST_NODES)
    return factors(size, size**2)


def factors(size: int, entries: int) -> Factors:
    start, split = np.zeros((2, size + 1), np.int64)
    return Factors(start, split, np.empty(entries, np.uint32), np.empty(entries), *np.zeros((4, size)))


@inlined
def factor(
    graph: Graph, blocks: Blocks, low: int, size: int, value: Floats, endless: float, lu: Factors
) -> bool:
    """Eliminate the block at `low`, unless stopped. Nodes outside are worth `value`, and no end `endless`."""
    used, line = 0, lu.line
    for i in range(size):
        if graph.stop[0]:
            return False
        first, last, shift = span(graph, blocks.order[low + i])
        leak = known = 0.0
        for edge in range(first, last):
            child, weight = graph.child[np.uint64(edge)], graph.weight[np.uint64(edge + shift)]
            j = blocks.place[child] - low
            if j >= 0:
                line[j] += weight
            else:
                leak, known = leak + weight, known + (weight * value[child] if len(value) else 0.0)
        for k in range(i):
            if line[np.uint64(k)] != 0:
                multiple, line[k] = line[k] / lu.pivot[k], 0.0
                lu.column[used], lu.entry[used] = k, multiple
                used += 1
                leak, known = leak + multiple * lu.leak[k], known + multiple * lu.known[k]
                for entry in range(lu.split[k], lu.start[k + 1]):
                    line[lu.column[np.uint64(entry)]] += multiple * lu.entry[np.uint64(entry)]
        lu.split[i], line[i], pivot = used, 0.0, leak
        for j in range(i + 1, size):
            if line[np.uint64(j)] != 0:
                lu.column[used], lu.entry[used] = j, line[j]
                used, pivot, line[j] = used + 1, pivot + line[j], 0.0
        if pivot == 0:
            pivot, leak, known = 1.0, 1.0, endless
        lu.start[i + 1], lu.pivot[i], lu.leak[i], lu.known[i] = used, pivot, leak, known
    return True


@kernel
def evaluate(
    graph: Graph, blocks: Blocks, low: int, size: int, value: Floats, endless: float, lu: Factors
) -> None:
    """Fill in what each node of a block is worth."""
    if not factor(graph, blocks, low, size, value, endless, lu):
        return
    for i in range(size - 1, -1, -1):
        total = lu.known[i]
        for entry in range(lu.split[i], lu.start[i + 1]):
            total += lu.entry[entry] * lu.known[lu.column[entry]]
        lu.known[i] = value[blocks.order[low + i]] = total / lu.pivot[i]


@kernel
def count_visits(graph: Graph, blocks: Blocks, low: int, size: int, mass: Floats, lu: Factors) -> None:
    """From the chance of entering a block at each node, leave the mean visits to each in `lu.known`."""
    if not factor(graph, blocks, low, size, mass[:0], 0.0, lu):
        return
    visits = lu.known
    for i in range(size):
        visits[i] = mass[blocks.order[low + i]]
    for i in range(size):
        visits[i] /= lu.pivot[i]
        for entry in range(lu.split[i], lu.start[i + 1]):
            visits[lu.column[entry]] += visits[i] * lu.entry[entry]
    for i in range(size - 1, -1, -1):
        for entry in range(lu.start[i], lu.split[i]):
            visits[lu.column[entry]] += visits[i] * lu.entry[entry]
