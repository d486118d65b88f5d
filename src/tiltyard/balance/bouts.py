"""Every call from `balance` into `fights`: one question about two fighters, answered as plain figures."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

from tiltyard.balance.roster import Entry
from tiltyard.fights import figures
from tiltyard.fights.attack import Attack, attack
from tiltyard.fights.enumerator import Enumerator, Runs, Spread, Stages
from tiltyard.fights.library import Library, Table
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.orders import PLAIN, Orders, both
from tiltyard.fights.turn import Entrant, as_move
from tiltyard.rules import Options, System, conditions
from tiltyard.rules.chances import spell
from tiltyard.rules.faults import blaming_rules
from tiltyard.systems.registry import is_stock

Kind = Literal["glance", "attack", "blows", "duel", "offers"]
Figures = dict[str, Any]

KEPT_TABLES = 200_000
KEPT_GLANCERS = 4


class Bout(NamedTuple):
    """A `glance` gives the main figures of an `attack` at a small part of the cost."""

    kind: Kind
    a: Entry
    b: Entry
    tactics: tuple[str, str] = ("plain", "plain")
    given: tuple[tuple[str, Any], ...] = ()


def spelled(tactics: str) -> str:
    """Tactics, checked and in their usual spelling."""
    return str(Orders.read(tactics))


def solve(bout: Bout) -> Figures:
    game, a, b = bout.a.game, bout.a.fighter, bout.b.fighter
    if bout.kind == "glance":
        return _glancer(bout.a).glance(bout.a, bout.b)
    if bout.kind == "offers":
        return {"offers": Matchup.of(game, a, b, "toss", "best").offers(1), "missing": 0}
    if bout.kind == "duel":
        return _duel(Matchup.of(game, a, b, "toss", bout.tactics))
    found = attack(game, a, b, given=dict(bout.given))
    return _attack(found) if bout.kind == "attack" else _blows(found)


def _duel(matchup: Matchup) -> Figures:
    from tiltyard.fights.duel import Duel

    # Not `duel()`, which refuses an order that this one fight never meets. Another of the many may.
    fight = matchup.fight()
    duel = Duel(matchup, fight)
    found = {name: _steady(getattr(duel, name)) for name in ("win", "lose", "draw", "endless", "score")}
    size = len(fight.graph.row)
    return {**found, "rounds": _steady(duel.rounds.mean), "size": size, "missing": fight.missing}


def _attack(found: Attack) -> Figures:
    effects = dict(found.effects)
    for label, values in found.stages.items():
        effects |= {f"{label}={spell(value)}": chance for value, chance in values.items()}
        if all(value is None or isinstance(value, bool | str) for value in values):
            effects.setdefault(label, _chance((bool(value), p) for value, p in _whole(values)))
    return {
        "lost": found.mean_lost,
        "hurt": _chance((lost > 0, chance) for lost, chance in found.lost.items()),
        "out": found.out,
        "landed": found.landed,
        "effects": effects,
        "missing": found._enumerator.missing,
    }


def _blows(found: Attack) -> Figures:
    counts = {"attacks": found.blows.attempted.mean, "blows": found.blows.landed.mean}
    return {name: _steady(mean) for name, mean in counts.items()} | {"missing": found._enumerator.missing}


def _whole(stage: dict[Any, float]) -> list[tuple[Any, float]]:
    """A stage's values, with None for the attacks that do not come so far."""
    rest = 1 - sum(stage.values())
    return [*stage.items(), *[(None, rest)] * (rest > 1e-12)]


def _chance(outcomes: Iterable[tuple[bool, float]]) -> float:
    """Only the impossible is 0, and only the sure is 1."""
    totals = [0.0, 0.0]
    for happens, chance in outcomes:
        totals[happens] += chance or figures.LEAST
    return min(totals[True], figures.MOST) if totals[False] else 1.0


def _steady(value: float | None) -> float:
    """Without the last digits, which depend on what a process solved before. Never is infinity."""
    if value is None:
        return math.inf
    return value if min(abs(value), abs(1 - value)) < 1e-6 else round(value, 11)


class _Glancer:
    """One attack from its steps' outcomes, which are shared between all fighters whom a step treats alike."""

    def __init__(self, system: System, options: Options) -> None:
        self.library, self.lock = Library(system, options), threading.Lock()
        self.tables: dict[tuple[str, str], list[Table]] = {}
        self.known: dict[tuple[Any, ...], Spread] = {}
        self.marks: dict[Any, int] = {}
        self.is_trusted = is_stock(system)

    def glance(self, a: Entry, b: Entry) -> Figures:
        if not self.is_trusted:
            attack(a.game, a.fighter, b.fighter)  # for its checks on a designer's own rules
            self.is_trusted = True
        system = self.library.system
        attacker, target = Entrant.of(system, a.fighter), Entrant.of(system, b.fighter)
        after: dict[Any, float] = defaultdict(float)
        with self.lock, blaming_rules():
            if len(self.known) + len(self.tables) > KEPT_TABLES:
                self.library, self.tables, self.known = Library(system, a.game.options), {}, {}
            blows = list(self._blows(a, b, attacker, target))
            damage, suffer = self._table("damage", a, b), self._table("suffer", a, b)
            for blow, chance in blows:
                for condition, share in self._after(damage, suffer, target.start, blow):
                    after[condition] += chance * share
            health = target.health(target.start)
            losses = [(health - target.health(condition), chance) for condition, chance in after.items()]
            return {
                "lost": sum(lost * chance for lost, chance in losses),
                "lost_squared": sum(lost * lost * chance for lost, chance in losses),
                "health": health,
                "hurt": _chance((lost > 0, chance) for lost, chance in losses),
                "out": _chance((target.is_out(each), chance) for each, chance in after.items()),
                "changed": _chance((each != target.start, chance) for each, chance in after.items()),
                "marked": sum(chance * self._marks(each) for each, chance in after.items()),
                "landed": _chance((blow is not None, chance) for blow, chance in blows),
                "missing": self.library.missing,
            }

    def _marks(self, condition: Any) -> int:
        """How many of a condition's flags are set."""
        if condition not in self.marks:
            self.marks[condition] = sum(each is True for each in conditions.fields_of(condition).values())
        return self.marks[condition]

    def _blows(self, a: Entry, b: Entry, attacker: Entrant, target: Entrant) -> Iterator[tuple[Any, float]]:
        for move, chance in self._spread(self._table("act", a, b), attacker.start):
            condition, intent = as_move(attacker.system, move)
            if intent is None or attacker.is_out(condition):
                yield None, chance
            else:
                blows = self._spread(self._table("strike", a, b), intent, target.guard(target.start))
                yield from ((blow, chance * share) for blow, share in blows)

    def _after(self, damage: Table, suffer: Table, start: Any, blow: Any) -> Spread:
        key = (damage, suffer, start, blow, type(blow))
        if key not in self.known:
            after: dict[Any, float] = defaultdict(float)
            for harm, chance in [(None, 1)] if blow is None else self._spread(damage, blow):
                for condition, share in [(start, 1)] if harm is None else self._spread(suffer, start, harm):
                    after[condition] += chance * share
            self.known[key] = list(after.items())
        return self.known[key]

    def _table(self, step: str, a: Entry, b: Entry) -> Table:
        """The library keeps few tables, so those that have served an attacker are kept here too."""
        tables = self.tables.setdefault((step, a.key), [])
        found = next((table for table in tables if table.serves(a.fighter, b.fighter)), None)
        if found is None:
            found = self.library.table(step, a.fighter, b.fighter, (PLAIN, PLAIN))
            tables[:] = [found, *tables[:20]]
        return found

    def _spread(self, table: Table, *inputs: Any) -> Spread:
        key = (table, *inputs, *map(type, inputs))
        if key not in self.known:
            self.known[key] = table.enumerator.spread(table.rule, table.attacker, table.target, *inputs)
        return self.known[key]


_glancers: dict[tuple[System, str], _Glancer] = {}


def _glancer(entry: Entry) -> _Glancer:
    key = (entry.game.system, entry.options)
    found = _glancers.get(key)
    if found is None:
        if len(_glancers) >= KEPT_GLANCERS:
            _glancers.clear()
        found = _glancers[key] = _Glancer(entry.game.system, entry.game.options)
    return found


class Survey(Enumerator):
    """Notes each value of a label, and each flag of a condition, that any turn of some fights can have."""

    def __init__(self, system: System, options: Options, tactics: str) -> None:
        self._orders = both(tactics)
        super().__init__(system, options, self._orders)
        self.seen: dict[str, set[Any]] = defaultdict(set)
        self.flags: dict[str, bool] = {}
        self._library = Library(system, options)
        self._library._enumerators[self._orders] = self
        self._conditions: set[int] = set()

    def add(self, a: Entry, b: Entry) -> None:
        from tiltyard.fights.reach import Reach, Turns, explore

        library, entrants = self._library, [Entrant.of(self.system, each.fighter) for each in (a, b)]
        ours, theirs = (Reach(library, each, [each.start]) for each in entrants)
        turns = Turns(library, ours, theirs, self._orders), Turns(library, theirs, ours, self._orders)
        explore(turns, True, lambda: None)
        for number in sorted({*ours.is_out, *theirs.is_out} - self._conditions):
            self._conditions.add(number)
            for name, value in conditions.fields_of(library.forest.values[number]).items():
                if isinstance(value, bool):
                    self.flags[name] = value or self.flags.get(name, False)

    def spread(self, rule: Callable[..., Any], *arguments: Any) -> Spread:
        return _Noting(self).spread(rule, arguments, [])

    def with_stages(self, rule: Callable[..., Any], *arguments: Any) -> tuple[Spread, Stages]:
        return self.spread(rule, *arguments), {}


class _Noting(Runs):
    enumerator: Survey

    def note(self, label: str, value: Any, among: Any = ()) -> Any:
        if among or isinstance(value, bool):
            self.enumerator.seen[label].add(value)
            self.enumerator.among[label] = among or (True, False)
        return value

    def _fresh(self) -> Runs:
        return _Noting(self.enumerator)
