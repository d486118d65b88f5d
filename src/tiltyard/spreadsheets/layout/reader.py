"""Reading the lines under a table's headers as rows, section titles and remarks."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from tiltyard import names
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.games.game import MOST_BYTES
from tiltyard.messages import remedy
from tiltyard.spreadsheets.formats.worksheet import Cell, Line, SheetFault, letter, text_of
from tiltyard.spreadsheets.layout import titles
from tiltyard.spreadsheets.layout.blocks import Block
from tiltyard.spreadsheets.layout.entries import Entry, check_size, fault_at
from tiltyard.spreadsheets.layout.headers import IGNORE, NAME, NOTE, Column, Headings, table_named, words
from tiltyard.spreadsheets.values import cells, numbers, quoting

TOTALS = {"total", "totals", "sum", "average", "mean", "grandtotal", "subtotal"}
MOST_TITLE_WORDS = 3
MOST_REMARKS = 200


class Reader:
    """Reads a table's blocks in order. With `literal`, as for our own workbook, every line is a row."""

    def __init__(self, headings: Headings, rows: Mapping[str, Mapping[str, str]], literal: bool) -> None:
        self.headings, self.fields, self.rows, self.literal = headings, headings.fields, rows, literal
        self.entries: dict[str, Entry] = {}
        self.faults: list[SheetFault] = []
        self.sections: list[str] = []
        self.skipped: list[SheetFault] = []
        self.warnings: list[SheetFault] = []
        self._section: dict[str, Any] = {}
        self._section_remarks: list[str] = []
        self._last: Entry | None = None
        self._by_class: dict[Any, list[str]] = defaultdict(list)
        self._units: dict[str, str] = {}
        self._second_fields = {
            name: cells.second_field(each, self.fields) for name, each in self.fields.items()
        }

    def read(self, blocks: Sequence[Block]) -> None:
        check_size(blocks, self.headings)
        for index, block in enumerate(blocks):
            if not index or block.sheet is not blocks[index - 1].sheet:
                self._section = self.headings.section(titles.split(block.sheet.name, self.headings)[0]) or {}
                self._section_remarks = []
            self._check_header(block)
            self._begin(block, len(blocks) > 1)
            for at, line in enumerate(block.lines):
                self._line(block, line, at)
        class_, length = self.headings.class_field, 0
        for entry in self.entries.values():
            entry.remarks += self._by_class.get(entry.values.get(class_.name), []) if class_ else []
            length += sum(map(len, entry.remarks))
            if length > MOST_BYTES or len(entry.remarks) > MOST_REMARKS:
                limit = f"{MOST_REMARKS} for one row, or {MOST_BYTES / 1e6:g} MB in all"
                raise LimitError(f'at "{entry.name}", the notes are past the limit of {limit}.')

    def _fault(self, block: Block, line: Line, x: int | None, message: str) -> None:
        self.faults.append(fault_at(block, line, x, message))

    def _check_header(self, block: Block) -> None:
        seen: dict[tuple[str | None, str], int] = {}
        for x, column in block.columns.items():
            advice = remedy("keep_as_note", heading=column.heading)
            first = seen.setdefault((column.field, column.part), x)
            if first != x and column.field not in (None, NOTE, IGNORE):
                message = f"column {letter(first)} already gives {column.field}. Rename one. " + advice
                self._fault(block, block.header, x, message)
            elif column.unit and column.field and column.field in self.fields:
                try:
                    numbers.check_unit(self.fields[column.field], column.unit)
                except TiltyardError as error:
                    self._fault(block, block.header, x, f"{error} " + advice)
        if not self.literal and not any(column.field in self.fields for column in block.columns.values()):
            guesses = self.headings.guess(block.columns.values())
            ways = (remedy("match_column", heading=each, field=guesses[each]) for each in guesses)
            message = f"no heading is one of the fields: {', '.join(self.fields)}. "
            self._fault(block, block.header, None, message + next(ways, remedy("match_columns")))

    def _begin(self, block: Block, is_one_of_several: bool) -> None:
        self._last = None
        for line in block.titles:
            texts = [text for text in map(text_of, line.cells.values()) if not titles.is_nothing(text)]
            first, *rest = dict.fromkeys(texts or [""])
            text = " ".join([first, *rest])
            title = titles.split(text, self.headings)[0]
            if self.headings.section(title) or (is_one_of_several and self.headings.is_title(title)):
                self._enter(block, line, text)
            elif self.headings.section(titles.split(first, self.headings)[0]):
                self._enter(block, line, first, rest)
            elif text:
                self.skipped.append(fault_at(block, line, None, text))
        heading = block.columns[block.name_column].heading
        title = titles.split(heading, self.headings)[0]
        if self.headings.section(title) or self.headings.is_title(title):
            self._enter(block, block.header, heading)

    def _enter(self, block: Block, line: Line, text: str, beside: Sequence[str] = ()) -> None:
        """Begin a section. The words after and beside its title are notes on its rows."""
        title, tail = titles.split(text, self.headings)
        given, class_ = self.headings.titled(title), self.headings.class_field
        if given is None and class_ and class_.name in self._section and not self._has_class(block):
            fault = names.unknown(title, map(str, class_.choices), class_.name)
            self._fault(block, line, min(line.cells), f"{fault} Or add a {class_.name} column.")
        flags = self.headings.section(tail) or {}
        self._section, self._last = {**flags, **(given or {})}, None
        self._section_remarks = [*[tail] * bool(tail and not flags), *beside]
        if self._section:
            self.sections.append(text)
        else:
            self.skipped.append(fault_at(block, line, None, text))
        if class_ and list(self._section) == [class_.name]:  # it may follow its rows, as a footnote does
            self._by_class[self._section[class_.name]] += self._section_remarks
            self._section_remarks = []

    def _has_class(self, block: Block) -> bool:
        class_ = self.headings.class_field
        return any(class_ and column.field == class_.name for column in block.columns.values())

    def _line(self, block: Block, line: Line, at: int) -> None:
        line = line if self.literal else titles.without_repeats(block, line, self.headings)
        texts = {text_of(cell) for cell in line.cells.values()}
        name = text_of(line.cells.get(block.name_column, ""))
        if not self.literal and all(re.fullmatch(r"[-=_\u2013\u2014]+", text) for text in texts):
            return  # a rule drawn across the table
        if not self.literal and (
            self._lone(block, line, at) if len(line.cells) == 1 else self._title(block, line)
        ):
            return
        if not name:
            self._fault(
                block, line, block.name_column, "this row has no name. Give it one, or delete the row."
            )
        elif not self.literal and names.key(name) in TOTALS and not self._is_known(name):
            self.skipped.append(fault_at(block, line, None, name))
        else:
            self._row(block, line)

    def _is_known(self, name: str) -> bool:
        return names.key(name) in self.rows.get(self.headings.table, {})

    def _title(self, block: Block, line: Line) -> bool:
        """Read a line as a section's title, if it is one with no figure beside it."""
        is_named = not titles.is_nothing(text_of(line.cells.get(block.name_column, "-")))
        x = block.name_column if is_named else min(line.cells)
        text = text_of(line.cells[x])
        if x > block.name_column or self._is_known(text) or titles.has_figures(block, line, x, self.headings):
            return False
        if not titles.is_sure(titles.split(text, self.headings)[0], self.headings):
            return False
        beside, context = Entry(text, block, line), cells.Context(self.fields, self.rows)
        for at, cell in line.cells.items():
            column = block.columns.get(at, Column("", None))
            field = self.headings.field_of(column)
            if field and (field.kind in cells.FIGURES or field.name == NOTE):
                column = Column("", NOTE if field.name == NOTE else None)
            if at != x and not titles.is_nothing(text_of(cell)):
                self._read_cell(beside, at, column, cell, context)
        self._enter(block, line, text, [*filter(None, [beside.values.pop(NOTE, "")]), *beside.remarks])
        self._section = {**{name: value for name, value in beside.values.items() if value}, **self._section}
        return True

    def _lone(self, block: Block, line: Line, at: int) -> bool:
        """Read a cell that is alone in its row as a title or a remark, if it is one."""
        ((x, cell),) = line.cells.items()
        try:
            text = quoting.checked_text(cell)
        except TiltyardError as error:
            self._fault(block, line, x, str(error))
            return True
        is_name, is_short = x == block.name_column, len(text.split()) <= MOST_TITLE_WORDS
        in_notes = x > block.name_column and block.columns.get(x, Column("", None)).field in (None, NOTE)
        tail = titles.split(text, self.headings)[1]
        if not in_notes and ((tail and not self._is_known(text)) or self.headings.section(text) is not None):
            self._enter(block, line, text)
        elif is_name and self._is_known(text):
            return False
        elif (
            in_notes
            or not is_short
            or re.match(r"[-+*(#\u2212\u2013\u2020]\D|[-+\u2212\u2013]\d+ |.*[.!]$", text)
        ):
            self._remark(block, line, text, at)
        elif x <= block.name_column and (
            table_named(text) or text.endswith(":") or text.isupper() or re.search(r"[^s]s$", text)
        ):
            self._enter(block, line, text)
        elif is_name and block.table != "fighters":
            message = (
                "this row has a name but no figures. Fill them in, or end a section's title with a colon."
            )
            self.faults.append(fault_at(block, line, x, message, text))
        else:
            return False
        return True

    def _remark(self, block: Block, line: Line, text: str, at: int) -> None:
        """A remark is about the class that it names, or else the row above. A footer is about neither."""
        said, class_ = words(text[:1000]), self.headings.class_field
        pairs = pairwise(said)
        about = {self.headings.class_named(word) for word, then in pairs if table_named(then) == block.table}
        steps = [b.number - a.number for a, b in zip(block.lines[:1], block.lines[1:2], strict=False)]
        gap = line.number - block.lines[at - 1].number if at else 1
        is_footer = gap > min(steps, default=1) and all(
            len(each.cells) == 1 for each in block.lines[at : at + 9]
        )
        if class_ and self._section.get(class_.name) in about - {None}:
            self._by_class[self._section[class_.name]].append(text)
        elif self._last and not is_footer:
            self._last.remarks.append(text)
            if block.name_column in line.cells and titles.could_be_a_name(text):
                message = f'"{text}" has no figures, so it is kept as a note on "{self._last.name}".'
                advice = "If it is a row, fill them in; if it is a remark, end it with a period."
                self.warnings.append(fault_at(block, line, None, f"{message} {advice}"))
        else:
            self.skipped.append(fault_at(block, line, None, text))

    def _row(self, block: Block, line: Line) -> None:
        entry = Entry("", block, line)
        try:
            quoting.checked_text(line.cells[block.name_column])
            entry.name = quoting.read_text(line.cells[block.name_column])
        except TiltyardError as error:
            self.faults.append(entry.fault(str(error), block.name_column))
        context = cells.Context(self.fields, self.rows, block.sheet.has_decimal_commas)
        for x in sorted({*block.columns, *line.cells} - {block.name_column}):
            column = block.columns.get(x, Column("", None))
            self._read_cell(entry, x, column, line.cells.get(x, ""), context)
        self._settle_second_fields(entry)
        self._inherit(entry)
        first = self.entries.setdefault(names.key(entry.name), entry) if entry.name else entry
        if first is not entry:
            where = f' of sheet "{first.block.sheet.name}"' * (first.block.sheet.name != block.sheet.name)
            message = f'a duplicate name: row {first.line.number}{where} is "{first.name}". Rename one.'
            message += " Case, spaces and punctuation do not count." * (first.name != entry.name)
            self.faults.append(entry.fault(message, block.name_column))
        self._last = entry

    def _inherit(self, entry: Entry) -> None:
        """Take the section's fields, and a class that stands only beside the first of its rows."""
        class_ = self.headings.class_field
        if class_ and self._last and class_.name in self._last.values and not self.literal:
            x = entry.places.get(class_.name, entry.block.name_column)
            if x < entry.block.name_column and x not in entry.line.cells:
                entry.values[class_.name] = self._last.values[class_.name]
        for name, value in self._section.items():
            if entry.values.get(name) is None:
                entry.values[name] = value
        entry.remarks += self._section_remarks

    def _read_cell(self, entry: Entry, x: int, column: Column, cell: Cell, context: cells.Context) -> None:
        try:
            self._cell(entry, x, column, cell, context)
        except TiltyardError as error:
            self.faults.append(entry.fault(str(error), x))
            entry.unreadable.add(column.field or "")

    def _cell(self, entry: Entry, x: int, column: Column, cell: Cell, context: cells.Context) -> None:
        if column.field in (IGNORE, NAME):
            return
        if column.field is None or (column.field == NOTE and NOTE in entry.values):
            self._note(entry, x, column, cell)
            return
        entry.places.setdefault(column.field, x)
        if cell == "":
            return
        reading = cells.read(self.fields[column.field], cell, context)
        if reading.unit and (unit := self._units.setdefault(column.field, reading.unit)) != reading.unit:
            raise TiltyardError(f"this is in {reading.unit}, and a row above is in {unit}. Use one unit.")
        if column.part:
            table = entry.values.setdefault(column.field, {})
            if not isinstance(table, dict):
                raise TiltyardError(f"another column gives the whole of {column.field}. Fill in only one.")
            table.update({column.part: reading.value} if reading.value else {})
            return
        for name, value in {column.field: reading.value, **reading.others}.items():
            if entry.values.get(name) not in (None, value):
                raise TiltyardError(
                    f"another cell of this row gives {name} as {entry.values[name]}. Keep one."
                )
            entry.values[name] = value
            entry.places.setdefault(name, x)
        entry.remarks += filter(None, [reading.remark])
        entry.has_unread_word |= reading.has_unread_word

    def _note(self, entry: Entry, x: int, column: Column, cell: Cell) -> None:
        """Keep a cell that gives no field as a note."""
        text = quoting.checked_text(cell, dates=True)
        if not column.heading and x > max(entry.block.columns) and re.fullmatch(r"[-+]?\d[\d.,dD+-]*", text):
            hint = " If a cell holds a comma, put it in quotes." * (entry.block.sheet.separator == ",")
            raise TiltyardError(f'"{text}" stands under no heading. Give its column one.{hint}')
        if text and not quoting.DASH.fullmatch(text):
            is_labeled = column.heading and column.field != NOTE
            entry.remarks.append(f"{column.heading}: {text}" if is_labeled else text)

    def _settle_second_fields(self, entry: Entry) -> None:
        """Where a cell could say `6+/5+`, a plain `6+` says that there is no second figure."""
        for first, second in self._second_fields.items():
            if second and first in entry.values and second not in entry.places:
                entry.values[second] = None
