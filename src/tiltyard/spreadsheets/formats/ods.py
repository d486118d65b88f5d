"""Reading an ODS workbook. Calamine would expand its repeated cells before any limit is checked."""

import datetime
import re

from tiltyard.spreadsheets.formats import zipped
from tiltyard.spreadsheets.formats.builder import SheetBuilder, SizeCounter
from tiltyard.spreadsheets.formats.worksheet import Cell, Worksheet

CELLS = ("table-cell", "covered-table-cell")
DRAWINGS = ("annotation", "frame", "custom-shape", "shapes")  # their text is not the cell's


def sheets_of(xml: bytes, counter: SizeCounter) -> list[Worksheet]:
    book = _Book(counter)
    zipped.walk(xml, book.start, book.end, book.add_text)
    return [sheet.build() for sheet in book.sheets]


class _Book:
    def __init__(self, counter: SizeCounter) -> None:
        self.counter = counter
        self.sheets: list[SheetBuilder] = []
        self.hidden_styles: set[str] = set()
        self.style = ""
        self.y = self.x = self.drawings = 0
        self.height = 1
        self.cell: dict[str, str] = {}
        self.text: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.drawings += tag in DRAWINGS
        if self.drawings:
            return
        said = zipped.unprefixed(attributes)
        if tag in CELLS:
            self.cell, self.text = said, []
        elif tag == "table-row":
            self.x, self.height = 0, _count(said, "number-rows-repeated")
        elif tag in ("p", "line-break", "s", "tab"):
            self.add_text(" " if tag in ("s", "tab") else "\n")
        elif tag == "table":
            name, hidden = said.get("name") or "Sheet", said.get("style-name") in self.hidden_styles
            self.sheets.append(SheetBuilder(name, self.counter, hidden=hidden))
            self.y = 0
        elif tag == "style":
            self.style = said.get("name", "")
        elif tag == "table-properties" and said.get("display") == "false":
            self.hidden_styles.add(self.style)

    def add_text(self, text: str) -> None:
        if not self.drawings:
            self.text.append(text)

    def end(self, tag: str) -> None:
        if self.drawings:
            self.drawings -= tag in DRAWINGS
        elif tag in CELLS:
            self._end_cell()
        elif tag == "table-row":
            self.y += self.height

    def _end_cell(self) -> None:
        sheet, width, value = self.sheets[-1], _count(self.cell, "number-columns-repeated"), self._value()
        if value != "" and not sheet.is_unread:
            sheet.reach(self.y + self.height - 1, self.x + width - 1)
            self.counter.count(characters=self.height * width * len(str(value)))
            for y in range(self.y, self.y + self.height):
                for x in range(self.x, self.x + width):
                    sheet.put(y, x, value)
            sheet.merges.append((self.y, self.y + _count(self.cell, "number-rows-spanned") - 1, self.x))
        self.x += width

    def _value(self) -> Cell:
        cell, shown = self.cell, "".join(self.text).strip()
        if cell.get("value-type") == "error" or shown.startswith(("#", "Err:")):
            return shown
        if "value" in cell:
            return float(cell["value"])
        if "boolean-value" in cell:
            return cell["boolean-value"].lower() == "true"
        if "date-value" in cell:
            return datetime.date.fromisoformat(cell["date-value"][:10])
        if time := re.match(r"PT(\d{1,6})H(\d\d?)M(\d\d?)", cell.get("time-value", "")):
            return datetime.timedelta(hours=int(time[1]), minutes=int(time[2]), seconds=int(time[3]))
        return cell.get("string-value") or shown


def _count(attributes: dict[str, str], name: str) -> int:
    return max(1, int(attributes.get(name, 1)))
