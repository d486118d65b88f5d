"""Finding the grids of written rules: lookup tables, dice with symbols and decks, with | between cells."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tiltyard.language.reading import slips
from tiltyard.language.reading.source import Source
from tiltyard.language.reading.syntax import Cell, Grid

_HEADING = r"^(?P<margin>{})(?P<kind>table|die|deck)[ \t]+(?P<name>[^\W\d]\w*)[ \t]*:[ \t]*(?:#.*)?$"
_LINES = r"(?P<lines>(?:\n(?:(?P=margin)[ \t]+.*|[ \t]*(?:#.*)?$))*+)"
_RULE = re.compile(r"[\s|:]*-{2,}[\s|:+-]*")  # the line that Markdown puts under the columns' names


def taken_from(source: Source) -> tuple[list[Grid], Source]:
    """The grids, and the rules with spaces in their place, so that every other line stays where it was."""
    first = re.search(r"^([ \t]*)[^\s#]", source.text, re.MULTILINE)
    pattern = re.compile(_HEADING.format(first[1] if first else "") + _LINES, re.MULTILINE)
    found = [_grid(source, each) for each in pattern.finditer(source.text)]
    return found, replace(source, text=pattern.sub(lambda each: re.sub(".", " ", each[0]), source.text))


def _grid(source: Source, found: re.Match[str]) -> Grid:
    at, kind = found.start("kind"), found["kind"]
    lines = re.compile(r".+").finditer(source.text, *found.span("lines"))
    rows = [list(_cells(source, *line.span())) for line in lines if not _RULE.fullmatch(line[0])]
    rows = [cells for cells in rows if len(cells) > 1 or cells[0].text]
    if not rows:
        raise source.fault(
            at, f"this {kind} is empty. Indent a line of column names under it, then its rows."
        )
    if not rows[0][0].text and not rows[0][-1].text:  # it has a | at each end of every line
        rows = [row[not row[0].text : len(row) - (not row[-1].text)] for row in rows]
    columns, *rows = rows
    if len(columns) < 2:
        raise source.fault(at, f"a {kind} needs two columns or more, with | between their names.")
    for row in rows:
        if len(row) != len(columns):
            cause = f"this row has {len(row)} of the {len(columns)} cells that the first line names."
            if len(row) > len(columns):
                cause = f"this row has {len(row)} cells, and the first line names only {len(columns)}."
            raise source.fault(
                row[0].at if row else at, f"{cause} Put one | between each two, even if empty."
            )
    return Grid(at, kind, found["name"], tuple(columns), tuple(map(tuple, rows)))


def _cells(source: Source, start: int, end: int) -> Iterator[Cell]:
    """The cells of the line between two places, up to any comment."""
    for piece in slips.PIECES.finditer(source.text, start, end):
        mark = piece[0]
        if mark == "|":
            yield _cell(source, start, piece.start())
            start = piece.end()
        elif mark[0] == "#":
            end = piece.start()
        elif len(mark) == 1 and (cause := slips.stray(mark)):
            raise source.fault(piece.start(), cause)
    yield _cell(source, start, end)


def _cell(source: Source, start: int, end: int) -> Cell:
    text = source.text[start:end]
    return Cell(end - len(text.lstrip()) if text.strip() else start, text.strip())
