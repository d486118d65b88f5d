"""Dice notation, exact distributions and rolls. This package knows nothing of combat.

>>> parse("2d6+1").distribution().at_least(13)
Fraction(1, 36)

`parser`, with `scanner` and `modifiers`, turns text into the tree of `syntax`, and `checks` refuses a tree
that makes no sense. `spelling`, `words` and `cautions` turn it back into text, and `roller` rolls it.

`odds` works out its exact table: a whole-number weight for each outcome, over a common total. Sums are
convolutions (`tables`), one term of dice is followed through its modifiers (`pools`), and `keeps` handles the
highest or lowest few. Each step is first charged to a budget (`limits`).
"""

from tiltyard.dice.distribution import Distribution
from tiltyard.dice.notation import Dice, parse
from tiltyard.dice.roller import Roll, RolledDie

__all__ = ["Dice", "Distribution", "Roll", "RolledDie", "parse"]
