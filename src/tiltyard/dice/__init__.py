"""Dice notation, exact distributions and rolls. Knows nothing of combat."""

from tiltyard.dice.distribution import Distribution
from tiltyard.dice.notation import Dice, parse
from tiltyard.dice.roller import Roll, RolledDie

__all__ = ["Dice", "Distribution", "Roll", "RolledDie", "parse"]
