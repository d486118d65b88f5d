"""One row of a sheet as it was read, and the limits on how many a game can hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tiltyard.errors import LimitError
from tiltyard.games.checker import MOST_ROWS
from tiltyard.games.game import MOST_BYTES
from tiltyard.spreadsheets.formats.worksheet import Line, SheetFault, letter, text_of
from tiltyard.spreadsheets.layout.blocks import Block
from tiltyard.spreadsheets.layout.headers import Headings


@dataclass
class Entry:
    """One row of a sheet."""

    name: str
    block: Block
    line: Line
    values: dict[str, Any] = field(default_factory=dict)
    """None is a field's default."""
    places: dict[str, int] = field(default_factory=dict)
    """The column of each field, blank or not."""
    remarks: list[str] = field(default_factory=list)
    unreadable: set[str] = field(default_factory=set)
    has_unread_word: bool = False

    def fault(self, message: str, x: int | None) -> SheetFault:
        return fault_at(self.block, self.line, x, message, self.name)


def fault_at(block: Block, line: Line, x: int | None, message: str, name: str = "") -> SheetFault:
    heading = block.columns[x].heading if x in block.columns else ""
    return SheetFault(message, block.sheet.name, line.number, None if x is None else letter(x), heading, name)


def check_size(blocks: Sequence[Block], headings: Headings) -> None:
    """Refuse what no game file could hold before any of its dice are parsed, which is slow."""
    rows = sum(len(line.cells) > 1 for block in blocks for line in block.lines)
    if rows > MOST_ROWS:
        raise LimitError(f"{rows:,} rows of {headings.table} are past the limit of {MOST_ROWS:,}.")
    length = sum(
        len(text_of(line.cells.get(x, "")))
        for block in blocks
        for x, column in block.columns.items()
        if (each := headings.field_of(column)) and each.kind == "dice"
        for line in block.lines
    )
    if length > MOST_BYTES:
        limit = f"{MOST_BYTES / 1e6:g} MB for a game file"
        raise LimitError(f"the dice of these {headings.table} are past the limit of {limit}.")
