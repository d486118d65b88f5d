"""An attack, blows to fell, a duel, or the choices on offer."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from tiltyard import names
from tiltyard.balance.matchups import groups
from tiltyard.balance.matchups.loadouts import Loadout
from tiltyard.errors import TiltyardError
from tiltyard.fights import figures
from tiltyard.fights.attack import Attack, attack
from tiltyard.fights.attack_summary import attack_summary
from tiltyard.fights.evaluation import offered
from tiltyard.fights.matchup import FIRSTS, Matchup, Tactics
from tiltyard.fights.running.chain import SIDES
from tiltyard.fights.running.orders import both
from tiltyard.games.game import Game
from tiltyard.rules.chances import spell

Kind = Literal["summary", "attack", "blows", "duel", "offers"]
Study = Literal["", "feel", "first_blow"]
"""What else a `duel` is fought for: how it feels, or what going first is worth."""
Figures = dict[str, Any]


class Bout(NamedTuple):
    """A `summary` gives the main figures of an `attack` at a small part of the cost."""

    kind: Kind
    a: Loadout
    b: Loadout
    tactics: tuple[str, str] = ("plain", "plain")
    given: tuple[tuple[str, Any], ...] = ()
    question: str = ""  # that it is part of, if any
    first: str = "toss"
    runs: int = 0  # if any, a `duel` is fought as so many battles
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


def solve(bout: Bout) -> Figures:
    game, a, b, question = bout.a.game, bout.a.fighter, bout.b.fighter, bout.question
    if bout.study == "first_blow":
        return _first_blow(*(solve(bout._replace(study="", first=side)) for side in SIDES))
    if bout.study == "feel":
        return groups.felt(bout.a, bout.b, without_skill(bout.tactics), bout.first, bout.runs)
    if bout.runs:
        return groups.fought(bout.a, bout.b, without_skill(bout.tactics), bout.first, bout.runs)
    if bout.kind == "summary":
        return attack_summary(game, a, b, question)
    if bout.kind == "offers":
        return {"offers": offered(Matchup.of(game, a, b, "toss", "best", question)), "missing": 0}
    if bout.kind == "duel":
        return _duel(Matchup.of(game, a, b, bout.first, bout.tactics, question))
    found = attack(game, a, b, given=dict(bout.given))
    return _attack(found) if bout.kind == "attack" else _blows(found)


def _first_blow(first: Figures, second: Figures) -> Figures:
    found = {**first, "first_blow": round(100 * (first["score"] - second["score"]), 9)}
    if "margins" in first:
        found["margins"] = {
            "first_blow": 100 * math.hypot(first["margins"]["score"], second["margins"]["score"])
        }
    return found


def _duel(matchup: Matchup) -> Figures:
    from tiltyard.fights.duel import Duel

    # Not `duel()`, which refuses an order that this one fight never meets. Another of the many may.
    duel = Duel(matchup)
    found = {name: _steady(getattr(duel, name)) for name in ("win", "lose", "draw", "endless", "score")}
    found |= {"size": duel._way.size, "has_choices": duel._way.has_choices}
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
        "effects": effects,
        "missing": found.missing_per_roll,
    }


def _blows(found: Attack) -> Figures:
    counts = {"attacks": found.blows.attempted.mean, "blows": found.blows.landed.mean}
    if found.blows.never > 0.5:  # the mean of a few lucky runs would pass for a quick kill
        counts = dict.fromkeys(counts)
    return {name: _steady(mean) for name, mean in counts.items()} | {"missing": found.missing_per_roll}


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
