"""What a simulated answer promises: its margin, its seed, and that no rules can crash or hang it."""

import numpy as np
import pytest
from machine_games import PARTY, PARTY_ROWS, SIMPLE, game

import tiltyard
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.duel import Duel
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.method import Method

LARGE = """
fighter:
    skill = 0
tracks:
    hp = 40
    wind = 12
    shield = 9
    fury = 0 up to 5
    cuts = 0 up to 4
health hp
turn:
    my.hp -= my.cuts / 2
    my.wind += 1d3 - 2
    my.fury += 1d3 - 2
    if 1d20 + my.skill + my.fury + my.wind / 4 > 12:
        foe.hp -= 1d10 - foe.shield / 4
        foe.shield -= 1d2 - 1
        foe.cuts += 1d3 - 2
"""
SMALL = SIMPLE + "turn:\n    foe.hp -= 1d3 - 1\n"


def test_a_large_duel_is_simulated_to_half_a_point_and_says_so():
    duel = tiltyard.duel(game(LARGE), "a", "b")
    assert duel.method == duel.to_json()["method"] == "simulated" and 0.004 < duel.margin <= 0.005
    assert abs(duel.score - 0.5) < 2 * duel.margin and "simulated, \u00b10.5" in repr(duel)
    assert tiltyard.duel(game(LARGE), "a", "b").to_json() == duel.to_json()
    assert tiltyard.duel(game(LARGE), "a", "b", seed=2).score != duel.score


def test_exact_refuses_what_is_too_large(monkeypatch):
    monkeypatch.setattr("tiltyard.fights.evaluation.MOST_OUTCOMES", 100_000)
    with pytest.raises(LimitError, match="too large to solve exactly"):
        tiltyard.duel(game(LARGE), "a", "b", exact=True)


def test_a_margin_covers_the_exact_score_nineteen_times_in_twenty():
    exact = tiltyard.duel(game(SMALL), "a", "b", first="a").score
    duels = [
        tiltyard.duel(game(SMALL), "a", "b", first="a", simulate=True, runs=1_000, seed=n) for n in range(200)
    ]
    assert 180 <= sum(abs(each.score - exact) <= each.margin for each in duels) <= 198


def test_any_number_of_threads_gives_the_same_figures(monkeypatch):
    monkeypatch.setattr("tiltyard.fights.machine.simulator.SHARED_FROM_SECONDS", 1e-9)
    one, *others = (
        tiltyard.battle(
            game(PARTY, PARTY_ROWS), "guard+medic", "3*rat", tactics="plain", precision=0.01, workers=n
        ).to_json()
        for n in (1, 2, 5)
    )
    assert others == [one, one]


def test_variants_share_their_dice():
    ours, theirs = (
        Duel(
            Matchup.of(game(LARGE), a, "b", "toss", "plain"), method=Method(runs=4_000)
        )._way.fought.simulation.scores
        for a in ("a", "a,skill=1")
    )
    assert np.var(theirs - ours) < (np.var(ours) + np.var(theirs)) / 4


@pytest.mark.parametrize("flags", [{}, {"simulate": True}, {"exact": True}])
@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("while my.hp > 0:\n        foe.hp += 1", "while"),
        ("while 1d6 > 0:\n        foe.hp += 1", "while"),
        ("x = 2\n    while yes:\n        x = x * x", "past the limit of 1,000,000,000"),
        ("foe.hp -= 6 / (count(foes) - 1)", "divides by zero"),
        ("foe = choose(foes)\n    foe.hp -= choose(0 to 5000)", "past the limit of 1,000 numbers"),
        ("if 1d2 = 1:\n        x = random(foes)\n    x.hp -= 1", '"x" is used before it is set'),
    ],
)
def test_rules_that_go_wrong_get_a_message_at_their_line(lines, cause, flags):
    with pytest.raises(TiltyardError, match=cause) as raised:
        tiltyard.duel(game(f"{SIMPLE}turn:\n    {lines}\n"), "a", "b", **flags)
    assert "line 1" in str(raised.value)


def test_a_loop_with_no_bound_is_followed_as_far_as_it_matters():
    rules = SIMPLE + "turn:\n    harm = 0\n    while 1d2 = 2:\n        harm += 1\n    foe.hp -= harm\n"
    attack = tiltyard.attack(game(rules), "a", "b")
    assert attack.method == "exact" and attack.lost == pytest.approx({0: 1 / 2, 1: 1 / 4, 2: 1 / 8, 3: 1 / 8})


def test_a_fight_that_never_ends_is_cut_off_and_a_long_one_is_not():
    stuck = tiltyard.duel(game(SIMPLE + "turn:\n    foe.hp -= 1d2 > 2\n"), "a", "b", simulate=True)
    assert (stuck.endless, stuck.score) == (1, 0.5) and "within the limit on rounds" in repr(stuck)
    long = tiltyard.duel(game(SMALL, "a = { life = 1200 }\n"), "a", "a", simulate=True, runs=100)
    assert long.endless == 0 and long.rounds.mean > 1_100


def test_a_day_is_shared_out_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    sides = game(PARTY, PARTY_ROWS), "guard+medic", ["rat", "2*rat"]
    with distributed.LocalCluster(n_workers=1, processes=False, dashboard_address="127.0.0.1:0") as cluster:
        there = tiltyard.day(*sides, tactics="plain", runs=3_000, scheduler=cluster.scheduler_address)
    assert there.to_json() == tiltyard.day(*sides, tactics="plain", runs=3_000).to_json()
