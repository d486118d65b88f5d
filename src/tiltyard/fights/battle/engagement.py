"""The order of a battle for a system in Python: fights, rounds, turns and actions.

A *walk* follows the chain of phases from one link to the next mark, with dice that are rolled. The compiled
battle and the narrated one both run this code. They differ only in their `Reader`, which makes each walk
through the transition tables or through the rules themselves.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tiltyard.fights.battle import melee as m
from tiltyard.fights.battle.figures import ITSELF, STATUS, USES
from tiltyard.fights.battle.melee import Melee, Terms, is_over, side_of
from tiltyard.fights.battle.targeting import AT_FOES, pick_foe, pick_friend
from tiltyard.fights.compiled import inlined
from tiltyard.fights.states import DEAD, DOWN, STANDING
from tiltyard.rules.action_phases import ACTED, AIMING
from tiltyard.rules.phases import ATTACK


class Reader(NamedTuple):
    """Each function takes `source` first. One that cannot go on sets the clock's STOPPED."""

    terms: Terms
    melee: Melee
    source: Any
    walk: Callable[..., None]
    """(entry, attacker, target, message, shared state): go to the end or a mark, and note it on the clock."""
    figures: Callable[..., Any]
    """(ITSELF, STATUS or USES + n, fighter, a value's number) -> three numbers, as Figures gives them."""
    uniform: Callable[..., float]
    """() -> a number from 0 to below 1."""
    reseed: Callable[..., None]
    """(a number from `uniform`): seed the dice with it."""


@inlined
def fight_day(reader: Reader) -> None:
    """Fight until A fails to win. A battle is a day of one fight."""
    terms, melee, fighters, clock = reader.terms, reader.melee, reader.melee.fighters, reader.melee.clock
    clock[m.STOPPED], clock[m.LOW], clock[m.HIGH] = 0, 0, terms.bounds[0]
    for fighter in range(len(fighters)):
        own = fighters[fighter]
        own[m.STATE] = own[m.WAS_DOWN] = own[m.DEALT] = own[m.TAKEN] = own[m.HEALED] = 0
        _put(reader, fighter, np.int64(terms.start[fighter]))
    for fight in range(len(melee.log)):
        clock[m.FIGHT], clock[m.LOW + 1], clock[m.HIGH + 1] = (
            fight,
            terms.bounds[fight],
            terms.bounds[fight + 1],
        )
        _fight(reader)
        _log(melee, fight)
        if m.outcome(melee) != m.WIN or clock[m.STOPPED] or fight + 1 == len(melee.log):
            break
        for fighter in range(clock[m.HIGH]):
            if fighters[fighter, m.STATE] != DEAD:
                _alone(reader, m.RESTS + fight, fighter, np.int64(terms.shared))
                _put(reader, fighter, clock[m.OURS])
    for ability in range(fighters.shape[1] - m.USES):
        for fighter in range(len(fighters)):
            left = reader.figures(reader.source, USES + ability, fighter, fighters[fighter, m.CONDITION])
            fighters[fighter, m.USES + ability] = left[0]


@inlined
def _fight(reader: Reader) -> None:
    terms, melee, clock = reader.terms, reader.melee, reader.melee.clock
    for side in range(2):
        clock[m.STAND + side] = 0
        for fighter in m.on_side(melee, side):
            own = melee.fighters[fighter]
            own[m.ATTACKED], own[m.EXCHANGED], own[m.CHANGED], own[m.COPY] = 0, 0, 0, terms.shared
            clock[m.STAND + side] += own[m.STATE] == STANDING
    clock[m.ROUND], clock[m.LEAD] = 0, reader.uniform(reader.source) >= terms.a_first
    if terms.entries[m.INITIATIVE] and not terms.initiative_each_round:
        _roll_initiative(reader)
    while clock[m.ROUND] < terms.max_rounds and not is_over(melee):
        _begin_round(reader)
        while not is_over(melee):
            attacker = _next_to_act(terms, melee)
            if attacker >= 0:
                _turn(reader, attacker)
            elif not terms.entries[m.INITIATIVE] or not _call_initiative(melee, melee.initiative[-1]):
                break


@inlined
def _log(melee: Melee, fight: int) -> None:
    log = melee.log[fight]
    log[m.OUTCOME], log[m.ROUNDS] = m.outcome(melee), melee.clock[m.ROUND]
    log[m.ANY_DOWN] = log[m.ANY_DEAD] = log[m.DEAD_OR_DYING] = log[m.SIDE_HEALTH] = 0
    for fighter in m.on_side(melee, 0):
        log[m.ANY_DOWN] |= melee.fighters[fighter, m.WAS_DOWN]
        state = melee.fighters[fighter, m.STATE]
        log[m.ANY_DEAD] |= state == DEAD
        log[m.DEAD_OR_DYING] |= (state == DEAD) | ((state == DOWN) & (melee.clock[m.STAND] == 0))
        log[m.SIDE_HEALTH] += melee.fighters[fighter, m.HEALTH]


# Rounds


@inlined
def _begin_round(reader: Reader) -> None:
    terms, melee, clock = reader.terms, reader.melee, reader.melee.clock
    clock[m.ROUND] += 1
    for side in range(2):
        clock[m.NEXT + side], clock[m.LAST] = clock[m.LOW + side], -1
        for fighter in m.on_side(melee, side):
            melee.fighters[np.uint64(fighter), m.MOBBED] = 0
    if terms.entries[m.EACH_ROUND]:
        _each_round(reader)
    if terms.tosses_each_round and clock[m.ROUND] > 1:
        clock[m.LEAD] = reader.uniform(reader.source) >= terms.a_first
    if terms.initiative_each_round:
        _roll_initiative(reader)
    if terms.entries[m.INITIATIVE]:
        _call_initiative(melee, np.inf)


@inlined
def _each_round(reader: Reader) -> None:
    """Every fighter's copy of the shared state takes the same step with the same dice."""
    melee, uniform = reader.melee, reader.uniform(reader.source)
    before = after = np.int64(-1)
    for side in range(2):
        for fighter in m.on_side(melee, side):
            if melee.fighters[fighter, m.STATE] <= DOWN:
                if melee.fighters[fighter, m.COPY] != before:
                    reader.reseed(reader.source, uniform)
                    before = melee.fighters[fighter, m.COPY]
                    _alone(reader, m.EACH_ROUND, fighter, before)
                    after = melee.clock[m.SHARED]
                melee.fighters[fighter, m.COPY] = after


@inlined
def _roll_initiative(reader: Reader) -> None:
    melee = reader.melee
    for side in range(2):
        for fighter in m.on_side(melee, side):
            if melee.fighters[fighter, m.STATE] <= DOWN:
                before = _shared_by(melee, fighter, _first_foe(melee, fighter))
                _alone(reader, m.INITIATIVE, fighter, before)
                _keep_shared(melee, fighter, before)
                rolled = reader.figures(reader.source, ITSELF, fighter, melee.clock[m.MESSAGE])
                melee.initiative[fighter] = rolled[0]


@inlined
def _call_initiative(melee: Melee, below: float) -> bool:
    """Pass the turn to those of the next highest initiative, if there are any."""
    highest = -np.inf
    for side in range(2):
        melee.clock[m.NEXT + side] = melee.clock[m.LOW + side]
        for fighter in m.on_side(melee, side):
            if highest < melee.initiative[fighter] < below:
                highest = melee.initiative[fighter]
    melee.initiative[-1], melee.clock[m.LAST] = highest, -1
    return bool(highest > -np.inf)


@inlined
def _next_to_act(terms: Terms, melee: Melee) -> int:
    """Who is next among those of equal initiative, or -1."""
    clock, last = melee.clock, melee.clock[m.LAST]
    due = 1 - side_of(melee, last) if terms.alternating and last >= 0 else int(clock[m.LEAD] & 1)
    for side in (np.int64(due), np.int64(1 - due)):
        while clock[m.NEXT + side] < clock[m.HIGH + side]:
            fighter = clock[m.NEXT + side]
            own, clock[m.NEXT + side] = melee.fighters[np.uint64(fighter)], fighter + 1
            is_due = own[m.STATE] <= DOWN and own[m.EXCHANGED] != clock[m.ROUND]
            if is_due and (
                not terms.entries[m.INITIATIVE] or melee.initiative[fighter] == melee.initiative[-1]
            ):
                clock[m.LAST] = fighter
                return int(fighter)
    return -1


# Turns


@inlined
def _turn(reader: Reader, attacker: int) -> None:
    """Decide, and take any action, until the turn ends. One who stands and finds no foe open to it waits."""
    terms, melee, clock = reader.terms, reader.melee, reader.melee.clock
    clock[m.TURNS] += 1
    entry, message = m.TURN, np.int64(0)
    while True:
        clock[m.ACTIONS] += 1
        foe = facing = pick_foe(terms, melee, attacker, reader.uniform(reader.source))
        if foe < 0:
            if entry == m.TURN and melee.fighters[attacker, m.STATE] == STANDING:
                return
            facing = _first_foe(melee, attacker)
        _against(reader, entry, attacker, facing, facing, message)
        if clock[m.REACHED] & AIMING:
            _action(reader, attacker, foe, facing)
        if not clock[m.REACHED] & ACTED or is_over(melee):
            return
        entry, message = m.AGAIN, clock[m.MESSAGE]


@inlined
def _action(reader: Reader, attacker: int, foe: int, facing: int) -> None:
    """Take the action that a walk has come to, on each of its targets. Among foes, `foe` is the first."""
    terms, melee, action = reader.terms, reader.melee, reader.melee.clock[m.MESSAGE]
    figures = reader.figures(reader.source, ITSELF, attacker, action)
    aim, targets, reaches_down = int(figures[0]), int(figures[1]), bool(figures[2])
    for done in range(targets):
        if aim != AT_FOES:
            target = pick_friend(terms, melee, attacker, aim, reaches_down)
        else:
            target = pick_foe(terms, melee, attacker, reader.uniform(reader.source)) if done else foe
        if done and (target < 0 or melee.clock[m.STOPPED]):
            return
        entry = m.AT_NOBODY if target < 0 else m.AT_SELF if target == attacker else m.AT_OTHER
        other = target if entry == m.AT_OTHER else facing
        _against(reader, entry, attacker, other, other if aim == AT_FOES else facing, action)
        if target < 0:
            return
        melee.fighters[target, m.AIMED_AT] = melee.clock[m.ACTIONS]


@inlined
def _against(reader: Reader, entry: int, attacker: int, target: int, foe: int, message: Any) -> None:
    """Walk part of a turn and record what it does. The shared state is the one between attacker and foe."""
    melee, clock, theirs = reader.melee, reader.melee.clock, reader.melee.fighters[np.uint64(target)]
    before = _shared_by(melee, attacker, foe) if reader.terms.shared else np.int64(0)
    reader.walk(reader.source, entry, attacker, target, message, before)
    _keep_shared(melee, attacker, before)
    if target == foe and clock[m.PASSED] & ATTACK:
        theirs[m.ATTACKED] += 1
        theirs[m.MOBBED] += theirs[m.STRUCK] != clock[m.TURNS]
        if reader.terms.is_exchange:  # the target has struck at the attacker too
            melee.fighters[np.uint64(attacker), m.MOBBED] += theirs[m.STRUCK] != clock[m.TURNS]
        theirs[m.STRUCK] = clock[m.TURNS]
    if reader.terms.is_exchange:
        theirs[m.EXCHANGED] = clock[m.ROUND]
    _change(reader, target, clock[m.THEIRS], attacker)
    _change(reader, attacker, clock[m.OURS], target if reader.terms.is_exchange else attacker)


@inlined
def _alone(reader: Reader, entry: int, fighter: int, shared_state: Any) -> None:
    """Walk a part that concerns one fighter."""
    reader.walk(reader.source, entry, fighter, _first_foe(reader.melee, fighter), np.int64(0), shared_state)


@inlined
def _change(reader: Reader, fighter: int, condition: Any, cause: int) -> None:
    own, causes = reader.melee.fighters[np.uint64(fighter)], reader.melee.fighters[np.uint64(cause)]
    if condition != own[m.CONDITION]:
        before = own[m.HEALTH]
        _put(reader, fighter, condition)
        lost = before - own[m.HEALTH]
        own[m.TAKEN] += max(0, lost)
        causes[m.DEALT] += max(0, lost) * (cause != fighter)
        causes[m.HEALED] += max(0, -lost)


@inlined
def _put(reader: Reader, fighter: int, condition: Any) -> None:
    own, clock, side = (
        reader.melee.fighters[np.uint64(fighter)],
        reader.melee.clock,
        side_of(reader.melee, fighter),
    )
    health, state, ending = reader.figures(reader.source, STATUS, fighter, condition)
    stood, stands = int(own[m.STATE] == STANDING), int(state == STANDING)
    own[m.CONDITION], own[m.HEALTH], own[m.STATE], own[m.ENDING] = condition, health, state, ending
    own[m.WAS_DOWN] |= (state >= DOWN) & (state <= DEAD)
    clock[m.STAND + side] += stands - stood
    clock[m.LAST_ENDING + side] = int(ending) if stood > stands else clock[m.LAST_ENDING + side]


@inlined
def _first_foe(melee: Melee, fighter: int) -> int:
    """A foe to hand to rules when none has been picked: the first who stands, or else the last."""
    foe = 0
    for foe in m.on_side(melee, 1 - side_of(melee, fighter)):
        if melee.fighters[foe, m.STATE] == STANDING:
            break
    return foe


@inlined
def _shared_by(melee: Melee, fighter: int, foe: int) -> Any:
    """Of two fighters' copies of the shared state, the one that was changed last."""
    fighters = melee.fighters
    return fighters[foe if fighters[foe, m.CHANGED] > fighters[fighter, m.CHANGED] else fighter, m.COPY]


@inlined
def _keep_shared(melee: Melee, fighter: int, before: Any) -> None:
    if melee.clock[m.SHARED] != before:
        melee.clock[m.CHANGES] += 1
        melee.fighters[fighter, m.COPY] = melee.clock[m.SHARED]
        melee.fighters[fighter, m.CHANGED] = melee.clock[m.CHANGES]
