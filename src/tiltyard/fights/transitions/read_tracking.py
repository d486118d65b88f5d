"""Stand-ins for fighters that record what a step reads of them.

A step's table holds for every fighter who agrees on those figures, so a change of weapon leaves the table
of wounds standing, and no system has to say which figures each step depends on.
"""

import inspect
from types import MethodType
from typing import Any

from tiltyard.rules import Fields
from tiltyard.rules.rows import Row


class Watched:
    """Acts as a row. Each figure is kept in `__dict__` once read, as both the record and a fast path."""

    __slots__ = ("__dict__", "_row", "_whole")

    def __init__(self, row: Row) -> None:
        self._row = row
        self._whole = False  # it was used as a whole, so that any figure may matter

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._row, name)
        if inspect.ismethod(value) and value.__self__ is self._row:
            if not hasattr(Fields, name):
                return MethodType(value.__func__, self)
            self._whole = True
            return value
        self.__dict__[name] = value = Watched(value) if isinstance(value, Row) else value
        return value

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._row)

    def __hash__(self) -> int:
        return hash(_whole(self))

    def __eq__(self, other: object) -> bool:
        return self is other or _whole(self) == _whole(other)

    def __repr__(self) -> str:
        return repr(_whole(self))


def agrees(watched: Watched, row: Any) -> bool:
    """Whether a row has the same figures as those read so far."""
    if row is watched._row:
        return True
    if type(row) is not type(watched._row) or (watched._whole and row != watched._row):
        return False
    for name, read in watched.__dict__.items():
        try:
            value = getattr(row, name)
        except Exception:  # a derived figure that this row's own fight might never ask for
            return False
        if not (agrees(read, value) if type(read) is Watched else read is value or read == value):
            return False
    return True


def stand_in(watched: Watched, row: Row) -> None:
    """Take further figures from a row that agrees."""
    if row is not watched._row:
        watched._row = row
        for name, read in watched.__dict__.items():
            if type(read) is Watched:
                stand_in(read, getattr(row, name))


def _whole(value: Any) -> Any:
    if type(value) is not Watched:
        return value
    value._whole = True
    return value._row
