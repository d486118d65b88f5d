"""Use an installed, read-only Tiltyard as a stranger would: a duel, every stock game, and the page."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

import tiltyard
from tiltyard.systems.registry import stock_names

COMMAND = str(Path(sys.executable).with_name("tiltyard"))


def ask(*words: str) -> str:
    return subprocess.run([COMMAND, *words], stdout=subprocess.PIPE, text=True, check=True).stdout


def fetch(port: int, path: str) -> str:
    for _ in range(300):
        try:
            connection = HTTPConnection("127.0.0.1", port, timeout=60)
            connection.request("GET", path)
            response = connection.getresponse()
        except ConnectionRefusedError:
            time.sleep(0.1)
        else:
            assert response.status == 200, path
            return response.read().decode(errors="replace")
    sys.exit("the page did not start")


def try_page() -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([COMMAND, "serve", "--port", str(port)], stdout=subprocess.DEVNULL) as server:
        try:
            linked = re.findall(r'(?:src|href)="/?([^"#:]+)"', fetch(port, "/"))
            assert any(each.endswith(".js") for each in linked)
            assert all(fetch(port, f"/{each}") for each in linked)
        finally:
            server.terminate()


assert not os.access(Path(tiltyard.__file__).parent, os.W_OK), "the install should be read-only"
duel = json.loads(ask("duel", "pool", "hero", "hero,weapon=greatsword", "--first", "a", "--json"))
assert round(duel["win"], 9) == 0.320960042
assert any(Path("cache").rglob("*.pickle")), "checked rules should be kept in the user's cache"
for system in stock_names():
    a, b, *_ = tiltyard.load(system).fighters
    ask("new", system, f"{system}.toml", "--force")
    assert json.loads(ask("duel", f"{system}.toml", a, b, "--json"))["rounds"]["mean"] > 0
ask("new", "d20", "written.toml", "--force")
assert 0 < json.loads(ask("duel", "written.toml", "soldier", "raider", "--json"))["win"] < 1
ask("new", "system", "mine.py", "--force")
ask(
    "duel",
    "starter",
    "knight",
    "brute",
    "--rules",
    "mine.py",
    "--save",
    "duel.html",
    "--save",
    "duel.png",
    "--force",
)
try_page()
print(f"The installed Tiltyard works on Python {sys.version.split()[0]}.")
