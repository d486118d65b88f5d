"""Whom an action is aimed at, and what rules can know of the field. Ties go to the first listed."""

import numpy as np

from tiltyard.fights.battle import melee as m
from tiltyard.fights.battle.melee import Melee, Terms, on_side, side_of
from tiltyard.fights.compiled import inlined
from tiltyard.fights.states import DOWN, STANDING

WEAKEST, SPREAD, RANDOM = range(3)  # as in TARGETINGS
AT_FOES, AT_ALLIES, AT_SIDE, AT_ONESELF = range(4)  # as in AIMS
FOES, ALLIES, ALLIES_DOWN, ALLIES_HURT, PERCENT_LOST = range(5)  # as in HEADCOUNTS
PLACE_BITS, NOBODY = 16, 2**62  # foes are ranked by one number: a measure, and then their place


@inlined
def pick_foe(terms: Terms, melee: Melee, attacker: int, uniform: float) -> int:
    """Gives -1 if no foe is open to this action."""
    side, way = side_of(melee, attacker), terms.targeting[np.uint64(attacker)]
    if way == RANDOM:
        return _any_foe(terms, melee, 1 - side, uniform)
    measure = m.HEALTH if way == WEAKEST else m.ATTACKED
    foe = _least(terms, melee, 1 - side, measure, False)  # quicker, and usually open
    return foe if foe < 0 or _is_open(terms, melee, foe) else _least(terms, melee, 1 - side, measure, True)


@inlined
def _least(terms: Terms, melee: Melee, side: int, measure: int, only_open: bool) -> int:
    least = NOBODY
    for foe in on_side(melee, side):
        own = melee.fighters[np.uint64(foe)]
        counts = _is_open(terms, melee, foe) if only_open else int(own[m.STATE] == STANDING)
        least = min(least, (own[measure] << PLACE_BITS) + foe + NOBODY * (1 - counts))
    return int(least & (1 << PLACE_BITS) - 1) if least < NOBODY else -1


@inlined
def _any_foe(terms: Terms, melee: Melee, side: int, uniform: float) -> int:
    open_ = 0
    for foe in on_side(melee, side):
        open_ += _is_open(terms, melee, foe)
    skipped = int(uniform * open_)
    for foe in on_side(melee, side):
        skipped -= _is_open(terms, melee, foe)
        if skipped < 0:
            return foe
    return -1


@inlined
def _is_open(terms: Terms, melee: Melee, foe: int) -> int:
    """One who attacks a foe twice in a turn counts as one attacker. `&` and `|` spare the branches."""
    own, clock = melee.fighters[np.uint64(foe)], melee.clock
    has_room = (own[m.MOBBED] < terms.max_attackers) | (own[m.STRUCK] == clock[m.TURNS])
    return int((own[m.STATE] == STANDING) & has_room & (own[m.AIMED_AT] != clock[m.ACTIONS]))


@inlined
def pick_friend(terms: Terms, melee: Melee, fighter: int, aim: int, reaches_down: bool) -> int:
    """The one with the least share of its health whom this action has not yet been aimed at, or -1."""
    target, least = -1, 0.0
    for friend in on_side(melee, side_of(melee, fighter)):
        own = melee.fighters[friend]
        is_meant = aim == AT_SIDE or (friend == fighter) == (aim == AT_ONESELF)
        is_there = own[m.STATE] == STANDING or (reaches_down and own[m.STATE] == DOWN)
        if is_meant and is_there and own[m.AIMED_AT] != melee.clock[m.ACTIONS]:
            share = own[m.HEALTH] / max(1, terms.full[friend])
            if target < 0 or share < least:
                target, least = friend, share
    return target


@inlined
def headcount(terms: Terms, melee: Melee, fighter: int, of: int) -> int:
    side, count = side_of(melee, fighter), 0
    if of == FOES:
        return int(melee.clock[m.STAND + 1 - side])
    for ally in on_side(melee, side):
        stands, is_down = melee.fighters[ally, m.STATE] == STANDING, melee.fighters[ally, m.STATE] == DOWN
        if of == ALLIES_HURT:
            counts = is_down or (stands and 2 * melee.fighters[ally, m.HEALTH] <= terms.full[ally])
        else:
            counts = stands if of == ALLIES else is_down if of == ALLIES_DOWN else not stands
        count += int(counts and ally != fighter)
    return 100 * count // len(on_side(melee, side)) if of == PERCENT_LOST else count
