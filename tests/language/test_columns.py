"""Fractions, blank cells, lists, steps and layers, each by all three methods."""

import pytest
from fights.sampling import agrees
from machine_games import by_whole_positions
from written_games import game

import tiltyard
from tiltyard import TiltyardError
from tiltyard.games.game import warnings_of
from tiltyard.rules import schema

RULES = """fighter:
    load = 0.0
    reach = number or blank
    resists = list of words
    cover = list of numbers
    armor = layers for each of "head", "body"
    carried = load + weapon.weight + armor.weight["body"] / 3
weapon:
    damage = 2 or dice
    kind = ""
    weight = 1/3        # Drawback: more. Printed: {}st. Essential.
    limit = decimal or blank
    bands = steps of dice
armor:
    soak = 0
    weight = 0.0
    metal = no
options:
    luck = 0.25
deck cards:
    cards | bonus
    3     | 0
    1     | 4
tracks:
    hp = 100
health hp
unfit when carried > 9.5 as "it carries too much."
turn:
    foe.hp -= """
TABLES = """
[weapons]
bow = { damage = "1d4+1", kind = "Fire", weight = 0.5, limit = 0, bands = { 10 = "7", 5 = "3" } }
[armor]
mail = { soak = 3, weight = 2, metal = true }
cloth = { soak = 1, weight = "1/2" }
[fighters]
a = { load = "2/3", weapon = "bow", armor = ["mail", "cloth"], reach = 0 }
b = { resists = "fire", cover = [5, 6], armor = { body = ["mail", "cloth"] } }
"""


def written(damage):
    return game(f"{RULES}{damage}\n", TABLES)


@pytest.mark.parametrize(
    ("damage", "lost"),
    [
        ("floor(6 * my.carried) + (my.carried = 2)", {13: 1}),
        ("ceil(foe.carried * 1.5) + (foe.weapon.weight < 0.34)", {3: 1}),
        ("floor(1d4 * my.weapon.weight)", {0: 1 / 4, 1: 1 / 2, 2: 1 / 4}),
        ("chance(luck) + 2 * chance(1) + 4 * chance(0)", {2: 3 / 4, 3: 1 / 4}),
        ("is_blank(my.reach) + 2 * is_blank(foe.reach) + 4 * is_blank(foe.weapon.limit) + foe.reach", {6: 1}),
        ("(foe.resists has my.weapon.kind) + 2 * (foe.cover has 1d6)", {1: 2 / 3, 3: 1 / 3}),
        ("roll(step(my.weapon.bands, 1d3 * 4.5, foe.weapon.damage))", {2: 1 / 3, 3: 1 / 3, 7: 1 / 3}),
        ("count(my.weapon.bands) + 10 * foe.weapon.absent + 20 * my.weapon.bare", {12: 1}),
        ('foe.armor.soak["head" if 1d2 = 1 else "body"]', {0: 1 / 2, 4: 1 / 2}),
        ('foe.armor.metal["body"] + 2 * foe.armor.bare["head"] + 4 * my.armor.bare["head"]', {3: 1}),
        ("roll(with_advantage(my.weapon.damage))", {2: 1 / 16, 3: 3 / 16, 4: 5 / 16, 5: 7 / 16}),
        ("roll(with_disadvantage(1d2, 2))", {1: 7 / 8, 2: 1 / 8}),
        ("random(cards).bonus", {0: 3 / 4, 4: 1 / 4}),
    ],
)
def test_every_method_gives_the_loss_that_was_worked_out_by_hand(damage, lost):
    sides = written(damage), "a", "b"
    assert tiltyard.attack(*sides).lost == pytest.approx(lost)
    assert by_whole_positions(tiltyard.attack, *sides).lost == pytest.approx(lost)
    sampled = tiltyard.attack(*sides, simulate=True, runs=2_000).lost
    assert sampled.keys() == lost.keys()
    assert all(agrees(sampled[each], lost[each], 2_000) for each in lost)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("my.load", "this can be a fraction"),
        ("(my.load)d6", "this can be a fraction"),
        ("1d6 + 1d6 + luck", "this can be a fraction"),
        ("is_blank(my.load)", "only a column such as"),
        ("step(my.load, 1, 2)", "steps of dice"),
        ('my.armor has "x"', "a column at a time"),
    ],
)
def test_a_misuse_is_explained(damage, cause):
    with pytest.raises(TiltyardError, match=cause):
        written(damage)


def test_a_fighter_who_is_unfit_is_refused_and_the_rest_can_fight():
    heavy = written("1").set({"fighters.a.load": 9})
    with pytest.raises(TiltyardError, match="it carries too much"):
        tiltyard.attack(heavy, "a", "b")
    assert tiltyard.attack(heavy, "b", "b").mean_lost == 1


def test_armor_at_a_location_that_the_rules_lack_is_refused():
    with pytest.raises(TiltyardError, match='no location "tail"'):
        written("1").set({"fighters.b.armor": {"tail": "mail"}})


def test_layers_need_no_locations():
    rules = "fighter:\n    armor = layers\narmor:\n    soak = 0\ntracks:\n    hp = 9\nhealth hp\nturn:\n"
    tables = '[armor]\nx = { soak = 1 }\ny = { soak = 2 }\n[fighters]\na = { armor = ["x", "y"] }\n'
    layered = game(f"{rules}    foe.hp -= 5 - foe.armor.soak\n", tables)
    assert (warnings_of(layered), layered.data["format"]) == ([], 3)
    assert tiltyard.attack(layered, "a", "a").lost == {2: 1}


def test_a_comment_marks_a_drawback_and_how_a_column_is_printed():
    weight = schema.describe(written("1").system.weapon)["weight"]
    assert (weight.drawback, weight.written, weight.essential) == ("more", "{}st", "weight")
