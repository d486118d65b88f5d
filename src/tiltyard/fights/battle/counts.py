"""The sums from which a battle's report is made: outcomes, risks, rounds and each fighter's fate.

`record` adds one battle of a system in Python. `from_machine` converts the register machine's totals.
"""

from typing import Any, NamedTuple

import numpy as np

from tiltyard.fights.battle import melee as m
from tiltyard.fights.battle.figures import MOST_ENDINGS
from tiltyard.fights.battle.melee import Melee
from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.compiled import inlined
from tiltyard.fights.fought import Fought
from tiltyard.fights.states import DEAD, DOWN, FALLEN, STANDING, state_of
from tiltyard.fights.transitions.index import Longs

RISKS = ("any_down", "any_dead", "all_down", "all_dead", "dead_or_dying")
# A fight's columns, after one for each outcome. The risks count the day so far, and health counts wins.
ROUNDS, DOWN_SO_FAR, DEAD_SO_FAR, DYING_SO_FAR, HEALTH_LEFT = range(4, 9)
# A fighter's columns. Its health and its uses count the battles that its side wins.
FALLS, GOES_DOWN, DIES, DEALT, TAKEN, HEALED, HEALTH, USES = range(8)


class Counts(NamedTuple):
    outcomes: Longs
    risks: Longs  # to side A
    rounds: Longs  # battles that ended in each
    survivors: Longs  # by side and number
    losses: Longs  # by side and the ending of its last fighter
    fights: Longs
    fighters: Longs
    endings: Longs  # by fighter and ending


class Sample(NamedTuple):
    counts: Counts
    endings: list[str | None]  # by their numbers in the counts
    missing: float  # the most that was cut off any one roll


def new_counts(field: Battlefield, endings: int = MOST_ENDINGS + 1) -> Counts:
    size = len(field.fighters)
    shapes = (
        *(m.CUT_OFF + 1, len(RISKS), field.max_rounds + 1, (2, max(field.sizes) + 1), (2, endings)),
        *(
            (len(field.sides) - 1, HEALTH_LEFT + 1),
            (size, USES + max(map(len, field.limited))),
            (size, endings),
        ),
    )
    return Counts._make(np.zeros(shape, np.int64) for shape in shapes)


@inlined
def record(melee: Melee, counts: Counts) -> None:
    outcome, last = m.outcome(melee), melee.clock[m.FIGHT]
    counts.outcomes[outcome] += 1
    counts.rounds[melee.clock[m.ROUND]] += outcome != m.CUT_OFF
    for side in range(2):
        counts.survivors[side, melee.clock[m.STAND + side]] += 1
        counts.losses[side, melee.clock[m.LAST_ENDING + side]] += outcome == (m.WIN if side else m.LOSE)
    for fight in range(len(melee.log)):
        log, sums = melee.log[min(fight, last)], counts.fights[fight]
        sums[DOWN_SO_FAR] += log[m.ANY_DOWN]
        sums[DEAD_SO_FAR] += log[m.ANY_DEAD]
        sums[DYING_SO_FAR] += log[m.DEAD_OR_DYING]
        if fight <= last:
            sums[log[m.OUTCOME]] += 1
            sums[ROUNDS] += log[m.ROUNDS]
            sums[HEALTH_LEFT] += log[m.SIDE_HEALTH] * (log[m.OUTCOME] == m.WIN)
    down = dead = 0
    for fighter in m.on_side(melee, 0):
        down += DOWN <= melee.fighters[fighter, m.STATE] <= FALLEN
        dead += melee.fighters[fighter, m.STATE] == DEAD
    counts.risks[0] += melee.log[last, m.ANY_DOWN]
    counts.risks[1] += melee.log[last, m.ANY_DEAD]
    counts.risks[2] += down + dead == melee.clock[m.HIGH]
    counts.risks[3] += dead == melee.clock[m.HIGH]
    counts.risks[4] += melee.log[last, m.DEAD_OR_DYING]
    for fighter in range(len(melee.fighters)):
        own, has_won = melee.fighters[fighter], outcome == (m.LOSE if m.side_of(melee, fighter) else m.WIN)
        counts.endings[fighter, own[m.ENDING]] += 1
        _record_fighter(own, counts.fighters[fighter], has_won)


@inlined
def _record_fighter(own: Longs, sums: Longs, has_won: bool) -> None:
    sums[FALLS] += own[m.STATE] != STANDING
    sums[GOES_DOWN] += own[m.WAS_DOWN]
    sums[DIES] += own[m.STATE] == DEAD
    sums[DEALT] += own[m.DEALT]
    sums[TAKEN] += own[m.TAKEN]
    sums[HEALED] += own[m.HEALED]
    sums[HEALTH] += own[m.HEALTH] * has_won
    for ability in range(len(own) - m.USES):
        sums[USES + ability] += own[m.USES + ability] * has_won


def from_machine(fought: Fought) -> Sample:
    """The sums are over all the runs; or if the battle was solved, they are chances and means."""
    layout, field = fought.assembly.layout, fought.assembly.job.field
    endings = list(dict.fromkeys(layout.endings))
    numbers = [endings.index(each) for each in layout.endings]  # by the machine's state
    sums = Counts._make(each.astype(float) for each in new_counts(field, len(endings)))
    sums.outcomes[:] = fought.chances
    for side in range(2):
        for standing, share in fought.shares("survivors", side).items():
            sums.survivors[side, standing] = share
        for state, share in fought.shares("lost", side).items():
            sums.losses[side, numbers[state]] += share
    _add_fights(fought, sums)
    _add_fighters(fought, sums, numbers)
    if runs := fought.basis.runs:
        sums = Counts._make(np.rint(each * runs).astype(np.int64) for each in sums)
    return Sample(sums, endings, fought.missing)


def _add_fights(fought: Fought, sums: Counts) -> None:
    for (fight, outcome, was_down, dead, dying, all_down, all_dead), share in fought.shares("fight").items():
        is_last = outcome != m.WIN or fight == len(sums.fights) - 1
        so_far = np.array([was_down, dead, dead or (dying and outcome in (m.LOSE, m.DRAW))]) * share
        sums.fights[fight, outcome] += share
        sums.fights[fight : None if is_last else fight + 1, [DOWN_SO_FAR, DEAD_SO_FAR, DYING_SO_FAR]] += (
            so_far
        )
        sums.risks[:] += is_last * np.array([*so_far[:2], all_down * share, all_dead * share, so_far[2]])
    for fight, rounds in fought.shares("rounds of fight").items():
        sums.fights[fight, ROUNDS] = rounds
    for (fight, outcome), health in fought.shares("health after fight").items():
        sums.fights[fight, HEALTH_LEFT] += health * (outcome == m.WIN)


def _add_fighters(fought: Fought, sums: Counts, numbers: list[int]) -> None:
    from tiltyard.fights.machine import counting, upkeep
    from tiltyard.fights.machine import layout as fields

    layout = fought.assembly.layout
    columns = {upkeep.DEALT: DEALT, upkeep.TAKEN: TAKEN, upkeep.HEALED: HEALED}
    columns |= {counting.WAS_DOWN: GOES_DOWN, counting.HEALTH_AFTER_A_WIN: HEALTH}
    for (fighter, total), mean in fought.shares("fighter").items():
        if (state := total - counting.FIRST_STATE) < 0:
            sums.fighters[fighter, columns[total]] = mean
            continue
        kind = state_of(layout.system, layout.endings[state], state == fields.DOWN)
        sums.endings[fighter, numbers[state]] += mean
        sums.fighters[fighter, [FALLS, DIES]] += mean * np.array([kind != STANDING, kind == DEAD])
    for (fighter, has_won, *values), share in fought.shares("uses").items():
        entrant, tracks = layout.field.entrants[fighter], map(fought.assembly.host.decoded, values)
        if has_won:
            now = entrant.start._replace(**dict(zip(layout.use_tracks, tracks, strict=True)))
            left = layout.system.uses_of(entrant.fighter, now)
            for column, name in enumerate(layout.field.limited[fighter], USES):
                sums.fighters[fighter, column] += share * left.get(name, 0)
    units: Any = np.array(layout.field.fighters)
    for unit in set(units) if fought.assembly.merges_fighters else ():
        for each in sums.fighters, sums.endings:
            each[units == unit] = each[units == unit].mean(axis=0)
