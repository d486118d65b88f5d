"""Proof that a chance of exploding dice is exact, though their longest streaks were cut off.

Where every throw only adds, whether a total is at most N is settled within so many throws. Its chance is
then a whole number of their equally likely cases, and a narrow enough margin holds only one such fraction.
"""

import math

from tiltyard.dice.syntax import Call, Explode, Group, Keep, Node, Number, Pool, terms_of

MOST_THROWS = 200  # of one pool: more would give a denominator far finer than any margin


def denominator(node: Node, total: int) -> int:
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
