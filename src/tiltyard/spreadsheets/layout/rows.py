"""Sorting the lines under a table's headers into rows, section titles and remarks."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games.checker import MOST_NAME
from tiltyard.spreadsheets.formats.worksheet import Line, SheetFault, letter, text_of
from tiltyard.spreadsheets.layout import titles
from tiltyard.spreadsheets.layout.blocks import Block
from tiltyard.spreadsheets.layout.headings import NOTE, Headings, table_named, words
from tiltyard.spreadsheets.values import cells, quoting

TOTALS = {"total", "totals", "sum", "average", "mean", "grandtotal", "subtotal"}
MOST_TITLE_WORDS = 3
MOST_REMARKS = 200


@dataclass
class SheetRow:
    """A line that is a row of the table, with what the lines around it say of it."""

    name: str
    block: Block
    line: Line
    section: dict[str, Any]
    """The fields that its section's title gives."""
    remarks: list[str]
    class_remarks: Mapping[Any, list[str]]
    """The remarks on each whole class, of which its own applies."""
    fault: str = ""
    """Why it cannot be read, whatever its figures are."""

    @property
    def cell(self) -> str:
        """The cell of its name, such as A7 or Melee!A7, which no other row shares."""
        sheet = self.block.sheet.name
        return (f"{sheet}!" if sheet else "") + f"{letter(self.block.name_column)}{self.line.number}"


class LineSorter:
    """Reads a table's blocks in order. With `literal`, as for an exported workbook, every line is a row."""

    def __init__(self, headings: Headings, known: cells.KnownRows, literal: bool) -> None:
        self.headings, self.known, self.literal = headings, known, literal
        self.rows: list[SheetRow] = []
        self.faults: list[SheetFault] = []
        self.sections: list[str] = []
        self.skipped: list[SheetFault] = []
        self.warnings: list[SheetFault] = []
        self._section: dict[str, Any] = {}
        self._section_remarks: list[str] = []
        self._last: SheetRow | None = None
        self._by_class: dict[Any, list[str]] = defaultdict(list)

    def read(self, blocks: Sequence[Block]) -> None:
        for index, block in enumerate(blocks):
            if not index or block.sheet is not blocks[index - 1].sheet:
                self._section = self.headings.section(titles.split(block.sheet.name, self.headings)[0]) or {}
                self._section_remarks = []
            self._begin(block, len(blocks) > 1)
            for at, line in enumerate(block.lines):
                self._line(block, line, at)
        for remarks in self._by_class.values():
            del remarks[MOST_REMARKS:]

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
                self.skipped.append(block.fault(line, None, text))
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
            self.faults.append(block.fault(line, min(line.cells), f"{fault} Or add a {class_.name} column."))
        flags = self.headings.section(tail) or {}
        self._section, self._last = {**flags, **(given or {})}, None
        self._section_remarks = [*([tail] if tail and not flags else []), *beside]
        if self._section:
            self.sections.append(text)
        else:
            self.skipped.append(block.fault(line, None, text))
        if class_ and list(self._section) == [class_.name]:  # it may follow its rows, as a footnote does
            self._by_class[self._section[class_.name]] += self._section_remarks
            self._section_remarks = []

    def _has_class(self, block: Block) -> bool:
        class_ = self.headings.class_field
        return any(class_ and column.field == class_.name for column in block.columns.values())

    def _line(self, block: Block, line: Line, at: int) -> None:
        line = line if self.literal else titles.without_repeats(block, line, self.headings)
        texts = map(text_of, line.cells.values())
        name = text_of(line.cells.get(block.name_column, ""))
        if not self.literal and all(re.fullmatch(r"[-=_\u2013\u2014]+", text) for text in texts):
            return  # a rule drawn across the table
        if not self.literal and (
            self._lone(block, line, at) if len(line.cells) == 1 else self._title(block, line)
        ):
            return
        if not self.literal and names.key(name) in TOTALS and not self._is_known(name):
            self.skipped.append(block.fault(line, None, name))
        else:
            self._row(block, line)

    def _is_known(self, name: str) -> bool:
        return names.key(name) in self.known.get(self.headings.table, {})

    def _title(self, block: Block, line: Line) -> bool:
        """Read a line as a section's title, if it is one with no figure beside it."""
        is_named = not titles.is_nothing(text_of(line.cells.get(block.name_column, "-")))
        x = block.name_column if is_named else min(line.cells)
        text = text_of(line.cells[x])
        if x > block.name_column or self._is_known(text) or titles.has_figures(block, line, x, self.headings):
            return False
        if not titles.is_sure(titles.split(text, self.headings)[0], self.headings):
            return False
        remarks, given = [], {}
        for at, cell in line.cells.items():
            column = block.column(at)
            field = self.headings.field_of(column)
            if at == x or titles.is_nothing(text_of(cell)):
                continue
            if field and field.kind not in cells.FIGURES and field.name != NOTE:
                with suppress(TiltyardError):
                    given[field.name] = cells.read_cell(field, cell)
                    continue
            remarks.append((f"{column.heading}: " if column.heading and not field else "") + text_of(cell))
        self._enter(block, line, text, remarks)
        self._section = {**{name: value for name, value in given.items() if value}, **self._section}
        return True

    def _lone(self, block: Block, line: Line, at: int) -> bool:
        """Read a cell that is alone in its row as a title or a remark, if it is one."""
        ((x, cell),) = line.cells.items()
        text = text_of(cell)
        is_name, is_short = x == block.name_column, len(text.split()) <= MOST_TITLE_WORDS
        in_notes = x > block.name_column and block.column(x).field in (None, NOTE)
        tail = titles.split(text, self.headings)[1]
        if not in_notes and ((tail and not self._is_known(text)) or self.headings.section(text) is not None):
            self._enter(block, line, text)
        elif is_name and (self._is_known(text) or quoting.ERROR.fullmatch(text)):
            return False
        elif (
            in_notes
            or not is_short
            or re.match(r"[-+*(#\u2212\u2013\u2020]\D|[-+\u2212\u2013]\d+ |.*[.!]$", text)
        ):
            self._remark(block, line, text, at)
        elif x <= block.name_column and (
            table_named(text) or text.isupper() or re.search(r"[^s]s$|:$|^Shield$", text)
        ):
            self._enter(block, line, text)
        elif is_name and block.table != "fighters":
            fault = "this row has a name but no figures. Fill them in, or end a section's title with a colon."
            self._row(block, line, fault)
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
                self.warnings.append(block.fault(line, None, f"{message} {advice}"))
        else:
            self.skipped.append(block.fault(line, None, text))

    def _row(self, block: Block, line: Line, fault: str = "") -> None:
        name, cell = "", line.cells.get(block.name_column, "")
        try:
            quoting.checked_text(cell)
            name = quoting.read_text(cell)
        except TiltyardError as error:
            fault = str(error)
        if not name.strip():
            fault = fault or "this row has no name. Give it one, or delete the row."
        elif len(name) > MOST_NAME:
            fault = f"a name needs from 1 to {MOST_NAME} characters."
        line = self._with_class_above(block, line)
        self._last = SheetRow(
            name, block, line, self._section, [*self._section_remarks], self._by_class, fault
        )
        self.rows.append(self._last)

    def _with_class_above(self, block: Block, line: Line) -> Line:
        """A class that stands to the left of the names is often written only beside the first of its rows."""
        class_ = self.headings.class_field
        if not class_ or not self._last or self.literal:
            return line
        for x, column in block.columns.items():
            if column.field == class_.name and x < block.name_column and x in self._last.line.cells:
                return Line(line.number, {x: self._last.line.cells[x], **line.cells})
        return line
