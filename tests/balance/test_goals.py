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
    [("stagger", []), ("bruise", [3]), ("firepower", [6]), ("hitpoints", []), ("wargame", [])],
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
        ({"column": "aim", "at_least": 0}, "needs a table"),
        ({"table": "weapons", "column": "aym", "at_least": 0}, 'Did you mean "aim"'),
        ({"table": "weapons", "column": "shape", "at_least": 0}, "holds no number"),
        ({"table": "weapons", "column": "aim", "measure": "lost", "at_least": 0}, "takes no measure"),
        ({"table": "weapons", "count": "modifiers", "at_most": 1}, "needs the columns"),
        ({"table": "weapons", "count": "different_rows", "order": ["axe", "knife"]}, "takes no order"),
        ({"table": "weapons", "no_worse_than": "axe"}, "needs the rows"),
        ({"table": "weapons", "spread": 20}, "spread"),
        ({"table": "weapons", "spread": 0.2, "forbid": "trap"}, "just one of"),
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
    game, stock = tiltyard.load(tmp_path / "game.toml"), tiltyard.load("pool")
    assert (game.balance.threshold, game.goals[0].at_least, len(game.goals)) == (0.4, 3, len(stock.goals) - 1)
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


def test_a_goal_that_blames_no_row_is_still_explained():
    check = tiltyard.check(GAME.set({"goals": [{"name": "Over at once", "measure": "rounds", "at_most": 1}]}))
    assert not check.passed and "over the most of 1" in str(check)


def test_one_row_is_not_counted():
    assert summary(outcome(table="weapons", rows="axe", forbid=["trap"])) == "its one row is sound"


def pool_failures(goal, changes=None):
    found = tiltyard.check(tiltyard.load("pool").set({"goals": [goal], **(changes or {})}))
    return [(each.subject, each.value, *each.others) for each in found.goals[0].failures]


def test_modifiers_are_counted_by_row_and_by_table():
    goal = {"table": "weapons", "modifiers": ["fixed", "wounds on", "attack", "parry", "loses_parry_ties"]}
    assert pool_failures({**goal, "count": "modifiers", "at_most": 2}) == [
        ("War Mattock", 3, "wounds_on", "attack", "parry")
    ]
    rows = {**goal, "count": "modified_rows", "reach": "melee", "at_most": 5}
    assert pool_failures(rows, {"weapons.Mace.attack": 0, "weapons.Bow.attack": 1}) == []
    assert pool_failures(rows, {"weapons.Mace.attack": 1})[0][1] == 6


def test_a_column_keeps_its_sign_and_every_row_keeps_its_class_s_place():
    goal = {"table": "armor", "column": "athletics"}
    assert pool_failures({**goal, "at_most": 0}) == []
    assert pool_failures({**goal, "at_most": 0}, {"armor.Clothes.athletics": 1}) == [("Clothes", 1)]
    order = {**goal, "order": ["light", "medium", "heavy"]}
    assert pool_failures(order) == [("Rigid Leather Armor", -1, "Chain Vest")]
    assert pool_failures(order, {"armor.Rigid Leather Armor.athletics": 0}) == []  # ties are allowed


def test_a_column_of_dice_goes_by_the_mean_roll():
    game = spar('axe = { damage = "1d6" }\nknife = { damage = "3" }')
    goal = {"table": "weapons", "column": "damage", "at_least": 3.5}
    assert [each.subject for each in tiltyard.check(game.set({"goals": [goal]})).goals[0].failures] == [
        "knife"
    ]


def test_rows_are_different_only_if_they_fight_differently_or_have_other_drawbacks():
    game = spar('a = { damage = "2" }\nb = { damage = "2", shape = "odd" }\nc = { damage = "2", weight = 1 }')
    goal = {"table": "weapons", "count": "different_rows", "at_least": 3}
    assert [each.value for each in tiltyard.check(game.set({"goals": [goal]})).goals[0].failures] == [2]


SUITED = spar(
    'maul = { damage = "5", aim = -1 }\nfoil = { damage = "3", aim = 1 }',
    "[armor]\nshirt = {}\nmail = { soak = 2 }",
)


def suited(**goal):
    return tiltyard.check(SUITED.set({"goals": [{"table": "weapons", **goal}]}))


def maul_score(armor):
    return tiltyard.duel(SUITED, f"pat,weapon=maul,armor={armor}", f"pat,weapon=foil,armor={armor}").score


def test_a_spread_holds_in_each_gear_and_not_only_on_average():
    spread = abs(2 * maul_score("shirt") - 1)
    assert suited(spread=spread + 0.001, against="shirt").passed
    (failure,) = suited(spread=spread - 0.001, against="shirt").goals[0].failures
    assert (failure.subject, failure.gear, failure.value) == (
        "foil",
        "shirt",
        pytest.approx(0.5 + spread / 2),
    )
    assert {each.gear for each in suited(spread=0.1).goals[0].failures} == {"shirt", "mail"}


def test_a_row_is_no_worse_than_another_only_if_it_is_so_in_every_gear():
    assert suited(rows="maul", no_worse_than="foil", against="mail").passed
    found = suited(rows="maul", no_worse_than="foil")
    assert f"maul scores {maul_score('shirt'):.1%} against foil, both in shirt." in repr(found)
    assert "holds for pat against its like" in " ".join(repr(found).split())


def test_a_felling_blow_is_counted_among_those_that_land():
    game = spar('axe = { damage = "1d10" }')
    assert tiltyard.grid(game, "weapons", measure="out_per_blow").values == [[pytest.approx(0.3)]]
