"""Tables that only written rules have: further gear, parts, lists, keywords, and the grids in the rules."""

import io

import openpyxl
import pytest
from spreadsheets import saving
from spreadsheets.saving import faults, figures, imported, said

import tiltyard
from tiltyard.games.game import from_text
from tiltyard.games.grids import cell_at
from tiltyard.games.template import emptied
from tiltyard.spreadsheets.workbook import workbook

TEXT = """format = 3
rules = '''
gear spell:
    damage = 1d2
    mana = 0

fighter:
    level = 1
    attack = level + 1
    points = 2 for each of "head", "body", "left leg"
    spells = list of spell

weapon:
    damage = 1d3
    traits = keywords

armor:
    soak = 1 for each of "head", "body", "left leg"

table location:
    roll      | part       | extra
    1 to 2    | "left leg" |
    3 to 5    | "body"     |        # most blows
    6 or more | "head"     | +1

table edge:
    kind    | bonus
    "edged" | 1d2
    else    |

deck luck:
    cards | bonus | reshuffle
    2     | 0     |
    1     | -1    | yes

tracks:
    left = points for each of "head", "body", "left leg"
    pile = luck

health sum(left)
out when left["body"] = 0

turn:
    spot = location(1d6)
    card = draw(my.pile)
    if card.reshuffle:
        shuffle(my.pile)
    cut = edge("edged")
    harm = roll(my.weapon.damage) + spot.extra + card.bonus + roll(cut.bonus) + my.attack
    for each known in my.spells:
        harm += roll(known.damage) - known.mana
    if not my.weapon has "rending":
        harm -= foe.armor.soak[spot.part]
    foe.left[spot.part] -= max(harm, 0)
'''

[spell]
spark = {}
bolt = { damage = "1d6", mana = 2 }

[weapons]
sword = { damage = "1d4", traits = "Rending" }
"=club" = { like = "sword", traits = "", note = "-1 in rain" }

[armor]
cuirass = { soak = { body = 2 } }
hide = { soak = 0 }

[fighters]
evoker = { spells = ["bolt", "spark", "bolt"], weapon = "sword", armor = "hide", points = { body = 9 } }
novice = { like = "evoker", spells = "spark", attack = 0 }
"""
GAME = from_text(TEXT, "game.toml")


def edited(**cells):
    book = openpyxl.load_workbook(io.BytesIO(workbook(GAME)))
    for place, value in cells.items():
        sheet, cell = place.split("_")
        book[sheet][cell] = value
    return saving.saved(book)


def test_a_workbook_brings_the_whole_game_back():
    for start in GAME, tiltyard.load("d20"):
        assert imported(workbook(GAME), "all", start).game.to_toml() == TEXT


@pytest.mark.parametrize("table", ["spell", "weapons", "armor", "fighters", "location", "edge", "luck"])
def test_each_table_comes_back_from_csv(table, tmp_path):
    tiltyard.export(GAME, tmp_path / "table.csv", table=table)
    assert "\n=" not in (tmp_path / "table.csv").read_text("utf-8")
    start = GAME.set({"location.6.extra": 3, "edge.edged.bonus": 4, "luck.1.bonus": 2})
    if table in GAME.data:
        start = GAME.set({(table, name): {} for name in GAME.data[table]})
    back = tiltyard.import_sheet(start, table, tmp_path / "table.csv").game
    changed = {"location": "location.6.extra", "edge": "edge.edged.bonus", "luck": "luck.1.bonus"}.get(table)
    if changed:
        assert cell_at(back.system, changed.split(".")) == cell_at(GAME.system, changed.split("."))
    else:
        assert back.data[table] == GAME.data[table]
    assert tiltyard.import_sheet(GAME, table, tmp_path / "table.csv").game.to_toml() == TEXT


def test_edits_on_every_kind_of_sheet():
    game = imported(edited(Spell_C3=1, Location_C2=-1, Luck_A2=5, Armor_B3="head: 3"), "all", GAME).game
    expected = GAME.set(
        {"spell.bolt.mana": 1, "location.1.extra": -1, "luck.1.cards": 5, "armor.hide.soak": {"head": 3}}
    )
    assert game.data["spell"] == expected.data["spell"]
    assert (
        tiltyard.attack(game, "novice", "evoker").lost == tiltyard.attack(expected, "novice", "evoker").lost
    )
    assert '"body"     |        # most blows' in game.data["rules"]


def test_a_grid_may_be_edited_on_the_sheet_of_rules_but_not_on_both():
    row = f"Rules_A{GAME.data['rules'].splitlines().index('    2     | 0     |') + 1}"
    assert "7 | 0 |" in imported(edited(**{row: "    7 | 0 |"}), "all", GAME).game.data["rules"]
    assert "changed both here and" in faults(edited(**{row: "    7 | 0 |", "Luck_A2": 5}), "all", GAME)[""]


def test_a_further_table_of_gear():
    result = imported("Spells\n\nSpell,Dmg,Mana,School\nFrost,1d4,1,ice", "spells", GAME)
    assert figures(result) == {"Frost": {"damage": "1d4", "mana": 1}}
    assert result.tables["spell"].in_play[0].mean_lost > 0


@pytest.mark.parametrize(
    "content", ['Name,Spells\nAnn,"2 x Bolt, spark"', "Name,Spell 1,Spell 2,Spell 3\nAnn,bolt,bolt,Spark"]
)
def test_a_list_of_rows(content):
    assert figures(imported(content, "fighters", GAME)) == {"Ann": {"spells": ["bolt", "bolt", "spark"]}}


def test_fighters_may_come_before_their_spells_and_keep_them_from_being_dropped():
    game = imported('Name,Spells\nAnn,"Frost, Gale"', "fighters", emptied(GAME)).game
    game = imported("Name,Damage\nFrost,1d4\nGale,2", "spell", game).game
    assert game.data["fighters"]["Ann"] == {"spells": ["Frost", "Gale"]}
    assert list(imported("Name,Mana\nZap,1", "spell", game, replace=True).game.data["spell"]) == [
        "Zap",
        "Frost",
        "Gale",
    ]


@pytest.mark.parametrize(
    ("content", "soak"),
    {
        "Armor,Soak\nJack,3": 3,
        "Armor,Soak\nJack,head: 0; body: 3": {"head": 0, "body": 3},
        "Armor,Head,Body,Left Leg\nJack,-,+3,0": {"head": 0, "body": 3, "left leg": 0},
        "Armor,Soak (left leg),Head soak\nJack,2,": {"left leg": 2},
        "Armor,Head\nhide,3": {"head": 3, "body": 0, "left leg": 0},
        "Armor,Head\ncuirass,3": {"head": 3, "body": 2},
    }.items(),
)
def test_a_column_by_part(content, soak):
    assert list(figures(imported(content, "armor", GAME)).values()) == [{"soak": soak}]


def test_keywords_go_to_the_rules_own_column_and_unknown_ones_are_named():
    result = imported('Weapon,Damage,Special Rules\nClaw,1d4,"Rending, Lethal 5+"', game=GAME)
    assert figures(result)["Claw"]["traits"] == "Rending, Lethal 5+"
    assert 'never mention the keyword "Lethal"' in said(result)


def test_a_row_that_is_like_another():
    result = imported(
        "Name,Like,Level\nAdept,evoker,3\nnovice,evoker,1", "fighters", GAME.set({"fighters.evoker.level": 2})
    )
    adept, novice = (result.game.fighters[name] for name in ("Adept", "novice"))
    assert (adept.attack, len(adept.spells), novice.level) == (4, 3, 1)


def test_a_lookup_table_as_a_rulebook_prints_it():
    content = "Hit locations\nd6,Part,Extra,Flavor\n\u22641,Left leg,-,Ow\n2\u20134,Body,,\n5+,Head,+2,"
    result = imported(content, "location", GAME)
    grid = ['1 or less | "Left leg" |', '2 to 4    | "Body"     |', '5 or more | "Head"     | 2']
    assert "\n    ".join(grid) in result.game.data["rules"]
    assert said(result) == 'Not used: the column "Flavor", which location lacks.'
    assert "3 rows of location (3 added, 3 removed)" in repr(result)


def test_a_lookup_table_keeps_the_columns_that_the_sheet_lacks():
    result = imported("Roll,Extra\n01-02,4\n3-5,\n6+,5", "location", GAME)
    assert '6 or more | "head"     | 5' in result.game.data["rules"]
    assert "The sheet lacks part" in said(result)


def test_a_gap_among_the_keys_is_pointed_out():
    assert "no row is for 3" in said(imported("Roll,Part\n1-2,head\n4+,body", "location", GAME))


def test_a_grid_takes_no_filter():
    with pytest.raises(tiltyard.TiltyardError, match="read whole"):
        imported("Roll,Part\n1-2,head\n3+,body", "location", GAME, where="head")


def test_faults_in_a_grid_are_placed():
    found = faults("Roll,Part,Extra\n02-Jan,head,\nlow,body,(1)", "location", GAME)
    assert (list(found), "date" in found["A2"]) == (["A2", "A3", "C3"], True)


def test_a_deck_with_one_row_for_each_card():
    content = "Card,Bonus,Reshuffle\n1,+1,\n2,0,\n3,-2,x"
    assert "number the rows, or count them" in faults(content, "luck", GAME)["A1"]
    rules = imported(content, "luck", GAME, columns={"Card": "ignore"}).game.data["rules"]
    assert "1     | 0     |\n    1     | -2    | yes" in rules


def test_a_designers_workbook_with_a_sheet_for_each():
    book = saving.xlsx(
        Spells=[["Name", "Damage"], ["Zap", "1d8"]], Locations=[["Roll", "Part"], ["else", "body"]]
    )
    assert {table: read.added for table, read in imported(book, "all", GAME).tables.items()} == {
        "spell": ["Zap"],
        "location": ["else"],
    }
