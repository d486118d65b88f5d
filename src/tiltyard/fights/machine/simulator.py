"""The Monte Carlo simulator: it runs a program many times, and answers each roll with a seeded random number.

A **run** is one fight. Run n has the same random numbers whatever thread makes it, and in whatever variant of
a game (common random numbers). So a result does not depend on the number of threads, and the difference
between two variants has a small margin.
"""

import pickle
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard import progress
from tiltyard.fights.compiled import GAMMA, inlined, kernel, mix, side_by_side
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import learner
from tiltyard.fights.machine.assembly import Assembly, Start, Totals
from tiltyard.fights.machine.features import Senses, senses_of
from tiltyard.fights.machine.kernel import Machine
from tiltyard.fights.machine.network import Mind, Network, learn, new_mind
from tiltyard.fights.transitions.index import Longs
from tiltyard.process import cluster, cores

Outcomes = NDArray[np.uint8]  # by run: WIN, LOSE, DRAW or CUT_OFF

SEED, RUN, DONE_SO_FAR, IS_RUNNING = range(4)  # places in the cursor, which says where a batch has got to
DONE = -1
SCORES = np.array([1, 0, 0.5, 0.5])  # A's, by outcome
BATCH_SECONDS = 0.1  # so that progress shows, and Ctrl-C is heard
MOST_IN_A_BATCH = 1 << 20
SHARED_FROM_SECONDS = 0.01  # less work than this is not worth a thread


class Play(NamedTuple):
    """Learned play. A side may be set to take the first option, as plain tactics do."""

    network: Network
    plain: tuple[bool, bool] = (False, False)
    is_learned: bool = True  # False if neither side met a choice, so that there was nothing to learn


@inlined
def _begin(machine: Machine, start: Start, cursor: Longs) -> None:
    if not cursor[IS_RUNNING]:
        for place in range(len(start.addresses)):
            machine.memory[np.uint64(start.addresses[place])] = start.values[place]
        machine.memory[k.SEED] = mix(
            mix(np.uint64(cursor[SEED])) + np.uint64(cursor[RUN] + cursor[DONE_SO_FAR]) * GAMMA
        )
        cursor[IS_RUNNING] = 1


@inlined
def _end(machine: Machine, cursor: Longs, outcomes: Outcomes) -> None:
    outcomes[cursor[DONE_SO_FAR]] = machine.memory[k.CAUSE]
    cursor[DONE_SO_FAR], cursor[IS_RUNNING] = cursor[DONE_SO_FAR] + 1, 0


@kernel
def _simulate(machine: Machine, start: Start, cursor: Longs, outcomes: Outcomes) -> int:
    """Fill in the outcomes. Gives DONE, or the ASK or FAULT that it stopped at and can go on from."""
    while cursor[DONE_SO_FAR] < len(outcomes):
        _begin(machine, start, cursor)
        stop = k.advance(machine)
        if stop == k.CHOOSE or stop == k.SECRET:  # only when the options on offer are being surveyed
            k.answer(machine, k.random_below(k.random_bits(machine.memory), k.outcomes(machine)))
        elif stop == k.END:
            _end(machine, cursor, outcomes)
        else:
            return stop
    return DONE


@kernel
def _self_play(
    machine: Machine,
    start: Start,
    cursor: Longs,
    outcomes: Outcomes,
    senses: Senses,
    network: Network,
    mind: Mind,
) -> int:
    """The same, with each choice left to the network, which learns if the mind's RATE is not 0."""
    while cursor[DONE_SO_FAR] < len(outcomes):
        _begin(machine, start, cursor)
        stop = k.advance(machine)
        if stop == k.CHOOSE or stop == k.SECRET:
            learner.choose(mind, network, machine, senses)
        elif stop == k.END:
            learn(mind, network, learner.reward(mind, machine.memory, senses))
            _end(machine, cursor, outcomes)
        else:
            return stop
    return DONE


class _Worker:
    """What one thread writes to."""

    def __init__(self, simulation: "Simulation") -> None:
        self._of, self.machine = (
            simulation,
            simulation.assembly.machine(k.SAMPLING, *[k.COUNTING] * simulation.counts),
        )
        self.mind = new_mind(simulation.play.plain) if simulation.play else None

    def fight(self, runs: range) -> Outcomes:
        of, outcomes = self._of, np.zeros(len(runs), np.uint8)
        cursor = np.array([of.seed % 2**63, runs.start, 0, 0], np.int64)
        while True:
            if of.play and of.senses and self.mind:
                stop = _self_play(
                    self.machine, of.start, cursor, outcomes, of.senses, of.play.network, self.mind
                )
            else:
                stop = _simulate(self.machine, of.start, cursor, outcomes)
            if stop == DONE:
                return outcomes
            self.machine = of.assembly.host.served(self.machine, stop)


class Simulation:
    """The runs of one program so far. They begin at `start`, which by default is the start of the fight."""

    def __init__(
        self,
        assembly: Assembly,
        seed: int,
        play: Play | None = None,
        *,
        workers: int | None = 1,
        counts: bool = True,
        start: Start | None = None,
        first_run: int = 0,
    ) -> None:
        self.assembly, self.seed, self.play, self.counts = assembly, seed, play, counts
        self.start, self._first_run, self._most_workers = (
            start or assembly.start,
            first_run,
            workers or cores(),
        )
        self.senses, self.is_learned = senses_of(assembly) if play else None, bool(play and play.is_learned)
        self.runs, self.tally = 0, np.zeros(k.CUT_OFF + 1, np.int64)
        """How many runs have had each outcome."""
        self.outcomes: Outcomes = np.zeros(0, np.uint8)  # of the first million or so
        self._sums_elsewhere = Counter[Any]()
        self.workers, self._seconds_a_run = [_Worker(self)], BATCH_SECONDS

    def run_to(self, runs: int, total: int = 0, scheduler: str | None = None) -> "Simulation":
        """Add runs until there are this many, on the Dask cluster at `scheduler` if one is given.

        `total` is how many will be wanted in all, if progress is to be shown.
        """
        if scheduler:
            self._run_on_cluster(runs, total, scheduler)
        while self.runs < runs:
            size = min(
                runs - self.runs,
                max(1, int(BATCH_SECONDS / self._seconds_a_run)),
                8 * self.runs + 1,
                MOST_IN_A_BATCH,
            )
            threads = min(self._most_workers, size, 1 + int(size * self._seconds_a_run / SHARED_FROM_SECONDS))
            self.workers += [_Worker(self) for _ in range(threads - len(self.workers))]
            bounds = np.linspace(0, size, threads + 1).astype(np.int64) + self._first_run + self.runs
            began = time.perf_counter()
            parts = [
                (worker, range(*bounds[at : at + 2].tolist()))
                for at, worker in enumerate(self.workers[:threads])
            ]
            self._record(side_by_side(lambda part: part[0].fight(part[1]), parts))
            self._seconds_a_run = max(1e-8, (time.perf_counter() - began) / size)
            progress.report(self.runs, total) if total else progress.checkpoint()
        return self

    def _run_on_cluster(self, runs: int, total: int, address: str) -> None:
        with cluster(address) as (pool, threads):
            size = min(MOST_IN_A_BATCH, max(1, (runs - self.runs) // (4 * threads)))
            parts = [range(each, min(each + size, runs)) for each in range(self.runs, runs, size)]
            work = partial(_fought_elsewhere, pickle.dumps((self.assembly.job, self.seed, self.play)))
            for outcomes, sums in pool.map(work, parts):
                self._record([outcomes])
                self._sums_elsewhere.update(sums)
                progress.report(self.runs, total)

    def _record(self, parts: Sequence[Outcomes]) -> None:
        for each in parts:
            self.runs, self.tally = (
                self.runs + len(each),
                self.tally + np.bincount(each, minlength=len(self.tally)),
            )
            if len(self.outcomes) < MOST_IN_A_BATCH:
                self.outcomes = np.concatenate([self.outcomes, each])[:MOST_IN_A_BATCH]

    @property
    def scores(self) -> NDArray[np.float64]:
        """A's score in each of the first million or so runs: 1, 0, or 1/2 if neither side won."""
        return SCORES[self.outcomes]

    @property
    def score(self) -> float:
        """A's mean score."""
        return float(self.tally @ SCORES) / self.runs

    def totals(self) -> Totals:
        """The mean of each total. Its sum is of whole numbers, so threads cannot change its rounding."""
        sums = np.zeros(max(len(each.machine.totals) for each in self.workers))
        for each in self.workers:
            sums[: len(each.machine.totals)] += each.machine.totals
        found = Counter(self.assembly.totals(sums))
        found.update(self._sums_elsewhere)
        return {key: total / self.runs for key, total in found.items() if total}


def _fought_elsewhere(pickled: bytes, runs: range) -> tuple[Outcomes, Totals]:
    job, seed, play = pickle.loads(pickled)
    (worker,) = (simulation := Simulation(Assembly(job), seed, play)).workers
    return worker.fight(runs), simulation.assembly.totals(worker.machine.totals)
