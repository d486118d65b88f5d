"""Whole-number steps of a field's value, for numbers, flags and dice alike."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from tiltyard import dice
from tiltyard.errors import RuleError, TiltyardError
from tiltyard.rules import schema

NUMBERS = ("integer", "number", "fraction", "dice")

T = TypeVar("T")
R = TypeVar("R")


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


def where_playable(measure: Callable[[list[T]], Sequence[R]], tried: list[T]) -> list[R | None]:
    """What `measure` gives for each variant, or None where a step broke the rules, as a die of 0 sides does.

    The designer never chose such a value, so it is no fault of the game.
    """
    try:
        return list(measure(tried))
    except RuleError:
        return [where_playable(measure, [each])[0] for each in tried] if len(tried) > 1 else [None]


def first_true(test: Callable[[int], bool], start: int, size: int) -> int:
    """The first index that passes a test, or `size`: by galloping out from a guess, then by bisection.

    >>> first_true(lambda at: at * at > 1000, 0, 100)
    32
    """
    low, high, stride, at = -1, size, 1, min(start, size - 1)
    while high - low > 1:
        low, high = (low, at) if test(at) else (at, high)
        if low < 0:
            at = max(0, high - stride)
        else:
            at = min(size - 1, low + stride) if high == size else (low + high) // 2
        stride *= 2
    return high
