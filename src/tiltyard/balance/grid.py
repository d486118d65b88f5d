"""The question `grid`: a measure of one matchup, as one or two things vary."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any, Unpack

from tiltyard import names
from tiltyard.balance.matchups.answer import Answer, finite
from tiltyard.balance.matchups.cache import MatchupCache, Measurer
from tiltyard.balance.matchups.measures import Measure, measure_named
from tiltyard.balance.vary import axes
from tiltyard.balance.vary.axes import Axis
from tiltyard.balance.vary.variant import SIDES, Path, Variant, cost_of, measured
from tiltyard.errors import TiltyardError
from tiltyard.fights.matchup import Tactics
from tiltyard.fights.method import Method, Sampling
from tiltyard.games.game import GameLike, load
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json


class Grid(Answer):
    """A measure for each value of `rows`, and of any `columns`."""

    def __init__(
        self,
        variant: Variant,
        cache: MatchupCache,
        measure: Measure,
        varied: list[Axis],
        per_point: str | None = None,
    ) -> None:
        variants = [axes.varied_to(variant, varied, at) for at in product(*(each.values for each in varied))]
        points = [_points(each, per_point) if per_point else 1 for each in variants]
        width = len(variants) // len(varied[0].values)

        def table(measurer: Measurer) -> list[list[float | None]]:
            found = zip(measured(measurer, measure, variants), points, strict=True)
            cells = [finite(value / cost) for value, cost in found]
            return [cells[at : at + width] for at in range(0, len(cells), width)]

        self.values = table(cache)
        """By row, then column. None means that the target never falls, or the duel never ends."""
        self.plain_values = table(plain) if (plain := cache.unplanned()) else None
        """The same under plain tactics. None if those were asked for, or nobody has a choice."""
        if per_point:
            measure = replace(
                measure, words=f"{measure.words}, per point of {per_point.upper()}", is_chance=False
            )
        self.per_point = per_point
        super().__init__(variant.game, cache)
        self.margin /= min(points)
        self._variant, self._measure, self.measure = variant, measure, measure.name
        self.rows, self.columns = varied[0], varied[1] if len(varied) > 1 else None

    def to_json(self) -> Json:
        return self._json(
            measure=self.measure,
            title=self._measure.title(self._game.system.health_name),
            per_point=self.per_point,
            is_chance=self._measure.is_chance,
            **{side: each.title for side, each in self._variant.sides.items()},
            given=dict(self._variant.given),
            rows=self.rows.to_json(),
            columns=self.columns and self.columns.to_json(),
            values=self.values,
            plain_values=self.plain_values,
        )


def grid(
    game: GameLike,
    rows: str | None = None,
    columns: str | None = None,
    *,
    measure: str | None = None,
    a: str | None = None,
    b: str | None = None,
    given: Mapping[str, Any] | None = None,
    tactics: Tactics | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
    per_point: str | None = None,
    first: str = "toss",
    **flags: Unpack[Sampling],
) -> Grid:
    """A measure of A against B as one or two things vary: by default, A's weapon by B's armor.

    Each thing is a table, such as "weapons", or a path with its values, such as "a.weapon.dice=4..12". A side
    may be a group, such as "4*hero". The measure is then "win" by default, and otherwise "lost". With
    `per_point`, "a" or "b", each figure is divided by what that side costs. `a` and `b` are the reference
    fighter by default, and `given` forces rolls of an attack.

    Every question about many fights takes the remaining arguments. `tactics`, `first` and the flags are those
    of `duel`, but tactics are the game's own by default. `progress` is called with (done, total), and may
    raise to cancel. `scheduler` is the address of a Dask cluster. Bad input raises `TiltyardError`.

    >>> [round(value, 2) for (value,) in grid("d20", "a.attack=4..6", measure="landed").values]
    [0.5, 0.55, 0.6]
    """
    variant = Variant.of(load(game), a, b, given)
    varied = [axes.axis(variant, text) for text in list(filter(None, (rows, columns))) or axes.usual(variant)]
    if len(varied) == 2 and _overlap(varied[0]._path, varied[1]._path):
        raise TiltyardError(
            f"both vary {varied[0].name}. For the other side's, write b, b.weapon or a.armor."
        )
    axes.check_size(math.prod(len(each.values) for each in varied))
    with reporting_to(progress):
        corners = axes.corners(variant, varied)
        cache = MatchupCache(variant.game, tactics, scheduler, corners, first, Method.of(**flags))
        side = per_point and names.find(per_point, SIDES, "side")
        has_groups = not measure and any(a.units or b.units for a, b in axes.corners(variant, varied))
        return Grid(variant, cache, measure_named(measure or ("win" if has_groups else "lost")), varied, side)


def _overlap(one: Path, other: Path) -> bool:
    """Whether two paths vary the same thing, as `both.level` and `a.level` do."""
    tops = {one[0], other[0]}
    return one[1:] == other[1:] and (len(tops) == 1 or tops in ({"both", "a"}, {"both", "b"}))


def _points(variant: Variant, side: str) -> float:
    game, units = variant.game.set(variant.changes), variant.sides[side].units
    if (points := sum(n * cost_of(variant.game, each.name, each.fighter(game)) for n, each in units)) <= 0:
        raise TiltyardError(
            f"{variant.sides[side].title} costs nothing, so it has no figure per point. "
            "Give it a cost, or price the game."
        )
    return points
