"""The fields of a game with written rules: its declared columns and options, and the bounds of its tracks."""

from collections.abc import Callable, Mapping
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import pydantic

from tiltyard import names, rules
from tiltyard.language.checking.declarations import GEAR, Column
from tiltyard.language.checking.rules import CheckedRules, Track
from tiltyard.language.program import RESULT, Program, Type
from tiltyard.language.running.interpreter import Routine
from tiltyard.language.running.records import Record, record_type

ANNOTATIONS = {"number": int, "flag": bool, "word": str, "dice": rules.Dice}
BASES: dict[str, type[rules.Fields]] = {
    "fighter": rules.Fighter,
    "weapon": rules.Weapon,
    "armor": rules.Armor,
    "options": rules.Options,
}
FRESH = "(fresh tracks)"


class Fresh(NamedTuple):
    """Some tracks as a fight begins."""

    start: Record
    bounds: dict[str, int]  # by "NAME least" and "NAME most"


class Models:
    """The rules read everything by its name in brackets, which no attribute of a row can clash with."""

    def __init__(self, checked: CheckedRules) -> None:
        self._checked = checked
        self.condition, self.shared = (
            record_type(title, list(tracks), {name: _annotation(each.type) for name, each in tracks.items()})
            for title, tracks in (("Condition", checked.tracks), ("Shared", checked.shared))
        )
        self.gear = {kind: self._model(kind) for kind in GEAR if kind in checked.declared.columns}
        self.options = self._model("options")
        slots = {
            kind: (model | None, rules.field(None, f"Its {kind}. Without one, it has one with the defaults."))
            for kind, model in self.gear.items()
        }
        check = pydantic.model_validator(mode="after")(_with_start_in_bounds)
        self.fighter = self._model("fighter", __validators__={"_check_start": check}, **slots)
        for kind, model in self.gear.items():
            setattr(self.fighter, f"({kind})", _gear(kind, model()))
        self._add_tracks(self.fighter, checked.tracks, self.condition)
        self._add_tracks(self.options, checked.shared, self.shared)

    def routine(self, program: Program) -> Routine:
        return Routine(program, self._checked.source, self.condition._fields, self.shared._fields)

    def _model(self, table: str, **more: Any) -> Any:
        base, columns = BASES[table], self._checked.declared.columns[table]
        attributes = {name: _attribute(name, base) for name in columns}
        fields = {
            attributes[name]: self._field(table, name, column, attributes[name])
            for name, column in columns.items()
        }
        model = pydantic.create_model(base.__name__, __base__=base, __module__=__name__, **fields, **more)
        for name, attribute in attributes.items():
            setattr(model, f"({name})", property(attrgetter(attribute)))
        return model

    def _field(self, table: str, name: str, column: Column, attribute: str) -> Any:
        is_row = table != "options"
        return _annotation(column.type), rules.field(
            column.default,
            column.about,
            name=None if attribute == name else name,
            is_class=is_row and name == "class",
            drawback="more" if is_row and name == "cost" else None,
            in_fights=(table, name) not in self._checked.unread,
        )

    def _add_tracks(self, model: Any, tracks: Mapping[str, Track], record: type[Record]) -> None:
        fresh = cached_property(self._fresh(tracks, record))
        fresh.__set_name__(model, FRESH)
        setattr(model, FRESH, fresh)
        for key in (f"{name} {end}" for name in tracks for end in ("least", "most")):
            setattr(model, f"({key})", _bound(key))

    def _fresh(self, tracks: Mapping[str, Track], record: type[Record]) -> Callable[[Any], Fresh]:
        routines = {
            name: [self.routine(each) if each else None for each in track[1:]]
            for name, track in tracks.items()
        }

        def fresh(row: Any) -> Fresh:
            starts, bounds = list[Any](), {}
            given = (row, None, starts) if record is self.condition else (None, row, (), starts)
            for name, track in tracks.items():
                found: list[Any] = [each.values(*given)[RESULT] if each else None for each in routines[name]]
                start, least, most = found
                if track.type.kind == "number":
                    start, bounds[f"{name} least"], bounds[f"{name} most"] = _bounded(int(start), least, most)
                starts.append(start)
            return Fresh(record(starts), bounds)

        return fresh


def _gear(kind: str, with_defaults: Any) -> property:
    return property(lambda fighter: getattr(fighter, kind) or with_defaults)


def _bound(key: str) -> property:
    return property(lambda row: getattr(row, FRESH).bounds[key])


def _bounded(start: int, least: int | None, most: int | None) -> tuple[int, int, int]:
    """A track's start and bounds. A bound that is not stated is 0 or the start, and yields to the other."""
    if most is None:
        most = max(start, 0 if least is None else least)
    if least is None:
        least = min(start, 0, most)
    return int(max(min(start, most), least)), int(least), int(max(least, most))


def _with_start_in_bounds(fighter: Any) -> Any:
    for name, value in fighter.start.items():
        bounds = getattr(fighter, FRESH).bounds
        least, most = (bounds.get(f"{name} {end}") for end in ("least", "most"))
        if type(value) is int and least is not None and not least <= value <= most:
            raise ValueError(f"its {names.words(name)} can start from {least} to {most}, not at {value}.")
    return fighter


def _annotation(type_: Type) -> Any:
    return Literal[type_.words] if type_.words else ANNOTATIONS[type_.kind]


def _attribute(name: str, base: type[rules.Fields]) -> str:
    """A column's name in Python. Names that differ only by the last mark cannot both be declared."""
    if name.startswith("model_"):
        return f"column {name}"
    return f"{name}_" if hasattr(base, name) or name in ("table", "kind_name", "Config") else name
