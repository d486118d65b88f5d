"""What the answers about many fights have in common."""

import math
from typing import Any

from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.games.game import Game
from tiltyard.results import Json, Result


class Answer(Result):
    def __init__(self, game: Game, cache: MatchupCache) -> None:
        self._game, self._tactics, self.missing_per_roll = game, cache.tactics, cache.missing
        self.tactics = dict(zip("ab", cache.orders, strict=True))
        self._first = cache.first

    def _json(self, **figures: Any) -> Json:
        terms = {"first": self._first, "tactics": self.tactics}
        return {**figures, **terms, "missing_per_roll": self.missing_per_roll}


def finite(value: float) -> float | None:
    """None stands for never: a target that cannot be felled, or a fight that cannot end."""
    return value if math.isfinite(value) else None
