from fractions import Fraction

import pytest

import tiltyard


def test_conan_fells_joe():
    attack = tiltyard.attack("stagger", "conan", "joe")
    assert attack.out_fraction == Fraction(40, 81)
    assert attack.stages["hit"][True] == pytest.approx(80 / 81)
    assert attack.lost == pytest.approx({0: 41 / 81, 1: 40 / 81})


def test_blows_to_fell_by_hand():
    # Every hit staggers Joe, and half of them fell him at once; a second hit always does.
    blows = tiltyard.attack("stagger", "conan", "joe").blows
    assert blows.landed.distribution == pytest.approx({1: 0.5, 2: 0.5})
    assert (blows.landed.median, blows.landed.percentile(90), blows.never) == (1, 2, 0)
    assert blows.attempted.mean == pytest.approx(1.5 * 81 / 80)
    assert blows.attempted.distribution[2] == pytest.approx((1 / 81) * (40 / 81) + (40 / 81) * (80 / 81))


def test_a_landed_blow_counts_though_armor_stops_it():
    # Joe's 1d6 meets his double's soak of 4 half the time, and it takes two such blows.
    blows = tiltyard.attack("stagger", "joe", "joe").blows
    assert blows.landed.mean == pytest.approx(4)
    assert blows.attempted.mean == pytest.approx(4 / (1 - (2 / 6) ** 2))


def test_a_lost_turn_is_not_an_attack():
    fresh, stunned = (tiltyard.attack("pool", a, "hero") for a in ("hero", "hero,start.stunned=true"))
    assert stunned.lost == {0: 1}
    assert stunned.blows.attempted.mean == pytest.approx(fresh.blows.attempted.mean)


def test_a_target_that_cannot_be_felled():
    attack = tiltyard.attack(tiltyard.load("stagger").set({"options.range": 10}), "conan", "joe")
    assert (attack.out, attack.blows.never, attack.blows.attempted.mean, attack.blows.landed.median) == (
        0,
        1,
        None,
        None,
    )
    assert "No number of attacks" in repr(attack)


def test_given_forces_and_never_conditions():
    plain, given = (tiltyard.attack("pool", "hero", "hero", given=each) for each in ({}, {"hit": True}))
    assert given.landed == 1
    assert given.stages["attack"] == pytest.approx(plain.stages["attack"])
    assert given.stages["dice"][11] == pytest.approx(plain.stages["dice"][11])


def test_given_takes_rolls_choices_and_loose_names():
    given = {"Action": "Head", "skill": 6, "damage dice": 7, "trade": "effect"}
    attack = tiltyard.attack("stagger", "conan", "conan", given=given)
    assert (attack.effects["disoriented"], attack.lost) == (1, {0: 1})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"locaton": "head"}, 'Did you mean "location"'),
        ({"location": "haed"}, 'Did you mean "head"'),
        ({"damage_dice": 9}, "2 to 7"),
        ({"damage": "lots"}, "whole number"),
        ({"hit": 3}, '"yes", "no"'),
    ],
)
def test_a_bad_given_is_refused(given, message):
    with pytest.raises(tiltyard.TiltyardError, match=message):
        tiltyard.attack("stagger", "conan", "conan", given=given)


def test_exploding_dice_state_what_is_missing():
    game = tiltyard.load("stagger").set({"weapons.two-handed.damage": "1d6!"})
    for result in tiltyard.attack(game, "conan", "joe"), tiltyard.duel(game, "conan", "joe"):
        assert 0 < result.to_json()["missing_per_roll"] < 1e-14
        assert "cut off" in repr(result)
    assert tiltyard.duel("stagger", "conan", "joe").to_json()["missing_per_roll"] == 0
    assert tiltyard.duel(game, "conan", "joe").to_json()["missing_per_roll"] > 0
