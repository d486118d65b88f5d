"""Distance, initiative and named endings, as reports, advice and play tell of them."""

import dataclasses
import re
from functools import partial

import pytest
from cases import slow

import tiltyard
from tiltyard.cli import main
from tiltyard.games.game import from_text
from tiltyard.rules import Fighter, System

# A blow costs 1 or 2 of 3 points, by a coin. One that is left with 1 flees.
ROUT = System(
    name="rout",
    fighter=Fighter,
    stock="fighters = { red = {}, blue = {} }",
    start=lambda fighter: 3,
    health=lambda fighter, left: left,
    strike=lambda ref, attacker, target, intent, guard: ref.roll("harm", "1d2"),
    suffer=lambda ref, attacker, target, left, harm: left - harm,
    out=lambda fighter, left: {0: "felled", 1: "fled"}.get(left, False),
)
ROLLED = dataclasses.replace(ROUT, initiative=lambda ref, fighter, left: ref.roll("initiative", "1d2"))


def closing(system, distance, **changes):
    return tiltyard.load(system).set({"options.closing": True, "options.range": distance, **changes})


def words(result):
    return " ".join(repr(result).replace("\u2588", "").split())


def test_a_duel_splits_its_losses_by_ending():
    duel = tiltyard.duel(ROUT, "red", "blue", first="a")
    assert duel.endings == {"a": {"fled": 1 / 4}, "b": pytest.approx({"felled": 1 / 8, "fled": 5 / 8})}
    assert "red: fled 25.0% blue: fled 62.5% blue: felled 12.5%" in words(duel)
    assert "How fights are lost" not in words(tiltyard.duel("stagger", "conan", "joe"))


def test_a_gauntlet_splits_its_losses_by_ending():
    # Red wins unhurt half the time, and with 2 left a quarter. From 2, any blow ends its run.
    gauntlet = tiltyard.gauntlet(ROUT, "red", "2*blue", first="a")
    assert gauntlet.endings == pytest.approx({"fled": 1 / 4 + 1 / 8 + 1 / 16, "felled": 1 / 16})
    assert "red: fled 43.8% red: felled 6.3%" in words(gauntlet)


@pytest.mark.parametrize(
    ("game", "first", "said"),
    [
        (ROUT, "each", "first side tossed for in each round; tactics"),
        (ROLLED, "toss", "Initiative is settled once; tactics"),
        (ROLLED, "b", "Initiative is settled once, and on a tie blue goes first; tactics"),
        (dataclasses.replace(ROLLED, initiative_each_round=True), "toss", "settled in each round; tactics"),
    ],
)
def test_a_report_says_how_the_order_of_turns_is_settled(game, first, said):
    assert said in words(tiltyard.duel(game, "red", "blue", first=first))


def test_a_report_does_not_say_that_the_slower_weapon_goes_first():
    game = tiltyard.load("pool").set({"weapons.mace.speed": 1})
    said = words(tiltyard.duel(game, "hero", "hero,weapon=mace", first="a"))
    assert "hero,weapon=mace has the initiative" in said
    assert "goes first" not in said
    assert "hero goes first" in words(tiltyard.duel(game, "hero", "hero,weapon=spear", first="a"))


def test_play_can_wait_for_the_initiative_dice():
    play = tiltyard.play(ROLLED, "red", "blue", typed_dice=True, answers=["1"])
    assert play.question.label == "initiative"
    assert "unfinished" in words(play)
    assert (
        tiltyard.play(ROLLED, "red", "blue", typed_dice=True, answers=["1", "2"]).turns[0].attacker == "blue"
    )


def test_each_round_is_tossed_for_from_the_command_line(capsys):
    assert main(["duel", "stagger", "conan", "knight", "--first", "each", "--tactics", "plain"]) == 0
    assert "0.978542772" in capsys.readouterr().out


def test_play_tells_the_distance():
    play = tiltyard.play(closing("stagger", 20.5), "knight", "soldier", first="a", seed=1, tactics="plain")
    assert play.shared[:4] == ("distance: 20.5", "distance: 11.5", "distance: 0", "distance: 0")
    assert [turn.after for turn in play.turns[:2]] == [("distance: 11.5",), ("distance: 0",)]
    assert not any(tiltyard.play("stagger", "knight", "soldier", seed=1).shared)


def test_a_swordsman_who_can_close_is_not_said_to_be_unable_to_attack():
    outrun = words(tiltyard.duel(closing("stagger", 30), "archer", "knight", tactics="best"))
    assert "archer always beats knight" in outrun
    assert "closing from range 30" in outrun
    assert "attack archer" not in outrun
    fixed = tiltyard.load("stagger").set({"options.range": 30})
    assert "knight can never attack archer" in words(tiltyard.duel(fixed, "archer", "knight"))


def test_a_first_turn_that_is_only_a_move_is_called_so():
    game = closing("stagger", 30)
    said = "no attack on archer in its first turn, which ends with distance: 18"
    assert said in words(tiltyard.attack(game, "soldier", "archer"))
    assert "no attack" not in words(tiltyard.attack(game, "archer", "soldier"))


def test_balance_does_not_call_a_sword_harmless_for_beginning_far_away():
    game = closing("hitpoints", 100)
    fixed = game.set({"options.closing": False})
    kinds = [[each.kind for each in tiltyard.verdicts(one).warnings] for one in (fixed, game)]
    assert ["harmless" in each for each in kinds] == [True, False]


def test_advice_says_at_what_distance():
    # The knight moves 9, so it can be kept from ever arriving.
    counsel = tiltyard.tactics(closing("stagger", 30), "archer", "knight").sides["a"]
    assert re.fullmatch(r"Fall back when the distance is at most 1\d\.", counsel.advice[0])
    assert counsel.advice_score == pytest.approx(1)


def test_advice_words_plain_tactics_truly_where_the_first_option_varies():
    game = closing("hitpoints", 200, **{"weapons.longbow.max_range": 80})
    counsel = tiltyard.tactics(game, "veteran,weapon=longbow", "goblin,move=0").sides["a"]
    assert counsel.advice == (
        "Run in without attacking when the distance is at least 140.",
        "Otherwise stay where you are when the distance is at most 80.",
        "Otherwise advance.",
    )


def test_each_fight_of_a_gauntlet_begins_at_the_full_distance():
    game = closing("stagger", 40)
    first = tiltyard.duel(game, "archer", "soldier")
    second = sum(
        chance * tiltyard.duel(game, f"archer,start.wounds={3 - left}", "knight").win
        for left, chance in first.health_left["a"].items()
    )
    assert tiltyard.gauntlet(game, "archer", "soldier+knight").win == pytest.approx(
        first.win * second, abs=1e-12
    )


def test_the_starting_distance_is_an_axis():
    game = closing("stagger", 0)
    grid = tiltyard.grid(
        game, "options.range=0..60:30", a="archer", b="knight", measure="win", tactics="plain"
    )
    duels = [
        tiltyard.duel(closing("stagger", each), "archer", "knight", tactics="plain").win
        for each in (0, 30, 60)
    ]
    assert [row[0] for row in grid.values] == pytest.approx(duels, abs=1e-9)
    assert duels == sorted(set(duels))


def test_a_grid_takes_an_order_that_only_some_distances_offer():
    ask = partial(tiltyard.grid, closing("firepower", 0), "options.range=0,30", a="stormers", b="infantry")
    running, walking = (ask(measure="win", tactics=each).values for each in ("plain", "never=at_the_double"))
    assert running[0] == walking[0]
    assert running[1][0] > walking[1][0]
    with pytest.raises(tiltyard.TiltyardError, match="no option"):
        ask(measure="win", tactics="never=sprint")


def test_a_headline_does_not_give_one_distance_where_it_varies():
    grid = tiltyard.grid(closing("stagger", 50), "options.range=10,20", measure="win")
    assert "closing" in words(grid)
    assert "range 50" not in words(grid)


def test_a_headline_names_only_the_path_of_a_long_change():
    game = tiltyard.load("stagger").set({"options.bodies.blob.faces": ["torso"] * 12})
    assert "(options.bodies.blob.faces changed)" in words(tiltyard.duel(game, "conan", "joe"))


@pytest.mark.parametrize(("axis", "label"), [("0..48:12", "36"), ("0..200:25", "120")])
def test_a_chart_labels_distances_as_plain_numbers(axis, label, tmp_path):
    chart = tmp_path / "chart.svg"
    assert main(["grid", "stagger", f"options.range={axis}", "--a", "musketeer", "--save", str(chart)]) == 0
    assert f">{label}</text>" in chart.read_text(encoding="utf-8")


def test_an_attack_is_split_by_ending():
    found = tiltyard.attack(dataclasses.replace(ROUT, start=lambda fighter: 2), "red", "blue")
    assert found.to_json()["endings"] == {"fled": 0.5, "felled": 0.5}
    assert "puts blue out with chance 100%" in str(found)
    assert re.search(r"target out: fled +50.0%", str(found))
    assert tiltyard.attack(ROUT, "red", "blue").endings == {"fled": 0.5}


def test_a_forced_roll_that_a_move_never_reaches_is_explained():
    with pytest.raises(tiltyard.TiltyardError, match=r"no attack in its first turn.*distance: 21"):
        tiltyard.attack(closing("stagger", 30), "knight", "archer", given={"hit": True})


def test_a_count_of_rounds_with_no_cap_is_blamed(monkeypatch):
    monkeypatch.setattr("tiltyard.fights.transitions.search.MOST_SHARED", 30)

    def counting(cap):
        return dataclasses.replace(
            ROUT,
            shared=lambda options: 0,
            each_round=lambda ref: setattr(ref, "shared", min(cap, ref.shared + 1)),
            strike=lambda ref, attacker, target, intent, guard: ref.roll("harm", "1d2-1"),
        )

    with pytest.raises(tiltyard.RuleError, match=r"`ref.shared` .* seems to grow without bound"):
        tiltyard.duel(counting(5000), "red", "blue")
    assert tiltyard.duel(counting(30), "red", "blue").score == pytest.approx(0.5)


def test_shared_state_that_cannot_be_hashed_is_refused():
    with pytest.raises(tiltyard.RuleError, match="What `shared` gives must be hashable"):
        tiltyard.duel(dataclasses.replace(ROUT, shared=lambda options: {}), "red", "blue")


@pytest.mark.parametrize("first", ["a", "b", "each"])
def test_a_grid_takes_who_goes_first(first):
    sides = ["knight", "soldier"]
    tiltyard.grid("stagger", "a=knight,soldier", "b=knight,soldier", measure="win")  # must not be reused
    found = tiltyard.grid("stagger", "a=knight,soldier", "b=knight,soldier", measure="rounds", first=first)
    for a, row in zip(sides, found.values, strict=True):
        assert row == pytest.approx([tiltyard.duel("stagger", a, b, first=first).rounds.mean for b in sides])
    assert found.to_json()["first"] == first
    assert {"a": "A goes first", "b": "B goes first", "each": "in each round"}[first] in str(found)


@pytest.mark.parametrize("question", [tiltyard.verdicts, tiltyard.check, tiltyard.tune])
def test_rows_are_compared_with_a_toss_in_each_round_but_never_with_one_side_first(question):
    game = from_text(
        'format = 1\nsystem = "hitpoints"\nweapons.club.damage = "1d4"\nfighters.x.hit_points = 2', "x.toml"
    )
    assert "tossed for in each round" in " ".join(str(question(game, first="each")).split())
    with pytest.raises(tiltyard.TiltyardError, match="even terms"):
        question(game, first="a")


def test_goals_about_blows_are_judged_once_a_melee_fighter_has_closed():
    assert tiltyard.check(closing("stagger", 30)).to_json() == tiltyard.check("stagger").to_json()


@pytest.mark.parametrize(("begins", "change"), [(30, "+=70"), slow(130, "-=70")])
def test_a_change_can_be_worth_many_yards(begins, change):
    asked = {"over": "none", "measure": "win", "a": "archer", "b": "knight", "tactics": "plain"}
    found = tiltyard.worth(closing("stagger", begins), f"options.range{change}", "options.range", **asked)
    assert found.rates[0].worth == pytest.approx(int(change.replace("=", "")))


def test_a_balance_report_says_when_initiative_decides():
    found = tiltyard.grid(ROLLED, "a=red,blue", measure="win")
    assert "initiative decides, and on a tie the first blow is tossed for" in " ".join(str(found).split())


def test_a_toss_is_told_by_who_wins_it():
    stories = [str(tiltyard.play(ROUT, "red", "blue", first="each", seed=seed)) for seed in range(6)]
    told = {
        each for story in stories for each in re.findall(r": (\w+) against \w+\n +(\w+) wins the toss", story)
    }
    assert told == {("red", "red"), ("blue", "blue")}


def test_parts_of_a_round_that_would_do_nothing_are_refused():
    with pytest.raises(tiltyard.RuleError, match="needs the step `initiative`"):
        dataclasses.replace(ROUT, initiative_each_round=True)
    returns = dataclasses.replace(ROUT, shared=lambda options: 0, each_round=lambda ref: 1)
    with pytest.raises(tiltyard.RuleError, match=r"set `ref\.shared`"):
        tiltyard.duel(returns, "red", "blue")
