import pytest
from games_to_balance import spar

import tiltyard
from tiltyard import TiltyardError
from tiltyard.cli import main
from tiltyard.games.game import build
from tiltyard.reports.answers.check import summary

# On 8 health, a flat 2 fells in 4 landed blows and a flat 4 in 2; through soak 1, in 8 and in 3.
GAME = spar('knife = { damage = "2" }\naxe = { damage = "4" }', "[armor]\nshirt = {}\nmail = { soak = 1 }")


def outcome(**goal):
    return tiltyard.check(GAME.set({"goals": [goal]})).goals[0]


def failures(**goal):
    return [(each.subject, each.flaw) for each in outcome(**goal).failures]


def test_bounds_hold_for_every_row_and_include_their_ends():
    blows = {"table": "weapons", "measure": "blows"}
    assert failures(**blows, at_least=2, at_most=4) == []
    assert failures(**blows, at_least=3) == [("axe", "too_low")]
    assert failures(**blows, at_least=3, rows="knife") == []
    assert failures(**blows, at_most=4, against="all") == [("knife against mail", "too_high")]
    assert failures(**blows, at_most=4, target="pat,health=9") == [("knife", "too_high")]
    assert failures(table="armor", measure="blows", attacker="pat,weapon=axe", at_least=3) == [
        ("shirt", "too_low")
    ]
    assert failures(measure="win", at_least=0.6) == [("pat against pat", "too_low")]


def test_a_target_that_never_falls_is_over_any_bound():
    found = outcome(measure="blows", attacker="pat,rage=2", at_most=1000)
    assert found.to_json()["findings"] == [
        {"subject": "pat,rage=2 against pat", "flaw": "too_high", "value": None, "others": []}
    ]


def test_an_order_is_strict():
    assert failures(table="weapons", measure="lost", order=["axe", "knife"], against="mail") == []
    assert failures(table="weapons", measure="lost", order=["knife", "axe"]) == [("knife", "out_of_order")]
    assert failures(table="weapons", measure="landed", order=["axe", "knife"]) == [("axe", "out_of_order")]


def test_only_the_flaws_forbidden_count():
    assert failures(table="weapons", forbid="duplicate") == []
    assert failures(table="weapons", forbid=["obvious_choice"]) == [("axe", "obvious_choice")]
    assert failures(table="weapons", forbid=["dominated", "trap"]) == [
        ("knife", "dominated"),
        ("knife", "trap"),
    ]


def test_a_goal_may_have_options_of_its_own():
    goal = {"measure": "landed", "at_most": 0}
    game = tiltyard.load("stagger").set({"goals": [goal, {**goal, "options": {"range": 5}}]})
    assert [each.passed for each in tiltyard.check(game).goals] == [False, True]


def test_a_game_without_goals_is_held_to_the_usual_ones():
    assert "fails both of the usual goals" in repr(tiltyard.check(GAME))


@pytest.mark.parametrize(
    ("name", "failed"),
    [("stagger", []), ("bruise", [3]), ("firepower", [6]), ("hitpoints", [3]), ("wargame", [])],
)
def test_the_other_stock_games_carry_their_claims(name, failed):
    found = tiltyard.check(name)
    assert [number for number, each in enumerate(found.goals, 1) if not each.passed] == failed
    assert main(["check", name]) == bool(failed)


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({"measure": "lost"}, "just one of"),
        ({"at_least": 1}, "needs a measure"),
        ({"forbid": "trap"}, "needs table"),
        ({"table": "weapons", "forbid": "trapp"}, 'Did you mean "trap"'),
        ({"measure": "lost", "at_lest": 1}, 'Did you mean "at_least"'),
        ({"measure": "lost", "at_least": 2, "at_most": 1}, "nothing could meet"),
        ({"measure": "lost", "order": ["axe", "knife"]}, "needs a table"),
        ({"measure": "win", "at_least": 45}, "write 45% as 0.45"),
        ({"measure": "blws", "at_least": 1}, 'goal 1: .* Did you mean "blows"'),
        ({"table": "weapons", "rows": "axx", "forbid": "trap"}, 'goal 1: .* Did you mean "axe"'),
        ({"table": "weapons", "reach": "ranged", "forbid": "trap"}, "covers no row"),
    ],
)
def test_a_faulty_goal_is_refused(goal, message):
    with pytest.raises(TiltyardError, match=message):
        outcome(**goal)


def test_settings_and_goals_can_be_set_and_saved(tmp_path):
    changes = {
        "Balance.Threshold": 0.4,
        "goals.2.at least": 3,
        "goals.1": None,
        'balance.ranges."weapons.Mace.dice"': [7, 8],
    }
    tiltyard.load("pool").set(changes).save(tmp_path / "game.toml")
    game = tiltyard.load(tmp_path / "game.toml")
    assert (game.balance.threshold, game.goals[0].at_least, len(game.goals)) == (0.4, 3, 3)
    assert game.balance.ranges["weapons.Mace.dice"] == (7, 8)


def test_removing_a_row_that_a_goal_names_leaves_the_game_usable():
    game = tiltyard.load("bruise").set({"weapons.cudgel": None})
    with pytest.raises(TiltyardError, match="goal 4"):
        tiltyard.check(game)


def test_a_class_without_rows_is_pointed_out():
    text = {"format": 1, "system": "pool", "weapons": {"Mace": {"class": "medium", "dice": 7}}}
    text |= {"armor": {"Hide": {"class": "light", "soak": 1}}, "fighters": {"hero": {"weapon": "Mace"}}}
    goal = {"table": "weapons", "measure": "lost", "order": ["heavy", "medium", "light"]}
    found = tiltyard.check(build({**text, "goals": [goal]}, "small.toml"))
    assert found.to_json()["goals"][0]["empty"] == ["heavy", "light"]
    assert summary(found.goals[0]).endswith("heavy and light have no rows, so nothing is compared")
    with pytest.raises(TiltyardError, match="against no row of armor"):
        tiltyard.check(build({**text, "goals": [{**goal, "against": "heavy"}]}, "small.toml"))


def test_one_row_is_not_counted():
    assert summary(outcome(table="weapons", rows="axe", forbid=["trap"])) == "its one row is sound"
