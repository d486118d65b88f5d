"""The sums of a battle's report, from the totals that the register machine counts for written rules."""

from typing import Any

import numpy as np

from tiltyard.fights.battle import counts as c
from tiltyard.fights.battle import melee as m
from tiltyard.fights.battle.counts import Counts
from tiltyard.fights.battle.figures import state_of
from tiltyard.fights.battle.runs import Sample
from tiltyard.fights.evaluation import Fought


def sample(fought: Fought) -> Sample:
    """The sums are over all the runs; or if the battle was solved, they are chances and means."""
    layout, field = fought.assembly.layout, fought.assembly.job.field
    endings = list(dict.fromkeys(layout.endings))
    numbers = [endings.index(each) for each in layout.endings]  # by the machine's state
    sums = Counts._make(each.astype(float) for each in c.new_counts(field, len(endings)))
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
        sums.fights[
            fight : None if is_last else fight + 1, [c.DOWN_SO_FAR, c.DEAD_SO_FAR, c.DYING_SO_FAR]
        ] += so_far
        sums.risks[:] += is_last * np.array([*so_far[:2], all_down * share, all_dead * share, so_far[2]])
    for fight, rounds in fought.shares("rounds of fight").items():
        sums.fights[fight, c.ROUNDS] = rounds
    for (fight, outcome), health in fought.shares("health after fight").items():
        sums.fights[fight, c.HEALTH_LEFT] += health * (outcome == m.WIN)


def _add_fighters(fought: Fought, sums: Counts, numbers: list[int]) -> None:
    from tiltyard.fights.machine import counting, upkeep
    from tiltyard.fights.machine.layout import DOWN

    layout = fought.assembly.layout
    columns = {upkeep.DEALT: c.DEALT, upkeep.TAKEN: c.TAKEN, upkeep.HEALED: c.HEALED}
    columns |= {counting.WAS_DOWN: c.GOES_DOWN, counting.HEALTH_AFTER_A_WIN: c.HEALTH}
    for (fighter, total), mean in fought.shares("fighter").items():
        if (state := total - counting.FIRST_STATE) < 0:
            sums.fighters[fighter, columns[total]] = mean
            continue
        kind = state_of(layout.system, layout.endings[state], state == DOWN)
        sums.endings[fighter, numbers[state]] += mean
        sums.fighters[fighter, [c.FALLS, c.DIES]] += mean * np.array([kind != m.STANDING, kind == m.DEAD])
    units: Any = np.array(layout.field.fighters)
    for unit in set(units) if fought.assembly.merges_fighters else ():
        for each in sums.fighters, sums.endings:
            each[units == unit] = each[units == unit].mean(axis=0)
