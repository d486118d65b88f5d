"""Writing one's own rules on the page."""

import tomllib
from textwrap import indent

import pytest
from driving import answered, cell, headline, press, question, settled, type_in, view
from playwright.sync_api import expect

import tiltyard
from tiltyard.games import starters

D20 = starters.text_of("d20")
RULES = tomllib.loads(D20)["rules"]


def draft(served, *edits, game=D20):
    return served.http.post("/api/draft", json={"game": game, "edits": edits})


def rewriting(old, new):
    return {"kind": "rules", "before": RULES, "after": RULES.replace(old, new)}


def test_rules_with_a_fault_are_kept_as_typed_with_every_value_in_the_tables(stock):
    typed = "foe.hp -= max(damage, ''' \\ \x07"
    broken = draft(stock, rewriting("foe.hp -= max(damage, 1)", typed)).json()
    (fault,) = broken["faults"]
    assert typed in broken["rules"]["text"].splitlines()[fault["line"] - 1]
    assert broken["parts"]["weapons"]["rows"][0]["cells"][:2] == ["1d4", "19"]
    typing = {"kind": "set", "part": "weapons", "field": "threat", "text": "0"}
    assert "mend the rules first" in draft(stock, typing, game=broken["game"]).json()["error"]
    mending = {"kind": "rules", "before": broken["rules"]["text"], "after": RULES}
    assert draft(stock, mending, game=broken["game"]).json()["game"] == D20


def test_removing_a_heading_keeps_its_table(stock):
    rules = "tracks:\n  hp = 5\nhealth hp\nturn: foe.hp -= 1\n"
    found = draft(stock, {"kind": "rules", "before": RULES, "after": rules}).json()
    assert 'need the heading "weapon:"' in found["faults"][0]["message"]
    assert tomllib.loads(found["game"])["weapons"] == tomllib.loads(D20)["weapons"]


def test_two_tabs_may_change_different_lines_but_not_the_same_one(stock):
    both = draft(stock, rewriting("attack = 2", "attack = 3"), rewriting("/ 4", "/ 2")).json()
    assert both["rules"]["text"] == RULES.replace("attack = 2", "attack = 3").replace("/ 4", "/ 2")
    assert draft(stock, rewriting("/ 4", "/ 3"), rewriting("/ 4", "/ 2")).status_code == 409


@pytest.mark.parametrize(("game", "part"), [(D20, "weapons"), (starters.text_of("dwindle"), "armor")])
def test_a_declared_column_can_be_filled_in_at_once(stock, game, part):
    declaring = {"kind": "declare", "part": part, "name": "reach", "default": "1", "about": "In\nyards."}
    filling = [{"kind": "add", "part": part}, {"kind": "set", "part": part, "field": "reach", "text": "3"}]
    found = draft(stock, declaring, *filling, game=game).json()
    assert "\n    reach = 1  # In yards.\n\n" in found["game"]
    assert (found["faults"], next(iter(tomllib.loads(found["game"])[part].values()))["reach"]) == ([], 3)
    assert "means dice" in draft(stock, declaring | {"name": "d6"}, game=game).json()["error"]


def test_the_tuners_ranges_follow_a_renamed_column(stock):
    game = D20 + '\n[balance.ranges]\n"weapons.*.threat" = [17, 20]\n'
    moving = {"kind": "move_values", "part": "weapons", "field": "threat", "to": "keen"}
    found = draft(stock, rewriting("threat", "keen"), moving, game=game).json()
    assert tomllib.loads(found["game"]) == tomllib.loads(game.replace("threat", "keen"))


def rules_box(page):
    return page.get_by_role("textbox", name="Rules", exact=True)


def retype(page, old, new):
    """Select some of the rules and type over them."""
    box = rules_box(page)
    at = box.input_value().index(old)
    box.focus()
    box.evaluate("(box, [start, end]) => box.setSelectionRange(start, end)", [at, at + len(old)])
    page.keyboard.type(new)


def moved(page, before):
    expect(headline(page)).not_to_have_text(before)
    answered(page)
    return headline(page).inner_text()


def test_a_designer_makes_a_game_of_their_own_and_finds_it_again(page, stock):
    page.goto(stock.address)
    press(page, "New game")
    page.get_by_role("radio", name="A d20 against armor").check()
    page.get_by_label("Start with sample").check()
    press(page, "Create")
    expect(page).to_have_title("My game.toml · Tiltyard")
    view(page, "Matchup")
    answered(page)
    first = headline(page).inner_text()

    retype(page, "max(damage, 1)", "max(damage - 3, 1)")
    second = moved(page, first)

    retype(page, "\n\narmor:", "\nkeen = 0\n")
    page.keyboard.press("Shift+Tab")
    page.keyboard.type("armor:")
    expect(page.locator(".remarks .warning")).to_contain_text('The column "keen" is never read')
    retype(page, "- 3", "- 3 + keen")
    expect(page.locator(".remarks .error")).to_contain_text('Did you mean "my.weapon.keen"')
    expect(page.locator(".code .error .marked")).to_have_text("keen")
    retype(page, "+ keen", "+ my.weapon.keen")
    expect(page.locator(".remarks p")).to_have_count(0)

    press(page, "Weapons & armor")
    type_in(page, "sword: keen", "4")
    third = moved(page, second)

    press(page, "Rules")
    page.locator(".sample li", has_text="foe.hp goes from").first.get_by_role("button").hover()
    expect(page.locator(".code .lit")).to_contain_text("foe.hp -= max(damage - 3 + my.weapon.keen, 1)")
    retype(page, "# Roll a d20", "# Mine. Roll a d20")  # with no pause before the page is left
    page.reload()
    expect(headline(page)).to_have_text(third)
    settled(page)
    assert rules_box(page).input_value().startswith("# Mine.")
    assert "max(damage - 3 + my.weapon.keen, 1)" in rules_box(page).input_value()
    press(page, "Weapons & armor")
    expect(cell(page, "sword: keen")).to_have_value("4")


def test_a_column_that_is_renamed_or_removed_keeps_its_values_until_asked(page, serve, tmp_path):
    (path := tmp_path / "mine.toml").write_text(D20)
    page.goto(serve(path).address)
    rules_box(page).fill(RULES.replace("threat", "keen"))
    expect(page.locator(".remarks")).to_contain_text("its values in 3 rows of weapons")
    press(page, "Move to keen")
    press(page, "Weapons & armor")
    expect(cell(page, "rapier: keen")).to_have_value("18")

    press(page, "Rules")
    rules_box(page).fill(RULES.replace("my.weapon.threat", "20").replace("threat =", "#"))
    press(page, "Delete…")
    question(page).get_by_role("button", name="Cancel").click()
    press(page, "Delete…")
    question(page).get_by_role("button", name="Delete").click()
    expect(page.locator(".remarks p")).to_have_count(0)
    press(page, "Undo")
    expect(page.locator(".remarks")).to_contain_text('no longer declare "keen"')


def test_the_examples_under_the_editor_are_rules_that_work(page, serve, tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        starters.text_of("d20").split("[weapons]")[0] + "[fighters.a]\n"
    )
    page.goto(serve(path).address)
    expect(page.locator(".about")).to_contain_text("Roll a d20")
    page.get_by_text("How to write rules").click()
    declarations, turn = (
        each.locator("dd").all_inner_texts() for each in page.locator(".phrasebook dl").all()
    )
    rules_box(page).fill("\n".join(["# All of them.", *declarations, indent("\n".join(turn), "    ")]))
    expect(page.locator(".about")).to_have_text("All of them.")
    page.get_by_text("A sample fight, line by line").click()
    expect(page.locator(".sample li").first).to_be_visible()
    expect(page.locator(".remarks .error")).to_have_count(0)


def test_a_new_game_waits_for_the_starters_and_lists_them_first(page, stock):
    held = []
    page.route("**/api/games", lambda route: held.append(route))
    with page.expect_request("**/api/games"):
        page.goto(stock.address)
    expect(page.get_by_role("button", name="New game", exact=True)).to_be_disabled()
    held[0].continue_()
    press(page, "New game")
    expect(page.get_by_role("radio").first).to_be_checked()


def test_each_goal_on_offer_is_ready_to_check(page, serve, tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        D20.replace("\nweapon:\n", "\nweapon:\n    keen = 0\n").replace("dagger =", '"dagger, long" =')
    )
    page.goto(serve(path).address)
    press(page, "Goals")
    kinds = ["No obvious choice", "An even spread", "Different rows", "Few modifiers", "Bounds on a column"]
    for number, kind in enumerate([*kinds, "No worse than"], 1):
        press(page, f"+ {kind}")
        expect(page.get_by_role("region", name=f"Goal {number}").get_by_label("Name")).to_be_focused()
    page.keyboard.press("Control+s")
    expect(page.locator("#toast")).to_contain_text("Saved")
    *_, few, bounded, compared = tiltyard.load(path).goals
    assert (list(few.modifiers), bounded.column, list(compared.no_worse_than)) == (
        ["threat"],
        "keen",
        ["dagger, long"],
    )
