"""What the answers about many fights have in common."""

import math
from typing import Any

from tiltyard.balance.matchups.bouts import in_battles
from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.fights.method import Basis
from tiltyard.games.game import Game
from tiltyard.results import Json, Result


class Answer(Result):
    """It records how the fights of a cache have been fought so far, so it is set up after them."""

    def __init__(self, game: Game, cache: MatchupCache) -> None:
        orders = in_battles(game, cache.orders) if cache.has_battles and not cache.has_duels else cache.orders
        self._game, self.missing_per_roll = game, cache.missing
        self.tactics = dict(zip("ab", orders, strict=True))
        self._tactics = " against ".join(dict.fromkeys(orders))
        self._has_duels, self._has_battles = cache.has_duels, cache.has_battles
        runs = cache.method_for(1).runs if cache.is_sampled else 0
        self._basis = Basis(runs or 0, 0, cache.method.seed, cache.is_learned)
        self._first, self._margins = cache.first, dict(cache.margins)
        self.method = self._basis.method
        self.margin = max(cache.margins.values(), default=0.0)
        """The widest half of a 95% interval, among its simulated figures."""

    def _json(self, **figures: Any) -> Json:
        basis = {**self._basis.to_json(), "margin": self.margin}
        terms = {"first": self._first, "tactics": self.tactics, **basis}
        return {**terms, **figures, "missing_per_roll": self.missing_per_roll}


def finite(value: float) -> float | None:
    """None stands for never: a target that cannot be felled, or a fight that cannot end."""
    return float(value) if math.isfinite(value) else None
