"""The solver against a plain round-by-round walk over pairs of conditions."""

import gc
import math
import time
import weakref
from collections import Counter
from dataclasses import replace
from functools import cache
from unittest.mock import Mock

import numpy as np
import pytest
from cases import slow
from machine_games import PARTY, PARTY_ROWS, by_whole_positions
from machine_games import game as machine_game
from tangles import Tangle

import tiltyard
from tiltyard import progress
from tiltyard.cli.terms import say
from tiltyard.errors import TooLargeError
from tiltyard.fights.duel import Duel
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.running.enumerator import Enumerator
from tiltyard.fights.solver import elimination, graph, large, passes, round_by_round, tally
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.systems import starter


def take_turn(ref, attacker, target, ours, theirs):
    """The five steps as the manual gives them, with no use of the chain."""
    system, pair = attacker.system, (attacker.fighter, target.fighter)
    ours, intent = system.act(ref, *pair, ours)
    if intent is None or attacker.is_out(ours):
        return ours, theirs
    blow = system.strike(ref, *pair, intent, system.guard(target.fighter, theirs))
    harm = None if blow is None else system.damage(ref, *pair, blow)
    if harm is None:
        return ours, theirs
    theirs = system.suffer(ref, *pair, theirs, harm)
    return system.recoil(ref, *pair, ours, harm) if system.recoil else ours, theirs


def walk(game, a, b, first, rounds):
    """After each round: the chance of each pair of conditions, with the fights that have ended kept."""
    matchup = Matchup.of(game, a, b, first, "plain")
    sides, enumerator = (matchup.a, matchup.b), Enumerator(matchup.game.system, matchup.game.options)
    turn = cache(lambda way, pair: enumerator.spread(take_turn, *sides[::way], *pair[::way]))
    is_over = cache(lambda pair: sides[0].is_out(pair[0]) or sides[1].is_out(pair[1]))
    now, history = {(matchup.a.start, matchup.b.start): 1.0}, []
    for _ in range(rounds):
        for way in (1, -1) if first == "a" else (-1, 1):
            before, now = now, Counter()
            for pair, chance in before.items():
                for after, p in [(pair[::way], 1)] if is_over(pair) else turn(way, pair):
                    now[after[:2][::way]] += chance * p
        history.append(now)
    return sides, history


def ended(sides, pairs):
    found, (a_is_out, b_is_out) = Counter(), (cache(each.is_out) for each in sides)
    for (x, y), chance in pairs.items():
        found[a_is_out(x), b_is_out(y)] += chance
    return found


@pytest.mark.parametrize("first", ["b", slow("a")])
@pytest.mark.parametrize(
    ("game", "a", "b"),
    [(starter.system, "knight", "brute")]
    + [(Tangle(seed, recoils=True).system(), "a", "b") for seed in (1, 3, 9, 14)],
)
def test_every_figure_agrees_with_a_walk(game, a, b, first):
    game = tiltyard.load(game)
    duel, (sides, history) = (
        tiltyard.duel(game, a, b, first=first, tactics="plain"),
        walk(game, a, b, first, 400),
    )
    last = ended(sides, history[-1])
    assert (duel.win, duel.lose) == pytest.approx((last[False, True], last[True, False]), abs=1e-9)
    assert duel.endless == pytest.approx(last[False, False], abs=1e-9)
    going = [1, *(ended(sides, each)[False, False] for each in history)]
    ends = {n: (going[n - 1] - going[n]) / (1 - going[-1]) for n in range(1, 401)}
    assert {n: duel.rounds.distribution.get(n, 0) for n in ends} == pytest.approx(ends, abs=1e-9)
    assert duel.rounds.mean == pytest.approx(sum(n * p for n, p in ends.items()), rel=1e-8)
    left = Counter()
    for (x, y), chance in history[-1].items():
        if sides[1].is_out(y) and not sides[0].is_out(x):
            left[sides[0].health(x)] += chance / duel.win
    assert duel.health_left["a"] == pytest.approx(dict(left), abs=1e-8)
    third, standing = ended(sides, history[2]), duel.after(3)
    expected = (third[False, True], third[True, False], third[True, True], third[False, False])
    assert (standing.win, standing.lose, standing.draw, standing.going) == pytest.approx(expected, abs=1e-12)


def test_conditions_after_a_round_agree_with_a_walk():
    def act(ref, attacker, target, now):
        is_wild = ref.chance("wild", 0.25)
        return now._replace(exposed=is_wild), "wild" if is_wild else "steady"

    system = starter.system.house_rule(act=act)
    _, history = walk(system, "knight", "brute,health=6", "a", 2)
    going = {pair: p for pair, p in history[1].items() if pair[0].health and pair[1].health}
    standing = tiltyard.duel(system, "knight", "brute,health=6", first="a").after(2)
    exposed = sum(p for (x, _), p in going.items() if x.exposed) / sum(going.values())
    assert standing.conditions["a"]["exposed"] == pytest.approx(exposed, abs=1e-12)
    assert standing.health["b"][3] == pytest.approx(
        sum(p for (_, y), p in going.items() if y.health == 3) / standing.going
    )


def test_the_headline_figures():
    duel = tiltyard.duel("pool", "hero", "hero,weapon=greatsword", first="a")
    assert (round(duel.win, 9), round(duel.rounds.mean, 4), duel.draw) == (0.320960042, 6.9698, 0)
    assert round(tiltyard.duel("stagger", "conan", "conan", first="a", tactics="plain").win, 9) == 0.619373416


def test_a_toss_is_the_mean_of_both_orders():
    a, b, toss = (tiltyard.duel("stagger", "soldier", "duelist", first=first) for first in ("a", "b", "toss"))
    assert toss.win == pytest.approx((a.win + b.win) / 2, abs=1e-14)
    assert toss.rounds.mean == pytest.approx((a.rounds.mean + b.rounds.mean) / 2, rel=1e-13)
    assert toss.rounds.distribution[3] == pytest.approx(
        (a.rounds.distribution[3] + b.rounds.distribution[3]) / 2
    )


@pytest.mark.parametrize("tactics", ["plain", "best"])
def test_merging_like_conditions_changes_nothing(tactics):
    matchup = Matchup.of("pool", "hero,focus=1", "thug", "toss", tactics)
    merged, whole = Duel(matchup), Duel(matchup, lump=False)
    assert len(merged._way.fight.graph.row) < len(whole._way.fight.graph.row) / 2
    assert (merged.win, merged.rounds.mean) == pytest.approx((whole.win, whole.rounds.mean), rel=1e-12)
    assert merged.health_left["b"] == pytest.approx(whole.health_left["b"], abs=1e-12)


def test_tables_kept_from_other_fights_give_the_same_answers():
    game = tiltyard.load("pool")
    changes = [
        "weapon=sabre",
        "armor=chainmail",
        "wounds=14",
        "physical=1",
        "combat=1",
        "weapon=bow,armor=chain vest",
    ]
    warm = [tiltyard.duel(game, f"hero,{each}", "hero,weapon=spear").win for each in changes]
    for change, expected in zip(changes, warm, strict=True):
        tiltyard.clear_cache()
        assert tiltyard.duel(game, f"hero,{change}", "hero,weapon=spear").win == pytest.approx(
            expected, abs=1e-14
        )
    assert len(set(warm)) == len(warm)


def coin_fight(chance):
    return tiltyard.rules.System(
        name="coins",
        fighter=tiltyard.rules.Fighter,
        stock="fighters.x = {}",
        start=lambda fighter: 1,
        health=lambda fighter, health: health,
        strike=lambda ref, a, t, intent, guard: ref.chance("hit", chance) or None,
        suffer=lambda ref, a, t, health, harm: 0,
    )


@pytest.mark.parametrize("chance", [1e-5, 1e-13])
def test_a_very_long_fight_loses_no_precision(chance):
    duel = tiltyard.duel(coin_fight(chance), "x", "x", first="a")
    assert duel.win == pytest.approx(1 / (2 - chance), abs=1e-15)
    assert duel.draw == 0
    assert duel.rounds.mean == pytest.approx(1 / (chance * (2 - chance)), rel=1e-12)


def test_percentiles_beyond_the_listed_rounds():
    rounds = tiltyard.duel(coin_fight(1e-5), "x", "x").rounds
    assert rounds.missing == pytest.approx((1 - 1e-5) ** (2 * max(rounds.distribution)))
    assert rounds.percentile(90) == math.ceil(math.log(0.1) / (2 * math.log1p(-1e-5)))


def test_healing_that_joins_the_whole_fight_into_one_loop():
    def act(ref, attacker, target, now):
        return now._replace(health=min(attacker.health, now.health + 1)), "steady"

    game, fighter = tiltyard.load(replace(starter.system, act=act)), "brute,health=24,skill=2"
    duel, (sides, history) = (
        tiltyard.duel(game, fighter, fighter, first="a"),
        walk(game, fighter, fighter, "a", 130),
    )
    blocks = duel._way.fight.blocks.bounds
    assert (blocks[1:] - blocks[:-1]).max() > 1000
    assert duel.win == pytest.approx(ended(sides, history[-1])[False, True], abs=1e-9)


@pytest.mark.parametrize("tactics", ["plain", "best"])
def test_a_large_loop_that_hardly_ever_ends_is_still_exact(tactics):
    # Each side's health is its own walk, so the chance of falling on each turn can be worked out apart.
    def act(ref, attacker, target, health):
        return min(20, health + (ref.choose("rest", [True, False]) and ref.chance("heals", 0.75))), True

    system = coin_fight(0.5).house_rule(
        start=lambda fighter: 20, act=act, suffer=lambda ref, a, t, health, harm: health - 1
    )
    duel = tiltyard.duel(system, "x", "x", tactics=tactics)
    blocks = duel._way.fight.blocks.bounds
    assert (blocks[1:] - blocks[:-1]).max() > 1000
    assert (duel.win, duel.lose, duel.draw) == pytest.approx((0.5, 0.5, 0), abs=1e-9)
    # A round loses a point 1 time in 8 and gains one 3 times in 8, but any hit takes the last point.
    # Two such walks end twice as soon as one.
    steps = [8]
    for _ in range(18):
        steps.append(8 + 3 * steps[-1])
    steps.append(2 + 0.75 * steps[-1])
    assert duel.rounds.mean == pytest.approx(sum(steps) / 2, rel=1e-6)


@pytest.mark.parametrize("regeneration", [3, 9])
def test_sweeps_a_hub_and_elimination_agree_on_a_large_loop(regeneration, monkeypatch):
    troll = f"troll,hit_points=36,regeneration={regeneration}"
    matchup, found = Matchup.of("hitpoints", troll, f"{troll},attack=5", "a", "plain"), []
    for plain, most in (100_000, 0), (3, 100_000), (3, 0):
        monkeypatch.setattr(large, "PLAIN_SWEEPS", plain)
        monkeypatch.setattr(large, "MOST_SWEEPS", most)
        duel = Duel(matchup)
        assert max(np.diff(duel._way.fight.blocks.bounds)) > 1000
        found.append((duel.win, duel._way.fight.best_scores()[0], duel.rounds.mean))
    assert found[0][0] == pytest.approx(found[0][1], abs=1e-13)
    assert found[1:] == [pytest.approx(found[0], rel=1e-12)] * 2


def test_the_steady_tail_of_a_long_fight_is_the_same_as_following_it(monkeypatch):
    troll = "troll,hit_points=40,regeneration=16"
    quick = tiltyard.duel("hitpoints", troll, troll).rounds.distribution
    monkeypatch.setattr(round_by_round, "COUNTS_BETWEEN_CHECKS", 10**9)
    followed = tiltyard.duel("hitpoints", troll, troll).rounds.distribution
    assert len(quick) > 500 and quick != followed
    assert quick == pytest.approx(followed, rel=1e-11, abs=0)


@pytest.mark.parametrize(
    ("ask", "matchup"),
    [
        (lambda ask, *matchup: ask(*matchup), ("stagger", "knight", "duelist")),
        (by_whole_positions, (machine_game(PARTY, PARTY_ROWS), "medic,life=5", "bear")),
    ],
)
def test_a_report_samples_rounds_that_are_slow_to_list(ask, matchup, monkeypatch):
    duel = ask(tiltyard.duel, *matchup)
    exact = duel.rounds.distribution
    assert "simulated" not in repr(duel)
    monkeypatch.setattr(tally, "QUICK_WORK", 0)
    monkeypatch.setattr(tally, "WALKS", 100_000)
    sampled = tally.Tally.of(duel.rounds._sample_if_slow()).distribution
    assert sampled == pytest.approx({count: exact[count] for count in sampled}, abs=0.006)
    assert ("(simulated)" in repr(duel)) != duel._method.exact
    assert duel.to_json()["rounds"]["distribution"] == {str(count): p for count, p in exact.items()}


def test_a_very_long_fight_is_not_walked(monkeypatch):
    monkeypatch.setattr(tally, "QUICK_WORK", 0)
    monkeypatch.delattr(round_by_round.Counter, "sample")
    assert "simulated" not in repr(tiltyard.duel(coin_fight(1e-5), "x", "x"))


def test_an_unlikely_loss_is_not_rounded_away():
    duel = tiltyard.duel("hitpoints", "veteran,hit_points=400", "goblin")
    assert 0 < duel.lose < 1e-30
    assert duel.win < 1
    assert "100%" not in repr(duel).split("\n")[0]


def test_a_duel_too_large_to_solve_is_simulated_unless_it_must_be_exact(monkeypatch):
    with pytest.raises(tiltyard.LimitError, match="too large to solve exactly") as refusal:
        tiltyard.duel("hitpoints", *["fighter,hit_points=6000"] * 2, exact=True)
    assert "Leave out --exact" in say(str(refusal.value))
    written, python = ("hitpoints", "goblin", "skeleton"), (starter.system, "knight", "brute")
    by_phases, solved = tiltyard.duel(*written), tiltyard.duel(*python, tactics="plain")
    monkeypatch.setattr(Matchup, "fight", Mock(side_effect=TooLargeError("it is vast")))
    assert tiltyard.duel(*written).win == pytest.approx(by_phases.win)  # by the register machine
    duel = tiltyard.duel(*python)
    assert (duel.method, duel.win) == ("simulated", pytest.approx(solved.win, abs=2 * duel.margin))


@pytest.mark.parametrize(
    ("system", "fighter"),
    [
        slow("firepower", "infantry,models=1000"),
        ("wargame", "troopers,models=200,wounds=100"),
        ("hitpoints", "goblin,hit_points=999999"),
    ],
)
def test_a_refusal_comes_before_much_work(system, fighter):
    tiltyard.clear_cache()
    game = tiltyard.load(system)
    with pytest.raises(tiltyard.LimitError, match="too large to solve exactly"):
        tiltyard.duel(game, fighter, fighter, exact=True)
    assert 0 < CACHE.tables(game.system, game.options, None).runs < 500_000


def test_a_fighter_who_begins_out_is_refused():
    with pytest.raises(tiltyard.TiltyardError, match="already out"):
        tiltyard.duel("stagger", "conan", "joe,start={wounds=1,staggered=true}")


@pytest.mark.parametrize("tactics", ["plain", "best"])
def test_a_duel_frees_its_graph_without_the_garbage_collector(tactics):
    gc.disable()
    try:
        duel = tiltyard.duel("stagger", "conan", "knight", tactics=tactics)
        assert duel.to_json()["rounds"]["mean"] > 1
        graph = weakref.ref(duel._way.fight)
        del duel
        assert graph() is None
    finally:
        gc.enable()


def test_a_compiled_pass_stops_when_asked_and_spoils_nothing(monkeypatch):
    troll = "troll,regeneration=10,hit_points=84"
    matchup = Matchup.of("hitpoints", troll, troll, "a", "plain")
    fight, results = matchup.fight(lump=True), []
    push = large._push

    def push_once_stopped(*arguments):
        for _ in range(6_000):
            if fight.graph.stop[0]:
                break
            time.sleep(0.01)
        push(*arguments)
        results.append(arguments[1].sum())

    def cancel(done, total):
        raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError), progress.reporting_to(cancel):
        patch.setattr(large, "_push", push_once_stopped)
        patch.setattr(graph, "LONG", 0)
        fight.visits(fight.beginning())
    assert len(results) == 1 and results[0] > 0.5  # one sweep, after which most is still inside
    assert fight.visits(fight.beginning())[fight.endings].sum() == pytest.approx(1, abs=1e-12)


def test_a_loop_of_hundreds_of_positions_is_eliminated_in_a_good_order(monkeypatch):
    def solved():
        troll = "troll,regeneration=2,hit_points=20"
        fight = Matchup.of("hitpoints", troll, troll, "a", "plain").fight(lump=True)
        room, mass = elimination.room_for(fight.blocks), fight.beginning()
        passes.forward(fight.graph, fight.blocks, mass, room)
        return mass, fight.chance_of(fight.winners == 1), room.start.max()

    visits, wins, entries = solved()
    monkeypatch.setattr(passes, "ordered", lambda graph, blocks: blocks)
    as_found = solved()
    assert visits == pytest.approx(as_found[0], rel=1e-11)
    assert wins[0] == pytest.approx(visits[wins == 1].sum(), rel=1e-11)
    assert entries < as_found[2] / 2
