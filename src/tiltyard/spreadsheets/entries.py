"""Reading a sheet's rows as entries: the values that each gives, and what could not be read."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tiltyard import names
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.games import phrases
from tiltyard.games.checker import MOST_NAME, MOST_ROWS
from tiltyard.games.game import MOST_BYTES
from tiltyard.messages import remedy
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.formats.worksheet import Cell, SheetFault, text_of
from tiltyard.spreadsheets.layout import titles
from tiltyard.spreadsheets.layout.headings import BRACKETS, IGNORE, NAME, NOTE, Column, Headings, words
from tiltyard.spreadsheets.layout.rows import SheetRow
from tiltyard.spreadsheets.values import cells, compounds, numbers, quoting
from tiltyard.spreadsheets.values.keywords import Keywords

KEYWORD_HEADINGS = {"keyword", "property", "propertie", "trait", "tag", "abilitie", "qualitie", "rule"}
MOST_NOTES = MOST_BYTES // 2


@dataclass
class Entry:
    """What one row of a sheet says."""

    name: str
    row: SheetRow
    values: dict[str, Any] = field(default_factory=dict)
    """None is a field's default."""
    places: dict[str, int] = field(default_factory=dict)
    """The column of each field, blank or not."""
    implied: dict[str, tuple[Any, int]] = field(default_factory=dict)
    """Values that keywords or sentences give, with their columns. A field's own cell counts before these."""
    units: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)
    """The cells of columns that give no field, each after its heading."""
    doubts: list[tuple[str, str]] = field(default_factory=list)
    """What to point out: each a kind in `warnings.DOUBTS`, and its field or subject."""
    faults: list[SheetFault] = field(default_factory=list)
    unreadable: set[str] = field(default_factory=set)
    merged: dict[str, Any] = field(default_factory=dict)
    """Its row as the game would have it."""

    def fail(self, message: str, x: int | None) -> None:
        self.faults.append(self.row.block.fault(self.row.line, x, message, self.name))

    def typed(self, name: str) -> str:
        """The text of the cell that gives a field."""
        return text_of(self.row.line.cells.get(self.places.get(name, -1), ""))

    def imply(self, values: Mapping[str, Any], x: int) -> None:
        """The first column to imply a value counts, but "Full Attack" may repeat "Attack" with more blows."""
        agreed = [name for name, value in values.items() if self.implied.get(name, [None])[0] == value]
        new = {name: (value, x) for name, value in values.items() if name not in agreed}
        self.implied = self.implied | new if len(agreed) > 1 else new | self.implied

    def is_as_typed(self, name: str) -> bool:
        """Whether a field's value is what one cell says, with no conversion and no second column."""
        column = self.row.block.columns.get(self.places.get(name, -1))
        return column is not None and column.target == name

    def set_aside(self, name: str, doubt: str) -> None:
        """Keep a field's cell in the note, in place of a value."""
        self.extras.append(f"{names.words(name).capitalize()}: {self.typed(name)[:200]}")
        self.doubts.append((doubt, name))
        self.values.pop(name, None)
        self.places.pop(name, None)


def read_entries(
    rows: Sequence[SheetRow], headings: Headings, known: cells.Rows, literal: bool
) -> list[Entry]:
    """With `literal`, as for our own workbook, a cell gives its own field and nothing is inferred."""
    _check_size(rows, headings)
    reader = _Reader(headings, known, literal)
    entries = [reader.read(row) for row in rows]
    for each in headings.fields.values():
        _settle_units([entry for entry in entries if each.name in entry.units], each)
    entries = _without_repeats(entries, literal)
    _check_count(len(entries), headings)
    if not literal:
        _shorten_notes(entries)
    return entries


def _check_size(rows: Sequence[SheetRow], headings: Headings) -> None:
    """Refuse what no game file could hold before any of its dice are parsed, which is slow."""
    _check_count(len({names.key(row.name) for row in rows}), headings)
    length = sum(
        len(text_of(row.line.cells.get(x, "")))
        for row in rows
        for x, column in row.block.columns.items()
        if (each := headings.field_of(column)) and each.kind == "dice"
    )
    if length > MOST_BYTES:
        limit = f"{MOST_BYTES / 1e6:g} MB for a game file"
        raise LimitError(f"the dice of these {headings.table} are past the limit of {limit}.")


def _check_count(count: int, headings: Headings) -> None:
    if count > MOST_ROWS:
        fault = f"{count:,} rows of {headings.table} are past the limit of {MOST_ROWS:,} in a game. "
        raise LimitError(fault + remedy("filter_rows"))


class _Reader:
    def __init__(self, headings: Headings, known: cells.Rows, literal: bool) -> None:
        self.headings, self.fields, self.known, self.literal = headings, headings.fields, known, literal
        self.keywords = Keywords(self.fields)
        self.second_fields = {
            name: cells.second_field(each, self.fields) for name, each in self.fields.items()
        }

    def read(self, row: SheetRow) -> Entry:
        entry, block = Entry(row.name, row), row.block
        if row.fault:
            entry.fail(row.fault, block.name_column)
            entry.unreadable.update(self.fields)
            return entry
        context = self.headings.context(self.known, block.sheet)
        for x in sorted({*block.columns, *row.line.cells} - {block.name_column}):
            column = block.columns.get(x, Column("", None))
            try:
                self._cell(entry, x, column, row.line.cells.get(x, ""), context)
            except TiltyardError as error:
                self._refuse(entry, x, column.field or "", str(error))
        if not self.literal:
            self._keywords_in_name(entry)
        for name, parts in entry.values.items():
            if isinstance(parts, dict) and self.fields[name].kind == "dice":
                entry.values[name] = self._joined_dice(entry, name, parts)
        for first, second in self.second_fields.items():
            # Where a cell could say `6+/5+`, a plain `6+` says that there is no second figure.
            if second and first in entry.values and second not in entry.places:
                entry.values[second] = None
        for name, value in (
            {name: value for name, (value, _) in entry.implied.items()} | row.section
        ).items():
            if entry.values.get(name) is None:
                entry.values[name] = value
        class_ = self.headings.class_field
        entry.remarks += row.remarks + row.class_remarks.get(
            entry.values.get(class_.name) if class_ else None, []
        )
        return entry

    def _keywords_in_name(self, entry: Entry) -> None:
        """A datasheet prints a weapon's keywords after its name, as in "Tar sprayer [torrent]"."""
        for listed in BRACKETS.findall(entry.name):
            values, unknown = self.keywords.in_list(listed[1:-1], is_headed=False)
            entry.imply(values, entry.row.block.name_column)
            if values or listed.startswith("["):
                entry.doubts += [("keyword", item) for item in unknown]

    def _refuse(self, entry: Entry, x: int, name: str, message: str) -> None:
        if name in self.fields and not self.fields[name].in_fights and not self.literal:
            entry.places[name] = x
            entry.set_aside(name, "unused")
        else:
            entry.fail(message, x)
            entry.unreadable.add(name)

    def _cell(self, entry: Entry, x: int, column: Column, cell: Cell, context: cells.Context) -> None:
        if column.field in (IGNORE, NAME):
            return
        if column.field is None or (column.field == NOTE and NOTE in entry.values):
            self._note(entry, x, column, text_of(cell), context)
            return
        own = self.fields[column.field]
        entry.places.setdefault(own.name, x)
        if cell == "":
            return
        if column.part:
            self._part(entry, own, column.part, cell, context)
            return
        reading = (cells.read if self.literal else compounds.read)(own, cell, context)
        is_bonus = text_of(cell).startswith("+") and (column.shift < 0 or column.sign < 0)  # as a shield's is
        if type(reading.value) in (int, float) and not is_bonus:
            reading.value = column.sign * reading.value + column.shift
        if own.kind == "text" and reading.value and not self.literal:
            self._imply(entry, x, column, reading.value, context)
            if own.is_class and self.keywords.in_title(reading.value):
                reading.value = re.sub(r"(?i) ?\d*d?\d+(?:\+\d+)?$", "", reading.value)  # "Heavy 2" is heavy
        elif own.kind == "list" and not own.table and not own.record and not self.literal:
            wordy = (each for each in phrases.texts_in(reading.value) if len(each.split()) > 2)
            reading.doubt = "phrase" * any(wordy)
        self._take(entry, x, own, reading)

    def _take(self, entry: Entry, x: int, own: Field, reading: cells.Reading) -> None:
        for name, value in {own.name: reading.value, **reading.others}.items():
            old = entry.values.get(name)
            if old is not None and value is not None and old != value:
                if self.fields[name].kind != "text":
                    raise TiltyardError(f"another cell of this row gives {name} as {old}. Keep one.")
                value = max(old, value, key=len)  # "slashing" after the dice, and "S" in a column
            entry.values[name] = old if value is None else value
            entry.places.setdefault(name, x)
        entry.imply(reading.implied, x)
        entry.units |= {own.name: reading.unit} if reading.unit else {}
        entry.doubts += [(reading.doubt, own.name)] * bool(reading.doubt)
        (entry.extras if reading.implied else entry.remarks).extend(filter(None, [reading.remark]))

    def _part(self, entry: Entry, own: Field, part: str, cell: Cell, context: cells.Context) -> None:
        parts = entry.values.setdefault(own.name, {})
        if not isinstance(parts, dict):
            raise TiltyardError(f"another column gives the whole of {own.name}. Fill in only one.")
        if own.kind == "table":
            value = cells.read_entry(own, cell, context)
        else:
            value = (
                None if titles.is_nothing(text_of(cell)) else numbers.plain_signs(text_of(cell)).strip("dD")
            )
        parts.update({part: value} if value else {})

    def _joined_dice(self, entry: Entry, name: str, parts: Mapping[str, str]) -> Any:
        text = parts.get("count", "") + f"d{parts.get('sides')}" * ("sides" in parts)
        bonus = parts.get("bonus", "0").lstrip("+")
        try:
            text += f"+{bonus}".replace("+-", "-") * (bonus != "0")
            return cells.read_cell(self.fields[name], text.lstrip("+") or "-")
        except TiltyardError as error:
            self._refuse(entry, entry.places[name], name, str(error))
            return None

    def _note(self, entry: Entry, x: int, column: Column, text: str, context: cells.Context) -> None:
        """Keep a cell that gives no field as a note."""
        block = entry.row.block
        is_stray = not column.heading and x > max(block.header.cells, default=x)
        if is_stray and re.fullmatch(r"[-+]?\d[\d.,dD+-]*", text):
            hint = " If a cell holds a comma, put it in quotes." * (block.sheet.separator == ",")
            raise TiltyardError(f'"{text}" stands under no heading. Give its column one.{hint}')
        if not text or quoting.DASH.fullmatch(text):
            return
        if column.heading and column.field != NOTE:
            entry.extras.append(f"{column.heading}: {text}")
        else:
            entry.remarks.append(text)
        if not self.literal:
            self._imply(entry, x, column, text, context)

    def _imply(self, entry: Entry, x: int, column: Column, text: str, context: cells.Context) -> None:
        """Find what a text says of the fields: by keywords, as an attack line, or as hit dice."""
        said, own = set(words(column.heading)), self.headings.field_of(column)
        doubts: list[tuple[str, str]] = []
        if (own and own.name != NOTE) or said & {"type", "category", "class", "group"}:
            values = self.keywords.in_title(text)
        elif self.headings.table == "fighters" and (values := compounds.attack_line(text, context)):
            doubts = [("attack line", "")]
        elif said in ({"hd"}, {"hit", "dice"}) and (found := compounds.hit_points(text)):
            values = {name: found.value for role, name in context.roles.items() if role == "hit points"}
            doubts = [(found.doubt, name) for name in values if found.doubt]
        else:
            is_headed, block = bool(said & KEYWORD_HEADINGS), entry.row.block
            given = [each.field or "" for at, each in block.columns.items() if at in entry.row.line.cells]
            values, unknown = self.keywords.in_list(text, is_headed=is_headed, given=given)
            if values or (is_headed and block.table != "fighters"):
                entry.doubts += [("keyword", item) for item in unknown]
        has_column = {each.field for each in entry.row.block.columns.values()}
        if values.keys() - has_column - entry.implied.keys():
            entry.doubts += doubts
        entry.imply(values, x)


def _settle_units(entries: Sequence[Entry], own: Field) -> None:
    """Bring one field's figures to one unit: coins by their rates, and otherwise the commonest."""
    units = Counter(entry.units[own.name] for entry in entries)
    if len(units) < 2:
        return
    usual = "gold" if "gold" in units else units.most_common(1)[0][0]
    for entry in entries:
        unit, value = entry.units[own.name], entry.values.get(own.name)
        if unit == usual or value is None:
            continue
        if own.kind == "number" and {unit, usual} <= numbers.COINS.keys():
            entry.values[own.name] = value * numbers.COINS[unit] / numbers.COINS[usual]
            entry.doubts.append(("coins", usual))
        elif own.in_fights:
            entry.fail(
                f"this is in {unit}, and other rows are in {usual}. Use one unit.", entry.places[own.name]
            )
        else:
            entry.set_aside(own.name, "unused")


def _without_repeats(entries: Iterable[Entry], literal: bool) -> list[Entry]:
    """Rows of one name merge if they agree. One that differs is kept under a numbered name."""
    entries = list(entries)
    taken = {names.key(entry.name) for entry in entries}
    kept: list[Entry] = []
    namesakes: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        group = {} if entry.faults else namesakes[names.key(entry.name)]
        figures = repr(sorted((k, v) for k, v in entry.values.items() if k != NOTE and v is not None))
        first = next(iter(group.values()), None)
        if first and literal:
            message = f'a duplicate name: row {first.row.line.number} is "{first.name}". Rename one.'
            entry.fail(message, entry.row.block.name_column)
        elif first and (figures in group or _continues(entry, first)):
            _absorb(group.get(figures, first), entry)
            continue
        elif first:
            number = len(group) + 1
            while names.key(name := f"{first.name[: MOST_NAME - 10]} ({number})") in taken:
                number += 1
            entry.name = name
            taken.add(names.key(name))
            entry.doubts.append(("renamed", ""))
        group[figures] = entry
        kept.append(entry)
    return kept


def _continues(entry: Entry, first: Entry) -> bool:
    """Whether a second table gives more fields of the same row."""
    shared = entry.values.keys() & first.values.keys()
    return entry.row.block is not first.row.block and all(entry.values[k] == first.values[k] for k in shared)


def _absorb(first: Entry, repeat: Entry) -> None:
    if repeat.row.block is not first.row.block:
        first.extras += repeat.extras
    first.remarks += [
        note for note in [repeat.values.get(NOTE), *repeat.remarks] if note and len(first.remarks) < 9
    ]
    first.values = repeat.values | first.values
    first.doubts.append(("merged", ""))


def _shorten_notes(entries: Sequence[Entry]) -> None:
    """A catalog's descriptions must not keep its figures out of a game file, or out of a workbook's cell."""
    notes = [[entry.values.get(NOTE) or "", *entry.remarks, *entry.extras] for entry in entries]
    sizes = [sum(len(part.encode()) + 2 for part in note) for note in notes]
    most = quoting.MOST_CHARACTERS // 2
    if sum(sizes) > MOST_NOTES:
        most = min(most, MOST_NOTES // len(entries))
    for entry, note, size in zip(entries, notes, sizes, strict=True):
        if size > most:
            text = "; ".join(filter(None, note)).encode()[:most].decode(errors="ignore")
            entry.values.pop(NOTE, None)
            entry.places.pop(NOTE, None)
            entry.remarks, entry.extras = [], [f"{text}..."]
            entry.doubts.append(("shortened", ""))
