"""The rows of a duel, each of which concerns one fighter.

At any moment one fighter is active, at one of its rows, while the other is held in some condition. An edge
leads to another of the active fighter's rows, or through a gate: the active fighter is now held, and hands
the other a token, which picks that fighter's row.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.transitions.index import Flags, Floats, Ints, Longs
from tiltyard.fights.transitions.outcome_trees import CHANCE


class Rows(NamedTuple):
    """Row r's edges are start[r]:start[r + 1]. A child below 0 is the gate ~(token * len(entry) + held)."""

    start: Longs
    child: Ints
    weight: Floats
    decider: Ints  # CHANCE, A or B
    entry: Ints  # by held condition and token: the row that its fighter goes to


class Legend(NamedTuple):
    """What each row stands for. A's rows come first. Values are catalog numbers."""

    side: Ints  # the active fighter
    mark: Ints  # of its link, if it is where the link begins
    link: Ints
    message: Ints  # at an ending, its name
    shared: Ints
    condition: Ints
    node: Ints  # in the outcome trees
    width: Longs  # the most held conditions that the row can meet

    def only(self, rows: Any) -> "Legend":
        return Legend(*(column[rows] for column in self))


class Held(NamedTuple):
    """The conditions in which a fighter can be held. A's come first."""

    side: Ints
    condition: Ints
    status: Ints  # its health, or the complement of its ending


def ranges(starts: Longs, lengths: NDArray[np.integer]) -> tuple[Longs, Longs]:
    """Several ranges end to end: which range each element is of, and the element."""
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(lengths) + lengths)[owner]


class _Absorbed(NamedTuple):
    """Row r's new edges are first[r]:last[r]."""

    first: Longs
    last: Longs
    child: Ints
    weight: Floats


def absorb(rows: Rows, kept: Flags, key: Any) -> tuple[Rows, Longs, Ints]:
    """Replace each edge to a row that is not kept by that row's edges, and merge like chances.

    An option that leads to several places keeps its row too. Gives the kept rows in the order of `key`, which
    these were, and each old row's new number.
    """
    room, stack = 2 * len(rows.child), np.empty(len(rows.child) + 1, np.int32)
    while True:
        first, last = np.full((2, len(kept)), -1, np.int64)
        found = _Absorbed(first, last, np.empty(room, np.int32), np.empty(room))
        if _absorb(rows, kept, found, np.full(len(kept) + rows.entry.size, -1, np.int32), stack):
            break
        room *= 4
    order = np.flatnonzero(kept)
    order = order[np.argsort(key[order], kind="stable")]
    number = np.full(len(kept) + 1, -1, np.int32)  # an entry of -1 stays so
    number[order] = np.arange(len(order))
    degree = (found.last - found.first)[order]
    _, edges = ranges(found.first[order], degree)
    child = found.child[edges]
    child = np.where(child >= 0, number[np.maximum(child, 0)], child)
    start = np.append(0, np.cumsum(degree))
    return Rows(start, child, found.weight[edges], rows.decider[order], number[rows.entry]), order, number


@kernel
def _absorb(rows: Rows, kept: Flags, found: _Absorbed, slot: Ints, stack: Ints) -> bool:
    """Depth first, so that a row is done before those that lead to it. False if it runs out of room."""
    used = 0
    for root in range(len(kept)):
        depth, stack[0] = 0, root
        while depth >= 0:
            row, before = stack[depth], depth
            if found.first[row] < 0:
                for edge in range(rows.start[row], rows.start[row + 1]):
                    via = rows.child[edge]
                    if via >= 0 and not kept[via] and found.first[via] < 0:
                        depth += 1
                        stack[depth] = via
                if depth > before:
                    continue
                found.first[row], used = used, _absorb_row(rows, kept, found, slot, row, used)
                found.last[row] = used
                if used < 0:
                    return False
            depth -= 1
    return True


@inlined
def _absorb_row(rows: Rows, kept: Flags, found: _Absorbed, slot: Ints, row: int, used: int) -> int:
    """`slot` is where each child last stood. A gate indexes it from the end."""
    begins, merges = used, rows.decider[row] == CHANCE
    for edge in range(rows.start[row], rows.start[row + 1]):
        via = rows.child[edge]
        if via >= 0 and not merges and found.last[via] - found.first[via] > 1:
            kept[via] = True
        absorbed = via >= 0 and not kept[via]
        first, last = (found.first[via], found.last[via]) if absorbed else (0, 1)
        if used + last - first > len(found.child):
            return -1
        for inner in range(first, last):
            to = found.child[inner] if absorbed else via
            share = rows.weight[edge] * found.weight[inner] if absorbed else rows.weight[edge]
            if merges and slot[to] >= begins:
                found.weight[slot[to]] += share
            else:
                slot[to], found.child[used], found.weight[used] = used, to, share
                used += 1
    return used
