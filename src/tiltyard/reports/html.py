"""Reports as HTML: a fragment for a notebook, or one self-contained page that also prints well."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from tiltyard.reports import charts
from tiltyard.reports.model import Cell, Figure, Remarks, Report, Table, number_of, text_of
from tiltyard.reports.shades import Shades

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<body style="max-width: 64em; margin: 2em auto; padding: 0 1em; font-family: system-ui, sans-serif">
<h1>{title}</h1>
{body}
</body>
</html>
"""


def page(report: Report) -> str:
    return PAGE.format(title=escape(report.title), body=fragment(report))


def fragment(report: Report) -> str:
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    parts = [f"<style>{style}</style>", _tag("p", report.headline, "headline")]
    for block in report.blocks:
        body = _remarks(block) if isinstance(block, Remarks) else _table(block)
        parts.append(f"<section>{_tag('h2', block.title)}{body}</section>")
    return "\n".join(['<div class="tiltyard">', *parts, _tag("p", report.basis, "note"), "</div>"])


def _tag(name: str, text: str, kind: str = "") -> str:
    return f'<{name} class="{kind}">{escape(text)}</{name}>' if text else ""


def _remarks(remarks: Remarks) -> str:
    return "".join(_tag("p", line, f"line {remarks.tone or ''}") for line in remarks.lines)


def _table(table: Table) -> str:
    kind = table.chart.kind if table.chart else None
    barred = table.drawn if kind == "bars" else ()
    longest = table.longest_bar()
    shades = Shades(table) if kind == "heat" else None
    numeric = {column for column in range(len(table.columns)) if table.is_numeric(column)}

    def line(row: Sequence[Cell]) -> str:
        cells = [f'<th scope="row">{escape(text_of(row[0]))}</th>']
        for column, cell in enumerate(row[1:], 1):
            cells.append(_cell(cell, column in numeric, shades if column in table.drawn else None))
            if column in barred:
                cells.append(
                    f'<td class="bar"><div style="width: {(number_of(cell) or 0) / longest:.1%}"></div></td>'
                )
        return f"<tr>{''.join(cells)}</tr>"

    headings = "".join(
        f'<th scope="col" class="{"number" * (column in numeric)}">{escape(name)}</th>'
        + "<th></th>" * (column in barred)
        for column, name in enumerate(table.columns)
    )
    body = (
        f"<table><thead><tr>{headings}</tr></thead><tbody>{''.join(map(line, table.shown))}</tbody></table>"
    )
    if kind == "lines":
        body = charts.svg([table], titled=False) + body
    return body + _tag("p", table.note, "note")


def _cell(cell: Cell, numeric: bool, shades: Shades | None) -> str:
    value, tone = number_of(cell), cell.tone if isinstance(cell, Figure) else None
    style = (
        ' style="background: {}; color: {}"'.format(*shades.of(value)) if shades and value is not None else ""
    )
    return f'<td class="{"number" * numeric} {tone or ""}"{style}>{escape(text_of(cell))}</td>'
