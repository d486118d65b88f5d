import datetime
import io
import pickle
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spreadsheets import saving
from spreadsheets.saving import faults, imported

import tiltyard
from tiltyard import LimitError, TiltyardError

workbooks = pytest.mark.parametrize("save", saving.WORKBOOKS.values(), ids=saving.WORKBOOKS)
WHIP = [["Name", "Damage"], ["Whip", 3]]


def row(content, name="Whip", table="weapons", game="pool", **settings):
    return imported(content, table, game, **settings).game.data[table][name]


@pytest.mark.parametrize(
    "content",
    [
        "Weapon;Dmg;Weight (stones)\nWhip;1W6;0,5\n",
        "sep=;\nNAME;DICE;WT;\nWhip;1D6;0,5;\n",
        'Name, Base Damage, Weight\n"Whip" , 1d6, "0,5"\n',
        "```csv\nName,Damage,Weight\nWhip,1d6,0.5\n```\n",
        "Weapons,second draft\nby me\nName,Damage,Weight\nWhip,1d6,0.5\n",
        "Name   Damage   Str   Weight\nWhip   1d6            0.5\n",
        ",Damage dice,Weight\nWhip,d6,.5\n",
        ",Combat,\nType,Damage,Weight\nWhip,1d6,0.5\nTotal,,0.5\n",
        "# Gear\n\nName | Damage | Weight\n--|--|--\n**Whip** | `1d6` | 0.5\n",
        "Name,Damage,Weight\nSwords\nWhip,1d6,0.5\n\nFrom the second printing\n",
    ],
)
def test_headers_and_layouts(content):
    assert row(content, game="stagger") == {"damage": "1d6", "weight": 0.5}


def test_inch_marks_open_no_quotes():
    weapons = imported('Name,Range,D\n12" gun,24",1\n"Long" gun,36",2\n', game="wargame").game.weapons
    assert (weapons['12" gun'].range, weapons['"Long" gun'].range) == (24, 36)


@pytest.mark.parametrize(
    ("game", "rest"),
    [("bruise", {"kind": "slash"}), ("hitpoints", {"kind": "slashing"}), ("stagger", {"note": "slashing"})],
)
def test_a_word_after_the_dice_is_the_kind_or_a_note(game, rest):
    assert row("Name,Damage\nKnout,1d8 slashing", "Knout", game=game) == {"damage": "1d8", **rest}


def test_every_fault_in_one_pass():
    found = faults(
        "Name,Damage,Weight,Str\na,1d8/1d10,1,1\nb,1d6,#REF!,two\nf,1d6,1,1\n,1d6,1,1\nc,,1,1\nd\ne,1d6,0,5,1",
        game="stagger",
    )
    assert list(found) == ["B2", "C3", "D3", "A5", "B6", "A7", "E8"]
    assert "required" in found["B6"]


def test_faults_of_every_sheet_come_together_as_data():
    fighters = [["Name", "Weapon", "Wounds"], ["Ann", "Mase", 12], ["Bob", "Whip", 12]]
    with pytest.raises(tiltyard.SheetError) as caught:
        imported(saving.xlsx(Weapons=[WHIP[0], ["Whip", 500]], Fighters=fighters), "all")
    found = [fault.to_json() for fault in pickle.loads(pickle.dumps(caught.value)).faults]
    assert [(f["sheet"], f["row"], f["column"]) for f in found] == [("Weapons", 2, "B"), ("Fighters", 2, "B")]
    assert 'Did you mean "Mace"' in found[1]["message"]


@workbooks
def test_an_error_in_a_workbook_is_no_blank(save):
    assert "#REF!" in faults(save(Sheet=[WHIP[0], ["Mace", "#REF!"]]))["B2"]


@pytest.mark.parametrize("save", [saving.xlsx, saving.ods])
def test_a_date_made_of_a_fraction(save):
    rows = [["Name", "Damage", "Weight"], ["Whip", "1d6", datetime.date(2026, 1, 3)]]
    assert "apostrophe" in faults(save(Sheet=rows), game="stagger")["C2"]


def test_a_formula_that_was_never_worked_out():
    assert "no saved value" in faults(saving.xlsx(Sheet=[WHIP[0], ["Mace", "=3+4"]]))["B2"]


@workbooks
def test_typed_cells(save):
    rows = [["Name", "Dice", "Pierce", "Cost"], [300, 3.0, True, 1.5]]
    assert row(save(Sheet=rows), "300") == {"dice": 3, "pierce": True, "cost": 1.5}


def test_long_shared_strings_in_xls():
    notes = [f"{n} {'ж' * n}{'x' * 300}" for n in range(60)]
    game = imported(saving.xls(Sheet=[["Name", "Note"], *([f"w{n}", t] for n, t in enumerate(notes))])).game
    assert [game.weapons[f"w{n}"].note for n in range(60)] == notes


def test_merged_cells():
    book = saving.xlsx_book(
        Sheet=[["Gear"], ["Name", "Class", "Dice"], ["Club", "heavy", 9], ["Whip", "", 3]]
    )
    book["Sheet"].merge_cells("A1:C1")
    book["Sheet"].merge_cells("B3:B4")
    assert row(saving.saved(book)) == {"class": "heavy", "dice": 3}


@pytest.mark.parametrize(
    "content",
    [
        "Class,Name,Dice\nHeavy,Club,9\n,Whip,3",
        "Name,Type,Dice\nWhip,Heavy,3",
        "## Heavy\n|Name|Dice|\n|-|-|\n|Whip|3|\n\n## Light\n|Name|Dice|\n|-|-|\n|Club|3|",
        "Armour,Soak,,Heavy Weapons,Dice\nFur,1,,Whip,3",
        saving.xlsx(Light=[WHIP[0], ["Club", 2]], Heavy=WHIP),
    ],
    ids=range(5),
)
def test_ways_to_give_a_class(content):
    assert row(content) == {"class": "heavy", "dice": 3}


def test_sections_give_flags_and_free_classes_and_unknown_ones_are_refused():
    content = "Simple Ranged Weapons,Damage\nDart Gun,1d4"
    assert row(content, "Dart Gun", game="hitpoints") == {"damage": "1d4", "ranged": True, "class": "simple"}
    assert "no class" in faults("Name,Dice\nHeavy Weapons\nClub,9\nExotic Weapons\nWhip,3")["A4"]


def test_a_plain_target_clears_the_second_unless_that_has_a_column():
    result = imported("Armor,Wounds On\nChainmail,7+", "armor")
    changes = [(each.field, each.old, each.new) for each in result.tables["armor"].changes]
    assert changes == [("wounds_on", 6, 7), ("wounds_on_pierce", 5, None)]
    for content in "Armor,Soak,Wounds On\nChainmail,4,", "Armor,Wounds On,Wounds On Pierce\nChainmail,7+,":
        assert imported(content, "armor").game.armor["Chainmail"].wounds_on_pierce == 5


def test_blanks_and_dashes_in_a_merge():
    result = imported("Name,Parry,Pierce\nSTAFF,,\nbaton club,-,\nSpear,,")
    weapons = result.game.weapons
    assert (weapons["Staff"].parry, weapons["Baton/Club"].parry, weapons["Spear"].pierce) == (1, 0, False)
    blanks = [each for each in result.warnings if "blank" in each]
    assert blanks == ['A blank cell left parry as it was for "Staff". A dash clears it.']


def test_unknown_columns_are_notes_until_mapped():
    content = "Name,Dice,Parrie,Page\nWhip,3,1,12"
    assert row(content) == {"dice": 3, "note": "Parrie: 1; Page: 12"}
    assert "columns={'Parrie': 'parry'}" in repr(imported(content))
    assert row(content, columns={"parrie": "parry", "Page": "ignore"}) == {"dice": 3, "parry": 1}
    assert 'mean "Page"' in faults(content, columns={"Pages 1": "cost"})[""]
    with pytest.raises(TiltyardError, match='mean "parry"'):
        imported(content, columns={"Parrie": "pary"})


@pytest.mark.parametrize(
    ("content", "game", "reason"),
    [
        ("Name,Dice,Damage\nWhip,3,4", "pool", "already gives dice"),
        ("Name,Damage,Weight (lb)\nWhip,1d6,4", "stagger", "in stones"),
        ("Name,FP,Range\nGun,3,3 yd\nBow,3,5 ft", "firepower", "one unit"),
        ("Name;Range\nGun;1.500", "wargame", "1500 or 1.5"),
        ("Name\tRange\nGun\t1.500\nBow\t2,5", "wargame", "1500 or 1.5"),
        ("Name,Hurts\nWhip,3", "pool", "columns="),
        ("Whip,3\nClub,4", "pool", "no row is a header"),
        ("Armor,Soak\nFur,3", "pool", "table of armor"),
        ("Name,Dice\n", "pool", "no rows"),
        ("", "pool", "empty"),
        (b"PK\x03\x04 torn", "pool", "damaged"),
    ],
)
def test_refusals(content, game, reason):
    with pytest.raises(TiltyardError, match=reason):
        imported(content, game=game)


@workbooks
def test_choosing_among_sheets(save):
    other = [WHIP[0], ["Whip", 4]]
    result = imported(save(Draft=other, Weapons=WHIP))
    assert (result.game.weapons["Whip"].dice, result.skipped) == (3, ['sheet "Draft"'])
    assert "sheets=" in faults(save(One=WHIP, Two=other))[""]
    assert row(save(One=WHIP, Two=other), sheets=["two"]) == {"dice": 4}


def test_fighters_name_their_gear_loosely():
    content = "Character,Skill,Weapon,Armour (torso),Head armor\nAnn,3,TWO HANDED,Chain + padded,leather"
    assert row(content, "Ann", "fighters", "stagger") == {
        "martial": 3,
        "weapon": "two-handed",
        "armor": {"torso": ["chain", "padded"], "head": "leather"},
    }


def test_replacing_keeps_only_the_rows_in_use():
    result = imported("Name,Dice\nWhip,3\nBow,6", replace=True)
    assert result.game.data["weapons"]["Bow"] == {"dice": 6}
    assert {"Whip", "Broadsword"} <= result.game.weapons.keys()
    assert "Mace" in result.tables["weapons"].removed
    assert any('"Broadsword"' in each and "hero" in each for each in result.warnings)


def bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", b" " * 41_000_000)
    return file.getvalue()


def far_off(make, put):
    put(book := make(Sheet=WHIP))
    return saving.saved(book)


@pytest.mark.parametrize(
    "make",
    [
        bomb,
        lambda: far_off(saving.xlsx_book, lambda book: book["Sheet"].cell(1_000_000, 16_000, "x")),
        lambda: far_off(saving.xls_book, lambda book: book.get_sheet(0).write(65_000, 255, "x")),
        lambda: saving.ods(Sheet=WHIP, last=("x", 10**9, 10**4)),
        lambda: saving.ods(Sheet=WHIP, last=("x" * 30_000, 1000, 100)),
        lambda: saving.xls(Sheet=[["x" * 30_000] * 20] * 20),
        lambda: "x" * 10_000_001,
        lambda: "Name,Dice\n" + "a,1\n" * 20_001,
        lambda: "Name,Dice" + ",x" * 200,
        lambda: "Name,Dice\n" + "".join(f"w{n},1\n" for n in range(2_001)),
    ],
)
def test_past_a_limit(make):
    with pytest.raises(LimitError, match="limit of"):
        imported(make())


WORDS = [
    "Name",
    "Damage",
    "Armor",
    "Weapon",
    "Soak",
    "Heavy Weapons",
    "5d",
    "6+/5+",
    "x",
    "-",
    *',,,;|"\t\n\n ',
]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=30).map("".join), st.booleans())
def test_any_text_gives_a_game_or_our_own_error(text, headed):
    with suppress(TiltyardError):
        assert imported("Name,Damage,Notes\n" * headed + text, "all").game.to_toml()


def test_replacing_drops_a_goal_that_only_compares_two_rows():
    goal = {"name": "Heavier", "table": "weapons", "rows": "Mace", "no_worse_than": "Staff"}
    result = imported("Name,Dice\nWhip,3", game=tiltyard.load("pool").set({"goals": [goal]}), replace=True)
    assert not {"Mace", "Staff"} & result.game.weapons.keys()
    assert not result.game.goals
    assert 'the goal "Heavier" is dropped' in saving.said(result)
