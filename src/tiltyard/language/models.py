"""The fields of a game with written rules: its declared columns and options, and the bounds of its tracks."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from operator import attrgetter
from types import GenericAlias
from typing import Annotated, Any, Literal, NamedTuple

import pydantic

from tiltyard import names, rules
from tiltyard.language import cells, keywords
from tiltyard.language.checking.columns import Column
from tiltyard.language.checking.declarations import GEAR
from tiltyard.language.checking.rules import CheckedRules
from tiltyard.language.program import ABSENT, BARE, RESULT, Pile, Program, Row, Type
from tiltyard.language.reading import syntax
from tiltyard.language.running.interpreter import Routine
from tiltyard.language.running.records import Record, record_type
from tiltyard.rules.rows import INHERITS, LIKE, Gear

ANNOTATIONS = {
    "number": int,
    "flag": bool,
    "word": str,
    "keywords": str,
    "dice": rules.Dice,
    "pile": Pile,
    "fraction": rules.Ratio,
}
BASES: dict[str, type[rules.Fields]] = {
    "fighter": rules.Fighter,
    "weapon": rules.Weapon,
    "armor": rules.Armor,
    "options": rules.Options,
}
FRESH = "(fresh tracks)"
EVERYWHERE = "everywhere"  # in a table of armor by location: at those that it does not name


class Fresh(NamedTuple):
    """Some tracks as a fight begins."""

    start: Record
    bounds: dict[str, int]  # by "NAME least" and "NAME most"


class Models:
    """The rules read everything by its name in brackets, which no attribute of a row can clash with."""

    def __init__(self, checked: CheckedRules) -> None:
        self._checked = checked
        self._tracks = {"tracks": checked.tracks, "shared": checked.shared, "each side": checked.sides}
        self.condition, self.shared, self._side = (
            record_type(title, list(tracks), {name: _annotation(each.type) for name, each in tracks.items()})
            for title, tracks in zip(("Condition", "Shared", "Side"), self._tracks.values(), strict=True)
        )
        self._starts: dict[str, dict[str, list[Any]]] = {
            heading: {
                name: [each and self.routine(each) for each in track[1:4]] for name, track in tracks.items()
            }
            for heading, tracks in self._tracks.items()
        }
        self.gear: dict[str, Any] = {}
        for kind in (each for each in checked.derived if each != "fighter"):
            self.gear[kind] = self._model(kind)
        self.options = self._model("options")
        worn = {kind: model for kind, model in self.gear.items() if kind in GEAR}
        slots = {
            kind: (model | None, rules.field(None, f"Its {kind}. Without one, it has one with the defaults."))
            for kind, model in worn.items()
        }
        readers: dict[str, Any] = {f"({kind})": _gear(kind, model()) for kind, model in worn.items()}
        if checked.declared.layers:
            slots["armor"], readers["(armor)"] = self._layers(checked.declared.layers)
        self.fighter = self._model("fighter", **slots)
        for name, reader in readers.items():
            _cache(self.fighter, name, reader)
        self.fighter.unfit = _unfit([(self.routine(test), reason) for test, reason in checked.unfits])
        self._add_tracks(self.fighter, "tracks")
        self._add_tracks(self.options, "shared")

    def routine(self, program: Program) -> Routine:
        return Routine(program, self._checked.source, self.condition._fields, self.shared._fields)

    def fresh(self, heading: str, row: Any, facing: int = 1) -> Fresh:
        """The tracks under a heading as a fight begins. `row` is the fighter, or else the game's options."""
        starts, bounds = list[Any](), {}
        given: Any = (row, None, starts, ()) if heading == "tracks" else (None, row, (), starts)
        for name, track in self._tracks[heading].items():
            start: Any
            start, least, most = (
                each.values(*given, None, facing)[RESULT] if each else None
                for each in self._starts[heading][name]
            )
            if track.type.kind == "number":
                start, bounds[f"{name} least"], bounds[f"{name} most"] = _bounded(int(start), least, most)
            starts.append(start)
        return Fresh(
            {"tracks": self.condition, "shared": self.shared}.get(heading, self._side)(starts), bounds
        )

    def _model(self, table: str, **more: Any) -> Any:
        base, columns = BASES.get(table) or _gear_base(table), self._checked.declared.columns[table]
        attributes = {name: _attribute(name, base) for name in columns}
        fields = {
            attributes[name]: self._field(table, name, column, attributes[name])
            for name, column in columns.items()
        }
        if table != "options" and not names.match(LIKE, columns):
            fields[INHERITS] = (
                str,
                rules.field(
                    "",
                    "Another row, whose figures it has unless it gives its own.",
                    name=LIKE,
                    in_fights=False,
                ),
            )
        derived = {
            attributes[name]: self.routine(each)
            for name, each in self._checked.derived.get(table, {}).items()
        }
        getters = self._getters(table, attributes)
        finish = partial(
            _finished, derived, [getters[each] for each in self._checked.keywords.get(table, ())]
        )
        more["__validators__"] = {"_finish": pydantic.model_validator(mode="after")(lambda row: finish(row))}
        # A row is tried out in the first field that takes it, so a fighter's own weapon goes before a list.
        for name, column in columns.items():
            if column.type.member and column.type.member.table in GEAR:
                more[attributes[name]] = fields.pop(attributes[name])
        model = pydantic.create_model(base.__name__, __base__=base, __module__=__name__, **fields, **more)
        for name, getter in getters.items():
            setattr(model, f"({name})", property(getter))
        _cache(
            model, "(#row)", lambda row: Row(row.name, {name: each(row) for name, each in getters.items()})
        )
        return model

    def _layers(self, entry: syntax.Entry) -> tuple[Any, Callable[[Any], Any]]:
        """A fighter's field for armor that is worn in layers, and what reads it."""
        model, columns, places = (
            self.gear["armor"],
            self._checked.declared.columns["armor"],
            entry.parts or (),
        )
        attributes, plain = {name: _attribute(name, rules.Armor) for name in columns}, model()

        def read(fighter: Any) -> Any:
            worn = {f"[{at}]": fighter.armor.get(at, fighter.armor.get(EVERYWHERE, ())) for at in places} or {
                "": fighter.armor
            }
            return cells.layered(worn, columns, attributes, plain)

        listed = _before(GenericAlias(tuple, (model, ...)), _as_list)
        if not places:
            return (listed, rules.field((), entry.about or "One armor, or several layers.")), read
        suit = _before(GenericAlias(dict, (str, listed)), partial(_by_location, places))
        return (
            suit,
            rules.field({}, entry.about or "One armor or several layers, or a table of them by location."),
        ), read

    def _getters(self, table: str, attributes: Mapping[str, str]) -> dict[str, Callable[[Any], Any]]:
        """By each name that the rules can read of a row."""
        getters: dict[str, Callable[[Any], Any]] = {}
        columns = self._checked.declared.columns[table]
        for name, column in columns.items():
            getters |= cells.getters_of(name, column, attrgetter(attributes[name]))
        if table in GEAR:
            getters |= {BARE: lambda row: row.is_bare or not row.name, ABSENT: lambda row: not row.name}
        listed = [getters[name] for name, column in columns.items() if column.type.kind == "keywords"]
        return getters | {
            each: partial(_keyword, listed, each) for each in self._checked.keywords.get(table, ())
        }

    def _field(self, table: str, name: str, column: Column, attribute: str) -> Any:
        is_row, type_, default = table != "options", column.type, column.default
        if type_.kind == "group" and type_.member:
            member = self.gear[type_.member.table] if type_.member.table else _annotation(type_.member)
            annotation = _before(GenericAlias(tuple, (member, ...)), _as_list)
        elif type_.kind == "steps" and type_.member:
            annotation = GenericAlias(dict, (rules.Count, _annotation(type_.member)))
        elif type_.kind == "parts" and type_.member:
            default = dict.fromkeys(type_.words or (), default)
            each = Annotated[_annotation(type_.member), pydantic.Field(ge=column.least, le=column.most)]  # type: ignore[valid-type]
            annotation = _before(GenericAlias(dict, (str, each)), partial(_by_part, default))
        elif type_.kind == "keywords":
            annotation = _before(str, _as_text)
        else:
            annotation = _annotation(type_) | None if default is None else _annotation(type_)
        return annotation, rules.field(
            default,
            column.about,
            least=None if type_.kind == "parts" else column.least,
            most=None if type_.kind == "parts" else column.most,
            name=None if attribute == name else name,
            is_class=is_row and name == "class",
            drawback="more" if is_row and name == "cost" else None,
            in_fights=(table, name) not in self._checked.unread,
        )

    def _add_tracks(self, model: Any, heading: str) -> None:
        _cache(model, FRESH, partial(self.fresh, heading))
        for key in (f"{name} {end}" for name in self._tracks[heading] for end in ("least", "most")):
            setattr(model, f"({key})", _bound(key))


def _gear_base(table: str) -> type[Gear]:
    return type("Gear", (Gear,), {"table": table, "kind_name": table, "__module__": __name__})


def _cache(model: Any, name: str, getter: Callable[[Any], Any]) -> None:
    cached = cached_property(getter)
    cached.__set_name__(model, name)
    setattr(model, name, cached)


def _gear(kind: str, with_defaults: Any) -> Callable[[Any], Any]:
    return lambda fighter: getattr(fighter, kind) or with_defaults


def _unfit(tests: list[tuple[Routine, str | None]]) -> Callable[[Any], str | None]:
    return lambda fighter: next((why for test, why in tests if test.values(fighter, None)[RESULT]), None)


def _bound(key: str) -> property:
    return property(lambda row: getattr(row, FRESH).bounds[key])


def _keyword(listed: list[Callable[[Any], Any]], wanted: str, row: Any) -> Any:
    return keywords.value_in(", ".join(each(row) for each in listed), wanted)


def _before(annotation: Any, read: Callable[[Any], Any]) -> Any:
    return Annotated[annotation, pydantic.BeforeValidator(read)]


def _as_list(value: Any) -> Any:
    """A list of one needs no square brackets."""
    if isinstance(value, int):
        return [value]
    return [value] * bool(value) if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    return (
        ", ".join(value)
        if isinstance(value, list) and all(isinstance(each, str) for each in value)
        else value
    )


def _by_part(defaults: dict[str, Any], value: Any) -> dict[str, Any]:
    """One value stands for every part, and a table leaves the parts that it does not name at the default."""
    if not isinstance(value, dict):
        return dict.fromkeys(defaults, value)
    return defaults | {names.find(part, defaults, "part"): each for part, each in value.items()}


def _by_location(places: tuple[str, ...], worn: Any) -> dict[str, Any]:
    if not isinstance(worn, dict):
        return {EVERYWHERE: worn}
    for place in worn.keys() - {*places, EVERYWHERE}:
        raise ValueError(names.unknown(place, places, "location"))
    return worn


def _bounded(start: int, least: int | None, most: int | None) -> tuple[int, int, int]:
    """A track's start and bounds. A bound that is not stated is 0 or the start, and yields to the other."""
    if most is None:
        most = max(start, 0 if least is None else least)
    if least is None:
        least = min(start, 0, most)
    return int(max(min(start, most), least)), int(least), int(max(least, most))


def _finished(derived: Mapping[str, Routine], asked: list[Callable[[Any], Any]], row: Any) -> Any:
    """Fill in the columns that are worked out from others, and refuse what a fight would stumble on."""
    for attribute, routine in derived.items():
        if row.__dict__[attribute] is None:
            value = routine.values(row, None)[RESULT]
            row.__dict__[attribute] = int(value) if routine.program.types[RESULT].kind == "number" else value
    for keyword in asked:
        keyword(row)
    for name, value in getattr(row, "start", {}).items() if isinstance(row, rules.Fighter) else ():
        least, most = (getattr(row, FRESH).bounds.get(f"{name} {end}") for end in ("least", "most"))
        if type(value) is int and least is not None and not least <= value <= most:
            raise ValueError(f"its {names.words(name)} can start from {least} to {most}, not at {value}.")
    return row


def _annotation(type_: Type) -> Any:
    return Literal[type_.words] if type_.words else ANNOTATIONS[type_.kind]


def _attribute(name: str, base: type[rules.Fields]) -> str:
    """A column's name in Python. Names that differ only by the last mark cannot both be declared."""
    if name.startswith("model_"):
        return f"column {name}"
    return f"{name}_" if hasattr(base, name) or name in ("table", "kind_name", "Config") else name
