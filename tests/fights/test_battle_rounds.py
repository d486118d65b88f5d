"""Shared state, initiative, exchanges and named endings in battles."""

import pytest
from cases import seeds
from fights.sampling import agrees, check_against_the_duel
from fights.test_rounds import Random

import tiltyard
from tiltyard.rules import Fighter, System


class Runner(Fighter):
    speed: int = 0
    health: int = 9


def system(**steps):
    turn = {} if "exchange" in steps else {"strike": lambda ref, attacker, target, intent, guard: 1}
    return System(
        name="sure",
        fighter=Runner,
        stock="fighters = { slow = {}, fast.speed = 2, man.speed = 1 }",
        start=lambda fighter: fighter.health,
        health=lambda fighter, health: health,
        suffer=lambda ref, attacker, target, health, harm: max(0, health - harm),
        **(turn | steps),
    )


def turns(rules, a, b, first="a", max_rounds=1, **settings):
    story = tiltyard.narrate_battle(rules, a, b, seed=0, first=first, max_rounds=max_rounds, **settings)
    return [f"{turn.attacker}>{turn.target}" for turn in story.turns]


@pytest.mark.parametrize("seed", seeds(10, 20))
def test_one_against_one_agrees_with_the_duel_in_every_kind_of_round(seed):
    first = ["a", "b", "toss", "each"][seed % 4 if seed < 10 else seed // 2 % 4]
    check_against_the_duel(tiltyard.load(Random(seed).system()), "a", "b", narrated=150, first=first)


@pytest.mark.parametrize(
    ("name", "a", "b"), [("hitpoints", "fighter", "archer"), ("stagger", "knight", "archer")]
)
def test_closing_agrees_with_the_duel(name, a, b):
    check_against_the_duel(tiltyard.load(name).set({"options.closing": True, "options.range": 70}), a, b, 100)


def test_initiative_orders_both_sides_and_ties_go_by_the_usual_order():
    rules = system(initiative=lambda ref, fighter, health: fighter.speed / 2)
    order = [each.split(">")[0] for each in turns(rules, "slow+2*man", "man+fast", first="b")]
    assert order == ["fast", "man 3", "man 1", "man 2", "slow"]
    order = [each.split(">")[0] for each in turns(rules, "2*man", "2*man+fast", order="alternating")]
    assert order == ["fast", "man 1", "man 3", "man 2", "man 4"]


def test_an_exchange_uses_up_the_turn_of_its_target():
    rules = system(exchange=lambda ref, first, second, ours, theirs: (1, 2))
    assert turns(rules, "2*man", "slow+fast") == ["man 1>slow", "man 2>slow", "fast>man 1"]
    fates = tiltyard.battle(rules, "2*man", "slow+fast", first="a", max_rounds=1, runs=3).fighters
    assert [(each.dealt, each.taken) for each in fates] == [(3, 3), (2, 1), (2, 4), (2, 1)]


def test_each_fighter_covers_the_distance_for_itself():
    def act(ref, attacker, target, health):
        if attacker.speed and ref.shared:
            ref.shared = max(0, ref.shared - attacker.speed)
            return health, None
        return health, attacker.speed or None

    rules = system(shared=lambda options: 4, act=act)
    fates = tiltyard.battle(rules, "fast+man", "slow", max_rounds=6, runs=3).fighters
    assert [each.dealt for each in fates] == [6 - 2, 6 - 4, 0]


def test_each_round_has_the_same_dice_for_everyone():
    def each_round(ref):
        ref.shared = ref.roll("wind", "1d2")

    def strike(ref, attacker, target, intent, guard):
        return 9 if ref.shared == 1 else None

    rules = system(shared=lambda options: 0, each_round=each_round, strike=strike)
    battle = tiltyard.battle(rules, "3*man", "3*man", first="a", max_rounds=1, runs=4_000, seed=1)
    assert set(battle.survivors["b"]) == {0, 3} and agrees(battle.win, 1 / 2, battle.runs)
    story = tiltyard.narrate_battle(rules, "3*man", "3*man", max_rounds=1, seed=1)
    assert sum(line.startswith("wind") for turn in story.turns for line in turn.lines) == 1


def test_one_who_flees_is_neither_down_nor_dead():
    rules = system(out=lambda fighter, health: {8: "fled"}.get(health) if fighter.speed else health <= 7)
    battle = tiltyard.battle(rules, "2*man", "3*slow,health=99", first="b", runs=3)
    assert (battle.lose, battle.any_down, battle.any_dead, battle.endings["a"]) == (1, 0, 0, {"fled": 1})
    battle = tiltyard.battle(rules, "man+slow", "3*slow,health=99", first="b", runs=3)
    assert (battle.any_down, battle.any_dead, battle.all_dead, battle.endings["a"]) == (1, 0, 0, {"out": 1})


def test_steps_that_would_silently_do_nothing_are_refused():
    with pytest.raises(tiltyard.RuleError, match="needs the step `initiative`"):
        system(initiative_each_round=True)
    with pytest.raises(tiltyard.RuleError, match="`each_round` returns nothing"):
        tiltyard.battle(system(shared=lambda options: 0, each_round=lambda ref: 1), "man", "man")
