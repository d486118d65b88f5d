"""Collecting a workbook's cells, within the limits on its size."""

from collections import defaultdict
from collections.abc import Sequence

from tiltyard import names
from tiltyard.errors import LimitError
from tiltyard.spreadsheets.formats.worksheet import MOST_CELLS, Cell, Line, Worksheet, check_extent, text_of

MOST_SHEETS = 200
MOST_CHARACTERS = 10_000_000


class SizeCounter:
    """Counts a workbook's sheets, cells and characters against the limits. `only` names sheets to read."""

    def __init__(self, source: str, only: Sequence[str] = ()) -> None:
        self.source, self.only = source, only
        self.sheets = self.cells = self.characters = 0

    def count(self, *, sheets: int = 0, cells: int = 0, characters: int = 0) -> None:
        self.sheets += sheets
        self.cells += cells
        self.characters += characters
        if self.sheets > MOST_SHEETS or self.cells > MOST_CELLS or self.characters > MOST_CHARACTERS:
            raise LimitError(
                f"{self.source} is past the limit of {MOST_SHEETS} sheets, {MOST_CELLS:,} cells or "
                f"{MOST_CHARACTERS:,} characters. Copy the table to a workbook of its own."
            )


class SheetBuilder:
    """The cells of one sheet, as they are found. Rows and columns count from 0."""

    def __init__(self, name: str, counter: SizeCounter, *, hidden: bool = False) -> None:
        counter.count(sheets=1)
        self.name, self.counter, self.hidden = name, counter, hidden
        self.is_unread = bool(counter.only) and names.match(name, counter.only) is None
        self.height = self.width = 0
        self.rows: dict[int, dict[int, Cell]] = defaultdict(dict)
        self.merges: list[tuple[int, int, int]] = []  # top, bottom and left

    def reach(self, y: int, x: int) -> None:
        """Extend the sheet to a cell, unless that is past a limit."""
        if y >= self.height or x >= self.width:
            height, width = max(self.height, y + 1), max(self.width, x + 1)
            check_extent(height, width, f'{self.counter.source}, sheet "{self.name}"')
            self.counter.count(cells=height * width - self.height * self.width)
            self.height, self.width = height, width

    def put(self, y: int, x: int, cell: Cell) -> None:
        if cell != "" and text_of(cell):
            self.rows[y].setdefault(x, cell)

    def build(self) -> Worksheet:
        """A cell that is merged downward stands for each of its rows."""
        for top, bottom, x in self.merges:
            below = range(top + 1, min(bottom + 1, self.height))
            self.counter.count(characters=len(below))
            if (cell := self.rows[top].get(x)) is not None:
                self.counter.count(characters=len(below) * len(str(cell)))
                for y in filter(self.rows.get, below):
                    self.put(y, x, cell)
        lines = [Line(y + 1, dict(sorted(row.items()))) for y, row in sorted(self.rows.items()) if row]
        return Worksheet(self.name, lines, self.hidden, is_unread=self.is_unread)
