"""Encounter budgets, builds, and the numbers that matter, each against a slower way to the answer."""

from itertools import product

import numpy as np
import pytest
from cases import slow
from games_to_balance import spar
from written_games import game, text

import tiltyard
from tiltyard.balance.building import search
from tiltyard.balance.judging.equilibrium import equilibrium
from tiltyard.games.game import from_text
from tiltyard.reports import report_of

RULES = """fighter:
    life = 6
    aim = 0
    blow = 1d4
    unused = 0
weapon:
    power = 0
    skill = 0
armor:
    soak = 0
    clumsy = 0
options:
    needed = 6
tracks:
    hp = life
health hp
turn:
    if 1d10 + my.aim + my.weapon.skill - my.armor.clumsy >= needed:
        foe.hp -= max(0, roll(my.blow) + my.weapon.power - foe.armor.soak)
"""
GEAR = """[weapons]
knife = { skill = 1, cost = 1 }
sword = { power = 1, cost = 2 }
sabre = { power = 1, cost = 3 }
maul = { power = 3, skill = -2, cost = 3 }
relic = { power = 3, skill = 2, cost = 7 }
[armor]
hide = { soak = 1, clumsy = 1, cost = 1 }
mail = { soak = 1, cost = 3 }
plate = { soak = 2, clumsy = 1, cost = 5 }
[fighters]
a = { weapon = "sword", armor = "hide" }
b = { life = 8 }
"""
BESTIARY = """[fighters]
hero = { life = 14, aim = 2, blow = "1d6" }
rat = { life = 2, blow = "1d2" }
orc = {}
twin = {}
ogre = { life = 16, blow = "2d4" }
"""


def stopping_after(fights):
    stopped = []

    def progress(done, total):
        if done >= fights and not stopped:
            stopped.append(done)
            raise KeyboardInterrupt

    tiltyard.clear_cache()
    return progress


def test_each_number_is_ranked_by_the_duel_that_a_step_of_it_gives():
    rules = game(RULES, GEAR)
    found, base = tiltyard.matters(rules, "a", "b"), tiltyard.duel(rules, "a", "b").score
    levers = {".".join(each.path): each for each in found.figures}
    for path, change in {
        "a.life": {"fighters.a.life": 7},
        "b.blow": {"fighters.b.blow": "1d4+1"},
        "a.armor.soak": {"armor.hide.soak": 2},
        "options.needed": {"options.needed": 7},
    }.items():
        assert levers[path].up == pytest.approx(tiltyard.duel(rules.set(change), "a", "b").score - base)
    effects = [round(each.effect, 9) for each in found.figures]
    assert effects == sorted(effects, reverse=True)
    assert not any("cost" in path or "unused" in path for path in levers)
    assert "matters most" in report_of(found).headline


def test_a_groups_numbers_are_stepped_one_fighter_at_a_time():
    rules = game(RULES, BESTIARY)
    found = tiltyard.matters(rules, "hero", "rat+orc")
    lever = next(each for each in found.figures if (each.fighter, each.path) == ("orc", ("b", "aim")))
    expected = tiltyard.battle(rules, "hero", "rat+orc,aim=1", seed=3).score - found.value
    assert 0 < lever.margin < 0.02 and lever.up == pytest.approx(expected, abs=lever.margin)


def every_duel(rules, points):
    """A sabre fights as a sword does, so `builds` names it only as alike."""
    armor = {"none": 0} | {name: row.cost for name, row in rules.armor.items()}
    weapons = {"none": 0} | {name: row.cost for name, row in rules.weapons.items() if name != "sabre"}
    builds = [
        f"a,weapon={x},armor={y}" for x, y in product(weapons, armor) if weapons[x] + armor[y] <= points
    ]
    return builds, np.array([[tiltyard.duel(rules, a, b).score for b in builds] for a in builds])


@pytest.mark.parametrize("points", [3, 5, 8])
def test_the_best_gear_is_that_of_every_duel(points):
    rules = game(RULES, GEAR)
    found, (builds, scores) = tiltyard.builds(rules, points), every_duel(rules, points)
    against = scores @ equilibrium(scores)[0]
    assert [each.score for each in found.builds] == pytest.approx(sorted(against, reverse=True)[:4])
    for each in found.builds:
        row = builds.index(each.name)
        assert each.cost <= points and each.score == pytest.approx(against[row])
        assert each.counter_score == pytest.approx(np.delete(scores[row], row).min())
        assert each.counter_score == pytest.approx(scores[row, builds.index(each.counter)])
    assert (
        found.complete and (found.verdict == "beats_all") == ((scores > 0.5).sum(1) == len(builds) - 1).any()
    )


def test_climbing_finds_the_best_gear_without_listing_it(monkeypatch):
    rules = game(RULES, GEAR)
    listed = tiltyard.builds(rules, 8)
    monkeypatch.setattr(search, "MOST_LISTED", 2)
    climbed = tiltyard.builds(rules, 8)
    assert climbed.builds[0].name == listed.builds[0].name
    assert not climbed.complete and "there may be better ones" in report_of(climbed).basis


def test_rock_paper_and_scissors_each_have_a_counter():
    beats = {"rock": "scissors", "paper": "rock", "scissors": "paper"}
    rows = "\n".join(f'{a} = {{ damage = "1d4", shape = "{a}", beats = "{b}" }}' for a, b in beats.items())
    found = tiltyard.builds(spar(rows), top=1)
    assert found.verdict == "countered" and "no build beats all the rest" in report_of(found).headline
    assert {each.counter: each.name for each in found.builds} == {
        f"pat,weapon={a}": f"pat,weapon={b}" for a, b in beats.items()
    }
    assert [each.share for each in found.builds] == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize("most_listed", [2, slow(600)])
def test_the_best_squad_is_that_of_every_battle(most_listed, monkeypatch):
    costs = {"rat": 2, "orc": 5, "ogre": 11}
    rules = game(RULES, BESTIARY).set({("fighters", name, "cost"): cost for name, cost in costs.items()})
    counts = [each for each in product(range(10), repeat=3) if 16 < np.dot(each, list(costs.values())) <= 18]
    squads = ["+".join(f"{n}*{name}" for n, name in zip(each, costs, strict=True) if n) for each in counts]
    scores = np.array(
        [[tiltyard.battle(rules, a, b, runs=4_000, seed=1).score for b in squads] for a in squads]
    )
    monkeypatch.setattr(search, "MOST_LISTED", most_listed)
    found, best = tiltyard.builds(rules, 18), scores.min(axis=1).argmax()
    assert (found.kind, found.builds[0].name) == ("squads", squads[best].replace("1*", ""))
    assert found.builds[0].counter_score == pytest.approx(np.delete(scores[best], best).min(), abs=0.03)
    assert found.tried == len(squads) or not found.complete
    assert found.method == "simulated" and 0 < found.margin <= 0.005


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"points": -1}, "0 or more"),
        ({"points": float("nan")}, "0 or more"),
        ({"points": 5, "among": "a,b"}, "a has no cost"),
        ({"fighter": "a", "among": "b"}, "not both"),
        ({"points": 1, "fighter": "a,cost=9"}, "The cheapest costs 6"),
    ],
)
def test_a_budget_that_makes_no_sense_is_refused(asked, said):
    with pytest.raises(tiltyard.TiltyardError, match=said):
        tiltyard.builds(game(RULES, GEAR), **asked)


def toll(rules, party, foes):
    battle = tiltyard.battle(rules, party, foes, runs=10_000, seed=7)
    left = sum(each.health_left or 0 for each in battle.fighters if each.side == "a")
    return 1 - battle.win * left / (14 * int(party[0]))


def test_threat_points_add_up_to_the_toll_of_groups_never_tried():
    rules = game(RULES, BESTIARY)
    found = tiltyard.encounters(rules, "4*hero")
    threat = found.to_json()["threat"]
    assert list(threat) == ["rat", "orc", "twin", "ogre"] and threat["rat"] < threat["orc"] < threat["ogre"]
    assert threat["twin"] == pytest.approx(threat["orc"], rel=0.1)
    assert found.miss < 0.1 and len(found.checked) >= 10 and not found.not_additive
    for level, wanted in {"hard": 0.5, "deadly": 0.75}.items():  # all four kinds, which no fitted group has
        rats = round((found.budgets[level] - sum(threat.values())) / threat["rat"]) + 1
        assert toll(rules, "4*hero", f"orc+twin+ogre+{rats}*rat") == pytest.approx(wanted, abs=0.08)


@pytest.mark.slow
def test_a_foe_that_only_strengthens_others_is_named():
    curse = "    if my.unused:\n        foe.cursed = yes\n    foe.hp -= 3 * (foe.cursed and not my.unused)\n"
    rules = RULES.replace("hp = life\n", "hp = life\n    cursed = no\n") + curse
    found = tiltyard.encounters(game(rules, BESTIARY + "hexer = { life = 9, unused = 1 }"), "4*hero")
    assert next(iter(found.not_additive)) == "hexer" and "The worth of hexer" in str(found)


@pytest.mark.slow
def test_foes_beyond_the_budgets_still_get_an_answer():
    more = 'dragon = { life = 90, aim = 4, blow = "4d6" }\nlamb = { life = 1, blow = "0" }'
    found = tiltyard.encounters(game(RULES, BESTIARY + more), "2*hero", ["orc", "dragon", "lamb"])
    assert found.threat["dragon"] > 2 * found.budgets["deadly"] and found.threat["lamb"] == 0
    assert "harmless" in str(found) and found.miss is None


@pytest.mark.parametrize(
    ("ask", "fights"),
    [
        (lambda **more: tiltyard.matters(game(RULES, BESTIARY), "hero", "rat+orc+ogre", **more), 24),
        (lambda **more: tiltyard.builds(game(RULES, GEAR), 8, **more), 12),
        (lambda **more: tiltyard.encounters(game(RULES, BESTIARY), "4*hero", **more), 50),
    ],
)
def test_a_stopped_question_gives_its_best_so_far(ask, fights):
    found = ask(progress=stopping_after(fights))
    assert found.interrupted and "stopped" in report_of(found).headline.lower()
    assert report_of(found).tables[0].rows and found.to_json()["interrupted"]


SPELLS = """gear spell:
    damage = 1
    aim = 0
table luck:
    roll   | bonus
    1 to 3 | 0
    else   | 1
fighter:
    life = 3 for each of "head", "body"
    spells = list of spell
tracks:
    left = life
out when left["head"] = 0 or left["body"] = 0
turn:
    cast = choose(my.spells)
    rolled = luck(1d6)
    if 1d6 + cast.aim + rolled.bonus >= 5:
        foe.left["head" if 1d3 = 1 else "body"] -= cast.damage
"""
MAGES = """[spell]
spark = {}
dart = { aim = 2 }
bolt = { damage = 2, aim = 1 }
[fighters]
a = { spells = ["spark", "dart"] }
b = { spells = ["bolt"] }
"""


def mages():
    return from_text(text(SPELLS, MAGES).replace("format = 2", "format = 3"), "mages.toml")


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("a.life.body", {"fighters.a.life.body": 4}),
        ("spell.spark.damage", {"spell.spark.damage": 2}),
        ("luck.else.bonus", {"luck.else.bonus": 2}),
    ],
)
def test_parts_listed_gear_and_the_rules_own_tables_matter_too(path, change):
    found = tiltyard.matters(mages(), "a", "b")
    lever = next(each for each in found.figures if ".".join(each.path) == path)
    assert lever.up == pytest.approx(
        tiltyard.duel(mages().set(change), "a", "b").score - found.value, abs=1e-9
    )
    assert lever.effect > 0 and "spark's damage" in str(found)


def test_a_build_picks_as_many_spells_as_the_fighter_has():
    found = tiltyard.builds(mages(), fighter="a")
    assert found.tried == 3 and "bolt" in found.builds[0].name and "bolt" not in found.builds[-1].name
    assert tiltyard.duel(mages(), found.builds[-1].name, found.builds[0].name).score < 0.45


def test_a_value_that_a_question_tries_and_the_rules_cannot_play_is_passed_over():
    """A step down gives `dwindle` a die of no sides, which only the designer's own row may be blamed for."""
    coin = tiltyard.load("dwindle").set({"weapons.sword.sides": 1})
    (sides,) = [each for each in tiltyard.matters(coin).figures if each.path == ("a", "weapon", "sides")]
    assert sides.up > 0 and sides.down is None
    routed = tiltyard.worth("dwindle", "a.weapon.bonus-=50", "a.weapon.sides", measure="rounds")
    assert routed.rates[0].worth is None
    assert "trap" in tiltyard.verdicts(coin).classes[0].rows[1].flaws
    assert tiltyard.tune("dwindle", budget=300).passed
    for question in tiltyard.matters, tiltyard.verdicts, tiltyard.tune:
        with pytest.raises(tiltyard.RuleError, match="at least one side"):
            question(coin.set({"weapons.sword.sides": 0}))
