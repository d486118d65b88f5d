"""A cell's text: refused if it is an error or a date, and quoted if it would not read back."""

import re
import tomllib
import unicodedata
from contextlib import suppress

from tiltyard.errors import LimitError, TiltyardError
from tiltyard.games import phrases
from tiltyard.spreadsheets.formats.worksheet import UNSAVED, Cell, Moment, text_of

MOST_CHARACTERS = 32_767  # Excel's own limit
DASH = re.compile(r"[-\u2010-\u2015\u2212]+")
ERROR = re.compile(r"#(?:[A-Z/0_]{3,14}[!?]|N/A|NV|#{2,})|Err:\d{3}")
XML_ESCAPE = re.compile(r"_(?=x[0-9a-fA-F]{4}_)")


def checked_text(cell: Cell, *, dates: bool = False) -> str:
    """A cell's text, unless it is an error, an unsaved formula or an unwanted date."""
    text = text_of(cell)
    if isinstance(cell, Moment) and not dates:
        raise made_a_date(text)
    if len(text) > MOST_CHARACTERS:
        raise LimitError(f'"{text[:20]}..." is past the limit of {MOST_CHARACTERS:,} characters in a cell.')
    if text == UNSAVED:
        raise TiltyardError(
            "this formula has no saved value. Open the file in a spreadsheet and save it again."
        )
    if ERROR.fullmatch(text):
        raise TiltyardError(
            f"{text} is a spreadsheet's error, not a value. Mend its formula, or type the value."
        )
    return re.sub(r"^'(?=[-+=@])", "", text)  # the mark that keeps a formula inert


def read_text(cell: Cell) -> str:
    """Text without stray spaces, or exactly as quoted if it needs the quotes."""
    text = checked_text(cell, dates=True)
    inner = unquoted(text)
    if inner is not None and write_text(inner) != inner:
        return inner
    return text


def write_text(text: str) -> str:
    """Text as it stands if it would read back so, and otherwise in quotes with escapes."""
    with suppress(TiltyardError):
        if text and text.isprintable() and not DASH.fullmatch(text) and read_text(text) == text:
            return text if not XML_ESCAPE.search(text) else escaped(phrases.toml(text))
    return escaped(phrases.toml(text))


def escaped(toml: str) -> str:
    """TOML that neither the tidying of spaces nor a workbook's own escapes can alter."""
    if not unicodedata.is_normalized("NFC", toml):
        toml = "".join(each if each.isascii() else phrases.escaped(each) for each in toml)
    return XML_ESCAPE.sub(r"\\u005f", re.sub(r"(?<= ) ", r"\\u0020", toml))


def unquoted(text: str) -> str | None:
    if len(text) > 1 and text[0] == text[-1] == '"':
        with suppress(ValueError):
            (inner,) = tomllib.loads(f"text = {text}").values()
            return str(inner)
    return None


def made_a_date(text: str) -> TiltyardError:
    return TiltyardError(
        f"this is a date or a time, {text[:30]}. Spreadsheets make one of a figure such as 1/3. "
        "Type it again after an apostrophe, as in '1/3."
    )
