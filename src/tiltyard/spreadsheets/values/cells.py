"""One cell to one field's value, and back."""

import math
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from dataclasses import field as default
from fractions import Fraction
from typing import Any

from tiltyard import dice, names
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.games import phrases
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.formats.worksheet import Cell, text_of
from tiltyard.spreadsheets.values import nested, numbers, trailing_notes
from tiltyard.spreadsheets.values.nested import KnownRows as KnownRows
from tiltyard.spreadsheets.values.quoting import (
    DASH,
    checked_text,
    escaped,
    made_a_date,
    read_text,
    unquoted,
    write_text,
)

MOST_FIGURE = 1_000
MOST_RESPELLED = 60
FIGURES = ("integer", "number", "fraction", "dice")

YES = {"yes", "y", "x", "true", "t", "on", "1", "\u2713", "\u2714", "\u2611", "\u2705", "\u2022"}
YES |= {"ja", "wahr", "oui", "vrai", "si", "verdadero"}
NO = {"no", "n", "false", "f", "off", "0", "\u2610", "nein", "falsch", "non", "faux", "falso"}
NOTHING = ("none", "n/a", "nil")
SAME_CHOICE = [  # as stems
    {"bludgeon", "blunt", "crush", "impact", "bash", "smash", "concussiv", "concussion"},
    {"slash", "cut", "cutt", "edg", "chop", "chopp", "hack", "slic"},
    {"pierc", "stab", "stabb", "thrust", "impal", "punctur"},
]
MONTH = "(?:jan|feb|m[a\u00e4]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
DATE = re.compile(
    rf"\d{{1,2}}[-./ ]+{MONTH}(?:[-./ ]+\d+)?|{MONTH}[-./ ]+\d+"
    r"|\d{4}[-/]\d\d?[-/]\d\d?.*|\d\d?([-./])\d\d?\1\d\d(?:\d\d.*)?",
    re.IGNORECASE,
)
TWO = re.compile(r"(?:[\d+d]|\d[dw]) ?(?:/|\bor\b|\bto\b|\() ?[-+]?(?:\d|[dw]\d)", re.IGNORECASE)
TWO_DICE = re.compile(r"(?:/|\bor\b|[\d ]\() ?\d*[dw]\d|^\d+ ?/ ?\d[^dw]*$", re.IGNORECASE)
RANGE = re.compile(r"\d+ ?- ?\d(?!.*[dw]\d)", re.IGNORECASE)


@dataclass
class Reading:
    """What a cell says. None is a field's default."""

    value: Any
    others: dict[str, Any] = default(default_factory=dict)
    """Other fields that the same cell gives, as in `6+/5+` or `1d8 slashing`."""
    remark: str = ""
    unit: str = ""
    caution: str = ""
    """What to point out about it: a kind in `warnings.CAUTIONS`."""


@dataclass(frozen=True)
class Context:
    """What is known around a cell."""

    fields: Mapping[str, Field] = default(default_factory=dict)
    rows: KnownRows = default(default_factory=dict)
    has_decimal_commas: bool = False
    roles: Mapping[str, str] = default(default_factory=dict)
    """The field for each of `compounds.ROLES` that the table has."""
    is_in_sheet: bool = False
    has_attack_lines: bool = False
    """Whether its rows are fighters with a bonus to hit and damage dice of their own."""

    def by_role(self, said: Mapping[str, Any]) -> dict[str, Any]:
        """The fields for what is said of some roles, as far as the table has them."""
        return {self.roles[role]: each for role, each in said.items() if role in self.roles and each != ""}

    def decimal_mark(self, field: Field, cell: Cell) -> str:
        """Empty if it is in doubt. No fight turns on a price, so there "1,200" is taken as it is printed."""
        if self.has_decimal_commas and isinstance(cell, str):
            return ","
        return "." if self.is_in_sheet and not field.in_fights else ""


def read_cell(field: Field, cell: Cell) -> Any:
    """The value that a typed cell gives one field, as a game file would hold it. None is the default."""
    reading = read(field, cell, Context())
    if reading.remark:
        raise TiltyardError(f'{field.name} cannot hold "{reading.remark}". Put that in the note.')
    return reading.value


def write_cell(field: Field, value: Any) -> str:
    """A field's value as the plainest text that `read_cell` turns back into it."""
    if value is None:
        return ""
    if field.kind in ("integer", "number", "fraction", "flag"):
        return text_of(value) if isinstance(value, bool) else str(value)
    if field.kind == "text" and isinstance(value, str):
        return write_text(value)
    plain = nested.plainly(value, " + " if field.table and isinstance(value, dict) else ", ")
    with suppress(TiltyardError):
        back = read_cell(field, plain)
        if repr(back) == repr(value) or (field.kind == "dice" and str(back) == plain):
            return plain if plain.isprintable() and text_of(plain) == plain else escaped(phrases.toml(value))
    return escaped(phrases.toml(value))


def read(field: Field, cell: Cell, context: Context, *, words_after: bool = False) -> Reading:
    """What a cell says of a field, or an error that says how to write it.

    With `words_after`, a figure may be followed by words that are only a remark, as in `3 + Agility`.
    """
    text = checked_text(cell, dates=field.kind == "text")
    if not text:
        return Reading(None)
    if field.kind == "text":
        return Reading(None if DASH.fullmatch(text) else read_text(cell))
    if (literal := unquoted(text)) is not None:
        return Reading(literal)
    if field.table and (name := _row_named(field, text, context)):
        return Reading(name)
    if DASH.fullmatch(text) or (text.lower() in NOTHING and field.kind != "row"):
        return Reading(_nothing(field, text))
    if field.kind in ("list", "table"):
        return Reading(
            nested.read(field, cell.strip() if isinstance(cell, str) else text, context.rows, read_cell)
        )
    if field.kind == "row":
        return Reading(text)
    if len(text) > MOST_FIGURE:
        raise LimitError(f'"{text[:20]}..." is past the limit of {MOST_FIGURE:,} characters for a figure.')
    if field.kind == "flag":
        return Reading(_flag(field, text))
    if field.kind == "choice":
        return Reading(_choice(field, text))
    if (value := dict(field.keywords).get(text.lower())) is not None:
        return Reading(value)  # such as "Melee" for a range of 0
    if DATE.fullmatch(text):
        raise made_a_date(text)
    if field.kind == "dice":
        return _dice(field, text, context)
    mark = context.decimal_mark(field, cell)
    try:
        return _number(field, text, context, mark)
    except TiltyardError:
        if words_after and (found := trailing_notes.after_number(numbers.plain_signs(text), field)):
            return replace(
                _number(field, found[0], context, mark), remark=found[1], caution="words" if found[1] else ""
            )
        raise


def read_entry(field: Field, cell: Cell, context: Context) -> Any:
    """One entry of a field that is a table, from a column of its own."""
    text = checked_text(cell)
    is_nothing = DASH.fullmatch(text) or text.lower() in NOTHING
    if nested.has_parts(field) and (one := nested.of_one_part(field)).kind != "table":
        return {"flag": False, "text": ""}.get(one.kind, 0) if is_nothing else read(one, cell, context).value
    if is_nothing:
        return None
    return read(field, cell, context).value if field.table else nested.entry(field, text, context.rows)


def figure_of(value: Any) -> float | None:
    """A value as one number, by which to compare rows: the average of dice."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    if not isinstance(value, str) or re.fullmatch(r"-?\d{1,15}(?:/[1-9]\d{0,9})?", value):
        return float(Fraction(value))
    found = re.fullmatch(r"(\d{0,4})d(\d{1,4})([-+]\d{1,6})?", str(value).replace(" ", ""))
    return int(found[1] or 1) * (int(found[2]) + 1) / 2 + int(found[3] or 0) if found else None


def leading_figure(text: str) -> float | None:
    """The number with which a text begins, or the average of the dice with which it does."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", numbers.plain_signs(text[:40])).replace(",", ".").lower()
    found = re.match(
        r"\d{0,4}d\d{1,4}|[-+]?(?:\d{1,9}/[1-9]\d{0,8}|\d{1,15}(?:\.\d{1,15})?(?:e[-+]?\d\d?)?)", text
    )
    return None if not found else figure_of(found[0]) if "d" in found[0] else float(Fraction(found[0]))


def choice_in(field: Field, word: str) -> Any:
    """The one choice that a word spells, begins or means: "Slashing", "S" and "cut" are `slash`."""
    said = names.key(word)
    keys = {names.key(str(choice)): choice for choice in field.choices}
    if said in keys:
        return keys[said]
    found = [
        choice
        for key, choice in keys.items()
        if said.isalpha() and (key.startswith(said) or stem(key) == stem(said))
    ]
    return found[0] if len(found) == 1 else None


def stem(word: str) -> str:
    """The form that "slash", "Slashing" and "cut" share."""
    root = re.sub("(?:ing|ed|e|s)$", "", names.key(word))
    return next((min(group) for group in SAME_CHOICE if root in group), root)


def is_physical(kind: str) -> bool:
    """Whether a word is one for blunt, cutting or piercing damage."""
    return any(stem(kind) in group for group in SAME_CHOICE)


def _two_values(text: str) -> TiltyardError:
    return TiltyardError(
        f'"{text[:60]}" holds two values. Keep one, or split the row in two, with a name each.'
    )


def _nothing(field: Field, text: str) -> Any:
    """The value of a dash or "none" in this field. None is its default."""
    if nested.has_parts(field) and nested.of_one_part(field).kind in FIGURES:
        return 0
    if (declared := dict(field.keywords).get("none")) is not None:
        return declared
    if field.kind == "choice":
        return names.match("none", map(str, field.choices))
    if field.default is None and not field.required:
        return None
    if field.kind in ("integer", "number", "fraction"):
        if (field.least or 0) > 0:
            return None
        if field.default not in (None, 0, 1):
            raise TiltyardError(f'"{text}" could mean 0 or the usual {field.default}. Write the number.')
        return 0
    return {"flag": False, "dice": 0, "list": [], "table": {}}.get(field.kind)


def _flag(field: Field, text: str) -> bool:
    said = names.key(re.sub(r"^([01])[.,]0+$", r"\1", text.rstrip("\ufe0f")))
    if re.match(r"-\d", text) or said not in {*YES, *NO, names.key(field.name)}:
        raise TiltyardError(f'"{text[:60]}" is neither yes nor no. Write yes, no, x or a dash.')
    return said not in NO


def _choice(field: Field, text: str) -> Any:
    found = choice_in(field, re.sub(r"(?i)(?<=\w) (?:weapon|armou?r)s?$|(?<=\d)\+$", "", text))
    if found is None or (not isinstance(found, str) and re.search(r"[-./,]", text) and text != str(found)):
        raise TiltyardError(names.unknown(text, map(str, field.choices), field.name))
    return found


def _number(field: Field, text: str, context: Context, decimal_mark: str) -> Reading:
    signs = numbers.plain_signs(text)
    if (pair := re.fullmatch(r"(\d{1,6}) ?\+ ?/ ?(\d{1,6}) ?\+-*", signs)) and (
        second := second_field(field, context.fields)
    ):
        return Reading(int(pair[1]), {second: int(pair[2])})
    try:
        number, unit = numbers.read(field, text, decimal_mark=decimal_mark)
    except TiltyardError:
        if noted := trailing_notes.split(signs, field, context.fields):
            return replace(_number(field, noted[0], context, decimal_mark), remark=noted[1])
        if TWO.search(signs) and not re.match(r"[\d ]+/\d+ ?[a-z]", signs):
            raise _two_values(text) from None
        raise
    if field.kind == "integer" and "/" in signs:
        raise _two_values(text)
    if abs(number) > 10**15:
        if field.kind != "number" or abs(number) > sys.float_info.max:
            raise TiltyardError(f'"{text}" is too large.')
        return Reading(float(number), unit=unit)
    nearest = number.limit_denominator(1000)  # a spreadsheet holds 1/3 as 0.333333333333333
    if field.kind != "number" and math.isclose(nearest, number, rel_tol=5e-9):
        number = nearest
    if number.denominator == 1:
        return Reading(int(number), unit=unit)
    if field.kind == "integer":
        raise TiltyardError(f'"{text}" is not a whole number. Round it.')
    is_exact = field.kind == "fraction" and ("/" in signs or Fraction(str(float(number))) != number)
    return Reading(str(number) if is_exact else float(number), unit=unit)


def second_field(field: Field, fields: Mapping[str, Field]) -> str | None:
    """The field for the 5 of `6+/5+`: the one optional variant of the first, as `save_far` of `save`."""
    found = [
        name
        for name, each in fields.items()
        if name.startswith(f"{field.name}_") and each.kind == field.kind and each.default is None
    ]
    return found[0] if len(found) == 1 else None


def _dice(field: Field, text: str, context: Context) -> Reading:
    signs = re.sub(r" ?-{2,}$", "", numbers.plain_signs(str(numbers.without_point(text))))
    if not re.search(r"\d|\b[dw][f%]", signs, re.IGNORECASE):
        raise TiltyardError(f'"{text[:60]}" is neither dice nor a number. Write one, or a dash for none.')
    if RANGE.match(signs):  # dice notation would take 1-4/1-4 for a sum
        raise TiltyardError(
            f'"{text[:60]}" is a range between two values. Write the dice that roll it, as 2d4 for 2-8.'
        )
    if TWO_DICE.search(signs):
        raise _two_values(text)
    try:
        return Reading(_notation(signs))
    except TiltyardError:
        noted = trailing_notes.split(signs, field, context.fields)
        if noted and re.search(r"\d", noted[1]):
            return Reading(_notation(noted[0]), remark=noted[1])
        worded = re.fullmatch(r"(.*\d),? ?[ (]([^\W\d][^\d()+*/]*)\)?", signs)
        word = re.sub(r"(?i) (?:damage|dmg)$", "", worded[2]) if worded else ""
        if not worded or (trailing_notes.CHANGES_DICE.search(word) and word.lower() not in ("damage", "dmg")):
            raise
    notation = _notation(worded[1])
    meant = {}
    for name, other in context.fields.items():
        if other.kind == "text" and f"{field.name} type" in other.also:
            meant[name] = word.lower()
        elif not other.is_class and (choice := choice_in(other, word)) is not None:
            meant[name] = choice
    if len(meant) == 1:
        return Reading(notation, meant)
    return Reading(notation, remark=word, caution="unread word")


def _notation(text: str) -> int | str:
    """Dice in our spelling. A long formula stays as typed, so the game's check finds it already parsed."""
    spelled = str(dice.parse(text))
    return text if len(text) > MOST_RESPELLED else int(spelled) if spelled.isdigit() else spelled


def _row_named(field: Field, text: str, context: Context) -> str | None:
    if field.kind == "list" or DASH.fullmatch(text) or text.startswith(("[", "{")):
        return None
    return context.rows.get(field.table or "", {}).get(names.key(text))
