"""Reading dice: spellings, words, refusals and limits."""

import pickle
import subprocess
import sys
from fractions import Fraction

import pytest

from tiltyard.dice import parse
from tiltyard.errors import LimitError, TiltyardError

MEANS = {
    "2d20k1": "553/40",
    "4d6kh3": "15869/1296",
    "0d6": "0",
    "(-1d20+4)": "-13/2",
    "2d20-d5+4": "22",
    "3W10+3": "39/2",
    "ceil(1d4/2)": "3/2",
    "4dF": "0",
    "4d10min2": "112/5",
    "1d20+5>=15": "11/20",
    "5d10cs>=6df=1": "2",
    "9d10cs>=6": "9/2",
    "3": "3",
    "d%": "101/2",
    "(1d4)d6": "35/4",
    "2d6ro<3": "25/3",
    "1d6rr1": "4",
    "3d6 >= 10": "5/8",
    "1d20>15": "1/4",
    "2d20kh1>=11": "3/4",
    "2d6kh5": "7",
    "2d6dl5": "0",
    "5d10000kh9": "50005/2",
    "10000d1!20dh10": "9990",
    "-7/2": "-4",
    "7/2*2": "6",
    "floor(7/2*2)": "7",
    "round(5/2)": "3",
    "round(-5/2)": "-2",
    "floor((3/2)d1*2)": "2",
    "6/d{-1,2}": "-3/2",
    "((1d2*2-3)*(1d2*2-3)+1)d1": "1",
}
UNBOUNDED_MEANS = {
    "2d6!kh1": "161/36",
    "2d6!!kh1": "29/5",
    "{1d8!,1d6!}kh1": "21494566/3317755",
    "1d6!p": "4",
    "100d6!": "420",
    "1d6!*1000": "4200",
    "1d6!*1d6!*1000000": "17640000",
    "1d6!>1": "21",
    "5d10!cs>=8": "5/3",
    "(1d6!)d6": "147/10",
    "1d6!-1d6!": "0",
    "1d6! >= 8": "5/36",
}


@pytest.mark.parametrize(("text", "mean"), MEANS.items())
def test_exact_means(text, mean):
    odds = parse(text).distribution()
    assert (odds.mean, odds.missing) == (Fraction(mean), 0)


@pytest.mark.parametrize(("text", "mean"), UNBOUNDED_MEANS.items())
def test_unbounded_means(text, mean):
    odds = parse(text).distribution()
    assert abs(odds.mean - Fraction(mean)) < 1e-11
    assert 0 < odds.missing < 1e-15


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        (" 2 D 6 + 1 ", "2d6+1"),
        ("W%", "1d100"),
        ("d6 \N{MULTIPLICATION SIGN} 2 \N{MINUS SIGN} 1", "1d6*2-1"),
        ("2x(1d6)x3", "2*1d6*3"),
        ("4d6d1", "4d6dl1"),
        ("4d6 K", "4d6kh1"),
        ("d{3,1,-1}", "1d{-1,1,3}"),
        ("4dfcs1df-1", "4dFcs=1df=-1"),
        ("1d6!=6", "1d6!"),
        ("1d10 ! >= 9", "1d10!>=9"),
        ("2d6! >= 9", "2d6! >= 9"),
        ("(3d6)\N{GREATER-THAN OR EQUAL TO}10", "3d6 >= 10"),
        ("((1+2))+(3-4)", "1+2+(3-4)"),
        ("--+1d4", "1d4"),
        ("1d6!6!6", "1d6!6!6"),
    ],
)
def test_canonical_spelling(typed, text):
    dice = parse(typed)
    assert str(dice) == dice.text == text
    assert {dice} == {parse(text)} == {pickle.loads(pickle.dumps(dice))}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("4d6kh3+2", "4 dice with 6 sides, keeping the highest 3, plus 2"),
        ("1d8/2", "1 die with 8 sides divided by 2 (rounded down)"),
        ("3d6 >= 10", "1 if the total of 3 dice with 6 sides is at least 10, otherwise 0"),
        (
            "5d10ro1cs>7",
            "5 dice with 10 sides, rerolling 1 once, then counting those that show more than 7",
        ),
    ],
)
def test_words(text, words):
    assert parse(text).words == words


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("9d10>=6", ['"9d10cs>=6"', '"9d10 >= 6"', "character 5"]),
        ("1+4d6kh3>9", ['"1+4d6kh3cs>9"', '"1+4d6kh3 > 9"']),
        ("{1d6,1d8}>=4", ["cs>=4"]),
        ("1d6r1", ['"1d6ro1"', '"1d6rr1"']),
        ("3d10x10", ['"3d10!10"', '"3d10*10"']),
        ("5d10cs>=8!", ['"5d10!cs>=8"']),
        ("1d6 != 3", ["is not"]),
        ("d1!", ["never end"]),
        ("1d6!!>0", ["never end"]),
        ("1d6rr<7", ["never end"]),
        ("(5+(-10))d10", ["negative"]),
        ("(1d4-2)d6", ["negative"]),
        ("(500-1d6!)d6", ["negative"]),
        ("d0", ["one side"]),
        ("1/0", ["zero"]),
        ("6/(1d6-3)", ["zero"]),
        ("6/(1d6/2)", ["zero"]),
        ("6/(1d6!-500)", ["zero"]),
        ("6/1d6!pkl1", ["zero"]),
        (" ", ["blank"]),
        ("2d", ["sides", "the end"]),
        ("2d6 1", ["side by side"]),
        ("1d6*1.5", ["whole"]),
        ("(1d6", ['")"']),
        ("1d6)", ["never opened"]),
        ("1d8 slashing", ["character 5"]),
        ("1<2<3", ["two things"]),
        ("{1d6}!", ["group"]),
        ("5d10df1", ["cs"]),
        ("1d\N{SUPERSCRIPT TWO}", ["sides"]),
    ],
)
def test_refusals_name_the_cause(text, said):
    with pytest.raises(TiltyardError) as refusal:
        parse(text)
    assert all(part in str(refusal.value) for part in said), refusal.value


@pytest.mark.parametrize(
    "text",
    [
        "10001d6",
        "(200d100)d6",
        "1d100001",
        "9" * 900,
        "1+" * 600 + "1",
        "(" * 31 + "1" + ")" * 31,
        "1d6" + "ro1" * 13,
        "*".join(["1d1000"] * 7),
    ],
    ids=lambda text: text[:20],
)
def test_limits_on_reading(text):
    with pytest.raises(LimitError, match="limit"):
        parse(text)


@pytest.mark.parametrize("text", ["10000d1000", "1d9999*1d9999", "5000d100kh2500", "10000d6cs>=2"])
def test_dice_too_big_for_exact_odds_still_roll(text):
    with pytest.raises(LimitError, match="limit"):
        parse(text).distribution()
    assert parse(text).roll(lambda faces: faces[-1]).total > 0


def test_the_longest_and_deepest_expressions_work():
    assert parse("+".join("1" * 500)).distribution().mean == 500
    deep = parse("max(1,-2*-" * 30 + "1d2" + ")" * 30)
    assert deep.distribution().mean == 3 * 2**29
    assert deep.roll(min).total == 2**30
    assert deep.words.count("highest") == 30


@pytest.mark.parametrize(
    ("text", "simple"),
    [("d8", (1, 8, 0)), ("2d6-1", (2, 6, -1)), ("3+2d6-(1-2)", (2, 6, 4))]
    + [(text, None) for text in ("3", "0d6", "1-d6", "d6+d8", "4d6kh3", "2*d6", "4dF", "(d4)d6")],
)
def test_simple(text, simple):
    assert parse(text).simple == simple


@pytest.mark.parametrize(
    ("text", "doubled"),
    [
        ("2d6+1d4!+3", "4d6+2d4!+3"),
        ("3", "3"),
        ("2*2d6kh1", "2*(2d6kh1+2d6kh1)"),
        ("max(1,d4-1)", "max(1,2d4-1)"),
    ],
)
def test_doubled(text, doubled):
    assert parse(text).doubled().text == doubled


def test_everyday_dice_import_nothing_heavy():
    code = (
        "import sys; from tiltyard.dice import parse\n"
        "for text in ('3d6', '4d6kh3', '2d20kh1+5', '10d6'): parse(text).distribution().mean\n"
        "assert not {'flint', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
