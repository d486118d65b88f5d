"""Each stock system's written rules against its Python, and making them a game's own."""

import re

import pytest
from machine_games import by_whole_positions
from systems.random_games import random_game

import tiltyard
from tiltyard import TiltyardError
from tiltyard.games.game import from_text, warnings_of
from tiltyard.games.stock_rules import with_rules

SYSTEMS = ("pool", "stagger", "bruise", "firepower", "wargame", "hitpoints")


def figures(game, a="a", b="b"):
    attack = tiltyard.attack(game, a, b, tactics="plain", exact=True)
    plain, best = (tiltyard.duel(game, a, b, tactics=each, exact=True) for each in ("plain", "best"))
    return attack.out, attack.landed, attack.mean_lost, plain.score, plain.rounds.mean or 0, best.score


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_random_game_has_the_same_figures_with_its_rules_written_out(system, seed):
    game = random_game(system, seed)
    assert figures(with_rules(game, trim=seed == 2)) == pytest.approx(figures(game), abs=1e-9)


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_stock_game_keeps_its_tables_goals_and_comments(system):
    stock = tiltyard.load(system)
    written = with_rules(stock)
    assert warnings_of(written) == []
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


def test_a_sheet_names_the_layers_at_each_location():
    entries = tiltyard.sheet(with_rules(tiltyard.load("stagger")), "conan").entries
    assert [(each["Location"], each["Name"], each["Soak"]) for each in entries["Armor"][:2]] == [
        ("torso", "standard plate", 6),
        ("torso", "padded", 1),
    ]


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
    game = from_text(
        """
        format = 1
        system = "hitpoints"
        options = { closing = true, range = 300 }
        weapons.bow = { damage = "1d8", ranged = true }
        [fighters]
        archer = { hit_points = 8, attack = 4, defense = 12, weapon = "bow" }
        dog = { hit_points = 3, attack = 2, defense = 10, damage = "1d2", move = 60 }
        zombie = { hit_points = 15, attack = 4, defense = 8, damage = "1d8+2", move = 10 }
        """,
        "game",
    )
    assert tiltyard.battle(game, "4*archer+dog", "8*zombie", tactics=tactics, runs=500).score > 0.95


@pytest.mark.parametrize(
    ("system", "changes", "cause"),
    [
        ("pool", {"options.closing": True, "options.range": 7.5}, "whole numbers"),
        ("pool", {"fighters.hero.start": {"focus": 3}}, "in fighters.hero"),
        ("pool", {"goals.2.options": {"deck": [1, 1]}}, "a goal sets the option deck"),
        ("stagger", {"options.closing": True, "options.yards_per_inch": "1/3"}, "yards_per_inch"),
        ("firepower", {"fighters.troll.other_models": [{"models": 1}]}, '"troll" has other_models'),
        ("wargame", {"options.closing": True, "options.charge_roll": "2d6kh1"}, "charge_roll"),
        ("hitpoints", {"fighters.goblin.morale": 7}, '"goblin" has morale'),
        ("hitpoints", {"goals.1.given": {"hit": True}, "goals.1.attacker": "troll"}, "several attacks"),
        ("hitpoints", {"weapons.dagger.kind": "piercing"}, 'spell "piercing"'),
    ],
)
def test_a_game_that_the_text_would_get_wrong_is_refused(system, changes, cause, tmp_path):
    with pytest.raises(TiltyardError, match=cause):
        tiltyard.new(tiltyard.load(system).set(changes), tmp_path / "mine.toml", with_rules=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_register_machine_runs_each_text_as_its_python_does(system):
    game = random_game(system, 4)
    solved = by_whole_positions(tiltyard.duel, with_rules(game), "a", "b")
    assert solved.score == pytest.approx(tiltyard.duel(game, "a", "b").score, abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3, 40))
@pytest.mark.parametrize("system", SYSTEMS)
def test_more_random_games(system, seed):
    game = random_game(system, seed)
    assert figures(with_rules(game, trim=seed % 3 == 2)) == pytest.approx(figures(game), rel=1e-7, abs=1e-9)
