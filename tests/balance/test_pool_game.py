"""The stock pool game in full. These share their duels with each other and with the studies."""

import json
import tomllib
from itertools import permutations
from pathlib import Path

import pytest
from games_to_balance import rows

import tiltyard
from tiltyard.balance.tuning import cells
from tiltyard.cli import main


@pytest.mark.slow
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


RELEASED = Path(__file__).parents[1] / "data/format-1/pool.toml"


@pytest.mark.slow
@pytest.mark.parametrize(("game", "failed"), [("pool", [1, 4, 6, 9]), (str(RELEASED), [1, 4])])
def test_the_stock_pool_game_fails_some_goals_and_the_released_one_those_that_it_did(game, failed, capsys):
    assert main(["check", game, "--json"]) == 1
    goals = json.loads(capsys.readouterr().out)["goals"]
    assert [number for number, each in enumerate(goals, 1) if not each["passed"]] == failed


def test_the_tuned_game_keeps_the_designer_s_common_sense():
    """Read from the file and from plain duels, without the goals."""
    game = tiltyard.load(Path(__file__).parents[2] / "examples/pool-tuned.toml")
    figures = "fixed", "wounds_on", "attack", "parry", "loses_parry_ties"
    counts = {name: sum(bool(getattr(row, each)) for each in figures) for name, row in game.weapons.items()}
    assert max(counts.values()) <= 2
    stock = tiltyard.load("pool").weapons
    for a, b in permutations(stock, 2):
        if (stock[a].class_, stock[a].ranged) == (stock[b].class_, stock[b].ranged):
            assert stock[a].dice >= stock[b].dice or game.weapons[a].dice < game.weapons[b].dice
            alike = [
                all(getattr(t[a], e) == getattr(t[b], e) for e in (*figures, "dice", "pierce"))
                for t in (stock, game.weapons)
            ]
            assert alike[0] or not alike[1]
    light, medium, heavy = (
        [a.athletics for a in game.armor.values() if a.class_ == c] for c in ("light", "medium", "heavy")
    )
    assert 0 >= max(light) >= min(light) >= max(medium) >= min(medium) >= max(heavy)
    hands = (game.fighter("hero", weapon=f"Bastard Sword, {each}-Handed") for each in ("Two", "One"))
    assert tiltyard.duel(game, *hands).score >= 0.5 - 1e-9


@pytest.mark.slow
def test_settings_and_goals_of_each_kind_work():
    settings = (Path(__file__).parents[1] / "data/goals-of-each-kind.toml").read_text(encoding="utf-8")
    game = tiltyard.load("pool").set(tomllib.loads(settings))
    assert len(tiltyard.check(game).goals) == 7
    paths = {cell.path for cell in cells.tunable(game) if not cell.is_spare}
    assert ("weapons", "Polearm", "fixed") in paths
    assert (
        not {("weapons", "Mace", "fixed"), ("weapons", "Broadsword", "dice"), ("armor", "Clothes", "soak")}
        & paths
    )
