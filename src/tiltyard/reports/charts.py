"""Tables as charts, in SVG or PNG."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import vl_convert

from tiltyard.reports.model import Chart, Figure, Table, number_of, text_of
from tiltyard.reports.shades import SERIES, Shades
from tiltyard.reports.terminal import inert

WIDTH, HEIGHT = 560, 300
MOST_BARS = 40
MOST_POINTS = 4_000
UNSEEN = 1e-4  # of the tallest value: a long chart leaves off ends lower than this


def svg(tables: Sequence[Table], titled: bool = True) -> str:
    return vl_convert.vegalite_to_svg(_spec(tables, titled))


def png(tables: Sequence[Table]) -> bytes:
    return vl_convert.vegalite_to_png(_spec(tables, True), scale=2)


def _spec(tables: Sequence[Table], titled: bool) -> dict[str, Any]:
    drawn = [
        (_heat if table.chart.kind == "heat" else _series)(table, table.chart).properties(
            title=inert(table.title) * titled
        )
        for table in tables
        if table.chart
    ]
    whole = alt.vconcat(*drawn).resolve_scale(color="independent", xOffset="independent", shape="independent")
    styled = whole.configure_axis(labelLimit=220, labelFontSize=11).configure_legend(labelLimit=260)
    spec: dict[str, Any] = styled.configure_view(stroke=None).to_dict(validate=False)
    return spec


def _points(table: Table, rows: Sequence[Any], numeric: bool) -> list[dict[str, Any]]:
    """Users' names are only ever data here, never field names or expressions."""
    return [
        {
            "x": number_of(row[0]) if numeric else inert(text_of(row[0])),
            "series": inert(table.columns[column]),
            "value": number_of(row[column]),
            "text": inert(text_of(row[column])),
        }
        for row in rows
        for column in table.drawn
    ]


def _series(table: Table, chart: Chart) -> Any:
    rows = _visible(table)
    is_long = len(rows) * len(table.drawn) > MOST_BARS
    numeric = all(number_of(row[0]) is not None for row in rows) and (is_long or chart.kind == "lines")
    is_chance = any(isinstance(cell, Figure) and cell.is_chance for row in rows for cell in row[1:])
    title, several = inert(table.columns[0]), len(table.drawn) > 1
    if numeric:
        whole = all(isinstance(number_of(row[0]), int) for row in rows)
        axis = alt.Axis(tickMinStep=1, format=",d") if whole else alt.Axis()
        x = alt.X("x:Q", title=title, scale=alt.Scale(zero=False, nice=False), axis=axis)
    else:
        is_wordy = sum(len(text_of(row[0])) + 2 for row in rows) > 90
        x = alt.X("x:N", title=title, sort=None, axis=alt.Axis(labelAngle=-40 * is_wordy))
    names = [inert(table.columns[column]) for column in table.drawn]
    legend = alt.Legend(title=inert(chart.across) or None) if several else None
    base = alt.Chart(alt.InlineData(values=_points(table, rows, numeric)), width=WIDTH, height=HEIGHT).encode(
        x=x,
        y=alt.Y(
            "value:Q", title=inert(chart.measure), axis=alt.Axis(format=".3~%") if is_chance else alt.Axis()
        ),
        color=alt.Color("series:N", scale=alt.Scale(domain=names, range=SERIES), legend=legend),
    )
    if chart.kind == "bars" and not numeric:
        return base.mark_bar().encode(xOffset=alt.XOffset("series:N", sort=names))
    if len(rows) > MOST_BARS:
        return base.mark_line()
    shape = alt.Shape("series:N", scale=alt.Scale(domain=names), legend=legend)
    return base.mark_line() + base.mark_point(filled=True, size=50, opacity=1).encode(shape=shape)


def _visible(table: Table) -> Sequence[Any]:
    rows = table.rows
    if table.brief is None:
        return rows
    heights = [max(number_of(row[column]) or 0 for column in table.drawn) for row in rows]
    least = UNSEEN * max(heights)
    seen = [index for index, height in enumerate(heights) if height >= least]
    return rows[seen[0] : seen[-1] + 1 : 1 + (seen[-1] - seen[0]) // MOST_POINTS]


def _heat(table: Table, chart: Chart) -> Any:
    shades, points = Shades(table), _points(table, table.rows, numeric=False)
    for point in points:
        point["fill"], point["ink"] = (
            ("#ffffff", "#111111") if point["value"] is None else shades.of(point["value"])
        )
    step = 14 + 6 * max(len(point["text"]) for point in points)
    is_wordy = max(len(point["series"]) for point in points) * 6 > step
    axis = alt.Axis(orient="top", labelAngle=-40 * is_wordy)
    base = alt.Chart(
        alt.InlineData(values=points), width=alt.Step(max(step, 40)), height=alt.Step(24)
    ).encode(
        x=alt.X("series:N", title=inert(chart.across) or None, sort=None, axis=axis),
        y=alt.Y("x:N", title=inert(table.columns[0]), sort=None),
    )
    squares = base.mark_rect(stroke="white").encode(color=alt.Color("fill:N", scale=None))
    return squares + base.mark_text(fontSize=11).encode(text="text:N", color=alt.Color("ink:N", scale=None))
