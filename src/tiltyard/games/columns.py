"""Keeping a game's tables in step with the columns that its written rules declare."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.games.editable import ConflictError, EditableGame
from tiltyard.games.game import KEYS, TABLES
from tiltyard.rules import System, schema

HEADINGS = {**TABLES, "options": "options"}  # in the rules, by part of the game


def heading_of(part: str) -> str:
    return HEADINGS.get(part, f"gear {part}")


def further_tables(data: Mapping[str, Any]) -> list[str]:
    """Those of a game's data that only a `gear` heading could declare."""
    return [key for key, part in data.items() if key not in KEYS and isinstance(part, dict)]


class Stray(NamedTuple):
    """A field that rows have values for, and the rules do not declare."""

    part: str
    field: str
    rows: int
    successors: list[str]
    """The declared columns that no row has a value for, the nearest in spelling first."""


def strays(game: EditableGame) -> Iterator[Stray]:
    for part in filter(game.models.__contains__, [*game.tables, "options"]):
        rows, declared = [row for _, row in game.rows(part)], game.fields(part)
        filled = dict.fromkeys(field for row in rows for field in row)
        free = [
            name
            for name, node in declared.items()
            if name not in (*filled, *schema.COMMON) and not node.about.table
        ]
        for field in (each for each in filled if each not in declared):
            successors = list(dict.fromkeys([*names.near(field, free), *free]))
            yield Stray(part, field, sum(field in row for row in rows), successors)


def move_values(game: EditableGame, part: str, old: str, new: str | None) -> None:
    """Give a column's values to another that has none, or delete them."""
    rows = [row for _, row in game.rows(part)]
    if new and (new not in game.fields(part) or any(new in row for row in rows)):
        raise ConflictError(f'"{new}" is no longer an empty column.')
    for row in rows:
        moved = {new if field == old else field: value for field, value in row.items() if new or field != old}
        row.clear()
        row.update(moved)  # type: ignore[arg-type]
    settings = game.data.get("balance", {})
    if new and isinstance(locked := settings.get("locked"), list):
        settings["locked"] = [_followed(path, part, old, new) for path in locked]
    if new and isinstance(ranges := settings.get("ranges"), dict):
        settings["ranges"] = {_followed(path, part, old, new): each for path, each in ranges.items()}


def _followed(path: Any, part: str, old: str, new: str) -> Any:
    """A path such as `weapons.*.dice`, after its column is renamed."""
    with suppress(TiltyardError):
        steps = phrases.split(str(path), ".")
        if (
            names.match(steps[0], [part])
            and len(steps) == 3 - (part == "options")
            and names.match(steps[-1], [old])
        ):
            return ".".join([*steps[:-1], new])
    return path


def with_column(rules: str, part: str, name: str, default: str, about: str = "") -> str:
    """The rules with one more line under a heading, which is added if they lack it."""
    entry = " ".join(f"{name} = {default}".split()) + f"  # {' '.join(about.split())}" * bool(about.strip())
    margin = re.search(r"^([ \t]*)[^\s#]", rules + "\n.", re.MULTILINE)[1]  # type: ignore[index]
    inner = re.search(rf"^({margin}[ \t]+)[^\s#]", rules, re.MULTILINE)
    line = f"{inner[1] if inner else margin + '    '}{entry}\n"
    rules += "\n" * (not rules.endswith("\n"))
    entries = rf"(?:(?:[ \t]*(?:#.*)?\n)*+{margin}[ \t]+[^\s#].*\n)*+"
    if block := re.search(rf"^{margin}{re.escape(heading_of(part))} *:.*\n{entries}", rules, re.MULTILINE):
        last = re.findall(r"\n([ \t]+)[^\s#]", block[0])
        return rules[: block.end()] + (f"{last[-1]}{entry}\n" if last else line) + rules[block.end() :]
    tracks = re.search(rf"^{margin}tracks *:", rules, re.MULTILINE)
    at = tracks.start() if tracks else len(rules)
    return f"{rules[:at]}{margin}{heading_of(part)}:\n{line}\n{rules[at:]}"


def stand_in_system(data: Mapping[str, Any]) -> System:
    """While a game's rules have a fault, this has a column for each value that its tables hold."""
    from tiltyard.language.system import written_system

    def columns(part: str) -> str:
        table = data.get(part, {})
        rows = [table] if part == "options" or not isinstance(table, dict) else table.values()
        found = {field: value for row in rows if isinstance(row, dict) for field, value in row.items()}
        own = [field for field in found if field not in (*schema.COMMON, *gear)]
        blanks = {bool: "no", int: "0"}
        return "".join(f"  {field} = {blanks.get(type(found[field]), chr(34) * 2)}\n" for field in own)

    gear = [
        kind for part, kind in TABLES.items() if part in data or re.search(rf"\b{kind} *:", data["rules"])
    ]
    parts = [part for part, kind in HEADINGS.items() if kind in (*gear, "options")] + further_tables(data)
    fight = "tracks:\n  no_track = 1\nout when no_track = 0\nturn: stop\n"
    with suppress(TiltyardError):
        return written_system("".join(f"{heading_of(part)}:\n{columns(part)}" for part in parts) + fight)
    return written_system("".join(f"{heading_of(part)}:\n" for part in parts) + fight)
