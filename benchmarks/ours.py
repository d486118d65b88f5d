"""Tiltyard's side of each benchmark. Each function warms up compiled code, and gives the work to time."""

import functools
import gc
import random
from collections.abc import Callable
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

import tiltyard
from tiltyard.fights.battle.figures import Figures
from tiltyard.fights.battle.melee import WIN, outcome
from tiltyard.fights.battle.story import NarratedBattle
from tiltyard.fights.battlefield import Battlefield
from tiltyard.systems import registry

Work = Callable[[], float]

RISK = registry.find("risk", registry.RulesFile.read(Path(__file__).parents[1] / "examples" / "risk.py"))
PARTY = Path(__file__).parents[1] / "examples" / "party.toml"
FIVE_TRACKS = Path(__file__).parent / "games" / "five-tracks.toml"
LOADED_AT_START = ("tiltyard.language.reading.parser", "tiltyard.systems.stock")  # the grammar, stock rules
FIVE = ("stagger", "5*soldier", "5*soldier")


def _forget() -> None:
    """Drop every table, distribution and parse that warming up left behind. What a start loads is kept."""
    tiltyard.clear_cache()
    for each in gc.get_objects():
        is_cache = isinstance(each, functools._lru_cache_wrapper)
        if is_cache and each.__module__.startswith("tiltyard") and each.__module__ not in LOADED_AT_START:
            each.cache_clear()


def _warmed(work: Callable[..., float], small: tuple[object, ...], *size: object) -> Work:
    work(*small)
    _forget()
    return functools.partial(work, *size)


def hit_points(points: int) -> Work:
    def work(points: int) -> float:
        fighter = {"hit_points": points, "attack": 5, "defense": 15, "damage": "1d8+3"}
        game = plain.set({"fighters.x": fighter})
        return tiltyard.duel(game, "x", "x", first="a").win

    plain = tiltyard.load("hitpoints").set({"options": {}, "fighters": {}, "balance": None, "goals": None})
    return _warmed(work, (9,), points)


def risk(armies: int) -> Work:
    def work(armies: int) -> float:
        return tiltyard.duel(RISK, f"attacker,armies={armies}", f"defender,armies={armies}", first="a").win

    return _warmed(work, (4,), armies)


def written(name: str, size: int | None = None) -> Work:
    """A game in the folder `games`, from its text."""

    def work(size: int | None) -> float:
        game = tiltyard.load(Path(__file__).parent / "games" / f"{name}.toml")
        changes = {"armies" if name == "risk" else "hit_points": size} if size else {}
        a, b = (game.fighter(each, **changes) for each in "ab")
        return tiltyard.duel(game, a, b, first="toss" if name == "initiative" else "a").win

    return _warmed(work, (9,), size)


def simulated(runs: int, each: int = 1) -> Work:
    """Fights of games/five-tracks.toml on one core, with so many fighters on each side."""

    def work(runs: int) -> float:
        ask: Any = tiltyard.duel if each == 1 else tiltyard.battle
        sides = ("a", "b") if each == 1 else (f"{each}*a", f"{each}*b")
        return float(ask(FIVE_TRACKS, *sides, first="a", simulate=True, runs=runs, workers=1).win)

    return _warmed(work, (10,), runs)


def written_party(runs: int) -> Work:
    def work(runs: int) -> float:
        sides = PARTY.with_name("party-written.toml"), "fighter+rogue+cleric+wizard", "6*goblin+ogre"
        return tiltyard.battle(*sides, tactics="plain", runs=runs, workers=1).win

    return _warmed(work, (10,), runs)


def closing(yards: int) -> Work:
    def work(yards: int) -> float:
        game = tiltyard.load("stagger").set({"options.closing": True, "options.range": yards})
        return tiltyard.duel(game, "musketeer", "knight", tactics="best").score

    return _warmed(work, (5,), yards)


def party(runs: int, fights: int = 1, size: int = 1) -> Work:
    def work(runs: int) -> float:
        heroes = "+".join(f"{size}*{each}" for each in ("fighter", "rogue", "cleric", "wizard"))
        if fights == 1:
            return tiltyard.battle(PARTY, heroes, f"{6 * size}*goblin+{size}*ogre", runs=runs, seed=1).win
        rest = "long" if fights > 3 else "none"  # or few would live to see the later fights
        return tiltyard.day(PARTY, heroes, ["4*goblin+ogre"] * fights, rests=rest, runs=runs, seed=1).win

    return _warmed(work, (10,), runs)


def dice(expression: str, outcome: int) -> Work:
    def work(expression: str) -> float:
        odds = tiltyard.odds(expression).distributions[0]
        return odds.weights.get(outcome, 0) / odds.total

    return _warmed(work, ("90d9+30d8kh9",), expression)


def battles(runs: int) -> Work:
    def work(runs: int) -> float:
        return tiltyard.battle(*FIVE, runs=runs, first="a", tactics="plain").win

    return _warmed(work, (10,), runs)


def narrated_battles(runs: int) -> Work:
    def work(runs: int) -> float:
        field, wins = Battlefield.of(*FIVE, first="a", tactics="plain"), 0
        for seed in range(runs):
            battle = NarratedBattle(field, Figures(), seed)
            battle.run()
            wins += outcome(battle.melee) == WIN
        return wins / runs

    return _warmed(work, (1,), runs)


def pool(changes: str = "", tactics: str = "plain") -> Work:
    def work(changes: str) -> float:
        a, b = f"hero{changes}", f"hero,weapon=greatsword{changes}"
        return tiltyard.duel(tiltyard.load("pool"), a, b, first="a", tactics=tactics).score

    return _warmed(work, (",focus=1",), changes)


def pool_after_an_edit() -> Work:
    game = tiltyard.load("pool")
    tiltyard.duel(game, "hero", "hero,weapon=greatsword", first="a")
    edit = {"weapons.greatsword.dice": 11}
    return lambda: tiltyard.duel(game.set(edit), "hero", "hero,weapon=greatsword", first="a").score


def _armory() -> tiltyard.Game:
    """The pool game with 200 weapons, no two of which have the same figures."""
    modifiers = {"wounds_on": (0, -1), "attack": (0, -1), "parry": (-1, 0, 1), "pierce": (False, True)}
    rows = [
        {"class": name, "dice": dice, **dict(zip(modifiers, values, strict=True))}
        for name, least in {"light": 4, "medium": 7, "heavy": 10}.items()
        for dice, *values in product(range(least, least + 3), *modifiers.values())
    ]
    weapons = {f"Blade {number}": row for number, row in enumerate(random.Random(0).sample(rows, 200))}
    hero = {"weapon": "Blade 0", "armor": "Leather Armor Suit"}
    return tiltyard.load("pool").set({"weapons": weapons, "fighters": {"hero": hero}, "goals": None})


def write_armory(path: str) -> Callable[[], None]:
    return functools.partial(_armory().save, path)


def first_finding() -> Callable[[], None]:
    def stop(finding: str) -> None:
        raise InterruptedError

    def work() -> None:
        with suppress(InterruptedError):
            tiltyard.verdicts(_armory(), early=stop)

    pool()  # to load the compiled code
    return work
