"""How compiled code reads the transition tables. It lists what it cannot find, for Python to work out.

A *slot* is one fight's number for a table. A *view* is the part of a condition that a phase sees, such as its
guard; a *status* is a condition's health or ending. Views and statuses have tables too.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tiltyard.errors import TooLargeError
from tiltyard.fights.compiled import inlined
from tiltyard.fights.running.chain import A, Chain
from tiltyard.fights.running.orders import PLAIN, Orders
from tiltyard.fights.transitions.index import (
    WIDTH,
    Index,
    Ints,
    add,
    find,
    room_in,
    store,
    with_room,
)
from tiltyard.fights.transitions.outcome_trees import VARIES, Trees
from tiltyard.fights.transitions.tables import Table, Tables
from tiltyard.rules import Fighter, phases
from tiltyard.rules.faults import blaming_rules
from tiltyard.rules.referee import UNREAD

UNKNOWN = -(2**31)
VALUE = 5  # the column that holds what a key stands for
# A link's columns. VIEW is the slot of what its phase sees, or WHOLE or NOTHING. Its exits come last.
SIDE, ATTACKER, MARK, RETURNS, PHASE, VIEW, EXITS = range(7)
WHOLE, NOTHING = -1, -2


class Lookup(NamedTuple):
    known: Index
    wanted: Index  # keys that were not found, with a slot in place of the table
    table: Ints  # by slot
    trees: Trees


class _Slot(NamedTuple):
    of: Any  # a phase, what one sees, or "status"
    fighters: tuple[Fighter, ...]
    orders: tuple[Orders, Orders]


class Slots:
    """The tables that one fight reads, each in a numbered slot. A table that stops serving is replaced."""

    def __init__(self, tables: Tables, has_shared: bool) -> None:
        self.tables, self.store, self._unread = tables, tables.store, UNREAD if has_shared else None
        tables.refill()
        self._slots: list[_Slot] = []
        self._numbers: dict[tuple[Any, ...], int] = {}
        self._chosen: list[Table] = []
        self._used: set[Table] = set()

    @property
    def missing(self) -> float:
        """The most that was cut off any one roll of unbounded dice."""
        return max(table.missing for table in self._used)

    def status(self, fighter: Fighter) -> int:
        return self._slot("status", (fighter,))

    def view(self, sees: Any, fighter: Fighter) -> int:
        """The slot of a function of (fighter, condition)."""
        return self._slot(sees, (fighter,))

    def links(self, chain: Chain, fighters: tuple[Fighter, Fighter], orders: tuple[Orders, Orders]) -> Ints:
        """A chain as an array, for A's and B's fighters. An exit below 0 counts from the end of its row."""
        slots = []
        for link in chain.links:
            phase, step = link.phase, 1 if link.attacker == A else -1
            view = WHOLE if phase.sees is None else NOTHING
            if phase.sees not in (None, phases.nothing):
                view = self.view(phase.sees, fighters[link.side - 1])
            slots.append((self._slot(phase, fighters[::step], orders[::step]) if link.exits else -1, view))
        rows = _rows(chain).copy()
        rows[:, PHASE:EXITS] = slots
        return rows

    def lookup(self, wanted: Index) -> Lookup:
        numbers = np.array([table.number for table in self._chosen], np.int32)
        return Lookup(self.store.known, wanted, numbers, self.store.trees.arrays)

    def fill(self, wanted: Ints) -> None:
        """Work out what was not found."""
        slots, done = wanted[:, 0], dict[Table, set[tuple[int, ...]]]()
        entries = np.zeros((len(wanted), WIDTH), np.int32)
        used = 0
        with blaming_rules():
            for slot in sorted(set(slots.tolist())):
                table, keys = self._choose(slot), wanted[slots == slot, 1:4]
                if self._chosen.count(table) > 1:  # another slot may have wanted the same keys
                    had, asked = done.setdefault(table, set()), list(map(tuple, keys.tolist()))
                    keys = keys[[key not in had for key in asked]]
                    had.update(asked)
                own, used = entries[used : used + len(keys)], used + len(keys)
                own[:, 0], own[:, 1:4] = table.number, keys
                own[:, VALUE] = self._work_out(self._slots[slot].of, table, keys)
            for slot, table in enumerate(self._chosen):
                if table in done:  # it may have read more of another fighter
                    self._choose(slot)
        self.store.known = with_room(self.store.known, used)
        store(self.store.known, entries[:used])

    def _slot(self, of: Any, fighters: tuple[Fighter, ...], orders: Any = (PLAIN, PLAIN)) -> int:
        key = (of, *map(id, (*fighters, *orders)))
        if key not in self._numbers:
            self._numbers[key] = len(self._slots)
            self._slots.append(_Slot(of, fighters, orders))
            self._chosen.append(self.tables.table(of, fighters, orders))
            self._used.add(self._chosen[-1])
        return self._numbers[key]

    def _choose(self, slot: int) -> Table:
        if not self._chosen[slot].serves(self._slots[slot].fighters):
            self._chosen[slot] = self.tables.table(*self._slots[slot])
            self._used.add(self._chosen[slot])
        return self._chosen[slot]

    def _work_out(self, of: Any, table: Table, keys: Ints) -> list[int]:
        trees = self.store.trees
        values, number = trees.catalog.values, trees.catalog.number
        if not isinstance(of, phases.Phase):
            (fighter,), conditions = table.fighters, [values[each] for each in keys[:, 0].tolist()]
            if of == "status":
                return [self._status(fighter, each) for each in conditions]
            return [number(of(fighter, each)) for each in conditions]
        inputs = [
            (values[seen], values[message], values[shared] if shared else self._unread)
            for seen, message, shared in keys.tolist()
        ]
        return trees.add(table.spreads(of, inputs), inputs)

    def _status(self, fighter: Fighter, condition: Any) -> int:
        if ending := self.tables.system.ending(fighter, condition):
            return ~self.store.trees.catalog.number(ending)
        health = self.tables.system.health_of(fighter, condition)
        if health >= -UNKNOWN:
            raise TooLargeError(f"a fighter's health is {health:,}, past the limit of {~UNKNOWN:,}")
        return health


@lru_cache(maxsize=64)
def _rows(chain: Chain) -> Ints:
    """A chain's links, without their slots."""
    rows = np.zeros((len(chain.links), EXITS + max(len(link.exits) for link in chain.links) + 3), np.int32)
    for row, link in zip(rows, chain.links, strict=True):
        row[:PHASE], row[EXITS : EXITS + len(link.exits)] = (
            (link.side, link.attacker, link.mark, link.returns),
            link.exits,
        )
        row[len(row) - len(link.exits[-3:]) :] = link.exits[-3:]
    return rows


@inlined
def look_up(lookup: Lookup, slot: Any, seen: Any, message: Any, shared: Any) -> int:
    entry = find(lookup.known, lookup.table[slot], seen, message, shared, 0)
    if entry >= 0:
        return int(lookup.known.entries[entry, VALUE])
    if room_in(lookup.wanted):
        add(lookup.wanted, slot, seen, message, shared, 0)
    return UNKNOWN


@inlined
def tree_for(lookup: Lookup, link: Ints, condition: Any, message: Any, shared: Any) -> int:
    """The root of the tree of a link's phase, or UNKNOWN."""
    seen, none = np.int64(condition if link[VIEW] == WHOLE else 0), np.int64(0)
    if link[VIEW] >= 0:
        seen = np.int64(look_up(lookup, link[VIEW], np.int64(condition), none, none))
        if seen == UNKNOWN:
            return UNKNOWN
    root = look_up(lookup, link[PHASE], seen, np.int64(message), none)
    return look_up(lookup, link[PHASE], seen, np.int64(message), np.int64(shared)) if root == VARIES else root


@inlined
def exit_of(link: Ints, place: int) -> int:
    return int(link[EXITS + place if place >= 0 else len(link) + place])
