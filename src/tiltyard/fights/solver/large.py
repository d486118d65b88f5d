"""Solving a large block, as when healing joins most of a fight into one loop.

Elimination would fill such a block in, so it gets Gauss-Seidel *sweeps* instead. The chance of still being
inside is carried along, and the answer stands only once that is below a float's precision, or shrinks as a
geometric series. A block that drains slowly is cut at its most visited node, the *hub*, as in the
regenerative method: an excursion from the hub is short, and the chance that one leaves the block says how
many there are. Failing that too, the block is reordered into a band and eliminated after all.
"""

import numpy as np

from tiltyard.errors import TooLargeError
from tiltyard.fights.compiled import kernel
from tiltyard.fights.solver import elimination
from tiltyard.fights.solver.elimination import Factors, factors
from tiltyard.fights.solver.graph import Blocks, Graph, extent, span
from tiltyard.fights.solver.rows import ranges
from tiltyard.fights.transitions.index import Floats

DRAINED = 1e-17
LEAST = 1e-280  # less would soon be subnormal, which is very slow
STEADY = 1e-12  # the most relative error in a tail that is summed as a series
LEAST_GONE = 1e-3  # in a stride. With less, rounding could make a tail look steady
STRIDE = 12  # sweeps between looks at what is left. Most short cycles divide it
PLAIN_SWEEPS = 150  # before a hub is chosen
MOST_SWEEPS = 20_000
MOST_ENTRIES = 60_000_000
MOST_BANDED = 80_000  # nodes
NO_HUB = -1


def evaluate(graph: Graph, blocks: Blocks, block: int, value: Floats, endless: float) -> None:
    """Fill in what each node of a block is worth."""
    low, size = extent(blocks, block)
    nodes, (leak, inside) = blocks.order[low : low + size], np.empty((2, size))
    if blocks.closed[block]:
        value[nodes] = endless
    elif not _pull(graph, blocks, low, value, leak, inside, NO_HUB, PLAIN_SWEEPS):
        visits = np.zeros(size)
        _drain(graph, blocks, low, np.ones(size), visits, NO_HUB, PLAIN_SWEEPS // 3)
        hub = int(visits.argmax())
        if _pull(graph, blocks, low, value, leak, inside, hub, min(MOST_SWEEPS, size)):
            at_hub = value[nodes[hub]] / leak[hub]
            value[nodes] += np.maximum(0, 1 - leak) * at_hub
            value[nodes[hub]] = at_hub
        else:
            elimination.evaluate(graph, blocks, low, size, value, endless, _banded(graph, blocks, low, size))


def visits_to(graph: Graph, blocks: Blocks, block: int, mass: Floats) -> Floats:
    """From the chance of entering a block at each node, the mean visits to each."""
    low, size = extent(blocks, block)
    waiting, visits, excursion = mass[blocks.order[low : low + size]], np.zeros(size), np.zeros(size)
    if _drain(graph, blocks, low, waiting, visits, NO_HUB, 8 * PLAIN_SWEEPS)[0] >= 0:
        return visits
    hub, sweeps = int(visits.argmax()), min(MOST_SWEEPS, size)
    left, arrived = _drain(graph, blocks, low, waiting, visits, hub, sweeps)
    if left >= 0:
        left, _ = _drain(graph, blocks, low, 1.0 * (np.arange(size) == hub), excursion, hub, sweeps)
    if left > 0:
        return visits + arrived / left * excursion
    lu = _banded(graph, blocks, low, size)
    elimination.count_visits(graph, blocks, low, size, mass, lu)
    return lu.known


@kernel
def _pull(
    graph: Graph, blocks: Blocks, low: int, value: Floats, leak: Floats, inside: Floats, hub: int, sweeps: int
) -> bool:
    """What each node gains by leaving before it comes to the hub, and the chance that it does."""
    size = len(leak)
    for i in range(size):
        value[blocks.order[low + i]], inside[i], leak[i] = 0.0, 1.0, 0.0
    for _ in range(sweeps):
        most = 0.0
        for i in range(size):
            first, last, shift = span(graph, blocks.order[low + i])
            worth = stays = leaves = 0.0
            for edge in range(first, last):
                child, weight = graph.child[np.uint64(edge)], graph.weight[np.uint64(edge + shift)]
                j = blocks.place[child] - low
                if j < 0:
                    worth, leaves = worth + weight * value[child], leaves + weight
                elif j != hub:
                    worth += weight * value[child]
                    stays, leaves = stays + weight * inside[j], leaves + weight * leak[j]
            value[blocks.order[low + i]], inside[i], leak[i] = worth, max(stays, LEAST), leaves
            most = max(most, stays)
        if graph.stop[0] or (most < DRAINED and (hub < 0 or inside[hub] < DRAINED * leak[hub])):
            return True
    return False


def _drain(
    graph: Graph, blocks: Blocks, low: int, waiting: Floats, visits: Floats, hub: int, sweeps: int
) -> tuple[float, float]:
    """Move what is waiting until it has left or come to the hub. Gives those shares, or else -1.

    Once every chance shrinks by the same factor, the rest is a geometric series.
    """
    left = arrived = 0.0
    for _ in range(0, sweeps, STRIDE):
        before, more = waiting.copy(), np.zeros(len(waiting))
        leaves, arrives = _push(graph, blocks, low, waiting, more, hub)
        gone = (leaves + arrives) / max(before.sum(), LEAST)
        is_steady = gone > LEAST_GONE and np.allclose(waiting, (1 - gone) * before, STEADY * gone, atol=0)
        times = 1 / gone if is_steady else 1
        visits += times * more
        left, arrived = left + times * leaves, arrived + times * arrives
        if is_steady or graph.stop[0] or waiting.sum() <= left * DRAINED:
            return left, arrived
    return -1.0, arrived


@kernel
def _push(
    graph: Graph, blocks: Blocks, low: int, waiting: Floats, visits: Floats, hub: int
) -> tuple[float, float]:
    """A stride of sweeps. Gives how much left the block, and how much came to the hub."""
    left = arrived = 0.0
    for _ in range(STRIDE):
        for i in range(len(waiting) - 1, -1, -1):
            amount, waiting[i] = waiting[i], 0.0
            if amount > LEAST:
                visits[i] += amount
                first, last, shift = span(graph, blocks.order[low + i])
                for edge in range(first, last):
                    j = blocks.place[graph.child[np.uint64(edge)]] - low
                    share = amount * graph.weight[np.uint64(edge + shift)]
                    if j < 0:
                        left += share
                    elif j == hub:
                        arrived += share
                    else:
                        waiting[np.uint64(j)] += share
        if graph.stop[0]:
            break
    return left, arrived


def _banded(graph: Graph, blocks: Blocks, low: int, size: int) -> Factors:
    """Reorder a block so that its edges lie near the diagonal. Gives room to eliminate it."""
    # Nodes were numbered breadth first, so this is much like the reverse Cuthill-McKee order.
    nodes = blocks.order[low : low + size]
    nodes[:] = np.sort(nodes)[::-1]
    blocks.place[nodes] = np.arange(low, low + size)
    first = graph.first[nodes].astype(np.int64)
    source, edges = ranges(first, graph.first[nodes + 1] - first)
    target = blocks.place[graph.child[edges]].astype(np.int64) - low
    inside = (target >= 0) & (target < size)
    # Elimination fills nothing outside each node's reach back to its earliest neighbor.
    ends, earliest = np.sort([source[inside], target[inside]], axis=0), np.arange(size, dtype=np.int64)
    np.minimum.at(earliest, ends[1], ends[0])
    entries = 2 * int((np.arange(size) - earliest).sum())
    if entries > MOST_ENTRIES or size > MOST_BANDED:
        raise TooLargeError(f"it can circle among {size:,} positions for a very long time")
    return factors(size, entries)
