"""What makes a table recognizably itself, which tuning keeps unless it is asked not to.

- Rows keep their order in each main column. Within a class a lower row stays lower; in another it may tie.
- No rows become alike that were not.
- A special rule, such as a keyword or a rare modifier, stays with the rows that have it.
- No drawback changes unless something values it.

A cell that the designer has given a range is free of the last two.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from tiltyard import dice, names
from tiltyard.balance.judging.columns import level
from tiltyard.balance.matchups.loadouts import class_of, figures, gear_tables, is_bare, is_ranged
from tiltyard.balance.matchups.racing import SAME, Flags
from tiltyard.balance.tuning.addresses import Addresses
from tiltyard.balance.tuning.cells import Cell, Path, Shift
from tiltyard.games.game import Game, rows_of
from tiltyard.rules import schema

Shifts = Mapping[int, Shift]  # by the number of each edited cell
NEW_RULE_SHARE = 3  # at most one row in so many gets a special rule that no row had
MOST_PUSH = 40  # steps, by which a row is moved to keep it in order


class Rank(NamedTuple):
    """One row's place in a main column."""

    row: Path
    level: float
    group: tuple[str, bool]  # its class, and whether it is ranged
    cell: int | None  # None if it cannot be edited


class Character:
    def __init__(self, game: Game, cells: Sequence[Cell]) -> None:
        self.cells, addresses = cells, Addresses(game)
        tables = [*gear_tables(game), *{"fighters"}.intersection(goal.table for goal in game.goals)]
        rows = {(t, name): row for t in tables for name, row in rows_of(game, t).items() if not is_bare(row)}
        self._bound = [cell.row in rows for cell in cells]
        self._sizes = Counter(table for table, _ in rows)
        numbers = {cell.path: at for at, cell in enumerate(cells)}
        fields = {table: addresses.columns(table) for table in tables}
        classes = {path: (class_of(row), is_ranged(row)) for path, row in rows.items()}
        self._columns: dict[tuple[str, str], list[Rank]] = {}
        for table, name in dict.fromkeys(cell.column for cell in cells if cell.is_main and cell.row in rows):
            values = {path: addresses.value((*path, name)) for path in rows if path[0] == table}
            self._columns[table, name] = [
                Rank(path, level(value), classes[path], numbers.get((*path, name)))
                for path, value in values.items()
                if value is not None
            ]
        self._figures: dict[Path, dict[str, Any]] = {  # by row and column, all that a fight reads
            path: {
                name: _spelled(addresses.value((*path, name)))
                for name, field in fields[path[0]].items()
                if field.in_fights and name not in schema.OUTSIDE_FIGHTS
            }
            for path in rows
        }
        self._likeness: dict[Path, str] = {row: self._look(row, {}) for row in rows}

    def allows(self, at: int) -> bool:
        """Whether any edit of a cell can keep the table's character."""
        cell = self.cells[at]
        is_anothers = cell.special == "shared" and self._bound[at] and not cell.has_rule(cell.unmoved)
        return not (is_anothers or cell.is_unvalued)

    def departures(self, shifts: Shifts, ignoring: Collection[Path] = ()) -> Iterator[str]:
        """What some edits give up, each in a sentence. No row is compared with those to be ignored."""
        edited = [(self.cells[at], shift) for at, shift in shifts.items() if self._bound[at]]
        yield from self._changed_rules(edited)
        yield from self._lost_order(shifts, ignoring)
        yield from self._new_duplicates(shifts, ignoring)
        unvalued = (self.cells[at].column for at in shifts if self.cells[at].is_unvalued)
        for table, name in dict.fromkeys(unvalued):
            yield f"It sets {table} apart by {names.words(name)}, which no fight reads and no rate values."

    def disorder(self, versions: Sequence[tuple[Path, Shifts]]) -> Flags:
        """For each two versions of the rows of one class, whether the first is no longer above the second."""
        found = np.zeros((len(versions), len(versions)), np.bool_)
        for column in self._columns.values():
            ranks = {rank.row: rank for rank in column}
            levels = (
                (ranks[row].level, self._level(own, ranks[row])) if row in ranks else (np.nan, np.nan)
                for row, own in versions
            )
            before, after = np.array(list(levels)).T
            found |= (before[:, None] > before + SAME) & (after[:, None] < after + SAME)
        return found

    def in_order(self, shifts: Shifts, at: int) -> dict[int, Shift]:
        """With the rest of a cell's column pushed along, where it can be, so that the cell passes no row."""
        found, ranks = dict(shifts), self._columns.get(self.cells[at].column, [])
        for own, way in ((rank, way) for rank in ranks if rank.cell == at for way in (1, -1)):
            pushers = [own]
            for rank in sorted(ranks, key=lambda each: way * each.level):
                if way * (rank.level - own.level) > SAME:
                    self._push(found, rank, pushers, way)
                    pushers.append(rank)
        return found

    def _push(self, shifts: dict[int, Shift], rank: Rank, pushers: Sequence[Rank], way: int) -> None:
        for _ in range(MOST_PUSH):
            if rank.cell is None or all(self._keep_order(shifts, each, rank) for each in pushers):
                return
            cell = self.cells[rank.cell]
            if (moved := cell.step(shifts.get(rank.cell, cell.unmoved), 0, way)) is None:
                return
            shifts[rank.cell] = moved

    def _look(self, row: Path, shifts: Shifts) -> str:
        """Equal for rows of one table that a fight cannot tell apart."""
        edited = ((self.cells[at], shift) for at, shift in shifts.items() if self.cells[at].row == row)
        own = self._figures[row]
        return repr(
            (row[0], own | {c.path[-1]: _spelled(c.parsed(by)) for c, by in edited if c.path[-1] in own})
        )

    def _level(self, shifts: Shifts, rank: Rank) -> float:
        if rank.cell is None or rank.cell not in shifts:
            return rank.level
        return self.cells[rank.cell].level(shifts[rank.cell])

    def _keep_order(self, shifts: Shifts, one: Rank, other: Rank) -> bool:
        if abs(one.level - other.level) < SAME:
            return True
        way = 1 if one.level > other.level else -1
        lead = way * (self._level(shifts, one) - self._level(shifts, other))
        return lead > (SAME if one.group == other.group else -SAME)

    def _lost_order(self, shifts: Shifts, ignoring: Collection[Path]) -> Iterator[str]:
        for column in dict.fromkeys(self.cells[at].column for at in shifts):
            ranks = [each for each in self._columns.get(column, ()) if each.row not in ignoring]
            lost = (
                sorted(pair, key=lambda each: each.level)
                for pair in combinations(ranks, 2)
                if (pair[0].cell in shifts or pair[1].cell in shifts) and not self._keep_order(shifts, *pair)
            )
            for low, high in lost:
                yield f"In {names.words(column[1])}, {high.row[1]} is no longer above {low.row[1]}."

    def _new_duplicates(self, shifts: Shifts, ignoring: Collection[Path]) -> Iterator[str]:
        edited, alike = {self.cells[at].row for at in shifts}, dict[str, list[Path]]()
        for row, before in self._likeness.items():
            if row not in ignoring:
                alike.setdefault(self._look(row, shifts) if row in edited else before, []).append(row)
        for rows in alike.values():
            if len({self._likeness[row] for row in rows}) > 1:
                yield f"{names.listed(row[1] for row in rows)} become alike."

    def _changed_rules(self, edited: Sequence[tuple[Cell, Shift]]) -> Iterator[str]:
        changed: dict[tuple[Cell, str], None] = {}
        for cell, shift in edited:
            if cell.special and cell.has_rule(shift) != cell.has_rule(cell.unmoved):
                changed[cell, "loses" if cell.has_rule(cell.unmoved) else "gains"] = None
        counts = Counter(cell.column for cell, _ in changed)
        for cell, how in changed:
            most = max(1, self._sizes[cell.row[0]] // NEW_RULE_SHARE)
            if cell.special == "shared" or counts[cell.column] > most:
                yield f"{cell.row[1]} {how} the special rule {names.words(cell.path[-1])}."


def _spelled(value: Any) -> Any:
    """The same for equal figures, however they were written."""
    if isinstance(value, dice.Dice):
        return value.simple or value.text.replace(" ", "")
    return float(value) if isinstance(value, int | float) else figures(value)
