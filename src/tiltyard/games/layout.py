"""Where each header and each setting stands in a valid game file."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from tiltyard.games.phrases import TOKENS, Path

BARE_KEYS = re.compile(r"[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class Statement:
    """A header, a setting, or a blank or comment line. `lead + value + tail` is its text."""

    kind: Literal["header", "setting", "comment"]
    path: Path
    """From the top of the file. A repeated section's number counts from 0."""
    line: int
    lead: str
    value: str = ""
    tail: str = ""


def statements(text: str) -> Iterator[Statement]:
    table: Path = ()
    repeats: dict[Path, int] = {}
    line = 1
    for whole, equals, end in _split(text):
        body = whole[:end].rstrip()
        if equals:
            value = body[equals:].lstrip()
            path = (*table, *_keys(body[: equals - 1]))
            yield Statement("setting", path, line, body[: len(body) - len(value)], value, whole[len(body) :])
        elif body:
            table = ()
            for key in _keys(body.strip().strip("[]")):
                table = (*table, repeats[table], key) if table in repeats else (*table, key)
            if body.lstrip().startswith("[["):
                repeats[table] = repeats.get(table, -1) + 1
                table = (*table, repeats[table])
            yield Statement("header", table, line, body, "", whole[len(body) :])
        else:
            yield Statement("comment", table, line, whole)
        line += whole.count("\n")


def line_of_text(text: str, key: str, value: str) -> int | None:
    """The line on which a top-level text of several lines begins, if the file has it just as it is."""
    found = re.search(
        rf"^[ \t]*{key}[ \t]*=[ \t]*(?:'''|\"\"\")\n?", text := text.replace("\r\n", "\n"), re.MULTILINE
    )
    return text.count("\n", 0, found.end()) + 1 if found and text.startswith(value, found.end()) else None


def _split(text: str) -> Iterator[tuple[str, int, int | None]]:
    """Each statement's text, where its = ends (or 0), and where its comment begins."""
    start = depth = equals = 0
    end = None
    text += "\n" * (bool(text) and not text.endswith("\n"))
    for token in TOKENS.finditer(text):
        mark = token[0][0]
        depth += (mark in "[{") - (mark in "]}")
        if depth:
            continue
        if mark == "=":
            equals = token.end() - start
        elif mark == "#":
            end = token.start() - start
        elif mark == "\n":
            yield text[start : token.end()], equals, end
            start, equals, end = token.end(), 0, None


def _keys(dotted: str) -> Iterator[str]:
    if BARE_KEYS.fullmatch(dotted.strip()):
        yield from dotted.strip().split(".")
        return
    table = tomllib.loads(f"{dotted} = 0")
    while table:
        ((key, table),) = table.items()
        yield key
