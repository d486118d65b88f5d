"""A measure against one or two things varied."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any

from tiltyard.balance.matchups.answer import Answer, finite
from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.balance.matchups.measures import Measure, measure_named
from tiltyard.balance.vary import axes
from tiltyard.balance.vary.axes import Axis
from tiltyard.balance.vary.variant import Variant, measured
from tiltyard.errors import TiltyardError
from tiltyard.fights.matchup import Tactics
from tiltyard.games.game import GameLike, load
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json


class Grid(Answer):
    def __init__(self, variant: Variant, cache: MatchupCache, measure: Measure, varied: list[Axis]) -> None:
        variants = []
        for values in product(*(each.values for each in varied)):
            variants.append(variant)
            for each, value in zip(varied, values, strict=True):
                variants[-1] = variants[-1].set(each._path, value)
        found = [finite(each) for each in measured(cache, measure, variants)]
        super().__init__(variant.game, cache)
        self._variant, self._measure, self.measure = variant, measure, measure.name
        self.rows, self.columns = varied[0], varied[1] if len(varied) > 1 else None
        width = len(found) // len(self.rows.values)
        self.values = [found[at : at + width] for at in range(0, len(found), width)]
        """By row, then column. None means that the target never falls, or the duel never ends."""

    def to_json(self) -> Json:
        return self._json(
            measure=self.measure,
            title=self._measure.title(self._game.system.health_name),
            is_chance=self._measure.is_chance,
            **{side: each.title for side, each in self._variant.sides.items()},
            given=dict(self._variant.given),
            rows=self.rows.to_json(),
            columns=self.columns and self.columns.to_json(),
            values=self.values,
        )


def grid(
    game: GameLike,
    rows: str | None = None,
    columns: str | None = None,
    *,
    measure: str = "lost",
    a: str | None = None,
    b: str | None = None,
    given: Mapping[str, Any] | None = None,
    tactics: Tactics | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
) -> Grid:
    """A measure of A against B as one or two things vary: by default, A's weapon by B's armor.

    Each thing is a table, such as "weapons", or a path with its values, such as "a.weapon.dice=4..12".
    """
    variant = Variant.of(load(game), a, b, given)
    varied = [axes.axis(variant, text) for text in list(filter(None, (rows, columns))) or axes.usual(variant)]
    if len(varied) == 2 and varied[0]._path == varied[1]._path:
        raise TiltyardError(
            f"both vary {varied[0].name}. For the other side's, write b, b.weapon or a.armor."
        )
    axes.check_size(math.prod(len(each.values) for each in varied))
    with reporting_to(progress):
        return Grid(variant, MatchupCache(variant.game, tactics, scheduler), measure_named(measure), varied)
