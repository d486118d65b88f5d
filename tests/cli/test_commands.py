import errno
import json
import os
import signal
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import pytest
from cases import first_of, slow

import tiltyard
from tiltyard import progress
from tiltyard.cli import main
from tiltyard.cli.app import app

TILTYARD = [sys.executable, "-m", "tiltyard"]


@pytest.fixture
def ask(capsys):
    def run(*words):
        assert main([*words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_odds(ask):
    assert ask("odds", "2d6")["distribution"]["7"] == 1 / 6
    exact = ask("odds", "4d6kh3", "--exact")
    assert (exact["mean"], exact["distribution"]["3"], exact["missing"]) == ("15869/1296", "1/1296", 0)
    assert ask("odds", "0d6", "--exact")["distribution"] == {"0": "1/1"}
    unbounded = ask("odds", "2d6!kh1", "--exact")
    assert abs(Fraction(unbounded["mean"]) - Fraction(161, 36)) < 1e-9
    assert 0 < unbounded["missing"] < 1e-12
    assert [each["mean"] for each in ask("odds", "-1d20+4", "d4")["expressions"]] == [-6.5, 2.5]
    assert ask("odds", "d4", "--show", "at-least")["at_least"] == {"1": 1, "2": 0.75, "3": 0.5, "4": 0.25}


def test_a_seed_repeats_a_roll(ask):
    rolled = ask("roll", "4d6!kh3", "--times", "20")
    assert ask("roll", "4d6!kh3", "--times", "20", "--seed", str(rolled["seed"])) == rolled
    assert all(
        each["total"] == sum(die["face"] for die in each["dice"] if not die["dropped"])
        for each in rolled["rolls"]
    )


def test_a_choice_in_a_game_file_is_a_loose_name(ask, tmp_path):
    game = tiltyard.load("pool").to_toml().replace('class = "heavy"', 'class = "Heavy"')
    (tmp_path / "game.toml").write_text(game)
    fighters = ("veteran", "hero,armor=full plate")
    assert (
        ask("attack", str(tmp_path / "game.toml"), *fighters)["lost"]
        == ask("attack", "pool", *fighters)["lost"]
    )


def test_the_contracts_keys(ask):
    attack = ask("attack", "stagger", "conan", "joe", "--given", "hit=true")
    assert (attack["out"], attack["lost"]) == (pytest.approx(0.5), pytest.approx({"0": 0.5, "1": 0.5}))
    duel = ask("duel", "stagger", "conan", "joe", "--set", "options.range=25")
    assert [duel[key] for key in ("win", "lose", "draw", "score")] + [duel["rounds"]["mean"]] == [
        0,
        0,
        1,
        0.5,
        None,
    ]
    battle = ask(
        "battle",
        "stagger",
        "conan+3*joe",
        "2*knight,strength=+1",
        "--runs",
        "999",
        "--seed",
        "1",
        "--first",
        "b",
        "--tactics",
        "plain",
    )
    assert battle["win"] + battle["lose"] + battle["draw"] == pytest.approx(1)
    assert (battle["runs"], battle["cut_off"], len(battle["fighters"])) == (999, 0, 6)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("odds 9d10>=6", "9d10cs>=6"),
        ("odds 3d6 --exakt", "no option --exakt"),
        ("duel pol hero hero", 'Did you mean "pool"'),
        ("duel missing.toml a b", "cannot read missing.toml"),
        ("duel pool hero heor", 'Did you mean "hero"'),
        ("duel pool hero hero,wepon=mace", 'Did you mean "weapon"'),
        ("duel pool hero hero,weapon=greatswrod", 'Did you mean "Greatsword"'),
        ("duel pool hero hero --first c", '"a", "b", "toss"'),
        ("duel pool hero hero --rounds -1", "rounds must be"),
        ("duel pool hero hero --set options.rnage=1", 'Did you mean "range"'),
        ("duel pool hero hero --save duel.docx", ".csv"),
        ("attack pool hero hero --given hit", "NAME=VALUE"),
        ("roll d6 --seed -1", "seed"),
        ("duel pool hero", "Missing argument"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(words, message, capsys):
    assert main(words.split()) == 2
    said = capsys.readouterr()
    assert message in said.err
    assert not said.out


def test_every_command_has_an_example_and_the_shared_flags(capsys):
    main(["--help"])
    for command in app.registered_commands:
        name = command.name or command.callback.__name__
        capsys.readouterr()
        assert main([name, "--help"]) == 0
        text = capsys.readouterr().out
        assert f"tiltyard {name}" in text.split("Example")[1]
        assert "GAME" not in text.split("\n")[0] or ("--set" in text and "--rules" in text)
        assert name in ("new", "export", "serve", "site") or "--json" in text


def test_every_public_name_can_be_imported():
    assert all(getattr(tiltyard, name) for name in tiltyard.__all__)


def test_small_commands_leave_the_heavy_libraries_alone():
    script = "import sys; from tiltyard.cli import main; main(['odds', '3d6']); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "numba", "vl_convert", "fastapi"} & set(loaded)


@pytest.mark.parametrize("encoding", first_of(["cp1252", "ascii", "cp437"], 1))
def test_output_survives_an_old_console(encoding):
    words = ["sheet", "stagger", "conan,note='Zo\u00eb \u9f8d'"]
    for command in words, ["odds", "2d6 \u00d7 2"]:
        done = subprocess.run(
            [*TILTYARD, *command], capture_output=True, env={**os.environ, "PYTHONIOENCODING": encoding}
        )
        assert (done.returncode, done.stderr) == (0, b"")
    assert b"####" in done.stdout


def ending(process):
    """What a command wrote to standard error, and its status. One that hangs is killed."""
    with process:
        try:
            process.wait(120)
        finally:
            process.kill()
        return process.stderr.read(), process.returncode


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_ends_quietly(flags):
    process = subprocess.Popen(
        [*TILTYARD, "roll", "9d6", "--times", "3000", *flags], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.close()
    assert ending(process) == (b"", 0)


def test_a_closed_pipe_as_windows_reports_it_ends_quietly(capsys, monkeypatch):
    def write(text):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys.stdout, "write", write)
    assert (main(["roll", "9d6"]), capsys.readouterr().err) == (0, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("words", [["--help"], ["roll", "9d6", "--json"], ["roll", "9d6", "--save", "r.md"]])
def test_a_full_standard_output_is_an_error_and_not_a_failed_goal(words, tmp_path):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*TILTYARD, *words], stdout=full, stderr=subprocess.PIPE, cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr.endswith(b"Error: cannot write to standard output: No space left on device.\n")
    assert (tmp_path / "r.md").exists() == ("--save" in words)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("wait", [0, slow(2)])
def test_ctrl_c_ends_quietly(wait, tmp_path):
    rules = tmp_path / "loud.py"
    tiltyard.new_system(rules)
    rules.write_text(rules.read_text() + "\nprint('up', flush=True)")
    words = ["battle", "starter", "50*knight", "50*knight", "--runs", "99000000", "--rules", str(rules)]
    process = subprocess.Popen([*TILTYARD, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.readline()
    time.sleep(wait)
    process.send_signal(signal.SIGINT)
    assert ending(process) == (b"", 130)


def test_long_work_shows_a_bar_where_a_person_is_watching(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr("tiltyard.cli.progress.SECONDS_UNSHOWN", 0)
    assert main(["battle", "stagger", "conan", "joe", "--runs", "1000", "--json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["runs"] == 1000
    assert "Working" in printed.err
    assert "100%" in printed.err


@pytest.mark.parametrize("ask", [lambda: tiltyard.odds("37d13kh5"), lambda: tiltyard.roll("d6", times=9)])
def test_dice_can_be_canceled(ask, monkeypatch):
    def cancel(done, total):
        raise InterruptedError

    monkeypatch.setattr(progress, "SECONDS_BETWEEN_CALLS", -1)
    with pytest.raises(InterruptedError), progress.reporting_to(cancel):
        ask()


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("show game.xlsx", "tiltyard import"),
        ("show rules.py", "--rules rules.py"),
        ("show mine", '"mine.toml"'),
        ("new pool game.py", "end its name with .toml"),
        ("tune stagger -o game.xlsx", "tiltyard export"),
        ("import stagger weapons mine.toml -o game.md", "end its name with .toml"),
        ("new system rules.py --set a=1", "no --set"),
        ("play stagger conan joe --hints", "--players"),
        ("grid stagger --tactics best", "only in a duel"),
        ("worth stagger a.savvy+=1 a.strength --tactics-b best", "only in a duel"),
    ],
)
def test_a_mix_up_is_named_and_writes_nothing(words, advice, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tiltyard.new("stagger", "mine.toml")
    assert main(words.split()) == 2
    assert advice in capsys.readouterr().err
    assert [each.name for each in tmp_path.iterdir()] == ["mine.toml"]


def test_usage_reads_as_in_the_manual(capsys):
    assert main(["grid", "--help"]) == 0
    assert capsys.readouterr().out.startswith("Usage: tiltyard grid GAME [ROWS] [COLUMNS] [OPTIONS]\n")
