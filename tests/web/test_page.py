"""The page, in a real browser."""

import re
import tomllib
from itertools import chain
from pathlib import Path

import pytest
from driving import (
    DROP,
    PASTE,
    QUESTIONS,
    WAYS,
    answered,
    carried,
    cell,
    downloaded,
    goals,
    headline,
    open_example,
    press,
    setting,
    type_in,
    view,
)
from playwright.sync_api import expect

import tiltyard

RISK = Path(__file__).parents[2] / "examples" / "risk.py"


def test_a_designers_whole_job(page, opened, game_file):
    cell(page, "Sword: name").click()
    page.evaluate(PASTE, "Weapon\tDamage\tTo hit\nSword\t1d6\t0\nAxe\t1d6+2\t0\nSpear\t1d6\t1\n")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("2 added")
    dialog.get_by_role("button", name="Import").click()
    expect(cell(page, "Axe: damage")).to_have_value("1d6+2")

    view(page, "Verdicts")
    expect(headline(page)).to_contain_text("the obvious choice is Axe")
    view(page, "Goals and tuning")
    expect(goals(page)).to_contain_text("fails")
    press(page, "Tune")
    expect(page.locator("#answers")).to_contain_text("every goal is met")
    press(page, "Apply")
    expect(goals(page)).to_contain_text("meets")
    press(page, "Undo the tuning")
    expect(goals(page)).to_contain_text("fails")
    press(page, "Apply")
    expect(goals(page)).to_contain_text("meets")

    assert "Axe" not in game_file.read_text()
    press(page, "Save")
    expect(page.locator(".state")).to_have_text("Saved")
    assert tiltyard.check(game_file).passed
    assert "# Everyone's first blade." in game_file.read_text()

    page.reload()
    expect(goals(page)).to_contain_text("meets")
    expect(cell(page, "Axe: damage")).to_have_value(
        tomllib.loads(game_file.read_text())["weapons"]["Axe"]["damage"]
    )


def test_an_edit_shows_what_moved_and_a_square_opens_its_matchup(page, opened):
    square = page.get_by_label("Sword against Mail")
    before = square.inner_text()
    type_in(page, "Mail: defense", "6")
    expect(square).to_contain_text(f"was {before}")
    expect(page.locator(".moved")).to_have_count(1)
    square.click()
    view(page, "Duel")
    expect(headline(page)).to_contain_text("guard in Mail")
    answered(page)
    press(page, "Pin")
    pinned = headline(page).inner_text()
    cell(page, "Fighter A").select_option("bandit")
    expect(headline(page)).to_contain_text("bandit")
    expect(page.locator(".pinned")).to_contain_text(pinned)
    expect(page.locator(".against")).to_contain_text(pinned)
    expect(page.locator(".against")).to_be_in_viewport()


@pytest.mark.slow
@pytest.mark.parametrize("measure", ["lost", "win"])
def test_a_squares_own_figure_leads_its_matchup(page, opened, measure):
    page.get_by_label("Show").select_option(measure)
    answered(page)
    square = page.get_by_label("Sword against Mail")
    figure = square.inner_text()
    square.click()
    expect(page.locator("#pages [aria-current]")).to_have_text({"lost": "One attack", "win": "Duel"}[measure])
    expect(headline(page)).to_contain_text(figure)


@pytest.mark.slow
def test_on_a_laptop_the_opening_grid_fits_and_scrolls_to_what_moved(page, stock):
    page.set_viewport_size({"width": 1280, "height": 650})
    page.goto(f"{stock.address}/#overview")
    answered(page)
    expect(page.get_by_label("Unarmed against Full Plate")).to_be_in_viewport(ratio=0.95)
    square = page.get_by_label("Polearm against Clothes")
    expect(square).not_to_be_in_viewport()
    type_in(page, "Polearm: dice", "3")
    expect(square).to_be_in_viewport()


def test_a_table_edits_by_keyboard(page, opened):
    keys = page.keyboard
    cell(page, "Jack: defense").click()
    keys.press("ArrowDown")
    keys.press("Alt+ArrowUp")
    expect(cell(page, "Mail: defense")).to_have_value("4")
    keys.type("77")
    keys.press("Escape")
    expect(cell(page, "Mail: defense")).to_have_value("4")
    keys.press("Control+d")
    expect(cell(page, "Mail 2: name")).to_be_focused()
    keys.type("<img src=x>\n")
    expect(page.locator(".heat thead")).to_contain_text("<img src=x>")
    keys.press("ArrowRight")
    expect(cell(page, "<img src=x>: class")).to_be_focused()
    keys.press("Control+Delete")
    expect(page.locator(".heat thead th")).to_have_count(2)
    keys.press("Control+z")
    expect(cell(page, "<img src=x>: defense")).to_have_value("4")
    keys.press("Control+Shift+z")
    expect(page.locator("[data-part=armor] tbody tr")).to_have_count(2)


@pytest.mark.slow
def test_blocks_of_cells_and_dropped_files(page, opened):
    cell(page, "Jack: defense").click()
    page.evaluate(PASTE, "2\t1\r\n5\t1d2\r\n")
    expect(cell(page, "Mail: reduction")).to_have_value("1d2")
    cell(page, "Jack: name").click()
    page.evaluate(PASTE, "Plate\theavy\t7\nMail\tmedium\t4\n")
    expect(cell(page, "Plate: defense")).to_have_value("7")
    expect(cell(page, "Mail: defense")).to_have_value("4")
    expect(cell(page, "Jack: defense")).to_have_value("2")
    page.locator("[data-part=weapons]").evaluate(DROP, ["more.csv", "Name,Damage,Knack\nFlail,2d4,2\n"])
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Knack").select_option("attack")
    dialog.get_by_role("button", name="Import").click()
    expect(cell(page, "Flail: attack")).to_have_value("2")


def test_an_error_stays_at_its_cell_beside_the_last_good_answer(page, opened, game_file):
    good, text = headline(page).inner_text(), game_file.read_text()
    type_in(page, "Sword: damage", "1d")
    expect(cell(page, "Sword: damage")).to_have_attribute("aria-invalid", "true")
    expect(page.locator("[data-state=stale]")).to_contain_text(good)
    press(page, "Save")
    expect(page.locator("#notices")).to_contain_text("Mend the errors")
    assert game_file.read_text() == text
    page.reload()
    expect(cell(page, "Sword: damage")).to_have_value("1d")
    type_in(page, "Sword: damage", "1d6")
    expect(page.locator("[data-state=done]")).to_contain_text(good)


@pytest.mark.slow
def test_options_fighters_and_goals_are_forms(page, opened, game_file):
    press(page, "Fighters")
    cell(page, "bandit: name").click()
    page.locator(".form").get_by_label("Resists").fill("fire, cold")
    press(page, "Goals")
    page.get_by_label("dominated").first.check()
    press(page, "+ Bounds on a measure")
    goal = page.get_by_role("region", name="Goal 2")
    expect(goal.get_by_label("Name")).to_be_focused()
    goal.get_by_label("At most").fill("12")
    goal.get_by_label("What to measure").select_option(label="The chance of an effect…")
    expect(goal.get_by_label("Effect or stage")).to_have_value("hit")
    goal.get_by_label("What to measure").select_option(label="Landed blows to fell")
    expect(goal.get_by_label("Effect or stage")).to_be_hidden()
    page.keyboard.press("Control+s")
    expect(page.locator("#toast")).to_contain_text("Saved")
    saved = tiltyard.load(game_file)
    assert list(saved.fighters["bandit"].resists) == ["fire", "cold"]
    assert set(saved.goals[0].forbid) == {"dominated", "trap", "obvious_choice"}
    assert (saved.goals[1].measure, saved.goals[1].at_most) == ("blows", 12)


@pytest.mark.slow
def test_unsaved_work_outlasts_a_restart_on_another_port(page, opened, serve, game_file):
    type_in(page, "Sword: damage", "1d10")
    expect(page.locator(".moved")).to_have_count(2)
    carried(page)
    again = serve(game_file)
    opened.stop()
    page.goto(f"{again.address}/#overview")
    expect(cell(page, "Sword: damage")).to_have_value("1d10")
    expect(page.locator(".state")).to_have_text("Not saved")

    again.stop()
    type_in(page, "Sword: damage", "1d12")
    expect(page.locator("#notices")).to_contain_text("Your edits are waiting")
    serve(game_file, port=again.port)
    expect(page.locator(".moved")).to_have_count(2)
    expect(page.locator("#notices")).to_be_empty()


@pytest.mark.slow
def test_a_file_changed_on_disk_is_neither_hidden_nor_replaced_unasked(page, opened, game_file):
    game_file.write_text(game_file.read_text().replace("1d6", "1d4"))
    page.reload()
    expect(cell(page, "Sword: damage")).to_have_value("1d4")

    type_in(page, "Sword: damage", "1d10")
    theirs = game_file.read_text().replace("1d4", "3d4")
    game_file.write_text(theirs)
    press(page, "Save")
    expect(page.locator("#notices")).to_contain_text("has changed on disk")
    page.reload()
    expect(cell(page, "Sword: damage")).to_have_value("1d10")
    press(page, "Load the file")
    expect(cell(page, "Sword: damage")).to_have_value("3d4")
    press(page, "Undo")
    expect(cell(page, "Sword: damage")).to_have_value("1d10")
    assert game_file.read_text() == theirs


@pytest.mark.slow
def test_a_second_tab_follows_the_first(page, opened):
    other = page.context.new_page()
    other.goto(opened.address)
    answered(other)
    type_in(page, "Sword: damage", "2d6")
    expect(cell(other, "Sword: damage")).to_have_value("2d6")


def test_a_late_answer_never_replaces_a_newer_one(page, stock):
    page.goto(f"{stock.address}/#dice")
    answered(page)
    held = []
    page.route("**/api/jobs", lambda route: held.append(route), times=1)
    dice = page.get_by_label("Dice, one on each line")
    with page.expect_request("**/api/jobs"):
        dice.fill("1d4")
    dice.fill("1d20")
    expect(headline(page)).to_contain_text("1d20 averages 10.5")
    with page.expect_request(lambda request: request.method == "DELETE"):  # the late one has come back
        held[0].continue_()
    expect(headline(page)).to_contain_text("1d20")
    cell(page, "Download Exactly").click()
    assert "20,0.05" in downloaded(page, "CSV").path().read_text(encoding="utf-8-sig")


def test_a_fight_with_typed_dice(page, opened):
    view(page, "Play it out")
    page.get_by_label("First blow").select_option("a")
    page.get_by_role("combobox", name="Dice").select_option("typed")
    faces = cell(page, "The dice that you rolled")
    for typed, shown in ("99", ".turn .error:not(:empty)"), ("19", ".log"):
        answered(page)
        faces.fill(typed)
        faces.press("Enter")
        expect(page.locator(shown)).to_be_visible()
    expect(page.locator(".log")).to_contain_text("19")
    press(page, "Take back")
    expect(page.locator(".log")).to_have_count(0)


@pytest.mark.slow
def test_a_fight_with_rolled_dice_says_how_it_stands_at_each_turn(page, opened, game_file):
    with page.expect_request(lambda request: '"kind":"play"' in (request.post_data or "")) as asked:
        view(page, "Play it out")
    fight = tiltyard.play(game_file, "guard", "bandit", seed=asked.value.post_data_json["seed"])
    standing = page.locator(".standing")
    expect(page.locator(".turn")).to_contain_text("Chance that guard wins from here")
    seen = [standing.inner_text()]
    for count, turn in enumerate(fight.turns, 1):
        page.locator(".turn .primary").click()
        expect(page.locator(".log .remarks").nth(count - 1)).to_be_visible()
        seen.append(standing.inner_text())
        assert all(line.replace(": ", "\n", 1) in seen[-1] for line in turn.after)
        assert turn.after or seen[-1] == seen[-2]
    press(page, "Take back")
    assert standing.inner_text() == seen[-2] != seen[-1]


def test_a_chart_is_drawn_with_its_pin_and_reads_out_its_figures(page, stock):
    page.goto(f"{stock.address}/#dice")
    dice = page.get_by_label("Dice, one on each line")
    dice.fill("1d4")
    expect(page.locator(".plot .mark-rect path")).to_have_count(4)
    press(page, "Pin")
    dice.fill("2d4")
    plot = page.locator(".plot").first
    expect(plot.locator(".mark-rect path")).to_have_count(7)
    expect(plot.locator(".mark-line path")).to_have_count(1)
    plot.hover(position={"x": plot.bounding_box()["width"] - 5, "y": 50})
    expect(plot.locator(".readout")).to_have_text(re.compile("Outcome 8 Exactly: 6.25% Exactly .pinned.: .$"))


@pytest.mark.slow
def test_explore_lists_dice_in_order(page, stock):
    page.goto(f"{stock.address}/#explore")
    open_example(page, "stagger", "Vary a number")
    expect(page.get_by_label("Values").first).to_have_value("1d6-1, 1d6, 1d6+1, 1d6+4, 1d6+16")


@pytest.mark.slow
def test_a_long_battle_shows_progress_and_can_be_canceled(page, opened):
    view(page, "Battle")
    page.get_by_label("Number").last.fill("400")
    page.get_by_label("Number").first.fill("400")
    setting(page, "Battles").select_option("1000000")
    expect(page.get_by_role("progressbar")).to_have_attribute("max", "1000000")
    with page.expect_request(lambda request: request.method == "DELETE"):
        press(page, "Cancel")
    expect(page.locator(".message")).to_contain_text("Canceled")


@pytest.mark.slow
def test_stock_games_switch_and_save_as_downloads_and_a_file_opens(page, stock, game_file):
    page.goto(f"{stock.address}/#overview")
    expect(page.locator(".heat")).to_contain_text("Broadsword")
    cell(page, "Shortsword: dice").fill("7")  # still being typed, and no business of the next game
    open_example(page, "firepower")
    expect(page).to_have_title(re.compile("firepower"))
    assert downloaded(page, "Save").path().read_text() == tiltyard.load("firepower").to_toml()
    expect(page.locator("#notices")).to_be_empty()
    page.locator("#actions summary").click()
    with page.expect_file_chooser() as chooser:
        press(page, "Open a game file…")
    chooser.value.set_files(game_file)
    expect(cell(page, "Jack: defense")).to_have_value("1")
    page.reload()
    expect(cell(page, "Jack: defense")).to_have_value("1")


@pytest.mark.parametrize(("game", "rules", "width"), [("risk", RISK, 1000), (None, None, 375)])
@pytest.mark.slow
def test_every_view_answers_and_fits(page, serve, game_file, game, rules, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(serve(game or game_file, rules).address)
    answered(page)
    for name in [*chain(*QUESTIONS.values()), "Dice odds", "Joules into damage", "Tables for print"]:
        view(page, name)
        if name not in [
            way[0] for kind, way in WAYS.items() if way[1:] and kind != "tune"
        ]:  # it asks nothing until it is told to
            answered(page)
        assert page.evaluate("[document.body, answers].every(e => e.scrollWidth <= e.clientWidth)")


@pytest.mark.slow
def test_a_block_of_cells_is_copied_filled_and_emptied(page, opened):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    cell(page, "Jack: name").click()
    cell(page, "Mail: name").click(modifiers=["Shift"])
    page.keyboard.press("Control+c")
    assert page.evaluate("navigator.clipboard.readText()") == "Jack\nMail\n"

    jack, mail = cell(page, "Jack: defense"), cell(page, "Mail: defense")
    jack.drag_to(mail)
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("Control+c")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert [line.split("\t")[0] for line in copied.splitlines()] == ["1", "3"]
    assert copied.count("\t") == 2

    page.keyboard.press("Shift+ArrowLeft")
    page.evaluate(PASTE, "5")
    expect(jack).to_have_value("5")
    expect(mail).to_have_value("5")
    page.keyboard.press("Delete")
    expect(mail).to_have_value("0")
    page.keyboard.press("Control+z")
    expect(jack).to_have_value("5")
    page.keyboard.press("Escape")
    expect(page.locator("[data-selected]")).to_have_count(0)


@pytest.mark.slow
def test_blank_cells_in_a_copied_block_land_as_blanks(page, opened):
    jack, mail = cell(page, "Jack: defense"), cell(page, "Mail: defense")
    jack.click()
    page.keyboard.insert_text("9")
    mail.click(modifiers=["Shift"])
    page.evaluate(PASTE, "5\n\n")
    expect(jack).to_have_value("5")
    expect(mail).to_have_value("0")

    open_example(page, "firepower")
    shots = page.locator("[data-part=weapons] [aria-label$=': shots']")
    shots.first.click()
    page.evaluate(PASTE, "7\t\t\n8\t\t\n")
    expect(shots.nth(1)).to_have_value("8")
