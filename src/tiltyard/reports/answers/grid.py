"""A grid, as a heat map or as curves."""

import math

from tiltyard.balance.grid import Grid
from tiltyard.balance.matchups.cache import SKILL_COUNTS
from tiltyard.messages import Say
from tiltyard.reports import measures
from tiltyard.reports.model import Cell, Chart, Figure, Report, Table, text_of
from tiltyard.reports.shades import SERIES


def report(grid: Grid, say: Say) -> Report:
    title = measures.sentence(grid._measure.title(grid._game.system.health_name))
    varied = " and ".join(each.name for each in (grid.rows, grid.columns) if each)
    columns = [text_of(measures.label(each)) for each in grid.columns.values] if grid.columns else [title]
    rows = _rows(grid, grid.values)
    table = Table(f"{title}, by {varied}", [grid.rows.name, *columns], rows, chart=_chart(grid, title))
    basis = measures.setting(grid, grid._variant, grid._measure, say)
    paths = [each._path for each in (grid.rows, grid.columns) if each]
    headline = measures.qualified(_headline(grid, title), grid, grid._variant, grid._measure, say, paths)
    return Report(table.title, headline, [table, *_unplanned(grid, table)], basis)


def _unplanned(grid: Grid, table: Table) -> list[Table]:
    """The grid again under plain tactics, if skill counts for much anywhere in it."""
    cells = [
        (measures.skill_gap(grid._measure, best, plain), best, plain, row, column)
        for row, pair in enumerate(zip(grid.values, grid.plain_values or (), strict=False))
        for column, (best, plain) in enumerate(zip(*pair, strict=True))
    ]
    gap, best, plain, row, column = max(cells, key=lambda cell: cell[0], default=(0, 0, 0, 0, 0))
    if gap <= SKILL_COUNTS:
        return []
    note = (
        f"Skill counts most for {_place(grid, row, column)}: {measures.by_skill(grid._measure, best, plain)}."
    )
    return [Table("The same if nobody plans", table.columns, _rows(grid, grid.plain_values or []), note)]


def _rows(grid: Grid, values: list[list[float | None]]) -> list[list[Cell]]:
    return [
        [measures.label(name), *(_figure(grid, value) for value in row)]
        for name, row in zip(grid.rows.values, values, strict=True)
    ]


def _figure(grid: Grid, value: float | None) -> Figure:
    return measures.figure(grid._measure, value, grid.method != "exact")


def _place(grid: Grid, row: int, column: int) -> str:
    places = (grid.rows, row), (grid.columns, column)
    return ", ".join(measures.placed(axis.name, axis.values[at]) for axis, at in places if axis)


def _chart(grid: Grid, title: str) -> Chart:
    across = grid.columns.name if grid.columns else ""
    if grid.rows.is_numeric and len(grid.rows.values) > 2 and len(grid.values[0]) <= len(SERIES):
        return Chart("lines", title, across=across)
    middle = 0.5 if grid.measure in ("win", "score") and not grid.per_point else None
    return Chart("heat" if grid.columns else "bars", title, across=across, middle=middle)


def _headline(grid: Grid, title: str) -> str:
    cells = [
        (math.inf if value is None else value, row, column)
        for row, values in enumerate(grid.values)
        for column, value in enumerate(values)
    ]

    def told(value: float, row: int, column: int) -> str:
        return f"{_figure(grid, value).text} ({_place(grid, row, column)})"

    low, high = min(cells), max(cells, key=lambda cell: cell[0])
    if math.isclose(low[0], high[0]):
        return f"{title}: {_figure(grid, low[0]).text} throughout."
    return f"{title}: from {told(*low)} to {told(*high)}."
