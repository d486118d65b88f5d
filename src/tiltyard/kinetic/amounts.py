"""Amounts as people write them: 80, "40-130", "55 g", "150 to 180 fps"."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from tiltyard import names
from tiltyard.errors import TiltyardError

Amount = float | str | tuple[float, float]
"""A number, a (low, high) pair, or text with an optional range and unit."""

# Each kind's units, as multiples of its first.
ENERGY = {"J": 1.0, "kJ": 1000.0, "ft-lb": 1.3558179483314004}
MASS = {"kg": 1.0, "g": 0.001, "lb": 0.45359237, "oz": 0.028349523125, "gr": 0.00006479891}
SPEED = {"m/s": 1.0, "km/h": 1 / 3.6, "mph": 0.44704, "fps": 0.3048, "ft/s": 0.3048}
LENGTH = {"mm": 1.0, "cm": 10.0, "in": 25.4}

SPELLED_OUT = {
    "J": ["joule"],
    "kJ": ["kilojoule"],
    "ft-lb": ["foot-pound", "ft-lbf"],
    "kg": ["kilogram", "kilo"],
    "g": ["gram", "gramme"],
    "lb": ["pound"],
    "oz": ["ounce"],
    "gr": ["grain"],
    "m/s": ["meters per second", "metres per second"],
    "km/h": ["kph", "kilometers per hour", "kilometres per hour"],
    "mph": ["miles per hour"],
    "fps": ["feet per second"],
    "mm": ["millimeter", "millimetre"],
    "cm": ["centimeter", "centimetre"],
    "in": ["inch", "inches"],
}
UNIT_OF = {
    names.key(word + plural): unit
    for unit, words in SPELLED_OUT.items()
    for word in [unit, *words]
    for plural in ("", "s")
}

# A comma parts thousands, as in 1,400. Any other, as in 1,5, is refused.
NUMBER = r"((?:[1-9]\d{0,2}(?:,\d{3}){1,3}|\d{1,12})(?:\.\d{0,18})?|\.\d{1,18})"
WRITTEN = re.compile(rf"{NUMBER}(?:\s*(?:-|\u2013|to|\.\.)\s*{NUMBER})?\s*([a-z][a-z/ -]*)?", re.IGNORECASE)


class Span(NamedTuple):
    low: float
    high: float

    def plus(self, other: "Span") -> "Span":
        return Span(self.low + other.low, self.high + other.high)


def read(name: str, amount: Amount, units: Mapping[str, float], least: float, most: float) -> Span:
    """An amount in the first of its units."""
    unit = next(iter(units))
    if isinstance(amount, str) and (found := WRITTEN.fullmatch(amount.strip())):
        typed = UNIT_OF.get(names.key(found[3]), found[3]) if found[3] else unit
        scale = units[names.find(typed, units, f"unit of {name}")]
        ends = [float(end.replace(",", "")) * scale for end in (found[1], found[2] or found[1])]
    else:
        ends = list(amount) if isinstance(amount, tuple | list) else [amount, amount]  # type: ignore[list-item]
    if len(ends) != 2 or not all(isinstance(end, int | float) and not isinstance(end, bool) for end in ends):
        raise TiltyardError(f"{name} is a number of 0 or more, or a range such as 40-130, not {amount!r}.")
    if not all(least <= end <= most for end in ends):
        raise TiltyardError(f"{name} must be from {least:,} to {most:,} {unit}, not {amount}.")
    return Span(*sorted(ends))
