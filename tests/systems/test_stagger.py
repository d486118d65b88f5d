import random
from fractions import Fraction

import pytest
from cases import seeds
from systems.oracle import assert_attack, rested, sheet_of, some, throws, totals

import tiltyard

FACES = ["legs", "torso", "torso", "arms", "head", "chink"]
SHARES = {"legs": 1, "torso": 2, "arms": 1, "head": 1}
EFFECTS = ["crippled", "disarmed", "disoriented"]
BOTH = [True, False]


def random_game(rng):
    options = some(
        rng,
        to_hit=["d6", "d20"],
        hit_locations=[True, True, False],
        massive_margin=range(2, 7),
        skill_roll=["highest", "sum"],
        extra_sixes=BOTH,
        wound_clears_stagger=BOTH,
        prone_penalty=range(3),
        range=[0, 0, 0, 10, 25, 60],
    )
    bands = [{}, {"25": "1d6+4", "50": "1d3"}, {"25": "2d4"}]
    weapon = {"damage": rng.choice(["1d6-1", "1d6+3", "2d4"])}
    weapon |= some(rng, strength=range(3), weight=["1/3", 1], bands=bands)
    armor = {
        "pad": {"soak": 1, "weight": 1, "underlayer": True},
        "mail": {"soak": 3, "weight": 2},
        "plate": {"soak": 6, "weight": 6, "heavy": True, **some(rng, simple_soak=[4], simple_dodge=[1])},
    }
    layers = [["pad"], ["mail"], ["plate"], ["pad", "plate"], ["mail", "pad"]]

    def fighter():
        small = range(-2, 3)
        row = some(
            rng,
            martial=range(5),
            strength=small,
            stamina=small,
            savvy=range(-1, 2),
            attack=range(7),
            dexterity=small,
            shield=range(3),
            misc=range(2),
            mook=[True, False, False],
            load=[0, "1/2", 4, 30],
            weapon=["x"],
        )
        by_location = options.get("hit_locations", True) and rng.random() < 0.5
        row["armor"] = (
            some(rng, **dict.fromkeys(SHARES, layers)) if by_location else rng.choice([[], *layers])
        )
        staggered = rng.random() < 0.5
        effects = some(rng, **dict.fromkeys(EFFECTS, BOTH)) if staggered else {}
        row["start"] = {
            "staggered": staggered,
            "wounds": rng.randrange(track(row) + 1 - staggered),
            **effects,
        }
        return row

    fighters = {"a": fighter(), "b": fighter()}
    return {"options": options, "weapons": {"x": weapon}, "armor": armor, "fighters": fighters}


def track(row):
    return 1 if row.get("mook") else max(1, 2 + row.get("martial", 0) // 2 + row.get("stamina", 0))


def worn(data, row, at):
    suit = row["armor"]
    return [data["armor"][name] for name in (suit.get(at, []) if isinstance(suit, dict) else suit)]


def has_locations(data):
    b = data["fighters"]["b"]
    heavy = any(layer.get("heavy") for layer in worn(data, b, "torso"))
    return data["options"].get("hit_locations", True) and (heavy or not b.get("mook"))


def hit_chance(data, aim):
    options, a, b = data["options"], *data["fighters"].values()
    penalty = 2 * a["start"]["staggered"] + (a["start"]["wounds"] == track(a))
    called = aim not in ("attack", "torso")
    defense = -options.get("prone_penalty", 0) * b["start"].get("crippled", False)
    if not options.get("hit_locations", True):
        defense += sum(layer.get("simple_dodge", 0) for layer in worn(data, b, "torso"))
    if options.get("to_hit") == "d20":
        shield = 0 if b["start"].get("disarmed") else b.get("shield", 0)
        defense += 10 + b.get("dexterity", 0) + b.get("misc", 0) + shield
        return sum(die + a.get("attack", 0) - penalty - 4 * called >= defense for die in range(1, 21)) / 20
    weight = Fraction(b.get("load", 0)) + Fraction(data["weapons"]["x"].get("weight", 0)) * ("weapon" in b)
    weight += sum(Fraction(layer["weight"] * n, 5) for at, n in SHARES.items() for layer in worn(data, b, at))
    band = min(4, weight // max(1, 4 + b.get("stamina", 0)))
    defense += 2 + b.get("martial", 0) // 2 + b.get("savvy", 0) - band
    ranks = a.get("martial", 0)

    def skill(faces):
        if ranks == 0:
            return min(faces)
        if options.get("skill_roll") == "sum":
            return sum(faces)
        return max(faces) + options.get("extra_sixes", True) * max(0, faces.count(6) - 1)

    bonus = a.get("savvy", 0) - penalty - called
    return sum(p for faces, p in throws(ranks or 2, 6) if skill(faces) + bonus >= defense)


def brute_force(data, aim):
    options, a, b = data["options"], *data["fighters"].values()
    armed = "weapon" in a and not a["start"].get("disarmed")
    weapon = data["weapons"]["x"] if armed else {"damage": "1d3"}
    yards, dice = options.get("range", 0), weapon["damage"]
    for start, band in weapon.get("bands", {}).items():
        dice = band if yards >= int(start) else dice
    hit = hit_chance(data, aim) if yards == 0 or weapon.get("bands") else 0
    yield (0, False), 1 - hit
    places = ["torso"] if not has_locations(data) else FACES if aim == "attack" else [aim]
    simple = not options.get("hit_locations", True)
    for at in places:
        layers = [] if at == "chink" else worn(data, b, at)
        soak = sum(each.get("simple_soak" if simple else "soak", each["soak"]) for each in layers)
        soak = max(0, soak + b.get("stamina", 0))
        for rolled, p in totals(dice):
            over = rolled + a.get("strength", 0) * weapon.get("strength", 1) - soak
            yield marked(options, b, over), hit * p / len(places)


def marked(options, b, over):
    if over < 0:
        return 0, False
    was, room = b["start"]["staggered"], track(b) - b["start"]["wounds"]
    wounds = was + (over >= options.get("massive_margin", 5))
    if options.get("wound_clears_stagger") and was and wounds <= room and not b.get("mook"):
        return wounds, False
    return min(wounds, room), wounds >= room, "staggered"


@pytest.mark.parametrize("seed", seeds(2, 6))
def test_an_attack_matches_brute_force(seed):
    rng = random.Random(seed)
    for _ in range(50):
        data = random_game(rng)
        aim = rng.choice(["attack"] * 3 + FACES) if has_locations(data) else "attack"
        assert_attack("stagger", data, brute_force(data, aim), {"action": aim})


def test_the_designers_soak_examples():
    conan = {line["Location"]: line["Soak"] for line in sheet_of("stagger", "conan")["Soak"]}
    assert conan == {"torso": 9, "legs": 3, "arms": 3, "head": 5, "chink": 2}  # the post misadds 6 + 1 + 2
    (joe,) = sheet_of("stagger", "joe")["Soak"]
    assert (joe["Soak"], joe["Massive damage"]) == (4, 9)


def test_conans_best_blow_fells_joe():
    attack = tiltyard.attack("stagger", "conan", "joe", given={"hit": True, "damage_dice": 7})
    assert (attack.stages["damage"], attack.out) == ({11: 1}, 1)


def test_the_stock_figures():
    assert tiltyard.attack("stagger", "conan", "joe").out_fraction == Fraction(40, 81)
    assert tiltyard.duel("stagger", "conan", "conan", first="a", tactics="plain").win == pytest.approx(
        0.619373416, abs=1e-9
    )


@pytest.mark.parametrize(
    ("load", "move", "dodge"), [(3, 12, 2), (4, 9, 1), (8, 6, 0), (12, 3, -1), (16, 1, -2), (20, 0, -2)]
)
def test_encumbrance(load, move, dodge):
    fighter = tiltyard.load("stagger").fighter(f"joe,martial=0,weapon=none,armor=none,load={load}")
    assert (fighter.move, fighter.defense) == (move, dodge)


@pytest.mark.parametrize(
    ("weapon", "bands"),
    [
        ("bow", {0: "1d6", 199: "1d6", 200: "1d6-1", 300: "1d3"}),
        ("musket", {0: "1d6+16", 25: "1d6+8", 50: "1d6", 100: "1d3", 150: "1d2"}),
        ("pistol", {0: "1d6+4", 25: "1d6+2", 50: "1d6"}),
    ],
)
def test_range_bands(weapon, bands):
    for yards, dice in bands.items():
        game = tiltyard.load("stagger").set({"options.range": yards})
        damage = tiltyard.attack(game, f"joe,strength=0,weapon={weapon}", "joe", given={"hit": True}).stages[
            "damage"
        ]
        assert damage == pytest.approx(dict(totals(dice)))


@pytest.mark.parametrize(("at", "effect"), list(zip(["legs", "arms", "head"], EFFECTS, strict=True)))
def test_a_wound_can_be_traded_for_an_effect(at, effect):
    given = {"hit": True, "location": at, "damage": 5, "trade": "effect"}
    attack = tiltyard.attack("stagger", "joe", "conan,start={staggered=true}", given=given)
    assert (attack.lost, attack.effects[effect]) == ({0: 1}, 1)


@pytest.mark.parametrize(("disoriented", "chance"), [("false", 1 - (4 / 6) ** 4), ("true", 1 - (5 / 6) ** 4)])
def test_recovery(disoriented, chance):
    conan = f"conan,start={{staggered=true,disoriented={disoriented}}}"
    attack = tiltyard.attack("stagger", conan, "joe", given={"action": "recover"})
    assert attack.stages["recovered"][True] == pytest.approx(chance)


def test_rest_ends_all_but_wounds():
    after = rested("stagger", "conan", wounds=2, staggered=True, crippled=True)
    assert {name: value for name, value in after.items() if value} == {"wounds": 2}
