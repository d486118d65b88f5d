import pytest
from fights.sampling import agrees
from tangles import Tangle

import tiltyard
from tiltyard.rules import Fighter, System
from tiltyard.systems import starter


class Target(Fighter):
    health: int = 1
    hits: int = 1


SURE = System(
    name="sure",
    fighter=Target,
    stock="fighters = { man = {}, ogre.health = 3, post.hits = 0, wall = { health = 9, hits = 0 } }",
    start=lambda fighter: fighter.health,
    health=lambda fighter, health: health,
    strike=lambda ref, attacker, target, intent, guard: attacker.hits or None,
    suffer=lambda ref, attacker, target, health, harm: health - harm,
)


def blows(a, b, **rules):
    story = tiltyard.narrate_battle(SURE, a, b, seed=0, first="a", **rules)
    battle = tiltyard.battle(SURE, a, b, runs=10, seed=0, first="a", **rules)
    assert battle.counts[story.outcome] == 10
    assert battle.rounds == ({} if story.outcome == "cut_off" else {story.rounds: 1})
    return [f"{turn.attacker}>{turn.target}" for turn in story.turns]


def test_turn_order():
    assert blows("2*wall", "3*post", max_rounds=1) == [
        *("wall 1>post 1", "wall 2>post 1", "post 1>wall 1", "post 2>wall 1", "post 3>wall 1")
    ]
    attackers = [each.split(">")[0] for each in blows("2*wall", "3*post", max_rounds=1, order="alternating")]
    assert attackers == ["wall 1", "post 1", "wall 2", "post 2", "post 3"]


def test_targeting():
    assert blows("3*man", "wall+ogre", max_rounds=1)[:3] == ["man 1>ogre", "man 2>ogre", "man 3>ogre"]
    assert blows("3*man", "wall+ogre", max_rounds=1, targeting="spread")[:3] == [
        "man 1>wall",
        "man 2>ogre",
        "man 3>wall",
    ]
    battle = tiltyard.battle(SURE, "man", "4*post", targeting="random", max_rounds=1, runs=20_000, seed=1)
    assert all(agrees(battle.falls[f"post {n}"], 1 / 4, 20_000) for n in range(1, 5))


def test_a_limit_on_attackers_makes_the_rest_wait():
    assert blows("4*man", "wall", max_attackers=2)[:4] == [
        "man 1>wall",
        "man 2>wall",
        "wall>man 1",
        "man 1>wall",
    ]
    assert tiltyard.battle(SURE, "4*man", "wall", max_attackers=2, runs=5).rounds == {5: 1}


def test_battles_cut_off_are_draws_and_are_shown():
    battle = tiltyard.battle(SURE, "post", "post", runs=50, max_rounds=7)
    assert (battle.win, battle.lose, battle.draw, battle.cut_off) == (0, 0, 1, 1)
    assert "50 were cut off at round 7" in repr(battle)


@pytest.mark.parametrize("seed", [1, 3, 7, 13, 14])
def test_one_against_one_agrees_with_the_duel_when_both_can_fall(seed):
    game = tiltyard.load(Tangle(seed, recoils=True).system())
    duel = tiltyard.duel(game, "a", "b", tactics="plain")
    battle = tiltyard.battle(game, "a", "b", runs=20_000, seed=seed)
    exact = duel.after(1_000)  # when a battle is cut off
    expected = {
        "win": exact.win,
        "lose": exact.lose,
        "draw": exact.draw + exact.going,
        "cut_off": exact.going,
    }
    assert all(agrees(getattr(battle, name), chance, 20_000) for name, chance in expected.items())


def test_pinned_tactics_agree_with_the_duel():
    tactics = ("always=recover,always=chink", "plain")
    duel = tiltyard.duel("stagger", "knight", "conan", tactics=tactics)
    assert agrees(
        tiltyard.battle("stagger", "knight", "conan", tactics=tactics, seed=1).win, duel.win, 100_000
    )


def test_without_tables_the_rules_are_run_directly_and_agree(monkeypatch):
    sides = (starter.system, "2*knight", "knight+brute")
    rules = {
        "targeting": ("spread", "random"),
        "order": "alternating",
        "max_attackers": 1,
        "tactics": "plain",
    }
    compiled = tiltyard.battle(*sides, **rules)
    monkeypatch.setattr("tiltyard.fights.battle.tables.MOST_RULE_RUNS", 2)
    direct = tiltyard.battle(*sides, **rules)
    assert direct.runs == 1_000
    assert agrees(direct.win, compiled.win, direct.runs)
    assert all(agrees(direct.falls[name], chance, direct.runs) for name, chance in compiled.falls.items())


@pytest.mark.parametrize("size", [{"runs": 30_001}, {"precision": 0.006}])
def test_a_seed_gives_the_same_result_with_any_workers(size):
    one, *others = (
        tiltyard.battle("stagger", "conan", "4*joe", seed=5, tactics="plain", workers=n, **size).to_json()
        for n in (1, 2, 7)
    )
    assert others == [one, one]
    assert one != tiltyard.battle("stagger", "conan", "4*joe", seed=6, tactics="plain", **size).to_json()


def test_precision_is_reached_without_waste():
    battle = tiltyard.battle("stagger", "conan", "conan", precision=0.01, tactics="plain")
    assert all(abs(end - battle.win) <= 0.01 for end in battle.intervals["win"])
    assert 9_000 < battle.runs < 11_000


def test_intervals_cover_the_truth_about_95_times_in_100():
    game = tiltyard.load("stagger")
    truth = tiltyard.duel(game, "joe", "joe", first="a", tactics="plain").win
    found = [
        tiltyard.battle(game, "joe", "joe", first="a", tactics="plain", runs=200, seed=seed, workers=1)
        for seed in range(300)
    ]
    assert 270 <= sum(low <= truth <= high for low, high in (each.intervals["win"] for each in found)) <= 297


def test_an_even_fight():
    even = tiltyard.even_fight("stagger", "3*soldier", "soldier", tactics="plain")
    assert even.count == 3
    assert even.battles[2].win > 0.6 > 0.4 > even.battles[4].win


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"b": "501*joe"}, "limit of 500"),
        ({"b": "0*joe"}, "at least one"),
        ({"b": "joe+"}, "expected a side"),
        ({"runs": 10**9}, "limit of 100,000,000"),
        ({"precision": 5}, "precision"),
        ({"targeting": "weekest"}, 'Did you mean "weakest"'),
    ],
)
def test_bad_battles_are_refused(rules, message):
    with pytest.raises(tiltyard.TiltyardError, match=message):
        tiltyard.battle("stagger", **{"a": "conan", "b": "joe", **rules})


@pytest.mark.parametrize("asked", [{"tactics": "best"}, {"exact": True}, {"tactics": "always=x if 1 = 1"}])
def test_what_needs_written_rules_is_refused_in_python(asked):
    with pytest.raises(tiltyard.TiltyardError, match="needs written rules"):
        tiltyard.battle(SURE, "man", "ogre", **asked)
