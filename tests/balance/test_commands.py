import json
import signal
import subprocess
import sys

import pytest

import tiltyard
from tiltyard.cli import main

ASKED = [
    "grid stagger a.strength=0..1 armor --measure blows",
    "worth hitpoints a.attack+=1 a.hit_points --measure score",
    "diff firepower --set fighters.infantry.models=3",
    "balance firepower",
    "check stagger",
]


@pytest.mark.parametrize("command", ASKED)
def test_each_answer_saves_in_every_form(command, tmp_path, capsys):
    forms = ["csv", "xlsx", "md", "html", *["svg", "png"] * (not command.startswith("check"))]
    saves = [word for form in forms for word in ("--save", str(tmp_path / f"answer.{form}"))]
    assert main([*command.split(), "--json", *saves]) == 0
    assert json.loads(capsys.readouterr().out)["tactics"] == {"a": "best", "b": "best"}
    assert all((tmp_path / f"answer.{form}").stat().st_size > 100 for form in forms)


def test_diff_needs_something_to_compare(capsys):
    assert main(["diff", "stagger"]) == 2
    assert "say what to compare" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_writes_the_best_so_far(tmp_path):
    """The signal is sent from within, once the search is well under way, so that no clock is involved."""
    script = (
        "import signal, sys\nfrom tiltyard.balance.tuning.evaluator import Evaluator\n"
        "from tiltyard.cli import main\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\nloadouts = Evaluator.loadouts\n"
        f"Evaluator.loadouts = lambda t, plan: signal.raise_signal({signal.SIGINT:d}) "
        "if t.unchecked else loadouts(t, plan)\n"
        "sys.exit(main(sys.argv[1:]))"
    )
    tune = ["tune", "firepower", "-o", str(tmp_path / "out.toml"), "--set", "goals.2.at_most=0.4"]
    done = subprocess.run([sys.executable, "-c", script, *tune], capture_output=True, text=True)
    assert (done.returncode, done.stdout.startswith("Interrupted")) == (1, True), done.stderr
    assert tiltyard.diff("firepower", tmp_path / "out.toml").edits
