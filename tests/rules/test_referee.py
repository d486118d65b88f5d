"""Each kind of chance, enumerated, against every way that the dice can fall."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from tiltyard.fights.running.enumerator import Choice, Enumerator
from tiltyard.fights.running.orders import BEST
from tiltyard.rules import step
from tiltyard.systems import stagger


def odds(rule, **settings):
    return dict(Enumerator(stagger.system, None, exact=True, **settings).spread(rule))


def brute(read, *dice):
    falls = list(product(*(range(1, sides + 1) for sides in dice)))
    return {value: Fraction(count, len(falls)) for value, count in Counter(map(read, falls)).items()}


def test_sorted_dice():
    assert odds(lambda ref: ref.dice("x", 3, 6)) == brute(lambda faces: tuple(sorted(faces)[::-1]), 6, 6, 6)
    assert odds(lambda ref: ref.dice("x", 4, 4, lambda f: f[1])) == brute(
        lambda faces: sorted(faces)[2], 4, 4, 4, 4
    )
    assert odds(lambda ref: ref.dice("x", 0, 6)) == {(): 1}


@pytest.mark.parametrize("marks", [(6, 10), (10, 10), (10, 1), (0, 11), (3, 5, 8)])
def test_counts(marks):
    expected = brute(lambda faces: tuple(sum(face >= mark for face in faces) for mark in marks), 10, 10, 10)
    assert odds(lambda ref: ref.counts("x", 3, "d10", *marks)) == expected


def test_successes_of_a_compound_die():
    expected = brute(lambda f: (f[0] + f[1] >= 6) + (f[2] + f[3] >= 6), 4, 4, 4, 4)
    assert odds(lambda ref: ref.successes("x", 2, "2d4", 6)) == expected


def test_cards_and_chances():
    assert odds(lambda ref: ref.draw("x", {"a": 1, "b": 0, "c": 0.5})) == {
        "a": Fraction(2, 3),
        "c": Fraction(1, 3),
    }
    assert odds(lambda ref: ref.chance("x", 0.3)) == {True: Fraction(3, 10), False: Fraction(7, 10)}
    assert odds(lambda ref: ref.chance("x", 1)) == {True: 1}


def test_a_step_is_worked_out_once_for_each_input_and_rolled_anew_for_each_call():
    runs = Counter()

    @step
    def half(ref, sides):
        runs[sides] += 1
        return ref.roll("x", f"d{sides}") // 2

    assert odds(lambda ref: half(ref, 6) - half(ref, 6) + half(ref, sides=4)) == brute(
        lambda f: f[0] // 2 - f[1] // 2 + f[2] // 2, 6, 6, 4
    )
    assert runs == {6: 6, 4: 4}


def test_a_choice_inside_a_step_stays_open_after_the_die_is_seen():
    @step
    def keep_or_reroll(ref):
        face = ref.roll("first", "d2")
        return face if ref.choose("again", [False, True]) is False else ref.roll("second", "d2")

    half = Fraction(1, 2)
    rerolled = ((10, half), (20, half))
    assert odds(lambda ref: 10 * keep_or_reroll(ref), orders=(BEST, BEST)) == {
        Choice("again", "attacker", (False, True), (((kept, 1),), rerolled)): half for kept in (10, 20)
    }
