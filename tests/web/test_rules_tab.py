"""Writing one's own rules on the page."""

import tomllib

import pytest
from driving import PASTE, answered, cell, headline, new_game, press, question, settled, type_in, view
from playwright.sync_api import expect
from web.test_firefox import eventually

import tiltyard
from tiltyard.games import starters
from tiltyard.games.game import from_text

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


VIEW = "const MAIN = document.querySelector('[type=module]').src;"
VIEW += "const view = (await import(new URL('vendor/codemirror.js', MAIN))).EditorView.findFromDOM(box);"


def rules_text(page):
    return rules_box(page).evaluate(f"async box => {{ {VIEW} return view.state.doc.toString(); }}")


def select(page, old):
    at = rules_text(page).index(old)
    selection = {"selection": {"anchor": at, "head": at + len(old)}, "scrollIntoView": True}
    rules_box(page).evaluate(f"async (box, to) => {{ {VIEW} view.focus(); view.dispatch(to); }}", selection)


def retype(page, old, new):
    select(page, old)
    page.keyboard.type(new)


def replace_rules(page, text):
    select(page, rules_text(page))
    rules_box(page).evaluate(PASTE.replace("text =>", "(_, text) =>"), text)


def moved(page, before):
    expect(headline(page)).not_to_have_text(before)
    answered(page)
    return headline(page).inner_text()


def test_a_designer_makes_a_game_of_their_own_and_finds_it_again(page, stock):
    page.goto(stock.address)
    new_game(page, "My game", "A d20 against armor", samples=True)
    view(page, "Duel")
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
    expect(page.locator(".cm-lintRange-error")).to_have_text("keen")
    retype(page, "+ keen", "+ my.weapon.keen")
    expect(page.locator(".remarks p")).to_have_count(0)

    press(page, "Weapons & armor")
    type_in(page, "sword: keen", "4")
    third = moved(page, second)

    press(page, "Rules")
    page.get_by_text("A sample fight, line by line").click()
    page.locator(".sample li", has_text="foe.hp goes from").first.get_by_role("button").hover()
    expect(page.locator(".code .lit")).to_contain_text("foe.hp -= max(damage - 3 + my.weapon.keen, 1)")
    retype(page, "# Roll a d20", "# Mine. Roll a d20")  # with no pause before the page is left
    page.reload()
    expect(headline(page)).to_have_text(third)
    settled(page)
    assert rules_text(page).startswith("# Mine.")
    assert "max(damage - 3 + my.weapon.keen, 1)" in rules_text(page)
    press(page, "Weapons & armor")
    expect(cell(page, "sword: keen")).to_have_value("4")


@pytest.mark.slow
def test_a_stock_games_rules_become_its_own_and_undo_brings_them_back(page, serve, tmp_path):
    tiltyard.new("pool", path := tmp_path / "mine.toml")
    page.goto(serve(path).address)
    view(page, "Duel")
    answered(page)
    first = headline(page).inner_text()
    press(page, "Rules")
    shown = page.get_by_role("region", name="Stock rules")
    expect(shown).to_contain_text("define retreat")
    assert shown.evaluate("box => box.scrollWidth <= box.clientWidth"), "long lines should wrap"
    page.get_by_label("Leave out the options that I do not use").check()
    expect(shown).not_to_contain_text("define retreat")
    press(page, "Edit these rules")
    expect(page.get_by_role("textbox", name="Rules")).to_be_visible()
    settled(page)
    press(page, "Undo")
    expect(shown).to_contain_text("define retreat")
    press(page, "Redo")
    retype(page, "defense + _wins_ties", "defense - 2")
    moved(page, first)


def test_a_stock_game_that_cannot_be_written_out_still_shows_its_systems_rules(stock):
    game = tiltyard.load("pool").set({"goals.2.options": {"deck": [1, 1]}}).to_toml()
    status = stock.http.post("/api/jobs", json={"kind": "stock_rules", "game": game}).json()
    while status["state"] == "working":
        status = stock.http.get(f"/api/jobs/{status['id']}").json()
    assert "a goal sets the option deck" in status["answer"]["figures"]["refusal"]
    assert "\nturn:\n" in status["answer"]["figures"]["rules"]
    assert "option deck" in draft(stock, {"kind": "own_rules"}, game=game).json()["error"]


@pytest.mark.slow
def test_a_column_that_is_renamed_or_removed_keeps_its_values_until_asked(page, serve, tmp_path):
    (path := tmp_path / "mine.toml").write_text(D20)
    page.goto(serve(path).address)
    replace_rules(page, RULES.replace("threat", "keen"))
    expect(page.locator(".remarks")).to_contain_text("its values in 3 rows of weapons")
    press(page, "Move to keen")
    press(page, "Weapons & armor")
    expect(cell(page, "rapier: keen")).to_have_value("18")

    press(page, "Rules")
    replace_rules(page, RULES.replace("my.weapon.threat", "20").replace("threat =", "#"))
    press(page, "Delete…")
    question(page).get_by_role("button", name="Cancel").click()
    press(page, "Delete…")
    question(page).get_by_role("button", name="Delete").click()
    expect(page.locator(".remarks p")).to_have_count(0)
    press(page, "Undo")
    expect(page.locator(".remarks")).to_contain_text('no longer declare "keen"')


@pytest.fixture
def written(page, serve, tmp_path):
    (path := tmp_path / "mine.toml").write_text(D20)
    page.goto(f"{serve(path).address}/#dice")  # which asks little of the server
    view(page, "Duel")
    answered(page)


INSERT = """async ([text, names]) => {
    const { RECIPES, insertions } = await import("/editor/recipes.js");
    for (const name of names ?? Object.keys(RECIPES)) {
        const found = insertions(RECIPES[name], text, "    ").sort((a, b) => a.from - b.from);
        for (const { from, to = from, insert } of found.reverse())
            text = text.slice(0, from) + insert + text.slice(to);
    }
    return text;
}"""
BY_PART = """format = 3
rules = '''
fighter:
    points = 2 for each of "head", "body"
tracks:
    left = points for each of "head", "body"
health sum(left)
turn:
    if 1d6 < 4:
        stop
    part = "head" if 1d6 = 6 else "body"
    foe.left[part] -= 1
'''
[fighters.a]
"""


def with_recipes(page, stock, game, names=None):
    before = tomllib.loads(game)["rules"]
    editing = {"kind": "rules", "before": before, "after": page.evaluate(INSERT, [before, names])}
    found = draft(stock, editing, game=game).json()
    assert found["faults"] == [], editing["after"]
    return found["game"]


def test_every_recipe_fits_every_starter_and_health_by_part(page, stock):
    page.goto(f"{stock.address}/#dice")
    for game in [*map(starters.text_of, starters.names()), BY_PART]:
        with_recipes(page, stock, game)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("roll", "usual", "with_advantage", "with_penalty"),
    [
        ("die = 1d20\n    if die = 20 or die + 1 >= 21:", 0.05, 1 - 0.95**2, 0.05),
        ("if 1d6 + 1 >= 5:", 1 / 2, 3 / 4, 1 / 3),
        ("hit = 1d100 <= 40\n    if hit:", 0.4, 0.64, 0.3),
        ("die = 1d10\n    if die <= 4:", 0.4, 0.64, 0.3),
        ("if 1d6 < 4:\n        stop\n    else:", 1 / 2, 3 / 4, 1 / 3),
        ("if 1d6 > 3:\n        stop\n    else:", 1 / 2, 3 / 4, 1 / 3),
        ("pool = faces(2d6)\n    if count(pool >= 4) > 0:", 3 / 4, 7 / 8, 1 / 2),
    ],
)
def test_advantage_and_a_wound_penalty_change_the_chance_to_hit(
    page, stock, roll, usual, with_advantage, with_penalty
):
    """A fighter with 0 for its hit points is badly hurt from the start, though it is not out."""
    page.goto(f"{stock.address}/#dice")
    rules = "fighter:\n    life = 0\ntracks:\n    hp = life down to -1\nhealth hp + 1\n"
    game = f"format = 3\nrules = '''\n{rules}turn:\n    {roll}\n        foe.hp -= 1\n'''\n[fighters.a]\n"
    for names, chance in ([], usual), (["Advantage"], with_advantage), (["Wound penalty"], with_penalty):
        changed = from_text(with_recipes(page, stock, game, names), "game")
        assert tiltyard.attack(changed, "a", "a").out == pytest.approx(chance), names
    both = ["Advantage", "Wound penalty"]
    one, other = (from_text(with_recipes(page, stock, game, each), "game") for each in (both, both[::-1]))
    assert tiltyard.attack(one, "a", "a").out == pytest.approx(tiltyard.attack(other, "a", "a").out)


def test_a_recipe_is_inserted_by_name_and_moves_the_answer(page, written):
    before = headline(page).inner_text()
    page.get_by_text("Insert a recipe").click()
    press(page, "Morale")
    moved(page, before)
    assert "out when hp <= 0\nout when running as fled" in rules_text(page)
    page.keyboard.press("Control+z")
    expect(headline(page)).to_have_text(before)
    assert rules_text(page) == RULES


@pytest.mark.slow
def test_the_editor_indents_completes_explains_and_lets_the_keyboard_out(page, written):
    retype(page, "\n\nrest:", "\nif hit:\nstop\nelse:\nbonus = my.weapon.th")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(["threat"])
    page.wait_for_timeout(100)  # a list that has only just opened ignores keys
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    margin = " " * 12
    assert (
        f"\n{margin}if hit:\n{margin}    stop\n{margin}else:\n{margin}    bonus = my.weapon.threat"
        in rules_text(page)
    )
    page.locator(".is-fighter", has_text="my.strength").hover(position={"x": 60, "y": 8})
    expect(page.locator(".cm-tooltip .help")).to_contain_text("Added to damage")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(rules_box(page)).not_to_be_focused()


@pytest.mark.slow
def test_a_grid_lines_up_once_the_caret_leaves_it(page, written):
    retype(page, "rest:", 'table spot:\nroll|part|bonus\n1 to 5|"a|b"|0\n6|"head"|\n')
    assert '    roll   | part   | bonus\n    1 to 5 | "a|b"  | 0\n    6      | "head" |\n' in rules_text(page)


@pytest.mark.slow
def test_typing_stays_in_its_line_when_another_tab_adds_one_above(page, written):
    retype(page, "/ 4", "/ 1")
    expect(page.locator(".state")).to_have_text("Not saved")
    other = page.context.new_page()
    other.goto(page.url)
    settled(other)
    retype(other, "# Roll a d20 ", "# Mine.\n# Roll a d20 ")
    eventually(lambda: rules_text(page).startswith("# Mine."))
    page.keyboard.type("0")
    assert rules_text(page) == "# Mine.\n" + RULES.replace("/ 4", "/ 10")


@pytest.mark.slow
def test_new_rules_in_place_of_a_samples_raise_one_question(page, written):
    replace_rules(
        page,
        "fighter:\n  life = 5\nweapon:\n  edge = 1\narmor:\n  soak = 0\n"
        "tracks:\n  hp = life\nhealth hp\nturn:\n  foe.hp -= 1d4\n",
    )
    press(page, "Delete them all…")
    press(question(page), "Delete")
    expect(page.locator(".remarks .error")).to_have_count(0)
    answered(page)


@pytest.mark.slow
def test_each_line_says_how_often_it_runs_and_what_it_gives(page, written, stock):
    soldier = {"name": "soldier"}
    lines = stock.ask(kind="lines", game=D20, a=soldier, b=soldier)["answer"]["figures"]["lines"]

    def at(text):
        return lines[str(RULES[: RULES.index(text)].count("\n") + 1)]

    # A soldier needs 11 on a d20 against its double. A hit does 1d8 + 2, and one hit in five a die more.
    assert (at("die = 1d20")["runs"], at("armor_class = foe")["gives"]) == (1, "15.0")
    assert at("if hit:")["mean"] == at("foe.hp -=")["runs"] == pytest.approx(0.5, abs=0.05)
    assert at("damage = damage_roll")["mean"] == pytest.approx(6.5, abs=0.3)
    assert at("damage += ")["runs"] == pytest.approx(0.1, abs=0.03)
    expect(page.locator(".tallies")).to_contain_text("% yes")
    retype(page, "max(damage, 1)", "max(")
    expect(page.locator(".tallies")).to_have_text("")


@pytest.mark.parametrize("target", ["foe", "choose(foes)"], ids=["in phases", "on the machine"])
def test_a_lines_figures_do_not_depend_on_how_it_is_told(stock, target):
    turn = ["repeat 2 times:", "  die = 1d6", "hit = die > 3", "if hit:", '  say "Ouch: 7"', "  foe.hp -= 2"]
    aiming = [f"foe = {target}"] * (target != "foe")
    rules = "\n  ".join(["tracks:\n  hp = 20\nhealth hp\nturn:", *turn[:2], *aiming, *turn[2:]])
    game = f"format = 3\nrules = '''\n{rules}\n'''\n[fighters.a]\n"
    lines = stock.ask(kind="lines", game=game, a={"name": "a"}, b={"name": "a"})["answer"]["figures"]["lines"]
    die, *_, hit, test, say, blow = (lines[each] for each in sorted(lines, key=int))
    assert (die["runs"], die["mean"]) == (2, pytest.approx(3.5, abs=0.15))
    assert (hit["runs"], test["runs"], say["gives"], blow["gives"]) == (1, 1, "", "-2.0")
    assert hit["mean"] == test["mean"] == say["runs"] == blow["runs"] == pytest.approx(0.5, abs=0.05)


@pytest.mark.slow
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
