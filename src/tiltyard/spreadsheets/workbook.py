"""Exporting a game as a workbook or a table as CSV, and reading back a workbook's other sheets."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tiltyard import files, names
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.games import document, phrases
from tiltyard.games.game import NEWEST_FORMAT, Game, GameLike, build, load, model_of, origin_of, tables_of
from tiltyard.games.grids import grids_of
from tiltyard.games.template import meaning
from tiltyard.rules import schema
from tiltyard.spreadsheets import lookups
from tiltyard.spreadsheets.formats.worksheet import SheetFault, Worksheet, text_of
from tiltyard.spreadsheets.values import cells, quoting

MARK = "Tiltyard workbook format"
ABOUT, OPTIONS, RULES, OTHER, ORIGINAL = "Game", "Options", "Rules", "Other sections", "Game file"
HEAD = ("format", "system", "rules")  # the keys that say how a game is played
HELP = "Edit any sheet, then read it back with: tiltyard import GAME all THIS.xlsx -o NEW.toml"
PIECE = 3_000  # characters of a long line in one cell, with room for their escapes

Value = str | float | None


def export(game: GameLike, path: str | Path, *, table: str | None = None, force: bool = False) -> None:
    """Write a whole game as an XLSX workbook, or one `table` as CSV. `import_sheet` reads it back."""
    game, ending = load(game), Path(path).suffix.lower()
    if ending != (".csv" if table else ".xlsx"):
        ways = "end its name with .xlsx for a whole game, or name a table and end it with .csv"
        raise TiltyardError(f"cannot export to {path}: {ways}.")
    files.write(
        path,
        _csv(game, names.find(table, titles_of(game), "table")) if table else workbook(game),
        force=force,
    )


def titles_of(game: Game) -> dict[str, str]:
    """The title of the sheet for each table and grid. It is numbered if its name will not do."""
    tables = [*(each for each in tables_of(game) if model_of(game, each)), *grids_of(game.system)]
    taken = (ABOUT, OPTIONS, RULES, OTHER, ORIGINAL, "History")  # the last is Excel's own
    return {
        name: f"Table {at + 1}"
        if len(name) > 31 or names.match(name, [*taken, *tables[:at]])
        else name.capitalize()
        for at, name in enumerate(tables)
    }


def _csv(game: Game, table: str) -> bytes:
    file = io.StringIO()
    for row in _table(game, table):
        # An apostrophe keeps a spreadsheet from taking text for a formula.
        csv.writer(file).writerow(
            re.sub(r"^(?=[-+=@])(?!-\d+$)", "'", x) if isinstance(x, str) else x for x in row
        )
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads accents


def workbook(game: Game) -> bytes:
    import xlsxwriter

    rules = game.data.get("rules")
    version = 1 if rules is None else game.data["format"]
    sheets: dict[str, Sequence[Sequence[Value]]] = {
        ABOUT: [[MARK, version], ["System", quoting.write_text(game.system.name)], [], [HELP]],
        **{title: _table(game, table) for table, title in titles_of(game).items()},
        OPTIONS: _options(game),
        **({} if rules is None else {RULES: _lines(rules)}),
        OTHER: _lines(document.rewritten("", other_sections(game.data, game))),
        ORIGINAL: _pieces(game.to_toml()),
    }
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        # Cells formatted as text keep a typed 1/3 from becoming a date, and +1 from becoming a formula.
        styles = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
        for title, rows in sheets.items():
            _fill(book.add_worksheet(title), rows, *styles)
        book.get_worksheet_by_name(ORIGINAL).hide()
    return file.getvalue()


def other_sections(data: Mapping[str, Any], game: Game) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key not in (*tables_of(game), *HEAD, "options")}


def _value(field: schema.Field, value: Any) -> Value:
    text = cells.write_cell(field, value)
    is_number = field.kind in ("integer", "number", "fraction") and type(value) in (int, float)
    return value if is_number and text_of(float(value)) == text else text or None


def _table(game: Game, table: str) -> list[list[Value]]:
    if grid := grids_of(game.system).get(table):
        return [
            [int(x) if re.fullmatch(r"-?[1-9]\d*|0", x) else x or None for x in row]
            for row in lookups.as_typed(grid)
        ]
    fields = schema.describe(model_of(game, table))
    rows = [
        [quoting.write_text(name), *(_value(field, row.get(key)) for key, field in fields.items())]
        for name, row in game.data.get(table, {}).items()
    ]
    return [["name", *fields], *rows]


def _options(game: Game) -> list[list[Value]]:
    given = game.data.get("options", {})
    rows = [
        [key, _value(field, given.get(key)), _value(field, field.default), meaning(field)]
        for key, field in schema.describe(game.system.options).items()
    ]
    return [["option", "value", "default", "meaning"], *rows]


def _lines(toml: str) -> list[list[Value]]:
    return [[line] for line in toml.split("\n")]


def _trimmed(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().split("\n")]


def _pieces(text: str) -> list[list[Value]]:
    return [[quoting.write_text(text[at : at + PIECE])] for at in range(0, len(text), PIECE)]


def _fill(sheet: Any, rows: Sequence[Sequence[Value]], as_text: Any, bold: Any) -> None:
    has_header = sheet.name not in (RULES, OTHER, ORIGINAL)
    for x in range(max(map(len, rows), default=0)):
        column = [row[x] for row in rows if x < len(row) and row[x] is not None]
        width = min(60, max((len(str(value)) + 2 for value in column), default=0))
        sheet.set_column(x, x, max(8, width), as_text)
    for y, row in enumerate(rows):
        for x, value in enumerate(row):
            if isinstance(value, str) and len(value) > quoting.MOST_CHARACTERS:
                limit = f"{quoting.MOST_CHARACTERS:,} characters in a cell"
                raise LimitError(f'"{value[:40]}..." is past the limit of {limit}. Shorten it.')
            if isinstance(value, str):
                _write_string(sheet, y, x, value, bold if has_header and not y else as_text)
            elif value is not None:
                sheet.write_number(y, x, value)
    if has_header and sheet.name != ABOUT:
        sheet.freeze_panes(1, 1)


def _write_string(sheet: Any, y: int, x: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own XML
        sheet.write_rich_string(y, x, text[:1], style, text[1:], style)
    elif text:
        sheet.write_string(y, x, text, style)


class ExportedWorkbook:
    """What an exported workbook holds beside its tables."""

    def __init__(self, worksheets: Sequence[Worksheet], game: Game) -> None:
        self.worksheets, self.game = {names.key(sheet.name): sheet for sheet in worksheets}, game
        self.faults: list[SheetFault] = []
        self.option_rows: dict[str, int] = {}

    @staticmethod
    def is_first_sheet(sheet: Worksheet) -> bool:
        return bool(sheet.lines) and sheet.lines[0].cells.get(0) == MARK

    def check(self, about: Worksheet, *, system: bool) -> None:
        said = {text_of(line.cells.get(0, "")): line for line in about.lines}
        version = text_of(said[MARK].cells.get(1, ""))
        if version not in map(str, range(1, NEWEST_FORMAT + 1)):
            origin = "is from a newer Tiltyard" if version.isdigit() and version != "0" else "is unknown"
            known = f"formats 1 to {NEWEST_FORMAT}"
            message = f"workbook format {version} {origin}, and this one reads {known}."
            self.faults.append(SheetFault(message, about.name, said[MARK].number, "B"))
        elif system and "System" in said:
            name, own = quoting.read_text(said["System"].cells.get(1, "")), self.game.system.name
            if names.key(name) != names.key(own):
                message = f'this is a game of "{name}", not "{own}". Import it into a game of that system.'
                self.faults.append(SheetFault(message, about.name, said["System"].number, "B"))

    def original(self) -> tuple[str, dict[str, Any]]:
        """The game file that was exported, for its comments. If it is gone or damaged, only they are lost."""
        try:
            text = "".join(quoting.read_text(line.cells.get(0, "")) for line in self._sheet(ORIGINAL).lines)
            data = phrases.parse(text)
            tables = [data.get(key, {}) for key in ("options", *tables_of(self.game))]
            rows = [row for table in tables[1:] if isinstance(table, dict) for row in table.values()]
            if text and all(isinstance(each, dict) for each in [*tables, *rows]):
                return text, data
        except ValueError:
            pass
        return origin_of(self.game).text, dict(self.game.data)

    def rules(self) -> str | None:
        """Its written rules, if it has any. Unless edited, they are the original's to the letter."""
        original = self._original_rules()
        if names.key(RULES) not in self.worksheets:
            return original
        text = self._text(RULES) + "\n"
        return original if original is not None and _trimmed(original) == _trimmed(text) else text

    def _original_rules(self) -> str | None:
        rules = self.original()[1].get("rules") if names.key(ORIGINAL) in self.worksheets else None
        return rules if isinstance(rules, str) else None

    def original_grids(self) -> Mapping[str, Any]:
        """The grids as they were exported, by which to tell on which sheet one was edited."""
        try:
            return grids_of(
                build({"format": NEWEST_FORMAT, "rules": self._original_rules()}, ORIGINAL).system
            )
        except TiltyardError:
            return {}

    def options(self, old: Mapping[str, Any]) -> dict[str, Any]:
        if names.key(OPTIONS) not in self.worksheets:
            return dict(old)
        fields, options = schema.describe(self.game.system.options), {}
        for line in self._sheet(OPTIONS).lines[1:]:
            column, typed = "A", line.cells.get(1, "")
            if line.cells.get(0) in self.game.system.options._retired:
                continue
            try:
                key = names.find(text_of(line.cells.get(0, "")), fields, "option")
                if self.option_rows.setdefault(key, line.number) != line.number:
                    raise TiltyardError(f"row {self.option_rows[key]} sets {key} too. Delete one.")
                column = "B"
                is_same = key in old and text_of(typed) == cells.write_cell(fields[key], old[key])
                options[key] = old[key] if is_same else cells.read_cell(fields[key], typed)
            except TiltyardError as error:
                self.faults.append(SheetFault(str(error), OPTIONS, line.number, column))
        return {key: value for key, value in options.items() if value is not None}

    def sections(self, old: Mapping[str, Any]) -> dict[str, Any]:
        if names.key(OTHER) not in self.worksheets:
            return other_sections(old, self.game)
        try:
            sections = phrases.parse(self._text(OTHER))
        except ValueError as error:
            self.faults.append(SheetFault(f"this is not valid TOML: {error}.", OTHER))
            return other_sections(old, self.game)
        for key in sections.keys() - other_sections(sections, self.game).keys():
            self.faults.append(SheetFault(f"{key} has a sheet of its own. Set it there.", OTHER))
        return other_sections(sections, self.game)

    def _text(self, name: str) -> str:
        lines = {line.number: " ".join(map(str, line.cells.values())) for line in self._sheet(name).lines}
        return "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))

    def _sheet(self, name: str) -> Worksheet:
        return self.worksheets.get(names.key(name), Worksheet(name, []))
