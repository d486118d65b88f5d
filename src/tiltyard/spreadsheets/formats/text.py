"""Text as a worksheet: CSV, TSV, a Markdown table, or a table pasted from a page."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from tiltyard.spreadsheets.formats.worksheet import MOST_COLUMNS, Worksheet, check_extent, lines_of

SEPARATORS = "\t|;,"
LINES_SNIFFED, CHARACTERS_SNIFFED = 100, 20_000
MOST_NAME_WORDS = 6
RULE = re.compile(r"[\s|:+=\u2500-\u257f-]+")
MARKDOWN_RULE = re.compile(r"^(?=[^\n|]*\|)(?=[^\n-]*-)[ \t|:+-]+$", re.MULTILINE)
FIGURE = re.compile(r"[-+\u2212\u2013\u2014]+|(?:[dw](?=\d))?[-+\u2212]?\d[-+\d.,/dw\u2013\u2014\"%]*", re.I)
NOTES = re.compile("note|remark|special|comment", re.IGNORECASE)
ALIGNED = re.compile(r"\S+(?: \S+)*")

Fit = Callable[[Sequence[str]], int]
"""How many of a row's cells are headings that the game knows."""


def sheet_of(text: str, source: str, fit: Fit) -> Worksheet:
    text = text.rstrip(" \t\n,;")  # a spreadsheet may save thousands of empty rows
    check_extent(text.count("\n") + 1, 1, source)
    if declared := re.match(r'"?sep=(.)"?\n', text):  # Excel's own hint
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = _separator("\n".join(text.split("\n", LINES_SNIFFED)[:LINES_SNIFFED]), fit)
    rows, width = [], 0
    for row in _split(text, separator, fit):
        while row and not row[-1]:
            row.pop()
        rows.append(row)
        width = max(width, len(row))
        check_extent(len(rows), width, source)
    return Worksheet("", lines_of(rows), separator=separator, ruled_off=_ruled_off(text))


def _ruled_off(text: str) -> frozenset[int]:
    """The numbers of the lines that begin a Markdown table."""
    lines = ["", *text.split("\n")]
    rules = (n for n in range(2, len(lines)) if MARKDOWN_RULE.fullmatch(lines[n]))
    return frozenset(n - 1 for n in rules if not re.search(r"[|+]", lines[n - 2]))


def _separator(sample: str, fit: Fit) -> str:
    """The one separator for a whole file: that which gives the best header, and then the most even rows.

    Counting marks alone is misled by decimal commas. Spaces separate only where no mark does.
    """
    sample = sample[:CHARACTERS_SNIFFED]
    scores = {way: _score(list(_split(sample, way, fit)), fit) for way in SEPARATORS}
    mark = max(scores, key=scores.__getitem__)
    headings, even = scores[mark]
    if headings > 1 or even > 0.75:
        return mark
    scores |= {way: _score(list(_split(sample, way, fit)), fit) for way in ("  ", " ")}
    return max(scores, key=lambda way: (scores[way][0], way == mark and even > 0, scores[way][1]))


def _score(rows: Sequence[list[str]], fit: Fit) -> tuple[int, float]:
    """The most headings in any row, and the share of rows that have the commonest number of cells."""
    split = [row for row in rows if len(row) > 1 and any(row)]
    commonest = max(Counter(map(len, split)).values(), default=0)
    return max((fit(row[:MOST_COLUMNS]) for row in split), default=0), commonest / max(1, sum(map(any, rows)))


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
    if RULE.fullmatch(line):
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
    """Columns parted by runs of spaces. If every cell lines up under the header, gaps stay gaps."""
    rows, placed = [], []
    header: list[re.Match[str]] = []
    for line in text.split("\n"):
        found = [] if RULE.fullmatch(line) else list(islice(ALIGNED.finditer(line), MOST_COLUMNS + 1))
        rows.append([each[0] for each in found])
        if len(found) > 1 and not any(map(FIGURE.fullmatch, rows[-1])) and fit(rows[-1]) > 1:
            header = found
        placed.append(_under(header, found) if header and len(found) > 1 else rows[-1])
    return iter(rows) if None in placed else (row or [] for row in placed)


def _under(header: list[re.Match[str]], cells: list[re.Match[str]]) -> list[str] | None:
    """Each cell under the heading that it starts or ends with, if all do. A note may follow the last."""
    starts = {each.start(): x for x, each in enumerate(header)}
    ends = {each.end(): x for x, each in enumerate(header)}
    row: list[str] = []
    for cell in cells:
        beyond = max(len(header), len(row)) if cell.start() > header[-1].end() else -1
        x = starts.get(cell.start(), ends.get(cell.end(), beyond))
        if x < len(row):
            return None
        row += [*[""] * (x - len(row)), cell[0]]
    return row


def _spaced(text: str, fit: Fit) -> Iterator[list[str]]:
    """Columns parted by single spaces, as pasted from a page: a name, its figures, and perhaps a note."""
    figures = 0
    for line in text.split("\n"):
        words = line.split(maxsplit=MOST_COLUMNS)
        first = next((x for x, word in enumerate(words) if x and FIGURE.fullmatch(word)), 0)
        if not first and len(header := _headings(words, fit)) > 1:
            figures = len(header) - 1 - bool(NOTES.match(header[-1]))
            yield header
        elif figures and 0 < first <= MOST_NAME_WORDS:
            last = first + 1
            while last < min(len(words), first + figures) and FIGURE.fullmatch(words[last]):
                last += 1
            cells = [" ".join(words[:first]), *words[first:last]]
            yield [*cells, " ".join(words[last:])]  # if figures are missing, the rest is refused as one
        else:
            yield [line]


def _headings(words: list[str], fit: Fit) -> list[str]:
    """Group words into known headings. Empty if some word belongs to none."""
    found: list[str] = []
    while words:
        # "Armor Soak" would pass as one heading, so the first is as short as it can be.
        sizes = (3, 2, 1) if found or "name" in map(str.lower, words[1:2]) else (1, 2, 3)
        size = next((n for n in sizes if fit([" ".join(words[:n])])), 0)
        if not size:
            return []
        found.append(" ".join(words[:size]))
        words = words[size:]
    return found
