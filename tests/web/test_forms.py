"""Nested fields as forms, and the tables' rows."""

import tomllib

import pytest
from driving import PASTE, cell, downloaded, held, open_example, press, type_in
from playwright.sync_api import expect


def data(page):
    return tomllib.loads(downloaded(page, "Save").path().read_text())


def joes_armor_form(page, stock, armor):
    page.goto(stock.address)
    open_example(page, "stagger", "Duel")
    press(page, "Fighters")
    type_in(page, "joe: armor", armor)
    cell(page, "joe: armor").click()
    press(page, "Edit as a form")
    return page.get_by_role("dialog")


@pytest.mark.slow
def test_a_suit_of_armor_and_a_body_are_forms(page, stock):
    form = joes_armor_form(page, stock, "chain")
    expect(cell(form, "Everywhere 1")).to_have_value("chain")
    cell(form, "New name").fill("head")
    page.keyboard.press("Enter")
    cell(form, "Head 1").select_option("light plate")
    press(cell(form, "head"), "+ Add")
    cell(form, "Head 2").select_option("padded")
    press(form, "Move Head 2 up")
    expect(cell(form, "Head 1")).to_have_value("padded")
    press(form, "Done")
    expect(cell(page, "joe: armor")).to_have_value("everywhere: chain; head: padded + light plate")
    assert data(page)["fighters"]["joe"]["armor"] == {
        "everywhere": "chain",
        "head": ["padded", "light plate"],
    }

    press(page, "Options")
    bodies = page.get_by_role("group", name="Bodies")
    cell(bodies, "New name").last.fill("blob")
    page.keyboard.press("Enter")
    cell(cell(bodies, "blob"), "Faces").fill("torso, torso, chink")
    written = data(page)["options"]["bodies"]
    assert written["blob"]["faces"] == ["torso", "torso", "chink"]
    assert "humanoid" in written


def test_an_edit_reaches_its_entry_while_others_are_being_renamed_moved_and_removed(page, stock):
    form = joes_armor_form(page, stock, "head: padded + chain + light plate")
    expect(cell(form, "Head 3")).to_have_value("light plate")
    with held(page, "draft"):
        cell(form, "Rename head").fill("torso")
        press(form, "Move Head 3 up")
        press(form, "Remove Head 1")
        cell(form, "Head 2").select_option("padded")
    press(form, "Done")
    assert data(page)["fighters"]["joe"]["armor"] == {"torso": ["light plate", "padded"]}


@pytest.mark.slow
def test_delete_takes_every_selected_row_but_only_a_word_inside_a_cell(page, opened):
    rows = page.locator("[data-part=armor] tbody tr")
    cell(page, "Jack: name").click()
    page.evaluate(PASTE, "Mail +1\theavy\t4\nMail -1\theavy\t2\n")
    expect(rows).to_have_count(4)
    cell(page, "Jack: note").click()
    page.keyboard.type("old coat")
    page.keyboard.press("Home")
    page.keyboard.press("Control+Delete")
    expect(cell(page, "Jack: note")).not_to_have_value("old coat")
    cell(page, "Mail: name").click()
    cell(page, "Mail -1: name").click(modifiers=["Shift"])
    press(page.locator("[data-part=armor]"), "Delete")
    expect(rows).to_have_count(1)
    press(page, "Undo")
    expect(rows).to_have_count(4)


def test_enter_in_the_last_row_leaves_its_cell_ready_to_be_typed_over(page, opened):
    cell(page, "Mail: defense").click()
    page.keyboard.type("4\n5\n")
    expect(cell(page, "Mail: defense")).to_have_value("5")


@pytest.mark.slow
def test_a_menus_buttons_take_the_focus_in_safari_too(page, opened):
    expect(page.locator(".menu :is(button, summary):not([tabindex='0'])")).to_have_count(0)


@pytest.mark.slow
def test_a_goals_names_are_tags_even_if_they_hold_commas(page, stock):
    page.goto(stock.address)
    open_example(page, "pool", "One attack")
    press(page, "Goals")
    rows = page.get_by_role("group", name="Rows", exact=True)
    expect(rows.locator(".tag")).to_have_text(["Bastard Sword, Two-Handed✕"])
    with held(page, "draft"):
        for name in "Spear, Thrown", "Mace":
            rows.get_by_role("combobox").fill(name)
            page.keyboard.press("Enter")
        press(rows, "Remove Bastard Sword, Two-Handed")
    assert [goal["rows"] for goal in data(page)["goals"] if "no_worse_than" in goal] == [
        ["Spear, Thrown", "Mace"]
    ]


@pytest.mark.slow
def test_options_stand_under_the_comments_that_the_rules_have_among_them(page, stock):
    page.goto(stock.address)
    open_example(page, "hitpoints", "One attack")
    press(page, "Options")
    titles = page.locator(".form h3:visible")
    expect(titles).to_contain_text(["Rolling to hit", "Critical hits", "Distance"])
    page.get_by_label("Find a setting").fill("critical hits")
    expect(titles).to_have_text(["Critical hits"])
