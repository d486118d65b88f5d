"""What written rules declare, sorted by kind: columns, tracks, formulas, blocks and defines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tiltyard import dice, names
from tiltyard.errors import TiltyardError
from tiltyard.language.limits import MOST_COLUMNS, MOST_DEPTH
from tiltyard.language.program import FLAG, NUMBER, Type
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
TAKEN = {"fighter": ("name", "note", "start", "options"), **dict.fromkeys(GEAR, ("name", "note", "bare"))}


class Column(NamedTuple):
    """Or an option."""

    at: int
    type: Type
    default: Any
    about: str


@dataclass
class Declarations:
    source: Source
    columns: dict[str, dict[str, Column]] = field(default_factory=lambda: {"fighter": {}, "options": {}})
    tracks: dict[str, dict[str, syntax.Entry]] = field(default_factory=lambda: {"tracks": {}, "shared": {}})
    formulas: dict[str, syntax.Formula] = field(default_factory=dict)
    outs: list[syntax.Formula] = field(default_factory=list)
    blocks: dict[str, syntax.Block] = field(default_factory=dict)
    defines: dict[str, syntax.Define] = field(default_factory=dict)

    @property
    def with_lines(self) -> list[syntax.Block | syntax.Define]:
        return [*self.blocks.values(), *self.defines.values()]

    def add(self, declared: syntax.Declaration) -> None:
        match declared:
            case syntax.Heading(name=name) if name in TABLES:
                columns = self.columns.setdefault(name, {})
                for entry in declared.entries:
                    self._put(columns, entry, _column(self.source, entry))
            case syntax.Heading():
                for entry in declared.entries:
                    self._put(self.tracks[declared.name], entry, entry)
            case syntax.Formula(name="out"):
                self.outs.append(declared)
            case syntax.Formula():
                self._put(self.formulas, declared, declared)
            case syntax.Block():
                self._put(self.blocks, declared, declared)
            case syntax.Define():
                self._put(self.defines, declared, declared)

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
    _check_complete(found)
    _check_defines(found)
    return found


def _column(source: Source, entry: syntax.Entry) -> Column:
    if bound := entry.least or entry.most:
        raise source.fault(bound.at, "only a track has bounds, since only a track changes in a fight.")
    value = entry.value
    if isinstance(value, tuple):
        if len(set(map(names.key, value))) < len(value):
            raise source.fault(entry.at, "two of these words differ only in case or punctuation.")
        return Column(entry.at, Type("word", value), value[0], entry.about)
    if isinstance(value, syntax.Constant):
        kinds = {bool: FLAG, int: NUMBER, str: Type("word")}
        return Column(entry.at, kinds[type(value.value)], value.value, entry.about)
    parts = list(syntax.walk(value))
    if any(isinstance(each, syntax.Name) for each in parts) or not any(
        isinstance(each, syntax.Dice) for each in parts
    ):
        raise source.fault(
            syntax.start_of(value),
            'a default is a whole number, yes or no, dice such as 1d6+1, a "word" in quotes, '
            'or one of "this", "that".',
        )
    try:
        return Column(entry.at, Type("dice"), dice.parse(entry.written).text, entry.about)
    except TiltyardError as error:
        raise source.fault(syntax.start_of(value), str(error)) from None


def _check_names(found: Declarations) -> None:
    source, columns = found.source, found.columns
    gear = [each for each in GEAR if each in columns]
    for table, taken in {**TAKEN, "fighter": (*TAKEN["fighter"], *gear)}.items():
        for name, column in columns.get(table, {}).items():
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


def _check_complete(found: Declarations) -> None:
    source, blocks = found.source, found.blocks
    if "turn" in blocks and "exchange" in blocks:
        later = max(blocks["turn"].at, blocks["exchange"].at)
        raise source.fault(later, 'the rules can have "turn:" or "exchange:", but not both.')
    missing = [
        (not found.tracks["tracks"], '"tracks:", for what changes about a fighter, such as "hp = 10"'),
        (
            "health" not in found.formulas and not found.outs,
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
