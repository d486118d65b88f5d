"""The grids of written rules as sheets: lookup tables, dice with symbols, and decks.

The order of a grid's rows matters, so a sheet replaces all of them. Columns that it lacks keep their cells.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.messages import remedy
from tiltyard.rules import schema
from tiltyard.rules.rows import Row
from tiltyard.spreadsheets.formats.worksheet import Cell, Line, SheetFault, Worksheet, letter, text_of
from tiltyard.spreadsheets.imported import Change, ColumnRead, TableRead
from tiltyard.spreadsheets.layout.headings import COUNT_WORDS, IGNORE, NOTE, words
from tiltyard.spreadsheets.layout.rows import TOTALS
from tiltyard.spreadsheets.values import cells, compounds, numbers, quoting

if TYPE_CHECKING:
    from tiltyard.language.checking.grids import Grid

KEYS = [  # as rulebooks print them, and as the rules spell them
    (r"\+?(-?\d+) ?(?:-|to|\.\.) ?\+?(-?\d+)", r"\1 to \2"),
    (r"(?:>=|\u2265) ?(-?\d+)|\+?(-?\d+) ?(?:\+|(?:or|and) (?:more|higher|above|over|up))", r"\1\2 or more"),
    (
        r"(?:<=|\u2264|up to) ?(-?\d+)|\+?(-?\d+) ?(?:-+|(?:or|and) (?:less|lower|fewer|below|under))",
        r"\1\2 or less",
    ),
    (r"\+?(-?\d+)", r"\1"),
    (r"else|otherwise|(?:any )?other", "else"),
]
COUNTS = {*COUNT_WORDS, "copie", "quantity", "card", "face", "side"}
KINDS: dict[str, schema.Kind] = {"flag": "flag", "number": "integer", "dice": "dice"}

GridCells = list[list[str]]
"""A grid's cells as the rules spell them, with the names of its columns first."""


def rows_of(grid: "Grid") -> GridCells:
    titles, *rows = ([cell.text for cell in row] for row in (grid.written.columns, *grid.written.rows))
    return [titles, *([_key(first, grid) if grid.keys else first, *rest] for first, *rest in rows)]


def _key(text: str, grid: "Grid") -> str:
    """One spelling for a key, which no spreadsheet takes for a date. Percentile dice print 100 as 00."""
    plain = re.sub(
        r"\b0(?=\d)", "", re.sub(r"(?<!\d)00$", "100", " ".join(numbers.plain_signs(text).lower().split()))
    )
    for pattern, spelling in KEYS[-1:] if grid.has_words else KEYS:
        if found := re.fullmatch(pattern, plain):
            return found.expand(spelling)
    if cells.DATE.fullmatch(text):
        raise quoting.made_a_date(text)
    if not text or not grid.has_words:
        raise TiltyardError(f'"{text[:60]}" is no key. Write one such as 3, 1 to 2, 6+ or else.')
    return _quoted(text)


def as_typed(grid: "Grid") -> GridCells:
    """A grid's cells for a spreadsheet, where a word needs no quotes."""
    words = ([cell[1:-1] if re.fullmatch(r'".+"', cell) else cell for cell in row] for row in rows_of(grid))
    return [
        [cell if cell != typed and not _is_plain(typed) else typed for cell, typed in zip(*pair, strict=True)]
        for pair in zip(rows_of(grid), words, strict=True)
    ]


def _is_plain(word: str) -> bool:
    return (
        word[0].isalpha() and quoting.write_text(word) == word and not re.fullmatch(KEYS[-1][0], word.lower())
    )


def with_rows(rules: str, grid: "Grid", rows: GridCells) -> str:
    """The rules with other rows in a grid. A comment stays with the row of its key, or of its place."""
    first, last = grid.written.columns[0].at, grid.written.rows[-1][-1]
    start, end = rules.rfind("\n", 0, first) + 1, (rules + "\n").index("\n", last.at)
    old = rules[start:end].split("\n")
    margin = old[0][: len(old[0]) - len(old[0].lstrip())]
    comments, rows_before = {}, rows_of(grid)
    for at, row in enumerate([grid.written.columns, *grid.written.rows]):
        rest = rules[row[-1].at + len(row[-1].text) :].partition("\n")[0]
        comments[rows_before[at][0] if grid.keys and at else at] = "".join(rest.partition("#")[1:])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [line for line in old if line.lstrip().startswith("#")]
    for at, cells_ in enumerate(rows):
        line = " | ".join(map(str.ljust, cells_, widths))
        lines.append(f"{margin}{line}  {comments.get(cells_[0] if grid.keys and at else at, '')}".rstrip())
    return rules[:start] + "\n".join(lines) + rules[end:]


class GridSheet:
    """Reads a sheet as the rows of a grid. `chosen` maps headings or letters to its columns."""

    def __init__(self, grid: "Grid", sheet: Worksheet, chosen: Mapping[str, str], header: int | None) -> None:
        self.grid, self.sheet, self.chosen = grid, sheet, chosen
        self.titles, *self.old = rows_of(grid)
        self.faults: list[SheetFault] = []
        self.warnings: list[str] = []
        self.header = self._header(header)
        self.columns = self._columns()
        below = (line for line in sheet.lines if line.number > self.header.number)
        lines = [line for line in below if names.key(text_of(line.cells[min(line.cells)])) not in TOTALS]
        if self.titles[0] not in self.columns.values() and not self.faults:
            self._find_first(lines)
        self.rows = [self.titles, *(self._row(line, at) for at, line in enumerate(lines))]
        if not lines:
            self._fault(f"there are no rows of {grid.written.name} under this header.", self.header)
        self._warn(lines)

    def _fault(self, message: str, line: Line, x: int | None = None) -> None:
        place = (None, "") if x is None else (letter(x), text_of(self.header.cells.get(x, "")))
        self.faults.append(SheetFault(message, self.sheet.name, line.number or None, *place))

    def _title(self, heading: str) -> str | None:
        alike = (each for each in self.titles if words(each) == words(heading))
        return names.match(heading, self.titles) or next(alike, None)

    def _header(self, number: int | None) -> Line:
        def score(line: Line) -> int:
            texts = map(text_of, line.cells.values())
            return sum(bool(self._title(each) or names.match(each, self.chosen)) for each in texts)

        lines = (
            self.sheet.lines[:20] if number is None else [x for x in self.sheet.lines if x.number == number]
        )
        return max(lines, key=lambda line: (score(line), len(line.cells) > 1), default=Line(0, {}))

    def _columns(self) -> dict[int, str]:
        headings = {x: text_of(cell) for x, cell in self.header.cells.items()}
        chosen = {}
        for key, target in self.chosen.items():
            places = {text: x for x, text in headings.items()} or {letter(x): x for x in range(26)}
            places = {letter(x): x for x in headings} | places
            chosen[places[names.find(key, places, "column")]] = names.find(
                target, [*self.titles, NOTE, IGNORE], "column"
            )
        found = {x: self._title(text) or "" for x, text in headings.items() if x not in chosen}
        columns = {x: each for x, each in found.items() if each and each not in chosen.values()} | chosen
        given = [each for each in columns.values() if each in self.titles]
        if len(set(given)) < len(given) or not set(given) - {self.titles[0]}:
            message = f"it needs one column for some of {names.listed(self.titles[1:])}. "
            self._fault(message + remedy("match_columns"), self.header)
        return columns

    def _find_first(self, lines: Sequence[Line]) -> None:
        """A lookup table's keys are in the first spare column. A die or a deck may have counts in one."""
        spare = sorted({x for line in lines for x in line.cells} - self.columns.keys())
        if not self.grid.keys:
            spare = [x for x in spare if COUNTS & set(words(text_of(self.header.cells.get(x, ""))))]
        elif not spare:
            self._fault(f"no column gives the keys, under {self.titles[0]}.", self.header)
        self.columns |= dict.fromkeys(spare[:1], self.titles[0])

    def _row(self, line: Line, at: int) -> list[str]:
        read = {self.titles[0]: "1"}
        for x, title in self.columns.items():
            try:
                read |= {title: self._spelled(title, line.cells.get(x, ""))} if title in self.titles else {}
            except TiltyardError as error:
                self._fault(str(error), line, x)
        same = (
            [row for row in self.old if row[0].lower() == read[self.titles[0]].lower()]
            if self.grid.keys
            else self.old[at:]
        )
        kept = dict(zip(self.titles, same[0], strict=True)) if same else {}
        return [(kept | read).get(title, "") for title in self.titles]

    def _spelled(self, title: str, cell: Cell) -> str:
        text = numbers.plain_signs(quoting.checked_text(numbers.without_point(cell)))
        if title == self.titles[0]:
            return _key(text, self.grid) if self.grid.keys else text
        if not text or quoting.DASH.fullmatch(text):
            return ""
        kind = self.grid.columns[title].kind
        if kind == "word":
            return _quoted(quoting.checked_text(cell))
        # The rules take a column's type from its cells, so a column of numbers may gain dice or a yes.
        kind = "flag" if text.lower() in ("yes", "no") else "dice" if compounds.has_dice(text) else kind
        value = cells.read_cell(replace(schema.describe(Row)[NOTE], name=title, kind=KINDS[kind]), text)
        return text_of(value) if isinstance(value, bool) else str(value)

    def _warn(self, lines: Sequence[Line]) -> None:
        used, given = {x for line in lines for x in line.cells}, self.columns.values()
        for x in sorted(used - self.columns.keys()):
            heading = text_of(self.header.cells.get(x, "")) or letter(x)
            self.warnings.append(f'Not used: the column "{heading}", which {self.grid.written.name} lacks.')
        if lacking := [each for each in self.titles[1:] if each not in given]:
            self.warnings.append(
                f"The sheet lacks {names.listed(lacking)}, so those cells are as they were, or empty."
            )
        counts = [row[0] for row in self.rows[1:]]
        if self.titles[0] not in given:
            self.warnings.append(f"No column gives the {self.titles[0]}, so each row counts once.")
        elif not self.grid.keys and len(counts) > 2 and counts == [str(at + 1) for at in range(len(counts))]:
            self._ask_about_numbers()

    def _ask_about_numbers(self) -> None:
        """1, 2, 3 may number the faces, one to a row, or say how many faces show each row."""
        x = next(x for x, title in self.columns.items() if title == self.titles[0])
        heading = text_of(self.header.cells.get(x, "")) or letter(x)
        if heading != self.titles[0] and self.titles[0] not in self.chosen.values():
            meanings = {
                IGNORE: "the number of each row",
                self.titles[0]: f"how many {self.titles[0]} show each",
            }
            message = f'Does the column "{heading}" number the rows, or count them?'
            for target, meaning in meanings.items():
                message += "\n  " + remedy("other_reading", heading=heading, meaning=meaning, target=target)
            self._fault(message, self.header, x)

    def summary(self) -> TableRead:
        """Which columns were read, and which rows changed. A row goes by its key, or else its number."""
        old, new = (
            {row[0].strip('"') if self.grid.keys else str(at + 1): row for at, row in enumerate(rows)}
            for rows in (self.old, self.rows[1:])
        )
        read = TableRead(removed=[key for key in old if key not in new])
        for x, cell in self.header.cells.items():
            title = self.columns.get(x, IGNORE)
            read.columns.append(ColumnRead(self.sheet.name, letter(x), text_of(cell), title, title))
        for key, row in new.items():
            cells_ = zip(self.titles, old.get(key, row), row, strict=True)
            changes = [Change(key, *each) for each in cells_ if _normalized(each[1]) != _normalized(each[2])]
            (read.added if key not in old else read.changed if changes else read.unchanged).append(key)
            read.changes += changes
        return read

    @property
    def is_changed(self) -> bool:
        old, new = ([list(map(_normalized, row)) for row in rows] for rows in (self.old, self.rows[1:]))
        return old != new


def _normalized(cell: str) -> str:
    """One spelling for cells that mean the same."""
    plain = (
        cell
        if cell.startswith('"')
        else re.sub(r"^\+| |(?<!\d)1(?=d)", "", numbers.plain_signs(cell).lower())
    )
    return "" if plain in ("-", "0", "no", '""') else plain


def _quoted(text: str) -> str:
    word = text[1:-1] if re.fullmatch('".*"', text) else text
    if '"' in word:
        raise TiltyardError("a word in a grid cannot hold a double quote.")
    return f'"{word}"'
