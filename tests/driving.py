"""Using the page as a designer would, for the browser tests."""

from contextlib import contextmanager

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


def view(page, name):
    page.get_by_role("link", name=name).click()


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
    press(page, name)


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


def new_game(page, name, rules, title=None):
    press(page, "New game")
    page.get_by_role("dialog").get_by_label("Name", exact=True).fill(name)
    page.get_by_role("radio", name=rules).check()
    press(page, "Create")
    expect(page).to_have_title(f"{title or name}.toml · Tiltyard")


def open_game(page, name):
    cell(page, "Game").select_option(label=name)
    expect(page).to_have_title(f"{name} · Tiltyard")


WAYS = {  # to each kind of question: its view, then the buttons to press
    "grid": ["Overview"],
    "duel": ["Matchup", "Duel and attack"],
    "tactics": ["Matchup", "Best play"],
    "battle": ["Battle"],
    "worth": ["Explore", "Worth"],
    "diff": ["Explore", "What my edits moved"],
    "verdicts": ["Balance", "Verdicts"],
    "check": ["Balance", "Goals and tuning"],
    "tune": ["Balance", "Goals and tuning", "Tune"],
    "price": ["Balance", "Prices", "Price"],
    "play": ["Play"],
}


def ask(page, kind):
    name, *buttons = WAYS[kind]
    view(page, name)
    for each in buttons:
        press(page.locator("#answers"), each)
