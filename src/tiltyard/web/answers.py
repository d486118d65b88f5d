"""An answer as the page gets it. Its report can be sent back, whole or in part, to download."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import pydantic

from tiltyard.balance.tune import Tuning
from tiltyard.errors import LimitError
from tiltyard.games.game import Game
from tiltyard.messages import worded
from tiltyard.reports import charts, report_of
from tiltyard.reports.model import Cell, Figure, Report, Table, number_of, text_of, value_of
from tiltyard.reports.shades import Shades
from tiltyard.results import Json, Result
from tiltyard.web.leads import lead_of
from tiltyard.web.shapes import Shape
from tiltyard.web.terms import REMEDIES, say

MOST_SQUARES = 10_000  # of the heat maps in one picture
MOST_UNCHARTED = 3  # rows, of a distribution that reads better as bars in its table


ShownReport = Annotated[
    pydantic.SkipValidation[Report], pydantic.WrapSerializer(lambda each, _: _report(each))
]


class Answer(Shape):
    report: ShownReport
    figures: dict[str, Any]
    """The JSON that the command of the same name prints."""
    game: str | None = None
    """The game file that a tuning, a pricing or an import proposes."""
    games: list[str] | None = None
    """For a tuning, the game file of each table on offer."""
    reports: list[ShownReport] | None = None
    """And the report on each."""


def answer_of(result: Result) -> Answer:
    proposed, figures = getattr(result, "game", None), result.to_json()
    tunings = [result._preferring(each) for each in result.tables] if isinstance(result, Tuning) else []
    return Answer(
        report=_led(result, figures),
        figures=worded(figures, REMEDIES),
        game=proposed.to_toml() if isinstance(proposed, Game) else None,
        games=[each.game.to_toml() for each in tunings] or None,
        reports=[_led(each, each.to_json()) for each in tunings] or None,
    )


def _led(result: Result, figures: Json) -> Report:
    return replace(report_of(result, say), lead=lead_of(result, figures))


def restored(report: Report, is_picture: bool) -> Report:
    squares = sum(len(t.rows) * len(t.drawn) for t in report.tables if t.chart and t.chart.kind == "heat")
    if is_picture and squares > MOST_SQUARES:
        raise LimitError(f"{squares:,} squares are past the limit of {MOST_SQUARES:,} in a picture.")
    return report


def _report(report: Report) -> Json:
    blocks = [_table(each) if isinstance(each, Table) else _json(each) for each in report.blocks]
    return _json(report, headline=say(report.headline), blocks=blocks)


def _table(table: Table) -> Json:
    shades = Shades(table) if table.chart and table.chart.kind == "heat" else None

    def cells(row: Sequence[Cell]) -> list[Json]:
        return [_cell(cell, shades if x in table.drawn else None) for x, cell in enumerate(row)]

    return _json(
        table,
        rows=list(map(cells, table.rows)),
        brief=table.brief and list(map(cells, table.brief)),
        chart=_json(table.chart, columns=list(table.drawn)) if table.chart and table.drawn else None,
        drawing=_drawing(table),
        full_bar=table.longest_bar() if table.chart and table.chart.kind == "bars" else None,
    )


def _drawing(table: Table) -> Json | None:
    """A chart for Vega. The page draws heat maps and a few bars within their tables instead."""
    if not table.chart or table.chart.kind == "heat" or not charts.is_along_numbers(table):
        return None
    if len(table.rows) <= MOST_UNCHARTED * (table.chart.kind == "bars"):
        return None
    return charts.described(table, has_legend=False) | {
        "config": charts.STYLE,
        "usermeta": {"shapes": charts.SHAPES},
    }


def _cell(cell: Cell, shades: Shades | None) -> Json:
    figure = cell if isinstance(cell, Figure) else Figure(value_of(cell), text_of(cell))
    number = number_of(cell)
    if number is not None and not math.isfinite(number):
        return _json(figure, value=None)
    return _json(figure, shade=shades.of(number) if shades and number is not None else None)


def _json(part: object, **changes: Any) -> Json:
    """A part of a report, without the fields that say nothing."""
    return {
        name: value
        for name, value in (vars(part) | changes).items()
        if value is not None and (value or name not in ("is_chance", "note", "across", "basis"))
    }
