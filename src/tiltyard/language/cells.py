"""How written rules read the cells of a row, and of armor that is worn in layers.

Each cell has a name, such as "soak", "soak[head]" or "weight[#top]", and a function that gets it from a row.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from tiltyard import dice
from tiltyard.language.checking.columns import Column
from tiltyard.language.program import (
    BARE,
    BLANK,
    BOTTOM,
    NAME,
    NOTE,
    PIECES,
    PLACE,
    TOP,
    ByWord,
    Row,
    Steps,
    Type,
)

Getter = Callable[[Any], Any]


def getters_of(name: str, column: Column, whole: Getter) -> Iterator[tuple[str, Getter]]:
    """The cells that stand for one column."""
    if column.may_be_blank:
        nothing = {"dice": dice.parse("0"), "word": "", "group": (), "row": None}.get(column.type.kind, 0)
        yield name + BLANK, lambda row: whole(row) is None
        yield from _cells(name, column.type, lambda row: nothing if whole(row) is None else whole(row))
    else:
        yield from _cells(name, column.type, whole)


def _cells(name: str, type_: Type, whole: Getter) -> Iterator[tuple[str, Getter]]:
    if type_.kind == "parts" and type_.member:
        for part in type_.words or ():
            yield from _cells(f"{name}[{part}]", type_.member, partial(_part, whole, part))
    elif type_.kind == "fraction":
        yield name + TOP, lambda row: whole(row).numerator
        yield name + BOTTOM, lambda row: whole(row).denominator
    elif type_.kind == "steps":
        yield name, lambda row: Steps(tuple(sorted(whole(row).items())))
    elif type_.kind == "by word":
        yield name, lambda row: ByWord(whole(row).items())
    elif type_.kind == "group" and type_.member and type_.member.table:
        yield name, lambda row: tuple(map(_listed, whole(row), itertools.count(1)))
    elif type_.kind == "row":
        yield name, lambda row: getattr(whole(row), "(#row)", "none")
    else:
        yield name, whole


def _listed(member: Any, place: int) -> Row:
    """A record knows its place in its list, which tells it from another like it."""
    row: Row = getattr(member, "(#row)")
    return Row(row, {**row.cells, PLACE: place}) if PLACE in row.cells else row


def _part(whole: Getter, part: str, row: Any) -> Any:
    return whole(row)[part]


def layered(
    worn: Mapping[str, Sequence[Any]],
    columns: Mapping[str, Column],
    attributes: Mapping[str, str],
    plain: Any,
) -> SimpleNamespace:
    """Armor as the rules read it, given the layers at each place. A place's name ends its cells' names.

    Numbers add up, and a yes in any layer counts. A word or dice are the first layer's, or else `plain`'s.
    """
    pieces = {each.name: getattr(each, "(#row)") for layers in worn.values() for each in layers}
    cells: dict[str, Any] = {"#row": Row("", {}), PIECES: tuple(pieces.values())}
    for place, layers in worn.items():
        cells[BARE + place] = all(each.is_bare for each in layers)
        cells[NAME + place] = " + ".join(each.name for each in layers)
        cells[NOTE + place] = " ".join(filter(None, (each.note for each in layers)))
        for name, column in columns.items():
            values = [value for each in layers if (value := getattr(each, attributes[name])) is not None]
            first = [*values, getattr(plain, attributes[name]) or getattr(plain, f"({name})", 0)][0]
            is_number = column.type.kind in ("number", "fraction")
            value = sum(values) if is_number else any(values) if column.type.kind == "flag" else first
            cells |= {key: get(value) for key, get in _cells(name + place, column.type, lambda same: same)}
    return SimpleNamespace(**{f"({name})": value for name, value in cells.items()})
