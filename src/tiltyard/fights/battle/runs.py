"""Running many battles: sharing them among workers, and stopping at a number or at a precision."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.battle import engagement
from tiltyard.fights.battle.engagement import Counts
from tiltyard.fights.battle.field import Field
from tiltyard.fights.battle.simulator import simulate
from tiltyard.fights.battle.story import Teller
from tiltyard.fights.battle.tables import Tables, tables_for
from tiltyard.fights.reach import TooLargeError
from tiltyard.results import Progress

MOST_RUNS = 100_000_000
FINEST = 0.0001
MOST_WORKERS = 256
USUAL_RUNS = 100_000
USUAL_SLOW_RUNS = 1_000  # without tables
FIRST_BATCH = 200
BATCH_TURNS = 4_000_000  # so that progress shows, and Ctrl-C is heard, several times a second
Z = 1.959963984540054  # for 95% intervals


def interval(count: int, runs: int) -> tuple[float, float]:
    """Wilson's, which stays sound near 0 and 1."""
    share, pull = count / runs, Z * Z / runs
    middle, half = (
        (share + pull / 2) / (1 + pull),
        math.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull),
    )
    return max(0.0, middle - half) if count else 0.0, min(1.0, middle + half) if count < runs else 1.0


@dataclass(frozen=True)
class Plan:
    """How much to sample."""

    runs: int | None
    precision: float | None
    seed: int
    workers: int | None

    def __post_init__(self) -> None:
        if self.runs is not None and not 1 <= self.runs <= MOST_RUNS:
            raise LimitError(f"runs must be from 1 to the limit of {MOST_RUNS:,}, not {self.runs:,}.")
        if self.precision is not None and not FINEST <= self.precision < 0.5:
            example = "0.005 is half a point either way"
            raise LimitError(
                f"precision must be from {FINEST} to below 0.5, not {self.precision}: {example}."
            )
        if self.workers is not None and not 1 <= self.workers <= MOST_WORKERS:
            raise TiltyardError(f"workers must be from 1 to {MOST_WORKERS}, not {self.workers}.")


def run(field: Field, plan: Plan, progress: Progress) -> tuple[Counts, float]:
    """What the battles came to, and the most that was cut off any one roll."""
    try:
        tables, missing = tables_for(field)
    except TooLargeError:
        tables, missing = None, 0.0
    most = plan.runs or (MOST_RUNS if plan.precision else USUAL_RUNS if tables else USUAL_SLOW_RUNS)
    workers = [
        _Worker(field, tables, plan.seed) for _ in range(plan.workers or os.cpu_count() or 1 if tables else 1)
    ]
    done, size = 0, FIRST_BATCH if tables else 1
    with ThreadPoolExecutor(len(workers)) as pool:
        # Batches depend only on the results so far, so any number of workers stops at the same run.
        while True:
            end = min(done + size, most)
            list(pool.map(_Worker.fight, workers, _shares(done, end, len(workers))))
            done, counts = end, Counts(*map(sum, zip(*(each.counts for each in workers), strict=True)))  # type: ignore[arg-type]
            needed = min(most, _needed(counts, done, plan.precision)) if plan.precision else most
            progress(done, max(done, needed))
            if done >= needed:
                return counts, missing
            rounds = (
                counts.rounds @ np.arange(len(counts.rounds)) + counts.outcomes[-1] * field.max_rounds
            ) / done
            fitting = (
                BATCH_TURNS
                / (rounds * len(field.fighters) * (1 + len(field.fighters) / 20))
                / (1 if tables else 1000)
            )
            size = max(1, min(int(fitting), 4 * done, max(needed - done, FIRST_BATCH)))


def _shares(begin: int, end: int, parts: int) -> Iterator[range]:
    for part in range(parts):
        yield range(begin + (end - begin) * part // parts, begin + (end - begin) * (part + 1) // parts)


def _needed(counts: Counts, done: int, precision: float) -> int:
    """About how many runs bring the intervals of win, lose and draw within the precision."""
    win, lose, *_ = counts.outcomes.tolist()
    widest = max(
        abs(end - each / done) for each in (win, lose, done - win - lose) for end in interval(each, done)
    )
    return done if widest <= precision else max(done + 1, math.ceil(done * (widest / precision) ** 2))


class _Worker:
    def __init__(self, field: Field, tables: Tables | None, seed: int) -> None:
        self.field, self.tables, self.seed, self.terms = field, tables, seed, engagement.terms_of(field)
        _, self.counts = engagement.room_for(field)

    def fight(self, battles: range) -> None:
        # Made by the thread that uses them, so that workers' busiest memory does not share a cache line.
        melee, _ = engagement.room_for(self.field)
        if self.tables:
            condition, state = np.zeros(len(melee.health), np.int32), np.zeros(1, np.uint64)
            simulate(
                self.tables,
                self.terms,
                melee,
                self.counts,
                condition,
                state,
                self.seed,
                battles.start,
                battles.stop,
            )
            return
        for battle in battles:
            teller = Teller(self.field, self.terms, melee, f"{self.seed} {battle}")
            teller.run()
            engagement.record(melee, teller.round, self.counts)
