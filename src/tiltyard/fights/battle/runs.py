"""Running many battles of a system in Python, in batches that threads share.

It stops at a number of runs, or at a precision.
"""

from collections.abc import Hashable
from contextlib import suppress

import numpy as np

from tiltyard.errors import TooLargeError
from tiltyard.fights.battle.counts import ROUNDS, Counts, Sample, new_counts, record
from tiltyard.fights.battle.figures import Figures
from tiltyard.fights.battle.melee import new_melee
from tiltyard.fights.battle.simulator import new_memo, simulate
from tiltyard.fights.battle.story import NarratedBattle
from tiltyard.fights.battle.tables import BattleTables
from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.compiled import side_by_side
from tiltyard.fights.method import MOST_RUNS, Method
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.fights.transitions.index import Ints, Longs, entries_of, new_index
from tiltyard.fights.transitions.tables import Tables
from tiltyard.process import cores
from tiltyard.progress import checkpoint, report

USUAL_RUNS = 100_000
USUAL_SLOW_RUNS = 1_000  # without tables, or fewer if they would take more than USUAL_THROWS
USUAL_THROWS = 10_000_000
THROWS_A_TURN = 100  # the work of a turn, in dice
FIRST_BATCH = 200
FEW = 1_000  # battles, not worth sharing among threads
MOST_WANTED = 16_000  # gaps in the tables that one worker lists at a time
BATCH_TURNS = 4_000_000  # so that progress shows, and Ctrl-C is heard, several times a second


def run(field: Battlefield, method: Method, question: Hashable) -> Sample | None:
    """Simulate from transition tables; or if those grow too large, through the rules themselves.

    Written rules have the register machine for that, so for them it gives None.
    Tables that are kept from earlier questions may be the cause, so it tries again with new ones first.
    """
    system, options = field.system, field.game.options
    kept = CACHE.tables(system, options, question, in_battle=True)
    with kept.lock, suppress(TooLargeError):
        is_new = not kept.runs
        return _run_tables(field, BattleTables(field, kept), method)
    if not is_new:
        with suppress(TooLargeError):
            return _run_tables(field, BattleTables(field, Tables(system, options, in_battle=True)), method)
    return None if system.is_written else _run_rules(field, method)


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


def _run_tables(field: Battlefield, tables: BattleTables, method: Method) -> Sample:
    most = method.workers or cores()
    workers, counts, done, size = [_Worker(field, tables, method.seed)], new_counts(field), 0, 16
    # Batches depend only on the results so far, so any number of workers stops at the same run.
    while done < (needed := method.needed(counts.outcomes.tolist(), USUAL_RUNS)):
        end = min(
            done + size, max(needed, done + FIRST_BATCH * bool(method.precision)), method.runs or MOST_RUNS
        )
        battles = np.arange(done, end, dtype=np.int64)
        while len(battles):
            threads = min(most, 1 + len(battles) // FEW)
            workers += [_Worker(field, tables, method.seed) for _ in range(threads - len(workers))]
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


def _run_rules(field: Battlefield, method: Method) -> Sample:
    counts, figures, done, work, usual = new_counts(field), Figures(), 0, 0, USUAL_SLOW_RUNS
    while done < (
        needed := method.needed(counts.outcomes.tolist(), usual) if method.runs or method.precision else usual
    ):
        battle = NarratedBattle(field, figures, f"{method.seed} {done}")
        battle.run()
        record(battle.melee, counts)
        done, work = done + 1, work + battle.hand.throws + THROWS_A_TURN * battle.turns
        usual = min(USUAL_SLOW_RUNS, USUAL_THROWS * done // work)
        report(done, max(done, needed))
    return Sample(counts, figures.endings, 0.0)
