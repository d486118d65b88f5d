"""Whose turn it is, and whom they attack. The compiled battle and the narrated one both ask here."""

from typing import NamedTuple

import numpy as np

from tiltyard.fights.battle.battlefield import MOST_FIGHTERS, TARGETINGS, Battlefield
from tiltyard.fights.compiled import shared
from tiltyard.fights.transitions.index import Ints, Longs

WEAKEST, SPREAD, RANDOM = range(3)
WIN, LOSE, DRAW, CUT_OFF = range(4)
FALLEN = -1
ROUND, LEAD, LAST = range(3)


class Terms(NamedTuple):
    """Side s has the fighters bounds[s]:bounds[s + 1]."""

    bounds: Ints
    targeting: Ints
    a_first: float
    alternating: bool
    max_attackers: int
    max_rounds: int


class Melee(NamedTuple):
    """One battle in progress."""

    health: Longs  # by fighter; FALLEN once it is out
    mobbed: Ints  # attacks on it this round
    attacked: Longs  # and in the whole battle
    next: Ints  # by side: the first fighter who has not yet had this round's turn
    standing: Ints  # by side
    order: Ints  # the ROUND, the side that has the LEAD, and the fighter who acted LAST


class Counts(NamedTuple):
    """What many battles came to."""

    outcomes: Longs
    rounds: Longs  # battles that ended in each
    survivors: Longs  # by side and number
    falls: Longs  # by fighter


def terms_of(field: Battlefield) -> Terms:
    targeting = np.array([TARGETINGS.index(each) for each in field.targeting], np.int32)
    bounds = np.cumsum([0, *field.sizes]).astype(np.int32)
    most = min(field.max_attackers or MOST_FIGHTERS, MOST_FIGHTERS)
    return Terms(
        bounds,
        targeting,
        {"a": 1.0, "b": 0.0}.get(field.first, 0.5),
        field.order == "alternating",
        most,
        field.max_rounds,
    )


def room_for(field: Battlefield) -> tuple[Melee, Counts]:
    size = len(field.fighters)
    melee = Melee(*(np.zeros(n, kind) for n, kind in zip([size] * 3 + [2, 2, 3], "qiqiii", strict=True)))
    shapes = (4, field.max_rounds + 1, (2, max(field.sizes) + 1), size)
    return melee, Counts(*(np.zeros(shape, np.int64) for shape in shapes))


@shared
def begin_battle(terms: Terms, melee: Melee, luck: float) -> None:
    melee.order[ROUND], melee.order[LEAD] = 0, 0 if luck < terms.a_first else 1
    for fighter in range(len(melee.health)):
        melee.attacked[fighter] = 0
    for side in range(2):
        melee.standing[side] = terms.bounds[side + 1] - terms.bounds[side]


@shared
def side_of(terms: Terms, fighter: int) -> int:
    return 1 if fighter >= terms.bounds[1] else 0


@shared
def next_attacker(terms: Terms, melee: Melee) -> int:
    """Whose turn it is, beginning another round if need be. Gives -1 when the battle is over."""
    if outcome(melee) != CUT_OFF:
        return -1
    melee.order[LAST] = _next_in_round(terms, melee) if melee.order[ROUND] else -1
    if melee.order[LAST] < 0 and melee.order[ROUND] < terms.max_rounds:
        for fighter in range(len(melee.health)):
            melee.mobbed[fighter] = 0
        melee.next[0], melee.next[1] = terms.bounds[0], terms.bounds[1]
        melee.order[ROUND] += 1
        melee.order[LAST] = _next_in_round(terms, melee)
    return int(melee.order[LAST])


@shared
def _next_in_round(terms: Terms, melee: Melee) -> int:
    last = melee.order[LAST]
    due = 1 - side_of(terms, last) if terms.alternating and last >= 0 else int(melee.order[LEAD])
    for side in (np.int64(due), np.int64(1 - due)):
        while melee.next[side] < terms.bounds[side + 1]:
            melee.next[side] += 1
            if melee.health[melee.next[side] - 1] != FALLEN:
                return int(melee.next[side] - 1)
    return -1


@shared
def pick_target(terms: Terms, melee: Melee, attacker: int, luck: float) -> int:
    """Gives -1 if every foe already has as many attackers as it can. Ties go to the first listed."""
    side = side_of(terms, attacker)
    way, low, high = terms.targeting[side], terms.bounds[1 - side], terms.bounds[2 - side]
    target, least, open_ = -1, 0, 0
    for foe in range(low, high):
        if melee.health[foe] != FALLEN and melee.mobbed[foe] < terms.max_attackers:
            open_ += 1
            measure = melee.health[foe] if way == WEAKEST else melee.attacked[foe]
            if target < 0 or measure < least:
                target, least = foe, measure
    if way == RANDOM:
        skipped = int(luck * open_)
        for foe in range(low, high):
            if melee.health[foe] != FALLEN and melee.mobbed[foe] < terms.max_attackers:
                if skipped == 0:
                    return foe
                skipped -= 1
    return target


@shared
def end_turn(
    terms: Terms, melee: Melee, attacker: int, target: int, attacked: bool, ours: int, theirs: int
) -> None:
    """Record a turn, and both fighters' health after it."""
    melee.mobbed[target] += attacked
    melee.attacked[target] += attacked
    melee.health[attacker], melee.health[target] = ours, theirs
    melee.standing[side_of(terms, attacker)] -= ours == FALLEN
    melee.standing[side_of(terms, target)] -= theirs == FALLEN


@shared
def outcome(melee: Melee) -> int:
    if melee.standing[0] and melee.standing[1]:
        return CUT_OFF
    return WIN if melee.standing[0] else LOSE if melee.standing[1] else DRAW


@shared
def record(melee: Melee, counts: Counts) -> None:
    counts.outcomes[outcome(melee)] += 1
    counts.rounds[melee.order[ROUND]] += outcome(melee) != CUT_OFF
    for side in range(2):
        counts.survivors[side, melee.standing[side]] += 1
    for fighter in range(len(melee.health)):
        counts.falls[fighter] += melee.health[fighter] == FALLEN
