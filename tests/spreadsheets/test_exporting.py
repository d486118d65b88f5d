import io
import tomllib

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from spreadsheets import saving

import tiltyard
from tiltyard import names
from tiltyard.cli import main
from tiltyard.games import starters
from tiltyard.games.game import with_data
from tiltyard.spreadsheets.workbook import workbook

STOCK = ["stagger", "bruise", "pool", "firepower", "hitpoints", "wargame"]
HOSTILE = ["=1+1", "<script>", "[bold]", "  lead", "007", "1/3", "-", "#REF!", '"q"', "a, b + c: d", "name"]
HOSTILE += ["Heavy Weapons", "Total", "_x0041_", "<r>x</r>", "a\nb", "'=x", "{=1}", "http://x", "none", "3"]
HOSTILE += ["e\u0301", "x  y", "\x00\U000e0001z"]


def edited(game, edit):
    book = openpyxl.load_workbook(io.BytesIO(workbook(tiltyard.load(game))))
    edit(book)
    return saving.saved(book)


@pytest.mark.parametrize("system", STOCK)
def test_a_stock_game_comes_back_to_the_letter(system, tmp_path):
    book, back = str(tmp_path / "game.xlsx"), tmp_path / "back.toml"
    assert main(["export", system, "-o", book]) == 0
    assert main(["import", system, "all", book, "-o", str(back)]) == 0
    assert back.read_text(encoding="utf-8") == tiltyard.load(system).to_toml()
    assert main(["export", system, "-o", book]) == 2


@pytest.mark.parametrize("system", STOCK)
def test_the_visible_sheets_hold_the_whole_game(system):
    game = tiltyard.load(system)
    game = game.set({("options", key): value for key, value in game.to_json()["options"].items()})
    blank = with_data(game, {"format": 1, "system": system})
    content = edited(game, lambda book: book.remove(book["Game file"]))
    assert saving.imported(content, "all", blank).game.to_json() == game.to_json()


TEXTS = st.sampled_from(HOSTILE) | st.text(max_size=8)
ROWS = st.fixed_dictionaries(
    {"damage": st.sampled_from(["1D6", 3, "1d8/1d10", "4-1", "2d6 + 1"])},
    optional={
        "note": TEXTS,
        "cost": st.floats(allow_nan=False, allow_infinity=False),
        "weight": st.sampled_from([0, 0.125, 0.333333333333, "1/3", "1 1/2", 1.5]),
        "bands": st.sampled_from([{}, {"25": "1d3"}, {"1": 2}]),
        "ranged": st.booleans(),
    },
)
TABLES = st.lists(
    st.tuples(TEXTS.filter(str.strip), ROWS), max_size=5, unique_by=lambda row: names.key(row[0])
)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(TABLES)
@example([(name, {"damage": "1d6", "note": name}) for name in HOSTILE])
def test_export_then_import_is_the_identity(rows):
    worn = [lambda name: name, lambda name: [name], lambda name: {"head": name}]
    fighters = {name: {"weapon": name, "armor": worn[n % 3](name)} for n, (name, _) in enumerate(rows)}
    tables = {"weapons": dict(rows), "armor": {name: {} for name, _ in rows}, "fighters": fighters}
    game = with_data(tiltyard.load("stagger"), {"format": 1, "system": "stagger", **tables})
    back = saving.imported(workbook(game), "all", "stagger").game
    assert back.data == game.data == tomllib.loads(back.to_toml())


def test_text_is_never_a_formula_or_a_link():
    game = tiltyard.load("pool").set({("weapons", name): {"note": name} for name in HOSTILE})
    sheet = openpyxl.load_workbook(io.BytesIO(workbook(game)))["Weapons"]
    cells = [cell for row in sheet for cell in row]
    assert "=1+1" in [cell.value for cell in cells]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]


def option_cell(book, name):
    return next(row[1] for row in book["Options"] if row[0].value == name)


def test_edits_in_the_workbook_are_read():
    def edit(book):
        book["Weapons"]["C4"] = "9d"
        book["Weapons"].delete_rows(5)
        option_cell(book, "soak_from").value = "Dice"

    result = saving.imported(edited("pool", edit), "all")
    changes = {"weapons.shortsword.dice": 9, "weapons.sabre": None, "options.soak_from": "dice"}
    assert result.game.to_toml() == tiltyard.load("pool").set(changes).to_toml()
    assert (result.settings, result.tables["weapons"].removed) == (["options.soak_from"], ["Sabre"])


@pytest.mark.parametrize(
    ("sheet", "cell", "value", "reason"),
    [
        ("Game", "B1", 4, "format 4 is from a newer Tiltyard"),
        ("Game", "B2", "stagger", 'a game of "stagger"'),
        ("Options", "B2", -51, "-50 or more"),
        ("Options", "A2", "soak_form", 'mean "soak_from"'),
    ],
)
def test_faults_beside_the_tables(sheet, cell, value, reason):
    content = edited("pool", lambda book: book[sheet].__setitem__(cell, value))
    assert reason in saving.faults(content, "all")[cell]


@pytest.mark.parametrize("starter", starters.names())
def test_written_rules_come_back_to_the_letter(starter):
    game = tiltyard.load(starter)
    for into in game, "pool":
        assert saving.imported(workbook(game), "all", into).game.to_toml() == game.to_toml()
    visible = edited(game, lambda book: book.remove(book["Game file"]))
    assert saving.imported(visible, "all", "pool").game.data == game.data


def test_a_column_that_is_declared_in_the_workbook():
    def edit(book):
        at = next(cell.row for cell in book["Rules"]["A"] if cell.value == "weapon:") + 1
        book["Rules"].insert_rows(at)
        book["Rules"].cell(at, 1, "    reach = 0")
        book["Weapons"]["K1"], book["Weapons"]["K2"] = "reach", 2

    content = edited("d20", edit)
    result = saving.imported(content, "all", "d20")
    assert (result.game.data["weapons"]["dagger"]["reach"], result.settings[0]) == (2, "rules")
    assert "other rules" in saving.faults(content, "all", "d20", where="dagger")[""]
    assert saving.imported(content, "weapons", "d20").game.weapons["dagger"].note == "reach: 2"


def test_only_written_rules_need_the_second_format():
    books = (openpyxl.load_workbook(io.BytesIO(workbook(tiltyard.load(each)))) for each in ("pool", "d20"))
    assert [book["Game"]["B1"].value for book in books] == [1, 2]
