import json
import math
import re
from itertools import combinations

import numpy as np
import pytest
from games_to_balance import RULES, spar, text

import tiltyard
from tiltyard import TiltyardError
from tiltyard.balance.pricing.even_ratio import EvenRatio
from tiltyard.balance.pricing.fit import regression
from tiltyard.balance.pricing.formula import formula
from tiltyard.cli import main
from tiltyard.games.game import from_text

WEAPONS = 'club = { damage = "1d6" }\naxe = { damage = "1d6+3" }\npin = { damage = "1" }'


def roster(**fighters):
    game = spar(WEAPONS, "[armor]\nplate = { soak = 2 }")
    return game.set({"fighters": {name: {"weapon": "club", **row} for name, row in fighters.items()}})


def test_ratios_that_agree_give_their_costs_exactly_and_one_counter_moves_them_little():
    logs = np.log([1, 2, 3, 5, 8, 13])
    ratios = {(a, b): EvenRatio("even", logs[a] - logs[b], 0.01) for a, b in combinations(range(6), 2)}
    assert regression(6, ratios).log_costs == pytest.approx(logs - logs.mean())
    ratios[0, 1] = EvenRatio("even", 3, 0.01)
    assert regression(6, ratios).log_costs == pytest.approx(logs - logs.mean(), abs=0.06)


@pytest.mark.slow
def test_twins_cost_the_same_and_the_intervals_cover_that_as_often_as_they_say():
    game = roster(pat={"cost": 100}, twin={}, brute={"health": 16})
    found = [tiltyard.price(game, seed=seed, runs=100).rows[1] for seed in range(20)]
    assert sum(low <= 100 <= high for low, high in (each.interval for each in found)) >= 17
    assert max(each.interval[1] - each.interval[0] for each in found) < 15


def test_forces_of_equal_points_are_even_and_the_present_total_is_kept():
    prices = tiltyard.price(roster(pat={"cost": 50}, ogre={"health": 30, "weapon": "axe", "cost": 80}))
    assert sum(prices.costs.values()) == pytest.approx(130, abs=1)
    assert [each.verdict for each in prices.rows] == ["overpriced", "underpriced"]
    assert prices.miss < 0.01 < 0.3 < prices.present_miss
    even = 4 * prices.costs["ogre"] / prices.costs["pat"]
    fewer, more = (
        tiltyard.battle(prices.game, "4*ogre", f"{n}*pat", runs=2000, seed=7)
        for n in (int(even * 0.9), math.ceil(even * 1.1))
    )
    assert fewer.score > 0.5 > more.score


def test_a_circle_of_counters_is_named_since_no_price_can_fix_it():
    shapes = {"rock": "scissors", "paper": "rock", "scissors": "paper"}
    weapons = "\n".join(f'{a} = {{ damage = "1", shape = "{a}", beats = "{b}" }}' for a, b in shapes.items())
    prices = tiltyard.price(spar(weapons).set({"fighters": {each: {"weapon": each} for each in shapes}}))
    assert {each.winner: each.loser for each in prices.counters} == shapes
    assert list(prices.costs.values()) == pytest.approx([100] * 3, abs=6)


def test_a_fighter_that_cannot_hurt_some_is_countered_and_one_that_hurts_none_has_no_price():
    game = roster(pat={}, knight={"armor": "plate"}, tailor={"weapon": "pin"}, fool={"rage": 2, "cost": 5})
    prices = tiltyard.price(game, runs=50)
    assert ("knight", "tailor", None) in [(each.winner, each.loser, each.times) for each in prices.counters]
    assert prices.costs["tailor"] < prices.costs["pat"] < prices.costs["knight"]
    assert (prices.costs["fool"], prices.game.fighters["fool"].cost) == (None, 5)
    assert "no fair cost for fool" in " ".join(repr(prices).split())


def test_an_upgrade_costs_what_it_adds_to_the_fighter():
    upgrades = tiltyard.price(roster(pat={"cost": 100}), "weapons").costs
    whole = tiltyard.price(roster(pat={"cost": 100}, axe={"weapon": "axe"}, pin={"weapon": "pin"})).costs
    assert upgrades["pin"] == 0
    assert upgrades["axe"] - upgrades["club"] == pytest.approx(whole["axe"] - 100, abs=6)


@pytest.mark.parametrize(
    ("cost", "form", "numbers"),
    [
        (lambda h, r: 5 + 3 * h + 10 * r, "sum", [3, 10]),
        (lambda h, r: 4 * h**0.5 * 1.5**r, "product", [0.5, 1.5]),
    ],
)
def test_a_formula_that_the_costs_follow_is_found(cost, form, numbers):
    rows = roster(
        **{f"f{n}": {"health": 4 + 3 * n, "rage": n % 3, "weapon": ["club", "axe"][n % 2]} for n in range(9)}
    ).fighters
    costs = np.array([cost(each.health, each.rage) for each in rows.values()], float)
    found = formula(rows, lambda _: (costs, costs), ())
    assert (found.form, {each.stat: each.number for each in found.terms}) == (
        form,
        dict(zip(["health", "rage"], numbers, strict=True)),
    )
    assert found.error_left_out < 1e-9
    named = formula(rows, lambda _: (costs, costs), ["weapon.damage"])
    assert [each.stat for each in named.terms] == ["weapon.damage"]
    assert named.error_left_out > named.error > 0.1


def test_of_stats_that_fit_equally_well_rounding_does_not_choose_one():
    rows = roster(**{f"f{n}": {"health": 4 + 3 * (n % 2), "rage": n % 2} for n in range(6)}).fighters
    costs = np.array([30, 95, 41, 100, 35, 88.0])
    nudged = [costs * (1 + 1e-13 * np.random.default_rng(seed).random(6)) for seed in range(20)]
    assert len({formula(rows, lambda _, e=each: (e, e), ()).terms[0].stat for each in nudged}) == 1


def test_balance_judges_the_fighters_that_have_costs():
    found = tiltyard.verdicts(roster(pat={"cost": 10}, brute={"health": 24, "cost": 10}, extra={}))
    assert {each.row: each.verdict for each in found.fighters.rows} == {
        "pat": "overpriced",
        "brute": "underpriced",
    }
    assert "brute is underpriced; pat is overpriced" in " ".join(repr(found).split())
    assert tiltyard.verdicts(roster(pat={"cost": 10})).to_json()["fighters"] is None


def test_a_grid_gives_a_measure_per_point_with_other_gear_at_the_difference_in_cost():
    game = roster(pat={"cost": 10}).set({"weapons.club.cost": 1, "weapons.axe.cost": 4})
    found = tiltyard.grid(game, "weapons=club,axe", measure="lost_per_blow", per_point="a")
    assert found.values == [[pytest.approx(3.5 / 10)], [pytest.approx(38 / 6 / 13)]]  # 8 health caps a 9
    with pytest.raises(TiltyardError, match="costs nothing"):
        tiltyard.grid(roster(pat={}), "weapons", per_point="b")


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"table": "armor"}, "two or more armor"),
        ({"formula": ["helth"]}, "Did you mean"),
        ({"runs": 0}, "runs must"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(asked, message):
    with pytest.raises(TiltyardError, match=message):
        tiltyard.price(roster(pat={}, brute={"health": 16}), **asked)


def test_the_command_writes_the_costs_back_whatever_the_fighters_are_called(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spar.py").write_text(RULES)
    name = "2*Orc, Elite+1 (a=b)"
    (tmp_path / "game.toml").write_text(text(WEAPONS, f'[fighters."{name}"]  # Mean.\nweapon = "axe"'))
    assert main(["price", "game.toml", "--rules", "spar.py", "-o", "priced.toml", "--json"]) == 0
    costs = json.loads(capsys.readouterr().out)["costs"]
    written = tiltyard.load("priced.toml", "spar.py")
    assert costs == {each: row.cost for each, row in written.fighters.items()}
    assert costs[name] > costs["pat"] == 100
    assert re.search(r"# Mean\.", written.to_toml())


def test_each_fighter_is_priced_with_its_own_targeting():
    alike = {"hit_points": 20, "attack": 5, "defense": 12, "damage": "1d8", "cost": 100}
    fighters = {"drilled": {**alike, "targeting": "weakest"}, "rabble": {**alike, "targeting": "spread"}}
    game = tiltyard.load("hitpoints").set({"fighters": fighters, "goals": [], "balance": {}})
    costs = tiltyard.price(game).costs
    assert costs["drilled"] > 1.15 * costs["rabble"]
    assert tiltyard.price(game, targeting="weakest").costs["rabble"] == pytest.approx(100, abs=3)


SQUAD = """format = 2
rules = '''
fighter:
    wounds = 8
    aim = 0
    cost = 10
tracks:
    left = wounds
health left
turn:
    if 1d6 + my.aim >= 4:
        foe.left -= 1d4
'''
[fighters]
"""


def test_costs_that_the_rules_declare_stay_whole_and_a_formula_counts_health(tmp_path):
    squad = "".join(f"f{n} = {{ wounds = {6 + n}, aim = {n % 3}, cost = 7 }}\n" for n in range(6))
    (tmp_path / "squad.toml").write_text(SQUAD + squad)
    prices = tiltyard.price(tmp_path / "squad.toml", runs=100)
    assert {name: row.cost for name, row in prices.game.fighters.items()} == prices.costs
    assert sum(prices.costs.values()) == pytest.approx(42, abs=3)
    assert {each.stat for each in prices.formula.terms} == {"wounds", "aim"}


@pytest.mark.slow
def test_a_formula_that_misses_the_upgrades_themselves_is_not_offered_and_its_error_says_so():
    assert tiltyard.price("wargame", "weapons", runs=50).formula is None
    asked = tiltyard.price("wargame", "weapons", runs=50, formula=["attacks", "ap"])
    assert asked.formula.error > 0.25


TEN = {
    "scouts": {"models": 5, "skill": 3, "toughness": 3, "weapon": "carbine", "armor": "flak"},
    "gunners": {"models": 3, "toughness": 3, "wounds": 2, "weapon": "twin autocannon", "armor": "carapace"},
    "burners": {"models": 5, "weapon": "flamer", "armor": "carapace"},
    "walker": {"wounds": 8, "skill": 3, "toughness": 7, "save": 3, "weapon": "rotary gun"},
}


@pytest.mark.slow
def test_ten_units_are_more_even_than_by_a_yardstick_in_battles_that_were_not_fitted_to():
    game = tiltyard.load("wargame").set({("fighters", name): row for name, row in TEN.items()})

    def even(a, b):
        """The log of the number of B for each A, from other battles than `price` fights."""
        found = tiltyard.even_fight(game, f"7*{a}", b, runs=200, seed=99, workers=1)
        counts = sorted(found.battles, reverse=True)
        return math.log(np.interp(0.5, [found.battles[n].score for n in counts], counts) / 7)

    pairs = {pair: even(*pair) for pair in combinations(game.fighters, 2)}
    ratios = pairs | {(b, a): -ratio for (a, b), ratio in pairs.items()}

    def miss(log_costs):
        return np.mean([abs(ratio - log_costs[a] + log_costs[b]) for (a, b), ratio in pairs.items()])

    # Each yardstick has the advantage of being read from these very battles.
    by_yardstick = {foe: miss({e: ratios.get((e, foe), 0) for e in game.fighters}) for foe in game.fighters}
    by_price = miss({name: math.log(cost) for name, cost in tiltyard.price(game).costs.items()})
    assert by_price < by_yardstick[game.balance.reference]
    assert by_price < 0.85 * np.mean(list(by_yardstick.values()))


def test_going_first_by_the_rules_does_not_raise_a_price():
    rules = "fighter:\n    life = 2\n    tag = 0\ntracks:\n    hp = life\nhealth hp\nside A goes first\n"
    rules += "turn:\n    foe.hp -= 1d3 - 1 + my.tag / 9\n"
    twins = from_text(f"format = 3\nrules = '''{rules}'''\n[fighters]\nx = {{}}\ny.tag = 1\n", "twins.toml")
    x, y = (each.cost for each in tiltyard.price(twins).game.fighters.values())
    assert x == pytest.approx(y, rel=0.05)
