"""Cells that games print in a form of their own: criticals, saves, hit points and a monster's attack line."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tiltyard import dice
from tiltyard.errors import TiltyardError
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.formats.worksheet import Cell, text_of
from tiltyard.spreadsheets.values import cells, numbers
from tiltyard.spreadsheets.values.cells import Context, Reading

ROLES = {
    "to hit": ["to hit", "attack bonus"],
    "damage": ["damage"],
    "damage type": ["damage type"],
    "attacks": ["attacks"],
    "ranged": ["ranged"],
    "hit points": ["hit points"],
    "critical range": ["critical range", "crit range", "critical on", "crit on", "critical", "crit"],
    "critical multiplier": ["critical multiplier", "crit multiplier", "multiplier"],
    "save": ["save"],
    "invulnerable save": ["invulnerable save"],
    "feel no pain": ["feel no pain"],
}
"""What these forms can say, and the headings by which any system's field for it is found."""
MOST_SEARCHED = 5_000
COUNTS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8}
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
SENTENCE = re.compile(  # Melee Weapon Attack: +4 to hit, reach 5 ft. Hit: 5 (1d6 + 2) slashing damage.
    r"(?:(?P<reach>melee or ranged|melee|ranged)[a-z ]{0,20}: ?)?"
    r"(?P<bonus>[-+] ?\d\d?)(?(reach)| to hit)[^:|]{0,200}?\bhit: ?"
    rf"(?:\d+ ?\((?P<dice>{DICE})\)|(?P<bare>{DICE}|\d+))(?: (?!damage)(?P<kind>[a-z]+))?(?: damage)?"
    rf"(?:,? plus \d+ ?\((?P<more>{DICE})\) [a-z]+ damage(?! if| on))?"
)
SHORT = re.compile(  # 2 claws +5 melee (1d6+3)
    r"(?:(?<![-+/\d])(?P<count>\d\d?) (?:x )?[a-z][a-z ]{0,30})?(?P<bonus>[-+]\d\d?)(?:/[-+]\d\d?){0,5}"
    rf"(?: to hit)?(?: (?P<reach>melee|ranged)(?: touch)?)?(?: \(|, )(?P<dice>{DICE})"
)
SIGNED = re.compile(r"[-+\u2013\u2212] ?\d")
MULTIATTACK = re.compile(rf"\bmultiattack\b[^|]{{0,80}}?\bmakes? ({'|'.join(COUNTS)})\b")


def read(field: Field, cell: Cell, context: Context) -> Reading:
    """A cell in one of these forms, if its field has one; or else as any cell is read."""
    text = _plain(text_of(cell)) if field.kind in cells.FIGURES else ""
    roles = {role for role, name in context.roles.items() if name == field.name}
    if (
        text
        and roles & {"critical range", "critical multiplier"}
        and (found := _critical(field, text, context))
    ):
        return found
    if roles & set(SAVES.values()) and (found := _saves(field, text, context)):
        return found
    try:
        return cells.read(field, cell, context, words_after=not (roles and has_dice(text)))
    except TiltyardError:
        if "hit points" in roles and (found := hit_points(text)):
            return found
        if "damage" in roles and (found := _damage(field, text, context)):
            return found
        if "damage" in roles and field.kind == "dice" and (other := OTHER_DICE.fullmatch(text)):
            first = cells.read(field, other["dice"] + (other["kind"] or "") + other["rest"], context)
            return replace(first, remark=text_of(cell), doubt="other dice")
        if roles and field.name in (line := attack_line(text, context)):
            return Reading(line[field.name], implied=line, remark=text_of(cell), doubt="attack line")
        raise


def has_dice(cell: Cell) -> bool:
    return bool(re.search(r"(?<![a-z])\d*d\d", text_of(cell), re.IGNORECASE))


def _plain(text: str) -> str:
    """In lower case and plain signs, without the marks of HTML or Markdown."""
    text = re.sub(r"</?\w{1,9}>|\*{1,3}(?!\d)|(?<!\w)_+|_+(?!\w)", "", text[:MOST_SEARCHED])
    return numbers.plain_signs(text).lower().replace("\u00d7", "x")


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
    values = {context.roles[role]: each for role, each in said.items() if role in context.roles}
    if len(values) < len(said):
        return Reading(values.pop(field.name, None), values, remark=text, doubt="words")
    return Reading(values.pop(field.name, None), values)


def _average_and_dice(text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(text) for pattern in AVERAGE_AND_DICE)), None)


def hit_points(text: str) -> Reading | None:
    """`11 (2d8+2)` and `2d8+2 (11 hp)` are 11, and so are `2+2 (11hp)` and `2d8+2` alone."""
    text = _plain(text)
    if found := _average_and_dice(text):
        rest = found["rest"].strip(" ,;.")
        return Reading(int(found["average"]), remark=rest, doubt="words" if rest else "")
    if found := HIT_DICE_AND_POINTS.fullmatch(text):
        return Reading(int(found[1]))
    if re.fullmatch(DICE, text) and (average := cells.figure_of(text)) is not None:
        return Reading(max(1, math.floor(average)), doubt="hit dice")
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


def attack_line(text: str, context: Context) -> dict[str, Any]:
    """The fields that a monster's first attack gives, melee before ranged. Empty if the text holds none."""
    damage, to_hit = (context.fields.get(context.roles.get(role, "")) for role in ("damage", "to hit"))
    if (
        not damage
        or not to_hit
        or damage.kind != "dice"
        or to_hit.least is not None
        or not SIGNED.search(text)
    ):
        return {}
    text = _plain(text)
    attacks = [each.groupdict() for each in SENTENCE.finditer(text)]
    attacks = attacks or [each.groupdict() for each in SHORT.finditer(text)]
    if not attacks:
        return {}
    attack = min(attacks, key=lambda each: each["reach"] == "ranged")
    several = MULTIATTACK.search(text)
    rolled = "+".join(filter(None, [attack["dice"], attack.get("bare"), attack.get("more")]))
    said = {
        "to hit": int(attack["bonus"].replace(" ", "")),
        "damage": str(dice.parse(rolled)),
        "damage type": attack.get("kind"),
        "attacks": COUNTS[several[1]] if several else int(attack.get("count") or 1),
        "ranged": attack["reach"] == "ranged" or None,
    }
    return {
        context.roles[role]: each for role, each in said.items() if role in context.roles and each is not None
    }
