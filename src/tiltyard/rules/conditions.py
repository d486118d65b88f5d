"""Conditions: the small frozen records of what has happened to a fighter, read and set by field."""

import dataclasses
import typing
from collections.abc import Mapping
from functools import cache
from typing import Any

import pydantic

from tiltyard import names
from tiltyard.errors import RuleError
from tiltyard.rules.chances import spell
from tiltyard.rules.faults import place_of_rule


def is_record(condition: Any) -> bool:
    return hasattr(condition, "_asdict") or dataclasses.is_dataclass(condition)


def fields_of(condition: Any) -> dict[str, Any]:
    """A named tuple's or dataclass's fields. Any other condition is one field, `condition`."""
    if hasattr(condition, "_asdict"):
        return dict(condition._asdict())
    if dataclasses.is_dataclass(condition):
        return {each.name: getattr(condition, each.name) for each in dataclasses.fields(condition)}
    return {"condition": condition}


def changed(condition: Any, changes: Mapping[str, Any]) -> Any:
    if hasattr(condition, "_replace"):
        return condition._replace(**changes)
    if dataclasses.is_dataclass(condition) and not isinstance(condition, type):
        return dataclasses.replace(condition, **changes)
    return changes.get("condition", condition)


def checked(condition: Any, name: str, value: Any) -> Any:
    """A value for one field, or a `pydantic.ValidationError` if it does not suit the field's type."""
    kind: type = type(condition)
    like: type = type(fields_of(condition)[name])
    value = tuple(value) if isinstance(value, list) else value
    return _checker(kind, name, like).validate_python(value, strict=True)


def check_hashable(value: Any, what: str, rule: Any) -> None:
    try:
        hash(value)
    except TypeError:
        fix = "Use a number, a NamedTuple or a frozen dataclass, with tuples for lists"
        raise RuleError(f"{place_of_rule(rule)}\n{what} must be hashable. {fix}.") from None


def field_in_words(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return names.words(name if value else f"not {name}")
    return f"{names.words(name)} {spell(value)}"


@cache
def _checker(kind: type, name: str, like: type) -> pydantic.TypeAdapter[Any]:
    return pydantic.TypeAdapter(typing.get_type_hints(kind, include_extras=True).get(name, like))
