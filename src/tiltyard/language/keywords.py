"""Reading a cell of keywords, such as "Rending, Lethal 5+, Sustained Hits D3"."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from tiltyard import dice, names

_VALUE = r"(?P<value>[-+]?\d{1,7}|\d{0,4}d\d{1,5}(?:\s*[-+]\s*\d{1,7})?)"
_WITH_VALUE = re.compile(
    rf"(?P<name>.*?[^\W_])(?:[\s:(\[]+|(?<=[^\W\d])(?=[-+\d])){_VALUE}\+?[\"']*[)\]]?", re.IGNORECASE
)


class Keyword(NamedTuple):
    written: str
    name: str  # without its value
    value: str | None

    def is_named(self, key: str) -> bool:
        """A number at its end may be part of the name, as in "Mark 2"."""
        return key in (names.key(self.name), names.key(self.written))


@lru_cache(maxsize=4096)
def listed_in(cell: str) -> tuple[Keyword, ...]:
    phrases = [each.strip(" \t.[]") for each in re.split(r"[,;\n]", cell.replace("\u2212", "-"))]
    found = ((each, _WITH_VALUE.fullmatch(each)) for each in phrases if re.search(r"\w", each))
    return tuple(
        Keyword(each, *split.group("name", "value")) if split else Keyword(each, each, None)
        for each, split in found
    )


def value_in(cell: str, wanted: str) -> Any:
    """What the rules ask of a cell: "#has KEY", "#number KEY" or "#dice KEY".

    One that is absent is no, or 0.
    """
    kind, _, key = wanted.partition(" ")
    found = next((each for each in listed_in(cell) if each.is_named(key)), None)
    if kind == "#has":
        return found is not None
    if found and found.value is None:
        raise ValueError(f'the keyword "{found.written}" needs a value, as in "{found.written} 2".')
    value = found.value if found and found.value else "0"
    if kind == "#dice":
        return dice.parse(value.removeprefix("+"))
    if found and "d" in value.lower():
        raise ValueError(
            f'"{found.written}" has dice, where the rules read a number. Use roll(keyword(...)).'
        )
    return int(value)
