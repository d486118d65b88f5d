"""Solving a large block, as when healing joins most of a fight into one loop.

Elimination would fill such a block in, so it gets Gauss-Seidel *sweeps* instead. The chance of still being
inside is carried along, and the answer stands only once that is below a float's precision, or shrinks as a
geometric series. A block that drains slowly is cut at its most visited node, the *hub*, as in the
regenerative method: an excursion from the hub is short, and the chance that one leaves the block says how
many there are. Failing that too, the block is reordered into a band and eliminated after all.
"""

from typing import NamedTuple

import numpy as np

from tiltyard.errors import TooLargeError
from tiltyard.fights.compiled import Stop, kernel
from tiltyard.fights.solver import elimination
from tiltyard.fights.solver.elimination import Factors, factors
from tiltyard.fights.solver.graph import Blocks, Graph, Nodes, extent, mean_after, span
from tiltyard.fights.solver.rows import ranges
from tiltyard.fights.transitions.index import Floats, Longs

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


class Inner(NamedTuple):
    """The edges that stay within a block, by the places of its nodes, so that sweeps read nothing else."""

    first: Longs  # node i's edges are first[i]:first[i + 1]
    child: Nodes
    weight: Floats
    leaves: Floats  # by node: the chance of leaving the block at once
    to_hub: Floats  # and that of going straight to the hub, whose edges are left out


def evaluate(graph: Graph, blocks: Blocks, block: int, value: Floats, endless: float) -> None:
    """Fill in what each node of a block is worth."""
    low, size = extent(blocks, block)
    nodes, (gain, worth, leak) = blocks.order[low : low + size], np.empty((3, size))
    if blocks.closed[block]:
        value[nodes] = endless
        return
    value[nodes] = 0
    _means(graph, nodes, value, gain)
    inner = _inner(graph, blocks, block, NO_HUB)
    if not _pull(inner, gain, worth, leak, np.ones(size), NO_HUB, PLAIN_SWEEPS, graph.stop):
        visits = np.zeros(size)
        _drain(inner, np.ones(size), visits, PLAIN_SWEEPS // 3, graph.stop)
        hub, sweeps = int(visits.argmax()), min(MOST_SWEEPS, size)
        if not _pull(
            _inner(graph, blocks, block, hub), gain, worth, leak, np.ones(size), hub, sweeps, graph.stop
        ):
            elimination.evaluate(graph, blocks, low, size, value, endless, _banded(graph, blocks, low, size))
            return
        at_hub = worth[hub] / leak[hub]
        worth += np.maximum(0, 1 - leak) * at_hub
        worth[hub] = at_hub
    value[nodes] = worth


def visits_to(graph: Graph, blocks: Blocks, block: int, mass: Floats) -> Floats:
    """From the chance of entering a block at each node, the mean visits to each."""
    low, size = extent(blocks, block)
    waiting, visits, excursion = mass[blocks.order[low : low + size]], np.zeros(size), np.zeros(size)
    if _drain(_inner(graph, blocks, block, NO_HUB), waiting, visits, 8 * PLAIN_SWEEPS, graph.stop)[0] >= 0:
        return visits
    hub, sweeps = int(visits.argmax()), min(MOST_SWEEPS, size)
    inner = _inner(graph, blocks, block, hub)
    left, arrived = _drain(inner, waiting, visits, sweeps, graph.stop)
    if left >= 0:
        left, _ = _drain(inner, 1.0 * (np.arange(size) == hub), excursion, sweeps, graph.stop)
    if left > 0:
        return visits + arrived / left * excursion
    lu = _banded(graph, blocks, low, size)
    elimination.count_visits(graph, blocks, low, size, mass, lu)
    return lu.known


def _inner(graph: Graph, blocks: Blocks, block: int, hub: int) -> Inner:
    low, size = extent(blocks, block)
    nodes = blocks.order[low : low + size]
    room = int((graph.first[nodes + 1] - graph.first[nodes]).sum())
    inner = Inner(
        np.zeros(size + 1, np.int64), np.empty(room, np.uint32), np.empty(room), *np.zeros((2, size))
    )
    _gather(graph, blocks, low, hub, inner)
    return inner


@kernel
def _gather(graph: Graph, blocks: Blocks, low: int, hub: int, inner: Inner) -> None:
    size, used = len(inner.leaves), 0
    for i in range(size):
        first, last, shift = span(graph, blocks.order[low + i])
        for edge in range(first, last):
            j, weight = (
                blocks.place[graph.child[np.uint64(edge)]] - low,
                graph.weight[np.uint64(edge + shift)],
            )
            if j < 0:
                inner.leaves[i] += weight
            elif j == hub:
                inner.to_hub[i] += weight
            else:
                inner.child[used], inner.weight[used] = j, weight
                used += 1
        inner.first[i + 1] = used


@kernel
def _means(graph: Graph, nodes: Nodes, value: Floats, found: Floats) -> None:
    for i, node in enumerate(nodes):
        found[i] = mean_after(graph, node, value)


@kernel
def _pull(
    inner: Inner, gain: Floats, worth: Floats, leak: Floats, inside: Floats, hub: int, sweeps: int, stop: Stop
) -> bool:
    """What each node is worth by leaving before it comes to the hub, and the chance that it does.

    `gain` is its worth by leaving at once.
    """
    worth[:], leak[:] = 0.0, 0.0
    for _ in range(sweeps):
        most = 0.0
        for i in range(len(gain)):
            total, stays, leaves = gain[i], 0.0, inner.leaves[i]
            for edge in range(inner.first[i], inner.first[i + 1]):
                j, weight = inner.child[np.uint64(edge)], inner.weight[np.uint64(edge)]
                total, stays, leaves = (
                    total + weight * worth[j],
                    stays + weight * inside[j],
                    leaves + weight * leak[j],
                )
            worth[i], inside[i], leak[i] = total, max(stays, LEAST), leaves
            most = max(most, stays)
        if stop[0] or (most < DRAINED and (hub < 0 or inside[hub] < DRAINED * leak[hub])):
            return True
    return False


def _drain(inner: Inner, waiting: Floats, visits: Floats, sweeps: int, stop: Stop) -> tuple[float, float]:
    """Move what is waiting until it has left or come to the hub. Gives those shares, or else -1.

    Once every chance shrinks by the same factor, the rest is a geometric series.
    """
    left = arrived = 0.0
    for _ in range(0, sweeps, STRIDE):
        before, more = waiting.copy(), np.zeros(len(waiting))
        _push(inner, waiting, more, stop)
        leaves, arrives = float(more @ inner.leaves), float(more @ inner.to_hub)
        gone = (leaves + arrives) / max(before.sum(), LEAST)
        steady = (1 - gone) * before
        is_steady = gone > LEAST_GONE and (abs(waiting - steady) <= STEADY * gone * abs(steady)).all()
        times = 1 / gone if is_steady else 1
        visits += times * more
        left, arrived = left + times * leaves, arrived + times * arrives
        if is_steady or stop[0] or waiting.sum() <= left * DRAINED:
            return left, arrived
    return -1.0, arrived


@kernel
def _push(inner: Inner, waiting: Floats, visits: Floats, stop: Stop) -> None:
    """A stride of sweeps."""
    for _ in range(STRIDE):
        for i in range(len(waiting) - 1, -1, -1):
            amount, waiting[i] = waiting[i], 0.0
            if amount > LEAST:
                visits[i] += amount
                for edge in range(inner.first[i], inner.first[i + 1]):
                    waiting[inner.child[np.uint64(edge)]] += amount * inner.weight[np.uint64(edge)]
        if stop[0]:
            break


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
