"""The fields that printed stat lines need: a monster's kinds of damage, and a unit's own melee figures."""

import pytest

import tiltyard

TARGET = "horde,models=1,wounds=200"  # Toughness 4, and a save of 6+


def lost(game, a, b, **changes):
    return tiltyard.attack(tiltyard.load(game).set(changes), a, b).mean_lost


def test_a_monsters_own_damage_has_kinds():
    troll = "troll,damage=4,damage_kind=fire,extra_damage=1,extra_kind=cold"
    whole = lost("hitpoints", troll, "fighter")
    assert lost("hitpoints", troll, 'fighter,immune=["fire"]') == pytest.approx(whole / 5)
    assert lost("hitpoints", troll, 'fighter,immune=["cold"]') == pytest.approx(whole * 4 / 5)


@pytest.mark.parametrize("kind", ["bludgeon and pierce", "Bludgeoning/Piercing", "piercing or bludgeon"])
def test_of_two_kinds_in_one_blow_the_more_harmful_counts(kind):
    changes = {"weapons.longsword.kind": kind}
    whole = lost("hitpoints", "fighter", "troll")
    assert lost("hitpoints", "fighter", 'troll,immune=["pierce"]', **changes) == whole
    assert lost("hitpoints", "fighter", 'troll,immune=["pierce","bludgeon"]', **changes) == 0


@pytest.mark.parametrize(("inches", "shots"), {0: 3, 12: 3, 13: 2, 25: 0}.items())
def test_rapid_fire_within_half_range(inches, shots):
    changes = {"weapons.rifle.rapid_fire": 1, "options.range": inches}
    assert lost("wargame", "troopers", TARGET, **changes) == pytest.approx(10 * shots / 2 / 2 * 5 / 6)


@pytest.mark.parametrize(("inches", "shots"), {12: 3, 20: 2}.items())
def test_rapid_fire_counts_the_distance_while_closing(inches, shots):
    changes = {"weapons.rifle.rapid_fire": 1, "options.range": inches, "options.closing": True}
    assert lost("wargame", "troopers,move=0", TARGET, **changes) == pytest.approx(10 * shots * 5 / 24)


def test_a_units_melee_figures_serve_only_melee():
    own = "models=1,skill=5,melee_skill=2,attacks=6"
    assert lost("wargame", f"horde,{own}", TARGET) == pytest.approx(6 * 5 / 6 / 2 * 5 / 6)
    assert lost("wargame", f"troopers,{own}", TARGET) == pytest.approx(2 * 2 / 6 / 2 * 5 / 6)
    both = lost("wargame", f'troopers,{own},other_weapons=["blade"]', TARGET)
    assert both == pytest.approx((6 * 5 / 6 + 2 * 2 / 6) / 2 * 5 / 6)


def test_no_strength_wounds_nothing():
    assert lost("wargame", "troopers", TARGET, **{"weapons.rifle.strength": 0}) == 0
