"""Servers on loopback, and a real browser to visit them."""

import os
import shutil
import threading
import time
from contextlib import ExitStack

import httpx
import pytest
import uvicorn
from driving import answered

import tiltyard
from tiltyard.games.game import origin_of
from tiltyard.web import server
from tiltyard.web.app import create_app
from tiltyard.web.game_store import GameStore
from tiltyard.web.jobs import Jobs

PATIENCE = 90_000  # milliseconds. An answer may wait for the solver to compile, or for a tuning.
GAME = """# The Marches: my own notes.
format = 1
system = "hitpoints"

# Everyone's first blade.
[weapons.Sword]
damage = "1d6"  # as in the first edition

[armor.Jack]
defense = 1

[armor.Mail]
defense = 3
weight = "7/3"

[fighters.guard]
hit_points = 12
weapon = "Sword"
armor = "Jack"

[fighters.bandit]
hit_points = 8
weapon = "Sword"

[[goals]]
name = "No weapon is the obvious choice"
table = "weapons"
forbid = ["obvious_choice", "trap"]
"""


class Served:
    def __init__(self, game, rules, port):
        game = None if game is None else tiltyard.load(game, rules)
        listener, self.jobs = server._listening(port), Jobs()
        self.port = listener.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}"
        app = create_app(GameStore(game, game and origin_of(game).rules), self.jobs)
        self.server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", lifespan="off"))
        self.thread = threading.Thread(target=self.server.run, args=([listener],), daemon=True)
        self.thread.start()
        self.http = httpx.Client(base_url=self.address, trust_env=False, timeout=120)

    def stop(self):
        self.http.close()
        self.jobs.stop_all()
        self.server.should_exit = True
        self.thread.join(60)
        assert not self.thread.is_alive()

    def ask(self, **question):
        return self.follow(self.http.post("/api/jobs", json=question).raise_for_status().json())

    def follow(self, status):
        deadline = time.monotonic() + 300
        while status["state"] == "working":
            assert time.monotonic() < deadline
            status = self.http.get(f"/api/jobs/{status['id']}").json()
        return status


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(game=None, rules=None, port=0):
            served = Served(game, rules, port)
            stack.callback(served.stop)
            return served

        yield start


@pytest.fixture(scope="module")
def stock():
    """One server without a file, for the tests that change nothing on it."""
    served = Served(None, None, 0)
    yield served
    served.stop()


@pytest.fixture
def game_file(tmp_path):
    path = tmp_path / "marches.toml"
    path.write_text(GAME)
    return path


@pytest.fixture(scope="module")
def browser():
    """The headless shell has no window to draw, and so takes half the time."""
    path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the browser tests need chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A page that may raise no error, break no policy, and ask nothing of any other host."""
    context = browser.new_context(viewport={"width": 1400, "height": 900})
    context.set_default_timeout(PATIENCE)
    faults, requests = [], []
    context.on("weberror", lambda error: faults.append(error.error.stack))
    context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    context.on("request", lambda request: requests.append(request.url))
    yield context.new_page()
    context.close()
    assert not faults
    assert all(url.startswith(("http://127.0.0.1:", "blob:")) for url in requests)


@pytest.fixture
def opened(page, serve, game_file):
    served = serve(game_file)
    page.goto(f"{served.address}/#overview")
    answered(page)
    return served
