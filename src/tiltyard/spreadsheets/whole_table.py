"""Reading all the rows of a table: within its limits, in one unit, and with each name once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from tiltyard import names
from tiltyard.errors import LimitError
from tiltyard.games.checker import MOST_NAME, MOST_ROWS
from tiltyard.games.game import MOST_BYTES
from tiltyard.messages import remedy
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.entries import Entry, RowReader
from tiltyard.spreadsheets.formats.worksheet import text_of
from tiltyard.spreadsheets.layout.headings import NOTE, Headings
from tiltyard.spreadsheets.layout.rows import SheetRow
from tiltyard.spreadsheets.values import cells, numbers, quoting

MOST_NOTES = MOST_BYTES // 2


def read_entries(
    rows: Sequence[SheetRow], headings: Headings, known: cells.KnownRows, literal: bool
) -> list[Entry]:
    """With `literal`, as for an exported workbook, a cell gives its own field and nothing is inferred."""
    _check_size(rows, headings)
    reader = RowReader(headings, known, literal)
    entries = [reader.read(row) for row in rows]
    for each in headings.fields.values():
        _settle_units([entry for entry in entries if each.name in entry.units], each)
    entries = _without_repeats(entries, literal)
    _check_count(len(entries), headings)
    if not literal:
        _shorten_notes(entries)
    return entries


def _check_size(rows: Sequence[SheetRow], headings: Headings) -> None:
    """Refuse what no game file could hold before any of its dice are parsed, which is slow."""
    _check_count(len({names.key(row.name) for row in rows}), headings)
    length = sum(
        len(text_of(row.line.cells.get(x, "")))
        for row in rows
        for x, column in row.block.columns.items()
        if (each := headings.field_of(column)) and each.kind == "dice"
    )
    if length > MOST_BYTES:
        limit = f"{MOST_BYTES / 1e6:g} MB for a game file"
        raise LimitError(f"the dice of these {headings.table} are past the limit of {limit}.")


def _check_count(count: int, headings: Headings) -> None:
    if count > MOST_ROWS:
        fault = f"{count:,} rows of {headings.table} are past the limit of {MOST_ROWS:,} in a game. "
        raise LimitError(fault + remedy("filter_rows"))


def _settle_units(entries: Sequence[Entry], own: Field) -> None:
    """Bring one field's figures to one unit: coins by their rates, and otherwise the commonest."""
    units = Counter(entry.units[own.name] for entry in entries)
    if len(units) < 2:
        return
    usual = "gold" if "gold" in units else units.most_common(1)[0][0]
    for entry in entries:
        unit, value = entry.units[own.name], entry.values.get(own.name)
        if unit == usual or value is None:
            continue
        if own.kind == "number" and {unit, usual} <= numbers.COINS.keys():
            entry.values[own.name] = value * numbers.COINS[unit] / numbers.COINS[usual]
            entry.cautions.append(("coins", usual))
        elif own.in_fights:
            entry.fail(
                f"this is in {unit}, and other rows are in {usual}. Use one unit.", entry.places[own.name]
            )
        else:
            entry.set_aside(own.name, "unused")


def _without_repeats(entries: Iterable[Entry], literal: bool) -> list[Entry]:
    """Rows of one name merge if they agree. One that differs is kept under a numbered name."""
    entries = list(entries)
    taken = {names.key(entry.name) for entry in entries}
    kept: list[Entry] = []
    namesakes: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        group = {} if entry.faults else namesakes[names.key(entry.name)]
        figures = repr(sorted((k, v) for k, v in entry.values.items() if k != NOTE and v is not None))
        first = next(iter(group.values()), None)
        if first and literal:
            message = f'a duplicate name: row {first.row.line.number} is "{first.name}". Rename one.'
            entry.fail(message, entry.row.block.name_column)
        elif first and (figures in group or _continues(entry, first)):
            _absorb(group.get(figures, first), entry)
            continue
        elif first:
            number = len(group) + 1
            while names.key(name := f"{first.name[: MOST_NAME - 10]} ({number})") in taken:
                number += 1
            entry.name = name
            taken.add(names.key(name))
            entry.cautions.append(("renamed", ""))
        group[figures] = entry
        kept.append(entry)
    return kept


def _continues(entry: Entry, first: Entry) -> bool:
    """Whether a second table gives more fields of the same row."""
    shared = entry.values.keys() & first.values.keys()
    return entry.row.block is not first.row.block and all(entry.values[k] == first.values[k] for k in shared)


def _absorb(first: Entry, repeat: Entry) -> None:
    if repeat.row.block is not first.row.block:
        first.extras += repeat.extras
    first.remarks += [
        note for note in [repeat.values.get(NOTE), *repeat.remarks] if note and len(first.remarks) < 9
    ]
    first.values = repeat.values | first.values
    first.cautions.append(("merged", ""))


def _shorten_notes(entries: Sequence[Entry]) -> None:
    """A catalog's descriptions must not keep its figures out of a game file, or out of a workbook's cell."""
    notes = [[entry.values.get(NOTE) or "", *entry.remarks, *entry.extras] for entry in entries]
    sizes = [sum(len(part.encode()) + 2 for part in note) for note in notes]
    most = quoting.MOST_CHARACTERS // 2
    if sum(sizes) > MOST_NOTES:
        most = min(most, MOST_NOTES // len(entries))
    for entry, note, size in zip(entries, notes, sizes, strict=True):
        if size > most:
            text = "; ".join(filter(None, note)).encode()[:most].decode(errors="ignore")
            entry.values.pop(NOTE, None)
            entry.places.pop(NOTE, None)
            entry.remarks, entry.extras = [], [f"{text}..."]
            entry.cautions.append(("shortened", ""))
