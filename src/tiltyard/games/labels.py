"""Labels for fighters, sides, paths and changes. Each reads as it is typed, unless a front words it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from tiltyard.games import phrases
from tiltyard.messages import Message, Term


def fighter(name: str, changes: Mapping[str, Any]) -> Message:
    typed = ",".join([name, *(f"{field}={phrases.spell_value(value)}" for field, value in changes.items())])
    return _label("fighter", typed, name=name, changes=dict(changes))


def side(units: Iterable[tuple[int, str]], known: Collection[str]) -> Message:
    """Each unit is a number, and the name that `Game.fighter` gave to one of the `known` fighters."""
    labeled = [(count, called(name, known)) for count, name in units]
    typed = "+".join(name if count == 1 else f"{count}*{name}" for count, name in labeled)
    return _label("side", typed, units=labeled)


def called(name: str, known: Collection[str]) -> str:
    """The label of a fighter to which `Game.fighter` gave this name."""
    stems = [each for each in known if name.startswith(f"{each},")]
    if name in known or not stems:
        return name
    stem = max(stems, key=len)
    changes = phrases.assignments(phrases.split(name.removeprefix(stem), ","))
    return _label("fighter", name, name=stem, changes=changes)


def path(parts: Sequence[str]) -> Message:
    return _label("path", phrases.spell_path(tuple(parts)), path=tuple(parts))


def changes(typed: str, made: Iterable[tuple[Sequence[str], str, Any]]) -> Message:
    """Each change is a path, "=", "+" or "-", and a value."""
    return _label("changes", typed, made=list(made))


def _label(kind: str, typed: str, **facts: Any) -> Message:
    return Message(Term(kind, {"typed": typed, **facts}))
