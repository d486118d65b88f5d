"""How written rules read the cells of a row, and of armor that is worn in layers.

Each cell has a name, such as "soak", "soak[head]" or "weight[#top]", and a function that gets it from a row.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from tiltyard import dice
from tiltyard.language.checking.columns import Column
from tiltyard.language.program import BARE, BLANK, BOTTOM, TOP, Row, Steps, Type

Getter = Callable[[Any], Any]


def getters_of(name: str, column: Column, whole: Getter) -> Iterator[tuple[str, Getter]]:
    """The cells that stand for one column."""
    if column.may_be_blank:
        nothing = dice.parse("0") if column.type.kind == "dice" else 0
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
    elif type_.kind == "group" and type_.member and type_.member.table:
        yield name, lambda row: tuple(getattr(each, "(#row)") for each in whole(row))
    else:
        yield name, whole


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
    cells: dict[str, Any] = {"#row": Row("", {})}
    for place, layers in worn.items():
        cells[BARE + place] = all(each.is_bare for each in layers)
        for name, column in columns.items():
            values = [getattr(each, attributes[name]) for each in layers]
            first = [*values, getattr(plain, attributes[name])][0]
            is_number = column.type.kind in ("number", "fraction")
            value = sum(values) if is_number else any(values) if column.type.kind == "flag" else first
            cells |= {key: get(value) for key, get in _cells(name + place, column.type, lambda same: same)}
    return SimpleNamespace(**{f"({name})": value for name, value in cells.items()})
