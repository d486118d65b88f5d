"""Choosing by learned play, in fights with too many positions to list.

The `network` scores each option, and the best is taken. At a secret choice the scores make a matrix game,
whose equilibrium is the mix to play (Littman's minimax-Q). While it learns, some choices are made at random.
"""

from typing import Any

from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import matrix_games
from tiltyard.fights.machine.features import Senses, add_options, add_position
from tiltyard.fights.machine.kernel import Machine
from tiltyard.fights.machine.network import (
    DECISIONS,
    EXPLORING,
    FEATURES,
    IS_PLAIN,
    MOST_CELLS,
    MOST_DECISIONS,
    MOST_FEATURES,
    RATE,
    Mind,
    Network,
    score_of,
    take_in,
)
from tiltyard.fights.transitions.index import Floats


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
    add_position(mind, memory, senses, pc // k.WIDTH, side)
    middle, best = mind.counts[FEATURES], 0
    take_in(mind, network, begin, middle)
    for cell in range(rows * columns):
        add_options(mind, machine, senses, cell // columns, cell % columns)
        score = score_of(mind, network, middle, mind.counts[FEATURES])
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
        add_options(mind, machine, senses, ours, theirs)
    else:
        counts[FEATURES] = begin
    k.answer(machine, ours * memory[code[pc + k.WIDTH + 2]] + theirs if is_secret else ours)
