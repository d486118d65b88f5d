"""Putting a sheet's entries into a game's table, and saying what that changed."""

import difflib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.games.edits import with_entry
from tiltyard.games.game import Game, model_of, rows_of, tables_of
from tiltyard.games.nesting import nodes
from tiltyard.games.references import map_references
from tiltyard.rules import schema
from tiltyard.rules.rows import BARE_NAMES, LIKE
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.entries import Entry
from tiltyard.spreadsheets.imported import Change, TableRead
from tiltyard.spreadsheets.layout.headings import NOTE
from tiltyard.spreadsheets.values import cells, nested
from tiltyard.spreadsheets.workbook import HEAD

Rows = dict[str, dict[str, Any]]


def merged(entry: Entry, old: Mapping[str, Any], fields: Mapping[str, Field], keep: bool) -> dict[str, Any]:
    """An entry as a row. With `keep`, the old row's other fields stay, and a blank changes only a flag."""
    row = dict(old) if keep else {}
    for name in entry.places:
        if fields[name].kind == "flag" and name not in entry.values and row.get(name):
            del row[name]
    for name, value in entry.values.items():
        typed = entry.typed(name) if entry.is_as_typed(name) else ""
        if keep and name in old and isinstance(value, dict) and nested.has_parts(fields[name]) and not typed:
            parts = (
                old[name] if isinstance(old[name], dict) else dict.fromkeys(fields[name].default, old[name])
            )
            value = parts | value  # the parts that have no column stay
        if name in old and typed and typed == cells.write_cell(fields[name], old[name]):
            row[name] = old[name]  # as the designer spelled it
        elif keep and name != NOTE and str(value).casefold() == str(row.get(name, "")).casefold() != "":
            continue
        elif value is None:
            row.pop(name, None)
        elif not (keep and old) or row.get(LIKE) or value != row.get(name, fields[name].default):
            row[name] = value
    note = row.get(NOTE, "")
    for remark in entry.remarks + entry.extras:
        if remark.casefold() not in note.casefold():
            is_sentence = note.endswith((".", "!")) and remark not in entry.extras
            note += ("" if not note else " " if is_sentence else "; ") + remark
    return {**row, NOTE: note} if note else row


class MissingGear:
    """Lets fighters come in before their weapons and armor. Each name waits in the fighter's note."""

    def __init__(
        self, fields: Mapping[str, Field], known: cells.KnownRows, bad: set[str], *, are_faults: bool
    ) -> None:
        self.slots = [field for field in fields.values() if field.table and not field.record]
        self.known, self.bad, self.are_faults = known, bad, are_faults
        self._is_typo = cache(self._find_typo)

    def set_aside(self, entry: Entry) -> None:
        """A typo for a name that the game has is left in, for the game's check to point out."""
        for field in self.slots:
            table = field.table or ""
            keys = set(map(names.key, phrases.texts_in(entry.values.get(field.name))))
            missing = keys - self.known[table].keys() - BARE_NAMES
            are_faults = (self.are_faults or self._is_typo(key, table) for key in missing - self.bad)
            if missing and not any(are_faults) and not field.required:
                entry.set_aside(field.name, "missing gear")

    def _find_typo(self, key: str, table: str) -> bool:
        alike = [each for each in self.known[table] if each[0] == key[:1] and abs(len(each) - len(key)) < 2]
        return bool(difflib.get_close_matches(key[:100], alike, 1, 0.75 if len(key) < 6 else 0.85))


def with_awaited_gear(data: Mapping[str, Any], game: Game, table: str) -> tuple[Rows, list[str]]:
    """The fighters, with any of this table's rows that their notes were waiting for; and who got one."""
    known = {table: {names.key(name): name for name in data.get(table, {})}}
    slots = [each for each in schema.describe(game.system.fighter).values() if each.table == table]
    fighters, armed = dict(data["fighters"]), []
    for field in slots:
        label = f"{names.words(field.name).capitalize()}: "
        for name, row in fighters.items():
            parts = row.get(NOTE, "").split("; ")
            waiting = next((each for each in parts if each.startswith(label)), "")
            if waiting and not row.get(field.name) and (gear := _gear(field, waiting[len(label) :], known)):
                note = "; ".join(each for each in parts if each != waiting)
                fighters[name] = with_entry({**row, field.name: gear}, NOTE, note or None)
                armed.append(name)
    return fighters, armed


def _gear(field: Field, text: str, known: cells.KnownRows) -> Any:
    with suppress(TiltyardError):
        value = cells.read(field, text, cells.Context(rows=known)).value
        if all(names.key(each) in known[field.table or ""] for each in phrases.texts_in(value)):
            return value
    return None


def in_use(data: Mapping[str, Any], game: Game, table: str) -> dict[str, str]:
    """For each `names.key` of a row that the rest of the game refers to, one who does."""
    users = {}
    for section, content in data.items():
        if section not in (*tables_of(game), *HEAD, "options"):
            texts = (
                part for text in phrases.texts_in(content) for part in [text, *re.split(r"[,=+*]", text)]
            )
            users.update(dict.fromkeys(map(names.key, texts), f"the section {section}"))

    def note(at: phrases.Path, of: str, name: str) -> str:
        if of == table:
            users[names.key(name)] = f"the fighter {at[1]}"
        return name

    fighters = {name: dict(row) for name, row in data.get("fighters", {}).items()}
    map_references({"fighters": fighters}, nodes(game.system.fighter), note)
    return users


def compare(read: TableRead, before: Game, after: Game, table: str, given: Iterable[str]) -> None:
    """Fill in which rows are new, changed and gone. Two spellings of one value are no change."""
    fields = schema.describe(model_of(after, table))
    old_rows, new_rows = rows_of(before, table), rows_of(after, table)
    read.removed = [name for name in old_rows if name not in new_rows]
    for name in given:
        if name not in old_rows:
            read.added.append(name)
            continue
        old, new = before.data[table][name], after.data[table][name]
        changes = [
            Change(name, key, old.get(key, field.default), new.get(key, field.default))
            for key, field in fields.items()
            if old.get(key) != new.get(key)
            and getattr(old_rows[name], field.attribute) != getattr(new_rows[name], field.attribute)
        ]
        (read.changed if changes else read.unchanged).append(name)
        read.changes += changes
