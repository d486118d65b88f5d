"""The tables of Action Cards (Age of Ravens, April 2009), laid out as printed and saved in every form."""

import json
import tomllib

import pytest
from spreadsheets import saving

import tiltyard
from tiltyard.cli import main
from tiltyard.games.game import from_text

ARMOR = """Light Armor|Soak|Wounds On
Unarmored|0---|5+
Clothes|0---|6+
Leather Coat/Vest|1---|6+
Rigid Leather Armor|2---|7+
-1 to Athletic activities
Medium Armor|Soak---|Wounds On
Chain Vest|3---|6+/5+
Weaker against pierce, as rings are
Scale Mail|4---|6+
Anyone in Medium Armor loses ties when dodging.
Heavy Armor|Soak---|Wounds On
Half-Plate|5---|6+
Full Plate|5---|7+"""
WEAPONS = """Light Weapons|Damage
Unarmed|4d
Dagger/Knife|5d
Sabre|5d|Wounds On -1
Baton/Club|5d|+1 to Parry tests
Medium Weapons
Hand-Axe, Thrown|6d
Épée|9d
Heavy Weapons
Battle Axe|13d|Loses Parry Ties
War Mattock|10d|-1 to Attack and Parry tests, Wounds On -1
Bastard Sword|10d/11d
Polearm|11d"""
SPLIT = WEAPONS.replace("Bastard Sword|10d/11d", "Bastard Sword (1H)|10d\nBastard Sword (2H)|11d")
DICE = {
    "light": {"Unarmed": 4, "Dagger/Knife": 5, "Sabre": 5, "Baton/Club": 5},
    "medium": {"Hand-Axe, Thrown": 6, "Épée": 9},
    "heavy": {
        "Battle Axe": 13,
        "War Mattock": 10,
        "Bastard Sword (1H)": 10,
        "Bastard Sword (2H)": 11,
        "Polearm": 11,
    },
}
SOAK = {
    "Unarmored": ("light", 0, 5, None),
    "Clothes": ("light", 0, 6, None),
    "Leather Coat/Vest": ("light", 1, 6, None),
    "Rigid Leather Armor": ("light", 2, 7, None),
    "Chain Vest": ("medium", 3, 6, 5),
    "Scale Mail": ("medium", 4, 6, None),
    "Half-Plate": ("heavy", 5, 6, None),
    "Full Plate": ("heavy", 5, 7, None),
}
FORMS = {
    "comma": saving.separated,
    "semicolon, CRLF, 1252": lambda rows: saving.separated(rows, ";", "\r\n", "cp1252"),
    "tab, UTF-16": lambda rows: saving.separated(rows, "\t", "\r\n", "utf-16"),
    "pipe, CR, BOM": lambda rows: saving.separated([[*row, ""] for row in rows], "|", "\r", "utf-8-sig"),
    "Markdown": saving.markdown,
    "aligned": saving.aligned,
    "spaced": saving.spaced,
    **{
        name: lambda rows, save=save: save(Todo=[["Buy dice"]], Sheet2=rows)
        for name, save in saving.WORKBOOKS.items()
    },
}
EMPTY = from_text('format = 1\nsystem = "pool"\n', "empty.toml")


def as_printed(table):
    return [line.split("|") for line in table.split("\n")]


def plain_headers(table):
    (title, *headings), *rows = as_printed(table)
    rows = [row[:1] if "Soak---" in row else row for row in rows]
    return [[title.split()[1].removesuffix("s"), *headings, "Notes"], [title], *rows]


def untidy(table):
    rows = [["", *(f" {cell} " for cell in row)] for row in plain_headers(table)]
    return [["My game, second draft"], [], [cell.upper() for cell in rows[0]], *rows[1:4], [], *rows[4:]]


layouts = pytest.mark.parametrize("layout", [as_printed, plain_headers, untidy])
forms = pytest.mark.parametrize("form", FORMS)


@layouts
@forms
def test_weapons_get_their_dice_class_and_notes(form, layout):
    weapons = saving.imported(FORMS[form](layout(SPLIT)), game=EMPTY).game.weapons
    expected = {name: (class_, dice) for class_, rows in DICE.items() for name, dice in rows.items()}
    assert {name: (row.class_, row.dice) for name, row in weapons.items()} == expected
    notes = {row[0]: row[2] for row in as_printed(SPLIT) if len(row) == 3}
    assert {name: row.note for name, row in weapons.items() if row.note} == notes


@layouts
@forms
def test_armor_gets_its_soak_wounds_on_and_remarks(form, layout):
    armor = saving.imported(FORMS[form](layout(ARMOR)), "armor", EMPTY).game.armor
    assert {n: (r.class_, r.soak, r.wounds_on, r.wounds_on_pierce) for n, r in armor.items()} == SOAK
    assert {name: row.note for name, row in armor.items() if row.note} == {
        "Rigid Leather Armor": "-1 to Athletic activities",
        "Chain Vest": "Weaker against pierce, as rings are; Anyone in Medium Armor loses ties when dodging.",
        "Scale Mail": "Anyone in Medium Armor loses ties when dodging.",
    }


@forms
def test_two_values_are_refused_and_nothing_is_written(form, tmp_path, capsys):
    sheet, output = tmp_path / "weapons", tmp_path / "game.toml"
    sheet.write_bytes(FORMS[form](as_printed(WEAPONS)))
    assert main(["import", "pool", "weapons", str(sheet), "-o", str(output)]) == 2
    message = capsys.readouterr().err
    assert f"cell B{13 if form == 'Markdown' else 12}" in message
    assert all(part in message for part in ["Bastard Sword", "Damage", '"10d/11d"', "split the row"])
    assert list(tmp_path.iterdir()) == [sheet]


@forms
def test_both_tables_on_one_sheet(form):
    content = FORMS[form](as_printed(f"ARMOR\n{ARMOR}\nWEAPONS\n{SPLIT}"))
    game = saving.imported(content, "all", EMPTY).game
    assert (len(game.weapons), len(game.armor), game.armor["Full Plate"].note) == (11, 8, "")
    assert not saving.imported(content, "armor", EMPTY).game.weapons


def test_merging_keeps_what_the_sheet_lacks_and_is_done_once():
    first = saving.imported(saving.separated(as_printed(SPLIT)))
    assert (first.game.weapons["Sabre"].wounds_on, first.game.weapons["Dagger/Knife"].pierce) == (-1, True)
    assert first.tables["weapons"].added == ["Épée", "Bastard Sword (1H)", "Bastard Sword (2H)"]
    (hint,) = [each for each in first.warnings if "added beside" in each]
    assert '(2H)" are added beside "Bastard Sword, One-Handed" and "Bastard Sword, Two-Handed"' in hint
    assert saving.imported(saving.separated(as_printed(SPLIT)), game=first.game).game.data == first.game.data


def test_a_note_that_names_a_field_is_pointed_out():
    warnings = "\n".join(saving.imported(saving.separated(as_printed(SPLIT)), game=EMPTY).warnings)
    assert 'of "Sabre" and "War Mattock". To make it count, add a column "Wounds On"' in warnings
    assert '"Loses Parry Ties" of "Battle Axe"' in warnings


def test_the_command_reads_pasted_text_and_replaces_nothing_unasked(tmp_path, capsys, monkeypatch):
    sheet, output = tmp_path / "pasted", tmp_path / "game.toml"
    sheet.write_text("Weapon\tHurts\nMace\t8d\n")
    command = ["import", "pool", "weapons", "-", "-o", str(output), "--map", "hurts=dice", "--json"]
    with sheet.open() as pasted:
        monkeypatch.setattr("sys.stdin", pasted)
        assert main(command) == 0
    read = json.loads(capsys.readouterr().out)["tables"]["weapons"]
    assert read["changes"] == [{"row": "Mace", "field": "dice", "old": 7, "new": 8}]
    assert tomllib.loads(output.read_text()) == tiltyard.load("pool").set({"weapons.mace.dice": 8}).data
    assert main(command) == 2
    assert "--force" in capsys.readouterr().err
    assert main(["import", "pool", "weapons", str(sheet), "-o", str(sheet), "--force"]) == 2
    assert "the file being read" in capsys.readouterr().err
