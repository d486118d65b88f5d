"""What an import read: each column's field, the rows added and changed, and what was left out."""

from collections.abc import Iterator
from typing import Any

from tiltyard import names
from tiltyard.games import phrases
from tiltyard.games.game import tables_of
from tiltyard.games.guidance import next_step
from tiltyard.messages import Say
from tiltyard.reports import numbers
from tiltyard.reports.model import Cell, Remarks, Report, Table
from tiltyard.spreadsheets.imported import ColumnRead, Imported, TableRead

MEANINGS = {None: "kept only as a note", "name": "the name", "ignore": "ignored"}
TRIALS = {"fighters": "each attacks {0}", "armor": "{0} wears each, and is attacked by its like"}
MOST_SHOWN = 60


def report(imported: Imported, say: Say) -> Report:
    counts = names.listed(
        _counts(tables_of(imported.game).get(table), table, read) for table, read in imported.tables.items()
    )
    blocks: list[Table | Remarks] = []
    if imported.warnings:
        blocks.append(Remarks("Check these", list(map(say, imported.warnings)), "warning"))
    for table, read in imported.tables.items():
        blocks += _table(table, read, imported.game.system.health_name)
    remarks = [
        Remarks("Also changed", imported.settings),
        Remarks("Left out", list(map(say, imported.skipped))),
        Remarks("Next", [say(step)] if (step := next_step(imported.game)) else []),
    ]
    blocks += [each for each in remarks if each.lines]
    return Report(f"Import of {imported.source}", f"Read {counts} from {imported.source}.", blocks)


def _counts(kind: str | None, table: str, read: TableRead) -> str:
    groups = {"added": read.added, "changed": read.changed, "unchanged": read.unchanged}
    total = numbers.counted(sum(map(len, groups.values())), kind or "row") + f" of {table}" * (not kind)
    parts = [f"{len(rows):,} {what}" for what, rows in {**groups, "removed": read.removed}.items() if rows]
    return f"{total} ({', '.join(parts)})" if parts else total


def _table(table: str, read: TableRead, health: str) -> Iterator[Table | Remarks]:
    columns: list[list[Cell]] = [
        [f"{each.sheet} {each.column}".strip(), each.heading, _meaning(each)] for each in read.columns
    ]
    note = f"Sections: {', '.join(read.sections)}." if read.sections else ""
    yield Table(f"Columns of {table}", ["column", "heading", "read as"], columns, note)
    if read.in_play:
        yield _in_play(table, read, health)
    changes: list[list[Cell]] = [[c.row, c.field, _shown(c.old), _shown(c.new)] for c in read.changes]
    if changes:
        more: list[Cell] = [f"and {len(changes) - MOST_SHOWN:,} more", "", "", ""]
        brief = [*changes[:MOST_SHOWN], more] if len(changes) > MOST_SHOWN else None
        yield Table(f"Changed in {table}", ["row", "field", "was", "now"], changes, brief=brief)
    is_all_shown = len(read.in_play) == len(read.added) <= MOST_SHOWN
    for title, rows in ("Added to", [] if is_all_shown else read.added), ("Removed from", read.removed):
        if rows:
            yield Remarks(f"{title} {table}", ["; ".join(rows)])


def _in_play(table: str, read: TableRead, health: str) -> Table:
    has_unused = any(each.unused for each in read.in_play)
    rows: list[list[Cell]] = [
        [each.row, each.in_words(table), *["; ".join(each.unused)] * has_unused] for each in read.in_play
    ]
    more: list[Cell] = [f"and {len(rows) - MOST_SHOWN:,} more", "", ""]
    brief = [*rows[:MOST_SHOWN], more[: 2 + has_unused]] if len(rows) > MOST_SHOWN else None
    trial = TRIALS.get(table, "{0} uses each against its like").format(read.reference)
    is_tried = any(each.mean_lost is not None for each in read.in_play)
    note = f"The figure for a round is the mean loss of {health} when {trial}." * is_tried
    return Table(
        f"The {table} in play", ["row", "in play", *["not used"] * has_unused], rows, note, brief=brief
    )


def _meaning(column: ColumnRead) -> str:
    if not column.also_gives:
        return MEANINGS.get(column.target, column.target or "")
    return f"{column.target or 'a note'}, and gives {names.listed(column.also_gives)}"


def _shown(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else phrases.spell_value(value)
