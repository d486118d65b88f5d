"""What lies inside a field: a record's fields, a list's items, or a dictionary's keys and entries."""

import copy
import types
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Annotated, Any, Union, get_args, get_origin

import pydantic

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games.phrases import MOST_NESTING
from tiltyard.rules import Fields, schema

BLANKS = {"flag": False, "dice": "1d6", "text": ""}


@dataclass(frozen=True)
class Node:
    """A field, or a part of one. A record has `fields`, a list an `item`, and a dictionary also a `key`."""

    about: schema.Field
    fields: dict[str, "Node"] = field(default_factory=dict)
    item: "Node | None" = None
    key: "Node | None" = None
    expanders: tuple[Any, ...] = ()
    """The field's own validators that spell out a shorthand, such as one armor for a whole suit."""

    @property
    def is_nested(self) -> bool:
        """Whether it takes a form. A list of plain values is simpler to type on one line."""
        is_list_of_parts = self.item and (self.item.is_nested or self.item.about.table)
        return bool(self.fields or self.key or is_list_of_parts)

    def opened(self, value: Any) -> Any:
        """A nested value's parts, with its default and any shorthand spelled out. None if it is misshapen."""
        kind = dict if self.fields or self.key else list
        value = copy.deepcopy(self.about.default or kind()) if value is None else value
        for expand in self.expanders:
            with suppress(ValueError, TypeError):
                value = schema.plain(expand(value))
        return value if isinstance(value, kind) else None

    def part(self, key: str | int) -> "Node":
        return self.item or self.fields[names.find(str(key), self.fields, "field")]

    def blank(self, data: dict[str, Any]) -> Any:
        """A value to start from, in a game with this data."""
        about = self.about
        if self.fields:
            return {name: each.blank(data) for name, each in self.fields.items() if each.about.required}
        if self.item and self.item.about.kind == "row" and not self.key and data.get(str(about.table)):
            return [self.item.blank(data)]
        if about.kind in ("list", "table"):
            return [] if about.kind == "list" else {}
        if about.kind == "row":
            if not data.get(str(about.table)):
                raise TiltyardError(f"add a row to {about.table} first.")
            return next(iter(data[str(about.table)]))
        if about.name == "name" and about.kind == "text":
            return "new"  # a record with no name would be a fault at once
        return about.choices[0] if about.choices else BLANKS.get(about.kind, max(about.least or 0, 0))


@cache
def nodes(model: type[Fields], depth: int = 0) -> dict[str, Node]:
    """A model's fields, by their names in a game file."""
    return {name: _node(each, model, depth) for name, each in schema.describe(model).items()}


def _node(about: schema.Field, model: type[Fields], depth: int) -> Node:
    info = model.model_fields[about.attribute]
    kind, marks = info.annotation, list(info.metadata)
    while get_origin(kind) in (Annotated, Union, types.UnionType):
        kind, *more = (each for each in get_args(kind) if each is not type(None))
        marks += more
    node = Node(about, expanders=tuple(m.func for m in marks if isinstance(m, pydantic.BeforeValidator)))
    inner = get_args(kind)
    if about.kind == "row" or depth >= MOST_NESTING // 2:  # a record may hold its own kind
        return node
    if isinstance(kind, type) and issubclass(kind, Fields):
        return replace(node, fields=nodes(kind, depth + 1))
    if get_origin(kind) is dict and inner[1] is not Any:
        return replace(node, key=_unnamed(inner[0], about, depth), item=_unnamed(inner[1], about, depth))
    if about.kind == "list" and inner and inner[1:] in ((), (...,)):
        return replace(node, item=_unnamed(inner[0], about, depth))
    return node


def _unnamed(annotation: Any, outer: schema.Field, depth: int) -> Node:
    """A key or an item, described as if it were a field."""
    model = pydantic.create_model("Part", __base__=Fields, part=(annotation, ...))
    return _node(replace(schema.describe(model)["part"], name=outer.name), model, depth + 1)
