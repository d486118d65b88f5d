"""Actions in `hitpoints`, against a separately written simulator's figures and sums worked out here."""

from itertools import product
from pathlib import Path

import pytest
from fights.sampling import agrees, check_against_the_duel

import tiltyard
from tiltyard.games.stock_rules import with_rules
from tiltyard.reports import report_of

PARTY = "fighter+rogue+cleric+wizard"
EXAMPLE = Path(__file__).parents[2] / "examples/party.toml"
D6 = range(1, 7)


@pytest.fixture(scope="module")
def party():
    return tiltyard.load(EXAMPLE)


@pytest.fixture(scope="module")
def party_without_instant_death():
    """The rules that the other simulator followed."""
    written = with_rules(tiltyard.load(EXAMPLE))
    return written.set({"rules": written.data["rules"].replace("who.failures = 3", "who.failures += 0")})


def game(options=None, **fighters):
    """Unless a test gives a defense, every attack hits, for 1 damage."""
    post = {"hit_points": 100, "attacks": 0}
    changes = {
        "options": options or {},
        "fighters": {"post": post, **fighters},
        "balance": None,
        "goals": None,
    }
    return tiltyard.load("hitpoints").set(changes)


def acting(*actions, **fields):
    return {"actions": [{"name": f"act {n}"} | each for n, each in enumerate(actions, 1)], **fields}


def fates(rules, a, b, rounds, runs=3, **settings):
    battle = tiltyard.battle(rules, a, b, first="a", max_rounds=rounds, runs=runs, seed=1, **settings)
    return {each.name: each for each in battle.fighters}


def near(found, runs, **published):
    """Both are samples. The published ones are of 100,000 runs, to three places."""
    together = 1 / (1 / runs + 1 / 100_000)
    shares = {name: getattr(found, name) for name in published}
    return all(
        any(agrees(shares[x] + slip, p, together) for slip in (-5e-4, 5e-4)) for x, p in published.items()
    )


def test_the_party_against_goblins_and_an_ogre(party_without_instant_death):
    party = party_without_instant_death
    figures = {"win": 0.990, "any_down": 0.620, "any_dead": 0.020}
    assert near(tiltyard.battle(party, PARTY, "6*goblin+ogre", runs=40_000, seed=1), 40_000, **figures)


def test_the_partys_day(party_without_instant_death):
    party = party_without_instant_death
    figures, foes = {"win": 0.615, "any_down": 0.983, "any_dead": 0.182}, ["4*goblin+ogre"] * 3
    day = tiltyard.day(party, PARTY, foes, runs=20_000, seed=1)
    assert near(day, day.runs, **figures)
    short, long = (
        tiltyard.day(party, PARTY, foes, rests=each, runs=3_000, seed=1) for each in ("short", "long")
    )
    assert day.win < short.win < long.win


def test_the_sides_targeting_replaces_each_fighters_own(party):
    own, forced = (
        tiltyard.battle(party, PARTY, "ogre", runs=2_000, seed=1, targeting=each)
        for each in (None, "weakest")
    )
    assert own.fighters[0].taken > 1 and forced.fighters[0].taken < 0.1


def test_a_rider_doubles_on_a_critical_and_needs_its_ally(party):
    alone = tiltyard.attack(party, "rogue", "ogre").mean_lost
    assert alone == pytest.approx(14 / 20 * 7.5 + 1 / 20 * 12)
    always = party.set({"fighters.rogue.actions": [{"name": "x", "timing": "rider", "damage": "2d6"}]})
    assert tiltyard.attack(always, "rogue", "ogre").mean_lost == pytest.approx(alone + 14 / 20 * 7 + 14 / 20)


def test_a_rider_adds_to_one_hit_a_turn_and_is_spent_only_on_a_hit():
    rules = game(x=acting({"timing": "rider", "damage": "10", "uses": 1}, attacks=2, hit_points=1))
    assert tiltyard.attack(rules, "x", "post,defense=11").lost == pytest.approx(
        {0: 1 / 4, 11: 1 / 2, 12: 1 / 4}
    )
    dealt = fates(rules, "x", "post,defense=16", rounds=2, runs=20_000)["x"].dealt
    assert dealt == pytest.approx(1 + 10 * (1 - 0.75**4), abs=0.15)
    assert fates(rules, "x", "post,hit_points=5", rounds=1)["x"].uses_left == {"act 1": 0}


def test_two_kinds_of_damage_share_one_reduction():
    sting = {"damage": "1d6", "kind": "pierce", "extra_damage": "1d6", "extra_kind": "fire"}
    target = 'post,reduction=3,resists=["fire"],vulnerable=["pierce"]'
    mean = sum(2 * max(0, a - 3) + max(0, b - max(0, 3 - a)) // 2 for a, b in product(D6, D6)) / 36
    assert tiltyard.attack(game(x=acting(sting)), "x", target).mean_lost == pytest.approx(mean)
    armed = game(x={"attacks": 2}).set({"weapons.brand": sting, "fighters.x.weapon": "brand"})
    assert tiltyard.attack(armed, "x", target).mean_lost == pytest.approx(2 * mean)


def test_after_a_hit_the_save_is_against_the_extra_damage_alone():
    sting = {"attack": 0, "damage": "4", "extra_damage": "7", "save": 11, "save_with": "con"}
    attack = tiltyard.attack(game(x=acting(sting)), "x", "post,save=-20,saves={con=5}")
    assert attack.lost == pytest.approx({4 + 3: 3 / 4, 4 + 7: 1 / 4})


def test_an_area_rolls_once_and_each_target_saves():
    rules = game(x=acting({"damage": "1d2*4", "targets": 2, "save": 11, "on_save": "none", "foes": 2}))
    battle = tiltyard.battle(rules, "x", "3*post,hit_points=5", max_rounds=1, runs=20_000, seed=1)
    assert (
        agrees(battle.survivors["b"][1], 1 / 2 * 1 / 4, battle.runs)
        and battle.falls["post,hit_points=5 3"] == 0
    )
    assert tiltyard.attack(rules, "x", "post").lost == {1: 1}


def test_the_first_action_that_applies_is_taken_with_those_that_go_with_it():
    breath, bite = {"damage": "20", "uses": 1}, {"damage": "5"}
    claws, tail = {"damage": "2", "times": 2, "timing": "with_above"}, {"damage": "1", "timing": "bonus"}
    rules = game(x=acting(breath, bite, claws, tail, tail))
    assert [fates(rules, "x", "post", rounds)["x"].dealt for rounds in (1, 2)] == [21, 31]


def test_recharge_and_shared_uses():
    rules = game(x=acting({"damage": "10", "recharge": 5}, attacks=0))
    assert fates(rules, "x", "post", 4, runs=20_000)["x"].dealt == pytest.approx(10 + 3 * 10 / 3, abs=0.3)
    rules = game(x=acting({"damage": "10", "uses": 3}, {"damage": "3", "timing": "bonus", "shares": "act 1"}))
    assert fates(rules, "x", "post", 3)["x"].dealt == 13 + 10 + 1


@pytest.mark.parametrize(
    ("effect", "taken"),
    [
        ({"effect": "stunned"}, 3 / 2),
        ({"effect": "stunned", "turns": 3}, 1 / 2),
        ({"effect": "stunned", "save": 11, "save_ends": True}, (4 - 15 / 16) / 2),
        ({"effect": "disadvantage", "turns": 2}, 2 / 4 + 2 / 2),
        ({"effect": "guarded", "turns": 0}, 4 / 4),
        ({"effect": "exposed", "at": "self"}, 3 / 4 + 3 / 2),
    ],
)
def test_effects_last_as_long_as_they_say(effect, taken):
    rules = game(x=acting(effect | {"uses": 1, "auto_hit": True}, defense=11), y={"hit_points": 50})
    assert fates(rules, "x", "y", 4, runs=20_000)["x"].taken == pytest.approx(taken, abs=0.035)


def test_advantage_from_a_friend_and_immunity_to_an_effect():
    rules = game(x=acting({"effect": "advantage", "at": "allies"}), y={}, z=acting({"effect": "helpless"}))
    assert fates(rules, "x+y", "post,defense=11", 1, 20_000)["y"].dealt == pytest.approx(3 / 4, abs=0.015)
    assert fates(rules, "z", "y", 3)["z"].taken == 0
    assert fates(rules, "z", 'y,immune=["helpless"]', 3)["z"].taken == 3


def test_death_saves_kill_as_often_as_they_should():
    def dies(successes, failures):
        if successes == 3 or failures >= 3:
            return float(failures >= 3)
        later = dies(successes, failures + 1), dies(successes, failures + 2), dies(successes + 1, failures)
        return (8 * later[0] + later[1] + 10 * later[2]) / 20

    rules = game(
        x={"hit_points": 1, "death_saves": True, "attacks": 0},
        y=acting({"uses": 1, "damage": "1"}, attacks=0),
    )
    assert dies(0, 0) == pytest.approx(0.404875)
    assert agrees(fates(rules, "y", "x+post", 7, runs=20_000)["x"].dead, dies(0, 0), 20_000)


def test_a_side_tests_its_morale_once_with_one_roll():
    rules = game(
        x=acting({"damage": "9", "uses": 2}, attacks=0), y={"hit_points": 1, "attacks": 0, "morale": 7}
    )
    assert tiltyard.battle(rules, "x", "5*y", max_rounds=9, runs=200).win == 0
    battle = tiltyard.battle(rules, "x", "4*y", max_rounds=9, runs=20_000, seed=1)
    assert set(battle.survivors["b"]) == {0, 2} and agrees(battle.endings["b"]["fled"], 15 / 36, battle.runs)


@pytest.mark.parametrize(("first_felled", "flees"), [(1, 15 / 36), (2, 0)])
def test_one_who_gets_up_does_not_test_its_morale_again(first_felled, flees):
    """The soldier stands at its side's roll or is down at it. Later it is felled and raised, twice."""
    rules = game(
        {"morale_at": 30},
        x=acting({"damage": "9", "targets": first_felled, "uses": 1}, {"damage": "9", "uses": 2}, attacks=0),
        y={"hit_points": 1, "attacks": 0},
        soldier={"hit_points": 1, "attacks": 0, "death_saves": True, "morale": 7},
        medic=acting({"when": "ally_down", "heals": "1"}, hit_points=99, attacks=0, morale=12),
    )
    endings = fates(rules, "x", "y+medic+soldier", 4, runs=5_000)["soldier"].endings
    assert endings.get("fled", 0) == pytest.approx(flees, abs=0.025)


@pytest.mark.parametrize(
    ("per", "rests", "dealt"),
    [
        ("day", "short", 0),
        ("day", "long", 2),
        ("short_rest", "none", 0),
        ("short_rest", "none,short", 1),
        ("fight", "none", 2),
    ],
)
def test_rests_bring_uses_back(per, rests, dealt):
    rules = game(x=acting({"damage": "2", "uses": 1, "per": per}), y={"hit_points": 2, "attacks": 0})
    day = tiltyard.day(rules, "x", ["y"] * 3, rests=rests, runs=3)
    assert [fight.rounds for fight in day.fights].count(1) == 1 + dealt


def test_a_short_rest_spends_rest_dice_that_would_not_be_wasted():
    rules = game(x={"hit_points": 20, "rest_dice": 5, "rest_die": "3", "start": {"hit_points": 12}})
    day = tiltyard.day(rules, "x", ["post,hit_points=1"] * 2, rests="short", runs=3)
    assert (day.fighters[0].health_left, day.fighters[0].uses_left) == (18, {"rest dice": 3})


@pytest.mark.parametrize("closing", [False, True])
def test_a_duel_with_every_kind_of_action_agrees_with_its_battle(closing):
    hero = acting(
        {"heals": "1d4", "uses": 1, "timing": "bonus"},
        {"effect": "helpless", "save": 12, "save_ends": True, "uses": 1, "ranged": True, "max_range": 40},
        {"timing": "rider", "damage": "1d4", "uses": 1, "effect": "disadvantage", "save": 10},
        attacks=2, defense=12, damage="1d3", death_saves=True,
    )  # fmt: skip
    beast = acting({"damage": "1d6", "save": 11, "recharge": 5, "targets": 3}, defense=11, damage="1d4")
    rules = game(
        {"closing": closing, "range": 70 * closing, "critical": "double_dice"}, hero=hero, beast=beast
    )
    check_against_the_duel(rules, "hero", "beast", narrated=100)
    day, gauntlet = (
        tiltyard.day(rules, "hero", ["beast"] * 2, tactics="plain", runs=20_000, seed=1),
        tiltyard.gauntlet(rules, "hero", "2*beast", tactics="plain"),
    )
    assert agrees(day.win, gauntlet.win, day.runs)


def test_a_workbook_keeps_the_actions(party, tmp_path):
    tiltyard.export(party, tmp_path / "party.xlsx")
    assert tiltyard.import_sheet("hitpoints", "all", tmp_path / "party.xlsx").game.fighters == party.fighters


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([{"timing": "with_above"}], "there is none"),
        ([{"name": "a"}, {"name": "A"}], "already the name"),
        ([{"name": "slot", "uses": 1}, {"shares": "slots"}], "It has: slot"),
        ([{"save_ends": True}], "save_ends needs"),
        ([{"damage": "1d6", "attack": 3, "save": 12}], "leave out attack"),
        ([{"damage": "1", "heals": "1"}], "both damage and heal"),
        ([{"timing": "rider"}], "needs damage or an effect"),
        ([{"when": "ally_dwon"}], "ally_down"),
        ([{"damage": "1d6", "on_save": "none"}], "on_save needs a save"),
        ([{"ranged": True}], "as far as its weapon"),
        ([{"timing": "rider", "damage": "1", "attack": 3}], "takes no attack"),
    ],
)
def test_an_action_that_makes_no_sense_is_refused(actions, message):
    with pytest.raises(tiltyard.TiltyardError, match=message):
        game(x=acting(*actions))


def test_the_uses_that_a_fighter_begins_without_must_be_its_own(party):
    def blasts_left(*spent):
        tired = party.set({"fighters.wizard.start": {"spent": list(spent)}})
        return tiltyard.battle(tired, "wizard", "goblin", runs=20, seed=1).fighters[0].uses_left["blast"]

    assert blasts_left("blast", "rest dice") == 1
    with pytest.raises(tiltyard.TiltyardError, match=r'"blst", which is not .*: blast, rest dice'):
        blasts_left("blst")
    with pytest.raises(tiltyard.TiltyardError, match="3 times, but it has only 2"):
        blasts_left(*["blast"] * 3)


def test_healing_with_a_drawback_does_not_go_to_a_foe():
    rules = game(x=acting({"heals": "3", "effect": "stunned", "uses": 1}, start={"hit_points": 1}))
    found = fates(rules, "x", "post", 3)["x"]
    assert (found.healed, found.dealt) == (3, 1)


def table(answer, title):
    return next(each for each in report_of(answer).tables if each.title.startswith(title))


def test_the_risk_of_death_takes_in_a_beaten_party_that_lies_dying(party):
    lost, safe = (tiltyard.battle(party, PARTY, foes, runs=200, seed=1) for foes in ("9*ogre", "goblin"))
    assert lost.any_dead < lost.dead_or_dying == lost.all_down == 1 and not safe.dead_or_dying
    assert "someone dies or is left dying in all of them" in report_of(lost).headline
    assert "dying" not in str(safe)
    found = tiltyard.foes_for_risk(party, "fighter", "ogre", "any_dead", runs=50, seed=1)
    assert "Someone dies or is left dying" in table(found, "The risks").columns
    assert ", and fighter wins " in report_of(found).headline


def test_foes_with_and_without_morale_die_in_one_column():
    rules = game(x={"damage": "9"}, y={"hit_points": 1, "attacks": 0}, z={"attacks": 0, "morale": 7})
    battle = tiltyard.battle(rules, "x", "y+z", runs=200, seed=1, targeting="random")
    falls = table(battle, "Who falls")
    assert falls.columns[-2:] == ["Dead", "Fled"] and falls.rows[1][-2].value == 1
    ways = {row[0]: row[1].value for row in table(battle, "How it ends").rows}
    assert set(ways) == {"y+z loses: dead", "y+z loses: fled"} and sum(ways.values()) == pytest.approx(1)


def test_a_fighter_can_begin_under_an_effect():
    assert fates(game(x={"start": {"effects": {"stunned": 2}}}), "x", "post", 5)["x"].dealt == 3
    with pytest.raises(tiltyard.TiltyardError, match='"stuned", which is not an effect'):
        game(x={"start": {"effects": ["stuned"]}}).fighter("x")
