"""Lists, tables and records in one cell: as TOML, or more plainly."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.rules import Fields, schema
from tiltyard.rules.schema import KINDS, Field
from tiltyard.spreadsheets.formats.worksheet import text_of
from tiltyard.spreadsheets.values.quoting import MOST_CHARACTERS

KnownRows = Mapping[str, Mapping[str, str]]
"""For each table, its rows' names by `names.key`."""
ReadCell = Callable[[Field, str], Any]


def has_parts(field: Field) -> bool:
    """Whether a field has one value for each of some parts, as a soak may have for head, body and leg."""
    return field.kind == "table" and not (field.table or field.record) and bool(field.default)


def of_one_part(field: Field) -> Field:
    """A field for the value of any one of its parts."""
    default = next(iter(field.default.values()))
    is_dice = isinstance(default, str) and re.fullmatch(r"\d*d\d.*|\d+", default)
    return replace(field, kind="dice" if is_dice else KINDS.get(type(default), "table"), default=None)


def read(field: Field, text: str, rows: KnownRows, read_cell: ReadCell) -> Any:
    """`3, 4`, `chain + padded`, `torso: chain; head: none`, or records: `name: bite; uses: 2 | ...`."""
    if text.startswith(("[", "{")):
        return phrases.value(text, MOST_CHARACTERS)
    if field.record and field.kind == "list":
        return [_record(field.record, part, read_cell) for part in re.split(r"[|\n]", text) if part.strip()]
    entries = [part for part in phrases.split(re.sub(r"[;\n]", ",", text), ",") if part]
    pairs = [re.fullmatch(r"([^:=]+)[:=](.+)", each) for each in entries]
    if field.kind == "table" and entries and all(pairs):
        table = {text_of(pair[1]).lower(): entry(field, pair[2], rows) for pair in pairs if pair}
        if len(table) < len(pairs):
            raise TiltyardError(f'"{text[:60]}" gives one entry twice. Keep one.')
        return table
    if has_parts(field) and len(entries) == 1 and (one := of_one_part(field)).kind != "table":
        return read_cell(one, text)
    if any(pairs) or (field.kind == "table" and not field.table):
        shape = "a list, such as 3, 4" if field.kind == "list" else "a table, such as first: 1; second: 2"
        raise TiltyardError(f'"{text[:60]}" is not {shape}.')
    entries = [one for each in entries for one in _repeated(field, each.removeprefix("and "), rows)]
    items = [entry(field, each, rows) for each in entries]
    flat = [each for item in items for each in (item if field.table and isinstance(item, list) else [item])]
    return flat[0] if field.kind == "table" and len(flat) == 1 else flat


def _repeated(field: Field, text: str, rows: KnownRows) -> list[str]:
    """In a list of rows, "2 x bolt" and "bolt x2" are the bolt twice."""
    found = re.fullmatch(r"(\d\d?) ?[x\u00d7] (.+)|(.+) \(?[x\u00d7] ?(\d\d?)\)?", text)
    if not found or field.kind != "list" or not field.table or names.key(text) in rows.get(field.table, {}):
        return [text]
    return [found[2] or found[3]] * int(found[1] or found[4])


def _record(model: type[Fields], text: str, read_cell: ReadCell) -> dict[str, Any]:
    fields, record = schema.describe(model), {}
    for part in filter(None, phrases.split(text, ";")):
        name, colon, typed = part.partition(":")
        if not colon:
            shape = "; ".join(f"{each}: ..." for each in list(fields)[:2])
            raise TiltyardError(f'"{part[:60]}" does not say which field it gives, as in {shape}')
        name = names.find(name, fields, "field")
        if name in record:
            raise TiltyardError(f'"{text[:60]}" gives {name} twice. Put a | between two records.')
        record[name] = read_cell(fields[name], typed)
    return {name: value for name, value in record.items() if value is not None}


def entry(field: Field, text: str, rows: KnownRows) -> Any:
    """One item of a list or a table."""
    text = text_of(text)
    if not field.table or text.startswith(("[", '"')):
        value = phrases.value(text)
        return value.lower() if isinstance(value, str) and value == text and text.isupper() else value
    known = rows.get(field.table, {})
    layers = [text] if names.key(text) in known else re.split(r" ?\+ ?| over | & | and ", text)
    layers = [known.get(names.key(layer), layer) for layer in layers]
    return layers[0] if len(layers) == 1 else layers


def plainly(value: Any, joint: str = ", ") -> str:
    """A value in the forms that `read` takes. The caller checks that it reads back."""
    if isinstance(value, dict):
        return "; ".join(f"{name}: {plainly(part, joint)}" for name, part in value.items())
    if isinstance(value, list | tuple):
        return (" | " if any(isinstance(each, dict) for each in value) else joint).join(map(plainly, value))
    return value if isinstance(value, str) else json.dumps(value, default=str)
