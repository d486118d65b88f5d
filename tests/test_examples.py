"""The files in examples/ and the starter system, run as a designer would run them."""

import json
import re
import shlex
from pathlib import Path

import pytest

from tiltyard.cli import main

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(capsys):
    def run(command, rules):
        assert main([*shlex.split(command), "--rules", str(rules), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize(
    ("attackers", "defenders", "win"),
    [
        (1, 1, 0.417),
        (2, 2, 0.363),
        (3, 3, 0.470),
        (5, 5, 0.506),
        (10, 10, 0.568),
        (10, 5, 0.916),
        (5, 10, 0.118),
    ],
)
def test_risk_matches_osborne(run, attackers, defenders, win):
    duel = run(f"duel risk attacker,armies={attackers} defender,armies={defenders}", EXAMPLES / "risk.py")
    assert (duel["win"], duel["draw"]) == (pytest.approx(win, abs=5e-4), 0)


@pytest.mark.parametrize("first", ["a", "b"])
def test_risk_is_exact_whoever_starts(run, first):
    duel = run(f"duel risk attacker,armies=2 defender --first {first}", EXAMPLES / "risk.py")
    assert duel["win"] == pytest.approx(692225 / 3359232, abs=1e-12)


def test_each_throw_in_risk_is_one_round(run):
    duel = run("duel risk attacker,armies=10 defender,armies=10", EXAMPLES / "risk.py")
    assert duel["rounds"]["mean"] == pytest.approx(8.213407, abs=5e-7)


def test_the_starter_system(run, tmp_path, capsys):
    rules = tmp_path / "mine.py"
    assert main(["new", "system", str(rules)]) == 0
    capsys.readouterr()
    # The knight hits on 6 or more, for 1d6 after soak.
    assert run("attack starter knight brute", rules)["lost"] == pytest.approx(
        {"0": 10 / 36, **{str(n): 26 / 216 for n in range(1, 7)}}
    )
    assert run("attack starter knight brute --given swing=wild", rules)["mean_lost"] == pytest.approx(
        5.5 * 26 / 36
    )
    assert run("duel starter knight knight --tactics-b plain", rules)["win"] > 0.51


def test_the_commands_in_the_examples_run(run):
    texts = [path.read_text() for path in [*EXAMPLES.glob("*.py"), EXAMPLES / "README.md"]]
    commands = [
        found
        for text in texts
        for found in re.findall(r"tiltyard ([^`\n]+) --rules examples/(\S+\.py)", text)
    ]
    assert {name for _, name in commands} == {path.name for path in EXAMPLES.glob("*.py")}
    for command, name in commands:
        run(command, EXAMPLES / name)
