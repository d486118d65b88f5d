"""Work that is shared between fighters or kept between questions never changes a figure."""

import copy

import pytest

import tiltyard
from tiltyard import rules
from tiltyard.games.stock_rules import with_rules
from tiltyard.systems import starter


class Blade(rules.Weapon):
    edge: bool | int = 1
    moves: dict[str, int] = rules.field({"jab": 0, "hook": 3})

    def __str__(self):
        return self.name

    def __bool__(self):
        return self.note != "broken"

    def is_silver(self):
        return "silver" in self.name


class Hunter(rules.Fighter):
    weapon: Blade


@rules.step
def first_move(ref, weapon):
    return next(iter(weapon.moves.values()))


# Each is true of the weapon `silver` and false of `iron`, which differ only as the first word says.
ODD_READS = {
    "name, by getattr": lambda ref, a: "silver" in getattr(a.weapon, "na" + "me"),
    "name, by a method": lambda ref, a: a.weapon.is_silver(),
    "name, by str": lambda ref, a: str(a.weapon) == "silver",
    "name, by repr": lambda ref, a: "silver" in repr(a),
    "name, by vars": lambda ref, a: vars(vars(a)["weapon"])["name"] == "silver",
    "name, by dict": lambda ref, a: dict(a.weapon)["name"] == "silver",
    "name, by a copy": lambda ref, a: copy.copy(a).weapon.name == "silver",
    "name, if the type is right": lambda ref, a: type(a) is Hunter and a.weapon.name == "silver",
    "note, by truth": lambda ref, a: not a.weapon,
    "cost, by a dump": lambda ref, a: a.weapon.model_dump()["cost"] > 0,
    "edge, true and not 1": lambda ref, a: a.weapon.edge is True,
    "moves, in their order": lambda ref, a: next(iter(a.weapon.moves)) == "hook",
    "moves, in their order within a step": lambda ref, a: first_move(ref, a.weapon) == 3,
}
SILVER = {"note": '"broken"', "cost": "1", "edge": "true", "moves": "{ hook = 3, jab = 0 }"}


def hunt(is_silver, differs="name"):
    def strike(ref, attacker, target, intent, guard):
        return (3 if is_silver(ref, attacker) else 1) if ref.roll("die", "1d6") >= 4 else None

    silver = f"{differs} = {SILVER[differs]}" if differs in SILVER else ""
    return rules.System(
        name="hunt",
        fighter=Hunter,
        weapon=Blade,
        stock=f"weapons = {{ iron = {{}}, silver = {{ {silver} }} }}\nfighters.hunter.weapon = 'iron'",
        start=lambda fighter: 6,
        health=lambda fighter, health: health,
        strike=strike,
        suffer=lambda ref, attacker, target, health, harm: health - harm,
    )


def every_reader(system):
    iron, silver = "hunter", "hunter,weapon=silver"
    found = {}
    for pair in (iron, iron), (silver, iron), (iron, silver), (silver, silver):
        attack = tiltyard.attack(system, *pair)
        found[pair] = (
            tiltyard.duel(system, *pair).win,
            attack.mean_lost,
            attack.blows.attempted.mean,
            tiltyard.gauntlet(system, pair[0], [iron, pair[1]]).win,
            tiltyard.battle(system, f"{iron}+{pair[0]}", f"{pair[1]}+{iron}", runs=300, seed=1).win,
            tiltyard.play(system, *pair, seed=1).chances,
        )
    for measure in "win", "lost":
        found[measure] = tiltyard.grid(system, rows="a.weapon", columns="b.weapon", measure=measure).values
    return found


@pytest.fixture(scope="module")
def plainly():
    """The same game, written with a figure that is read plainly."""
    return every_reader(hunt(lambda ref, a: a.weapon.cost, "cost"))


@pytest.mark.parametrize("way", ODD_READS)
def test_every_reader_follows_an_odd_read(way, plainly):
    found = every_reader(hunt(ODD_READS[way], way.partition(",")[0]))
    assert found == plainly
    assert found["hunter,weapon=silver", "hunter"][:3] == pytest.approx((0.983, 1.5, 4), abs=5e-4)


def test_rows_that_differ_only_by_name_get_verdicts_of_their_own():
    verdicts = tiltyard.verdicts(hunt(ODD_READS["name, by getattr"])).to_json()
    assert "trap" in str(verdicts) and "obvious" in str(verdicts)


def test_a_house_rule_is_handed_real_fighters():
    def damage(ref, attacker, target, blow):
        is_real = type(attacker) is starter.system.fighter and "knight" in vars(attacker)["name"]
        return starter.system.damage(ref, attacker, target, blow) if is_real else None

    system = starter.system.house_rule(damage=damage)
    game = tiltyard.load(system).set({"fighters.squire": tiltyard.load(system).data["fighters"]["knight"]})
    assert tiltyard.duel(game, "knight", "squire").lose == 0
    assert tiltyard.duel(game, "squire", "knight").win == 0


def test_a_variable_that_changes_between_questions_is_read_again():
    strong = False
    game = tiltyard.load(hunt(lambda ref, a: strong and a.weapon.is_silver()))
    before = every_reader(game)
    strong = True
    assert before["hunter,weapon=silver", "hunter"][0] == pytest.approx(0.5)
    assert every_reader(game) == every_reader(hunt(ODD_READS["name, by a method"]))


def test_a_copy_of_a_fighter_works_out_its_own_figures():
    fresh, fought = (tiltyard.load("hitpoints").set({"fighters.x": {"hit_points": 20}}) for _ in range(2))
    tiltyard.duel(fought, "x", "x")
    wins = [
        tiltyard.duel(game, game.fighters["x"].model_copy(update={"attack": 15}), "x").win
        for game in (fresh, fought)
    ]
    assert wins == [pytest.approx(tiltyard.duel(fresh, "x,attack=15", "x").win)] * 2


@pytest.mark.parametrize("system", ["stagger", "bruise", "firepower", "hitpoints", "wargame"])
def test_stock_tables_kept_from_other_fighters_change_nothing(system):
    fighters = list(tiltyard.load(system).fighters)[:3]
    if system == "wargame":
        fighters = ["troopers,models=3", "ghouls,models=3", "elites,models=2"]

    def figures(a, b):
        summary = tiltyard.grid(system, rows="a.cost=0", columns="b.cost=0", a=a, b=b, measure="lost").values
        return tiltyard.duel(system, a, b).win, tiltyard.attack(system, a, b).mean_lost, summary[0][0]

    warm = {(a, b): figures(a, b) for a in fighters for b in fighters}
    for pair, found in warm.items():
        tiltyard.clear_cache()
        assert figures(*pair) == pytest.approx(found, abs=1e-13)
        assert found[2] == pytest.approx(found[1], abs=1e-13)


@pytest.mark.parametrize("is_own_text", [False, True])
def test_kept_tables_do_not_decide_whether_a_duel_is_exact(is_own_text, monkeypatch):
    monkeypatch.setattr("tiltyard.fights.evaluation.FIGHT_STEPS", 20_000)
    monkeypatch.setattr("tiltyard.fights.evaluation.QUICK_OUTCOMES", 0)
    game = tiltyard.load("pool")
    game = with_rules(game) if is_own_text else game
    hurt = "hero,start={left=1}"

    def methods():
        return [tiltyard.duel(game, each, each, tactics="plain", runs=10).method for each in (hurt, "hero")]

    tiltyard.clear_cache()
    assert methods() == ["exact", "simulated"]
    for fighter, method in (hurt, "exact"), ("hero", "simulated"):
        tiltyard.clear_cache()
        tiltyard.duel(game, "hero", "hero", tactics="plain", exact=True)
        assert tiltyard.duel(game, fighter, fighter, tactics="plain", runs=10).method == method
