"""Tuning, pricing and tables for print, in a browser."""

import tomllib

import pytest
from driving import cell, downloaded, from_file_menu, goals, headline, press, setting, view
from playwright.sync_api import expect

UNEVEN = """format = 1
system = "hitpoints"

[weapons]
Sword = { damage = "1d6+2" }
Foil = { damage = "1d4+1", attack = 2 }
Club = { damage = "1d8" }
Axe = { damage = "1d10", attack = -2 }
Mace = { damage = "2d4" }

[fighters]
guard = { hit_points = 12, weapon = "Sword" }
ogre = { hit_points = 30, weapon = "Club" }

[[goals]]
table = "weapons"
forbid = ["duplicate", "trap"]
"""


def visit(page, serve, game_file, tab):
    game_file.write_text(UNEVEN)
    page.goto(f"{serve(game_file).address}/#balance")
    view(page, tab)


def weapons(page):
    with page.expect_download() as download:
        from_file_menu(page, "Download the game file")
    return tomllib.loads(download.value.path().read_text())["weapons"]


@pytest.mark.slow
def test_one_table_takes_another_s_place_and_a_refused_edit_does_not_come_back(page, serve, game_file):
    visit(page, serve, game_file, "Goals and tuning")
    press(page, "Tune")
    decision, offered = page.locator(".decision"), page.get_by_role("group", name="Tables on offer")
    press(offered, "Nearest")
    press(page, "Apply")
    expect(decision).to_contain_text("These edits are applied")
    press(offered, "Out of character")
    edits = page.locator("table.edits tbody tr").count()
    expect(headline(page)).to_contain_text(f"With {edits} edit")
    press(page, "Apply")
    expect(decision).to_contain_text("These edits are applied")
    expect(goals(page)).to_contain_text("meets")
    before = tomllib.loads(UNEVEN)["weapons"]
    assert sum(row != before[name] for name, row in weapons(page).items()) <= edits
    press(page, "Undo the tuning")
    expect(goals(page)).to_contain_text("fails")
    assert weapons(page) == tomllib.loads(UNEVEN)["weapons"]

    label = page.locator("table.edits button").first.get_attribute("aria-label")
    page.locator("table.edits button").first.click()
    expect(page.get_by_title("Allow it again")).to_contain_text(label.removeprefix("Refuse "))
    expect(page.locator("#answers .panel").first).to_have_attribute("data-state", "done", timeout=120_000)
    expect(page.get_by_label(label, exact=True)).to_have_count(0)
    expect(offered).to_be_visible()


def test_prices_are_applied_as_an_edit_and_then_count_in_a_grid_and_in_print(page, serve, game_file):
    visit(page, serve, game_file, "Prices")
    press(page, "Price")
    press(page, "Apply")
    press(page, "Fighters")
    expect(cell(page, "guard: cost")).to_have_value("100")
    view(page, "Verdicts")
    expect(headline(page)).to_contain_text("none is underpriced or overpriced")

    view(page, "Vary a number")
    setting(page, "Divide by").select_option("a")
    expect(headline(page)).to_contain_text("per point of A")
    view(page, "Tables for print")
    expect(headline(page)).to_contain_text("The weapons and fighters")
    page.locator("#answers").get_by_label("Download Fighters").click()
    assert "| guard | 12 | Sword | 100 |" in downloaded(page, "Markdown").path().read_text()


def test_each_table_of_a_tuning_has_its_own_report(stock):
    answer = stock.ask(kind="tune", game=UNEVEN)["answer"]
    counts = [len(each["edits"]) for each in answer["figures"]["tables"]]
    assert len(set(counts)) > 1
    for count, report in zip(counts, answer["reports"], strict=True):
        assert report["lead"][0] == str(count)
        assert not count or f"{count} edit" in report["headline"]
