"""Distributions against a brute force, the roller and icepool; and any text against the parser."""

import math
import operator
import random
from collections import Counter
from fractions import Fraction
from functools import partial

import icepool
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tiltyard.dice import parse
from tiltyard.errors import TiltyardError

seeded = partial(settings, derandomize=True, deadline=None, database=None)
TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}


class UnscriptedError(Exception):
    """A roll asked for one more die than its script has."""


def every_roll(play, rarest=0):
    """The chance of each result of `play(face)`, leaving out runs of dice rarer than `rarest`."""
    chances, scripts = Counter(), [((), 1)]
    while scripts:
        script, ways = scripts.pop()
        left = list(script)

        def face(faces, left=left):
            if not left:
                raise UnscriptedError(faces)
            return left.pop(0)

        try:
            result = play(face)
        except UnscriptedError as asked:
            (faces,) = asked.args
            if ways * len(faces) * rarest <= 1:
                scripts += [((*script, each), ways * len(faces)) for each in faces]
        else:
            chances[result] += Fraction(1, ways)
    return chances


def assert_agrees(odds, chances):
    """Equal, but for what either side says that it left out."""
    unseen = 1 - sum(chances.values())
    assert odds.missing < 1e-15
    assert all(weight > 0 for weight in odds.weights.values())
    assert sum(max(chance - odds.exactly(n), 0) for n, chance in chances.items()) <= odds.missing
    assert sum(max(odds.exactly(n) - chances.get(n, 0), 0) for n in odds.weights) <= unseen


def by_the_book(count, faces, modifiers, tally, face):
    """A pool as a plain list of numbers, sharing no code with the product."""
    dice = [face(faces) for _ in range(count)]
    for name, sign, n in modifiers:
        if name in ("kh", "kl", "dh", "dl"):
            dice.sort(reverse=name[1] == "h")
            dice = dice[:n] if name[0] == "k" else dice[n:]
            continue
        if name[:3] in ("rol", "roh"):
            dice.sort(reverse=name[2] == "h")
            for at in [at for at, die in enumerate(dice) if not sign or TESTS[sign](die, n)][: int(name[3])]:
                dice[at] = face(faces)
            continue
        before, dice = dice, []
        for die in before:
            if name in ("min", "max"):
                dice.append(max(die, n) if name == "min" else min(die, n))
            elif name == "ro":
                dice.append(face(faces) if TESTS[sign](die, n) else die)
            else:
                rolls = [die]
                while TESTS[sign](rolls[-1], n) and not ("o" in name and rolls[1:]):
                    rolls.append(face(faces))
                rolls[1:] = [roll - ("p" in name) for roll in rolls[1:]]
                dice += rolls[-1:] if name == "rr" else [sum(rolls)] if "!!" in name else rolls
    return sum((die >= 3) - (die == 1) for die in dice) if tally else sum(dice)


keeps = st.tuples(st.sampled_from(["kh", "kl", "dh", "dl"]), st.just(""), st.integers(0, 3))
bounded = st.one_of(
    keeps,
    st.tuples(st.sampled_from(["min", "max"]), st.just(""), st.integers(1, 3)),
    st.tuples(st.just("ro"), st.sampled_from(list(TESTS)), st.integers(1, 3)),
    st.tuples(st.sampled_from(["rol1", "roh1", "rol2"]), st.sampled_from(list(TESTS)), st.integers(1, 3)),
    st.tuples(st.sampled_from(["rol0", "rol1", "roh2"]), st.just(""), st.just("")),
    st.tuples(st.sampled_from(["!o", "!!o", "!po"]), st.sampled_from(["=", ">="]), st.integers(1, 3)),
)
endless = st.tuples(st.sampled_from(["!", "!!", "!p", "!!p", "rr"]), st.just("="), st.sampled_from([1, 3]))


@seeded(max_examples=160)
@given(
    count=st.integers(1, 3),
    faces=st.sampled_from([(1, 2, 3), (-1, 0, 1), (1, 3, 4)]),
    modifiers=st.tuples(st.lists(bounded, max_size=3), st.lists(endless, max_size=1)).flatmap(
        lambda parts: st.permutations(parts[0] + parts[1])
    ),
    tally=st.booleans(),
)
def test_modifiers_in_any_order_match_brute_force_and_the_roller(count, faces, modifiers, tally):
    used = [name for name, _, _ in modifiers]
    if {"!", "!!", "!p", "!!p"} & set(used) and any("o" in name and name != "ro" for name in used):
        assume(len(used) == 2)  # any more would pass the limit on work
    text = f"{count}d{{{','.join(map(str, faces))}}}" + "".join("{}{}{}".format(*each) for each in modifiers)
    dice = parse(text + "cs>=3df=1" * tally)
    rarest = Fraction(1, 3**7)
    assert_agrees(
        dice.distribution(), every_roll(partial(by_the_book, count, faces, modifiers, tally), rarest)
    )
    assert_agrees(dice.distribution(), every_roll(lambda face: dice.roll(face).total, rarest))


@pytest.mark.parametrize(
    "text",
    ["2d4!kh2!", "2d4!1!4", "2d4!!kh1!!", "2d4!dl1ro1dh1", "2d4ro1!pkl2", "(1d2)d4!dl1", "2d4!!rr4kh1"],
)
def test_tangled_pools_match_the_roller(text):
    dice = parse(text)
    assert_agrees(dice.distribution(), every_roll(lambda face: dice.roll(face).total, Fraction(1, 4**8)))


def grow(parts):
    return st.one_of(
        st.builds("({} {} {})".format, parts, st.sampled_from([*"+-*/", *TESTS]), parts),
        st.builds("{}({},{})".format, st.sampled_from(["min", "max"]), parts, parts),
        st.builds("{}({}/{})".format, st.sampled_from(["floor", "ceil", "round"]), parts, parts),
        st.builds("-{}".format, parts),
        st.builds("(min({},2))d2".format, parts),
        st.builds(
            "{{{},{},{}}}{}".format,
            parts,
            parts,
            parts,
            st.sampled_from(["", "kh2", "kl1", "dh1dl1", "k2cs>1"]),
        ),
    )


expressions = st.recursive(
    st.sampled_from(["2", "3", "d2", "d3", "dF", "2d2kh1", "d{-2,3}"]), grow, max_leaves=5
)


@seeded(max_examples=200)
@given(expressions)
def test_expressions_match_the_roller_and_their_own_spelling(text):
    try:
        dice = parse(text)
    except TiltyardError as refusal:
        assert "zero" in str(refusal) or "negative" in str(refusal)
        assume(False)
    assert_agrees(dice.distribution(), every_roll(lambda face: dice.roll(face).total))
    assert parse(dice.text).text == dice.text
    assert parse(dice.text).roll(random.Random(1).choice).total == dice.roll(random.Random(1).choice).total


def chances_of(die):
    return {int(outcome): Fraction(weight, die.denominator()) for outcome, weight in die.items()}


@seeded(max_examples=60)
@given(st.integers(1, 30), st.integers(2, 12), st.integers(0, 30), st.integers(0, 2), st.booleans())
def test_keeps_match_icepool(count, sides, keep, drop, highest):
    pool = icepool.d(sides).pool(count)
    keep = min(keep, count)
    assume(drop < keep)
    peer = pool.highest(keep - drop, drop) if highest else pool.lowest(keep - drop, drop)
    end = "h" if highest else "l"
    assert_agrees(parse(f"{count}d{sides}k{end}{keep}d{end}{drop}").distribution(), chances_of(peer.sum()))


d = icepool.d


@pytest.mark.parametrize(
    ("text", "peer"),
    [
        ("60d6", lambda: 60 @ d(6)),
        ("40d10dl2", lambda: d(10).highest(40, 38)),
        ("40d10dh3", lambda: d(10).lowest(40, 37)),
        ("40d10kh40", lambda: 40 @ d(10)),
        ("30d12kl15", lambda: d(12).lowest(30, 15)),
        ("20d20ro<3kh10", lambda: d(20).reroll([1, 2], depth=1).highest(20, 10)),
        ("60d10kh40cs>=8df=1", lambda: d(10).map(lambda n: (n >= 8) - (n == 1)).highest(60, 40)),
        ("4d6!!kh2", lambda: d(6).explode(depth=22).highest(4, 2)),
        ("5d10!!kh3", lambda: d(10).explode(depth=17).highest(5, 3)),
        ("4d10!!kl3", lambda: d(10).explode(depth=17).lowest(4, 3)),
        ("9000d1kh4000", lambda: icepool.Die([4000])),
        ("1000d4dl6cs=9", lambda: icepool.Die([0])),
        ("3d10!>=9", lambda: 3 @ d(10).explode([9, 10], depth=26)),
        ("(2d6)d8", lambda: (2 @ d(6)) @ d(8)),
        ("30d10*3-20d12*6", lambda: (30 @ d(10)) * 3 - (20 @ d(12)) * 6),
        ("{d4,d6,d6,d8,2d6}kh3", lambda: icepool.highest(d(4), d(6), d(6), d(8), 2 @ d(6), keep=3)),
    ],
)
def test_large_dice_match_icepool(text, peer):
    odds, chances = parse(text).distribution(), chances_of(peer())
    slack = Fraction(1, 10**15) if odds.missing else 0
    assert all(abs(odds.exactly(n) - chances.get(n, 0)) <= slack for n in {*chances, *odds.weights})


def test_a_big_keep_has_the_mean_of_its_order_statistics():
    def at_least(face, dice):
        return Fraction(math.comb(100, dice) * (21 - face) ** dice * (face - 1) ** (100 - dice), 20**100)

    mean = sum(min(dice, 50) * at_least(face, dice) for face in range(1, 21) for dice in range(101))
    assert parse("100d20kh50").distribution().mean == mean


@pytest.mark.parametrize("keep", [2, 7, 9])
def test_kept_and_dropped_compounding_dice_add_up_to_the_whole_pool(keep):
    parts = [parse(f"10d10!!{end}").distribution() for end in (f"kh{keep}", f"kl{10 - keep}")]
    assert abs(sum(part.mean for part in parts) - Fraction(550, 9)) < 1e-11
    assert all(part.missing < 1e-15 for part in parts)


def test_a_big_keep_then_reroll_has_the_mean_of_its_kept_dice():
    ones = parse("30d6kl20cs=1").distribution().mean
    before = parse("30d6kl20").distribution().mean
    assert parse("30d6kl20ro1").distribution().mean == before + ones * Fraction(5, 2)


PIECES = [
    *"0126dwfkhlprx!%(){},+-*/<>=. ",
    "2d6",
    "d4",
    "ro",
    "rr",
    "cs",
    "df",
    "min",
    "max",
    "floor(",
    "!o",
    "rol",
]


@seeded(max_examples=500)
@given(st.text(max_size=12) | st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_gives_dice_or_our_own_error(text):
    try:
        dice = parse(text)
        odds = dice.distribution()
    except TiltyardError as refusal:
        assert str(refusal).isprintable()
    else:
        assert dice.words
        assert parse(dice.text) == dice
        assert odds.missing or dice.roll(random.Random(0).choice).total in odds.weights
