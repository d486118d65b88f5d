import random

import icepool
import pytest
from systems.oracle import assert_attack, assert_close, game_of, merged, rested, some, terms, then, totals

import tiltyard

BOTH = [True, False]


def random_game(rng):
    under = rng.random() < 0.3
    options = some(
        rng,
        attack_roll=["1d20", "3d6"],
        defense_roll=["0", "1d4"],
        ties=["hit", "miss"],
        always_hits=[4 if under else 17],
        always_misses=[17 if under else 4],
        later_attack_penalty=[0, 5],
        critical_on=[5 if under else 16],
        critical_margin=[6],
        confirm_criticals=BOTH,
        critical_multiplier=[1.5, 3],
        critical_dice=["1d4"],
        minimum_damage=[0, 1, 2],
        range=[0, 0, 0, 30],
    )
    options["roll_under"] = under
    options["critical"] = rng.choice(["none", "double_dice", "multiply", "maximum", "extra_dice"])
    small, kinds = range(-1, 3), [["fire"], ["cold"]]
    weapon = {
        "damage": rng.choice(["1d8", "2d4-3", "3"]),
        **some(rng, kind=["fire"], attack=small, defense=small),
    }
    weapon |= some(rng, extra_attacks=[-1, 0, 1], piercing=[1, 3], ranged=BOTH, critical_multiplier=[4])
    weapon |= some(rng, critical_on=[6 if under else 15], critical_dice=["2"])
    armor = some(rng, defense=small, reduction=["2", "1d3"], attack=[-1])
    gear = {"weapon": ["x"], "armor": ["p"]}
    a = some(
        rng, damage=["1d4+1"], damage_bonus=small, attacks=[1, 2], attack_roll=["2d10"], ranged=BOTH, **gear
    )
    a |= {"attack": rng.randrange(6) + 12 * under, **some(rng, advantage=BOTH, disadvantage=BOTH)}
    b = some(
        rng,
        hit_points=[5, 40],
        reduction=[1],
        resists=kinds,
        vulnerable=kinds,
        immune=[["cold"], [], ["fire"]],
        **gear,
    )
    b["defense"] = rng.randrange(4) + 10 * (not under)
    return {"options": options, "weapons": {"x": weapon}, "armor": {"p": armor}, "fighters": {"a": a, "b": b}}


class BruteForce:
    def __init__(self, data):
        self.options, (self.a, self.b) = data["options"], data["fighters"].values()
        own = {"damage": self.a.get("damage", "1"), "ranged": self.a.get("ranged")}
        self.weapon, self.armor = (
            data["weapons"].get(self.a.get("weapon"), own),
            data["armor"].get(self.b.get("armor"), {}),
        )
        self.attack = (
            self.a["attack"]
            + self.weapon.get("attack", 0)
            + data["armor"].get(self.a.get("armor"), {}).get("attack", 0)
        )
        self.defense = self.b["defense"] + self.armor.get("defense", 0)
        self.defense += data["weapons"].get(self.b.get("weapon"), {}).get("defense", 0)

    def setting(self, name, default):
        return self.weapon.get(name, self.options.get(name, default))

    def rolls(self, earlier):
        """(hit, threat) for one attack. Under `roll_under`, every face is negated so that high is good."""
        options, sign = self.options, -1 if self.options["roll_under"] else 1
        faces = {
            sign * face: p
            for face, p in totals(self.a.get("attack_roll", options.get("attack_roll", "1d20")))
        }
        critical_on = sign * self.setting("critical_on", sign * max(faces))
        if edge := self.a.get("advantage", 0) - self.a.get("disadvantage", 0):
            faces = then(
                faces, lambda x: [(max(x, y) if edge > 0 else min(x, y), p) for y, p in faces.items()]
            )
        for face, p in faces.items():
            for opposed, q in totals(options.get("defense_roll", "0")):
                lead = (
                    face
                    + self.attack
                    - earlier * options.get("later_attack_penalty", 0)
                    - self.defense
                    - opposed
                )
                hit = lead > 0 or (lead == 0 and options.get("ties") != "miss")
                hit = hit or face >= sign * options.get("always_hits", sign * 99)
                hit = hit and face > sign * options.get("always_misses", -sign * 99)
                threat = face >= critical_on or lead >= options.get("critical_margin", 99)
                yield (hit, hit and threat and options["critical"] != "none"), p * q

    def damages(self, critical):
        mode, (number, sides, plus) = critical and self.options["critical"], terms(self.weapon["damage"])
        dice = {"double_dice": f"{2 * number}d{sides}{plus:+}", "maximum": number * sides + plus}
        for rolled, p in totals(dice.get(mode, self.weapon["damage"])):
            total = rolled + self.a.get("damage_bonus", 0)
            if mode == "multiply" and total > 0:
                total = int(total * self.setting("critical_multiplier", 2))
            for extra, q in totals(self.setting("critical_dice", 0) if critical else 0):
                for worn, r in totals(self.armor.get("reduction", 0)):
                    yield self.taken(total + extra, worn + self.b.get("reduction", 0)), p * q * r

    def taken(self, damage, reduction):
        kind, b = self.weapon.get("kind"), self.b
        damage = max(0, damage - max(0, reduction - self.weapon.get("piercing", 0)))
        damage = damage * (1 + (kind in b.get("vulnerable", []))) // (1 + (kind in b.get("resists", [])))
        return 0 if kind in b.get("immune", []) else max(damage, self.options.get("minimum_damage", 0))

    def one_attack(self, earlier):
        rolls = merged(self.rolls(earlier))
        hit = sum(p for (hit, _), p in rolls.items() if hit)
        critical = rolls.get((True, True), 0) * (hit if self.options.get("confirm_criticals") else 1)
        yield 0, 1 - hit
        yield from ((n, p * (hit - critical)) for n, p in self.damages(critical=False))
        yield from ((n, p * critical) for n, p in self.damages(critical=True))

    def outcomes(self):
        reaches = self.weapon.get("ranged") or not self.options.get("range")
        lost, health = {0: 1}, self.b.get("hit_points", 10)
        for earlier in range(
            self.a.get("attacks", 1) + self.weapon.get("extra_attacks", 0) if reaches else 0
        ):
            one = merged(self.one_attack(earlier))
            lost = merged((x + y, p * q) for x, p in lost.items() for y, q in one.items())
        return [((min(n, health), n >= health), p) for n, p in lost.items()]


@pytest.mark.parametrize("seed", range(6))
def test_an_attack_matches_brute_force(seed):
    rng = random.Random(seed)
    for _ in range(30):
        data = random_game(rng)
        assert_attack("hitpoints", data, BruteForce(data).outcomes())


@pytest.mark.parametrize(
    ("health", "win"), [(20, 0.566859391), (50, 0.541308976), (100, 0.529012066), (200, 0.520446900)]
)
def test_the_plain_hit_point_duel(health, win):
    fighter = {"hit_points": health, "attack": 5, "defense": 15, "damage": "1d8+3"}
    duel = tiltyard.duel(game_of("hitpoints", fighters={"a": fighter}), "a", "a", first="a")
    assert duel.win == pytest.approx(win, abs=1e-9)


def test_two_attacks_with_advantage_match_icepool():
    def swing(natural):
        return 4 @ icepool.d6 + 4 if natural == 20 else 2 @ icepool.d6 + 4 if natural + 7 >= 14 else 0

    expected = 2 @ icepool.d20.highest(2).map(swing)
    attack = tiltyard.attack("hitpoints", "veteran,advantage=true", "troll")
    assert_close(attack.lost, {n: float(expected.probability(n)) for n in expected})
    assert [attack.stages[label][True] for label in ("hit", "hit_2")] == pytest.approx([1 - 0.3**2] * 2)


@pytest.mark.parametrize(("regeneration", "win"), [(2, 1), (3, 0)])
def test_regeneration_can_outpace_damage(regeneration, win):
    fighters = {"a": {"damage": 3}, "b": {"attacks": 0, "regeneration": regeneration}}
    duel = tiltyard.duel(game_of("hitpoints", fighters=fighters), "a", "b", first="a")
    assert (duel.win, duel.draw, duel.rounds.mean) == (win, 1 - win, pytest.approx(8) if win else None)


def test_rest():
    game = tiltyard.load("hitpoints").set({"options.rest_heals": 5})
    assert [rested(game, name, hit_points=3)["hit_points"] for name in ("fighter", "goblin", "troll")] == [
        8,
        7,
        60,
    ]


def test_a_critical_needs_a_meaning_and_a_top():
    with pytest.raises(tiltyard.TiltyardError, match="what a critical does"):
        game_of("hitpoints", options={"critical_on": 19})
    with pytest.raises(tiltyard.TiltyardError, match="has no top"):
        tiltyard.attack(tiltyard.load("hitpoints").set({"options.attack_roll": "1d10!"}), "troll", "troll")


def critical(options, **fighter):
    """One attack that is sure to be a critical hit, of a fighter on its like."""
    sure = {"attack_roll": "20", "critical_on": 20, **options}
    game = game_of("hitpoints", options=sure, fighters={"a": {"hit_points": 21, **fighter}})
    return tiltyard.attack(game, "a", "a")


def test_the_d20_rule_rolls_again_where_multiply_does_not():
    multiplied, repeated = (
        critical({"critical": each, "critical_multiplier": 3}, damage="1d8")
        for each in ("multiply", "roll_again")
    )
    assert (multiplied.out, repeated.out) == pytest.approx((2 / 8, 20 / 512))
    assert 'critical = "roll_again"' in repr(multiplied)
    assert "Check how" not in repr(repeated)
    assert critical({"critical": "roll_again"}, damage="1d4-1", damage_bonus=2).mean_lost == pytest.approx(7)
    with pytest.raises(tiltyard.TiltyardError, match="whole critical_multiplier"):
        critical({"critical": "roll_again", "critical_multiplier": 1.5})


def test_a_critical_does_not_double_a_subtracted_die():
    fighters = {"a": {"attack": 5, "damage": "2d6+8-1d8"}, "b": {"defense": 15, "hit_points": 99}}
    game = game_of("hitpoints", options={"critical": "double_dice"}, fighters=fighters)
    assert tiltyard.attack(game, "a", "b").mean_lost == pytest.approx(6.125)


@pytest.mark.parametrize(
    ("attacker", "left", "dies"),
    [
        ({"damage": "40"}, 6, 1),
        ({"damage": "1d12"}, 6, 1 / 12),
        ({"damage": "1d12"}, 2, 5 / 12),
        ({"damage": "11", "attacks": 3}, 6, 0),  # what is left over is not added up across hits
        ({"damage": "1d8", "attacks": 2}, 6, (2 + 1) / 64),  # a 5 and then 7 or 8, or a 4 and then 8
        ({"actions": [{"name": "blast", "damage": "1d12", "effect": "exposed"}]}, 6, 1 / 12),
    ],
)
def test_damage_left_over_that_reaches_the_maximum_kills_outright(attacker, left, dies):
    wizard = {"hit_points": 6, "death_saves": True, "attacks": 0, "start": {"hit_points": left}}
    game = game_of("hitpoints", fighters={"a": attacker, "b": wizard})
    assert tiltyard.attack(game, "a", "b").endings.get("dead", 0) == pytest.approx(dies)


def test_immunity_to_criticals_is_a_field_or_one_of_the_immunities():
    listed = critical({"critical": "double_dice"}, damage="1d6", immune=["Critical hits"])
    assert listed.mean_lost == pytest.approx(3.5)
    assert critical(
        {"critical": "double_dice"}, damage="1d6", immune_to_criticals=True
    ).mean_lost == pytest.approx(3.5)
