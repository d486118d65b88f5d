import shlex

import pytest

import tiltyard
from tiltyard.cli import main
from tiltyard.systems import registry


@pytest.mark.parametrize("system", [*registry.stock_names(), "d20"])
def test_an_empty_game_keeps_only_the_rules_and_explains_its_tables(system, tmp_path):
    path = tmp_path / "game.toml"
    assert main(["new", system, str(path), "--empty"]) == 0
    game = tiltyard.load(path)
    assert (game.weapons, game.armor, game.fighters, game.goals) == ({}, {}, {}, ())
    assert game.to_json()["options"] == tiltyard.load(system).to_json()["options"]
    assert ("fighter:" if system == "d20" else "[fighters.NAME]") in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "command",
    [
        "duel G a b",
        "attack G a b",
        "battle G a b",
        "sheet G a",
        "grid G",
        "balance G",
        "check G",
        "conform G",
    ],
)
def test_every_question_says_how_to_add_fighters(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tiltyard.new("hitpoints", "G", empty=True)
    assert main(command.split()) == 2
    assert "tiltyard import G fighters SHEET -o G --force" in capsys.readouterr().err


def test_following_the_next_steps_fills_the_game(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    sheets = {"weapons": "Name,Damage\nAxe,1d8", "fighters": "Name,HP\nAnn,9", "armor": "Name,AC\nJack,1"}
    main(["new", "hitpoints", "game.toml", "--empty"])
    main(["show", "game.toml"])
    for _ in sheets:
        report = " ".join(capsys.readouterr().out.split())
        command = shlex.split(report.partition("them: tiltyard ")[2].partition("--force")[0])
        (tmp_path / "SHEET").write_text(sheets[command[2]])
        assert main([*command, "--force"]) == 0
    assert "yet" not in capsys.readouterr().out
    assert main(["grid", "game.toml"]) == 0


def test_the_next_step_is_taken_on_the_file_just_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tiltyard.new("hitpoints", "old.toml", empty=True)
    (tmp_path / "axes.csv").write_text("Name,Damage\nAxe,1d8")
    assert main(["import", "old.toml", "weapons", "axes.csv", "-o", "new.toml"]) == 0
    assert "import new.toml fighters SHEET -o new.toml --force" in " ".join(capsys.readouterr().out.split())


def test_the_next_step_for_a_stock_game_writes_a_new_file(capsys):
    assert main(["duel", "hitpoints", "a", "b", "--set", "balance={}", "--set", "fighters={}"]) == 2
    assert "import hitpoints fighters SHEET -o my-game.toml" in capsys.readouterr().err
