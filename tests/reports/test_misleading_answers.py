"""Answers whose figures were right, and that were shown so as to mislead."""

import pytest
from written_games import game, turn

import tiltyard
from tiltyard.reports import report_of


def test_a_grid_over_range_says_when_nobody_moves():
    def headline(rules):
        return report_of(
            tiltyard.grid(rules, "options.range=0,9", a="archer", b="knight", measure="win")
        ).headline

    assert "nobody moves" in headline("stagger")
    assert "nobody moves" not in headline(tiltyard.load("stagger").set({"options.closing": True}))


def test_advice_that_cannot_win_scores_nothing():
    rules = turn(
        'way = choose("wait", "strike")\nif way = "strike" and my.skill:\n    foe.hp -= 1d7 + 1d3 - 2'
    )
    for life in range(5, 12):
        fighters = f"[fighters]\na = {{ skill = 1 }}\nb = {{ life = {life} }}\n"
        sides = tiltyard.tactics(game(rules, fighters), "a", "b").sides
        assert (sides["a"].advice_score, sides["b"].advice_score) == (1, 0)


def test_a_bar_of_a_chance_is_full_at_100_percent():
    lines = str(tiltyard.duel(game(turn("foe.hp -= 1d6")), "a", "b")).splitlines()
    assert [line.count("\u2588") for line in lines if line.startswith(("a wins  ", "b wins  "))] == [15, 15]


def test_the_chance_to_win_moves_in_the_middle_of_a_turn():
    rules = game(turn("foe.hp -= 1d6\nfoe.hp -= 1d2"))
    asked = [
        tiltyard.play(rules, "a", "b", first="a", seed=1, typed_dice=True, answers=answers).question.chance
        for answers in ([], *([str(face)] for face in range(1, 7)))
    ]
    assert asked[0] == pytest.approx(tiltyard.duel(rules, "a", "b", first="a").win)
    assert asked[0] == pytest.approx(sum(asked[1:]) / 6) and asked[1] < asked[0] < asked[6]
