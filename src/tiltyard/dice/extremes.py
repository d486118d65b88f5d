"""Closed forms for keeping the highest or lowest of many like dice.

Both split the rolls by the face on which the cut falls. With scores as exponents, the dice
ahead of that face are a power of one polynomial, and those behind it are a plain number.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from tiltyard.dice.limits import Work
from tiltyard.dice.tables import CALL, ENTRY, SMALL_JOB, Weights, entry_cost, polynomial, weights_of

Faces: TypeAlias = Sequence[tuple[int, Weights]]  # the weight and the score of each, first kept first


class Extremes:
    """The total score of the first `take` of `count` dice."""

    def __init__(self, work: Work, faces: Faces, count: int, take: int) -> None:
        self.work, self.faces, self.count, self.take = work, faces, count, take
        self.dropped = count - take
        self.mass = int(sum(weight for weight, _ in faces))
        self.low = min(min(score) for _, score in faces)
        self.width: int = max(max(score) for _, score in faces) - self.low

    @property
    def worthwhile(self) -> bool:
        """Whether the job is big enough, and the scores close enough together, for polynomials."""
        dense = self.width <= 20 * sum(len(score) for _, score in self.faces)
        return (
            self.take > 1
            and dense
            and (len(self.faces) - 1) * (self.width + 1) * self.take**3 * ENTRY > 6 * SMALL_JOB
        )

    def weights(self, negligible: Fraction) -> Weights:
        """The weight of each total, leaving out cases whose chance is negligible."""
        self.work.allow_outcomes(self.width * self.take + 1)
        plain = all([*score.values()] == [1] for _, score in self.faces)
        few_dropped = (20 if negligible else 5) * self.dropped < self.take
        total = self._by_dropped() if plain and few_dropped else self._by_kept(negligible)
        return weights_of(total, self.low * self.take)

    def _by_kept(self, negligible: Fraction) -> Any:
        """Sum over the last face kept and the number of dice ahead of it, by Horner's rule."""
        total = ahead = polynomial({}, 0)
        behind = self.mass
        base = min(self.faces[0][1])  # the lowest score so far, factored out to keep polynomials short
        length = self._length(negligible)
        for weight, score in self.faces:
            behind -= int(weight)
            ahead, base = ahead.left_shift(max(base - min(score), 0)), min(base, min(score))
            face = polynomial(score, base)
            self.work.spend(CALL + ENTRY * (self.width * self.take + len(score)) / 5)
            if self._matters(int(weight), behind, negligible):
                part, power = polynomial({}, 0), polynomial({0: 1}, 0)
                for ways in self._ways(int(weight), behind):
                    power = self._times(power, face).truncate(length)
                    part = self._times(part, ahead).truncate(length) + power * ways
                total += part.left_shift((base - self.low) * self.take)
            ahead += face * weight
        return total

    def _length(self, negligible: Fraction) -> int:
        """How many totals, from the lowest, are likely enough to matter: Chernoff's bound on all the dice."""
        length = self.width * self.take + 1
        if not negligible:
            return length
        self.work.spend(CALL * sum(len(score) for _, score in self.faces))
        logs = []  # each gain with the log of its chance
        for weight, score in self.faces:
            whole = math.log(self.mass * int(sum(score.values())))
            logs += [(gain - self.low, math.log(int(weight * ways)) - whole) for gain, ways in score.items()]
        for tilt in (400 / (self.width + 1) / 1.5**step for step in range(12)):
            moment = sum(math.exp(tilt * gain + log) for gain, log in logs)
            length = min(length, math.ceil((self.count * math.log(moment) - math.log(negligible)) / tilt) + 1)
        return length

    def _matters(self, on: int, behind: int, negligible: Fraction) -> bool:
        """Whether the cut is likely enough to fall on this face, which needs enough dice on each side."""
        sides = (self.take, self.mass - behind), (self.dropped + 1, on + behind)
        bound = self.count + min(dice * (math.log2(weight) - math.log2(self.mass)) for dice, weight in sides)
        return not negligible or bound > math.log2(negligible)

    def _ways(self, on: int, behind: int) -> list[int]:
        """For `take - 1` dice ahead down to none: the ways to pick them and have the cut fall here."""
        bits = self.count * self.mass.bit_length()
        self.work.spend(self.take * (CALL + 2 * entry_cost(bits, self.count)) + entry_cost(bits, bits))
        others, too_many = (on + behind) ** self.dropped, behind ** (self.dropped + 1)
        picks, ways = math.comb(self.count, self.dropped), []
        for rest in range(self.dropped + 1, self.count + 1):
            others = others * (on + behind) - too_many
            too_many = too_many * on * rest // (rest - self.dropped)
            picks = picks * (self.count - rest + 1) // rest
            ways.append(picks * others)
        return ways

    def _by_dropped(self) -> Any:
        """Sum over the first face dropped: too few dice are behind it, but enough are on it or behind."""
        total = ahead = polynomial({}, 0)
        behind = self.mass
        if not self.dropped:
            die: Weights = {}
            for weight, score in self.faces:
                die[min(score)] = die.get(min(score), 0) + weight
            return self._power(polynomial(die, self.low), self.count)
        power = ahead
        for weight, score in self.faces:
            face = polynomial(score, self.low)
            before = self._times(power, self._few_behind(ahead, face * behind))
            ahead, behind = ahead + face * weight, behind - weight
            power = self._power(ahead, self.take + 1)
            after = self._times(power, self._few_behind(ahead, face * behind))
            total += (after - before).right_shift(face.degree() * self.dropped)
        return total

    def _few_behind(self, ahead: Any, behind: Any) -> Any:
        """The first `dropped` terms of (ahead + behind) ** count, less their common power of `ahead`."""
        part, power = polynomial({}, 0), polynomial({0: 1}, 0)
        for few in range(self.dropped):
            part = self._times(part, ahead) + power * math.comb(self.count, few)
            power = self._times(power, behind)
        return part

    def _times(self, left: Any, right: Any) -> Any:
        bits = left.height_bits() + right.height_bits()
        length = len(left) + len(right)
        # FLINT multiplies by a very short polynomial term by term, which is much cheaper.
        per_bit = 0.3 if min(len(left), len(right)) < 7 else min(1 + length * bits / 400_000, 5)
        self.work.spend(CALL + length * (60 + bits * per_bit))
        return left * right

    def _power(self, poly: Any, count: int) -> Any:
        bits = count * math.log2(int(poly(1)))
        self.work.spend(CALL + (len(poly) * count + 1) * (30 + bits * min(0.5 + len(poly) / 12, 8)))
        return poly**count
