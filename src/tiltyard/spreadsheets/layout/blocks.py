"""Finding the tables in a sheet: each header, and the rows under it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from tiltyard.spreadsheets.formats.worksheet import Line, Worksheet, text_of
from tiltyard.spreadsheets.layout.headers import IGNORE, NAME, NOTE, Column, Headings, table_named

FIGURE = re.compile(r"[-+]?\d[-+\d.,/dw]*", re.IGNORECASE)


@dataclass
class Block:
    """A header and the lines under it."""

    sheet: Worksheet
    table: str
    header: Line
    columns: dict[int, Column]
    titles: list[Line]
    """The lines above the header that belong to no earlier block."""
    lines: list[Line] = field(default_factory=list)

    @property
    def name_column(self) -> int:
        return next(x for x, column in self.columns.items() if column.field == NAME)


def fit(row: Sequence[str], tables: Sequence[Headings]) -> int:
    """How many of a row's cells are headings of one table."""
    texts = [text for text in map(text_of, row) if text]
    return max(sum(bool(each.column(text).field) for text in texts) for each in tables)


def blocks_in(sheet: Worksheet, tables: Sequence[Headings]) -> list[Block]:
    """Every table in a sheet, stacked or side by side. A tie goes to the earlier of `tables`."""
    blocks = [block for part in _side_by_side(sheet, tables) for block in _stacked(part, tables)]
    for block in blocks:
        _find_class(block, next(each for each in tables if each.table == block.table))
    return blocks


def _find_class(block: Block, headings: Headings) -> None:
    """A column of nothing but classes gives the class, whether it is headed Type, Weight or nothing."""
    class_ = headings.class_field
    if not class_ or any(column.field == class_.name for column in block.columns.values()):
        return
    rows = [line.cells for line in block.lines if len(line.cells) > 1]
    for x in sorted({x for row in rows for x in row}):
        column = block.columns.get(x, Column("", None))
        said = (headings.class_named(text_of(row[x])) for row in rows if x in row)
        if column.field is None and all(each is not None for each in said):
            block.columns[x] = replace(column, field=class_.name)
            return


def _side_by_side(sheet: Worksheet, tables: Sequence[Headings]) -> Iterator[Worksheet]:
    """The sheet, cut at each empty column that has a header with names of its own on both sides."""
    used = sorted({x for line in sheet.lines for x in line.cells})
    cuts, start = [0], 0
    for left, right in pairwise(used):
        if right > left + 1 and _has_header(sheet, start, right, tables):
            ahead = next((x for x in range(right, used[-1] + 2) if x not in used), right)
            if _has_header(sheet, right, ahead, tables):
                cuts.append(start := right)
    for start, end in zip(cuts, [*cuts[1:], max(used, default=0) + 1], strict=True):
        yield replace(sheet, lines=_within(sheet.lines, start, end)) if len(cuts) > 1 else sheet


def _within(lines: Sequence[Line], start: int, end: int) -> list[Line]:
    cut = (Line(line.number, {x: c for x, c in line.cells.items() if start <= x < end}) for line in lines)
    return [line for line in cut if line.cells]


def _has_header(sheet: Worksheet, start: int, end: int, tables: Sequence[Headings]) -> bool:
    for line in _within(sheet.lines[:10], start, end):
        for headings in tables:
            first, *rest = headings.columns(line).values()
            if first.field == NAME and any(column.field not in (None, NAME, NOTE) for column in rest):
                return True
    return False


def _stacked(sheet: Worksheet, tables: Sequence[Headings]) -> list[Block]:
    blocks: list[Block] = []
    titles: list[Line] = []
    for index, line in enumerate(sheet.lines):
        last = blocks[-1] if blocks else None
        above = last.lines if last else titles
        hints = [text_of(*each.cells.values()) for each in above[-1:] if len(each.cells) == 1]
        score, block = _header(sheet, line, tables, [*hints, sheet.name], last)
        after = sheet.lines[index + 1 : index + 2]
        if block and not last and after and _header(sheet, after[0], tables, [], None)[0] > score:
            block = None  # a row that groups the columns, or a title
        if block is None:
            above.append(line)
            continue
        if last and len(blocks) == 1 and _is_only_a_title(last):
            block.titles = [*last.titles, blocks.pop().header, *last.lines]
        else:
            block.titles = titles if last is None else _titles_from(last, tables)
        blocks.append(block)
    return blocks


def _is_only_a_title(block: Block) -> bool:
    """Whether a header is really a title, such as "Weapons | second draft": it has no fields or no rows."""
    if all(column.field in (None, NAME) for column in block.columns.values()):
        return len(block.lines) < 5
    return all(len(line.cells) == 1 for line in block.lines)


def _titles_from(last: Block, tables: Sequence[Headings]) -> list[Line]:
    """Take from a block's end the titles that introduce the next one."""
    titles: list[Line] = []
    while last.lines and len(last.lines[-1].cells) == 1:
        text = text_of(*last.lines[-1].cells.values())
        if not any(each.section(text) is not None for each in tables) and not (
            table_named(text) and len(text.split()) <= 3
        ):
            break
        titles.insert(0, last.lines.pop())
    return titles


def _header(
    sheet: Worksheet, line: Line, tables: Sequence[Headings], hints: Sequence[str], last: Block | None
) -> tuple[int, Block | None]:
    """The block that a line would head, with the number of headings that it has."""
    figures = sum(not isinstance(c, str) or bool(FIGURE.fullmatch(c.strip())) for c in line.cells.values())
    if figures > (0 if last else len(line.cells) // 2):
        return 0, None
    best: tuple[tuple[int, ...], Block | None] = ((0, 0, 0), None)
    nameless = 0
    for headings in tables:
        columns = headings.columns(line)
        named = [column for column in columns.values() if column.field == NAME]
        fields = {column.field for column in columns.values()} - {None, NAME, IGNORE}
        if last:
            again = all(
                last.columns.get(x, column).field == column.field
                for x, column in columns.items()
                if x != last.name_column
            )
            is_header = bool(fields and named) or (bool(fields - {NOTE}) and again)
        else:
            is_header = bool(fields - {NOTE} and not figures) or bool(named and len(columns) > 1)
        if not is_header:
            continue
        if (settled := _settled(columns)) is None:
            nameless = max(nameless, len(fields))
            continue
        first = columns[min(columns)]
        claimed = table_named(first.heading) == headings.table and first.field in (NAME, None)
        hinted = next(filter(None, map(table_named, hints)), None) == headings.table
        rank = (claimed, len(fields) + bool(named), hinted)
        if rank > best[0]:
            best = rank, Block(sheet, headings.table, line, settled, [])
    is_claimed, score, _ = best[0]
    # A header with no name column must not pass for another table's, with a figure as the name.
    return (0, None) if nameless > score and not is_claimed else (score, best[1])


def _settled(columns: dict[int, Column]) -> dict[int, Column] | None:
    """Choose the name column, and drop each loose match for a field that has an exact one."""
    sure = {column.field for column in columns.values() if column.is_sure and not column.part}
    settled = {
        x: column if column.is_sure or column.field not in sure - {NOTE} else replace(column, field=None)
        for x, column in columns.items()
    }
    named = [x for x, column in settled.items() if column.field == NAME]
    for x in named[1:]:
        settled[x] = settled[x] if settled[x].is_sure else replace(settled[x], field=None)
    if not named:
        spare = [
            x for x, c in settled.items() if c.field is None and c.heading.lower() not in ("#", "id", "no.")
        ]
        x = spare[0] if spare else min(settled) - 1  # the corner cell is often left blank
        if x < 0:
            return None
        settled[x] = Column(settled[x].heading if spare else "", NAME)
    return dict(sorted(settled.items()))
