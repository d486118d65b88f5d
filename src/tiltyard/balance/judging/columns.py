"""A table as it stands on paper: the values in its columns, and the goals about them. No fight is needed."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from tiltyard import dice, names
from tiltyard.balance.judging.findings import Finding, against_bounds, chosen, ranks
from tiltyard.balance.matchups.loadouts import is_bare
from tiltyard.balance.vary.steps import NUMBERS
from tiltyard.errors import TiltyardError
from tiltyard.games.game import Game, model_of, rows_of
from tiltyard.games.goals import Goal
from tiltyard.rules import schema
from tiltyard.rules.rows import Row

STEP = 0.03  # the shortfall of a cell or a count that is one step off


def field_named(game: Game, table: str, name: str) -> schema.Field:
    fields = schema.describe(model_of(game, table))
    return fields.get(name) or fields[names.find(name, fields, f"column of {table}")]


def level(value: Any) -> float:
    """A number, or the mean roll of dice."""
    return float(value.distribution().mean if isinstance(value, dice.Dice) else value)


def is_set(row: Row, field: schema.Field) -> bool:
    """Whether a row has other than the default in a column."""
    value = getattr(row, field.attribute)
    return bool(value != field.default and str(schema.plain(value)) != str(field.default))


def modifier_fields(game: Game, table: str) -> list[schema.Field]:
    """The columns that the goals count as modifiers; failing that, the numbers that most rows leave out."""
    if named := [name for goal in game.goals if goal.table == table for name in goal.modifiers]:
        return [field_named(game, table, name) for name in dict.fromkeys(named)]
    rows = [name for name, row in rows_of(game, table).items() if not is_bare(row)]
    return [
        field
        for field in schema.describe(model_of(game, table)).values()
        if field.kind in ("integer", "number") and not (field.drawback or field.is_class or field.essential)
        if sum(field.name in game.data[table][row] for row in rows) * 2 < len(rows)
    ]


def modifiers(row: Row, fields: Sequence[schema.Field]) -> list[str]:
    return [each.name for each in fields if is_set(row, each)]


def counted(game: Game, goal: Goal, row: str) -> list[str]:
    """The modifiers that a goal counts on a row."""
    table = str(goal.table)
    return modifiers(rows_of(game, table)[row], [field_named(game, table, name) for name in goal.modifiers])


def breaks(game: Game, goal: Goal, row: str) -> bool:
    """Whether one row is outside a goal's bounds on a column or on its modifiers."""
    value = values(game, goal).get(row) if goal.column else len(counted(game, goal, row))
    return value is not None and bool(against_bounds(goal, value)[0]) and row in chosen(game, goal)


def judge(game: Game, goal: Goal) -> Iterator[Finding]:
    if not goal.column:
        return _counted(game, goal)
    return (_ordered if goal.order else _bounded)(goal, game, values(game, goal))


def values(game: Game, goal: Goal) -> dict[str, float]:
    """By row, what stands in a goal's column. An empty drawback is 0, and other empty cells are left out."""
    table = str(goal.table)
    field, rows = field_named(game, table, str(goal.column)), rows_of(game, table)
    if field.kind not in (*NUMBERS, "flag"):
        raise TiltyardError(f"the column {field.name} holds no number, dice or flag.")
    cells = {name: getattr(rows[name], field.attribute) for name in chosen(game, goal)}
    return {name: level(value or 0) for name, value in cells.items() if value is not None or field.drawback}


def _bounded(goal: Goal, game: Game, cells: dict[str, float]) -> Iterator[Finding]:
    for name, value in cells.items():
        flaw, _ = against_bounds(goal, value)
        bound = goal.at_least if flaw == "too_low" else goal.at_most
        off = _steps_off(value - (bound or 0)) if flaw else 0
        yield Finding(name, flaw, value, shortfall=off, blamed=((str(goal.table), name),))


def _ordered(goal: Goal, game: Game, cells: dict[str, float]) -> Iterator[Finding]:
    """Every row of each class is at least as high as every row of the next."""
    filled = ([row for row in rows if row in cells] for rows in ranks(game, goal).values())
    for higher, lower in pairwise([*filter(None, filled), []]):
        top = max(lower, key=cells.__getitem__, default=None)
        for name in higher:
            if top is None or cells[name] >= cells[top]:
                yield Finding(name, None, cells[name])
                continue
            above = [row for row in lower if cells[row] > cells[name]]
            off = sum(_steps_off(cells[row] - cells[name]) for row in above)
            blamed = tuple((str(goal.table), row) for row in (name, *above))
            yield Finding(
                name, "below", cells[name], (top,), other_value=cells[top], shortfall=off, blamed=blamed
            )


def _counted(game: Game, goal: Goal) -> Iterator[Finding]:
    table = str(goal.table)
    found = {name: counted(game, goal, name) for name in chosen(game, goal)}

    def finding(subject: str, items: list[str], rows: list[str]) -> Finding:
        flaw, _ = against_bounds(goal, len(items))
        bound = goal.at_least if flaw == "too_low" else goal.at_most
        off = STEP * abs(len(items) - (bound or 0)) if flaw else 0
        blamed = tuple((table, row) for row in rows)
        return Finding(subject, flaw, len(items), tuple(items), shortfall=off, blamed=blamed)

    if goal.count == "modifiers":
        yield from (finding(name, own, [name]) for name, own in found.items())
    else:
        modified = [name for name, own in found.items() if own]
        is_short = len(modified) < (goal.at_least or 0)
        yield finding("Rows with modifiers", modified, list(found) if is_short else modified)


def _steps_off(distance: float) -> float:
    """It grows with the distance but stays small, since a column may be in any unit."""
    return 2 * STEP * abs(distance) / (1 + abs(distance))
