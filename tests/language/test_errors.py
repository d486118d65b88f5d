"""What a designer is told about slips in written rules, and about rules that are past a limit."""

import pickle
import re

import pytest
from cases import slow
from written_games import HEAD, game, text, turn

import tiltyard
from tiltyard import TiltyardError
from tiltyard.fights import evaluation
from tiltyard.games.game import from_text


@pytest.mark.parametrize(
    ("lines", "place", "message"),
    [
        ("foe.hp -= skill", "16, column 15", 'Did you mean "my.skill" or "foe.skill"?'),
        ("foe.hp -= my.skil", "16, column 15", 'Did you mean "my.skill"?'),
        ("x = my.damage", "16, column 9", 'Did you mean "my.weapon.damage"?'),
        ("x = my.bonus", "16, column 9", 'Write it without "my."'),
        ("foe.hp -= my.weapon.damage", "16, column 15", 'Did you mean "roll(my.weapon.damage)"?'),
        ("x = my.weapon.damage", "16, column 9", 'Did you mean "roll(my.weapon.damage)"?'),
        ("foe.hp -= x\nx = 1", "16, column 15", '"x" is used before it is set'),
        ("if 1d6 > 3: x = 1\nelse: y = x", "17, column 15", '"x" is used before it is set'),
        ("x = 1\n\ty = 2", "17, column 1", "both tabs and spaces"),
        ("say \u201cow\u201d", "16, column 9", "curly quote"),
        ("x\u00a0= 1", "16, column 6", "no-break space"),
        ("if 1d6 > 3\n    stop", "16, column 15", "expected a colon"),
        ("if 1d6 > 3:\nstop", "17, column 5", "must be indented further"),
        ("x = 1\n    y = 2", "17, column 9", "does not end with a colon"),
        ("if yes:\n        x = 1\n    y = 2", "18, column 9", "matches none of the lines above"),
        ("else:\n    stop", "16, column 9", 'has no "if" above it'),
        ("x = (1 + 2\ny = 3", "16, column 9", "never closed"),
        ("x = 1 +", "16, column 12", "expected a number, dice or a name"),
        ("x = 1.5", "16, column 5", "this can be a fraction"),
        ("x = my.skill d6", "16, column 18", '"(my.dice)d6"'),
        ("x = 3d6>=10", "16, column 12", "count dice or test their total"),
        ("x = 1d6!>=my.skill", "16, column 13", "count dice or test their total"),
        ("x = (my.skill)d6r1", "16, column 9", '"r" is ambiguous'),
        ("if 1 < 2 < 3: stop", "16, column 14", "two things at a time"),
        ("if yes ory: stop", "16, column 12", 'not "ory"'),
        ("hit points = 3", "16, column 9", '"hit_points"'),
        ("repeat 3:\n    stop", "16, column 13", 'expected "times"'),
        ("d1 = 3", "16, column 5", "means dice"),
        ("my.skill += 1", "16, column 5", "is a column, which never changes"),
        ("foe.down += 1", "16, column 5", "holds yes or no"),
        ("x = faces(3d6) + 1", "16, column 9", '"sum(...)"'),
        ("if faces(3d6) > 2: stop", "16, column 8", '"count(...)"'),
        ("x = count(3d6 >= 5)", "16, column 15", '"count(faces(3d6) >= 5)"'),
        ("x = highest(3d6, 2)", "16, column 17", '"sum(highest(faces(3d6), 2))"'),
        ("x = roll(my.skill)", "16, column 14", "give it dice as its default"),
        ("x = maks(1, 2)", "16, column 9", 'Did you mean "max"?'),
        ('x = 1\nx = "a"', "17, column 9", "holds a word, where a number is needed"),
        ("x = my.weapon.__class__", "16, column 9", "there is nothing named"),
        ('x = __import__("os")', "16, column 9", "there is no function"),
    ],
)
def test_a_slip_is_explained_at_its_line_and_column(lines, place, message):
    with pytest.raises(
        TiltyardError, match=re.escape(f"game.toml, line {place}: ") + ".*" + re.escape(message)
    ):
        game(turn(lines))


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("", 'need "tracks:"'),
        (HEAD, 'need "turn:" or "exchange:"'),
        (turn("stop", "exchange: stop\n"), "not both"),
        (turn("stop").replace("weapon:", "weapons:"), 'Did you mean "weapon"?'),
        (turn("stop").replace("hp = life", "life = 5"), "already a column"),
        (turn("stop").replace("skill = 0", "name = 0"), 'already has "name"'),
        (turn("stop").replace("skill = 0", "Life = 0"), "already declared"),
        (turn("stop").replace("hp = life", "hp = 2d6"), "cannot roll dice"),
        (turn("stop").replace("health hp", "health foe.hp"), "sees only one fighter"),
        (turn("stop", "each round:\n    my.hp -= 1\n"), "sees no fighter"),
        (turn("f()", "define f():\n    g()\ndefine g():\n    f()\n"), '"f" calls itself, by way of "g"'),
        (
            turn("x = f()", "define f():\n    g()\n    return 1\ndefine g(): foe.hp -= 1\n"),
            "cannot change a track",
        ),
        (turn("x = f(1)", "define f(a):\n    if a: return 1\n"), "can come to its end without a value"),
        (turn("x = 1\nf()", "define f(): foe.hp -= x\n"), 'working value of "turn"'),
        (turn("stop", "define unused(a): return b\n"), 'nothing named "b"'),
    ],
)
def test_a_fault_in_the_declarations_is_found_before_anything_runs(rules, message):
    with pytest.raises(TiltyardError, match=re.escape(message)):
        game(rules)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("if 1d2 = 1: x = 1\nfoe.hp -= x", 'line 17, column 15: "x" is used before it is set'),
        ("foe.hp -= 6 / (1d2 - 1)", "line 16, column 5: this divides by zero"),
        ("foe.hp -= 1d(my.skill)", "line 16, column 15: .* at least one side"),
    ],
)
def test_a_fault_that_depends_on_the_figures_names_its_line_and_survives_a_worker(lines, message):
    with pytest.raises(TiltyardError, match=message) as raised:
        tiltyard.duel(game(turn(lines)), "a", "b")
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def warnings(rules):
    return [(each.line + 2, each.message) for each in game(rules).system.warnings]


def test_a_column_that_is_never_read_is_pointed_out():
    found = warnings(turn("foe.hp -= roll(foe.weapon.damage) + bonus"))
    assert [(line, message.split('"')[1]) for line, message in found] == [(4, "skill"), (8, "kind")]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("die = 1d20\nif die > 20: stop", [(17, "branch")]),
        ("die = 1d20\nif die > 3: stop\nelif die > 5: stop\nelse: stop", [(18, "branch")]),
        ("if my.down: stop\nelif not my.down: stop\nelse: stop", [(18, "branch")]),
        ('if my.weapon.kind = "slsh": stop', [(16, "branch"), (16, 'Did you mean "slash"')]),
        ("stop\nx = 1\ny = 2", [(17, "line can never")]),
        ("hp = 3", [(16, "not a track")]),
        ("foe.hp =- 1", [(16, '"-="')]),
        ("if 1d2 = 1: x = 1\nfoe.hp -= x", [(17, "might not be set")]),
        ("x = 0\nrepeat 3 times:\n    if x > 1: stop\n    x += 1", []),
        ("repeat 3 times: x = 1d6\nif x = 6: stop", []),
        ("if my.down: stop\nmy.down = 1d2 = 1\nif my.down: stop", []),
    ],
)
def test_a_doubtful_line_is_pointed_out_and_a_sound_one_is_not(lines, expected):
    found = [each for each in warnings(turn(lines)) if "never read" not in each[1]]
    assert [line for line, _ in found] == [line for line, _ in expected]
    assert all(words in message for (_, words), (_, message) in zip(expected, found, strict=True))


DOUBLING = (
    "".join(f"define f{n}(): return f{n + 1}() + f{n + 1}()\n" for n in range(30))
    + "define f30(): return 1\n"
)
PAST_LIMITS = {
    "text": (turn("x = 1\n" * 12_000), "100,000 characters"),
    "brackets": (turn(f"x = {'(' * 999}1{')' * 999}"), "16 deep"),
    "blocks": (turn("".join(f"{' ' * n}if yes:\n" for n in range(99)) + " " * 99 + "stop"), "16 deep"),
    "signs": (turn(f"x = {'-' * 2_000}my.hp"), "80 operations"),
    "defines": (turn("x = f0()", DOUBLING), "each define counted"),
    "cuts": (turn("foe.hp -= 1d2\n" * 1_100), "2,000 rolls"),
    "number": (turn(f"x = {'9' * 9_000}"), "1,000,000"),
    "repeats": (turn("repeat 1000000 times: stop"), "1,000 repeats"),
    "nested": (turn("repeat my.life * 9 times:\n  repeat my.life * 9 times: foe.hp -= 1"), "8,100 repeats"),
    "products": (turn("x = 2\nrepeat 99 times: x = x * x\nfoe.hp -= x"), "1,000,000,000"),
    "sums": (turn("x = 2\nrepeat 999 times: x += x\nfoe.hp -= x"), "1,000,000,000"),
    "work": (turn("x = 1d6\nrepeat 1000 times:\n" + "  x = x + 1 - 1\n" * 60 + "foe.hp -= x"), "operations"),
    "dice": (turn("foe.hp -= (1000000)d(1000000)"), "limit"),
}
TOO_LARGE_TO_SOLVE = {
    "faces": turn("foe.hp -= sum(faces(100d100))"),
    "values": turn("a = 1d99\nb = 1d99\nc = 1d99\ne = 1d99\nfoe.hp -= (a + e) * (b + e) / (c + e)"),
    "rounds": turn("t += 1\nfoe.hp -= t / 999999 + (1d9 = 1)", "shared:\n    t = 0 up to 1000000\n"),
    "health": turn("foe.hp -= 1d6 * 1d999").replace("life = 10", "life = 100000"),
}


@pytest.mark.parametrize("name", [slow(each) if each == "faces" else each for each in TOO_LARGE_TO_SOLVE])
def test_rules_too_large_to_solve_are_simulated_unless_they_must_be_exact(name, monkeypatch):
    for limit in "TURN_STEPS", "LEAST_STEPS", "FIGHT_STEPS", "MOST_STEPS", "MOST_OUTCOMES":
        monkeypatch.setattr(evaluation, limit, 20_000)
    rules = game(TOO_LARGE_TO_SOLVE[name])
    duel = tiltyard.duel(rules, "a", "b", runs=400)
    assert (duel.method, duel.score) == ("simulated", pytest.approx(0.5, abs=0.1))
    with pytest.raises(tiltyard.LimitError, match="too large to solve exactly"):
        tiltyard.duel(rules, "a", "b", exact=True)


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_rules_past_a_limit_are_refused_with_the_limit(name):
    rules, limit = PAST_LIMITS[name]
    with pytest.raises(TiltyardError, match=limit):
        tiltyard.duel(game(rules), "a", "b")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 2", "format = 1", "with written rules begins with format = 2"),
        ("format = 2", 'format = 2\nsystem = "pool"', "not both"),
        ("[fighters]", "[armor]\nmail = {}\n[fighters]", 'need the heading "armor:"'),
        ("a = {}", "a = { start = { hp = 11 } }", "can start from 0 to 10"),
        ("a = {}", "a = { skil = 1 }", 'Did you mean "skill"?'),
    ],
)
def test_the_rest_of_the_file_is_checked_against_the_rules(old, new, message):
    with pytest.raises(TiltyardError, match=re.escape(message)):
        from_text(text(turn("stop")).replace(old, new), "game.toml")


@pytest.mark.parametrize("test", ["my.skill >= 0", "my.skill < 0", "1d2 = 1"])
def test_one_roll_or_another_is_no_slip(test):
    inside, outside = (
        tiltyard.duel(game(turn(f"foe.hp -= {damage}")), "a", "b", first="a")
        for damage in (
            f"roll(my.weapon.damage if {test} else 1d3)",
            f"roll(my.weapon.damage) if {test} else 1d3",
        )
    )
    assert inside.win == pytest.approx(outside.win, abs=1e-12)
