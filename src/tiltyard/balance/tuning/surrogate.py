"""A surrogate model: quick estimates of whole fights, which guide a search and are never reported.

For fights that are solved, it is a linear regression from the figures of one attack each way to the results
known so far, and it is used only while it fits them well. For fights that are simulated, it is a few runs;
or, once enough nearby tables have had those, a locally weighted linear regression on the fighters' own
numbers (`Trend`).
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from tiltyard import dice, progress
from tiltyard.balance.judging.other_fighters import UNLIKE_SCORE
from tiltyard.balance.matchups import bouts
from tiltyard.balance.matchups.bouts import Bout
from tiltyard.balance.matchups.cache import Given, MatchupCache, Pair
from tiltyard.balance.matchups.loadouts import Loadout, figures
from tiltyard.balance.matchups.measures import SCORE, Measure
from tiltyard.balance.matchups.racing import Floats, doubt_of

Key = tuple[str, str]

LEAST_KNOWN = {"score": 20, "win": 20, "rounds": 15, "blows": 12, "attacks": 12}  # full results, to fit to
MOST_ERROR = 0.12  # in log odds or log counts: about three points of score
MARGIN = 1.06  # a lead is overstated by this much, so that a table that barely passes is not proposed
TINY = 1e-6
SETTING_UP = 0.05  # a simulated duel, as a share of the time that its usual runs take
ROUGH = 0.05  # of the usual runs, for a simulated figure that only guides the search
SAMPLES_A_NUMBER = 4  # that has varied, before anything is guessed
NEARNESS = 2  # the power of its distance by which a sample counts for less
EDGE = 0.002  # a chance is kept this far from 0 and 1, for its log odds


class FullMeasurer:
    """Measures in full, counts the duels that this takes, and keeps the figures to fit the surrogate to."""

    def __init__(self, cache: MatchupCache) -> None:
        self.cache, self.built = cache, cache.built
        self.known: dict[tuple[Measure, str], dict[Key, tuple[Pair, float]]] = {}
        self.duels, self.efforts = 0.0, cache.efforts
        self.doubt = 0.0  # the most that a score between two rows may be off by, if those are simulated
        self._counted: set[tuple[Measure, float, Key]] = set()

    def measure(
        self, measure: Measure, pairs: Sequence[Pair], given: Given = (), effort: float = 1
    ) -> list[float]:
        if effort != 1:
            fresh = {(measure, effort, _key(pair)) for pair in pairs} - self._counted
            self._counted |= fresh
            self.duels += len(fresh) * (effort + SETTING_UP)
            return self.cache.measure(measure, pairs, given, effort)
        known = self.known.setdefault((measure, repr(given)), {})
        new = [pair for pair in pairs if _key(pair) not in known]
        self.duels += len(new) * (measure.kind == "duel")
        for pair, value in zip(new, self.cache.measure(measure, new, given), strict=True):
            known[_key(pair)] = pair, value
            self.doubt = max(self.doubt, doubt_of(value) * (measure == SCORE))
        return [known[_key(pair)][1] for pair in pairs]


class Surrogate:
    """A `Measurer` that estimates what it can, and leaves the rest to the full one."""

    def __init__(self, full: FullMeasurer) -> None:
        self.full, self.built, self.efforts = full, full.built, ()
        self._summaries: dict[Key, tuple[float, ...]] = {}
        self._coefficients: dict[Measure, Floats] = {}
        self._trends: dict[Measure, Trend] = {}
        self._alike: dict[Any, float] = {}  # full results, by what an estimate can see of them
        self._found: dict[Measure, dict[Key, float]] = {}

    def refit(self) -> bool:
        """Learn from the full results so far, and say whether anything can be estimated."""
        self._coefficients, self._found = {}, {}
        for (measure, given), known in self.full.known.items():
            if given == "()" and self._is_sampled(measure):
                for pair, value in known.values():
                    self._trend(measure).learn(pair, value)
                continue
            if given != "()" or measure.name not in LEAST_KNOWN:
                continue
            self._found[measure] = {key: value for key, (_, value) in known.items()}
            if measure == UNLIKE_SCORE:  # too varied to fit to
                continue
            self._alike |= {
                (measure, *self._features(measure, pair)): value for pair, value in known.values()
            }
            usable = [
                (pair, v) for pair, v in known.values() if (0.02 < v < 0.98 if measure.is_chance else v < 1e6)
            ]
            if len(usable) >= max(LEAST_KNOWN[measure.name], len(known) / 2):
                terms = _terms(measure, [self._features(measure, pair) for pair, _ in usable])
                values = np.array([value for _, value in usable])
                values = np.log(values / (1 - values) if measure.is_chance else np.maximum(values, TINY))
                line = np.linalg.solve(terms.T @ terms + 1e-4 * np.eye(terms.shape[1]), terms.T @ values)
                if np.sqrt(np.mean((terms @ line - values) ** 2)) < MOST_ERROR:
                    self._coefficients[measure] = line
        if SCORE in self._coefficients:
            self._coefficients[UNLIKE_SCORE] = self._coefficients[SCORE]
        return bool(self._coefficients) or bool(self.full.cache.margins)

    def measure(
        self, measure: Measure, pairs: Sequence[Pair], given: Given = (), effort: float = 1
    ) -> list[float]:
        if not given and self._is_sampled(measure):
            return self._roughly(measure, pairs)
        if given or measure not in self._coefficients:
            return self.full.measure(measure, pairs, given)
        found = self._found.setdefault(measure, {})
        if new := {_key(pair): self._features(measure, pair) for pair in pairs if _key(pair) not in found}:
            logs = np.clip(_terms(measure, list(new.values())) @ self._coefficients[measure], -30, 30)
            values = 1 / (1 + np.exp(-logs * MARGIN)) if measure.is_chance else np.exp(logs)
            for (key, seen), value in zip(new.items(), values.round(9).tolist(), strict=True):
                found[key] = self._alike.get((measure, *seen), value)
        return [found[_key(pair)] for pair in pairs]

    def _roughly(self, measure: Measure, pairs: Sequence[Pair]) -> list[float]:
        """What is known; or else a guess from the trend; or else a few runs, which the trend learns from."""
        known, trend = self.full.known.get((measure, "()"), {}), self._trend(measure)
        found = self._found.setdefault(measure, {})
        wanted = {}
        for key, pair in zip(map(_key, pairs), pairs, strict=True):
            if key not in known and key not in found:
                # Rows that are compared differ too little, and in too many numbers, for a trend.
                if measure.on_even_terms or (guess := trend.guess(pair)) is None:
                    wanted[key] = pair
                else:
                    found[key] = guess
        rough = self.full.measure(measure, list(wanted.values()), (), ROUGH)
        for (key, pair), value in zip(wanted.items(), rough, strict=True):
            found[key] = value
            trend.learn(pair, value)
        return [known[key][1] if key in known else float(found[key]) for key in map(_key, pairs)]

    def _trend(self, measure: Measure) -> "Trend":
        return self._trends.setdefault(measure, Trend(measure.is_chance))

    def _is_sampled(self, measure: Measure) -> bool:
        """Whether it is simulated, for which a few runs are a better guide than one attack is."""
        return measure.name in self.full.cache.margins

    def _features(self, measure: Measure, pair: Pair) -> tuple[tuple[float, ...], ...]:
        ours = self._summary(*pair)
        return (ours, self._summary(*pair[::-1])) if measure.kind == "duel" else (ours, ours)

    def _summary(self, a: Loadout, b: Loadout) -> tuple[float, ...]:
        if (a.key, b.key) not in self._summaries:
            progress.checkpoint()
            found = bouts.solve(Bout("summary", a, b))
            names = ("lost", "lost_squared", "health", "landed", "hurt", "changed", "out", "flags")
            self._summaries[a.key, b.key] = tuple([round(found[name], 11) for name in names])
        return self._summaries[a.key, b.key]


def _key(pair: Pair) -> Key:
    return pair[0].key, pair[1].key


def _terms(measure: Measure, seen: Sequence[Any]) -> Floats:
    """By pair: the regression's terms. They treat a duel as a race to wear the other side down."""
    lost, squared, health, landed, hurt, changed, out, flags = np.maximum(np.array(seen).T, TINY)
    # The mean and the spread of the attacks that it takes, from renewal theory; by side, then by pair.
    attacks = np.log(health / lost + squared / (2 * lost**2))
    variance = health * np.maximum(squared - lost**2, TINY) / lost**3 / np.exp(2 * attacks)
    spread = np.sqrt(variance.sum(axis=0))
    rate = np.exp(attacks) / 10
    logs = np.log([landed, hurt, changed])
    sides = [attacks, *logs, out * rate, flags * rate, landed, lost / health]
    if measure.kind != "duel":
        return np.column_stack([np.ones(len(seen)), *(each[0] for each in sides[:3]), sides[5][0]])
    leads = [(each[0] - each[1]) / (spread + 0.05) for each in sides]
    level = attacks.mean(axis=0)
    if measure.is_chance:
        return np.column_stack([*leads, *(lead * level for lead in leads), leads[0] * spread])
    return np.column_stack([np.ones(len(seen)), level, attacks.min(axis=0), spread, logs[0].mean(axis=0)])


class Trend:
    """A local regression of one simulated measure on the sides' numbers. It never extrapolates."""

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
    """Two sides split in two: all that is not a number, and their numbers. Dice count as their mean."""
    sides = [[(count, figures(each)) for count, each in side.members] for side in pair]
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
