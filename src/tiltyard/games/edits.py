"""Changing a game's data at a loosely spelled path, without touching the original."""

from collections.abc import Mapping, Sequence
from typing import Any

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.rules import Fields, schema


def in_fields(data: Any, model: type[Fields], path: Sequence[str], value: Any) -> dict[str, Any]:
    """A row or the options, with one field, or a part of one, set. None puts a field back to its default."""
    fields = schema.describe(model)
    name = names.find(path[0], fields, "field")
    data = data if isinstance(data, dict) else {}
    value = loose_choice(fields[name], value)
    if len(path) > 1:
        # One entry of a table changes, so the others keep the values that are now in force.
        value = _inside(data.get(name, fields[name].default), path, value)
    return with_entry(data, name, value)


def loose_choice(field: schema.Field, value: Any) -> Any:
    """A choice is a name, so "Medium" is "medium"."""
    named = [each for each in field.choices if isinstance(each, str)]
    return names.match(value, named) or value if isinstance(value, str) else value


def with_entry(table: Mapping[str, Any], name: str, value: Any) -> dict[str, Any]:
    if value is None:
        return {each: kept for each, kept in table.items() if each != name}
    return {**table, name: value}


def _inside(table: Any, path: Sequence[str], value: Any) -> dict[str, Any]:
    outer, name, *deeper = path
    if not isinstance(table, dict):
        raise TiltyardError(f"{outer} is not a table, so it has no part named {name}. Set {outer} whole.")
    name = names.match(name, table) or name
    return with_entry(table, name, _inside(table.get(name, {}), [name, *deeper], value) if deeper else value)


def in_data(data: Mapping[str, Any], path: Sequence[str], value: Any) -> dict[str, Any]:
    """Data that no model describes, with one entry set."""
    return _inside(dict(data), ["the game", *path], value)
