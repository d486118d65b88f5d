"""Text as a grid: CSV and its kin, a Markdown table, or a table pasted from a page."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from tiltyard.games.sheets.grids import MOST_COLUMNS, Grid, check_extent, lines_of

SEPARATORS = "\t|;,"
LINES_SNIFFED = 100
MOST_NAME_WORDS = 6
RULE = re.compile(r"[\s|:+=\u2500-\u257f-]+")
MARKDOWN_RULE = re.compile(r"^(?=[^\n|]*\|)(?=[^\n-]*-)[ \t|:+-]+$", re.MULTILINE)
FIGURE = re.compile(r"[-+\u2212\u2013\u2014]+|(?:[dw](?=\d))?[-+\u2212]?\d[-+\d.,/dw\u2013\u2014\"%]*", re.I)
ALIGNED = re.compile(r"\S+(?: \S+)*")

Fit = Callable[[Sequence[str]], int]
"""How many of a row's cells are headings that the game knows."""


def grid_of(text: str, source: str, fit: Fit) -> Grid:
    """Split text in the way that gives the best header. Counting separators is misled by decimal commas."""
    check_extent(text.rstrip().count("\n") + 1, 1, source)
    text = text.rstrip()
    if declared := re.match(r'"?sep=(.)"?\n', text):  # Excel's own hint
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        ways = [*SEPARATORS, "  ", " "]
        separator = max(ways, key=lambda way: _best_fit(_split(text, way, fit), fit))
    rows, width = [], 0
    for row in _split(text, separator, fit):
        while row and not row[-1]:
            row.pop()
        rows.append(row)
        width = max(width, len(row))
        check_extent(len(rows), width, source)
    return Grid("", lines_of(rows), separator=separator)


def _best_fit(rows: Iterator[list[str]], fit: Fit) -> int:
    return max((fit(row[:MOST_COLUMNS]) for row in islice(rows, LINES_SNIFFED) if len(row) > 1), default=0)


def _split(text: str, separator: str, fit: Fit) -> Iterator[list[str]]:
    if separator == " ":
        return _spaced(text, fit)
    if separator == "  ":
        return _aligned(text, fit)
    if separator == "|" and (MARKDOWN_RULE.search(text) or text.lstrip().startswith("|")):
        return map(_markdown, text.split("\n"))
    return _separated(text, separator)


def _separated(text: str, separator: str) -> Iterator[list[str]]:
    """A quote counts only around a whole cell, where the csv module would let one inch mark swallow rows."""
    mark = re.escape(separator)
    cell = re.compile(rf'(?: *+"((?:[^"]++|"")*+)" *+|([^{mark}\n]*+))({mark}|\n|\Z)')
    row = []
    for found in cell.finditer(text):
        row.append(found[2] if found[1] is None else found[1].replace('""', '"'))
        if found[3] != separator:
            yield row
            row = []
        if not found[3]:
            return


def _markdown(line: str) -> list[str]:
    if RULE.fullmatch(line) or line.lstrip().startswith(("```", "~~~")):
        return []
    line = re.sub(r"^(?:> ?)*(?:#{1,6} |\|)?", "", line.strip())
    return [_unmarked(cell.strip()) for cell in re.split(r"(?<!\\)\|", line)]


def _unmarked(cell: str) -> str:
    if not re.search(r"[*_`\[<\\&]", cell):
        return cell
    import html

    if styled := re.fullmatch(r"(\*{1,3}|_{1,3}|`)([^*_`]+)\1", cell):
        cell = styled[2]
    cell = re.sub(r"\[([^\[\]]{1,200})\]\([^()]{1,500}\)", r"\1", cell)
    cell = re.sub(r"&#?\w{1,8};", lambda found: html.unescape(found[0]), re.sub(r"<br ?/?>", " ", cell))
    return re.sub(r"\\([^\w\s]|_)", r"\1", cell)


def _aligned(text: str, fit: Fit) -> Iterator[list[str]]:
    """Columns parted by runs of spaces. Where cells line up under the header, gaps stay gaps."""
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    for line in text.split("\n"):
        found = [] if RULE.fullmatch(line) else list(islice(ALIGNED.finditer(line), MOST_COLUMNS + 1))
        row = [each[0] for each in found]
        if len(row) > 1 and fit(row) > 1:
            starts = {each.start(): x for x, each in enumerate(found)}
            ends = {each.end(): x for x, each in enumerate(found)}
        places = [starts.get(each.start(), ends.get(each.end(), -1)) for each in found]
        if row and -1 not in places and len(set(places)) == len(places):
            placed = dict(zip(places, row, strict=True))
            row = [placed.get(x, "") for x in range(max(places) + 1)]
        yield row


def _spaced(text: str, fit: Fit) -> Iterator[list[str]]:
    """Single spaces, as a web page pastes: a name, a figure for each heading, then perhaps a note."""
    figures = 0
    for line in text.split("\n"):
        words = line.split(maxsplit=MOST_COLUMNS)
        first = next((x for x, word in enumerate(words) if x and FIGURE.fullmatch(word)), 0)
        if not first and len(header := _headings(words, fit)) > 1:
            figures = len(header) - 1
            yield header
        elif figures and 0 < first <= MOST_NAME_WORDS:
            last = first + 1
            while last < min(len(words), first + figures) and FIGURE.fullmatch(words[last]):
                last += 1
            gap = [""] * (first + figures - last - 1)
            yield [" ".join(words[:first]), *words[first:last], *gap, " ".join(words[last:])]
        else:
            yield [line]


def _headings(words: list[str], fit: Fit) -> list[str]:
    """The words as headings, if every one of them belongs to some heading."""
    found = []
    while words:
        size = next((n for n in (3, 2, 1) if fit([" ".join(words[:n])])), 0)
        if not size:
            return []
        found.append(" ".join(words[:size]))
        words = words[size:]
    return found
