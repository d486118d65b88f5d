"""Using the page as a designer would, for the browser tests."""

import base64
import gzip
import json
import zlib
from contextlib import contextmanager, suppress

from playwright.sync_api import expect

PASTE = """text => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    const event = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true });
    document.activeElement.dispatchEvent(event);
}"""
DROP = """(target, [name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


QUESTIONS = {
    "Report card": ["Report card"],
    "Who wins?": ["Duel", "One attack", "Best play", "Battle", "Encounter budget", "Play it out"],
    "Is it balanced?": ["Each against each", "Verdicts", "Goals and tuning", "Prices", "Best builds"],
    "What if?": ["Vary a number", "What is +1 worth?", "What matters most?", "What my edits moved"],
}


def view(page, name):
    """Go to a page, by way of the question that it is under."""
    if under := next((each for each, pages in QUESTIONS.items() if name in pages), None):
        page.locator("#views").get_by_role("link", name=under).click()
        if name != under:
            page.locator("#pages").get_by_role("link", name=name).click()
    else:
        page.locator("#views summary").click()
        press(page, name)
    expect(page.locator("#pages [aria-current]")).to_have_text(name)


def setting(page, label):
    """One of those that are folded away under an answer."""
    fold = page.locator("#answers details.settings")
    if fold.get_attribute("open") is None:
        fold.locator("summary").click()
    return fold.get_by_label(label)


def cell(page, label):
    return page.get_by_label(label, exact=True)


def type_in(page, label, text):
    cell(page, label).focus()
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def headline(page):
    return page.locator("#answers .headline").first


def answered(page):
    """Wait for every answer in sight, and see that none is an error."""
    expect(page.locator("#answers .panel[data-state]").first).to_be_attached()
    expect(page.locator("#answers [data-state=working]")).to_have_count(0)
    assert page.locator("#answers .message .error").all_inner_texts() == []


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value


def from_file_menu(page, name):
    page.locator("#actions summary").click()
    press(page.locator("#actions"), name)


def question(page):
    return page.get_by_role("alertdialog")


def look_at_disk(page):
    """As when the designer comes back from another program."""
    page.evaluate("dispatchEvent(new Event('focus'))")
    settled(page)


def settled(page):
    """Wait until the page has made every change asked of it, or is asking a question."""
    page.evaluate("""async () => {
        const { inTurn } = await import(new URL("work/work.js", document.querySelector("[type=module]").src));
        const until = Date.now() + 60000;
        let isDone = false;
        inTurn(() => (isDone = true));
        while (!isDone && !document.querySelector("dialog.question")) {
            if (Date.now() > until) throw new Error("The page is still busy.");
            await new Promise((resume) => setTimeout(resume, 5));
        }
    }""")


def carried(page):
    """Wait until the cookie that takes work to other ports has every edit. It is written a moment later."""
    stored = """async () => {
        const { stored, waiting } = await import("/work/storage.js");
        const { id } = (await import("/work/work.js")).work.offer;
        return JSON.stringify([stored(id).game, waiting(id)]);
    }"""
    for _ in range(1200):
        pieces = sorted((each["name"], each["value"]) for each in page.context.cookies())
        with suppress(ValueError, EOFError, OSError, zlib.error):  # none yet, or half replaced
            found = json.loads(gzip.decompress(base64.b64decode("".join(value for _, value in pieces))))
            if [found["game"], found["waiting"]] == json.loads(page.evaluate(stored)):
                return
        page.wait_for_timeout(50)
    raise AssertionError("the cookie lacks some edits")


def fragment(shared, version=1):
    packed = gzip.compress(json.dumps(shared).encode())
    return f"#share={version}.{base64.urlsafe_b64encode(packed).decode().rstrip('=')}"


def link_to(game, **more):
    return fragment({"name": "theirs", "game": game, "view": "overview", "settings": {}, **more})


def shared_link(page):
    press(page, "Share")
    link = page.get_by_label("Link", exact=True).input_value()
    press(page, "Close")
    return link


@contextmanager
def held(page, route):
    """Keep the server from hearing these requests until the block ends."""
    waiting, pattern = [], f"**/api/{route}"
    page.route(pattern, lambda each: each.continue_() if waiting is None else waiting.append(each))
    yield
    late, waiting = waiting, None
    for each in late:
        each.continue_()


def new_game(page, name, rules, title=None, samples=False):
    page.get_by_title("My games").or_(page.get_by_role("button", name="Write my rules")).filter(
        visible=True
    ).click()
    if page.get_by_role("dialog", name="My games").count():
        press(page.get_by_role("dialog"), "New game")
    page.get_by_role("dialog").get_by_label("Name", exact=True).fill(name)
    page.get_by_role("radio", name=rules).check()
    page.get_by_label("Start with sample").set_checked(samples)
    press(page, "Create")
    expect(page).to_have_title(f"{title or name} · Tiltyard")


def my_games(page):
    page.get_by_title("My games").click()
    return page.get_by_role("dialog", name="My games")


def open_game(page, name):
    press(my_games(page), name)
    expect(page).to_have_title(f"{name} · Tiltyard")


def open_example(page, name, then="Each against each"):
    page.get_by_role("link", name="Tiltyard").click()
    page.get_by_role("region", name="Examples").get_by_role("button", name=f"({name})").click()
    expect(page).to_have_title(f"{name} · Tiltyard")
    view(page, then)


WAYS = {  # to each kind of question: its page, then any button to press
    "card": ["Report card"],
    "grid": ["Each against each"],
    "duel": ["Duel"],
    "tactics": ["Best play"],
    "battle": ["Battle"],
    "worth": ["What is +1 worth?"],
    "diff": ["What my edits moved"],
    "verdicts": ["Verdicts"],
    "check": ["Goals and tuning"],
    "tune": ["Goals and tuning", "Tune"],
    "price": ["Prices", "Price"],
    "play": ["Play it out"],
    "matters": ["What matters most?", "Rank the numbers"],
    "encounters": ["Encounter budget", "Work out the budget"],
    "builds": ["Best builds", "Search"],
}


def ask(page, kind):
    name, *buttons = WAYS[kind]
    view(page, name)
    for each in buttons:
        press(page.locator("#answers"), each)


def goals(page):
    """The sentence on the goals, which is under any tuning."""
    return page.locator("#answers .headline").last
