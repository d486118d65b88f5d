"""Cells that games print in a form of their own: criticals, saves, hit points and damage."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace

from tiltyard.errors import TiltyardError
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.formats.worksheet import Cell, text_of
from tiltyard.spreadsheets.values import attacks, cells, prose
from tiltyard.spreadsheets.values.cells import Context, Reading

ROLES = {
    "to hit": ["to hit", "attack bonus"],
    "damage": ["damage"],
    "damage type": ["damage type"],
    "extra damage": ["extra damage"],
    "extra kind": ["extra kind"],
    "attacks": ["attacks"],
    "actions": ["actions"],
    "ranged": ["ranged"],
    "hit points": ["hit points"],
    "critical range": ["critical range", "crit range", "critical on", "crit on", "critical", "crit"],
    "critical multiplier": ["critical multiplier", "crit multiplier", "multiplier"],
    "save": ["save"],
    "invulnerable save": ["invulnerable save"],
    "feel no pain": ["feel no pain"],
}
"""What these forms can say, and the headings by which any system's field for it is found."""
DICE = r"\d{0,3}d\d{1,3}(?: ?[-+] ?\d{1,4}(?:d\d{1,3})?){0,3}"
CRITICAL = re.compile(
    r"(?:(?P<low>\d\d?)(?: ?- ?(?P<high>\d\d?))?(?![.\d]|x\)?$))?[ /,]*"
    r"(?:\(?(?P<times>[x*] ?\d(?:\.\d)?|\d(?:\.\d)? ?x)\)?)?"
)
AVERAGE_AND_DICE = [
    re.compile(rf"(?P<average>\d{{1,6}})(?: hp)? ?\((?P<dice>{DICE})(?P<inside>[^()]*)\)(?P<rest>.*)"),
    re.compile(rf"(?P<dice>{DICE})(?P<inside>[^()]*?) ?\((?P<average>\d{{1,6}})(?: ?hp)?\)(?P<rest>.*)"),
]
HIT_DICE_AND_POINTS = re.compile(r"[\d/+* -]{1,12}\((\d{1,6}) ?hp\)")  # 4+1 (19hp)
OTHER_DICE = re.compile(rf"(?P<dice>{DICE})(?P<kind> [a-z]+)? ?\({DICE}(?: [a-z -]+)?\)(?P<rest>[a-z ]*)")
SAVES = {"+": "save", "++": "invulnerable save", "+++": "feel no pain"}
SAVE = r"(\d)(\+{1,3})"
SCORE_AND_MODIFIER = re.compile(r"\d\d? ?\(([-+]\d\d?)\)")
COUNT_AND_NAME = re.compile(r"(\d\d?) (?:x )?(?!or |per )[a-z]+")  # 2 claws


def read(field: Field, cell: Cell, context: Context) -> Reading:
    """A cell in one of these forms, if its field has one; or else as any cell is read."""
    text = _plain(text_of(cell)[: cells.MOST_FIGURE + 1]) if field.kind in cells.FIGURES else ""
    roles = {role for role, name in context.roles.items() if name == field.name}
    if (
        text
        and roles & {"critical range", "critical multiplier"}
        and (found := _critical(field, text, context))
    ):
        return found
    if roles & set(SAVES.values()) and (found := _saves(field, text, context)):
        return found
    if "damage" in roles and field.kind == "dice" and (found := _two_kinds(field, text, context)):
        return found
    if field.usual and field.usual[0] < 0 and (both := SCORE_AND_MODIFIER.fullmatch(text)):
        return Reading(int(both[1]))
    if "attacks" in roles and (counted := COUNT_AND_NAME.fullmatch(text)):
        return Reading(int(counted[1]), remark=text, caution="words")
    try:
        return cells.read(field, cell, context, words_after=not (roles and has_dice(text)))
    except TiltyardError:
        if "hit points" in roles and (found := hit_points(text)):
            return found
        if "damage" in roles and (found := _damage(field, text, context)):
            return found
        if "damage" in roles and field.kind == "dice" and (other := OTHER_DICE.fullmatch(text)):
            first = cells.read(field, other["dice"] + (other["kind"] or "") + other["rest"], context)
            return replace(first, remark=text_of(cell), caution="other dice")
        raise


def has_dice(cell: Cell) -> bool:
    return bool(re.search(r"(?<![a-z])\d*d\d", text_of(cell), re.IGNORECASE))


def _plain(text: str) -> str:
    return prose.plain(text).lower()


def _critical(field: Field, text: str, context: Context) -> Reading | None:
    """`18-20/x2` is a range and a multiplier. `x3` is only ever a multiplier."""
    found = CRITICAL.fullmatch(text)
    if not found or not (found["high"] or found["times"]):
        return None
    # A roll-under game's 1-5 is critical on 5 or better, as 18-20 is on 18 or better.
    mark = found["high"] if found["low"] == "1" and found["high"] else found["low"]
    said = {"critical range": mark, "critical multiplier": (found["times"] or "").strip("x* ")}
    values = {role: float(each) if "." in each else int(each) for role, each in said.items() if each}
    return _shared(field, text, values, context)


def _saves(field: Field, text: str, context: Context) -> Reading | None:
    """`4+/5++` is an armor save and an invulnerable one. A third plus marks a roll to ignore wounds."""
    if "++" not in text or not re.fullmatch(rf"(?:- ?/ ?)?{SAVE}(?:[ /,(]+{SAVE}\)?){{0,2}}", text):
        return None
    found = re.findall(SAVE, text)
    said = {SAVES[marks]: int(face) for face, marks in found}
    return _shared(field, text, said, context) if len(said) == len(found) else None


def _shared(field: Field, text: str, said: Mapping[str, float], context: Context) -> Reading:
    """A cell that gives a figure for each of several roles. One that no field plays joins the note."""
    values = context.by_role(said)
    remark = text if len(values) < len(said) else ""
    return Reading(values.pop(field.name, None), values, remark=remark, caution="words" if remark else "")


def _average_and_dice(text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(text) for pattern in AVERAGE_AND_DICE)), None)


def hit_points(text: str) -> Reading | None:
    """`11 (2d8+2)` and `2d8+2 (11 hp)` are 11, and so are `2+2 (11hp)` and `2d8+2` alone."""
    text = _plain(text)
    if found := _average_and_dice(text):
        rest = found["rest"].strip(" ,;.")
        return Reading(int(found["average"]), remark=rest, caution="words" if rest else "")
    if found := HIT_DICE_AND_POINTS.fullmatch(text):
        return Reading(int(found[1]))
    if re.fullmatch(DICE, text) and (average := cells.figure_of(text)) is not None:
        return Reading(max(1, math.floor(average)), caution="hit dice")
    return None


def _damage(field: Field, text: str, context: Context) -> Reading | None:
    """`5 (1d6+2) slashing` is its dice, if 5 is their average and so not a second figure."""
    found = _average_and_dice(text)
    if (
        not found
        or found["inside"]
        or abs((cells.figure_of(found["dice"]) or 0) - int(found["average"])) >= 1
    ):
        return None
    return cells.read(field, found["dice"] + found["rest"].rstrip("."), context)


def _two_kinds(field: Field, text: str, context: Context) -> Reading | None:
    """`1d8 slashing plus 1d6 fire` is damage and extra damage."""
    found = attacks.DAMAGE.match(text) if re.search("[a-z]{3}", text) else None
    damage, end = attacks.damage_at(text, found) if found else ((), 0)
    if len(damage) < 2 or text[end:].strip(" ."):
        return None
    values = attacks.damage_values(damage, context)
    return Reading(values.pop(field.name), values)
