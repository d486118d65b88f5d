"""The rows of a duel, each of which concerns one fighter.

At any moment one fighter is active, at one of its rows, while the other is held in some condition. An edge
leads to another of the active fighter's rows, or through a gate: the active fighter is now held, and hands
the other a token (its turn, an intent to face, or a harm to recoil from), which picks that fighter's row.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.transitions.outcome_trees import CHANCE, Floats, Ints, Longs

INNER, TURN, ATTACK, LANDED, RECOIL, OUT, ABSORBED = range(7)  # what begins at a row


class Rows(NamedTuple):
    """Row r's edges are start[r]:start[r + 1]. A child below 0 is the gate ~(token * len(entry) + held)."""

    start: Longs
    child: Ints
    weight: Floats
    decider: Ints  # CHANCE, A or B
    entry: Ints  # by held condition and token: the row that its fighter goes to


class Legend(NamedTuple):
    """What rows and held conditions stand for."""

    side: Ints  # by row: the active fighter
    mark: Ints
    condition: Ints
    node: Ints  # in the forest
    width: Longs  # the most held conditions that the row can meet
    held: Ints  # by held condition: its catalog number
    held_side: Ints
    held_out: NDArray[np.bool_]


def ranges(starts: Longs, lengths: NDArray[np.integer]) -> tuple[Longs, Longs]:
    """Several ranges end to end: which range each element is of, and the element."""
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(lengths) + lengths)[owner]


def absorb(
    start: Longs, child: Ints, weight: Floats, decider: Ints, renumbered: Ints, gates: int
) -> tuple[Longs, Ints, Floats]:
    """Replace each edge to a row numbered -1 by that row's edges, merge like chances, and drop those rows.

    An absorbed row comes before any row that leads to it.
    """
    room, ends = 2 * len(child), np.zeros_like(start)
    while True:
        children, weights = np.empty(room, np.int32), np.empty(room)
        slot = np.full(len(renumbered) + gates, -1, np.int64)
        if _absorb(start, child, weight, decider, renumbered, ends, children, weights, slot):
            break
        room *= 4
    ends = ends[: np.count_nonzero(renumbered >= 0) + 1]
    return ends.copy(), children[: ends[-1]].copy(), weights[: ends[-1]].copy()


@kernel
def _absorb(
    start: Longs,
    child: Ints,
    weight: Floats,
    decider: Ints,
    renumbered: Ints,
    ends: Longs,
    children: Ints,
    weights: Floats,
    slot: Longs,  # where each child last stood; a gate indexes from the end
) -> bool:
    """False if it runs out of room."""
    used = 0
    for row in range(len(renumbered)):
        begins, merges = used, decider[row] == CHANCE
        for edge in range(start[row], start[row + 1]):
            via = child[edge]
            absorbed = via >= 0 and renumbered[via] < 0
            first, last = (ends[via], ends[via + 1]) if absorbed else (0, 1)
            if used + last - first > len(children):
                return False
            for inner in range(first, last):
                to = children[inner] if absorbed else (via if via < 0 else renumbered[via])
                share = weight[edge] * weights[inner] if absorbed else weight[edge]
                if merges and slot[to] >= begins:
                    weights[slot[to]] += share
                else:
                    slot[to], children[used], weights[used] = used, to, share
                    used += 1
        ends[row + 1] = used
    _close_up(renumbered, ends, children, weights)
    return True


@inlined
def _close_up(renumbered: Ints, ends: Longs, children: Ints, weights: Floats) -> None:
    """Move the rows that are kept down over those that are not."""
    used = first = 0
    for row in range(len(renumbered)):
        last = ends[row + 1]
        if renumbered[row] >= 0:
            for edge in range(first, last):
                children[used], weights[used] = children[edge], weights[edge]
                used += 1
            ends[renumbered[row] + 1] = used
        first = last
