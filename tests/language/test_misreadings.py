"""Text that a beginner may write, meaning something else by it."""

import pytest
from written_games import game, stage, turn

import tiltyard
from tiltyard import TiltyardError


@pytest.mark.parametrize(
    ("lines", "after", "words"),
    [
        ("foe.wounds += 1", "tracks:\n    wounds = 0\n", '"wounds = 0 up to 5"'),
        ("fury += 1", "shared:\n    fury = 0\n", '"fury" can never change'),
        ("die = 1d6\nx = die = 5 or 6", "", '"die = 5 or die = 6"'),
        ("x = 1d6!=6", "", "makes them explode"),
        ("foe.wounds -= 1", "tracks:\n    wounds = 0 down to -2\n", None),
        ("x = 1d6 != 6 or 1d6! = 7 or no", "", None),
    ],
)
def test_what_seldom_means_what_it_says_is_pointed_out(lines, after, words):
    found = [each.message for each in game(turn(lines, after)).system.warnings]
    assert [words in each for each in found if "never read" not in each] == [True] * bool(words)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("foe's hp -= 1", "write a dot"),
        ("foe\u2019s hp -= 1", "write a dot"),
        ("x = roll 1d6", "rolled where they stand"),
        ("x = 1d6 x 2", "multiply with"),
        ("if 1d6 > 3 then stop", 'in place of "then"'),
        ("x = 1d1rr<=(bonus)", "never end"),
    ],
)
def test_a_habit_from_plain_english_is_explained(lines, words):
    with pytest.raises(TiltyardError, match=words):
        game(turn(lines))


def test_dice_are_not_refused_for_a_number_that_their_brackets_never_hold():
    assert stage("x = 1d2rr<=(bonus)") == pytest.approx({2: 1})
    assert stage("x = d{(bonus),(bonus + 1)}! > 1") == pytest.approx({True: 0.5, False: 0.5})


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [("+1", "-1", False), ("A+", "A", False), ("1-2", "12", False), ("Two-handed", "two handed", True)],
)
def test_signs_tell_words_apart_and_hyphens_do_not(one, other, same):
    assert stage(f'word = "{one}"\nx = word = "{other}"') == {same: 1}


def test_options_and_tracks_that_differ_only_by_a_sign_stay_apart():
    lines = 'my.edge = choose("-1", "+1")\nfoe.hp -= 10 if my.edge = "+1" else 5'
    signed = game(turn(lines, 'tracks:\n    edge = one of "-1", "+1"\n'))
    assert tiltyard.duel(signed, "a", "b", first="b").win == 0
    assert tiltyard.duel(signed, "a", "b", first="b", tactics=("best", "plain")).win == 1
