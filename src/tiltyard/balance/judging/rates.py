"""What drawbacks are worth: the rates that a game gives them.

A rate is what one unit of a drawback takes off an even score. Within a matchup rates add up in log odds, so
that no sum of them can take a score past 0 or 1.
"""

import math
from typing import Any

import numpy as np

from tiltyard import names
from tiltyard.balance.matchups.racing import Floats
from tiltyard.errors import TiltyardError
from tiltyard.games.game import Game, model_of, rows_of, tables_of
from tiltyard.rules import schema

WORSE_STEP = {"more": 1, "less": -1}  # the way in which a drawback gets worse


def drawback_fields(game: Game, table: str) -> list[schema.Field]:
    model = model_of(game, table)
    return [field for field in schema.describe(model).values() if field.drawback] if model else []


def drawbacks(game: Game, table: str, name: str) -> list[float]:
    """A row's costs outside the fight, such that more is always worse."""
    row, fields = rows_of(game, table)[name], drawback_fields(game, table)
    return [WORSE_STEP[str(each.drawback)] * float(getattr(row, each.attribute) or 0) for each in fields]


def given(game: Game, table: str) -> dict[str, float]:
    """The rates of a table's drawbacks. One for `armor.cost` overrides one for `cost`."""
    if not game.balance.rates:
        return {}
    known = [(each, field.name) for each in tables_of(game) for field in drawback_fields(game, each)]
    spellings = [*dict.fromkeys(name for _, name in known), *map(".".join, known)]
    try:
        found = {names.find(key, spellings, "drawback"): rate for key, rate in game.balance.rates.items()}
    except TiltyardError as error:
        raise TiltyardError(f"{game.source}: in balance.rates, " + str(error)) from None
    own = (field.name for field in drawback_fields(game, table))
    return {name: found[key] for name in own for key in (name, f"{table}.{name}") if key in found}


def weights(game: Game, table: str) -> Floats:
    """By drawback, what one unit of it counts for in log odds."""
    rates = given(game, table)
    return np.array([in_log_odds(rates.get(field.name, 0)) for field in drawback_fields(game, table)])


def in_log_odds(rate: float) -> float:
    """What a rate counts for in log odds. `as_rate` is its inverse.

    >>> handicaps = np.array([2 * in_log_odds(0.05), 0])
    >>> round(float(handicapped(np.full((2, 2), 0.5), handicaps)[0, 1]), 3)
    0.401
    """
    return 2 * math.atanh(2 * rate)


def as_rate(log_odds: Any) -> Any:
    """What some log odds take off an even score. It takes a number or an array."""
    return np.tanh(log_odds / 2) / 2


def handicapped(scores: Floats, handicaps: Floats) -> Floats:
    """Scores by row and foe, once each row's handicap, in log odds, has been counted against it."""
    odds = np.exp(np.clip(handicaps[None, :] - handicaps[:, None], -30, 30))
    return np.where(odds == 1, scores, scores * odds / (scores * odds + 1 - scores))
