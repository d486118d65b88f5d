"""What the network sees of a position and of an option.

A **feature** is a hash of what a value is (a track of some kind of fighter, a working value, the option
itself) and of its amount. Like fighters share their features, and none is written for any one game.
"""

import zlib
from typing import Any, NamedTuple

import numpy as np

from tiltyard.fights.compiled import GAMMA, inlined, kernel
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import layout as f
from tiltyard.fights.machine.assembly import Assembly
from tiltyard.fights.machine.expressions import FIGHTER, FIGHTERS, LIST, VALUE
from tiltyard.fights.machine.host import UNSET
from tiltyard.fights.machine.kernel import Machine
from tiltyard.fights.machine.network import (
    FEATURES,
    ROW_BITS,
    Mind,
)
from tiltyard.fights.transitions.index import Floats, Longs

EXACT_UP_TO = 6  # a greater number is shared between the two nearest of 6, 8, 12, 16, 24 and so on


class Senses(NamedTuple):
    """What the network sees of one program. A row of `values` is an address, its kind and its key."""

    values: Longs  # those at place p are values[bounds[p]:bounds[p + 1]]
    bounds: Longs
    keys: Longs  # by place: the key of its choice; odd if its options are fighters
    actors: Longs  # by place: the address that holds the fighter whose turn it is
    fields: Longs  # the offset of each track in a fighter's record; a pile's is negated
    sides: Longs
    shares: Floats  # by unit: how much each of its fighters counts


def senses_of(assembly: Assembly) -> Senses:
    """Keys come from the rules' own names, so a network serves every program of the same fight."""
    layout, asm, places = assembly.layout, assembly.asm, len(assembly.asm.lines)
    records = {"shared": [layout.shared], "side": layout.sides}
    whole = [
        (record + offset, LIST if record + offset in layout.state_lists else VALUE, _key(scope, name, side))
        for (scope, name), offset in layout.offsets.items()
        for side, record in enumerate(records.get(scope, ()))
        if (scope, name) in layout.changed
    ]
    whole += [
        (layout.sides[side] + f.STAND, VALUE, _key("stand", side))
        for side in range(2)
        if max(layout.field.sizes) > 1
    ]
    whole += [(layout.fight, VALUE, _key("fight"))] * bool(layout.field.rests)
    values, keys, actors = (
        [list[tuple[int, int, int]]() for _ in range(places)],
        np.zeros(places, np.int64),
        np.zeros(places, np.int64),
    )
    for place, choice in assembly.upkeep.choices.items():
        live = [
            (address, kind, _key(name))
            for name, (address, kind) in choice.values.items()
            if address in assembly.live[place]
        ]
        values[place] = [
            *whole,
            *(each for each in live if each[1] != FIGHTERS and each[0] not in asm.lines[place].operands),
        ]
        keys[place], actors[place] = 2 * _key(choice.line.at) + choice.offers_fighters, choice.me
    piles = {
        each - layout.fighters[0]
        for each in layout.state_lists
        if layout.fighter_at(each) == layout.fighters[0]
    }
    kept = [
        each
        for each in layout.changing_offsets()
        if each in (f.RANK, f.FOUGHT) or (layout.fighters[0] + each in layout.state and each >= f.FIELDS)
    ]
    fields = [*kept, *(-each for each in piles), *[f.HEALTH] * (len(assembly.upkeep.judged) != 1)]
    shares = [min(1, 3 / unit.count) for unit in layout.field.units]
    flat = np.array([each for own in values for row in own for each in row], np.int64)
    bounds = 3 * np.cumsum([0, *map(len, values)], dtype=np.int64)
    return Senses(
        flat,
        bounds,
        keys,
        actors,
        np.array(fields, np.int64),
        np.array(layout.sides, np.int64),
        np.array(shares, float),
    )


def _key(*names: object) -> int:
    return zlib.crc32(repr(names).encode())


@inlined
def _joined(key: Any, part: Any) -> Any:
    return np.int64((np.uint64(key) + np.uint64(part) + np.uint64(1)) * GAMMA >> np.uint64(1))


@inlined
def _add(mind: Mind, key: Any, amount: float) -> None:
    count = mind.counts[FEATURES]
    if count < len(mind.rows):
        row = np.int64(np.uint64(key) * GAMMA >> np.uint64(64 - ROW_BITS))
        mind.rows[count], mind.amounts[count], mind.counts[FEATURES] = row, amount, count + 1


@kernel
def _add_number(mind: Mind, key: Any, value: int, amount: float) -> None:
    """A number has a feature for itself or its neighbors, and one that grows with it. 0 has none."""
    size, sign = abs(value), 1 if value > 0 else -1
    if size == 0:
        return
    if size == 1 or value >= UNSET:
        _add(mind, _joined(key, value), amount)
        return
    low, high = size, size
    if size > EXACT_UP_TO:
        low, high = EXACT_UP_TO, 8
        while high <= size:
            low, high = high, 2 * low
        _add(mind, _joined(key, sign * high), amount * (size - low) / (high - low))
    _add(mind, _joined(key, sign * low), amount * ((high - size) / (high - low) if high > low else 1.0))
    _add(mind, _joined(key, 0), amount * sign * (size / 4 if size < 4 else np.log(size) / np.log(4.0)))


@kernel
def _add_fighter(mind: Mind, memory: Longs, fields: Longs, key: Any, fighter: int, amount: float) -> None:
    key = _joined(key, memory[fighter + f.UNIT])
    _add(mind, _joined(key, memory[fighter + f.STATE] - 9), amount)
    for offset in fields if memory[fighter + f.STATE] < f.OUT else fields[:0]:
        value = memory[fighter + abs(offset)]
        _add_number(mind, _joined(key, offset), value, amount)
        for place in range(1, 1 + (value if offset < 0 else 0)):
            _add(mind, _joined(key, memory[fighter - offset + place]), amount * 2 / value)


@kernel
def add_position(mind: Mind, memory: Longs, senses: Senses, place: int, side: int) -> None:
    _add(mind, _joined(senses.keys[place], side), 1.0)
    for own in senses.sides:
        for fighter in range(memory[own + k.LOW], memory[own + k.HIGH], memory[k.STRIDE]):
            _add_fighter(
                mind, memory, senses.fields, np.int64(0), fighter, senses.shares[memory[fighter + f.UNIT]]
            )
    actor = memory[senses.actors[place]]
    if memory[memory[actor + f.SIDE] + k.HIGH] - memory[memory[actor + f.SIDE] + k.LOW] > memory[k.STRIDE]:
        _add_fighter(mind, memory, senses.fields, np.int64(1), actor, 1.0)
        _add_number(mind, np.int64(2), memory[actor + f.NUMBER] + 1, 1.0)
    for row in range(senses.bounds[place], senses.bounds[place + 1], 3):
        address, kind, key = senses.values[row], senses.values[row + 1], senses.values[row + 2]
        value = memory[address]
        if kind == FIGHTER and 0 < value < UNSET and value != actor:
            _add_fighter(mind, memory, senses.fields, key, value, 1.0)
        elif kind != FIGHTER:
            _add_number(mind, _joined(key, side), value, 1.0)
        for item in range(1, 1 + (value if kind == LIST and value < UNSET else 0)):
            _add_number(mind, _joined(key, -min(item, 4)), memory[address + item], min(1.0, 4 / value))


@kernel
def _add_option(mind: Mind, machine: Machine, senses: Senses, pc: int, option: int) -> None:
    code, memory, place = machine.code, machine.memory, pc // k.WIDTH
    value, key = memory[code[pc + 2] + 1 + option], _joined(senses.keys[place], memory[code[pc + 3]] + 2)
    if senses.keys[place] % 2 == 0:
        _add_number(mind, key, value, 1.0)
        _add(mind, _joined(key, -1 << 40), 1.0 * (value == 0))
        return
    actor = memory[senses.actors[place]]
    _add_fighter(mind, memory, senses.fields, key, value, 1.0)
    _add(mind, _joined(key, -1 if value == actor else -2 if option == 0 else -3), 1.0)
    for offset in senses.fields:  # how it stands to the chooser: a distance, say
        if offset > 0 and abs(memory[value + offset]) < UNSET and abs(memory[actor + offset]) < UNSET:
            _add_number(
                mind, _joined(key, offset << 20), memory[value + offset] - memory[actor + offset], 0.5
            )


@inlined
def add_options(mind: Mind, machine: Machine, senses: Senses, ours: Any, theirs: Any) -> None:
    """One option; or in a secret choice, one of each side's, and the pair."""
    code, memory, pc = machine.code, machine.memory, machine.memory[k.PC]
    _add_option(mind, machine, senses, pc, ours)
    if code[pc] == k.SECRET:
        _add_option(mind, machine, senses, pc + k.WIDTH, theirs)
        pair = _joined(
            _joined(memory[code[pc + 3]], memory[code[pc + 2] + 1 + ours]),
            memory[code[pc + k.WIDTH + 2] + 1 + theirs],
        )
        _add(mind, _joined(senses.keys[pc // k.WIDTH], pair), 1.0)
