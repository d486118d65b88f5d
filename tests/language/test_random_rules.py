"""Seeded random rules, solved by Tiltyard and by a plain interpreter that sees both fighters at once."""

import plain_interpreter
import pytest
from random_rules import Writer, text_of

import tiltyard
from tiltyard.games.game import from_text


def compare(seed):
    rules, first = Writer(seed).rules(), ["a", "b", "toss"][seed % 3]
    game = from_text(f"format = 2\nrules = '''{text_of(rules)}'''\n{plain_interpreter.TABLES}", "random")
    plain, duel = plain_interpreter.Duel(rules, first), tiltyard.duel(game, "a", "b", first=first)
    assert (duel.win, duel.lose, duel.rounds.mean or 0) == pytest.approx(plain.plain(), rel=1e-9, abs=1e-12)
    if rules["has_clock"]:
        best = tiltyard.duel(game, "a", "b", first=first, tactics="best")
        assert best.score == pytest.approx(plain.best(), abs=1e-9)
    attack = tiltyard.attack(game, "a", "b")  # which runs the rules with every value watched
    assert attack.lost == pytest.approx(plain.lost(), abs=1e-12)


@pytest.mark.parametrize("seed", range(16))
def test_the_solver_agrees_with_a_plain_interpreter(seed):
    compare(seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(16, 120))
def test_the_solver_agrees_on_more_rules(seed):
    compare(seed)
