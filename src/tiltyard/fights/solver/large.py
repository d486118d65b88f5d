"""Large blocks, as when healing joins most of a fight into one loop.

Eliminating such a block fills it in, so it is first swept: the chance of still being inside is carried along,
and the answer stands only once that is below a float's precision. A block that drains too slowly for that is
put in a narrow band and eliminated after all.
"""

import numpy as np

from tiltyard.errors import TooLargeError
from tiltyard.fights.compiled import kernel
from tiltyard.fights.solver.elimination import Factors, factors
from tiltyard.fights.solver.graph import Blocks, Graph, span
from tiltyard.fights.solver.rows import ranges
from tiltyard.fights.transitions.index import Floats

DRAINED = 1e-17
MOST_SWEEPS = 3_000
MOST_ENTRIES = 60_000_000
MOST_BANDED = 80_000  # nodes


@kernel
def sweep_values(graph: Graph, blocks: Blocks, low: int, size: int, value: Floats, inside: Floats) -> bool:
    """Fill in what each node of a block is worth, if it drains in time."""
    for i in range(size):
        value[blocks.order[low + i]], inside[i] = 0.0, 1.0
    for _ in range(min(MOST_SWEEPS, size // 4)):
        most = 0.0
        for i in range(size):
            first, last, shift = span(graph, blocks.order[low + i])
            worth = left = 0.0
            for edge in range(first, last):
                child, weight = graph.child[np.uint64(edge)], graph.weight[np.uint64(edge + shift)]
                worth += weight * value[child]
                if blocks.place[child] >= low:
                    left += weight * inside[blocks.place[child] - low]
            value[blocks.order[low + i]], inside[i], most = worth, max(left, DRAINED**2), max(most, left)
        if most < DRAINED or graph.stop[0]:
            return True
    return False


@kernel
def sweep_visits(graph: Graph, blocks: Blocks, low: int, size: int, mass: Floats, lu: Factors) -> bool:
    """Leave the mean visits to each node of a block in `lu.known`, if it drains in time."""
    visits, waiting, entering = lu.known, lu.leak, 0.0
    for i in range(size):
        visits[i], waiting[i] = 0.0, mass[blocks.order[low + i]]
        entering += waiting[i]
    for _ in range(min(MOST_SWEEPS, size // 4)):
        moved = 0.0
        for i in range(size - 1, -1, -1):
            amount, waiting[i] = waiting[i], 0.0
            if amount > entering * DRAINED**2:  # less would soon be subnormal, which is very slow
                visits[i], moved = visits[i] + amount, moved + amount
                first, last, shift = span(graph, blocks.order[low + i])
                for edge in range(first, last):
                    j = blocks.place[graph.child[np.uint64(edge)]] - low
                    if j >= 0:
                        waiting[j] += amount * graph.weight[np.uint64(edge + shift)]
        if moved <= entering * DRAINED or graph.stop[0]:
            return True
    return False


def banded(graph: Graph, blocks: Blocks, low: int, size: int) -> Factors:
    """Reorder a block so that its edges lie near the diagonal. Gives room to eliminate it."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    nodes = blocks.order[low : low + size]
    first = graph.first[nodes].astype(np.int64)
    source, edges = ranges(first, graph.first[nodes + 1] - first)
    target = blocks.place[graph.child[edges]].astype(np.int64) - low
    inside = (target >= 0) & (target < size)
    links = csr_array((np.ones(inside.sum()), (source[inside], target[inside])), shape=(size, size))
    nodes[:] = nodes[reverse_cuthill_mckee(links)]
    before = np.empty(size, np.int64)
    before[blocks.place[nodes] - low] = np.arange(size)
    blocks.place[nodes] = np.arange(low, low + size)
    # Elimination fills nothing outside each node's reach back to its earliest neighbor.
    ends, earliest = np.sort([before[source[inside]], before[target[inside]]], axis=0), np.arange(size)
    np.minimum.at(earliest, ends[1], ends[0])
    entries = 2 * int((np.arange(size) - earliest).sum())
    if entries > MOST_ENTRIES or size > MOST_BANDED:
        raise TooLargeError(f"it can circle among {size:,} positions for a very long time")
    return factors(size, entries)
