"""Stand-ins for fighters that record which figures a phase reads.

A phase's table holds for every fighter who agrees on those figures, so a change of weapon leaves the table of
wounds standing. Only written rules are known to read a stand-in by plain attributes. A rule in Python that
uses a row is handed the real one, which counts as reading all of it.
"""

import dis
import functools
import inspect
from collections.abc import Callable, Iterator
from fractions import Fraction
from types import FunctionType
from typing import Any

from tiltyard.dice import Dice
from tiltyard.rules.fields import Fields
from tiltyard.rules.rows import Row

# Ways to come by a parameter without naming it.
WAYS_AROUND = {"locals", "vars", "eval", "exec", "inspect", "sys", "super"}


class StandIn:
    """Acts as a row. Each figure is kept in `__dict__` once read, as both the record and a fast path."""

    __slots__ = ("__dict__", "_row", "_whole")

    def __init__(self, row: Row) -> None:
        self._row = row
        self._whole = False  # it was used as a whole, so that any figure may matter

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._row, name)
        self._whole |= inspect.ismethod(value)  # which may read anything
        self.__dict__[name] = value = StandIn(value) if isinstance(value, Row) else value
        return value

    def __hash__(self) -> int:
        return hash(real(self))

    def __eq__(self, other: object) -> bool:
        return self is other or identical(real(self), real(other))


def real(value: Any) -> Any:
    if type(value) is not StandIn:
        return value
    value._whole = True
    return value._row


def with_real_rows(rule: Callable[..., Any]) -> Callable[..., Any]:
    """A rule in Python, made fit to be called with stand-ins."""
    unused = unused_parameters(rule)

    @functools.wraps(rule)
    def unwrapping(*arguments: Any, **named: Any) -> Any:
        given = list(arguments)
        for place, each in enumerate(arguments):
            if type(each) is StandIn and place not in unused:
                given[place] = real(each)
        return rule(*given, **{name: real(each) for name, each in named.items()}) if named else rule(*given)

    return unwrapping


def unused_parameters(rule: Callable[..., Any]) -> set[int]:
    """The places of those that a plain function never names, and could not come by in another way."""
    if not isinstance(rule, FunctionType) or WAYS_AROUND.intersection(rule.__code__.co_names):
        return set()
    code, named = rule.__code__, set(rule.__code__.co_cellvars)
    for each in dis.get_instructions(code):
        if "FAST" in each.opname:
            named.update(each.argval if isinstance(each.argval, tuple) else [each.argval])
    return {place for place, name in enumerate(code.co_varnames[: code.co_argcount]) if name not in named}


def identical(one: Any, other: Any) -> bool:
    """Equal in every way that a rule could notice: 1 is not true, and the order of a table's keys counts."""
    if one is other:
        return True
    if type(one) is not type(other):
        return False
    if isinstance(one, Fields):
        return all(identical(getattr(one, name), getattr(other, name)) for name in type(one).model_fields)
    if isinstance(one, dict):
        one, other = tuple(one.items()), tuple(other.items())
    if isinstance(one, tuple | list):
        return len(one) == len(other) and all(map(identical, one, other))
    # Of a class that is not known here, `==` may overlook what a rule reads.
    kind = type(one)
    is_known = kind in (int, float, str, Fraction, frozenset) or kind.__module__.startswith("tiltyard.")
    return is_known and bool(one == other)


def agrees(stand_in: StandIn, row: Any) -> bool:
    """Whether a row has the same figures as those read so far."""
    if row is stand_in._row:
        return True
    if type(row) is not type(stand_in._row) or (stand_in._whole and not identical(row, stand_in._row)):
        return False
    for name, read in stand_in.__dict__.items():
        try:
            value = getattr(row, name)
        except Exception:  # a derived figure that this row's own fight might never ask for
            return False
        if read is not value and not (agrees if type(read) is StandIn else identical)(read, value):
            return False
    return True


def paths_read(row: StandIn | Row) -> Iterator[str]:
    """The figures read so far that can be hashed, such as "weapon.dice". Of a whole row, that is all."""
    if isinstance(row, StandIn) and not row._whole:
        figures = row.__dict__
    else:
        whole = real(row)
        figures = {name: getattr(whole, name) for name in type(whole).model_fields}
    for name, read in figures.items():
        if isinstance(read, StandIn | Row):
            yield from (f"{name}.{path}" for path in paths_read(read))
        elif isinstance(read, int | str | Dice):
            yield name


def stand_in_for(stand_in: StandIn, row: Row) -> None:
    """Take further figures from a row that agrees."""
    if row is not stand_in._row:
        stand_in._row = row
        for name, read in stand_in.__dict__.items():
            if type(read) is StandIn:
                stand_in_for(read, getattr(row, name))
            elif isinstance(read, Fields):  # such as the options: the next row will have this very object
                stand_in.__dict__[name] = getattr(row, name)
