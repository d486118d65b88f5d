"""An **axis** is a thing to vary with its values: `weapons`, `armor=light,Chainmail`, `a.level=4..12`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from tiltyard import names
from tiltyard.balance.matchups.cache import Pair
from tiltyard.balance.matchups.loadouts import gear_tables, is_group, rows_named
from tiltyard.balance.vary.variant import ON_SIDES, SIDES, Path, Variant, table_path
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.games import phrases
from tiltyard.games.game import tables_of

MOST_CELLS = 10_000
RANGE = re.compile(r"(-?\d{1,9})\s*\.\.\s*(-?\d{1,9})(?:\s*(?::|by)\s*([1-9]\d{0,8}))?")


@dataclass(frozen=True)
class Axis:
    name: str
    values: tuple[Any, ...]
    _path: Path

    @property
    def is_numeric(self) -> bool:
        return all(type(value) in (int, float) for value in self.values)

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "path": phrases.spell_path(self._path), "values": list(self.values)}


def corners(variant: Variant, varied: Sequence[Axis]) -> Iterator[Pair]:
    """The fighters at each end of each axis. Some options, such as a retreat, are on offer only there."""
    for values in product(*((each.values[0], each.values[-1]) for each in varied)):
        yield varied_to(variant, varied, values).pair({})


def varied_to(variant: Variant, varied: Sequence[Axis], values: Sequence[Any]) -> Variant:
    """The variant with each axis set to its value."""
    for each, value in zip(varied, values, strict=True):
        variant = variant.set(each._path, value)
    return variant


def axis(variant: Variant, text: str) -> Axis:
    """Read what to vary: a table with any of its rows, or a path with its values.

    >>> axis(Variant.of(tiltyard.load("d20"), None, None), "a.attack=0..6:3").values
    (0, 3, 6)
    """
    game, (name, *rest) = variant.game, phrases.split(text, "=")
    listed = [part for part in phrases.split("=".join(rest), ",") if part]
    table = next((each for each, row in tables_of(game).items() if names.match(name, [each, row])), None)
    path = table_path(game, table) if table else variant.path(name)
    field, title, typed = variant.field_at(path), table or _in_words(path), phrases.spell_path(path)
    table = "fighters" if path[0] in ON_SIDES and len(path) == 1 else field.table if field else None
    if table == "fighters" and any(is_group(game, each) for each in listed):
        return Axis(title, tuple(dict.fromkeys(listed)), path)
    if table:
        rows = rows_named(game, table, [phrases.unquoted(each) for each in listed])
        if not rows:
            raise TiltyardError(f"{text} names no row.")
        return Axis(title, tuple(rows), path)
    values = [value for part in listed for value in _values(part)]
    if not values and field:
        values = [False, True] if field.kind == "flag" else list(field.choices)
    if not values:
        raise TiltyardError(f"say which values {typed} takes, as in {typed}=1..6 or {typed}=0,5,10.")
    return Axis(title, tuple({repr(value): value for value in values}.values()), path)


def usual(variant: Variant) -> list[str]:
    """The default axes: weapons by armor, with fighters in place of a table that the game lacks."""
    tables = gear_tables(variant.game)
    return [next((each for each in tables if each != "armor"), "a"), "armor" if "armor" in tables else "b"]


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise LimitError(f"{cells:,} cells are past the limit of {MOST_CELLS:,}. Vary fewer rows or values.")


def _in_words(path: Path) -> str:
    top, *rest = path
    if top == "both":
        return " ".join(map(names.words, rest)) or "both sides"
    whose = [f"{top.upper()}'s" if rest else top.upper()] if top in SIDES else []
    return " ".join([*whose, *map(names.words, rest)])


def _values(text: str) -> list[Any]:
    found = RANGE.fullmatch(text)
    if not found:
        if ".." in text:
            raise TiltyardError(
                f'expected a range of whole numbers, such as 1..6 or 0..100:25, not "{text}".'
            )
        return [phrases.value(text)]
    first, last = int(found[1]), int(found[2])
    sign = 1 if first <= last else -1
    values = range(first, last + sign, sign * int(found[3] or 1))
    check_size(len(values))
    return list(values)
