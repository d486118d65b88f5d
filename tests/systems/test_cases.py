"""Games whose answers two separately written solvers agree on, and every stock game."""

import json
from pathlib import Path

import pytest

import tiltyard
from tiltyard.games.game import build

CASES = json.loads((Path(__file__).parents[1] / "data" / "fights.json").read_text())
SYSTEMS = ["stagger", "bruise", "pool", "firepower", "hitpoints", "wargame"]


def cases(question):
    return [
        pytest.param(case["game"], case["expect"][question], id=f"{case['game']['system']}-{number}")
        for number, case in enumerate(CASES)
        if question in case["expect"]
    ]


@pytest.mark.parametrize(("game", "expected"), cases("attack"))
def test_attack(game, expected):
    attack = tiltyard.attack(build(game, "case"), "a", "b")
    assert attack.out == pytest.approx(expected["out"], abs=1e-9)
    assert attack.lost == pytest.approx({int(lost): p for lost, p in expected["lost"].items()}, abs=1e-9)


@pytest.mark.parametrize(("game", "expected"), cases("duel"))
def test_duel(game, expected):
    duel = tiltyard.duel(build(game, "case"), "a", "b", first="a", tactics="plain")
    for outcome in ("win", "lose", "draw"):
        assert getattr(duel, outcome) == pytest.approx(expected[outcome], abs=1e-9)
    assert duel.rounds.mean == (expected["rounds"] and pytest.approx(expected["rounds"], rel=1e-8))


@pytest.mark.parametrize(("game", "expected"), cases("best"))
def test_best_play(game, expected):
    duel = tiltyard.duel(build(game, "case"), "a", "b", first="a", tactics="best")
    assert duel.score == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_stock_fighter_can_fell_another_and_has_a_sheet(system):
    game = tiltyard.load(system)
    for name, fighter in game.fighters.items():
        assert any(tiltyard.attack(game, name, foe).blows.never < 1 for foe in game.fighters), name
        assert len(game.system.sheet(fighter)) >= 5
