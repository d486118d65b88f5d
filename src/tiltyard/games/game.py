"""A game: a system with its options and its tables, checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from tiltyard import files, names
from tiltyard.errors import RuleError, TiltyardError
from tiltyard.games import edits, grids, labels, layout, phrases, starters
from tiltyard.games.checker import Checker
from tiltyard.games.faults import Fault, GameError, spell
from tiltyard.games.goals import Balance, Goal, goal_model
from tiltyard.language.reading.source import WritingError
from tiltyard.messages import remedy
from tiltyard.results import Json, Result
from tiltyard.rules import Armor, Fighter, Options, System, Weapon, schema
from tiltyard.rules.rows import LIKE, Row
from tiltyard.systems import registry
from tiltyard.systems.registry import Rules, RulesFile

# A game needs the second format only if it has written rules, and the third only if those use what it added.
FORMAT, WRITTEN_FORMAT, NEWEST_FORMAT = 1, 2, 3
MOST_BYTES = 1_000_000
TABLES = {"weapons": "weapon", "armor": "armor", "fighters": "fighter"}  # each table, and one of its rows
KEYS = ("format", "system", "rules", "options", *TABLES, "balance", "goals")
SPREADSHEETS = (".xlsx", ".xls", ".ods", ".csv", ".tsv")
OTHER_KINDS = (*SPREADSHEETS, ".py", ".md", ".html", ".json", ".svg", ".png")


class Origin(NamedTuple):
    """What a game was built from, beside its data."""

    text: str  # of its file, for the comments
    rules: Rules
    changes: tuple[str, ...] = ()  # since it was opened, each as PATH=VALUE


@dataclass(frozen=True, eq=False, repr=False)
class Game(Result):
    """A checked game. It never changes: `set` gives a new one."""

    system: System
    options: Options
    weapons: Mapping[str, Weapon]
    armor: Mapping[str, Armor]
    fighters: Mapping[str, Fighter]
    balance: Balance
    goals: tuple[Goal, ...]
    data: Mapping[str, Any]
    """The game as its file has it."""
    source: str
    """The file or stock game that it came from."""
    _origin: Origin
    _gear: Mapping[str, Mapping[str, Row]]  # every table that a fighter can name rows of

    def set(self, changes: Mapping[Any, Any]) -> "Game":
        """This game with the value at each path changed: `game.set({"options.range": 25})`.

        A path is dotted text or a tuple of keys. A value of None removes the entry.
        """
        data, made = dict(self.data), list(self._origin.changes)
        for path, value in changes.items():
            parts = phrases.path(path) if isinstance(path, str) else tuple(path)
            try:
                data = self._with(data, parts, value)
            except TiltyardError as error:
                raise GameError([Fault(parts, str(error))], f"{self.source}, as changed") from None
            made.append(f"{phrases.spell_path(parts)}={phrases.spell_value(value)}")
        return with_changes(with_data(self, data), made) if changes else self

    def fighter(self, name: str | Fighter, /, **changes: Any) -> Fighter:
        """A fighter by `NAME` or `NAME,field=value,...`, with any further changes to its fields."""
        if isinstance(name, Fighter):
            if not changes and type(name) is self.system.fighter and name.options == self.options:
                return name
            name = name.name
        if names.match(name, self.fighters) is None or "=" in name:
            name, typed = (name, {}) if name in self.fighters else phrases.fighter(name)
            changes = {**typed, **changes}
        try:
            found = names.find(name, self.fighters, "fighter")
        except TiltyardError as error:
            several = " Several fighters on a side make a battle." * ("+" in name or "*" in name)
            raise TiltyardError(f"{self.source}: {error}{several}") from None
        fighter = self._changed_fighter(found, changes) if changes else self.fighters[found]
        if reason := fighter.unfit():
            raise GameError([Fault(("fighters", found), reason)], self.source, self._origin.text)
        return fighter

    def to_toml(self) -> str:
        """The game file, with the comments and the layout of the one that it came from."""
        from tiltyard.games.document import rewritten

        return rewritten(self._origin.text, self.data)

    def save(self, path: str | Path, *, force: bool = False) -> None:
        check_game_file(path, force=force).write(self.to_toml())

    def to_json(self) -> Json:
        """The game's data, with every option's default filled in."""
        return {**schema.plain(dict(self.data)), "options": schema.plain(self.options)}

    def _with(self, data: dict[str, Any], path: Sequence[str], value: Any) -> dict[str, Any]:
        tables, known = tables_of(self), grids.grids_of(self.system)
        top = names.find(path[0], [*KEYS, *tables, *known], "key")
        if top in known:
            return {**data, "rules": grids.with_cell(data["rules"], top, path[1:], value)}
        if top in ("options", "balance") and len(path) > 1:
            fields = Balance if top == "balance" else self.system.options
            return {**data, top: edits.in_fields(data.get(top), fields, path[1:], value)}
        if top == "goals" and len(path) > 1:
            return {**data, top: _with_goal(self.system, data.get(top, []), path[1:], value)}
        model = model_of(self, top) if top in tables else None
        if model is None or len(path) < 3:
            return edits.in_data(data, [top, *path[1:]], value)
        name = names.find(path[1], data.get(top, {}), tables[top])
        return {**data, top: {**data[top], name: edits.in_row(data[top], name, model, path[2:], value)}}

    def _changed_fighter(self, name: str, changes: Mapping[str, Any]) -> Fighter:
        data = edits.inherited(self.data["fighters"], name, self.system.fighter)
        title = labels.fighter(name, changes)
        try:
            for path, value in changes.items():
                data = edits.in_fields(data, self.system.fighter, phrases.path(path), value)
        except TiltyardError as error:
            raise TiltyardError(f"{self.source}, fighter " + title + f": {error}") from None
        checker = Checker(self.system, self.options, self._gear)
        fighter = checker.row(self.system.fighter, data, f"{title}", ())
        if fighter is None or checker.faults:
            raise GameError(checker.faults, f"{self.source}, fighter " + title)
        return fighter

    def __reduce__(self) -> tuple[Any, ...]:
        return build, (self.data, self.source, self._origin.text, self._origin.rules)


GameLike = Game | System | str | Path

# These serve the other packages. They are not methods, since every method of a Game is promised to users.


def tables_of(game: Game | System) -> dict[str, str]:
    """Each table that the game may have, and the word for one of its rows. Fighters come last."""
    system = game.system if isinstance(game, Game) else game
    *gear, fighters = TABLES.items()
    return dict([*gear, *((name, name) for name in system.gear), fighters])


def rows_of(game: Game, table: str) -> Mapping[str, Row]:
    return game.fighters if table == "fighters" else game._gear[table]


def model_of(game: Game | System, table: str) -> type[Row] | None:
    """The fields of a table's rows, or None if the system has no such table."""
    system = game.system if isinstance(game, Game) else game
    model: type[Row] | None = system.gear.get(table) or getattr(system, TABLES[table])
    return model


def figures_of(game: Game, table: str) -> dict[str, dict[str, Any]]:
    """Each row as its file spells it, with its inherited and worked-out figures."""
    model, data = model_of(game, table), game.data.get(table, {})
    if model is None or "rules" not in game.data:
        return dict(data)
    worked_out = [each for each in schema.describe(model).values() if each.default is None and not each.table]
    return {
        name: {each.name: schema.plain(getattr(row, each.attribute)) for each in worked_out}
        | edits.inherited(data, name, model)
        for name, row in rows_of(game, table).items()
    }


def format_needed(data: Mapping[str, Any], system: System) -> int:
    """The oldest format that can hold a game, so that its file opens in as many releases as it can."""
    if "rules" not in data:
        return FORMAT
    inherits = any(
        edits.inherits(model_of(system, table)) and isinstance(row, dict) and LIKE in row
        for table in tables_of(system)
        for row in (data[table].values() if isinstance(data.get(table), dict) else ())
    )
    return NEWEST_FORMAT if inherits or system.checked.is_format_3 else WRITTEN_FORMAT  # type: ignore[attr-defined]


def origin_of(game: Game) -> Origin:
    return game._origin


def warnings_of(game: Game) -> list[str]:
    """What is doubtful in a game's written rules."""
    if "rules" not in game.data:
        return []
    system: Any = game.system
    unknown = (system.unknown_keywords(kind, rows_of(game, table)) for table, kind in tables_of(game).items())
    return [*(each.in_full for each in system.warnings), *(line for each in unknown for line in each)]


def with_data(game: Game, data: Mapping[str, Any]) -> Game:
    """A game of other data, which keeps this one's comments."""
    try:
        return build(data, game.source, game._origin.text, game._origin.rules)
    except GameError as error:
        raise GameError(error.faults, f"{game.source}, as changed") from None


def with_changes(game: Game, changes: Sequence[str]) -> Game:
    """The same game, with this record of what has been changed since it was opened."""
    return replace(game, _origin=game._origin._replace(changes=tuple(changes)))


def load(game: GameLike, rules: System | str | Path | None = None) -> Game:
    """Open a game file, a starter or a stock game. `rules` is your own system, or its Python file."""
    if isinstance(game, Game):
        return game
    if isinstance(game, System):
        return stock_game(game, game)
    own = RulesFile.read(rules) if isinstance(rules, str | Path) else rules
    if not _is_file(game) and isinstance(game, str) and not any(mark in game for mark in "./\\"):
        if system := registry.match(game, own):
            return stock_game(system, own)
        if starter := names.match(game, starters.names()):
            return from_text(starters.text_of(starter), starter, own)
        if _is_file(f"{game}.toml"):
            raise TiltyardError(f'there is no game file or system "{game}". Did you mean "{game}.toml"?')
        fault = names.unknown(game, [*registry.known(own), *starters.names()], "game file or system")
        raise TiltyardError(fault if own else f"{fault} " + remedy("own_system"))
    if Path(game).suffix.lower() in SPREADSHEETS:
        raise TiltyardError(f"{game} is a spreadsheet, not a game file. " + remedy("import", path=str(game)))
    if Path(game).suffix.lower() == ".py":
        raise TiltyardError(f"{game} is a system, not a game file. " + remedy("rules_file", path=str(game)))
    return from_text(files.decode(files.read(game, MOST_BYTES), str(game)), str(game), own)


def check_game_file(path: str | Path, *, force: bool) -> files.Output:
    """Where to write a game, unless it cannot go there or the name promises another kind of file."""
    if (ending := Path(path).suffix.lower()) in OTHER_KINDS:
        workbook = " " + remedy("export") if ending in SPREADSHEETS else ""
        raise TiltyardError(f"cannot write a game file as {path}: end its name with .toml." + workbook)
    return files.Output(path, force=force)


def output_for(game: Game, path: str | Path, *, force: bool) -> files.Output:
    """Where a command will write what it makes of a game. Its own file must stay as it was when opened."""
    output = check_game_file(path, force=force)
    if files.is_same(game.source, path):
        output.expect(game._origin.text)
    return output


def stock_game(system: System, rules: Rules) -> Game:
    text = system.stock
    if isinstance(text, Path):
        text = files.decode(files.read(text, MOST_BYTES), str(text), "utf-8")
    # A house rule under a new name inherits a game file that names the original.
    data = {"format": FORMAT, **_parse(text, system.name), "system": system.name}
    return build(data, system.name, text, rules)


def from_text(text: str, source: str, rules: Rules = None) -> Game:
    files.check_size(text, MOST_BYTES, source)
    return build(_parse(text, source), source, text, rules)


def build(data: Mapping[str, Any], source: str, text: str = "", rules: Rules = None) -> Game:
    """Check a game's data, or raise a GameError with every fault."""
    system = system_of(data, source, text, rules)
    checker = Checker(system)
    if isinstance(given := data.get("options"), dict) and given.keys() & system.options._retired:
        data = {**data, "options": {key: given[key] for key in given if key not in system.options._retired}}
    for key in data:
        if key not in (*KEYS, *system.gear):
            checker.fault((key,), names.unknown(key, (*KEYS, *system.gear), "key"))
    options = checker.options = checker.fields(system.options, data.get("options", {}), ("options",))
    for table in (*system.gear, "weapons", "armor"):
        checker.gear[table] = checker.table(model_of(system, table), data.get(table, {}), table)
    # Fighters are built from the rest, so its faults would only echo in them.
    fighters = {} if checker.faults else checker.table(system.fighter, data.get("fighters", {}), "fighters")
    balance = checker.fields(Balance, data.get("balance", {}), ("balance",))
    goals = _goals(checker, data.get("goals", []))
    if checker.faults or options is None or balance is None:
        raise GameError(checker.faults, source, text)
    if data["format"] < (needed := format_needed(data, system)):
        data = {**data, "format": needed}
    gear, origin = checker.gear, Origin(text, rules)
    return Game(
        system, options, gear["weapons"], gear["armor"], fighters, balance, goals, data, source, origin, gear
    )


def _goals(checker: Checker, data: Any) -> tuple[Goal, ...]:
    if not isinstance(data, list | tuple):
        checker.fault(("goals",), "each goal goes under a heading of its own, [[goals]].")
        return ()
    goals = [
        checker.fields(goal_model(tuple(checker.system.gear)), each, ("goals", index))
        for index, each in enumerate(data)
    ]
    return tuple(filter(None, goals))


def _with_goal(system: System, goals: Sequence[Any], path: Sequence[Any], value: Any) -> list[Any]:
    """Goals go by number, from 1. The number after the last adds one."""
    numbers = [str(number) for number in range(1, len(goals) + 2)]
    at = numbers.index(names.find(str(path[0]), numbers, "goal numbered"))
    if len(path) > 1:
        value = edits.in_fields(
            goals[at] if at < len(goals) else {}, goal_model(tuple(system.gear)), path[1:], value
        )
    return [*goals[:at], *([] if value is None else [value]), *goals[at + 1 :]]


def _is_file(game: str | Path) -> bool:
    try:
        return Path(game).is_file()
    except OSError:
        return False


def _parse(text: str, source: str) -> dict[str, Any]:
    try:
        return phrases.parse(text)
    except (ValueError, RecursionError) as error:
        hint = phrases.likely_slip(text, error)
        raise GameError([Fault((), f"this is not valid TOML: {error}. {hint}")], source) from None


def system_of(data: Mapping[str, Any], source: str, text: str, rules: Rules) -> System:
    """The system that a game's data names, or that its written rules describe."""

    def refusal(key: str, message: str) -> GameError:
        slip = next((each for each in data if each not in KEYS and names.near(each, [key])), None)
        fault = Fault((slip,), names.unknown(slip, KEYS, "key")) if slip else Fault((key,), message)
        return GameError([fault], source, text)

    version, name = data.get("format"), data.get("system")
    if type(version) is int and version > NEWEST_FORMAT:
        known = f"formats {FORMAT} to {NEWEST_FORMAT}"
        raise refusal("format", f"format {version} is from a newer Tiltyard, and this one reads {known}.")
    kind, least = ("with written rules ", WRITTEN_FORMAT) if "rules" in data else ("", FORMAT)
    if type(version) is not int or version < least:
        found = "" if version is None else f", not {spell(version)}"
        raise refusal("format", f"a game file {kind}begins with format = {least}{found}.")
    if "rules" in data:
        return _written_system(data, source, text, rules)
    if not isinstance(name, str) and version >= WRITTEN_FORMAT:
        where = "above its first [heading]"
        raise refusal(
            "rules", f"a game file of format {version} has its rules, as rules = '''...''', {where}."
        )
    if not isinstance(name, str):
        raise refusal("system", 'a game file names its system, as in system = "pool".')
    try:
        system = registry.find(name, rules)
    except RuleError:
        raise
    except TiltyardError as error:
        raise refusal("system", str(error)) from None
    own = registry.own_systems(rules)
    if own and system not in own.values():
        offered = names.listed(map(names.quoted, own))
        raise refusal("system", f'this game is of "{name}", so the rules given, {offered}, would go unused.')
    return registry.under_options(system, data.get("options"))


def _written_system(data: Mapping[str, Any], source: str, text: str, rules: Rules) -> System:
    from tiltyard.language.system import written_system

    if "system" in data:
        fault = Fault(("system",), "a game has either written rules or a system, not both.")
    elif rules:
        fault = Fault(("rules",), "this game has written rules, so the Python rules given would go unused.")
    elif not isinstance(data["rules"], str):
        fault = Fault(
            ("rules",), f"expected the rules as text between ''' and ''', not {spell(data['rules'])}."
        )
    else:
        try:
            system = written_system(data["rules"], layout.line_of_text(text, "rules", data["rules"]))
            for table, kind in TABLES.items():
                if data.get(table) and not getattr(system, kind):
                    cause = f'the game has a table of {table}, so its rules need the heading "{kind}:".'
                    raise system.checked.source.fault(0, cause)
            return system
        except WritingError as error:
            fault = Fault(("rules",), error.remark.message, error.remark)
    raise GameError([fault], source, text)
