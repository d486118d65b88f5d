"""Warnings that several reports share."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tiltyard.dice import Dice
from tiltyard.reports.model import Remarks

MOST_SHOWN = 12


def about_dice(things: Iterable[Any]) -> list[Remarks]:
    """The dice in some rows, tables or options that their writer may have meant another way."""
    lines = list(dict.fromkeys(line for dice in _dice_in(things) for line in dice.warnings))
    more = [f"... and {len(lines) - MOST_SHOWN} more."] * (len(lines) > MOST_SHOWN)
    return [Remarks("Check these dice", lines[:MOST_SHOWN] + more, "warning")] if lines else []


def _dice_in(things: Iterable[Any]) -> Iterator[Dice]:
    for thing in things:
        if isinstance(thing, Dice):
            yield thing
        elif isinstance(thing, Mapping):
            yield from _dice_in(thing.values())
        elif isinstance(thing, list | tuple):
            yield from _dice_in(thing)
        elif fields := getattr(type(thing), "model_fields", None):
            yield from _dice_in(getattr(thing, name) for name in fields)
