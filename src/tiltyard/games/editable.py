"""A game file being edited. Its data has the shape of tables, but its cells may hold faults."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count
from typing import Any

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.games.checker import MOST_NAME
from tiltyard.games.document import rewritten
from tiltyard.games.edits import inherits
from tiltyard.games.faults import Fault, GameError
from tiltyard.games.game import model_of, tables_of
from tiltyard.games.goals import Balance, goal_model
from tiltyard.games.nesting import Node, nodes
from tiltyard.games.phrases import Path
from tiltyard.games.references import map_references
from tiltyard.rules import Fields, System
from tiltyard.rules.rows import BARE_NAMES, LIKE

SINGLE = ("options", "balance")  # the parts that have one row, without a name
FIRST_DICE = "1d6"
FIRST_GOAL = {"measure": "rounds", "at_most": 10}  # it suits a game of any system


class ConflictError(TiltyardError):
    """An edit to something that has changed since the edit was made."""


@dataclass
class Place:
    """Where a value stands: a field of a row or a record, or an entry of a list or a dictionary."""

    holder: Any
    key: Any
    node: Node
    is_entry: bool = False

    @property
    def value(self) -> Any:
        return self.holder[self.key] if self.is_entry else self.holder.get(self.key)

    def set(self, value: Any) -> None:
        """None gives a field its default. An entry has none, so it stays, empty."""
        if self.is_entry:
            self.holder[self.key] = ([] if self.node.about.kind == "list" else "") if value is None else value
        elif value is None:
            self.holder.pop(self.key, None)
        else:
            self.holder[self.key] = value

    def inside(self, key: str | int) -> "Place":
        parts, node = self._opened(), self.node.part(key)
        if self.node.fields:
            return Place(parts, node.about.name, node)
        if key not in (parts if self.node.key else range(len(parts))):
            raise ConflictError(
                f"{names.words(self.node.about.name)} no longer has the entry that was edited."
            )
        return Place(parts, key, node, is_entry=True)

    def add(self, name: str, data: dict[str, Any]) -> None:
        """Add an entry. A record starts as a copy of the last, so that it has no fault."""
        parts, item = self._opened(), self.node.item
        if item is None:
            raise TiltyardError(f"{names.words(self.node.about.name)} has no entries.")
        others = list(parts.values() if self.node.key else parts)
        entry = copy.deepcopy(others[-1]) if others and item.fields else item.blank(data)
        if self.node.key:
            _check_name(name, parts, "an entry")
            parts[name] = entry
        else:
            parts.append(entry)

    def remove(self) -> None:
        if self.value is not None:
            del self.holder[self.key]

    def move(self, to: str | int) -> None:
        if not self.is_entry or type(to) is not type(self.key):
            raise TiltyardError("only a list's entry can be moved, and only a named entry renamed.")
        if isinstance(to, int):
            self.holder.insert(to, self.holder.pop(self.key))
        else:
            _rename(self.holder, str(self.key), to.strip(), "an entry")

    def _opened(self) -> Any:
        parts = self.node.opened(self.value) if self.node.is_nested else None
        if parts is None:
            raise TiltyardError(f"{names.words(self.node.about.name)} has no parts to edit. Set it whole.")
        self.holder[self.key] = parts
        return parts


class EditableGame:
    """Edits change `data` in place. A row goes by its name, or by its number from 0."""

    def __init__(self, text: str, system: System, faults: Sequence[Fault] = ()) -> None:
        self.text, self.data, self.system, self.faults = text, phrases.parse(text), system, faults
        self.tables = tables_of(system)
        """Each table, and the word for one of its rows."""
        models: dict[str, Any] = {table: model_of(system, table) for table in self.tables}
        models |= {"options": system.options, "balance": Balance, "goals": goal_model(tuple(system.gear))}
        self.models: dict[Any, type[Fields]] = {part: model for part, model in models.items() if model}
        self._unwritten: set[tuple[str, str]] = set()  # rows added since the text was last written
        if not all(map(self._is_tabular, models)):
            raise GameError(faults, "this game", text)

    def to_toml(self) -> str:
        self.text = rewritten(self.text, self.data)
        self._unwritten.clear()
        return self.text

    def fields(self, part: str) -> dict[str, Node]:
        if part not in self.models:
            raise TiltyardError(f"the {self.system.name} system has no {part} table.")
        return nodes(self.models[part])

    def rows(self, part: str) -> list[tuple[str, dict[str, Any]]]:
        if part in SINGLE:
            return [("", self.data.get(part, {}))]
        if part == "goals":
            return [("", goal) for goal in self.data.get(part, [])]
        return list(self.data.get(part, {}).items())

    def row(self, part: str, key: int | str) -> tuple[str, dict[str, Any]]:
        """A row's name, and its fields to edit."""
        self.fields(part)
        if part in SINGLE:
            self.data.setdefault(part, {})
        if isinstance(key, str):
            if part not in self.tables or key not in self.data.get(part, {}):
                raise ConflictError(f'"{key}" is no longer in {part}.')
            return key, self.data[part][key]
        if not -len(rows := self.rows(part)) <= key < len(rows):
            raise TiltyardError(f"{part} has no row {key + 1}.")
        return rows[key]

    def place(self, part: str, row: int | str, path: Sequence[str | int]) -> Place:
        """A field of a row, or whatever the rest of the path leads to inside it."""
        name = names.find(str(path[0]), self.fields(part), "field")
        return reduce(Place.inside, path[1:], Place(self.row(part, row)[1], name, self.fields(part)[name]))

    def add(self, part: str, copy_of: int | str | None = None) -> None:
        """Add a row at the end, under a name that no other has."""
        name, row = copy.deepcopy(self._blank(part) if copy_of is None else self.row(part, copy_of))
        if part == "goals":
            self.data.setdefault(part, []).append(row)
            return
        rows = self.data.setdefault(part, {})
        tried = (name if number == 1 else f"{name[: MOST_NAME - 6]} {number}" for number in count(1))
        taken = set(map(names.key, rows))
        name = next(each for each in tried if names.key(each) not in taken)
        rows[name] = row
        self._unwritten.add((part, name))

    def remove(self, part: str, key: int | str) -> None:
        name = self.row(part, key)[0]
        if part not in SINGLE:
            del self.data[part][key if part == "goals" else name]
        if part in SINGLE or not self.data[part]:
            del self.data[part]

    def rename(self, part: str, old: str, new: str) -> None:
        """Rename a row, and whatever refers to it."""
        if part not in self.tables:
            raise TiltyardError("only a row of a table can be renamed.")
        self.row(part, old)
        known = list(self.data[part])
        if (part, old) in self._unwritten:
            _rename(self.data[part], old, new, "a row")
            self._unwritten.add((part, new))
        else:
            # Written on its own, the row is recognized by its fields, and keeps its place and comments.
            self.to_toml()
            _rename(self.data[part], old, new, "a row")
            self.to_toml()

        def follow(_: Path, table: str, name: str) -> str:
            is_old = table == part and names.match(name, [old]) and names.match(name, known) == old
            return new if is_old else name

        map_references(self.data, self.fields("fighters"), follow)
        for row in self.data[part].values() if inherits(self.models[part]) else ():
            if isinstance(row.get(LIKE), str):
                row[LIKE] = follow((), part, row[LIKE])

    def dangling(self) -> list[Fault]:
        """Where the goals and the balance settings name a row that the game lacks. It still opens."""
        found = []

        def check(at: Path, table: str, name: str) -> str:
            known = self._names_in(table)
            if names.match(name, [*known, *BARE_NAMES, "all", "*"]) is None:
                found.append(Fault(at, names.unknown(name, known, self.tables.get(table, "row"))))
            return name

        data: dict[str, Any] = {
            key: copy.deepcopy(self.data[key]) for key in ("balance", "goals") if key in self.data
        }
        map_references(data, self.fields("fighters"), check)
        return found

    def _names_in(self, table: str) -> list[str]:
        """A table's rows and classes."""
        fields = [each.about for each in self.fields(table).values()] if table in self.models else []
        rows = self.data.get(table, {})
        classes = [
            value
            for field in fields
            if field.is_class
            for value in (*field.choices, *(row.get(field.name, field.default) for row in rows.values()))
        ]
        return list(dict.fromkeys([*rows, *map(str, filter(None, classes))]))

    def _blank(self, part: str) -> tuple[str, dict[str, Any]]:
        """Required fields start as the last row has them, so that a new row has no fault."""
        if part == "goals":
            return "", FIRST_GOAL
        required = [name for name, field in self.fields(part).items() if field.about.required]
        last: dict[str, Any] = next((row for _, row in reversed(self.rows(part))), {})
        first = {name: FIRST_DICE for name in required if self.fields(part)[name].about.kind == "dice"}
        return f"New {self.tables[part]}", first | {name: last[name] for name in last if name in required}

    def _is_tabular(self, part: str) -> bool:
        if part in self.data and not isinstance(self.data[part], list if part == "goals" else dict):
            return False
        return all(part in self.models and isinstance(row, dict) for _, row in self.rows(part))


def _rename(entries: dict[str, Any], old: str, new: str, kind: str) -> None:
    _check_name(new, (name for name in entries if name != old), kind)
    renamed = {new if name == old else name: entry for name, entry in entries.items()}
    entries.clear()
    entries.update(renamed)


def _check_name(name: str, others: Iterable[str], kind: str) -> None:
    if not 1 <= len(name) <= MOST_NAME:
        raise TiltyardError(f"a name needs from 1 to {MOST_NAME} characters.")
    if taken := next((each for each in others if names.key(each) == names.key(name)), None):
        raise TiltyardError(f'there is already {kind} named "{taken}".')
