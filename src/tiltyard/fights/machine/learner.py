"""Good play, learned by self-play, for fights with too many positions to list.

A small neural network gives A's expected score after each option of a choice. Its inputs are **features**: a
hash of what a value is (a track of some kind of fighter, a working value, the option itself) and of its
amount. Like fighters share their features, and nothing is written for any one game. The network is fitted to
the λ-returns of its own fights (Peng's Q(λ)), with Adagrad. At a secret choice it gives a matrix, whose
equilibrium is the mix to play (Littman's minimax-Q).
"""

import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.compiled import GAMMA, inlined, kernel
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import layout as f
from tiltyard.fights.machine import matrix_games
from tiltyard.fights.machine.assembly import Assembly
from tiltyard.fights.machine.expressions import FIGHTER, FIGHTERS, LIST, VALUE
from tiltyard.fights.machine.host import UNSET
from tiltyard.fights.machine.kernel import Machine
from tiltyard.fights.transitions.index import Floats, Longs

Weights = NDArray[np.float32]

HIDDEN = 32
ROW_BITS = 14  # a feature's hash picks one of 2**14 rows of weights
EXACT_UP_TO = 6  # a greater number is shared between the two nearest of 6, 8, 12, 16, 24 and so on
LEAK = 0.1  # the slope of a hidden unit below 0
MOST_FEATURES = 1 << 18  # of one fight, after which the rest of it teaches nothing
MOST_DECISIONS = 1 << 12  # likewise
MOST_CELLS = 1 << 12  # of a secret choice's matrix; further options are not considered
FEATURES, DECISIONS, WORK = range(3)  # a mind's counts
RATE, EXPLORING, LAMBDA, IS_PLAIN = range(
    4
)  # its settings. IS_PLAIN + side: that side takes the first option


class Senses(NamedTuple):
    """What the network sees of one program. A row of `values` is an address, its kind and its key."""

    values: Longs  # those at place p are values[bounds[p]:bounds[p + 1]]
    bounds: Longs
    keys: Longs  # by place: the key of its choice; odd if its options are fighters
    actors: Longs  # by place: the address that holds the fighter whose turn it is
    fields: Longs  # the offset of each track in a fighter's record; a pile's is negated
    sides: Longs
    shares: Floats  # by unit: how much each of its fighters counts


class Network(NamedTuple):
    """Each row is a feature's. An option's features also have weights on the hidden units' outputs."""

    inputs: Weights
    outputs: Weights
    squares: Weights  # Adagrad's sums: for each row, of its inputs' and its outputs' gradients


class Mind(NamedTuple):
    """Room for one thread to think in, and its record of the fight in hand."""

    rows: Longs  # of features
    amounts: Weights
    decisions: Longs  # for each: where its features begin, where its option's do, and whether it explored
    worths: Floats  # for each: A's score with good play from there
    units: Weights  # the hidden units: before an option, with it, and their weights
    scores: Floats  # of the options in hand
    mixes: Floats
    room: Floats
    counts: Longs
    settings: Floats


def new_network(seed: int) -> Network:
    random, size = np.random.default_rng(seed), HIDDEN << ROW_BITS
    inputs, outputs = (random.standard_normal(size, np.float32) * np.float32(scale) for scale in (0.05, 0.02))
    outputs[:HIDDEN] = np.resize([0.2, -0.2], HIDDEN)
    return Network(inputs, outputs, np.zeros(2 << ROW_BITS, np.float32))


def new_mind(plain: tuple[bool, bool] = (False, False)) -> Mind:
    features = np.zeros(2 * MOST_FEATURES, np.int64), np.zeros(2 * MOST_FEATURES, np.float32)
    record = np.zeros(3 * MOST_DECISIONS + 3, np.int64), np.zeros(MOST_DECISIONS)
    matrix = np.zeros(MOST_CELLS), np.zeros(MOST_CELLS + 1), np.zeros(4 * MOST_CELLS + 8)
    return Mind(
        *features,
        *record,
        np.zeros(3 * HIDDEN, np.float32),
        *matrix,
        np.zeros(3, np.int64),
        np.array([0, 0, 0, *plain], float),
    )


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


# Features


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
def _add_position(mind: Mind, memory: Longs, senses: Senses, place: int, side: int) -> None:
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


# The network


@inlined
def _sum_rows(mind: Mind, weights: Weights, begin: Any, end: Any, into: Any) -> None:
    units = mind.units[into : into + HIDDEN]
    for feature in range(begin, end):
        row, amount = weights[HIDDEN * mind.rows[feature] :], mind.amounts[feature]
        for unit in range(HIDDEN):
            units[unit] += amount * row[unit]


@kernel
def _take_in(mind: Mind, network: Network, begin: int, end: int) -> None:
    for unit in range(HIDDEN):
        mind.units[unit] = 0
    _sum_rows(mind, network.inputs, begin, end, 0)
    mind.counts[WORK] += end - begin


@kernel
def _score(mind: Mind, network: Network, begin: int, end: int) -> float:
    """A's score, given the position that was taken in and the option whose features lie between
    two places.
    """
    units = mind.units
    for unit in range(HIDDEN):
        units[HIDDEN + unit], units[2 * HIDDEN + unit] = units[unit], network.outputs[unit]
    _sum_rows(mind, network.inputs, begin, end, HIDDEN)
    _sum_rows(mind, network.outputs, begin, end, 2 * HIDDEN)
    total = units[2 * HIDDEN]  # the first unit is always 1
    for unit in range(1, HIDDEN):
        total += max(units[HIDDEN + unit], np.float32(LEAK) * units[HIDDEN + unit]) * units[2 * HIDDEN + unit]
    mind.counts[WORK] += 2 * (end - begin) + 4
    return float(1 / (1 + np.exp(-np.float64(total))))


@inlined
def _step(
    weights: Weights, squares: Weights, row: Any, gradient: Weights, amount: Any, size: Any, rate: Any
) -> None:
    squares[0] += amount * amount * size
    own, step = weights[HIDDEN * row :], np.float32(rate * amount / np.sqrt(squares[0] + 0.1))
    for unit in range(HIDDEN):
        own[unit] -= step * gradient[unit]


@kernel
def _fit(mind: Mind, network: Network, begin: int, middle: int, end: int, target: float) -> None:
    """One step of gradient descent on the cross-entropy, for the position and the option with these
    features.
    """
    _take_in(mind, network, begin, middle)
    error, units, rate = (
        np.float32(_score(mind, network, middle, end) - target),
        mind.units,
        mind.settings[RATE],
    )
    to_inputs, to_outputs = units[2 * HIDDEN :], units[HIDDEN : 2 * HIDDEN]
    inputs_size, outputs_size = 0.0, 0.0
    for unit in range(HIDDEN):
        slope = np.float32(1 if to_outputs[unit] > 0 else LEAK)
        to_inputs[unit], to_outputs[unit] = (
            error * slope * to_inputs[unit],
            error * (slope * to_outputs[unit] if unit else 1),
        )
        inputs_size, outputs_size = inputs_size + to_inputs[unit] ** 2, outputs_size + to_outputs[unit] ** 2
    _step(network.outputs, network.squares[1:], 0, to_outputs, 1.0, outputs_size, rate)
    for feature in range(begin, end):
        row, amount = mind.rows[feature], mind.amounts[feature]
        _step(network.inputs, network.squares[2 * row :], row, to_inputs, amount, inputs_size, rate)
        if feature >= middle:
            _step(
                network.outputs, network.squares[2 * row + 1 :], row, to_outputs, amount, outputs_size, rate
            )
    mind.counts[WORK] += 2 * (end - begin)


@kernel
def learn(mind: Mind, network: Network, outcome: int) -> None:
    """Fit the network to the fight that has just ended, from its last decision back."""
    decisions, count = mind.decisions, mind.counts[DECISIONS]
    target = 1.0 if outcome == k.WIN else 0.0 if outcome == k.LOSE else 0.5
    is_cut_short = count == MOST_DECISIONS or mind.counts[FEATURES] >= MOST_FEATURES
    decisions[3 * count] = mind.counts[FEATURES]
    for at_ in range(count - 1, -1, -1):
        if not is_cut_short or at_ < count - 1:
            _fit(mind, network, decisions[3 * at_], decisions[3 * at_ + 1], decisions[3 * at_ + 3], target)
        kept = 0.0 if decisions[3 * at_ + 2] or (is_cut_short and at_ == count - 1) else mind.settings[LAMBDA]
        target = (1 - kept) * mind.worths[at_] + kept * target
    mind.counts[FEATURES] = mind.counts[DECISIONS] = 0


# Choosing


@inlined
def _add_options(mind: Mind, machine: Machine, senses: Senses, ours: Any, theirs: Any) -> None:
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


@inlined
def _drawn(mixes: Floats, count: Any, luck: Any) -> Any:
    left, found = luck * 2.0**-k.RANDOM_BITS, 0
    for option in range(count):
        if mixes[option] > 0 and left >= 0:
            left, found = left - mixes[option], option
    return found


@kernel
def weigh(mind: Mind, network: Network, machine: Machine, senses: Senses) -> tuple[int, int, float]:
    """Score the options at which the machine has stopped, and put the mix for each side in the mind.

    Gives how many options the first and the second side to pick have, and the first side's score.
    """
    code, memory, pc, begin = machine.code, machine.memory, machine.memory[k.PC], mind.counts[FEATURES]
    side = memory[code[pc + 3]]
    columns = (
        min(memory[code[pc + k.WIDTH + 2]], 64)
        if code[pc] == k.SECRET and not mind.settings[IS_PLAIN + 1 - side]
        else 1
    )
    rows = 1 if mind.settings[IS_PLAIN + side] else min(memory[code[pc + 2]], MOST_CELLS // columns)
    _add_position(mind, memory, senses, pc // k.WIDTH, side)
    middle, best = mind.counts[FEATURES], 0
    _take_in(mind, network, begin, middle)
    for cell in range(rows * columns):
        _add_options(mind, machine, senses, cell // columns, cell % columns)
        score = _score(mind, network, middle, mind.counts[FEATURES])
        mind.scores[cell], mind.counts[FEATURES] = 1 - score if side else score, middle
        best = cell if mind.scores[cell] > mind.scores[best] else best
    if columns > 1:
        return rows, columns, matrix_games.solve(mind.scores, rows, columns, mind.mixes, mind.room)
    for option in range(rows + 1):
        mind.mixes[option] = (option == best) | (option == rows)
    return rows, columns, mind.scores[best]


@kernel
def choose(mind: Mind, network: Network, machine: Machine, senses: Senses) -> None:
    """Answer the choice at which the machine has stopped. While learning, record it, and at times explore."""
    code, memory, pc, counts = machine.code, machine.memory, machine.memory[k.PC], mind.counts
    begin, side, is_secret = counts[FEATURES], memory[code[pc + 3]], code[pc] == k.SECRET
    rows, columns, worth = weigh(mind, network, machine, senses)
    ours = _drawn(mind.mixes, rows, k.random_bits(memory) if is_secret else 0)
    theirs = _drawn(mind.mixes[rows:], columns, k.random_bits(memory) if is_secret else 0)
    explores = (
        mind.settings[EXPLORING] > 0
        and k.random_bits(memory) * 2.0**-k.RANDOM_BITS < mind.settings[EXPLORING]
    )
    if explores:
        ours, theirs = (
            k.random_below(k.random_bits(memory), rows),
            k.random_below(k.random_bits(memory), columns),
        )
    if mind.settings[RATE] > 0 and counts[DECISIONS] < MOST_DECISIONS and begin < MOST_FEATURES:
        decision = mind.decisions[3 * counts[DECISIONS] :]
        decision[0], decision[1], decision[2] = begin, counts[FEATURES], explores
        mind.worths[counts[DECISIONS]] = 1 - worth if side else worth
        counts[DECISIONS] += 1
        _add_options(mind, machine, senses, ours, theirs)
    else:
        counts[FEATURES] = begin
    k.answer(machine, ours * memory[code[pc + k.WIDTH + 2]] + theirs if is_secret else ours)
