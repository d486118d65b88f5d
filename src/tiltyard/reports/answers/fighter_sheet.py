"""A fighter's sheet."""

from typing import Any

from tiltyard import names
from tiltyard.fights.fighter_sheet import FighterSheet
from tiltyard.reports.model import Cell, Report, Table

MOST_BOXES = 60


def report(sheet: FighterSheet) -> Report:
    lists = {caption: value for caption, value in sheet.entries.items() if _is_table(value)}
    rows: list[list[Cell]] = [
        [caption, _cell(value)] for caption, value in sheet.entries.items() if caption not in lists
    ]
    if sheet.health <= MOST_BOXES:
        rows.append([f"Mark off {sheet.health_name}", " ".join(["[_]"] * sheet.health)])
    blocks = [Table("", [], rows), *(_table(caption, value) for caption, value in lists.items())]
    health = names.counted(sheet.health, sheet.health_name)
    return Report(sheet.fighter, f"{sheet.fighter} has {health}, under the {sheet.system} rules.", blocks)


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) for each in value)


def _table(caption: str, lines: list[dict[str, Any]]) -> Table:
    columns = list(dict.fromkeys(name for line in lines for name in line))
    return Table(caption, columns, [[_cell(line.get(name)) for name in columns] for line in lines])


def _cell(value: Any) -> Cell:
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_cell(part)}" for name, part in value.items())
    if isinstance(value, list):
        return ", ".join(str(_cell(part)) for part in value)
    return value if isinstance(value, int | float | None) else str(value)
