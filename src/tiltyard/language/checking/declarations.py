"""What written rules declare, sorted by kind: columns, tracks, grids, formulas, blocks and defines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tiltyard import names
from tiltyard.language.checking.columns import LISTS_OF, SINGLE, Column, check_parts, column_of
from tiltyard.language.checking.grids import Grid, read_grid
from tiltyard.language.limits import MOST_COLUMNS, MOST_DEPTH
from tiltyard.language.program import NUMBER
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
GIVE_DICE = ("doubled", "keyword", "step", "with_advantage", "with_disadvantage")  # or may
NEWER_FUNCTIONS = ("first", "random", "draw", "shuffle", "chance", "is_blank", *GIVE_DICE)  # a define wins
TAKEN = {"fighter": ("name", "note", "start", "options"), "gear": ("name", "note", "bare")}
GAME_KEYS = ("format", "system", "rules", "options", "weapons", "fighters", "balance", "goals", *TABLES)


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
    unfits: list[syntax.Formula] = field(default_factory=list)
    layers: syntax.Entry | None = None  # the line `armor = layers`, if armor is worn so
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
                    if (name, entry.name, getattr(entry.value, "text", "")) == ("fighter", "armor", "layers"):
                        check_parts(self.source, entry, is_a_fighters_track=False)
                        self.layers = entry
                    else:
                        self._put(columns, entry, column_of(self.source, entry))
            case syntax.Heading():
                for entry in declared.entries:
                    check_parts(self.source, entry, is_a_fighters_track=declared.name == "tracks")
                    self._put(self.tracks[declared.name], entry, entry)
            case syntax.Grid():
                self._check_free(declared)
                self._put(self.grids, declared, read_grid(self.source, declared))
            case syntax.Setting():
                self.settings.add(declared.name)
            case syntax.Formula(name="down"):
                self.downs.append(declared)
            case syntax.Formula(name="unfit"):
                self.unfits.append(declared)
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
        if same := names.match(table.name, [*GAME_KEYS, *FUNCTIONS, *LISTS_OF, *self.gear, *self.grids]):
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
    _check_layers(found)
    _check_complete(found)
    _check_defines(found)
    return found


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
            if table == "options" and (column.formula or column.type.kind not in (*SINGLE, "parts")):
                raise found.source.fault(
                    column.at, "an option is a number, yes or no, dice or a word in quotes."
                )
            if listed and listed not in known:
                fix = f'Declare it with "gear {listed}:".'
                raise found.source.fault(column.at, f"{names.unknown(listed, known, 'table of gear')} {fix}")
            if listed and table in known and known.index(listed) >= known.index(table):
                raise found.source.fault(column.at, "gear can list only the gear that is declared above it.")


def _check_layers(found: Declarations) -> None:
    if found.layers and "armor" not in found.columns:
        raise found.source.fault(found.layers.at, 'layers need the heading "armor:", with its columns.')
    for column in found.columns["armor"].values() if found.layers else ():
        if column.type.kind not in SINGLE or column.may_be_blank:
            cause = "armor that is worn in layers holds one number, word, dice, or yes or no in each column."
            raise found.source.fault(column.at, cause)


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
