"""The balance questions when their fights are simulated, checked against the exact answers."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from cases import seeds
from games_to_balance import rows

import tiltyard
from tiltyard import TiltyardError
from tiltyard.balance.matchups import bouts
from tiltyard.cli import main
from tiltyard.games.game import from_text
from tiltyard.reports import report_of

RULES = """format = 2
rules = '''
fighter:
    life = 10
weapon:
    damage = 1d6
    aim = 0
    charm = 0
    shield = no
tracks:
    left = life
    guard = no
health left
turn:
    my.guard = no
CHOICE    if my.weapon.charm > 99:
        stop
    if 1d20 + my.weapon.aim - my.guard >= 10 + 5 * foe.guard:
        foe.left -= roll(my.weapon.damage)
'''
[fighters]
pat = {}
ox = { life = 14 }
[weapons]
"""
WEAPONS = 'club = {}\naxe = { damage = "1d10", aim = -1 }\npin = { damage = "1d3" }'


def written(weapons=WEAPONS, stances=""):
    choice = f'    if my.weapon.shield:\n        my.guard = choose({stances}) = "guard"\n' if stances else ""
    return from_text(RULES.replace("CHOICE", choice) + weapons, "game.toml")


GAME = written()


@pytest.mark.parametrize("measure", ["win", "rounds", "lost", "lost_per_blow", "landed", "blows"])
def test_a_grid_s_margin_covers_the_exact_figures(measure):
    exact = tiltyard.grid(GAME, "weapons", "b", measure=measure)
    found = [
        tiltyard.grid(GAME, "weapons", "b", measure=measure, simulate=True, runs=2000, seed=n)
        for n in range(12)
    ]
    misses = np.array([np.abs(np.subtract(each.values, exact.values)) / each.margin for each in found])
    assert (exact.method, exact.margin, found[0].method) == ("exact", 0, "simulated")
    assert np.mean(misses <= 1) >= 0.85
    assert 0.2 < misses.max() < 2


@pytest.mark.parametrize(
    "words",
    [
        "grid game.toml --measure win",
        "worth game.toml a.life+=2 a.weapon.aim --measure score --a pat,weapon=club",
        "diff game.toml --set weapons.axe.aim=0",
        "balance game.toml",
        "check game.toml",
        "tune game.toml -o tuned.toml --force --budget 5",
    ],
)
def test_each_command_says_how_it_was_answered(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    GAME.save("game.toml")

    def run(*flags):
        assert main([*words.split(), "--json", *flags]) in (0, 1)
        return json.loads(capsys.readouterr().out)

    exact, sampled = run("--exact"), run("--simulate", "--precision", "0.02", "--seed", "3")
    assert (exact["method"], exact["margin"], sampled["method"]) == ("exact", 0, "simulated")
    assert 0.01 < sampled["margin"] <= 0.02
    tiltyard.clear_cache()
    assert run("--simulate", "--precision", "0.02", "--seed", "3") == sampled


def test_simulated_verdicts_are_the_exact_ones_to_half_a_point():
    exact, found = tiltyard.verdicts(GAME), tiltyard.verdicts(GAME, simulate=True)
    assert {name: row.flaws for name, row in rows(found).items()} == {
        n: r.flaws for n, r in rows(exact).items()
    }
    assert 0 < found.margin <= 0.005
    assert "simulated, \u00b10." in report_of(found).headline


@pytest.mark.parametrize("seed", seeds(3, 10))
@pytest.mark.parametrize("runs", [60, 2000])
def test_rows_that_play_alike_get_no_flaw_but_duplication_and_no_edit_whatever_the_seed(runs, seed):
    """They differ in a figure that the rules read, so their duels are fought."""
    game = written("\n".join(f"w{n} = {{ charm = {n} }}" for n in range(4)))
    held = game.set({"goals": [{"table": "weapons", "forbid": ["dominated", "trap", "obvious_choice"]}]})
    found = rows(tiltyard.verdicts(game, simulate=True, runs=runs, seed=seed))
    assert {flaw for row in found.values() for flaw in row.flaws} <= {"duplicate"}
    assert tiltyard.tune(held, simulate=True, runs=runs, seed=seed, budget=20).edits == []


def test_racing_finds_that_such_rows_are_duplicates():
    found = rows(tiltyard.verdicts(written("a = { charm = 1 }\nb = { charm = 2 }"), simulate=True))
    assert (found["a"].duplicates, found["a"].too_close) == (["b"], [])


def test_runs_go_to_the_close_call_and_one_that_they_cannot_settle_says_so(monkeypatch):
    score = rows(tiltyard.verdicts(GAME))["club"].score
    game, raced, solve = GAME.set({"balance.threshold": score}), set(), bouts.solve

    def watched(bout):
        if bout.method.runs > 40_000:
            raced.update(each.fighter.weapon.name for each in (bout.a, bout.b))
        return solve(bout)

    monkeypatch.setattr(bouts, "solve", watched)
    monkeypatch.setattr("tiltyard.balance.matchups.workers._cores", lambda: 1)
    found = tiltyard.verdicts(game, simulate=True)
    assert raced == {"club", "axe"}
    assert [row.verdict for row in rows(found).values()] == ["too_close_to_call", "too_close_to_call", "trap"]
    assert "too close to call" in report_of(found).headline


def test_a_goal_or_a_change_within_the_noise_is_too_close_to_call():
    goal = {"measure": "score", "attacker": "pat", "target": "pat", "at_least": 0.5}
    found = tiltyard.check(GAME.set({"goals": [goal]}), simulate=True, runs=1000)
    assert (found.passed, found.to_json()["goals"][0]["too_close"]) == (True, True)
    assert "is too close to call" in report_of(found).headline
    tuned = tiltyard.tune(GAME.set({"goals": [goal]}), simulate=True, runs=1000)
    assert "no goal fails, but it is too close to call on 1" in report_of(tuned).headline
    assert not tiltyard.check(
        GAME.set({"goals": [goal | {"at_least": 0.6}]}), simulate=True, runs=1000
    ).passed
    assert "too close to call" in repr(
        tiltyard.diff(GAME, GAME.set({"weapons.pin.aim": 1}), simulate=True, runs=300)
    )


def test_a_simulated_tuning_is_confirmed_with_other_dice_and_holds_exactly(monkeypatch):
    game = GAME.set({"goals": [{"table": "weapons", "rows": "pin", "measure": "score", "at_least": 0.3}]})
    tuning = tiltyard.tune(game, simulate=True, budget=60)
    assert tuning.passed
    assert tiltyard.check(tuning.game, exact=True).passed
    searched = tiltyard.check(tuning.game, simulate=True).goals[0].findings[0].value
    assert 0 < abs(tuning.after.goals[0].findings[0].value - searched) < 0.02


@pytest.mark.slow
def test_a_price_assumes_good_play_whichever_option_is_listed_first():
    def price(stances, **asked):
        game = written("buckler = { shield = true }", stances).set({"fighters.ox": {"weapon": "buckler"}})
        return tiltyard.price(game, **asked).costs["ox"]

    orders = '"lunge", "guard"', '"guard", "lunge"'
    best, plain = ([price(each, tactics=tactics) for each in orders] for tactics in (None, "plain"))
    assert plain[1] > 1.15 * plain[0]
    assert best == pytest.approx([plain[1]] * 2, rel=0.04)


def test_a_price_is_simulated_to_a_precision_and_is_never_exact():
    found = tiltyard.price(GAME, runs=50, precision=0.01)
    assert (found.method, found.margin <= 0.01, found.runs > 50) == ("simulated", True, True)
    with pytest.raises(TiltyardError, match="cannot be exact"):
        tiltyard.price(GAME, exact=True)


def test_a_duel_simulated_only_for_a_warning_leaves_exact_verdicts_exact(monkeypatch):
    def simulating(cache, *_):
        cache.is_sampled = True
        return []

    monkeypatch.setattr("tiltyard.balance.judging.warnings.about", simulating)
    assert tiltyard.verdicts(GAME).method == "exact"


def test_the_margin_of_a_change_is_paired_and_still_covers_it():
    def change(**asked):
        (move,) = tiltyard.diff(GAME, GAME.set({"fighters.pat.life": 11}), a="pat", b="ox", **asked).matchups
        return move.score_after - move.score_before, move.margins.get("score")

    found = np.array([change(simulate=True, runs=2000, seed=seed) for seed in range(40)])
    alone = tiltyard.duel(GAME, "pat", "ox", simulate=True, runs=2000).margin
    assert found[:, 1].mean() < 0.6 * alone  # unpaired, it would be 1.4 times
    assert np.mean(np.abs(found[:, 0] - change()[0]) <= found[:, 1]) >= 0.9
    assert found[:, 1].mean() < 1.6 * 1.96 * found[:, 0].std()


SHIELDS = ['axe = { damage = "1d8" }', "buckler = { shield = true }", "twin = { shield = true, charm = 1 }"]


@pytest.mark.slow
def test_shared_learning_favors_no_row_whatever_the_order_of_rows_and_questions():
    def scores(weapons, held, **asked):
        game = written("\n".join(weapons), '"lunge", "guard"').set({"fighters.pat.weapon": held})
        (found,) = tiltyard.verdicts(game, **asked).classes
        order = np.argsort([each.row for each in found.rows])
        return np.array(found.scores)[np.ix_(order, order)]

    tiltyard.clear_cache()
    learned = scores(SHIELDS, "axe", simulate=True, runs=10_000)
    assert learned == pytest.approx(scores(SHIELDS, "axe"), abs=0.015)
    assert (
        learned[0, 1] < 0.45
    )  # the shield wins only if it is raised, which the reference fighter never does
    tiltyard.clear_cache()
    tiltyard.duel(written(SHIELDS[1], '"lunge", "guard"'), "pat,weapon=buckler", "ox", simulate=True, runs=9)
    assert scores(SHIELDS[::-1], "buckler", simulate=True, runs=10_000) == pytest.approx(learned, abs=1e-12)


@pytest.mark.slow
def test_a_price_formula_does_not_move_with_the_order_of_a_choice():
    def formula(options):
        rules = RULES.replace(
            "CHOICE", f'    if my.weapon.shield and choose({options}) = "bash":\n        foe.left -= 2\n'
        )
        fighters = {f"f{n}": {"life": 6 + n, "weapon": ["club", "buckler"][n % 2]} for n in range(5)}
        game = from_text(rules + "club = {}\nbuckler = { shield = true }", "game.toml")
        return tiltyard.price(game.set({"fighters": fighters}), runs=24, size=1).formula

    assert formula('"bash", "wait"') == formula('"wait", "bash"') is not None


@pytest.mark.slow
def test_a_large_game_without_goals_is_tuned_with_ordinary_dice():
    tuning = tiltyard.tune(Path(__file__).parents[2] / "benchmarks/games/five-tracks.toml")
    assert (tuning.method, tuning.passed, tiltyard.check(tuning.game, seed=7).passed) == (
        "simulated",
        True,
        True,
    )
    assert all(
        re.fullmatch(r"\dd(4|6|8|10|12)(\+\d)?", row["harm"]) for row in tuning.game.data["weapons"].values()
    )
