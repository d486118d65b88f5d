"""Choosing by learned play, in fights with too many positions to list.

The `network` scores each option, and the best is taken. At a secret choice the scores make a matrix game,
whose equilibrium is the mix to play (Littman's minimax-Q).

While it learns, some choices are made at random. Two more things are needed where one side nearly always
wins. The reward has a little for the health that each side has left (reward shaping), or every option would
look the same. And now and then a side sticks to arbitrary habits for a whole fight (temporally extended
exploration), or the winner would learn to beat only a foe that has given up.
"""

from typing import Any

import numpy as np

from tiltyard.fights.compiled import inlined, kernel, mix
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import matrix_games
from tiltyard.fights.machine.features import Senses, add_options, add_position, health_share, signature
from tiltyard.fights.machine.kernel import Machine
from tiltyard.fights.machine.network import (
    DECISIONS,
    EXPLORING,
    IS_PLAIN,
    MET,
    MOST_CELLS,
    MOST_DECISIONS,
    MOST_FEATURES,
    RATE,
    SHAPING,
    Mind,
    Network,
    score_of,
    take_in,
)
from tiltyard.fights.transitions.index import Floats, Longs

STUBBORN = 16  # each side keeps to one random order of preference in one fight out of so many


@inlined
def _drawn(mixes: Floats, count: Any, luck: Any) -> Any:
    """An option drawn from a mix, by some random bits."""
    left, found = luck * 2.0**-k.RANDOM_BITS, 0
    for option in range(count):
        if mixes[option] > 0 and left >= 0:
            left, found = left - mixes[option], option
    return found


@inlined
def _explored(signatures: Longs, count: Any, luck: Any) -> Any:
    """An option at random: the one with the least hash, so that the order of the options does not count."""
    found, least = 0, ~np.uint64(0)
    for option in range(count):
        lot = mix(np.uint64(luck) ^ np.uint64(signatures[option]))
        if lot < least:
            found, least = option, lot
    return found


@inlined
def _shape(mind: Mind, machine: Machine, senses: Senses) -> tuple[Any, Any]:
    """How many options each side weighs, the first to pick first. The first side's get their signatures."""
    code, memory, pc = machine.code, machine.memory, machine.memory[k.PC]
    side, columns, differ = memory[code[pc + 3]], 1, False
    if code[pc] == k.SECRET and not mind.settings[IS_PLAIN + 1 - side]:
        columns = min(memory[code[pc + k.WIDTH + 2]], 64)
    rows = 1 if mind.settings[IS_PLAIN + side] else min(memory[code[pc + 2]], MOST_CELLS // columns)
    for option in range(rows):
        mind.signatures[option] = signature(machine, senses, option)
        differ |= mind.signatures[option] != mind.signatures[0]
    return rows if differ or columns > 1 else 1, columns


@kernel
def _weigh(mind: Mind, network: Network, machine: Machine, senses: Senses, rows: int, columns: int) -> float:
    """Score each option, or pair of options, and fill in the best mixes. Gives the chooser's score."""
    memory, begin = machine.memory, mind.rows[0]
    side = memory[machine.code[memory[k.PC] + 3]]
    add_position(mind, memory, senses, memory[k.PC] // k.WIDTH, side)
    middle, best = mind.rows[0], 0
    take_in(mind, network, begin, middle)
    for cell in range(rows * columns):
        twin = cell - 1 if columns == 1 else -1
        while twin >= 0 and mind.signatures[twin] != mind.signatures[cell]:
            twin -= 1
        if twin >= 0:
            mind.scores[cell] = mind.scores[twin]
            continue
        add_options(mind, machine, senses, cell // columns, cell % columns)
        score = score_of(mind, network, middle, mind.rows[0])
        mind.scores[cell], mind.rows[0] = 1 - score if side else score, middle
        best = cell if mind.scores[cell] > mind.scores[best] else best
    if columns > 1:
        return matrix_games.solve(mind.scores, rows, columns, mind.mixes, mind.room)
    for option in range(rows + 1):
        mind.mixes[option] = (option == best) | (option == rows)
    return float(mind.scores[best])


@kernel
def weigh(mind: Mind, network: Network, machine: Machine, senses: Senses) -> tuple[int, int]:
    """Score the options at which the machine has stopped, and put the mix for each side in the mind.

    Gives how many options the first and the second side to pick have weighed.
    """
    rows, columns = _shape(mind, machine, senses)
    _weigh(mind, network, machine, senses, rows, columns)
    mind.rows[0] = 1
    return rows, columns


@kernel
def choose(mind: Mind, network: Network, machine: Machine, senses: Senses) -> None:
    """Answer the choice at which the machine has stopped. While learning, record it, and at times explore."""
    code, memory, pc, counts = machine.code, machine.memory, machine.memory[k.PC], mind.counts
    begin, side, is_secret = mind.rows[0], memory[code[pc + 3]], code[pc] == k.SECRET
    rows, columns = _shape(mind, machine, senses)
    if rows * columns == 1:
        k.answer(machine, 0)
        return
    counts[MET + side] += rows > 1
    counts[MET + 1 - side] += columns > 1
    worth = _weigh(mind, network, machine, senses, rows, columns)
    ours = _drawn(mind.mixes, rows, k.random_bits(memory) if is_secret else 0)
    theirs = _drawn(mind.mixes[rows:], columns, k.random_bits(memory) if is_secret else 0)
    explores = False
    if mind.settings[EXPLORING] > 0:
        greedy = ours
        if k.random_bits(memory) * 2.0**-k.RANDOM_BITS < mind.settings[EXPLORING]:
            ours = _explored(mind.signatures, rows, k.random_bits(memory))
            theirs = k.random_below(k.random_bits(memory), columns)
            explores = True
        elif memory[k.SEED] % STUBBORN == side:  # the same hashes all through the fight
            ours = _explored(mind.signatures, rows, memory[k.SEED])
            explores = ours != greedy
    if mind.settings[RATE] > 0 and counts[DECISIONS] < MOST_DECISIONS and begin < MOST_FEATURES:
        decision = mind.decisions[3 * counts[DECISIONS] :]
        decision[0], decision[1], decision[2] = begin, mind.rows[0], explores
        mind.worths[counts[DECISIONS]] = 1 - worth if side else worth
        counts[DECISIONS] += 1
        add_options(mind, machine, senses, ours, theirs)
    else:
        mind.rows[0] = begin
    k.answer(machine, ours * memory[code[pc + k.WIDTH + 2]] + theirs if is_secret else ours)


@inlined
def reward(mind: Mind, memory: Longs, senses: Senses) -> float:
    """A's reward, from 0 to 1, for the fight that has just ended."""
    score = 1.0 if memory[k.CAUSE] == k.WIN else 0.0 if memory[k.CAUSE] == k.LOSE else 0.5
    lead = health_share(memory, senses, 0) - health_share(memory, senses, 1)
    return float(score + mind.settings[SHAPING] * (0.5 + lead / 2 - score))
