"""Long tables: picking rows, passing over bad ones, and reporting each cause once."""

import pytest
from spreadsheets.saving import empty, faults, figures, imported, said

import tiltyard
from tiltyard.cli import main

BESTIARY = """Name,Type,CR,HP
Fen rat,beast,1/8,3
Bog imp,Fiend,1/2,7
Grave imp,undead,2,"1,200"
Crag wyrm,dragon,10,120"""


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"where": "type=fiend|BEAST"}, ["Fen rat", "Bog imp"]),
        ({"where": ["CR<=0.5", "Name!~rat"]}, ["Bog imp"]),
        ({"where": "C>2"}, ["Crag wyrm"]),
        ({"where": "CR=1/8"}, ["Fen rat"]),
        ({"where": "hit_points < 10"}, ["Fen rat", "Bog imp"]),
        ({"where": "wyrm|rat"}, ["Fen rat", "Crag wyrm"]),
        ({"rows": "2-3,5"}, ["Fen rat", "Bog imp", "Crag wyrm"]),
        ({"rows": [3, 5], "where": "Type!=dragon"}, ["Bog imp"]),
    ],
)
def test_a_filter_also_passes_over_the_faults_of_other_rows(settings, expected):
    result = imported(BESTIARY, "fighters", "hitpoints", **settings)
    assert result.tables["fighters"].added == expected
    assert result.skipped == [f"{4 - len(expected)} of the 4 rows of fighters, as asked"]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"where": "Tpye=beast"}, 'mean "Type"'),
        ({"where": "CR<low"}, "needs a number"),
        ({"where": "kraken"}, "none of its rows"),
        ({"rows": "first"}, "by their numbers"),
    ],
)
def test_a_filter_that_does_not_serve(settings, reason):
    with pytest.raises(tiltyard.TiltyardError, match=reason):
        imported(BESTIARY, "fighters", "hitpoints", **settings)


@pytest.mark.slow
def test_forty_of_ten_thousand(tmp_path, capsys):
    lines = (f"Beast {n},{n % 250},{n % 90 + 1},12,{'Old. ' * 50}" for n in range(10_000))
    sheet, output = tmp_path / "beasts.csv", tmp_path / "game.toml"
    sheet.write_text("\n".join(["Name,Book,HP,AC,Lore", *lines]))
    command = ["import", "hitpoints", "fighters", str(sheet), "-o", str(output)]
    assert main(command) == 2
    assert "--where" in capsys.readouterr().err
    assert main([*command, "--where", "Book=7"]) == 0
    assert [name for name in tiltyard.load(output).fighters if " " in name] == [
        f"Beast {n}" for n in range(7, 10_000, 250)
    ]


def test_one_cause_is_reported_once_with_its_rows():
    content = "Name,Damage\nAwl,1d4\n" + "".join(f"w{n},1d{n + 2}/1d8\n" for n in range(1_500)) + "Net,\n"
    with pytest.raises(tiltyard.SheetError) as caught:
        imported(content, game="hitpoints")
    two_values, blank, advice = str(caught.value).split("\n")
    assert two_values.endswith("The same goes for 1,499 more rows: 4-1502.")
    assert ("(Net)" in blank, "skip_bad_rows" in advice, len(caught.value.faults)) == (True, True, 1_501)


def test_a_bad_row_is_skipped_whatever_is_wrong_and_its_old_self_stays():
    content = "Name,Dice\nWhip,3\nMace,500\n,4\nFlail\nBow,x"
    result = imported(content, skip_bad_rows=True, replace=True)
    assert (list(figures(result)), len(result.skipped)) == (["Whip"], 4)
    assert result.game.weapons["Mace"].dice == 7
    assert list(faults("Name,Dice\nMace,500", skip_bad_rows=True)) == ["B2"]


@pytest.mark.slow
def test_descriptions_are_cut_short_before_they_overfill_the_game():
    result = imported("Name,Dice,Note\n" + "".join(f"w{n},1,{'x' * 20_000}\n" for n in range(60)))
    assert len(result.game.to_toml()) < 600_000
    assert "cut short" in said(result)


def test_repeated_names_come_in_the_same_way_twice():
    content = "Name,Dice\nWhip,3\nWhip (2),9\nWHIP,4\nwhip,3\nWhip,4\nWhip,5"
    result = imported(content, game=empty("pool"))
    expected = {"Whip": 3, "Whip (2)": 9, "Whip (3)": 4, "Whip (4)": 5}
    assert {name: row["dice"] for name, row in figures(result).items()} == expected
    assert imported(content, game=result.game).game.data == result.game.data


def test_a_second_table_adds_fields_to_the_same_rows():
    result = imported("Name,Dice\nWhip,3\n\nName,Parry\nWhip,1", game=empty("pool"))
    assert figures(result) == {"Whip": {"dice": 3, "parry": 1}}


@pytest.mark.parametrize(
    "second",
    [
        "\nTime to dress\nKind,On,Off\nSoft,2,1",
        "\nArmor,Don,Doff\nSoft,a minute,a moment",
        "\nArmor Type,Cost,Weight\nLarge,x2,x2",
        "\nd6,Mishap\n-,-\n1,It falls off",
    ],
)
def test_a_second_table_of_something_else_is_left_out(second):
    result = imported(f"Armor,Cost,AC\nJack,4,1\n{second}".replace(",", "|"), "armor", empty("hitpoints"))
    assert result.game.data["armor"] == {"Jack": {"cost": 4, "defense": 1}}
    assert "another table" in result.skipped[0]


def test_fighters_may_come_before_their_gear():
    result = imported("Name,HP,Weapon,Armor,Home\nAnn,9,Bill hook,Jack,Fen", "fighters", empty("hitpoints"))
    assert "not in the game yet" in said(result)
    game = imported("Name,Damage\nBill Hook,1d10", game=result.game).game
    assert game.fighters["Ann"].weapon.damage.text == "1d10"
    game = imported("Name,AC\nJack,2", "armor", game).game
    expected = {"hit_points": 9, "weapon": "Bill Hook", "armor": "Jack", "note": "Home: Fen"}
    assert game.data["fighters"]["Ann"] == expected
