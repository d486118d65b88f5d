"""Putting a sheet's entries into a game's table, and saying what that changed."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from tiltyard import names
from tiltyard.games import phrases
from tiltyard.games.game import TABLES, Game, model_of, rows_of
from tiltyard.rules import schema
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.formats.worksheet import text_of
from tiltyard.spreadsheets.imported import Change, TableRead
from tiltyard.spreadsheets.layout.entries import Entry
from tiltyard.spreadsheets.layout.headers import NOTE
from tiltyard.spreadsheets.values import cells

Rows = dict[str, dict[str, Any]]


def merged(entry: Entry, old: Mapping[str, Any], fields: Mapping[str, Field], keep: bool) -> dict[str, Any]:
    """An entry as a row. With `keep`, the old row's other fields stay, and a blank changes only a flag."""
    row = dict(old) if keep else {}
    for name in entry.places:
        if fields[name].kind == "flag" and name not in entry.values and row.get(name):
            del row[name]
    for name, value in entry.values.items():
        x = entry.places.get(name, -1)
        typed = text_of(entry.line.cells.get(x, ""))
        if name in old and typed and typed == cells.write_cell(fields[name], old[name]):
            row[name] = old[name]  # as the designer spelled it
        elif keep and name != NOTE and str(value).casefold() == str(row.get(name, "")).casefold() != "":
            continue
        elif value is None:
            row.pop(name, None)
        elif not (keep and old) or value != row.get(name, fields[name].default):
            row[name] = value
    note = row.get(NOTE, "")
    for remark in entry.remarks:
        if remark.casefold() not in note.casefold():
            note += ("" if not note else " " if note.endswith((".", "!")) else "; ") + remark
    return {**row, NOTE: note} if note else row


def in_use(data: Mapping[str, Any], game: Game, table: str) -> dict[str, str]:
    """For each `names.key` of a row that the rest of the game refers to, one who does."""
    users = {}
    fields = [name for name, field in schema.describe(game.system.fighter).items() if field.table == table]
    for section, content in data.items():
        if section not in (*TABLES, "format", "system", "options"):
            texts = (
                part for text in phrases.texts_in(content) for part in [text, *re.split(r"[,=+*]", text)]
            )
            users.update(dict.fromkeys(map(names.key, texts), f"the section {section}"))
    for fighter, row in data.get("fighters", {}).items():
        for text in phrases.texts_in([row.get(name) for name in fields]):
            users[names.key(text)] = f"the fighter {fighter}"
    return users


def compare(read: TableRead, before: Game, after: Game, table: str, given: Iterable[str]) -> None:
    """Fill in which rows are new, changed and gone. Two spellings of one value are no change."""
    fields, old_rows, new_rows = (
        schema.describe(model_of(after, table)),
        rows_of(before, table),
        rows_of(after, table),
    )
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
