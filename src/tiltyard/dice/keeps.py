"""The total of the dice that are kept, without listing the ways that they can fall.

`_Sweep` is dynamic programming over the order statistics: it goes through the faces from one end, and decides
how many dice show each. For many like dice, `_ClosedForm` is quicker. It splits the rolls by the face at the
cut between kept and dropped dice, and sums generating polynomials whose exponents are the scores.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from tiltyard.dice.limits import Work
from tiltyard.dice.syntax import Keep, Value, kept
from tiltyard.dice.tables import (
    CALL,
    ENTRY,
    FRACTION,
    SMALL_JOB,
    Calculator,
    Table,
    Weights,
    entry_cost,
    polynomial,
    weights_of,
)

Hand: TypeAlias = tuple[tuple[int, int], ...]  # how many dice of each kind, by the kind's number
State: TypeAlias = tuple[Hand, int, int]  # the dice not yet placed; how many to skip; how many to take
Faces: TypeAlias = Sequence[tuple[int, Weights]]  # the weight and the score of each, first kept first


def keep(
    calculator: Calculator,
    kinds: Sequence[Table],
    hands: Mapping[Hand, Fraction],
    keeps: Sequence[Keep],
    scores: Mapping[Value, Table],
) -> Table:
    """The total score of the dice kept from a hand drawn with these chances.

    `kinds` has the values that each kind of die shows, and `scores` what a kept value is worth.
    """
    calculator.work.spend(CALL * (len(scores) + 2 * len(hands)))
    sizes = {hand: sum(count for _, count in hand) for hand in hands}
    windows = {hand: kept(size, keeps) for hand, size in sizes.items()}
    from_top = sum(sizes[hand] - at.start for hand, at in windows.items()) <= sum(
        at.stop for at in windows.values()
    )
    sweep = _Sweep(calculator, kinds, scores)
    sweep.start(
        {
            (hand, sizes[hand] - at.stop if from_top else at.start, len(at)): hands[hand]
            for hand, at in windows.items()
        }
    )
    return sweep.run(from_top)


class _Sweep:
    """Goes through the values from one end, deciding how many dice show each, until enough are taken."""

    def __init__(self, calculator: Calculator, kinds: Sequence[Table], scores: Mapping[Value, Table]) -> None:
        self.calculator, self.work, self.kinds = calculator, calculator.work, kinds
        self.unplaced = [kind.mass for kind in kinds]  # each kind's weight on values still to come
        self.unit = calculator.common_total(score.total for score in scores.values())
        self.scores = {
            value: score.weights
            if score.total == self.unit
            else calculator.scale(score, self.unit // score.total, 1).weights
            for value, score in scores.items()
        }
        self.has_fractions = not all(score.whole for score in scores.values())
        self.states: dict[State, Weights] = {}
        self.done: Weights = {}
        self.total = 1
        self.negligible = Fraction(0)  # unless the dice are cut off already

    def start(self, chances: Mapping[State, Fraction]) -> None:
        """Put every starting state over one denominator."""
        totals = {}
        for (hand, skip, take), chance in chances.items():
            bits = sum(count * math.log2(self.kinds[kind].total) for kind, count in hand)
            self.work.allow_bits(bits := bits + take * math.log2(self.unit))
            self.work.spend(CALL + 2 * entry_cost(bits, bits))
            ways = math.prod(self.kinds[kind].total ** count for kind, count in hand)
            totals[hand, skip, take] = chance.denominator * ways * self.unit**take
        self.total = self.calculator.common_total(totals.values())
        if sum(chances.values()) < 1:
            self.negligible = self.calculator.negligible
        for state, chance in chances.items():
            weights = {0: chance.numerator * (self.total // totals[state])}
            if state[2]:
                self.states[state] = weights
            else:
                self._accumulate(self.done, weights, {0: 1}, self._ways(state[0]))

    def run(self, from_top: bool) -> Table:
        used = {kind for hand, _, _ in self.states for kind, _ in hand}
        self.work.spend(CALL * sum(len(self.kinds[kind].weights) for kind in used))
        steps = sorted(
            ((value, kind) for kind in used for value in self.kinds[kind].weights), reverse=from_top
        )
        tried = False
        for at, (value, kind) in enumerate(steps):
            if not tried and len(self.states) == 1 and len(next(iter(self.states))[0]) == 1:
                tried = True
                if self._finish_at_once(steps[at:]):
                    break
            self._place(value, kind)
        self.work.allow_outcomes(len(self.done))
        return Table(self.done, self.total)

    def _finish_at_once(self, steps: Sequence[tuple[Value, int]]) -> bool:
        """With one kind of dice left and none to skip, use the closed form if it is quicker."""
        (((((kind, count),), skip, take), weights),) = self.states.items()
        faces = [(self.kinds[kind].weights[value], self.scores[value]) for value, of in steps if of == kind]
        closed_form = _ClosedForm(self.work, faces, count, take)
        if skip or self.has_fractions or not closed_form.worthwhile:
            return False
        self._accumulate(self.done, weights, closed_form.weights(self.negligible), 1)
        return True

    def _place(self, value: Value, kind: int) -> None:
        """Decide, in every state, how many dice of one kind show this value."""
        weight = self.kinds[kind].weights[value]
        self.unplaced[kind] -= weight
        rest = self.unplaced[kind]
        powers = [{0: 1}]  # the score of 0, 1, 2... such dice
        before, self.states = self.states, {}
        for (hand, skip, take), weights in before.items():
            self.work.spend(CALL / 4 * (1 + len(hand)))
            count = dict(hand).get(kind, 0)
            if not count:
                self._accumulate(self.states.setdefault((hand, skip, take), {}), weights, powers[0], 1)
                continue
            enough = (weight + rest) ** count  # less, below, the ways in which too few show it
            picks = 1  # which of the dice show it
            for showing in range(0 if rest else count, min(count + 1, skip + take)):
                ways = picks * weight**showing
                picks = picks * (count - showing) // (showing + 1)
                enough -= ways * rest ** (count - showing)
                taken = max(showing - skip, 0)
                state = (_without(hand, kind, showing), max(skip - showing, 0), take - taken)
                self._accumulate(
                    self.states.setdefault(state, {}), weights, self._power(powers, value, taken), ways
                )
            if enough:
                ways = enough * self._ways(_without(hand, kind, count))
                self._accumulate(self.done, weights, self._power(powers, value, take), ways)

    def _ways(self, hand: Hand) -> int:
        """The weight of all the ways in which these dice can still fall."""
        return math.prod(self.unplaced[kind] ** count for kind, count in hand)

    def _power(self, powers: list[Weights], value: Value, count: int) -> Weights:
        while len(powers) <= count:
            powers.append({})
            self._accumulate(powers[-1], powers[-2], self.scores[value], 1)
        return powers[count]

    def _accumulate(self, into: Weights, weights: Weights, score: Weights, ways: int) -> None:
        """Add to `into` the sum of `weights` and `score`, in so many ways."""
        bits = self.total.bit_length()
        factor_bits = ways.bit_length() + next(iter(score.values()), 0).bit_length()
        each = entry_cost(max(bits - factor_bits, 0), factor_bits) + self.has_fractions * FRACTION
        self.work.spend(CALL + entry_cost(bits, bits) / 2 + (len(weights) + 1) * len(score) * each)
        for gain, gain_weight in score.items():
            factor = gain_weight * ways
            for outcome, weight in weights.items():
                outcome += gain
                into[outcome] = into.get(outcome, 0) + weight * factor
            self.work.allow_outcomes(len(into))


def _without(hand: Hand, kind: int, count: int) -> Hand:
    left = ((each, held - count if each == kind else held) for each, held in hand)
    return tuple(pair for pair in left if pair[1])


class _ClosedForm:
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
