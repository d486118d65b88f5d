"""Guesses at a simulated figure from those of nearby tables, so that most tables tried need no battles.

It is a locally weighted linear regression on the fighters' own numbers. It guesses only within the range of
numbers that has been simulated, and its guesses guide the search but are never reported.
"""

import math
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from tiltyard import dice
from tiltyard.balance.matchups.cache import Pair
from tiltyard.balance.matchups.loadouts import figures

SAMPLES_A_NUMBER = 4  # that has varied, before anything is guessed
NEARNESS = 2  # the power of its distance by which a sample counts for less
EDGE = 0.002  # a chance is kept this far from 0 and 1, for its log odds


class Trend:
    """What is known of one measure."""

    def __init__(self, is_chance: bool) -> None:
        self._is_chance = is_chance
        self._samples: dict[Hashable, dict[tuple[float, ...], float]] = {}  # by all that is not a number

    def learn(self, pair: Pair, value: float) -> None:
        if math.isfinite(value):
            kind, numbers = _parted(pair)
            share = min(max(value, EDGE), 1 - EDGE)
            scaled = math.log(share / (1 - share)) if self._is_chance else math.asinh(value)
            self._samples.setdefault(kind, {})[numbers] = scaled

    def guess(self, pair: Pair) -> float | None:
        kind, numbers = _parted(pair)
        if not (samples := self._samples.get(kind)):
            return None
        offsets = np.array(list(samples)) - numbers
        spans = np.ptp(offsets, axis=0)
        is_inside = (offsets.min(axis=0) <= 0).all() and (offsets.max(axis=0) >= 0).all()
        if not is_inside or len(samples) < SAMPLES_A_NUMBER * (1 + np.count_nonzero(spans)):
            return None
        offsets = offsets[:, spans > 0] / spans[spans > 0]
        weights = (0.02 + (offsets**2).sum(axis=1)) ** -(NEARNESS / 2)
        terms = np.column_stack([np.ones(len(offsets)), offsets]) * weights[:, None]
        found = np.linalg.lstsq(terms, np.array(list(samples.values())) * weights)[0][0]
        return 1 / (1 + math.exp(-min(max(found, -30), 30))) if self._is_chance else math.sinh(found)


def _parted(pair: Pair) -> tuple[Hashable, tuple[float, ...]]:
    """Two sides as what is not a number, and their numbers. Dice go by their mean."""
    sides = [[(count, figures(each)) for count, each in side.units or [(1, side.fighter)]] for side in pair]
    leaves = [
        float(each.distribution().mean) if isinstance(each, dice.Dice) else each for each in _leaves(sides)
    ]
    kind = (pair[0].game.system, pair[0].options, repr([0 if _is_number(each) else each for each in leaves]))
    return kind, tuple(map(float, filter(_is_number, leaves)))


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for part in value:
            yield from _leaves(part)
    else:
        yield value


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Fraction)
