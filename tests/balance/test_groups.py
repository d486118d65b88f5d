"""Levels and groups in grids, goals, diffs and tuning."""

import tomllib

import pytest
from cases import slow
from written_games import game

import tiltyard
from tiltyard.games.editable import EditableGame
from tiltyard.reports import report_of

RULES = """fighter:
    level = 1
    life = 4
    aim = 0
tracks:
    hp = life + 2 * level
health hp
turn:
    if 1d10 + my.aim >= 6:
        foe.hp -= 1d4
"""
FIGHTERS = "[fighters]\nhero = { life = 8, aim = 1 }\norc = { life = 3, aim = 0 }\n"


def skirmish(goal=""):
    return game(RULES, FIGHTERS + (goal and f"[[goals]]\n{goal}"))


def test_both_varies_a_field_of_each_side():
    grid = tiltyard.grid(skirmish(), "both.level=1..3", a="hero", b="orc", measure="rounds")
    duels = [tiltyard.duel(skirmish(), f"hero,level={n}", f"orc,level={n}") for n in (1, 2, 3)]
    assert [row[0] for row in grid.values] == pytest.approx([each.rounds.mean for each in duels])
    assert (grid.to_json()["method"], grid.to_json()["margin"]) == ("exact", 0)
    with pytest.raises(tiltyard.TiltyardError, match="both vary"):
        tiltyard.grid(skirmish(), "both.level=1,2", "a.level=1,2")


def test_a_goal_names_the_levels_at_which_it_fails():
    longest = tiltyard.duel(skirmish(), "hero,level=3", "hero,level=3").rounds.mean
    goal = f'measure = "rounds"\nat_most = {longest + 0.01}\nover = "both.level=1..5"'
    (outcome,) = tiltyard.check(skirmish(goal)).goals
    assert [each.subject for each in outcome.failures] == ["level 4", "level 5"]


@pytest.mark.parametrize("measure", ["any_down", slow(None), slow("all_down")])
def test_a_grid_of_groups_agrees_with_their_battles(measure):
    grid = tiltyard.grid(skirmish(), "both.level=2", "b=3*orc,hero+2*orc", a="2*hero", measure=measure)
    assert grid.method == "simulated" and 0 < grid.margin <= 0.005
    for value, foes in zip(grid.values[0], ["3*orc,level=2", "hero,level=2+2*orc,level=2"], strict=True):
        battle = tiltyard.battle(skirmish(), "2*hero,level=2", foes, seed=5)
        assert value == pytest.approx(getattr(battle, measure or "win"), abs=0.012)
    assert "simulated" in report_of(grid).headline


def test_the_toll_of_a_duel_is_the_health_that_it_costs():
    duel = tiltyard.duel(skirmish(), "hero", "orc")
    left = duel.win * sum(health * chance for health, chance in duel.health_left["a"].items())
    grid = tiltyard.grid(skirmish(), "both.level=1", a="hero", b="orc", measure="toll")
    assert grid.values[0][0] == pytest.approx(1 - left / 10, abs=grid.margin)


def test_a_group_has_no_one_attack_and_no_unknown_fighter():
    with pytest.raises(tiltyard.TiltyardError, match="For a group, measure win"):
        tiltyard.grid(skirmish(), "both.level=1", a="2*hero", measure="lost")
    with pytest.raises(tiltyard.TiltyardError, match='no fighter "ork"'):
        tiltyard.grid(skirmish(), "both.level=1", a="hero,aim=2+ork")


def test_a_name_with_a_plus_is_one_fighter():
    named = game(RULES, '[fighters]\n"sword+board" = {}\n')
    assert tiltyard.grid(named, "a.aim=0", a="sword+board", measure="win").method == "exact"


RISKY = 'attacker = "2*hero"\ntarget = "2*orc"\nmeasure = "any_down"\nat_least = 0.3\nat_most = 0.4'


def test_a_diff_gives_the_risks_of_the_groups_that_goals_name():
    before = skirmish(RISKY)
    moves = tiltyard.diff(before, before.set({"fighters.orc.aim": 2})).matchups
    (move,) = [each for each in moves if each.a == "2*hero"]
    assert move.risks["any_down"][1] > move.risks["any_down"][0] + 0.03
    (same,) = tiltyard.diff(before, before.set({"fighters.orc.aim": 2}), a="hero", b="2*hero").matchups
    assert not same.has_moved


def test_tuning_meets_a_partys_goal_by_editing_its_foes():
    tuning = tiltyard.tune(skirmish(RISKY), budget=150)
    assert tuning.passed and not tuning.before.passed and tuning.method == "simulated"
    assert {each.path[1] for each in tuning.edits} == {"orc"}
    assert 0.29 < tiltyard.battle(tuning.game, "2*hero", "2*orc", seed=5).any_down < 0.41


def test_a_goals_groups_follow_a_renamed_fighter():
    rules = skirmish(RISKY.replace("2*orc", "orc,aim=1+2*orc+hero"))
    editable = EditableGame(rules.to_toml(), rules.system)
    editable.rename("fighters", "orc", "cave orc")
    assert tomllib.loads(editable.to_toml())["goals"][0]["target"] == "cave orc,aim=1+2*cave orc+hero"
