"""Two fighters of a game, and the paths by which a question varies them.

A path is one that `Game.set` takes, or `a.FIELD`, `a.weapon.FIELD`, `a.armor.FIELD` (likewise `b`), or
`given.LABEL`. A field of a side's gear changes for that side alone.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tiltyard import names, progress
from tiltyard.balance.matchups.cache import Given, Measurer, Pair
from tiltyard.balance.matchups.loadouts import Loadout, Loadouts, own_name, slot
from tiltyard.balance.matchups.measures import Measure
from tiltyard.balance.vary import steps
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.games.game import TABLES, Game, model_of, rows_of
from tiltyard.rules import Fields, Fighter, schema
from tiltyard.rules.rows import Gear

Path = tuple[str, ...]

SIDES = ("a", "b")
TOPS = (*SIDES, *TABLES, "options", "given")


@dataclass(frozen=True)
class Side:
    name: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    gear: Mapping[Path, Any] = field(default_factory=dict)  # by the fighter's field, then the row's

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
    game: Game
    sides: Mapping[str, Side]
    changes: Mapping[Path, Any] = field(default_factory=dict)
    given: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, game: Game, a: str | None, b: str | None, given: Mapping[str, Any] | None = None
    ) -> "Variant":
        named = [each or Loadouts(game).reference for each in (a, b)]
        sides = {side: Side(*own_name(game, name)) for side, name in zip(SIDES, named, strict=True)}
        return cls(game, sides, given=given or {})

    def path(self, text: str) -> Path:
        """A path in the game's own spelling."""
        top, *rest = phrases.path(text)
        top = names.find(top, TOPS, "thing to vary")
        if top in TABLES and rest:
            rest[0] = names.find(rest[0], rows_of(self.game, top), TABLES[top])
        if top not in SIDES and len(rest) < 1 + (top in TABLES):
            example = f"{top}.ROW.FIELD" if top in TABLES else f"{top}.NAME"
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
        if top not in SIDES:
            return replace(self, changes={**self.changes, path: value})
        side = self.sides[top]
        if not rest:
            name, fields = own_name(self.game, str(value))
            side = replace(side, name=name, fields={**side.fields, **fields})
        elif self._is_gear(path):
            side = replace(side, gear={**side.gear, tuple(rest): value})
        else:
            side = replace(side, fields={**side.fields, phrases.spell_path(tuple(rest)): value})
        return replace(self, sides={**self.sides, top: side})

    def get(self, path: Path) -> Any:
        """The value now in force."""
        top, found, game = path[0], self.field_at(path), self.game.set(self.changes)
        if top == "given" and path[1] in self.given:
            return self.given[path[1]]
        if found is None:
            raise TiltyardError(f"{phrases.spell_path(path)} has no number to go up or down from.")
        if top not in SIDES:
            return getattr(game.options if top == "options" else rows_of(game, top)[path[1]], found.attribute)
        fighter = self.sides[top].fighter(game)
        rows = _held(fighter, path[1]) if self._is_gear(path) else [fighter]
        values = [getattr(row, found.attribute) for row in rows]
        if any(each != values[0] for each in values):
            raise TiltyardError(
                f"{fighter.name}'s pieces of {path[1]} differ in {found.name}. Give it just one."
            )
        return values[0]

    def step(self, path: Path, by: int) -> "Variant":
        found, spelled = self.field_at(path), phrases.spell_path(path)
        if found and found.table:
            fields = schema.describe(model_of(self.game, found.table)).values()
            ways = [f"{spelled}.{f.name}" for f in fields if f.kind in steps.NUMBERS and not f.drawback]
            hint = f" Try {names.listed(ways, 'or')}." * bool(ways and path[0] in SIDES)
            raise TiltyardError(f"{spelled} is a row, and only a number or dice can go up or down.{hint}")
        value = self.get(path)
        if not steps.can_step(value):
            state = "has no value" if value is None else "is not one"
            raise TiltyardError(f"only a number or dice can go up or down, and {spelled} {state}.")
        return self.set(path, steps.stepped(value, by))

    def pair(self, made: dict[Any, Any]) -> Pair:
        """`made` keeps the games and fighters that other variants of the same question share."""
        changes = repr(self.changes)
        if changes not in made:
            made[changes] = Loadouts(self.game.set(self.changes))
        loadouts: Loadouts = made[changes]

        def loadout(side: Side) -> Loadout:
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
        system, top = self.game.system, path[0]
        model: type[Fields] | None = system.options if top == "options" else None
        model = system.fighter if top in SIDES else model_of(self.game, top) if top in TABLES else model
        for at in range(1 + (top in TABLES), len(path)):
            if model is None:
                return
            found = schema.describe(model)[names.find(path[at], schema.describe(model), "field")]
            yield at, found
            model = model_of(self.game, found.table) if found.table and top in SIDES else None


def measured(cache: Measurer, measure: Measure, variants: list[Variant]) -> list[float]:
    made: dict[Any, Any] = {}
    groups: dict[str, tuple[Given, dict[int, Pair]]] = {}
    for at, variant in enumerate(variants):
        progress.checkpoint()
        given = tuple(variant.given.items())
        groups.setdefault(repr(given), (given, {}))[1][at] = variant.pair(made)
    found: dict[int, float] = {}
    for given, pairs in groups.values():
        found |= zip(pairs, cache.measure(measure, list(pairs.values()), given), strict=True)
    return [found[at] for at in range(len(variants))]


def table_path(game: Game, table: str) -> Path:
    """The path that a table varies: A's weapon, B's armor, or A itself."""
    if table == "fighters":
        return ("a",)
    if not (held := slot(game, table)) or not rows_of(game, table):
        raise TiltyardError(f"{game.source} has no {table} table.")
    return ("a" if table == "weapons" else "b", held)


def gear_of(value: Any) -> list[Gear]:
    """The rows that a fighter holds, or that one of its fields does, which may have layers."""
    if isinstance(value, Fighter):
        value = [
            getattr(value, each.attribute) for each in schema.describe(type(value)).values() if each.table
        ]
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return [value] if isinstance(value, Gear) else [row for part in parts for row in gear_of(part)]


def _held(fighter: Fighter, name: str) -> list[Gear]:
    rows = gear_of(getattr(fighter, schema.describe(type(fighter))[name].attribute))
    if not rows:
        raise TiltyardError(f"{fighter.name} has no {name} to change. Give it one, as in NAME,{name}=ROW.")
    return rows
