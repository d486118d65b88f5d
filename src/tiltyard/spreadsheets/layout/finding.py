"""Opening a spreadsheet of any kind, and choosing the blocks that hold the tables wanted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tiltyard import files, names
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.messages import remedy
from tiltyard.spreadsheets.formats import text, workbooks
from tiltyard.spreadsheets.formats.worksheet import SheetError, SheetFault, Worksheet
from tiltyard.spreadsheets.layout import blocks
from tiltyard.spreadsheets.layout.blocks import Block
from tiltyard.spreadsheets.layout.headers import NAME, Column, Headings, table_named, words
from tiltyard.spreadsheets.workbook import ABOUT, OPTIONS, ORIGINAL, OTHER, ExportedWorkbook

MOST_BYTES = 5_000_000
MOST_TEXT_BYTES = 2_000_000


@dataclass
class Found:
    worksheets: Sequence[Worksheet]
    about: Worksheet | None
    """The sheet that marks a workbook as one that we exported."""
    blocks: dict[str, list[Block]] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)


def content_of(path: str | Path) -> bytes:
    try:
        return files.read(path, MOST_BYTES)
    except LimitError:
        raise _too_large(str(path)) from None


def _too_large(source: str) -> LimitError:
    limits = f"{MOST_TEXT_BYTES / 1e6:g} MB for text, or {MOST_BYTES / 1e6:g} MB for a workbook"
    return LimitError(f"{source} is past the limit of {limits}.")


def find(
    content: bytes | str,
    source: str,
    tables: Mapping[str, Headings],
    wanted: Sequence[str],
    sheets: Sequence[str],
) -> Found:
    worksheets = _worksheets(content, source, list(tables.values()), sheets)
    found = Found(worksheets, next(filter(ExportedWorkbook.marks, worksheets), None))
    ours = [found.about.name, OPTIONS, OTHER, ORIGINAL] if found.about else []
    offered = _picked(worksheets, sheets, source) or [
        g for g in worksheets if not g.hidden and g.name not in ours
    ]
    every = [block for sheet in offered for block in _blocks(sheet, tables, bool(found.about))]
    for table in wanted:
        if chosen := [block for block in every if block.table == table]:
            found.blocks[table] = chosen if sheets else _on_one_sheet(chosen, tables[table], source)
    if not found.blocks:
        raise SheetError([SheetFault(_nothing_found(offered, every, tables, wanted))], source)
    read = [block for each in found.blocks.values() for block in each]
    used = {block.sheet.name for block in read}
    found.skipped += [
        f'sheet "{g.name}"' for g in worksheets if (g.lines or g.is_unread) and g.name not in (*used, *ours)
    ]
    found.skipped += [
        f"row {block.header.number} on: a table of {block.table}"
        for block in every
        if block.sheet.name in used and block.table not in found.blocks
    ]
    return found


def _worksheets(
    content: bytes | str, source: str, tables: Sequence[Headings], sheets: Sequence[str]
) -> list[Worksheet]:
    is_workbook = isinstance(content, bytes) and workbooks.is_workbook(content)
    if len(content) > (MOST_BYTES if is_workbook else MOST_TEXT_BYTES):
        raise _too_large(source)
    if isinstance(content, bytes) and is_workbook:
        try:
            return workbooks.sheets_of(content, source)
        except LimitError:
            if not sheets:
                raise
        return workbooks.sheets_of(
            content, source, only=[*sheets, ABOUT]
        )  # another sheet may be the large one
    decoded = files.decode(content.encode(errors="replace") if isinstance(content, str) else content, source)
    return [text.sheet_of(decoded, source, lambda row: blocks.fit(row, tables))]


def _picked(worksheets: Sequence[Worksheet], sheets: Sequence[str], source: str) -> list[Worksheet]:
    by_name = {sheet.name: sheet for sheet in worksheets}
    if sheets and "" in by_name:
        raise TiltyardError(f"{source} is text, not a workbook, so it has no sheets to choose from.")
    picked = (each if each in by_name else names.find(each, by_name, "sheet") for each in sheets)
    return [by_name[name] for name in dict.fromkeys(picked)]


def _blocks(sheet: Worksheet, tables: Mapping[str, Headings], is_ours: bool) -> list[Block]:
    """In our own workbook the first row is the only header, whatever the rows below are named."""
    headings = tables.get(names.key(sheet.name))
    if is_ours and headings and sheet.lines and sheet.lines[0].cells.get(0) == NAME:
        columns = {**headings.columns(sheet.lines[0]), 0: Column(NAME, NAME)}
        return [Block(sheet, headings.table, sheet.lines[0], columns, [], list(sheet.lines[1:]))]
    return blocks.blocks_in(sheet, list(tables.values()))


def _on_one_sheet(found: list[Block], headings: Headings, source: str) -> list[Block]:
    """The sheet named for the table, or the only one that has it, or sheets that are each a section of it."""
    sheets = list(dict.fromkeys(block.sheet.name for block in found))
    exact = [name for name in sheets if len(words(name)) == 1 and table_named(name) == headings.table]
    parts = [name for name in sheets if name not in exact and headings.section(name) is not None]
    titled = [name for name in sheets if table_named(name) == headings.table]
    chosen = exact + parts or titled or sheets
    if len(chosen) > 1 and len(chosen) > len(parts) + bool(exact):
        listed = names.listed(map(names.quoted, chosen))
        message = f"the sheets {listed} all hold {headings.table}. " + remedy("choose_sheets")
        raise SheetError([SheetFault(message)], source)
    return [block for block in found if block.sheet.name in chosen]


def _nothing_found(
    worksheets: Sequence[Worksheet],
    found: Sequence[Block],
    tables: Mapping[str, Headings],
    wanted: Sequence[str],
) -> str:
    if not any(sheet.lines for sheet in worksheets):
        return "it is empty."
    for sheet in worksheets:
        for line in sheet.lines[:10]:
            columns = (tables[table].columns(line).values() for table in wanted)
            if any(len(each) > 1 and all(c.field not in (None, NAME) for c in each) for each in columns):
                where = f' of sheet "{sheet.name}"' * bool(sheet.name)
                return f"the header in row {line.number}{where} has no column of names. Add one headed Name."
    if found:
        return f"this looks like a table of {found[0].table}, not of {wanted[0]}."
    fields = ", ".join(tables[wanted[0]].fields)
    return (
        f"no row is a header for {names.listed(wanted, 'or')}. It needs Name and some of: {fields}. "
        + remedy("match_columns")
    )
