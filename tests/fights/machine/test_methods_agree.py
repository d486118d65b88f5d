"""The three methods against each other, against a plain interpreter, and against the engine for
Python systems.
"""

import itertools
from functools import cache
from unittest import mock

import plain_interpreter
import pytest
from cases import slow
from fights.sampling import agrees
from machine_games import PARTY, PARTY_ROWS, SIMPLE, by_whole_positions, game
from random_rules import Writer, text_of

import tiltyard
from tiltyard.games.game import from_text


def compare(seed):
    rules, first = Writer(seed).rules(), ["a", "b", "toss"][seed % 3]
    sides = (
        from_text(f"format = 2\nrules = '''{text_of(rules)}'''\n{plain_interpreter.TABLES}", "random"),
        "a",
        "b",
    )
    plain = plain_interpreter.Duel(rules, first)
    win, lose, rounds = plain.plain()
    solved = by_whole_positions(tiltyard.duel, *sides, first=first, tactics="plain")
    assert (solved.win, solved.lose, solved.rounds.mean or 0) == pytest.approx(
        (win, lose, rounds), rel=1e-9, abs=1e-12
    )
    sampled = tiltyard.duel(
        *sides, first=first, tactics="plain", simulate=True, runs=2_000 if solved.endless else 20_000
    )
    assert sampled.method == "simulated" and agrees(sampled.win, win, sampled._basis.runs)
    assert by_whole_positions(tiltyard.attack, *sides).lost == pytest.approx(plain.lost(), abs=1e-12)
    best, factored = (
        by_whole_positions(tiltyard.duel, *sides, first=first),
        tiltyard.duel(*sides, first=first),
    )
    assert best.score == pytest.approx(plain.best() if rules["has_clock"] else factored.score, abs=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_every_method_agrees_with_a_plain_interpreter(seed):
    compare(seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10, 100))
def test_every_method_agrees_on_more_rules(seed):
    compare(seed)


@pytest.mark.parametrize("starter", ["d20", "parry", "push", "dwindle", "guard", "saves"])
def test_whole_positions_give_every_figure_of_the_factored_solver(starter):
    stock = tiltyard.load(starter)
    sides = stock, *list(stock.fighters)[:2]
    ours, theirs = (
        by_whole_positions(tiltyard.duel, *sides, tactics="plain"),
        tiltyard.duel(*sides, tactics="plain"),
    )
    for name in "a", "b":
        assert ours.health_left[name] == pytest.approx(theirs.health_left[name])
        assert ours.endings[name] == pytest.approx(theirs.endings[name])
        assert ours.after(2).health[name] == pytest.approx(theirs.after(2).health[name])
        assert ours.after(2).conditions[name] == pytest.approx(theirs.after(2).conditions[name])
    assert ours.rounds.distribution[3] == pytest.approx(theirs.rounds.distribution[3])
    with mock.patch("tiltyard.language.system.WrittenSystem.needs_field", True):
        attack = tiltyard.attack(*sides, exact=True)
        blows = attack.blows
    wanted = tiltyard.attack(*sides)
    assert {"": attack.landed, **attack.effects} == pytest.approx({"": wanted.landed, **wanted.effects})
    assert attack.stages.keys() == wanted.stages.keys()
    assert all(
        attack.stages[label] == pytest.approx(values, abs=1e-12) for label, values in wanted.stages.items()
    )
    assert (blows.attempted.mean, blows.landed.mean) == pytest.approx(
        (wanted.blows.attempted.mean, wanted.blows.landed.mean)
    )
    assert by_whole_positions(tiltyard.gauntlet, stock, sides[1], [sides[2]] * 2, tactics="plain").to_json()[
        "legs"
    ] == [
        pytest.approx(leg)
        for leg in tiltyard.gauntlet(stock, sides[1], [sides[2]] * 2, tactics="plain").to_json()["legs"]
    ]


BLOWS = {
    "turns": "turn:\n    foe.hp -= 1d3 - 1\nrest:\n    my.hp += 1\n",
    "exchanges": "exchange:\n    foe.hp -= 1d3 - 1\n    my.hp -= 1d2 - 1\n",
    "initiative": "initiative 1d2 + speed\nturn:\n    foe.hp -= 1d3 - 1\n",
    "rerolled": "initiative 1d2 + speed each round\nturn:\n    foe.hp -= 1d3 - 1\n",
}
ENGAGEMENTS = [
    {},
    {"order": "alternating", "first": "b"},
    {"order": "alternating", "first": "each", "targeting": "random"},
    {"targeting": "spread", "max_rounds": 3},
    {"max_attackers": 1, "first": "each"},
]


@pytest.mark.parametrize("settings", ENGAGEMENTS, ids=str)
@pytest.mark.parametrize("blows", [slow(each) if each == "rerolled" else each for each in BLOWS])
def test_the_order_of_battle_is_that_of_the_engine_for_python_systems(blows, settings):
    sides = game(SIMPLE + BLOWS[blows], "a = { life = 4, speed = 1 }\nb = { life = 2 }\n"), "a+b", "3*b"
    solved, sampled = (
        tiltyard.battle(*sides, exact=True, **settings),
        tiltyard.battle(*sides, runs=20_000, **settings),
    )
    with mock.patch("tiltyard.language.system.WrittenSystem.is_written", False):
        other = tiltyard.battle(*sides, runs=20_000, **settings)
    for found in sampled, other:
        assert all(
            agrees(getattr(found, x), getattr(solved, x), 20_000)
            for x in ("win", "lose", "cut_off", "any_down")
        )
        assert all(
            agrees(found.survivors["b"].get(n, 0), p, 20_000) for n, p in solved.survivors["b"].items()
        )
        assert found.fighters[0].dealt == pytest.approx(solved.fighters[0].dealt, abs=0.06)
        assert found.survivors_by_kind["b"] == pytest.approx(solved.survivors_by_kind["b"], abs=0.04)


def test_a_day_is_that_of_the_engine_for_python_systems():
    sides = game(SIMPLE + BLOWS["turns"], "a = { life = 5 }\nb = { life = 2 }\n"), "a+b", ["2*b", "b", "a"]
    solved = tiltyard.day(*sides, rests="short,long", exact=True)
    with mock.patch("tiltyard.language.system.WrittenSystem.is_written", False):
        other = tiltyard.day(*sides, rests="short,long", runs=20_000)
    for found in other, tiltyard.day(*sides, rests="short,long", runs=20_000):
        for ours, theirs in zip(solved.fights, found.fights, strict=True):
            assert agrees(theirs.past, ours.past, 20_000) and agrees(theirs.any_down, ours.any_down, 20_000)
            assert (theirs.rounds, theirs.health_left) == pytest.approx(
                (ours.rounds, ours.health_left), abs=0.06
            )


def party_score(thinks):
    """guard+medic against rat+bear under PARTY, A first, written out by hand and solved by value
    iteration.
    """
    life, blows = (4, 2, 2, 5), ((1, 2, 3), (1, 2), (1, 2), (2, 3))

    def hurt(hp, who, by):
        return (*hp[:who], max(0, min(life[who], hp[who] - by)), *hp[who + 1 :])

    @cache
    def options(actor, hp, bomb, potion):
        """Each option is a list of chances and what follows."""
        if not hp[actor]:
            return [[(1, (hp, bomb, potion))]]
        foes = sorted((x for x in ((2, 3) if actor < 2 else (0, 1)) if hp[x]), key=hp.__getitem__)
        hits = [(2 / 3 / len(blows[actor]), each) for each in blows[actor]] + [(1 / 3, 0)]
        found = [[(p, (hurt(hp, foe, by), bomb, potion)) for p, by in hits] for foe in foes]
        if actor == 1 and bomb:
            rolls = itertools.product((0, 1), repeat=2)
            found.append([(1 / 4, (hurt(hurt(hp, 2, x), 3, y), 0, potion)) for x, y in rolls])
        return found + [[(1, (hurt(hp, who, -2), bomb, 0))] for who in (0, 1) if actor == 1 and potion]

    states = itertools.product(range(4), itertools.product(*(range(n + 1) for n in life)), (0, 1), (0, 1))
    values = {
        each: 0.5 if any(each[1][:2]) and any(each[1][2:]) else float(any(each[1][:2])) for each in states
    }
    going = sorted(
        (each for each, value in values.items() if value == 0.5), key=lambda x: (x[2:], sum(x[1]), -x[0])
    )
    for _ in range(30):
        for state in going:
            worths = [
                sum(p * values[(state[0] + 1) % 4, *then] for p, then in each) for each in options(*state)
            ]
            values[state] = (max if state[0] < 2 else min)(worths) if thinks[state[0] // 2] else worths[0]
    return values[0, life, 1, 1]


@pytest.mark.parametrize("tactics", [("plain", "plain"), ("best", "plain"), ("best", "best")])
def test_a_party_is_solved_as_a_brute_force_solves_it(tactics):
    battle = tiltyard.battle(
        game(PARTY, PARTY_ROWS), "guard+medic", "rat+bear", first="a", tactics=tactics, exact=True
    )
    assert battle.score == pytest.approx(party_score([each == "best" for each in tactics]), abs=1e-9)
    assert (battle.method, battle.margin) == ("exact", 0)


ORDER_MATTERS = [
    "turn:\n    foe = choose(foes)\n    foe.hp -= 1d2\n    for each other in foes:\n        "
    "other.hp -= 1d3 = 1\n",
    "turn:\n    foe = random(foes)\n    foe.hp -= 1d2 + (my.hp = 3) * (foe.hp = foe.life)\n",
    "turn:\n    foe = random(foes)\n    foe.hp -= 1d2\n    my.hp -= 1d3 = 1\n",
    "turn:\n    foe = random(foes)\n    foe.hp -= 1d2\n    for each x in first(party by it.hp, "
    "1):\n        x.hp -= 1d3 = 1\n",
]
ORDER_DOES_NOT = [
    "turn:\n    foe = random(foes)\n    foe.hp -= 1d3 - 1\n",
    "turn:\n    foe = choose(foes by -it.hp)\n    foe.hp -= 1d3 - 1\n",
]


@pytest.mark.parametrize("turn", ORDER_MATTERS + ORDER_DOES_NOT)
@pytest.mark.parametrize(
    ("tactics", "order"), [("plain", "side"), ("best", "side"), ("plain", "alternating")]
)
def test_counting_like_fighters_as_one_changes_no_figure(turn, tactics, order):
    def solve():
        tiltyard.clear_cache()
        return tiltyard.battle(
            game(SIMPLE + turn, "a = { life = 4 }\nb = {}\n"),
            "2*a",
            "3*b",
            tactics=tactics,
            order=order,
            exact=True,
        )

    merged = solve()
    with mock.patch("tiltyard.fights.machine.symmetry.is_applied", return_value=False):
        apart = solve()
    assert merged.score == pytest.approx(apart.score, abs=1e-12)
    if tactics == "plain":  # best play may have several ways to the same score
        assert merged.survivors["b"] == pytest.approx(apart.survivors["b"])
    if turn in ORDER_DOES_NOT and order == "side":
        assert 2 * merged._fought.fight.positions.nodes <= apart._fought.fight.positions.nodes


ROUND_END = """
fighter:
    life = 4
    is_immune = no
tracks:
    hp = life
    poisoned = no
health hp
turn:
    if 1d6 > 3:
        foe.hp -= 1d3
        foe.poisoned = 1d4 = 1 and not foe.is_immune
end of round:
    my.hp += -1d2 if my.poisoned else 1
"""


@pytest.mark.parametrize("first", ["a", "toss", "each"])
def test_the_end_of_a_round_is_solved_by_phases(first):
    sides = game(ROUND_END), "a", "b,life=5"
    found, whole = tiltyard.duel(*sides, first=first), by_whole_positions(tiltyard.duel, *sides, first=first)
    assert type(found._way).__name__ == "Factored" and found.draw > 0.001  # poison can fell both at once
    assert (found.win, found.draw, found.rounds.mean) == pytest.approx(
        (whole.win, whole.draw, whole.rounds.mean)
    )
    assert found.after(2).health["b"] == pytest.approx(whole.after(2).health["b"])


def test_the_end_of_a_round_does_not_heal_a_target_who_has_fallen():
    def blows(**settings):
        rules = "fighter:\n    life = 4\ntracks:\n    hp = life\nhealth hp\n"
        rules += "turn:\n    foe.hp -= 2\nend of round:\n    my.hp += 1\n"
        return tiltyard.attack(game(rules), "a", "b", **settings).blows.attempted.mean

    assert blows() == by_whole_positions(blows) == 3  # it has 3 left, then 2, then none


def test_each_fighters_end_of_a_round_is_told_apart():
    played = tiltyard.play(game(ROUND_END), "a,life=9", "b,life=9", seed=1, first="b", max_rounds=2)
    assert len(played.chances) == len(told := played.turns) + 1 and None not in played.chances
    assert [(each.round, each.attacker[0], each.target[0]) for each in told] == [
        (round_, *pair) for round_ in (1, 2) for pair in ("ba", "ab", "aa", "bb")
    ]
