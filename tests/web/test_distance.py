"""The page under `closing`, and with a toss in each round."""

from driving import headline, setting, view
from playwright.sync_api import expect


def test_the_page_tosses_each_round_and_shows_the_distance(page, serve, game_file):
    game_file.write_text(game_file.read_text() + "\n[options]\nclosing = true\nrange = 150\n")
    page.goto(f"{serve(game_file).address}/#matchup")
    setting(page, "First blow").select_option("each")
    expect(headline(page)).to_contain_text("tossed for in each round; closing from range 150")

    view(page, "Play it out")
    page.get_by_label("First blow").select_option("a")
    turn = page.locator(".turn")
    expect(turn.locator(".between")).to_have_text("distance: 150")
    turn.get_by_role("button", name="advance").click()
    expect(turn.locator(".between")).to_have_text("distance: 120")
