"""Drafts, edits and questions, through the JSON API."""

import base64
import io
import json
import threading
import tomllib

import openpyxl
import pytest

import tiltyard
from tiltyard import progress
from tiltyard.games.game import from_text
from tiltyard.systems import registry
from tiltyard.web import jobs


@pytest.fixture
def game(game_file):
    return game_file.read_text()


def drafted(served, game, *edits):
    return served.http.post("/api/draft", json={"game": game, "edits": edits}).raise_for_status().json()


def typed(part, row, field, text):
    return {"kind": "set", "part": part, "row": row, "field": field, "text": text}


def renamed(part, row, name):
    return {"kind": "rename", "part": part, "row": row, "name": name}


@pytest.mark.parametrize("name", registry.stock_names())
def test_typing_back_what_every_cell_shows_changes_nothing(stock, name):
    game = tiltyard.load(name)
    edits = [
        typed(part, y, column["name"], text or column["default"])
        for part, sheet in drafted(stock, game.to_toml())["parts"].items()
        for y, row in enumerate(sheet["rows"])
        for column, text in zip(sheet["columns"], row["cells"], strict=True)
    ]
    after = drafted(stock, game.to_toml(), *edits)
    assert after["faults"] == []
    again = from_text(after["game"], name)
    for part in "options", "weapons", "armor", "fighters", "balance", "goals":
        assert getattr(again, part) == getattr(game, part)


def test_an_edit_changes_one_value_and_keeps_the_comments(stock, game):
    assert drafted(stock, game, typed("weapons", 0, "damage", "2d4"))["game"] == game.replace("1d6", "2d4")


def test_text_that_cannot_be_read_is_kept_with_a_fault_at_its_cell(stock, game):
    draft = drafted(stock, game, typed("armor", 1, "defense", "lots"))
    (fault,) = draft["faults"]
    assert (fault["part"], fault["row"], fault["field"]) == ("armor", 1, "defense")
    assert "lots" in draft["parts"]["armor"]["rows"][1]["cells"]
    assert drafted(stock, draft["game"], typed("armor", 1, "defense", "3"))["game"] == game


@pytest.mark.parametrize(
    ("part", "name", "field", "by", "expected"),
    [
        ("weapons", "Sword", "damage", 1, "1d6+1"),
        ("armor", "Jack", "defense", -1, 0),
        ("armor", "Mail", "weight", -1, "4/3"),
        ("armor", "Jack", "weight", -1, None),  # at its least already
    ],
)
def test_steps(stock, game, part, name, field, by, expected):
    row = list(tomllib.loads(game)[part]).index(name)
    draft = drafted(stock, game, {"kind": "step", "part": part, "row": row, "field": field, "by": by})
    assert tomllib.loads(draft["game"])[part][name].get(field) == expected


def test_a_renamed_row_keeps_its_place_and_all_that_refers_to_it(stock, game):
    game += """
[[goals]]
table = "armor"
measure = "lost"
at_most = 9
against = ["sword"]
attacker = "guard,weapon=Sword"

[balance]
reference = "guard"
locked = ["weapons.Sword.attack", "armor.Sword"]
ranges = { "weapons.Sword.defense" = [0, 2] }
"""
    draft = drafted(
        stock, game, renamed("weapons", 0, "St. Blade, Long"), renamed("fighters", 0, "town guard")
    )
    data = tomllib.loads(draft["game"])
    assert '# Everyone\'s first blade.\n[weapons."St. Blade, Long"]' in draft["game"]
    assert list(data["fighters"]) == ["town guard", "bandit"]
    assert {each["weapon"] for each in data["fighters"].values()} == {"St. Blade, Long"}
    assert data["goals"][1]["against"] == ["St. Blade, Long"]
    assert data["goals"][1]["attacker"] == 'town guard,weapon="St. Blade, Long"'
    assert data["balance"] == {
        "reference": "town guard",
        "locked": ['weapons."St. Blade, Long".attack', "armor.Sword"],
        "ranges": {'weapons."St. Blade, Long".defense': [0, 2]},
    }
    assert stock.ask(kind="check", game=draft["game"])["answer"]["figures"]["passed"]


@pytest.mark.parametrize(
    "edit", [renamed("armor", 0, "MAIL"), renamed("armor", 0, " "), renamed("armor", 9, "x")]
)
def test_a_rename_that_would_lose_a_row_is_refused(stock, game, edit):
    assert stock.http.post("/api/draft", json={"game": game, "edits": [edit]}).status_code == 400


def test_new_rows_are_sound_and_have_names_of_their_own(stock, game):
    adds = [{"kind": "add", "part": part} for part in ("weapons", "weapons", "fighters", "goals")]
    draft = drafted(stock, game, *adds, {"kind": "add", "part": "weapons", "copy_of": 0})
    assert draft["faults"] == []
    assert list(tomllib.loads(draft["game"])["weapons"]) == ["Sword", "New weapon", "New weapon 2", "Sword 2"]


def test_answers_are_the_python_apis(stock, game, game_file):
    a, b = {"name": "guard", "changes": {"armor": "Mail"}}, {"name": "bandit"}
    answer = stock.ask(kind="duel", game=game, a=a, b=b, first="b")["answer"]
    assert answer["figures"]["win"] == tiltyard.duel(game_file, "guard,armor=Mail", "bandit", first="b").win
    assert "guard in Mail" in answer["report"]["headline"]
    sides = {"a": [{**a, "count": 2}], "b": [{**b, "count": 3}, {"name": "guard"}]}
    battle = stock.ask(kind="battle", game=game, runs=500, seed=4, **sides)["answer"]["figures"]
    expected = tiltyard.battle(game_file, "2*guard,armor=Mail", "3*bandit+guard", runs=500, seed=4)
    assert battle["counts"] == expected.counts


def test_a_report_downloads_as_the_command_line_saves_it(stock, tmp_path):
    report = stock.ask(kind="odds", expressions=["2d6", "1d12"])["answer"]["report"]
    for form in "csv", "md", "html", "svg":
        tiltyard.save(tiltyard.odds("2d6", "1d12"), tmp_path / f"odds.{form}")
        sent = stock.http.post("/api/download", json={"report": report, "form": form})
        assert sent.content == (tmp_path / f"odds.{form}").read_bytes()


def test_a_game_downloads_as_a_workbook(stock, game):
    book = openpyxl.load_workbook(io.BytesIO(stock.http.post("/api/workbook", json={"game": game}).content))
    assert any("Sword" in row for sheet in book for row in sheet.values)


def test_a_long_job_holds_up_no_other_and_can_be_stopped(stock, game):
    side = [{"name": "guard", "count": 200}]
    asked = {"kind": "battle", "game": game, "a": side, "b": side, "runs": 10_000_000, "seed": 1}
    status = stock.http.post("/api/jobs", json=asked).json()
    assert stock.ask(kind="odds", expressions=["3d6"])["answer"]["figures"]["mean"] == 10.5
    assert stock.http.get(f"/api/jobs/{status['id']}").json()["state"] == "working"
    stock.http.delete(f"/api/jobs/{status['id']}")
    assert stock.follow(status)["state"] == "stopped"


def test_a_job_that_nobody_follows_stops(monkeypatch):
    def endless():
        while not threading.Event().wait(0.01):
            progress.report(1, 2)

    monkeypatch.setattr(jobs, "SECONDS_UNWATCHED", 0.05)
    job = jobs.Jobs().start(endless, "endless", None)
    assert job.ended.wait(30)
    assert job.status.state == "stopped"


def test_an_old_job_waits_while_a_new_one_works(monkeypatch):
    began, go, beats = threading.Event(), threading.Event(), []

    def old():
        began.set()
        assert go.wait(30)
        progress.report(1, 2)
        beats.append("old")

    def new():
        go.set()
        threading.Event().wait(0.1)
        beats.append("new")

    queue = jobs.Jobs()
    monkeypatch.setattr(jobs, "SECONDS_YOUNG", 0)
    first = queue.start(old, "old", None)
    assert began.wait(30)
    monkeypatch.setattr(jobs, "SECONDS_YOUNG", 60)
    queue.start(new, "new", None)
    assert first.ended.wait(30)
    assert beats == ["new", "old"]


def test_canceled_jobs_hold_up_no_other_even_before_they_stop():
    freed, queue = threading.Event(), jobs.Jobs()
    deaf = [queue.start(lambda: freed.wait(60), "duel", None) for _ in range(jobs.MOST_ALIKE)]
    waiting = queue.start(lambda: None, "duel", None)
    assert not waiting.ended.wait(0.2)
    queue.stop_all()
    assert queue.start(lambda: None, "duel", None).ended.wait(30)
    assert waiting.ended.wait(30)
    assert waiting.status.state == "stopped"
    assert not any(job.ended.is_set() for job in deaf)
    freed.set()


@pytest.mark.parametrize(
    "asked", [{"kind": "grid"}, {"kind": "attack", "a": {"name": "guard"}, "b": {"name": "guard"}}]
)
def test_a_report_downloads_as_it_was_sent(stock, game, asked):
    report = stock.ask(game=game, **asked)["answer"]["report"]
    assert stock.http.post("/api/download", json={"report": report, "form": "svg"}).text.startswith("<svg")


def test_openapi_describes_every_route(stock):
    described = stock.http.get("/api/openapi.json").json()
    assert {(path, method) for path, methods in described["paths"].items() for method in methods} == {
        ("/api/games", "get"),
        ("/api/draft", "post"),
        ("/api/file", "put"),
        ("/api/workbook", "post"),
        ("/api/download", "post"),
        ("/api/jobs", "post"),
        ("/api/jobs/{id}", "get"),
        ("/api/jobs/{id}", "delete"),
    }
    assert "#/components/schemas/Tune" in json.dumps(described["paths"]["/api/jobs"])


@pytest.mark.parametrize("name", ["a.k.a Mace", "Orc, Elite*", "Sword+axe"])
def test_labels_become_prose_and_names_stay_as_they_are(stock, game, name):
    game = drafted(stock, game, renamed("weapons", 0, name), renamed("fighters", 0, name))["game"]
    armed = {"name": name, "changes": {"weapon": name}}
    sides = {"a": [{**armed, "count": 2}, {"name": "bandit"}], "b": [{"name": name}]}
    battle = stock.ask(kind="battle", game=game, runs=10, **sides)["answer"]["report"]
    assert battle["title"] == f"2 \u00d7 {name} with {name} + bandit against {name}"
    assert battle["blocks"][-1]["rows"][1][0]["text"] == f"{name} with {name} 2"
    asked = {"change": "a.weapon.attack+=1", "unit": "a.weapon.damage", "a": armed}
    worth = stock.ask(kind="worth", game=game, **asked)["answer"]
    assert "A's weapon attack +1 is worth" in worth["report"]["headline"]
    assert f"A is {name} with {name} and" in worth["report"]["basis"]
    assert worth["figures"]["change"] == "a.weapon.attack+=1"


@pytest.mark.parametrize(
    "sheet", ["Foo,Bar\nx,1\n", "Name,Damag\nPike,1d8\n", "Name,Damage,Defens\nPike,1d8,1\n"]
)
def test_advice_on_a_sheet_names_no_flag(stock, game, sheet):
    content = base64.b64encode(sheet.encode()).decode()
    status = stock.ask(kind="import", game=game, table="weapons", name="s", content=content)
    said = str(status.get("error") or status["answer"])
    assert "heading" in said or "Columns" in said
    assert "--map" not in said
    assert "columns=" not in said


def test_no_break_spaces_and_loose_accents_show_as_text_and_are_kept(stock):
    name, note = "E\u0301pe\u0301e\u00a0longue", "10\u202fkg, tre\u0300s lourde"
    game = (
        f'format = 1\nsystem = "hitpoints"\n[weapons."{name}"]\ndamage = "1d6"\nnote = "{note}"\n'
        f'[fighters.guard]\nhit_points = 5\nweapon = "{name}"\n'
    )
    draft = drafted(stock, game, typed("weapons", 0, "damage", "1d8"))
    assert "10 kg, très lourde" in draft["parts"]["weapons"]["rows"][0]["cells"]
    assert "Épée longue" in draft["parts"]["fighters"]["rows"][0]["cells"]
    assert draft["game"] == game.replace("1d6", "1d8")
    assert drafted(stock, game, typed("fighters", 0, "weapon", "Épée longue"))["faults"] == []
