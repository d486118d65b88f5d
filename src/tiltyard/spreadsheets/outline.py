"""The first half of an import: a file's tables, with each column's field and the rows that are wanted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tiltyard import files, names
from tiltyard.errors import TiltyardError
from tiltyard.games.game import WRITTEN_FORMAT, Game, build, model_of, origin_of, tables_of
from tiltyard.games.grids import grids_of
from tiltyard.messages import remedy
from tiltyard.rules import schema
from tiltyard.spreadsheets import workbook
from tiltyard.spreadsheets.columns import mapping, remembered
from tiltyard.spreadsheets.columns.matching import ColumnMatcher
from tiltyard.spreadsheets.columns.readings import Doubt, ReadingChooser
from tiltyard.spreadsheets.finding import TableFinder
from tiltyard.spreadsheets.formats import opening
from tiltyard.spreadsheets.formats.worksheet import SheetFault, Worksheet, letter, text_of
from tiltyard.spreadsheets.layout import blocks
from tiltyard.spreadsheets.layout.blocks import Block
from tiltyard.spreadsheets.layout.headings import IGNORE, NAME, NOTE, Headings, Match, table_named, words
from tiltyard.spreadsheets.layout.rows import LineSorter, SheetRow
from tiltyard.spreadsheets.notes import KEYWORD_HEADINGS, holds_attack
from tiltyard.spreadsheets.values import numbers
from tiltyard.spreadsheets.values.cells import KnownRows


@dataclass(frozen=True)
class Request:
    """How the designer wants a file read. `import_sheet` explains each part."""

    table: str
    columns: Mapping[str, str] = field(default_factory=dict)
    replace: bool = False
    sheets: Sequence[str] = ()
    header: int | None = None
    skip_bad_rows: bool = False
    encoding: str | None = None


@dataclass
class FoundTable:
    """What a file holds for one of the game's tables."""

    headings: Headings
    blocks: Sequence[Block]
    sections: list[str]
    rows: list[SheetRow]
    chosen: list[SheetRow]
    """The rows to import."""


class Outline:
    """A file's tables, found and matched to the game's, before any row is read.

    Faults in headers are gathered in `faults`. A file that cannot be opened at all raises an error.
    """

    def __init__(self, game: Game, source: str, content: bytes | str, request: Request) -> None:
        self.game, self.source, self.request = game, source, request
        self.faults: list[SheetFault] = []
        self.warnings: list[str] = []
        self.doubts: list[Doubt] = []
        self.parts: dict[str, FoundTable] = {}
        self._use_tables_of(game)
        self._open(content)
        self.has_new_rules = self._take_rules()
        self.grids = self._grid_sheets()
        mapping.check_targets(
            request.columns if self.wanted else {}, [self.tables[each] for each in self.wanted]
        )
        self.recalled = {
            table: remembered.columns_for(
                [m for m in self.memories if m.table == table], source, self.worksheets
            )
            for table in self.wanted
        }
        sheets = [each for each in self.worksheets if each not in self.grids.values()]
        tables, titles = self._with_chosen(self.recalled), workbook.titles_of(self.game)
        self.finder = TableFinder(sheets, tables, self.wanted, source, titles)
        found = self._find() if self.wanted else {}
        self.faults += self.finder.faults if found or not self.grids else []
        self.skipped, self.is_exported = self.finder.skipped, self.finder.is_exported
        for table in _in_order(self.game):
            if table in found:
                self.parts[table] = self._part(self.tables[table], found[table])
        if self.parts:
            self._check_keys()

    @property
    def blocks(self) -> list[Block]:
        return [block for part in self.parts.values() for block in part.blocks]

    def choose(self, pick: Callable[[FoundTable], list[SheetRow]]) -> None:
        """Import only some of each table's rows."""
        for table, part in self.parts.items():
            part.chosen = pick(part)
            if left := len(part.rows) - len(part.chosen):
                self.skipped.append(f"{left:,} of the {len(part.rows):,} rows of {table}, as asked")
        if any(each.rows for each in self.parts.values()) and not any(
            each.chosen for each in self.parts.values()
        ):
            self.faults.append(SheetFault("none of its rows is among those asked for."))

    def _use_tables_of(self, game: Game) -> None:
        self.game, self.wanted = game, _wanted(game, self.request.table)
        order = sorted(_in_order(game), key=lambda each: each not in self.wanted)
        self.tables = {each: Headings(each, _fields(game, each)) for each in order}
        memories = remembered.memories_in(origin_of(game).text)
        self.memories = [each for each in memories if each.table in self.wanted]

    def _take_rules(self) -> bool:
        """An exported workbook, read whole, brings its written rules, and those say what its columns are."""
        is_all = names.key(self.request.table) == "all" and not self.request.sheets
        if not is_all or not any(map(workbook.ExportedWorkbook.is_first_sheet, self.worksheets)):
            return False
        rules = workbook.ExportedWorkbook(self.worksheets, self.game).rules()
        if rules is None or rules == self.game.data.get("rules"):
            return False
        game = build({"format": WRITTEN_FORMAT, "rules": rules}, f'{self.source}, sheet "{workbook.RULES}"')
        self._use_tables_of(replace(game, source=self.game.source))
        return True

    def _grid_sheets(self) -> dict[str, Worksheet]:
        """For each of the rules' grids that is asked for, the sheet that is named for it, or the only one."""
        request, titles = self.request, workbook.titles_of(self.game)
        sheets = [each for each in self.worksheets if each.lines and not each.hidden]
        if request.sheets:
            sheets = [each for each in self.worksheets if names.match(each.name, request.sheets)]
        found = {}
        for name in grids_of(self.game.system):
            named = [
                x
                for x in sheets
                if x.name == titles[name]
                or (words(x.name) == words(name) and titles[name] == name.capitalize())
            ]
            if not self.wanted and name == _table(self.game, request.table):
                if not sheets:
                    raise TiltyardError(
                        f"{self.source} has no rows" + (" on that sheet" if request.sheets else "") + "."
                    )
                if not named and len(sheets) > 1:
                    raise TiltyardError(
                        f"{self.source} has no sheet named for {name}. " + remedy("choose_sheets")
                    )
                found[name] = (named or sheets)[0]
            elif named and names.key(request.table) == "all":
                found[name] = named[0]
        return found

    def _with_chosen(self, recalled: Mapping[str, Mapping[str, str]]) -> dict[str, Headings]:
        return {
            table: each.with_chosen(
                mapping.by_heading({**recalled.get(table, {}), **self.request.columns}, each)
            )
            for table, each in self.tables.items()
        }

    def _open(self, content: bytes | str) -> None:
        is_text = isinstance(content, bytes) and opening.is_text(content)
        detected = files.encoding_of(content) if isinstance(content, bytes) and is_text else None
        self.is_unicode, self.encoding = detected != files.WESTERN, self.request.encoding
        if not self.is_unicode and not self.encoding:
            self.encoding = remembered.encoding_for(self.memories, self.source)
        tables = list(self._with_chosen({}).values())
        only = [*self.request.sheets, workbook.ABOUT] if self.request.sheets else []
        self.worksheets = opening.worksheets_of(
            content, self.source, self.encoding or detected, lambda row: blocks.fit(row, tables), only
        )

    def _find(self) -> dict[str, list[Block]]:
        """Each wanted table's blocks. If no header is found, columns that were chosen by letter need none."""
        request, table = self.request, self.wanted[0]
        found = self.finder.find(request.sheets, request.header)
        if len(self.wanted) > 1 or (found and request.header):
            return found
        letters = remembered.letters_for(self.memories, self.source)
        chosen = {**letters, **self.recalled[table], **request.columns}
        if found and found[table][0].header.cells and not mapping.is_a_row(found[table][0], chosen):
            return found
        self.recalled[table] = letters or self.recalled[table]
        if request.header is not None or not mapping.has_letters(chosen):
            return found
        if header := self.finder.likely_header():
            self.warnings.append(
                f"Row {header} is taken to hold the headings. If it does not, set the header to none."
            )
        return self.finder.find(request.sheets, header)

    def _part(self, headings: Headings, found: Sequence[Block]) -> FoundTable:
        known = known_rows(self.game)
        for block in found:
            mapping.apply(block, self.request.columns, self.recalled[block.table], headings)
            if not self.is_exported and any(column.field == NAME for column in block.columns.values()):
                self._match(block, headings, known)
            self._check_header(block, headings)
        self._say_remembered(found, headings)
        finder = LineSorter(headings, known, literal=self.is_exported)
        finder.read([each for each in found if any(c.field == NAME for c in each.columns.values())])
        self.faults += finder.faults
        self.skipped += [each.located("").lstrip(", ") for each in finder.skipped]
        self.warnings += ["In " + each.located("") for each in finder.warnings]
        if not finder.rows and not self.faults and not self.is_exported:
            message = f"there are no rows of {headings.table} under this header."
            self.faults.append(found[0].fault(found[0].header, None, message))
        return FoundTable(headings, found, finder.sections, finder.rows, finder.rows)

    def _match(self, block: Block, headings: Headings, known: KnownRows) -> None:
        matcher = ColumnMatcher(block, headings, headings.context(known, block.sheet))
        said, rows = matcher.match(), list(self.game.data.get(block.table, {}).values())
        doubts = list(ReadingChooser(block, headings, matcher.samples, rows).choose())
        self.doubts += [each for each in doubts if not each.is_settled]
        said += [each.said() for each in doubts if each.is_settled]
        named, cells = block.columns[block.name_column], matcher.samples.get(block.name_column, [])
        if named.match == Match.LOOSE and cells and all(blocks.FIGURE.fullmatch(text_of(x)) for x in cells):
            title = named.heading or letter(block.name_column)
            said.append(
                f'The column "{title}" is read as the names, but holds only figures. Add one headed Name.'
            )
        self.warnings += [each for each in said if each not in self.warnings]

    def _check_header(self, block: Block, headings: Headings) -> None:
        def fault(x: int | None, message: str) -> None:
            self.faults.append(block.fault(block.header, x, message))

        seen: dict[tuple[str | None, str], int] = {}
        for x, column in block.columns.items():
            advice = remedy("keep_as_note", heading=column.heading or letter(x))
            first, field = seen.setdefault((column.field, column.part), x), headings.field_of(column)
            if first != x and column.field not in (None, NOTE, IGNORE):
                fault(x, f"column {letter(first)} already gives {column.field}. " + advice)
            elif column.unit and field:
                try:
                    numbers.check_unit(field, column.unit)
                except TiltyardError as error:
                    fault(x, f"{error} " + advice)
        if (NAME, "") not in seen:
            fault(None, "no column gives the names. " + remedy("match_columns"))
        elif (
            not self.is_exported
            and not any(map(headings.field_of, block.columns.values()))
            and not _has_attacks(block, headings)
        ):
            offers = ((column.heading or letter(x), column.offer) for x, column in block.columns.items())
            ways = (
                remedy("match_column", heading=heading, field=offer) for heading, offer in offers if offer
            )
            listed = ", ".join(headings.fields)
            fault(None, f"no column is one of the fields: {listed}. " + next(ways, remedy("match_columns")))

    def _say_remembered(self, found: Sequence[Block], headings: Headings) -> None:
        used = {
            f'"{column.heading or letter(x)}" as {column.target}': None
            for block in found
            for x, column in block.columns.items()
            if column.match == Match.CHOSEN
            and x not in mapping.chosen_in(block, self.request.columns, headings)
        }
        if used:
            self.warnings.append(f"Read as in the last import of this sheet: {names.listed(used)}.")

    def _check_keys(self) -> None:
        every = self.blocks
        known = [column.heading or letter(x) for block in every for x, column in block.columns.items()]
        for key in self.request.columns:
            if not any(mapping.places(key, block) for block in every):
                self.faults.append(SheetFault(names.unknown(key, dict.fromkeys(known), "column")))


def _has_attacks(block: Block, headings: Headings) -> bool:
    context = headings.context({}, block.sheet)
    return any(
        holds_attack("", str(cell), context) for line in block.lines[:9] for cell in line.cells.values()
    )


def known_rows(game: Game, data: Mapping[str, Any] | None = None) -> dict[str, dict[str, str]]:
    """For each table, its rows' names by `names.key`. `data` is the game's, as changed so far."""
    tables = {table: (data or game.data).get(table, {}) for table in tables_of(game)}
    return {table: {names.key(name): name for name in rows} for table, rows in tables.items()}


def _fields(game: Game, table: str) -> dict[str, schema.Field]:
    """A table's fields. One that needs an option which is off is in no fight of this game."""
    options, fields = schema.plain(game.options), dict(schema.describe(model_of(game, table)))
    for name, each in fields.items():
        if not all(options.get(option) in values for option, values in each.needs_options):
            fields[name] = replace(each, in_fights=False)
    checked = getattr(game.system, "checked", None)
    columns = checked.declared.columns.get(tables_of(game)[table], {}) if checked else {}
    for name in [name for name, each in columns.items() if each.type.kind == "keywords"][:1]:
        # Any column that is headed as a list of keywords can fill the rules' own.
        fields[name] = replace(
            fields[name], also=(*fields[name].also, *sorted(KEYWORD_HEADINGS), "special rules")
        )
    return fields


def _in_order(game: Game) -> list[str]:
    """The game's tables, each after those whose rows it can name."""
    return [each for each in dict.fromkeys([*game.system.gear, *tables_of(game)]) if model_of(game, each)]


def _table(game: Game, table: str) -> str:
    known = [*tables_of(game), *grids_of(game.system), "all"]
    alike = (each for each in known if words(each) == words(table))
    return (
        names.match(table, known)
        or next(alike, None)
        or table_named(table)
        or names.find(table, known, "table")
    )


def _wanted(game: Game, table: str) -> list[str]:
    """The tables of rows that are asked for. There are none if one of the rules' grids is."""
    name = _table(game, table)
    if name in tables_of(game) and not model_of(game, name):
        raise TiltyardError(f"the {game.system.name} system has no {name} table.")
    return [each for each in _in_order(game) if name in (each, "all")]
