"""Whole games with written rules: the starters, the stock systems rewritten, and every kind of question."""

import json
import pickle
from itertools import pairwise

import pytest
from written_games import game, turn

import tiltyard
from tiltyard.balance.matchups import workers
from tiltyard.cli import main
from tiltyard.games import starters
from tiltyard.language.system import written_system


@pytest.mark.parametrize("name", starters.names())
def test_a_starter_is_a_screen_of_sound_rules_with_fights_worth_having(name, tmp_path):
    tiltyard.new(name, path := tmp_path / "mine.toml")
    mine = tiltyard.load(path)
    assert (mine.system.warnings, mine.data["rules"].count("\n") <= 55) == ([], True)
    for a, b in pairwise(mine.fighters):
        assert 0.1 < tiltyard.duel(mine, a, b).score < 0.9


@pytest.mark.slow
@pytest.mark.parametrize("name", starters.names())
def test_every_reader_of_a_starter_tells_the_same_story(name):
    assert [each for each in tiltyard.conform(name, runs=40).findings if not each.passed] == []


def test_a_grid_over_a_declared_column_matches_single_duels_and_measures_a_working_value():
    grid = tiltyard.grid(
        "parry", rows="a.attack=30,60", columns="armor", a="sergeant", b="fencer", measure="win"
    )
    duel = tiltyard.duel("parry", "sergeant,attack=60", "fencer,armor=harness")
    assert grid.to_json()["values"][1][2] == pytest.approx(duel.win, abs=1e-10)
    hits = tiltyard.grid(
        "parry", rows="a.attack=30,60", columns="armor", a="fencer", b="fencer", measure="hit"
    )
    assert [row[0] for row in hits.to_json()["values"]] == pytest.approx([0.3, 0.6])


@pytest.mark.slow
def test_worker_processes_and_a_dask_cluster_give_the_same_verdicts(monkeypatch):
    distributed = pytest.importorskip("distributed")

    def verdicts(**settings):
        tiltyard.clear_cache()
        return tiltyard.verdicts("parry", **settings).to_json()

    alone = verdicts()
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        assert verdicts(scheduler=cluster.scheduler_address) == alone
        assert cluster.scheduler.n_tasks
    for name, value in {
        "_cores": lambda: 2,
        "SECONDS_TO_START": 0,
        "SECONDS_TO_SHARE": 0,
        "_last_shared": 0,
    }.items():
        monkeypatch.setattr(workers, name, value)
    assert verdicts() == alone
    assert workers._last_shared


def test_the_mean_of_a_working_value_is_a_measure():
    rules = game(turn("if 1d2 = 1: harm = 1d6 - 2\nfoe.hp -= 1"))
    grid = tiltyard.grid(rules, rows="a", columns="b", measure="harm=mean")
    assert grid.to_json()["values"][0][1] == pytest.approx(0.75)
    with pytest.raises(tiltyard.TiltyardError, match="Measure harm=mean"):
        tiltyard.grid(rules, rows="a", columns="b", measure="harm")


def test_a_fighter_that_has_fought_can_be_sent_to_another_process():
    ours = tiltyard.load("d20")
    fighter = ours.fighter("soldier,hit_points=7")
    win, sent = tiltyard.duel(ours, fighter, "raider").win, pickle.dumps((ours, fighter))
    written_system.cache_clear()
    theirs, received = pickle.loads(sent)
    assert theirs.system is not ours.system
    assert tiltyard.duel(theirs, received, "raider").win == win


def test_two_texts_of_one_game_are_not_taken_for_each_other():
    weak, strong = game(turn("foe.hp -= 1d4")), game(turn("foe.hp -= 1d8"))
    rounds = [tiltyard.grid(each, rows="a", columns="b", measure="rounds") for each in (weak, strong)]
    assert rounds[0].to_json()["values"][0][1] > rounds[1].to_json()["values"][0][1]


def test_the_command_line_warns_beside_its_answer(tmp_path, capsys):
    game(turn("foe.hp -= 10")).save(path := tmp_path / "game.toml")
    assert main(["duel", str(path), "a", "b", "--first", "a", "--json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["win"] == 1
    assert 'line 4, column 5: the column "skill" is never read' in printed.err
