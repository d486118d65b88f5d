"""The mappings that a game remembers for the next import of a sheet.

Each is one comment at the top of the game file. So it travels with the game, and the file keeps its format.
"""

import re
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Literal

import pydantic

from tiltyard import names
from tiltyard.games import phrases
from tiltyard.spreadsheets.columns import mapping
from tiltyard.spreadsheets.formats.worksheet import Line, Worksheet, letter, text_of
from tiltyard.spreadsheets.layout.blocks import Block
from tiltyard.spreadsheets.layout.headings import Match

LEAD = "# Remembered import: "
COMMENT = re.compile(rf"^{LEAD}(.*)\n", re.MULTILINE)
MOST_KEPT = 12


class Memory(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, defer_build=True)

    format: Literal[1]
    table: str
    file: str
    header: str = ""
    """A checksum of the headings, which identifies the sheet under any file name. Empty without a header."""
    columns: dict[str, str] = {}
    encoding: str = ""


def memories_in(text: str) -> list[Memory]:
    """Newest first. One that is damaged or of a newer format is an ordinary comment."""
    return [memory for line in COMMENT.findall(text) if (memory := _parsed(line))]


def _parsed(line: str) -> Memory | None:
    with suppress(ValueError):
        return Memory.model_validate(phrases.parse(f"memory = {line}")["memory"])
    return None


def encoding_for(memories: Iterable[Memory], source: str) -> str | None:
    return next((each.encoding for each in memories if each.file == _file(source) and each.encoding), None)


def columns_for(memories: Sequence[Memory], source: str, sheets: Sequence[Worksheet]) -> dict[str, str]:
    """The mapping of the sheet that has the same headings, or else the same file name."""
    headed = [each for each in memories if each.header]
    headers = {_checksum(line) for sheet in sheets for line in sheet.lines[:50]} if headed else set()
    if same := next((each for each in headed if each.header in headers), None):
        return same.columns
    # Its columns have changed, so their letters can no longer be trusted.
    named = next((each.columns for each in headed if each.file == _file(source)), {})
    return {key: target for key, target in named.items() if not key.startswith("column ")}


def letters_for(memories: Iterable[Memory], source: str) -> dict[str, str]:
    """The mapping of a file of this name that had no header."""
    return next((each.columns for each in memories if not each.header and each.file == _file(source)), {})


def memory_of(blocks: Sequence[Block], source: str, encoding: str | None) -> Memory | None:
    columns = {}
    for block in blocks:
        for x, column in block.columns.items():
            if column.match == Match.CHOSEN:
                is_unique = column.heading and mapping.places(column.heading, block) == [x]
                columns[column.heading if is_unique else f"column {letter(x)}"] = column.target or ""
    if not columns and not encoding:
        return None
    first = blocks[0]
    about = {"table": first.table, "file": _file(source), "header": _checksum(first.header)}
    return Memory(format=1, **about, columns=columns, encoding=encoding or "")


def with_memory(text: str, new: Memory) -> str:
    """A game file's text that remembers this too, in place of what it knew of the same sheet."""

    def is_other(old: Memory) -> bool:
        return old.table != new.table or (
            old.header != new.header or (not new.header and old.file != new.file)
        )

    kept = [new, *filter(is_other, memories_in(text))][:MOST_KEPT]
    lines = [f"{LEAD}{phrases.toml(each.model_dump(exclude_defaults=True))}\n" for each in kept]
    return "".join(lines) + COMMENT.sub(lambda found: "" if _parsed(found[1]) else found[0], text)


def _file(source: str) -> str:
    return PurePath(source).name.encode(errors="replace").decode()


def _checksum(header: Line) -> str:
    headings = " ".join(f"{x}:{names.key(text_of(cell)[:100])}" for x, cell in header.cells.items())
    return f"{zlib.crc32(headings.encode()):08x}" if headings else ""
