"""Sets of edits, and the ways to get from one to another.

A **version** of a row is a set of edits to that row alone. The **cost** of a set is how much a designer would
mind it, which grows with the number and the size of its edits.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from tiltyard.balance.matchups.loadouts import figures
from tiltyard.balance.tuning.cells import UNUSUAL, Cell, Path, Shift
from tiltyard.balance.tuning.character import Character
from tiltyard.games.game import Game, rows_of, tables_of

EditSet = tuple[tuple[int, Shift], ...]
"""The cells that are edited, by number and in order, each with its shift."""

NEAR = (-1, 1, -2, 2, -3, 3)  # the steps that are tried in turn, before any at random
NEW_MODIFIER = 1.7  # added to an edit's cost, so that a main figure moves three steps before one is added
ANY_MODIFIER = 12  # likewise, when the simplest table is sought; taking one away then earns as much


class EditSpace:
    """Unless it is `free`, only the edits that keep the tables' character are valid."""

    def __init__(self, game: Game, cells: Sequence[Cell], seed: int, *, free: bool) -> None:
        self.cells, self.random, self.is_free = cells, random.Random(seed), free
        self.character = Character(game, cells)
        self.allowed = [at for at in range(len(cells)) if free or self.character.allows(at)]
        self.rows: dict[Path, list[int]] = {}  # the cells that are open to the search
        self.seeks_simplest = False
        self._costs: dict[tuple[int, Shift], tuple[float, int]] = {}
        self.open(spare=False)

    def open(self, *, spare: bool) -> bool:
        """Let the search edit the usual cells, or the spare ones too. Says whether there were any."""
        found = [at for at in self.allowed if self.cells[at].is_spare == spare]
        for at in found:
            self.rows.setdefault(self.cells[at].row, []).append(at)
        return bool(found)

    def applied(self, edits: EditSet, game: Game) -> Game:
        """A modifier that is taken away leaves no 0 behind in the file."""
        moved = ((self.cells[at], shift) for at, shift in edits)
        return game.set({c.target: None if c.added_modifiers(by) < 0 else c.value(by) for c, by in moved})

    def cost(self, edits: EditSet) -> float:
        total = 0.0
        for edit in edits:
            if edit not in self._costs:
                cell, shift = self.cells[edit[0]], edit[1]
                self._costs[edit] = cell.cost(shift), cell.added_modifiers(shift)
            cost, added = self._costs[edit]
            total += cost + (ANY_MODIFIER * added if self.seeks_simplest else NEW_MODIFIER * (added > 0))
        return total

    def departs(self, edits: EditSet, ignoring: Sequence[Path] = ()) -> bool:
        return not self.is_free and any(self.character.departures(dict(edits), ignoring))

    def in_order(self, edits: EditSet, rows: Sequence[Path]) -> EditSet:
        """With other rows pushed along, so that these rows' edits keep the order of their columns."""
        shifts = dict(edits)
        for at, _ in edits if not self.is_free else ():
            shifts = self.character.in_order(shifts, at) if self.cells[at].row in rows else shifts
        return _edit_set(shifts)

    def makes_duplicates(self, edits: EditSet, game: Game) -> bool:
        """Whether, in the game that it made, a row that it edited is just like another.

        That is left to the goals in a table where one of them counts different rows.
        """
        edited = {self.cells[at].row for at, _ in edits}
        for table in {row[0] for row in edited}.intersection(tables_of(game)) - allow_duplicates(game):
            rows = {name: repr(figures(row, ("name", "note"))) for name, row in rows_of(game, table).items()}
            counts = Counter(rows.values())
            if any(counts[each] > 1 for name, each in rows.items() if (table, name) in edited):
                return True
        return False

    def without(self, edits: EditSet, rows: Sequence[Path]) -> EditSet:
        return tuple(edit for edit in edits if self.cells[edit[0]].row not in rows)

    def one_more(self, edits: EditSet, rows: Sequence[Path]) -> list[EditSet]:
        """With one cell of these rows moved a little. The cheapest first."""
        found = (
            self.in_order(each, [row])
            for row in dict.fromkeys(rows)
            for each in self._moved(edits, self.rows.get(row, ()))
        )
        return sorted(dict.fromkeys(found), key=self.cost)

    def one_more_drawback(self, edits: EditSet, rows: Sequence[Path]) -> list[EditSet]:
        """With one drawback of these rows moved a little."""
        return self._moved(edits, [at for row in dict.fromkeys(rows) for at in self.drawbacks(row).values()])

    def drawbacks(self, row: Path) -> dict[str, int]:
        """A row's open drawbacks, by field. If it has none, its spare ones."""
        found = [at for at in self.allowed if self.cells[at].worse_step and self.cells[at].row == row]
        found = [at for at in found if at in self.rows.get(row, ())] or found
        return {self.cells[at].path[-1]: at for at in found}

    def with_drawback(self, edits: EditSet, field: str, steps: Mapping[Path, int]) -> EditSet:
        """With a drawback some steps worse in each of some rows, where it can be."""
        shifts = dict(edits)
        for row, by in steps.items():
            if by and (at := self.drawbacks(row).get(field)) is not None:
                cell = self.cells[at]
                now = shifts.get(at, cell.unmoved)
                shifts[at] = cell.step(now, 0, cell.worse_step * by) or now
        return _edit_set(shifts)

    def _moved(self, edits: EditSet, cells: Sequence[int]) -> list[EditSet]:
        found, shifts = [], dict(edits)
        for at in cells:
            cell = self.cells[at]
            for axis in range(len(cell.unmoved)):
                moved = (cell.step(shifts.get(at, cell.unmoved), axis, by) for by in NEAR)
                found += [_edit_set({**shifts, at: shift}) for shift in moved if shift]
        return sorted(dict.fromkeys(found), key=self.cost)

    def versions(
        self,
        row: Path,
        most: int,
        allows: Callable[[EditSet], bool] = bool,
        near: EditSet = (),
        any_dice: bool = False,
    ) -> list[EditSet]:
        """The cheapest ways to edit one row, and to leave it be. Each cell's edit must pass `allows`.

        A cell that is moved far in the edits `near` is varied around where it is there. With `any_dice`, odd
        dice have as good a place as the usual ones.
        """

        def rank(edits: EditSet) -> float:
            return self.cost(edits) - any_dice * UNUSUAL * sum(
                self.cells[at].oddities(by) for at, by in edits
            )

        found: list[EditSet] = [()]
        for at in sorted(self.rows.get(row, ())):
            far = tuple(edit for edit in near if edit[0] == at and abs(edit[1][0]) > max(NEAR))
            far = far if not self.cells[at].worse_step else ()
            moves = self._moved(far, [at])
            if len(self.cells[at].unmoved) > 1:  # other dice usually need another bonus, as 1d6+1 for 1d8
                moves += [each for move in moves for each in self._moved(move, [at]) if each]
            moves = list(filter(allows, dict.fromkeys(moves)))
            found = [*(edits + far for edits in found), *(edits + move for edits in found for move in moves)]
            found = sorted(dict.fromkeys(found), key=rank)[:most]
        return found if () in found else [*found[:-1], ()]

    def stepped(self, edits: EditSet, at: int, by: int) -> EditSet | None:
        """With one cell moved, and its column kept in order. None if that is out of its range."""
        cell, shifts = self.cells[at], dict(edits)
        moved = cell.step(shifts.get(at, cell.unmoved), 0, by)
        return None if moved is None else self.in_order(_edit_set({**shifts, at: moved}), [cell.row])

    def by_path(self, edits: EditSet) -> dict[Path, Shift]:
        """In a form that `from_paths` can carry into another space."""
        return {self.cells[at].path: shift for at, shift in edits}

    def from_paths(self, shifts: Mapping[Path, Shift]) -> EditSet:
        return _edit_set({at: shifts[cell.path] for at, cell in enumerate(self.cells) if cell.path in shifts})

    def varied(self, edits: EditSet, rows: Sequence[Path]) -> EditSet:
        """One row changed at random in a few cells, since a gain in one usually needs a loss in another."""
        choose = self.random.choice
        row, count = choose(rows or list(self.rows)), choose((1, 1, 2, 2, 2, 3))
        if self.random.random() < 0.35 and (undone := self.without(edits, [row])) != edits:
            edits, count = undone, choose((0, 1, 2, 2))
        shifts = dict(edits)
        for _ in range(count):
            cell = self.cells[at := choose(self.rows[row])]
            now, axis = shifts.get(at, cell.unmoved), choose((0, *range(len(cell.unmoved))))
            stride = self.random.randint(1, 1 + int(cell.most - cell.least) // 4)
            by = choose((-1, 1)) * choose((1, 1, 1, stride))
            shifts[at] = cell.step(now, axis, by) or cell.step(now, axis, -by) or now
        return self.in_order(_edit_set(shifts), [row])

    def smaller(self, edits: EditSet) -> Iterator[EditSet]:
        """Each edit left out, then each made one step smaller."""
        yield from (tuple(each for each in edits if each != edit) for edit in edits)
        for at, shift in edits:
            for axis, moved in enumerate(shift):
                less = self.cells[at].step(shift, axis, -1 if moved > 0 else 1) if moved else None
                if less and any(less) and not self.cells[at].is_price:
                    yield _edit_set({**dict(edits), at: less})


def allow_duplicates(game: Game) -> set[str]:
    """The tables in which an edit may make two rows alike."""
    return {str(goal.table) for goal in game.goals if goal.count == "different_rows"}


def joined(*edit_sets: EditSet) -> EditSet:
    return tuple(sorted(edit for each in edit_sets for edit in each))


def _edit_set(shifts: dict[int, Shift]) -> EditSet:
    return tuple(sorted((at, shift) for at, shift in shifts.items() if any(shift)))
