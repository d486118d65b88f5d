"""Changing a game's data at a loosely spelled path, without touching the original."""

from collections.abc import Mapping, Sequence
from typing import Any

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.rules import Fields, schema
from tiltyard.rules.rows import INHERITS, LIKE


def in_fields(data: Any, model: type[Fields], path: Sequence[str], value: Any) -> dict[str, Any]:
    """A row or the options, with one field, or a part of one, set. None puts a field back to its default."""
    fields = schema.describe(model)
    name = names.find(path[0], fields, "field")
    data = data if isinstance(data, dict) else {}
    value = loose_choice(fields[name], value)
    if len(path) > 1:
        # One entry of a table changes, so the others keep the values that are now in force.
        now, default = data.get(name, fields[name].default), fields[name].default
        is_for_all_parts = (
            isinstance(default, dict) and default and not isinstance(now, dict) and inherits(model)
        )
        value = _inside(dict.fromkeys(default, now) if is_for_all_parts else now, path, value)
    return with_entry(data, name, value)


def inherits(model: type[Fields] | None) -> bool:
    """Whether a row of this model can be `like` another."""
    return model is not None and INHERITS in model.model_fields


def inherited(table: Mapping[str, Any], name: str, model: type[Fields]) -> Any:
    """A row's data, with every field that it leaves to the row that it is `like`, and to that row's own."""
    row, chain = table[name], [name]
    while (
        inherits(model)
        and isinstance(row, dict)
        and isinstance(like := table[chain[-1]].get(LIKE), str)
        and like
    ):
        other = names.find(like, table, "row")
        if other in chain:
            raise TiltyardError(
                f"a row cannot be like itself, even by way of another: {', '.join([*chain, other])}."
            )
        if not isinstance(table[other], dict):
            break
        chain.append(other)
        row = {
            key: _overlaid(model, key, table[other][key], row) for key in table[other] if key != "note"
        } | {key: value for key, value in row.items() if key not in table[other] or key == "note"}
    return row


def _overlaid(model: type[Fields], key: str, theirs: Any, row: Mapping[str, Any]) -> Any:
    """A row's own value for a field, or else theirs. Parts that it does not name are theirs too."""
    own, field = row.get(key, theirs), schema.describe(model).get(key)
    if isinstance(own, dict) and field and isinstance(field.default, dict):
        return (theirs if isinstance(theirs, dict) else dict.fromkeys(field.default, theirs)) | own
    return own


def in_row(table: Mapping[str, Any], name: str, model: type[Fields], path: Sequence[str], value: Any) -> Any:
    """A row with one field, or a part of one, set. Its other parts stay, even those that it inherits."""
    if len(path) == 1 or not inherits(model):
        return in_fields(table[name], model, path, value)
    field = names.find(path[0], schema.describe(model), "field")
    return with_entry(table[name], field, in_fields(inherited(table, name, model), model, path, value)[field])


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
