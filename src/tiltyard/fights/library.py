"""The transition tables of one system under one set of options, kept from fight to fight."""

import threading
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tiltyard.fights import stray
from tiltyard.fights.enumerator import Enumerator, Spread
from tiltyard.fights.forest import Forest, Ints, Tree
from tiltyard.fights.given import Given
from tiltyard.fights.orders import Orders
from tiltyard.fights.turn import as_condition, as_move
from tiltyard.fights.watched import Watched, agrees, stand_in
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
        self.trees: dict[tuple[int, ...], Tree] = {}
        self._effects: dict[tuple[int, frozenset[int]], Effects] = {}

    def serves(self, attacker: Fighter, target: Fighter) -> bool:
        """Whether it holds for these fighters. If so, it reads any further figures from them."""
        if not (agrees(self.target, target) and agrees(self.attacker, attacker)):
            return False
        stand_in(self.attacker, attacker)
        stand_in(self.target, target)
        return True

    def spread(self, *inputs: Any) -> Spread:
        enumerator = self.enumerator
        enumerator.missing = 0.0
        if self._repeats_left:
            self._repeats_left -= 1
            work = partial(enumerator.spread, self.rule, self.attacker, self.target, *inputs)
            spread: Spread = stray.twice(self.rule, work)
        else:
            spread = enumerator.spread(self.rule, self.attacker, self.target, *inputs)
        if enumerator.missing > self.missing:
            self.missing = enumerator.missing
        return spread

    def tree(self, *inputs: int) -> Tree:
        tree = self.trees.get(inputs)
        if tree is None:
            forest = self.library.forest
            values = list(map(forest.values.__getitem__, inputs))
            spread = self.spread(*values)
            about = None if self.step == "act" else values[0 if self.step == "strike" else -1]
            tree = self.trees[inputs] = forest.plant(spread, partial(self._leaf, values[0]), about)
        return tree

    def effects(self, condition: int, harms: frozenset[int]) -> Effects:
        """Harm 0 is none."""
        found = self._effects.get((condition, harms))
        if found is None:
            trees = [
                self.tree(condition, each) if each else self.library.forest.sure(condition) for each in harms
            ]
            roots = np.array([tree.root for tree in trees], np.int32)
            after = frozenset[int]().union(*[tree.leaves for tree in trees])
            found = self._effects[condition, harms] = Effects(np.array(list(harms), np.int32), roots, after)
        return found

    def _leaf(self, before: Any, result: Any) -> int:
        library = self.library
        if self.step == "act":
            return library.move(*as_move(library.system, result, before))
        if type(result) is not type(before) and self.step in ("suffer", "recoil"):
            as_condition(library.system, self.step, result, before)
        return library.forest.number(result)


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
