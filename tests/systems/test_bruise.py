import random

import pytest
from cases import seeds
from systems.oracle import assert_attack, rested, sheet_of, some, terms, throws

import tiltyard

BOTH = [True, False]
FACES = ["head", "arms", "torso", "torso", "torso", "legs"]
MODIFIERS = [-3] * 3 + [-2] * 3 + [-1] * 3 + [0] * 4 + [1] * 3 + [2] * 3 + [3] * 3


def modifier(row, score):
    return MODIFIERS[row.get(score, 10)]


def random_game(rng):
    options = some(
        rng,
        harm=["tracks", "tracks", "hit_points"],
        two_handed=["own", "1d6", "1d6+1"],
        tie=["wound", "bruise"],
        extra_margin=range(7),
        range=[0, 0, 0, 30],
    )
    weapon = some(rng, kind=["pierce", "slash", "slash", "bludgeon"], two_handed=BOTH, ranged=BOTH)
    weapon["damage"] = rng.choice(["1d6-1", "1d6+3", "2d6", "3d4-4"])
    armor = {
        "pad": {"soak": 1, "underlayer": True},
        "hide": {"soak": rng.randrange(3)},
        "plate": {"soak": 4, "metal": True},
    }
    layers = [["pad"], ["hide"], ["plate"], ["pad", "plate"], ["hide", "pad"]]
    a = some(rng, strength=range(22), attack=range(-2, 9), weapon=["x"])
    b = some(
        rng, constitution=range(22), agility=range(22), hit_points=range(2, 20), cover=[[1], [3], [4, 5, 6]]
    )
    b["armor"] = some(rng, **dict.fromkeys(FACES, layers))
    con = modifier(b, "constitution")
    health = b.get("hit_points", 10) if options.get("harm") == "hit_points" else 4 + con
    b["start"] = {"bruises": 6 + con - rng.randrange(4), "wounds": rng.randrange(health)}
    return {
        "options": options,
        "weapons": {"x": weapon},
        "armor": armor,
        "fighters": {"a": a, "b": b},
    }, health


def brute_force(data, health):
    options, a, b = data["options"], *data["fighters"].values()
    weapon = data["weapons"].get(a.get("weapon"), {"damage": "1d3", "kind": "bludgeon"})
    hit = sum(die + a.get("attack", 0) >= 10 + modifier(b, "agility") for die in range(1, 21)) / 20
    hit *= not options.get("range") or weapon.get("ranged", False)
    yield (0, False), 1 - hit
    swapped = weapon.get("two_handed") and options.get("two_handed", "own") != "own"
    number, sides, plus = terms(options["two_handed"] if swapped else weapon["damage"])
    plus += modifier(a, "strength") * (2 if swapped else 1)
    left = health - b["start"]["wounds"]
    for face, at in enumerate(FACES, 1):
        layers = [data["armor"][name] for name in b["armor"].get(at, [])]
        metal = any(layer.get("metal") for layer in layers)
        extra = weapon.get("kind") == "slash" and (metal or not layers)
        for faces, p in throws(number + extra, sides):
            damage = sum(faces[:number] if metal else faces[-number:]) + plus
            soak = sum(layer["soak"] for layer in layers)
            lost = (
                0
                if face in b.get("cover", []) or damage <= 0
                else dealt(options, weapon, b, at, damage, soak)
            )
            yield (min(lost, left), lost >= left), hit * p / 6


def dealt(options, weapon, b, at, damage, soak):
    if options.get("harm") == "hit_points":
        return max(0, damage - soak)
    room = 6 + modifier(b, "constitution") - b["start"]["bruises"]
    blunt = weapon.get("kind") == "bludgeon"
    over = damage if blunt else damage - soak
    if over < 0 or (over == 0 and options.get("tie") == "bruise"):
        return int(room == 0)
    marks = 1 + (at in ("head", "torso")) + (over >= options.get("extra_margin", 5))
    return max(0, marks - room) if blunt else marks


@pytest.mark.parametrize("seed", seeds(3, 6))
def test_an_attack_matches_brute_force(seed):
    rng = random.Random(seed)
    for _ in range(50):
        data, health = random_game(rng)
        assert_attack("bruise", data, brute_force(data, health))


def test_the_designers_tables():
    game = tiltyard.load("bruise")
    assert [row.soak for row in game.armor.values()] == [1, 1, 2, 3, 7, 12]
    melee = {(str(row.damage), row.kind) for row in game.weapons.values() if not row.ranged}
    assert melee == {
        (dice, kind) for dice in ("1d6-1", "1d6", "2d6") for kind in ("pierce", "slash", "bludgeon")
    }
    bows = [str(row.damage) for row in game.weapons.values() if row.ranged]
    assert bows == ["1d6-1", "1d6", "1d6+3", "2d6-1", "2d6"]


def test_a_low_wall_stops_half_of_all_hits():
    attack = tiltyard.attack("bruise", "soldier", "archer", given={"hit": True})
    assert attack.stages["stopped_by_cover"][True] == pytest.approx(1 / 2)
    assert attack.stages["location"] == pytest.approx({"head": 1 / 6, "arms": 1 / 6, "torso": 1 / 6})


def test_the_tables_are_data():
    changes = {"locations": ["shell", "eye"], "vital": {"eye": 3}, "modifiers": {"0": 0, "10": 5}}
    game = tiltyard.load("bruise").set(
        {"fighters.archer": None, "fighters.pikeman": None, "options": changes}
    )
    attack = tiltyard.attack(game, "soldier,weapon=spear", "soldier,armor=none", given={"hit": True})
    assert attack.lost == pytest.approx({2: 1 / 2, 5: 1 / 2})


def test_armor_may_be_given_by_energy():
    plate = {"thickness": 2, "grade": "hardened", "padding": 30}
    game = tiltyard.load("bruise").set({"armor.milanese": plate, "armor.mail": {"joules": 80}})
    soaks = {
        row["Location"]: row["Soak"]
        for row in sheet_of(game, "soldier,armor={torso=milanese,head=mail}")["Soak"]
    }
    assert (soaks["torso"], soaks["head"], game.armor["milanese"].is_metal) == (12, 3, True)
    assert sheet_of(game.set({"options.joules_per_point": 10}), "soldier,armor=mail")["Soak"][-1]["Soak"] == 8
    assert (
        "extrapolation"
        in sheet_of(game.set({"armor.milanese.thickness": 4}), "soldier,armor=milanese")["Warning"]
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"armor.chain.joules": 80}, "one of soak, joules and thickness"),
        ({"armor.chain": {"thickness": 1, "grade": "mithril"}}, "no grade"),
        ({"weapons.sword.damage": "1d6!"}, "plain dice"),
        ({"fighters.archer.cover": [7]}, "from 1 to 6"),
        ({"fighters.archer.agility": 22}, "from 0 to 21"),
        ({"options.vital": {"haed": 1}}, "head"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(tiltyard.TiltyardError, match=message):
        tiltyard.load("bruise").set(changes)


def test_rest_clears_bruises_and_heals_only_by_option():
    assert rested("bruise", "soldier", bruises=4, wounds=3) == {"bruises": 0, "wounds": 3, "advanced": 0}
    assert rested(tiltyard.load("bruise").set({"options.rest_heals": 2}), "soldier", wounds=3)["wounds"] == 1
