"""A designer's own file: what works with no further code, and how each slip is pointed out."""

import json
import textwrap

import pytest

import tiltyard
from tiltyard.cli import main
from tiltyard.rules import Fighter, System, step

HEAD = """\
import random, secrets, numpy
from dataclasses import dataclass, replace
from tiltyard.rules import Fighter, System, step
@dataclass(frozen=True)
class Now:
    health: int = 3
    rage: int = 0
def act(ref, attacker, target, now):
    return now, True
def strike(ref, attacker, target, intent, guard):
    return 1 if ref.roll("die", "d6") > 3 else None
def suffer(ref, attacker, target, now, harm):
    return replace(now, health=now.health - harm)
"""
FOOT = """
system = System(name="mine", fighter=Fighter, stock="fighters.x = {}", start=lambda f: Now(),
    health=lambda f, now: now.health, act=act, strike=strike, suffer=suffer)
"""
FIRST_LINE = HEAD.count("\n") + 1


@pytest.fixture
def rules(tmp_path):
    def write(text=""):
        path = tmp_path / "mine.py"
        path.write_text(HEAD + textwrap.dedent(text).lstrip("\n") + FOOT)
        return path

    return write


def striking(line):
    return f"def strike(ref, attacker, target, intent, guard):\n    {line}\n"


@pytest.mark.parametrize(
    "command",
    [
        "show",
        "sheet x",
        "attack x x",
        "duel x x,start.health=2",
        "tactics x x",
        "gauntlet x 2*x",
        "play x x",
        "battle x 2*x",
        "conform",
    ],
)
def test_every_fight_command_works_on_a_bare_system(command, rules, capsys):
    name, *words = command.split()
    assert main([name, "mine", *words, "--rules", str(rules())]) == 0
    assert len(capsys.readouterr().out) > 40


@pytest.mark.parametrize("question", [tiltyard.attack, tiltyard.duel, tiltyard.play, tiltyard.battle])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("return 1 // (ref.roll('die', 'd6') - 6)", "ZeroDivisionError"),
        ("return attacker.strenght", "strenght"),
        ("return ref.roll('die', '2d')", "2d"),
        ("return random.randint(1, 2)", "randomness of its own"),
        ("return 1 + (random.random() < 1e-9)", "randomness of its own"),
        ("return random.Random().choice([1, 2])", "randomness of its own"),
        ("return 1 + secrets.randbelow(2)", "randomness of its own"),
        ("return int(numpy.random.randint(1, 3))", "randomness of its own"),
        ("return int(numpy.random.default_rng().integers(1, 3))", "randomness of its own"),
        ("while ref.roll('die', 'd6') == 1: pass", "without end"),
        ("while ref.roll('die', 'd6') == 6: pass", "without end"),
        ("return ref.draw('card', {1: 0})", "deck needs"),
    ],
)
def test_a_faulty_rule_is_pointed_out_by_line(question, line, message, rules):
    game = tiltyard.load("mine", rules(striking(line)))
    with pytest.raises(tiltyard.RuleError, match=message) as fault:
        question(game, "x", "x")
    assert f"mine.py, line {FIRST_LINE + 1}:" in str(fault.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (striking("return [1]"), "not hashable"),
        ("def act(ref, attacker, target, now):\n    return now\n", r"must return \(condition, intent\)"),
        ("calls = []\n" + striking("calls.append(1); return len(calls) % 2 + 1"), "two results"),
        ("def suffer(ref, attacker, target, now, harm):\n    pass\n", "`suffer` must return"),
        (
            "def act(ref, attacker, target, now):\n    return replace(now, rage=now.rage + 1), True\n",
            "`rage`.*without bound",
        ),
        (
            "def act(ref, attacker, target, now):\n    return replace(now, health=now.health + 1), True\n",
            "`health`.*without bound",
        ),
        ("def strike(ref, attacker):\n    pass\n", r"`strike` must be a function of \(ref, attacker, target"),
        (
            striking("return luck()") + "def luck():\n    return sum(random.random() > 2 for _ in [1]) + 1\n",
            f"(?s)line {FIRST_LINE + 3}:.*randomness",
        ),
        (
            "def suffer(ref, attacker, target, now, harm):\n    return 2\n",
            "`suffer` must return the new condition, such as Now",
        ),
        ("def act(ref, attacker, target, now):\n    return True, now\n", "`act` must return"),
        (striking("return ref.choose('how', 'hard')"), "a list of options, not 'hard'"),
        (striking("return attacker.cots"), "Did you mean `cost`"),
        (striking("return sum(ref.roll('die', 'd6') for _ in range(12))"), "(?s)Split this rule.*mine.py"),
        (
            "def act(ref, attacker, target, now):\n    return Now(ref.roll('x', 'd90'), now.rage + 1), 1\n",
            "`rage`.*without bound",
        ),
        ("def strike(:\n", f"line {FIRST_LINE}"),
    ],
)
def test_other_slips_are_named(text, message, rules):
    with pytest.raises(tiltyard.TiltyardError, match=message):
        tiltyard.duel(tiltyard.load("mine", rules(text)), "x", "x", exact=True)


def test_what_a_rule_prints_stays_out_of_the_json(rules, capsys):
    assert (
        main(["duel", "mine", "x", "x", "--json", "--rules", str(rules(striking("return print('hm') or 1")))])
        == 0
    )
    assert json.loads(capsys.readouterr().out)["win"] == 0.5


def test_an_attack_reports_what_it_costs_the_attacker():
    attack = tiltyard.attack(
        tiltyard.load("risk", "examples/risk.py"), "attacker,armies=1", "defender,armies=1"
    )
    assert attack.attacker_lost == pytest.approx({0: 15 / 36, 1: 21 / 36})
    assert "Armies that the attacker loses" in repr(attack)


def test_conformance_catches_a_rule_that_tells_two_stories(rules, capsys):
    # It asks which referee it has, and so always hits when narrated.
    path = rules(striking("return 3 if hasattr(ref, 'lines') else ref.roll('die', 'd2') - 1 or None"))
    assert main(["conform", "mine", "--rules", str(path)]) == 1
    assert "FAIL" in capsys.readouterr().out


@step
def attack_roll(ref, needed):
    return ref.roll("die", "1d6") >= needed


def test_a_house_rule_replaces_one_nested_step():
    system = System(
        name="nested",
        fighter=Fighter,
        stock="fighters.x = {}",
        start=lambda fighter: 2,
        health=lambda fighter, left: left,
        strike=lambda ref, attacker, target, intent, guard: attack_roll(ref, 4) or None,
        suffer=lambda ref, attacker, target, left, harm: left - 1,
    )
    always_hits = system.house_rule(attack_roll=lambda ref, needed: True)
    assert [tiltyard.attack(each, "x", "x").landed for each in (system, always_hits)] == [0.5, 1]
    with pytest.raises(tiltyard.RuleError, match='Did you mean "attack_roll"'):
        system.house_rule(atack_roll=print)


@pytest.mark.parametrize(
    "lines",
    [
        "from tiltyard.systems import stagger\nsystem = stagger.system.house_rule(hit_location=print)",
        "from tiltyard.systems import stagger\nrule = stagger.rules.hit_location",
        "from tiltyard.systems.stagger import rules",
        "from tiltyard.systems.stagger.rules import Harm",
    ],
)
def test_a_house_rule_on_a_system_of_written_rules_is_told_how_to_upgrade(lines, tmp_path):
    (path := tmp_path / "house.py").write_text(lines)
    with pytest.raises(tiltyard.RuleError, match=r"new\(.stagger., PATH, with_rules=True"):
        tiltyard.load("stagger", rules=path)


def test_rules_that_a_game_would_not_use_are_refused(rules, tmp_path):
    tiltyard.new("pool", tmp_path / "game.toml")
    for game in "pool", tmp_path / "game.toml":
        with pytest.raises(tiltyard.TiltyardError, match="would go unused"):
            tiltyard.load(game, rules())


def test_an_installed_system_is_found_by_its_entry_point(rules, tmp_path, monkeypatch):
    rules()
    info = tmp_path / "mine-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[tiltyard.systems]\nmine = mine:system\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert tiltyard.duel("mine", "x", "x").win == pytest.approx(0.5)


def test_unlike_harms_that_compare_equal_are_kept_apart(rules):
    text = """
    from typing import NamedTuple
    class Cut(NamedTuple):
        size: int
    class Scare(NamedTuple):
        size: int
    def strike(ref, attacker, target, intent, guard):
        return Cut(1) if ref.chance("cuts", 0.25) else Scare(1)
    def suffer(ref, attacker, target, now, harm):
        return Now(now.health - isinstance(harm, Cut))
    """
    attack = tiltyard.attack(tiltyard.load("mine", rules(text)), "x", "x")
    assert attack.lost == {0: 0.75, 1: 0.25}
    assert attack.blows.attempted.mean == pytest.approx(12)


def test_a_rule_may_hand_a_weapon_from_step_to_step():
    from tiltyard.systems import starter

    system = starter.system.house_rule(
        strike=lambda ref, attacker, target, intent, guard: attacker.weapon,
        damage=lambda ref, attacker, target, weapon: 3 + weapon.accuracy,
    )
    game = tiltyard.load(system)
    blows = [
        tiltyard.attack(game, f"knight,weapon={each}", "knight,health=12").blows.landed.mean
        for each in ("sword", "dagger", "axe")
    ]
    assert blows == pytest.approx([4, 3, 6])
