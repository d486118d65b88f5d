"""What a column or an option holds, as its default says."""

import re
from fractions import Fraction
from typing import Any, NamedTuple

from tiltyard import dice, names
from tiltyard.errors import TiltyardError
from tiltyard.language.limits import MOST_NAME, MOST_PARTS, TOO_LONG
from tiltyard.language.program import BY_WORD, DICE, FLAG, FRACTION, NUMBER, WORD, Type
from tiltyard.language.reading import syntax
from tiltyard.language.reading.source import Source
from tiltyard.language.reading.syntax import Constant, Name, Operation

LISTS_OF = {"numbers": NUMBER, "words": WORD}
STEPS_OF = {"numbers": NUMBER, "dice": DICE}
MAY_BE_BLANK = {"number": NUMBER, "decimal": FRACTION, "dice": DICE, "word": WORD}
SINGLE = ("number", "fraction", "flag", "word", "dice")  # the kinds that are one plain value


class Column(NamedTuple):
    """Or an option."""

    at: int
    type: Type
    default: Any  # of each part, if it has parts
    about: str
    formula: syntax.Expression | None = None  # in place of a default, if it is worked out from others
    least: int | None = None
    most: int | None = None
    is_number_or_dice: bool = False  # declared as `1 or dice`, which format 2 could not say
    is_fixed: bool = False  # written with `is`, so that no game file can set it

    @property
    def may_be_blank(self) -> bool:
        return self.default is None and not self.formula


def column_of(source: Source, entry: syntax.Entry) -> Column:
    check_parts(source, entry, is_a_fighters_track=False)
    found = _default(source, entry)
    type_, default = found or (NUMBER, None)
    column = Column(entry.at, type_, default, entry.about, is_fixed=entry.is_fixed)
    if entry.is_fixed and (
        entry.parts or entry.least or entry.most or type_.kind not in SINGLE or (found and default is None)
    ):
        raise source.fault(entry.at, 'what follows "is" is one value, or a way to work it out.')
    if not found and not isinstance(entry.value, tuple | syntax.ListOf):
        column = column._replace(formula=entry.value)
    column = column._replace(
        is_number_or_dice=column.type == DICE and getattr(entry.value, "sign", "") == "or"
    )
    holds_numbers = column.type in (NUMBER, FRACTION)
    for bound in entry.least, entry.most:
        if bound and not (isinstance(bound, Constant) and type(bound.value) is int and holds_numbers):
            raise source.fault(
                bound.at, "only a column of numbers can have a range, and its ends are plain numbers."
            )
    column = column._replace(
        least=getattr(entry.least, "value", None), most=getattr(entry.most, "value", None)
    )
    if column.default is not None and holds_numbers:
        ends = [each for each in (column.least, Fraction(column.default), column.most) if each is not None]
        if ends != sorted(ends):
            raise source.fault(entry.at, "this column's default is outside its own range.")
    if entry.parts and (column.default is None or column.type.kind not in SINGLE):
        raise source.fault(
            entry.at, "a column with parts holds numbers, dice, words or yes and no, with a plain default."
        )
    return column._replace(type=Type("parts", entry.parts, member=column.type)) if entry.parts else column


def _default(source: Source, entry: syntax.Entry) -> tuple[Type, Any] | None:
    """A column's type and default. One that is worked out from others has neither until it is compiled."""
    match entry.value:
        case tuple(words):
            if len(set(map(names.key, words))) < len(words):
                raise source.fault(entry.at, "two of these words differ only in case or punctuation.")
            return Type("word", tuple(words)), None if isinstance(
                entry.value, syntax.WordsOrBlank
            ) else words[0]
        case value if syntax.is_by_word(value):
            return BY_WORD, {}
        case syntax.ListOf(table=table):
            rows = Type("row", table={"weapons": "weapon"}.get(table, table))
            return Type("group", member=LISTS_OF.get(table, rows)), None if entry.value.may_be_blank else ()
        case Name(text="keywords"):
            return Type("keywords"), ""
        case Operation(sign="of", arguments=(Name(text="steps"), Name(text=kind))) if kind in STEPS_OF:
            return Type("steps", member=STEPS_OF[kind]), {}
        case Operation(sign="or", arguments=(Name(text=kind), Name(text="blank"))) if kind in MAY_BE_BLANK:
            return MAY_BE_BLANK[kind], None
        case Operation(sign="or", arguments=(Name(text="weapon" | "armor" as table), Name(text="blank"))):
            return Type("row", table=table), None
        case Operation(sign="or", arguments=(Constant(value=int(number)), Name(text="dice"))):
            return DICE, str(int(number))
        case Operation(sign="/", arguments=(Constant(value=int(top)), Constant(value=int(bottom)))):
            if top < 0 or bottom <= 0:
                raise source.fault(entry.at, "a column of fractions holds 0 or more, as in 1/3 or 0.5.")
            return FRACTION, str(Fraction(top, bottom))
        case Constant(value=Fraction() as value):
            return FRACTION, int(value) if value.denominator == 1 else float(value)
        case Constant(value=str(word)) if len(word) > MOST_NAME:
            raise source.fault(entry.value.at, TOO_LONG)
        case Constant(value=value):
            return {bool: FLAG, int: NUMBER, str: WORD}[type(value)], value
    kinds = set(map(type, syntax.walk(entry.value)))
    if Name in kinds or syntax.Dice not in kinds:
        return None
    try:
        return DICE, dice.parse(entry.written).text
    except TiltyardError as error:
        raise source.fault(syntax.start_of(entry.value), str(error)) from None


def check_parts(source: Source, entry: syntax.Entry, is_a_fighters_track: bool) -> None:
    parts = entry.parts or ()
    if entry.parts == () and not is_a_fighters_track:
        raise source.fault(entry.at, 'only a track under "tracks:" can have a value for each foe.')
    if len(parts) > MOST_PARTS:
        raise source.fault(entry.at, f"these parts are past the limit of {MOST_PARTS}.")
    if len(set(map(names.key, parts))) < len(parts):
        raise source.fault(entry.at, "two of these parts have the same name.")
    if not all(re.fullmatch(r"\w[\w -]*", each) for each in parts):
        raise source.fault(entry.at, "the name of a part holds only letters, digits, spaces and hyphens.")
