"""The sides of a matchup: a game's fighters in other gear, alone or in groups.

A **loadout** is one such side. Its key is a hash of its figures, so that like matchups are solved once.
"""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.games.game import Game, model_of, rows_of, tables_of
from tiltyard.rules import Fields, Fighter, schema
from tiltyard.rules.rows import Gear, Row

LABELS = frozenset({"name", "note", "cost"})  # of a row, and no part of a fight


class Loadout(NamedTuple):
    """A fighter ready to fight. Two of one system with the same `key` fight alike."""

    game: Game
    fighter: Fighter
    key: str
    options: str  # a key to the game's options and written rules alone
    units: tuple[tuple[int, Fighter], ...] = ()  # if it is a group: each fighter with its number

    @property
    def members(self) -> tuple[tuple[int, Fighter], ...]:
        """Like `units`, for a group or for one fighter."""
        return self.units or ((1, self.fighter),)


def unread_labels(game: Game) -> frozenset[str]:
    """Those that its rules are certain not to read. A designer's Python may single a row out by any."""
    if not game.system.is_written:
        return frozenset()
    may_read_cost = "cost" in game.data.get("rules", "").lower()  # no stock system does
    return LABELS - {"cost"} if may_read_cost else LABELS


def figures(value: Any, without: Collection[str] = LABELS) -> Any:
    """A row, or any part of one, as plain values. Like rows under unlike names come out equal."""
    if isinstance(value, Fields):
        skipped = {*without, "options"} if isinstance(value, Row) else ()
        own = [
            figures(getattr(value, name), without) for name in type(value).model_fields if name not in skipped
        ]
        return (*own, isinstance(value, Gear) and value.is_bare)
    if isinstance(value, dict):
        return tuple((name, figures(part, without)) for name, part in value.items())
    return tuple(figures(part, without) for part in value) if isinstance(value, list | tuple) else value


def slot(game: Game, table: str) -> str | None:
    """The fighter's field that holds a row of this table."""
    fields = schema.describe(game.system.fighter).values()
    return next((each.name for each in fields if each.table == table), None)


def gear_tables(game: Game) -> list[str]:
    """The tables of gear that have rows that a fighter can take."""
    return [table for table in tables_of(game) if rows_of(game, table) and slot(game, table)]


def class_of(row: Row) -> str:
    marked = (each for each in schema.describe(type(row)).values() if each.is_class)
    return next((str(getattr(row, each.attribute) or "") for each in marked), "")


def is_bare(row: Row) -> bool:
    return isinstance(row, Gear) and row.is_bare


def is_ranged(row: Row) -> bool:
    return isinstance(row, Gear) and row.is_ranged


def rows_named(game: Game, table: str, wanted: Sequence[str], *, bare: bool = True) -> list[str]:
    """The rows that some names stand for: each is a row, a class or "all". No names stand for all.

    A class that the system has, but no row is in, stands for none.
    """
    rows = rows_of(game, table)
    if not rows:
        raise TiltyardError(f"{game.source} has no {table} table.")
    usual = [name for name, row in rows.items() if bare or not is_bare(row)]
    found = [] if wanted else usual
    for name in wanted:
        if row := names.match(name, rows):
            found.append(row)
        else:
            classes = {each: class_of(rows[each]) for each in usual}
            fields = schema.describe(model_of(game, table)).values()
            possible = [str(choice) for each in fields if each.is_class for choice in each.choices]
            known = dict.fromkeys([*possible, *filter(None, classes.values()), *rows, "all"])
            class_ = names.find(name, known, f"{tables_of(game)[table]} or class")
            found += [each for each in usual if class_ in ("all", classes[each])]
    return list(dict.fromkeys(found))


class Loadouts:
    """`built` may be shared between the loadouts of one system, to save building a fighter twice."""

    def __init__(self, game: Game, built: dict[Any, Loadout] | None = None) -> None:
        self.game, self.built = game, {} if built is None else built
        self._options = _digest(game.options, game.data.get("rules"))
        self._bases: dict[tuple[Any, ...], str] = {}
        self._rows: dict[tuple[str, str], str] = {}
        self._unread = unread_labels(game)

    @cached_property
    def reference(self) -> str:
        """The fighter who tries out each row, as NAME or NAME,field=value,..."""
        game = self.game
        if not game.fighters:
            raise TiltyardError(f"{game.source} has no fighters. Add one, to try the rows out on.")
        if game.balance.reference is None:
            return next(iter(game.fighters))
        try:
            game.fighter(game.balance.reference)
        except TiltyardError as error:
            raise TiltyardError(f"{error} It is the reference fighter, balance.reference.") from None
        return game.balance.reference

    def entry(self, fighter: Fighter) -> Loadout:
        return Loadout(
            self.game, fighter, _digest(self._options, figures(fighter, self._unread)), self._options
        )

    def equipped(self, gear: Mapping[str, str], name: str | None = None) -> Loadout:
        """A fighter, by default the reference, with the named row of each of some tables."""
        name = name or self.reference
        key = (self._base(name, *gear), *[self._row(*each) for each in gear.items()])
        found = self.built.get(key)
        if found is None:
            changes = {self._slot(table): row for table, row in gear.items()}
            found = self.built[key] = self.entry(self.game.fighter(name, **changes))
        return found

    def _slot(self, table: str) -> str:
        found = slot(self.game, table)
        if found is None:
            raise TiltyardError(f"a fighter of the {self.game.system.name} system takes no row of {table}.")
        return found

    def _base(self, name: str, *tables: str) -> str:
        """A key to a fighter, but for its gear from some tables."""
        if (name, *tables) not in self._bases:
            game, fields = self.game, schema.describe(self.game.system.fighter)
            own = game.fighters.get(name) or game.fighter(name)
            without = {*self._unread, *(fields[self._slot(table)].attribute for table in tables)}
            self._bases[name, *tables] = _digest(self._options, tables, figures(own, without))
        return self._bases[name, *tables]

    def _row(self, table: str, name: str) -> str:
        if (table, name) not in self._rows:
            self._rows[table, name] = repr(figures(rows_of(self.game, table)[name], self._unread))
        return self._rows[table, name]


def own_name(game: Game, fighter: str) -> tuple[str, dict[str, Any]]:
    """`NAME,field=value,...` as the row's name and the changes to it."""
    is_plain = fighter in game.fighters or ("=" not in fighter and names.match(fighter, game.fighters))
    name, changes = (fighter, {}) if is_plain else phrases.fighter(fighter)
    return names.find(name, game.fighters, "fighter"), changes


def units_in(game: Game, side: str) -> list[tuple[int, str]]:
    """`conan+3*joe` as each fighter with its number. A fighter's own name or changes may hold a + or a *."""
    if "=" not in side:
        return [(1, side)] if side in game.fighters or _is_spelling(game, side) else phrases.side(side)
    units = phrases.side(side)
    try:
        for _, each in units:
            game.fighter(each)
    except TiltyardError:
        if len(units) > 1 and _is_fighter(game, side):
            return [(1, side)]
    return units


def _is_spelling(game: Game, side: str) -> bool:
    """Names ignore punctuation, but `2*orc` is no spelling of "2 orc"."""
    found = names.match(side, game.fighters)
    return found is not None and all(side.count(sign) <= found.count(sign) for sign in "+*")


def _is_fighter(game: Game, text: str) -> bool:
    try:
        game.fighter(text)
    except TiltyardError:
        return False
    return True


def is_group(game: Game, side: str | None) -> bool:
    return bool(side) and [count for count, _ in units_in(game, str(side))] != [1]


def as_group(units: Sequence[tuple[int, Loadout]]) -> Loadout:
    """One side, from each of its fighters and their number. One alone is no group, so its duels are exact."""
    if [count for count, _ in units] == [1]:
        return units[0][1]
    key = "+".join(f"{count}*{each.key}" for count, each in units)
    return units[0][1]._replace(key=key, units=tuple((count, each.fighter) for count, each in units))


def side_of(loadouts: Loadouts, side: str | None, gear: Mapping[str, str]) -> Loadout:
    """A fighter or a group, by default the reference, in which everyone has the named row of some tables."""
    units = units_in(loadouts.game, side) if side else [(1, loadouts.reference)]
    return as_group([(count, loadouts.equipped(gear, each)) for count, each in units])


def _digest(*parts: Any) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()
