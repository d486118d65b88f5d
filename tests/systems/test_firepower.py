import math
import random

import pytest
from systems.oracle import assert_attack, assert_close, game_of, merged, repeated, some, then

import tiltyard

BOTH = [True, False]
COVER = {
    "open": 0,
    "woods": 1,
    "hedge": 1,
    "fence": 1,
    "wall": 2,
    "ruins": 2,
    "dug_in": 2,
    "building": 3,
    "bunker": 4,
}


def random_game(rng):
    options = some(rng, range=[0, 0, 0, 6, 12, 18, 24, 25], long_shot=BOTH, best_save=[1, 2, 3])
    weapon = some(rng, shots=range(3), penetration=range(2, 9))
    if rng.random() < 0.7:
        weapon |= {
            "firepower": rng.randrange(1, 7),
            **some(rng, min_range=[6], long_range=[12], max_range=[24]),
        }
    else:
        weapon["strength"] = rng.randrange(7)
    flags = dict.fromkeys(["concealed", "gone_to_ground", "exposed", "at_the_double"], BOTH)
    a = {
        "models": 5,
        "start": {"models": rng.randrange(1, 6)},
        **some(rng, skill=range(1, 7), height=range(3)),
    }
    b = some(
        rng, models=range(1, 6), evasion=range(5), armor=range(7), toughness=range(6), regeneration=range(3)
    )
    b |= some(rng, terrain=COVER, height=range(3), **flags)
    return {
        "options": options,
        "weapons": {"x": weapon},
        "fighters": {"a": {**a, "weapon": "x"}, "b": {**b, "weapon": "x"}},
    }


def d6(needed):
    return sum(face >= needed for face in range(1, 7)) / 6


def count(dice, chance):
    return repeated(dice, lambda n: [(n + 1, chance), (n, 1 - chance)], 0).items()


def brute_force(data):
    options, weapon, (a, b) = data["options"], data["weapons"]["x"], data["fighters"].values()
    inches, terrain, shoots = options.get("range", 0), b.get("terrain", "open"), "firepower" in weapon
    evasion, armor, toughness = b.get("evasion", 0), b.get("armor", 0), b.get("toughness", 0)
    if shoots:
        above = b.get("height", 0) - a.get("height", 0)
        armor = max(
            armor, evasion + COVER[terrain] - 2 * b.get("at_the_double", 0) + (above > 0) - (above < 0)
        )
        evasion += not weapon.get("min_range", 0) <= inches <= weapon.get("long_range", math.inf)
        evasion += (
            (terrain != "open" or b.get("concealed", 0)) + b.get("gone_to_ground", 0) - b.get("exposed", 0)
        )
        toughness += terrain in ("ruins", "dug_in")
    hit = d6(evasion - a.get("skill", 0) + 4) or (1 / 36 if shoots and options.get("long_shot") else 0)
    hit *= inches <= weapon.get("max_range", math.inf if shoots else 0)
    through = hit * (1 - d6(max(options.get("best_save", 2), weapon.get("penetration", 0) - armor + 4)))

    def kills(penetrations):
        if toughness == 0:
            return [(penetrations, 1)]
        if shoots:
            each, chance = toughness, d6(weapon["firepower"])
        else:
            needed = toughness - weapon["strength"] + 4
            each, chance = 1, d6(6 if needed == 7 else max(2, needed))
        return [
            (max(0, n - b.get("regeneration", 0)) // each, p) for n, p in count(penetrations * each, chance)
        ]

    models = b.get("models", 1)
    killed = then(dict(count(a["start"]["models"] * weapon.get("shots", 1), through)), kills)
    return [((min(n, models), n >= models), p) for n, p in killed.items()]


@pytest.mark.parametrize("seed", range(6))
def test_an_attack_matches_brute_force(seed):
    rng = random.Random(seed)
    for _ in range(50):
        data = random_game(rng)
        assert_attack("firepower", data, brute_force(data))


def pair(weapon, target, **options):
    fighters = {"a": {"weapon": "x"}, "b": {"weapon": "x", **target}}
    return game_of("firepower", options=options, weapons={"x": weapon}, fighters=fighters), "a", "b"


@pytest.mark.parametrize("firepower", range(1, 7))
def test_the_designers_chart_of_one_penetration(firepower):
    for toughness in range(11):
        attack = tiltyard.attack(
            *pair({"firepower": firepower}, {"toughness": toughness}), given={"penetrations": 1}
        )
        assert attack.out == pytest.approx(((7 - firepower) / 6) ** toughness)


@pytest.mark.parametrize("weapon", [{}, {"shots": 0}, {"max_range": 6}, {"shots": 9}])
@pytest.mark.parametrize("evasion", [0, 9])
def test_given_penetrations_hold_whatever_the_shots(weapon, evasion):
    units = pair({"firepower": 4, **weapon}, {"models": 9, "toughness": 2, "evasion": evasion}, range=12)
    attack = tiltyard.attack(*units, given={"penetrations": 5})
    assert_close(attack.lost, merged((n // 2, math.comb(10, n) / 1024) for n in range(11)))


def test_a_volley_from_sixty_models():
    attack = tiltyard.attack("firepower", "gunners,models=60", "militia,models=200")
    assert attack.mean_lost == pytest.approx(180 * 4 / 6 * 4 / 6)


def test_terrain_is_data():
    game = tiltyard.load("firepower").set({"options.terrain.ruins.toughness": 2})
    attack = tiltyard.attack(game, "infantry", "garrison,models=1", given={"penetrations": 1})
    assert attack.out == pytest.approx(1 / 4)


def test_the_roster_covers_the_designers_chart():
    game = tiltyard.load("firepower")
    assert {row.firepower for row in game.weapons.values()} == {None, 1, 2, 3, 4, 5, 6}
    assert {unit.toughness for unit in game.fighters.values()} >= {0, 1, 2, 3, 4}


@pytest.mark.parametrize(
    ("weapon", "target", "message"),
    [
        ({}, {}, "either firepower"),
        ({"firepower": 4, "strength": 3}, {}, "not both"),
        ({"strength": 3, "max_range": 6}, {}, "no ranges"),
        ({"firepower": 4}, {"terrain": "wood"}, "woods"),
    ],
)
def test_refusals(weapon, target, message):
    with pytest.raises(tiltyard.TiltyardError, match=message):
        pair(weapon, target)


def test_separate_toughness_dice_kill_only_if_all_succeed():
    game = tiltyard.load("firepower").set({"options.separate_toughness": True})
    lost = tiltyard.attack(game, "infantry", "knights,toughness=2", given={"penetrations": 4}).lost
    assert lost == pytest.approx({n: math.comb(4, n) * 3 ** (4 - n) / 4**4 for n in range(5)})
