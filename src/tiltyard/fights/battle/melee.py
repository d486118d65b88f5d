"""The state of a battle, in arrays that compiled code and Python can both use.

Conditions, messages and shared states are held by their numbers in a catalog. There are few arrays, each of
many columns, since Numba takes long to compile a function that is handed many.
"""

from typing import NamedTuple

import numpy as np

from tiltyard.fights.battlefield import MOST_FIGHTERS, Battlefield
from tiltyard.fights.compiled import inlined
from tiltyard.fights.matchup import shared_at_start
from tiltyard.fights.transitions.index import Floats, Ints, Longs
from tiltyard.fights.transitions.outcome_trees import Catalog
from tiltyard.rules.action_phases import ACTED, AIMING
from tiltyard.rules.actions import TARGETINGS
from tiltyard.rules.faults import blaming_rules

WIN, LOSE, DRAW, CUT_OFF = range(4)
# The links at which a walk can begin.
TURN, EACH_ROUND, INITIATIVE, AT_NOBODY, AT_SELF, AT_OTHER, AGAIN, RESTS = range(8)

# A fighter's columns.
CONDITION, HEALTH, STATE, ENDING, WAS_DOWN = range(5)  # WAS_DOWN at any time, or dead
COPY, CHANGED = 5, 6  # its copy of the shared state, and when it last changed that
MOBBED, ATTACKED = 7, 8  # its attackers this round, and the attacks on it in this fight
STRUCK, AIMED_AT, EXCHANGED = 9, 10, 11  # the last turn, action and round in which it was
DEALT, TAKEN, HEALED, USES = 12, 13, 14, 15  # at the end, a column for each ability from USES on

# The clock. TURNS, ACTIONS and CHANGES only ever rise, and mark when something happened.
FIGHT, ROUND, LEAD, LAST, TURNS, ACTIONS, CHANGES, STOPPED = range(8)
# Then two places each, for the sides: its fighters LOW:HIGH, the NEXT to act, and how many STAND.
LOW, HIGH, NEXT, STAND, LAST_ENDING = range(8, 18, 2)
# Then what the last walk came to: two conditions, a message, the shared state, and links' marks.
OURS, THEIRS, MESSAGE, SHARED, PASSED, REACHED = range(18, 24)

# The log of each fight of a day.
OUTCOME, ROUNDS, ANY_DOWN, ANY_DEAD, DEAD_OR_DYING, SIDE_HEALTH = range(6)


class Terms(NamedTuple):
    """Side A has the fighters 0:bounds[0], and its foes in fight n are bounds[n]:bounds[n + 1]."""

    bounds: Ints
    start: Ints  # by fighter: its first condition
    full: Longs  # and its health when unhurt
    entries: Ints  # the links from TURN on, with a rest after each fight; 0 where there is none
    targeting: Ints  # by fighter
    shared: int  # as a fight begins
    a_first: float
    tosses_each_round: bool
    initiative_each_round: bool
    is_exchange: bool
    alternating: bool
    max_attackers: int
    max_rounds: int


class Melee(NamedTuple):
    """One battle in progress, or one day of them."""

    fighters: Longs
    initiative: Floats  # by fighter, and last, that of those whose turns are being taken
    clock: Longs
    log: Longs  # by fight


def terms_of(field: Battlefield, catalog: Catalog) -> Terms:
    system, units = field.system, [unit.entrant for unit in field.units]
    with blaming_rules():
        full = [each.health(system.start(each.fighter)) for each in units]
    rerolled = bool(system.ordering and system.initiative_each_round)
    return Terms(
        bounds=np.cumsum(field.sizes).astype(np.int32),
        start=np.array([catalog.number(each.start) for each in units], np.int32)[field.fighters],
        full=np.array(full, np.int64)[field.fighters],
        entries=np.array(_entries(field), np.int32),
        targeting=np.array([TARGETINGS.index(each) for each in field.aims], np.int32)[field.fighters],
        shared=catalog.number(shared_at_start(field.game)),
        a_first={"a": 1.0, "b": 0.0}.get(field.first, 0.5),
        tosses_each_round=system.on_a_tie(field.first) == "each",
        initiative_each_round=rerolled,
        is_exchange=system.is_exchange,
        alternating=field.order == "alternating",
        max_attackers=min(field.max_attackers or MOST_FIGHTERS, MOST_FIGHTERS),
        max_rounds=field.max_rounds,
    )


def _entries(field: Battlefield) -> list[int]:
    chain = field.chain
    marked = {link.mark: place for place, link in enumerate(chain.links)}
    aiming, acted = marked.get(AIMING), marked.get(ACTED)
    # Between those two marks lie one link for nobody, and as many for oneself as for another.
    actions = [aiming + 1, aiming + 2, (aiming + 2 + acted) // 2, acted + 1] if aiming and acted else [0] * 4
    parts = [chain.begins.get(name, 0) for name in ("turn", "each round", "initiative")]
    return [*parts, *actions, *(chain.begins[f"{length} rest"] for length in field.rests)]


def new_melee(field: Battlefield) -> Melee:
    size = len(field.fighters)
    fighters = np.zeros((size, USES + max(map(len, field.limited))), np.int64)
    log = np.zeros((len(field.sides) - 1, SIDE_HEALTH + 1), np.int64)
    return Melee(fighters, np.zeros(size + 1), np.zeros(REACHED + 1, np.int64), log)


@inlined
def side_of(melee: Melee, fighter: int) -> int:
    return 1 if fighter >= melee.clock[HIGH] else 0


@inlined
def on_side(melee: Melee, side: int) -> range:
    return range(melee.clock[LOW + side], melee.clock[HIGH + side])


@inlined
def outcome(melee: Melee) -> int:
    if melee.clock[STAND] and melee.clock[STAND + 1]:
        return CUT_OFF
    return WIN if melee.clock[STAND] else LOSE if melee.clock[STAND + 1] else DRAW


@inlined
def is_over(melee: Melee) -> bool:
    return bool(melee.clock[STAND] == 0 or melee.clock[STAND + 1] == 0 or melee.clock[STOPPED])
