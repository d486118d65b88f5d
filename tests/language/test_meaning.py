"""What each part of the language means."""

import itertools
from collections import Counter

import icepool
import pytest
from written_games import HEAD, game, stage, text, turn

import tiltyard
from tiltyard import TiltyardError
from tiltyard.games.game import from_text


def chances(counts):
    return pytest.approx({value: count / sum(counts.values()) for value, count in counts.items()}, abs=1e-12)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("2 + 3 * 4 - 1", 13),
        ("-7 / 2", -4),
        ("ceil(7 / 2) + round(5 / 2) + floor(1 / 2 + 1 / 2)", 8),
        ("7 \u2212 2 \u00d7 3", 1),
        ("yes + yes + (3 >= 4) + abs(-2)", 4),
        ("1 if no else 2 if 1 == 1 else 3", 2),
        ("not 1 = 2 and 2 != 2 or 1 < 2", True),
        ('my.weapon.kind = "Slash"', True),
        ("(my.skill - 2)d6 + (0)d(0)", 0),
        ("max(faces((0)d6)) + count(faces(3d6))", 3),
        ("(1 +\n 2)", 3),
    ],
)
def test_an_expression_without_chance(expression, value):
    assert stage(f"x = {expression}") == pytest.approx({value: 1})


@pytest.mark.parametrize(
    ("written", "notation"),
    [
        ("(bonus + 2)d(my.life)kh(bonus + 1)", "3d10kh2"),
        ("(4)d10cs>=(my.life - 2)df=1", "4d10cs>=8df=1"),
        ("{1d(my.life)!,1d6!}kh1", "{1d10!,1d6!}kh1"),
        ("1d6!>=(4 + bonus) - D% + 2dF", "1d6!>=5 - d% + 2dF"),
        ("(1d2)d{1,1,(bonus + 4)}", "(1d2)d{1,1,5}"),
        ("1d20>=15", "1d20>=15"),
        ("2d6 - (my.life - min(1d8, roll(my.weapon.damage), 4))", "2d6 - 10 + min(1d8, 1d6, 4)"),
        ("sum(faces(3d4!))", "3d4!"),
        ("sum(faces(2d6!p + 2d4ro1kh1))", "2d6!p + 2d4ro1kh1"),
        ("sum(highest(faces(12d10), 3))", "12d10kh3"),
        ("sum(lowest(faces(4d6), 2))", "4d6kl2"),
        ("count(8 <= faces(12d10!))", "12d10!cs>=8"),
        ("highest(faces({1d4,1d8}), 1) + 0", "max(1d4, 1d8)"),
    ],
)
def test_dice_mean_what_the_notation_does(written, notation):
    found, expected = stage(f"x = {written}"), tiltyard.dice.parse(notation).distribution().chances()
    assert all(found.get(total, 0) == pytest.approx(chance, abs=1e-12) for total, chance in expected.items())


def test_two_lists_are_paired_from_the_top():
    throws = itertools.product(*[range(1, 5)] * 5)
    wins = Counter(sum(map(int.__gt__, sorted(each[:3])[::-1], sorted(each[3:])[::-1])) for each in throws)
    assert stage("ours = faces(3d4)\ntheirs = faces(2d4)\nx = count(ours > theirs)") == chances(wins)


def test_a_large_pool_can_be_counted_at_several_marks():
    lines = "mark = 5 + 1d2\npool = faces(20d10)\nx = count(pool >= mark) - 2 * count(pool = 1)"
    expected = icepool.d2.map(lambda n: 20 @ icepool.d10.map(lambda face: (face >= 5 + n) - 2 * (face == 1)))
    assert stage(lines) == chances(dict(expected.items()))


def test_a_mark_that_is_set_after_the_roll_still_sees_every_face():
    lines = "mark = 1\npool = faces(2d6)\nmark = 1d6\nx = count(pool >= mark)"
    assert stage(lines) == chances(dict(icepool.d6.map(lambda n: 2 @ (icepool.d6 >= n)).items()))


def test_many_rolls_in_a_row_are_merged_as_they_go():
    assert stage("x = 0\n" + "x += 1d6\n" * 20) == chances(dict((20 @ icepool.d6).items()))
    assert stage("x = 0\nrepeat 20 times: x += 1d6") == chances(dict((20 @ icepool.d6).items()))


def test_a_value_that_a_repeat_is_sure_to_set_can_be_used_after_it():
    assert stage("a = 1d2\nrepeat 2 times: b = 1d2\nfoe.hp -= 1d2\nx = a + b") == chances({2: 1, 3: 2, 4: 1})


def test_a_stage_is_the_value_that_a_name_ends_with():
    assert stage("x = 1d2\nif x = 2: x += 1d2") == chances({1: 2, 3: 1, 4: 1})
    assert stage("repeat 3 times: x = 1d2 = 1") == pytest.approx({False: 1.5, True: 1.5})


def test_a_given_value_holds_wherever_it_is_set():
    assert stage("die = 1d6\ndie += 1d6\nx = die", die=40) == {40: 1}
    assert stage("x = f()", after="define f():\n    hit = 1d6 > 5\n    return hit + 1\n", hit=True) == {2: 1}
    assert stage("pool = faces(3d6)\nx = count(pool > 4)", pool=[1, 5, 6]) == {2: 1}
    assert stage('move = choose("a", "b")\nx = move = "b"', move="B") == {True: 1}
    with pytest.raises(TiltyardError, match="given pool: expected a list of faces"):
        stage("pool = faces(3d6)\nx = sum(pool)", pool=4)


@pytest.mark.parametrize(
    ("track", "ends"),
    [
        ("3", (0, 3)),
        ("-3", (-3, 0)),
        ("0 up to 4", (0, 4)),
        ("2 down to -1", (-1, 2)),
        ("hp down to 1 up to life + 2", (1, 12)),
    ],
)
def test_a_change_stops_at_a_tracks_bounds(track, ends):
    rules = turn("my.t -= 99\nleast = my.t\nmy.t = 99\nmost = my.t").replace("down = no", f"t = {track}")
    stages = tiltyard.attack(game(rules), "a", "b").stages
    assert (*stages["least"], *stages["most"]) == ends


def test_who_is_out_is_judged_when_the_turn_ends_and_the_first_ending_names_it():
    revived = game(turn("foe.hp = 0\nfoe.hp += 1d2 - 1"))
    assert tiltyard.attack(revived, "a", "b").out == 0.5
    assert tiltyard.duel(game(turn("foe.hp = 0\nmy.hp = 0")), "a", "b").draw == 1
    endings = "out when down as fled\nout when hp = 0 as slain\n"
    duel = tiltyard.duel(game(turn("foe.hp = 0\nfoe.down = 1d4 = 1", endings)), "a", "b", first="a")
    assert duel.to_json()["endings"]["b"] == pytest.approx({"fled": 0.25, "slain": 0.75})


def test_each_side_makes_its_own_choices():
    rules = game(turn("foe.hp -= choose(1, 5) * foe.choose(2, 1)"))
    plain, best = (tiltyard.duel(rules, "a", "b", first="a", tactics=each) for each in ("plain", "best"))
    assert (plain.rounds.mean, best.score) == (5, 1)
    assert tiltyard.duel(rules, "a", "b", first="b", tactics=("best", "plain")).win == 1


def test_a_rest_may_roll_dice():
    rules = game(turn("foe.hp -= 4", "rest:\n    my.hp += 1d2 * 4 - 4\n").replace("life = 10", "life = 8"))
    legs = tiltyard.gauntlet(rules, "a", "2*b", first="a").legs
    assert (legs[0].mean_health, legs[1].past) == (6, 0.5)


def test_the_value_landed_says_when_a_blow_has_landed():
    hurt = "if 1d4 > 1: stop\nfoe.hp -= 1"
    assert tiltyard.attack(game(turn(hurt)), "a", "b").landed == 0.25
    assert (
        tiltyard.attack(game(turn(f"landed = 1d2 = 1\nif not landed: stop\n{hurt}")), "a", "b").landed == 0.5
    )


def test_columns_and_tracks_may_have_names_that_python_or_the_language_uses():
    rules = """
        fighter:
            health = 5
            armor = 1
            copy = 1
            model_config = 1
            größe = 1
        tracks:
            class = health
            out = no
        shared:
            round = 0 up to 3
        health class
        each round: round += 1
        turn:
            roll = round + my.copy + my.model_config + my.größe - foe.armor
            foe.class -= roll
    """.replace("    ", "\t")
    duel = tiltyard.duel(game(rules, "[fighters]\na = { copy = 3 }\nb = {}\n"), "a", "b", first="b")
    assert (duel.win, duel.rounds.mean) == (1, 1)


def test_a_file_from_windows_gives_the_same_figures_and_lines(tmp_path):
    (path := tmp_path / "game.toml").write_bytes(
        b"\xef\xbb\xbf" + text(turn("x = skill")).replace("\n", "\r\n").encode()
    )
    with pytest.raises(TiltyardError, match="line 16, column 9"):
        tiltyard.load(path)


@pytest.mark.parametrize(
    "rules", [turn("say \"it's '''\\\"\nfoe.hp -= 2"), turn("foe.hp -= 2").rstrip() + " # '"]
)
def test_changed_rules_are_written_line_for_line(rules):
    written = game(HEAD + "turn: stop\n").set({"rules": rules}).to_toml()
    assert "\nhealth hp\nturn:\n" in written
    assert from_text(written, "again").data["rules"] == rules


def test_a_narrated_fight_tells_each_value_and_the_line_that_set_it():
    rules = game(turn('die = 1d{4}\nif die + 1 > bonus:\n    say "Ouch."\n    foe.hp -= die'))
    told = tiltyard.play(rules, "a", "b", first="a", seed=1).turns[0].lines
    assert [(each.line, each) for each in told] == [
        (14, "die: 4, from 1d{4} [4]"),
        (15, "die + 1 > bonus: yes (5 against 1)"),
        (16, "Ouch."),
        (17, "foe.hp goes from 10 to 6"),
    ]
