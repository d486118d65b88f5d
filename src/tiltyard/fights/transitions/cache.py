"""The transition tables of one system under one set of options, kept from fight to fight."""

import threading
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tiltyard.fights.running import purity_check
from tiltyard.fights.running.enumerator import Enumerator, Spread
from tiltyard.fights.running.given import Given
from tiltyard.fights.running.orders import Orders
from tiltyard.fights.running.turn import as_condition, as_move
from tiltyard.fights.transitions.outcome_trees import Forest, Ints, Tree
from tiltyard.fights.transitions.read_tracking import Watched, agrees, stand_in
from tiltyard.rules import Fighter, Options, System
from tiltyard.rules.referee import Step
from tiltyard.systems.registry import is_stock

KEPT_LIBRARIES = 6
KEPT_TABLES = 48  # for each step
KEPT_EDGES = 4_000_000
REPEATED_INPUTS = 4  # of each table of a designer's own system, to catch a rule that keeps state


class Move(NamedTuple):
    """What a fighter's own business comes to, as catalog numbers. An intent of 0 is no attack."""

    condition: int
    intent: int


class Effects(NamedTuple):
    """What each of several harms does to one condition."""

    harms: Ints
    roots: Ints
    after: frozenset[int]


class Table:
    """One step's trees, for any fighters who agree on the figures that it has read."""

    def __init__(
        self, library: "Library", step: str, enumerator: Enumerator, attacker: Fighter, target: Fighter
    ):
        rule = getattr(library.system, step)
        self.rule = library.system._rule(rule) if isinstance(rule, Step) else rule
        self.library, self.step, self.enumerator = library, step, enumerator
        self.attacker, self.target = Watched(attacker), Watched(target)
        self._repeats_left = 0 if is_stock(library.system) else REPEATED_INPUTS
        self.missing = 0.0  # the most that was cut off any one roll of unbounded dice
        self._trees: dict[tuple[int, ...], Tree] = {}
        self._by_harm: dict[int, dict[int, Tree]] = {}  # by condition
        self._effects: dict[tuple[int, frozenset[int]], Effects] = {}

    def serves(self, attacker: Fighter, target: Fighter) -> bool:
        """Whether it holds for these fighters. If so, it reads any further figures from them."""
        if not (agrees(self.target, target) and agrees(self.attacker, attacker)):
            return False
        stand_in(self.attacker, attacker)
        stand_in(self.target, target)
        return True

    def spreads(self, all_inputs: Iterable[Sequence[Any]]) -> list[Spread]:
        """The step's outcomes for each of several inputs."""
        enumerator, rule, fighters = self.enumerator, self.rule, (self.attacker, self.target)
        referee, spreads = enumerator.referee(), []
        enumerator.missing = 0.0
        for inputs in all_inputs:
            if self._repeats_left:
                self._repeats_left -= 1
                spreads.append(purity_check.twice(rule, partial(enumerator.spread, rule, *fighters, *inputs)))
            else:
                spreads.append(referee.spread(rule, (*fighters, *inputs), []))
        self.missing = max(self.missing, enumerator.missing)
        return spreads

    def tree(self, *inputs: int) -> Tree:
        tree = self._trees.get(inputs)
        if tree is None:
            forest = self.library.forest
            values = [forest.values[each] for each in inputs]
            (spread,) = self.spreads([values])
            if self.step == "act":
                tree = forest.plant(spread, partial(self._move, values[0]), None)
            else:
                tree = forest.plant(spread, forest.number, values[0])
            self._trees[inputs] = tree
        return tree

    def effects(self, condition: int, harms: frozenset[int]) -> Effects:
        """Harm 0 is none."""
        found = self._effects.get((condition, harms))
        if found is None:
            trees = list(map(self._harmed(condition, harms).__getitem__, harms))
            roots = np.array([tree.root for tree in trees], np.int32)
            after = frozenset[int]().union(*[tree.leaves for tree in trees])
            found = Effects(np.array(list(harms), np.int32), roots, after)
            self._effects[condition, harms] = found
        return found

    def _harmed(self, condition: int, harms: frozenset[int]) -> dict[int, Tree]:
        forest = self.library.forest
        trees = self._by_harm.setdefault(condition, {0: forest.sure(condition)})
        if new := harms.difference(trees):
            values, before = forest.values, forest.values[condition]
            leaf, spreads = partial(self._condition, before), self.spreads([(before, values[h]) for h in new])
            for harm, spread in zip(new, spreads, strict=True):
                trees[harm] = forest.plant(spread, leaf, values[harm])
        return trees

    def _move(self, before: Any, result: Any) -> int:
        return self.library.move(*as_move(self.library.system, result, before))

    def _condition(self, before: Any, result: Any) -> int:
        return self.library.forest.number(as_condition(self.library.system, self.step, result, before))


class Library:
    """Hold `lock` while using its tables."""

    def __init__(self, system: System, options: Options, given: Given | None = None) -> None:
        self.system, self.options, self.given = system, options, given
        self.forest = Forest()
        self.lock = threading.RLock()
        self._enumerators: dict[tuple[Orders, Orders], Enumerator] = {}
        self._tables: dict[tuple[str, Orders, Orders], list[Table]] = {}

    def table(self, step: str, attacker: Fighter, target: Fighter, orders: tuple[Orders, Orders]) -> Table:
        """A table that holds for these fighters until it is next used for others."""
        tables = self._tables.setdefault((step, *orders), [])
        for index, table in enumerate(tables):
            if table.serves(attacker, target):
                if index:
                    tables.insert(0, tables.pop(index))
                return table
        if orders not in self._enumerators:
            self._enumerators[orders] = Enumerator(self.system, self.options, orders, self.given)
        tables[:] = [Table(self, step, self._enumerators[orders], attacker, target), *tables[:KEPT_TABLES]]
        return tables[0]

    def move(self, condition: Any, intent: Any) -> int:
        return self.forest.number(Move(self.forest.number(condition), self.forest.number(intent)))


_libraries: dict[tuple[System, str], Library] = {}
_libraries_lock = threading.Lock()


def library_for(system: System, options: Options) -> Library:
    key = (system, repr(options))
    with _libraries_lock:
        library = _libraries.pop(key, None)
        if library is None or len(library.forest) > KEPT_EDGES:
            library = Library(system, options)
        _libraries[key] = library
        if len(_libraries) > KEPT_LIBRARIES:
            del _libraries[next(iter(_libraries))]
        return library


def forget() -> None:
    """Drop every table, so that the next fight starts from nothing."""
    with _libraries_lock:
        _libraries.clear()
