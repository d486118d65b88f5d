"""The routes of the questions about groups give what the Python API does."""

import pytest
from balance.test_questions import BESTIARY, GEAR, RULES
from written_games import game, text

import tiltyard

PARTY = [{"name": "hero", "count": 2}, {"name": "orc", "changes": {"aim": 1}}]


@pytest.mark.parametrize(
    ("tables", "sent", "asked", "key"),
    [
        (BESTIARY, {"kind": "encounters", "party": PARTY}, {"party": "2*hero+orc,aim=1"}, "threat"),
        (
            GEAR,
            {"kind": "builds", "points": 4, "fighter": {"name": "b"}},
            {"points": 4, "fighter": "b"},
            "builds",
        ),
        (GEAR, {"kind": "matters", "b": {"name": "b"}}, {"b": "b"}, "figures"),
        (
            BESTIARY,
            {"kind": "grid", "rows": "both.life=3,9", "a": PARTY},
            {"rows": "both.life=3,9", "a": "2*hero+orc,aim=1"},
            "values",
        ),
    ],
)
def test_a_route_answers_as_python_does(stock, tables, sent, asked, key):
    answer = stock.ask(game=text(RULES, tables), **sent)["answer"]
    expected = getattr(tiltyard, sent["kind"])(game(RULES, tables), **asked).to_json()
    if key == "builds":  # the page puts their names into its own words
        assert [each["score"] for each in answer["figures"][key]] == [each["score"] for each in expected[key]]
    else:
        assert answer["figures"][key] == expected[key]
    assert any(block.get("chart") for block in answer["report"]["blocks"])
