"""The true chances of exploding dice, recovered after their longest streaks were cut off.

A listed chance may be short by the distribution's `missing`, so the simplest fraction within that margin is
the likely one. It can often be proved. Where every throw only adds, a known number of throws settles whether
a total is at most N. That gives the chance a known denominator, and the margin holds only one such fraction.
"""

import math
from fractions import Fraction

from tiltyard.dice.notation import Dice
from tiltyard.dice.syntax import Call, Explode, Group, Keep, Node, Number, Pool, terms_of

SIMPLE = 100_000  # the largest denominator that is looked for in a chance that was cut off
MOST_THROWS = 200  # of one pool: more would give a denominator far finer than any margin


def chance_of(dice: Dice, view: str, low: int, high: int) -> Fraction:
    """The chance of exactly `low` to `high`, of at least `low`, or of at most `high`.

    Of exploding dice it is known only to lie within `missing` above the listed chance. This gives the
    simplest fraction there, so that at least 2 on `1d6!` is 5/6.
    """
    odds, (floor, ceiling) = dice.distribution(), dice._bounds
    if view == "at-least":
        listed, is_certain = odds.at_least(low), low <= floor
    elif view == "at-most":
        listed, is_certain = odds.at_most(high), high >= ceiling
    else:
        listed, is_certain = odds.at_most(high) - odds.at_most(low - 1), False
    if not odds.missing or not listed:
        return listed
    most = listed + odds.missing
    known = (each for each in (listed, most, listed.limit_denominator(SIMPLE)) if listed <= each <= most)
    return min((each for each in known if each < 1 or is_certain), key=lambda each: each.denominator)


def is_proved(dice: Dice, chance: Fraction, high: int) -> bool:
    """Whether a `chance_of` outcomes up to `high`, or of all those above it, is sure to be the true one."""
    missing = dice.distribution().missing
    if not missing or chance in (0, 1):
        return True
    cases = _denominator(dice._node, high)
    return 0 < cases * missing < 1 and cases % chance.denominator == 0


def _denominator(node: Node, total: int) -> int:
    """A common denominator of the true chances of all totals up to `total`, or 0 if none is known."""
    terms = terms_of(node)
    fixed = sum(sign * term.value for sign, term in terms if isinstance(term, Number))
    rolled = [(sign, term) for sign, term in terms if not isinstance(term, Number)]
    return math.prod(_cases(term, max(0, total - fixed)) if sign > 0 else 0 for sign, term in rolled)


def _cases(node: Node, most: int) -> int:
    match node:
        case Group(members, _, None) | Call("min" | "max", members):
            return math.prod(_cases(member, most) for member in members)
        case Pool(Number(count), faces, _, None) if faces[0] > 0:
            throws = _throws(node, count, most)
            return len(faces) ** throws if 0 < throws <= MOST_THROWS else 0
    return 0


def _throws(pool: Pool, count: int, most: int) -> int:
    """How many throws settle what a pool comes to, if that is at most `most`. 0 if there is no telling."""
    match [each for each in pool.modifiers if not isinstance(each, Keep)]:
        case []:
            return count
        case [Explode() as explode]:
            gain = next(filter(explode.when, pool.faces), pool.faces[-1]) - explode.penalty
            if gain > 0 and len(pool.modifiers) == 1:
                return count + most // gain
            if gain > 0 and explode.compound and pool.modifiers[0] is explode:
                return count * (1 + most // gain)
    return 0
