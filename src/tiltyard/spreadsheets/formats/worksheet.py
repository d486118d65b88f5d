"""A worksheet of cells, whatever file it came from, and the faults that point into one."""

import datetime
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from tiltyard import names
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.messages import joined
from tiltyard.results import Json

MOST_ROWS = 20_000
MOST_COLUMNS = 200
MOST_CELLS = 1_000_000
MOST_SHOWN = 50
MOST_ROWS_NAMED = 12

Moment = datetime.date | datetime.time | datetime.timedelta
Cell = str | float | bool | Moment
UNSAVED = "#FORMULA!"  # stands for a formula whose value the file does not hold
DECIMAL_COMMA = re.compile(r"\s*[-+]?\d+,\d\d?\s*")
INVISIBLE = re.compile("[\u200b\u2060\ufeff\u00ad]")


@dataclass(frozen=True)
class Line:
    """A row that holds something: its number from 1, and its filled cells by column from 0."""

    number: int
    cells: dict[int, Cell]


@dataclass(frozen=True)
class Worksheet:
    name: str
    """The sheet's name in its workbook; empty for text."""
    lines: Sequence[Line]
    hidden: bool = False
    separator: str = ""
    is_unread: bool = False
    ruled_off: frozenset[int] = frozenset()
    """The rows that Markdown marks as the header of a table."""

    @cached_property
    def has_decimal_commas(self) -> bool:
        """Whether it shows signs of decimal commas, so that 1.500 may mean 1500."""
        typed = (cell for line in self.lines for cell in line.cells.values() if isinstance(cell, str))
        return self.separator == ";" or any(map(DECIMAL_COMMA.fullmatch, typed))


@dataclass(frozen=True)
class SheetFault:
    """What is wrong, and where: a row from 1 and a column's letter, as far as they are known."""

    message: str
    sheet: str = ""
    row: int | None = None
    column: str | None = None
    heading: str = ""
    name: str = ""

    def to_json(self) -> Json:
        return asdict(self)

    def located(self, source: str) -> str:
        place = [
            source,
            self.sheet and f'sheet "{self.sheet}"',
            self.row and f"row {self.row}" + (f" ({self.name[:60]})" if self.name else ""),
            self.column and f"column {self.column}" + (f" ({self.heading[:60]})" if self.heading else ""),
            self.row and self.column and f"cell {self.column}{self.row}",
        ]
        return f"{', '.join(str(part) for part in place if part)}: " + self.message


class SheetError(TiltyardError):
    """Every fault found in a spreadsheet. `faults` has each one's sheet, row and column."""

    def __init__(self, faults: Sequence[SheetFault], source: str, advice: str = "") -> None:
        self.faults, self.source, self.advice = list(faults), source, advice
        super().__init__(joined("\n", [*by_cause(faults, source), *filter(None, [advice])]))

    def __reduce__(self) -> tuple[Any, ...]:
        return SheetError, (self.faults, self.source, self.advice)


def by_cause(faults: Sequence[SheetFault], source: str) -> list[str]:
    """One line for each cause: its first fault, and the other rows that have it."""
    causes: dict[tuple[Any, ...], list[SheetFault]] = {}
    for fault in faults:
        cause = re.sub(r'"[^"]*"+|\d+', "", fault.message) if fault.row else fault.message
        causes.setdefault((fault.sheet, fault.column, cause), []).append(fault)
    lines = [first.located(source) + _other_rows(others) for first, *others in causes.values()]
    more = [f"... and {len(lines) - MOST_SHOWN:,} more causes."] if len(lines) > MOST_SHOWN else []
    return lines[:MOST_SHOWN] + more


def _other_rows(faults: Sequence[SheetFault]) -> str:
    if not faults:
        return ""
    if len(faults) <= MOST_ROWS_NAMED:
        rows = [f"{fault.row}" + (f" ({fault.name[:60]})" if fault.name else "") for fault in faults]
        return f" The same goes for row{'s' * (len(rows) > 1)} {names.listed(rows)}."
    numbers = {fault.row or 0 for fault in faults}
    firsts, lasts = (sorted(n for n in numbers if n + step not in numbers) for step in (-1, 1))
    spans = [
        f"{first}" + (f"-{last}" if last > first else "") for first, last in zip(firsts, lasts, strict=True)
    ]
    listed = ", ".join(spans[:MOST_ROWS_NAMED] + (["..."] if len(spans) > MOST_ROWS_NAMED else []))
    return f" The same goes for {len(faults):,} more rows: {listed}{'.' * (not listed.endswith('.'))}"


def lines_of(rows: Sequence[Sequence[Cell]]) -> list[Line]:
    filled = ({x: cell for x, cell in enumerate(row) if cell != "" and text_of(cell)} for row in rows)
    return [Line(number, cells) for number, cells in enumerate(filled, 1) if cells]


def check_extent(rows: int, columns: int, where: str) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise LimitError(
            f"{where} reaches row {rows:,} and column {letter(columns - 1)}, past the limit of {MOST_ROWS:,} "
            f"rows, {MOST_COLUMNS} columns or {MOST_CELLS:,} cells. Delete any stray cell far from the table."
        )


def letter(column: int) -> str:
    """A column as a spreadsheet names it: 0 is A."""
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def text_of(cell: Cell) -> str:
    """A cell as it shows, without stray spaces."""
    if isinstance(cell, str) and cell.isascii():
        return " ".join(cell.split())
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return " ".join(INVISIBLE.sub("", unicodedata.normalize("NFC", str(cell))).split())
