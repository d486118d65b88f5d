"""Evaluates one matchup for the balance questions, and returns its figures."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from tiltyard import names, progress
from tiltyard.balance.matchups import groups
from tiltyard.balance.matchups.loadouts import Loadout
from tiltyard.errors import TiltyardError
from tiltyard.fights import figures
from tiltyard.fights.attack import Attack
from tiltyard.fights.attack_summary import attack_summary
from tiltyard.fights.evaluation import offered
from tiltyard.fights.matchup import FIRSTS, Matchup, Tactics
from tiltyard.fights.method import Method
from tiltyard.fights.running.chain import SIDES
from tiltyard.fights.running.orders import both
from tiltyard.games.game import Game
from tiltyard.rules.chances import spell

Kind = Literal["summary", "attack", "blows", "duel", "offers"]
Study = Literal["", "feel", "first_blow"]
"""What else a `duel` is fought for: how it feels, or what going first is worth."""
Figures = dict[str, Any]


class Bout(NamedTuple):
    """A `summary` gives the main figures of an `attack` at a small part of the cost.

    Figures that were simulated include "runs", and "margins" for those measures that are no plain share.
    """

    kind: Kind
    a: Loadout
    b: Loadout
    tactics: tuple[str, str] = ("plain", "plain")
    given: tuple[tuple[str, Any], ...] = ()
    question: str = ""  # that it is part of, if any
    first: str = "toss"
    method: Method = Method()
    is_battle: bool = False  # a `duel` is fought as a battle, which has groups and risks
    study: Study = ""

    @property
    def game(self) -> Game:
        return self.a.game

    @property
    def is_slight(self) -> bool:
        return self.kind == "summary"

    def solve(self) -> Figures:
        return solve(self)


def spelled(tactics: Tactics) -> tuple[str, str]:
    """Each side's tactics, checked and in their usual spelling."""
    ours, theirs = both(tactics)
    return str(ours), str(theirs)


def without_skill(tactics: tuple[str, str]) -> tuple[str, str]:
    ours, theirs = (str(replace(each, best=False)) for each in both(tactics))
    return ours, theirs


def tossed(first: str) -> str:
    """Who goes first, where rows are compared and so neither side may be favored."""
    if (found := names.find(first, FIRSTS, "first side")) in SIDES:
        raise TiltyardError(f'rows are compared on even terms, so first is "toss" or "each", not "{found}".')
    return found


def in_battles(game: Game, tactics: tuple[str, str]) -> tuple[str, str]:
    """Only written rules can be played well in a battle."""
    return tactics if game.system.is_written else without_skill(tactics)


def solve(bout: Bout) -> Figures:
    game, a, b, question, method = bout.a.game, bout.a.fighter, bout.b.fighter, bout.question, bout.method
    if bout.study == "first_blow":
        return _first_blow(*(solve(bout._replace(study="", first=side)) for side in SIDES))
    if bout.study == "feel":
        return groups.felt(bout.a, bout.b, in_battles(bout.game, bout.tactics), bout.first, method)
    if bout.kind == "offers":
        return {"offers": offered(Matchup.of(game, a, b, "toss", "best", question)), "missing": 0}
    if bout.kind == "summary":
        return attack_summary(game, a, b, question, method)
    with progress.subtask():
        if bout.is_battle:
            return groups.fought(bout.a, bout.b, in_battles(game, bout.tactics), bout.first, method)
        if bout.kind == "duel":
            return _duel(Matchup.of(game, a, b, bout.first, bout.tactics, question), method)
        found = Attack(Matchup.of(game, a, b, "a", "plain"), dict(bout.given), method)
        return _attack(found) if bout.kind == "attack" else _blows(found)


def _first_blow(first: Figures, second: Figures) -> Figures:
    found = {**first, "first_blow": round(100 * (first["score"] - second["score"]), 9)}
    if runs := first.get("runs") or second.get("runs"):
        margins = (each.get("margins", {}).get("score", 0) for each in (first, second))
        found |= {"runs": runs, "margins": {"first_blow": 100 * math.hypot(*margins)}}
    return found


def _duel(matchup: Matchup, method: Method) -> Figures:
    from tiltyard.fights.duel import Duel

    # Not `duel()`, which refuses an order that this one fight never meets. Another of the many may.
    duel = Duel(matchup, method=method)
    found: Figures = {
        name: _steady(getattr(duel, name)) for name in ("win", "lose", "draw", "endless", "score")
    }
    found |= {"size": duel._way.size, "has_choices": duel._way.has_choices}
    if runs := duel._basis.runs:
        lengths = groups.margin_of_mean(duel.rounds.distribution, runs * (1 - duel.endless))
        found |= {
            "runs": runs,
            "is_learned": duel._basis.is_learned,
            "margins": {"score": duel.margin, "rounds": lengths},
        }
    return {**found, "rounds": _steady(duel.rounds.mean), "missing": duel.missing_per_roll}


def _attack(found: Attack) -> Figures:
    effects = dict(found.effects)
    for label, values in found.stages.items():
        effects |= {f"{label}={spell(value)}": chance for value, chance in values.items()}
        if all(value is None or isinstance(value, bool | str) for value in values):
            effects.setdefault(label, _chance((bool(value), p) for value, p in _whole(values)))
    return {
        "lost": found.mean_lost,
        "hurt": _chance((lost > 0, chance) for lost, chance in found.lost.items()),
        "out": found.out,
        "landed": found.landed,
        "lost_squared": sum(lost * lost * chance for lost, chance in found.lost.items()),
        "runs": found._basis.runs,
        "effects": effects,
        "missing": found.missing_per_roll,
    }


def _blows(found: Attack) -> Figures:
    counts = {"attacks": found.blows.attempted.mean, "blows": found.blows.landed.mean}
    if found.blows.never > 0.5:  # the mean of a few lucky runs would pass for a quick kill
        counts = dict.fromkeys(counts)
    means: Figures = {name: _steady(mean) for name, mean in counts.items()}
    if runs := found.blows._basis.runs:
        tallies = {"attacks": found.blows.attempted, "blows": found.blows.landed}
        felled = runs * (1 - found.blows.never)
        means |= {
            "runs": runs,
            "margins": {n: groups.margin_of_mean(e.distribution, felled) for n, e in tallies.items()},
        }
    return means | {"missing": found.missing_per_roll}


def _whole(stage: dict[Any, float]) -> list[tuple[Any, float]]:
    """A stage's values, with None for the attacks that do not come so far."""
    rest = 1 - sum(stage.values())
    return [*stage.items(), *[(None, rest)] * (rest > 1e-12)]


def _chance(outcomes: Iterable[tuple[bool, float]]) -> float:
    return float(figures.merged(outcomes).get(True, 0.0))


def _steady(value: float | None) -> float:
    """Without the last digits, which depend on what a process solved before. Never is infinity."""
    if value is None:
        return math.inf
    return value if min(abs(value), abs(1 - value)) < 1e-6 else round(value, 11)
