"""What the grids of written rules hold: rows of lookup tables, faces of dice and cards of decks."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from tiltyard import dice, names
from tiltyard.errors import TiltyardError
from tiltyard.language.limits import MOST_COLUMNS, MOST_NAME, MOST_NUMBER, MOST_ROWS
from tiltyard.language.program import DICE, FLAG, NUMBER, Pile, Row, Type, word_key
from tiltyard.language.reading import syntax
from tiltyard.language.reading.source import SIGNS, Source
from tiltyard.rules.chances import spell

_WHOLE = r"([-+]?[0-9]{1,9})"
_ROWS = {"table": "rows", "die": "faces", "deck": "cards"}


class Key(NamedTuple):
    """What a row of a lookup table is for: a range of numbers, or a word. `else` has neither."""

    low: float = -math.inf
    high: float = math.inf
    word: str | None = None

    def fits(self, value: int | str) -> bool:
        if isinstance(value, str):
            return self == Key() or self.word == word_key(value)
        return self.word is None and self.low <= value <= self.high


@dataclass(frozen=True, eq=False)
class Grid:
    written: syntax.Grid
    columns: dict[str, Type]
    rows: tuple[Row, ...]
    keys: tuple[Key, ...]  # by row, in a lookup table
    counts: tuple[int, ...]  # by row, in a die or a deck

    @property
    def type(self) -> Type:
        """That of its rows."""
        return Type("row", self.rows, table=self.written.name)

    @cached_property
    def pile(self) -> Pile:
        """Every face or card, each as often as the die or the deck has it."""
        return Pile(row for row, count in zip(self.rows, self.counts, strict=True) for _ in range(count))

    @cached_property
    def _found(self) -> dict[int | str, Row]:
        return {}

    @property
    def has_words(self) -> bool:
        return any(key.word is not None for key in self.keys)

    def row_for(self, value: int | str) -> Row:
        """The first row of a lookup table whose key fits."""
        if value in self._found:
            return self._found[value]
        for key, row in zip(self.keys, self.rows, strict=True):
            if key.fits(value):
                return self._found.setdefault(value, row) if len(self._found) < MOST_ROWS else row
        shown = names.quoted(value) if isinstance(value, str) else int(value)
        raise TiltyardError(f'the table "{self.written.name}" has no row for {shown}. Add one, or an "else".')


def read_grid(source: Source, grid: syntax.Grid) -> Grid:
    """A grid with every cell read, or a fault at the first that cannot be."""
    titles = _titles(source, grid)
    firsts = [row[0] for row in grid.rows]
    keys = tuple(_key(source, each) for each in firsts) if grid.kind == "table" else ()
    counts = () if grid.kind == "table" else tuple(_count(source, grid, each) for each in firsts)
    if not 0 < (size := len(keys) or sum(counts)) <= MOST_ROWS:
        amount = f"{size:,}, past the limit of {MOST_ROWS:,}" if size else "none"
        raise source.fault(
            grid.at, f'a {grid.kind} needs {_ROWS[grid.kind]}, and "{grid.name}" has {amount}.'
        )
    if len({key.word is None for key in keys if key != Key()}) > 1:
        raise source.fault(grid.at, "a table's keys are all numbers or all words, not some of each.")
    read = {title: _column(source, [row[at] for row in grid.rows]) for at, title in enumerate(titles, 1)}
    cells = [{title: values[at] for title, (_, values) in read.items()} for at in range(len(grid.rows))]
    called = _first_words(cells) or [
        first.text.strip('"') if keys else _face_name(grid.kind, each)
        for first, each in zip(firsts, cells, strict=True)
    ]
    rows = tuple(Row(name, each) for name, each in zip(called, cells, strict=True))
    return Grid(grid, {title: type_ for title, (type_, _) in read.items()}, rows, keys, counts)


def doubts(grid: Grid) -> Iterator[tuple[int, str]]:
    """Warnings of overlaps and gaps among a lookup table's keys, each after its place."""
    keyed = list(zip(grid.keys, (row[0] for row in grid.written.rows), strict=False))
    for number, (key, cell) in enumerate(keyed):
        for earlier, first in keyed[:number] if key != Key() else ():
            if _overlap(earlier, key):
                yield (
                    cell.at,
                    f"this overlaps the key {first.text} above it. The first row that fits is used.",
                )
                break
    reached = -math.inf
    for (key, _), (later, cell) in pairwise(sorted(keyed, key=lambda each: each[0][:2])):
        if later.low > (reached := max(reached, key.high)) + 1:
            gap = " to ".join(dict.fromkeys(f"{each:.0f}" for each in (reached + 1, later.low - 1)))
            yield cell.at, f"there is a gap before this key: no row is for {gap}."


def _overlap(earlier: Key, key: Key) -> bool:
    """Steps such as `10 or more` above `5 or more` are meant to be read in order, so they do not count."""
    if key.word is not None or earlier.word is not None:
        return earlier in (key, Key())
    is_step = (earlier.high == key.high == math.inf and earlier.low > key.low) or (
        earlier.low == key.low == -math.inf and earlier.high < key.high
    )
    return earlier.low <= key.high and key.low <= earlier.high and not is_step


def _titles(source: Source, grid: syntax.Grid) -> list[str]:
    titles = list[str]()
    for cell in grid.columns[1:]:
        if not re.fullmatch(rf"[^\W\d_]\w{{0,{MOST_NAME - 1}}}", cell.text):
            raise source.fault(
                cell.at, 'a column needs a name of letters, digits and _, such as "extra_damage".'
            )
        if names.match(cell.text, titles):
            raise source.fault(cell.at, f'there is already a column named "{cell.text}".')
        if len(titles) == MOST_COLUMNS:
            raise source.fault(cell.at, f"this is past the limit of {MOST_COLUMNS} columns.")
        titles.append(cell.text)
    return titles


def _key(source: Source, cell: syntax.Cell) -> Key:
    text = " ".join(cell.text.translate(SIGNS).split())
    text = re.sub(r"(?<![0-9])00$", "100", text)  # as percentile dice are printed
    if text == "else":
        return Key()
    if re.fullmatch(r'"[^"]*"', text):
        return Key(word=word_key(text[1:-1]))
    if found := re.fullmatch(rf"{_WHOLE}(?: or (?:more|higher)| ?\+)", text):
        return Key(low=int(found[1]))
    if found := re.fullmatch(rf"{_WHOLE} or (?:less|lower|fewer)", text):
        return Key(high=int(found[1]))
    if found := re.fullmatch(rf"{_WHOLE}(?:(?: to | ?- ?){_WHOLE})?", text):
        low, high = int(found[1]), int(found[2] or found[1])
        if low > high:
            raise source.fault(cell.at, f'write the lower number first, as in "{high} to {low}".')
        return Key(low, high)
    raise source.fault(cell.at, 'a key is written 3, 1 to 2, 2 or less, 6 or more, "edged" or else.')


def _count(source: Source, grid: syntax.Grid, cell: syntax.Cell) -> int:
    if not re.fullmatch("[0-9]{1,9}", cell.text):
        raise source.fault(
            cell.at, f"this cell says how many {_ROWS[grid.kind]} show its row, such as 1 or 2."
        )
    return int(cell.text)


def _column(source: Source, cells: Sequence[syntax.Cell]) -> tuple[Type, list[Any]]:
    """The type that suits every cell of a column, and their values in that type."""
    values = [_value(source, cell) for cell in cells]
    kinds = {type(each) for each in values if each is not None}
    if kinds == {str}:
        words = [each or "" for each in values]
        return Type("word", tuple(dict.fromkeys(words))), words
    if str in kinds:
        odd = next(cell for cell, each in zip(cells, values, strict=True) if not isinstance(each, str | None))
        raise source.fault(
            odd.at, "this column holds words, so each of its cells is a word in quotes, or empty."
        )
    if dice.Dice in kinds:
        return DICE, [
            each if isinstance(each, dice.Dice) else dice.parse(str(int(each or 0))) for each in values
        ]
    return (
        (FLAG, list(map(bool, values))) if kinds == {bool} else (NUMBER, [int(each or 0) for each in values])
    )


def _value(source: Source, cell: syntax.Cell) -> Any:
    text = cell.text.translate(SIGNS)
    if text in ("", "-"):
        return None
    if text in ("yes", "no"):
        return text == "yes"
    if re.fullmatch(r'"[^"]*"', text):
        return cell.text[1:-1].strip()
    if re.fullmatch(r"[-+]?[0-9]+", text):
        if len(text) > 20 or abs(int(text)) > MOST_NUMBER:
            raise source.fault(cell.at, f"this number is past the limit of {MOST_NUMBER:,}.")
        return int(text)
    try:
        return dice.parse(text.removeprefix("+"))
    except TiltyardError as error:
        advice = (
            f'a cell holds a whole number, yes or no, dice, or a word in quotes, such as "{cell.text[:40]}".'
        )
        raise source.fault(cell.at, str(error) if re.search(r"(?i)\d*d\d", text) else advice) from None


def _first_words(rows: Sequence[dict[str, Any]]) -> list[str] | None:
    """Rows go by their first word, such as "head", if each has one of its own."""
    words = [next((each for each in row.values() if isinstance(each, str)), "") for row in rows]
    is_unique = len({word_key(each) for each in words if each}) == len(rows)
    return words if is_unique else None


def _face_name(kind: str, cells: dict[str, Any]) -> str:
    """What a face or a card shows, such as "2 hit, eye" or "bonus -1, times 2"."""

    def shown(title: str, value: Any) -> str:
        if isinstance(value, str):
            return value
        if value is True or (value == 1 and kind == "die"):
            return names.words(title)
        return f"{spell(value)} {names.words(title)}" if kind == "die" else f"{names.words(title)} {value}"

    return ", ".join(shown(*each) for each in cells.items() if each[1] and str(each[1]) != "0") or "blank"
