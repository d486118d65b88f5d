"""One cost for each fighter, fitted to the even battles of many pairs together.

If 4 of A are even with 10 of B, A should cost 2.5 times as much. In logarithms each pair gives one linear
equation, and there are more pairs than costs, so this is a regression. It uses Huber's loss, so that one hard
counter does not move the price of everything else.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tiltyard.balance.matchups.bouts import in_battles
from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.balance.matchups.loadouts import Loadouts
from tiltyard.balance.matchups.racing import Floats
from tiltyard.balance.pricing.even_ratio import PILOT_RUNS, EvenRatio, RatioSearch
from tiltyard.errors import LimitError
from tiltyard.games.game import Game

RUNS = 400
FORCE = 4  # of the dearest fighter, whose points are those of every force
MOST_FORCE = 100  # of the cheapest, as far as that leaves one of the dearest
MOST_ALL_PAIRS = 14  # fighters; with more, each meets only some
HUBER = 0.2  # the miss, as a log ratio, past which a pair counts for less

Pair = tuple[int, int]


class Terms(NamedTuple):
    """How the battles of a pricing are fought."""

    runs: int = RUNS
    seed: int = 0
    size: int = FORCE
    targeting: str | None = None  # None leaves it to each fighter
    max_attackers: int | None = None


@dataclass(frozen=True)
class Fit:
    ratios: Mapping[Pair, EvenRatio]
    log_costs: Floats  # with a mean of 0; NaN for a fighter that has no even battle with the rest
    noise: Floats  # by fighter and pair: how far one standard error in that pair moves its log cost

    def error(self, weights: Floats) -> float:
        """The standard error of a weighted sum of the log costs."""
        return float(np.linalg.norm(np.nan_to_num(weights) @ self.noise))


def fitted(cache: MatchupCache, game: Game, fighters: Sequence[str], sampling: Terms) -> Fit:
    """Fit costs to the fighters' battles. A rough fit comes first, to give all forces equal points."""
    runs, seed, size, targeting, max_attackers = sampling
    tactics = in_battles(game, cache.orders)
    settings = {"targeting": targeting, "max_attackers": max_attackers}
    count, loadouts = len(fighters), Loadouts(game)
    keys = {each: loadouts.entry(game.fighter(each)).key for each in fighters}

    def searched(pairs: list[Pair], logs: Floats, counts: Sequence[int], runs: int) -> Fit:
        jobs = []
        for at, (a, b) in enumerate(pairs):
            sides, guess = (fighters[a], fighters[b]), logs[a] - logs[b]
            jobs.append(RatioSearch(game, *sides, counts[a], guess, runs, seed + at, settings, tactics))
        found = cache.answers(jobs, [(keys[job.a], keys[job.b], repr(job[3:])) for job in jobs])
        if refusal := next((each for each in found if isinstance(each, LimitError)), None):
            raise refusal
        cache.is_learned |= any(each.is_learned for each in found)
        return regression(count, dict(zip(pairs, found, strict=True)))

    pilot = searched(_pairs(range(count), (1, 2)), np.zeros(count), [size] * count, PILOT_RUNS)
    rough = np.nan_to_num(pilot.log_costs)
    points = max(rough.max(), min(rough.max() + math.log(size), rough.min() + math.log(MOST_FORCE)))
    counts = [min(MOST_FORCE, round(math.exp(points - each))) for each in rough]
    dearest_first = np.argsort(-rough, kind="stable").tolist()
    strides = range(1, count) if count <= MOST_ALL_PAIRS else (1, 2, round(count**0.5), count // 3)
    return searched(_pairs(dearest_first, strides), rough, counts, runs)


def _pairs(order: Sequence[int], strides: Sequence[int]) -> list[Pair]:
    """Each fighter with those that are so many places from it, in a ring."""
    count = len(order)
    return [
        (order[a], order[b])
        for a, b in combinations(range(count), 2)
        if b - a in strides or count - b + a in strides
    ]


def regression(count: int, ratios: Mapping[Pair, EvenRatio]) -> Fit:
    """The log costs of `count` fighters that best fit some pairs' even ratios.

    >>> fit = regression(2, {(0, 1): EvenRatio("even", math.log(10 / 4))})
    >>> round(math.exp(fit.log_costs[0] - fit.log_costs[1]), 6)
    2.5
    """
    even = {pair: each for pair, each in ratios.items() if each.outcome == "even"}
    linked = _largest_component(count, list(even))
    even = {pair: each for pair, each in even.items() if pair[0] in linked}
    if not even:
        return Fit(ratios, np.full(count, np.nan), np.zeros((count, 0)))
    terms = np.zeros((len(even), count))
    for row, (a, b) in enumerate(even):
        terms[row, [a, b]] = 1, -1
    wanted, weights = np.array([each.log_ratio for each in even.values()]), np.ones(len(even))
    for _ in range(30):  # iteratively reweighted least squares
        solver = np.linalg.pinv(terms.T * weights @ terms, hermitian=True, rtol=1e-10) @ terms.T * weights
        weights = HUBER / np.maximum(HUBER, np.abs(terms @ (solver @ wanted) - wanted))
    costs = np.where(np.isin(range(count), list(linked)), solver @ wanted, np.nan)
    return Fit(ratios, costs, solver * np.sqrt([each.variance for each in even.values()]))


def _largest_component(count: int, pairs: Sequence[Pair]) -> set[int]:
    """The most fighters that a chain of even battles links."""
    components = [{each} for each in range(count)]
    for a, b in pairs:
        merged = components[a] | components[b]
        for each in merged:
            components[each] = merged
    return max(components, key=len)
