"""The page as a newcomer finds it: the first screen, My games, the report card and the manual."""

import os
import re
from itertools import chain
from pathlib import Path

import pytest
from driving import (
    QUESTIONS,
    answered,
    cell,
    downloaded,
    my_games,
    new_game,
    open_game,
    press,
    question,
    type_in,
    view,
)
from playwright.sync_api import expect

import tiltyard
from tiltyard.games import starters
from tiltyard.web import demo, manual

ROOT = Path(__file__).parents[2]
AXE = ROOT / "node_modules/axe-core/axe.min.js"


def test_the_first_screens_answer_moves_with_its_rules_and_a_return_lands_in_ones_own_game(page, stock):
    page.goto(stock.address)
    game = tiltyard.load(demo.GAME)
    for target in 8, 10:
        page.get_by_label("The roll needed to hit", exact=True).fill(str(target))
        duel = tiltyard.duel(game.set({"options.target": target}), "duelist", "knight")
        expect(page.locator(".demo .figure")).to_have_text(f"{duel.win:.1%}")
    expect(page.get_by_role("region", name="Examples").get_by_role("button")).to_have_count(
        len(starters.names()) + 6
    )
    page.reload()
    new_game(page, "Mine", "A d20 against armor")
    expect(page.get_by_role("region", name="Next steps")).to_contain_text("Fill in your game")
    later = page.context.new_page()
    later.goto(stock.address)
    expect(later).to_have_title("Mine · Tiltyard")


@pytest.mark.slow
def test_games_are_renamed_copied_and_deleted_and_back_returns_to_the_last(page, opened):
    type_in(page, "Sword: damage", "2d6")
    press(my_games(page), "Copy marches.toml")
    expect(page).to_have_title("marches copy · Tiltyard")
    expect(cell(page, "Sword: damage")).to_have_value("2d6")
    view(page, "Dice odds")
    page.reload()
    listed = my_games(page)
    expect(listed.get_by_role("listitem").filter(has_text="marches copy")).to_contain_text(
        "Only in this browser"
    )
    press(listed, "Rename marches copy")
    page.keyboard.type("Borders\n")
    press(listed, "Close")
    expect(page).to_have_title("Borders · Tiltyard")
    page.go_back()
    page.go_back()
    expect(page).to_have_title("marches.toml · Tiltyard")
    page.go_forward()
    expect(page).to_have_title("Borders · Tiltyard")

    other = page.context.new_page()
    other.goto(f"{opened.address}/#dice")
    open_game(other, "Borders")
    press(my_games(page), "Delete Borders")
    expect(question(page)).to_contain_text("cannot be undone")
    press(question(page), "Delete")
    expect(other).to_have_title("Tiltyard")
    page.reload()
    expect(page.get_by_role("region", name="My games").get_by_role("listitem")).to_have_count(1)


def test_the_report_card_gives_the_duels_figures_opens_its_evidence_and_is_saved_as_a_page(
    page, opened, game_file
):
    view(page, "Report card")
    answered(page)
    duel = tiltyard.duel(game_file, "bandit", "guard")
    swing = page.locator(".card > ul > li").filter(has_text="How swingy")
    expect(swing.locator(".figure b")).to_have_text(f"{duel.score:.1%}")
    swing.locator("summary").click()
    expect(swing.locator(".heat")).to_contain_text(f"{1 - duel.score:.1%}")
    type_in(page, "Sword: damage", "3d6")
    expect(swing.locator(".figure")).to_contain_text(f"was {duel.score:.1%}")
    answered(page)
    saved = downloaded(page, "Save as a page").path().read_text()
    assert all(title in saved for title in page.locator(".card li > .lead h2").all_inner_texts())
    page.get_by_role("link", name="Tune it").click()
    expect(page.get_by_role("button", name="Tune", exact=True)).to_be_in_viewport()


def test_the_card_says_what_a_choice_is_worth(stock):
    rules = 'tracks:\n  hp = 1\nhealth hp\nturn:\n  if choose("miss", "hit") = "hit":\n    foe.hp -= 1\n'
    game = f"format = 2\nrules = '''\n{rules}'''\n[fighters.a]\n"
    assert stock.ask(kind="card", game=game, line="skill")["answer"]["report"]["lead"][0] == "100%"


@pytest.mark.slow
def test_a_game_without_gear_is_offered_only_what_fits_it(page, serve):
    page.goto(f"{serve(ROOT / 'examples/party.toml').address}/#overview")
    answered(page)
    expect(page.get_by_label("Attacker")).to_be_hidden()
    view(page, "Vary a number")
    answered(page)
    page.get_by_label("Values").first.fill("10 to 12")
    expect(page.locator("#answers tbody tr")).to_have_count(3)
    press(page, "Goals")
    expect(page.locator(".tools.adding button:visible")).to_have_text(["+ Bounds on a measure"])


@pytest.mark.slow
def test_the_manual_is_one_click_away_and_its_links_lead_somewhere(page, stock):
    page.goto(stock.address)
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Manual").click()
    opened.value.get_by_role("link", name="Written rules").first.click()
    expect(opened.value.get_by_role("heading", level=1)).to_have_text("Written rules")
    for name, content in manual.files().items():
        for link in (
            re.findall(r'(?:href|src)="(?!http)([^"#]+)', content.decode()) if name.endswith("html") else ()
        ):
            assert stock.http.get(f"/manual/{name}/../{link}").status_code == 200, (name, link)


@pytest.mark.slow
def test_a_stopped_server_is_to_be_restarted_with_its_file(page, opened):
    opened.stop()
    type_in(page, "Sword: damage", "1d8")
    expect(page.locator("#notices")).to_contain_text("tiltyard serve marches.toml")


@pytest.mark.slow
@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (375, "dark")])
def test_axe_finds_no_fault_on_any_screen(page, stock, width, scheme):
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "this test needs: npm install --no-package-lock"
        )
    faults = {}

    def check(screen):
        expect(page.locator("[data-state=working]:visible")).to_have_count(0)
        page.evaluate(AXE.read_text())
        for each in page.evaluate("axe.run({ preload: false })")["violations"]:
            faults[screen, each["id"]] = [node["html"][:150] for node in each["nodes"][:3]]
        assert page.evaluate(
            "[...document.querySelectorAll('body, #answers')].every(e => e.scrollWidth <= e.clientWidth)"
        ), screen

    page.set_viewport_size({"width": width, "height": 720})
    page.emulate_media(color_scheme=scheme)
    page.goto(stock.address)
    expect(page.locator(".demo")).to_be_visible()
    check("first")
    new_game(page, "Mine", "A pool that can be pushed", samples=True)
    for tab in "Rules", "Weapons & armor", "Fighters", "Goals":
        press(page, tab)
        check(tab)
    if width < 900:
        press(page, "Answers")
    for name in [*chain(*QUESTIONS.values()), "Dice odds", "Joules into damage"]:
        view(page, name)
        check(name)
    my_games(page)
    check("My games")
    page.goto(f"{stock.address}/manual/docs/rules.html")
    check("manual")
    assert faults == {}
