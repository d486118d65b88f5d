"""Two sides of a game, and the paths by which a question varies them.

A path is one that `Game.set` takes, or `a.FIELD`, `a.weapon.FIELD`, `a.armor.FIELD` (likewise `b`), or
`given.LABEL`. A field of a side's gear changes for that side alone. `both` stands for `a` and `b` together,
and a side that is a group takes a change in each of its fighters.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tiltyard import dice, names, progress
from tiltyard.balance.matchups.cache import Given, Measurer, Pair
from tiltyard.balance.matchups.loadouts import Loadout, Loadouts, as_group, own_name, slot, units_in
from tiltyard.balance.matchups.measures import Measure
from tiltyard.balance.vary import steps
from tiltyard.errors import TiltyardError
from tiltyard.games import grids, labels, phrases
from tiltyard.games.game import Game, model_of, rows_of, tables_of
from tiltyard.rules import Fields, Fighter, schema
from tiltyard.rules.rows import Gear

Path = tuple[str, ...]

SIDES = ("a", "b")
ON_SIDES = (*SIDES, "both")


@dataclass(frozen=True)
class Side:
    """A fighter of the game by name, with changes to its fields and gear; or a group of such `members`."""

    name: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    gear: Mapping[Path, Any] = field(default_factory=dict)  # by the fighter's field, then the row's
    members: tuple[tuple[int, "Side"], ...] = ()  # if it is a group: each fighter with its number

    @classmethod
    def of(cls, game: Game, text: str) -> "Side":
        units = tuple((count, cls(*own_name(game, each))) for count, each in units_in(game, text))
        return units[0][1] if [count for count, _ in units] == [1] else cls(text, members=units)

    @property
    def units(self) -> tuple[tuple[int, "Side"], ...]:
        """Each kind of fighter with its number. A lone fighter is one unit."""
        return self.members or ((1, self),)

    @property
    def label(self) -> str:
        """For a front to put into its own words."""
        if not self.members:
            return labels.fighter(self.name, self.fields)
        return labels.side(((n, each.title) for n, each in self.members), [e.name for _, e in self.members])

    def with_member(self, place: int, member: "Side") -> "Side":
        units = [(count, member if at == place else each) for at, (count, each) in enumerate(self.members)]
        return replace(self, members=tuple(units)) if units else member

    def changed(self, fields: Mapping[str, Any], gear: Mapping[Path, Any]) -> "Side":
        if self.members:
            return replace(self, members=tuple((n, each.changed(fields, gear)) for n, each in self.members))
        return replace(self, fields={**self.fields, **fields}, gear={**self.gear, **gear})

    @property
    def title(self) -> str:
        changes = (f"{name}={phrases.spell_value(value)}" for name, value in self.fields.items())
        return ",".join([self.name, *changes])

    def fighter(self, game: Game) -> Fighter:
        fighter = game.fighter(self.name, **self.fields)
        changes = {
            (row.table, row.name, *path[1:]): value
            for path, value in self.gear.items()
            for row in _held(fighter, path[0])
        }
        return game.set(changes).fighter(self.name, **self.fields) if changes else fighter


@dataclass(frozen=True)
class Variant:
    """A matchup with changes to its sides or its game, which are not checked until `pair` is called.

    >>> variant = Variant.of(tiltyard.load("d20"), "soldier", "raider")
    >>> damage = variant.path("a.weapon.damage")
    >>> str(variant.step(damage, 2).get(damage))
    '1d8+2'
    """

    game: Game
    sides: Mapping[str, Side]
    changes: Mapping[Path, Any] = field(default_factory=dict)
    given: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, game: Game, a: str | None, b: str | None, given: Mapping[str, Any] | None = None
    ) -> "Variant":
        named = [each or Loadouts(game).reference for each in (a, b)]
        sides = {side: Side.of(game, name) for side, name in zip(SIDES, named, strict=True)}
        return cls(game, sides, given=given or {})

    def path(self, text: str) -> Path:
        """A path in the game's own spelling."""
        top, *rest = phrases.path(text)
        tables, known = tables_of(self.game), grids.grids_of(self.game.system)
        top = names.find(top, [*ON_SIDES, *tables, *known, "options", "given"], "thing to vary")
        if top in known:
            return grids.cell_at(self.game.system, [top, *rest]).path
        if top in tables and rest:
            rest[0] = names.find(rest[0], rows_of(self.game, top), tables[top])
        if top not in ON_SIDES and len(rest) < 1 + (top in tables):
            example = f"{top}.ROW.FIELD" if top in tables else f"{top}.NAME"
            raise TiltyardError(f'"{text}" names no one value. Write it as {example}.')
        path = (top, *rest)
        for at, found in self._fields(path):
            path = (*path[:at], found.name, *path[at + 1 :])
        return path

    def field_at(self, path: Path) -> schema.Field | None:
        return next((found for at, found in self._fields(path) if at == len(path) - 1), None)

    def set(self, path: Path, value: Any) -> "Variant":
        top, *rest = path
        if top == "given":
            return replace(self, given={**self.given, rest[0]: value})
        if top == "both":
            return self.set(("a", *rest), value).set(("b", *rest), value)
        if top not in SIDES:
            return replace(self, changes={**self.changes, path: value})
        side = self.sides[top]
        if not rest:
            new = Side.of(self.game, str(value))
            kept = {name: each for name, each in side.fields.items() if name not in new.fields}
            side = new.changed(kept, side.gear)
        elif self._is_gear(path):
            side = side.changed({}, {tuple(rest): value})
        else:
            side = side.changed({phrases.spell_path(tuple(rest)): value}, {})
        return replace(self, sides={**self.sides, top: side})

    def get(self, path: Path) -> Any:
        """The value now in force."""
        top, found, game = path[0], self.field_at(path), self.game.set(self.changes)
        if top == "given" and path[1] in self.given:
            return self.given[path[1]]
        if top in grids.grids_of(game.system):
            cell = grids.cell_at(game.system, path)
            return dice.parse(str(cell.value)) if cell.kind == "dice" else cell.value
        if found is None and (whole := self.field_at(path[:-1])) and parts_of(whole):
            return self.get(path[:-1])[names.find(path[-1], parts_of(whole), "part")]
        if found is None:
            raise TiltyardError(f"{phrases.spell_path(path)} has no number to go up or down from.")
        if top not in ON_SIDES:
            return getattr(game.options if top == "options" else rows_of(game, top)[path[1]], found.attribute)
        fighters = [
            e.fighter(game) for name in SIDES if top in (name, "both") for _, e in self.sides[name].units
        ]
        rows = [row for each in fighters for row in (_held(each, path[1]) if self._is_gear(path) else [each])]
        values = [getattr(row, found.attribute) for row in rows]
        if any(each != values[0] for each in values):
            if len(fighters) > 1:
                raise TiltyardError(
                    f"the fighters differ in {found.name}, so it has no one value to step from."
                )
            raise TiltyardError(
                f"{fighters[0].name}'s pieces of {path[1]} differ in {found.name}. Give it just one."
            )
        return values[0]

    def step(self, path: Path, by: int) -> "Variant":
        found, spelled = self.field_at(path), phrases.spell_path(path)
        if found and found.table:
            fields = schema.describe(model_of(self.game, found.table)).values()
            ways = [f"{spelled}.{f.name}" for f in fields if f.kind in steps.NUMBERS and not f.drawback]
            hint = f" Try {names.listed(ways, 'or')}." * bool(ways and path[0] in ON_SIDES)
            raise TiltyardError(f"{spelled} is a row, and only a number or dice can go up or down.{hint}")
        value = self.get(path)
        if not steps.can_step(value):
            state = "has no value" if value is None else "is not one"
            raise TiltyardError(f"only a number or dice can go up or down, and {spelled} {state}.")
        return self.set(path, steps.stepped(value, by))

    def stepped(self, path: Path, by: int) -> "Variant | None":
        """Like `step`, or None if that is past the field's bounds or there is no number to step from."""
        try:
            variant = self.step(path, by)
            variant.pair({})
        except TiltyardError:
            return None
        return variant

    def pair(self, made: dict[Any, Any]) -> Pair:
        """A's and B's loadouts. `made` caches games and fighters for other variants of the question."""
        changes = repr(self.changes)
        if changes not in made:
            made[changes] = Loadouts(self.game.set(self.changes))
        loadouts: Loadouts = made[changes]

        def loadout(side: Side) -> Loadout:
            if side.members:
                return as_group([(count, loadout(each)) for count, each in side.members])
            key = (changes, repr(side))
            if key not in made:
                made[key] = loadouts.entry(side.fighter(loadouts.game))
            found: Loadout = made[key]
            return found

        return loadout(self.sides["a"]), loadout(self.sides["b"])

    def _is_gear(self, path: Path) -> bool:
        return sum(1 for _ in self._fields(path)) == 2

    def _fields(self, path: Path) -> Iterator[tuple[int, schema.Field]]:
        """The fields that a path passes through, by their places in it."""
        system, top, tables = self.game.system, path[0], tables_of(self.game)
        model: type[Fields] | None = system.options if top == "options" else None
        model = system.fighter if top in ON_SIDES else model_of(self.game, top) if top in tables else model
        for at in range(1 + (top in tables), len(path)):
            if model is None:
                return
            found = schema.describe(model)[names.find(path[at], schema.describe(model), "field")]
            yield at, found
            model = model_of(self.game, found.table) if found.table and top in ON_SIDES else None


def measured(cache: Measurer, measure: Measure, variants: list[Variant]) -> list[float]:
    """A measure of each variant, in order. Those that force the same rolls are measured together."""
    made: dict[Any, Any] = {}
    by_given: dict[str, tuple[Given, dict[int, Pair]]] = {}
    for at, variant in enumerate(variants):
        progress.checkpoint()
        given = tuple(variant.given.items())
        by_given.setdefault(repr(given), (given, {}))[1][at] = variant.pair(made)
    found: dict[int, float] = {}
    for given, pairs in by_given.values():
        found |= zip(pairs, cache.measure(measure, list(pairs.values()), given), strict=True)
    return [found[at] for at in range(len(variants))]


def parts_of(column: schema.Field) -> list[str]:
    """The parts that a column has a value for, such as "head" and "body", if it is such a column."""
    is_by_part = (
        column.kind == "table" and isinstance(column.default, Mapping) and not (column.table or column.record)
    )
    return list(column.default) if is_by_part else []


def table_path(game: Game, table: str) -> Path:
    """The path that a table varies: B's armor, any other gear of A's, or A itself."""
    if table == "fighters":
        return ("a",)
    if not (held := slot(game, table)) or not rows_of(game, table):
        raise TiltyardError(f"{game.source} has no {table} table.")
    return ("b" if table == "armor" else "a", held)


def gear_of(value: Any) -> list[Gear]:
    """The rows that a fighter holds, or that one of its fields does, which may have layers."""
    if isinstance(value, Fighter):
        value = [
            getattr(value, each.attribute) for each in schema.describe(type(value)).values() if each.table
        ]
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return [value] if isinstance(value, Gear) else [row for part in parts for row in gear_of(part)]


def cost_of(game: Game, name: str, fighter: Fighter) -> float:
    """What a fighter of the table costs as changed.

    Its cost covers its own gear, so other gear adds the difference. With none, it costs what its gear does.
    """
    held, own = (sum(row.cost for row in gear_of(each)) for each in (fighter, game.fighters[name]))
    return fighter.cost + held - own * bool(fighter.cost)


def _held(fighter: Fighter, name: str) -> list[Gear]:
    rows = gear_of(getattr(fighter, schema.describe(type(fighter))[name].attribute))
    if not rows:
        raise TiltyardError(f"{fighter.name} has no {name} to change. Give it one, as in NAME,{name}=ROW.")
    return rows
