"""The two things that people ask of dice on their own: their odds, and a roll."""

import random
import secrets
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Literal

from tiltyard import names, progress
from tiltyard.dice.cut_off import chance_of
from tiltyard.dice.distribution import Distribution
from tiltyard.dice.notation import Dice, parse
from tiltyard.dice.roller import Roll
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.results import Json, Result

MOST_EXPRESSIONS = 12
MOST_ROLLS = 10_000
MOST_THROWS = 200_000

Show = Literal["exactly", "at-least", "at-most"]


@dataclass(frozen=True, repr=False)
class Odds(Result):
    """The distributions of one or more expressions, in the order given."""

    dice: tuple[Dice, ...]
    distributions: tuple[Distribution, ...]
    _show: Show | None = None
    _exact: bool = False

    @property
    def distribution(self) -> Distribution:
        """The first expression's."""
        return self.distributions[0]

    @property
    def mean(self) -> Fraction:
        """The first expression's."""
        return self.distribution.mean

    def to_json(self) -> Json:
        """One expression's figures; for several, a list of those under `expressions`."""
        each = [self._json(*pair) for pair in zip(self.dice, self.distributions, strict=True)]
        return each[0] if len(each) == 1 else {"expressions": each}

    def _json(self, dice: Dice, odds: Distribution) -> Json:
        def spell(value: Fraction) -> str | float:
            return f"{value.numerator}/{value.denominator}" if self._exact else float(value)

        chances = {n: spell(odds.exactly(n)) for n in odds.weights} if self._exact else odds.chances()
        found = {
            "expression": dice.text,
            "read_as": dice.words,
            "warnings": dice.warnings,
            "mean": spell(odds.mean),
            "deviation": odds.deviation,
            "missing": float(odds.missing),
            "distribution": {str(outcome): chance for outcome, chance in chances.items()},
        }
        if self._show in ("at-least", "at-most"):
            found[self._show.replace("-", "_")] = {
                str(outcome): spell(chance_of(dice, self._show, outcome, outcome)) for outcome in odds.weights
            }
        return found


@dataclass(frozen=True, repr=False)
class Rolls(Result):
    dice: Dice
    seed: int
    rolls: tuple[Roll, ...]

    @property
    def total(self) -> int:
        """Of all the rolls together."""
        return sum(each.total for each in self.rolls)

    def to_json(self) -> Json:
        rolls = [asdict(each) for each in self.rolls]
        return {
            "expression": self.dice.text,
            "read_as": self.dice.words,
            "warnings": self.dice.warnings,
            "seed": self.seed,
            "total": self.total,
            "rolls": rolls,
        }


def odds(*expressions: str, show: Show | None = None, exact: bool = False) -> Odds:
    """The exact odds of dice. `show` picks what a report charts, and `exact` has it print fractions."""
    if not 1 <= len(expressions) <= MOST_EXPRESSIONS:
        raise LimitError(f"give from 1 to {MOST_EXPRESSIONS} expressions, not {len(expressions)}.")
    if show is not None:
        show = names.find(show, ["exactly", "at-least", "at-most"], "way to show odds")  # type: ignore[assignment]
    dice = tuple(map(parse, expressions))
    return Odds(dice, tuple(each.distribution() for each in dice), show, exact)


def roll(expression: str, *, seed: int | None = None, times: int = 1) -> Rolls:
    """Roll dice. The same seed gives the same rolls; without one, a new one is picked and reported."""
    if not 1 <= times <= MOST_ROLLS:
        raise LimitError(f"roll from 1 to {MOST_ROLLS:,} times, not {times:,}.")
    dice, seed = parse(expression), seed_or_new(seed)
    face, rolls, throws = random.Random(seed).choice, [], 0
    for _ in range(times):
        progress.checkpoint()
        rolls.append(dice.roll(face))
        if (throws := throws + len(rolls[-1].dice)) > MOST_THROWS:
            raise LimitError(f"that is more than the limit of {MOST_THROWS:,} dice in all. Roll fewer times.")
    return Rolls(dice, seed, tuple(rolls))


def seed_or_new(seed: int | None) -> int:
    if seed is not None and not 0 <= seed < 2**63:
        raise TiltyardError(f"a seed is a whole number from 0 to {2**63 - 1}, not {seed}.")
    return secrets.randbelow(1_000_000) if seed is None else seed
