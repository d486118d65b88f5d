"""Actions in a designer's own system, and the questions that size an encounter or a day."""

import json

import pytest
from fights.sampling import agrees, check_against_the_duel, through_the_rules

import tiltyard
from tiltyard.cli import main
from tiltyard.rules import Action, Fighter, System


class Member(Fighter):
    health: int = 9
    leads: bool = False


def system(act, **steps):
    """Only one who leads acts. An intent is the health that it takes off."""
    return System(
        name="actions",
        fighter=Member,
        stock="fighters = { x.leads = true, y = {}, z.start.condition = 2 }",
        start=lambda fighter: fighter.health,
        health=lambda fighter, health: health,
        act=lambda ref, attacker, target, health: (health, act(ref) if attacker.leads else None),
        suffer=lambda ref, attacker, target, health, harm: min(target.health, max(0, health - harm)),
        **{"strike": lambda ref, a, t, intent, guard: intent, "has_actions": lambda fighter: True} | steps,
    )


def taken(rules, a, b):
    asked = {"first": "a", "max_rounds": 1, "runs": 2}
    compiled, narrated = (
        tiltyard.battle(rules, a, b, **asked),
        through_the_rules(tiltyard.battle, rules, a, b, **asked),
    )
    assert compiled.fighters == narrated.fighters
    return [each.taken for each in compiled.fighters]


@pytest.mark.parametrize(
    ("at", "targets", "expected"),
    [
        ("foes", 1, [0, 0, 0, 0, 1]),
        ("foes", 5, [0, 0, 0, 1, 1]),
        ("allies", 1, [0, 0, 1, 0, 0]),
        ("allies", 5, [0, 1, 1, 0, 0]),
        ("side", 2, [1, 0, 1, 0, 0]),
        ("self", 3, [1, 0, 0, 0, 0]),
    ],
)
def test_an_action_reaches_whom_it_is_aimed_at(at, targets, expected):
    rules = system(lambda ref: Action(1, at, targets))
    assert taken(rules, "x+y+z", "y+z") == expected
    attack = tiltyard.attack(rules, "x", "y")
    assert (attack.lost, attack.attacker_lost) == ({int(at == "foes"): 1}, {int(at in ("side", "self")): 1})


@pytest.mark.parametrize(
    ("of", "count", "in_a_duel"), [("foes", 2, 1), ("allies", 3, 0), ("allies_hurt", 1, 0)]
)
def test_rules_can_count_the_field(of, count, in_a_duel):
    rules = system(lambda ref: 1 + ref.headcount(of, up_to=5))
    assert taken(rules, "x+2*y+z", "2*y")[4] == 1 + count
    assert tiltyard.attack(rules, "x", "y").lost == {1 + in_a_duel: 1}


def test_each_action_picks_anew_and_one_who_is_down_can_be_raised():
    def again(ref, attacker, target, health, then):
        return health, Action(-3, "allies", reaches_down=then) if ref.at_least(1, "allies_down") else None

    for reaches_down, standing in (True, 3), (False, 2):
        rules = system(
            lambda ref, then=reaches_down: Action(2, "allies", then=then),
            act_again=again,
            how_out=lambda fighter, health: None if health else "down",
        )
        battle = tiltyard.battle(rules, "x+y+z", "y", max_rounds=1, runs=2)
        assert (battle.survivors["a"], battle.any_down, battle.any_dead) == ({standing: 1}, 1, 0)


def test_a_turn_of_actions_with_recoil_agrees_with_the_duel():
    def again(ref, attacker, target, health, then):
        return health, {"missed": Action(-1, "self"), "hit": Action(3, then="pressed"), "pressed": 1}[then]

    rules = system(
        lambda ref: Action(2, then="missed", then_if_landed="hit"),
        act_again=again,
        strike=lambda ref, attacker, target, intent, guard: intent if ref.chance("hit", 0.5) else None,
        recoil=lambda ref, attacker, target, health, harm: max(
            0, health - (harm > 1) * ref.roll("cost", "1d2")
        ),
    )
    assert tiltyard.attack(rules, "x", "y").lost == {0: 1 / 2, 2: 1 / 8, 3: 1 / 8, 5: 1 / 8, 6: 1 / 8}
    check_against_the_duel(rules, "x", "x")


@pytest.mark.parametrize(
    ("act", "steps", "message"),
    [
        (lambda ref: Action(1, "freinds"), {}, "no aim"),
        (lambda ref: Action(1, then=1), {}, "needs the step `act_again`"),
        (lambda ref: Action(1), {"has_actions": None}, "An Action needs"),
        (lambda ref: ref.at_least(1, "foe"), {}, 'Did you mean "foes"'),
        (
            lambda ref: Action(0, then=1),
            {"act_again": lambda r, a, t, now, _: (now, Action(0, then=1))},
            "at most 100",
        ),
    ],
)
@pytest.mark.parametrize("ask", [tiltyard.duel, tiltyard.battle, tiltyard.narrate_battle])
def test_faults_in_actions_are_named(ask, act, steps, message):
    with pytest.raises(tiltyard.RuleError, match=message):
        ask(system(act, **steps), "x", "y")


def test_a_day_of_one_fighter_agrees_with_the_gauntlet():
    foes = ["joe", "soldier", "joe"]
    day, gauntlet = (
        tiltyard.day("stagger", "conan", foes, runs=30_000, tactics="plain"),
        tiltyard.gauntlet("stagger", "conan", foes),
    )
    assert all(
        agrees(fight.past, leg.past, day.runs) for fight, leg in zip(day.fights, gauntlet.legs, strict=True)
    )
    rested = tiltyard.day("hitpoints", "fighter", ["archer"] * 2, rests="long", runs=30_000, seed=1)
    assert agrees(rested.win, tiltyard.duel("hitpoints", "fighter", "archer").win ** 2, rested.runs)


def test_a_day_of_one_fight_is_the_battle():
    day, battle = (
        ask("stagger", "2*soldier", "3*joe", runs=500, seed=1) for ask in (tiltyard.day, tiltyard.battle)
    )
    assert (day.counts, day.any_down, day.fighters) == (battle.counts, battle.any_down, battle.fighters[:2])


def test_the_number_of_foes_for_a_risk_is_the_nearest(capsys):
    command = "battle hitpoints 2*fighter goblin --risk any_down=1/3 --seed 1 --runs 3000 --json"
    assert main(command.split()) == 0
    risks = [
        tiltyard.battle("hitpoints", "2*fighter", f"{n}*goblin", runs=3000, seed=1).any_down
        for n in range(1, 9)
    ]
    assert json.loads(capsys.readouterr().out)["count"] == 1 + risks.index(
        min(risks, key=lambda x: abs(x - 1 / 3))
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("battle hitpoints fighter goblin --risk any_down", "any_down=1/3"),
        ("battle hitpoints fighter goblin --risk any_down=3", "between 0 and 1"),
        ("battle hitpoints fighter goblin --risk any_dwn=0.3", 'Did you mean "any_down"'),
        ("day hitpoints fighter goblin goblin --rest short,long", "2 rests do not fit"),
        ("day hitpoints fighter goblin goblin --rest shrot", 'Did you mean "short"'),
        ("day hitpoints fighter" + " goblin" * 21, "limit of 20 fights"),
    ],
)
def test_bad_questions_are_refused(command, message, capsys):
    assert main(command.split()) == 2
    assert message in capsys.readouterr().err
