"""What the network sees of a position and of an option.

A **feature** is a hash of what a value is (a track of some kind of fighter, a working value, the option
itself) and of its amount. Like fighters share their features, and none is written for any one game. Words
and rows go by their names, so a network does not depend on the order in which the rules list them.

The hash picks a row of the network's weights (feature hashing). A **key** is the part of the hash that says
what a value is, and a program's **senses** list the values to look at when it stops at each choice.
"""

import zlib
from typing import Any, NamedTuple

import numpy as np

from tiltyard.fights.compiled import GAMMA, inlined, kernel
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import layout as f
from tiltyard.fights.machine.assembly import Assembly
from tiltyard.fights.machine.expressions import FIGHTER, FIGHTERS, LIST, VALUE
from tiltyard.fights.machine.host import OBJECTS, UNSET
from tiltyard.fights.machine.kernel import Machine
from tiltyard.fights.machine.network import ROW_BITS, Mind, Weights
from tiltyard.fights.transitions.index import Floats, Longs
from tiltyard.rules.chances import spell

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
    healths: Floats  # by unit: a fighter's health at the start
    names: Longs  # by the number of a word or a row: the key of its name


def senses_of(assembly: Assembly) -> Senses:
    """A program's senses. Keys come from the rules' names, so a network serves every program of a fight."""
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
    healths = [max(1, unit.entrant.health(unit.entrant.start)) for unit in layout.field.units]
    return Senses(
        flat,
        bounds,
        keys,
        actors,
        np.array(fields, np.int64),
        np.array(layout.sides, np.int64),
        np.array(shares, float),
        np.array(healths, float),
        np.array([_key(spell(each)) for each in assembly.host.objects], np.int64),
    )


def _key(*names: object) -> int:
    return zlib.crc32(repr(names).encode())


@inlined
def _joined(key: Any, part: Any) -> Any:
    return np.int64((np.uint64(key) + np.uint64(part) + np.uint64(1)) * GAMMA >> np.uint64(1))


@inlined
def _named(names: Longs, value: Any) -> Any:
    """A number as it is, and a word or a row by its name."""
    return OBJECTS + k.at(names, value - OBJECTS) if 0 <= value - OBJECTS < len(names) else value


@inlined
def _add(rows: Longs, amounts: Weights, key: Any, amount: float) -> None:
    count = np.uint64(rows[0])
    if rows[0] < len(rows):
        rows[count], amounts[count] = np.uint64(key) * GAMMA >> np.uint64(64 - ROW_BITS), amount
        rows[0] += 1


@kernel
def _add_number(rows: Longs, amounts: Weights, key: Any, value: int, amount: float) -> None:
    """A number has a feature for itself or its neighbors, and one that grows with it. 0 has none."""
    size, sign = abs(value), 1 if value > 0 else -1
    if size == 0:
        return
    if size == 1 or value >= UNSET:
        _add(rows, amounts, _joined(key, value), amount)
        return
    low, share = size, 0.0
    if size > EXACT_UP_TO:
        low, high = EXACT_UP_TO, 8
        while high <= size:
            low, high = high, 2 * low
        share = (size - low) / (high - low)
        _add(rows, amounts, _joined(key, sign * high), amount * share)
    _add(rows, amounts, _joined(key, sign * low), amount * (1 - share))
    _add(rows, amounts, _joined(key, 0), amount * sign * (size / 4 if size < 4 else np.log2(size) / 2))


@inlined
def _add_fighter(mind: Mind, memory: Longs, senses: Senses, key: Any, fighter: Any, amount: float) -> None:
    rows, amounts, key = mind.rows, mind.amounts, _joined(key, memory[fighter + f.UNIT])
    _add(rows, amounts, _joined(key, memory[fighter + f.STATE] - 9), amount)
    if memory[fighter + f.STATE] >= f.OUT:
        return
    for offset in senses.fields:
        value = k.at(memory, fighter + abs(offset))
        if value != 0:
            _add_number(rows, amounts, _joined(key, offset), _named(senses.names, value), amount)
        for place in range(1, 1 + (value if offset < 0 else 0)):
            card = _named(senses.names, memory[fighter - offset + place])
            _add(rows, amounts, _joined(key, card), amount * 2 / value)


@inlined
def add_position(mind: Mind, memory: Longs, senses: Senses, place: Any, side: Any) -> None:
    """Add to the mind the features of every fighter, of the one who acts, and of the working values."""
    rows, amounts, names = mind.rows, mind.amounts, senses.names
    _add(rows, amounts, _joined(senses.keys[place], side), 1.0)
    for own in senses.sides:
        for fighter in range(memory[own + k.LOW], memory[own + k.HIGH], memory[k.STRIDE]):
            _add_fighter(mind, memory, senses, np.int64(0), fighter, senses.shares[memory[fighter + f.UNIT]])
    actor = memory[senses.actors[place]]
    if memory[memory[actor + f.SIDE] + k.HIGH] - memory[memory[actor + f.SIDE] + k.LOW] > memory[k.STRIDE]:
        _add_fighter(mind, memory, senses, np.int64(1), actor, 1.0)
        _add_number(rows, amounts, np.int64(2), memory[actor + f.NUMBER] + 1, 1.0)
    for row in range(senses.bounds[place], senses.bounds[place + 1], 3):
        address, kind, key = senses.values[row], senses.values[row + 1], senses.values[row + 2]
        value = memory[address]
        if kind == FIGHTER and 0 < value < UNSET and value != actor:
            _add_fighter(mind, memory, senses, key, value, 1.0)
        elif kind != FIGHTER:
            _add_number(rows, amounts, _joined(key, side), _named(names, value), 1.0)
        for at in range(1, 1 + (value if kind == LIST and value < UNSET else 0)):
            item = _named(names, memory[address + at])
            _add_number(rows, amounts, _joined(key, -min(at, 4)), item, min(1.0, 4 / value))


@inlined
def signature(machine: Machine, senses: Senses, option: Any) -> Any:
    """A hash of all that is seen of an option. It is the same for like fighters in the same condition."""
    memory, pc = machine.memory, machine.memory[k.PC]
    value = memory[machine.code[pc + 2] + 1 + option]
    if senses.keys[pc // k.WIDTH] % 2 == 0:
        return _named(senses.names, value)
    is_actor = value == memory[senses.actors[pc // k.WIDTH]]
    found = _joined(_joined(memory[value + f.UNIT], 0), 2 * memory[value + f.STATE] + is_actor)
    for offset in senses.fields:
        for place in range(1 + (memory[value - offset] if offset < 0 else 0)):
            found = _joined(found, _named(senses.names, k.at(memory, value + abs(offset) + place)))
    return found


@inlined
def _add_option(mind: Mind, machine: Machine, senses: Senses, pc: Any, option: Any) -> None:
    code, memory, place, rows, amounts = machine.code, machine.memory, pc // k.WIDTH, mind.rows, mind.amounts
    value, key = memory[code[pc + 2] + 1 + option], _joined(senses.keys[place], memory[code[pc + 3]] + 2)
    if senses.keys[place] % 2 == 0:
        _add_number(rows, amounts, key, _named(senses.names, value), 1.0)
        if value == 0:
            _add(rows, amounts, _joined(key, -1 << 40), 1.0)
        return
    actor = memory[senses.actors[place]]
    _add_fighter(mind, memory, senses, key, value, 1.0)
    _add(rows, amounts, _joined(key, -1 if value == actor else -2 if option == 0 else -3), 1.0)
    for offset in senses.fields:  # how it stands to the chooser: a distance, say
        if offset > 0 and abs(memory[value + offset]) < UNSET and abs(memory[actor + offset]) < UNSET:
            gap = memory[value + offset] - memory[actor + offset]
            _add_number(rows, amounts, _joined(key, offset << 20), gap, 0.5)


@kernel
def add_options(mind: Mind, machine: Machine, senses: Senses, ours: int, theirs: int) -> None:
    """Add the features of one option; or in a secret choice, of one of each side's, and of the pair."""
    code, memory, pc = machine.code, machine.memory, machine.memory[k.PC]
    pair = memory[code[pc + 3]]
    for turn in range(2 if code[pc] == k.SECRET else 1):
        at, option = pc + turn * k.WIDTH, theirs if turn else ours
        _add_option(mind, machine, senses, at, option)
        pair = _joined(pair, _named(senses.names, memory[code[at + 2] + 1 + option]))
    if code[pc] == k.SECRET:
        _add(mind.rows, mind.amounts, _joined(senses.keys[pc // k.WIDTH], pair), 1.0)


@inlined
def health_share(memory: Longs, senses: Senses, side: Any) -> float:
    """How much of its health a side's standing fighters have, from 0 to 1."""
    left, whole, own = 0.0, 0.0, senses.sides[side]
    for fighter in range(memory[own + k.LOW], memory[own + k.HIGH], memory[k.STRIDE]):
        full = senses.healths[memory[fighter + f.UNIT]]
        left += min(max(memory[fighter + f.HEALTH], 0), full) * (memory[fighter + f.STATE] == f.STANDING)
        whole += full
    return left / whole
