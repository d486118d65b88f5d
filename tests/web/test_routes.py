"""The routes without HTTP, and the edits that only they can reach."""

import base64
import subprocess
import sys
import tomllib

import pytest

from tiltyard.web import routes
from tiltyard.web.game_store import GameStore

STORE = GameStore(None, None)


def call(route, body):
    return routes.call(STORE, route, body)


def test_the_routes_import_no_server():
    check = "import sys, tiltyard.web.routes; sys.exit('starlette' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True, timeout=120)


def test_a_call_answers_as_the_server_does(stock, game_file):
    game, remove = game_file.read_text(), {"kind": "remove", "part": "armor"}
    bodies = [{"game": game, "edits": [{**remove, "row": row}]} for row in (0, "Jack", "Hide", 7, -2)]
    replies = [stock.http.post("/api/draft", json=body) for body in bodies]
    assert [reply.status_code for reply in replies] == [200, 200, 409, 400, 422]
    assert [call("draft", body) for body in bodies] == [
        (reply.status_code, reply.json()) for reply in replies
    ]
    asked = {"kind": "odds", "expressions": ["2d6"]}
    assert call("jobs", asked)[1]["figures"] == stock.ask(**asked)["answer"]["figures"]


def test_a_game_file_is_read_as_notepad_saved_it(game_file):
    text = (
        game_file.read_text()
        .replace("Sword", "Épée, à deux mains")
        .replace("[weapons.Épée, à deux mains]", '[weapons."Épée, à deux mains"]')
    )
    for encoding in "utf-8-sig", "utf-16", "cp1252":
        content = base64.b64encode(text.replace("\n", "\r\n").encode(encoding)).decode()
        assert call("draft", {"game": "", "content": content})[1]["game"] == text


def test_a_list_of_records_is_edited_in_place_from_its_default():
    plates = {"part": "options", "field": "plates"}
    usual = call("draft", {"game": STORE.stock("bruise")})[1]["parts"]["options"]["rows"][0]["forms"][
        "plates"
    ]
    edits = [
        {"kind": "add_entry", **plates},
        {"kind": "set", **plates, "path": [len(usual), "thickness"], "text": "99"},
        {"kind": "set", **plates, "path": [len(usual), "joules"], "text": "lots"},
        {"kind": "remove_entry", **plates, "path": [0]},
    ]
    draft = call("draft", {"game": STORE.stock("bruise"), "edits": edits})[1]
    written = tomllib.loads(draft["game"])["options"]["plates"]
    assert (len(written), written[-1]) == (len(usual), {"thickness": 99, "joules": "lots"})
    assert [(each["field"], each["inside"]) for each in draft["faults"]] == [
        ("plates", [len(usual) - 1, "joules"])
    ]


@pytest.mark.parametrize(
    "path", [[], [0], ["humanoid"], ["humanoid", "faces", 0], ["humanoid", "nope"], ["humanoid", "effects"]]
)
@pytest.mark.parametrize(
    "edit",
    [
        {"kind": "set", "text": "x"},
        {"kind": "step", "by": 1},
        {"kind": "add_entry", "name": "humanoid"},
        {"kind": "remove_entry"},
        {"kind": "move_entry", "to": 1},
    ],
    ids=lambda edit: edit["kind"],
)
def test_an_edit_that_does_not_fit_its_place_is_refused_or_becomes_a_fault(edit, path):
    edits = [{**edit, "part": "options", "field": "bodies", "path": path}]
    status, reply = call("draft", {"game": STORE.stock("stagger"), "edits": edits})
    assert (status, "error" in reply) in [(200, False), (400, True), (409, True)]
