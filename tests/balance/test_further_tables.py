"""The balance questions on further tables of gear, columns by part, and the grids of written rules."""

import pytest
from games_to_balance import rows

import tiltyard
from tiltyard import TiltyardError
from tiltyard.games.game import from_text

TEXT = """format = 3
rules = '''
gear spell:
    damage = 1d2
    aim = 0
armor:
    soak = 0 for each of "head", "body"
fighter:
    life = 6
    spells = list of spell
table location:
    roll   | part   | extra
    1 to 4 | "body" |
    5 to 6 | "head" | 1
tracks:
    left = life
health left
turn:
    for each cast in my.spells:
        if 1d6 + cast.aim >= 4:
            spot = location(1d6)
            foe.left -= max(roll(cast.damage) + spot.extra - foe.armor.soak[spot.part], 1)
'''
[spell]
spark = { damage = "1d2", aim = 1 }
bolt = { damage = "1d8", aim = 0 }
[armor]
vest = { soak = { body = 1 } }
[fighters]
mage = { spells = ["spark"], armor = "vest" }
"""
GAME = from_text(TEXT, "magic.toml")


def score(game, a, b="mage"):
    return tiltyard.duel(game, a, b).score


def test_a_further_table_is_varied_judged_and_priced_as_weapons_are():
    won = score(GAME, "mage,spells=bolt")
    assert tiltyard.grid(GAME, measure="score").values == [[0.5], [pytest.approx(won)]]
    found = rows(tiltyard.verdicts(GAME))
    assert (found["bolt"].verdict, found["spark"].score) == ("obvious_choice", pytest.approx(1 - won))
    prices = tiltyard.price(GAME, "spell", runs=100)
    assert prices.game.to_json()["spell"]["bolt"]["cost"] == prices.costs["bolt"] > prices.costs["spark"] == 0
    moved = tiltyard.diff(GAME, GAME.set({"spell.bolt.aim": 1}))
    assert ([each.path for each in moved.edits], moved.matchups[0].a) == (
        [("spell", "bolt", "aim")],
        "mage with bolt",
    )


def test_a_further_table_has_goals_and_is_tuned():
    game = GAME.set({"goals": [{"table": "spell", "forbid": "trap"}]})
    tuning = tiltyard.tune(game)
    assert (tuning.before.passed, {each.path[0] for each in tuning.edits}) == (False, {"spell"})
    assert 0.45 <= score(tuning.game, "mage,spells=bolt") <= 0.55
    with pytest.raises(TiltyardError, match="spell"):
        GAME.set({"goals": [{"table": "spel", "forbid": "trap"}]})


@pytest.mark.parametrize("path", ["location.6.extra", "armor.vest.soak.body", "b.armor.soak.head"])
def test_a_cell_of_a_grid_or_a_part_is_varied_and_is_a_unit_of_worth(path):
    cell = path.replace("b.armor", "armor.vest")
    lost = [tiltyard.attack(GAME.set({cell: n}), "mage", "mage").mean_lost for n in range(3)]
    assert [row[0] for row in tiltyard.grid(GAME, f"{path}=0..2").values] == pytest.approx(lost)
    assert len(set(lost)) > 1
    assert (
        tiltyard.worth(GAME, f"{path}+=1", "location.1.extra", over="none", a="mage,spells=bolt")
        .rates[0]
        .worth
    )
    assert tiltyard.worth(GAME, f"{path}+=1", path, over="none", a="mage,spells=bolt").rates[0].worth == 1


@pytest.mark.parametrize(
    ("settings", "edited"),
    [
        ({"locked": ["spell", "armor", "fighters"]}, "location"),
        (
            {"locked": ["spell", "armor", "fighters", "location.1"], "ranges": {"location.6.extra": [0, 9]}},
            "location",
        ),
        ({"locked": ["spell", "fighters", "location", "armor.*.soak.head"]}, "armor"),
    ],
)
def test_tuning_reaches_a_grid_s_cells_and_a_column_s_parts(settings, edited):
    goal = {"measure": "lost", "at_least": 1.2}
    tuning = tiltyard.tune(GAME.set({"balance": settings, "goals": [goal]}))
    assert [each.path[0] for each in tuning.edits] == [edited]
    assert tuning.edits[0].reason
    assert tiltyard.attack(from_text(tuning.game.to_toml(), "tuned.toml"), "mage", "mage").mean_lost >= 1.2
    assert edited in repr(tuning)
