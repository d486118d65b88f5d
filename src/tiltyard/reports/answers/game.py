"""A game's tables and options, with what each option and field means."""

from typing import Any

from tiltyard import names
from tiltyard.games import grids
from tiltyard.games.edits import with_entry
from tiltyard.games.game import Game, figures_of, model_of, rows_of, tables_of
from tiltyard.games.goals import Balance
from tiltyard.games.guidance import next_step
from tiltyard.games.phrases import toml
from tiltyard.games.template import meaning
from tiltyard.messages import Say
from tiltyard.reports import numbers
from tiltyard.reports.model import Cell, Remarks, Report, Table
from tiltyard.rules import schema


def report(game: Game, say: Say) -> Report:
    kinds = tables_of(game)
    tables = [table for table in kinds if rows_of(game, table)]
    sizes = (
        names.listed(
            numbers.counted(len(rows_of(game, table)), names.words(kinds[table])) for table in tables
        )
        or "no rows"
    )
    blocks: list[Table | Remarks] = [_rows(game, table) for table in tables]
    for title, columns, rows in map(grids.printed, grids.grids_of(game.system).values()):
        blocks.append(Table(title.capitalize(), columns, [list[Cell](row) for row in rows]))
    if step := next_step(game):
        blocks.append(Remarks("Next", [say(step)]))
    if schema.describe(game.system.options):
        blocks.append(_options(game))
    blocks += _goals(game)
    blocks += [_fields(game, table) for table in kinds if model_of(game, table)]
    kind = "written rules" if "rules" in game.data else f"the {game.system.name} system"
    headline = f"{game.source} is a game of {kind}, with {sizes}. {game.system.about}"
    return Report(game.source, headline.strip(), blocks)


def _rows(game: Game, table: str) -> Table:
    """Only the fields that some row sets. Where a row does not, its default shows unless that is nothing."""
    data, fields = figures_of(game, table), schema.describe(model_of(game, table))
    used = [field for name, field in fields.items() if any(name in row for row in data.values())]
    rows = [
        [name, *(_cell(row.get(field.name, field.default or None)) for field in used)]
        for name, row in data.items()
    ]
    return Table(table.capitalize(), ["name", *(field.name for field in used)], rows)


def _options(game: Game) -> Table:
    values, changed = schema.plain(game.options), game.data.get("options", {})
    rows: list[list[Cell]] = [
        [name, _spelled(values.get(name)) + " (set)" * (name in changed), meaning(field)]
        for name, field in schema.describe(game.system.options).items()
    ]
    return Table("Options", ["option", "value", "meaning"], rows)


def _goals(game: Game) -> list[Table]:
    values, goals = schema.plain(game.balance), game.data.get("goals", [])
    settings: list[list[Cell]] = [
        [name, _spelled(values.get(name)), meaning(field)] for name, field in schema.describe(Balance).items()
    ]
    rows: list[list[Cell]] = [
        [number, goal.get("name"), _spelled(with_entry(goal, "name", None))[2:-2]]
        for number, goal in enumerate(goals, 1)
    ]
    tables = [Table("Balance", ["setting", "value", "meaning"], settings)]
    return tables + [Table("Goals", ["goal", "name", "asks"], rows)] * bool(rows)


def _fields(game: Game, table: str) -> Table:
    rows: list[list[Cell]] = [
        [name, "required" if field.required else _spelled(field.default), meaning(field)]
        for name, field in schema.describe(model_of(game, table)).items()
    ]
    return Table(f"Fields of {table}", ["field", "default", "meaning"], rows)


def _cell(value: Any) -> Cell:
    if isinstance(value, dict | list):
        return _spelled(value).strip("{}[] ")
    return value  # type: ignore[no-any-return]


def _spelled(value: Any) -> str:
    return (
        ""
        if value in (None, "", {}, [])
        else value
        if isinstance(value, str)
        else toml(schema.plain(value)).replace('"', "")
    )
