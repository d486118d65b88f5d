"""Threat points: one number for each foe, such that a group's sum says what toll it takes of a party.

The model is log(sum of points) = a curve in the log odds of the toll. It is fitted by Gauss-Newton, with
Huber's loss, so that a foe whose points do not add up leaves the others' alone.
"""

import math
import random
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from tiltyard.balance.matchups.racing import Floats

LEVELS = {"easy": 0.25, "hard": 0.5, "deadly": 0.75}  # by their tolls
LEAST_MIXED = 48  # groups, of which a third are kept out of the fit
RUNS = 1_000  # of each group
HALF = 100  # the points that take half of the party's health
MOST_COUNT = 200  # of foes in a group, or of fighters in several parties
TELLING = 0.08  # a toll nearer than this to 0 or 1 says little of how strong the group was
CLOSE = 1.2  # numbers of a foe within this ratio bracket a toll well enough
USUAL_SLOPE, PRIOR = 0.35, 0.3  # of the curve, for when few groups tell it; and that guess's weight
HUBER = 0.1


class Group(NamedTuple):
    foes: dict[str, int]
    parties: int = 1  # that it meets at once, if one would be swept away


class Fought(NamedTuple):
    """A group with the figures of its battles."""

    foes: dict[str, int]
    parties: int
    figures: Mapping[str, Any]
    margin: float

    @property
    def toll(self) -> float:
        return float(self.figures["toll"])

    @property
    def is_telling(self) -> bool:
        """Whether its toll says how strong the group is, which a rout by either side does not."""
        return TELLING <= self.toll <= 1 - TELLING and self.figures["endless"] < TELLING


class ThreatFit(NamedTuple):
    points: dict[str, float]
    curve: Floats

    def budget(self, toll: float) -> float:
        """The points that take this toll."""
        return HALF * math.exp(_terms(toll) @ self.curve)

    def total(self, foes: Mapping[str, int]) -> float:
        return sum(count * self.points[foe] for foe, count in foes.items())

    def miss(self, fought: Fought) -> float:
        """The log ratio of the points that a group played as to those that it has."""
        return math.log(self.budget(fought.toll) * fought.parties / self.total(fought.foes))


def next_groups(foe: str, fought: Sequence[Fought], party: int) -> list[Group]:
    """The numbers of one foe to try next, by doubling and then bisection, until each toll is bracketed."""
    if not fought:
        return [Group({foe: 1})]
    if fought[-1].figures["endless"] > 0.5:
        return []
    if all(each.toll > 1 - TELLING for each in fought):
        parties = 2 * fought[-1].parties
        return [Group({foe: 1}, parties)] * (parties * party <= MOST_COUNT)
    tried = {each.foes[foe]: each.toll for each in fought if each.parties == 1}
    wanted = set()
    for toll in LEVELS.values():
        high = min((count for count in tried if tried[count] >= toll), default=0)
        low = max((count for count in tried if count < (high or math.inf)), default=0)
        if not high:
            wanted.add(min(2 * low, MOST_COUNT))
        elif high > CLOSE * low > 0 or (
            low and high - low > 1 and not any(each.is_telling for each in fought)
        ):
            wanted.add((low + high) // 2)
    return [Group({foe: count}) for count in sorted(wanted - tried.keys())]


def fitted(fought: Sequence[Fought]) -> ThreatFit:
    """The points and the curve that best fit some groups, all of which must be telling."""
    foes = list(dict.fromkeys(foe for each in fought for foe in each.foes))
    counts = np.array([[each.foes.get(foe, 0) / each.parties for foe in foes] for each in fought])
    terms = np.array([_terms(each.toll) for each in fought])
    guess = np.array([USUAL_SLOPE, 0])
    prior = PRIOR * np.hstack([np.zeros((2, len(foes))), np.diag([1, 3])])
    logs, curve = -np.log(counts.max(axis=0)), guess
    for _ in range(40):
        parts = counts * np.exp(logs)
        totals = parts.sum(axis=1)
        misses = terms @ curve - np.log(totals)
        weights = np.sqrt(HUBER / np.maximum(HUBER, np.abs(misses)))[:, None]
        slopes = np.vstack([np.hstack([parts / totals[:, None], -terms]) * weights, prior])
        wanted = np.concatenate([misses * weights[:, 0], prior[:, -2:] @ (guess - curve)])
        step = np.linalg.solve(slopes.T @ slopes + 1e-9 * np.eye(len(foes) + 2), slopes.T @ wanted)
        logs, curve = logs + np.clip(step[:-2], -1, 1), curve + step[-2:]
        if np.abs(step).max() < 1e-6:
            break
    return ThreatFit(dict(zip(foes, (HALF * np.exp(logs)).tolist(), strict=True)), curve)


def mixed_groups(fit: ThreatFit) -> list[Group]:
    """Random groups of two or three kinds of foe, from easy to deadly. Each foe is in its share of them."""
    rng, least, most = random.Random(0), fit.budget(0.15), fit.budget(0.85)
    foes = [foe for foe, points in fit.points.items() if points < most]
    wanted, found = max(LEAST_MIXED, 3 * len(foes)), dict[str, Group]()
    for attempt in range(20 * wanted * (len(foes) > 1)):
        kinds = {foes[attempt % len(foes)], *rng.sample(foes, rng.choice([1, 2]))}
        shares = {foe: rng.uniform(1, 3) for foe in foes if foe in kinds}
        each = rng.uniform(least, most) / sum(shares.values())
        counts = {foe: max(1, round(share * each / fit.points[foe])) for foe, share in shares.items()}
        if len(counts) > 1 and least <= fit.total(counts) <= most and sum(counts.values()) <= MOST_COUNT:
            found[repr(counts)] = Group(counts)
        if len(found) == wanted:
            break
    return list(found.values())


def not_additive(fit: ThreatFit, fought: Sequence[Fought]) -> dict[str, float]:
    """The foes whose points do not add up, each with the share by which they miss.

    The foe that misses by most is taken first, and the rest are judged by the groups without it. A miss
    matters once it is half of the way from one level to the next.
    """
    allowed = math.log(fit.budget(LEVELS["deadly"]) / fit.budget(LEVELS["easy"])) / 4
    found, misses = {}, [(each.foes, fit.miss(each)) for each in fought]
    while misses:
        own: dict[str, tuple[list[float], list[float]]] = {}
        for foes, miss in misses:
            for foe in foes:
                own.setdefault(foe, ([], []))[len(foes) > 1].append(miss)
        off = {foe: _typical_miss(*each) for foe, each in own.items()}
        if off[worst := max(off, key=off.__getitem__)] <= allowed:
            break
        found[worst] = math.expm1(off[worst])
        misses = [each for each in misses if worst not in each[0]]
    return found


def _typical_miss(alone: Sequence[float], mixed: Sequence[float]) -> float:
    """The mean miss of a foe's groups; or the gap between its worth alone and in company, if that is more."""
    gap = abs(fmean(mixed) - fmean(alone)) if alone and mixed else 0
    return max(gap, fmean(map(abs, [*alone, *mixed])))


def _terms(toll: float) -> Floats:
    toll = min(max(toll, TELLING / 2), 1 - TELLING / 2)
    odds = math.log(toll / (1 - toll))
    return np.array([odds, odds**2])
