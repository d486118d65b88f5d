"""Running `search` to the end for two fighters, and refusing a fight early if it is too large.

Between the compiled passes, it fills gaps in the tables and enlarges the arrays. Where a designer's field
grows without bound, the refusal names that field.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tiltyard import progress
from tiltyard.errors import RuleError, TooLargeError
from tiltyard.fights.running.chain import TURN, A, B, Chain, Position
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.enumerator import TooLargeToListError
from tiltyard.fights.running.orders import Orders
from tiltyard.fights.transitions import search as compiled
from tiltyard.fights.transitions.index import Ints, entries_of, new_index, with_room
from tiltyard.fights.transitions.lookups import MARK, SIDE, Slots
from tiltyard.fights.transitions.search import (
    CHANNEL,
    LEADS,
    LINK,
    NEEDED,
    PUT_OFF,
    RETRIED,
    ROOT,
    SHARED,
    STATUS,
    Search,
)
from tiltyard.fights.transitions.tables import Tables
from tiltyard.language.limits import ALLOWANCE
from tiltyard.rules import conditions
from tiltyard.rules.faults import blaming_rules, file_of_rule

MOST_CONDITIONS = 50_000  # of one fighter
MOST_PAIRS = 10_000_000  # of conditions, counting each side's turn
MOST_NODES = 8_000_000
MOST_EDGES = 40_000_000
FEW_NODES = 50_000  # past which the allowance is asked whether to go on
MOST_GROWTH = 200  # values beyond its first that a field may take, once a fighter has many conditions
SUSPECT_GROWTH = 15  # enough to take the blame for a fight that is too large in any case
LOOKED_AT = 100  # the conditions are looked over each time that they double from here
MOST_SHARED = 1_000  # values beyond its first that a field of the shared state may take
MOST_GUESSED = 60_000  # entries that a search makes room for before it begins
FEW_LOST = 50  # health, too little to foresee anything from


class Reachable:
    """All that can follow from some positions, each at the start of a round."""

    def __init__(
        self,
        tables: Tables,
        chain: Chain,
        entrants: tuple[Entrant, Entrant],
        orders: tuple[Orders, Orders],
        begins: Sequence[Position],
    ) -> None:
        self.entrants, self._looked_at = entrants, LOOKED_AT
        # The last fight's size is a good guess at this one's, and growing is slow.
        *rooms, leads = (min(each, MOST_GUESSED) + 512 + 2 * len(begins) for each in tables.last_sizes)
        cursors = np.array([0, 0, 0, -1, -1, 0, 0], np.int64)
        self.search = Search._make([*map(new_index, rooms), np.empty(4 * leads, np.int32), cursors])
        with tables.lock:
            slots, self.catalog = Slots(tables, begins[0].shared is not None), tables.store.trees.catalog
            self.links = slots.links(chain, (entrants[0].fighter, entrants[1].fighter), orders)
            self.begins = np.array([self._numbered(each) for each in begins], np.int32)
            """For each position, in columns 2 and 3: its node, and its held condition."""
            compiled.begin(self.search, self.begins, self.links)
            self._find(slots)
            self.trees, self.choices = slots.store.trees.arrays, slots.store.trees.choices
            self.missing = slots.missing
            *indexes, _, _ = self.search
            tables.last_sizes = [*(int(each.size[0]) for each in indexes), int(cursors[LEADS])]
        self._check_size()

    def conditions(self, side: int) -> list[Any]:
        found = entries_of(self.search.conditions)
        return [self.catalog.values[each] for each in found[found[:, 0] == side, 1].tolist()]

    def _numbered(self, at: Position) -> list[int]:
        active, held = at.conditions[:: 1 if self.links[at.link, SIDE] == A else -1]
        return [at.link, *map(self.catalog.number, (at.shared, active, held))]

    def _find(self, slots: Slots) -> None:
        statuses = np.array([0, *(slots.status(each.fighter) for each in self.entrants)], np.int32)
        wanted = new_index()
        for passes in itertools.count(1):
            search = self.search
            had_room = compiled.advance(search, slots.lookup(wanted), self.links, statuses)
            if search.nodes.size[0] > FEW_NODES and ALLOWANCE.get().is_hopeless():
                raise TooLargeError("its fighters can be in too many conditions")
            if not had_room:
                self._make_room()
                wanted = with_room(wanted, 4)
            elif wanted.size[0]:
                slots.fill(entries_of(wanted))
                wanted = new_index()
                search.cursors[RETRIED], search.cursors[PUT_OFF] = search.cursors[PUT_OFF], -1
            else:
                return
            progress.checkpoint()
            if passes >= LOOKED_AT and passes.bit_count() == 1:
                self._check_shared()
            if search.conditions.size[0] > 2 * self._looked_at:
                self._looked_at = int(search.conditions.size[0])
                self._check_size()

    def _make_room(self) -> None:
        *indexes, leads, cursors = self.search
        needed, used = int(cursors[NEEDED]), int(cursors[LEADS])
        sizes = (max(each.size[0] for each in indexes), MOST_NODES), (used, MOST_EDGES)
        for size, most in sizes:
            if size > most:
                self._refuse(f"its tables have more than {most:,} entries", TooLargeToListError)
        if used + needed > len(leads):
            leads = np.concatenate([leads, np.empty(2 * used + needed, np.int32)])
        self.search = Search._make([*(with_room(each, 2 * needed) for each in indexes), leads, cursors])

    def _check_size(self) -> None:
        found, growth, every_pair = entries_of(self.search.conditions), 1.0, 1
        if len(found) < LOOKED_AT:
            return
        for side, entrant in zip((A, B), self.entrants, strict=True):
            statuses = found[found[:, 0] == side, STATUS]
            if len(statuses) > 5 * MOST_GROWTH:
                self._check_bounded(side, MOST_GROWTH)
            more = _foreseen(statuses)
            if len(statuses) * more > MOST_CONDITIONS:
                self._refuse(f"{entrant.name} can be in more than {MOST_CONDITIONS:,} conditions")
            growth, every_pair = growth * more, every_pair * int((statuses >= 0).sum())
        if len(found) ** 2 / 4 * self.search.tokens.size[0] * growth <= MOST_PAIRS:
            return
        nodes, waiting = entries_of(self.search.nodes), entries_of(self.search.waiting)
        turns = nodes[(nodes[:, ROOT] >= 0) & (self.links[nodes[:, LINK], MARK] & TURN > 0), CHANNEL]
        pairs = int(np.bincount(waiting[:, 0], minlength=turns.max(initial=0) + 1)[turns].sum(dtype=np.int64))
        # Early on, the turns lag behind the conditions that have been found.
        if max(pairs, every_pair / 4) * growth > MOST_PAIRS:
            self._refuse(f"it has more than {MOST_PAIRS:,} pairs of conditions")

    def _check_shared(self) -> None:
        """Blame a field of the shared state that keeps growing, as a count of rounds with no cap does."""
        system, found = self.entrants[0].system, entries_of(self.search.nodes)[:, SHARED]
        if system.is_built_in or not found[0]:
            return
        values = self.catalog.values
        fields = [conditions.fields_of(values[each]) for each in np.unique(found).tolist()]
        for name, begins in conditions.fields_of(values[found[0]]).items():
            if len(_grown({each.get(name) for each in fields}, begins)) > MOST_SHARED:
                what = "`ref.shared`" if name == "condition" else f"the field `{name}` of `ref.shared`"
                raise RuleError(
                    f"{file_of_rule(system.rule('shared'))}: {what} has taken more than {MOST_SHARED:,} "
                    "values and seems to grow without bound. Cap it where it changes, with min() or max()."
                )

    def _refuse(self, size: str, error: type[TooLargeError] = TooLargeError) -> None:
        for side in A, B:
            self._check_bounded(side, SUSPECT_GROWTH)
        raise error(size)

    def _check_bounded(self, side: int, most: int) -> None:
        """Blame a field that has grown by more than `most` values and still does, unless as health lost."""
        entrant = self.entrants[side - 1]
        if entrant.system.is_built_in:
            return
        first, fields = entrant.start, [conditions.fields_of(each) for each in self.conditions(side)]
        for name, begins in conditions.fields_of(first).items():
            values = dict.fromkeys(each.get(name) for each in fields)
            grown = _grown(values, begins)
            if len(grown) <= most or grown[-1] in {each.get(name) for each in fields[: len(fields) // 2]}:
                continue
            with blaming_rules():
                gain = entrant.health(conditions.changed(first, {name: grown[-1]})) - entrant.health(first)
            if gain == 0 or (gain > 0 and not entrant.fighter.start):
                where = f"{file_of_rule(entrant.system.rule('suffer'))}: the field `{name}`"
                raise RuleError(
                    f"{where} of {entrant.name}'s condition has taken {len(values):,} values and seems "
                    "to grow without bound. Cap it where it changes, with min() or max()."
                )


def _grown(values: Iterable[Any], begins: Any) -> list[Any]:
    """All but the whole numbers that lie between the first value and 0."""
    return [each for each in values if not isinstance(each, int) or abs(each) > abs(begins or 0)]


def _foreseen(statuses: Ints) -> float:
    """A low estimate of all the conditions over those found so far, from the share of health lost."""
    if not len(statuses) or statuses[0] <= FEW_LOST:
        return 1
    lost = int(statuses[0]) - max(0, int(statuses[statuses != -1].min()))
    return max(1, int(statuses[0]) / lost / 2) if lost > FEW_LOST else 1
