"""Fields: the typed, explained figures that a game file may set."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, Self, TypeVar

import pydantic
from pydantic_core import CoreSchema

from tiltyard import dice

MOST_NUMBER = 1_000_000
FRACTION = re.compile(r"(?:(\d{1,9})\s+(?=\d+\s*/))?(\d{1,18}(?:\.\d{1,18})?)(?:\s*/\s*(\d{1,9}))?", re.ASCII)


def field(
    default: Any = ...,
    about: str = "",
    *,
    least: float | None = None,
    most: float | None = None,
    name: str | None = None,
    also: Sequence[str] = (),
    is_class: bool = False,
    drawback: Literal["more", "less"] | None = None,
    written: str = "",
    usual: tuple[float, float] | None = None,
    keywords: Sequence[str] | Mapping[str, Any] = (),
    essential: bool | str = False,
    in_fights: bool | Mapping[str, Any] = True,
    total_includes: int | None = None,
    descends_from: int | None = None,
) -> Any:
    """Declare a field with its default (`...` if it is required) and a line that explains it.

    `least` and `most` bound a number. `name` is its spelling in a game file, where Python forbids that
    spelling. `is_class` marks the field that gives a row's class. `drawback` marks a cost outside the fight,
    and says whether "more" or "less" of it is worse. `written` is how a rulebook prints it, such as "{}+".

    The rest help to import a spreadsheet, and never refuse a value:

    - `also` lists other headings for it, the likeliest first.
    - `usual` is the range in which most rows lie; for dice, their average.
    - `keywords` are phrases that set it, in a column of notes. "torrent" sets a flag, "heavy N" takes the
      figure that stands for N, and `{"twin-linked": "failed"}` gives a value.
    - `essential` has a row pointed out if nothing gives it. Of fields marked with one word, any will do.
    - `in_fights` is False if no fight uses it, or else the options under which fights do, each with
      its value or a list of them.
    - `total_includes` is the base that is in a printed total, as 10 is in an armor class of 14.
    - `descends_from` is what to subtract a figure from if its table counts downward.
    """
    marks: dict[str, Any] = {
        "also": list(also),
        "is_class": is_class,
        "drawback": drawback,
        "written": written,
        "usual": usual,
        "keywords": dict(keywords) if isinstance(keywords, Mapping) else dict.fromkeys(keywords),
        "essential": essential,
        "in_fights": dict(in_fights) if isinstance(in_fights, Mapping) else in_fights,
        "total_includes": total_includes,
        "descends_from": descends_from,
    }
    return pydantic.Field(default, description=about, ge=least, le=most, alias=name, json_schema_extra=marks)


class Fields(pydantic.BaseModel):
    """A frozen group of fields that refuses unknown keys and values of the wrong type."""

    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", validate_default=True, allow_inf_nan=False, defer_build=True
    )

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: pydantic.GetCoreSchemaHandler) -> CoreSchema:
        schema = handler(source)
        _tighten(schema)
        return schema

    def __copy__(self) -> Self:
        return _without_cached(super().__copy__())

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return _without_cached(super().__deepcopy__(memo))


F = TypeVar("F", bound=Fields)


def _without_cached(copy: F) -> F:
    """`model_copy` goes on to change fields, so a copy must work out its cached properties again."""
    for key in copy.__dict__.keys() - type(copy).model_fields.keys():
        del copy.__dict__[key]
    return copy


def _tighten(schema: Any) -> None:
    """Make numbers and flags strict. Pydantic's own strict mode would also refuse a list for a tuple."""
    if isinstance(schema, dict):
        if schema.get("type") in ("int", "float", "bool"):
            schema["strict"] = True
        if schema.get("type") == "int":
            schema.setdefault("ge", -MOST_NUMBER)
            schema.setdefault("le", MOST_NUMBER)
        # TOML keys are always text, so a key may spell a number.
        skipped = ("keys_schema", "metadata", "default")
        _tighten([part for name, part in schema.items() if name not in skipped])
    elif isinstance(schema, list | tuple):
        for part in schema:
            _tighten(part)


def _read_dice(value: object) -> dice.Dice:
    if isinstance(value, dice.Dice):
        return value
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError(f'expected dice such as "1d6+1", not {value!r}')
    return dice.parse(str(value))


def _read_ratio(value: object) -> Fraction:
    text = f"{value:.12f}" if isinstance(value, float) else str(value).strip()
    found = FRACTION.fullmatch(text)
    if not found or int(found[3] or 1) == 0:
        raise ValueError(f'expected a number of 0 or more, or a fraction such as "1/3", not {value!r}')
    return int(found[1] or 0) + Fraction(found[2]) / int(found[3] or 1)


def _write_ratio(value: Fraction) -> int | float | str:
    if value.denominator == 1:
        return int(value)
    return float(value) if 10**6 % value.denominator == 0 else str(value)


Count = Annotated[int, pydantic.Field(ge=0)]
"""A whole number of 0 or more."""

Dice = Annotated[
    dice.Dice,
    pydantic.PlainValidator(_read_dice),
    pydantic.PlainSerializer(str),
    pydantic.WithJsonSchema({"type": "string", "format": "dice"}),
]
"""Dice notation, such as "1d6+1"."""

Ratio = Annotated[
    Fraction,
    pydantic.BeforeValidator(_read_ratio),
    pydantic.PlainSerializer(_write_ratio),
    pydantic.WithJsonSchema({"type": ["number", "string"], "format": "fraction"}),
]
"""An exact number of 0 or more: 2, 0.5 or "1/3"."""
