"""Reading a spreadsheet into a game."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from tiltyard import files, names
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.games.checker import Checker
from tiltyard.games.edits import with_entry
from tiltyard.games.faults import Fault, GameError
from tiltyard.games.game import (
    MOST_BYTES,
    Game,
    GameLike,
    build,
    load,
    model_of,
    origin_of,
    rows_of,
    tables_of,
    with_changes,
)
from tiltyard.games.grids import grids_of
from tiltyard.messages import remedy
from tiltyard.rules import schema
from tiltyard.spreadsheets import filters, in_play, lookups, merging, questions, warnings, workbook
from tiltyard.spreadsheets.columns import remembered
from tiltyard.spreadsheets.entries import Entry
from tiltyard.spreadsheets.formats import opening
from tiltyard.spreadsheets.formats.worksheet import SheetError, SheetFault, by_cause, letter
from tiltyard.spreadsheets.imported import ColumnRead, Imported, TableRead
from tiltyard.spreadsheets.layout.rows import SheetRow
from tiltyard.spreadsheets.outline import FoundTable, Outline, Request, known_rows
from tiltyard.spreadsheets.whole_table import read_entries


def import_sheet(
    game: GameLike,
    table: str,
    path: str | Path,
    *,
    content: bytes | str | None = None,
    columns: Mapping[str, str] | None = None,
    replace: bool = False,
    sheets: Sequence[str] = (),
    header: int | None = None,
    where: Sequence[str] = (),
    rows: Sequence[int | str] | None = None,
    skip_bad_rows: bool = False,
    encoding: str | None = None,
) -> Imported:
    """Read a table, such as "weapons", or "all" of them from a spreadsheet, merging rows by name.

    A lookup table, a die or a deck of written rules is a table too, and the sheet replaces its rows.

    Given `content`, the file's bytes or pasted text, `path` only names it. `columns` maps headings or letters
    to fields, "name", "note" or "ignore", and the game remembers them. `replace` drops what the sheet lacks.
    `sheets` picks a workbook's sheets. `header` is the header's row, or 0 if there is none. `where` keeps the
    rows that meet conditions such as "CR<=2", and `rows` those with numbers such as 7 or "2-40". `encoding`
    names the code page of a text that is not Unicode.

    A `SheetError` has every fault. With `skip_bad_rows`, a row that has one is left out instead.

    >>> read = import_sheet("d20", "weapons", "pasted", content="Weapon,Dmg\\nWhip,1d3")
    >>> read.tables["weapons"].added, str(read.game.weapons["Whip"].damage)
    (['Whip'], '1d3')
    """
    sheets, where = ([each] if isinstance(each, str) else each for each in (sheets, where))
    rows = [rows] if isinstance(rows, str) else rows
    request = Request(table, columns or {}, replace, sheets, header, skip_bad_rows, encoding)
    content = opening.content_of(path) if content is None else content
    outline = Outline(load(game), str(path), content, request)
    if outline.grids and (where or rows):
        raise TiltyardError(
            f"the rows of {names.listed(outline.grids)} are read whole, so they take no filter."
        )
    outline.choose(lambda part: filters.numbered(filters.meeting(part.rows, where, outline.blocks), rows))
    return Import(outline).finish()


class Import:
    """The second half of an import: from a file's outline to the checked game."""

    def __init__(self, outline: Outline) -> None:
        self.outline, self.game, self.replace = outline, outline.game, outline.request.replace
        self.text, self.data = origin_of(self.game).text, dict(self.game.data)
        self.exported: workbook.ExportedWorkbook | None = None
        self.faults = list(outline.faults)
        self.warnings, self.skipped = list(outline.warnings), list(outline.skipped)
        self.unused: list[str] = []
        self.entries: dict[str, list[Entry]] = {}
        self.reads: dict[str, TableRead] = {}
        self.grid_reads: dict[str, TableRead] = {}

    @cached_property
    def questions(self) -> list[questions.Question]:
        return questions.asked(self.outline)

    def finish(self) -> Imported:
        outline = self.outline
        if outline.finder.about:
            self._open_exported()
        for table, part in outline.parts.items():
            if not outline.faults:
                self.read(table, part.chosen)
        self._read_grids()
        if not outline.faults and self.questions:
            raise SheetError([each.fault() for each in self.questions], outline.source)
        self._settle_bad_rows()
        if self.replace and not self.exported:
            self._drop_comparisons()
            self._keep_rows_in_use()
        self._remember()
        game = self._checked_game()
        # A game too large to open again must not be written.
        files.check_size(game.to_toml().encode(), MOST_BYTES, f"with {outline.source}, the game file")
        for table, read in self.reads.items():
            merging.compare(read, self.game, game, table, [entry.name for entry in self._good(table)])
        if not self.exported:
            self.warnings[:0] = self.unused + self._try_out(game)
            self.warnings += warnings.about_game(game, self.reads) + warnings.about_encoding(outline)
            self.warnings += self._about_rules(game)
        game = with_changes(game, origin_of(self.game).changes)
        return Imported(
            game,
            outline.source,
            self.reads | self.grid_reads,
            self._settings(game),
            self.warnings,
            self.skipped,
        )

    def read(self, table: str, rows: Sequence[SheetRow]) -> None:
        """Merge these rows into the table, but for those with faults."""
        part, old = self.outline.parts[table], self.data.get(table, {})
        known = known_rows(self.game, self.data)
        entries = self.entries[table] = read_entries(rows, part.headings, known, self.outline.is_exported)
        fields, checker = part.headings.fields, self._checker(table)
        missing = merging.MissingGear(fields, known, self._bad_names(), are_faults=self.outline.is_exported)
        for entry in entries:
            if not self.exported:
                entry.name = known[table].get(names.key(entry.name), entry.name)
            missing.set_aside(entry)
            entry.merged = merging.merged(entry, old.get(entry.name, {}), fields, keep=not self.replace)
            if checker and entry.name:
                self._check(entry, table, checker)
        good = {entry.name: entry.merged for entry in self._good(table)}
        # A row that cannot be read is not one that the sheet lacks, so even replacing keeps it.
        stay = {entry.name for entry in entries} if self.replace else old
        if good or table in self.data:
            kept = {name: row for name, row in old.items() if name in stay}
            self.data[table] = {**good, **kept, **good} if self.replace else {**kept, **good}
        read = self.reads[table] = TableRead([], part.sections)
        if not self.exported:
            review = warnings.Review(self.game, part, self._good(table), good, {} if self.replace else old)
            self.warnings += review.warnings() + self._arm_waiting_fighters(table)
            self.unused += review.unused()
            read.kept = review.kept
        read.columns = _columns(part, entries)

    def _read_grids(self) -> None:
        """Write each grid's sheet into the rules. An exported workbook has the grid among its rules too."""
        request = self.outline.request
        chosen, header = ({}, None) if self.outline.wanted else (request.columns, request.header)
        exported = self.exported.original_grids() if self.exported else {}
        # From the last in the rules to the first, so that each is still where it was found.
        for name, sheet in reversed(self.outline.grids.items()):
            grid = grids_of(self.game.system)[name]
            if name in exported and not lookups.GridSheet(exported[name], sheet, {}, None).is_changed:
                continue
            read = lookups.GridSheet(grid, sheet, chosen, header)
            if (
                read.is_changed
                and name in exported
                and lookups.rows_of(exported[name]) != lookups.rows_of(grid)
            ):
                message = f'{name} was changed both here and on the sheet "{workbook.RULES}". Undo one.'
                read.faults.append(SheetFault(message, sheet.name))
            self.faults += read.faults
            self.warnings += read.warnings
            self.grid_reads = {name: read.summary()} | self.grid_reads
            if read.is_changed and not read.faults:
                self.data["rules"] = lookups.with_rows(self.data["rules"], grid, read.rows)

    def _about_rules(self, game: Game) -> list[str]:
        """What the written rules now find doubtful: gaps among a grid's keys, and keywords that they lack."""
        if "rules" not in game.data:
            return []
        old, new = (getattr(each.system, "warnings", ()) for each in (self.game, game))
        said = [each.in_full for each in new if each.message not in {before.message for before in old}]
        for table in self.reads:
            rows = {each.name: rows_of(game, table)[each.name] for each in self._good(table)}
            said += game.system.unknown_keywords(tables_of(game)[table], rows)  # type: ignore[attr-defined]
        return said

    def _try_out(self, game: Game) -> list[str]:
        """Note what each row now does, and point out those that are far out of line."""
        trial, said = in_play.Trial(game, self.outline.tables), list[str]()
        for table, read in self.reads.items():
            if entries := self._good(table):
                read.in_play = trial.rows(table, entries)
                read.reference = (
                    "one model of " if trial.one_model and table != "fighters" else ""
                ) + trial.name
                said += in_play.out_of_line(entries, read.in_play, self.outline.tables[table])
        return said

    def _good(self, table: str) -> list[Entry]:
        return [entry for entry in self.entries[table] if not entry.faults]

    def _bad_names(self) -> set[str]:
        return {names.key(entry.name) for each in self.entries.values() for entry in each if entry.faults}

    def _checker(self, table: str) -> Checker | None:
        """A checker that knows the options and gear so far, or None if those have faults of their own."""
        system = self.game.system
        checker = Checker(system)
        if table == "fighters":
            checker.options = checker.fields(system.options, self.data.get("options", {}), ("options",))
        for gear in (*system.gear, "weapons", "armor"):
            if gear == table:
                break
            checker.gear[gear] = checker.table(model_of(self.game, gear), self.data.get(gear, {}), gear)
        return None if checker.faults else checker

    def _check(self, entry: Entry, table: str, checker: Checker) -> None:
        """Give an entry the faults that the game would find in it, each at its cell."""
        if model := model_of(self.game, table):
            checker.row(model, entry.merged, entry.name, ())
        for fault in checker.faults:
            field = str(fault.path[0]) if fault.path else ""
            if field in entry.unreadable or (entry.unreadable and not field):
                continue
            if field in entry.places or not field:
                is_blank = field and not entry.typed(field)
                entry.fail(("it is blank, but " if is_blank else "") + fault.message, entry.places.get(field))
            else:
                offered = (
                    c.heading or letter(x) for x, c in entry.row.block.columns.items() if c.offer == field
                )
                ways = (remedy("match_column", heading=heading, field=field) for heading in offered)
                advice = next(ways, remedy("match_columns"))
                entry.fail(f"{field}: {fault.message} Add a column for it. " + advice, None)
        checker.faults.clear()

    def _arm_waiting_fighters(self, table: str) -> list[str]:
        if table == "fighters" or "fighters" not in self.data:
            return []
        self.data["fighters"], armed = merging.with_awaited_gear(self.data, self.game, table)
        gear = tables_of(self.game)[table]
        return [f"The {gear} that was named for {warnings.some(armed)} is now in use."] if armed else []

    def _settle_bad_rows(self) -> None:
        faults = [fault for each in self.entries.values() for entry in each for fault in entry.faults]
        can_go_on = any(map(self._good, self.entries))
        if self.outline.request.skip_bad_rows and can_go_on:
            self.skipped += by_cause(faults, "")
        elif faults:
            self.faults += faults
            self._refuse(remedy("skip_bad_rows") if can_go_on else "")

    def _open_exported(self) -> None:
        """An exported workbook is a whole game, so "all" takes its options, sections and comments too."""
        outline, request = self.outline, self.outline.request
        is_whole = not request.sheets and all(len(p.chosen) == len(p.rows) for p in outline.parts.values())
        is_all = names.key(request.table) == "all" and is_whole
        if outline.has_new_rules and not is_all:
            message = "this workbook has other rules than the game. Import all of its rows, or one table."
            raise SheetError([SheetFault(message)], outline.source)
        book = workbook.ExportedWorkbook(outline.worksheets, self.game)
        book.check(outline.finder.about or outline.worksheets[0], system=is_all)
        if book.faults:
            raise SheetError(book.faults, outline.source)
        if is_all:
            self.exported, self.replace = book, True
            self.text, old = book.original()
            self.data = {key: old[key] for key in old if key not in workbook.other_sections(old, self.game)}
            head = {key: self.game.data[key] for key in workbook.HEAD if key in self.game.data}
            self.data |= {key: value for key, value in head.items() if key == "rules" or key not in old}
            if (options := book.options(old.get("options", {}))) or "options" in old:
                self.data["options"] = options
            self.data |= book.sections(old)
            self.faults += book.faults

    def _drop_comparisons(self) -> None:
        """A goal that only compares two rows goes with them, and is no reason to keep them."""
        known, goals = known_rows(self.game, self.data), []
        for goal in self.data.get("goals", []):
            named = phrases.texts_in([goal.get("rows"), goal.get("no_worse_than")])
            is_judged = goal.get("no_worse_than") and goal.get("table") in self.entries
            if gone := [each for each in named if is_judged and names.key(each) not in known[goal["table"]]]:
                title = names.quoted(goal["name"]) if "name" in goal else "that compares them"
                self.warnings.append(
                    f"The sheet lacks {warnings.some(gone)}, so the goal {title} is dropped."
                )
            else:
                goals.append(goal)
        if "goals" in self.data:
            self.data = with_entry(self.data, "goals", goals or None)

    def _keep_rows_in_use(self) -> None:
        """Replacing a table must not disarm a fighter, so the rows that are still in use stay."""
        for table in reversed(self.entries):
            users = merging.in_use(self.data, self.game, table)
            for name, row in self.game.data.get(table, {}).items():
                if name not in self.data[table] and (user := users.get(names.key(name))):
                    self.data[table][name] = row
                    said = f'"{name}" is not in the sheet, but it stays because {user} uses it. '
                    self.warnings.append(said + remedy("change_first"))

    def _remember(self) -> None:
        encoding = None if self.outline.is_unicode else self.outline.encoding
        for part in self.outline.parts.values():
            if memory := remembered.memory_of(part.blocks, self.outline.source, encoding):
                self.text = remembered.with_memory(self.text, memory)

    def _checked_game(self) -> Game:
        try:
            game = build(self.data, self.game.source, self.text, origin_of(self.game).rules)
        except GameError as error:
            self.faults += map(self._placed, error.faults)
        if self.faults:
            self._refuse()
        return game

    def _refuse(self, advice: str = "") -> None:
        order = {sheet.name: index for index, sheet in enumerate(self.outline.worksheets)}
        self.faults.sort(key=lambda f: (order.get(f.sheet, -1), f.row or 0, (f.column or "").rjust(3)))
        raise SheetError(self.faults, self.outline.source, advice)

    def _placed(self, fault: Fault) -> SheetFault:
        if self.exported and fault.path[:1] == ("options",):
            name = str(fault.path[1]) if fault.path[1:] else ""
            row = self.exported.option_rows.get(name)
            return SheetFault(fault.message, workbook.OPTIONS, row, "B" if row else None, name=name)
        return SheetFault(f"with this sheet, {phrases.spell_path(fault.path)}: {fault.message}")

    def _settings(self, game: Game) -> list[str]:
        old, new = schema.plain(self.game.options), schema.plain(game.options)
        options = [f"options.{key}" for key in {**old, **new} if old.get(key) != new.get(key)]
        sections = workbook.other_sections({**self.game.data, **game.data}, game)
        return (
            (["rules"] if self.outline.has_new_rules else [])
            + options
            + [key for key in sections if self.game.data.get(key) != game.data.get(key)]
        )


def _columns(part: FoundTable, entries: Sequence[Entry]) -> list[ColumnRead]:
    """Each column once, however often its header is repeated, with the other fields that its cells gave."""
    gave: dict[tuple[int, int], dict[str, None]] = {}
    for entry in entries:
        places = entry.places | entry.implied
        for name, x in places.items():
            if entry.values.get(name) is not None:
                gave.setdefault((id(entry.row.block), x), {})[name] = None
    columns: dict[tuple[Any, ...], ColumnRead] = {}
    for block in part.blocks:
        for x, column in block.all_columns().items():
            others = [name for name in gave.get((id(block), x), ()) if name != column.field]
            read = ColumnRead(
                block.sheet.name, letter(x), column.heading, column.field, column.target, others
            )
            columns.setdefault((read.sheet, x, column.field or column.heading), read)
    return list(columns.values())
