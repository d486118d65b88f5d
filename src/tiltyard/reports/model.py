"""A report: one sentence that answers the question, then tables and remarks. Renderers read only this."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

Tone = Literal["good", "bad", "warning"]
MOST_APART = 3  # outcomes that are read one by one, and not as a shape
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Figure:
    """A cell whose text is for people, and whose value is for spreadsheets and charts."""

    value: int | float | str | None = None
    text: str = ""
    is_chance: bool = False
    tone: Tone | None = None
    shade: tuple[str, str] | None = None
    """Filled in for the page, in a heat map: the colors of its square and of its text."""


Cell = Figure | str | int | float | None


@dataclass(frozen=True)
class Chart:
    """How to draw a table. Its first column runs along the chart or down a heat map; others are series."""

    kind: Literal["bars", "lines", "heat"]
    measure: str
    """What the values are."""
    columns: Sequence[int] | None = None
    """The columns to draw; by default all but the first."""
    across: str = ""
    """What the columns are, as a legend's or a heat map's title."""
    middle: float | None = None
    """A value that is even, such as a score of 0.5: a heat map's colors part there."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    """Empty for a list of captions and values."""
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    chart: Chart | None = None
    brief: Sequence[Sequence[Cell]] | None = None
    """Fewer rows that sum up a long table, for a screen. Files and charts get them all."""
    drawing: dict[str, Any] | None = None
    """Filled in for the page: its chart, as Vega-Lite."""
    full_bar: float | None = None
    """Filled in for the page, if it has bars: `longest_bar`."""
    kind: Literal["table"] = "table"

    def __post_init__(self) -> None:
        if any(len(row) < max(1, len(self.columns)) for row in [*self.rows, *(self.brief or [])]):
            raise ValueError("each row needs a cell for each column")
        if not all(0 <= column < len(self.columns) for column in self.drawn):
            raise ValueError("a chart can draw only its table's columns")

    @property
    def shown(self) -> Sequence[Sequence[Cell]]:
        return self.rows if self.brief is None else self.brief

    @property
    def drawn(self) -> Sequence[int]:
        """The columns that its chart draws."""
        return (self.chart.columns or range(1, len(self.columns))) if self.chart else ()

    def longest_bar(self) -> float:
        """The value of a bar of full length: 100% for chances, except in the shape of a distribution."""
        cells = [row[each] for row in self.shown for each in self.drawn if number_of(row[each]) is not None]
        is_histogram = len(self.rows) > MOST_APART and all(number_of(row[0]) is not None for row in self.rows)
        is_chance = all(isinstance(cell, Figure) and cell.is_chance for cell in cells)
        if is_chance and not (is_histogram and self.chart and self.chart.kind == "bars"):
            return 1
        return max((abs(number_of(cell) or 0) for cell in cells), default=0) or 1

    def is_numeric(self, column: int) -> bool:
        cells = [row[column] for row in self.shown if value_of(row[column]) not in (None, "")]
        return column > 0 and bool(self.columns) and all(number_of(cell) is not None for cell in cells)


@dataclass(frozen=True)
class Remarks:
    """Lines of prose, under a title if there is one. Leading spaces indent a line."""

    title: str
    lines: Sequence[str]
    tone: Tone | None = None
    kind: Literal["remarks"] = "remarks"


@dataclass(frozen=True)
class Report:
    title: str
    """Names a page or a file; the terminal leaves it out."""
    headline: str
    blocks: Sequence[Table | Remarks] = ()
    basis: str = ""
    """Whether the figures are exact, cut off or sampled, and under what settings."""
    lead: tuple[str, str] | None = None
    """Filled in for the page: the one figure that answers the question, and its caption."""

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]


def text_of(cell: Cell) -> str:
    if isinstance(cell, Figure):
        return cell.text
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else f"{cell:.10g}" if isinstance(cell, float) else str(cell)


def value_of(cell: Cell) -> float | str | None:
    return cell.value if isinstance(cell, Figure) else text_of(cell) if isinstance(cell, bool) else cell


def number_of(cell: Cell) -> float | None:
    value = value_of(cell)
    return None if isinstance(value, str) else value


def inert(text: str) -> str:
    """Text without the control characters that could move the cursor or recolor the screen."""
    return CONTROLS.sub("?", text)
