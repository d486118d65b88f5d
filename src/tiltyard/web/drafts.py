"""A game being edited, as the page shows it: tables of cells, with each fault at its cell."""

from typing import Any, Literal, get_args, get_origin

from tiltyard.balance.matchups.measures import MEASURES
from tiltyard.errors import TiltyardError
from tiltyard.games import faults, phrases
from tiltyard.games.editable import SINGLE, EditableGame
from tiltyard.rules import Fields, schema
from tiltyard.spreadsheets.values.cells import read_cell, write_cell
from tiltyard.web.shapes import Shape

Part = Literal["weapons", "armor", "fighters", "options", "balance", "goals"]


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


class PartCells(Shape):
    """A table, the options, the balance settings or the goals."""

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
    parts: dict[Part, PartCells]
    faults: list[Fault]


def draft_of(game: EditableGame) -> Draft:
    return Draft(
        game=game.text,
        system=game.system.name,
        about=game.system.about,
        measures={name: each.title(game.system.health_name) for name, each in MEASURES.items()},
        parts={part: _cells(game, part) for part in game.models},
        faults=[_placed(game, fault) for fault in game.faults],
    )


def _cells(game: EditableGame, part: str) -> PartCells:
    fields = game.fields(part).values()
    return PartCells(
        columns=[_column(game.models[part], field) for field in fields],
        rows=[
            Row(name=name, cells=[_cell(field, row.get(field.name)) for field in fields])
            for name, row in game.rows(part)
        ],
    )


def _placed(game: EditableGame, fault: faults.Fault) -> Fault:
    part: Any = fault.path[0]
    placed = Fault(message=fault.message, path=phrases.spell_path(fault.path), part=part)
    rows, rest = game.rows(part), fault.path[1:]
    keys = list(range(len(rows))) if part == "goals" else [name for name, _ in rows]
    if part in SINGLE:
        placed.row = 0
    elif rest and rest[0] in keys:
        placed.row, rest = [*keys].index(rest[0]), rest[1:]
    if placed.row is not None and rest:
        placed.field = str(rest[0])
        field, value = game.fields(part).get(placed.field), rows[placed.row][1].get(placed.field)
        if field and (reason := _unreadable(field, value)):
            placed.message = reason
    return placed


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
