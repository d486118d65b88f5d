"""Reading a spreadsheet into a game."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tiltyard import files, names
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.games.faults import Fault, GameError
from tiltyard.games.game import MOST_BYTES as MOST_GAME_BYTES
from tiltyard.games.game import TABLES, Game, GameLike, build, load, model_of, origin_of, with_changes
from tiltyard.messages import remedy
from tiltyard.rules import schema
from tiltyard.spreadsheets import merging, warnings, workbook
from tiltyard.spreadsheets.formats.worksheet import SheetError, SheetFault, letter
from tiltyard.spreadsheets.imported import ColumnRead, Imported, TableRead
from tiltyard.spreadsheets.layout.blocks import Block
from tiltyard.spreadsheets.layout.entries import Entry
from tiltyard.spreadsheets.layout.finding import Found, content_of, find
from tiltyard.spreadsheets.layout.headers import IGNORE, NAME, Headings, table_named
from tiltyard.spreadsheets.layout.reader import Reader


def import_sheet(
    game: GameLike,
    table: str,
    path: str | Path,
    *,
    content: bytes | str | None = None,
    columns: Mapping[str, str] | None = None,
    replace: bool = False,
    sheets: Sequence[str] = (),
) -> Imported:
    """Read "weapons", "armor", "fighters" or "all" from a spreadsheet, merging rows by name.

    Given `content`, the file's bytes or pasted text, `path` only names it. `columns` maps headings to
    fields, "name", "note" or "ignore". `replace` drops what the sheet lacks. `sheets` picks a workbook's
    sheets. A `SheetError` has every fault.
    """
    game, source = load(game), str(path)
    wanted = _wanted(game, table)
    order = sorted((each for each in TABLES if model_of(game, each)), key=lambda each: each not in wanted)
    tables = {each: Headings(each, schema.describe(model_of(game, each)), columns or {}) for each in order}
    _check_targets(columns or {}, [tables[each] for each in wanted])
    content = content_of(path) if content is None else content
    found = find(content, source, tables, wanted, [sheets] if isinstance(sheets, str) else sheets)
    job = _Import(game, source, found, replace)
    if found.about:
        job.open_exported(is_all=names.key(table) == "all" and not sheets)
    job.check_headings(columns or {})
    for each in TABLES:
        if each in found.blocks:
            job.read(tables[each], found.blocks[each])
    return job.finish()


def _wanted(game: Game, table: str) -> list[str]:
    name = table_named(table) or names.find(table, [*TABLES, "all"], "table")
    if name != "all" and not model_of(game, name):
        raise TiltyardError(f"the {game.system.name} system has no {name} table.")
    return [each for each in TABLES if model_of(game, each) and name in (each, "all")]


def _check_targets(columns: Mapping[str, str], tables: Sequence[Headings]) -> None:
    for heading, target in columns.items():
        if not any(names.key(heading) in each.chosen for each in tables):
            known = [NAME, *(field for each in tables for field in each.fields), IGNORE]
            raise TiltyardError(f'for the column "{heading}", {names.unknown(target, known, "field")}')


class _Import:
    """One import, from the blocks that were found to the checked game."""

    def __init__(self, game: Game, source: str, found: Found, replace: bool) -> None:
        self.game, self.source, self.found, self.replace = game, source, found, replace
        self.text, self.data = origin_of(game).text, dict(game.data)
        self.exported: workbook.ExportedWorkbook | None = None
        self.faults: list[SheetFault] = []
        self.warnings: list[str] = []
        self.skipped = list(found.skipped)
        self.entries: dict[str, dict[str, Entry]] = {}
        self.reads: dict[str, TableRead] = {}
        self.typos: dict[tuple[str, str], str] = {}  # the heading that may be meant for a table's field

    def open_exported(self, *, is_all: bool) -> None:
        """Our own workbook is a whole game, so "all" takes its options, sections and comments too."""
        book = workbook.ExportedWorkbook(self.found.worksheets, self.game)
        book.check(self.found.about or self.found.worksheets[0], system=is_all)
        if book.faults:
            raise SheetError(book.faults, self.source)
        if is_all:
            self.exported, self.replace = book, True
            self.text, old = book.original()
            self.data = {key: old[key] for key in old if key not in workbook.other_sections(old)}
            self.data |= {key: self.game.data[key] for key in ("format", "system") if key not in old}
            if (options := book.options(old.get("options", {}))) or "options" in old:
                self.data["options"] = options
            self.data |= book.sections(old)
            self.faults += book.faults

    def check_headings(self, columns: Mapping[str, str]) -> None:
        blocks = [block for each in self.found.blocks.values() for block in each]
        headings = list(dict.fromkeys(c.heading for block in blocks for c in block.columns.values()))
        for heading in columns:
            if names.match(heading, headings) is None:
                self.faults.append(
                    SheetFault(f"among the columns to match, {names.unknown(heading, headings, 'column')}")
                )

    def read(self, headings: Headings, blocks: Sequence[Block]) -> None:
        table, fields = headings.table, headings.fields
        known = {each: {names.key(name): name for name in self.data.get(each, {})} for each in TABLES}
        reader = Reader(headings, known, literal=self.found.about is not None)
        reader.read(blocks)
        self.faults += reader.faults
        self.skipped += [each.located("").lstrip(", ") for each in reader.skipped]
        self.warnings += [f"In {each.located('')}" for each in reader.warnings]
        if not reader.entries and not reader.faults and not self.found.about:
            message = f"there are no rows of {table} under this header."
            self.faults.append(SheetFault(message, blocks[0].sheet.name, blocks[0].header.number))
        old = self.data.get(table, {})
        entries = self.entries[table] = {
            entry.name if self.exported else known[table].get(key, entry.name): entry
            for key, entry in reader.entries.items()
        }
        rows = {
            name: merging.merged(entry, old.get(name, {}), fields, keep=not self.replace)
            for name, entry in entries.items()
        }
        if rows or table in self.data:
            self.data[table] = rows if self.replace else {**old, **rows}
        self.reads[table] = TableRead(self._columns(headings, blocks), reader.sections)
        if not self.exported:
            self.warnings += warnings.about_rows(entries, rows, {} if self.replace else old, headings)

    def _columns(self, headings: Headings, blocks: Sequence[Block]) -> list[ColumnRead]:
        columns: dict[tuple[Any, ...], ColumnRead] = {}
        for block in blocks:
            used = {x for line in block.lines if len(line.cells) > 1 for x in line.cells}
            for x in sorted({*block.columns, *used}):
                column = block.columns.get(x)
                heading, field = (column.heading, column.field) if column else ("", None)
                read = ColumnRead(block.sheet.name, letter(x), heading, field)
                columns.setdefault((read.sheet, x, field or heading), read)
        guesses = headings.guess(column for block in blocks for column in block.columns.values())
        for heading, field in guesses.items():
            advice = remedy("match_column", heading=heading, field=field)
            self.warnings.append(f'The column "{heading}" is kept only as a note. ' + advice)
            self.typos[headings.table, field] = heading
        return list(columns.values())

    def _keep_rows_in_use(self) -> None:
        """Replacing a table must not disarm a fighter, so the rows that are still in use stay."""
        for table in reversed(self.entries):
            users = merging.in_use(self.data, self.game, table)
            for name, row in self.game.data.get(table, {}).items():
                if name not in self.data[table] and (user := users.get(names.key(name))):
                    self.data[table][name] = row
                    self.warnings.append(
                        f'"{name}" is not in the sheet, but it stays because {user} uses it. '
                        + remedy("change_first")
                    )

    def finish(self) -> Imported:
        if self.replace and not self.exported:
            self._keep_rows_in_use()
        try:
            game = self._build(self.data)
        except GameError as error:
            self.faults += filter(None, map(self._placed, error.faults + self._hidden_by(error.faults)))
            if not self.faults:
                raise
        if self.faults:
            order = {sheet.name: index for index, sheet in enumerate(self.found.worksheets)}
            self.faults.sort(key=lambda f: (order.get(f.sheet, -1), f.row or 0, (f.column or "").rjust(3)))
            raise SheetError(self.faults, self.source)
        # A game too large to open again must not be written.
        files.check_size(game.to_toml().encode(), MOST_GAME_BYTES, f"with {self.source}, the game file")
        for table, read in self.reads.items():
            merging.compare(read, self.game, game, table, self.entries[table])
        game = with_changes(game, origin_of(self.game).changes)
        return Imported(game, self.source, self.reads, self._settings(game), self.warnings, self.skipped)

    def _build(self, data: Mapping[str, Any]) -> Game:
        return build(data, self.game.source, self.text, origin_of(self.game).rules)

    def _hidden_by(self, faults: Sequence[Fault]) -> list[Fault]:
        """The fighters' faults, which a fault in any gear keeps the game's check from reaching."""
        bad = {fault.path[:2] for fault in faults if fault.path[0] in ("weapons", "armor")}
        if not bad or "fighters" not in self.entries:
            return []
        keys, data = {names.key(str(path[-1])) for path in bad}, dict(self.data)
        for table in {"weapons", "armor"} & data.keys():
            data[table] = {name: row for name, row in data[table].items() if (table, name) not in bad}
        fighters = data.get("fighters", {}).items()
        data["fighters"] = {
            n: row for n, row in fighters if keys.isdisjoint(map(names.key, phrases.texts_in(row)))
        }
        try:
            self._build(data)
        except GameError as error:
            return [fault for fault in error.faults if fault.path[0] == "fighters"]
        return []

    def _placed(self, fault: Fault) -> SheetFault | None:
        """A fault of the new game, at the cell that it came from; None if that cell has one already."""
        table, name, field = (*map(str, fault.path), "", "", "")[:3]
        if entry := self.entries.get(table, {}).get(name):
            if field in entry.unreadable or (entry.unreadable and not field):
                return None
            if field in entry.places or not field:
                return entry.fault(fault.message, entry.places.get(field))
            heading = self.typos.get((table, field))
            advice = (
                remedy("match_column", heading=heading, field=field) if heading else remedy("match_columns")
            )
            return entry.fault(f"{field}: {fault.message} Add a column for it. " + advice, None)
        if self.exported and table == "options":
            row = self.exported.option_rows.get(name)
            return SheetFault(fault.message, workbook.OPTIONS, row, "B" if row else None, name=name)
        return SheetFault(f"with this sheet, {phrases.spell_path(fault.path)}: {fault.message}")

    def _settings(self, game: Game) -> list[str]:
        old, new = schema.plain(self.game.options), schema.plain(game.options)
        options = [f"options.{key}" for key in {**old, **new} if old.get(key) != new.get(key)]
        sections = workbook.other_sections({**self.game.data, **game.data})
        return options + [key for key in sections if self.game.data.get(key) != game.data.get(key)]
