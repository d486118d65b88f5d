"""The compiled battle. Each has its own random stream, so workers can share them out in any way."""

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.battle import engagement
from tiltyard.fights.battle.engagement import CUT_OFF, FALLEN, Counts, Melee, Terms
from tiltyard.fights.battle.tables import BLOW, CONDITION, HARM, INTENT, Tables
from tiltyard.fights.compiled import GAMMA, inlined, kernel, mix
from tiltyard.fights.transitions.outcome_trees import Ints

State = NDArray[np.uint64]

SCANNED = 8  # edges few enough to try in turn


@inlined
def _luck(state: State) -> float:
    state[0] += GAMMA
    return float(np.int64(mix(state[0]) >> np.uint64(11))) * 2.0**-53


@inlined
def _sample(tables: Tables, root: int, state: State) -> int:
    """A leaf of a tree without choices."""
    low, high = np.uint64(tables.start[np.uint64(root)]), np.uint64(tables.start[np.uint64(root + 1)] - 1)
    if low < high:
        luck = _luck(state)
        while high - low > SCANNED:
            middle = (low + high) >> np.uint64(1)
            low, high = (middle + np.uint64(1), high) if tables.reached[middle] <= luck else (low, middle)
        for edge in range(low, high):
            low += np.uint64(tables.reached[edge] <= luck)
    return int(~tables.child[low])


@inlined
def _turn(
    tables: Tables, terms: Terms, melee: Melee, condition: Ints, attacker: int, target: int, state: State
) -> None:
    ours, theirs, place = tables.unit[attacker], tables.unit[target], tables.place
    pair, hit = tables.pair[ours, theirs], condition[target]
    move = _sample(tables, tables.act[pair, condition[attacker]], state)
    own, intent = place[CONDITION, tables.move[move, 0]], tables.move[move, 1]
    attacks = intent != 0 and tables.health[ours, own] != FALLEN
    if attacks:
        blow = _sample(tables, tables.strike[pair, place[INTENT, intent], tables.guard[theirs, hit]], state)
        harm = _sample(tables, tables.damage[pair, place[BLOW, blow]], state) if blow else 0
        if harm:
            hit = place[CONDITION, _sample(tables, tables.suffer[pair, hit, place[HARM, harm]], state)]
            if len(tables.recoil):
                own = place[CONDITION, _sample(tables, tables.recoil[pair, own, place[HARM, harm]], state)]
    condition[attacker], condition[target] = own, hit
    engagement.end_turn(
        terms, melee, attacker, target, attacks, tables.health[ours, own], tables.health[theirs, hit]
    )


@kernel
def simulate(
    tables: Tables,
    terms: Terms,
    melee: Melee,
    counts: Counts,
    condition: Ints,
    state: State,
    seed: int,
    begin: int,
    end: int,
) -> None:
    """Fight the battles numbered begin:end, adding to `counts`."""
    for battle in range(begin, end):
        state[0] = mix(mix(np.uint64(seed)) + np.uint64(battle) * GAMMA)
        for fighter, unit in enumerate(tables.unit):
            condition[fighter] = tables.begins[unit]
            melee.health[fighter] = tables.health[unit, tables.begins[unit]]
        engagement.begin_battle(terms, melee)
        first, rounds = 0 if _luck(state) < terms.a_first else 1, 0
        while rounds < terms.max_rounds and engagement.outcome(melee) == CUT_OFF:
            rounds += 1
            engagement.begin_round(terms, melee)
            attacker = engagement.next_to_act(terms, melee, first, -1)
            while attacker >= 0:
                target = engagement.pick_target(terms, melee, attacker, _luck(state))
                if target >= 0:
                    _turn(tables, terms, melee, condition, attacker, target, state)
                attacker = engagement.next_to_act(terms, melee, first, attacker)
        engagement.record(melee, rounds, counts)
