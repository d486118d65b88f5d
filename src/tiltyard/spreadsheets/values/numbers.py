"""Numbers as designers write them: `+1`, `6+`, `5d`, `0,5`, `1/3 stone`, `24"`."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

from tiltyard.errors import TiltyardError
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.formats.worksheet import Cell

UNITS = {
    "stones": "stone st",
    "pounds": "pound lb lbs",
    "kilograms": "kilogram kilo kilos kg",
    "ounces": "ounce oz",
    "yards": "yard yd yds",
    "feet": "foot ft '",
    "inches": "inch in \" '' \u201d \u2032\u2032",
    "meters": "meter metre metres m",
    "centimeters": "cm",
    "millimeters": "millimetres mm",
    "joules": "joule j",
    "platinum": "pp",
    "gold": "gp",
    "electrum": "ep",
    "silver": "sp",
    "copper": "cp",
    "points": "point pt pts",
    "dollars": "$",
    "euros": "\u20ac",
    "sterling": "\u00a3",
}
COINS = {"copper": 1, "silver": 10, "electrum": 50, "gold": 100, "platinum": 1000}  # as d20 games rate them
UNIT_OF = {spelling: unit for unit, spellings in UNITS.items() for spelling in [unit, *spellings.split()]}
NUMBER = re.compile(
    r"(?P<before>[x\u00d7$\u20ac\u00a3]?) ?(?P<sign>[-+]?) ?"
    r"(?:(?:(?P<whole>\d{1,9}) )?(?P<over>\d{1,9}) ?/ ?(?P<under>\d{1,9})"
    r"|(?P<digits>[.,]?\d(?:[\d.,]|[ '](?=\d{3}(?!\d))){0,24}(?:e[-+]?\d{1,3})?)) ?(?P<after>.*)",
    re.ASCII,
)
GROUPED = re.compile(r"[1-9]\d{0,2}([., '])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


def plain_signs(text: str) -> str:
    """Without the dashes, fractions and wide digits that autocorrect leaves."""
    text = re.sub(r"(?<=\d)(?=[\u00bc-\u00be\u2150-\u215e])", " ", text)
    if re.search("[\u00b2\u00b3\u00b9\u2070-\u2079]", text):  # a footnote's mark is no digit
        return text
    text = unicodedata.normalize("NFKC", text).replace("\u2044", "/")
    return re.sub("[\u2010-\u2015\u2212]", "-", re.sub("(?<=[\\d+])[\u2013\u2014]+-*$", "--", text))


def without_point(cell: Cell) -> Cell:
    """A whole number that was saved as "10.0", as "10"."""
    return re.sub(r"^(\s*[-+]?\d+)[.,]00?\s*$", r"\1", cell) if isinstance(cell, str) else cell


def read(field: Field, text: str, *, decimal_mark: str = "") -> tuple[Fraction, str]:
    """The number in a cell, and its unit if it has one. Among decimal commas, 1.500 may be 1500."""
    found = NUMBER.fullmatch(plain_signs(text).lower())
    if not found or int(found["under"] or 1) == 0:
        raise _not_a_number(field, text)
    if found["over"]:
        number = int(found["whole"] or 0) + Fraction(int(found["over"]), int(found["under"]))
    else:
        number = _decimal(found["digits"], field, text, decimal_mark)
    after = re.sub(r" ?-{2,}$", "", found["after"])  # dashes that pad a column
    unit = UNIT_OF.get(after.rstrip(".") or found["before"], "")
    _check_form(field, text, found["sign"], "x" in (after, found["before"].replace("\u00d7", "x")))
    if after == "%" and field.kind != "integer":
        number /= 100
    elif after == "+" and re.search(r"\badded\b", field.about, re.IGNORECASE):
        raise TiltyardError(
            f'"{text}" is a number to roll, but {field.name} is a modifier, such as -1 or +1.'
        )
    elif unit:
        check_unit(field, unit)
    elif after not in ("", "+", "x") and not _counts_dice(field, after, text):
        raise _not_a_number(field, text)
    return -number if found["sign"] == "-" else number, unit


def _check_form(field: Field, text: str, sign: str, is_multiplier: bool) -> None:
    """Refuse `+1` or `x2` for a whole figure such as a weapon's Strength, since it builds on some other."""
    multiplies = re.search(r"multipl|times", f"{field.name} {field.about}", re.IGNORECASE)
    if (
        field.usual
        and not multiplies
        and (is_multiplier or (sign == "+" and field.usual[0] == 1 and field.default))
    ):
        raise TiltyardError(
            f'"{text}" changes some other figure, but {field.name} is a whole one. Write that.'
        )


def unit_of(field: Field) -> str:
    """The unit that a field's description names, if any."""
    return _unit_in(field.about)


def check_unit(field: Field, unit: str) -> None:
    own = unit_of(field)
    if not own and field.usual and field.kind == "integer" and unit != "points":
        raise TiltyardError(f"{field.name} is a plain number, not one of {unit}.")
    if own and own != unit:
        raise TiltyardError(f"{field.name} is counted in {own}, not {unit}. Convert it to {own}.")


@lru_cache(maxsize=1024)
def _unit_in(about: str) -> str:
    words = re.findall(r"[a-z]{2,}", about.lower())
    return next((UNIT_OF[word] for word in words if word in UNITS or word in ("mm", "cm", "kg")), "")


def _decimal(digits: str, field: Field, text: str, decimal_mark: str) -> Fraction:
    if grouped := GROUPED.fullmatch(digits):
        mark = grouped[1]
        is_thousands = mark == "," and decimal_mark == "."
        if mark in " '" or is_thousands or len(re.findall("[.,]", digits)) > 1:
            digits = digits.replace(mark, "")
        elif mark == "," or decimal_mark == ",":
            whole, part = digits.replace(mark, ""), f"{float(digits.replace(',', '.')):g}"
            part += "0" if len(part) == len(digits) else ""
            raise TiltyardError(f'"{text}" could be {whole} or {part}. Write one of those.')
    try:
        return Fraction(digits.replace(",", "."))
    except ValueError:
        raise _not_a_number(field, text) from None


def _counts_dice(field: Field, after: str, text: str) -> bool:
    """Whether `5d` or `5d10` is a fair way to write this field's 5."""
    found = re.fullmatch(r"[dw](\d*)|dice|die", after)
    said = f"{field.name} {field.about} {' '.join(field.also)}".lower()
    sizes = re.findall(r"\bd(\d+)s?\b", said)
    if not found or not re.search(r"dice|\bdie\b|\bd\d+s\b", said):
        return False
    if found[1] and sizes and found[1] not in sizes:
        raise TiltyardError(f'"{text}" has the wrong dice: {field.name} counts d{sizes[0]}s.')
    return True


def _not_a_number(field: Field, text: str) -> TiltyardError:
    kind = "a whole number" if field.kind == "integer" else "a number"
    return TiltyardError(
        f'"{text[:60]}" is not {kind}. Write one figure, and put any remark in a notes column.'
    )
