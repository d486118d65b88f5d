"""A hash table for compiled code, with open addressing and linear probing.

It numbers keys of five integers in the order in which they are added.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.compiled import GAMMA, inlined, kernel

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

WIDTH = 8  # of an entry: its key, then three columns for its user, which begin as -1


class Index(NamedTuple):
    entries: Ints
    slots: Ints  # an entry's number plus 1, or 0; at least half are empty
    size: Longs  # how many entries it has, as its one element


def new_index(room: int = 1024) -> Index:
    room = 1 << (room - 1).bit_length()
    return Index(np.empty((room, WIDTH), np.int32), np.zeros(2 * room, np.int32), np.zeros(1, np.int64))


def entries_of(index: Index) -> Ints:
    return index.entries[: index.size[0]]


def with_room(index: Index, more: int) -> Index:
    """The same entries, with room for more."""
    count = int(index.size[0])
    if count + more <= len(index.entries):
        return index
    larger = new_index(max(count + more, count * (4 if count < 100_000 else 2)))
    store(larger, entries_of(index))
    return larger


@kernel
def store(index: Index, entries: Ints) -> None:
    for each in entries:
        number = add(index, each[0], each[1], each[2], each[3], each[4])
        for column in range(5, WIDTH):
            index.entries[number, column] = each[column]


@inlined
def room_in(index: Index) -> int:
    return len(index.entries) - index.size[0]  # type: ignore[no-any-return]


@inlined
def _slot(index: Index, a: Any, b: Any, c: Any, d: Any, e: Any) -> int:
    """Where a key is, or where it would go."""
    bits = np.uint64(a + (b << 32) + c * 0x9E3779B1 + d * 0x85EBCA77C2B + e * 0xC2B2AE3D27D4EB) * GAMMA
    mask, entries = np.uint64(len(index.slots) - 1), index.entries
    slot = ((bits ^ (bits >> np.uint64(32))) * GAMMA >> np.uint64(32)) & mask
    while index.slots[slot]:
        at = np.uint64(index.slots[slot] - 1)
        if (
            (entries[at, 0] ^ a)
            | (entries[at, 1] ^ b)
            | (entries[at, 2] ^ c)
            | (entries[at, 3] ^ d)
            | (entries[at, 4] ^ e)
        ) == 0:
            break
        slot = (slot + np.uint64(1)) & mask
    return slot  # type: ignore[return-value]


@inlined
def find(index: Index, a: Any, b: Any, c: Any, d: Any, e: Any) -> int:
    """The key's number, or -1."""
    return int(index.slots[_slot(index, np.int64(a), np.int64(b), np.int64(c), np.int64(d), np.int64(e))]) - 1


@inlined
def add(index: Index, a: Any, b: Any, c: Any, d: Any, e: Any) -> int:
    """The key's number. There must be room, in case it is new."""
    return _add(index, np.int64(a), np.int64(b), np.int64(c), np.int64(d), np.int64(e))


@inlined
def _add(index: Index, a: Any, b: Any, c: Any, d: Any, e: Any) -> int:
    """Compiled once, whatever the types that `add` is called with."""
    slot = _slot(index, a, b, c, d, e)
    if not index.slots[slot]:
        entries, at = index.entries, index.size[0]
        entries[at, 0], entries[at, 1], entries[at, 2], entries[at, 3], entries[at, 4] = a, b, c, d, e
        entries[at, 5] = entries[at, 6] = entries[at, 7] = -1
        index.size[0] = index.slots[slot] = at + 1
    return int(index.slots[slot]) - 1
