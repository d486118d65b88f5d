"""The cells of a game, addressed alike whether they are in its tables, its options or the grids of its rules.

A cell's path is (table, row, column), (grid, row, column) or ("options", name). A column that has a value for
each part counts as a column for each, such as "soak.body".
"""

from dataclasses import replace
from typing import Any

from tiltyard import dice, names
from tiltyard.balance.matchups.loadouts import is_bare, rows_named
from tiltyard.balance.vary import steps
from tiltyard.balance.vary.variant import Path, parts_of
from tiltyard.errors import TiltyardError
from tiltyard.games import grids, phrases
from tiltyard.games.game import Game, model_of, rows_of, tables_of
from tiltyard.rules import schema
from tiltyard.rules.rows import Row

GRID_KINDS: dict[str, schema.Kind] = {"number": "integer", "dice": "dice", "flag": "flag", "word": "text"}


class Addresses:
    def __init__(self, game: Game) -> None:
        self.game, self.tables, self.grids = game, tables_of(game), grids.grids_of(game.system)
        self._in_grids: dict[Path, grids.Cell] = {cell.path: cell for cell in grids.cells_of(game.system)}
        self._columns: dict[str, dict[str, schema.Field]] = {}

    def columns(self, table: str) -> dict[str, schema.Field]:
        if table not in self._columns:
            self._columns[table] = self._of_grid(table) if table in self.grids else self._of_table(table)
        return self._columns[table]

    def _of_table(self, table: str) -> dict[str, schema.Field]:
        found = {}
        model = self.game.system.options if table == "options" else model_of(self.game, table)
        for name, field in schema.describe(model).items() if model else ():
            for part in parts_of(field):
                default = field.default[part]
                kind: Any = {bool: "flag", int: "integer"}.get(type(default), "text")
                found[f"{name}.{part}"] = replace(field, name=f"{name}.{part}", kind=kind, default=default)
            found |= {} if parts_of(field) else {name: field}
        return found

    def _of_grid(self, grid: str) -> dict[str, schema.Field]:
        blank = replace(schema.describe(Row)["cost"], drawback=None, in_fights=True, least=None)
        counted = self.grids[grid].written.columns[0].text  # a die's faces, or a deck's cards
        return {
            name: replace(blank, name=name, kind=GRID_KINDS[cell.kind], least=1 if name == counted else None)
            for (own, _, name), cell in self._in_grids.items()
            if own == grid
        }

    def rows(self, table: str) -> list[Path]:
        """All but bare hands and no armor."""
        if table in self.tables:
            return [(table, name) for name, row in rows_of(self.game, table).items() if not is_bare(row)]
        return list(dict.fromkeys(path[:2] for path in self._in_grids if path[0] == table)) or [(table,)]

    def field(self, path: Path) -> schema.Field:
        return self.columns(path[0])[path[-1]]

    def value(self, path: Path) -> Any:
        """An empty drawback is 0, and any other empty cell is None."""
        if cell := self._in_grids.get(path):
            return dice.parse(str(cell.value)) if cell.kind == "dice" else cell.value
        field = self.field(path)
        row = self.game.options if path[0] == "options" else rows_of(self.game, path[0])[path[1]]
        value = getattr(row, field.attribute)
        value = value[self.target(path)[-1]] if self.target(path) != path else value
        return 0 if value is None and field.drawback else value

    def target(self, path: Path) -> Path:
        """As `Game.set` takes it."""
        return path if path[0] in self.grids else (*path[:-1], *path[-1].split(".", 1))

    def filled(self, table: str, column: str) -> list[str]:
        """The rows of a table for which the game file gives a column."""
        return [name for name, row in self.game.data[table].items() if column.partition(".")[0] in row]

    def matches(self, pattern: str, setting: str) -> list[Path]:
        """The cells that TABLE.ROW.FIELD or options.NAME stands for. `*`, or an ending left off, is any."""
        try:
            top, *rest = phrases.path(pattern)
            top = names.find(top, ["options", *self.tables, *self.grids], "table")
            rows = self._rows_named(top, "*" if top == "options" or not rest else rest.pop(0))
            wanted = self._columns_named(top, rest or ["*"]) if rows else []
            kinds = {self.columns(top)[name].kind for name in wanted}
            is_one_field = rest[:1] not in ([], ["*"]) and kinds <= {*steps.NUMBERS, "flag"}
            if setting == "balance.ranges" and rows and not is_one_field:
                raise TiltyardError("a range is for one field that holds a number, dice or a flag.")
        except TiltyardError as error:
            raise TiltyardError(f'{self.game.source}: {setting}, "{pattern}": {error}') from None
        return [(*row, name) for row in rows for name in wanted]

    def _rows_named(self, table: str, name: str) -> list[Path]:
        if name == "*":
            return self.rows(table)
        if table in self.grids:
            return [grids.cell_at(self.game.system, [table, name, next(iter(self.columns(table)))]).path[:2]]
        return [(table, row) for row in rows_named(self.game, table, [name], bare=False)]

    def _columns_named(self, table: str, words: list[str]) -> list[str]:
        columns = self.columns(table)
        if words == ["*"]:
            return list(columns)
        whole = names.find(words[0], dict.fromkeys(name.partition(".")[0] for name in columns), "field")
        parts = {name.partition(".")[2]: name for name in columns if name.partition(".")[0] == whole}
        if len(words) > 1 + (whole not in columns):
            raise TiltyardError("expected a cell of this game, such as weapons.ROW.FIELD or options.NAME.")
        return (
            list(parts.values()) if words[1:] in ([], ["*"]) else [parts[names.find(words[1], parts, "part")]]
        )
