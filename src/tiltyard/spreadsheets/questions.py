"""The doubts that only the designer can settle, each with its two readings shown on a sample row."""

from dataclasses import replace
from typing import NamedTuple

from tiltyard.messages import joined
from tiltyard.spreadsheets.columns.readings import Doubt, Reading
from tiltyard.spreadsheets.formats.worksheet import SheetFault, text_of
from tiltyard.spreadsheets.in_play import in_words
from tiltyard.spreadsheets.layout.headings import NAME
from tiltyard.spreadsheets.outline import Outline, known_rows
from tiltyard.spreadsheets.values.cells import leading_figure
from tiltyard.spreadsheets.whole_table import read_entries


class Question(NamedTuple):
    doubt: Doubt
    samples: list[str]
    """What each reading makes of one row."""

    @property
    def text(self) -> str:
        first, second = self.doubt.readings
        if first.x != second.x:
            return f'Are the names in the column "{first.heading}", or in "{second.heading}"?'
        return f'Does the column "{first.heading}" hold {first.meaning}, or {second.meaning}?'

    def fault(self) -> SheetFault:
        block, readings, _ = self.doubt
        ways = (
            "  " + each.remedy() + f" {sample}" for each, sample in zip(readings, self.samples, strict=True)
        )
        return block.fault(block.header, readings[0].x, joined("\n", [self.text, *ways]))


def asked(outline: Outline) -> list[Question]:
    """A header that is repeated down a sheet is asked about once."""
    found: dict[str, Question] = {}
    for doubt in outline.doubts:
        question = Question(doubt, [_sample(doubt, each, outline) for each in doubt.readings])
        found.setdefault(question.text, question)
    return list(found.values())


def _sample(doubt: Doubt, reading: Reading, outline: Outline) -> str:
    """The row with the largest figure, on which the readings differ most."""
    block, x, part = doubt.block, doubt.readings[0].x, outline.parts[doubt.block.table]
    rows = [row for row in part.chosen or part.rows if row.block is block and x in row.line.cells]
    row = max(rows, key=lambda row: leading_figure(text_of(row.line.cells[x])) or 0, default=None)
    if row is None:
        return ""
    if reading.column.field == NAME:
        return f'Row {row.line.number} is then "{text_of(row.line.cells.get(reading.x, ""))}".'
    row = replace(row, block=replace(block, columns=block.columns | {x: reading.column}))
    (entry,) = read_entries([row], part.headings, known_rows(outline.game), literal=False)
    return f'"{row.name}" then has {in_words(entry.values, part.headings)}.'
