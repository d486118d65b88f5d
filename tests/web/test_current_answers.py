"""The page shows nothing stale, and never changes a question unasked."""

import re

import pytest
from driving import (
    PASTE,
    answered,
    cell,
    downloaded,
    goals,
    headline,
    held,
    press,
    question,
    setting,
    settled,
    type_in,
    view,
)
from playwright.sync_api import expect

import tiltyard


def slow_double_click(page, target, between):
    """A double click whose second half comes after the page has answered the first."""
    target.hover()
    for count in 1, 2:
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        between()


@pytest.mark.slow
def test_a_tuning_goes_out_of_date_and_is_applied_once(page, opened):
    view(page, "Goals and tuning")
    press(page, "Tune")
    tuning = page.locator("#answers .panel").first
    expect(tuning).to_have_attribute("data-state", "done")
    cell(page, "Sword: name").click()
    page.evaluate(PASTE, "Axe\t\n")
    type_in(page, "Axe: damage", "1d6+3")
    expect(tuning).to_have_attribute("data-state", "stale")
    expect(tuning).to_contain_text("The game has changed")

    press(page, "Tune")
    decision = page.locator(".decision")
    slow_double_click(page, decision.get_by_text("Apply", exact=True), lambda: settled(page))
    expect(decision).to_contain_text("These edits are applied")
    press(page, "Undo the tuning")
    type_in(page, "Mail: cost", "5")
    press(page, "Make its edits anyway")
    expect(goals(page)).to_contain_text("meets")
    expect(cell(page, "Mail: cost")).to_have_value("5")


@pytest.mark.slow
def test_deleting_a_goal_says_nothing_of_the_others(page, serve, game_file):
    failing = '\n[[goals]]\nname = "Over at once"\nmeasure = "rounds"\nat_most = 1\n'
    game_file.write_text(game_file.read_text() + failing + failing.replace("once", "last").replace("1", "99"))
    page.goto(f"{serve(game_file).address}/#balance")
    view(page, "Goals and tuning")
    press(page, "Goals")
    expect(headline(page)).to_contain_text("3 goals")
    page.get_by_role("region", name="Goal 1").get_by_role("button", name="Delete").click()
    expect(headline(page)).to_contain_text("2 goals")
    expect(page.locator("table .was")).to_have_count(0)


@pytest.mark.slow
def test_a_square_opens_its_own_figure_and_swap_takes_everything_along(page, serve):
    page.goto(f"{serve('stagger').address}/#matchup")
    setting(page, "First blow").select_option("b")
    view(page, "Vary a number")
    page.get_by_label("Vary").select_option("a")
    page.get_by_label("Against").select_option("b")
    for at, values in enumerate(["soldier", "soldier, joe"]):
        page.get_by_label("Values").nth(at).fill(values)
    setting(page, "Tactics").select_option("best")
    page.get_by_label("Measure").first.select_option("win")
    expect(page.locator(".heat button")).to_have_count(2)
    answered(page)
    square = page.get_by_label("soldier against joe")
    figure = square.inner_text().split()[0]
    square.click()
    expect(headline(page)).to_contain_text(figure)

    tactics = setting(page, "Tactics")
    tactics.last.select_option("plain")
    page.get_by_label("First blow").select_option("a")
    press(page, "Swap")
    assert [each.input_value() for each in tactics.all()] == ["plain", "best"]
    expect(page.get_by_label("First blow")).to_have_value("b")


def test_a_choice_follows_a_rename_and_is_marked_when_deleted(page, opened):
    page.get_by_label("Attacker").select_option("bandit")
    press(page, "Fighters")
    type_in(page, "bandit: name", "brigand")
    expect(page.get_by_label("Attacker")).to_have_value("brigand")
    view(page, "Battle")
    chosen = cell(page, "Fighter").last
    chosen.select_option("brigand")
    press(page, "Undo")
    expect(chosen).to_have_value("bandit")

    cell(page, "bandit: name").click()
    press(page, "Delete")
    expect(page.locator("#answers [data-state=stale]")).to_contain_text('"bandit" has been deleted')
    expect(chosen).to_contain_text("bandit (deleted)")
    press(page, "Undo")
    expect(page.locator("#answers [data-state=done]")).to_contain_text("bandit")


@pytest.mark.slow
def test_a_reference_to_a_deleted_row_is_marked_and_saving_it_asks(page, serve, game_file):
    game_file.write_text(text := f'{game_file.read_text()}\n[balance]\nreference = "bandit"\n')
    page.goto(serve(game_file).address)
    press(page, "Fighters")
    cell(page, "bandit: name").click()
    press(page, "Delete")
    press(page, "Balance, reference")
    expect(cell(page, "Usual fighter")).to_have_attribute("aria-invalid", "true")
    press(page, "Save")
    expect(question(page)).to_contain_text('there is no fighter "bandit"')
    press(page, "Cancel")
    settled(page)
    assert game_file.read_text() == text


def test_a_log_of_half_a_fight_names_no_winner(page, serve, game_file):
    game_file.write_text(re.sub(r"hit_points = \d+", "hit_points = 20", game_file.read_text()))
    page.goto(f"{serve(game_file).address}/#play")
    press(page, "Begin")
    cell(page, "Download this report").click()
    log = downloaded(page, "Markdown").path().read_text()
    assert "is unfinished" in log
    assert not re.search("wins in|beats|is out", log)


@pytest.mark.slow
def test_on_a_phone_a_double_click_answers_once_and_an_error_is_in_sight(page, opened):
    view(page, "Play it out")
    page.get_by_role("combobox", name="Dice").select_option("typed")
    page.set_viewport_size({"width": 375, "height": 667})
    page.reload()
    expect(page.get_by_label("First blow")).to_be_hidden()
    slow_double_click(page, page.get_by_role("button", name="Roll for me"), lambda: answered(page))
    press(page, "Take back")
    expect(page.locator(".log")).to_have_count(0)
    answered(page)
    cell(page, "The dice that you rolled").fill("99")
    press(page, "Enter")
    expect(page.locator(".turn .error")).to_contain_text("99 is not a face")
    expect(page.locator(".turn .error")).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_prices_are_grayed_by_any_change_and_tried_again_on_the_game_as_it_is(page, opened):
    view(page, "Prices")
    panel = page.locator("#answers .panel")
    press(page, "Fighters")
    with held(page, "jobs"):
        press(page, "Price")
        expect(panel).to_have_attribute("data-state", "working")
        type_in(page, "bandit: hit points", "12")
        expect(panel).to_contain_text("Stopped, because the game has changed")
    with page.expect_request("**/api/jobs") as asked:
        press(page, "Try again")
    assert "hit_points = 8" not in asked.value.post_data_json["game"]
    expect(panel).to_have_attribute("data-state", "done")
    for size, state in ("3", "stale"), ("", "done"):
        setting(page, "Force size").fill(size)
        expect(panel).to_have_attribute("data-state", state)
    press(page, "Apply")
    expect(panel).to_have_attribute("data-state", "stale")
    press(page, "Undo the pricing")
    expect(panel).to_have_attribute("data-state", "done")


@pytest.mark.slow
def test_a_chances_bar_is_full_only_at_certainty(page, opened, game_file):
    view(page, "Duel")
    share = page.locator(".bar div").first.evaluate("bar => parseFloat(bar.style.width)")
    assert share == pytest.approx(100 * tiltyard.duel(game_file, "guard", "bandit").win, abs=0.01)
