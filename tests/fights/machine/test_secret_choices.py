import numpy as np
import pytest
from machine_games import game

import tiltyard
from tiltyard.errors import LimitError
from tiltyard.fights.machine import matrix_games

HEAD = """
tracks:
    hp = 1
health hp
exchange:
    in secret:
        mine = choose("high", "low")
        theirs = foe.choose("high", "low")
"""
# A wins with 3/4 if both go high and 1/2 if both go low, and otherwise loses. Its mix is 2 to 3, for 3/10.
GUESSING = (
    HEAD
    + """    wins = mine = theirs and 1d4 <= (3 if mine = "high" else 2)
    foe.hp -= wins
    my.hp -= not wins
""".replace("mine = theirs and", "(mine = theirs) and")
)
# The same, but two lows go around again: v = (3v/4) / (3/4 + v), which makes v = 0 unless lows can also win.
LOOPING = (
    HEAD
    + """    if mine != theirs:
        my.hp = 0
    elif mine = "high" or 1d2 = 1:
        foe.hp = 0
"""
)


@pytest.mark.parametrize("seed", range(30))
def test_neither_side_gains_by_leaving_its_mix(seed):
    random = np.random.default_rng(seed)
    rows, columns = map(int, random.integers(1, 7, 2))
    payoff = random.integers(0, 3, (rows, columns)) / 2 if seed % 2 else random.random((rows, columns))
    mixes = np.zeros(rows + columns)
    value = matrix_games.solve(payoff.ravel(), rows, columns, mixes, matrix_games.room_for(rows, columns))
    ours, theirs = mixes[:rows], mixes[rows:]
    assert (ours.sum(), theirs.sum()) == pytest.approx((1, 1)) and mixes.min() >= 0
    assert ((ours @ payoff).min(), (payoff @ theirs).max()) == pytest.approx((value, value), abs=1e-12)


def test_one_guess_has_the_textbook_value_and_mix():
    assert tiltyard.duel(game(GUESSING), "a", "b", first="a").score == pytest.approx(0.3, abs=1e-12)
    advice = tiltyard.tactics(game(GUESSING), "a", "b", first="a").sides["a"]
    assert advice.advice == ("Pick at random: high 40%, low 60%.",)
    assert (advice.plain_score, advice.advice_score) == pytest.approx((0, 0.3))


def test_a_fight_that_can_loop_is_solved():
    """With w = (1 + v) / 2 for two lows, v = w / (1 + w), so v * v + 2 * v = 1."""
    duel = tiltyard.duel(game(LOOPING), "a", "b", first="a")
    assert (duel.method, duel.score) == ("exact", pytest.approx(2**0.5 - 1, abs=1e-9))


def test_the_mix_is_learned_too():
    duel = tiltyard.duel(game(GUESSING), "a", "b", first="a", simulate=True)
    assert duel.to_json()["learned"] and duel.score == pytest.approx(0.3, abs=0.015)


def test_a_foe_cannot_see_the_dice_of_standing_orders():
    tactics = ("plain,always=high if 1d5 <= 2,always=low", "best")
    assert tiltyard.duel(game(GUESSING), "a", "b", first="a", tactics=tactics).score == pytest.approx(0.3)


def test_the_computers_pick_is_hidden_and_does_not_depend_on_the_players():
    def played(seed, *answers):
        return tiltyard.play(game(GUESSING), "a", "b", first="a", players="a", seed=seed, answers=answers)

    waiting = played(0)
    assert waiting.question.mix == pytest.approx((0.4, 0.6)) and waiting.question.hints == pytest.approx(
        (0.3, 0.3)
    )
    assert not any("chooses" in line for turn in waiting.turns for line in turn.lines)
    picks = [
        [
            next(x for x in played(seed, own).turns[0].lines if x.startswith("theirs"))
            for own in ("high", "low")
        ]
        for seed in range(12)
    ]
    assert all(one == other for one, other in picks) and len({one for one, _ in picks}) == 2


def test_a_game_with_no_best_mix_is_never_called_exact():
    """Everett's: A does ever better by going high ever more rarely, but draws if it never does."""
    rules = (
        HEAD
        + """    if mine = "high" and theirs = "high":
        my.hp = 0
    elif mine != theirs:
        foe.hp = 0
"""
    )
    try:
        assert tiltyard.duel(game(rules), "a", "b", first="a", exact=True).score == pytest.approx(1, abs=1e-9)
    except LimitError as error:
        assert "no best mix" in str(error)
