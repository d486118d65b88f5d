"""Running many battles: sharing them among workers, and stopping at a number or at a precision."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from tiltyard.errors import LimitError, TiltyardError, TooLargeError
from tiltyard.fights.battle import engagement
from tiltyard.fights.battle.battlefield import Battlefield
from tiltyard.fights.battle.engagement import CUT_OFF, Counts
from tiltyard.fights.battle.simulator import forces_of, simulate
from tiltyard.fights.battle.story import NarratedBattle
from tiltyard.fights.transitions.index import Ints, Longs, entries_of, new_index
from tiltyard.fights.transitions.lookups import Slots
from tiltyard.fights.transitions.tables import Tables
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
MOST_RULE_RUNS = 1_000_000  # to fill the tables, past which battles are run through the rules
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


def run(field: Battlefield, plan: Plan) -> tuple[Counts, float]:
    """What the battles came to, and the most that was cut off any one roll."""
    # New tables each time: whether they grow too large must not depend on what was asked before.
    slots = Slots(Tables(field.game.system, field.game.options), has_shared=False)
    try:
        return _run_tables(field, slots, plan), slots.missing
    except TooLargeError:
        return _run_rules(field, plan), 0.0


def _run_tables(field: Battlefield, slots: Slots, plan: Plan) -> Counts:
    terms, workers = engagement.terms_of(field), plan.workers or os.cpu_count() or 1
    forces, counts, done, size = forces_of(field, slots), engagement.room_for(field)[1], 0, 16

    def fight(battles: Longs) -> tuple[Counts, Longs, Ints]:
        (melee, own), lookup = (
            engagement.room_for(field),
            slots.lookup(new_index(len(battles) + len(forces.unit))),
        )
        conditions, state = np.zeros(len(melee.health), np.int32), np.zeros(1, np.uint64)
        aside = simulate(lookup, forces, terms, melee, own, conditions, state, plan.seed, battles)
        return own, battles[:aside], entries_of(lookup.wanted)

    with ThreadPoolExecutor(workers) as pool:
        # Batches depend only on the results so far, so any number of workers stops at the same run.
        while done < (needed := plan.needed(counts, USUAL_RUNS)):
            end = min(
                done + size, max(needed, done + FIRST_BATCH * bool(plan.precision)), plan.runs or MOST_RUNS
            )
            battles = np.arange(done, end, dtype=np.int64)
            while len(battles):
                parts = (
                    pool.map(fight, np.array_split(battles, workers))
                    if len(battles) > FEW
                    else [fight(battles)]
                )
                found, aside, wanted = zip(*parts, strict=True)
                counts, battles = (
                    Counts._make(map(sum, zip(counts, *found, strict=True))),
                    np.concatenate(aside),
                )
                if len(battles):
                    slots.fill(np.unique(np.concatenate(wanted)[:, :4], axis=0))
                if slots.tables.runs > MOST_RULE_RUNS:
                    raise TooLargeError("its tables would take too long to fill")
                checkpoint()
            done, size = end, max(1, min(4 * end, int(BATCH_TURNS / _turns_each(field, counts))))
            report(done, max(done, needed))
    return counts


def _turns_each(field: Battlefield, counts: Counts) -> float:
    """About how much work one battle is. In a crowd, picking a target costs more than the turn."""
    rounds = counts.rounds @ np.arange(len(counts.rounds)) + counts.outcomes[CUT_OFF] * field.max_rounds
    return float(rounds / counts.outcomes.sum()) * len(field.fighters) * (1 + len(field.fighters) / 20)


def _run_rules(field: Battlefield, plan: Plan) -> Counts:
    terms, (melee, counts) = engagement.terms_of(field), engagement.room_for(field)
    done, work, usual = 0, 0, USUAL_SLOW_RUNS
    while done < (needed := plan.needed(counts, usual)):
        battle = NarratedBattle(field, terms, melee, f"{plan.seed} {done}")
        battle.run()
        engagement.record(melee, counts)
        done, work = done + 1, work + battle.hand.throws + THROWS_A_TURN * battle.turns
        usual = min(USUAL_SLOW_RUNS, USUAL_THROWS * done // work)
        report(done, max(done, needed))
    return counts
