"""Reports as JSON for the page to draw, and back again for it to download."""

import json
import math
import re
from typing import Any, Literal, Self

import pydantic

from tiltyard.errors import LimitError
from tiltyard.games.game import Game
from tiltyard.reports import model, report_of
from tiltyard.reports.shades import Shades
from tiltyard.results import Result
from tiltyard.web.shapes import Shape

MOST_SQUARES = 10_000  # of the heat maps in one picture
# The page has its own controls for what these tell a terminal's user to type.
PAGE_WORDS = {
    r"^this game": "This game",
    r"Simulate it instead:\s+tiltyard battle .*": "Simulate it under Battle instead.",
    r'add --map "[^"]*"': "choose that under Columns",
    r', or name one with --map "[^"]*"': "",
}


class Cell(Shape):
    text: str
    value: int | float | str | None = None
    is_chance: bool = False
    tone: model.Tone | None = None
    shade: tuple[str, str] | None = None
    """In a heat map: the colors of its square and of its text."""


class Chart(Shape):
    kind: Literal["bars", "lines", "heat"]
    measure: str
    columns: list[int] = pydantic.Field(min_length=1)
    across: str = ""
    middle: float | None = None


class Table(Shape):
    kind: Literal["table"]
    title: str
    columns: list[str]
    rows: list[list[Cell]]
    note: str = ""
    chart: Chart | None = None
    brief: list[list[Cell]] | None = None
    """Fewer rows that sum up a long table."""

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if any(len(row) < max(1, len(self.columns)) for row in [*self.rows, *(self.brief or [])]):
            raise ValueError("each row needs a cell for each column")
        if self.chart and not all(0 <= column < len(self.columns) for column in self.chart.columns):
            raise ValueError("a chart can draw only its table's columns")
        return self


class Remarks(Shape):
    kind: Literal["remarks"]
    title: str
    lines: list[str]
    tone: model.Tone | None = None


class Report(Shape):
    title: str
    headline: str
    blocks: list[Table | Remarks]
    basis: str = ""


class Answer(Shape):
    report: Report
    figures: dict[str, Any]
    """What the command of the same name prints with --json."""
    game: str | None = None
    """The game file that a tuning or an import proposes."""


def answer_of(result: Result) -> Answer:
    report, proposed = report_of(result), getattr(result, "game", None)
    blocks = [_table(each) if isinstance(each, model.Table) else _remarks(each) for each in report.blocks]
    headline = in_page_words(report.headline)
    return Answer(
        report=Report(title=report.title, headline=headline, blocks=blocks, basis=report.basis),
        figures=json.loads(json.dumps(result.to_json())),
        game=proposed.to_toml() if isinstance(proposed, Game) else None,
    )


def in_page_words(text: str) -> str:
    for pattern, words in PAGE_WORDS.items():
        text = re.sub(pattern, words, text)
    return text


def restored(report: Report, is_picture: bool) -> model.Report:
    tables = [each for each in report.blocks if isinstance(each, Table)]
    squares = sum(len(t.rows) * len(t.chart.columns) for t in tables if t.chart and t.chart.kind == "heat")
    if is_picture and squares > MOST_SQUARES:
        raise LimitError(f"{squares:,} squares are past the limit of {MOST_SQUARES:,} in a picture.")
    blocks = [
        _restored_table(each) if isinstance(each, Table) else model.Remarks(each.title, each.lines, each.tone)
        for each in report.blocks
    ]
    return model.Report(report.title, report.headline, blocks, report.basis)


def _remarks(remarks: model.Remarks) -> Remarks:
    lines = list(map(in_page_words, remarks.lines))
    return Remarks(kind="remarks", title=remarks.title, lines=lines, tone=remarks.tone)


def _table(table: model.Table) -> Table:
    chart, drawn = table.chart, list(table.drawn)
    shades = Shades(table) if chart and chart.kind == "heat" else None

    def cells(rows: Any) -> list[list[Cell]]:
        return [[_cell(cell, shades if x in drawn else None) for x, cell in enumerate(row)] for row in rows]

    return Table(
        kind="table",
        title=table.title,
        columns=list(table.columns),
        rows=cells(table.rows),
        note=table.note,
        chart=Chart(**{**vars(chart), "columns": drawn}) if chart and drawn else None,
        brief=None if table.brief is None else cells(table.brief),
    )


def _cell(cell: model.Cell, shades: Shades | None) -> Cell:
    figure = (
        cell if isinstance(cell, model.Figure) else model.Figure(model.value_of(cell), model.text_of(cell))
    )
    value = None if isinstance(figure.value, float) and not math.isfinite(figure.value) else figure.value
    shade = shades.of(value) if shades and isinstance(value, int | float) else None
    return Cell(text=figure.text, value=value, is_chance=figure.is_chance, tone=figure.tone, shade=shade)


def _restored_table(table: Table) -> model.Table:
    def figures(rows: list[list[Cell]]) -> list[list[model.Cell]]:
        return [[model.Figure(c.value, c.text, c.is_chance, c.tone) for c in row] for row in rows]

    chart = model.Chart(**table.chart.model_dump()) if table.chart else None
    brief = None if table.brief is None else figures(table.brief)
    return model.Table(table.title, table.columns, figures(table.rows), table.note, chart, brief)
