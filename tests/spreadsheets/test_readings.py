"""Columns with two readings: the likelier is taken and stated, and a toss-up is asked about."""

import re
import shlex
from pathlib import Path

import pytest
from spreadsheets.saving import empty, figures, imported, said

import tiltyard
from tiltyard.cli import main

# A game, a table and a sheet; then for each answer that is offered, the last row as it comes in.
ASKED = {
    "hitpoints fighters Monster,Atk|Hound,1|Cat,3": [{"attack": 3}, {"attacks": 3}],
    "hitpoints weapons Name,Damage|Dart,1|Pin,4|Maul,12": [{"damage": 12}, {"damage": "1d12"}],
    "hitpoints armor Armor,AC|Jack,7|Mail,5|Harness,3": [{"defense": 3}, {"defense": 6}],
    "d20 fighters Name,Defense,Dex|Thief,15,+3": [
        {"armor_class": 15, "agility": 3},
        {"armor_class": 12, "agility": 3},
    ],
    "d20 fighters Name,Str,Damage|Brute,+4,1d8+6": [
        {"strength": 4, "damage": "1d8+6"},
        {"strength": 4, "damage": "1d8+2"},
    ],
    "wargame fighters Unit,WS,BS,Sv|Guard,3,5,4+": [
        {"melee_skill": 3, "skill": 5, "save": 4},
        {"melee_skill": 4, "skill": 2, "save": 4},
    ],
}


@pytest.mark.parametrize("case", ASKED)
def test_the_command_stops_and_each_map_that_it_prints_gives_that_reading(case, tmp_path, capsys):
    game, table, rows = case.split(" ", 2)
    sheet, output = tmp_path / "sheet.csv", tmp_path / "game.toml"
    sheet.write_text(rows.replace("|", "\n"))
    command = ["import", game, table, str(sheet), "-o", str(output), "--force"]
    assert (main([*command, "--skip-bad-rows"]), output.exists()) == (2, False)
    maps = re.findall(r'--map "[^"]+"', capsys.readouterr().err)
    for flags, expected in zip(maps, ASKED[case], strict=True):
        assert main(command + shlex.split(flags)) == 0
        assert list(tiltyard.load(output).data[table].values())[-1] == expected
    assert main(["import", str(output), *command[2:]]) == 0  # the answer is remembered


def test_which_column_has_the_names_is_asked():
    content = "Weapon Type,Model,Damage\nSword,Tuck,1d6\nSword,Hanger,1d8\nAxe,Adze,1d6\nAxe,Bill,1d12"
    with pytest.raises(tiltyard.SheetError, match='Are the names in the column "Model", or in "Weapon Type"'):
        imported(content, game="hitpoints")
    assert "Tuck" in imported(content, game="hitpoints", columns={"Model": "name"}).game.weapons


def test_a_question_shows_both_readings_on_one_row():
    with pytest.raises(
        tiltyard.SheetError, match=r'(?s)"Cat" then has \+3, 1d4.*"Cat" then has 3 attacks, 1d4'
    ):
        imported("Monster,Atk,Dam\nCat,3,1d4\nHound,1,1d6\nCap,0,0", "fighters", "hitpoints")


# As above, with the last row as it comes in, and the other reading that the report offers.
TAKEN = {
    "hitpoints armor id,armor_kind,defense|a,soft,1|b,hard,4|c,hard,4|d,iron,7": ({"defense": 7}, "name"),
    "hitpoints armor Armor,AC|Targe,2|Hide,7 [12]|Mail,5 [14]": ({"defense": 4}, "defense"),
    "hitpoints fighters Name,Atk|Rat,2|Ogrin,6": ({"attack": 6}, "attacks"),
    "hitpoints fighters Name,HD,Atk|Rat,1,1|Ghast,2,3": ({"attacks": 3}, "attack"),
    "hitpoints weapons Name,Damage|Pin,4|Awl,6|Maul,12": ({"damage": "1d12"}, "damage"),
    "hitpoints armor key,armor_type,defense|felt,light,1|bone,heavy,4": ({"defense": 4}, "name"),
    "d20 fighters Name,AC,Dex|Thief,15,+3": ({"armor_class": 12, "agility": 3}, "armor_class"),
    "d20 fighters Name,Str,Damage|Brute,18,1d8+4": ({"strength": 4, "damage": "1d8"}, "damage"),
}


@pytest.mark.parametrize("case", TAKEN)
def test_a_reading_that_is_clearly_the_likelier_is_taken_and_stated(case):
    (game, table, rows), (expected, other) = case.split(" ", 2), TAKEN[case]
    result = imported(rows.replace("|", "\n"), table, game)
    assert list(figures(result).values())[-1] == expected
    assert f": {other!r}}}" in said(result)


PLAIN = {
    "hitpoints fighters Name,Atk,THAC0|Rat,1,19|Ghast,3,17": {"attacks": 3, "attack": 2},
    "hitpoints fighters Name,Atk|Rat,+1|Cat,+2": {"attack": 2},
    "hitpoints fighters Name,Attacks|Rat,+1|Cat,+2": {"attack": 2},
    "hitpoints fighters Name,# Att,Atk|Rat,1,1|Cat,3,2": {"attacks": 3, "attack": 2},
    "hitpoints weapons Name,Damage|Pin,4|Awl,5|Maul,8": {"damage": 8},
    "hitpoints weapons Name,DamageDiceMultiplier,DamageDice|Dart,1,1|Maul,2,6": {"damage": "2d6"},
    "hitpoints weapons Name,Kind,Damage,DamageType|Maul,hammer,1d6,bludgeon": {
        "damage": "1d6",
        "kind": "bludgeon",
    },
    "hitpoints weapons Name,Type,Damage,Element|Brand,sword,1d6,fire": {"damage": "1d6", "kind": "fire"},
    "hitpoints armor Armor,Bonus,Check|Felt,1,0|Bone,4,-1": {"defense": 4},
    "d20 fighters name,armor_class,agility|Thief,12,3": {"armor_class": 12, "agility": 3},
    "d20 fighters Name,Str,Damage|Brute,18 (+4),1d8": {"strength": 4, "damage": "1d8"},
    "d20 fighters Name,Str,Attacks|Brute,+4,Pick +6 (1d8+4)": {
        "strength": 4,
        "attack": 6,
        "attacks": 1,
        "damage": "1d8",
    },
    "wargame fighters Unit,WS,BS,A|Scout,4+,3+,1|Guard,3+,-,2": {"melee_skill": 3, "skill": 7, "attacks": 2},
    "wargame weapons Weapon,A,BS,S|Gun,2,3,4": {"attacks": 2, "skill": 3, "strength": 4},
}


@pytest.mark.parametrize("case", PLAIN)
def test_a_column_whose_cells_or_neighbors_settle_it_gets_no_remark(case):
    game, table, rows = case.split(" ", 2)
    result = imported(rows.replace("|", "\n"), table, game)
    assert (list(figures(result).values())[-1], "columns=" in said(result)) == (PLAIN[case], False)


def test_a_game_that_keeps_totals_is_left_on_its_own_scale():
    game = empty("hitpoints").set({"armor": {"Jack": {"defense": 12}}})
    assert figures(imported("Armor,AC\nMail,16", "armor", game)) == {"Mail": {"defense": 16}}


@pytest.mark.parametrize("gap", ["\n\nAmmunition,,\n", "\nQuivers,,\n", "\n\n"])
def test_counts_below_a_table_of_dice_are_another_table(gap):
    content = f"Weapon,Damage,Weight\nBill,1d8,5\nCosh,1d4,1{gap}Longbow,24,3\nCrossbow,12,2"
    result = imported(content, game="hitpoints")
    assert (list(figures(result)), "another table" in result.skipped[0]) == (["Bill", "Cosh"], True)


def test_one_flat_figure_among_dice_is_pointed_out():
    assert '"Bow" is flat' in said(imported("Weapon,Damage\nBill,1d8\nBow,24\nCosh,1d4", game="hitpoints"))


def test_an_ordinary_table_is_seldom_asked_about():
    """The tables are model-written, in the shapes that published games and designers' own sheets have."""
    tables = (Path(__file__).parents[1] / "data/sheets/ordinary.txt").read_text("utf-8").split("\n\n")
    asked = []
    for case, header, rows in (each.split("\n", 2) for each in tables):
        game, table = case.split()
        try:
            imported(f"{header}\n{rows}", table, game)
        except tiltyard.SheetError as error:
            asked += re.findall('Does the column "(.*?)"', str(error)) or [str(error)]
    assert (len(tables), asked) == (46, ["Damage", "Atk", "BS"])


@pytest.mark.parametrize(
    "content",
    [
        "NAME,DAMAGEDICEMULTIPLIER,DAMAGEDICE\nBill,1,10\nMaul,2,6",
        "Name,Dice Count,Die\nBill,1.0,10.0\nMaul,2.0,6.0",
        "Name,Dice Count,Die\nBill,1,10\nMaul,2,6\nTotal,3,16",
    ],
)
def test_dice_in_two_columns_as_people_save_them(content):
    assert figures(imported(content, game="hitpoints")) == {
        "Bill": {"damage": "1d10"},
        "Maul": {"damage": "2d6"},
    }


def test_units_whose_first_column_is_their_weapon():
    result = imported("Weapon,Sv,W,T,BS,WS,Models,Unit\nblade,5+,1,4,5+,2+,5,Brawlers", "fighters", "wargame")
    assert figures(result)["Brawlers"]["weapon"] == "blade"


def test_json_with_a_comment_is_not_taken_for_a_table():
    with pytest.raises(tiltyard.TiltyardError, match=r"not valid JSON.* line 1"):
        imported('// my gear\n[\n{"name": "Whip",\n"dice": 3}]')
