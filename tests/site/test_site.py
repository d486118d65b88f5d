"""The built site in a browser, against the desktop."""

import base64
import io
import json
import re
import shutil
import zipfile
import zlib
from pathlib import Path
from xml.etree import ElementTree

import pytest
from driving import (
    answered,
    cell,
    headline,
    link_to,
    my_games,
    open_example,
    press,
    setting,
    settled,
    shared_link,
    type_in,
    view,
)
from playwright.sync_api import expect
from web.test_firefox import eventually, firefox, started  # noqa: F401
from web.test_rules_tab import rules_box, rules_text, select

import tiltyard
from tiltyard.cli import main
from tiltyard.games import starters
from tiltyard.site import builder
from tiltyard.systems import registry
from tiltyard.web import routes
from tiltyard.web.game_store import GameStore

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]  # the first test also builds the site

DATA = Path(__file__).parents[1] / "data"
STORE = GameStore(None, None)
API = 'const api = await import(new URL("api.js", document.querySelector("[type=module]").src));'
ASK = f"async question => {{ {API} return api.ask(question, () => {{}}).ended; }}"
DOWNLOAD = f"async ([report, form]) => {{ {API} return api.base64(await api.download(report, form)); }}"
WORKBOOK = f"async game => {{ {API} return api.base64(await api.workbook(game)); }}"
LOADED = 'performance.getEntriesByType("resource").map(each => each.name)'
SWORD = "Shortsword: dice"


@pytest.fixture(scope="module")
def site(browser, host):
    """One page for the tests that only ask questions, since each new one has to start Python."""
    page = browser.new_context(service_workers="block").new_page()
    page.goto(host.address)
    yield page
    page.context.close()


def named(name, **changes):
    return {"name": name, "changes": changes}


def fight(kind, text, **more):
    a, b, *_ = STORE.game(text).fighters
    return {"kind": kind, "game": text, "a": named(a), "b": named(b), **more}


def nearly(value):
    if isinstance(value, dict):
        return {key: nearly(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(nearly, value))
    return pytest.approx(value, rel=1e-9) if isinstance(value, float) else value


def as_on_the_desktop(page, question):
    found, (status, expected) = page.evaluate(ASK, question), routes.call(STORE, "jobs", question)
    assert (status, found.get("error")) == (200, None)
    assert found["answer"]["figures"] == nearly(expected["figures"])
    assert found["answer"]["report"]["headline"] == expected["report"]["headline"]
    return found["answer"]


def small_game():
    """Stock hitpoints with three weapons, of which one is far the best."""
    return """format = 1
system = "hitpoints"
[weapons.Knife]
damage = "1d4"
[weapons.Sword]
damage = "1d6"
[weapons.Maul]
damage = "1d6+3"
[fighters.guard]
hit_points = 9
weapon = "Sword"
[fighters.bandit]
hit_points = 7
weapon = "Knife"
[[goals]]
table = "weapons"
forbid = ["obvious_choice"]
"""


@pytest.mark.parametrize("name", registry.stock_names())
def test_a_duel_an_attack_and_a_seeded_battle_in_each_stock_system(site, name):
    duel = fight("duel", STORE.stock(name))
    as_on_the_desktop(site, duel)
    as_on_the_desktop(site, duel | {"kind": "attack"})
    sides = {side: [duel[side] | {"count": 3}] for side in "ab"}
    as_on_the_desktop(
        site, duel | sides | {"kind": "battle", "seed": 2**40 + 1, "runs": 3000, "tactics": "plain"}
    )


@pytest.mark.parametrize("path", sorted(DATA.glob("rules/*.toml")), ids=lambda path: path.stem)
def test_a_duel_in_written_rules(site, path):
    as_on_the_desktop(site, fight("duel", path.read_text("utf-8")))


def test_best_play(site):
    conan = {"game": STORE.stock("stagger"), "a": named("conan"), "b": named("conan"), "first": "a"}
    answer = as_on_the_desktop(site, {"kind": "duel", **conan, "tactics": ["best", "best"]})
    assert answer["figures"]["score"] == pytest.approx(0.635274238, abs=1e-9)
    as_on_the_desktop(site, {"kind": "tactics", **conan, "a": named("knight"), "b": named("duelist")})


def test_learned_play(site):
    duel = fight("duel", starters.text_of("push"))
    learned = site.evaluate(ASK, duel | {"simulate": True, "runs": 4000})["answer"]["figures"]
    exact = routes.call(STORE, "jobs", duel)[1]["figures"]
    assert (learned["method"], learned["score"]) == ("simulated", pytest.approx(exact["score"], abs=0.05))


def test_a_game_too_large_to_solve_gets_a_duel_a_heat_map_verdicts_and_a_tuning(site):
    game = (DATA.parents[1] / "benchmarks/games/five-tracks.toml").read_text("utf-8")
    assert as_on_the_desktop(site, fight("duel", game))["figures"]["method"] == "simulated"
    as_on_the_desktop(site, fight("grid", game, rows="weapons", columns="armor", measure="win"))
    as_on_the_desktop(site, {"kind": "verdicts", "game": game})
    goal = '[[goals]]\ntable = "weapons"\nrows = "dirk"\nmeasure = "rounds"\nat_most = %s\n'
    tuning = as_on_the_desktop(site, {"kind": "tune", "game": game + goal % 14, "budget": 40})["figures"]
    assert (tuning["method"], tuning["passed"], bool(tuning["edits"])) == ("simulated", True, True)


def test_play_is_learned(site):
    """Its arithmetic is not of whole numbers, so a browser may learn a little differently."""
    question = fight("duel", tiltyard.load("spells").to_toml())
    exact = as_on_the_desktop(site, question | {"exact": True})["figures"]["score"]
    learned = site.evaluate(ASK, question | {"simulate": True})["answer"]
    assert "learned play" in learned["report"]["headline"]
    assert learned["figures"]["score"] == pytest.approx(exact, abs=0.03)


def test_learning_is_shared_by_the_fights_of_a_grid(site):
    """Their runs are numbered past what a browser's usual integer holds."""
    grid = fight("grid", starters.text_of("push"), rows="a.skill=1..4", measure="win")
    exact = routes.call(STORE, "jobs", grid)[1]["figures"]["values"]
    learned = site.evaluate(ASK, grid | {"simulate": True, "runs": 4000})["answer"]["figures"]["values"]
    assert learned == [pytest.approx(row, abs=0.05) for row in exact]


def test_a_fight_that_is_one_large_loop(site):
    healer = named("fighter", hit_points=24, regeneration=1)
    as_on_the_desktop(site, {"kind": "duel", "game": STORE.stock("hitpoints"), "a": healer, "b": healer})


def test_a_balance_report_and_a_tuning(site):
    as_on_the_desktop(site, {"kind": "verdicts", "game": small_game()})
    tuning = as_on_the_desktop(site, {"kind": "tune", "game": small_game(), "seed": 3, "budget": 200})
    assert tuning["figures"]["edits"] and tuning["figures"]["passed"]


def test_a_day_of_fights_and_prices(site):
    game = (DATA.parents[1] / "examples/party.toml").read_text("utf-8")
    party = [named(each) for each in ("fighter", "rogue", "cleric", "wizard")]
    foes = [[named("goblin") | {"count": 4}, named("ogre")]] * 2
    day = {"a": party, "foes": foes, "rests": ["short"], "seed": 1, "runs": 2000}
    as_on_the_desktop(site, {"kind": "day", "game": game, **day})
    as_on_the_desktop(site, {"kind": "price", "game": game})  # two of its stats fit equally well


@pytest.mark.parametrize("name", starters.names())
def test_a_new_game_from_each_starter_and_its_sample_fight(site, name):
    game = as_on_the_desktop(site, {"kind": "new", "template": name})["game"]
    as_on_the_desktop(site, fight("sample", game, seed=1))


def test_large_dice_and_spreadsheets_fetch_their_libraries(site):
    as_on_the_desktop(site, {"kind": "odds", "expressions": ["4d6kh3", "60d20"], "exact": True})
    sheets = {
        "all": site.evaluate(WORKBOOK, small_game()),
        "weapons": base64.b64encode("Name;Damage\nÉpée à deux mains;2d6\n".encode("cp1252")).decode(),
    }
    for table, content in sheets.items():
        asked = {"game": STORE.stock("hitpoints"), "table": table, "name": "sheet", "content": content}
        assert re.search("Maul|Épée", as_on_the_desktop(site, {"kind": "import", **asked})["game"])


def test_every_download(site):
    report = site.evaluate(ASK, fight("grid", small_game(), rows="a.attack=0..9", measure="win"))["answer"][
        "report"
    ]

    def file(form):
        return base64.b64decode(site.evaluate(DOWNLOAD, [report, form]))

    for form in "csv", "md":
        assert file(form) == routes.call(STORE, "download", {"report": report, "form": form})[1]
    assert "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(file("xlsx"))).namelist()
    assert ElementTree.fromstring(file("svg")).tag.endswith("svg") and b"attack" in file("svg")
    assert b"<svg" in file("html")
    assert file("png").startswith(b"\x89PNG") and len(file("png")) > 10_000


def test_a_first_visit_every_view_and_a_shared_link(page, browser, own_host):
    page.route("**/python/*.zip", lambda route: held.append(route))
    held = []
    page.goto(own_host.address)
    expect(page.locator(".demo .figure")).to_contain_text("%")  # though Python cannot start
    expect(page.locator("#notices")).to_contain_text(re.compile(r"Downloading the solver: [\d.]+ of 1\d"))
    page.goto(own_host.address + "#overview")
    answered(page)
    type_in(page, SWORD, "8")
    expect(page.locator("#answers [data-state=done]")).to_have_count(0)
    page.reload()
    expect(cell(page, SWORD)).to_have_value("8")
    expect(page.locator("#answers [data-state=done]")).to_have_count(0)
    page.unroute("**/python/*.zip")
    page.reload()
    settled(page)
    view(page, "Duel")
    answered(page)
    expect(page.locator("#notices")).to_be_empty()
    expect(cell(page, SWORD)).to_have_value("8")
    files = [Path(each) for each in set(own_host.sent) if Path(each).is_file()]
    assert 10e6 < sum(len(zlib.compress(each.read_bytes())) for each in files) < 15e6

    elsewhere = browser.new_context(service_workers="block").new_page()
    elsewhere.goto(shared_link(page))
    expect(headline(elsewhere)).to_have_text(headline(page).inner_text())
    expect(cell(elsewhere, SWORD)).to_have_value("8")
    elsewhere.context.close()

    open_example(page, "hitpoints")
    for name in "Report card", "Battle", "Play it out", "Vary a number", "Dice odds", "Joules into damage":
        view(page, name)
        expect(page.locator("#answers [data-state=working]")).to_have_count(0)
        assert page.locator("#answers .message .error").all_inner_texts() == []


def test_a_link_that_holds_a_game_of_format_3_opens(page, host):
    text = starters.text_of("criticals")
    assert "format = 3" in text
    a, b, *_ = (game := STORE.game(text)).fighters
    page.goto(host.address + link_to(text, view="matchup"))
    expect(headline(page)).to_contain_text(f"{a} wins {tiltyard.duel(game, a, b).win:.1%}")
    assert "table location" in rules_text(page)


def heal_a_wound_each_round(page):
    press(page, "Rules")
    press(page, "Edit these rules")
    expect(rules_box(page)).to_be_visible()
    select(page, "\nturn:\n")
    page.keyboard.insert_text("\nend of round:\n    my.left += 1\n\nturn:\n")


def test_a_stock_games_rules_are_edited_to_heal_a_wound_each_round(page, host):
    page.goto(host.address + "#matchup")
    answered(page)
    lasts = re.search(r"lasts ([\d.]+) rounds", headline(page).inner_text())
    heal_a_wound_each_round(page)
    expect(headline(page)).not_to_contain_text(lasts[0], timeout=300_000)
    answered(page)
    after = re.search(r"last\w* ([\d.]+) rounds", headline(page).inner_text())
    assert float(after[1]) > 1.5 * float(lasts[1])


def test_healing_moves_the_verdicts_which_begin_with_what_is_found_so_far(page, host):
    pool = tiltyard.load("pool")
    weapons = {name: pool.data["weapons"][name] for name in ("Broadsword", "Staff", "Spear")}
    armor = {name: pool.data["armor"][name] for name in ("Clothes", "Leather Armor Suit")}
    tables = {"weapons": weapons, "armor": armor, "fighters": {"hero": pool.data["fighters"]["hero"]}}
    page.goto(host.address + link_to(pool.set({**tables, "goals": None}).to_toml()))
    view(page, "Verdicts")
    expect(headline(page)).to_contain_text("obvious choice is Leather Armor Suit")
    heal_a_wound_each_round(page)
    expect(page.get_by_role("list", name="Found so far")).to_contain_text("Best of the medium weapons")
    expect(headline(page)).to_contain_text("obvious choice is Broadsword", timeout=300_000)


def test_a_page_opened_from_the_disk_says_that_it_needs_a_server(browser, host):
    page = browser.new_page()
    page.goto((host.folder / "index.html").as_uri())
    expect(page.locator("#notices")).to_contain_text("only from a web server")
    page.close()


def test_a_site_with_its_own_python_works_in_a_frame_and_leaves_the_post_unscrolled(page, own_host, tmp_path):
    tiltyard.new_system(rules := tmp_path / "mine.py")
    assert main(["site", str(own_host.folder), "starter", "--rules", str(rules)]) == 0
    post = '<p style="height: 3000px">My rules</p><iframe src="workbench/#matchup" width="1200" height="700">'
    (own_host.folder.parent / "post.html").write_text(post)
    page.goto(own_host.address + "../post.html")
    duel = tiltyard.duel(tiltyard.load("starter", rules), "knight", "brute")
    expect(headline(page.frame_locator("iframe"))).to_contain_text(f"{duel.win:.1%}")
    assert page.evaluate("scrollY") == 0


def test_a_framed_site_takes_edits_where_third_party_cookies_are_blocked(browser, own_host, tmp_path):
    (profile := tmp_path / "profile/Default").mkdir(parents=True)
    (profile / "Preferences").write_text(json.dumps({"profile": {"cookie_controls_mode": 1}}))
    (own_host.folder / "post.html").write_text(
        f'<iframe src="{own_host.address}#overview" width=1200 height=700>'
    )
    launch = browser.browser_type.launch_persistent_context
    with launch(profile.parent, executable_path=shutil.which("chromium")) as context:
        page = context.new_page()
        page.goto(own_host.address.replace("127.0.0.1", "localhost") + "post.html")  # another site
        frame = page.frame_locator("iframe")
        expect(frame.locator("#notices")).to_contain_text("cannot keep your work")
        press(frame, "Dismiss")
        cell(frame, SWORD).focus()
        page.keyboard.insert_text("8")
        page.keyboard.press("Enter")
        expect(frame.locator(".heat .moved").first).to_be_visible()
        expect(frame.locator("#notices")).to_be_empty()


def test_a_changed_game_is_shown_and_edits_to_the_earlier_one_are_kept(page, own_host, tmp_path):
    def publish(name, maul):
        (game := tmp_path / name).write_text(small_game().replace("1d6+3", maul))
        assert main(["site", str(own_host.folder), str(game)]) == 0
        page.goto(own_host.address)
        expect(cell(page, "Maul: damage")).to_have_value(maul)

    publish("mine.toml", "1d6+3")
    type_in(page, "Knife: damage", "1d3")
    settled(page)
    publish("mine.toml", "1d6+1")
    expect(page.locator("#notices")).to_contain_text('kept under My games, as "mine (earlier)"')
    publish("renamed.toml", "1d6+2")
    listed = my_games(page)
    expect(listed.get_by_role("listitem").filter(has_text="mine")).to_have_count(1)  # the other has no edits
    press(listed, "mine (earlier)")
    expect(page).to_have_title("mine (earlier) · Tiltyard")
    page.reload()
    expect(cell(page, "Knife: damage")).to_have_value("1d3")
    expect(cell(page, "Maul: damage")).to_have_value("1d6+3")


def test_firefox_gives_the_desktops_answer_and_then_works_offline(firefox, own_host):  # noqa: F811
    expected = f"{tiltyard.duel('pool', 'hero', 'archer').win:.1%}"
    firefox.visit(own_host.address + "#matchup")
    firefox.find(".headline", expected)
    eventually(lambda: firefox.evaluate("navigator.serviceWorker.controller?.state === 'activated'")["value"])
    own_host.stop()
    firefox.visit("about:blank")
    firefox.visit(own_host.address + "#matchup")
    firefox.find(".headline", expected)


def test_firefox_works_offline_though_the_page_is_left_as_its_copy_is_activated(
    firefox,  # noqa: F811
    new_host,
    tmp_path,
):
    """A busy worker, such as the solver's, holds up the service worker's claim to the page."""
    keeper = (builder.OURS / "service-worker.js").read_bytes()
    page = {"index.html": b"<title></title><h1>Kept</h1>", "site/service-worker.js": keeper}
    host = new_host(tmp_path)
    builder._publish(page, host.folder)
    (host.folder / "busy.js").write_text("postMessage(0); for (;;);")
    firefox.visit(host.address)
    firefox.evaluate("""new Promise((resolve) => {
        navigator.serviceWorker.oncontrollerchange = () => resolve();
        new Worker("busy.js").onmessage = () => navigator.serviceWorker.register("service-worker.js");
    })""")
    host.stop()
    firefox.visit("about:blank")
    firefox.visit(host.address)
    firefox.find("h1", "Kept")


def test_long_work_shows_progress_lets_edits_through_and_can_be_stopped(page, host):
    page.goto(host.address + "#balance/goals")
    press(page, "Cancel")
    expect(page.locator("#answers")).to_contain_text("Canceled.")
    press(page, "Tune")
    expect(page.locator("#answers progress")).to_have_attribute("value", re.compile("[1-9]"))
    type_in(page, SWORD, "8")
    settled(page)
    expect(page.locator("#games .state")).to_have_text("Only in this browser")
    press(page, "Stop and keep the best")
    expect(headline(page)).to_contain_text("Interrupted")
    expect(cell(page, SWORD)).to_have_value("8")


def test_long_work_never_holds_up_a_duel_and_a_question_that_waits_says_so(page, host):
    page.goto(host.address + "#balance")
    view(page, "Prices")  # the verdicts go on out of sight
    setting(page, "Runs of each battle").fill("100000")
    view(page, "Goals and tuning")
    press(page, "Tune")
    view(page, "Prices")
    press(page, "Price")
    expect(page.locator("#answers")).to_contain_text("Waiting for an earlier question")
    view(page, "Duel")
    answered(page)
    view(page, "Goals and tuning")
    expect(page.get_by_role("button", name="Stop and keep the best")).to_be_visible()


def test_running_out_of_memory_loses_nothing(browser, host):
    small = browser.browser_type.launch(
        executable_path=shutil.which("chromium"), args=["--js-flags=--wasm-max-mem-pages=2400"]
    )
    page = small.new_context(service_workers="block").new_page()
    page.goto(host.address + "#overview")
    type_in(page, SWORD, "8")
    giant = named("fighter", hit_points=1500)
    failed = page.evaluate(ASK, {"kind": "duel", "game": STORE.stock("hitpoints"), "a": giant, "b": giant})
    assert "ran out of memory" in failed["error"]
    as_on_the_desktop(page, fight("duel", small_game()))
    expect(cell(page, SWORD)).to_have_value("8")
    small.close()


def test_offline_use_and_a_new_version_that_opens_on_a_game(page, own_host, tmp_path):
    def versions():
        return set(re.findall(r"tiltyard-[0-9a-f]{16}", json.dumps(page.evaluate(LOADED))))

    page.goto(own_host.address)
    expect(page.get_by_text("It is ready to work offline")).to_be_visible()
    until(page, "navigator.serviceWorker.controller !== null")
    (old,) = versions()
    (game := tmp_path / "mine.toml").write_text(small_game())
    (own_host.folder / "notes.txt").write_text("mine")
    assert main(["site", str(own_host.folder), str(game)]) == 0
    assert (own_host.folder / "notes.txt").exists() and not (own_host.folder / old).exists()
    # The open page goes on with its own version, though the host no longer has it.
    assert zipfile.is_zipfile(io.BytesIO(base64.b64decode(page.evaluate(WORKBOOK, small_game()))))

    page.goto(own_host.address)
    expect(cell(page, "Maul: damage")).to_have_value("1d6+3")
    (new,) = versions()
    assert new != old
    until(page, "navigator.serviceWorker.getRegistration().then(each => each.waiting !== null)")
    own_host.stop()
    page.reload()
    view(page, "Duel")
    answered(page)
    assert versions() == {new}
    assert f"{tiltyard.duel(game, 'guard', 'bandit').win:.1%}" in headline(page).inner_text()
    assert zipfile.is_zipfile(io.BytesIO(base64.b64decode(page.evaluate(WORKBOOK, small_game()))))
    page.goto(page.get_by_role("link", name="Manual").get_attribute("href"))
    expect(page.get_by_role("heading", level=1)).to_have_text("Tiltyard")


def test_the_offline_copy_takes_no_error_page_and_is_of_the_version_last_published(page, own_host, tmp_path):
    def publish(maul):
        (game := tmp_path / "mine.toml").write_text(small_game().replace("1d6+3", maul))
        assert main(["site", str(own_host.folder), str(game)]) == 0

    def install():
        return page.evaluate("""async () => {
            const registration = await navigator.serviceWorker.register("service-worker.js");
            if (!registration.installing) await registration.update();
            const worker = registration.installing;
            while (worker.state === "installing") await new Promise((wake) => setTimeout(wake, 50));
            return worker.state;
        }""")

    publish("1d6+1")
    (own_host.folder / "blank.html").touch()
    page.goto(own_host.address + "blank.html")
    next(own_host.folder.glob("*/python/numpy.zip")).write_text("<h1>Too many requests</h1>")
    assert install() == "redundant"
    assert page.evaluate("caches.keys()") == []
    for maul in "1d6+1", "1d6+2", "1d6+1":
        publish(maul)
        assert install() != "redundant"
    own_host.stop()
    page.goto(own_host.address)
    expect(cell(page, "Maul: damage")).to_have_value("1d6+1")


def until(page, condition):
    for _ in range(1200):
        if page.evaluate(condition):
            return
        page.wait_for_timeout(100)
    pytest.fail(f"never came true: {condition}")
