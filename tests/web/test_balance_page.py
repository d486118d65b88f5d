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
# Only a table out of character meets this goal, so a tuning offers several.
HARDER = UNEVEN.replace('"duplicate", "trap"', '"obvious_choice", "dominated"')


def visit(page, serve, game_file, tab, game=UNEVEN):
    game_file.write_text(game)
    page.goto(f"{serve(game_file).address}/#balance")
    view(page, tab)


def weapons(page):
    with page.expect_download() as download:
        from_file_menu(page, "Download the game file")
    return tomllib.loads(download.value.path().read_text())["weapons"]


def meets_its_goals(table):
    return all(goal["passed"] for goal in table["check"]["goals"]) if table["check"] else False


def with_edits(table):
    """The weapons that a table's edits lead to."""
    rows = tomllib.loads(UNEVEN)["weapons"]
    for edit in table["edits"]:
        _, row, column = edit["path"]
        rows[row][column] = edit["after"]
    return rows


def same_weapons(one, other):
    """A figure of 0 may be written out or not."""
    one, other = (
        {(name, *cell) for name in rows for cell in rows[name].items() if cell[1]} for rows in (one, other)
    )
    return one == other


@pytest.mark.slow
def test_one_table_takes_another_s_place_and_a_refused_edit_does_not_come_back(page, serve, game_file):
    panel, decision = page.locator("#answers .panel").first, page.locator(".decision")

    def tables():
        expect(panel).to_have_attribute("data-state", "done", timeout=120_000)
        return panel.evaluate("({ panel }) => panel.shown.answer.figures.tables")

    def choose(table):
        press(page.get_by_role("group", name="Tables on offer"), ", ".join(table["merits"]).capitalize())

    visit(page, serve, game_file, "Goals and tuning", HARDER)
    press(page, "Tune")
    *others, best = sorted((each for each in tables() if each["edits"]), key=meets_its_goals)
    assert not same_weapons(with_edits(others[0]), with_edits(best))
    for table in others[0], best:
        choose(table)
        expect(page.locator("table.edits tbody tr")).to_have_count(len(table["edits"]))
        press(page, "Apply")
        expect(decision).to_contain_text("These edits are applied")
        assert same_weapons(weapons(page), with_edits(table))
    expect(headline(page)).to_contain_text(f"With {len(best['edits'])} edit")
    expect(goals(page)).to_contain_text("meets")
    press(page, "Undo the tuning")
    expect(goals(page)).to_contain_text("fails")
    assert weapons(page) == tomllib.loads(UNEVEN)["weapons"]

    refused = best["edits"][0]["path"]
    page.locator("table.edits button").first.click()
    expect(page.get_by_title("Allow it again")).to_contain_text(refused[1])
    again = tables()
    assert refused not in [edit["path"] for table in again for edit in table["edits"]]
    if len(again) > 1:
        choose(max(again, key=meets_its_goals))
    expect(headline(page)).to_contain_text("every goal is met")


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


@pytest.mark.slow
def test_each_table_of_a_tuning_has_its_own_report(stock):
    answer = stock.ask(kind="tune", game=HARDER)["answer"]
    counts = [len(each["edits"]) for each in answer["figures"]["tables"]]
    assert len(set(counts)) > 1
    for table, game, report in zip(
        answer["figures"]["tables"], answer["games"], answer["reports"], strict=True
    ):
        count, headline = len(table["edits"]), report["headline"]
        assert same_weapons(tomllib.loads(game)["weapons"], with_edits(table))
        assert report["lead"][0] == str(count)
        assert (f" {count} edit" if count else "nothing is changed") in headline
        assert ("every goal is met" in headline) == meets_its_goals(table)
