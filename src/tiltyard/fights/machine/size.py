"""Estimating how many positions a fight has, without listing them.

Some fights are played at random, and each position that they come to is logged. The fewer that come up twice,
the more there must be that were never seen. This is Chao's estimator of species richness (Chao1).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.compiled import GAMMA, kernel
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine.assembly import Assembly
from tiltyard.fights.machine.kernel import Machine
from tiltyard.fights.machine.packing import Cells, cells_of, hash_of, pack
from tiltyard.fights.transitions.index import Longs

STOPS = 30_000  # that are logged, which is a few hundred fights
STOPS_A_ROUND = 3  # at least, in most rules
DONE = -1


class Size(NamedTuple):
    """Estimates, which err toward too few."""

    edges: float  # between positions
    conditions: tuple[float, float]  # the different states of A's first fighter, and of the last fighter


def estimated_size(assembly: Assembly) -> Size:
    """About how large a fight's graph of positions is. The same program always gets the same estimate."""
    cells, machine, log = cells_of(assembly), assembly.machine(), np.zeros((STOPS + 1, 4), np.int64)
    addresses, values = assembly.start
    start = np.stack([addresses, values], axis=1)[addresses != k.STREAM].ravel()
    records = np.array(assembly.layout.fighters, np.int64)[[0, -1]]
    packed = np.zeros(cells.most_bytes, np.uint8)
    while (stop := _walk(machine, cells, start, packed, log, records)) != DONE:
        machine = assembly.host.served(machine, stop)
    rows = log[:-1]
    firsts = np.unique(rows[:, 0], return_index=True)[1]
    positions, ours, theirs = _chao(rows[:, 0]), _chao(rows[:, 2], True), _chao(rows[:, 3], True)
    if not log[-1, 2] and len(firsts) > STOPS / 2:  # only the beginning was seen, so samples say too little
        positions = max(positions, ours * theirs * STOPS_A_ROUND)
    return Size(positions * float(rows[firsts, 1].mean()), (ours, theirs))


def _chao(seen: Longs, in_runs: bool = False) -> float:
    """Chao's estimate of how many kinds there are, from how many were seen just once and just twice.

    With `in_runs`, a kind that is seen several times in a row counts as seen once.
    """
    counts = np.unique(seen[np.r_[True, seen[1:] != seen[:-1]]] if in_runs else seen, return_counts=True)[1]
    once, twice = float((counts == 1).sum()), float((counts == 2).sum())
    return len(counts) + once * (once - 1) / (2 * (twice + 1))


@kernel
def _walk(
    machine: Machine, cells: Cells, start: Longs, packed: NDArray[np.uint8], log: Longs, records: Longs
) -> int:
    """Fight at random until the log is full. Gives DONE, or the ASK or FAULT that it can go on from.

    `start` has the addresses and values that begin a fight, in pairs. A row of the log has a position's hash,
    how many outcomes it has, and a hash of each of the fighters in `records`. The last row holds instead how
    many rows are filled, how many stops the present fight has had, and how many fights have ended.
    """
    memory = machine.memory
    while log[-1, 0] < len(log) - 1:
        stop, row = k.advance(machine), log[log[-1, 0]]
        if stop == k.ASK or stop == k.FAULT:
            return stop
        log[-1, 1] += 1
        if stop == k.END or log[-1, 1] > len(log) // 8:
            for place in range(0, len(start), 2):
                memory[start[place]] = start[place + 1]
            log[-1, 1], log[-1, 2] = 0, log[-1, 2] + (stop == k.END)
            continue
        row[0], row[1] = hash_of(packed, 0, pack(memory, cells, packed, np.int64(0))), k.outcomes(machine)
        for number in range(len(records)):
            bits = np.uint64(0)
            for cell in range(records[number], records[number] + memory[k.STRIDE]):
                bits = (bits + np.uint64(memory[cell])) * GAMMA
            row[2 + number] = bits
        luck, pc = k.random_bits(memory), memory[k.PC]
        is_rolled = machine.code[pc] == k.ROLL
        k.answer(
            machine,
            k.sampled(machine.pool, memory[machine.code[pc + 2]], luck)
            if is_rolled
            else k.random_below(luck, row[1]),
        )
        log[-1, 0] += 1
    return DONE
