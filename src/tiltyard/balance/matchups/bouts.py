"""Evaluates one matchup for the balance questions, and returns its figures.

A **bout** is a matchup with the terms on which it is fought, and the kind of answer that is wanted:

- "attack": A's first attack on B, with every effect that it may have.
- "summary": the main figures of that attack, at a small part of the cost.
- "blows": the attacks that A needs to fell a B who does not act.
- "duel": the whole fight, which is a battle if a side is a group.
- "offers": the options that A is offered in it.
"""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from tiltyard import names, progress
from tiltyard.balance.matchups import racing
from tiltyard.balance.matchups.loadouts import Loadout
from tiltyard.errors import TiltyardError
from tiltyard.fights import figures
from tiltyard.fights.attack import Attack
from tiltyard.fights.attack_summary import attack_summary
from tiltyard.fights.battlefield import Battlefield, Side
from tiltyard.fights.evaluation import offered
from tiltyard.fights.fought import Simulated
from tiltyard.fights.matchup import FIRSTS, Matchup, Tactics, may_offer_choices
from tiltyard.fights.method import Method, margin_of_mean
from tiltyard.fights.running.chain import SIDES
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.orders import both
from tiltyard.games.game import Game
from tiltyard.rules.chances import spell

Kind = Literal["summary", "attack", "blows", "duel", "offers"]
Study = Literal["", "feel", "first_blow"]
"""What else a `duel` is fought for: how it feels, or what going first is worth."""
Figures = dict[str, Any]
"""By name. If simulated, they include "runs", and "margins" for those that are no plain share."""

FEEL_SHARE = 20  # a fight that is watched roll by roll is slow, so only one run in so many is
BATTLE_CHANCES = ("win", "lose", "draw", "any_down", "any_dead", "dead_or_dying", "all_down", "all_dead")


class Bout(NamedTuple):
    kind: Kind
    a: Loadout
    b: Loadout
    tactics: tuple[str, str] = ("plain", "plain")
    method: Method = Method()
    is_battle: bool = False  # a `duel` is fought as a battle, which has groups and risks
    study: Study = ""
    first: str = "toss"
    given: tuple[tuple[str, Any], ...] = ()
    question: str = ""  # that it is part of, if any

    @property
    def game(self) -> Game:
        return self.a.game

    @property
    def is_cheap(self) -> bool:
        return self.kind == "summary"

    @property
    def may_learn(self) -> bool:
        thinks = any(each.startswith("best") for each in self.tactics)
        return thinks and self.game.system.is_written and may_offer_choices(self.game)

    @property
    def shape(self) -> Hashable:
        """The same for bouts that differ only in their fighters' figures."""
        return self.a.options, *(tuple(count for count, _ in side.members) for side in (self.a, self.b))

    def unplanned(self) -> "Bout":
        return self._replace(
            tactics=without_skill(self.tactics), method=replace(self.method, warm_start=None)
        )

    def turned(self) -> "Bout":
        """The same fight, as B sees it. `for_the_foe` turns its figures back."""
        first = {"a": "b", "b": "a"}.get(self.first, self.first)
        return self._replace(a=self.b, b=self.a, tactics=self.tactics[::-1], first=first)

    def solve(self) -> Figures:
        return solve(self)


def spelled(tactics: Tactics) -> tuple[str, str]:
    """Each side's tactics, checked and in their usual spelling."""
    ours, theirs = both(tactics)
    return str(ours), str(theirs)


def without_skill(tactics: tuple[str, str]) -> tuple[str, str]:
    ours, theirs = (str(replace(each, best=False)) for each in both(tactics))
    return ours, theirs


def fair_first(first: str) -> str:
    """Who goes first, where rows are compared. Refuses a setting that favors a side."""
    if (found := names.find(first, FIRSTS, "first side")) in SIDES:
        raise TiltyardError(f'rows are compared on even terms, so first is "toss" or "each", not "{found}".')
    return found


def in_battles(game: Game, tactics: tuple[str, str]) -> tuple[str, str]:
    """Only written rules can be played well in a battle."""
    return tactics if game.system.is_written else without_skill(tactics)


def battlefield(game: Game, a: Side, b: Side, tactics: tuple[str, str], **engagement: Any) -> Battlefield:
    """An order that this one battle never meets is not refused, since another of the many may meet it."""
    return replace(Battlefield.of(game, a, b, tactics="plain", **engagement), orders=both(tactics))


def field_of(bout: Bout) -> Battlefield:
    if not bout.is_battle:
        return Battlefield.of_duel(_matchup(bout))
    tactics = in_battles(bout.game, bout.tactics)
    return battlefield(bout.game, bout.a.members, bout.b.members, tactics, first=bout.first)


def solve(bout: Bout) -> Figures:
    """A's figures. Raises LimitError if the bout is too large for its method."""
    if bout.study == "first_blow":
        return _first_blow(*(solve(bout._replace(study="", first=side)) for side in SIDES))
    if bout.study == "feel":
        return _feel(field_of(bout), bout.method)
    if bout.kind == "offers":
        return {"offers": offered(_matchup(bout._replace(tactics=("best", "best")))), "missing": 0}
    if bout.kind == "summary":
        orders = both(bout.tactics)[0]
        return attack_summary(bout.game, bout.a.fighter, bout.b.fighter, bout.question, bout.method, orders)
    with progress.subtask():
        if bout.kind == "duel":
            return _battle(bout) if bout.is_battle else _duel(bout)
        matchup = Matchup.of(bout.game, bout.a.fighter, bout.b.fighter, "a", "plain")
        found = Attack(matchup, dict(bout.given), bout.method)
        return _attack(found) if bout.kind == "attack" else _blows(found)


def for_the_foe(duel: Figures) -> Figures:
    turned = {**duel, "win": duel["lose"], "lose": duel["win"], "score": duel["lose"] + duel["draw"] / 2}
    if batches := duel.get("batches"):
        turned["batches"] = _by_share(batches["lose"], batches["win"])
    return turned


def _matchup(bout: Bout) -> Matchup:
    return Matchup.of(bout.game, bout.a.fighter, bout.b.fighter, bout.first, bout.tactics, bout.question)


def _first_blow(first: Figures, second: Figures) -> Figures:
    found = {**first, "first_blow": round(100 * (first["score"] - second["score"]), 9)}
    if runs := first.get("runs") or second.get("runs"):
        gain = racing.weighted([(100, _score(first)), (-100, _score(second))])
        found |= {"runs": runs, "margins": {"first_blow": racing.margin_of(gain)}}
    return found


def _score(duel: Figures) -> float:
    if not duel.get("runs"):
        return float(duel["score"])
    return racing.share(
        duel["score"], duel["margins"]["score"], 0, duel["batches"].get("score"), duel["runs"]
    )


def _duel(bout: Bout) -> Figures:
    from tiltyard.fights.duel import Duel

    # Not `duel()`, which refuses an order that this one fight never meets. Another of the many may.
    duel = Duel(_matchup(bout), method=bout.method)
    found: Figures = {x: _rounded(getattr(duel, x)) for x in ("win", "lose", "draw", "endless", "score")}
    found |= {"size": duel._way.size, "has_choices": duel._way.has_choices}
    if runs := duel._basis.runs:
        lengths = margin_of_mean(duel.rounds.distribution, runs * (1 - duel.endless))
        found |= {
            "runs": runs,
            "is_learned": duel._basis.is_learned,
            "margins": {"score": duel.margin, "rounds": lengths},
            "batches": _batches(getattr(duel._way, "fought", None)),
        }
    return {**found, "rounds": _rounded(duel.rounds.mean), "missing": duel.missing_per_roll}


def _battle(bout: Bout) -> Figures:
    from tiltyard.fights.battle.results import Battle

    found = Battle(field_of(bout), bout.method)
    entrants = [(count, Entrant.of(bout.game.system, fighter)) for count, fighter in bout.a.members]
    health = sum(count * each.health(each.start) for count, each in entrants)
    left = sum(each.health_left or 0 for each in found.fighters if each.side == "a") * found.win
    lengths = margin_of_mean(found.rounds, found.runs * (1 - found.cut_off))
    return {name: getattr(found, name) for name in (*BATTLE_CHANCES, "score", "runs")} | {
        "toll": max(0.0, 1 - left / health) if health else 1 - found.win,
        "rounds": figures.mean(found.rounds) or math.inf,
        "endless": found.cut_off,
        "margins": {"score": found.margin, "rounds": lengths},
        "batches": _batches(found._fought),
        "has_choices": bool(found._fought and found._fought.has_choices),
        "is_learned": found._basis.is_learned,
        "missing": found.missing_per_roll,
    }


def _batches(fought: object) -> dict[str, racing.Floats]:
    """What `racing` needs to pair the errors of two fights. Only written rules keep each run's outcome."""
    if not isinstance(fought, Simulated):
        return {}
    scores = fought.simulation.scores
    return _by_share(racing.batched(scores == 1), racing.batched(scores == 0))


def _by_share(win: racing.Floats, lose: racing.Floats) -> dict[str, racing.Floats]:
    return {"win": win, "lose": lose, "draw": -win - lose, "score": (win - lose) / 2}


def _feel(field: Battlefield, method: Method) -> Figures:
    from tiltyard.fights.battle.feel import feel

    if not method.runs:
        raise TiltyardError("how a fight feels is only ever simulated, so it cannot be exact.")
    runs = max(2, method.runs // FEEL_SHARE)
    found = feel(field, runs, method.seed)
    is_learned = field.thinks
    values, margins = ({name: each[part] for name, each in found.items()} for part in range(2))
    terms = {"runs": runs, "margins": margins, "has_choices": False, "is_learned": is_learned, "missing": 0}
    return values | terms


def _attack(found: Attack) -> Figures:
    effects = dict(found.effects)
    for label, values in found.stages.items():
        effects |= {f"{label}={spell(value)}": chance for value, chance in values.items()}
        if all(value is None or isinstance(value, bool | str) for value in values):
            effects.setdefault(label, figures.chance_that((bool(value), p) for value, p in _whole(values)))
    return {
        "lost": found.mean_lost,
        "hurt": figures.chance_that((lost > 0, chance) for lost, chance in found.lost.items()),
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
    means: Figures = {name: _rounded(mean) for name, mean in counts.items()}
    if runs := found.blows._basis.runs:
        tallies = {"attacks": found.blows.attempted, "blows": found.blows.landed}
        felled = runs * (1 - found.blows.never)
        means |= {
            "runs": runs,
            "margins": {n: margin_of_mean(e.distribution, felled) for n, e in tallies.items()},
        }
    return means | {"missing": found.missing_per_roll}


def _whole(stage: dict[Any, float]) -> list[tuple[Any, float]]:
    """A stage's values, with None for the attacks that do not come so far."""
    rest = 1 - sum(stage.values())
    return [*stage.items(), *[(None, rest)] * (rest > 1e-12)]


def _rounded(value: float | None) -> float:
    """Without the last digits, which depend on what a process solved before. Never is infinity."""
    if value is None:
        return math.inf
    return value if min(abs(value), abs(1 - value)) < 1e-6 else round(value, 11)
