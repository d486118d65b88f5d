"""A party on the page: its actions, a chosen risk, and a day of fights."""

import shutil
import tomllib
from pathlib import Path

import pytest
from driving import answered, cell, headline, press, setting, view
from playwright.sync_api import expect

import tiltyard

PARTY = Path(__file__).parents[2] / "examples/party.toml"


@pytest.mark.slow
def test_a_game_master_sizes_an_encounter_and_plans_a_day(page, serve, tmp_path):
    tiltyard.battle(PARTY, "rogue", "goblin", runs=1)  # so that the page does not wait for the compiler
    page.goto(serve(shutil.copy(PARTY, tmp_path)).address)
    view(page, "Battle")
    setting(page, "Battles").select_option("10000")
    page.get_by_label("Number").first.fill("2")
    page.get_by_role("region", name="Side B").get_by_label("Fighter", exact=True).select_option("goblin")
    expect(headline(page)).to_contain_text("goblin. A battle lasts")
    expect(headline(page)).to_contain_text("targeting: weakest against random")

    page.get_by_role("combobox", name="Question").select_option("foes_for_risk")
    expect(page.get_by_role("region", name="Side B").get_by_label("Number")).to_be_hidden()
    cell(page, "Chance").fill("10%")
    expect(headline(page)).to_contain_text("the nearest to a 10.0% chance that someone goes down")

    page.get_by_role("combobox", name="Question").select_option("day")
    press(page, "+ Fight")
    press(page, "+ Fight")
    page.get_by_role("region", name="Fight 3").get_by_label("Rest before it").select_option("long")
    expect(headline(page)).to_contain_text("wins all 3 fights, with rests as listed")
    page.get_by_role("button", name="Remove this fight").first.dblclick()
    expect(headline(page)).to_contain_text("wins both fights, with long rests")
    answered(page)


def test_actions_are_a_list_of_forms(page, serve, tmp_path):
    page.goto(serve(shutil.copy(PARTY, tmp_path)).address)
    press(page, "Fighters")
    cell(page, "wizard: actions").click()
    press(page, "Edit as a form")
    form = page.get_by_role("dialog")
    expect(cell(form, "Targets")).to_have_value("3")
    expect(cell(form, "When")).to_be_hidden()
    press(form, "More fields")
    cell(form, "When").select_option("alone")
    press(form, "Done")
    press(page, "Save")
    expect(page.locator(".state")).to_have_text("Saved")
    saved = tomllib.loads((tmp_path / PARTY.name).read_text())["fighters"]["wizard"]["actions"]
    assert [(each["name"], each["when"], each["save"]) for each in saved] == [("blast", "alone", 13)]


def test_a_new_action_begins_with_a_name_and_no_error(page, serve, tmp_path):
    page.goto(serve(shutil.copy(PARTY, tmp_path)).address)
    press(page, "Fighters")
    cell(page, "ogre: actions").click()
    press(page, "Edit as a form")
    form = page.get_by_role("dialog")
    press(form, "+ Add")
    expect(cell(form, "Name")).to_have_value("new")
    expect(page.locator(".error:not(:empty)")).to_have_count(0)
    more = form.get_by_role("button", name="More fields")
    assert more.evaluate("button => button.scrollWidth <= button.clientWidth")
    cell(form, "Name").fill("stomp")
    more.click()
    cell(form, "Damage").fill("2d6")
    press(form, "Done")
    press(page, "Save")
    expect(page.locator(".state")).to_have_text("Saved")
    saved = tomllib.loads((tmp_path / PARTY.name).read_text())["fighters"]["ogre"]["actions"]
    assert saved == [{"name": "stomp", "damage": "2d6"}]
