"""Fights with `closing`, against each system's page written out again and solved by brute force."""

import json
import random
from fractions import Fraction
from itertools import product
from math import comb
from pathlib import Path

import pytest
from systems import brute_force
from systems.oracle import game_of, totals

import tiltyard

SEEDS = range(6)


def assert_scores(system, data, turn, a, b):
    game = game_of(system, **data)
    for tactics in "plain", "best":
        expected = brute_force.score(turn, (0, a, b, data["options"]["range"]), tactics == "best")
        found = tiltyard.duel(game, "a", "b", first="a", tactics=tactics).score
        assert found == pytest.approx(expected, abs=1e-9), tactics


def binomial(number, chance):
    return [(k, comb(number, k) * chance**k * (1 - chance) ** (number - k)) for k in range(number + 1)]


def less(health, lost):
    return health - lost if health > lost else None


def moves(distance, start, pace, reach, charge=0):
    """The choice `move`, in its order."""
    closer = ["advance", "run"] if distance > pace > 0 else ["advance"] if distance and pace else []
    if distance - pace - charge > reach:
        closer.reverse()
    offered = ["stand", *closer] if distance <= reach else [*closer, "stand"]
    return offered + ["retreat"] * (pace > 0 and 0 < distance < start)


def moved(move, distance, start, pace):
    return min(start, max(0, distance + pace * {"advance": -1, "run": -2, "retreat": 1}.get(move, 0)))


@pytest.mark.parametrize("seed", SEEDS)
def test_hitpoints(seed):
    rng = random.Random(seed)
    start, reaches, slowed = rng.choice([35, 50, 70]), [rng.choice([15, 25, 99]), 0], rng.choice([0, 5])
    paces = [rng.choice([0, 10, 15]), rng.choice([10, 20])]
    sides = [{"hit_points": rng.randint(3, 4), "defense": rng.randint(8, 14), "move": each} for each in paces]
    paces[1] -= slowed

    def turn(side, own, foe, distance):
        options = []
        for move in moves(distance, start, paces[side], reaches[side]):
            now = moved(move, distance, start, paces[side])
            hit = (21 - sides[1 - side]["defense"]) / 20 * (move != "run" and now <= reaches[side])
            lost = [(0, 1 - hit), *((each, hit * p) for each, p in totals(["1d2", "1d4"][side]))]
            options.append([((1 - side, less(foe, each), own, now), p) for each, p in lost])
        return options

    data = {
        "options": {"closing": True, "range": start},
        "weapons": {"bow": {"damage": "1d2", "ranged": True, "max_range": reaches[0]}},
        "armor": {"mail": {"move": -slowed}},
        "fighters": {"a": {**sides[0], "weapon": "bow"}, "b": {**sides[1], "damage": "1d4", "armor": "mail"}},
    }
    assert_scores("hitpoints", data, turn, *(each["hit_points"] for each in sides))


@pytest.mark.parametrize("seed", SEEDS)
def test_wargame(seed):
    rng = random.Random(seed)
    start, reaches, paces = rng.choice([11, 14]), [rng.choice([4, 8, 24]), 0], [rng.randint(0, 3), 3]

    def ends(side, move, distance):
        """Each distance that a move may end at, with its chance."""
        if move == "run":
            return [(max(0, distance - paces[side] - more), p) for more, p in totals("1d3")]
        now = moved(move, distance, start, paces[side])
        if side and move == "advance":
            return [(0 if roll >= now else now, p) for roll, p in totals("2d3")]
        return [(now, 1)]

    def turn(side, own, foe, distance):
        return [
            [
                ((1 - side, less(foe, slain), own, now), p * q)
                for now, p in ends(side, move, distance)
                for slain, q in binomial(own * (1 + side) * (move != "run" and now <= reaches[side]), 1 / 4)
            ]
            for move in moves(distance, start, paces[side], reaches[side], charge=4 * side)
        ]

    data = {
        "options": {"closing": True, "range": start, "run_bonus": "1d3", "charge_roll": "2d3"},
        "weapons": {"gun": {"range": reaches[0]}, "axe": {"attacks": 2}},
        "fighters": {
            "a": {"models": 2, "move": paces[0], "weapon": "gun"},
            "b": {"models": 3, "move": paces[1], "weapon": "axe"},
        },
    }
    assert_scores("wargame", data, turn, 2, 3)


@pytest.mark.parametrize("seed", SEEDS)
def test_firepower(seed):
    rng = random.Random(seed)
    start, paces, on_the_move = rng.choice([12, 15]), [3, rng.choice([3, 6])], seed % 3 > 0
    reaches, begins = [rng.choice([9, 24]), rng.choice([0, 6])], rng.choice(["stand", "go_to_ground"])

    def kills(side, stance, distance):
        if not reaches[side]:
            return 3 / 6 * 5 / 6
        hit_on = 4 + (stance == "go_to_ground") + (side == 0 and not 3 <= distance <= 6)
        return (7 - hit_on) / 6 * (5 if stance == "run" else 3) / 6

    def turn(side, own, foe, distance):
        options = []
        for move in [*moves(distance, start, paces[side], reaches[side]), "go_to_ground"]:
            now = moved(move, distance, start, paces[side])
            is_free = move == "stand" or (
                move in ("advance", "retreat") and (on_the_move or not reaches[side])
            )
            shots = own[0] * (1 + side) * (is_free and now <= reaches[side])
            after = own[0], move if move in ("run", "go_to_ground") else "stand"
            options.append(
                [
                    ((1 - side, (foe[0] - slain, foe[1]) if slain < foe[0] else None, after, now), p)
                    for slain, p in binomial(shots, kills(side, foe[1], now))
                ]
            )
        return options

    unit = {"models": 2, "skill": 3, "evasion": 3, "armor": 1}
    second = {"firepower": 4, "max_range": 6} if reaches[1] else {"strength": 3}
    data = {
        "options": {"closing": True, "range": start, "shoot_on_the_move": on_the_move},
        "weapons": {
            "a": {"firepower": 4, "penetration": 3, "min_range": 3, "long_range": 6, "max_range": reaches[0]},
            "b": {"shots": 2, "penetration": 3, **second},
        },
        "fighters": {
            "a": {**unit, "move": paces[0], "weapon": "a"},
            "b": {**unit, "move": paces[1], "weapon": "b", "gone_to_ground": begins == "go_to_ground"},
        },
    }
    assert_scores("firepower", data, turn, (2, "stand"), (2, begins))


@pytest.mark.parametrize("seed", range(3))
def test_stagger(seed):
    """Each has two wound boxes and no armor. A has a gun, and can be disarmed. B carries a load."""
    start, inches, yards = [(6, (4, 2), 1), (4, (3, 5), 1), (3, (2, 4), Fraction(1, 2))][seed]
    bodies = [{"torso": None, "legs": "crippled", "arms": "disarmed"}, {"torso": None, "legs": "crippled"}]

    def struck(foe, wounds, *effects):
        return None if foe[0] + wounds >= 2 else (foe[0] + wounds, foe[1] | {"staggered", *effects})

    def attack(side, own, foe, distance, aim):
        hit = (12 - 2 * ("staggered" in own[1]) - 4 * (aim in ("legs", "arms"))) / 20
        dice = "1d3" if "disarmed" in own[1] else "1d6" if side or distance < 2 else "1d6-2"
        yield (1 - side, foe, own, distance), 1 - hit
        locations = [aim] if aim else bodies[1 - side]
        for location, (damage, p) in product(locations, totals(dice)):
            wounds, effect = ("staggered" in foe[1]) + (damage >= 5), bodies[1 - side][location]
            after = (1 - side, foe if damage < 0 else struck(foe, wounds), own, distance)
            if damage >= 0 and wounds and effect:
                after = (side, own, foe, distance, (wounds, effect))
            yield after, hit * p / len(locations)

    def turn(side, own, foe, distance, trade=None):
        def only(foe, distance):
            return [((1 - side, foe, own, distance), 1)]

        if trade:
            return [
                only(struck(foe, trade[0]), distance),
                only(struck(foe, trade[0] - 1, trade[1]), distance),
            ]
        staggered = "staggered" in own[1]
        pace = 0 if "crippled" in own[1] else inches[side] // (1 + staggered) * yards
        recovered = (1 - side, foe, (own[0], frozenset()), distance)
        recover = [[(recovered, 2 / 6), ((1 - side, foe, own, distance), 4 / 6)]] * staggered
        advance = only(foe, max(0, distance - pace))
        if distance and (side or "disarmed" in own[1]):
            return [advance, only(foe, distance), *recover]
        attacks = [attack(side, own, foe, distance, aim) for aim in (None, *bodies[1 - side])]
        retreat = only(foe, min(start, distance + pace))
        return [*attacks, *recover, *[advance] * (distance > 0), *[retreat] * (0 < distance < start)]

    shapes = [{"faces": list(each), "effects": {at: each[at] for at in each if each[at]}} for each in bodies]
    options = {"to_hit": "d20", "recover_target": 3, "load_moves": list(inches), "yards_per_inch": str(yards)}
    data = {
        "options": {
            "closing": True,
            "range": start,
            "bodies": dict(zip("ab", shapes, strict=True)),
            **options,
        },
        "weapons": {"gun": {"damage": "1d6", "bands": {"2": "1d6-2"}}, "sword": {"damage": "1d6"}},
        "fighters": {
            "a": {"martial": 1, "attack": 1, "body": "a", "weapon": "gun"},
            "b": {"martial": 1, "attack": 1, "body": "b", "weapon": "sword", "load": 4},
        },
    }
    assert_scores("stagger", data, turn, (0, frozenset()), (0, frozenset()))


@pytest.mark.parametrize("seed", SEEDS)
def test_bruise(seed):
    rng = random.Random(seed)
    start, paces, slowed = (
        rng.choice([10, 20]),
        [rng.choice([0, 12]), rng.choice([7, 12])],
        rng.choice([0, 3]),
    )

    def turn(side, own, foe, distance):
        pace = paces[side] - slowed * side
        lost = [(0, 9 / 20), *((each, p * 11 / 20) for each, p in totals(["1d2", "1d6"][side]))]
        attack = [((1 - side, less(foe, each), own, distance), p) for each, p in lost]
        advance, wait, retreat = (
            [((1 - side, foe, own, moved(move, distance, start, pace)), 1)]
            for move in ("advance", "wait", "retreat")
        )
        if not distance:
            return [attack]
        return [advance, wait] if side else [attack, advance, *[retreat] * (distance < start)]

    data = {
        "options": {"closing": True, "range": start, "harm": "hit_points"},
        "weapons": {"bow": {"damage": "1d2", "ranged": True}, "spear": {"damage": "1d6"}},
        "armor": {"robe": {"move": -slowed}},
        "fighters": {
            "a": {"hit_points": 4, "move": paces[0], "weapon": "bow"},
            "b": {"hit_points": 4, "move": paces[1], "weapon": "spear", "armor": "robe"},
        },
    }
    assert_scores("bruise", data, turn, 4, 4)


@pytest.mark.parametrize(("start", "armor", "pace"), [(6, "light", 6), (10, "medium", 5), (8, "heavy", 4)])
def test_pool(start, armor, pace):
    """A condition is (wounds left, wake tests passed, card, Focus). One wake test in two passes, once."""
    cards, paces = ("stunned", "knockdown", "unbalance"), (2, pace)

    def woken(now, is_tested):
        if not is_tested:
            return [(now, 1)]
        return [(None, 1)] if now[1] else [((0, 1, *now[2:]), 1 / 2), (None, 1 / 2)]

    def attack(side, own, foe, distance):
        hit = 3 / 4 if side or armor == "light" else 1
        yield (1 - side, foe, own, distance), 1 - hit * 6 / 10
        for card, p in [(None, 5 / 10), *((each, 1 / 30) for each in cards)]:
            for after, q in woken((max(0, foe[0] - 1), foe[1], card, foe[3]), foe[0] <= 1):
                yield (1 - side, after, own, distance), hit * p * q

    def turn(side, own, foe, distance, is_awake=False):
        if not is_awake and own[0] == 0:
            return [[((side, after, foe, distance, True), p) for after, p in woken(own, True)]]
        left, tests, card, focus = own
        reach, options = 0 if side else start, []
        offered = [move for move in moves(distance, start, paces[side], reach) if move != "run"]
        for move in ["get_up"] if card == "knockdown" else offered:
            now = moved(move, distance, start, paces[side])
            can_act = now <= reach and (move == "stand" or (left > 0 and card != "unbalance"))
            if can_act and (card != "stunned" or focus):
                options.append(attack(side, (left, tests, None, focus - (card == "stunned")), foe, now))
            if not can_act or card == "stunned":
                options.append([((1 - side, foe, (left, tests, None, focus), now), 1)])
        return options

    options = {"deck": [1, 1], "pass_mark": 1, "good_hit": [], "least_wounds": 1, "big_blow_share": 1}
    options |= dict.fromkeys(["hurt_penalty", "prone_penalty", "heavy_dodge_penalty", "parry_chance"], 0)
    options |= {"effect_tens": 1, "effect_cards": dict.fromkeys(cards, 1)}
    data = {
        "options": {"closing": True, "range": start, **options},
        "weapons": {"bow": {"dice": 1, "attack": 1, "ranged": True}, "axe": {"dice": 1, "attack": 1}},
        "armor": {"suit": {"class": armor, "wounds_on": 5}},
        "fighters": {
            "a": {"wounds": 1, "move": 2, "weapon": "bow"},
            "b": {"wounds": 2, "focus": 1, "weapon": "axe", "armor": "suit"},
        },
    }
    assert_scores("pool", data, turn, (1, 0, None, 0), (2, 0, None, 1))


@pytest.mark.parametrize(
    ("system", "a", "b"),
    [
        ("stagger", "archer", "knight"),
        ("bruise", "knight", "pikeman"),
        ("pool", "hero,focus=1", "hero,weapon=bow"),
        ("hitpoints", "veteran", "troll"),
        ("wargame", "horde", "elites"),
        ("firepower", "infantry", "stormers"),
    ],
)
def test_closing_from_no_distance_changes_nothing(system, a, b):
    game = tiltyard.load(system)
    fixed, closing = (tiltyard.duel(each, a, b) for each in (game, game.set({"options.closing": True})))
    assert (closing.win, closing.rounds.mean) == pytest.approx((fixed.win, fixed.rounds.mean), abs=1e-11)


def test_moves_of_a_third_add_up():
    options = {"closing": True, "range": 1, "load_moves": [1], "yards_per_inch": "1/3"}
    game = game_of("stagger", options=options, fighters={"a": {}, "b": {"load": 9}})
    turns = tiltyard.play(game, "a", "b", first="b", seed=1, max_rounds=4).turns
    assert [any("hit" in line for line in turn.lines) for turn in turns[:7]] == [False] * 6 + [True]


def test_with_closing_a_move_cannot_name_a_location():
    options = {"bodies": {"odd": {"faces": ["torso", "wait"]}}}
    game = game_of("stagger", options=options)
    with pytest.raises(tiltyard.TiltyardError, match='"wait" is an action'):
        game.set({"options.closing": True})


@pytest.mark.parametrize("first", ["a", "b", "toss", "each"])
def test_the_faster_weapon_goes_first(first):
    game = tiltyard.load("pool")
    faster = tiltyard.duel(game.set({"weapons.mace.speed": 1}), "hero", "hero,weapon=mace", first=first)
    assert faster.win == pytest.approx(
        tiltyard.duel(game, "hero", "hero,weapon=mace", first="b").win, abs=1e-12
    )


@pytest.mark.parametrize("case", json.loads((Path(__file__).parents[1] / "data" / "moving.json").read_text()))
def test_published_cases(case):
    game = tiltyard.load("stagger").set({f"options.{name}": value for name, value in case["options"].items()})
    duel = tiltyard.duel(game, case["a"], case["b"], first=case["first"], tactics="plain")
    found = {"win": duel.win, "lose": duel.lose, "rounds": duel.rounds.mean}
    assert found == pytest.approx({name: case[name] for name in found}, abs=1e-9)


def test_the_length_of_a_run_at_the_double_is_an_option():
    options = {"options.closing": True, "options.range": 30, "options.at_the_double_moves": 3}
    play = tiltyard.play(tiltyard.load("firepower").set(options), "stormers", "infantry", first="a", seed=1)
    assert play.shared[1] == "distance: 12"
