"""A JSON list of objects as a worksheet. The keys are row 1, and each object is a row below them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tiltyard.errors import LimitError, TiltyardError
from tiltyard.spreadsheets.formats.worksheet import Cell, Worksheet, check_extent, lines_of, text_of

START = re.compile(r'\s*(?:(?://|#).*\s*|/\*.*\s*){0,9}(?:\[\s*(?:[{\[]|\]\s*\Z)|\{\s*["}])')
WRAPPERS = ("results", "items", "data", "weapons", "armor", "fighters", "monsters")  # keys of whole tables
SUMMARIES = ("value", "average", "base", "ac")  # the key that stands for a whole object, if it has one


def is_json(text: str) -> bool:
    return bool(START.match(text))


def sheets_of(text: str, source: str) -> list[Worksheet]:
    try:
        tables = list(_tables(json.loads(text, strict=False), ""))
        sheets = [_sheet(name if len(tables) > 1 else "", records, source) for name, records in tables]
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise TiltyardError(f"{source} is not valid JSON: {error.msg.lower()} at {place}.") from None
    except TiltyardError:
        raise
    except (RecursionError, OverflowError, ValueError):
        raise LimitError(f"{source} is past the limit of nesting or of digits for JSON.") from None
    if not sheets:
        raise TiltyardError(f'{source} holds no list of objects, such as [{{"name": "Club"}}].')
    return sheets


def _tables(data: Any, name: str) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each list of objects, by its key. It may be wrapped in an object, or keyed by its rows' names."""
    if isinstance(data, list):
        if _are_objects(data):
            yield name, data
    elif isinstance(data, dict):
        rows = list(data.values())
        if isinstance(data.get("name"), str) and not any(isinstance(data.get(key), list) for key in WRAPPERS):
            yield name, [data]
        elif _are_objects(rows) and all(any(map(_is_plain, row.values())) for row in rows):
            yield name, [{"name": key, **row} for key, row in data.items()]
        else:
            for key, part in data.items():
                if not key.startswith("_"):
                    yield from _tables(part, key)


def _are_objects(values: list[Any]) -> bool:
    return bool(values) and all(isinstance(each, dict) for each in values)


def _is_plain(value: Any) -> bool:
    return not isinstance(value, dict | list)


def _sheet(name: str, records: list[dict[str, Any]], source: str) -> Worksheet:
    rows = [dict(_cells(record, "")) for record in records]
    headings = list(dict.fromkeys(key for row in rows for key in row))
    check_extent(len(rows) + 1, len(headings), source)
    return Worksheet(name, lines_of([headings, *([row.get(key, "") for key in headings] for row in rows)]))


def _cells(record: dict[str, Any], lead: str) -> Iterator[tuple[str, Cell]]:
    """An inner object that is not one value spreads into columns, such as `damage.dice`."""
    for key, value in record.items():
        if isinstance(value, dict) and _summary(value) is None:
            yield from _cells(value, f"{lead}{key}.")
        else:
            yield lead + key, _cell(value)


def _summary(value: dict[str, Any]) -> Cell | None:
    """The one value that an object amounts to: a figure, an amount with its unit, or a reference's name."""
    if value.keys() == {"quantity", "unit"}:
        return f"{value['quantity']} {value['unit']}"
    if "name" in value and value.keys() <= {"name", "index", "id", "key", "slug", "url"}:
        return _cell(value["name"])
    if "ac" in value and any(type(each) in (int, float) for key, each in value.items() if key != "ac"):
        return None  # a group of figures, such as "stats"
    return next((_cell(value[key]) for key in SUMMARIES if isinstance(value.get(key), int | float)), None)


def _cell(value: Any) -> Cell:
    """Lists and records are spelled as a designer would type them in a cell."""
    if isinstance(value, list):
        parts = [_cell(each) for each in value]
        if any(isinstance(each, dict) for each in value) and isinstance(parts[0], float):
            first, *others = map(text_of, parts)  # such as an armor class, and then the same with a spell
            return f"{first} (or {', '.join(others)})" if others else parts[0]
        is_records = any(isinstance(each, dict) and _summary(each) is None for each in value)
        return (" | " if is_records else ", ").join(map(text_of, parts))
    if isinstance(value, dict):
        summary = _summary(value)
        entries = (f"{key}: {text}" for key, part in value.items() if (text := text_of(_cell(part))))
        return "; ".join(entries) if summary is None else summary
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # JSON can escape half of a surrogate pair
    return "" if value is None else value if isinstance(value, bool) else float(value)
