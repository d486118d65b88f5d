"""Picking the rows that are wanted from a long table: by what their cells say, or by their numbers."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.spreadsheets.columns import mapping
from tiltyard.spreadsheets.formats.worksheet import text_of
from tiltyard.spreadsheets.layout.blocks import Block
from tiltyard.spreadsheets.layout.rows import SheetRow
from tiltyard.spreadsheets.values import cells

CONDITION = re.compile(r"(?P<column>[^=<>~]+?) *(?P<sign>!=|!~|<=|>=|==?|<|>|~) *(?P<value>.*)")
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
FIGURE = re.compile(r"[-+]?(?:\d{1,9}/[1-9]\d{0,8}|\d{1,15}(?:\.\d{1,15})?)(?!\d)")
SPAN = re.compile(r"(\d{1,9})(?: ?- ?(\d{1,9}))?")

Test = Callable[[SheetRow], bool]


def meeting(rows: Sequence[SheetRow], conditions: Iterable[str], blocks: Sequence[Block]) -> list[SheetRow]:
    """The rows that meet every condition, such as `Type=undead|fiend`, `CR<=2`, `Name~dragon` or `goblin`."""
    tests = [_test(text.strip(), blocks) for text in conditions if text.strip() and rows]
    return [row for row in rows if all(test(row) for test in tests)]


def numbered(rows: Sequence[SheetRow], wanted: Iterable[int | str] | None) -> list[SheetRow]:
    """The rows with these numbers, such as `7` or `2-40`, or whose names are in these cells."""
    if wanted is None:
        return list(rows)
    typed = {str(each).strip() for each in wanted}
    cells = {each for each in typed if re.fullmatch(r"(?:.*!)?[A-Z]{1,2}\d+", each, re.DOTALL)}
    spans = []
    for part in {part.strip() for each in typed - cells for part in each.split(",")} - {""}:
        if not (found := SPAN.fullmatch(part)):
            raise TiltyardError(f'expected rows by their numbers, such as 2-40,55, not "{part[:60]}".')
        spans.append(range(int(found[1]), int(found[2] or found[1]) + 1))
    return [row for row in rows if row.cell in cells or any(row.line.number in span for span in spans)]


def _test(text: str, blocks: Sequence[Block]) -> Test:
    found = CONDITION.fullmatch(text)
    if not found:
        return lambda row: any(_holds(text_of(cell), "~", text) for cell in row.line.cells.values())
    key, sign, value = found["column"], found["sign"], found["value"]
    places = {id(block): _places(key, block) for block in blocks}
    if not any(places.values()):
        headings = [column.heading for block in blocks for column in block.columns.values() if column.heading]
        raise TiltyardError(
            f'in the filter "{text}", {names.unknown(key, dict.fromkeys(headings), "column")}'
        )
    if sign in ORDERS and cells.leading_figure(value) is None:
        raise TiltyardError(f'in the filter "{text}", {sign} needs a number after it.')

    def test(row: SheetRow) -> bool:
        texts = (text_of(row.line.cells.get(x, "")) for x in places[id(row.block)])
        return any(_holds(cell, sign.lstrip("!"), value) for cell in texts) != sign.startswith("!")

    return test


def _places(key: str, block: Block) -> list[int]:
    """A column by its heading, its letter or its field."""
    given = [x for x, column in block.columns.items() if column.field and names.match(key, [column.field])]
    return mapping.places(key, block) or given


def _holds(cell: str, sign: str, value: str) -> bool:
    if sign in ORDERS:
        figure, bound = cells.leading_figure(cell), cells.leading_figure(value)
        return figure is not None and bound is not None and ORDERS[sign](figure, bound)
    choices = [each.strip() for each in value.split("|")]
    if sign == "~":
        return any(each.casefold() in cell.casefold() for each in choices if each)
    return any(
        cells.leading_figure(cell) == cells.leading_figure(each)
        if FIGURE.fullmatch(each)
        else names.key(cell) == names.key(each)
        for each in choices
    )
