"""The measures of how a fight feels, in games small enough to work out by hand."""

import pytest
from written_games import game, text, turn

import tiltyard
from tiltyard.games.game import from_text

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


@pytest.mark.slow
@pytest.mark.parametrize("measure", ["rolls", "idle_turns", "comebacks"])
def test_a_system_in_python_feels_as_the_same_written_rules_do(measure):
    coin = {
        "options": {"attack_roll": "1d2"},
        "fighters": {"x": {"defense": 2}},
        "balance": None,
        "goals": None,
    }
    grid = tiltyard.grid(tiltyard.load("hitpoints").set(coin), "both.hit_points=2", measure=measure)
    written, margin = measured(COIN, measure, 2)
    assert grid.values[0][0] == pytest.approx(written, abs=2 * (grid.margin + margin))


def test_a_drawn_card_is_a_roll_and_changes_nothing_by_itself():
    rules = (
        "deck fate:\n    cards | hit\n    1 | 1\n    3 | 0\ntracks:\n    hp = 1\n    pile = fate\nhealth hp\n"
    )
    rules += "turn:\n    card = draw(my.pile)\n    foe.hp -= card.hit\n"
    cards = from_text(text(rules).replace("format = 2", "format = 3"), "cards.toml")
    rolls, idle = (tiltyard.grid(cards, "a", b="b", measure=each) for each in ("rolls", "idle_turns"))
    # The first side's hit is its ith card and the second's its jth. Every draw but the last is idle.
    draws = sum(min(2 * i - 1, 2 * j) for i in range(1, 5) for j in range(1, 5)) / 16
    assert rolls.values[0][0] == pytest.approx(draws, abs=2 * rolls.margin)
    assert idle.values[0][0] == pytest.approx(1 - 1 / draws, abs=2 * idle.margin)


def test_a_fight_feels_as_it_is_played():
    rules = game(turn('way = choose("wait", "strike")\nif way = "strike":\n    foe.hp -= 4'))
    best, plain = (
        tiltyard.grid(rules, "a", measure="idle_turns", tactics=x, runs=3) for x in ("best", "plain")
    )
    assert best.values[0][0] < 0.2 and plain.values[0][0] == 1
