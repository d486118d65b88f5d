"""Whole-number steps of a field's value, for numbers, flags and dice alike."""

import re
from fractions import Fraction
from typing import Any

from tiltyard import dice
from tiltyard.errors import TiltyardError
from tiltyard.rules import schema

NUMBERS = ("integer", "number", "fraction", "dice")


def can_step(value: Any) -> bool:
    return isinstance(value, dice.Dice | int | float | Fraction) and not isinstance(value, bool)


def stepped(value: Any, by: int) -> Any:
    """A value some steps higher, as a game file would write it. Dice step by their bonus: 1d6 to 1d6+1."""
    if isinstance(value, dice.Dice):
        base, bonus = split(value)
        return f"{base}{bonus + by:+}" if base and bonus + by else base or bonus + by
    if not can_step(value):
        raise TiltyardError(f"only a number or dice can go up or down, not {schema.plain(value)!r}.")
    total = value + by
    return int(total) if total == int(total) else schema.plain(total)


def split(value: dice.Dice) -> tuple[str, int]:
    """Dice as what is rolled, and the bonus."""
    text = value.text.replace(" ", "")
    if re.fullmatch(r"-?\d+", text):
        return "", int(text)
    found = re.fullmatch(r"([\w!+-]*[\w!])([+-]\d+)", text)
    if found:
        return found[1], int(found[2])
    return (text if re.fullmatch(r"[\w!+-]+", text) else f"({value.text})"), 0
