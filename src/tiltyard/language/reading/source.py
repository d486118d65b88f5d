"""The text of some rules, and messages that point at a place in it."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from tiltyard.errors import RuleError
from tiltyard.messages import remedy

MOST_SHOWN = 100  # characters of a line
# Typographic signs, each replaced by one character so that every place stays where it is.
SIGNS = str.maketrans("\u2212\u2013\u2014\u00d7\u00f7", "---*/")


class Remark(NamedTuple):
    """An error or a warning. Its line and column count from 1, within the rules."""

    line: int
    column: int
    message: str
    in_full: str
    """With its place, and the line quoted."""


class WritingError(RuleError):
    """A fault in written rules."""

    def __init__(self, remark: Remark) -> None:
        super().__init__(remark.in_full)
        self.remark = remark

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.remark,)


@dataclass(frozen=True)
class Source:
    """A place, called `at`, is a count of characters from the start of `text`."""

    text: str
    first_line: int | None = None  # in the game file, if the rules stand there line for line
    title: str = ""  # what to call it, if it is one line and not a game's rules

    def line(self, at: int) -> int:
        return bisect_left(self._line_ends, at) + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return [each.start() for each in re.finditer("\n", self.text)]

    def remark(self, at: int, message: str) -> Remark:
        line, start = self.line(at), self.text.rfind("\n", 0, at) + 1
        in_file = self.first_line and self.first_line + line - 1
        place = self.title or remedy("rules_line", line=line, column=at - start + 1, in_file=in_file)
        return Remark(line, at - start + 1, message, place + f": {message}{self._quoted(start, at)}")

    def fault(self, at: int, message: str) -> WritingError:
        return WritingError(self.remark(at, message))

    def _quoted(self, start: int, at: int) -> str:
        start = max(start, at - MOST_SHOWN + 20)
        line = self.text[start : start + MOST_SHOWN].partition("\n")[0]
        shown = "".join(c if c.isprintable() else " " for c in line).rstrip()
        margin = min(len(shown) - len(shown.lstrip()), at - start)
        return f"\n    {shown[margin:]}\n    {' ' * (at - start - margin)}^" if shown else ""


def declaration(name: str) -> str:
    """The pattern of a define or a grid, with its lines."""
    return rf"^(?:define|table|deck|record) {name}\b.*\n(?:\n* .*\n)+"
