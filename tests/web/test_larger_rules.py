"""Format 3 on the page: further tables, columns by part, parties, and answers that have to be simulated."""

import tomllib

import pytest
from driving import answered, ask, cell, press, type_in, view
from playwright.sync_api import expect

GAME = """format = 3
rules = '''
gear charm:
    damage = 1d2

fighter:
    life = 6
    soak = 0 for each of "head", "body"
    charms = list of charm

tracks:
    hp = life

health hp

turn:
    cast = choose(my.charms)
    part = "head" if 1d4 = 1 else "body"
    foe.hp -= max(roll(cast.damage) - foe.soak[part], 1)
'''

[charm]
spark = {}
bolt = { damage = "1d6" }
storm = { like = "bolt" }

[fighters]
witch = { charms = ["spark", "bolt"], soak = { body = 1 } }
imp = { charms = ["spark"], soak = 1 }
"""
RULES = tomllib.loads(GAME)["rules"]


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "charms.toml").write_text(GAME)
    return path


def drafted(stock, *edits, game=GAME):
    return stock.http.post("/api/draft", json={"game": game, "edits": edits}).raise_for_status().json()


@pytest.mark.slow
def test_a_further_table_and_a_column_by_part_are_edited_like_any_other(page, serve, path):
    page.goto(f"{serve(path).address}/#matchup")
    expect(page.locator(".tallies")).to_contain_text("100%")
    press(page, "Charm")
    type_in(page, "bolt: name", "lance")
    page.keyboard.press("Control+Enter")
    page.keyboard.type("hex\n")
    type_in(page, "hex: damage", "2d4")
    press(page, "Fighters")
    expect(cell(page, "imp: soak")).to_have_value("1")
    type_in(page, "imp: charms", "spark, hex")
    type_in(page, "imp: soak", "2")
    cell(page, "witch: name").click()
    page.locator(".form").get_by_role("textbox", name="head", exact=True).fill("3")
    press(page, "Save")
    expect(page.locator(".state")).to_have_text("Saved")
    saved = tomllib.loads(path.read_text())
    assert saved["charm"] == {
        "spark": {},
        "lance": {"damage": "1d6"},
        "storm": {"like": "lance"},
        "hex": {"damage": "2d4"},
    }
    assert saved["fighters"] == {
        "witch": {"charms": ["spark", "lance"], "soak": {"head": 3, "body": 1}},
        "imp": {"charms": ["spark", "hex"], "soak": 2},
    }
    answered(page)


@pytest.mark.parametrize(
    ("old", "new"), [("turn:", "turn"), ("charm", "rune"), ("    damage = 1d2", "    harm = 1d2")]
)
def test_a_further_table_outlasts_a_slip_in_the_rules(stock, old, new):
    slip = {"kind": "rules", "before": RULES, "after": RULES.replace(old, new)}
    broken = drafted(stock, slip)
    assert broken["faults"] and len(broken["parts"]["charm"]["rows"]) == 3
    undo = {"kind": "merge", "before": broken["game"], "after": GAME}
    assert drafted(stock, undo, game=broken["game"])["game"] == GAME


def test_a_simulated_answer_shows_roughly_then_sharpens_and_can_be_canceled(page, opened):
    late = []

    def hold_sharp(route):
        asked = route.request.post_data_json
        late.append(route) if asked["kind"] == "battle" and not asked.get("rough") else route.continue_()

    page.route("**/api/jobs", hold_sharp)
    view(page, "Battle")
    panel = page.locator("#answers .panel")
    expect(panel).to_contain_text("Sharpening a rough answer")
    expect(panel).to_contain_text("1,000 battles")
    press(page, "Cancel")
    expect(panel).to_contain_text("only rough")
    page.unroute("**/api/jobs")
    press(page, "Try again")
    answered(page)
    expect(panel).not_to_contain_text(" 1,000 battles")


def test_a_party_is_played_out(page, serve, path):
    page.goto(f"{serve(path).address}/#play")
    page.get_by_label("Several on a side").check()
    page.get_by_label("I make").select_option("none")
    expect(page.locator(".turn")).to_contain_text("2")
    answered(page)
    press(page, "Skip ahead")
    expect(page.locator(".log")).to_contain_text("witch 2")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["matters", "encounters", "builds"])
def test_a_long_question_is_asked_with_a_button(page, opened, kind):
    ask(page, kind)
    answered(page)
    expect(page.locator("#answers table").first).to_be_visible()
