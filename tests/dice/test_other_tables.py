"""Dice as people bring them from Roll20, Foundry, wargames and rulebooks."""

import re
from fractions import Fraction

import icepool
import pytest
from written_games import stage

import tiltyard
from tiltyard.dice import parse
from tiltyard.reports import report_of

d = icepool.d


@pytest.mark.parametrize(
    ("typed", "as_read", "as_meant"),
    [
        ("{4d6+3d8}kh1", 27.5, icepool.highest(*[d(6)] * 4, *[d(8)] * 3).mean()),
        ("{4d6}kh3", 14, Fraction(15869, 1296)),
        ("{5d6!!}>8", 1 - Fraction(56, 6**5), 5 * Fraction(5, 36)),
        ("1d20cs>19", 0.05, 10.5),
        ("1d100cs1", 0.01, 50.5),
        (
            "8d6rr2rr4rr6",
            8 * d(6).reroll([2], depth="inf").map({4: d(6).reroll([4], depth="inf")}).map({6: d(5)}).mean(),
            24,
        ),
        ("1d20>15", 0.25, 0.3),
        ("2d6ro<2", Fraction(47, 6), Fraction(25, 3)),
        ("5d10!>9", Fraction(275, 9), 34.375),
        ("5d10cs>7df<2", 1, 1),
        ("d66", 33.5, 38.5),
        ("2d666", 667, 777),
    ],
)
def test_a_spelling_keeps_its_meaning_and_offers_the_other(typed, as_read, as_meant):
    (warning,) = parse(typed).warnings
    other = parse(re.search(r'for that, write "(.*?)"', warning)[1])
    assert parse(typed).distribution().mean == pytest.approx(as_read)
    assert other.distribution().mean == pytest.approx(as_meant)
    assert not other.warnings
    assert parse(f"max(1, 2 + ({typed}))").warnings == [warning]
    for answer in tiltyard.odds(typed), tiltyard.roll(typed):
        assert warning in repr(answer)
        assert answer.to_json()["warnings"] == [warning]


@pytest.mark.parametrize(
    ("typed", "mean"),
    [
        ("2d20kh1cs>19+5", 18.825),
        ("2d20kh1cs20+5", 18.825),
        ("1d20cs>19cf<2 + 5", 15.5),
        ("1d100cs1cf100", 50.5),
        ("1d20cs>=19+5", 5.1),
        ("1d20cs>10+5", 5.5),
        ("(1d20cs>19)+5", 5.05),
        ("2d20cs>19+5", 5.1),
    ],
)
def test_the_critical_marks_of_a_roll20_attack_change_no_total(typed, mean):
    assert parse(parse(typed).text).distribution().mean == pytest.approx(mean)


@pytest.mark.parametrize(
    ("typed", "faces"), [("1d6r2r4r6", [1, 3, 5]), ("1d6r<2", [3, 4, 5, 6]), ("1d4r1r>4+1", [3, 4])]
)
def test_the_spelling_offered_for_r_never_ends_on_its_faces(typed, faces):
    with pytest.raises(tiltyard.TiltyardError) as refusal:
        parse(typed)
    offered = re.search(r'or "(.*?)" to reroll as often', str(refusal.value))[1]
    assert parse(offered).distribution().chances() == dict.fromkeys(faces, 1 / len(faces))


@pytest.mark.parametrize("typed", ["4d6kh3", "{1d8!,1d6!}kh1", "2d6ro<=2", "9d10cs>=6", "3d6 > 10", "d100"])
def test_a_spelling_that_all_agree_on_draws_no_warning(typed):
    assert not parse(typed).warnings


@pytest.mark.parametrize(
    ("typed", "mean"),
    [
        ("1d6!o", Fraction(49, 12)),
        ("1d6xo", Fraction(49, 12)),
        ("1d1!o", 2),
        ("3d6rol1", d(6).highest(3, 2).mean() + Fraction(7, 2)),
        ("40d6roh1", d(6).lowest(40, 39).mean() + Fraction(7, 2)),
        ("10d10rol1=1", 55 + Fraction(9, 2) * (1 - Fraction(9, 10) ** 10)),
    ],
)
def test_exploding_once_and_rerolling_one_die_are_exact(typed, mean):
    odds = parse(typed).distribution()
    assert (odds.mean, odds.missing) == (mean, 0)


def test_a_critical_rerolls_one_die_of_each_roll():
    assert parse("2d6rol1").doubled() == parse("2d6rol1+2d6rol1")


def test_a_critical_may_leave_subtracted_dice_alone():
    assert parse("1d8-(1d4-1d6)+-1d2").doubled() == parse("2d8-(1d4-2d6)+-1d2")


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("4d6 drop lowest", "4d6dl1"),
        ("4d6 Keep Highest 3", "4d6kh3"),
        ("5d6 dropping the 2 worst dice + 1", "5d6dl2+1"),
    ],
)
def test_keeps_can_be_written_in_words(typed, text):
    assert parse(typed).text == text


@pytest.mark.parametrize(
    ("typed", "said"),
    [("2d6 damage", '("damage")'), ("4d6 reroll 1s", '"ro1"'), ("4d6 drop", '"4d6 drop lowest"')],
)
def test_an_error_quotes_whole_words(typed, said):
    with pytest.raises(tiltyard.TiltyardError, match=re.escape(said)):
        parse(typed)


@pytest.mark.parametrize(
    ("typed", "outcome", "chance"),
    [
        ("1d6!", 1, "1/1"),
        ("1d6!", 2, "5/6"),
        ("1d6!", 91, f"1/{6**15}"),
        ("2d6!!kl1", 2, "25/36"),
        ("1d6!-1d6!", 1, "3/7"),
    ],
)
def test_a_fraction_of_exploding_dice_is_the_true_one(typed, outcome, chance):
    odds = tiltyard.odds(typed, show="at-least", exact=True)
    assert odds.to_json()["at_least"][str(outcome)] == chance
    assert not re.search(r"\d{16}", repr(odds))


@pytest.mark.parametrize(
    ("typed", "outcome", "shown"),
    [
        ("1d6!", 2, "5/6"),
        ("1d6!+2", 15, "1/36"),
        ("2d6!!kl1", 2, "25/36"),
        ("{1d8!,1d6!}kh1", 4, "13/16"),
        ("1d6!p", 7, "5/36"),
        ("1d6!-1d6!", 1, "about 3/7"),
    ],
)
def test_a_fraction_of_exploding_dice_that_is_not_proved_says_about(typed, outcome, shown):
    rows = report_of(tiltyard.odds(typed, exact=True)).tables[1].rows
    assert next(row[2].text for row in rows if row[0] == outcome) == shown


def test_what_was_cut_off_is_not_called_impossible():
    said = repr(tiltyard.odds("1d6! < 900"))
    assert "nearly always 1" in said
    assert re.search(r"1 +over 99.9+% .* over 99.9+% +100%", said)


def test_dice_that_written_rules_add_up_still_count():
    assert max(stage("x = 1d20cs>19 + 1d2")) == 3
