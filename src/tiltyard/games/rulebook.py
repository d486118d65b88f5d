"""A game's tables as they would stand in a rulebook: by class, and in the designer's notation."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import compress
from typing import Any

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games import edits, grids
from tiltyard.games.game import Game, GameLike, figures_of, load, model_of, rows_of, tables_of
from tiltyard.results import Json, Result
from tiltyard.rules import schema
from tiltyard.rules.rows import LIKE, Row

NOTHING = "-"
SMALL_WORDS = frozenset({"a", "an", "and", "of", "or", "the", "to"})


@dataclass(frozen=True)
class Section:
    """The rows of one class, or a lookup table, a die or a deck."""

    title: str
    table: str
    columns: list[str]
    rows: list[list[str]]


class Rulebook(Result):
    def __init__(self, game: Game, tables: Sequence[str], notation: Mapping[str, str]) -> None:
        self._game = game
        known, self.sections = grids.grids_of(game.system), list[Section]()
        templates = _templates(game, [each for each in tables if each not in known], notation)
        for table in tables:
            if table in known:
                title, columns, rows = grids.printed(known[table])
                self.sections.append(
                    Section(_title(title), table, [_title(names.words(x)) for x in columns], rows)
                )
            else:
                self.sections += _Layout(game, table, templates[table]).sections()

    def to_json(self) -> Json:
        return {"sections": [asdict(each) for each in self.sections]}


def rulebook(game: GameLike, table: str = "all", *, notation: Mapping[str, str] | None = None) -> Rulebook:
    """One of a game's tables, or all, laid out for print. `save` writes it as Markdown, HTML or CSV.

    `notation` says how a column is written, as in {"dice": "{}d"}, where the system does not or you differ.
    """
    game = load(game)
    of_rows, of_rules = tables_of(game), grids.grids_of(game.system)
    table = names.find(table, [*of_rows, *of_rules, "all"], "table")
    filled = [*(each for each in of_rows if rows_of(game, each)), *of_rules]
    tables = [each for each in filled if table in (each, "all")]
    if not tables:
        raise TiltyardError(f"{game.source} has no {'rows' if table == 'all' else table}.")
    return Rulebook(game, tables, notation or {})


def _templates(game: Game, tables: Sequence[str], notation: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """By table and field. A key of `notation` is a field, or a table and a field."""
    found = {t: {name: f.written for name, f in schema.describe(model_of(game, t)).items()} for t in tables}
    cells = [(table, name) for table in tables for name in found[table]]
    for key, template in notation.items():
        key = names.find(key, [*dict.fromkeys(name for _, name in cells), *map(".".join, cells)], "column")
        for table, name in cells:
            if key in (name, f"{table}.{name}"):
                found[table][name] = template
    return found


class _Layout:
    """A figure that over a third of the rows give has a column. The rest are written out, row by row.

    A template that begins with "/" joins its figure to the column before, as in "6+/5+".
    """

    def __init__(self, game: Game, table: str, templates: Mapping[str, str]) -> None:
        self.table, self.templates, self.kind = table, templates, tables_of(game)[table]
        self.rows, self.data = rows_of(game, table), figures_of(game, table)
        hidden = ["bare", "note", *[LIKE] * edits.inherits(model_of(game, table))]
        fields = schema.describe(model_of(game, table)).values()
        self.class_field = next((each for each in fields if each.is_class), None)
        shown = [each for each in fields if not each.is_class and each.name not in hidden]
        self.used = [
            field for field in shown if self._is_main(field) or any(self._is_set(r, field) for r in self.rows)
        ]
        self.main = [field for field in self.used if self._is_main(field)]
        self.joined: dict[str, list[schema.Field]] = {}
        self.special = []
        for at, field in enumerate(self.used):
            before = [each for each in self.used[:at] if each in self.main]
            if before and templates[field.name].startswith("/"):
                self.main = [each for each in self.main if each != field]
                self.joined.setdefault(before[-1].name, []).append(field)
            elif field not in self.main:
                self.special.append(field)

    def sections(self) -> list[Section]:
        columns = {_heading(field): [self._cell(row, field) for row in self.rows] for field in self.main}
        special = [
            ", ".join(self._phrase(row, f) for f in self.special if self._is_set(row, f)) for row in self.rows
        ]
        figures = [each for each in self.main if not each.drawback]
        if len(figures) == 1:  # as in "5d, Wounds On -1"
            main = columns[_heading(figures[0])]
            main[:] = [", ".join(filter(None, each)) for each in zip(main, special, strict=True)]
        else:
            columns["Special"] = special
        columns["Notes"] = [row.note for row in self.rows.values()]
        columns = {_title(names.words(self.kind)): list(self.rows), **columns}
        classes, found = [self._class_of(row) for row in self.rows.values()], []
        for class_ in dict.fromkeys(classes):
            own = {
                k: list(compress(cells, (each == class_ for each in classes))) for k, cells in columns.items()
            }
            own = {heading: cells for heading, cells in own.items() if set(cells) - {"", NOTHING}}
            rows = [list(row) for row in zip(*own.values(), strict=True)]
            found.append(Section(_title(f"{class_} {names.words(self.table)}"), self.table, list(own), rows))
        return found

    def _class_of(self, row: Row) -> str:
        return str(getattr(row, self.class_field.attribute) or "") if self.class_field else ""

    def _is_main(self, field: schema.Field) -> bool:
        if field.kind == "flag":
            return False
        given = sum(field.name in self.data[row] for row in self.rows)
        is_used = any(self._is_set(row, field) for row in self.rows) or bool(field.default)
        return is_used and (given * 3 > len(self.rows) or bool(field.table) or field.name == "cost")

    def _value(self, row: str, field: schema.Field) -> Any:
        """As the designer spelled it. Gear goes by name."""
        return self.data[row].get(field.name, field.default)

    def _is_set(self, row: str, field: schema.Field) -> bool:
        return _text(self._value(row, field)) != _text(field.default)

    def _cell(self, row: str, field: schema.Field) -> str:
        joined = [
            self._figure(row, each) for each in self.joined.get(field.name, ()) if self._is_set(row, each)
        ]
        is_absent = self._value(row, field) == 0 == field.default and bool(
            self.templates[field.name] or field.drawback
        )
        return "".join([self._figure(row, field) * (not is_absent) or NOTHING, *joined])

    def _figure(self, row: str, field: schema.Field) -> str:
        value = self._value(row, field)
        text = ", ".join(value) if field.table and isinstance(value, list) else _text(value)
        return text and (self.templates[field.name] or "{}").replace("{}", text)

    def _phrase(self, row: str, field: schema.Field) -> str:
        value, template = self._value(row, field), self.templates[field.name]
        if field.kind == "flag":
            return f"{'' if value else 'not '}{template or _heading(field)}"
        is_modifier = field.default == 0 and (field.least is None or field.least < 0) and not template
        sign = "+" if is_modifier and isinstance(value, int) and value > 0 else ""
        return f"{_heading(field)} {sign}{self._figure(row, field)}"


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{names.words(key)} {_text(part)}" for key, part in value.items())
    if isinstance(value, list | tuple):
        return " + ".join(map(_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def _heading(field: schema.Field) -> str:
    return field.name.upper() if len(field.name) < 3 else _title(names.words(field.name))


def _title(text: str) -> str:
    words = enumerate(text.split())
    return " ".join(word if at and word in SMALL_WORDS else word[:1].upper() + word[1:] for at, word in words)
