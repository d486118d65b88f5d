"""The compiled Monte Carlo simulator for battles of a system in Python. It samples from transition tables.

Each battle has its own random stream, so workers can share them out in any way. Tables are filled only as
battles come to need them: a battle that meets a gap is put aside, and is fought again from its start once the
gap is filled. A *memo* is a worker's direct-mapped cache of table lookups, and a *guide table* lets a random
number find its outcome in about one step.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.battle import melee as m
from tiltyard.fights.battle.counts import Counts, record
from tiltyard.fights.battle.engagement import Reader, fight_day
from tiltyard.fights.battle.figures import ITSELF, STATUS, USES
from tiltyard.fights.battle.melee import Melee, Terms
from tiltyard.fights.battle.targeting import headcount
from tiltyard.fights.compiled import GAMMA, inlined, kernel, mix
from tiltyard.fights.running.chain import A, B
from tiltyard.fights.transitions import outcome_trees as tree
from tiltyard.fights.transitions.index import Floats, Ints, Longs
from tiltyard.fights.transitions.lookups import UNKNOWN, Lookup, look_up, tree_for
from tiltyard.fights.transitions.outcome_trees import Trees
from tiltyard.rules.action_phases import ACTED, AIMING

State = NDArray[np.uint64]

RANDOM_BITS = 53
SLICES = 4  # of a guide table, for each edge
MEMO_BITS = 14
NUMBER_BITS = 22  # of a catalog number in a memo's key. A slot has the rest
# Each step of a walk waits for the last, so what it reads is flat, in rows of a constant width.
WIDTH, EDGE_WIDTH = 4, tree.SHARED + 1
KEY, SHARED, VALUE, SIZE = range(WIDTH)  # a memo's row. A tree's VALUE is the first of its root's SIZE edges
SLOT, MARK, SEES, PART = range(WIDTH)  # a step's. PART is its part's first link << 32, plus their number
NEITHER = 0  # in place of a side that it SEES


class Forces(NamedTuple):
    """What compiled battles read, beside the transition tables."""

    unit: Ints  # by fighter
    views: Ints  # and the slots of its STATUS and its USES
    pair: Ints  # by attacking and target unit: where their chain begins among the links
    links: Ints
    steps: Longs  # a row for each of those links
    edges: Ints  # the trees' own
    figures: Floats  # by catalog number
    bounds: Longs  # by edge: the least random number that is past it
    guide: Ints
    questions: Ints  # by node, where the field decides: the headcount, and the number that it must reach


class _Source(NamedTuple):
    lookup: Lookup
    forces: Forces
    terms: Terms
    melee: Melee
    memo: Longs
    state: State


def new_memo() -> Longs:
    """A worker's direct-mapped cache of lookups."""
    return np.full(WIDTH << MEMO_BITS, -1, np.int64)


@kernel
def simulate(
    lookup: Lookup,
    forces: Forces,
    terms: Terms,
    melee: Melee,
    counts: Counts,
    memo: Longs,
    state: State,
    seed: int,
    battles: Longs,
) -> int:
    """Fight the numbered battles. Gives how many were put aside, and leaves those first in `battles`."""
    source = _Source(lookup, forces, terms, melee, memo, state)
    reader, aside = Reader(terms, melee, source, _walk, _figures, _uniform, _reseed), 0
    for battle in battles:
        state[0] = mix(mix(np.uint64(seed)) + np.uint64(battle) * GAMMA)
        fight_day(reader)
        if melee.clock[m.STOPPED]:
            battles[aside] = battle
            aside += 1
        else:
            record(melee, counts)
    return aside


@kernel
def prepare(trees: Trees, first: int, last: int, bounds: Longs, guide: Ints) -> None:
    """Make some nodes' guide tables (Chen and Asau): the edge at which each slice of [0, 1) begins."""
    for node in range(first, last):
        low, high, total = trees.nodes[node, tree.FIRST], trees.nodes[node, tree.LAST], 0.0
        for edge in range(low, high):
            total += trees.weight[edge]
            bounds[edge] = np.int64(total * 2.0**RANDOM_BITS)
        bounds[high - 1], edge = 1 << RANDOM_BITS, low
        for part in range(SLICES * (high - low)):
            while bounds[edge] <= (1 << RANDOM_BITS) // (SLICES * (high - low)) * part:
                edge += 1
            guide[SLICES * low + part] = edge


@inlined
def _bits(source: _Source) -> Any:
    source.state[0] += GAMMA
    return np.int64(mix(source.state[0]) >> np.uint64(64 - RANDOM_BITS))


@inlined
def _uniform(source: _Source) -> float:
    return float(_bits(source)) * 2.0**-RANDOM_BITS


@inlined
def _reseed(source: _Source, uniform: float) -> None:
    source.state[0] = mix(np.uint64(uniform * 2.0**RANDOM_BITS))


@inlined
def _at(array: Any, index: Any) -> Any:
    """An index that cannot be negative needs no check."""
    return array[np.uint64(index)]


@inlined
def _figures(source: _Source, what: int, fighter: int, number: Any) -> tuple[float, float, float]:
    if what != ITSELF:
        slot, memo = source.forces.views[np.uint64(fighter), int(what != STATUS)], source.memo
        key = _key(np.int64(slot) << 2 * NUMBER_BITS, number, 0)
        row = _row(key, 0)
        if memo[row + KEY] != key:
            found = _look_up(source.lookup, slot, number)
            memo[row + KEY], memo[row + VALUE] = key if found != UNKNOWN else -1, max(found, 0)
            source.melee.clock[m.STOPPED] |= found == UNKNOWN
        number = memo[row + VALUE]
    figures, first = source.forces.figures[np.uint64(number)], max(0, what - USES)
    return figures[first], figures[first + 1], figures[first + 2]


@inlined
def _walk(source: _Source, entry: int, attacker: int, target: int, message: Any, state: Any) -> None:
    forces, memo, clock, fighters = source.forces, source.memo, source.melee.clock, source.melee.fighters
    chain = forces.pair[np.uint64(_at(forces.unit, attacker)), np.uint64(_at(forces.unit, target))]
    ours, theirs = fighters[np.uint64(attacker), m.CONDITION], fighters[np.uint64(target), m.CONDITION]
    link, steps, passed, reached = chain + _at(source.terms.entries, entry), forces.steps, 0, 0
    first, phases = _at(steps, WIDTH * link + PART) >> 32, _at(steps, WIDTH * link + PART) & 0xFFFFFFFF
    while not reached:
        sees = _at(steps, WIDTH * link + SEES)
        seen = ours if sees == A else theirs if sees == B else 0
        key = _key(_at(steps, WIDTH * link + SLOT), seen, message)
        row = _row(key, state)
        if (memo[row + KEY] != key) | (memo[row + SHARED] != state):
            if not _recall(source.lookup, forces.links[link], seen, message, state, memo[row:]):
                clock[m.STOPPED] = 1
                break
            memo[row + KEY] = key
        move = EDGE_WIDTH * _move(source, memo[row + VALUE], memo[row + SIZE], attacker)
        after = _at(forces.edges, move + tree.CONDITION) or seen
        ours, theirs = after if sees == A else ours, after if sees == B else theirs
        message, state = (
            _at(forces.edges, move + tree.MESSAGE),
            _at(forces.edges, move + tree.SHARED) or state,
        )
        passed |= _at(steps, WIDTH * link + MARK)
        place = _at(forces.edges, move + tree.EXIT)
        if np.uint64(place) >= np.uint64(phases):
            break
        link = first + place
        reached = _at(steps, WIDTH * link + MARK) & (AIMING | ACTED)
    clock[m.OURS], clock[m.THEIRS], clock[m.MESSAGE], clock[m.SHARED] = ours, theirs, message, state
    clock[m.PASSED], clock[m.REACHED] = passed, reached


@inlined
def _key(slot: Any, condition: Any, message: Any) -> Any:
    return slot + (condition << NUMBER_BITS) + message


@inlined
def _row(key: Any, state: Any) -> Any:
    return WIDTH * np.int64(np.uint64(key + (state << 11)) * GAMMA >> np.uint64(64 - MEMO_BITS))


# These two are rarely needed, and so are kept out of line.


@kernel
def _look_up(lookup: Lookup, slot: int, condition: int) -> int:
    return look_up(lookup, slot, condition, np.int64(0), np.int64(0))


@kernel
def _recall(lookup: Lookup, link: Ints, condition: int, message: int, state: int, row: Longs) -> bool:
    """Put a phase's tree into a row of the memo, if the tables have it."""
    root = tree_for(lookup, link, condition, message, state)
    if root != UNKNOWN:
        first, last = lookup.trees.nodes[root, tree.FIRST], lookup.trees.nodes[root, tree.LAST]
        row[SHARED], row[VALUE], row[SIZE] = state, first, last - first
    return root != UNKNOWN


@inlined
def _move(source: _Source, first: Any, size: Any, attacker: int) -> Any:
    """Go down a tree to an edge that is a move. Under plain tactics, its only choices are the field's."""
    forces, nodes = source.forces, source.lookup.trees.nodes
    while True:
        edge = _sample(source, first, size)
        choice = _at(forces.edges, EDGE_WIDTH * edge + tree.CHILD)
        if choice < 0:
            return edge
        of, number = forces.questions[choice, 0], forces.questions[choice, 1]
        answer = nodes[choice, tree.FIRST] + (headcount(source.terms, source.melee, attacker, of) >= number)
        node = _at(forces.edges, EDGE_WIDTH * answer + tree.CHILD)
        first, size = nodes[node, tree.FIRST], nodes[node, tree.LAST] - nodes[node, tree.FIRST]


@inlined
def _sample(source: _Source, first: Any, size: Any) -> Any:
    """One of a chance node's edges."""
    if size == 1:
        return first
    bits = _bits(source)
    edge = _at(source.forces.guide, SLICES * first + ((bits >> 23) * SLICES * size >> RANDOM_BITS - 23))
    while _at(source.forces.bounds, edge) <= bits:
        edge += 1
    return edge
