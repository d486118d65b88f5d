"""Reports as JSON for the page to draw, and back again for it to download."""

import json
import math
from collections.abc import Sequence
from typing import Any, Literal, Self

import pydantic

from tiltyard.errors import LimitError
from tiltyard.games.game import Game
from tiltyard.reports import model, report_of
from tiltyard.reports.shades import Shades
from tiltyard.results import Result
from tiltyard.web.shapes import Shape
from tiltyard.web.wording import Wording

MOST_SQUARES = 10_000  # of the heat maps in one picture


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


def answer_of(result: Result, worded: Wording) -> Answer:
    report, proposed = report_of(result), getattr(result, "game", None)
    blocks = [_table(b, worded) if isinstance(b, model.Table) else _remarks(b, worded) for b in report.blocks]
    title, headline, basis = map(worded, (report.title, report.headline, report.basis))
    return Answer(
        report=Report(title=title, headline=headline, blocks=blocks, basis=basis),
        figures=json.loads(json.dumps(result.to_json())),
        game=proposed.to_toml() if isinstance(proposed, Game) else None,
    )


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


def _remarks(remarks: model.Remarks, worded: Wording) -> Remarks:
    lines = list(map(worded, remarks.lines))
    return Remarks(kind="remarks", title=worded(remarks.title), lines=lines, tone=remarks.tone)


def _table(table: model.Table, worded: Wording) -> Table:
    chart, drawn = table.chart, list(table.drawn)
    shades = Shades(table) if chart and chart.kind == "heat" else None

    def cells(row: Sequence[model.Cell]) -> list[Cell]:
        row = [worded(cell) if isinstance(cell, str) else cell for cell in row]
        return [_cell(cell, shades if x in drawn else None) for x, cell in enumerate(row)]

    return Table(
        kind="table",
        title=worded(table.title),
        columns=list(map(worded, table.columns)),
        rows=list(map(cells, table.rows)),
        note=worded(table.note),
        chart=_chart(chart, drawn, worded) if chart and drawn else None,
        brief=None if table.brief is None else list(map(cells, table.brief)),
    )


def _chart(chart: model.Chart, drawn: list[int], worded: Wording) -> Chart:
    measure, across = worded(chart.measure), worded(chart.across)
    return Chart(kind=chart.kind, measure=measure, columns=drawn, across=across, middle=chart.middle)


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
