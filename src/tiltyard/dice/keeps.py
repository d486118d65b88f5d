"""The total of the dice that are kept, without listing the ways that they can fall."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

from tiltyard.dice.extremes import Extremes
from tiltyard.dice.syntax import Keep, Value, kept
from tiltyard.dice.tables import CALL, FRACTION, Calculator, Table, Weights, entry_cost

Hand: TypeAlias = tuple[tuple[int, int], ...]  # how many dice of each kind, by the kind's number
State: TypeAlias = tuple[Hand, int, int]  # the dice not yet placed; how many to skip; how many to take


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
        self.slow = not all(score.whole for score in scores.values())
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
                self._pour(self.done, weights, {0: 1}, self._ways(state[0]))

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
        extremes = Extremes(self.work, faces, count, take)
        if skip or self.slow or not extremes.worthwhile:
            return False
        self._pour(self.done, weights, extremes.weights(self.negligible), 1)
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
                self._pour(self.states.setdefault((hand, skip, take), {}), weights, powers[0], 1)
                continue
            enough = (weight + rest) ** count  # less, below, the ways in which too few show it
            picks = 1  # which of the dice show it
            for showing in range(0 if rest else count, min(count + 1, skip + take)):
                ways = picks * weight**showing
                picks = picks * (count - showing) // (showing + 1)
                enough -= ways * rest ** (count - showing)
                taken = max(showing - skip, 0)
                state = (_without(hand, kind, showing), max(skip - showing, 0), take - taken)
                self._pour(
                    self.states.setdefault(state, {}), weights, self._power(powers, value, taken), ways
                )
            if enough:
                ways = enough * self._ways(_without(hand, kind, count))
                self._pour(self.done, weights, self._power(powers, value, take), ways)

    def _ways(self, hand: Hand) -> int:
        """The weight of all the ways in which these dice can still fall."""
        return math.prod(self.unplaced[kind] ** count for kind, count in hand)

    def _power(self, powers: list[Weights], value: Value, count: int) -> Weights:
        while len(powers) <= count:
            powers.append({})
            self._pour(powers[-1], powers[-2], self.scores[value], 1)
        return powers[count]

    def _pour(self, into: Weights, weights: Weights, score: Weights, ways: int) -> None:
        """Add to `into` the sum of `weights` and `score`, in so many ways."""
        bits = self.total.bit_length()
        factor_bits = ways.bit_length() + next(iter(score.values()), 0).bit_length()
        each = entry_cost(max(bits - factor_bits, 0), factor_bits) + self.slow * FRACTION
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
