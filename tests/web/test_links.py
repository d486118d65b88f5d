"""Sharing a game and its open question by a link."""

import random
from pathlib import Path

import pytest
from driving import (
    answered,
    cell,
    fragment,
    from_file_menu,
    headline,
    link_to,
    open_game,
    press,
    setting,
    settled,
    shared_link,
    type_in,
    view,
)
from playwright.sync_api import expect

import tiltyard

SAMPLES = Path(__file__).parents[1] / "data/links"


def stored(page):
    return page.evaluate("Object.keys(localStorage)")


def test_a_link_of_format_1_opens(page, serve):
    """Never rewrite this sample: people have posted links like it."""
    page.goto(serve().address + (SAMPLES / "format-1.txt").read_text().strip())
    expect(headline(page)).to_contain_text("Þóra with Pike")
    # She fells the dummy on a roll of 11 or more, so the rounds are geometric, and it never hurts her.
    expect(headline(page)).to_contain_text("lasts 2 rounds")


def test_a_link_opens_the_same_answer_beside_the_readers_own_work(page, opened):
    type_in(page, "Sword: damage", "2d6")
    view(page, "Duel")
    setting(page, "First blow").select_option("b")
    settled(page)
    answered(page)
    link, shared = shared_link(page), headline(page).inner_text()
    type_in(page, "Sword: damage", "1d4")
    settled(page)

    for copy, edit in ("shared", None), ("shared", "1d8"), ("shared 2", None):
        page.goto(link)
        expect(page).to_have_title(f"marches ({copy}) · Tiltyard")
        expect(page).not_to_have_url(link)
        expect(headline(page)).to_have_text(shared)
        if edit:
            type_in(page, "Sword: damage", edit)
            settled(page)
    for name, damage in ("marches.toml", "1d4"), ("marches (shared)", "1d8"):
        open_game(page, name)
        expect(cell(page, "Sword: damage")).to_have_value(damage)


@pytest.mark.slow
def test_a_link_from_another_address_can_be_pasted_and_leaves_the_readers_dice(page, opened, game_file):
    view(page, "Dice odds")
    dice = page.locator("#answers textarea")
    dice.fill("7d7")
    expect(headline(page)).to_contain_text("7d7")
    link = link_to(game_file.read_text(), view="dice", settings={"dice": {"text": "2d9"}})
    from_file_menu(page, "Open a link…")
    page.get_by_label("Link", exact=True).fill(f"https://example.org/{link[:70]}\n{link[70:]}).")
    page.keyboard.press("Enter")
    expect(headline(page)).to_contain_text("2d9")
    open_game(page, "marches.toml")
    expect(headline(page)).to_contain_text("7d7")


@pytest.mark.slow
def test_a_link_opens_though_a_mail_program_has_escaped_its_marks(page, opened, game_file):
    link = link_to(game_file.read_text())
    page.goto(opened.address + link.translate({ord(mark): f"%{ord(mark):X}" for mark in "=.-_"}))
    expect(page).to_have_title("theirs (shared) · Tiltyard")


@pytest.mark.slow
def test_a_shared_game_without_gear_opens_on_its_fighters_and_asks_for_no_more(page, serve):
    party = Path(__file__).parents[2] / "examples/party.toml"
    page.goto(serve().address + link_to(party.read_text("utf-8")))
    answered(page)
    expect(cell(page, "ogre: hit points")).to_have_value("59")
    expect(page.get_by_label("Next steps")).to_be_hidden()


def test_a_bad_link_gets_its_message_and_changes_nothing(page, opened, game_file, tmp_path):
    text, marker = game_file.read_text(), tmp_path / "ran"
    (rules := tmp_path / "rules.py").write_text(f"open({str(marker)!r}, 'w')")
    good, before = link_to(text), stored(page)
    for link, message in [
        (good[:-9], "damaged, or was cut short"),
        (fragment({}, version=2), "a later version"),
        (good[:60] + good[60:70].swapcase() + good[70:], "damaged"),
        (link_to(" " * 5_000_000), "more than Tiltyard can open"),
        (link_to(text, settings={"overview": 3}), "damaged"),
        (link_to(random.Random(0).randbytes(60_000).hex()), "more than Tiltyard can open"),
        ("#share=", "damaged"),
        (fragment({}, version=3), "a later version"),
        ("#share", "damaged"),
        (link_to(text.replace("hitpoints", rules.as_posix())), "The game in this link cannot be opened"),
    ]:
        page.goto(opened.address + link)
        expect(page.locator("#notices")).to_contain_text(message)
    assert stored(page) == before and not marker.exists()


@pytest.mark.slow
def test_a_game_too_large_for_a_link_is_refused(page, serve, tmp_path):
    notes = "".join(f"# {random.Random(line).randbytes(50).hex()}\n" for line in range(1200))
    (path := tmp_path / "long.toml").write_text(notes + tiltyard.load("hitpoints").to_toml())
    page.goto(f"{serve(path).address}/#overview")
    answered(page)
    press(page, "Share")
    expect(page.locator("#notices")).to_contain_text("too large for a link")


@pytest.mark.slow
@pytest.mark.parametrize("typed", ["example.org/game/", "https://example.org/game/#matchup"])
def test_the_desktop_can_make_a_link_to_a_site(page, opened, typed):
    press(page, "Share")
    page.get_by_label("Address of a site").fill(typed)
    assert (
        page.get_by_label("Link", exact=True).input_value().startswith("https://example.org/game/#share=1.")
    )


@pytest.mark.slow
def test_a_link_is_tried_again_after_a_failed_download(page, stock, game_file):
    page.route("**/api/draft", lambda route: route.abort(), times=2)
    page.goto(stock.address + link_to(game_file.read_text()))
    expect(page.locator("#notices")).to_contain_text("The link will open as soon as it can")
    expect(page).to_have_title("theirs (shared) · Tiltyard")
    expect(page.locator("#notices")).to_be_empty()


@pytest.mark.slow
def test_a_link_to_dice_carries_no_game_and_opening_it_twice_makes_one_copy(page, stock):
    page.goto(f"{stock.address}/#dice")
    page.locator("#answers textarea").fill("7d7")
    expect(headline(page)).to_contain_text("7d7")
    link = shared_link(page)
    assert len(link) < 300
    for typed in "1d4", "2d4":
        page.goto(link)
        expect(page).to_have_title("Dice (shared) · Tiltyard")
        expect(headline(page)).to_contain_text("7d7")
        page.locator("#answers textarea").fill(typed)
        expect(headline(page)).to_contain_text(typed)


def test_a_link_of_the_last_release_opens_in_the_matching_page(page, stock, game_file):
    for name, tab, shown in [
        ("matchup", "sheets", "#answers .columns .headline"),
        ("matchup", "best", "#pages [aria-current]:text('Best play')"),
        ("balance", "goals", "#pages [aria-current]:text('Goals and tuning')"),
        ("explore", "rulebook", "#pages [aria-current]:text('Tables for print')"),
    ]:
        page.goto(stock.address + link_to(game_file.read_text(), view=name, settings={name: {"tab": tab}}))
        expect(page.locator(shown).first).to_be_visible()
