"""The transition tables of every unit against every foe, as arrays for the compiled battle."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np

from tiltyard.errors import TooLargeError
from tiltyard.fights.battle.battlefield import Field
from tiltyard.fights.battle.engagement import FALLEN
from tiltyard.fights.transitions.cache import Effects, library_for
from tiltyard.fights.transitions.outcome_trees import Floats, Ints, Longs, Trees
from tiltyard.fights.transitions.reachable import Reach, Turns, explore
from tiltyard.rules.faults import blaming_rules

MOST_CELLS = 50_000_000


class Tables(NamedTuple):
    """Steps are indexed by pair of units, then by their inputs' places. Each entry is the root of a tree."""

    start: Longs  # the forest
    child: Ints
    reached: Floats  # by edge: its chance and those of the edges before it
    unit: Ints  # by fighter
    begins: Ints  # by unit: its first condition
    pair: Ints  # by attacking and target unit
    place: Ints  # by kind of value and catalog number: its place among those of that kind
    move: Ints  # by catalog number: a move's condition and intent
    health: Longs  # by unit and condition
    guard: Ints
    act: Ints
    strike: Ints
    damage: Ints
    suffer: Ints
    recoil: Ints  # empty if the system has none


CONDITION, INTENT, GUARD, BLOW, HARM = range(5)


def tables_for(field: Field) -> tuple[Tables, float]:
    """The tables, and the most that was cut off any one roll."""
    library, ours = library_for(field.game.system, field.game.options), len(field.sides[0])
    with library.lock:
        reaches = [Reach(library, unit.entrant, [unit.entrant.start]) for unit in field.units]
        pairs = [(a, b) for a in range(len(reaches)) for b in range(len(reaches)) if (a < ours) != (b < ours)]
        turns = [
            Turns(library, reaches[a], reaches[b], field.orders if a < ours else field.orders[::-1])
            for a, b in pairs
        ]
        explore(turns, False, lambda: None)
        packer = _Packer(library.forest.values, reaches, turns)
        trees = library.forest.trees()
    pair = np.full((len(reaches), len(reaches)), -1, np.int32)
    pair[tuple(zip(*pairs, strict=True))] = range(len(pairs))
    begins = packer.place[CONDITION, [reach.starts[0] for reach in reaches]]
    fixed = (
        trees.start,
        trees.child,
        _running_totals(trees),
        np.array(field.fighters, np.int32),
        begins,
        pair,
    )
    with blaming_rules():
        return Tables(*fixed, packer.place, packer.moves(), *packer.conditions(), *packer.steps()), max(
            each.missing for each in turns
        )


class _Packer:
    def __init__(self, values: list[Any], reaches: list[Reach], turns: list[Turns]) -> None:
        self.values, self.reaches, self.turns = values, reaches, turns
        kinds = [
            _union(reach.is_out for reach in reaches),
            _union(each.senders for each in turns),
            _union(each.guarded for each in turns),
            _union(each.damage for each in turns),
            _union(harms for each in turns for harms in each.harms.values()),
        ]
        self.sizes = [len(each) for each in kinds]
        self.place = np.full((len(kinds), len(values)), -1, np.int32)
        for kind, numbers in enumerate(kinds):
            self.place[kind, numbers] = range(len(numbers))

    def moves(self) -> Ints:
        moves = np.zeros((self.place.shape[1], 2), np.int32)
        for move in _union(tree.leaves for each in self.turns for tree in each.act.values()):
            moves[move] = self.values[move]
        return moves

    def conditions(self) -> tuple[Longs, Ints]:
        """Health and guard, by unit and condition."""
        health = np.zeros((len(self.reaches), self.sizes[CONDITION]), np.int64)
        guard = np.zeros(health.shape, np.int32)
        for unit, reach in enumerate(self.reaches):
            found = [
                FALLEN if out else reach.entrant.health(self.values[each])
                for each, out in reach.is_out.items()
            ]
            health[unit, self.place[CONDITION, list(reach.is_out)]] = found
            for shown, members in next(each for each in self.turns if each.target is reach).guarded.items():
                guard[unit, self.place[CONDITION, members]] = self.place[GUARD, shown]
        return health, guard

    def steps(self) -> tuple[Ints, Ints, Ints, Ints, Ints]:
        place = self.place
        act, strike, damage = self._table(CONDITION), self._table(INTENT, GUARD), self._table(BLOW)
        suffer = self._table(CONDITION, HARM)
        recoil = self._table(CONDITION, HARM) if self.turns[0].recoils else suffer[:0]
        for pair, turns in enumerate(self.turns):
            act[pair, place[CONDITION, list(turns.act)]] = [tree.root for tree in turns.act.values()]
            damage[pair, place[BLOW, list(turns.damage)]] = [tree.root for tree in turns.damage.values()]
            for (intent, guard), tree in turns.strike.items():
                strike[pair, place[INTENT, intent], place[GUARD, guard]] = tree.root
            for table, effects in (suffer, turns.suffer), (recoil, turns.recoil):
                self._fill(table[pair : pair + 1], effects)
        return act, strike, damage, suffer, recoil

    def _fill(self, table: Ints, effects: dict[int, Effects]) -> None:
        for condition, each in effects.items():
            table[0, self.place[CONDITION, condition], self.place[HARM, each.harms]] = each.roots

    def _table(self, *kinds: int) -> Ints:
        shape = (len(self.turns), *(self.sizes[kind] for kind in kinds))
        if np.prod(shape) > MOST_CELLS:
            raise TooLargeError(f"its tables have more than {MOST_CELLS:,} entries")
        return np.zeros(shape, np.int32)


def _union(groups: Iterable[Collection[int]]) -> list[int]:
    return sorted(set[int]().union(*groups))


def _running_totals(trees: Trees) -> Floats:
    """Summed node by node, so that no total depends on what else the forest holds."""
    totals, first, counts = trees.weight.copy(), trees.start[:-1], np.diff(trees.start)
    for index in range(1, counts.max()):
        first, counts = first[counts > index], counts[counts > index]
        totals[first + index] += totals[first + index - 1]
    return totals
