"""Sheets, checks, records, values that stay out of reports, and rules that are cut down to one fight."""

import math

import pytest
from machine_games import by_whole_positions
from written_games import game, stage, turn

import tiltyard
from tiltyard import TiltyardError
from tiltyard.fights.matchup import Matchup

SQUADS = """record helper:
    skill = number or blank
    weapon = weapon or blank
fighter:
    helpers = list of helper
"""
ROWS = """[weapons]
axe = { damage = 3 }
[fighters]
a = { skill = 1, helpers = [{ skill = 5 }, { weapon = "axe" }] }
b = {}
"""


def sheet(lines, fighter="a"):
    rules = turn(
        "foe.hp -= roll(my.weapon.damage)", "sheet:\n" + "".join(f"    {x}\n" for x in lines.split("\n"))
    )
    return tiltyard.sheet(game(rules), fighter).entries


def test_a_sheet_fills_in_its_braces_and_builds_its_tables():
    lines = """show "Life": my.life
show "Reach {bonus}": "{my.skill:+} within {my.life / 4.0}'', by {my.weapon.damage}"
show "Traits": listed(", ", "odd" if my.skill = 1, my.weapon.kind, "" , "even" if my.skill = 2)
for each n in 1 to 2:
    show a row of "Needs":
        show "N": n
        show "Third": "{n / 3.0:.2g}\""""
    assert sheet(lines, "a,skill=2") == {
        "Life": 10,
        "Reach 1": '+2 within 2.5", by 1d6',
        "Traits": "slash, even",
        "Needs": [{"N": 1, "Third": "0.33"}, {"N": 2, "Third": "0.67"}],
    }


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('show "Life": "{my.lif}"', 'Did you mean "my.life"'),
        ('show "Life": "{my.life +}"', "expected a number"),
        ('show "Life": 1d6', "cannot roll dice"),
        ('show "Life": foe.life', "sees only one fighter"),
        ('refuse "no"', "belongs under a heading such as"),
        ('x = "ab"\nrepeat 30 times:\n    x = "{x}{x}"\nshow "X": x', "past the limit of 2,000 characters"),
    ],
)
def test_a_slip_in_a_sheet_is_named(lines, message):
    with pytest.raises(TiltyardError, match=message):
        sheet(lines)


def test_a_check_refuses_a_row_but_not_the_gear_of_a_fighter_who_has_none():
    rules = turn(
        "stop", 'check weapon:\n    if max(my.damage) < 8:\n        refuse "{my.damage} is too weak."\n'
    )
    assert game(rules).fighter("a")
    with pytest.raises(TiltyardError, match=r"weapons\.pin: 1d4 is too weak\."):
        game(rules, '[weapons]\npin = { damage = "1d4" }\n')


def test_a_column_that_is_always_worked_out_cannot_be_set():
    found = game(
        turn("foe.hp -= my.twice").replace("    life = 10\n", "    life = 10\n    twice is 2 * skill\n")
    )
    assert tiltyard.attack(found, "a,skill=3", "b").lost == {6: 1}
    with pytest.raises(TiltyardError, match='no field "twice"'):
        found.fighter("a,twice=1")


def test_a_weapon_that_is_written_out_in_a_fighter_is_not_absent():
    found = game(
        turn("foe.hp -= 1 + my.weapon.absent"), "[fighters]\na = { weapon = { damage = 2 } }\nb = {}\n"
    )
    assert [tiltyard.attack(found, each, "b").lost for each in "ab"] == [{1: 1}, {2: 1}]


@pytest.mark.parametrize(
    "ask", [tiltyard.attack, lambda *how, **more: by_whole_positions(tiltyard.attack, *how, **more)]
)
class TestByEitherMethod:
    def test_records_know_their_places_and_their_blanks(self, ask):
        lines = """for each one in all_of(helper, my.helpers):
    foe.hp -= one.place + (my.skill if is_blank(one.skill) else one.skill) - is_blank(one.weapon)"""
        assert ask(game(SQUADS + turn(lines), ROWS), "a", "b").lost == {0 + 5 + 3: 1}

    @pytest.mark.parametrize("dice", [3, 22])
    def test_counts_against_two_marks_are_a_multinomial(self, ask, dice):
        found = ask(game(turn(f"_both = counts({dice}, 1d6, 4, 6)\nx = 100 * _both[1] + _both[2]")), "a", "b")
        expected = {
            100 * hits + sixes: math.comb(dice, hits)
            * math.comb(hits, sixes)
            * 3 ** (dice - hits)
            * 2 ** (hits - sixes)
            / 6**dice
            for hits in range(dice + 1)
            for sixes in range(hits + 1)
        }
        assert {x: found.stages["x"].get(x, 0) for x in expected} == pytest.approx(expected, abs=1e-11)
        assert list(found.stages) == ["x"]

    def test_a_later_attack_has_numbered_labels(self, ask):
        lines = "for each _n in 1 to 2:\n    _numbered = _n\n    hit = 1d2 = 1\n    foe.hp -= hit * _n"
        found = ask(game(turn(lines)), "a", "b", given={"hit_2": True})
        assert found.lost == pytest.approx({2: 0.5, 3: 0.5})
        assert found.stages["hit"][True] == pytest.approx(0.5)

    def test_a_private_roll_can_be_forced_by_its_name(self, ask):
        assert ask(game(turn("_die = 1d6\nfoe.hp -= _die")), "a", "b", given={"die": 4}).lost == {4: 1}


def test_a_fight_runs_only_the_rules_that_its_options_and_fighters_use():
    lines = (
        "if sides:\n    foe.hp -= choose(1, 2)\nfor each one in my.helpers:\n    foe.hp -= "
        "count(foes)\nfoe.hp -= 1"
    )
    found = game(SQUADS + turn(lines).replace("    bonus = 1", "    sides = no"), ROWS)

    def system(game, a):
        return Matchup.of(game, a, "b", "a", "plain").system

    assert (system(found, "b").has_choices, system(found, "b").needs_field) == (False, False)
    assert system(found.set({"options.sides": True}), "b").has_choices
    assert found.system.for_fight(found.options, [found.fighter("a")], is_one_on_one=False).needs_field
    assert not found.system.for_fight(found.options, [found.fighter("b")], is_one_on_one=False).needs_field
    assert [tiltyard.attack(found, each, "b").lost for each in "ab"] == [{3: 1}, {1: 1}]


def test_a_value_that_is_always_the_same_can_still_be_forced():
    rules = turn("lucky = flag\nx = 1\nif lucky:\n    x = 2").replace("    bonus = 1", "    flag = no")
    assert tiltyard.attack(game(rules), "a", "b", given={"lucky": True}).stages["x"] == {2: 1}


def test_rules_that_say_when_a_blow_lands_do_so_even_if_an_option_skips_that_line():
    rules = turn("if flag:\n    landed = yes\nfoe.hp -= 1").replace("    bonus = 1", "    flag = no")
    assert tiltyard.attack(game(rules), "a", "b").landed == 0


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("x = roll(times(2, 1d2 + 1))", {4: 0.25, 5: 0.5, 6: 0.25}),
        ("x = floor(10 * mean(my.weapon.damage))", {35: 1}),
        ("pool = faces(2d2)\nx = 10 * pool[2] + pool[3]", {10: 0.75, 20: 0.25}),
    ],
)
def test_functions_of_dice(line, expected):
    assert stage(line) == pytest.approx(expected)


def test_a_brief_narrator_gives_the_terms_of_a_sum_and_skips_what_did_not_happen():
    lines = (
        "_die = 1d{4}\ntotal = _die + my.skill - bonus\nfumble = no\nif total > 9:\n    stop\nfoe.down = no"
    )
    play = tiltyard.play(
        game(turn(lines, "narrate briefly\n")), "a,skill=2", "b", first="a", max_rounds=1, seed=1
    )
    assert play.turns[0].lines[1:] == ("total: 5 (die 4, skill +2, bonus -1)",)
