"""Several weapons and kinds of model, against walks that roll one die at a time."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from cases import slow
from fights.sampling import check_against_the_duel

import tiltyard
from tiltyard.games.game import from_text

WARGAME = """format = 1
system = "wargame"
[weapons]
rifle = { attacks = 2, strength = 4, ap = 1, range = 24 }
cannon = { attacks = 2, strength = 8, ap = 3, damage = 2, range = 48 }
hammer = { attacks = 1, strength = 5, damage = "1d3" }
fisher = { attacks = 36, skill = 3, wound_on = 5, reroll_hits = "non_critical", auto_wound = true }
hex = { attacks = 4, skill = 3, damage = 2, mortal_wounds = "1d2", critical_hit = 5 }
[fighters]
squad = { models = 4, skill = 3, weapon = "rifle", other_models = [{ name = "gunner", weapon = "cannon" }] }
guards = { models = 5, wounds = 2, save = 3, weapon = "hammer" }
wall = { wounds = 100 }
[fighters.retinue]
models = 2
wounds = 2
save = 4
weapon = "rifle"
other_weapons = ["hammer"]
other_models = [
  { name = "lord", wounds = 3, save = 2, toughness = 8, skill = 2 },
  { name = "hound", wounds = 1, save = 7, weapon = "hammer", falls_first = true },
]
"""
FIREPOWER = """format = 1
system = "firepower"
[weapons]
rifle = { shots = 1, firepower = 4, max_range = 24 }
lance = { shots = 1, firepower = 2, penetration = 2 }
blade = { shots = 1, strength = 2 }
[fighters]
squad = { models = 2, weapon = "rifle", other_models = [{ skill = 2 }, { weapon = "lance" }] }
herd = { toughness = 2, weapon = "blade", other_models = [{ models = 2, toughness = 1, armor = 1 }] }
"""


@pytest.fixture(scope="module")
def wargame():
    return from_text(WARGAME, "wargame.toml")


def passes(needed):
    return Fraction(max(0, 7 - needed), 6)


def after_attack(units, wounds, ap, damage):
    """`units` gives the chance of each row of (wounds left, save), from the first to fall."""
    after = Counter()
    for models, chance in units.items():
        lands = wounds * (1 - passes(models[0][1] + ap)) if models else 0
        after[models] += chance * (1 - lands)
        for dealt in damage * bool(models):
            left, save = models[0]
            after[((left - dealt, save),) * (left > dealt) + models[1:]] += chance * lands / len(damage)
    return after


def lost(units, whole):
    found = Counter()
    for models, chance in units.items():
        found[whole - sum(left for left, _ in models)] += chance
    return pytest.approx({count: float(chance) for count, chance in found.items() if chance}, abs=1e-12)


def test_eight_shots_and_then_two_heavy_ones(wargame):
    assert tiltyard.attack(wargame, "squad", "guards").mean_lost == pytest.approx(2.843271910, abs=1e-9)


def test_fishing_for_sixes(wargame):
    assert tiltyard.attack(wargame, "wall,weapon=fisher", "wall").mean_lost == pytest.approx(16, abs=1e-9)
    plain = wargame.set({"weapons.fisher.auto_wound": False})  # with nothing to fish for, hits are kept
    assert tiltyard.attack(plain, "wall,weapon=fisher", "wall").mean_lost == pytest.approx(36 * 8 / 9 / 3)


def test_each_wound_is_saved_by_the_model_that_is_next_to_fall(wargame):
    units = {((1, 7), (2, 4), (2, 4), (3, 2)): 1}
    for wounds, ap, damage in [(passes(4), 1, [1])] * 8 + [(passes(2), 3, [2])] * 2:
        units = after_attack(units, passes(3) * wounds, ap, damage)
    assert tiltyard.attack(wargame, "squad", "retinue").lost == lost(units, 8)
    alone = tiltyard.attack(wargame, "squad", "retinue,start={left=3}")
    assert alone.stages["wound_on"] == {6: 1}  # the lord's own Toughness counts once he is the majority


@pytest.mark.parametrize(("left", "soldiers", "hounds"), [(8, 2, 1), (7, 2, 0), (4, 1, 0), (3, 0, 0)])
def test_weapons_fall_with_their_models(wargame, left, soldiers, hounds):
    rifle, hammer = (passes(4), 1, [1]), (passes(3), 0, [1, 2, 3])
    attacks = [(4, *rifle)] * 2 * soldiers + [(4, *hammer)] * soldiers
    attacks += [(2, *rifle), (2, *rifle), (2, *hammer)] + [(4, *hammer)] * hounds
    units = {((2, 3),) * 5: 1}
    for skill, wounds, ap, damage in attacks:
        units = after_attack(units, passes(skill) * wounds, ap, damage)
    assert tiltyard.attack(wargame, f"retinue,start={{left={left}}}", "guards").lost == lost(units, 10)


def test_only_the_weapons_that_reach_are_used(wargame):
    attack = tiltyard.attack(wargame.set({"options.range": 30}), "squad", "wall")
    assert attack.mean_lost == pytest.approx(2 * passes(3) * passes(2) * 2)


@pytest.mark.parametrize("instead", [False, True])
def test_mortal_wounds_come_last_and_spill(wargame, instead):
    found = Counter()
    for faces in product(range(1, 7), repeat=2):
        hits, criticals = sum(face >= 3 for face in faces), sum(face >= 5 for face in faces)
        for mortal in product((1, 2), repeat=criticals):
            units = {((3, 5),) * 2: Fraction(1, 36 * 2**criticals)}
            for _ in range(hits - criticals * instead):
                units = after_attack(units, passes(4), 0, [2])
            for models, chance in units.items():
                found[min(6, 6 - sum(left for left, _ in models) + sum(mortal))] += chance
    game = wargame.set({"weapons.hex.attacks": 2, "weapons.hex.mortal_instead": instead})
    attack = tiltyard.attack(game, "wall,weapon=hex", "wall,models=2,wounds=3,save=5")
    assert attack.lost == pytest.approx({count: float(p) for count, p in found.items() if p})


def test_many_mortal_wounds_are_rolled_in_handfuls_and_can_be_ignored(wargame):
    attack = tiltyard.attack(wargame, "wall,weapon=hex,models=3", "wall,ignore_wounds=5")
    assert attack.mean_lost == pytest.approx(12 * (passes(3) * passes(4) * 2 + passes(5) * 1.5) * 2 / 3)


def test_rolled_reduction(wargame):
    game = wargame.set({"weapons.hammer.damage": 3, "options.minimum_damage": 0})
    attack = tiltyard.attack(game, "wall,weapon=hammer", "wall,reduction_dice=1d4")
    assert attack.mean_lost == pytest.approx(passes(4) * passes(3) * (2 + 1) / 4)


def test_firepower_pools_like_weapons_and_tests_against_the_majority():
    game = from_text(FIREPOWER, "firepower.toml")
    shots = [passes(4) * (1 - passes(3)) * passes(4)] * 2 + [passes(2) * (1 - passes(3)) * passes(4)]
    lance = passes(4) * (1 - passes(5)) * passes(2)
    found = Counter()
    for kills in product((0, 1), repeat=4):
        chance = 1
        for killed, each in zip(kills, [*shots, lance], strict=True):
            chance *= each if killed else 1 - each
        found[min(3, sum(kills))] += float(chance)
    assert tiltyard.attack(game, "squad", "herd").lost == pytest.approx(dict(found))
    # At Toughness 2, the rifles' penetrations share one pool: two of them kill on any two successes of four.
    two = tiltyard.attack(
        game, "squad,models=1,other_models=[{skill=2}]", "herd,other_models=[]", given={"penetrations": 1}
    )
    assert two.out == pytest.approx(11 / 16)
    last = tiltyard.attack(game, "squad,start={models=1}", "herd")
    assert last.out == 0 and last.mean_lost == pytest.approx(lance)


@pytest.mark.parametrize("closing", [True, slow(False)])
@pytest.mark.parametrize(
    ("text", "foe"), [(WARGAME, "retinue"), (FIREPOWER, "herd")], ids=["wargame", "firepower"]
)
def test_battles_agree_with_the_duel(text, foe, closing):
    game = from_text(text, "game.toml").set({"options.closing": closing, "options.range": 30 * closing})
    check_against_the_duel(game, "squad", foe, narrated=60)
    assert "Models, in the order that they fall" in tiltyard.sheet(game, foe).entries


@pytest.mark.parametrize("text", [WARGAME, FIREPOWER], ids=["wargame", "firepower"])
def test_a_workbook_keeps_them(text, tmp_path):
    game = from_text(text, "game.toml")
    tiltyard.export(game, tmp_path / "game.xlsx")
    back = tiltyard.import_sheet(game.system.name, "all", tmp_path / "game.xlsx").game
    assert back.fighters == game.fighters


def test_an_unknown_weapon_of_a_model_is_named():
    with pytest.raises(tiltyard.TiltyardError, match=r'(?s)other_models.*Did you mean "cannon"'):
        from_text(WARGAME.replace('weapon = "cannon"', 'weapon = "canon"'), "game.toml")


def test_replacing_the_weapons_keeps_those_that_other_models_carry(tmp_path):
    gunner = {"name": "hex", "weapon": "cannon", "other_weapons": ["hammer"]}
    squad = {"weapon": "rifle", "other_models": [gunner]}
    game = from_text(WARGAME, "mine.toml").set({"fighters": {"squad": squad}})
    (tmp_path / "weapons.csv").write_text("name,attacks,strength\nrifle,3,4\n")
    result = tiltyard.import_sheet(game, "weapons", tmp_path / "weapons.csv", replace=True)
    assert set(result.game.weapons) == {"rifle", "cannon", "hammer"}
    assert any('"cannon"' in each and "the fighter squad uses it" in each for each in result.warnings)
