import random
from itertools import product

import icepool
import pytest
from cases import seeds
from systems.oracle import (
    assert_attack,
    assert_close,
    game_of,
    merged,
    repeated,
    sheet_of,
    some,
    then,
    totals,
)

import tiltyard

BOTH = [True, False]
REROLLS = ["none", "ones", "failed"]


def random_game(rng):
    step, face = [-1, 0, 1], range(2, 8)
    options = some(rng, range=[0, 0, 0, 12], wound_table=["ratio", "difference"], modifier_cap=[0, 3])
    options |= some(
        rng, best_save=[2, 3], cover_bonus=[2], minimum_damage=[0], damage_spills=[False, False, True]
    )
    shared = {"hit_modifier": step, "wound_modifier": step, "reroll_hits": REROLLS, "reroll_wounds": REROLLS}
    weapon = some(
        rng, attacks=[2, "1d3"], skill=face, strength=range(1, 11), ap=[-2, 1, 3], damage=[2, "1d3", "1d6-2"]
    )
    weapon |= some(
        rng, range=[6, 24], critical_hit=[5, 6], critical_wound=[4, 6], extra_hits=[0, 1, "1d2"], **shared
    )
    weapon |= {
        flag: rng.random() < 0.3 for flag in ("auto_hit", "auto_wound", "no_save", "ignores_cover", "spills")
    }
    weapon |= {"wound_on": rng.choice(face)} if rng.random() < 0.2 else {}
    a = {"models": 3, "wounds": 2, "start": {"left": rng.randrange(1, 7)}, **some(rng, skill=face, **shared)}
    b = {"models": rng.randrange(1, 4), "wounds": rng.randrange(1, 5), **some(rng, armor=["p"], cover=BOTH)}
    b |= some(
        rng, toughness=range(1, 9), save=face, invulnerable=[4, 6], ignore_wounds=[5], reroll_saves=REROLLS
    )
    b |= some(rng, save_modifier=step, to_be_hit=step, to_be_wounded=step, damage_reduction=[0, 1])
    b["start"] = {"left": rng.randrange(b["models"] * b["wounds"]) + 1}
    fighters = {"a": {**a, "weapon": "x"}, "b": {**b, "weapon": "x"}}
    armor = {"p": some(rng, save=face, invulnerable=[5])}
    return {"options": options, "weapons": {"x": weapon}, "armor": armor, "fighters": fighters}


def die(passes, *rerolls):
    """Each final face of a d6 that may be rerolled once."""
    for first, second in product(range(1, 7), repeat=2):
        again = ("failed" in rerolls and not passes(first)) or ("ones" in rerolls and first == 1)
        yield second if again else first, 1 / 36


class BruteForce:
    """One attack at a time, each taken through to its damage. The outcome is the target's wounds left."""

    def __init__(self, data):
        self.options, self.weapon, (self.a, self.b) = (
            data["options"],
            data["weapons"]["x"],
            data["fighters"].values(),
        )
        self.armor = data["armor"].get(self.b.get("armor"), {})

    def test(self, roll, needed, against):
        """(passed, critical)."""
        cap, critical = self.options.get("modifier_cap", 1), self.weapon.get(f"critical_{roll}", 6)
        modifier = (
            self.a.get(f"{roll}_modifier", 0)
            + self.weapon.get(f"{roll}_modifier", 0)
            + self.b.get(against, 0)
        )
        modifier = sorted([-cap, modifier, cap])[1]

        def passes(face):
            if needed == 7:
                return face >= critical and critical < 6
            return face > 1 and (face >= critical or face + modifier >= needed)

        faces = die(passes, self.a.get(f"reroll_{roll}s"), self.weapon.get(f"reroll_{roll}s"))
        return merged(((passes(face), passes(face) and face >= critical), p) for face, p in faces).items()

    def attack(self, left):
        weapon = self.weapon
        rolls = self.test("hit", weapon.get("skill", self.a.get("skill", 4)), "to_be_hit")
        for (hit, critical), p in [((True, False), 1)] if weapon["auto_hit"] else rolls:
            first = self.save if critical and weapon["auto_wound"] else self.wound
            for after, q in first(left) if hit else [(left, 1)]:
                for extra, r in totals(weapon.get("extra_hits", 0) if critical else 0):
                    yield from ((n, p * q * r * s) for n, s in repeated(extra, self.wound, after).items())

    def wound(self, left):
        s, t = self.weapon.get("strength", 4), self.b.get("toughness", 4)
        needed = 6 - (2 * s > t) - (s >= t) - (s > t) - (s >= 2 * t)
        if self.options.get("wound_table") == "difference":
            needed = {0: 4, 1: 5, 2: 6, 3: 6, -1: 3}.get(t - s, 2 if s > t else 7)
        for (wounded, critical), p in self.test(
            "wound", self.weapon.get("wound_on", needed), "to_be_wounded"
        ):
            follow = self.damage if critical and self.weapon["no_save"] else self.save
            yield from ((n, p * q) for n, q in (follow(left) if wounded else [(left, 1)]))

    def save(self, left):
        b, weapon = self.b, self.weapon
        covered = bool(b.get("cover") and weapon.get("range") and not weapon["ignores_cover"])
        bonus = (
            b.get("save_modifier", 0)
            + covered * self.options.get("cover_bonus", 1)
            - abs(weapon.get("ap", 0))
        )
        armor, invulnerable = (
            min(b.get(name, 7), self.armor.get(name, 7)) for name in ("save", "invulnerable")
        )

        def passes(face):
            return face >= invulnerable or (
                face >= self.options.get("best_save", 2) and face + bonus >= armor
            )

        saved = sum(p for face, p in die(passes, b.get("reroll_saves")) if passes(face))
        return merged([(left, saved), *((n, p * (1 - saved)) for n, p in self.damage(left))]).items()

    def damage(self, left):
        b, ignored = self.b, (7 - self.b.get("ignore_wounds", 7)) / 6
        spills = self.weapon["spills"] or self.options.get("damage_spills")
        floor = 0 if spills or not left else (left - 1) // b["wounds"] * b["wounds"]
        for rolled, p in totals(self.weapon.get("damage", 1)):
            points = max(self.options.get("minimum_damage", 1), rolled - b.get("damage_reduction", 0)) * (
                rolled > 0
            )
            after = repeated(points, lambda n: [(n, ignored), (max(floor, n - 1), 1 - ignored)], left)
            yield from ((n, p * q) for n, q in after.items())

    def outcomes(self):
        before, models = self.b["start"]["left"], (self.a["start"]["left"] + 1) // 2
        each = {left: merged(self.attack(left)).items() for left in range(before + 1)}

        def model(left):
            return then(
                dict(totals(self.weapon.get("attacks", 1))), lambda n: repeated(n, each.get, left).items()
            ).items()

        reaches = self.options.get("range", 0) <= self.weapon.get("range", 0)
        return [
            ((before - left, left == 0), p) for left, p in repeated(models * reaches, model, before).items()
        ]


@pytest.mark.parametrize("seed", seeds(2, 6))
def test_an_attack_matches_brute_force(seed):
    rng = random.Random(seed)
    for _ in range(25):
        data = random_game(rng)
        assert_attack("wargame", data, BruteForce(data).outcomes())


@pytest.mark.slow
def test_a_volley_rolled_in_handfuls_matches_brute_force():
    weapon = {
        "attacks": 3,
        "damage": 2,
        "extra_hits": 1,
        "auto_wound": True,
        "no_save": True,
        "auto_hit": False,
        "spills": False,
    }
    a = {"models": 20, "wounds": 2, "start": {"left": 40}, "weapon": "x"}
    b = {"models": 15, "wounds": 3, "start": {"left": 44}, "save": 5, "weapon": "x"}
    data = {"options": {}, "weapons": {"x": weapon}, "armor": {}, "fighters": {"a": a, "b": b}}
    assert_attack("wargame", data, BruteForce(data).outcomes())


def test_sixty_attacks_match_icepool():
    expected = 60 @ icepool.Die({1: 1 * 2 * 2, 0: 2 * 3 * 3 - 4})  # hit on 4+, wound on 3+, save on 5+
    attack = tiltyard.attack("wargame", "horde", "troopers,models=60")
    assert_close(attack.lost, {n: float(expected.probability(n)) for n in expected})
    assert sum(n * p for n, p in attack.stages["hits"].items()) == pytest.approx(30)


@pytest.mark.parametrize(("spills", "lost", "slain"), [(False, 5, 1), (True, 6, 2)])
def test_damage_spills_only_if_set(spills, lost, slain):
    game = tiltyard.load("wargame").set({"options.damage_spills": spills})
    attack = tiltyard.attack(game, "champions", "champions", given={"unsaved": 3})
    assert (attack.lost, attack.stages["models_slain"]) == ({lost: 1}, {slain: 1})


def test_refusals():
    with pytest.raises(tiltyard.TiltyardError, match="plain dice"):
        game_of("wargame", weapons={"x": {"attacks": "1d3-2"}})
    with pytest.raises(tiltyard.TiltyardError, match="limit of 400"):
        tiltyard.attack("wargame", "horde,models=200", "tank")


@pytest.mark.parametrize(
    ("options", "target", "ap", "needed"),
    [
        ({"best_save": 3}, {"invulnerable": 2}, 0, 2),
        ({"best_save": 3}, {"save": 2}, 0, 3),
        ({}, {"save": 3, "cover": True}, 0, 2),
        ({"cover_limit": 3}, {"save": 3, "cover": True}, 0, 3),
        ({"cover_limit": 3}, {"save": 3, "cover": True}, 1, 3),
        ({"cover_limit": 3}, {"save": 4, "cover": True}, 0, 3),
    ],
)
def test_the_limits_on_saves(options, target, ap, needed):
    rows = {"weapons": {"x": {"range": 24, "ap": ap}}, "fighters": {"a": {"weapon": "x", **target}}}
    game = game_of("wargame", options=options, **rows)
    assert list(tiltyard.attack(game, "a", "a").stages["save_on"]) == [needed]


@pytest.mark.parametrize(("cap", "ap", "needed"), [(None, 0, 2), (1, 0, 4), (1, 1, 4), (1, 3, 5), (0, 0, 5)])
def test_a_cap_on_improving_a_save_counts_ap_first(cap, ap, needed):
    target = {"save": 5, "save_modifier": 2, "cover": True}
    game = game_of("wargame", options={} if cap is None else {"save_cap": cap}, fighters={"a": target})
    assert sheet_of(game, "a")["Saves"][ap]["Ranged"] == f"{needed}+"
