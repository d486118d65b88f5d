"""Loading, pasting and downloading in Firefox.

Playwright needs commands that Debian's Firefox lacks, so these tests speak WebDriver BiDi to it directly.
"""

import json
import os
import shutil
import subprocess
import time

import openpyxl
import pytest
from websockets.sync.client import connect

import tiltyard

pytestmark = pytest.mark.slow
SECONDS = 120
CONTROL = "\ue009"


def eventually(find, explain=lambda: "it never happened"):
    deadline = time.monotonic() + SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.05)
    return found


class Firefox:
    def __init__(self, socket, downloads):
        self.socket, self.downloads, self.errors, self.choosers = socket, downloads, [], []
        self.send(
            "session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": {"file": "dismiss"}}}
        )
        self.send("session.subscribe", events=["log.entryAdded", "input.fileDialogOpened"])
        self.tab = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **parameters):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        while (reply := json.loads(self.socket.recv(SECONDS)))["type"] == "event":
            if reply["method"] == "input.fileDialogOpened":
                self.choosers.append(reply["params"]["element"])
            elif reply["params"]["type"] == "javascript":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def visit(self, address):
        self.send("browsingContext.navigate", context=self.tab, url=address, wait="complete")

    def evaluate(self, expression):
        reply = self.send(
            "script.evaluate", expression=expression, target={"context": self.tab}, awaitPromise=True
        )
        assert reply["type"] == "success", reply
        return reply["result"]

    def find(self, selector, text=""):
        """Wait for an element that is in sight and enabled, and whose value or text has this text."""
        search = f"""[...document.querySelectorAll({json.dumps(selector)})].find((each) =>
            each.checkVisibility() && !each.disabled &&
            (each.value || each.textContent).includes({json.dumps(text)}))"""
        return {"sharedId": eventually(lambda: self.evaluate(search).get("sharedId"), self.text)}

    def text(self):
        return self.evaluate("[notices, answers].map((each) => each.innerText).join()")["value"]

    def act(self, kind, *actions):
        self.send(
            "input.performActions", context=self.tab, actions=[{"type": kind, "id": kind, "actions": actions}]
        )

    def click(self, selector, text=""):
        def reach():
            origin = {"type": "element", "element": self.find(selector, text)}
            try:
                self.act("pointer", {"type": "pointerMove", "x": 0, "y": 0, "origin": origin})
            except AssertionError:  # a new answer has replaced it since it was found
                return False
            return True

        eventually(reach, lambda: f"{selector} cannot be reached")
        self.act("pointer", {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0})

    def press(self, *keys):
        """Hold these keys down together."""
        self.act("key", *({"type": way, "value": key} for way in ("keyDown", "keyUp") for key in keys))

    def paste(self, selector, text):
        self.click(selector)  # a page may use the clipboard only after a click
        self.evaluate(f"navigator.clipboard.writeText({json.dumps(text)})")
        self.press(CONTROL, "v")

    def choose_file(self, path):
        chooser = eventually(lambda: self.evaluate("0") and self.choosers).pop()
        self.send("input.setFiles", context=self.tab, element=chooser, files=[str(path)])

    def downloaded(self, name):
        path = self.downloads / name
        eventually(lambda: path.exists() and path.stat().st_size and not any(self.downloads.glob("*.part")))
        return path


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("these tests need firefox-esr on PATH")
    profile, downloads = map(tmp_path_factory.mktemp, ("profile", "downloads"))
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        # Only the test's own server is reached: anything that Firefox would fetch for itself goes nowhere.
        "network.dns.disabled": True,
    }
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        note = profile / "WebDriverBiDiServer.json"
        port = json.loads(eventually(lambda: note.exists() and note.read_text()))["ws_port"]
        with connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=SECONDS) as socket:
            firefox = Firefox(socket, downloads)
            firefox.send(
                "browsingContext.setViewport", context=firefox.tab, viewport={"width": 1400, "height": 900}
            )
            yield firefox
    finally:
        process.terminate()
        process.wait(SECONDS)


@pytest.fixture
def firefox(started):
    yield started
    assert started.errors == []


def cell(label):
    return f'[aria-label="{label}"]'


def test_pasted_cells_and_tables_outlast_a_move_to_another_port_and_are_saved(firefox, serve, game_file):
    firefox.visit(f"{serve(game_file).address}/#overview")
    firefox.find(".heat", "Sword")
    firefox.paste(cell("Jack: defense"), "2\t1\r\n5\t1d2\r\n")
    firefox.find(cell("Mail: reduction"), "1d2")
    firefox.paste(".headline", "Weapon\tDamage\nAxe\t1d8\n")
    firefox.click("dialog footer button", "Import")
    firefox.find(".heat", "Axe")
    firefox.visit(f"{serve(game_file).address}/#overview")
    firefox.find(cell("Axe: damage"), "1d8")
    firefox.click("#actions button", "Save")
    firefox.find(".state", "Saved")
    game = tiltyard.load(game_file)
    assert (list(game.weapons), game.armor["Mail"].defense) == (["Sword", "Axe"], 5)


def test_a_game_file_opens_and_everything_downloads(firefox, stock, game_file):
    firefox.visit(f"{stock.address}/#overview")
    firefox.find(cell("Shortsword: dice"))
    text = game_file.read_text()
    (mine := game_file.with_name("mine.toml")).write_text(text, encoding="utf-16")
    firefox.click("#actions summary")
    firefox.click("#actions button", "Open a game file")
    firefox.choose_file(mine)
    firefox.find(".heat", "Jack")
    firefox.click("#actions button", "Save")
    assert firefox.downloaded("mine.toml").read_text() == text
    firefox.click("#actions summary")
    firefox.click("#actions button", "Excel workbook")
    assert "Weapons" in openpyxl.load_workbook(firefox.downloaded("mine.xlsx")).sheetnames
    firefox.click(cell("Download Weapons"))
    firefox.click(".menu button", "CSV")
    assert "Sword" in firefox.downloaded("weapons.csv").read_text(encoding="utf-8-sig")
    firefox.click("#views summary")
    firefox.click("#views button", "Dice")
    firefox.find(".plot svg")
