"""Nothing unsaved is lost, whatever the tabs, ports, restarts and other programs."""

import json
import re

import pytest
from driving import (
    DROP,
    PASTE,
    answered,
    carried,
    cell,
    downloaded,
    from_file_menu,
    look_at_disk,
    open_example,
    open_game,
    press,
    question,
    settled,
    type_in,
    view,
)
from playwright.sync_api import expect

import tiltyard


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def saved(page, path):
    press(page, "Save")
    expect(page.locator("#toast")).to_contain_text("Saved")
    return tiltyard.load(path)


def test_an_import_keeps_what_changed_after_its_preview(page, opened, game_file):
    page.locator("#answers").focus()  # a table can be pasted anywhere
    page.evaluate(PASTE, "Weapon\tDamage\nAxe\t1d8\n")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("1 added")
    change(game_file, "defense = 3", "defense = 5  # from the errata")
    dialog.get_by_role("button", name="Import").click()
    game = saved(page, game_file)
    assert (str(game.weapons["Axe"].damage), game.armor["Mail"].defense) == ("1d8", 5)
    assert "# from the errata" in game_file.read_text()


def test_undo_leaves_alone_what_another_program_changed(page, opened, game_file):
    type_in(page, "Sword: damage", "1d10")
    saved(page, game_file)
    change(game_file, "defense = 3", "defense = 5")
    look_at_disk(page)
    expect(cell(page, "Mail: defense")).to_have_value("5")
    press(page, "Undo")
    expect(cell(page, "Sword: damage")).to_have_value("1d6")
    expect(cell(page, "Mail: defense")).to_have_value("5")

    saved(page, game_file)
    expect(page.locator(".state")).to_have_text("Saved")
    change(game_file, "1d6", "2d4")
    look_at_disk(page)
    press(page, "Redo")
    expect(question(page)).to_contain_text("weapons, Sword, damage")
    press(page, "Give it up")
    settled(page)
    expect(cell(page, "Sword: damage")).to_have_value("2d4")

    cell(page, "Jack: name").fill("Gambeson")  # a name is sent only when it is finished
    expect(page.locator(".state")).to_have_text("Not saved")
    page.keyboard.press("Escape")
    expect(page.locator(".state")).to_have_text("Saved")
    game_file.unlink()
    look_at_disk(page)
    expect(page.locator(".state")).to_have_text("Not saved")


@pytest.mark.slow
def test_edits_made_in_two_tabs_while_the_server_is_stopped_are_all_kept(page, opened, serve, game_file):
    other = page.context.new_page()
    other.goto(opened.address)
    answered(other)
    opened.stop()
    type_in(page, "Jack: name", "Gambeson")
    page.locator("[data-part=weapons]").get_by_role("button", name="Add").click()
    type_in(other, "Gambeson: defense", "2")  # each tab shows the edits that are waiting
    expect(page.locator(".state")).to_have_text("Not saved")
    page.close()
    serve(game_file, port=opened.port)
    other.reload()
    expect(cell(other, "Gambeson: defense")).to_have_value("2")
    assert list(saved(other, game_file).weapons) == ["Sword", "New weapon"]


@pytest.mark.slow
def test_a_cookie_that_is_behind_does_not_undo_the_following_of_a_rename(page, opened):
    """It is written a moment after each edit, so a reload can find it so."""
    drafts = []
    page.route("**/api/draft", lambda route: drafts.append(route))
    type_in(page, "Jack: name", "Gambeson")
    page.get_by_label(re.compile("^(Jack|Gambeson): defense")).fill("2")
    page.keyboard.press("Enter")
    carried(page)
    cookies = page.context.cookies()
    with page.expect_request(lambda request: '"defense"' in (request.post_data or "")):
        drafts[0].continue_()
    carried(page)
    page.goto(f"{opened.address}/carried/index.html")
    page.unroute("**/api/draft")
    page.context.add_cookies(cookies)
    page.goto(f"{opened.address}/#overview")
    expect(cell(page, "Gambeson: defense")).to_be_visible()
    settled(page)
    assert cell(page, "Gambeson: defense").input_value() == "2"


@pytest.mark.slow
def test_looking_at_a_game_on_another_port_keeps_its_unsaved_edits(page, serve, stock):
    page.goto(f"{stock.address}/#overview")
    type_in(page, "Shortsword: dice", "9")
    open_example(page, "firepower")
    expect(page).to_have_title(re.compile("firepower"))
    page.locator("[data-part=weapons]").get_by_role("button", name="Add").click()  # this one now travels
    expect(cell(page, "New weapon: name")).to_be_visible()
    carried(page)
    page.goto(f"{serve().address}/#overview")
    expect(cell(page, "New weapon: name")).to_be_visible()
    open_example(page, "pool")
    type_in(page, "Polearm: dice", "3")
    settled(page)
    carried(page)
    page.goto(f"{stock.address}/#overview")
    open_example(page, "pool")
    expect(cell(page, "Shortsword: dice")).to_have_value("9")
    expect(cell(page, "Polearm: dice")).to_have_value("3")


@pytest.mark.slow
def test_discarding_edits_asks_first_and_a_file_of_the_same_name_replaces_none(page, stock, game_file):
    page.goto(f"{stock.address}/#overview")
    expect(cell(page, "Shortsword: dice")).to_be_visible()
    page.locator("#editor").evaluate(DROP, ["mine.toml", game_file.read_text()])
    type_in(page, "Sword: damage", "1d10")
    another = ["mine.toml", game_file.read_text().replace("1d6", "1d4")]
    from_file_menu(page, "Discard my edits")
    question(page).get_by_role("button", name="Cancel").click()
    page.locator("#editor").evaluate(DROP, another)
    expect(page).to_have_title("mine 2.toml · Tiltyard")
    open_game(page, "mine.toml")
    assert '"1d10"' in downloaded(page, "Save").path().read_text()
    page.locator("#editor").evaluate(DROP, another)  # now that the edits are in a file
    expect(cell(page, "Sword: damage")).to_have_value("1d4")
    expect(page).to_have_title("mine.toml · Tiltyard")
    type_in(page, "Sword: damage", "1d12")
    from_file_menu(page, "Discard my edits")
    press(page, "Discard them")
    expect(cell(page, "Sword: damage")).to_have_value("1d4")


def test_work_that_the_first_release_stored_opens_whole(page, stock, game_file):
    base, picks = game_file.read_text(), {"a": {"name": "bandit", "changes": {"armor": "Mail"}}}
    play = {**picks, "b": {"name": "guard", "changes": {}}, "seed": 7, "answers": ["19"], "shown": 1}
    play |= {"players": "a", "dice": "typed", "first": "a", "tactics": "plain"}
    record = {"format": 1, "id": "opened:old.toml", "name": "old.toml", "base": base, "at": 1}
    record |= {"game": base.replace("1d6", "1d10"), "settings": {"play": play}}
    page.goto(f"{stock.address}/carried/index.html")
    page.evaluate("text => localStorage.setItem('tiltyard:1:opened:old.toml', text)", json.dumps(record))
    page.goto(f"{stock.address}/#play")
    expect(cell(page, "Sword: damage")).to_have_value("1d10")
    expect(page.locator(".state")).to_have_text("Only in this browser")
    expect(page.locator(".log")).to_contain_text("19")
    expect(cell(page, "Fighter A: armor")).to_have_value("Mail")


@pytest.mark.slow
def test_a_typed_fight_keeps_its_rules_and_its_dice(page, opened):
    view(page, "Play it out")
    page.get_by_label("First blow").select_option("a")
    page.get_by_role("combobox", name="Dice").select_option("typed")
    faces, turn = cell(page, "The dice that you rolled"), page.locator(".turn")
    expect(turn).to_contain_text("guard's turn, against bandit")
    expect(turn).to_contain_text("with nothing added")
    faces.fill("19 4")
    faces.press("Enter")
    expect(turn.locator(".error")).to_contain_text("too many dice")
    expect(faces).to_have_value("19 4")
    faces.fill("19")
    faces.press("Enter")
    expect(turn).to_contain_text("1d6")
    expect(faces).to_have_value("")

    type_in(page, "Sword: damage", "3d4")
    expect(page.get_by_text("the rules that it began with")).to_be_visible()
    page.get_by_label("First blow").select_option("b")
    press(page, "Cancel")
    expect(page.get_by_label("First blow")).to_have_value("a")
    page.reload()
    expect(turn).to_contain_text("1d6")
    press(page, "New fight")
    press(page, "Start a new fight")
    expect(page.locator(".log")).to_have_count(0)
    faces.fill("19")
    faces.press("Enter")
    expect(turn).to_contain_text("3d4")
