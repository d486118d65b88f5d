import pytest
from games_to_balance import spar

import tiltyard
from tiltyard.cli import main

STOCK = ["pool", "stagger", "bruise", "firepower", "hitpoints", "wargame"]


def cells(book):
    return {
        row[0]: dict(zip(each.columns[1:], row[1:], strict=True))
        for each in book.sections
        for row in each.rows
    }


def test_pool_is_written_as_its_designer_writes_it():
    book = tiltyard.rulebook("pool", "weapons")
    assert [each.title for each in book.sections] == ["Light Weapons", "Medium Weapons", "Heavy Weapons"]
    assert cells(book)["Sabre"] == {"Dice": "5d, Wounds On -1"}
    assert cells(book)["Staff"] == {"Dice": "7d, Parry +1"}
    assert cells(book)["Battle Axe"] == {"Dice": "13d, Loses Parry Ties"}
    armor = cells(tiltyard.rulebook("pool", "armor"))
    assert (armor["Chainmail"]["Wounds On"], armor["Scale Mail"]["Wounds On"]) == ("6+/5+", "6+")
    assert armor["Scale Mail"]["Athletics"] == "-1"


@pytest.mark.parametrize("system", STOCK)
def test_every_row_is_there_and_no_column_is_unused(system):
    game, book = tiltyard.load(system), tiltyard.rulebook(system)
    for table in {each.table for each in book.sections}:
        rows = [row for each in book.sections if each.table == table for row in each.rows]
        assert sorted(row[0] for row in rows) == sorted(getattr(game, table))
    assert all(set(column) - {"", "-"} for each in book.sections for column in zip(*each.rows, strict=True))


def test_any_system_can_be_given_a_notation():
    game = spar(
        'axe = { damage = "1d6", aim = 1, cost = 5 }\nclub = { damage = "2" }\nrod = { damage = "1" }'
    )
    book = tiltyard.rulebook(game, "weapons", notation={"cost": "{} gp", "weapons.damage": "{} hits"})
    assert cells(book)["axe"] == {"Damage": "1d6 hits, Aim +1", "Cost": "5 gp"}
    with pytest.raises(tiltyard.TiltyardError, match='Did you mean "damage"'):
        tiltyard.rulebook(game, notation={"damge": "{}"})


def test_the_command_saves_markdown(tmp_path):
    assert main(["rulebook", "pool", "armor", "--save", str(tmp_path / "armor.md")]) == 0
    assert "| Chain Vest | 3 | 6+/5+ |" in (tmp_path / "armor.md").read_text()
