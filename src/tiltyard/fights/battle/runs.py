"""Running many battles: sharing them among workers, and stopping at a number or at a precision."""

import math
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tiltyard.errors import LimitError, TiltyardError, TooLargeError
from tiltyard.fights.battle.battlefield import Battlefield
from tiltyard.fights.battle.counts import ROUNDS, Counts, new_counts, record
from tiltyard.fights.battle.figures import Figures
from tiltyard.fights.battle.melee import new_melee
from tiltyard.fights.battle.simulator import new_memo, simulate
from tiltyard.fights.battle.story import NarratedBattle
from tiltyard.fights.battle.tables import BattleTables
from tiltyard.fights.compiled import side_by_side
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.fights.transitions.index import Ints, Longs, entries_of, new_index
from tiltyard.fights.transitions.tables import Tables
from tiltyard.process import cores
from tiltyard.progress import checkpoint, report

MOST_RUNS = 100_000_000
FINEST = 0.0001
MOST_WORKERS = 256
USUAL_RUNS = 100_000
USUAL_SLOW_RUNS = 1_000  # without tables, or fewer if they would take more than USUAL_THROWS
USUAL_THROWS = 10_000_000
THROWS_A_TURN = 100  # the work of a turn, in dice
FIRST_BATCH = 200
FEW = 1_000  # battles, not worth sharing among threads
MOST_WANTED = 16_000  # gaps in the tables that one worker lists at a time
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

    def needed(self, counts: Counts, usual: int) -> int:
        """The runs to make, as far as those made so far can tell."""
        if self.precision is None:
            return self.runs or usual
        win, lose, *draws = counts.outcomes.tolist()
        if not (done := win + lose + sum(draws)):
            return 1
        widest = max(
            abs(end - each / done) for each in (win, lose, sum(draws)) for end in interval(each, done)
        )
        return min(self.runs or MOST_RUNS, math.ceil(done * (widest / self.precision) ** 2))


class Sample(NamedTuple):
    counts: Counts
    endings: list[str | None]  # by their numbers in the counts
    missing: float  # the most that was cut off any one roll


def run(field: Battlefield, plan: Plan, question: Hashable) -> Sample:
    """Whether the tables grow too large must not depend on what was asked before, so new ones decide."""
    system, options = field.game.system, field.game.options
    kept = CACHE.tables(system, options, question, in_battle=True)
    with kept.lock, suppress(TooLargeError):
        is_new = not kept.runs
        return _run_tables(field, BattleTables(field, kept), plan)
    if not is_new:
        with suppress(TooLargeError):
            return _run_tables(field, BattleTables(field, Tables(system, options, in_battle=True)), plan)
    return _run_rules(field, plan)


class _Worker:
    """What one thread writes to."""

    def __init__(self, field: Battlefield, tables: BattleTables, seed: int) -> None:
        self.tables, self.seed, self.counts = tables, seed, new_counts(field)
        self._room = new_melee(field), self.counts, new_memo(), np.zeros(1, np.uint64)

    def fight(self, battles: Longs) -> tuple[Longs, Ints]:
        """Gives the battles that were put aside, and what the tables lacked."""
        tables = self.tables
        lookup = tables.slots.lookup(new_index(min(len(battles), MOST_WANTED) + 2 * len(tables.terms.start)))
        aside = simulate(lookup, tables.forces, tables.terms, *self._room, self.seed, battles)
        return battles[:aside], entries_of(lookup.wanted)


def _run_tables(field: Battlefield, tables: BattleTables, plan: Plan) -> Sample:
    most = plan.workers or cores()
    workers, counts, done, size = [_Worker(field, tables, plan.seed)], new_counts(field), 0, 16
    # Batches depend only on the results so far, so any number of workers stops at the same run.
    while done < (needed := plan.needed(counts, USUAL_RUNS)):
        end = min(done + size, max(needed, done + FIRST_BATCH * bool(plan.precision)), plan.runs or MOST_RUNS)
        battles = np.arange(done, end, dtype=np.int64)
        while len(battles):
            threads = min(most, 1 + len(battles) // FEW)
            workers += [_Worker(field, tables, plan.seed) for _ in range(threads - len(workers))]
            parts = list(zip(workers, np.array_split(battles, threads), strict=False))
            aside, wanted = zip(*side_by_side(lambda part: part[0].fight(part[1]), parts), strict=True)
            if len(battles := np.concatenate(aside)):
                tables.fill(np.unique(np.concatenate(wanted)[:, :4], axis=0) if threads > 1 else wanted[0])
            checkpoint()
        counts = Counts._make(map(sum, zip(*(each.counts for each in workers), strict=True)))
        done, size = end, max(1, min(4 * end, int(BATCH_TURNS / _turns_each(field, counts))))
        report(done, max(done, needed))
    return Sample(counts, tables.figures.endings, tables.slots.missing)


def _turns_each(field: Battlefield, counts: Counts) -> float:
    """About how much work one battle is. In a crowd, picking a target costs more than the turn."""
    rounds, crowd = max(1, counts.fights[:, ROUNDS].sum()), field.sizes[0] + max(field.sizes[1:])
    return float(rounds / counts.outcomes.sum()) * crowd * (1 + crowd / 20)


def _run_rules(field: Battlefield, plan: Plan) -> Sample:
    counts, figures, done, work, usual = new_counts(field), Figures(), 0, 0, USUAL_SLOW_RUNS
    while done < (needed := plan.needed(counts, usual)):
        battle = NarratedBattle(field, figures, f"{plan.seed} {done}")
        battle.run()
        record(battle.melee, counts)
        done, work = done + 1, work + battle.hand.throws + THROWS_A_TURN * battle.turns
        usual = min(USUAL_SLOW_RUNS, USUAL_THROWS * done // work)
        report(done, max(done, needed))
    return Sample(counts, figures.endings, 0.0)
