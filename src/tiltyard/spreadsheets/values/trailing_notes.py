"""Words that follow a figure in its cell, as in `5d Wounds On -1`, and when they are only a note."""

import re
from collections.abc import Mapping

from tiltyard import names
from tiltyard.rules.schema import Field

CHANGES_DICE = re.compile(
    r"^(?:or|to|and|x|less|each|str|strength)\b|\b(?:plus|minus|times|per|twice|doubled?|tripled?|half|halved|dice|die"
    r"|damage|dmg|keep\w*|highest|lowest|explod\w*|re-?roll\w*)\b",
    re.IGNORECASE,
)
AFTER_DICE = re.compile(
    r"(.*?(?:\d|\d[dw]|\d dice))(?:[,;:.]? +| ?(?=\())(\(?(?:[-+]\d+ to |[^\W\d]{3}).*)", re.IGNORECASE
)
AFTER_NUMBER = re.compile(r"([-+]?\d+\+?) ?((?:(?:[-+]|plus|minus) ?[^\W\d]{2}|[(\[,;*\u2020]).*)")
BOTH_WAYS = re.compile(r"(-?\d+) ?\[(\d+)\]")  # a descending armor class, and then the ascending one


def after_number(text: str, own: Field) -> tuple[str, str] | None:
    """The number and the words after it, as in `3 + Agility` or `15 (shield)`."""
    if own.descends_from and (found := BOTH_WAYS.fullmatch(text)):
        return found[2], ""
    number, _, word = text.partition(" ")
    if names.match(word, (own.name, *own.also)):
        return number, ""
    found = AFTER_NUMBER.fullmatch(text)
    if not found or not re.search(r"[^\W\d]{2}|^[*\u2020]+$", found[2]) or re.match(r",\d|\*\s*\w", found[2]):
        return None
    return found[1], f"{names.words(own.name).capitalize()}: {text}"


def split(text: str, own: Field, fields: Mapping[str, Field]) -> tuple[str, str] | None:
    """The dice and the note after them, unless the rest could change the dice or be a second figure."""
    found = AFTER_DICE.fullmatch(text)
    if not found or not re.search(r"\d ?[dw]|[dw]\d", found[1], re.IGNORECASE):
        return None
    note = re.sub(r"^\(([^()]*)\)$", r"\1", found[2])
    others = "|".join(re.escape(names.words(name)) for name in fields if name != own.name) or "(?!)"
    # A number is safe only where it says what it is added to.
    rest = re.sub(rf"(?i)\b({others}):? [-+]\d+\b|(?<!\w)[-+]\d+ (?=to [^\W\d])", r"\1 note ", note)
    if re.search(r"[\d+*]|(?<!\w)-\w", rest) or CHANGES_DICE.search(rest):
        return None
    return found[1], note
