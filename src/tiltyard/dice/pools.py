"""The exact table of one dice term, with its modifiers in the order written.

Without a keep the dice are independent: one die is followed to its score and repeated. A keep
ties them together, so up to the last keep the pool is followed as hands, each a count of dice of
a few kinds. An explosion, for one, leaves so many dice that exploded and so many that did not.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import groupby
from operator import eq
from typing import TypeAlias

from tiltyard.dice.keeps import Hand, keep
from tiltyard.dice.syntax import Bound, Explode, Keep, Modifier, Pool, Reroll, Value, adds_dice, compares_dice
from tiltyard.dice.tables import CALL, FRACTION, Calculator, Table, certain, entry_cost

Hands: TypeAlias = dict[Hand, Fraction]
KEEP_ALL = Keep(0, highest=False, drop=True)


class PoolOdds:
    """Works out one term. A kind of die is a table of its values, and goes by its place in `kinds`."""

    def __init__(self, pool: Pool, calculator: Calculator) -> None:
        self.pool, self.calculator, self.work = pool, calculator, calculator.work
        self.die = calculator.die(pool.faces)
        self.kinds: list[Table] = []
        self.numbers: dict[frozenset[tuple[Value, int]], int] = {}

    def table(self, count: int) -> Table:
        """The term's table when `count` dice are rolled."""
        modifiers = list(self.pool.modifiers)
        comparing = [at for at, modifier in enumerate(modifiers) if compares_dice(modifier)]
        if not count or not comparing:
            return self.calculator.repeat(self._one_die, count) if count else certain(0)
        if not isinstance(modifiers[comparing[-1]], Keep):
            modifiers.insert(comparing[-1] + 1, KEEP_ALL)
        runs = [list(run) for _, run in groupby(modifiers, lambda each: isinstance(each, Keep))]
        afterward = [] if isinstance(modifiers[-1], Keep) else runs.pop()
        hands: Hands = {((self._kind(self.die), count),): Fraction(1)}
        for run in runs[:-1]:
            if keeps := _keeps(run):
                hands = self._keep_hands(hands, keeps)
                continue
            for modifier in run:
                hands = self._change_hands(hands, modifier)
        scores = {value: self._score(certain(value), afterward) for value in self._values(hands)}
        return keep(self.calculator, self.kinds, hands, _keeps(runs[-1]), scores)

    # One die at a time

    @cached_property
    def _one_die(self) -> Table:
        return self._score(self.die, self.pool.modifiers)

    def _score(self, values: Table, modifiers: Sequence[Modifier]) -> Table:
        """What a die with these values comes to, with any dice that it adds."""
        calculator = self.calculator
        if not modifiers or not values.weights:
            return calculator.map(values, self.pool.tally) if self.pool.tally else values
        modifier, *later = modifiers
        if isinstance(modifier, Explode) and adds_dice(modifier):
            parts = (*calculator.split(values, modifier.when), *self._extra_rolls(modifier))
            return self._exploded(*(self._score(part, later) for part in parts))
        return self._score(self._change(values, modifier), later)

    def _change(self, values: Table, modifier: Modifier) -> Table:
        """A die's values after a modifier that leaves it one die."""
        calculator = self.calculator
        assert not isinstance(modifier, Keep)
        if isinstance(modifier, Bound):
            return calculator.map(values, modifier)
        assert modifier.when
        passed, failed = calculator.split(values, modifier.when)
        if not passed.weights:
            return values
        if isinstance(modifier, Reroll):
            fresh = self.die if modifier.once else _conditional(calculator.split(self.die, modifier.when)[1])
            return calculator.merge(failed, calculator.scale(fresh, passed.mass, passed.total))
        return self._exploded(passed, failed, *self._extra_rolls(modifier))

    def _extra_rolls(self, explode: Explode) -> tuple[Table, Table]:
        """The values of an extra roll that explodes again, and of one that does not."""
        again, stop = (
            self.calculator.map(part, lambda face: face - explode.penalty)
            for part in self.calculator.split(self.die, lambda face: not explode.once and explode.when(face))
        )
        return again, stop

    def _exploded(self, passed: Table, failed: Table, again: Table, stop: Table) -> Table:
        calculator = self.calculator
        if not passed.weights:
            return failed
        return calculator.merge(failed, calculator.add(passed, calculator.streak(again, stop)))

    # Whole hands

    def _kind(self, values: Table) -> int:
        """The number of the kind of die that has these values in these proportions."""
        self.calculator.visit(values, 4)
        common = math.gcd(*values.weights.values()) or 1
        weights = {value: int(weight) // common for value, weight in values.weights.items()}
        number = self.numbers.setdefault(frozenset(weights.items()), len(self.kinds))
        if number == len(self.kinds):
            self.kinds.append(_conditional(Table(weights)))
        return number

    def _values(self, hands: Hands) -> set[Value]:
        values = {value for kind in _kinds_in(hands) for value in self.kinds[kind].weights}
        self.work.spend(CALL * len(values))
        return values

    def _change_hands(self, hands: Hands, modifier: Modifier) -> Hands:
        if isinstance(modifier, Explode) and adds_dice(modifier):
            return self._explode_hands(hands, modifier)
        if isinstance(modifier, Reroll) and modifier.among:
            return self._reroll_few(hands, modifier, modifier.among)
        changed = {kind: self._change(self.kinds[kind], modifier) for kind in _kinds_in(hands)}
        numbers = {kind: self._kind(values) for kind, values in changed.items()}
        shares = {kind: Fraction(values.mass, values.total) for kind, values in changed.items()}
        after: Hands = defaultdict(Fraction)
        for hand, chance in hands.items():
            for kind, count in hand:  # a compounded kind is cut off, and its lost tail stays lost
                self.work.allow_bits(count * math.log2(shares[kind].denominator))
                chance *= shares[kind] ** count
            self._add_hand(after, [(numbers[kind], count) for kind, count in hand], chance)
        return after

    def _explode_hands(self, hands: Hands, explode: Explode) -> Hands:
        again, stop = self._extra_rolls(explode)
        repeats = Fraction(again.mass, again.total)
        again_kind, stop_kind = self._kind(again), self._kind(stop)
        splits, least = self._splits(hands, explode.when), self.calculator.negligible * (not explode.once)
        after: Hands = defaultdict(Fraction)
        for hand, chance in hands.items():
            for dice, streaks, share in self._ways_to_pass(hand, splits, chance, least):
                for extra, part in _extra_dice(streaks, repeats, share, least):
                    self._add_hand(after, [*dice, (again_kind, extra), (stop_kind, streaks)], part)
        return after

    def _reroll_few(self, hands: Hands, reroll: Reroll, few: Keep) -> Hands:
        """Go through the values from one end, setting aside dice that show each until there are enough."""
        after: Hands = defaultdict(Fraction)
        fresh, by_taken = self._kind(self.die), {0: hands}
        for value in sorted(filter(reroll.applies_to, self._values(hands)), reverse=few.highest):
            shown, before, by_taken = self._kind(certain(value)), by_taken, {}
            for taken, unfinished in before.items():
                splits = self._splits(unfinished, partial(eq, value))
                for hand, chance in unfinished.items():
                    for dice, showing, share in self._ways_to_pass(hand, splits, chance, Fraction(0)):
                        now = min(taken + showing, few.count)
                        left = [*dice, (shown, taken - now)]
                        if now == few.count:
                            self._add_hand(after, [*left, (fresh, now)], share)
                        else:
                            self._add_hand(by_taken.setdefault(now, defaultdict(Fraction)), left, share)
        for taken, unfinished in by_taken.items():
            for hand, chance in unfinished.items():
                self._add_hand(after, [*hand, (fresh, taken)], chance)
        return after

    def _splits(self, hands: Hands, test: Callable[[Value], bool]) -> dict[int, tuple[int, int, Fraction]]:
        """For each kind of die: its kind if it passes, its kind if it fails, and its chance to pass."""
        splits = {}
        for kind in _kinds_in(hands):
            passed, failed = self.calculator.split(self.kinds[kind], test)
            splits[kind] = self._kind(passed), self._kind(failed), Fraction(passed.mass, passed.total)
        return splits

    def _ways_to_pass(
        self, hand: Hand, splits: dict[int, tuple[int, int, Fraction]], chance: Fraction, least: Fraction
    ) -> list[tuple[Hand, int, Fraction]]:
        """Each split of a hand into dice that pass and fail: the dice, how many pass, and the chance."""
        ways: list[tuple[Hand, int, Fraction]] = [((), 0, chance)]
        for kind, count in hand:
            passed, failed, odds = splits[kind]
            bits = count * math.log2(odds.denominator) + chance.denominator.bit_length()
            self.work.allow_bits(bits)
            self.work.spend(len(ways) * (count + 1) * 6 * (FRACTION + entry_cost(bits, bits)))
            possible = range(count + 1) if 0 < odds < 1 else [count if odds else 0]
            shares = {n: math.comb(count, n) * odds**n * (1 - odds) ** (count - n) for n in possible}
            ways = [
                ((*dice, (passed, n), (failed, count - n)), passes + n, both)
                for dice, passes, before in ways
                for n, share in shares.items()
                if (both := before * share) > least
            ]
        return ways

    def _keep_hands(self, hands: Hands, keeps: Sequence[Keep]) -> Hands:
        """The hands left after a keep. Each value scores in its own digit, so a total encodes a hand."""
        values = sorted(self._values(hands))
        base = max(sum(count for _, count in hand) for hand in hands) + 2 | 1
        self.work.spend(len(values) ** 2 * CALL / 4)
        scores = {value: certain(base**place) for place, value in enumerate(values)}
        kinds = [self._kind(certain(value)) for value in values]
        table = keep(self.calculator, self.kinds, hands, keeps, scores)
        after: Hands = defaultdict(Fraction)
        for code, weight in table.weights.items():
            self.work.spend(len(values) * entry_cost(code.bit_length()))
            dice = []
            for kind in kinds:
                code, count = divmod(code, base)
                dice += [(kind, count)] if count else []
            self._add_hand(after, dice, Fraction(int(weight), table.total))
        return after

    def _add_hand(self, hands: Hands, dice: Sequence[tuple[int, int]], chance: Fraction) -> None:
        """Add to the chance of the hand that these dice make."""
        bits = chance.denominator.bit_length()
        self.work.spend(4 * (FRACTION + entry_cost(bits, bits)) + len(dice) * CALL / 2)
        counts: Counter[int] = Counter()
        for kind, count in dice:
            counts[kind] += count
        hands[tuple(sorted((+counts).items()))] += chance


def _extra_dice(
    streaks: int, repeats: Fraction, chance: Fraction, least: Fraction
) -> Iterator[tuple[int, Fraction]]:
    """How many extra dice explode again before so many streaks all stop, with the chance."""
    extra, part = 0, chance * (1 - repeats) ** streaks
    while chance > least:
        yield extra, part
        chance -= part
        part *= repeats * Fraction(streaks + extra, extra + 1)
        extra += 1


def _conditional(part: Table) -> Table:
    """A part of a table, as the chances given that the outcome is in that part."""
    return Table(part.weights, part.mass)


def _keeps(modifiers: Sequence[Modifier]) -> list[Keep]:
    return [modifier for modifier in modifiers if isinstance(modifier, Keep)]


def _kinds_in(hands: Hands) -> set[int]:
    return {kind for hand in hands for kind, _ in hand}
