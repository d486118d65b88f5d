"""Surveying an XLSX workbook: how far its sheets reach, their errors, and their merged cells."""

import posixpath
from collections.abc import Mapping
from functools import lru_cache

from tiltyard.spreadsheets.formats import zipped
from tiltyard.spreadsheets.formats.grids import UNSAVED
from tiltyard.spreadsheets.formats.survey import Budget, Survey


def survey(parts: Mapping[str, bytes], budget: Budget) -> dict[str, Survey]:
    surveys: dict[str, Survey] = {}
    lengths = _string_lengths(parts.get("xl/sharedstrings.xml", b"<sst/>"), budget)
    links = {each["Id"]: each for each in zipped.tagged(parts["xl/_rels/workbook.xml.rels"], "Relationship")}
    for sheet in zipped.tagged(parts["xl/workbook.xml"], "sheet"):
        link, name = links[sheet["id"]], sheet["name"]
        if link["Type"].endswith("/worksheet"):
            xml = parts.get(posixpath.join("/xl", link["Target"]).lstrip("/").lower(), b"")
            if name in surveys or sum(each["Target"] == link["Target"] for each in links.values()) > 1:
                raise ValueError("one sheet twice")
            surveys[name] = Survey(name, budget, hidden=sheet.get("state", "visible") != "visible")
            if not surveys[name].is_unread:
                walker = _Sheet(surveys[name], lengths)
                zipped.walk(xml, walker.start, walker.end, walker.text.append)
    return surveys


def _string_lengths(xml: bytes, budget: Budget) -> list[int]:
    """Of the strings that cells share. Calamine copies one for each cell that uses it."""
    lengths = [0]

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag == "si":
            lengths.append(0)
        elif tag == "sst":
            budget.spend(characters=int(attributes.get("uniqueCount", 0)))

    def count(text: str) -> None:
        lengths[-1] += len(text)

    zipped.walk(xml, start, text=count)
    return lengths[1:]


class _Sheet:
    def __init__(self, survey: Survey, lengths: list[int]) -> None:
        self.survey, self.lengths = survey, lengths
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
            self.survey.reach(self.y, self.x)
            self.has_value = tag == "is"
        elif tag == "f":
            self.has_formula = True
        elif tag == "row":
            self.y, self.x = int(attributes.get("r", self.y + 2)) - 1, -1
        elif tag == "mergeCell":
            first, _, last = attributes["ref"].partition(":")
            top, left = _place(first)
            self.survey.merges.append((top, _place(last or first)[0], left))

    def end(self, tag: str) -> None:
        if tag == "v":
            value = "".join(self.text)
            self.has_value = bool(value) or self.type == "str"
            if self.type == "s" and value:
                self.survey.budget.spend(characters=self.lengths[int(value)])
            elif self.type == "e":
                self.survey.put(self.y, self.x, value)
        elif tag == "c" and self.has_formula and not self.has_value:
            self.survey.reach(self.y, self.x)
            self.survey.put(self.y, self.x, UNSAVED)


def _place(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column(letters)


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise ValueError("no such column")
    return sum(26**power * (int(each, 36) - 9) for power, each in enumerate(reversed(letters))) - 1
