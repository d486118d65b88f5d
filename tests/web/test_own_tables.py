"""Starting a game of one's own on the page, and importing its tables through the preview."""

import base64
import tomllib

import pytest
from driving import DROP, answered, cell, from_file_menu, new_game, press, view
from playwright.sync_api import expect

WEAPONS = """Weapon,Cost,Damage,Properties
Simple Melee Weapons
Cudgel,3 sp,1d4 bludgeoning,Light
Bill hook,"1,200 gp",1d10 slashing,
Simple Ranged Weapons
Horn bow,25 gp,1d8 piercing,Ammunition (range 80/320)
"""
ARMOR = "Armor\tArmor Class (AC)\tWeight\nQuilted coat\t12 + Agility\t7 lb.\nIron harness\t17\t55 lb.\n"
FIGHTERS = (
    """[{"name": "Reeve", "hit_points": "22 (4d8+4)", "attack": 4, "defense": 10, "weapon": "Bill hook"}]"""
)
BESTIARY = "Зверь;Kind;Life;Bite\n" + "".join(f"Тварь {n};{n % 7};{n + 1};1d6\n" for n in range(3_000))


def choose_file(page, button, name, content):
    with page.expect_file_chooser() as chooser:
        button()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})
    return page.get_by_role("dialog")


def finish(page, dialog, headline):
    expect(dialog.locator(".headline")).to_contain_text(headline)
    assert page.locator(".error:not(:empty), .notice").all_inner_texts() == []
    dialog.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#toast")).to_contain_text(headline)


def test_a_newcomer_gets_a_heat_map_of_only_their_own_tables(page, stock):
    page.goto(stock.address)
    new_game(page, "Marches", "hit points, as in d20")
    steps = page.get_by_role("region", name="Next steps")
    for name in "Duel", "Battle", "Verdicts", "Play it out", "Each against each":
        view(page, name)
        expect(steps).to_contain_text("Fill in your game")

    dialog = choose_file(page, lambda: press(page, "Import weapons…"), "weapons.csv", WEAPONS.encode())
    expect(dialog.get_by_role("row", name="Horn bow")).to_contain_text("ranged")
    finish(page, dialog, "3 weapons")
    press(page, "Paste armor")
    dialog.get_by_label("Pasted table").fill(ARMOR)
    expect(dialog.get_by_role("button", name="Read as defense", exact=True)).to_be_visible()
    expect(
        dialog.get_by_role("row", name="Iron harness").get_by_role("cell", name="7", exact=True)
    ).to_be_visible()
    finish(page, dialog, "2 armors")
    choose_file(page, lambda: press(page, "Import fighters…"), "folk.json", FIGHTERS.encode())
    finish(page, dialog, "1 fighter")

    answered(page)
    expect(steps).to_be_hidden()
    heat = page.locator("#answers table").first
    assert heat.locator("tbody th").all_inner_texts() == ["Cudgel", "Bill hook", "Horn bow"]
    assert heat.locator("thead th").all_inner_texts() == ["Quilted coat", "Iron harness"]
    # Reeve hits 10 + 7 on 13 or more with +4. One roll in 20 doubles the dice: (8 + 1) / 20 of 5.5.
    expect(heat.get_by_role("row", name="Bill hook").get_by_role("cell").last).to_have_text("2.48")
    assert page.locator(".error:not(:empty), .notice").all_inner_texts() == []


@pytest.mark.slow
def test_a_catalog_is_mapped_filtered_and_ticked(page, opened):
    def choose():
        from_file_menu(page, "Import a spreadsheet…")

    dialog = choose_file(page, choose, "beasts.csv", BESTIARY.encode("cp1251"))
    dialog.get_by_label("Into").select_option("fighters")
    dialog.get_by_label("Encoding").select_option("cp1251")
    dialog.get_by_label("Read Life as").select_option("hit_points")
    expect(dialog.locator(".error")).to_contain_text("Filter them down")
    dialog.get_by_label("Read Bite as").select_option("damage")
    expect(dialog.get_by_label("Read Bite as")).to_have_value("damage")
    dialog.get_by_label("Filter").fill("Kind=3; Life<30")
    expect(dialog).to_contain_text("4 of 3,000 ticked")
    dialog.get_by_label("Import row 12, Тварь 10").uncheck()
    expect(dialog).to_contain_text("3 added")
    dialog.get_by_label("Import all fighters").check()
    expect(dialog).to_contain_text("4 added")
    dialog.get_by_label("Import all fighters").uncheck()
    for number in 3, 2999:
        dialog.get_by_label("Filter").fill(f"A=Тварь {number}")
        expect(dialog.locator("tbody tr")).to_have_count(1)
        dialog.get_by_label(f"Import row {number + 2}, Тварь {number}").check()
    finish(page, dialog, "2 fighters")
    press(page, "Fighters")
    expect(cell(page, "Тварь 2999: hit points")).to_have_value("3000")

    choose_file(page, choose, "beasts.csv", BESTIARY.encode("cp1251"))
    expect(dialog.get_by_label("Read Life as")).to_have_value("hit_points")
    box = dialog.get_by_label("Import row 201, Тварь 199")
    box.uncheck()
    expect(dialog).to_contain_text("2,999 of 3,000 ticked")
    expect(box).to_be_in_viewport()


def test_a_table_without_a_header_and_with_a_bad_row(page, opened):
    page.locator("[data-part=weapons]").evaluate(DROP, ["more.csv", "Flail,2d4\nNet,special\nPike,1d10\n"])
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Read column B as").select_option("damage")
    expect(dialog.locator("td.fault", has_text="special")).to_be_visible()
    expect(dialog.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    dialog.get_by_label("Leave out rows with faults").check()
    expect(dialog).to_contain_text("2 added")
    dialog.get_by_label("Header").select_option("1")
    dialog.get_by_label("Read 2d4 as").select_option("damage")
    finish(page, dialog, "1 weapon")
    expect(cell(page, "Pike: damage")).to_have_value("1d10")


def test_the_preview_shows_the_rows_that_the_import_gives(stock):
    game = stock.ask(kind="new", template="hitpoints")["answer"]["game"]
    content = base64.b64encode(
        b"Name,Damage,Crit\nDagger,d4 piercing,x3\nPick,1d6,18-20\nPick,1d6,18-20"
    ).decode()
    asked = {"game": game, "table": "weapons", "name": "sheet", "content": content}
    preview = stock.ask(kind="preview", **asked)["answer"]
    assert preview["game"] == stock.ask(kind="import", **asked)["answer"]["game"]
    dagger, pick, repeat = preview["figures"]["grids"][0]["rows"]
    assert [row["state"] for row in (dagger, pick, repeat)] == ["changed", "new", "repeat"]
    assert [each["value"] for each in pick["cells"]] == ["Pick", "1d6", "18"]
    assert dagger["in_play"] == "+1, 1d4 piercing: 3.42 a round. It keeps its class, attack and weight."


@pytest.mark.slow
def test_a_column_with_two_likely_readings_is_asked_about(page, stock):
    page.goto(f"{stock.address}/#overview")
    answered(page)
    new_game(page, "Marches", "hit points, as in d20")
    press(page, "Paste fighters")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Pasted table").fill("Monster,AC,HP,Atk,Dam\nFen cat,13,18,3,1d4\nHound,12,9,1,1d6")
    question = dialog.get_by_role("group", name='Does the column "Atk" hold')
    expect(question).to_contain_text('"Fen cat" then has 3 attacks')
    expect(dialog.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    question.get_by_role("button", name="A number of attacks").click()
    expect(dialog.get_by_role("row", name="Fen cat")).to_contain_text("3 attacks, 1d4 damage")
    finish(page, dialog, "2 fighters")


@pytest.mark.slow
def test_an_unknown_column_is_declared_in_written_rules(page, stock):
    page.goto(f"{stock.address}/#overview")
    answered(page)
    new_game(page, "Reaches", "A d20 against armor")
    press(page, "Paste weapons")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Pasted table").fill("Weapon,Damage,Reach (yards)\nPike,1d10,3")
    press(page, "Add the column reach")
    expect(dialog.get_by_label("Read Reach (yards) as")).to_have_value("reach")
    finish(page, dialog, "1 weapon")
    expect(cell(page, "Pike: reach")).to_have_value("3")


def test_a_declared_column_holds_its_cells(stock):
    game = stock.ask(kind="new", template="d20", empty=True)["answer"]["game"]
    sheet = "Name,Damage,Two Hands,Fire,Maker's Mark,Speed\nPike,1d10,yes,1d4,a star,-1\nAwl,1,,2,,+2"
    asked = {
        "kind": "preview",
        "table": "weapons",
        "name": "s",
        "content": base64.b64encode(sheet.encode()).decode(),
    }
    columns = stock.ask(game=game, **asked)["answer"]["figures"]["grids"][0]["columns"]
    edits = [{"kind": "declare", "part": "weapons", **each["declaration"]} for each in columns[2:]]
    game = stock.http.post("/api/draft", json={"game": game, "edits": edits}).json()["game"]
    weapons = tomllib.loads(stock.ask(game=game, **asked)["answer"]["game"])["weapons"]
    assert weapons["Pike"] == {
        "damage": "1d10",
        "two_hands": True,
        "fire": "1d4",
        "maker_s_mark": "a star",
        "speed": -1,
    }


@pytest.mark.slow
def test_a_lookup_table_is_imported_into_the_rules(page, stock):
    page.goto(f"{stock.address}/#overview")
    answered(page)
    rules = "weapon:\n    damage = 1d3\ntable wound:\n    roll | extra\n    else | 0\n"
    rules += "tracks:\n    hp = 9\nhealth hp\n"
    rules += "turn:\n    spot = wound(1d6)\n    foe.hp -= roll(my.weapon.damage) + spot.extra\n"
    game = f"format = 3\nrules = '''\n{rules}'''\n[weapons]\nclub = {{}}\n[fighters]\nann = {{}}\n"
    choose_file(page, lambda: from_file_menu(page, "Open a game file…"), "wounds.toml", game.encode())
    expect(page.get_by_role("textbox", name="Rules")).to_be_visible()
    sheet = b"Roll,Extra\n1-5,0\n6+,3"
    dialog = choose_file(page, lambda: from_file_menu(page, "Import a spreadsheet…"), "wounds.csv", sheet)
    dialog.get_by_label("Into").select_option("wound")
    expect(dialog).to_contain_text("Added to wound: 1 to 5; 6 or more")
    finish(page, dialog, "2 rows of wound")
    answered(page)
    assert page.locator(".error:not(:empty), .notice").all_inner_texts() == []
