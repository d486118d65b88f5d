"""Reports as files. Users' text stays text in each: nothing becomes a formula, a link or markup."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tiltyard import files, names
from tiltyard.errors import TiltyardError
from tiltyard.reports import charts, html, report_of
from tiltyard.reports.model import Cell, Figure, Remarks, Report, Table, text_of, value_of
from tiltyard.results import Result

FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
MARKDOWN = re.compile(r"[\\`*\[\]<>|&~#$]|(?<!\w)_|_(?!\w)")


def save(result: Result, path: str | Path, *, force: bool = False) -> None:
    """Write a result as the name's ending says: csv, xlsx, md, html, json, or svg or png for its charts."""
    files.write(path, contents(result, form_of(path)), force=force)


def contents(result: Result, form: str, say: Callable[[Any], Any] = lambda text: text) -> str | bytes:
    if form == "json":
        return json.dumps(say(result.to_json()), indent=2, allow_nan=False) + "\n"
    return FORMS[form](report_of(result, say))


def form_of(path: str | Path) -> str:
    form, forms = Path(path).suffix.lower().lstrip("."), [*FORMS, "json"]
    if form not in forms:
        raise TiltyardError(
            f"cannot save {path}: end its name with {names.listed((f'.{f}' for f in forms), 'or')}."
        )
    return form


def as_csv(report: Report) -> bytes:
    """One table as it stands; several one after another, each under its title."""
    file, tables = io.StringIO(), _tables(report)
    writer = csv.writer(file)
    for index, table in enumerate(tables):
        lead: list[Sequence[Cell]] = [[]] * bool(index) + [[table.title]] * (len(tables) > 1)
        for row in [*lead, *filter(None, [table.columns]), *table.rows]:
            writer.writerow(map(_csv_value, row))
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads accents


def _csv_value(cell: Cell) -> float | str | None:
    value = value_of(cell)
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def as_xlsx(report: Report) -> bytes:
    import xlsxwriter

    file, used = io.BytesIO(), set[str]()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        styles = {
            "heading": book.add_format({"bold": True}),
            "chance": book.add_format({"num_format": "0.0#####%"}),
        }
        about = Table("About", [], [[line] for line in (report.title, report.headline, report.basis) if line])
        for table in [*_tables(report), about]:
            _fill(book.add_worksheet(_sheet_name(table.title, used)), table, styles)
    return file.getvalue()


def _fill(sheet: Any, table: Table, styles: dict[str, Any]) -> None:
    rows = [*filter(None, [table.columns]), *table.rows]
    for y, row in enumerate([*rows, [], [table.note or None]]):
        for x, cell in enumerate(row):
            value = value_of(cell)
            if isinstance(value, str):
                sheet.write_string(y, x, value, styles["heading"] if row is table.columns else None)
            elif value is not None:
                is_chance = (
                    isinstance(cell, Figure) and cell.is_chance and not 0 < min(value, 1 - value) < 1e-8
                )
                sheet.write_number(y, x, value, styles["chance"] if is_chance else None)
    for x, column in enumerate(zip(*rows, strict=False)):
        sheet.set_column(x, x, min(70, max(12, *(len(text_of(cell)) + 2 for cell in column))))
    sheet.freeze_panes(int(bool(table.columns)), 1)


def _sheet_name(title: str, used: set[str]) -> str:
    stem = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", title)[:27].strip() or "Table"
    name = next(
        each
        for n in range(1, len(used) + 2)
        if (each := stem if n == 1 else f"{stem} {n}").lower() not in used
    )
    used.add(name.lower())
    return name


def as_markdown(report: Report) -> str:
    parts = [f"# {_md(report.title)}", _md(report.headline)]
    for block in report.blocks:
        parts.append(f"## {_md(block.title)}" if block.title else "")
        if isinstance(block, Remarks):
            parts.append(
                "\n".join(f"{'  ' * line.startswith(' ')}- {_md(line.strip())}" for line in block.lines)
            )
        else:
            parts += [markdown_table(block), _md(block.note)]
    return "\n\n".join(filter(None, [*parts, _md(report.basis)])) + "\n"


def markdown_table(table: Table) -> str:
    columns = table.columns or [""] * max(map(len, table.rows), default=1)
    rule = ["---:" if table.is_numeric(column) else "---" for column in range(len(columns))]
    lines = [list(map(_md, columns)), rule, *([_md(text_of(cell)) for cell in row] for row in table.rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _md(text: str) -> str:
    return MARKDOWN.sub(r"\\\g<0>", " ".join(text.splitlines()))


def _tables(report: Report) -> list[Table]:
    """Every block as a table, so that a spreadsheet loses none of the prose."""
    blocks = [
        b if isinstance(b, Table) else Table(b.title, [], [[line] for line in b.lines]) for b in report.blocks
    ]
    return blocks or [Table(report.title, [], [[report.headline]])]


def _charted(report: Report) -> list[Table]:
    tables = [table for table in report.tables if table.chart and table.rows]
    if not tables:
        raise TiltyardError("this report has no chart. Save it as .html, .md, .csv or .xlsx instead.")
    return tables


FORMS: dict[str, Callable[[Report], str | bytes]] = {
    "csv": as_csv,
    "xlsx": as_xlsx,
    "md": as_markdown,
    "html": html.page,
    "svg": lambda report: charts.svg(_charted(report)),
    "png": lambda report: charts.png(_charted(report)),
}
