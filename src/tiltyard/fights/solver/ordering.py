"""Putting a block's nodes in an order in which eliminating them adds few edges.

Eliminating a node links all that lead to it with all that it leads to. Markowitz's rule takes next the node
with the fewest such pairs. In a block of hundreds of nodes, as healing makes, that saves nine tenths of the
arithmetic.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.solver.elimination import MOST_NODES, largest
from tiltyard.fights.solver.graph import Blocks, Graph, Nodes, extent, run, span
from tiltyard.fights.transitions.index import Longs

FEW_NODES = 150  # in a block that is quicker eliminated in any order than put in a good one
WORD, ONE = 64, np.uint64(1)


class Pattern(NamedTuple):
    """Which nodes of a block lead to which, as bit sets. A node is known by its place in the block."""

    bits: NDArray[np.uint64]  # by set: first each node's targets, and then each node's sources
    counts: Longs  # by set: its members
    left: Nodes  # first the nodes that have been taken, in order, and then the rest


def room_to_order(blocks: Blocks) -> Pattern:
    size = min(largest(blocks), MOST_NODES)
    bits = np.empty(2 * size * (size // WORD + 1), np.uint64)
    return Pattern(bits, np.empty(2 * size, np.int64), np.empty(size, np.uint32))


def ordered(graph: Graph, blocks: Blocks) -> Blocks:
    """The same blocks, with the nodes of each reordered in place."""
    if largest(blocks) > FEW_NODES:
        run(graph, lambda: _order_all(graph, blocks, room_to_order(blocks)))
    return blocks


@kernel
def _order_all(graph: Graph, blocks: Blocks, pattern: Pattern) -> None:
    for block in range(len(blocks.closed)):
        low, size = extent(blocks, block)
        order(graph, blocks, low, size, pattern)


@kernel
def order(graph: Graph, blocks: Blocks, low: int, size: int, pattern: Pattern) -> None:
    """Reorder the block at `low`, if its size makes that worth while."""
    if not FEW_NODES < size <= MOST_NODES or graph.stop[0]:
        return
    _read(graph, blocks, low, size, pattern)
    left, counts = pattern.left, pattern.counts
    for taken in range(size):
        best, fewest = taken, size * size
        for at in range(taken, size):
            node = left[np.uint64(at)]
            pairs = counts[node] * counts[np.uint64(size + node)]
            if pairs < fewest:
                best, fewest = at, pairs
        left[taken], left[best] = left[best], left[taken]
        _bypass(pattern, np.int64(left[taken]), size, size * 0, size)
        _bypass(pattern, np.int64(left[taken]), size * 0, size, size)
    for i in range(size):
        left[i] = blocks.order[low + left[i]]
    for i in range(size):
        blocks.order[low + i], blocks.place[left[i]] = left[i], low + i


@inlined
def _read(graph: Graph, blocks: Blocks, low: int, size: int, pattern: Pattern) -> None:
    words = size // WORD + 1
    for word in range(2 * size * words):
        pattern.bits[word] = 0
    for i in range(size):
        pattern.left[i], pattern.counts[i], pattern.counts[size + i] = i, 0, 0
    for i in range(size):
        first, last, _ = span(graph, blocks.order[low + i])
        for edge in range(first, last):
            j = np.int64(blocks.place[graph.child[np.uint64(edge)]]) - low
            if j >= 0 and j != i and not pattern.bits[i * words + j // WORD] & _bit(j):
                pattern.bits[i * words + j // WORD] |= _bit(j)
                pattern.bits[(size + j) * words + i // WORD] |= _bit(i)
                pattern.counts[i] += 1
                pattern.counts[size + j] += 1


@kernel
def _bypass(pattern: Pattern, node: Any, neighbors: int, sets: int, size: int) -> None:
    """Give each of a node's neighbors on one side the node's own on the other, in place of the node.

    `neighbors` and `sets` are where those two kinds of set begin.
    """
    bits, words = pattern.bits, size // WORD + 1
    own = (sets + node) * words
    for word in range(words):
        members = bits[(neighbors + node) * words + word]
        while members:
            other = word * WORD + _count(~members & (members - ONE))
            members &= members - ONE
            begin, count = (sets + other) * words, 0
            bits[begin + other // WORD] |= _bit(other)  # so that its edge to itself is never new
            for each in range(words):
                new = bits[np.uint64(own + each)] & ~bits[np.uint64(begin + each)]
                if new:
                    bits[np.uint64(begin + each)] |= new
                    count += _count(new)
            bits[begin + other // WORD] &= ~_bit(other)
            bits[begin + node // WORD] &= ~_bit(node)
            pattern.counts[sets + other] += count - 1


@inlined
def _bit(node: Any) -> Any:
    """A node's bit within its word."""
    return ONE << np.uint64(node % WORD)


@inlined
def _count(bits: Any) -> Any:
    """How many bits are set. The compiler makes one instruction of this loop."""
    count = 0
    while bits:
        bits &= bits - ONE
        count += 1
    return count
