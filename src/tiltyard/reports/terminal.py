"""Reports in the terminal. All text goes in as plain `Text`, so that no name is taken for markup."""

import io
from collections.abc import Sequence

import rich.table
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from tiltyard.reports.model import Cell, Figure, Remarks, Report, Table, inert, number_of, text_of
from tiltyard.reports.shades import Shades

TONES = {"good": "blue", "bad": "bold red", "warning": "yellow", None: ""}
FIRST_SENTENCE = r"^.*?(?:\.(?= [A-Z\d])|$)"
PIPED_WIDTH = 120
BAR = 30
PADDING = 2


def console(stderr: bool = False) -> Console:
    screen = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not screen.is_terminal:
        screen.width = PIPED_WIDTH
    return screen


def as_text(report: Report) -> str:
    file = io.StringIO()
    show(report, Console(file=file, width=PIPED_WIDTH, force_jupyter=False, color_system=None))
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())


def show(report: Report, screen: Console) -> None:
    headline = Text(inert(report.headline))
    headline.highlight_regex(FIRST_SENTENCE, "bold")  # which is the answer; any others add to it
    screen.print(headline, soft_wrap=not screen.is_terminal)
    for block in report.blocks:
        screen.print()
        if block.title:
            _say(screen, block.title, "bold")
        if isinstance(block, Remarks):
            for line in block.lines:
                _say(screen, line, TONES[block.tone])
            continue
        for columns in _slices(block, screen.width):
            screen.print(_table(block, columns, screen))
        if block.note:
            _say(screen, block.note, "dim")
    if report.basis:
        screen.print()
        _say(screen, report.basis, "dim")


def _say(screen: Console, text: str, style: str) -> None:
    screen.print(Text(inert(text), style), soft_wrap=not screen.is_terminal)


def _widths(table: Table) -> list[int]:
    """The least that each column needs, if its heading wraps."""
    count = len(table.columns) or max(map(len, table.shown), default=0)
    headings = [max(map(cell_len, each.split() or [""])) for each in table.columns] or [0] * count
    return [
        max([headings[at], *(cell_len(text_of(row[at])) for row in table.shown)]) + PADDING
        for at in range(count)
    ]


def _slices(table: Table, width: int) -> list[list[int]]:
    """Columns in groups that fit the screen, each led by the first. Text may wrap, but figures may not."""
    widths = [
        each if table.is_numeric(at) else min(each, 18 if at else 30)
        for at, each in enumerate(_widths(table))
    ]
    slices = [[0]]
    for column in range(1, len(widths)):
        if len(slices[-1]) > 1 and sum(widths[each] for each in slices[-1]) + widths[column] > width:
            slices.append([0])
        slices[-1].append(column)
    return slices if widths else []


def _table(table: Table, columns: Sequence[int], screen: Console) -> rich.table.Table:
    drawn = rich.table.Table(
        box=box.SIMPLE_HEAD if table.columns and not screen.options.ascii_only else None,
        show_header=bool(table.columns),
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
        header_style="dim",
    )
    widths = _widths(table)
    barred = (
        [each for each in table.drawn if each in columns]
        if table.chart and table.chart.kind != "heat"
        else []
    )
    room = min(
        BAR, (screen.width - sum(widths[each] + PADDING for each in columns)) // max(1, len(barred)) - PADDING
    )
    barred = barred if room >= 6 else []
    longest = table.longest_bar()
    for column in columns:
        heading = Text(inert(table.columns[column])) if table.columns else ""
        numeric = table.is_numeric(column)
        least = widths[column] - PADDING if numeric else None
        drawn.add_column(heading, justify="right" if numeric else "left", overflow="fold", width=least)
        if column in barred:
            drawn.add_column(style="blue", no_wrap=True)
    shades = Shades(table) if table.chart and table.chart.kind == "heat" else None
    mark = "#" if screen.options.ascii_only else "\u2588"
    for row in table.shown:
        cells = []
        for column in columns:
            cells.append(_cell(row[column], shades if column in table.drawn else None))
            if column in barred:
                cells.append(Text(mark * round(room * (number_of(row[column]) or 0) / longest)))
        drawn.add_row(*cells)
    return drawn


def _cell(cell: Cell, shades: Shades | None) -> Text:
    value = number_of(cell)
    if shades and value is not None:
        background, ink = shades.of(value)
        return Text(inert(text_of(cell)), f"{ink} on {background}")
    return Text(inert(text_of(cell)), TONES[cell.tone] if isinstance(cell, Figure) else "")
