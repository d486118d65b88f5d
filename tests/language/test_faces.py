"""Lists of faces are merged by what the rules look at, which must never change an answer."""

import itertools
import math
from collections import Counter

import icepool
import pytest
from written_games import stage

LOOKS = {
    "sum(p) * 10 + count(p = 1)": lambda p: sum(p) * 10 + p.count(1),
    "sum(highest(p, 2)) * 10 + count(p < 3)": lambda p: sum(p[:2]) * 10 + sum(face < 3 for face in p),
    "max(p) * 100 + sum(p) + count(p)": lambda p: p[0] * 100 + sum(p) + len(p),
    "min(p) * 10 + count(p >= 3)": lambda p: p[-1] * 10 + sum(face >= 3 for face in p),
    "count(p != 2)": lambda p: len(p) - p.count(2),
    "ceil(count(p > 5 / 2) / 2)": lambda p: math.ceil(sum(face > 2.5 for face in p) / 2),
    "floor(count(p >= 5 / 2) + count(p = 3 / 2))": lambda p: sum(face >= 2.5 for face in p),
}
POOLS = {
    "4d4": lambda rolled: rolled,
    "4d4kh3": lambda rolled: sorted(rolled)[1:],
    "4d4kl2": lambda rolled: sorted(rolled)[:2],
    "3d4dl1 + 1d4": lambda rolled: [*sorted(rolled[:3])[1:], rolled[3]],
}


@pytest.mark.parametrize("pool", POOLS)
@pytest.mark.parametrize("look", LOOKS)
def test_a_merged_list_gives_what_every_roll_does(pool, look):
    rolls = itertools.product(range(1, 5), repeat=4)
    counts = Counter(LOOKS[look](sorted(POOLS[pool](each), reverse=True)) for each in rolls)
    expected = {value: count / 4**4 for value, count in counts.items()}
    assert stage(f"p = faces({pool})\nx = {look}") == pytest.approx(expected, abs=1e-12)


def test_ten_dice_can_be_both_summed_and_counted():
    found = stage("p = faces(10d10)\nx = sum(p) + 1000 * count(p = 1)")
    expected = 10 @ icepool.Die([1001, *range(2, 11)])
    assert found == pytest.approx({each: float(expected.probability(each)) for each in expected}, abs=1e-12)


def test_exploding_dice_can_be_both_summed_and_counted():
    found = stage("p = faces(2d6!)\nx = sum(p) + count(p >= 5)")
    assert sum(value * chance for value, chance in found.items()) == pytest.approx(2 * (4.2 + 0.4))
