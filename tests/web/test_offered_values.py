"""The page's controls offer only what the game allows, and ask only for what they use."""

import pytest
from playwright.sync_api import expect

import tiltyard


def test_explore_keeps_within_a_fields_bounds(page, serve):
    page.goto(f"{serve('wargame').address}/#explore")
    for path, values in ("a.weapon.skill", "2 to 5"), ("b.ignore_wounds", "4 to 7"):
        page.get_by_label("Vary").select_option(path)
        expect(page.get_by_label("Values").first).to_have_value(values)


@pytest.mark.slow
def test_energy_offers_the_games_own_metals(page, serve, tmp_path):
    game = tiltyard.load("bruise")
    game.set({"options.grades": {**game.options.grades, "mithril": 10}}).save(tmp_path / "elves.toml")
    page.goto(f"{serve(tmp_path / 'elves.toml').address}/#energy")
    page.get_by_role("button", name="A plate").click()
    page.get_by_label("Thickness (mm, in)").fill("1")
    page.get_by_role("combobox", name="Metal").select_option("mithril")
    expect(page.locator(".headline")).to_contain_text("550")


@pytest.mark.slow
def test_an_even_fight_does_not_ask_for_the_number_that_it_finds(page, serve):
    page.goto(f"{serve('stagger').address}/#battle")
    side = page.get_by_role("region", name="Side B")
    expect(side.get_by_label("Number")).to_be_visible()
    page.get_by_role("combobox", name="Question").select_option("even_fight")
    expect(side.get_by_label("Number")).to_be_hidden()
    expect(side.get_by_label("To be found")).to_be_disabled()
