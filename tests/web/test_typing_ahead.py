"""What is typed goes where the designer meant it, however late the server is, and is never dropped unsaid."""

import tomllib

import pytest
from driving import PASTE, cell, downloaded, held, look_at_disk, new_game, open_game, press, settled, type_in
from playwright.sync_api import expect

import tiltyard
from tiltyard import names
from tiltyard.games import starters

D20 = starters.text_of("d20")


def saved(page, path):
    press(page, "Save")
    expect(page.locator(".state")).to_have_text("Saved")
    return tomllib.loads(path.read_text())


def along_row(page, first, *others):
    page.keyboard.type(first)
    for text in others:
        page.keyboard.press("Tab")
        page.keyboard.type(text)


@pytest.mark.slow
def test_keys_after_adding_or_deleting_a_row_go_to_the_right_row(page, opened, game_file):
    cell(page, "Mail: defense").click()
    with held(page, "draft"):
        page.keyboard.press("Control+Enter")
        along_row(page, "Scale ", "", "5")
        page.keyboard.press("Control+d")
        along_row(page, "Plate", "", "7\n")
        cell(page, "Jack: name").click()
        page.keyboard.press("Meta+Backspace")  # as a Mac sends Cmd+Delete
        along_row(page, "", "", "4\n")
        expect(page.locator("#answers [data-state=done]")).to_have_count(0)
    type_in(page, "Mail: name", "Jack")  # the guard wears it
    armor = saved(page, game_file)["armor"]
    assert {name: row["defense"] for name, row in armor.items()} == {"Jack": 4, "Scale": 5, "Plate": 7}


def test_typing_and_pasting_reach_rows_that_are_still_being_added_or_renamed(page, opened, game_file):
    cell(page, "Sword: name").click()
    with held(page, "draft"):
        page.evaluate(PASTE, "Axe\t\t1d8\nPike\t\t1d10\n")
        type_in(page, "Axe: damage", "1d6+3")
        type_in(page, "Sword: name", "Saber")
        page.evaluate(PASTE, "Sword\t\t2d4\nPike\t\t1d12\nSaber\t\t1d4\n")
        type_in(page, "Sword: attack", "1")
        for name, dice in ("Club", "1d3"), ("Whip", "1d2"):
            page.keyboard.press("Control+Enter")
            along_row(page, name, "", dice)
        press(page, "Fighters")
        cell(page, "bandit: weapon").select_option("Saber")
    game = saved(page, game_file)
    assert game["weapons"] == {
        "Saber": {"damage": "1d4"},
        "Axe": {"damage": "1d6+3"},
        "Pike": {"damage": "1d12"},
        "Sword": {"damage": "2d4", "attack": 1},
        "Club": {"damage": "1d3"},
        "Whip": {"damage": "1d2"},
    }
    assert [each["weapon"] for each in game["fighters"].values()] == ["Saber", "Saber"]


@pytest.mark.slow
@pytest.mark.parametrize("change", ["Control+Enter", "Control+Delete"])
def test_typing_reaches_a_row_that_is_added_before_an_undo_is_made(page, opened, game_file, change):
    """The undo frees the name "New armor", or takes it."""
    cell(page, "Mail: name").click()
    page.keyboard.press("Control+Enter")
    page.keyboard.press(change)
    settled(page)
    with held(page, "draft"):
        press(page, "Undo")
        press(page.locator("[data-part=armor]"), "Add")
        along_row(page, "Scale", "", "5\n")
    armor = saved(page, game_file)["armor"]
    assert list(armor) == ["Jack", "Mail", "New armor", "Scale"]
    assert (armor["New armor"], armor["Scale"]) == ({}, {"defense": 5})


@pytest.mark.slow
def test_typing_reaches_its_goal_when_an_identical_one_above_is_being_deleted(page, opened, game_file):
    press(page, "Goals")
    first = page.get_by_role("region", name="Goal 1")
    press(first, "Duplicate")
    settled(page)
    with held(page, "draft"):
        press(first, "Delete")
        cell(first, "Name").fill("Fair")
    settled(page)
    page.keyboard.type(" arms")
    assert [goal["name"] for goal in saved(page, game_file)["goals"]] == ["Fair arms"]


@pytest.mark.slow
def test_a_figure_that_equals_the_default_is_stored_unless_it_is_taken_back(page, opened, game_file):
    type_in(page, "Sword: attack", "0")
    cell(page, "Jack: reduction").click()
    page.keyboard.type("3")
    settled(page)
    page.keyboard.press("Escape")
    game = saved(page, game_file)
    assert (game["weapons"]["Sword"]["attack"], game["armor"]["Jack"]) == (0, {"defense": 1})


@pytest.mark.slow
def test_a_refused_name_stays_until_it_is_corrected(page, opened):
    type_in(page, "Mail: name", "jack")
    name = cell(page, "Mail: name")
    expect(name).to_have_attribute("title", 'There is already a row named "Jack".')
    type_in(page, "Jack: defense", "2")
    settled(page)
    expect(name).to_have_value("jack")
    name.press("Escape")
    expect(name).to_have_value("Mail")
    expect(name).to_have_attribute("aria-invalid", "false")


@pytest.mark.slow
def test_typing_follows_its_row_when_another_tab_deletes_one_above(page, opened, game_file):
    cell(page, "Mail: defense").click()
    page.keyboard.type("1")
    settled(page)
    other = page.context.new_page()
    other.goto(page.url)
    cell(other, "Jack: name").click()
    other.keyboard.press("Control+d")
    cell(other, "Jack: name").click()
    other.keyboard.press("Control+Delete")
    expect(cell(page, "Jack: name")).to_have_count(0)
    page.keyboard.type("2\n")
    expect(cell(other, "Mail: defense")).to_have_value("12")
    expect(cell(other, "Jack 2: defense")).to_have_value("1")


@pytest.mark.slow
def test_save_and_share_wait_for_the_edits_say_so_and_happen_once(page, opened):
    with held(page, "draft"):
        type_in(page, "Sword: damage", "1d10")
        for _ in range(2):
            press(page, "Share")
            expect(page.locator("#notices")).to_contain_text("Sharing as soon as")
    settled(page)
    expect(page.get_by_role("dialog")).to_have_count(1)
    expect(page.locator("#notices")).to_be_empty()


@pytest.mark.slow
@pytest.mark.parametrize("headings", ["Weapon\tDmg\tCrit x2", "Arme\tDégâts\tCritique"])
def test_headings_that_the_game_does_not_know_still_get_the_preview(page, opened, headings):
    cell(page, "Sword: name").click()
    page.evaluate(PASTE, f"{headings}\nAxe\t1d8\t20\n")
    expect(page.get_by_role("dialog")).to_contain_text("Axe")
    expect(page.locator("[data-part=weapons] tbody tr")).to_have_count(1)


@pytest.mark.slow
def test_a_column_declared_in_a_canceled_import_is_not_kept(page, serve, tmp_path):
    (path := tmp_path / "mine.toml").write_text(D20)
    page.goto(serve(path).address)
    press(page, "Weapons & armor")
    cell(page, "sword: name").click()
    page.evaluate(PASTE, "Weapon\tDamage\tReach\nPike\t1d10\t3")
    press(page, "Add the column reach")
    expect(page.get_by_label("Read Reach as")).to_have_value("reach")
    press(page, "Cancel")
    assert saved(page, path) == tomllib.loads(D20)


@pytest.mark.slow
def test_a_new_game_replaces_no_other_and_says_that_it_is_only_in_the_browser(page, stock):
    page.add_init_script("navigator.storage.persist = async () => (window.isPersisted = true)")
    page.goto(f"{stock.address}/#overview")
    new_game(page, "Mine", "A d20 against armor")
    expect(page.locator(".state")).to_have_text("Only in this browser")
    assert page.evaluate("isPersisted")
    new_game(page, "mine", "Dwindling dice", title="mine 2")
    open_game(page, "Mine")
    assert "Roll a d20" in tiltyard.load(downloaded(page, "Save").path()).data["rules"]
    expect(page.locator(".state")).to_be_empty()


def test_a_browser_that_is_too_old_is_told_so(page, stock):
    page.add_init_script("CSS.supports = () => false")
    page.goto(f"{stock.address}/#overview")
    expect(page.locator("#notices")).to_contain_text("Safari 17.5")


def test_the_page_tells_names_apart_as_the_server_does(page, stock):
    spelled = [
        "Gun 1.5",
        "Gun 15",
        "Mail -1",
        "Mail +1",
        "AK-47",
        "Épée",
        "Straße",
        "ガス",
        "कील",
        "½ pike",
        "?",
    ]
    page.goto(f"{stock.address}/#overview")
    keys = page.evaluate("async all => all.map((await import('/work/rows.js')).nameKey)", spelled)
    assert keys == list(map(names.key, spelled))


@pytest.mark.slow
def test_a_switch_of_tab_in_mid_typing_keeps_what_was_typed(page, opened, game_file):
    cell(page, "Mail: name").click()
    page.keyboard.type("Hauberk")
    press(page, "Fighters")
    cell(page, "bandit: hit points").click()
    page.keyboard.type("1")
    other = page.context.new_page()
    other.goto(page.url)
    expect(cell(other, "Hauberk: defense")).to_have_value("3")
    page.bring_to_front()
    look_at_disk(page)
    page.keyboard.type("5")
    assert saved(page, game_file)["fighters"]["bandit"]["hit_points"] == 15


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "has_picture"),
    [
        pytest.param('Axe\t"two\nhands"\t1d8\r\nPike\t\t1d10\r\n', True, id="Excel"),
        pytest.param('Axe\t"two\nhands"\t1d8\nPike\t\t1d10', False, id="Google Sheets"),
    ],
)
def test_rows_are_pasted_as_spreadsheets_copy_them(page, opened, game_file, text, has_picture):
    """Both also offer a table in HTML. Excel ends its lines with CRLF, and offers a picture too."""
    cell(page, "Sword: name").click()
    offers = """clipboardData.setData("text/html", "<table><tr><td>Axe</td></tr></table>");"""
    offers += """clipboardData.items.add(new File([""], "image.png", { type: "image/png" }));""" * has_picture
    page.evaluate(PASTE.replace("const event", f"{offers} const event"), text)
    weapons = saved(page, game_file)["weapons"]
    assert [each["damage"] for each in weapons.values()] == ["1d6", "1d8", "1d10"]
    assert weapons["Axe"]["class"].split() == ["two", "hands"]
