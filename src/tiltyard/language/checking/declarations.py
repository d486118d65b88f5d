"""What written rules declare, sorted by kind: columns, tracks, grids, formulas, blocks and defines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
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
GIVE_DICE = ("doubled", "keyword", "step", "times", "with_advantage", "with_disadvantage")  # or may
# A define of the same name wins over one of these.
NEWER_FUNCTIONS = (
    "first",
    "random",
    "draw",
    "shuffle",
    "chance",
    "is_blank",
    "all_of",
    "mean",
    "is_plain",
    "counts",
    "curve",
    "listed",
    "targets",
    "explodes",
    "mentions",
    "alternatives",
    *GIVE_DICE,
)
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
    records: list[str] = field(default_factory=list)  # those among them that a game file has no table of
    grids: dict[str, Grid] = field(default_factory=dict)
    formulas: dict[str, syntax.Formula] = field(default_factory=dict)
    outs: list[syntax.Formula] = field(default_factory=list)
    downs: list[syntax.Formula] = field(default_factory=list)
    unfits: list[syntax.Formula] = field(default_factory=list)
    layers: syntax.Entry | None = None  # the line `armor = layers`, if armor is worn so
    slots: dict[str, syntax.Entry] = field(default_factory=dict)  # lines such as `weapon = gear`
    constants: dict[str, Column] = field(default_factory=dict)  # the options that are written with `is`
    blocks: dict[str, syntax.Block] = field(default_factory=dict)
    shown: dict[str, syntax.Block] = field(default_factory=dict)  # `sheet` and `uses left`
    checks: dict[str, syntax.Check] = field(default_factory=dict)  # by table
    told: dict[str, syntax.Formula] = field(default_factory=dict)  # by shared track
    wording: dict[str, str] = field(default_factory=dict)
    defines: dict[str, syntax.Define] = field(default_factory=dict)
    settings: set[str] = field(default_factory=set)
    _changes_foe: dict[str, bool] = field(default_factory=dict)

    @property
    def with_lines(self) -> list[syntax.Block | syntax.Define]:
        return [*self.blocks.values(), *self.defines.values()]

    @property
    def in_order(self) -> list[str]:
        """The tables of gear, each of which can list the rows of those before it."""
        tables = [each for each in self.gear if each not in self.records]
        return [*tables, *(each for each in GEAR if each in self.columns), *self.records]

    def changes_foe(self, define: str) -> bool:
        """Whether `foe` or `my` can come to mean another fighter in a define, or in one that it uses."""
        if define not in self._changes_foe:
            self._changes_foe[define] = any(
                isinstance(each, syntax.Reaction)
                or (isinstance(each, syntax.Assignment) and each.target == "foe")
                or (isinstance(each, syntax.ForEach) and each.name == "foe")
                or (
                    isinstance(each, syntax.Call)
                    and each.name in self.defines
                    and self.changes_foe(each.name)
                )
                for each in syntax.walk(*self.defines[define].body)
            )
        return self._changes_foe[define]

    def add(self, declared: syntax.Declaration) -> None:
        match declared:
            case syntax.Heading(name=name) if name in TABLES or declared.is_gear:
                if declared.is_gear:
                    self._check_free(declared)
                    self.gear.append(name)
                    self.records += [name] if declared.is_record else []
                self.columns.setdefault(name, {})
                for entry in declared.entries:
                    self._add_column(name, entry)
            case syntax.Heading():
                for entry in declared.entries:
                    check_parts(self.source, entry, is_a_fighters_track=declared.name == "tracks")
                    if entry.is_fixed:
                        raise self.source.fault(entry.at, 'a track changes, so write "=" in place of "is".')
                    if isinstance(entry.value, syntax.WordsOrBlank):
                        raise self.source.fault(entry.at, "only a column or an option can be blank.")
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
            case syntax.Formula(name="tell"):
                self.told[str(declared.ending)] = declared
            case syntax.Formula(name="out"):
                self.outs.append(declared)
            case syntax.Formula():
                self._put(self.formulas, declared, declared)
            case syntax.Wording():
                self.wording.update(declared.phrases)
            case syntax.Check():
                self._put(self.checks, declared, declared)
            case syntax.Block(name="sheet" | "uses left"):
                self._put(self.shown, declared, declared)
            case syntax.Block():
                self._put(self.blocks, declared, declared)
            case syntax.Define():
                self._put(self.defines, declared, declared)

    def _add_column(self, table: str, entry: syntax.Entry) -> None:
        worn = getattr(entry.value, "text", "") if table == "fighter" else ""
        if (entry.name, worn) == ("armor", "layers"):
            check_parts(self.source, entry, is_a_fighters_track=False)
            self.layers = self.slots["armor"] = entry
        elif entry.name in GEAR and worn == "gear":
            self._put(self.slots, entry, entry)
        else:
            known = self.constants if table == "options" and entry.is_fixed else self.columns[table]
            self._put(known, entry, column_of(self.source, entry))

    def _check_free(self, table: syntax.Heading | syntax.Grid) -> None:
        """A table of gear and a grid are named in paths such as `spell.bolt.mana`, as a game's keys are."""
        if same := names.match(table.name, [*GAME_KEYS, *FUNCTIONS, *LISTS_OF, *self.gear, *self.grids]):
            raise self.source.fault(table.at, f'"{same}" already means something, so choose another name.')

    def _put(self, known: dict[str, Any], named: Any, value: Any) -> None:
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
    for table in (each for each in columns if each not in ("options", *found.records)):
        taken = (*TAKEN["fighter"], *gear) if table == "fighter" else TAKEN["gear"]
        for name, column in columns[table].items():
            if same := names.match(name, taken):
                raise source.fault(column.at, f'every {table} already has "{same}", so choose another name.')
            if names.key(name) == "cost" and (name, column.type) != ("cost", NUMBER):
                raise source.fault(column.at, f'every {table} already has a "cost", which is a number.')
    for heading, others in ("tracks", [*columns["fighter"], *gear]), ("shared", list(columns["options"])):
        for name, track in found.tracks[heading].items():
            takes_over = heading == "tracks" and name not in gear and _starts_from(found, track)
            if name in others and not takes_over:
                what = "a column" if heading == "tracks" else "an option"
                fix = f'Give the track a name of its own, as in "{name}_left = {name}".'
                raise source.fault(track.at, f'"{name}" is already {what}. {fix}')
    for name in found.constants.keys() & columns["options"].keys():
        raise source.fault(found.constants[name].at, f'"{name}" is already an option. Keep only one.')
    for name in found.told.keys() - found.tracks["shared"].keys():
        raise source.fault(found.told[name].at, names.unknown(name, found.tracks["shared"], "shared track"))
    for name, check in found.checks.items():
        if name not in (*columns, "start"):
            raise source.fault(check.at, names.unknown(name, columns, "table"))
    for name in found.grids.keys() & found.defines.keys():
        raise source.fault(found.defines[name].at, f'"{name}" is already a grid, so choose another name.')


def _starts_from(found: Declarations, track: syntax.Entry) -> bool:
    """Whether a track starts from the column of its name, or from one that is worked out from that."""
    columns, named = found.columns["fighter"], [track.value]
    for node in named:
        for each in syntax.walk(node) if isinstance(node, syntax.Expression) else ():
            if isinstance(each, syntax.Name) and (column := columns.get(each.text)):
                if each.text == track.name:
                    return True
                named += [column.formula] if column.formula and column.formula not in named else []
    return False


def _check_lists(found: Declarations) -> None:
    """A table can list the rows of those that are read before it: gear in order, weapons and
    armor, then records.
    """
    known = found.in_order
    for table, columns in found.columns.items():
        for column in columns.values():
            listed = (column.type.member or column.type).table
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
        if column.type.kind not in SINGLE:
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
