"""Which field each column gives: by its heading and its values, by the designer's word, or as remembered."""

import dataclasses

import pytest
from spreadsheets import saving
from spreadsheets.saving import empty, faults, figures, imported, said

import tiltyard
from tiltyard import rules
from tiltyard.games.game import from_text
from tiltyard.rules import field, schema
from tiltyard.spreadsheets.values.cells import read_cell, write_cell


def targets(result):
    return [column.target for read in result.tables.values() for column in read.columns]


@pytest.mark.parametrize(
    ("game", "table", "content", "expected"),
    [
        ("hitpoints", "armor", "Name,Armor Class,DR\nJack,Light,1", ["class", "reduction"]),
        ("hitpoints", "armor", "Name,Base Size,AC\nJack,2,1", [None, "defense"]),
        ("hitpoints", "fighters", "Name,Defense\nImp,+2", ["defense"]),
        ("hitpoints", "weapons", "Name,Dmg (S),Dmg (M),Weight2\nPick,1d4,1d6,3", [None, "damage", "weight"]),
        ("hitpoints", "fighters", "Name,HP,Attack\nImp,3,Bite\nRat,2,Claw", ["hit_points", None]),
        ("hitpoints", "fighters", "Name,HP,Base Attack\nImp,3,+1", ["hit_points", "attack"]),
        ("hitpoints", "fighters", "Name,HP,Atk\nImp,3,+1", ["hit_points", "attack"]),
        ("hitpoints", "fighters", "Name,Type,Size,Weight,HP\nImp,fiend,S,9,3", [None] * 3 + ["hit_points"]),
        ("wargame", "fighters", "Name,W,Base Size\nLad,1,25\nBoss,6,40", ["wounds", None]),
        ("wargame", "fighters", "Name,W,Size\nLad,1,25 mm", ["wounds", None]),
        ("wargame", "fighters", "Name,W,Size\nLads,1,10", ["wounds", "models"]),
        ("hitpoints", "fighters", "Name,Armor Class,AC\nImp,12,", ["defense", None]),
        ("wargame", "fighters", "Name,WS,BS\nLad,3+,5+", ["melee_skill", "skill"]),
    ],
)
def test_a_column_must_fit_the_field_that_its_heading_proposes(game, table, content, expected):
    assert targets(imported(content, table, game)) == ["name", *expected]


def test_a_field_that_is_switched_off_blocks_nothing():
    content = 'Name,W,Move\nLad,1,6"\nWing,9,20-50"'
    assert figures(imported(content, "fighters", "wargame"))["Wing"] == {"wounds": 9}
    closing = tiltyard.load("wargame").set({"options.closing": True})
    assert list(faults(content, "fighters", closing)) == ["C3"]


def test_names_are_not_numbers():
    assert list(figures(imported("Page,Thing,Dice\n7,Whip,3"))) == ["Whip"]
    assert "{'Thing': 'name'}" in said(imported("Name,Thing,Dice\n7,Whip,3"))


def test_a_hint_is_offered_only_when_it_is_likely():
    assert "columns=" not in said(imported("Name,HP,Str,Con,Armory\nImp,3,8,10,2", "fighters", "hitpoints"))
    assert "columns=" not in said(imported("Name,Dice,Parrie\nWhip,3,often"))
    assert "{'Armor': 'defense'}" in said(imported("Name,HP,Armor\nImp,3,12", "fighters", "hitpoints"))
    assert "damage.sides" in said(imported("Name,Damage\nPin,4\nAwl,6\nMaul,12", game="hitpoints"))
    assert "{'Wumms': 'damage'}" in str(faults("Name,Wumms,Cost\nPick,1d6,3", game="hitpoints"))


@pytest.mark.parametrize("cell", ["special", "#REF!", "3 or 4", "2024-01-03", "1.500"])
def test_a_cell_that_no_fight_uses_blocks_nothing(cell):
    content = f"Name;Damage;Cost;Weight;Page\nPick;1d6;{cell};{cell};{cell}\nAwl;1d4;2;8 oz;1"
    result = imported(content + "\nAdze;1d4;2;1 lb;1\nAxe;1d4;2;3 lb;1", game="hitpoints")
    assert figures(result)["Pick"] == {"damage": "1d6"}
    assert result.game.weapons["Pick"].note == f"Cost: {cell}; Weight: {cell}; Page: {cell}"
    assert (result.game.weapons["Awl"].weight, result.game.weapons["Axe"].weight) == (0, 3)


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("3,Whip\n4,Flail", {"columns": {"B": "name", "A": "dice"}}),
        ("Ding,Wumms\nWhip,3\nFlail,4", {"columns": {"a": "name", "b": "dice"}}),
        ("Whip\t3\nFlail\t4", {"columns": {"B": "dice"}, "header": 0}),
        ("Name,Parry,B\nWhip,3,9\nFlail,4,9", {"columns": {"column B": "dice"}}),
        ("Name,Cost,B\nWhip,-,3\nFlail,-,4", {"columns": {"B": "dice", "Cost": "ignore"}}),
        ("Name,Dice\nDraft,2\nThing,Damage\nWhip,3\nFlail,4", {"header": 3}),
        (saving.xlsx(Gear=[["Whip", 3], ["Flail", 4]]), {"columns": {"A": "name", "B": "dice"}}),
        ("Whip,Weapon,3\nFlail,Weapon,4", {"columns": {"A": "name", "C": "dice"}}),
    ],
    ids=range(8),
)
def test_letters_and_the_header_row(content, settings):
    result = imported(content, game=empty("pool"), **settings)
    assert figures(result) == {"Whip": {"dice": 3}, "Flail": {"dice": 4}}


def test_a_column_that_is_not_there():
    assert 'no column "Q"' in faults("Name,Dice\nWhip,3", columns={"Q": "parry"})[""]
    assert "already gives dice" in str(faults("Name,X,Y\nWhip,3,4", columns={"X": "dice", "Y": "dice"}))


def saved(result):
    return from_text(result.game.to_toml(), "game.toml")


def test_a_mapping_is_remembered_for_the_same_sheet():
    game = saved(imported("Thing,Hurts,Page\nWhip,3,9", columns={"A": "name", "B": "dice", "C": "ignore"}))
    assert game.data["format"] == 1
    renamed = tiltyard.import_sheet(game, "weapons", "other.csv", content="Thing,Hurts,Page\nWhip,4,9")
    assert renamed.game.data["weapons"]["Whip"] == {"dice": 4}
    assert 'last import of this sheet: "Thing" as name, "Hurts" as dice' in said(renamed)
    assert figures(imported("Hurts,Parry,Thing\n5,1,Whip", game=game))["Whip"] == {"dice": 5, "parry": 1}
    with pytest.raises(tiltyard.SheetError, match="no column is one of the fields"):
        tiltyard.import_sheet(game, "weapons", "other.csv", content="Name,Hurts\nWhip,4")
    game = saved(imported("Thing,Hurts,Page\nWhip,3,9", game=game, columns={"Page": "dice"}))
    assert game.to_toml().count("Remembered import") == 1
    assert imported("Thing,Hurts,Page\nWhip,3,8", game=game).game.weapons["Whip"].dice == 8


def test_letters_are_remembered_only_for_a_sheet_without_a_header():
    game = saved(imported("Whip,1,3", columns={"A": "name", "C": "dice"}))
    assert imported("Whip,1,4", game=game).game.weapons["Whip"].dice == 4
    assert imported("Name,Dice,Cost\nWhip,1,4", game=game).game.weapons["Whip"].dice == 1


@pytest.mark.parametrize("memory", ['{ format = 2, table = "weapons", file = "sheet" }', "{ torn"])
def test_a_memory_that_cannot_be_read_is_kept_as_a_comment(memory):
    game = from_text(f'# Remembered import: {memory}\nformat = 1\nsystem = "pool"\n', "game.toml")
    assert memory in imported("Name,X\nWhip,3", game=game, columns={"X": "dice"}).game.to_toml()


@pytest.mark.parametrize(("name", "encoding"), [("Меч", "cp1251"), ("Łuk długi", "cp1250")])
def test_a_file_that_is_not_unicode(name, encoding):
    content = f"Name,Dice\nWhip,3\n{name},3".encode(encoding)
    assert f'Windows-1252 was assumed. It reads "{name.encode(encoding).decode("cp1252")}"' in said(
        imported(content)
    )
    result = imported(content, encoding=encoding)
    assert name in result.game.weapons
    for again in content, content.decode(encoding).encode():
        result = imported(again, game=saved(result))
        assert result.tables["weapons"].unchanged == ["Whip", name]
        assert "1252" not in said(result)


def test_encodings_that_do_not_serve():
    with pytest.raises(tiltyard.TiltyardError, match="another code page"):
        imported("Name,Dice\nŹdźbło,3".encode("cp1250"))
    with pytest.raises(tiltyard.TiltyardError, match='no encoding "klingon"'):
        imported(b"Name,Dice\nWhip,3", encoding="klingon")


class Strike(rules.Fields):
    name: str = field("")
    damage: rules.Dice = field("1")
    kinds: tuple[str, ...] = field(())
    after: tuple["Strike", ...] = field(())


class Blade(rules.Weapon):
    edge: int = field(0, "Its bite. Usually 1 to 6. Also: keenness, cut. Keywords: honed N.")
    heavy: bool = field(False, "It is slow.")
    strikes: tuple[Strike, ...] = field(())


def test_a_designers_own_fields_declare_as_much_in_words():
    system = dataclasses.replace(tiltyard.load("pool").system, name="blades", weapon=Blade, stock="")
    result = imported('Name,Keenness,Traits\nAwl,2,\nAxe,,"Heavy, Honed 3"', game=system)
    assert figures(result) == {"Awl": {"edge": 2}, "Axe": {"edge": 3, "heavy": True}}
    assert "outside the usual 1 to 6" in said(imported("Name,Cut\nAwl,40", game=system))
    assert "have edge = 0" in said(imported("Name,Heavy\nAwl,no", game=system))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (
            [{"name": "cut", "damage": "1d6", "kinds": ["fire", "cold"]}, {"name": "jab"}],
            "name: cut; damage: 1d6; kinds: fire, cold | name: jab",
        ),
        ([{"name": "a | b; c"}], None),
        ([{"name": "cut", "after": [{"name": "jab"}, {"damage": 2}]}, {}], None),
    ],
)
def test_a_list_of_records_in_one_cell(value, text):
    strikes = schema.describe(Blade)["strikes"]
    written = write_cell(strikes, value)
    assert read_cell(strikes, written) == value
    assert written == text or (text is None and written.startswith("[{"))


def test_the_columns_of_written_rules_import_like_any_other():
    result = imported("Weapon,Dmg,Crit Range\nPick,1d6,18-20\nDagger,1d3,", game="d20")
    assert figures(result) == {
        "Pick": {"damage": "1d6", "threat": 18},
        "dagger": {"damage": "1d3", "threat": 19},
    }
    assert '"dagger" keeps the sample\'s threat = 19' in said(imported("Name,Damage\nDagger,1d3", game="d20"))
    assert "(bonus-10)" in said(imported("Armor,AC\nJack,12\nMail,16", "armor", empty("d20")))
    assert figures(imported("Name,Str\nOgre,19", "fighters", "d20")) == {"Ogre": {"strength": 4}}
