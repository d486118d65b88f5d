"""A game being edited. It is a game file's text, which may hold faults, seen as tables of cells."""

from typing import Any, Literal, get_args, get_origin

from tiltyard import files
from tiltyard.balance.matchups.measures import MEASURES
from tiltyard.errors import TiltyardError
from tiltyard.games import faults, phrases
from tiltyard.games.game import MOST_BYTES, TABLES
from tiltyard.games.goals import Balance, Goal
from tiltyard.rules import Fields, System, schema
from tiltyard.spreadsheets.values.cells import read_cell, write_cell
from tiltyard.systems import registry
from tiltyard.web.game_store import GameStore
from tiltyard.web.shapes import Shape

Part = Literal["weapons", "armor", "fighters", "options", "balance", "goals"]
SINGLE = ("options", "balance")  # the parts that have one row, without a name


class Column(Shape):
    name: str
    about: str
    kind: schema.Kind
    required: bool
    default: str
    choices: list[str]
    """For a list, what its items may be."""
    table: str | None
    """The table whose rows it names."""
    also: list[str]
    """Other headings for it."""


class Row(Shape):
    name: str
    cells: list[str]
    """By column, as they would be typed. An empty cell takes its column's default."""


class Sheet(Shape):
    columns: list[Column]
    rows: list[Row]


class Fault(Shape):
    message: str
    path: str
    part: Part | None = None
    row: int | None = None
    field: str | None = None


class Draft(Shape):
    game: str
    system: str
    about: str
    measures: dict[str, str]
    """What a grid or a goal can measure, each with its title."""
    parts: dict[Part, Sheet]
    faults: list[Fault]


class Work:
    """A text's data, of a known system and in the shape of tables, whatever its cells hold."""

    def __init__(self, store: GameStore, text: str) -> None:
        files.check_size(text, MOST_BYTES, "this game")
        self.text, self.faults = text, list[faults.Fault]()
        try:
            self.system: System = store.game(text).system
        except faults.GameError as error:
            if not all(map(_is_mendable, error.faults)):
                raise
            self.faults = error.faults
        self.data: dict[str, Any] = phrases.parse(text)
        if self.faults:
            self.system = registry.find(self.data["system"], store.rules_for(self.data["system"]))
        models = {table: getattr(self.system, row) for table, row in TABLES.items()}
        models |= {"options": self.system.options, "balance": Balance, "goals": Goal}
        self.models: dict[Any, type[Fields]] = {part: model for part, model in models.items() if model}
        if not all(map(self._is_tabular, models)):
            store.game(text)  # for its refusal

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

    def draft(self) -> Draft:
        return Draft(
            game=self.text,
            system=self.system.name,
            about=self.system.about,
            measures={name: each.title(self.system.health_name) for name, each in MEASURES.items()},
            parts={part: self._sheet(part) for part in self.models},
            faults=list(map(self._placed, self.faults)),
        )

    def _is_tabular(self, part: str) -> bool:
        if part in self.data and not isinstance(self.data[part], list if part == "goals" else dict):
            return False
        return all(part in self.models and isinstance(row, dict) for _, row in self.rows(part))

    def _sheet(self, part: str) -> Sheet:
        fields = self.fields(part).values()
        return Sheet(
            columns=[_column(self.models[part], field) for field in fields],
            rows=[
                Row(name=name, cells=[_cell(field, row.get(field.name)) for field in fields])
                for name, row in self.rows(part)
            ],
        )

    def _placed(self, fault: faults.Fault) -> Fault:
        part: Any = fault.path[0]
        placed = Fault(message=fault.message, path=phrases.spell_path(fault.path), part=part)
        rows, rest = self.rows(part), fault.path[1:]
        keys = list(range(len(rows))) if part == "goals" else [name for name, _ in rows]
        if part in SINGLE:
            placed.row = 0
        elif rest and rest[0] in keys:
            placed.row, rest = [*keys].index(rest[0]), rest[1:]
        if placed.row is not None and rest:
            placed.field = str(rest[0])
            field, value = self.fields(part).get(placed.field), rows[placed.row][1].get(placed.field)
            if field and (reason := _unreadable(field, value)):
                placed.message = reason
        return placed


def _is_mendable(fault: faults.Fault) -> bool:
    return bool(fault.path) and fault.path[0] in get_args(Part)


def _unreadable(field: schema.Field, value: Any) -> str | None:
    """Text that could not be read is kept as it was typed. This is why it could not."""
    try:
        if isinstance(value, str):
            read_cell(field, value)
    except TiltyardError as error:
        return str(error)
    return None


def _cell(field: schema.Field, value: Any) -> str:
    if _unreadable(field, value):
        return str(value)
    is_lone_item = field.kind == "list" and isinstance(value, str)
    return write_cell(field, [value] if is_lone_item else value)


def _column(model: type[Fields], field: schema.Field) -> Column:
    inner = schema.parts(model.model_fields[field.attribute].annotation) if field.kind == "list" else ()
    items = [str(item) for each in inner if get_origin(each) is Literal for item in get_args(each)]
    return Column(
        name=field.name,
        about=field.about,
        kind=field.kind,
        required=field.required,
        default="" if field.default in ([], {}, "") else write_cell(field, field.default),
        choices=items or [write_cell(field, choice) for choice in field.choices],
        table=field.table,
        also=list(field.also),
    )
