"""The fields of a game with written rules: its declared columns and options, and the bounds of its tracks."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, cached_property, partial
from operator import attrgetter
from types import GenericAlias
from typing import Annotated, Any, Literal, NamedTuple

import pydantic

from tiltyard import names, rules
from tiltyard.language import cells, keywords
from tiltyard.language.checking.columns import Column
from tiltyard.language.checking.declarations import GEAR
from tiltyard.language.checking.rules import CheckedRules
from tiltyard.language.limits import MOST_CHARACTERS
from tiltyard.language.program import (
    ABSENT,
    BARE,
    NAME,
    NOTE,
    PLACE,
    RESULT,
    WARNINGS,
    ByWord,
    Pile,
    Program,
    Row,
    Type,
)
from tiltyard.language.reading import syntax
from tiltyard.language.running.interpreter import Routine
from tiltyard.language.running.records import Record, record_type
from tiltyard.rules import schema
from tiltyard.rules.rows import INHERITS, LIKE, Gear


def _counted(given: Any) -> Any:
    """A list of words stands for the number of times that it has each."""
    is_list = isinstance(given, list | tuple) and all(isinstance(each, str) for each in given)
    return dict(Counter(given) if is_list else given) if is_list or isinstance(given, ByWord) else given


def _by_word(numbers: Mapping[str, int]) -> ByWord:
    found = ByWord()
    for word, number in numbers.items():
        found = found.with_number(word, found.number_for(word) + number)
    return found


ANNOTATIONS = {
    "by word": Annotated[
        dict[str, int], pydantic.BeforeValidator(_counted), pydantic.AfterValidator(_by_word)
    ],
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
UNCHECKED: dict[str, Any] = {}  # as pydantic's context: the rules' own checks are not for this row
FRESH = "(fresh tracks)"
EVERYWHERE = "everywhere"  # in a table of armor by location: at those that it does not name


class Fresh(NamedTuple):
    """Some tracks as a fight begins."""

    start: Record
    bounds: dict[str, int]  # by "NAME least" and "NAME most"


class Models:
    """The rules read everything by its name in brackets, which no attribute of a row can clash with."""

    def __init__(self, checked: CheckedRules, more_options: type[rules.Options] | None = None) -> None:
        self._checked, self._has_like = checked, not more_options  # a stock game's file cannot inherit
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
        for kind in checked.declared.in_order:
            self.gear[kind] = self._model(kind)
        self.options = self._model("options")
        for kind in checked.declared.records:
            _cache(self.options, f"(#{kind})", lambda _, kind=kind: getattr(self._absent(kind), "(#row)"))  # type: ignore[misc]
        if more_options:
            self.options = type("Options", (more_options, self.options), {"__module__": __name__})
        worn = {kind: model for kind, model in self.gear.items() if kind in GEAR}
        slots = {kind: (model | None, rules.field(None, self._about(kind))) for kind, model in worn.items()}
        readers: dict[str, Any] = {f"({kind})": _gear(kind, partial(self._absent, kind)) for kind in worn}
        if checked.declared.layers:
            slots["armor"], readers["(armor)"] = self._layers(checked.declared.layers)
        self.fighter = self._model("fighter", **slots)
        for name, reader in readers.items():
            _cache(self.fighter, name, reader)
        self._add_checks()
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
                if most is None and name in self._checked.declared.columns["fighter"] and heading == "tracks":
                    given_start = row.start.get(name)  # it stands for the column, so it may begin higher
                    most = max(start, given_start if type(given_start) is int else 0)
                start, bounds[f"{name} least"], bounds[f"{name} most"] = _bounded(int(start), least, most)
            starts.append(start)
        return Fresh(
            {"tracks": self.condition, "shared": self.shared}.get(heading, self._side)(starts), bounds
        )

    def _add_checks(self) -> None:
        """Give fighters the methods that say why one is unfit, and what the rules warn of."""
        tests = [(self.routine(test), self.routine(why)) for test, why in self._checked.unfits]
        checks = {name: self.routine(each) for name, each in self._checked.checks.items()}

        def unfit(fighter: Any) -> str | None:
            reasons = (why.result(fighter) for test, why in tests if test.result(fighter))
            if (reason := next(reasons, None)) or not (fighter.start and "start" in checks):
                return reason
            start = getattr(fighter, FRESH).start._replace(**fighter.start)
            return next(iter(checks["start"].values(fighter, None, start)[RESULT]), None)

        self.fighter.unfit = unfit
        if check := checks.get("fighter"):
            self.fighter.misreadings = lambda fighter: list(check.values(fighter, None)[WARNINGS])

    def _about(self, kind: str) -> str:
        entry = self._checked.declared.slots.get(kind)
        return (entry and entry.about) or f"Its {kind}. Without one, it has one with the defaults."

    def _absent(self, kind: str) -> Any:
        """A row with every column at its default, such as the weapon of a fighter who has none."""
        columns = self._checked.declared.columns[kind]
        required = {name: each.default for name, each in columns.items() if schema.is_required(each.about)}
        row = self.gear[kind].model_validate(required, context=UNCHECKED)
        row.__dict__[f"({ABSENT})"] = True
        return row

    def _model(self, table: str, **more: Any) -> Any:
        is_record, columns = table in self._checked.declared.records, self._checked.declared.columns[table]
        base = rules.Fields if is_record else BASES.get(table) or _gear_base(table)
        attributes = {name: _attribute(name, base, each.is_fixed) for name, each in columns.items()}
        derived = {
            attributes[name]: self.routine(each)
            for name, each in self._checked.derived.get(table, {}).items()
        }
        fixed = {
            attributes[name]: derived.pop(attributes[name]) for name in columns if columns[name].is_fixed
        }
        getters, check = self._getters(table, attributes), self._checked.checks.get(table)
        needed: list[Any] = [
            *map(attrgetter, fixed),
            *(getters[each] for each in self._checked.keywords.get(table, ())),
        ]
        finish = partial(_finished, derived, needed, self.routine(check) if check else None)
        validator: Any = pydantic.model_validator(mode="after")(lambda row, info: finish(row, info))
        model = pydantic.create_model(
            table.capitalize() if is_record else base.__name__,
            __base__=base,
            __module__=__name__,
            __validators__={"_finish": validator},
            **self._fields(table, attributes, more),
        )
        for attribute, routine in fixed.items():
            _cache(model, attribute, partial(_worked_out, routine))
        for name, getter in getters.items():
            _cache(model, f"({name})", getter)
        cells = {name: getter for name, getter in getters.items() if name not in (NAME, NOTE)}
        _cache(
            model,
            "(#row)",
            lambda row: Row(
                getattr(row, "name", "") or table * is_record,
                {name: getattr(row, f"({name})") for name in cells},
            ),
        )
        return model

    def _fields(self, table: str, attributes: Mapping[str, str], slots: Mapping[str, Any]) -> dict[str, Any]:
        """Pydantic's fields for the columns that a game file may set, in the order in which they
        are written.
        """
        declared = self._checked.declared
        columns = {name: each for name, each in declared.columns[table].items() if not each.is_fixed}
        fields = {
            attributes[name]: self._field(table, name, each, attributes[name])
            for name, each in columns.items()
        }
        # A row is tried out in the first field that takes it, so a fighter's own weapon goes before a list.
        lists = [
            name
            for name, each in columns.items()
            if each.type.member and each.type.member.table in (*GEAR, *declared.records)
        ]
        places = {
            attributes[name]: each.at + math.inf if name in lists else each.at
            for name, each in columns.items()
        }
        places |= {
            kind: declared.slots[kind].at if kind in declared.slots else MOST_CHARACTERS for kind in slots
        }
        fields = dict(sorted({**fields, **slots}.items(), key=lambda each: places[each[0]]))
        if self._has_like and table not in ("options", *declared.records) and not names.match(LIKE, columns):
            about = "Another row, whose figures it has unless it gives its own."
            fields[INHERITS] = str, rules.field("", about, name=LIKE, in_fights=False)
        return fields

    def _layers(self, entry: syntax.Entry) -> tuple[Any, Callable[[Any], Any]]:
        """A fighter's field for armor that is worn in layers, and what reads it."""
        model, columns, places = (
            self.gear["armor"],
            self._checked.declared.columns["armor"],
            entry.parts or (),
        )
        attributes = {name: _attribute(name, rules.Armor, each.is_fixed) for name, each in columns.items()}
        plain = cache(partial(self._absent, "armor"))

        def read(fighter: Any) -> Any:
            worn = {f"[{at}]": fighter.armor.get(at, fighter.armor.get(EVERYWHERE, ())) for at in places} or {
                "": fighter.armor
            }
            return cells.layered(worn, columns, attributes, plain())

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
            getters |= {
                BARE: lambda row: row.is_bare or getattr(row, f"({ABSENT})"),
                ABSENT: lambda row: False,
            }
        if table in self._checked.declared.records:
            getters[PLACE] = lambda row: 0
        elif table != "options":
            getters |= {NAME: attrgetter("name"), NOTE: attrgetter("note")}
        listed = [getters[name] for name, column in columns.items() if column.type.kind == "keywords"]
        return getters | {
            each: partial(_keyword, listed, each) for each in self._checked.keywords.get(table, ())
        }

    def _field(self, table: str, name: str, column: Column, attribute: str) -> Any:
        is_row, type_, default = table != "options", column.type, column.default
        if type_.kind == "group" and type_.member:
            member = self.gear[type_.member.table] if type_.member.table else _annotation(type_.member)
            annotation = _before(GenericAlias(tuple, (member, ...)), _as_list)
            annotation = annotation | None if default is None else annotation
        elif type_.kind == "row":
            annotation = self.gear[type_.table] | None
        elif type_.kind == "steps" and type_.member:
            annotation = GenericAlias(dict, (rules.Count, _annotation(type_.member)))
        elif type_.kind == "parts" and type_.member:
            default = dict.fromkeys(type_.words or (), default)
            each = Annotated[_annotation(type_.member), pydantic.Field(ge=column.least, le=column.most)]  # type: ignore[valid-type]
            annotation = _before(GenericAlias(dict, (str, each)), partial(_by_part, default))
        elif type_.kind == "by word":
            annotation = dict[str, int]
        elif type_.kind == "keywords":
            annotation = _before(str, _as_text)
        else:
            annotation = _annotation(type_) | None if default is None else _annotation(type_)
        return annotation, rules.field(
            ... if schema.is_required(column.about) else default,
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


def _gear(kind: str, absent: Callable[[], Any]) -> Callable[[Any], Any]:
    absent = cache(absent)
    return lambda fighter: getattr(fighter, kind) or absent()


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


def _worked_out(routine: Routine, row: Any) -> Any:
    value = routine.result(row)
    return {"number": int, "fraction": Fraction}.get(routine.program.types[RESULT].kind, lambda same: same)(
        value
    )


def _finished(
    derived: Mapping[str, Routine],
    needed: list[Callable[[Any], Any]],
    check: Routine | None,
    row: Any,
    info: pydantic.ValidationInfo,
) -> Any:
    """Fill in the columns that are worked out from others, and refuse what a fight would stumble on."""
    for attribute, routine in derived.items():
        if row.__dict__[attribute] is None:
            row.__dict__[attribute] = _worked_out(routine, row)
    for reason in check.result(row) if check and info.context is not UNCHECKED else ():
        raise ValueError(reason)
    for getter in needed:
        getter(row)
    for name, value in getattr(row, "start", {}).items() if isinstance(row, rules.Fighter) else ():
        least, most = (getattr(row, FRESH).bounds.get(f"{name} {end}") for end in ("least", "most"))
        if type(value) is int and least is not None and not least <= value <= most:
            raise ValueError(f"its {names.words(name)} can start from {least} to {most}, not at {value}.")
    return row


def _annotation(type_: Type) -> Any:
    return Literal[type_.words] if type_.words else ANNOTATIONS[type_.kind]


def _attribute(name: str, base: type[rules.Fields], is_fixed: bool) -> str:
    """A column's name in Python. Names that differ only by the last mark cannot both be declared."""
    if name.startswith("model_"):
        return f"column {name}"
    if name == "is_ranged" and is_fixed:  # it takes the place of the property that balance reports go by
        return name
    return f"{name}_" if hasattr(base, name) or name in ("class", "table", "kind_name", "Config") else name
