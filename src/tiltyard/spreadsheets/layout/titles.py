"""Telling a section's title or a remark from a row."""

import re

from tiltyard import names
from tiltyard.spreadsheets.formats.worksheet import Line, text_of
from tiltyard.spreadsheets.layout.blocks import Block
from tiltyard.spreadsheets.layout.headings import MOST_HEADING, Headings, table_named, words
from tiltyard.spreadsheets.values import cells
from tiltyard.spreadsheets.values.quoting import DASH

WORD = re.compile(r"[^\W\d_]{3}")
FIGURE = re.compile(r"(?![-+\u2212\u2013]\d+ to )\W*(?:[dwx]?\d|#)", re.IGNORECASE)
TAILED = re.compile(r"([^(\[:]+?)(?: ?[(\[](.+)[)\]]:?|(?::| [-\u2013\u2014]) (.+))")
SENTENCE = re.compile(
    r"^[*(#\u2020]|[.!]$|: |\b(?:is|are|has|have|can|cannot|may|must|to|against|vs|when|while|if|only|than"
    r"|loses?|gives?|gets?|needs?|requires?|counts?|ignores?)\b",
    re.IGNORECASE,
)


def split(text: str, headings: Headings) -> tuple[str, str]:
    """A title without the remark that follows it, as in "Medium Armor (lose ties)", and that remark."""
    found = TAILED.fullmatch(text) if len(text) < 10 * MOST_HEADING else None
    if not found or headings.section(text) is not None or not (found[2] or table_named(found[1])):
        return text, ""
    return (found[1], found[2] or found[3]) if is_sure(found[1], headings) else (text, "")


def is_sure(text: str, headings: Headings) -> bool:
    """Whether text can only be a section's title. "Leather Armor" and "Monster" could be rows."""
    if headings.section(text):
        return True
    is_kind = headings.is_title(text) or len(words(text)) == 1
    is_group = text.lower().endswith(("s", ":")) or text.lower().startswith(("light ", "medium ", "heavy "))
    return is_kind and is_group and headings.is_named(text) and headings.table != "fighters"


def is_nothing(text: str) -> bool:
    return bool(DASH.fullmatch(text)) or text.lower() in (*cells.NOTHING, "no", "false")


def has_figures(block: Block, line: Line, title: int, headings: Headings) -> bool:
    """Whether the cells beside a would-be title are those of a row."""
    for x, cell in line.cells.items():
        field, text = headings.field_of(block.columns.get(x)), text_of(cell)
        if x == title or not field or is_nothing(text):
            continue
        if field.table or (field.kind in cells.FIGURES and FIGURE.match(text)):
            return True
    return False


def without_repeats(block: Block, line: Line, headings: Headings) -> Line:
    """Words that are repeated across a row, as unmerging their cells leaves them, count once."""
    (first, cell), *rest = line.cells.items()
    text = text_of(cell)
    repeats = [x for x, each in rest if each == cell]
    if not repeats or not WORD.search(text) or is_nothing(text):
        return line
    fields = [headings.field_of(block.columns.get(x)) for x in repeats]
    is_in_figures = len(repeats) == len(rest) and any(each and each.kind in cells.FIGURES for each in fields)
    if is_in_figures or (table_named(text) and is_sure(split(text, headings)[0], headings)):
        return Line(line.number, {x: each for x, each in line.cells.items() if x == first or each != cell})
    return line


def could_be_a_name(remark: str) -> bool:
    return len(names.key(remark[:1000])) <= MOST_HEADING and not SENTENCE.search(remark)
