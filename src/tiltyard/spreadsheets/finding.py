"""Choosing, among a file's sheets, the blocks that hold the tables wanted."""

from collections.abc import Mapping, Sequence

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.messages import remedy
from tiltyard.spreadsheets.formats.worksheet import SheetFault, Worksheet, text_of
from tiltyard.spreadsheets.layout import blocks
from tiltyard.spreadsheets.layout.blocks import Block
from tiltyard.spreadsheets.layout.headings import NAME, NOTE, Column, Headings, words
from tiltyard.spreadsheets.workbook import OPTIONS, ORIGINAL, OTHER, RULES, ExportedWorkbook


def _is_exported(sheet: Worksheet, headings: Headings) -> bool:
    """Whether a sheet has exactly the headings that `export` writes."""
    return bool(sheet.lines) and list(sheet.lines[0].cells.values()) == [NAME, *headings.fields]


class TableFinder:
    """Finds the blocks of the `wanted` tables, and notes in `skipped` what it leaves out."""

    def __init__(
        self,
        worksheets: Sequence[Worksheet],
        tables: Mapping[str, Headings],
        wanted: Sequence[str],
        source: str,
        titles: Mapping[str, str],
    ) -> None:
        """`titles` has the name of each table's sheet in an exported workbook."""
        self.titles = {names.key(title): table for table, title in titles.items()}
        self.worksheets, self.tables, self.wanted, self.source = worksheets, tables, wanted, source
        self.about = next(
            filter(ExportedWorkbook.is_first_sheet, worksheets), None
        )  # it marks an exported workbook
        self.own_sheets = [self.about.name, OPTIONS, RULES, OTHER, ORIGINAL] if self.about else []
        self.is_exported = self.about is not None
        self.offered: list[Worksheet] = []
        self.faults: list[SheetFault] = []
        self.skipped: list[str] = []

    def find(self, sheets: Sequence[str], header: int | None) -> dict[str, list[Block]]:
        """Each wanted table's blocks. `header` is the header's row, 0 for none, or None to look for it."""
        shown = [each for each in self.worksheets if not each.hidden and each.name not in self.own_sheets]
        self.offered, self.faults = self._picked(sheets) or shown, []
        every = self._blocks(header)
        found = {table: [block for block in every if block.table == table] for table in self.wanted}
        found = {table: each if sheets else self._on_one_sheet(each) for table, each in found.items() if each}
        if not found:
            self.faults.append(SheetFault(self._nothing_found(every)))
        used = {block.sheet.name for each in found.values() for block in each}
        unused = [
            each for each in self.worksheets if each.name and each.name not in (*used, *self.own_sheets)
        ]
        self.skipped = [f'sheet "{each.name}"' for each in unused if each.lines or each.is_unread]
        self.skipped += [
            f"row {block.header.number} on: "
            + (
                f"a table of {block.table}"
                if block.table
                else f'another table, "{text_of(next(iter(block.header.cells.values()), ""))[:60]}"'
            )
            for block in every
            if block.sheet.name in used and block.table not in found
        ]
        return found

    def likely_header(self) -> int:
        """Where no heading is known: the first wide row, if it has only words and the next has figures."""
        wide = [line for sheet in self.offered[:1] for line in sheet.lines[:20] if len(line.cells) > 1]
        is_header = wide[1:] and not blocks.figures_in(wide[0]) and blocks.figures_in(wide[1])
        return wide[0].number if is_header else 0

    def _picked(self, sheets: Sequence[str]) -> list[Worksheet]:
        by_name = {sheet.name: sheet for sheet in self.worksheets}
        if sheets and "" in by_name:
            raise TiltyardError(f"{self.source} is text, not a workbook, so it has no sheets to choose from.")
        picked = (each if each in by_name else names.find(each, by_name, "sheet") for each in sheets)
        return [by_name[name] for name in dict.fromkeys(picked)]

    def _blocks(self, header: int | None) -> list[Block]:
        tables, wanted = list(self.tables.values()), [self.tables[each] for each in self.wanted]
        if header is not None and not self.about:
            return [block for sheet in self.offered for block in blocks.under(header, sheet, tables, wanted)]
        every = [block for sheet in self.offered for block in self._blocks_in(sheet, tables)]
        if len(wanted) > 1 or any(block.table in self.wanted or block.is_claimed for block in every):
            return every
        # More of its headings are another table's, but nothing says that it is one, and this was asked for.
        again = [block for sheet in self.offered for block in self._blocks_in(sheet, wanted)]
        fields = {column.field for block in again for column in block.columns.values()}
        return again if fields - {None, NAME, NOTE, "cost", "weight", "class"} else every

    def _blocks_in(self, sheet: Worksheet, tables: Sequence[Headings]) -> list[Block]:
        """In an exported workbook the first row is the only header, whatever the rows below are named."""
        headings = self.tables.get(self.titles.get(names.key(sheet.name), "")) if self.about else None
        headings = headings or next((each for each in tables if _is_exported(sheet, each)), None)
        if headings and sheet.lines and sheet.lines[0].cells.get(0) == NAME:
            self.is_exported = True
            columns = {**headings.columns(sheet.lines[0]), 0: Column(NAME, NAME)}
            return [Block(sheet, headings.table, sheet.lines[0], columns, [], list(sheet.lines[1:]))]
        return blocks.blocks_in(sheet, tables)

    def _on_one_sheet(self, found: list[Block]) -> list[Block]:
        """The sheet named for the table, or the only one that has it, or sheets that are its sections."""
        headings = self.tables[found[0].table]
        sheets = list(dict.fromkeys(block.sheet.name for block in found))
        exact = [
            name
            for name in sheets
            if len(words(name)) == len(words(headings.table)) and headings.is_named(name)
        ]
        parts = [name for name in sheets if name not in exact and headings.section(name) is not None]
        titled = [name for name in sheets if headings.is_named(name)]
        chosen = exact + parts or titled or sheets
        if len(chosen) > 1 and len(chosen) > len(parts) + bool(exact):
            message = f"the sheets {names.listed(map(names.quoted, chosen))} all hold {headings.table}. "
            self.faults.append(SheetFault(message + remedy("choose_sheets")))
            chosen = chosen[:1]
        return [block for block in found if block.sheet.name in chosen]

    def _nothing_found(self, found: Sequence[Block]) -> str:
        if not any(sheet.lines for sheet in self.offered):
            return "it is empty."
        for sheet in self.offered:
            for line in sheet.lines[:10]:
                columns = (self.tables[table].columns(line).values() for table in self.wanted)
                if any(len(each) > 1 and all(c.field not in (None, NAME) for c in each) for each in columns):
                    where = f"row {line.number}" + (f' of sheet "{sheet.name}"' if sheet.name else "")
                    return f"the header in {where} has no column of names. Add one headed Name."
        if found and found[0].table:
            return f"this looks like a table of {found[0].table}, not of {self.wanted[0]}."
        fields = ", ".join(self.tables[self.wanted[0]].fields)
        wanted = names.listed(self.wanted, "or")
        return f"no row is a header for {wanted}. It needs Name and some of: {fields}. " + remedy("no_header")
