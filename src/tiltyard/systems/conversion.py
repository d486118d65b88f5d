"""A game of a stock system on its way to written rules.

Each stock system has its rules as text, in `rules.txt`, and a `convert` in its own `conversion.py`. That
moves into the text the options which are tables, and refuses a game that the text would get wrong.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from fractions import Fraction
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NoReturn

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.language.reading.source import declaration

FOLDER = Path(__file__).parent


class ConversionError(TiltyardError):
    """The written rules cannot yet say what a game does."""


class Conversion:
    """`game` is the game as it is. `text` and `data` are what it becomes."""

    def __init__(self, game: Any) -> None:
        self.game, self.options, self.data = game, game.options, deepcopy(dict(game.data))
        files = FOLDER / game.system.name / "rules.txt", FOLDER / "closing.txt"
        self.text = "".join(each.read_text("utf-8") for each in files)
        self.may_close = any([self.options.closing, *(goal.options.get("closing") for goal in game.goals)])
        self.need_whole("range")

    def refuse(self, cause: str) -> NoReturn:
        raise ConversionError(
            f"{self.game.source} cannot have its rules written out yet: {cause} It still works as it is."
        )

    def values_of(self, option: str) -> list[Any]:
        """An option's value in the game, and in each goal that sets it."""
        of_goals = (goal.options[option] for goal in self.game.goals if option in goal.options)
        return [getattr(self.options, option), *of_goals]

    def need_whole(self, option: str) -> None:
        if self.may_close and any(Fraction(str(each)).denominator > 1 for each in self.values_of(option)):
            self.refuse(
                f"with closing, written rules move by whole numbers, and the option {option} is not one."
            )

    def take_options(self, *options: str) -> bool:
        """Remove options that the text holds in another form, and say whether any is not at its default."""
        for option in options:
            if len(self.values_of(option)) > 1:
                self.refuse(f"a goal sets the option {option}, which the written rules do not have.")
            self.data.get("options", {}).pop(option, None)
        defaults = type(self.options)()
        return any(getattr(self.options, each) != getattr(defaults, each) for each in options)

    def rename_starts(self, **tracks: str) -> None:
        """A track cannot have the name of a column, so some have new names in a fighter's `start`."""
        for row in self.data.get("fighters", {}).values():
            if "start" in row:
                row["start"] = {tracks.get(name, name): value for name, value in row["start"].items()}

    def refuse_fields(self, *fields: str) -> None:
        """Refuse the game if a fighter has any of these, which the text lacks."""
        for name, fighter in self.game.fighters.items():
            for field in fields:
                if getattr(fighter, field) != type(fighter).model_fields[field].default:
                    self.refuse(
                        f"the fighter {names.quoted(name)} has {field}, which the written rules lack."
                    )
                self.data["fighters"][name].pop(field, None)

    def replace(self, pattern: str, new: str) -> None:
        self.text, count = re.subn(pattern, lambda _: new, self.text, count=1, flags=re.MULTILINE)
        assert count, pattern

    def set_declaration(self, name: str, new: str) -> None:
        """Replace a define or a grid."""
        self.replace(declaration(name), new)

    def set_grid(self, kind: str, name: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        self.set_declaration(name, grid(kind, name, columns, rows))

    def set_words(self, line: str, words: Iterable[str]) -> None:
        """Replace the words that follow the start of a line, such as "body = one of"."""
        self.replace(rf'(?<={line} )"[^"]*"(?:, "[^"]*")*', ", ".join(map(word, words)))


def word(text: str) -> str:
    if not re.fullmatch(r'[^"\n\r]*', text):
        raise ConversionError(f"written rules cannot hold a name with a quotation mark or a new line: {text}")
    return f'"{text}"'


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
