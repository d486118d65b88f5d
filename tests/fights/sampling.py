"""Comparing sampled battles with exact figures, and with battles run through the rules."""

import math
from unittest import mock

import tiltyard


def agrees(share, chance, runs):
    return abs(share - chance) <= 4.5 * math.sqrt(max(0, chance * (1 - chance)) / runs) + 1 / runs


def through_the_rules(ask, *arguments, **settings):
    with mock.patch("tiltyard.fights.battle.tables.MOST_RULE_RUNS", -1):
        return ask(*arguments, **settings)


def check_against_the_duel(game, a, b, narrated=300, **settings):
    settings = {"tactics": "plain", **settings}
    duel = tiltyard.duel(game, a, b, **settings)
    compiled = tiltyard.battle(game, a, b, runs=30_000, seed=1, **settings)
    for battle in compiled, through_the_rules(tiltyard.battle, game, a, b, runs=narrated, seed=1, **settings):
        assert agrees(battle.win, duel.win, battle.runs) and agrees(battle.lose, duel.lose, battle.runs)
        for rounds in 1, 2, 3, 5:
            assert agrees(battle.rounds.get(rounds, 0), duel.rounds.distribution.get(rounds, 0), battle.runs)
        for side, endings in duel.endings.items():
            assert all(agrees(battle.endings[side].get(x, 0), p, battle.runs) for x, p in endings.items())
