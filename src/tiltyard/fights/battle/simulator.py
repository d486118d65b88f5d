"""The compiled battle. Each has its own random stream, so workers can share them out in any way.

Tables are filled only as battles come to need them. A battle that meets a gap is put aside, and is fought
again from its start once the gap is filled.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.battle import engagement
from tiltyard.fights.battle.battlefield import Battlefield
from tiltyard.fights.battle.engagement import FALLEN, Counts, Melee, Terms
from tiltyard.fights.compiled import GAMMA, inlined, kernel, mix
from tiltyard.fights.running.chain import OUT, A, attack_chain
from tiltyard.fights.transitions import outcome_trees as tree
from tiltyard.fights.transitions.index import Ints, Longs
from tiltyard.fights.transitions.lookups import MARK, SIDE, UNKNOWN, Lookup, Slots, exit_of, look_up, tree_for
from tiltyard.fights.transitions.outcome_trees import Trees
from tiltyard.rules.phases import ATTACK

State = NDArray[np.uint64]


class Forces(NamedTuple):
    unit: Ints  # by fighter
    start: Ints  # by unit: its first condition
    status: Ints  # and the slot of its status
    links: Ints  # by attacking and target unit: the chain of one turn
    first_link: int


def forces_of(field: Battlefield, slots: Slots) -> Forces:
    chain, fighters = attack_chain(field.game.system, "end"), [unit.entrant.fighter for unit in field.units]
    ours = len(field.sides[0])
    pairs = {
        (a, b): slots.links(
            chain, (fighters[a], fighters[b]), field.orders if a < ours else field.orders[::-1]
        )
        for a, b in np.ndindex(len(fighters), len(fighters))
        if (a < ours) != (b < ours)
    }
    links = np.zeros((len(fighters), len(fighters), *pairs[0, ours].shape), np.int32)
    links[tuple(zip(*pairs, strict=True))] = list(pairs.values())
    starts = [slots.store.trees.catalog.number(unit.entrant.start) for unit in field.units]
    by_unit = np.array([starts, [slots.status(each) for each in fighters]], np.int32)
    return Forces(np.array(field.fighters, np.int32), by_unit[0], by_unit[1], links, chain.begins["a"])


@inlined
def _luck(state: State) -> float:
    state[0] += GAMMA
    return float(np.int64(mix(state[0]) >> np.uint64(11))) * 2.0**-53


@inlined
def _sample(trees: Trees, root: int, state: State) -> int:
    """An edge of a tree without choices."""
    edge, last = np.int64(trees.nodes[root, tree.FIRST]), trees.nodes[root, tree.LAST] - 1
    if edge < last:
        luck, reached = _luck(state), trees.weight[edge]
        while edge < last and reached <= luck:
            edge += 1
            reached += trees.weight[edge]
    return edge  # type: ignore[return-value]


@inlined
def _set(lookup: Lookup, forces: Forces, conditions: Ints, fighter: int, condition: int) -> int:
    """Put a fighter in a condition. Gives its health, FALLEN or UNKNOWN."""
    conditions[fighter], none = condition, np.int64(0)
    status = look_up(lookup, forces.status[forces.unit[fighter]], np.int64(condition), none, none)
    return status if status >= 0 or status == UNKNOWN else FALLEN


@inlined
def _turn(
    lookup: Lookup,
    forces: Forces,
    terms: Terms,
    melee: Melee,
    conditions: Ints,
    attacker: int,
    target: int,
    state: State,
) -> bool:
    """False if the tables have a gap."""
    links = forces.links[forces.unit[attacker], forces.unit[target]]
    link, message, marks, none = links[forces.first_link], np.int64(0), 0, np.int64(0)
    ours, theirs = melee.health[attacker], melee.health[target]
    while not link[MARK] & OUT:
        fighter = attacker if link[SIDE] == A else target
        root = tree_for(lookup, link, conditions[fighter], message, none)
        if root == UNKNOWN:
            return False
        move = lookup.trees.edges[_sample(lookup.trees, root, state)]
        if move[tree.CONDITION] and move[tree.CONDITION] != conditions[fighter]:
            health = _set(lookup, forces, conditions, fighter, move[tree.CONDITION])
            if health == UNKNOWN:
                return False
            ours, theirs = (health, theirs) if fighter == attacker else (ours, health)
        marks, message, link = marks | link[MARK], move[tree.MESSAGE], links[exit_of(link, move[tree.EXIT])]
    engagement.end_turn(terms, melee, attacker, target, marks & ATTACK > 0, ours, theirs)
    return True


@kernel
def simulate(
    lookup: Lookup,
    forces: Forces,
    terms: Terms,
    melee: Melee,
    counts: Counts,
    conditions: Ints,
    state: State,
    seed: int,
    battles: Longs,
) -> int:
    """Fight the numbered battles. Gives how many were put aside, and leaves those first in `battles`."""
    aside = 0
    for battle in battles:
        state[0], is_known = mix(mix(np.uint64(seed)) + np.uint64(battle) * GAMMA), True
        for fighter, unit in enumerate(forces.unit):
            melee.health[fighter] = _set(lookup, forces, conditions, fighter, forces.start[unit])
            is_known &= melee.health[fighter] != UNKNOWN
        engagement.begin_battle(terms, melee, _luck(state))
        while is_known:
            attacker = engagement.next_attacker(terms, melee)
            if attacker < 0:
                break
            target = engagement.pick_target(terms, melee, attacker, _luck(state))
            if target >= 0:
                is_known = _turn(lookup, forces, terms, melee, conditions, attacker, target, state)
        if is_known:
            engagement.record(melee, counts)
        else:
            battles[aside] = battle
            aside += 1
    return aside
