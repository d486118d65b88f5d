"""Conditions, shared states and messages: tuples whose fields are named by the rules."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self


class Record(tuple[Any, ...]):
    """Like a named tuple, whose names may be any words. A field named "" is not shown to players."""

    __slots__ = ()
    _fields: ClassVar[tuple[str, ...]]

    def _asdict(self) -> dict[str, Any]:
        return {name: value for name, value in zip(self._fields, self, strict=True) if name}

    def _replace(self, /, **changes: Any) -> Self:
        return type(self)(changes.get(name, value) for name, value in zip(self._fields, self, strict=True))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._asdict()})"


def record_type(title: str, fields: Sequence[str], types: Mapping[str, Any] | None = None) -> type[Record]:
    return type(
        title, (Record,), {"__slots__": (), "_fields": tuple(fields), "__annotations__": dict(types or {})}
    )
