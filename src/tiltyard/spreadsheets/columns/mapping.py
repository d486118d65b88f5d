"""The fields that the designer chose for columns, as in `Stops=soak`, `C=damage` or `AC=defense-10`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.spreadsheets.formats.worksheet import letter, text_of
from tiltyard.spreadsheets.layout.blocks import FIGURE, Block, with_name_column
from tiltyard.spreadsheets.layout.headings import (
    DICE_PARTS,
    IGNORE,
    NAME,
    NOTE,
    SCORE,
    Column,
    Headings,
    Match,
    words,
)

LETTER = re.compile(
    r"(?:(?P<table>\w+(?= column)|weapons|armor|fighters) )?(?P<said>column )?(?P<letter>[a-z]{1,2})", re.I
)
LESS = re.compile(r"(?P<field>.+?) ?(?P<shift>[-+] ?\d{1,6})")
FROM = re.compile(r"(?P<shift>\d{1,6}) ?- ?(?P<field>.+)")


def target_of(text: str, headings: Headings) -> Column | None:
    """A field, a part such as `damage.sides`, or a conversion such as `19-defense` or `damage-strength`."""
    if field := _field(text, headings):
        return Column("", field, Match.CHOSEN)
    for pattern, sign in (LESS, 1), (FROM, -1):
        found = pattern.fullmatch(text.strip())
        field = _field(found["field"], headings) if found else None
        if found and (own := headings.fields.get(field or "")) and own.kind in ("integer", "number"):
            return Column("", field, Match.CHOSEN, sign=sign, shift=int(found["shift"].replace(" ", "")))
    total, _, included = (_field(each, headings) or "" if each else "" for each in text.partition("-"))
    if (
        total in headings.fields
        and included in headings.fields
        and headings.fields[included].kind == "integer"
    ):
        return (
            Column("", total, Match.CHOSEN, less=included)
            if headings.fields[total].kind in ("integer", "dice")
            else None
        )
    name, _, part = text.strip().lower().partition(".")
    whole = headings.fields.get(_field(name, headings) or "")
    parts = {
        "dice": DICE_PARTS,
        "integer": [SCORE],
        "table": [part],
        "list": [part] if part.isdigit() else [],
    }.get(whole.kind if whole else "", ())
    if whole and part and part in parts:
        return Column("", whole.name, Match.CHOSEN, part=part)
    return None


def _field(text: str, headings: Headings) -> str | None:
    targets = [NAME, IGNORE, *headings.fields]
    return names.match(text, targets) or next((each for each in targets if words(each) == words(text)), None)


def check_targets(columns: Mapping[str, str], tables: Sequence[Headings]) -> None:
    for key, target in columns.items():
        if not any(target_of(target, each) for each in tables):
            known = [NAME, *(field for each in tables for field in each.fields), IGNORE]
            raise TiltyardError(f'for the column "{key}", {names.unknown(target, known, "field")}')


def by_heading(columns: Mapping[str, str], headings: Headings) -> dict[str, str]:
    """The field for each chosen heading, by which a header of the designer's own words is recognized."""
    targets = {names.key(key): target_of(target, headings) for key, target in columns.items()}
    return {key: target.field for key, target in targets.items() if target and target.field}


def has_letters(columns: Mapping[str, str]) -> bool:
    return any(map(LETTER.fullmatch, columns))


def is_a_row(block: Block, columns: Mapping[str, str]) -> bool:
    """Whether a supposed header has a figure in a column that was chosen by its letter."""
    chosen = {x for key in columns if LETTER.fullmatch(key) for x in places(key, block)}
    return any(FIGURE.fullmatch(text_of(block.header.cells.get(x, ""))) for x in chosen)


def places(key: str, block: Block, *, prefer_letter: bool = False) -> list[int]:
    """The columns that a heading or a letter names. A wargame's A or D is a heading before it is a letter."""
    found = LETTER.fullmatch(key.strip())
    is_here = found and (found["table"] or block.table).lower() == block.table
    lettered = [x for x in block.used if found and is_here and letter(x) == found["letter"].upper()]
    headed = [x for x, cell in block.header.cells.items() if names.key(text_of(cell)) == names.key(key)]
    return (lettered or headed) if prefer_letter else (headed or lettered)


def chosen_in(block: Block, columns: Mapping[str, str], headings: Headings) -> dict[int, Column]:
    """The block's columns that the designer chose. If one bare letter is no heading, none of them is."""
    headed = {names.key(text_of(cell)) for cell in block.header.cells.values()}
    are_letters = any(len(key) == 1 and names.key(key) not in headed for key in columns)
    return {
        x: replace(target, heading=text_of(block.header.cells.get(x, "")))
        for key, text in columns.items()
        if (target := target_of(text, headings))
        for x in places(key, block, prefer_letter=are_letters and len(key) == 1)
    }


def apply(block: Block, now: Mapping[str, str], remembered: Mapping[str, str], headings: Headings) -> None:
    """Give a block's columns their chosen fields, and the rest their headings' proposals."""
    chosen = chosen_in(block, now, headings)
    taken = {(column.field, column.part) for column in chosen.values() if column.field not in (NOTE, IGNORE)}
    earlier = chosen_in(block, remembered, headings)
    chosen = {x: each for x, each in earlier.items() if (each.field, each.part) not in taken} | chosen
    if chosen:
        columns = {x: Column("", None) for x in block.used if x < min(block.header.cells, default=x + 1)}
        columns |= {x: headings.proposed(text_of(cell)) for x, cell in block.header.cells.items()}
        block.columns = with_name_column(columns | chosen) or dict(sorted((columns | chosen).items()))
