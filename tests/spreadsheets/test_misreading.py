"""Sheets that could be misread without a word: each is read rightly, pointed out or refused."""

import re

import pytest
from spreadsheets import saving
from spreadsheets.saving import faults, imported

import tiltyard
from tiltyard import LimitError, TiltyardError, dice
from tiltyard.spreadsheets.columns.matching import SAMPLE


def warnings(content, table="weapons", game="pool"):
    return "\n".join(imported(content, table, game).warnings)


@pytest.mark.parametrize(
    ("title", "note"),
    [
        ("Heavy Weapons,-", ""),
        ("Heavy Weapons,---,---,n/a", ""),
        ("Heavy Weapons,,FALSE", ""),
        ("Heavy Weapons,Heavy Weapons,Heavy Weapons,Heavy Weapons", ""),
        ("Heavy,Heavy,Heavy", ""),
        ("Heavy Weapons,,,Slow to draw", "Slow to draw"),
        ("Heavy Weapons,-1 to Dodge", "-1 to Dodge"),
        ("Heavy Weapons (two-handed)", "two-handed"),
        ("Heavy Weapons (need both hands free),-", "need both hands free"),
        ("Heavy Weapons: slow", "slow"),
    ],
)
@pytest.mark.parametrize(
    "layout", ["{0}\nLight Weapons\nPin,1d\n{1}\n{2}", "{0}\n{1}\n{2}", "{1}\n{0}\n{2}"], ids=range(3)
)
def test_a_section_with_something_beside_its_title(layout, title, note):
    result = imported(layout.format("Weapon,Damage,Pierce,Notes", title, "Maul,9d\nLight Weapons\nAwl,2d"))
    weapons = result.game.weapons
    assert set(result.tables["weapons"].added) - {"Pin"} == {"Maul", "Awl"}
    assert (weapons["Maul"].class_, weapons["Maul"].note, weapons["Awl"].note) == ("heavy", note, "")


@pytest.mark.parametrize(
    "content",
    [
        "Armor,Soak,Wounds On,Notes\nMedium Armor,,,lose ties\nFur,3,6+,",
        "Armor,Soak,Wounds On\nMedium Armor (lose ties),,\nFur,3,6+",
        "Medium Armor (lose ties),Soak\nFur,3",
        "Armor,Soak\nMedium Armor\nFur,3\nMedium Armor: lose ties",
    ],
)
def test_a_remark_on_a_section_of_armor(content):
    fur = imported(content, "armor").game.armor["Fur"]
    assert (fur.class_, fur.soak, fur.note) == ("medium", 3, "lose ties")


def test_rows_that_only_look_like_titles():
    content = "Armor,Soak,Notes\nNo Armor,-,Brr\nLight Armor,1,\nFur (heavy),2,"
    assert imported(content, "armor").tables["armor"].added == ["No Armor", "Light Armor", "Fur (heavy)"]
    assert '"Light Armor" in row 3 has figures' in warnings(content, "armor")
    assert "two values" in faults("Weapon,Damage\nHeavy Weapons,9d/10d")["B2"]
    assert imported("Name,Weapon\nMace,Mace", "fighters").tables["fighters"].added == ["Mace"]


def test_a_new_row_without_its_main_figure():
    said = warnings("Weapon,Damge,Class\nWhip,5d,light")
    assert "columns={'Damge': 'dice'}" in said
    assert 'Nothing gives the dice of "Whip", so it has 0.' in said
    assert 'dice of "Net"' in warnings("Weapon,Damage,Notes\nNet,,Entangles")
    assert 'soak of "Fur"' in warnings("Armor,Soak,Wounds On\nFur,,6+", "armor")
    assert not warnings("Weapon,Damage,Class\nNet,-,light")
    assert not warnings("Armor,Joules\nFur,30", "armor", "bruise")
    assert "{'Damge': 'dice'}" in faults("Weapon,Damge\nWhip,5d")["1"]
    assert "{'Damge': 'damage'}" in faults("Weapon,Damge,Kind\nWhip,1d6,slash", game="bruise")["2"]


@pytest.mark.parametrize(
    ("word", "kind"),
    {
        "blunt": "bludgeon",
        "Crushing": "bludgeon",
        "cutting": "slash",
        "edged": "slash",
        "stab": "pierce",
    }.items(),
)
def test_other_words_for_a_kind(word, kind):
    for content in f"Weapon,Damage\nKnout,1d6 {word}", f"Weapon,Damage,Type\nKnout,1d6,{word}":
        assert imported(content, game="bruise").game.data["weapons"]["Knout"] == {
            "damage": "1d6",
            "kind": kind,
        }


def test_a_word_that_may_have_been_a_kind():
    assert "write pierce, slash or bludgeon" in warnings("Weapon,Damage\nKnout,1d6 whippy", game="bruise")
    assert 'add a column "Kind"' in warnings("Weapon,Damage,Notes\nKnout,1d6,Blunt", game="bruise")
    assert not warnings("Weapon,Damage,Kind\nKnout,1d6 fire,slash", game="bruise")
    assert not warnings("Weapon,Damage\nKnout,1d6 fire", game="stagger")


def test_a_remark_that_could_be_a_name():
    for name in "Holy Water Sprinkler of Doom", "+1 Longsword":
        assert f'row 3: "{name}" has no figures' in warnings(f"Weapon,Damage\nMace,7d\n{name},")
    for remark in "Effectiveness is reduced against pierce", "-1 to Athletic activities":
        result = imported(f"Armor,Soak\nClothes,0\n{remark},", "armor")
        assert result.game.armor["Clothes"].note == remark
        assert "no figures" not in str(result.warnings)


@pytest.mark.parametrize(
    ("new", "old"),
    {"Saber": "Sabre", "Maces": "Mace", "Knife": "Dagger/Knife", "Dagger, Thrown": "Thrown Dagger"}.items(),
)
def test_a_new_name_near_an_old_one(new, old):
    content = f'Weapon,Damage,Class\n"{new}",5d,light'
    hint = f'beside .*"{old}"'
    assert re.search(hint, warnings(content))
    assert not re.search(hint, warnings(f"{content}\n{old},5d,light"))


@pytest.mark.parametrize(
    "note",
    ["Wounds On -1", "Loses Parry Ties", "+1 to Parry tests", "-1 to Attack and Parry tests, Wounds On -1"],
)
def test_dice_and_a_note_in_one_cell(note):
    for cell in f"5d {note}", f"5d10 ({note})", f"5d, {note}":
        result = imported(f"Weapon\tDamage\nWhip\t{cell}")
        assert result.game.data["weapons"]["Whip"] == {"dice": 5, "note": note}
        assert "Not used" in str(result.warnings)


def test_a_bonus_to_something_else_is_not_added_to_the_dice():
    game = imported("Weapon,Damage\nWhip,1d8+2 +1 to Parry tests", game="stagger").game
    assert game.data["weapons"]["Whip"] == {"damage": "1d8+2", "note": "+1 to Parry tests"}


TAILS = [
    "/11d",
    " or 6d",
    " or six",
    " +1 to damage",
    " +1 vs armor",
    " plus Strength",
    " thrown 4d",
    "+1 to hit",
]


@pytest.mark.parametrize(
    ("game", "cell"),
    [
        *(
            ("pool", f"5d{tail}")
            for tail in [*TAILS, "+1", " +1", " charging +1", " + Str", " Str", "6 Slow", " (6)"]
        ),
        *(("stagger", f"1d8{tail}") for tail in TAILS if "vs" not in tail),
    ],
)
def test_what_could_change_the_dice_is_no_note(game, cell):
    assert list(faults(f"Weapon,Damage\nWhip,{cell}", game=game)) == ["B2"]


def test_messages_name_the_real_fault(tmp_path):
    assert imported("Name,Martial Arts\nBob,3", "fighters", "stagger").game.fighters["Bob"].martial == 3
    assert "no column of names" in faults("Damage,Weight,Ranged\n1d6,1,no", game="stagger")[""]
    assert '"A" and "B", so they are light.' in warnings("Weapon,Damage\nA,1d\nB,2d")
    (path := tmp_path / "big.csv").write_bytes(b"x" * 10_000_001)
    with pytest.raises(LimitError, match="10 MB"):
        tiltyard.import_sheet("pool", "weapons", path)


@pytest.mark.slow
def test_long_dice_are_parsed_once_and_only_sampled_past_the_limit():
    formula = "+".join(f"d{sides}" for sides in range(2, 152))
    imported("Weapon,Damage\nWhip,1d6", game="stagger")
    before = dice.parse.cache_info().misses
    imported(f"Weapon,Damage\nWhip,{formula}", game="stagger")
    assert dice.parse.cache_info().misses == before + 2  # as typed, and as the preview rolls it
    with pytest.raises(LimitError, match="1 MB"):
        imported("Weapon,Damage\n" + "".join(f"w{n},{formula}+{n}\n" for n in range(1_600)), game="stagger")
    assert dice.parse.cache_info().misses <= before + 2 + SAMPLE


@pytest.mark.parametrize("save", [saving.xlsx, saving.ods])
def test_an_oversized_sheet_that_is_not_asked_for(save):
    content = save(Log=[["x"] * 201], Gear=[["Name", "Damage"], ["Whip", 3]])
    result = imported(content, sheets=["gear"])
    assert (result.game.weapons["Whip"].dice, result.skipped) == (3, ['sheet "Log"'])
    for sheets in [], ["Log"]:
        with pytest.raises(LimitError, match='sheet "Log"'):
            imported(content, sheets=sheets)
    with pytest.raises(TiltyardError, match='mean "Gear"'):
        imported(content, sheets=["Gears"])


@pytest.mark.parametrize(("heading", "is_pointed_out"), [("CR", True), ("Name", False)])
def test_figures_that_are_taken_for_names_are_pointed_out(heading, is_pointed_out):
    sheet = f"HP,AC,Damage,{heading}\n7,15,1d6,0.25\n59,11,2d8,2"
    result = tiltyard.import_sheet("hitpoints", "fighters", "pasted", content=sheet)
    assert any("holds only figures" in each for each in result.warnings) == is_pointed_out
