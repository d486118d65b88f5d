"""What a distribution and a roll report."""

import math
import pickle
import random
from fractions import Fraction

import pytest

from tiltyard.dice import RolledDie, parse
from tiltyard.errors import LimitError, TiltyardError


def rolled(text, *faces):
    left = list(faces)
    roll = parse(text).roll(lambda _: left.pop(0))
    assert not left
    return roll


def test_questions_about_two_dice():
    odds = parse("2d6").distribution()
    assert list(odds.weights.items()) == [(n, 6 - abs(n - 7)) for n in range(2, 13)]
    assert (odds.total, odds.exactly(7), odds.exactly(1)) == (36, Fraction(1, 6), 0)
    assert [odds.at_least(n) for n in (0, 11, 13)] == [1, Fraction(1, 12), 0]
    assert [odds.at_most(n) for n in (1, 3, 99)] == [0, Fraction(1, 12), 1]
    assert [odds.percentile(p) for p in (0, 50, 90, 100)] == [2, 7, 10, 12]
    assert odds.deviation == pytest.approx(math.sqrt(35 / 6))
    assert odds.chances()[2] == 1 / 36
    assert pickle.loads(pickle.dumps(odds)) == odds != parse("1d11+1").distribution()
    with pytest.raises(TypeError):
        odds.weights[2] = 5
    with pytest.raises(TiltyardError, match="0 to 100"):
        odds.percentile(101)


def test_huge_weights_stay_exact_and_printable():
    odds = parse("1000d6").distribution()
    assert (odds.mean, odds.missing, odds.exactly(1001)) == (3500, 0, Fraction(1000, 6**1000))
    assert odds.deviation == pytest.approx(math.sqrt(35000 / 12))
    assert {type(weight) for weight in odds.weights.values()} == {int}
    assert min(odds.chances().values()) > 0
    assert repr(odds) == "<Distribution from 1000 to 6000, mean 3500>"


def test_the_listed_chances_of_exploding_dice_are_exact():
    odds = parse("1d6!").distribution()
    assert 6 not in odds.weights
    assert all(odds.exactly(n) == Fraction(1, 6 ** (n // 6 + 1)) for n in odds.weights)


@pytest.mark.parametrize(
    ("text", "faces", "total", "shown"),
    [
        ("4d6kh3+2", (6, 4, 3, 1), 15, "4d6kh3 [6, 4, 3, (1)] + 2"),
        ("2d6!", (6, 2, 6, 1), 15, "2d6! [6!, 6!, 1, 2]"),
        ("2d6!!kl1", (6, 2, 3), 2, "2d6!!kl1 [(6!+3), 2]"),
        ("1d6!p", (6, 6, 1), 11, "1d6!p [6!, 6!-1, 1-1]"),
        ("1d6rr<3", (1, 2, 5), 5, "1d6rr<3 [(1r), (2r), 5]"),
        ("2d6min3", (1, 4), 7, "2d6min3 [1->3, 4]"),
        ("3d10cs>=6df=1", (7, 1, 3), 0, "3d10cs>=6df=1 [7*, 1f, 3]"),
        ("(1d4)d6", (2, 5, 6), 11, "(1d4 [2])d6 [5, 6]"),
        ("{1d8,1d6+1}kh1", (3, 3), 4, "{(1d8 [3]), 1d6 [3] + 1}kh1"),
        ("(1d4+1)*2", (3,), 8, "(1d4 [3] + 1) * 2"),
    ],
)
def test_a_roll_shows_its_dice(text, faces, total, shown):
    roll = rolled(text, *faces)
    assert (roll.total, roll.text) == (total, shown)


def test_a_roll_records_each_die_as_thrown():
    assert rolled("2d6ro1!dl1", 1, 6, 2, 4).dice == (
        RolledDie(6, 1, rerolled=True),
        RolledDie(6, 6, exploded=True),
        RolledDie(6, 2, dropped=True),
        RolledDie(6, 4),
    )


def test_a_seed_repeats_a_roll():
    first, second = (parse("20d20!").roll(random.Random(1).choice) for _ in range(2))
    assert first == second


def test_a_face_that_the_die_lacks_is_refused():
    with pytest.raises(TiltyardError, match="cannot show 7"):
        rolled("1d6", 7)


def test_a_loaded_die_cannot_explode_for_ever():
    with pytest.raises(LimitError, match="dice thrown"):
        parse("1d6!").roll(max)
