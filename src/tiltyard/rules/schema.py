"""What each field is, in the few kinds that tables, forms and spreadsheets tell apart."""

import re
import types
import typing
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, Literal

from pydantic.fields import FieldInfo

from tiltyard import dice
from tiltyard.rules.fields import Fields
from tiltyard.rules.rows import FILLED_IN, Gear, Row

Kind = Literal["flag", "integer", "number", "fraction", "dice", "text", "choice", "row", "list", "table"]
KINDS: dict[object, Kind] = {
    bool: "flag",
    int: "integer",
    float: "number",
    Fraction: "fraction",
    dice.Dice: "dice",
    str: "text",
    tuple: "list",
    list: "list",
    frozenset: "list",
}
COMMON = ("like", "bare", "cost", "note", "start")
OUTSIDE_FIGHTS = ("cost", "note")
LISTED = re.compile(r"\b(also|keywords?): *([^.;]+)", re.IGNORECASE)
PRINTED = {
    "total_includes": re.compile(r"\btotals include (\d{1,9})\b", re.IGNORECASE),
    "descends_from": re.compile(r"\bdescends from (\d{1,9})\b", re.IGNORECASE),
}
MARKED = {
    "drawback": re.compile(r"\bDrawback: (more|less)\b"),
    "written": re.compile(r"\bPrinted: ([^\s{}]*\{\}(?:[^.{}]*(?=\.)|[^\s.{}]*))"),
    "essential": re.compile(r"\bEssential\b(?:: (\w+))?\."),
}
ONLY_IF = re.compile(
    r"\bOnly if (\w+)(?: is ([\w ]+))?\."
)  # an option, and the words under which fights use it
REQUIRED = re.compile(r"\bRequired\.")
USUALLY = re.compile(r"\busually:? ([-+]?\d{1,9}) to ([-+]?\d{1,9})\b", re.IGNORECASE)


@dataclass(frozen=True)
class Field:
    """One field of a system's options, weapons, armor or fighters."""

    name: str  # as a game file spells it
    attribute: str  # as Python spells it
    about: str
    kind: Kind
    required: bool
    default: Any  # as a game file would write it; None if there is none
    choices: tuple[Any, ...]
    least: float | None
    most: float | None
    table: str | None  # "weapons" or "armor", if the field names rows, singly or in a list or table
    record: type[Fields] | None  # the fields of each item, if it is a list or table of records
    also: tuple[str, ...]
    is_class: bool
    drawback: Literal["more", "less"] | None
    written: str  # as a rulebook prints it, with {} for the value
    usual: tuple[float, float] | None
    keywords: tuple[tuple[str, Any], ...]  # each phrase and its value; None for yes, or for the figure in it
    essential: str | None  # a word shared by the fields of which a row needs one
    in_fights: bool
    needs_options: tuple[
        tuple[str, tuple[Any, ...]], ...
    ]  # options, and the values under which fights use it
    total_includes: int | None
    descends_from: int | None


@cache
def describe(model: type[Fields]) -> dict[str, Field]:
    """A model's fields by their names in a game file: its own first, then those that every row has."""
    skipped = FILLED_IN if issubclass(model, Row) else ()
    fields = [_describe(name, info) for name, info in model.model_fields.items() if name not in skipped]
    fields.sort(key=lambda each: COMMON.index(each.name) if each.name in COMMON else -1)
    return {each.name: each for each in fields}


def plain(value: Any) -> Any:
    """A field's value as a game file would write it."""
    if isinstance(value, Fields):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    if isinstance(value, dict):
        return {str(name): plain(part) for name, part in value.items()}
    if isinstance(value, list | tuple | frozenset):
        return [plain(part) for part in value]
    return str(value) if isinstance(value, dice.Dice | Fraction) else value


def parts(annotation: Any) -> Iterator[Any]:
    """A type and every type inside it."""
    yield annotation
    for part in typing.get_args(annotation):
        yield from parts(part)


def _describe(attribute: str, info: FieldInfo) -> Field:
    marks: dict[str, Any] = info.json_schema_extra if isinstance(info.json_schema_extra, dict) else {}
    said = _marks_in(info.description or "")
    essential, in_fights = marks.get("essential") or said.get("essential"), marks.get("in_fights", True)
    needs = in_fights if isinstance(in_fights, dict) else said.get("needs", {})
    annotation = _core(info.annotation)
    kind = _kind(annotation)
    default = None if info.is_required() or kind == "row" else info.get_default(call_default_factory=True)
    return Field(
        name=info.alias or attribute,
        attribute=attribute,
        about=_without_marks(info.description or ""),
        kind=kind,
        required=info.is_required(),
        default=plain(default),
        choices=typing.get_args(annotation) if kind == "choice" else (),
        least=next((each.ge for each in info.metadata if hasattr(each, "ge")), None),
        most=next((each.le for each in info.metadata if hasattr(each, "le")), None),
        table=next((each.table for each in parts(annotation) if _is_gear(each)), None),
        record=next((each for each in parts(annotation) if _is_record(each)), None),
        also=(*marks.get("also", ()), *said.get("also", ())),
        is_class=marks.get("is_class", False),
        drawback=marks.get("drawback") or said.get("drawback"),
        written=marks.get("written") or said.get("written", ""),
        usual=marks.get("usual") or said.get("usual"),
        keywords=tuple({**dict(map(_keyword, said.get("keyword", ()))), **marks.get("keywords", {})}.items()),
        essential=attribute if essential is True else essential or None,
        in_fights=bool(in_fights) and attribute not in OUTSIDE_FIGHTS,
        needs_options=tuple(
            (key, tuple(each) if isinstance(each, list) else (each,)) for key, each in needs.items()
        ),
        total_includes=marks.get("total_includes") or said.get("total_includes"),
        descends_from=marks.get("descends_from") or said.get("descends_from"),
    )


def _marks_in(about: str) -> dict[str, Any]:
    """What a description declares in words: "Usually 1 to 30. Also: HP, health. Keywords: tough N."."""
    marks: dict[str, Any] = {
        label.lower().removesuffix("s"): [each.strip(' "') for each in items.split(",") if each.strip(' "')]
        for label, items in LISTED.findall(about)
    }
    if found := USUALLY.search(about):
        marks["usual"] = tuple(sorted(map(int, found.groups())))
    if found := ONLY_IF.search(about):
        marks["needs"] = {found[1]: found[2].split(" or ") if found[2] else True}
    marks |= {key: found[1] or True for key, each in MARKED.items() if (found := each.search(about))}
    return marks | {key: int(found[1]) for key, each in PRINTED.items() if (found := each.search(about))}


def is_required(about: str) -> bool:
    return bool(REQUIRED.search(about))


def _without_marks(about: str) -> str:
    """A description without the sentences that are only for an import or a tuning."""
    marks = (LISTED, USUALLY, ONLY_IF, REQUIRED, *MARKED.values(), *PRINTED.values())
    for mark in marks:
        about = re.sub(rf"(?:^|(?<=\.) +)(?:{mark.pattern})(?:\.|(?<=\.)|$)", "", about, flags=mark.flags)
    return about.strip()


def _keyword(phrase: str) -> tuple[str, Any]:
    """ "twin-linked = failed" gives a value. Without one it is yes, or the figure in the phrase."""
    phrase, _, value = phrase.partition(" = ")
    return phrase, int(value) if re.fullmatch(r"-?[0-9]{1,9}", value) else value or None


def _core(annotation: Any) -> Any:
    """A type without its `Annotated` and `| None`."""
    if typing.get_origin(annotation) in (Annotated, typing.Union, types.UnionType):
        return _core(next(each for each in typing.get_args(annotation) if each is not type(None)))
    return annotation


def _kind(annotation: Any) -> Kind:
    origin = typing.get_origin(annotation) or annotation
    if origin is Literal:
        return "choice"
    return "row" if _is_gear(origin) else KINDS.get(origin, "table")


def _is_record(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Fields) and not _is_gear(annotation)


def _is_gear(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Gear)
