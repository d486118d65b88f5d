import math
import random
from itertools import product

import pytest
from cases import seeds
from systems.oracle import assert_attack, game_of, merged, rested, some

import tiltyard

BOTH = [True, False]
CLASSES = ["light", "medium", "heavy"]
FLAGS = ["bleeding", "stunned", "prone", "unbalanced", "funny_bone", "crippled"]
EFFECTS = dict.fromkeys(["bleeding", "extra_damage", "stunned", "knockdown", "unbalance", "funny_bone"], 1)
CRITICALS = {"crippled": 1, "killed": 1}


def random_game(rng):
    options = some(
        rng,
        soak_from=["wounds", "dice"],
        piercing=["halve_soak", "wounds_on"],
        majority_of=["successes", "wounds"],
        effect_tens=[1, 2, 3],
        critical_tens=[2, 4],
        good_hit=[[], [1, 2, 2]],
        deck=[[1, 2, 1], [1, 0, 3, 3, 2, 1]],
        pass_mark=[1, 2, 4],
        parry_chance=[0, 0.25, 1],
        effect_cards=[{"extra_damage": 2, "killed": 1}],
        critical_cards=[{"knockdown": 1, "crippled": 3}],
        range=[0, 0, 0, 5],
    )
    step = [-1, 0, 1]

    def weapon():
        flags = dict.fromkeys(["loses_parry_ties", "pierce", "armor_piercing", "ranged"], BOTH)
        rest = some(
            rng, fixed=[-1, 2], wounds_on=[-5, -1, 4], attack=step, parry=step, parries_up_to=CLASSES, **flags
        )
        return {"class": rng.choice(CLASSES), "dice": rng.randrange(1, 11), **rest}

    def fighter(weapon):
        row = some(rng, wounds=[13, 15], combat=step, physical=[-1, 2], bonus_dice=[1, 2], focus=[1, 2])
        start = {flag: rng.random() < 0.25 for flag in FLAGS} | some(rng, left=[0, 1, 4, 5, 9])
        start["tests"] = rng.randrange(2) if start.get("left") == 0 else 0
        return {**row, **some(rng, weapon=[weapon], armor=["p"]), "start": start}

    armor = {
        "class": rng.choice(CLASSES),
        **some(rng, soak=range(6), wounds_on=[5, 7], wounds_on_pierce=[4, 5]),
    }
    return {
        "options": options,
        "weapons": {"x": weapon(), "y": weapon()},
        "armor": {"p": armor},
        "fighters": {"a": fighter("x"), "b": fighter("y")},
    }


class BruteForce:
    def __init__(self, data):
        self.options, (self.a, self.b) = data["options"], data["fighters"].values()
        self.weapon = data["weapons"].get(self.a.get("weapon"), {"class": "light", "dice": 4})
        self.blocker = data["weapons"].get(self.b.get("weapon"))
        self.armor = data["armor"].get(self.b.get("armor"), {"class": "light", "wounds_on": 5})
        deck = self.options.get("deck", [2, 3, 5, 7, 5, 2])
        self.pulls = [(step, count / sum(deck)) for step, count in enumerate(deck)]

    def left(self, row):
        return row["start"].get("left", row.get("wounds", 12))

    def hurt(self, row, left):
        return 3 * left <= row.get("wounds", 12)

    def passes(self, row, left, tests):
        bonus = row.get("physical", 0) - self.hurt(row, left) - tests
        return sum(p for step, p in self.pulls if step + bonus >= self.options.get("pass_mark", 3))

    def readiness(self):
        """The chance that A comes to attack, and its modifier if it does."""
        a, now, left, focus = self.a, self.a["start"], self.left(self.a), self.a.get("focus", 0)
        awake = self.passes(a, 0, now["tests"]) if left == 0 else 1
        if (now["prone"] and (now["unbalanced"] or left == 0)) or (now["stunned"] and not focus):
            return 0, 0
        limb = now["crippled"] or (now["funny_bone"] and focus <= now["stunned"])
        if now["bleeding"] and left:
            left -= 1
            awake = self.passes(a, 0, 0) if left == 0 else 1
        if self.options.get("range") and not self.weapon.get("ranged"):
            return 0, 0
        return awake, a.get("combat", 0) + self.weapon.get("attack", 0) - self.hurt(a, left) - now[
            "prone"
        ] - limb

    def hits(self):
        """Extra dice, or None for a miss."""
        ready, attack = self.readiness()
        b, now, blocker = self.b, self.b["start"], self.blocker
        base = (
            b.get("combat", 0)
            - self.hurt(b, self.left(b))
            - now["prone"]
            - (now["funny_bone"] or now["crippled"])
        )
        dodge = best = (-(self.armor["class"] == "heavy"), self.armor["class"] == "light")
        melee = blocker and not blocker.get("ranged") and not self.weapon.get("ranged")
        if melee and CLASSES.index(self.weapon["class"]) <= CLASSES.index(
            blocker.get("parries_up_to", "heavy")
        ):
            best = max(dodge, (blocker.get("parry", 0), not blocker.get("loses_parry_ties")))
        open_ = self.options.get("parry_chance", 0.5)
        yield None, 1 - ready
        for ((bonus, wins), r), (ours, p), (theirs, q) in product(
            [(best, open_), (dodge, 1 - open_)], self.pulls, self.pulls
        ):
            lead = ours + attack - theirs - base - bonus
            extra = sum(lead >= each for each in self.options.get("good_hit", [3, 4]))
            yield extra if lead > 0 or (lead == 0 and not wins) else None, ready * r * p * q

    def harms(self, extra):
        options, weapon, armor = self.options, self.weapon, self.armor
        dice, soak, on = (
            weapon["dice"] + self.a.get("bonus_dice", 0) + extra,
            armor.get("soak", 0),
            armor.get("wounds_on", 6),
        )
        on = (armor.get("wounds_on_pierce", on) if weapon.get("pierce") else on) + weapon.get("wounds_on", 0)
        if weapon.get("armor_piercing"):
            soak, on = (soak, on - 1) if options.get("piercing") == "wounds_on" else (soak // 2, on)
        on = sorted([2, on, 10])[1]
        if options.get("soak_from") == "dice":
            dice, soak = max(1, dice - soak), 0
        for successes in range(dice + 1):
            for tens in range(successes + 1):
                ways = math.comb(dice, successes) * math.comb(successes, tens)
                p = ways * (10 - on) ** (successes - tens) * (on - 1) ** (dice - successes) / 10**dice
                raw = successes + weapon.get("fixed", 0) - soak
                deck = {None: 1}
                if tens > (max(0, raw) if options.get("majority_of") == "wounds" else successes) / 2:
                    if tens >= options.get("critical_tens", 5):
                        deck = options.get("critical_cards", CRITICALS)
                    elif tens >= options.get("effect_tens", 3):
                        deck = options.get("effect_cards", EFFECTS)
                for card, count in deck.items():
                    yield (
                        (max(0, raw + tens * (card == "extra_damage")), card),
                        p * count / sum(deck.values()),
                    )

    def suffered(self, wounds, card):
        b, before = self.b, self.left(self.b)
        left = max(0, before - wounds)
        awake = self.passes(b, 0, b["start"]["tests"]) if wounds and not left else 1
        awake *= card != "killed"
        stands = self.passes(b, left, 0) if 2 * wounds > b.get("wounds", 12) else 1
        flag = {"knockdown": "prone", "unbalance": "unbalanced"}.get(card, card)
        yield (before, True), 1 - awake
        yield (before - left, False, flag), awake * stands
        yield (before - left, False, flag, "prone", "stunned"), awake * (1 - stands)

    def outcomes(self):
        for extra, p in merged(self.hits()).items():
            for harm, q in merged([((0, None), 1)] if extra is None else self.harms(extra)).items():
                yield from ((outcome, p * q * r) for outcome, r in self.suffered(*harm))


@pytest.mark.parametrize("seed", seeds(1, 6))
def test_an_attack_matches_brute_force(seed):
    rng = random.Random(seed)
    for _ in range(30):
        data = random_game(rng)
        assert_attack("pool", data, BruteForce(data).outcomes())


def test_the_stock_duel():
    duel = tiltyard.duel("pool", "hero", "hero,weapon=greatsword", first="a")
    assert duel.win == pytest.approx(0.320960042, abs=1e-9)
    assert duel.rounds.mean == pytest.approx(6.9698, abs=1e-4)


def test_the_designers_tables():
    game = tiltyard.load("pool")
    dice = {size: [row.dice for row in game.weapons.values() if row.class_ == size] for size in CLASSES}
    assert dice == {
        "light": [4, 5, 6, 5, 5, 5, 5],
        "medium": [7, 6, 7, 9, 7, 7, 8, 6],
        "heavy": [13, 10, 10, 11, 12, 11],
    }
    armor = [
        f"{row.soak}/{row.wounds_on}/{row.wounds_on_pierce or row.wounds_on}" for row in game.armor.values()
    ]
    assert " ".join(armor) == "0/5/5 0/6/6 1/6/6 2/6/6 2/7/7 3/6/5 3/6/6 4/6/5 4/6/6 5/6/6 5/7/7"


def test_wounds_stay_within_the_designers_bounds():
    with pytest.raises(tiltyard.TiltyardError, match="from 12 to 24"):
        game_of("pool", fighters={"a": {"wounds": 25}})


def test_rest_keeps_only_wounds_focus_and_a_crippled_limb():
    after = rested("pool", "veteran", left=0, tests=2, focus=0, **dict.fromkeys(FLAGS, True))
    assert {name: value for name, value in after.items() if value not in (0, "none")} == {
        "left": 1,
        "crippled": True,
    }


def test_a_fighter_who_could_pass_wake_tests_almost_without_end_is_refused_by_its_field():
    with pytest.raises(tiltyard.TiltyardError, match=r"physical.*100"):
        tiltyard.attack("pool", "hero", "hero,physical=100000")
