"""Checking a game's data against its system's fields, gathering every fault."""

from collections.abc import Mapping
from typing import Any, TypeVar

import pydantic

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games.edits import inherited, loose_choice
from tiltyard.games.faults import Fault, explained, spell
from tiltyard.games.phrases import Path, texts_in
from tiltyard.rules import Fields, Fighter, System, conditions, schema
from tiltyard.rules.faults import blaming_rules
from tiltyard.rules.rows import BARE_NAMES, FILLED_IN, LIKE, Row

MOST_ROWS = 2_000
MOST_NAME = 200
MOST_KEYS = 500  # in one row, or in the options
MOST_FAULT_WORK, FAULT_WORK = 20_000, 20  # each fault may search all the gear for the nearest spelling

F = TypeVar("F", bound=Fields)
R = TypeVar("R", bound=Row)


class Checker:
    """Builds the parts of one game. A part with a fault comes back as None, or is left out of its table."""

    def __init__(self, system: System, options: Any = None, gear: Mapping[str, Any] | None = None) -> None:
        self.system, self.options, self.gear = system, options, dict(gear or {})
        self.faults: list[Fault] = []
        self._keyed: dict[str, dict[str, str]] = {}

    def fault(self, path: Path, message: str) -> None:
        self.faults.append(Fault(path, message))

    def fields(self, model: type[F], data: Any, at: Path, **filled_in: Any) -> F | None:
        if not self._is_table(data, at):
            return None
        if len(data) > MOST_KEYS:
            self.fault(at, f"{len(data):,} fields are past the limit of {MOST_KEYS}.")
            return None
        chosen = {
            name: loose_choice(field, data[name])
            for name, field in schema.describe(model).items()
            if name in data
        }
        with blaming_rules():
            try:
                return model.model_validate(
                    {**data, **chosen, **filled_in}, context=self._gear_named_by(model, data)
                )
            except pydantic.ValidationError as error:
                self.faults += explained(error, model, data, at)
                return None

    def table(self, model: type[R] | None, data: Any, title: str) -> dict[str, R]:
        if not self._is_table(data, (title,)) or not data:
            return {}
        if model is None:
            self.fault((title,), f"the {self.system.name} system has no {title} table.")
            return {}
        if len(data) > MOST_ROWS:
            self.fault((title,), f"{len(data):,} rows are past the limit of {MOST_ROWS:,}.")
            return {}
        self._check_names(data, title)
        rows, gear = {}, sum(map(len, self.gear.values()))
        for name in data:
            if len(self.faults) * (gear + FAULT_WORK) > MOST_FAULT_WORK:
                self.fault((title,), "with so many faults, the rest of this table was not checked.")
                break
            try:
                fields = inherited(data, name, model)
            except TiltyardError as error:
                self.fault((title, name, LIKE), str(error))
                continue
            if (row := self.row(model, fields, name, (title, name))) is not None:
                rows[name] = row
        return rows

    def row(self, model: type[R], data: Any, name: str, at: Path) -> R | None:
        if not self._is_table(data, at):
            return None
        for taken in set(FILLED_IN) & set(data):
            self.fault((*at, taken), names.unknown(taken, schema.describe(model), "field"))
        if not issubclass(model, Fighter):
            return self.fields(model, data, at, name=name)
        fighter = self.fields(model, self._without_bare(model, data), at, name=name, options=self.options)
        return None if fighter is None else self._with_start(fighter, at)

    def _name_in(self, table: str, name: str) -> str | None:
        if table not in self._keyed:
            self._keyed[table] = {names.key(each): each for each in self.gear.get(table, ())}
        return self._keyed[table].get(names.key(name))

    def _gear_named_by(self, model: type[Fields], data: Mapping[str, Any]) -> Mapping[str, Any]:
        """Only the rows that a fighter names, so that finding them takes no longer in a long table."""
        named: dict[str, dict[str, Any]] = {table: {} for table in self.gear}
        for field in schema.describe(model).values():
            if field.record and data.get(field.name):
                return self.gear  # a record may name rows too
            if field.table in named:
                default = model.model_fields[field.attribute].default
                for text in texts_in(data.get(field.name, default)):
                    if (name := self._name_in(field.table, text)) is None:
                        return self.gear  # for the nearest spelling
                    named[field.table][name] = self.gear[field.table][name]
        return named

    def _is_table(self, data: Any, at: Path) -> bool:
        if not isinstance(data, dict):
            self.fault(at, f"expected a table of fields, not {spell(data)}.")
        return isinstance(data, dict)

    def _check_names(self, data: Mapping[str, Any], title: str) -> None:
        seen: dict[str, str] = {}
        for name in data:
            if not name.strip() or len(name) > MOST_NAME:
                self.fault((title, name[:MOST_NAME]), f"a name needs from 1 to {MOST_NAME} characters.")
            elif (first := seen.setdefault(names.key(name), name)) != name:
                rule = "Case, spaces and punctuation do not count"
                self.fault((title, name), f'this is the same name as "{first}". {rule}, so rename one.')

    def _without_bare(self, model: type[Fighter], data: dict[str, Any]) -> dict[str, Any]:
        """`weapon = "none"` is no weapon, and `head = "none"` a bare head, unless a row has that name."""
        fields = schema.describe(model)

        def is_bare(name: str, value: Any) -> bool:
            table = fields[name].table if name in fields else None
            if not table or not isinstance(value, str) or names.key(value) not in BARE_NAMES:
                return False
            return self._name_in(table, value) is None

        def without_layers(name: str, value: Any) -> Any:
            if isinstance(value, list):
                return [layer for layer in value if not is_bare(name, layer)]
            if isinstance(value, dict) and name in fields and fields[name].kind == "table":
                return {
                    at: without_layers(name, [] if is_bare(name, worn) else worn)
                    for at, worn in value.items()
                }
            return value

        return {name: without_layers(name, value) for name, value in data.items() if not is_bare(name, value)}

    def _with_start(self, fighter: Any, at: Path) -> Any:
        """The fighter, with its `start` checked against the system's condition."""
        if not fighter.start:
            return fighter
        with blaming_rules():
            fresh = self.system.start(fighter)
        known, start, given = conditions.fields_of(fresh), {}, dict[str, Any]()
        for (
            name,
            value,
        ) in fighter.start.items():  # a track with parts has a field for each, as in "left[head]"
            parts = [each for each in known if each.startswith(f"{name}[")]
            by_part = (
                {f"{name}[{part}]": each for part, each in value.items()} if isinstance(value, dict) else None
            )
            given |= (by_part or dict.fromkeys(parts, value)) if parts else {name: value}
        for name, value in given.items():
            if name not in known:
                self.fault((*at, "start", name), names.unknown(name, known, "condition field"))
                continue
            try:
                start[name] = conditions.checked(fresh, name, value)
            except pydantic.ValidationError as error:
                self.faults += explained(error, Fields, value, (*at, "start", name))
        with blaming_rules():
            most = self.system.health(fighter, fresh)
            left = self.system.health(fighter, conditions.changed(fresh, start))
        if not 0 <= left <= most:
            self.fault(
                (*at, "start"), f"this leaves {left} {self.system.health_name}; it can have 0 to {most}."
            )
        return fighter.model_copy(update={"start": start})
