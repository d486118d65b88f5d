"""Each chart is described once, as Vega-Lite. Vega draws it: here for files and notebooks, and on the page.

Users' names are only ever data or titles here, never field names or expressions.
"""

import functools
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from tiltyard.reports.model import Cell, Chart, Figure, Table, inert, number_of, text_of
from tiltyard.reports.shades import SERIES, Shades
from tiltyard.results import Json

Rows = Sequence[Sequence[Cell]]

SIZE = {"width": 560, "height": 300}
MOST_BARS = 120  # counting the gaps among them; thinner bars are drawn as a curve
MOST_MARKS = 60
PLAIN_NUMBER = ",.10~g"  # with no precision, Vega takes one from the tick spacing and writes 36 as 4e+1
FEW = 8  # places along an axis, which then each get a tick
MOST_POINTS = 2_000
FLAT = 0.002  # of the tallest value
# Series differ in their marks as well as their colors. Each is an SVG path within a square of side 2.
SHAPES = [
    "M-1 0A1 1 0 1 0 1 0A1 1 0 1 0-1 0",
    "M-.9-.9H.9V.9H-.9Z",
    "M0-1.2 1.1 .8H-1.1Z",
    "M0-1.3 1.3 0 0 1.3-1.3 0Z",
    "M0 1.2 1.1-.8H-1.1Z",
]
MARK = {"type": "point", "filled": True, "size": 50, "opacity": 1}
STYLE = {
    "axis": {"labelLimit": 220, "labelFontSize": 11},
    "axisX": {"grid": False},
    "legend": {"labelLimit": 260},
    "view": {"stroke": None},
}


def svg(tables: Sequence[Table], titled: bool = True) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(_stacked(tables, titled))


def png(tables: Sequence[Table]) -> bytes:
    import vl_convert

    return vl_convert.vegalite_to_png(_stacked(tables, True), scale=2)


@functools.cache
def vega_script() -> str:
    """The same Vega as a script, so that the page loads it from no other site."""
    import vl_convert

    return vl_convert.javascript_bundle()  # type: ignore[call-arg]


def _stacked(tables: Sequence[Table], titled: bool) -> Json:
    charts = [{**described(table), "title": inert(table.title) * titled} for table in tables]
    apart = dict.fromkeys(["color", "shape", "xOffset"], "independent")
    return {"vconcat": charts, "resolve": {"scale": apart}, "config": STYLE}


def is_along_numbers(table: Table) -> bool:
    return all(number_of(row[0]) is not None for row in table.rows)


def described(table: Table, has_legend: bool = True) -> Json:
    """The Vega-Lite description of a table's chart."""
    chart = table.chart
    assert chart
    if chart.kind == "heat":
        return _heat_map(table, chart)
    names = [inert(table.columns[column]) for column in table.drawn]
    legend = {"title": inert(chart.across) or None} if has_legend and len(names) > 1 else None
    points, x, bars = (_along_numbers if is_along_numbers(table) else _along_names)(table, chart)
    cells = (row[column] for row in table.rows for column in table.drawn)
    form = ".3~%" if any(isinstance(cell, Figure) and cell.is_chance for cell in cells) else PLAIN_NUMBER
    encoding = {
        "x": x,
        "y": _number("value", title=inert(chart.measure), axis={"format": form, "tickCount": 5}),
        "color": _name("series", scale={"domain": names, "range": SERIES}, legend=legend),
    }
    layers: list[Json] = [{"mark": "bar", "encoding": bars} if bars else {"mark": "line"}]
    if not bars and len(points) <= MOST_MARKS * len(names):
        shape = _name("series", scale={"domain": names, "range": SHAPES}, legend=legend)
        layers.append({"mark": MARK, "encoding": {"shape": shape}})
    return {**SIZE, "data": {"values": points}, "encoding": encoding, "layer": layers}


def _along_names(table: Table, chart: Chart) -> tuple[list[Json], Json, Json | None]:
    """The points, the x channel, and the channels that place the bars if it has bars."""
    is_wordy = sum(len(text_of(row[0])) + 2 for row in table.rows) > 90
    x = _name("label", title=inert(table.columns[0]), axis={"labelAngle": -40 * is_wordy})
    return _points(table, table.rows), x, {"xOffset": _name("series")} if chart.kind == "bars" else None


def _along_numbers(table: Table, chart: Chart) -> tuple[list[Json], Json, Json | None]:
    whole = sorted(table.rows, key=lambda row: number_of(row[0]) or 0)
    rows = whole if table.brief is None else _without_flat_ends(whole, table.drawn)
    places = [number_of(row[0]) or 0 for row in rows]
    gap = min((b - a for a, b in pairwise(places) if a < b), default=1)
    span, count = [places[0] - gap / 2, places[-1] + gap / 2], len(table.drawn)
    x = _number(
        "x",
        title=inert(table.columns[0]) + " (flat ends left off)" * (len(rows) < len(whole)),
        scale={"domain": span, "zero": False, "nice": False},
        axis={"tickMinStep": gap, "format": PLAIN_NUMBER, "labelFlush": False, "labelOverlap": True},
    )
    if span[1] - span[0] <= FEW * gap:
        x["axis"]["values"] = places
    points = _points(table, rows[:: 1 + len(rows) // MOST_POINTS])
    if chart.kind != "bars" or count > 2 or count * (span[1] - span[0]) / gap > MOST_BARS:
        return points, x, None
    width = 0.84 * gap / count
    for point in points:
        left = point["x"] + width * (point["place"] - count / 2)
        point |= {
            "left": left,
            "right": left + width,
            "spoken": "{series} at {label}: {text}".format(**point),
        }
    edges = {"x": x | {"field": "left"}, "x2": {"field": "right"}, "y2": {"datum": 0}}
    return points, x, edges | {"description": {"field": "spoken"}}


def _without_flat_ends(rows: Rows, columns: Sequence[int]) -> Rows:
    """A long distribution, without the ends where it lies along 0, or along 1 if it is cumulative."""
    heights = [[number_of(row[column]) or 0 for column in columns] for row in rows]
    least = FLAT * max(map(max, heights))
    moving = [at for at, row in enumerate(heights) if max(row) >= least and min(row) <= 1 - least]
    return rows[max(moving[0] - 1, 0) : moving[-1] + 2] if moving else rows


def _heat_map(table: Table, chart: Chart) -> Json:
    shades, points = Shades(table), _points(table, table.rows)
    for point in points:
        point["fill"], point["ink"] = shades.of(point["value"])
    step = 14 + 6 * max(len(point["text"]) for point in points)
    is_wordy = max(len(point["series"]) for point in points) * 6 > step
    axis = {"orient": "top", "labelAngle": -40 * is_wordy}
    text = {"text": {"field": "text"}, "color": _name("ink", scale=None)}
    return {
        "width": {"step": max(step, 40)},
        "height": {"step": 24},
        "data": {"values": points},
        "encoding": {
            "x": _name("series", title=inert(chart.across) or None, axis=axis),
            "y": _name("label", title=inert(table.columns[0])),
        },
        "layer": [
            {"mark": {"type": "rect", "stroke": "white"}, "encoding": {"color": _name("fill", scale=None)}},
            {"mark": {"type": "text", "fontSize": 11}, "encoding": text},
        ],
    }


def _points(table: Table, rows: Rows) -> list[Json]:
    return [
        {
            "x": number_of(row[0]),
            "label": inert(text_of(row[0])),
            "series": inert(table.columns[column]),
            "place": place,
            "value": number_of(row[column]),
            "text": inert(text_of(row[column])),
        }
        for row in rows
        for place, column in enumerate(table.drawn)
        if text_of(row[column])
    ]


def _number(field: str, **more: Any) -> Json:
    return {"field": field, "type": "quantitative", **more}


def _name(field: str, **more: Any) -> Json:
    return {"field": field, "type": "nominal", "sort": None, **more}
