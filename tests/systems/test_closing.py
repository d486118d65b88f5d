"""Fights with `closing`, against each system's page written out again and solved by brute force."""

import json
import random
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


@pytest.mark.parametrize("case", json.loads((Path(__file__).parents[1] / "data" / "moving.json").read_text()))
def test_published_cases(case):
    game = tiltyard.load("stagger").set({f"options.{name}": value for name, value in case["options"].items()})
    duel = tiltyard.duel(game, case["a"], case["b"], first=case["first"])
    found = {"win": duel.win, "lose": duel.lose, "rounds": duel.rounds.mean}
    assert found == pytest.approx({name: case[name] for name in found}, abs=1e-9)
