"""The site in WebKit, which is Safari's engine. It needs Debian's webkit2gtk-driver and xvfb."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress

import httpx
import pytest
from web.test_firefox import eventually

import tiltyard
from tiltyard.games import starters
from tiltyard.games.game import from_text

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


class WebKit:
    def __init__(self, http):
        self.http = http
        self.session = (
            f"/session/{http.post('/session', json={'capabilities': {}}).json()['value']['sessionId']}"
        )

    def send(self, command, **parameters):
        reply = self.http.post(f"{self.session}/{command}", json=parameters)
        assert reply.is_success, reply.text
        return reply.json()["value"]

    def run(self, script, *arguments):
        return self.send("execute/sync", script=script, args=arguments)

    def find(self, selector, text=""):
        """Wait for an element that has this text, and give its id."""
        search = """const [wanted, text] = arguments;
            return [...document.querySelectorAll(wanted)].find((each) => each.textContent.includes(text));"""
        found = eventually(
            lambda: self.run(search, selector, text), lambda: self.run("return document.body.innerText")
        )
        return next(iter(found.values()))

    def click(self, selector, text=""):
        self.send(f"element/{self.find(selector, text)}/click")


@pytest.fixture
def webkit():
    if not all(map(shutil.which, ["WebKitWebDriver", "xvfb-run"])):
        pytest.skip("this test needs WebKitWebDriver and xvfb-run on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["xvfb-run", "--auto-servernum", "WebKitWebDriver", f"--port={port}"]
    with (
        subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as driver,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as http,
    ):

        def is_listening():
            with suppress(httpx.TransportError):
                return http.get("/status").is_success

        try:
            eventually(is_listening)
            yield WebKit(http)
        finally:
            os.killpg(driver.pid, signal.SIGTERM)


def test_an_example_opens_and_its_rules_are_edited(webkit, host):
    def figure(text):
        return f"{tiltyard.duel(from_text(text, 'game'), 'soldier', 'duelist').win:.1%}"

    webkit.send("window/rect", width=1280, height=800)
    webkit.send("url", url=host.address)
    webkit.find(".demo .figure", "%")
    webkit.click(".cards button", "A d20 against armor")
    webkit.find(".cm-line", "turn:")
    webkit.click("#views a", "Who wins?")
    webkit.find("#answers .figure", figure(game := starters.text_of("d20")))
    webkit.click(".cm-line", "die = 1d20")
    keys = [
        {"type": way, "value": key} for key in "\ue010 - 5" for way in ("keyDown", "keyUp")
    ]  # End comes first
    webkit.send("actions", actions=[{"type": "key", "id": "keys", "actions": keys}])
    webkit.find("#answers .figure", figure(game.replace("die = 1d20", "die = 1d20 - 5")))
    webkit.find(".tallies", "% yes")
    webkit.find(".plot svg")
