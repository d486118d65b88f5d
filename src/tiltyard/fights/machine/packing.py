"""Packing a position of the machine into a few bytes, so that millions can be kept and compared.

A **position** is all that the rest of a fight depends on: the next instruction, the fight's state, and the
registers that may yet be read. Each value is written as a zigzag varint, as in Protocol Buffers.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.compiled import inlined, kernel, mix
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine.assembly import Assembly
from tiltyard.fights.machine.host import UNSET
from tiltyard.fights.machine.kernel import at
from tiltyard.fights.transitions.index import Longs

MOST_BYTES = 10  # of a varint of 64 bits


class Cells(NamedTuple):
    """The addresses whose values make up a position. The address of a list is negated."""

    state: Longs  # tracks and the like, which are part of every position
    live: Longs  # registers: those at instruction i are live[bounds[i]:bounds[i + 1]]
    bounds: Longs
    most_bytes: int  # that a packed position can take


def cells_of(assembly: Assembly) -> Cells:
    """Which cells make up a position, at each instruction of a program."""
    layout, lists = assembly.layout, assembly.asm.lists
    live = [
        [-each if each in lists else each for each in assembly.live.get(place, ())]
        for place in range(len(assembly.asm.lines))
    ]
    state = [*layout.state, *(-each for each in layout.state_lists)]
    with_most_lists = max(live, key=lambda own: sum(each < 0 for each in own))
    longest = sum(1 if each > 0 else 1 + k.LIST_ROOM for each in (*state, *with_most_lists))
    return Cells(
        np.array(state, np.int64),
        np.array([each for own in live for each in own], np.int64),
        np.cumsum([0, *map(len, live)], dtype=np.int64),
        MOST_BYTES * (longest + max(map(len, live)) + 1),
    )


@inlined
def _put(packed: NDArray[np.uint8], end: Any, value: Any) -> Any:
    """Write a value at `end`, and give the new end. Its lowest bit is set for a word or another object."""
    bits = (value - UNSET) << 1 | 1 if value >= UNSET else ((value << 1) ^ (value >> 63)) << 1
    while bits >= 128:
        packed[np.uint64(end)], end, bits = bits & 127 | 128, end + 1, bits >> 7
    packed[np.uint64(end)] = bits
    return end + 1


@inlined
def _take(packed: NDArray[np.uint8], end: Any) -> tuple[Any, Any]:
    """The value that `_put` wrote at `end`, and where the next begins."""
    bits, shift = np.int64(at(packed, end) & 127), 7
    while at(packed, end) >= 128:
        end += 1
        bits, shift = bits | np.int64(at(packed, end) & 127) << shift, shift + 7
    return (bits >> 1) + UNSET if bits & 1 else (bits >> 2) ^ -(bits >> 1 & 1), end + 1


@kernel
def pack(memory: Longs, cells: Cells, packed: NDArray[np.uint8], end: Any) -> Any:
    """Write the position that `memory` holds into `packed`, from `end` on. Gives the new end."""
    place, end = memory[k.PC] // k.WIDTH, _put(packed, end, memory[k.PC])
    for addresses in (cells.state, cells.live[cells.bounds[place] : cells.bounds[place + 1]]):
        for address in addresses:
            value = at(memory, abs(address))
            end = _put(packed, end, value)
            for item in range(1, 1 + (value if address < 0 and value < UNSET else 0)):
                end = _put(packed, end, at(memory, item - address))
    return end


@inlined
def unpack(memory: Longs, cells: Cells, packed: NDArray[np.uint8], end: Any) -> None:
    """Put into `memory` the position that begins at `end` in `packed`."""
    memory[k.PC], end = _take(packed, end)
    place = memory[k.PC] // k.WIDTH
    for addresses in (cells.state, cells.live[cells.bounds[place] : cells.bounds[place + 1]]):
        for address in addresses:
            value, end = _take(packed, end)
            memory[np.uint64(abs(address))] = value
            for item in range(1, 1 + (value if address < 0 and value < UNSET else 0)):
                memory[np.uint64(item - address)], end = _take(packed, end)


@inlined
def hash_of(packed: NDArray[np.uint8], begin: Any, end: Any) -> Any:
    """A 64-bit hash of packed[begin:end]."""
    bits = np.uint64(0)
    for place in range(begin, end):
        bits = (bits + np.uint64(at(packed, place)) + np.uint64(1)) * np.uint64(0x100000001B3)
    return mix(bits)
