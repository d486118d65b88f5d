"""Sides of several fighters, and the simulated battles by which the balance questions measure them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tiltyard import names
from tiltyard.balance.matchups.loadouts import Loadout, Loadouts
from tiltyard.errors import TiltyardError
from tiltyard.fights import figures
from tiltyard.fights.battle.battlefield import Battlefield, Side
from tiltyard.fights.method import Method, Z
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.orders import both
from tiltyard.games import phrases
from tiltyard.games.game import Game
from tiltyard.rules import Fighter

RUNS = 40_000  # which keeps the margin of any chance under half a point
FEEL_SHARE = 20  # a fight that is watched roll by roll is slow, so only one in so many is
CHANCES = ("win", "lose", "draw", "any_down", "any_dead", "dead_or_dying", "all_down", "all_dead")


class Estimate(NamedTuple):
    value: float
    margin: float
    """Half its 95% interval, or 0 if it is exact."""


def units_in(game: Game, side: str) -> list[tuple[int, str]]:
    """`conan+3*joe` as each fighter with its number. A fighter's own name or changes may hold a + or a *."""
    if "=" not in side:
        return [(1, side)] if side in game.fighters or _is_spelling(game, side) else phrases.side(side)
    units = phrases.side(side)
    try:
        for _, each in units:
            game.fighter(each)
    except TiltyardError:
        if len(units) > 1 and _is_fighter(game, side):
            return [(1, side)]
    return units


def _is_spelling(game: Game, side: str) -> bool:
    """Names ignore punctuation, but `2*orc` is no spelling of "2 orc"."""
    found = names.match(side, game.fighters)
    return found is not None and all(side.count(sign) <= found.count(sign) for sign in "+*")


def _is_fighter(game: Game, text: str) -> bool:
    try:
        game.fighter(text)
    except TiltyardError:
        return False
    return True


def is_group(game: Game, side: str | None) -> bool:
    return bool(side) and [count for count, _ in units_in(game, str(side))] != [1]


def group(units: Sequence[tuple[int, Loadout]]) -> Loadout:
    """One side, from each of its fighters and their number. One alone is no group, so its duels are exact."""
    if [count for count, _ in units] == [1]:
        return units[0][1]
    key = "+".join(f"{count}*{each.key}" for count, each in units)
    return units[0][1]._replace(key=key, units=tuple((count, each.fighter) for count, each in units))


def side_of(loadouts: Loadouts, side: str | None, gear: Mapping[str, str]) -> Loadout:
    """A fighter or a group, by default the reference, in which everyone has the named row of some tables."""
    units = units_in(loadouts.game, side) if side else [(1, loadouts.reference)]
    return group([(count, loadouts.equipped(gear, each)) for count, each in units])


def fought(a: Loadout, b: Loadout, tactics: tuple[str, str], first: str, method: Method) -> dict[str, Any]:
    """A's figures in a battle."""
    from tiltyard.fights.battle.results import Battle

    ours = _units(a)
    found = Battle(field_of(a.game, ours, _units(b), tactics, first=first), method)
    entrants = [(count, Entrant.of(a.game.system, fighter)) for count, fighter in ours]
    health = sum(count * each.health(each.start) for count, each in entrants)
    left = sum(each.health_left or 0 for each in found.fighters if each.side == "a") * found.win
    lengths = margin_of_mean(found.rounds, found.runs * (1 - found.cut_off))
    return {name: getattr(found, name) for name in (*CHANCES, "score", "runs")} | {
        "toll": max(0.0, 1 - left / health) if health else 1 - found.win,
        "rounds": figures.mean(found.rounds) or math.inf,
        "endless": found.cut_off,
        "margins": {"score": found.margin, "rounds": lengths},
        "has_choices": bool(found._fought and found._fought.has_choices),
        "is_learned": found._basis.is_learned,
        "missing": found.missing_per_roll,
    }


def felt(a: Loadout, b: Loadout, tactics: tuple[str, str], first: str, method: Method) -> dict[str, Any]:
    """Likewise, the figures of how the fight feels."""
    from tiltyard.fights.battle.feel import feel

    if not method.runs:
        raise TiltyardError("how a fight feels is only ever simulated, so it cannot be exact.")
    runs = max(2, method.runs // FEEL_SHARE)
    field = field_of(a.game, _units(a), _units(b), tactics, first=first)
    found = feel(field, runs, method.seed)
    is_learned = any(each.best for each in field.orders) and a.game.system.has_choices
    values, margins = ({name: each[part] for name, each in found.items()} for part in range(2))
    return values | {
        "runs": runs,
        "margins": margins,
        "has_choices": False,
        "is_learned": is_learned,
        "missing": 0,
    }


def field_of(game: Game, a: Side, b: Side, tactics: tuple[str, str], **engagement: Any) -> Battlefield:
    """An order that this one battle never meets is not refused, since another of the many may meet it."""
    return replace(Battlefield.of(game, a, b, tactics="plain", **engagement), orders=both(tactics))


def margin_of_mean(shares: Mapping[int, float], runs: float) -> float:
    """Half the 95% interval of the mean of some counts, given the share of the runs that had each."""
    mean = figures.mean(shares) or 0
    variance = sum(share * (each - mean) ** 2 for each, share in shares.items())
    return Z * math.sqrt(variance / max(1, runs - 1)) if runs else 0.0


def _units(side: Loadout) -> Sequence[tuple[int, Fighter]]:
    return side.units or ((1, side.fighter),)
