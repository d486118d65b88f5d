"""What written rules declare, sorted by kind: columns, tracks, grids, formulas, blocks and defines."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from tiltyard import dice, names
from tiltyard.errors import TiltyardError
from tiltyard.language.checking.grids import Grid, read_grid
from tiltyard.language.limits import MOST_COLUMNS, MOST_DEPTH, MOST_PARTS
from tiltyard.language.program import DICE, FLAG, NUMBER, Type
from tiltyard.language.reading import syntax
from tiltyard.language.reading.source import Source

GEAR = ("weapon", "armor")
TABLES = ("fighter", *GEAR, "options")
FUNCTIONS = (
    "min",
    "max",
    "abs",
    "floor",
    "ceil",
    "round",
    "roll",
    "faces",
    "sum",
    "count",
    "highest",
    "lowest",
    "choose",
)
NEWER_FUNCTIONS = ("first", "random", "draw", "shuffle", "doubled", "keyword")  # a game's own define wins
TAKEN = {"fighter": ("name", "note", "start", "options"), "gear": ("name", "note", "bare")}
GAME_KEYS = ("format", "system", "rules", "options", "weapons", "fighters", "balance", "goals", *TABLES)


class Column(NamedTuple):
    """Or an option."""

    at: int
    type: Type
    default: Any  # of each part, if it has parts
    about: str
    formula: syntax.Expression | None = None  # in place of a default, if it is worked out from others
    least: int | None = None
    most: int | None = None


@dataclass
class Declarations:
    source: Source
    columns: dict[str, dict[str, Column]] = field(default_factory=lambda: {"fighter": {}, "options": {}})
    tracks: dict[str, dict[str, syntax.Entry]] = field(
        default_factory=lambda: {"tracks": {}, "shared": {}, "each side": {}}
    )
    gear: list[str] = field(default_factory=list)  # the tables beyond weapons and armor
    grids: dict[str, Grid] = field(default_factory=dict)
    formulas: dict[str, syntax.Formula] = field(default_factory=dict)
    outs: list[syntax.Formula] = field(default_factory=list)
    downs: list[syntax.Formula] = field(default_factory=list)
    blocks: dict[str, syntax.Block] = field(default_factory=dict)
    defines: dict[str, syntax.Define] = field(default_factory=dict)
    settings: set[str] = field(default_factory=set)

    @property
    def with_lines(self) -> list[syntax.Block | syntax.Define]:
        return [*self.blocks.values(), *self.defines.values()]

    @cached_property
    def changes_foe(self) -> bool:
        """Whether `foe` or `my` can come to mean another fighter in the course of a turn."""
        lines = syntax.walk(*(line for each in self.with_lines for line in each.body))
        return any(
            isinstance(each, syntax.Reaction)
            or "foe" in (getattr(each, "target", ""), getattr(each, "name", ""))
            for each in lines
        )

    def add(self, declared: syntax.Declaration) -> None:
        match declared:
            case syntax.Heading(name=name) if name in TABLES or declared.is_gear:
                if declared.is_gear:
                    self._check_free(declared)
                    self.gear.append(name)
                columns = self.columns.setdefault(name, {})
                for entry in declared.entries:
                    self._put(columns, entry, _column(self.source, entry))
            case syntax.Heading():
                for entry in declared.entries:
                    _check_parts(self.source, entry, is_a_fighters_track=declared.name == "tracks")
                    self._put(self.tracks[declared.name], entry, entry)
            case syntax.Grid():
                self._check_free(declared)
                self._put(self.grids, declared, read_grid(self.source, declared))
            case syntax.Setting():
                self.settings.add(declared.name)
            case syntax.Formula(name="down"):
                self.downs.append(declared)
            case syntax.Formula(name="out"):
                self.outs.append(declared)
            case syntax.Formula():
                self._put(self.formulas, declared, declared)
            case syntax.Block():
                self._put(self.blocks, declared, declared)
            case syntax.Define():
                self._put(self.defines, declared, declared)

    def _check_free(self, table: syntax.Heading | syntax.Grid) -> None:
        """A table of gear and a grid are named in paths such as `spell.bolt.mana`, as a game's keys are."""
        if same := names.match(table.name, [*GAME_KEYS, *FUNCTIONS, *self.gear, *self.grids]):
            raise self.source.fault(table.at, f'"{same}" already means something, so choose another name.')

    def _put(self, known: dict[str, Any], named: syntax.Entry | syntax.Declaration, value: Any) -> None:
        if first := names.match(named.name, known):
            raise self.source.fault(named.at, f'"{first}" is already declared above. Keep only one.')
        if len(known) == MOST_COLUMNS:
            raise self.source.fault(named.at, f"this is past the limit of {MOST_COLUMNS} of its kind.")
        known[named.name] = value


def declared(source: Source, parts: Iterable[syntax.Declaration]) -> Declarations:
    found = Declarations(source)
    for part in parts:
        found.add(part)
    _check_names(found)
    _check_lists(found)
    _check_complete(found)
    _check_defines(found)
    return found


def _column(source: Source, entry: syntax.Entry) -> Column:
    _check_parts(source, entry, is_a_fighters_track=False)
    column = Column(entry.at, *_default(source, entry), entry.about)
    if column.default is None and not isinstance(entry.value, tuple | syntax.ListOf):
        column = column._replace(formula=entry.value)
    for bound in entry.least, entry.most:
        if bound and not (
            isinstance(bound, syntax.Constant) and type(bound.value) is int and column.type == NUMBER
        ):
            raise source.fault(
                bound.at, "only a column of numbers can have a range, and its ends are plain numbers."
            )
    column = column._replace(
        least=getattr(entry.least, "value", None), most=getattr(entry.most, "value", None)
    )
    if not column.formula and column.type == NUMBER:
        ends = [each for each in (column.least, column.default, column.most) if each is not None]
        if ends != sorted(ends):
            raise source.fault(entry.at, "this column's default is outside its own range.")
    if entry.parts and (column.formula or column.type.kind in ("group", "keywords")):
        raise source.fault(
            entry.at, "a column with parts holds numbers, dice, words or yes and no, with a plain default."
        )
    return column._replace(type=Type("parts", entry.parts, member=column.type)) if entry.parts else column


def _default(source: Source, entry: syntax.Entry) -> tuple[Type, Any]:
    """A column's type and default. One that is worked out from others has neither until it is compiled."""
    match entry.value:
        case tuple(words):
            if len(set(map(names.key, words))) < len(words):
                raise source.fault(entry.at, "two of these words differ only in case or punctuation.")
            return Type("word", words), words[0]
        case syntax.ListOf(table=table):
            return Type("group", member=Type("row", table={"weapons": "weapon"}.get(table, table))), ()
        case syntax.Name(text="keywords"):
            return Type("keywords"), ""
        case syntax.Constant(value=value):
            return {bool: FLAG, int: NUMBER, str: Type("word")}[type(value)], value
    kinds = set(map(type, syntax.walk(entry.value)))
    if syntax.Name in kinds or syntax.Dice not in kinds:
        return NUMBER, None
    try:
        return DICE, dice.parse(entry.written).text
    except TiltyardError as error:
        raise source.fault(syntax.start_of(entry.value), str(error)) from None


def _check_parts(source: Source, entry: syntax.Entry, is_a_fighters_track: bool) -> None:
    parts = entry.parts or ()
    if entry.parts == () and not is_a_fighters_track:
        raise source.fault(entry.at, 'only a track under "tracks:" can have a value for each foe.')
    if len(parts) > MOST_PARTS:
        raise source.fault(entry.at, f"these parts are past the limit of {MOST_PARTS}.")
    if len(set(map(names.key, parts))) < len(parts):
        raise source.fault(entry.at, "two of these parts have the same name.")
    if not all(re.fullmatch(r"\w[\w -]*", each) for each in parts):
        raise source.fault(entry.at, "the name of a part holds only letters, digits, spaces and hyphens.")


def _check_names(found: Declarations) -> None:
    source, columns = found.source, found.columns
    gear = [each for each in GEAR if each in columns]
    for table in (each for each in columns if each != "options"):
        taken = (*TAKEN["fighter"], *gear) if table == "fighter" else TAKEN["gear"]
        for name, column in columns[table].items():
            if same := names.match(name, taken):
                raise source.fault(column.at, f'every {table} already has "{same}", so choose another name.')
            if names.key(name) == "cost" and (name, column.type) != ("cost", NUMBER):
                raise source.fault(column.at, f'every {table} already has a "cost", which is a number.')
    for heading, others in ("tracks", [*columns["fighter"], *gear]), ("shared", list(columns["options"])):
        for name, track in found.tracks[heading].items():
            if name in others:
                what = "a column" if heading == "tracks" else "an option"
                fix = f'Give the track a name of its own, as in "{name}_left = {name}".'
                raise source.fault(track.at, f'"{name}" is already {what}. {fix}')
    for name in found.grids.keys() & found.defines.keys():
        raise source.fault(found.defines[name].at, f'"{name}" is already a grid, so choose another name.')


def _check_lists(found: Declarations) -> None:
    """A table can list the rows of those that are read before it: gear in order, then weapons and armor."""
    known = [*found.gear, *(each for each in GEAR if each in found.columns)]
    for table, columns in found.columns.items():
        for column in columns.values():
            listed = column.type.member.table if column.type.member and column.type.kind == "group" else None
            if table == "options" and (listed or column.formula or column.type.kind == "keywords"):
                raise found.source.fault(
                    column.at, "an option is a number, yes or no, dice or a word in quotes."
                )
            if listed and listed not in known:
                fix = f'Declare it with "gear {listed}:".'
                raise found.source.fault(column.at, f"{names.unknown(listed, known, 'table of gear')} {fix}")
            if listed and table in known and known.index(listed) >= known.index(table):
                raise found.source.fault(column.at, "gear can list only the gear that is declared above it.")


def _check_complete(found: Declarations) -> None:
    source, blocks = found.source, found.blocks
    if "turn" in blocks and "exchange" in blocks:
        later = max(blocks["turn"].at, blocks["exchange"].at)
        raise source.fault(later, 'the rules can have "turn:" or "exchange:", but not both.')
    missing = [
        (not found.tracks["tracks"], '"tracks:", for what changes about a fighter, such as "hp = 10"'),
        (
            "health" not in found.formulas and not found.outs and not found.downs,
            'a line such as "health hp", to say when a fighter is out',
        ),
        (
            "turn" not in blocks and "exchange" not in blocks,
            '"turn:" or "exchange:", to say what the fighters do',
        ),
    ]
    if wanted := next((words for is_missing, words in missing if is_missing), None):
        raise source.fault(len(source.text.rstrip()), f"the rules need {wanted}.")


def _check_defines(found: Declarations) -> None:
    calls = {
        name: [
            each
            for each in syntax.walk(*define.body)
            if isinstance(each, syntax.Call) and each.name in found.defines
        ]
        for name, define in found.defines.items()
    }
    sound: set[str] = set()

    def follow(path: Sequence[str]) -> None:
        for call in calls[path[-1]]:
            if call.name in path:
                others = names.listed(map(names.quoted, path[path.index(call.name) + 1 :]))
                way = f", by way of {others}" if others else ""
                raise found.source.fault(call.at, f'"{call.name}" calls itself{way}. Use "repeat" instead.')
            if len(path) > MOST_DEPTH:
                raise found.source.fault(call.at, f"defines are past the limit of {MOST_DEPTH} deep here.")
            if call.name not in sound:
                follow([*path, call.name])
        sound.add(path[-1])

    for name, define in found.defines.items():
        if name in FUNCTIONS:
            raise found.source.fault(define.at, f'"{name}" is built in, so choose another name.')
        if len(set(define.parameters)) < len(define.parameters):
            raise found.source.fault(define.at, "two of the names in its brackets are the same.")
        follow([name])
