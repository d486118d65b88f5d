"""A game file being edited. Its data has the shape of tables, but its cells may hold faults."""

import copy
from collections.abc import Sequence
from itertools import count
from typing import Any

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.games.checker import MOST_NAME
from tiltyard.games.document import rewritten
from tiltyard.games.faults import Fault, GameError
from tiltyard.games.game import TABLES
from tiltyard.games.goals import Balance, Goal
from tiltyard.games.references import map_references
from tiltyard.rules import Fields, System, schema

SINGLE = ("options", "balance")  # the parts that have one row, without a name
PARTS = (*TABLES, *SINGLE, "goals")
FIRST_GOAL = {"measure": "rounds", "at_most": 10}  # it suits a game of any system


class EditableGame:
    """Edits change `data` in place. Rows go by number, from 0."""

    def __init__(self, text: str, system: System, faults: Sequence[Fault] = ()) -> None:
        self.text, self.data, self.system, self.faults = text, phrases.parse(text), system, faults
        models = {table: getattr(system, row) for table, row in TABLES.items()}
        models |= {"options": system.options, "balance": Balance, "goals": Goal}
        self.models: dict[Any, type[Fields]] = {part: model for part, model in models.items() if model}
        if not all(map(self._is_tabular, models)):
            raise GameError(faults, "this game", text)

    def to_toml(self) -> str:
        self.text = rewritten(self.text, self.data)
        return self.text

    def fields(self, part: str) -> dict[str, schema.Field]:
        if part not in self.models:
            raise TiltyardError(f"the {self.system.name} system has no {part} table.")
        return schema.describe(self.models[part])

    def rows(self, part: str) -> list[tuple[str, dict[str, Any]]]:
        if part in SINGLE:
            return [("", self.data.get(part, {}))]
        if part == "goals":
            return [("", goal) for goal in self.data.get(part, [])]
        return list(self.data.get(part, {}).items())

    def row(self, part: str, number: int) -> tuple[str, dict[str, Any]]:
        """A row's name, and its fields to edit."""
        self.fields(part)
        if part in SINGLE:
            self.data.setdefault(part, {})
        if number >= len(rows := self.rows(part)):
            raise TiltyardError(f"{part} has no row {number + 1}.")
        return rows[number]

    def add(self, part: str, copy_of: int | None = None) -> None:
        """Add a row at the end, under a name that no other has."""
        name, row = copy.deepcopy(self._blank(part) if copy_of is None else self.row(part, copy_of))
        if part == "goals":
            self.data.setdefault(part, []).append(row)
            return
        rows = self.data.setdefault(part, {})
        tried = (name if number == 1 else f"{name[: MOST_NAME - 6]} {number}" for number in count(1))
        taken = set(map(names.key, rows))
        rows[next(each for each in tried if names.key(each) not in taken)] = row

    def remove(self, part: str, number: int) -> None:
        name = self.row(part, number)[0]
        if part not in SINGLE:
            del self.data[part][number if part == "goals" else name]
        if part in SINGLE or not self.data[part]:
            del self.data[part]

    def rename(self, part: str, old: str, new: str) -> None:
        """Rename a row, and whatever refers to it."""
        if part not in TABLES:
            raise TiltyardError("only a weapon, an armor or a fighter can be renamed.")
        if not 1 <= len(new) <= MOST_NAME:
            raise TiltyardError(f"a name needs from 1 to {MOST_NAME} characters.")
        if taken := names.match(new, (name for name in self.data[part] if name != old)):
            raise TiltyardError(f'there is already a row named "{taken}".')
        # Written on its own, the row is recognized by its fields, and keeps its place and comments.
        self.to_toml()
        self.data[part] = {new if name == old else name: row for name, row in self.data[part].items()}
        self.to_toml()
        slots = {name: field.table for name, field in self.fields("fighters").items() if field.table}
        map_references(
            self.data,
            slots,
            lambda _, table, name: new if table == part and names.match(name, [old]) else name,
        )

    def _blank(self, part: str) -> tuple[str, dict[str, Any]]:
        """Required fields start as the last row has them, so that a new row has no fault."""
        if part == "goals":
            return "", FIRST_GOAL
        required = [name for name, field in self.fields(part).items() if field.required]
        last: dict[str, Any] = next((row for _, row in reversed(self.rows(part))), {})
        return f"New {TABLES[part]}", {name: last[name] for name in last if name in required}

    def _is_tabular(self, part: str) -> bool:
        if part in self.data and not isinstance(self.data[part], list if part == "goals" else dict):
            return False
        return all(part in self.models and isinstance(row, dict) for _, row in self.rows(part))
