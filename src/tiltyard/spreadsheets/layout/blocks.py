"""Finding the tables in a sheet: each header, and the rows under it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from tiltyard import names
from tiltyard.spreadsheets.formats.worksheet import Cell, Line, SheetFault, Worksheet, letter, text_of
from tiltyard.spreadsheets.layout.headings import IGNORE, NAME, NOTE, Column, Headings, table_named
from tiltyard.spreadsheets.values import cells
from tiltyard.spreadsheets.values.compounds import has_dice

FIGURE = re.compile(r"[-+]?\d[-+\d.,/dw]*", re.IGNORECASE)
ID = re.compile(r"^(?:#|no\.)$|(?:\b|_)id$", re.IGNORECASE)


@dataclass
class Block:
    """A header and the lines under it."""

    sheet: Worksheet
    table: str
    """Empty for a table of something else, such as the time that it takes to dress."""
    header: Line
    columns: dict[int, Column]
    titles: list[Line]
    """The lines above the header that belong to no earlier block."""
    lines: list[Line] = field(default_factory=list)
    is_claimed: bool = False
    """Whether its first heading or its title says which table it is."""

    @property
    def name_column(self) -> int:
        return next(x for x, column in self.columns.items() if column.field == NAME)

    @cached_property
    def used(self) -> list[int]:
        """The columns that have a heading, or a cell in some row."""
        return sorted(
            {*self.header.cells, *(x for line in self.lines if len(line.cells) > 1 for x in line.cells)}
        )

    def column(self, x: int) -> Column:
        """One that has no heading gives no field."""
        return self.columns.get(x) or Column("", None)

    def all_columns(self) -> dict[int, Column]:
        return {x: self.column(x) for x in sorted({*self.columns, *self.used})}

    def fault(self, line: Line, x: int | None, message: str, name: str = "") -> SheetFault:
        column, heading = (None, "") if x is None else (letter(x), self.column(x).heading)
        return SheetFault(message, self.sheet.name, line.number or None, column, heading, name)


def figures_in(line: Line) -> int:
    return sum(not isinstance(c, str) or bool(FIGURE.fullmatch(c.strip())) for c in line.cells.values())


def fit(row: Sequence[str], tables: Sequence[Headings]) -> int:
    """How many of a row's cells are headings of one table."""
    texts = [text for text in map(text_of, row) if text]
    return max(sum(bool(each.column(text).field) for text in texts) for each in tables)


def blocks_in(sheet: Worksheet, tables: Sequence[Headings]) -> list[Block]:
    """Every table in a sheet, stacked or side by side. A tie goes to the earlier of `tables`."""
    return [block for part in _side_by_side(sheet, tables) for block in _stacked(part, tables, [])]


def under(
    header: int, sheet: Worksheet, tables: Sequence[Headings], wanted: Sequence[Headings]
) -> list[Block]:
    """The tables of a sheet whose first header is known to be in this row, or which has none if that is 0."""
    line = next((each for each in sheet.lines if each.number == header), Line(0, {}))
    below = replace(sheet, lines=[each for each in sheet.lines if each.number > header])
    if line.number != header or not below.lines:
        return []
    headings = max(wanted, key=lambda each: sum(bool(c.field) for c in each.columns(line).values()))
    columns = headings.columns(line) or {x: Column("", None) for each in below.lines for x in each.cells}
    above = [each for each in sheet.lines if each.number < header]
    first = Block(sheet, headings.table, line, with_name_column(columns) or columns, above, is_claimed=True)
    if not header:
        first.lines = list(below.lines)
        return [first]
    return [replace(block, sheet=sheet) for block in _stacked(below, tables, [first])]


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


def _stacked(sheet: Worksheet, tables: Sequence[Headings], blocks: list[Block]) -> list[Block]:
    """The blocks that stand one below another in a sheet, added to those in `blocks`."""
    titles: list[Line] = []
    can_be_title = not blocks
    for index, line in enumerate(sheet.lines):
        last = blocks[-1] if blocks else None
        above = last.lines if last else titles
        hints = [text_of(*each.cells.values()) for each in above[-1:] if len(each.cells) == 1]
        score, block = _header(sheet, line, tables, [*hints, sheet.name], last)
        after = sheet.lines[index + 1 : index + 2]
        if block and not last and after and _header(sheet, after[0], tables, [], None)[0] > score:
            block = None  # a row that groups the columns, or a title
        if block is None and last and _heads_something_else(line, after, last, tables):
            block = Block(sheet, "", line, {}, [])
        if block is None:
            above.append(line)
            continue
        if last and can_be_title and block.table and len(blocks) == 1 and _is_only_a_title(last):
            block.titles = [*last.titles, blocks.pop().header, *last.lines]
        else:
            block.titles = titles if last is None else _titles_from(last, tables)
            if last and not block.table:
                _drop_introduction(last)
        blocks.append(block)
    blocks = [part for block in blocks for part in _cut_at_counts(block, tables)]
    return [_if_relevant(block, blocks[max(0, at - 9) : at], tables) for at, block in enumerate(blocks)]


def _cut_at_counts(block: Block, tables: Sequence[Headings]) -> Iterator[Block]:
    """Set apart the rows after a title or a blank row that have counts where the table has dice."""
    damage = next((each.roles.get("damage") for each in tables if each.table == block.table), None)
    x = next((x for x, column in block.columns.items() if column.field == damage is not None), -1)
    runs: list[list[Line]] = []
    for before, line in zip([None, *block.lines], block.lines, strict=False):
        if not before or (
            len(before.cells) > 1 and (len(line.cells) == 1 or line.number > before.number + 1)
        ):
            runs.append([])
        runs[-1].append(line)
    kept, apart = list[Line](), list[Block]()
    for run in runs:
        here = [text_of(line.cells[x]) for line in run if x in line.cells]
        is_counts = (
            here
            and all(re.fullmatch("[0-9]{1,9}", text) for text in here)
            and max(map(int, here)) > 3
            and (len(here) > 1 or len(run[0].cells) == 1)
        )
        above = [text_of(line.cells[x]) for line in kept if x in line.cells] if is_counts else []
        if len(above) > 1 and sum(map(has_dice, above)) >= 0.75 * len(above):
            apart.append(Block(block.sheet, "", run[0], {}, [], run))
        else:
            kept += run
    block.lines = kept
    yield from [block, *apart]


def _if_relevant(block: Block, earlier: Sequence[Block], tables: Sequence[Headings]) -> Block:
    """Mark a later block as no table of the game if it has other names and no figures for a fight.

    A price list of arrows below the weapons is such a block.
    """
    headings = next((each for each in tables if each.table == block.table), None)

    def has_figures(each: Block) -> bool:
        fields = (headings.field_of(column) for column in each.columns.values() if headings)
        return any(field and field.in_fights and not field.is_class for field in fields)

    if not headings or has_figures(block):
        return block
    first = next((each for each in earlier if each.table == block.table and has_figures(each)), None)
    if first and _names_in(first).isdisjoint(_names_in(block)):
        _drop_introduction(earlier[-1])
        return replace(block, table="")
    return block


def _names_in(block: Block) -> set[str]:
    at = next((x for x, column in block.columns.items() if column.field == NAME), 0)
    return {names.key(text_of(line.cells[at])) for line in block.lines if at in line.cells}


def _heads_something_else(line: Line, after: Sequence[Line], last: Block, tables: Sequence[Headings]) -> bool:
    """Whether a row of words, after a blank one, is the header of a table that the game has no use for."""
    headings = next((each for each in tables if each.table == last.table), None)
    if line.number in last.sheet.ruled_off:
        return True
    if not headings or not after or len(after[0].cells) < 2 or not all(map(_is_words, line.cells.values())):
        return False
    texts = {x: text_of(cell) for x, cell in line.cells.items()}
    rows = [each.number for each in last.lines[-20:] if len(each.cells) > 1]
    if not rows or len(set(texts.values())) < 2 or headings.section(texts[min(texts)]):
        return False
    step = min((b - a for a, b in pairwise(rows)), default=1)
    if line.number - rows[-1] - sum(each.number > rows[-1] for each in last.lines[-20:]) <= step:
        return False  # no blank row stands above it
    figures = [x for x, c in last.columns.items() if (f := headings.field_of(c)) and f.kind in cells.FIGURES]
    worded = [x for x in figures if x in texts]
    misfits = [x for x in worded if not FIGURE.fullmatch(text_of(after[0].cells.get(x, "0")))]
    return bool(len(worded) > 1 or misfits)


def _is_words(cell: Cell) -> bool:
    return isinstance(cell, str) and not re.search(r"\d|^\W*$", cell) and cell.lower() not in cells.NOTHING


def _drop_introduction(last: Block) -> None:
    """Take from a block's end the lone lines, after a blank one, that introduce some other table."""
    at = len(last.lines)
    while at > 1 and len(last.lines[at - 1].cells) == 1:
        at -= 1
    gaps = (n for n in range(at, len(last.lines)) if last.lines[n].number > last.lines[n - 1].number + 1)
    del last.lines[next(gaps, len(last.lines)) :]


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
            (table_named(text) or any(each.is_named(text) for each in tables)) and len(text.split()) <= 3
        ):
            break
        titles.insert(0, last.lines.pop())
    return titles


def _header(
    sheet: Worksheet, line: Line, tables: Sequence[Headings], hints: Sequence[str], last: Block | None
) -> tuple[int, Block | None]:
    """The block that a line would head, with the number of headings that it has."""
    figures = figures_in(line)
    if figures > (0 if last else len(line.cells) // 2):
        return 0, None
    best: tuple[tuple[int, ...], Block | None] = ((0, 0, 0, 0), None)
    nameless = 0
    for headings in tables:
        columns = headings.columns(line)
        named = [column for column in columns.values() if column.field == NAME]
        fields = {column.field for column in columns.values()} - {None, NAME, IGNORE}
        if last:
            again = all(
                last.columns.get(x, column).field == column.field
                for x, column in columns.items()
                if last.columns.get(x, column).field != NAME
            )
            is_header = bool(fields and named) or bool(fields - {NOTE} and again and last.table)
        else:
            is_header = bool(fields - {NOTE} and not figures) or bool(named and len(columns) > 1)
        if not is_header:
            continue
        if (settled := with_name_column(columns)) is None:
            nameless = max(nameless, len(fields))
            continue
        first = columns[min(columns)]
        claimed = headings.is_named(first.heading) and first.field in (NAME, None)
        hinted = headings.is_named(next((x for x in hints if any(each.is_named(x) for each in tables)), ""))
        score = len(fields) + bool(named)
        rank = (score + 2 * claimed, claimed, score, hinted)  # a unit's table may begin with its Weapon
        if rank > best[0]:
            best = rank, Block(sheet, headings.table, line, settled, [], is_claimed=claimed or hinted)
    _, is_claimed, score, _ = best[0]
    # A header with no name column must not pass for another table's, with a figure as the name.
    return (0, None) if nameless > score and not is_claimed else (score, best[1])


def with_name_column(columns: dict[int, Column]) -> dict[int, Column] | None:
    """The columns, with exactly one of them as the name; or None if none can be."""
    named = sorted((x for x, each in columns.items() if each.field == NAME), key=lambda x: -columns[x].match)
    settled = {**columns, **{x: Column(columns[x].heading, None) for x in named[1:]}}
    if not named:
        spare = [
            x for x, each in sorted(settled.items()) if each.field is None and not ID.search(each.heading)
        ]
        x = spare[0] if spare else min(settled) - 1  # the corner cell is often left blank
        if x < 0:
            return None
        settled[x] = Column(settled[x].heading if spare else "", NAME)
    return dict(sorted(settled.items()))
