"""Made-up rows that show what each stat is worth, for a table too short to fit a formula to.

In six rows, the stats that happen to go with a high cost fit as well as those that cause it. A hybrid takes
each stat from a random row, so its stats do not go together. Its worth is estimated from one attack each way
against the real rows, and that estimate is calibrated on their fair costs.

An attack does not plan, so where the rules offer choices it follows the order of preference with which the
real rows deal most. Taking the first option instead would make a formula depend on how the rules are written
down.
"""

import math
import random
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard import progress
from tiltyard.balance.matchups.bouts import Bout
from tiltyard.balance.matchups.cache import MatchupCache, Pair
from tiltyard.balance.matchups.loadouts import Loadout
from tiltyard.balance.matchups.racing import Floats
from tiltyard.balance.vary.variant import Path, Variant
from tiltyard.errors import TiltyardError
from tiltyard.games.game import Game
from tiltyard.rules import Fighter, schema
from tiltyard.rules.chances import spell

ENOUGH_ROWS = 60  # real and made up together
MOST_FOES = 4
MOST_ATTACKS = 200  # that it is taken to need, to fell one who cannot be hurt


class Hybrids(NamedTuple):
    fighters: list[Fighter]
    strengths: Floats  # in logs
    real_strengths: Floats

    def worths(self, real_worths: Floats, known: NDArray[np.bool_]) -> Floats:
        """What each hybrid is worth, going by the real rows that are `known`."""
        x, y = self.real_strengths[known], np.log(real_worths[known])
        slope = np.clip(np.cov(x, y)[0, 1] / max(np.var(x, ddof=1), 1e-12), 0.25, 1)
        found: Floats = np.exp(y.mean() + slope * (self.strengths - x.mean()))
        return found


def hybrids_of(
    cache: MatchupCache, game: Game, fighters: Sequence[str], stats: Sequence[Path]
) -> Hybrids | None:
    """Hybrids of some fighters, in the stats at these paths. None if none is needed, or can be made."""
    parents, rng, made = [Variant.of(game, each, each) for each in fighters], random.Random(0), []
    values = [_values(each, stats) for each in parents]
    for _ in range(ENOUGH_ROWS - len(parents)):
        progress.checkpoint()
        child, own = rng.choice(list(zip(parents, values, strict=True)))
        for path in own:
            if path in (other := rng.choice(values)):
                child = child.set(path, other[path])
        with suppress(TiltyardError):  # the rules may refuse these stats together
            made.append(child.pair({})[0])
    with suppress(TiltyardError):
        real = [each.pair({})[0] for each in parents if made]
        foes = real[:: math.ceil(len(real) / MOST_FOES) or 1]
        pairs = list(product(real, foes))
        orders = max(_preferences(game, real), key=lambda each: round(_rate(cache, pairs, each), 9))
        strengths = [
            np.array([_strength(cache, each, foes, orders) for each in rows]) for rows in (made, real)
        ]
        return Hybrids([each.fighter for each in made], *strengths) if made else None
    return None


def _values(parent: Variant, stats: Sequence[Path]) -> dict[Path, Any]:
    """Its value of each stat, leaving out those of gear that it lacks."""
    found = {}
    for path in stats:
        with suppress(TiltyardError):
            found[path] = schema.plain(parent.get(path))
    return found


def _preferences(game: Game, fighters: Sequence[Loadout]) -> list[str]:
    """Tactics that put each option first in turn, and the rest in alphabetical order."""
    system: Any = game.system
    offered = system.options_on_offer([each.fighter for each in fighters]) if system.is_written else []
    options = sorted({spell(each) for _, each in offered if each is not int and "," not in spell(each)})
    return [",always=".join(["plain", *dict.fromkeys([first, *options])]) for first in options] or ["plain"]


def _strength(cache: MatchupCache, fighter: Loadout, foes: Sequence[Loadout], orders: str) -> float:
    """The log of the attacks that it takes to fell a fighter, over those that it needs to fell its foes."""
    dealt = _rate(cache, [(fighter, foe) for foe in foes], orders)
    return math.log(dealt / _rate(cache, [(foe, fighter) for foe in foes], orders))


def _rate(cache: MatchupCache, pairs: Sequence[Pair], orders: str) -> float:
    """The mean share of the target's health that one attack takes."""
    found = cache.solve([Bout("summary", *pair, (orders, orders)) for pair in pairs])
    return max(fmean(each["lost"] / each["health"] for each in found), 1 / MOST_ATTACKS) if found else 0
