"""Reading an XLSX workbook.

Calamine reads the values. But it allocates a sheet's whole range at once, up to 100 million cells, for one
stray cell, and it shows `#REF!` and unsaved formulas as empty. So the XML is first scanned for those.
"""

import io
import posixpath
from collections.abc import Mapping
from functools import lru_cache

from tiltyard.spreadsheets.formats import zipped
from tiltyard.spreadsheets.formats.builder import SheetBuilder, SizeCounter
from tiltyard.spreadsheets.formats.worksheet import UNSAVED, Worksheet


def sheets_of(parts: Mapping[str, bytes], counter: SizeCounter) -> list[Worksheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    builders = _scan(parts, counter)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(zipped.packed(parts)))
        read = [name for name, builder in builders.items() if not builder.is_unread]
        values = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in read}
    except BaseException as error:
        # A panic in calamine is no Exception, and has no class to import.
        if isinstance(error, CalamineError) or type(error).__name__ == "PanicException":
            raise ValueError from error
        raise
    for name, rows in values.items():
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                builders[name].put(y, x, cell)
    return [builder.build() for builder in builders.values()]


def _scan(parts: Mapping[str, bytes], counter: SizeCounter) -> dict[str, SheetBuilder]:
    builders: dict[str, SheetBuilder] = {}
    lengths = _string_lengths(parts.get("xl/sharedstrings.xml", b"<sst/>"), counter)
    links = {each["Id"]: each for each in zipped.tagged(parts["xl/_rels/workbook.xml.rels"], "Relationship")}
    for sheet in zipped.tagged(parts["xl/workbook.xml"], "sheet"):
        link, name = links[sheet["id"]], sheet["name"]
        if link["Type"].endswith("/worksheet"):
            xml = parts.get(posixpath.join("/xl", link["Target"]).lstrip("/").lower(), b"")
            if name in builders or sum(each["Target"] == link["Target"] for each in links.values()) > 1:
                raise ValueError("one sheet twice")
            builders[name] = SheetBuilder(name, counter, hidden=sheet.get("state", "visible") != "visible")
            if not builders[name].is_unread:
                scanner = _Scanner(builders[name], lengths)
                zipped.walk(xml, scanner.start, scanner.end, scanner.text.append)
    return builders


def _string_lengths(xml: bytes, counter: SizeCounter) -> list[int]:
    """The length of each shared string, since calamine copies it for every cell that uses it."""
    lengths = [0]

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag == "si":
            lengths.append(0)
        elif tag == "sst":
            counter.count(characters=int(attributes.get("uniqueCount", 0)))

    def count(text: str) -> None:
        lengths[-1] += len(text)

    zipped.walk(xml, start, text=count)
    return lengths[1:]


class _Scanner:
    def __init__(self, builder: SheetBuilder, lengths: list[int]) -> None:
        self.builder, self.lengths = builder, lengths
        self.y = self.x = -1
        self.type = ""
        self.has_formula = self.has_value = False
        self.text: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "c":
            self.y, self.x = _place(attributes["r"]) if "r" in attributes else (self.y, self.x + 1)
            self.type, self.has_formula, self.has_value = attributes.get("t", ""), False, False
        elif tag in ("v", "is"):
            self.text.clear()
            self.builder.reach(self.y, self.x)
            self.has_value = tag == "is"
        elif tag == "f":
            self.has_formula = True
        elif tag == "row":
            self.y, self.x = int(attributes.get("r", self.y + 2)) - 1, -1
        elif tag == "mergeCell":
            first, _, last = attributes["ref"].partition(":")
            top, left = _place(first)
            self.builder.merges.append((top, _place(last or first)[0], left))

    def end(self, tag: str) -> None:
        if tag == "v":
            value = "".join(self.text)
            self.has_value = bool(value) or self.type == "str"
            if self.type == "s" and value:
                self.builder.counter.count(characters=self.lengths[int(value)])
            elif self.type == "e":
                self.builder.put(self.y, self.x, value)
        elif tag == "c" and self.has_formula and not self.has_value:
            self.builder.reach(self.y, self.x)
            self.builder.put(self.y, self.x, UNSAVED)


def _place(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column(letters)


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise ValueError("no such column")
    return sum(26**power * (int(each, 36) - 9) for power, each in enumerate(reversed(letters))) - 1
