"""The main figures of one attack, quickly enough for a grid that follows a designer's typing.

`attack` follows a whole turn afresh. Here each step's outcomes are shared between all the fighters whom that
step treats alike, so a new pair costs a few sums.
"""

import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from tiltyard.balance.matchups.loadouts import Loadout
from tiltyard.fights import figures
from tiltyard.fights.attack import attack
from tiltyard.fights.running.enumerator import Spread
from tiltyard.fights.running.orders import PLAIN
from tiltyard.fights.running.turn import Entrant, as_move
from tiltyard.fights.transitions.cache import Library, Table
from tiltyard.rules import System, conditions
from tiltyard.rules.faults import blaming_rules
from tiltyard.systems.registry import is_stock

MEANS = ("lost", "lost_squared", "flags")  # the last counts the flags of the target's condition that are set
CHANCES = ("hurt", "out", "changed", "landed")
KEPT_OUTCOMES = 300_000
KEPT_GLANCERS = 4


class Glancer:
    """Figures are summed as arrays: the means, the chances, and the chances of their opposites."""

    def __init__(self, entry: Loadout) -> None:
        self.system, self.lock = entry.game.system, threading.Lock()
        self.library = Library(self.system, entry.game.options)
        self.tables: dict[tuple[str, str], list[Table]] = {}
        self.entrants: dict[str, Entrant] = {}
        self.known: dict[tuple[Any, ...], Any] = {}

    def glance(self, a: Loadout, b: Loadout) -> dict[str, Any]:
        with self.lock, blaming_rules():
            attacker, target = self._entrant(a), self._entrant(b)
            blows = list(self._blows(a, b, attacker, target))
            tables = self._table("damage", a, b), self._table("suffer", a, b), self._table("health", b, b)
            after = [self._after_blow(*tables, target.start, blow) for blow, _ in blows]
            sums = np.dot([chance for _, chance in blows], after).tolist()
            used = [*tables[:2], self._table("act", a, b), self._table("strike", a, b)]
            found = {"health": target.health(target.start), "missing": max(each.missing for each in used)}
        happens, fails = sums[len(MEANS) : -len(CHANCES)], sums[-len(CHANCES) :]
        chances = [min(yes, figures.MOST) if no else 1.0 for yes, no in zip(happens, fails, strict=True)]
        return found | dict(zip(MEANS + CHANCES, sums[: len(MEANS)] + chances, strict=True))

    def _entrant(self, entry: Loadout) -> Entrant:
        if entry.key not in self.entrants:
            self.entrants[entry.key] = Entrant.of(self.system, entry.fighter)
        return self.entrants[entry.key]

    def _blows(self, a: Loadout, b: Loadout, attacker: Entrant, target: Entrant) -> Iterator[tuple[Any, Any]]:
        for move, chance in self._spread(self._table("act", a, b), attacker.start):
            condition, intent = as_move(self.system, move, attacker.start)
            if intent is None or attacker.is_out(condition):
                yield None, chance
            else:
                blows = self._spread(self._table("strike", a, b), intent, target.guard(target.start))
                yield from ((blow, chance * share) for blow, share in blows)

    def _after_blow(self, damage: Table, suffer: Table, health: Table, start: Any, blow: Any) -> Any:
        key = (damage, suffer, health, start, blow, type(blow))
        if key not in self.known:
            harms, chances = zip(*([(None, 1)] if blow is None else self._spread(damage, blow)), strict=True)
            sums = np.dot(chances, [self._after_harm(suffer, health, start, harm) for harm in harms])
            sums[[-1 - len(CHANCES), -1]] = blow is not None, blow is None
            self.known[key] = sums
        return self.known[key]

    def _after_harm(self, suffer: Table, health: Table, start: Any, harm: Any) -> Any:
        key = (suffer, health, start, harm, type(harm))
        if key not in self.known:
            watched: Any = health.target
            target, sums = Entrant(self.system, watched, start), np.zeros(len(MEANS) + 2 * len(CHANCES))
            for now, chance in [(start, 1)] if harm is None else self._spread(suffer, start, harm):
                lost = target.health(start) - target.health(now)
                flags = sum(each is True for each in conditions.fields_of(now).values())
                events = [lost > 0, target.is_out(now), now != start, True]
                sums += chance * np.array([lost, lost * lost, flags, *events, *(not each for each in events)])
            self.known[key] = sums
        return self.known[key]

    def _table(self, step: str, a: Loadout, b: Loadout) -> Table:
        """The library keeps few tables, so those that have served a fighter are kept here too."""
        tables = self.tables.setdefault((step, a.key), [])
        for table in tables:
            if table.serves(a.fighter, b.fighter):
                return table
        tables[:] = [self.library.table(step, a.fighter, b.fighter, (PLAIN, PLAIN)), *tables[:20]]
        return tables[0]

    def _spread(self, table: Table, *inputs: Any) -> Spread:
        key = (table, *inputs, *map(type, inputs))
        if key not in self.known:
            (self.known[key],) = table.spreads([inputs])
        found: Spread = self.known[key]
        return found


_glancers: dict[tuple[System, str], Glancer] = {}


def glance(a: Loadout, b: Loadout) -> dict[str, Any]:
    key = (a.game.system, a.options)
    glancer = _glancers.get(key)
    if glancer is None or len(glancer.known) > KEPT_OUTCOMES:
        if not is_stock(a.game.system):
            attack(a.game, a.fighter, b.fighter)  # for its checks on a designer's own rules
        if len(_glancers) >= KEPT_GLANCERS:
            _glancers.clear()
        glancer = _glancers[key] = Glancer(a)
    return glancer.glance(a, b)
