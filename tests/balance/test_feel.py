"""The measures of how a fight feels, in games small enough to work out by hand."""

import pytest
from written_games import game, turn

import tiltyard

COIN = "if 1d2 = 2:\n    foe.hp -= 1"


def measured(lines, measure, life, **sides):
    grid = tiltyard.grid(game(turn(lines)), f"both.life={life}", measure=measure, **sides)
    assert grid.margin < 0.05 * max(1, grid.values[0][0] or 0)
    return grid.values[0][0], grid.margin


def test_rolls_count_throws_and_not_dice_or_fixed_numbers():
    assert measured("x = 3d6\nfoe.hp -= 1 + (x > 18)", "rolls", 3)[0] == 5
    value, margin = measured(COIN, "rolls", 1)
    assert value == pytest.approx(2, abs=2 * margin)


@pytest.mark.parametrize("sides", [{}, {"a": "2*a", "b": "3*b"}])
def test_a_turn_that_misses_is_idle(sides):
    value, margin = measured("if 1d4 = 4:\n    foe.hp -= 1", "idle_turns", 2, **sides)
    assert value == pytest.approx(3 / 4, abs=2 * margin)


def test_the_side_behind_at_half_health_sometimes_comes_back():
    # At 1 against 2, the side behind wins 2/9 of the time if it is to act, and otherwise 1/9.
    value, margin = measured(COIN, "comebacks", 2)
    assert value == pytest.approx(1 / 6, abs=2 * margin)
    assert measured(COIN, "comebacks", 1)[0] is None


def test_going_first_is_worth_a_third_when_one_hit_in_two_decides():
    assert measured(COIN, "first_blow", 1) == (pytest.approx(100 / 3), 0)
    value, margin = measured(COIN, "first_blow", 1, a="2*a", b="2*b")
    battles = [tiltyard.battle(game(turn(COIN)), "2*a,life=1", "2*b,life=1", first=x, seed=1) for x in "ab"]
    assert value == pytest.approx(100 * (battles[0].score - battles[1].score), abs=2 * margin)
