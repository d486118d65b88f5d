"""A game being edited, as the page shows it: tables of cells, with each fault at its cell."""

import re
import unicodedata
from typing import Any

import pydantic

from tiltyard.balance.matchups.measures import MEASURES
from tiltyard.errors import TiltyardError
from tiltyard.games import columns, faults, phrases
from tiltyard.games.editable import SINGLE, EditableGame
from tiltyard.games.nesting import Node
from tiltyard.language.reading.source import Remark
from tiltyard.rules import System, schema
from tiltyard.spreadsheets.values.cells import read_cell, write_cell
from tiltyard.systems import registry, stock
from tiltyard.web.shapes import Phrase, Shape
from tiltyard.web.terms import say

OPTIONS = re.compile(r"^options *:.*\n((?:[ \t].*\n|\n)*)", re.MULTILINE)
OPTION_LINE = re.compile(r"^[ \t]+(?:#(.*)|(\w+) *=)", re.MULTILINE)

Part = Phrase
"""A table's name, or "options", "balance" or "goals"."""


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
    fields: list["Column"]
    """For a record, its fields."""
    item: "Column | None" = None
    """For a list or a dictionary that takes a form, each of its entries."""
    key: "Column | None" = None
    """For a dictionary, what names an entry."""
    least: float | None = None
    most: float | None = None
    section: str = ""
    """For an option, the comment on a line of its own that it stands under in the rules."""


class Row(Shape):
    name: str
    cells: list[str]
    """By column, as they would be typed. An empty cell takes its column's default."""
    forms: dict[str, Any]
    """Each nested field, as a list of [key, part] pairs. A part is such a list again, or its text."""


class PartCells(Shape):
    """A table, the options, the balance settings or the goals."""

    columns: list[Column]
    rows: list[Row]
    noun: str | None = None
    """For a table, what one of its rows is called."""


class Fault(Shape):
    message: str
    path: str
    part: Part | None = None
    row: int | None = None
    field: str | None = None
    inside: list[int | str] = pydantic.Field([])
    """The way to it within a nested field."""
    line: int | None = None
    """Of the written rules, from 1, if it is there."""
    column: int | None = None


class Stray(Shape):
    """A field that rows have values for, and the rules do not declare."""

    part: str
    field: str
    rows: int
    successors: list[str]
    """The empty columns that its values could move to."""


class Rules(Shape):
    text: str
    warnings: list[Fault]
    strays: list[Stray]


class Draft(Shape):
    game: str
    system: str
    about: str
    measures: dict[str, str]
    """What a grid or a goal can measure, each with its title."""
    parts: dict[str, PartCells]
    faults: list[Fault]
    warnings: list[Fault]
    """References to rows that the game lacks. Only the answers that use them fail."""
    rules: Rules | None
    """If the game has written rules."""
    is_stock: bool
    """Whether its system is a stock one, whose rules can be written out."""


def draft_of(game: EditableGame) -> Draft:
    rules = _rules(game) if "rules" in game.data else None
    return Draft(
        game=game.text,
        system=game.system.name,
        about=game.system.about,
        measures={name: each.title(game.system.health_name) for name, each in MEASURES.items()},
        parts={part: _cells(game, part) for part in game.models},
        faults=_faults(game, rules.strays if rules else []),
        warnings=[_placed(game, fault) for fault in game.dangling()],
        rules=rules,
        is_stock=registry.is_stock(game.system),
    )


def _rules(game: EditableGame) -> Rules:
    is_sound = not any(fault.remark for fault in game.faults)
    return Rules(
        text=game.data["rules"],
        warnings=[_in_rules(each) for each in getattr(game.system, "warnings", ()) if is_sound],
        strays=[Stray(**each._asdict()) for each in columns.strays(game) if is_sound],
    )


def _in_rules(remark: Remark) -> Fault:
    return Fault(message=say(remark.message), path="rules", line=remark.line, column=remark.column)


def _faults(game: EditableGame, strays: list[Stray]) -> list[Fault]:
    """A stray column is one fault, not one for each row."""
    found = [_in_rules(each.remark) if each.remark else _placed(game, each) for each in game.faults]
    named = [(each.part, each.field) for each in strays]
    once = [
        Fault(message=f'"{field}" has values in {part}, but is not declared.', path="rules")
        for part, field in named
    ]
    return [*once, *(each for each in found if (each.part, each.field) not in named)]


def _cells(game: EditableGame, part: str) -> PartCells:
    fields = game.fields(part)
    rows = [
        Row(
            name=name,
            cells=[_cell(node.about, _shortest(node, row.get(field))) for field, node in fields.items()],
            forms={field: _form(node, row.get(field)) for field, node in fields.items() if node.is_nested},
        )
        for name, row in game.rows(part)
    ]
    listed = list(map(_column, fields.values()))
    if part == "options":
        sections = _sections(game.data["rules"] if "rules" in game.data else _stock_text(game.system))
        listed = [each.model_copy(update={"section": sections.get(each.name, "")}) for each in listed]
    return PartCells(columns=listed, rows=rows, noun=game.tables.get(part))


def _stock_text(system: System) -> str:
    return stock.text_of(system.name) if registry.is_stock(system) else ""


def _sections(rules: str) -> dict[str, str]:
    found, title = {}, ""
    for comment, name in OPTION_LINE.findall("".join(OPTIONS.findall(rules))):
        title = comment.strip() or title
        found[name] = title
    return found


def _shortest(node: Node, value: Any) -> Any:
    """A form writes `head = ["chain"]`. Where the field allows it, its cell reads `head: chain`."""
    if not node.expanders or not isinstance(value, dict):
        return value
    short = {
        key: part[0] if isinstance(part, list) and len(part) == 1 else part for key, part in value.items()
    }
    return short if node.opened(short) == node.opened(value) else value


def _form(node: Node, value: Any) -> Any:
    parts = node.opened(value) if node.is_nested else None
    if parts is None:
        return "" if value == "" and node.about.required else _cell(node.about, value)
    keys = node.fields or (parts if node.key else range(len(parts)))
    return [[key, _form(node.part(key), parts.get(key) if node.fields else parts[key])] for key in keys]


def _placed(game: EditableGame, fault: faults.Fault) -> Fault:
    part: Any = fault.path[0]
    placed = Fault(message=say(fault.message), path=phrases.spell_path(fault.path), part=part)
    rows, rest = game.rows(part), fault.path[1:]
    keys = list(range(len(rows))) if part == "goals" else [name for name, _ in rows]
    if part in SINGLE:
        placed.row = 0
    elif rest and rest[0] in keys:
        placed.row, rest = [*keys].index(rest[0]), rest[1:]
    if placed.row is not None and rest:
        placed.field, placed.inside = str(rest[0]), list(rest[1:])
        node, value = game.fields(part).get(placed.field), rows[placed.row][1].get(placed.field)
        if node and (reason := _unreadable(node.about, value)):
            placed.message = reason
    return placed


def _unreadable(field: schema.Field, value: Any) -> str | None:
    """Text that could not be read is kept as it was typed. This is why it could not."""
    try:
        if isinstance(value, str):
            read_cell(field, value)
    except TiltyardError as error:
        return say(str(error))
    return None


def _cell(field: schema.Field, value: Any) -> str:
    if _unreadable(field, value):
        return str(value)
    is_lone_item = field.kind == "list" and isinstance(value, str)
    return write_cell(field, _as_seen([value] if is_lone_item else value))


def _as_seen(value: Any) -> Any:
    """With plain spaces and composed accents, which look the same and need no escapes."""
    if isinstance(value, dict):
        return {_as_seen(key): _as_seen(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(_as_seen, value))
    if not isinstance(value, str) or value.isascii():
        return value
    composed = unicodedata.normalize("NFC", value)
    return "".join(" " if unicodedata.category(each) == "Zs" else each for each in composed)


def _column(node: Node) -> Column:
    field = node.about
    choices = node.item.about.choices if node.item and field.kind == "list" else field.choices
    return Column(
        name=field.name,
        about=field.about,
        kind=field.kind,
        required=field.required,
        default="" if field.default in ([], {}, "") else write_cell(field, field.default),
        choices=[write_cell(node.item.about if node.item else field, choice) for choice in choices],
        table=field.table,
        also=list(field.also),
        least=field.least,
        most=field.most,
        fields=list(map(_column, node.fields.values())),
        item=_column(node.item) if node.item and node.is_nested else None,
        key=node.key and _column(node.key),
    )
