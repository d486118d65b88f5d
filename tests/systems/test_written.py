"""The stock systems as written rules, and making them a game's own."""

import json
import re
from pathlib import Path

import pytest
from cases import seeds, slow
from machine_games import by_whole_positions
from systems.random_games import figures, random_game

import tiltyard
from tiltyard import TiltyardError
from tiltyard.games.game import warnings_of
from tiltyard.games.stock_rules import with_rules
from tiltyard.language import partial_evaluation
from tiltyard.language import system as written
from tiltyard.systems import stock as stock_systems

SYSTEMS = ("pool", "stagger", "bruise", "firepower", "wargame", "hitpoints")
KINDS = (*SYSTEMS, "actions")  # of random game
# By system and seed: what a separate implementation of these systems, in Python, gave for each random game.
KNOWN = json.loads(Path(__file__).with_name("known_figures.json").read_text())


@pytest.mark.parametrize("seed", seeds(2, 40))
@pytest.mark.parametrize("system", KNOWN)
def test_a_random_game_has_its_known_figures(system, seed):
    game, known = random_game(system, seed), KNOWN[system][seed]
    assert figures(game) == pytest.approx(known["figures"], rel=1e-7, abs=1e-9)
    assert "sheet" not in known or tiltyard.sheet(game, "a").entries == known["sheet"]


@pytest.mark.parametrize("seed", seeds(1, 6))
@pytest.mark.parametrize("system", KINDS)
def test_a_random_game_has_the_same_figures_with_its_rules_written_out(system, seed):
    game = random_game(system, seed)
    own = with_rules(game, trim=seed % 2 == 0)
    assert figures(own) == pytest.approx(figures(game), rel=1e-7, abs=1e-9)
    assert tiltyard.sheet(own, "a").entries == tiltyard.sheet(game, "a").entries


@pytest.mark.parametrize("seed", seeds(1, 8))
@pytest.mark.parametrize("system", KINDS)
def test_a_random_games_trimmed_rules_draw_no_warning(system, seed):
    game = random_game(system, seed)
    own = with_rules(game, trim=True)
    assert (warnings_of(own), tiltyard.sheet(own, "b").entries) == ([], tiltyard.sheet(game, "b").entries)


def with_actions(count, hit_points):
    actions = [
        {"name": f"act {n}", "timing": "free", "damage": "1d4"}
        | ({"uses": 1} if n < 2 else {})
        | ({"save": 10 + n % 5} if n % 2 else {})
        for n in range(count)
    ]
    a = {"hit_points": hit_points, "defense": 18, "actions": actions}
    b = {"hit_points": hit_points * 5 // 6, "defense": 19, "actions": actions[::-1]}
    return tiltyard.load("hitpoints").set({"options": {}, "fighters": {"a": a, "b": b}, "goals": None})


@pytest.mark.parametrize("most", [500, slow(1_200), slow(3_000)])
def test_actions_too_many_to_unroll_fight_the_same_battle(most, monkeypatch):
    def win():
        written._specialized.cache_clear()
        tiltyard.clear_cache()
        return tiltyard.battle(with_actions(6, 30), "2*a", "2*b", runs=2_000).win

    unrolled = win()
    monkeypatch.setattr(partial_evaluation, "MOST_UNROLLED", most)
    assert 0.6 < win() == unrolled < 0.8


@pytest.mark.slow
def test_a_duel_with_twenty_actions_a_side_is_exact():
    duel = tiltyard.duel(with_actions(20, 60), "a", "b")
    assert (duel.method, duel.win) == ("exact", pytest.approx(0.6485306001314276))


def test_checked_rules_are_kept_on_disk_and_made_again_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr(stock_systems, "FOLDER", tmp_path)
    monkeypatch.setattr(stock_systems, "text_of", lambda name: "the rules")
    (tmp_path / "mine").mkdir()
    assert [stock_systems._kept("mine", "what", lambda each=each: each) for each in (1, 2)] == [1, 1]
    (path,) = tmp_path.rglob("*.pickle")
    path.write_bytes(path.read_bytes()[:-1] + b"x")
    assert stock_systems._kept("mine", "what", lambda: 3) == 3
    monkeypatch.setattr(stock_systems, "text_of", lambda name: "other rules")
    assert stock_systems._kept("mine", "what", lambda: 4) == 4
    monkeypatch.setattr(stock_systems, "MOST_KEPT", 2)
    assert [stock_systems._kept("mine", each, lambda: 5) for each in "abc"] == [5, 5, 5]
    assert len(list(tmp_path.rglob("*.pickle"))) == 2


def test_a_stored_fighter_can_begin_with_more_focus_than_its_own():
    game = tiltyard.load("pool").set({"fighters.hero.start": {"focus": 2}})
    assert tiltyard.duel(game, "hero", "thug").win == pytest.approx(
        tiltyard.duel("pool", "hero,focus=2", "thug").win
    )


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_stock_game_keeps_its_tables_goals_and_comments(system):
    stock = tiltyard.load(system)
    written = with_rules(stock)
    assert warnings_of(written) == warnings_of(with_rules(stock, trim=True)) == []
    assert written.system.about == stock.system.about
    assert all(written.data.get(key) == stock.data[key] for key in stock.data.keys() - {"format", "system"})
    assert all(comment in written.to_toml() for comment in re.findall("#.*", stock.to_toml()))


@pytest.mark.parametrize("system", ["stagger", "firepower"])
def test_the_stock_goals_measure_the_same_by_the_rules_own_labels(system):
    def values(game):
        return [
            each["value"] for goal in tiltyard.check(game).to_json()["goals"] for each in goal["findings"]
        ]

    assert values(with_rules(tiltyard.load(system))) == pytest.approx(values(system))


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_winner_rests_alike_between_fights(system):
    game = random_game(system, 1)
    old, new = (
        tiltyard.gauntlet(each, "a", ["b", "b"], tactics="plain") for each in (game, with_rules(game))
    )
    assert new.win == pytest.approx(old.win, abs=1e-9)


def test_healing_a_wound_each_turn_moves_the_duel(tmp_path):
    tiltyard.new("pool", path := tmp_path / "mine.toml", trim=True)
    same = tiltyard.diff("pool", path, a="thug", b="hero", tactics="plain")
    assert same.edits == []
    assert str(same).count("The one matchup does not move") == 1
    assert "different systems" not in str(same)
    path.write_text(path.read_text().replace("\nturn:\n", "\nturn:\n    my.left += 1\n"))
    assert tiltyard.diff("pool", path, a="thug", b="hero", tactics="plain").matchups[0].has_moved


def test_trimming_keeps_only_the_branches_that_the_game_or_a_goal_uses():
    goal = {"measure": "rounds", "at_most": 20, "options": {"piercing": "wounds_on"}}
    game = with_rules(tiltyard.load("pool").set({"options.soak_from": "dice", "goals.12": goal}), trim=True)
    code = re.sub("#.*", "", game.data["rules"])
    assert not re.search("closing|advanced|soak_from|majority_of|choose_move", code)
    assert "least_dice" in code
    assert 'piercing = "wounds_on"' in code


@pytest.mark.parametrize("tactics", ["plain", "best"])
def test_in_a_battle_the_foes_do_not_gain_the_ground_that_a_dog_covers(tactics):
    game = tiltyard.load(Path(__file__).parents[1] / "data/chase.toml")
    assert tiltyard.battle(game, "4*archer+dog", "8*zombie", tactics=tactics, runs=500).score > 0.95


def test_a_dog_with_actions_covers_its_own_ground_too():
    game = tiltyard.load(Path(__file__).parents[1] / "data/chase.toml")
    game = game.set(
        {"fighters.dog.actions": [{"name": "snap", "timing": "bonus"}], "fighters.dog.morale": 12}
    )
    assert tiltyard.battle(game, "4*archer+dog", "8*zombie", tactics="plain", runs=500).score > 0.95


def test_trimming_leaves_out_what_no_fighter_uses():
    plain = with_rules(tiltyard.load("hitpoints"), trim=True).data["rules"]
    assert not re.search(
        "record ability|effects|death_save|morale|wording|roll_again", re.sub("#.*", "", plain)
    )
    brave = with_rules(tiltyard.load("hitpoints").set({"fighters.goblin.morale": 7}), trim=True).data["rules"]
    assert "define test_morale" in brave and "death_save" not in brave


def test_a_game_that_the_text_would_get_wrong_is_refused(tmp_path):
    game = tiltyard.load("pool").set({"goals.2.options": {"deck": [1, 1]}})
    with pytest.raises(TiltyardError, match="a goal sets the option deck"):
        tiltyard.new(game, tmp_path / "mine.toml", with_rules=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("system", KINDS)
@pytest.mark.parametrize("seed", seeds(1, 10))
def test_the_register_machine_runs_each_text_as_the_factored_solver_does(system, seed):
    game = random_game(system, seed + 4)
    solved = by_whole_positions(tiltyard.duel, with_rules(game), "a", "b")
    assert solved.score == pytest.approx(tiltyard.duel(game, "a", "b").score, abs=1e-9)


def test_a_third_as_a_spreadsheet_saves_it_is_a_third():
    def wins(third):
        pool = tiltyard.load("pool").set({"options.parry_chance": third})
        stagger = tiltyard.load("stagger").set({"fighters.joe.load": third})
        return [tiltyard.duel(pool, "hero", "thug").win, tiltyard.duel(stagger, "joe", "soldier").win]

    assert wins(0.3333333333333333) == pytest.approx(wins("1/3"), abs=1e-12)


@pytest.mark.parametrize(
    ("system", "change", "reason"),
    [
        ("pool", {"options.parry_chance": 1.5}, "parry_chance: must be 1 or less"),
        ("bruise", {"weapons.sword.damage": 3}, "weapons.sword: a slash adds a die"),
    ],
)
def test_a_cell_that_the_rules_cannot_use_is_named(system, change, reason):
    with pytest.raises(TiltyardError, match=reason):
        tiltyard.load(system).set(change)


def test_a_column_that_a_refusal_asks_for_is_not_trimmed():
    own = with_rules(tiltyard.load("hitpoints"), trim=True)
    assert tiltyard.sheet(own, "veteran,rest_dice=3,rest_die=1d8").entries["Rest dice"] == "3 of 1d8"


def test_a_remark_on_the_line_that_names_the_system_is_kept(tmp_path):
    (path := tmp_path / "g.toml").write_text('format = 1\nsystem = "stagger"  # for Friday\n[fighters.x]\n')
    assert "\n# for Friday\n" in with_rules(tiltyard.load(path)).to_toml()


def test_a_diff_of_duels_says_that_it_leaves_out_the_rules_for_parties():
    game = tiltyard.load("hitpoints").set({"fighters": {"x": {"damage": 4}}, "goals": None, "balance": None})
    assert "Only duels were tried" in repr(tiltyard.diff(game, game.set({"options.morale_at": 25})))
