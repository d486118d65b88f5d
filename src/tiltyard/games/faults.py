"""What is wrong with a game, said in the designer's terms and pinned to its place."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

import pydantic
from pydantic_core import ErrorDetails

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games import layout, phrases
from tiltyard.games.phrases import Path
from tiltyard.language.reading.source import Remark
from tiltyard.messages import joined, remedy
from tiltyard.rules import Fields, schema

MOST_SHOWN = 20
EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "string": "text in quotes",
    "tuple": "a list in [brackets]",
    "list": "a list in [brackets]",
    "dict": "a table",
    "model": "a table",
}
BOUNDS = {"ge": "{} or more", "le": "{} or less", "gt": "more than {}", "lt": "less than {}"}


@dataclass(frozen=True)
class Fault:
    path: Path
    message: str
    remark: Remark | None = None
    """For a fault in written rules, where it is in them."""


class GameError(TiltyardError):
    """Every fault found in a game. `faults` has each one's path, for a form to show it in place."""

    def __init__(self, faults: Sequence[Fault], source: str, text: str = "") -> None:
        self.faults, self.source, self.text = list(faults), source, text
        places = _lines(text)
        lines = [_located(fault, source, places) for fault in faults[:MOST_SHOWN]]
        if len(faults) > MOST_SHOWN:
            lines.append(f"... and {len(faults) - MOST_SHOWN} more.")
        super().__init__(joined("\n", lines))

    def __reduce__(self) -> tuple[Any, ...]:
        return GameError, (self.faults, self.source, self.text)


def explained(error: pydantic.ValidationError, model: type[Fields], data: Any, at: Path) -> list[Fault]:
    """Pydantic's complaints about `data`, which stands at `at` in the game."""
    found = error.errors(include_url=False)
    misspelled = any(each["type"] == "extra_forbidden" for each in found)
    return [
        Fault((*at, *_place(each, data)), _message(each, model))
        for each in found
        if not (misspelled and each["type"] == "missing")  # most likely the same slip
    ]


def spell(value: Any) -> str:
    """A value as it stands in a game file, shortened."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict | list):
        return "a table" if isinstance(value, dict) else "a list"
    if isinstance(value, int) and abs(value) > 10**60:
        return "a number so large"
    return f'"{value[:60]}"' if isinstance(value, str) else str(value)


def _place(error: ErrorDetails, data: Any) -> Iterator[str | int]:
    """The error's path, without the levels that validation added on its own."""
    for part in error["loc"]:
        if (isinstance(data, dict) and part in data) or (isinstance(data, list) and isinstance(part, int)):
            yield part
            with suppress(IndexError):
                data = data[part]  # type: ignore[index]
    if error["type"] == "missing" and isinstance(data, dict):
        yield error["loc"][-1]


def _message(error: ErrorDetails, model: type[Fields]) -> str:
    kind, given, context = error["type"], error["input"], error.get("ctx", {})
    if kind == "extra_forbidden":
        return names.unknown(str(error["loc"][-1]), _fields_at(model, error["loc"][:-1]), "field")
    if kind == "missing":
        return "this field is required."
    if kind in ("is_instance_of", "dataclass_exact_type"):
        return "only the rules can set this, so a game file cannot."
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        if isinstance(given, str) and choices:
            return names.unknown(given, choices, "choice")
        return f"expected {context['expected']}, not {spell(given)}.".replace("'", '"')
    if "error" in context:
        return re.sub(r"(?<=[\w\"')])$", ".", str(context["error"]))
    for bound, phrase in BOUNDS.items():
        if bound in context:
            return f"must be {phrase.format(f'{float(context[bound]):,.12g}')}, not {spell(given)}."
    if expected := EXPECTED.get(kind.split("_")[0]):
        return f"expected {expected}, not {spell(given)}."
    return f"{error['msg']}."


def _fields_at(model: type[Fields], path: Sequence[str | int]) -> list[str]:
    """The fields of the model that a path leads into."""
    for part in path:
        if field := schema.describe(model).get(str(part)):
            inner = schema.parts(model.model_fields[field.attribute].annotation)
            model = next((each for each in inner if _is_model(each)), model)
    return list(schema.describe(model))


def _is_model(annotation: Any) -> bool:
    return isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, Fields)


def _located(fault: Fault, source: str, lines: Mapping[Path, int]) -> str:
    """A fault at the line that sets the longest beginning of its path."""
    if fault.remark:
        return source + ", " + fault.remark.in_full
    beginnings = (fault.path[:depth] for depth in range(len(fault.path), 0, -1))
    line = next((lines[path] for path in beginnings if path in lines), None)
    where = [
        source + remedy("line", line=line) if line else source,
        phrases.spell_path(fault.path),
        fault.message,
    ]
    return joined(": ", filter(None, where))


def _lines(text: str) -> dict[Path, int]:
    """The first line of each path."""
    lines: dict[Path, int] = {}
    for statement in layout.statements(text):
        for depth in range(len(statement.path)):
            lines.setdefault(statement.path[: depth + 1], statement.line)
    return lines
