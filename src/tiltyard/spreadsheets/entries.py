"""Reading one row of a sheet as an entry: the values that it gives, and what could not be read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tiltyard import dice, names
from tiltyard.errors import TiltyardError
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets import notes
from tiltyard.spreadsheets.columns.readings import parts_of
from tiltyard.spreadsheets.formats.worksheet import Cell, SheetFault, text_of
from tiltyard.spreadsheets.layout import titles
from tiltyard.spreadsheets.layout.blocks import FIGURE
from tiltyard.spreadsheets.layout.headings import (
    BRACKETS,
    IGNORE,
    NAME,
    NOTE,
    SCORE,
    Column,
    Headings,
    Match,
    words,
)
from tiltyard.spreadsheets.layout.rows import SheetRow
from tiltyard.spreadsheets.values import cells, compounds, numbers, quoting
from tiltyard.spreadsheets.values.keywords import Keywords

QUALIFIED = re.compile(r"(?i)(\w+(?: and \w+)?)( (?:from|that|except|unless|while|if|by|made) .*| ?\(.*|)")
HIT_DICE_WORDS = {"hd", "hp", "hit", "dice", "point", "roll", "formula"}


@dataclass
class Entry:
    """What one row of a sheet says."""

    name: str
    row: SheetRow
    values: dict[str, Any] = field(default_factory=dict)
    """None is a field's default."""
    places: dict[str, int] = field(default_factory=dict)
    """The column of each field, blank or not."""
    texts: list[notes.Text] = field(default_factory=list)
    """Its words, which may hold keywords or an attack line."""
    implied: dict[str, int] = field(default_factory=dict)
    """The fields that its words gave, each with its column."""
    unused: list[notes.Unused] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)
    """The cells of columns that give no field, each after its heading."""
    cautions: list[tuple[str, str]] = field(default_factory=list)
    """What to point out: each a kind in `warnings.CAUTIONS`, and its field or subject."""
    faults: list[SheetFault] = field(default_factory=list)
    unreadable: set[str] = field(default_factory=set)
    merged: dict[str, Any] = field(default_factory=dict)
    """Its row as the game would have it."""

    def fail(self, message: str, x: int | None) -> None:
        self.faults.append(self.row.block.fault(self.row.line, x, message, self.name))

    def typed(self, name: str) -> str:
        """The text of the cell that gives a field."""
        return text_of(self.row.line.cells.get(self.places.get(name, -1), ""))

    def is_as_typed(self, name: str) -> bool:
        """Whether a field's value is what one cell says, with no conversion and no second column."""
        column = self.row.block.columns.get(self.places.get(name, -1))
        return column is not None and column.target == name

    def set_aside(self, name: str, caution: str) -> None:
        """Keep a field's cell in the note, in place of a value."""
        self.extras.append(f"{names.words(name).capitalize()}: {self.typed(name)[:200]}")
        self.cautions.append((caution, name))
        self.values.pop(name, None)
        self.places.pop(name, None)


class RowReader:
    """Reads the rows of one table as entries. `known` has the names that a cell may refer to."""

    def __init__(self, headings: Headings, known: cells.KnownRows, literal: bool) -> None:
        self.headings, self.fields, self.known, self.literal = headings, headings.fields, known, literal
        self.keywords = Keywords(self.fields)
        self.parts = {name: parts_of(each, self.fields) for name, each in self.fields.items()}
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
            column, cell = block.column(x), row.line.cells.get(x, "")
            try:
                self._cell(entry, x, column, cell, context)
            except TiltyardError as error:
                if (
                    column.field
                    and not self.literal
                    and notes.holds_attack(column.heading, str(cell), context)
                ):
                    self._note(entry, x, column, cell, context)
                else:
                    self._refuse(entry, x, column.field or "", str(error))
        for name, parts in entry.values.items():
            if isinstance(parts, dict) and self.fields[name].kind == "dice":
                entry.values[name] = self._joined_dice(entry, name, parts)
            elif isinstance(parts, dict) and self.fields[name].kind == "list":
                entry.values[name] = [each for listed in parts.values() for each in listed]
        for first, second in self.second_fields.items():
            # Where a cell could say `6+/5+`, a plain `6+` says that there is no second figure.
            if second and first in entry.values and second not in entry.places:
                entry.values[second] = None
        if not self.literal:
            self._read_words(entry, context)
        entry.values |= {
            name: value
            for name, value in row.section.items()
            if entry.values.get(name) is None or name in entry.implied
        }
        self._take_parts_off(entry)
        class_ = self.headings.class_field
        entry.remarks += row.remarks + row.class_remarks.get(
            entry.values.get(class_.name) if class_ else None, []
        )
        return entry

    def _read_words(self, entry: Entry, context: cells.Context) -> None:
        """Set the fields that the row's words give, unless a cell of their own does."""
        at = entry.row.block.name_column
        # A datasheet prints a weapon's keywords after its name, as in "Tar sprayer [torrent]".
        listed = [each if each[0] == "[" else each[1:-1] for each in BRACKETS.findall(entry.name)]
        texts = entry.texts + [notes.Text(at, "", each) for each in [*listed, *entry.row.remarks]]
        given = {name: value for name, value in entry.values.items() if value is not None}
        try:
            found = notes.NoteReader(texts, given, self.keywords, context)
        except TiltyardError as error:  # dice that are past a limit
            entry.fail(str(error), None)
            return
        for name, (value, x) in found.values.items():
            if name not in given and (value is not None or name not in entry.places):
                entry.values[name], entry.implied[name] = value, x
        entry.unused += [
            each for each in found.unused if not entry.row.block.column(each.source.x).is_explained
        ]

    def _take_parts_off(self, entry: Entry) -> None:
        """Take off a printed total the fields that the game adds by itself, such as Strength from damage."""
        totals = [(each.field or "", each.less) for each in entry.row.block.columns.values() if each.less]
        totals += [
            (name, part) for name in entry.implied for part in self.parts[name] if part in entry.places
        ]
        for name, part in dict.fromkeys(totals):
            total, less = entry.values.get(name), entry.values.get(part)
            if isinstance(total, int) and less:
                entry.values[name] = total - less
            elif isinstance(total, str) and less:
                rolled = re.sub(r"[-+]\d+$", "", total)
                bonus = total[len(rolled) :]
                entry.values[name] = str(dice.parse(f"{rolled}{int(bonus or 0) - less:+}".removesuffix("+0")))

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
            self._note(entry, x, column, cell, context)
            return
        own = self.fields[column.field]
        entry.places.setdefault(own.name, x)
        if cell == "":
            return
        if cell == "*" and own.default is None and not (own.required or self.literal):
            entry.set_aside(own.name, "footnote")
            return
        if column.part and column.part != SCORE:
            self._part(entry, own, column.part, numbers.without_point(cell), context)
            return
        reading = (cells.read if self.literal else compounds.read)(own, cell, context)
        if type(reading.value) in (int, float):
            reading.value = _converted(reading.value, text_of(cell), column, own)
        if reading.value and not self.literal:
            self._read_words_in(entry, x, own, reading)
        if reading.remark and reading.caution in ("", "unread word"):
            entry.texts.append(notes.Text(x, column.heading, reading.remark))
        self._take(entry, x, own, reading)

    def _read_words_in(self, entry: Entry, x: int, own: Field, reading: cells.Reading) -> None:
        """Find the keywords in a note, a class or a type, and the conditions in a list of kinds."""
        heading, cell = entry.row.block.columns[x].heading, str(entry.row.line.cells[x])
        if own.kind == "list" and isinstance(reading.value, list) and not (own.table or own.record):
            reading.value = [one for each in reading.value for one in self._unqualified(entry, x, each)]
        elif own.kind == "text" and (own.is_class or own.name == NOTE):
            entry.texts.append(notes.Text(x, heading, cell, is_notes=own.name == NOTE))
            if own.is_class and self.keywords.read(reading.value, {}):
                reading.value = re.sub(r"(?i) ?\d*d?\d+(?:\+\d+)?$", "", reading.value)  # "Heavy 2" is heavy
        elif own.kind == "text" and "type" in words(heading):
            reading.others |= self.keywords.in_class(reading.value)

    def _unqualified(self, entry: Entry, x: int, item: Any) -> list[Any]:
        """The kinds in "piercing and slashing from arrows". Their condition is listed as not used."""
        if not isinstance(item, str) or not (found := QUALIFIED.fullmatch(item)):
            return [item]
        if found[2]:
            source = notes.Text(x, entry.row.block.columns[x].heading, item)
            entry.unused.append(notes.Unused(source, "", item, notes.Weight.FIGURE, is_partly_read=True))
            entry.extras.append(f"{source.heading}: {item}")
        return found[1].split(" and ")

    def _take(self, entry: Entry, x: int, own: Field, reading: cells.Reading) -> None:
        for name, value in {own.name: reading.value, **reading.others}.items():
            old = entry.values.get(name)
            if old is not None and value is not None and old != value:
                if self.fields[name].kind != "text":
                    raise TiltyardError(f"another cell of this row gives {name} as {old}. Keep one.")
                value = max(old, value, key=len)  # "slashing" after the dice, and "S" in a column
            entry.values[name] = old if value is None else value
            entry.places.setdefault(name, x)
        entry.units |= {own.name: reading.unit} if reading.unit else {}
        if reading.caution:
            entry.cautions.append((reading.caution, own.name))
        entry.remarks.extend(filter(None, [reading.remark]))

    def _part(self, entry: Entry, own: Field, part: str, cell: Cell, context: cells.Context) -> None:
        parts = entry.values.setdefault(own.name, {})
        if not isinstance(parts, dict):
            raise TiltyardError(f"another column gives the whole of {own.name}. Fill in only one.")
        if own.kind in ("table", "list"):
            value = cells.read_entry(own, cell, context)
        else:
            value = (
                None if titles.is_nothing(text_of(cell)) else numbers.plain_signs(text_of(cell)).strip("dD")
            )
        parts.update({} if value is None else {part: value})

    def _joined_dice(self, entry: Entry, name: str, parts: Mapping[str, str]) -> Any:
        count, sides = parts.get("count", ""), parts.get("sides")
        text = count + (f"d{sides}" if sides else "")
        if "0" in (count, sides) or sides == "1":
            text = "0" if sides == "0" else count or "1"
        bonus = parts.get("bonus", "0").lstrip("+")
        try:
            text += f"+{bonus}".replace("+-", "-") * (bonus != "0")
            return cells.read_cell(self.fields[name], text.lstrip("+") or "-")
        except TiltyardError as error:
            self._refuse(entry, entry.places[name], name, str(error))
            return None

    def _note(self, entry: Entry, x: int, column: Column, cell: Cell, context: cells.Context) -> None:
        """Keep a cell that gives no field as a note."""
        block, text = entry.row.block, text_of(cell)
        is_stray = not column.heading and x > max(block.header.cells, default=x)
        if is_stray and re.fullmatch(r"[-+]?\d[\d.,dD+-]*", text):
            hint = " If a cell holds a comma, put it in quotes." if block.sheet.separator == "," else ""
            raise TiltyardError(f'"{text}" stands under no heading. Give its column one.{hint}')
        if not text or quoting.DASH.fullmatch(text):
            return
        if column.heading and column.field != NOTE:
            entry.extras.append(f"{column.heading}: {text}")
        else:
            entry.remarks.append(text)
        said, hit_points = set(words(column.heading)), context.roles.get("hit points")
        if (
            hit_points
            and said <= HIT_DICE_WORDS
            and (said & {"hd", "hp"} or said > {"hit"})
            and said != {"hit", "roll"}
        ):
            found = compounds.hit_points(text)
            if found and hit_points not in {each.field for each in block.columns.values()}:
                self._take(entry, x, self.fields[hit_points], found)
        elif column.match != Match.CHOSEN or not FIGURE.fullmatch(text):
            is_notes = not said or column.field == NOTE or not said.isdisjoint(notes.NOTES_HEADINGS)
            entry.texts.append(
                notes.Text(x, column.heading, cell if isinstance(cell, str) else text, is_notes)
            )


def _converted(figure: float, text: str, column: Column, own: Field) -> float:
    """A figure as its field has it. A shield's +2 or 2 among totals is a bonus already."""
    if column.part == SCORE:
        return figure if re.search(r"^[-+]|\(", text) else (figure - 10) // 2
    is_small = column.sign > 0 and -column.shift == own.total_includes and figure < -column.shift / 2
    if is_small or (text.startswith("+") and (column.shift < 0 or column.sign < 0)):
        return figure
    figure = column.sign * figure + column.shift
    # A rating of 6 or more still misses on a 1.
    return max(figure, int(own.least)) if column.sign < 0 and own.least is not None else figure
