"""Closed forms for keeping the highest or lowest of many like dice.

Both split the rolls by the face on which the cut falls. With scores as exponents, the dice
ahead of that face are a power of one polynomial, and those behind it are a plain number.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

from tiltyard.dice.limits import Work
from tiltyard.dice.tables import CALL, ENTRY, SMALL_JOB, Weights, polynomial, weights_of

Faces: TypeAlias = Sequence[tuple[int, Weights]]  # the weight and the score of each, first kept first


def suits(faces: Faces, take: int) -> bool:
    """Whether the job is big enough, and the scores close enough together, for polynomials."""
    low, high = _range(faces)
    dense = high - low <= 20 * sum(len(score) for _, score in faces)
    return take > 1 and dense and len(faces) * (high - low + 1) * take**3 * ENTRY > 6 * SMALL_JOB


def keep_first(work: Work, faces: Faces, count: int, take: int) -> Weights:
    """The weights of the total score of the first `take` of `count` dice."""
    low, high = _range(faces)
    unit = max(sum(score.values()) for _, score in faces)
    bits = count * math.log2(sum(weight for weight, _ in faces)) + take * math.log2(unit)
    length = (high - low) * take + 1
    work.allow_outcomes(length)
    few_dropped = 5 * (count - take) < take and all([*score.values()] == [1] for _, score in faces)
    products = 4 + 2 * (count - take) ** 2 / count if few_dropped else take / 5
    work.spend(len(faces) * (take * CALL + products * length * (30 + bits * min(high - low + 4, 40) / 50)))
    total = _by_dropped(faces, count, take, low) if few_dropped else _by_kept(faces, count, take, low)
    return weights_of(total, low * take)


def _range(faces: Faces) -> tuple[int, int]:
    return min(min(score) for _, score in faces), max(max(score) for _, score in faces)


def _by_kept(faces: Faces, count: int, take: int, low: int) -> Any:
    """Sum over the last face kept and the number of dice ahead of it, by Horner's rule."""
    dropped = count - take
    behind = sum(weight for weight, _ in faces)
    total = ahead = polynomial({}, 0)
    base = min(faces[0][1])  # the lowest score so far, factored out to keep the polynomials short
    for weight, score in faces:
        behind -= weight
        ahead, base = ahead.left_shift(max(base - min(score), 0)), min(base, min(score))
        face = polynomial(score, base)
        part, power = polynomial({}, 0), polynomial({0: 1}, 0)
        ways = (weight + behind) ** dropped  # for the dice not ahead, with at most `dropped` behind
        too_many = behind ** (dropped + 1)
        for rest in range(dropped + 1, count + 1):
            ways = ways * (weight + behind) - math.comb(rest - 1, dropped) * too_many
            too_many *= weight
            power *= face
            part = part * ahead + power * (math.comb(count, rest) * ways)
        total += part.left_shift((base - low) * take)
        ahead += face * weight
    return total


def _by_dropped(faces: Faces, count: int, take: int, low: int) -> Any:
    """Sum over the first face dropped: too few dice are behind it, but enough are on it or behind."""
    dropped = count - take
    behind = sum(weight for weight, _ in faces)
    total = ahead = polynomial({}, 0)
    if not dropped:
        return sum(polynomial(score, low) * weight for weight, score in faces) ** count
    power = ahead
    for weight, score in faces:
        face = polynomial(score, low)
        before = power * _few_behind(ahead, face * behind, count, dropped)
        ahead, behind = ahead + face * weight, behind - weight
        power = ahead ** (take + 1)
        after = power * _few_behind(ahead, face * behind, count, dropped)
        total += (after - before).right_shift(face.degree() * dropped)
    return total


def _few_behind(ahead: Any, behind: Any, count: int, dropped: int) -> Any:
    """The first `dropped` terms of (ahead + behind) ** count, less their common power of `ahead`."""
    part, power = polynomial({}, 0), polynomial({0: 1}, 0)
    for few in range(dropped):
        part = part * ahead + power * math.comb(count, few)
        power *= behind
    return part
