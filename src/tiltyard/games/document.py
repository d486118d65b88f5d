"""Writing a game's data into its file's text, so that the designer's comments and layout stay."""

import tomllib
from collections.abc import Mapping, MutableMapping
from typing import Any

import tomlkit
from tomlkit.items import AoT, InlineTable

SECTION_DEPTH = {"weapons": 2, "armor": 2, "fighters": 2}  # below these depths, tables are written inline


def rewritten(text: str, data: Mapping[str, Any]) -> str:
    if same(tomllib.loads(text), data):
        return text
    document = tomlkit.parse(text)
    _update(document, data, ())
    written = tomlkit.dumps(document)
    if same(tomllib.loads(written), data):
        return written
    # An unusual layout defeated the edit. The data must be right, so the comments move to the top.
    comments = [line for line in text.splitlines() if line.lstrip().startswith("#")]
    return "\n".join([*comments, rewritten("", data)]) if text else written


def same(one: Any, other: Any) -> bool:
    """Equal as TOML, in which 1 is not true."""
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(same, one, other))
    return isinstance(one, bool) == isinstance(other, bool) and one == other


def _update(table: MutableMapping[str, Any], data: Mapping[str, Any], at: tuple[str, ...]) -> None:
    for key in [key for key in table if key not in data]:
        del table[key]
    for key, value in data.items():
        old = table.get(key)
        if key in table and same(_unwrapped(old), value):
            continue
        if (
            isinstance(old, MutableMapping)
            and isinstance(value, Mapping)
            and not isinstance(old, InlineTable)
        ):
            _update(old, value, (*at, key))
        elif isinstance(old, AoT) and _is_sections(value):
            _update_sections(old, value, (*at, key))
        else:
            table[key] = _item(value, (*at, key))


def _update_sections(sections: AoT, values: list[Any], at: tuple[str, ...]) -> None:
    """Match repeated sections in order, dropping first those that are gone, so that comments keep their own."""
    for index in reversed(range(len(sections))):
        if len(sections) > len(values) and not any(same(sections[index].unwrap(), each) for each in values):
            del sections[index]
    del sections[len(values) :]
    for section, value in zip(sections, values, strict=False):
        _update(section, value, at)
    for value in values[len(sections) :]:
        sections.append(_item(value, at))


def _unwrapped(item: Any) -> Any:
    return item.unwrap() if hasattr(item, "unwrap") else item


def _is_sections(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, Mapping) for each in value)


def _item(value: Any, at: tuple[str, ...]) -> Any:
    depth = SECTION_DEPTH.get(at[0], 1)
    if len(at) == 1 and _is_sections(value):
        return AoT([_item(each, at) for each in value])
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(_item(each, (*at, "", "")) for each in value)
        return array
    if not isinstance(value, Mapping):
        return value
    table = tomlkit.table(len(at) < depth and bool(value)) if len(at) <= depth else tomlkit.inline_table()
    table.update({key: _item(part, (*at, key)) for key, part in value.items()})
    return table
