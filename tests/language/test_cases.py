"""Games with written rules, against figures that were worked out independently."""

import json
from pathlib import Path

import pytest

import tiltyard

FOLDER = Path(__file__).parent.parent / "data" / "rules"
CASES = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["game"])
def test_a_game_gives_its_known_figures(case):
    tactics = "best" if "best" in case else "plain"
    duel = tiltyard.duel(FOLDER / case["game"], case["a"], case["b"], first=case["first"], tactics=tactics)
    found = {
        "win": duel.win,
        "lose": duel.lose,
        "draw": duel.draw,
        "rounds": duel.rounds.mean,
        "best": duel.score,
    }
    for name in found.keys() & case.keys():
        assert found[name] == pytest.approx(case[name], abs=1e-9)
