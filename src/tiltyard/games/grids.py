"""The cells of the rules' grids, as numbers of the game that a path can reach: `location.6.extra`.

A lookup table's row is named by a key that fits it. A die's or a deck's row is named by its number, from 1.
A row with a word of its own, such as "head", can be named by that.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tiltyard import dice, names
from tiltyard.errors import TiltyardError
from tiltyard.rules import System
from tiltyard.systems.registry import is_stock

if TYPE_CHECKING:
    from tiltyard.language.checking.grids import Grid


class Cell(NamedTuple):
    path: tuple[str, str, str]  # the grid, the row and the column
    value: int | bool | str  # dice are their notation
    kind: str  # "number", "flag", "word" or "dice"


def grids_of(system: System) -> Mapping[str, "Grid"]:
    """Those that a game can change. A stock game has none until its rules are its own."""
    checked = getattr(system, "checked", None)
    return checked.declared.grids if checked and not is_stock(system) else {}


def cells_of(system: System) -> Iterator[Cell]:
    """Every cell but a lookup table's keys."""
    for name, grid in grids_of(system).items():
        for number, row in enumerate(grid.rows):
            called = grid.written.rows[number][0].text.strip('"') if grid.keys else str(number + 1)
            if grid.counts:
                yield Cell((name, called, grid.written.columns[0].text), grid.counts[number], "number")
            for column, value in row.cells.items():
                plain = str(value) if isinstance(value, dice.Dice) else value
                yield Cell((name, called, column), plain, grid.columns[column].kind)


def printed(grid: "Grid") -> tuple[str, list[str], list[list[str]]]:
    """A grid's title, such as "location table", its columns' names, and its cells as they are printed."""
    written = grid.written
    rows = [[cell.text.strip('"') for cell in row] for row in written.rows]
    return f"{names.words(written.name)} {written.kind}", [each.text for each in written.columns], rows


def cell_at(system: System, path: Sequence[str]) -> Cell:
    grid = grids_of(system)[name := names.find(path[0], grids_of(system), "grid")]
    row, column = _place(grid, path[1:])
    return [each for each in cells_of(system) if each.path[0] == name][
        row * (len(grid.columns) + bool(grid.counts)) + column - bool(grid.keys)
    ]


def with_cell(rules: str, name: str, path: Sequence[str], value: Any) -> str:
    """The rules with one cell of a grid changed. None empties it."""
    from tiltyard.language.system import written_system

    system = written_system(rules)
    grid, text = grids_of(system)[name], system.checked.source.text
    row, column = _place(grid, path)
    cell = grid.written.rows[row][column]
    kind = grid.columns[grid.written.columns[column].text].kind if column else "number"
    start = cell.at + (not cell.text and text[cell.at : cell.at + 1] == " ")
    end = start + len(re.match(r" *", text[start + len(cell.text) :])[0]) + len(cell.text)  # type: ignore[index]
    written = " " * (text[start - 1] == "|") + _spelled(value, kind)
    is_last = text[end : end + 1] in ("", "\n")
    return text[:start] + (written if is_last else f"{written} ".ljust(end - start)) + text[end:]


def _place(grid: "Grid", path: Sequence[str]) -> tuple[int, int]:
    """The row and the column, both counted from 0 as they are written."""
    titles, name = [each.text for each in grid.written.columns], grid.written.name
    if len(path) != 2:
        raise TiltyardError(f"a cell is named by its row and its column, as in {name}.1.{titles[-1]}.")
    column = titles.index(names.find(path[1], titles[bool(grid.keys) :], "column"))
    words = [names.key(each) for each in grid.rows]
    is_key = any(key.word is not None and key.fits(path[0]) for key in grid.keys)
    if words.count(word := names.key(path[0])) == 1 and word.isalpha() and not is_key:
        return words.index(word), column
    if not grid.keys:
        numbers = [str(each + 1) for each in range(len(grid.rows))]
        return numbers.index(names.find(path[0], numbers, "row numbered")), column
    keys = [row[0].text.strip('"') for row in grid.written.rows]
    if path[0] in keys:
        return keys.index(path[0]), column
    if re.fullmatch(r"-?[0-9]{1,9}", path[0]):
        row = grid.row_for(int(path[0]))
        return next(at for at, each in enumerate(grid.rows) if each is row), column
    return keys.index(names.find(path[0], keys, "row")), column


def _spelled(value: Any, kind: str) -> str:
    if value is None or isinstance(value, bool):
        return {None: "", True: "yes", False: "no"}[value]
    if not isinstance(value, int | str) or re.search(r'["\n]', str(value)):
        raise TiltyardError("a cell holds a whole number, yes or no, dice, or a word.")
    if kind == "word":
        return f'"{value}"'
    return value if isinstance(value, str) and value in ("yes", "no") else dice.parse(str(value)).text
