"""What the server refuses, and the one file that it touches."""

import base64
import http.client
import signal
import subprocess
import sys

import httpx
import pytest

from tiltyard.cli import main
from tiltyard.web import guards


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "tiltyard.example"},
        {"host": "127.0.0.1.example"},
        {"host": "localhost:80@tiltyard.example"},
        {"origin": "http://tiltyard.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_other_sites_are_refused(stock, headers):
    assert stock.http.get("/api/games", headers=headers).status_code == 403


def test_its_own_page_and_a_link_to_it_are_let_in(stock):
    own = {"origin": stock.address, "sec-fetch-site": "same-origin"}
    assert stock.http.get("/api/games", headers=own).status_code == 200
    page = stock.http.get("/", headers={"sec-fetch-site": "cross-site"})
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]


def test_a_request_is_json_of_a_stated_and_limited_length(stock):
    assert (
        stock.http.post("/api/draft", content="{}", headers={"content-type": "text/plain"}).status_code == 415
    )
    assert stock.http.post("/api/draft", content=iter([b"{}"])).status_code == 411
    connection = http.client.HTTPConnection("127.0.0.1", stock.port)
    connection.request("POST", "/api/draft", headers={"content-length": guards.MOST_BYTES + 1})
    assert connection.getresponse().status == 413
    connection.close()


@pytest.mark.parametrize("path", ["/%2e%2e/app.py", "/..%2fapp.py", "/app.py", "/docs", "/redoc", "/css"])
def test_only_the_pages_own_files_are_served(stock, path):
    assert stock.http.get(path).status_code == 404


def test_a_game_is_text_and_never_a_path_or_a_name(stock, game_file):
    for game in str(game_file), "pool":
        assert "not valid TOML" in stock.ask(kind="grid", game=game)["error"]
        assert stock.http.post("/api/draft", json={"game": game}).status_code == 400


def test_a_sheets_name_is_never_opened(stock, game_file, tmp_path):
    sheet = tmp_path / "weapons.csv"
    sheet.write_text("name,damage\nSecret,1d4\n")
    for content, state in (b"", "failed"), (b"name,damage\nPike,1d8\n", "done"):
        sent = {"table": "weapons", "name": str(sheet), "content": base64.b64encode(content).decode()}
        status = stock.ask(kind="import", game=game_file.read_text(), **sent)
        assert status["state"] == state
        assert "Secret" not in str(status)


@pytest.mark.parametrize("key", ["rules", "scheduler", "workers", "path"])
def test_no_question_takes_code_or_an_address(stock, game_file, key):
    reply = stock.http.post("/api/jobs", json={"kind": "check", "game": game_file.read_text(), key: "x"})
    assert reply.status_code == 422
    assert key in reply.json()["error"]


def test_the_command_lines_limits_hold(stock, game_file):
    game, side = game_file.read_text(), [{"name": "guard", "count": 501}]
    assert "limit" in stock.ask(kind="odds", expressions=["99999999d99999"])["error"]
    assert "limit" in stock.ask(kind="battle", game=game, a=side, b=side)["error"]
    assert "limit" in stock.ask(kind="tune", game=game, budget=10**9)["error"]


@pytest.mark.parametrize("tail", ["weapons = 3", "goals = [1]", "[weapons]\nSword = 1", "x = " + "[" * 5000])
def test_a_text_that_is_no_set_of_tables_is_refused(stock, tail):
    reply = stock.http.post("/api/draft", json={"game": f'format = 1\nsystem = "pool"\n{tail}\n'})
    assert reply.status_code == 400


def test_a_ragged_report_is_refused(stock):
    table = {"kind": "table", "title": "", "columns": ["a", "b"], "rows": [[{"text": "x"}]]}
    report = {"title": "", "headline": "", "blocks": [table]}
    assert stock.http.post("/api/download", json={"report": report, "form": "md"}).status_code == 422


def test_saving_writes_only_a_sound_game_over_the_text_last_seen(serve, stock, game_file):
    served, old = serve(game_file), game_file.read_text()
    key, new = served.http.get("/api/games").json()["served"], old.replace("1d6", "1d8")

    def save(game, replaces, to=served, key=key):
        return to.http.put("/api/file", json={"id": key, "game": game, "replaces": replaces}).status_code

    assert save(new, old, to=stock, key="stock:pool") == 400
    assert save(new, old, key="file:another") == 400
    assert save(old.replace("1d6", "oops"), old) == 400
    assert save(new, old + "# not what is there") == 409
    assert game_file.read_text() == old
    assert save(new, old) == 204
    assert game_file.read_text() == new
    assert list(game_file.parent.iterdir()) == [game_file]


def test_a_busy_port_is_explained(stock, capsys):
    assert main(["serve", "--port", str(stock.port)]) == 2
    assert f"port {stock.port} is in use" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="it sends Ctrl-C as a signal")
def test_the_command_serves_on_loopback_until_interrupted(game_file):
    command = [sys.executable, "-m", "tiltyard", "serve", str(game_file), "--port", "0"]
    changes = ["--set", "fighters.guard.hit_points=20"]
    with subprocess.Popen(
        [*command, *changes], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            address = run.stdout.readline().split()[3]
            assert address.startswith("http://127.0.0.1:")
            offer = httpx.get(f"{address}api/games", trust_env=False, timeout=60).json()["games"][0]
        finally:
            run.send_signal(signal.SIGINT)
        assert run.communicate()[1] == ""
    assert run.returncode == 0
    assert offer["game"] == game_file.read_text()
    assert "hit_points = 20" in offer["changed"]
