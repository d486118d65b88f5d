"""The stock pool game in full. These share their duels with each other and with the studies."""

import json
import re
import tomllib
from pathlib import Path

from games_to_balance import rows

import tiltyard
from tiltyard.balance.tuning import cells
from tiltyard.cli import main


def test_the_broadsword_is_the_obvious_medium_melee_weapon():
    found = tiltyard.verdicts("pool")
    medium = next(each for each in found.classes if each.title == "medium melee weapons")
    listed = [row.row for row in medium.rows]
    assert listed == ["Hand-Axe", "Mace", "Broadsword", "Staff", "Spear"]
    assert [row.verdict for row in medium.rows] == ["trap", "trap", "obvious_choice", "trap", "trap"]
    assert medium.gear == list(tiltyard.load("pool").armor)
    in_leather = medium.scores_by_gear[medium.gear.index("Leather Armor Suit")][listed.index("Broadsword")]
    assert [round(each, 3) for each in in_leather] == [0.738, 0.738, 0.5, 0.595, 0.610]
    assert rows(found)["Mace"].duplicates == ["Hand-Axe"]
    assert not {"Unarmed", "Unarmored"} & set(rows(found))


def test_the_stock_pool_game_fails_its_first_and_last_goals(capsys):
    assert main(["check", "pool", "--json"]) == 1
    assert [each["passed"] for each in json.loads(capsys.readouterr().out)["goals"]] == [
        False,
        True,
        True,
        False,
    ]


def test_the_manual_s_settings_and_goals_work():
    manual = (Path(__file__).parents[2] / "docs/balance.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    game = tiltyard.load("pool").set(tomllib.loads("".join(blocks)))
    assert len(tiltyard.check(game).goals) == 3
    paths = {cell.path for cell in cells.tunable(game) if not cell.is_spare}
    assert ("weapons", "Polearm", "fixed") in paths
    assert (
        not {("weapons", "Mace", "fixed"), ("weapons", "Broadsword", "dice"), ("armor", "Clothes", "soak")}
        & paths
    )
