"""Replacing the grids, defines and constants of some written rules."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import groupby, pairwise
from typing import Any

from tiltyard.language.reading.source import declaration


class Text:
    def __init__(self, rules: str) -> None:
        self.rules = rules

    def replace(self, pattern: str, new: str) -> None:
        self.rules, count = re.subn(pattern, lambda _: new, self.rules, count=1, flags=re.MULTILINE)
        assert count, pattern

    def set_constant(self, name: str, value: str) -> None:
        self.replace(rf"(?<=    {name} is )\S+", value)

    def set_define(self, heading: str, lines: Iterable[str]) -> None:
        body = "".join(f"    {line}\n" for line in lines)
        self.replace(declaration(heading.partition("(")[0]), f"define {heading}:\n{body}")

    def set_grid(self, kind: str, name: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        self.replace(declaration(name), grid(kind, name, columns, rows))

    def set_words(self, line: str, words: Iterable[str]) -> None:
        """Replace the words that follow the start of a line, such as "body = one of"."""
        self.replace(rf'(?<={line} )"[^"]*"(?:, "[^"]*")*', ", ".join(map(word, words)))


def word(text: str) -> str:
    """Words are compared without their punctuation, so a mark that would end one can be left out."""
    return '"{}"'.format(re.sub(r'["{}|\n\r]', "", text))


def decimal(number: float | Fraction) -> str:
    return f"{float(number):.9f}".rstrip("0").rstrip(".")


def grid(kind: str, name: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """A table or a deck, with its cells in line."""
    cells = [
        [("yes" if each else "no") if isinstance(each, bool) else str(each) for each in row]
        for row in (columns, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = (" | ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    return f"{kind} {name}:\n" + "".join(f"    {line}\n" for line in lines)


def by_face(faces: Sequence[str]) -> list[tuple[str, str]]:
    """The rows of a table that gives a word for each face of a die."""
    runs = [(each, [face for face, _ in run]) for each, run in groupby(enumerate(faces, 1), lambda x: x[1])]
    return [(_span(run[0], run[-1]), word(each)) for each, run in runs]


def by_step(steps: Mapping[int, int]) -> list[tuple[str, int]]:
    """The rows of a table of values that each hold from a number on. The first also holds below its own."""
    starts = sorted(steps)
    if len(starts) == 1:
        return [("else", steps[starts[0]])]
    middle = (_span(start, later - 1) for start, later in pairwise(starts[1:]))
    keys = [f"{starts[1] - 1} or less", *middle, f"{starts[-1]} or more"]
    return [(key, steps[start]) for key, start in zip(keys, starts, strict=True)]


def _span(low: int, high: int) -> str:
    return f"{low} to {high}" if low < high else str(low)
