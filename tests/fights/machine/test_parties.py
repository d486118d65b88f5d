"""Rules that see a whole side, in the questions about one attack, a gauntlet and a day; and stock battles."""

import pytest
from fights.sampling import agrees
from machine_games import SIMPLE, game

import tiltyard
from tiltyard.errors import TiltyardError
from tiltyard.games.stock_rules import with_rules

VOLLEY = """
each side:
    hits = 0 up to 50
tracks:
    alive = 1
health alive
turn:
    if 1d6 <= 3:
        their.hits += 1
end of round:
    while our.hits > 0:
        our.hits -= 1
        victim = choose(party)
        victim.alive = 0
"""
BOMB = """
each side:
    bombs = 1
turn:
    if our.bombs > 0 and choose("throw", "keep") = "throw":
        our.bombs -= 1
        foe.hp = 0
    else:
        foe.hp -= 1
rest:
    if short_rest:
        our.bombs += 1
"""


def test_an_attack_includes_the_losses_that_it_causes_at_the_end_of_the_round():
    attack = tiltyard.attack(game(VOLLEY), "a", "b")
    assert attack.lost == pytest.approx({0: 0.5, 1: 0.5})
    assert (attack.blows.attempted.mean, attack.blows.landed.mean) == pytest.approx((2, 1))


def test_picking_ones_own_losses_deals_no_damage():
    battle = tiltyard.battle(game(VOLLEY), "2*a", "2*b", exact=True)
    assert {each.dealt for each in battle.fighters} == {0} and "by the rules' own lines" in repr(battle)


def test_a_rest_can_restore_a_sides_track_but_not_the_foes():
    def day(rules, rest):
        orders = {"tactics": ("plain", "plain,always=keep"), "first": "a", "rests": rest}
        return tiltyard.day(game(SIMPLE + rules, "a = {}\nb = { life = 9 }\n"), "a", ["b", "b"], **orders).win

    assert (day(BOMB, "short"), day(BOMB, "none")) == (1, 0)
    with pytest.raises(TiltyardError, match=r'cannot use "their\.bombs"'):
        day(BOMB.replace("our.bombs += 1", "their.bombs += 1"), "short")


def test_a_gauntlet_says_what_saving_a_use_is_worth():
    rows = "a = {}\nrat = { life = 1 }\ntroll = { life = 9 }\n"
    run = tiltyard.gauntlet(game(SIMPLE + BOMB, rows), "a", ["rat", "troll"], first="a")
    assert (run.win, run.plain_win()) == (1, 0) and "0% if nobody plans" in repr(run)


def test_one_attacker_at_a_time_holds_whoever_begins_the_exchange():
    brawl = game(
        SIMPLE + "exchange:\n    foe.hp -= 1d3 - 1\n    my.hp -= 1d2 - 1\n", "a = { life = 9 }\nb = {}\n"
    )
    alone = tiltyard.gauntlet(brawl, "a", ["b"] * 3, first="a")
    mobbed = tiltyard.battle(brawl, "a", "3*b", first="a", max_attackers=1, exact=True)
    assert mobbed.win == pytest.approx(alone.win)
    assert "strikes back in every exchange" in repr(tiltyard.battle(brawl, "a", "3*b", runs=100))


def test_one_who_runs_ahead_does_not_bring_the_foes_closer_to_the_rest():
    rows = {
        "archer": {"hit_points": 8, "weapon": "bow"},
        "hound": {"hit_points": 1, "damage": "1d2", "move": 80},
        "shambler": {"hit_points": 12, "damage": "1d10", "move": 10},
    }
    tables = {"weapons": {"bow": {"damage": "1d8", "ranged": True}}, "armor": {}, "fighters": rows}
    closing = tiltyard.load("hitpoints").set(
        {"options": {"closing": True, "range": 320}, "balance": None, "goals": None, **tables}
    )
    for side in "2*archer", "2*archer+hound":
        assert tiltyard.battle(closing, side, "4*shambler", tactics="plain", runs=2_000).win > 0.95


def test_a_stock_battle_is_played_well_by_default():
    battle = tiltyard.battle("stagger", "2*knight", "2*duelist", runs=4_000)
    assert battle.to_json()["tactics"] == {"a": "best", "b": "best"} and "learned play" in repr(battle)
    assert battle.score < battle.plain_score() - 0.1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pool", "stagger", "bruise", "firepower", "wargame", "hitpoints"])
def test_a_stock_systems_text_gives_its_battles(name):
    stock = tiltyard.load(name)
    a, b, *_ = stock.fighters
    ours, theirs = (
        tiltyard.battle(each, f"2*{a}+{b}", f"3*{b}", tactics="plain", runs=runs)
        for each, runs in ((stock, 200_000), (with_rules(stock), 5_000))
    )
    assert all(agrees(getattr(theirs, x), getattr(ours, x), 4_800) for x in ("win", "any_down", "any_dead"))
