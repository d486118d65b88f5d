"""A measure against one or two things varied."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any

from tiltyard.balance import axes
from tiltyard.balance.answer import Answer, finite
from tiltyard.balance.arena import Arena
from tiltyard.balance.axes import Axis
from tiltyard.balance.bouts import Tactics
from tiltyard.balance.measures import Measure, measure_named
from tiltyard.balance.scene import Scene, measured
from tiltyard.errors import TiltyardError
from tiltyard.games.game import GameLike, load
from tiltyard.results import Json, Progress


class Grid(Answer):
    def __init__(self, scene: Scene, arena: Arena, measure: Measure, varied: list[Axis]) -> None:
        scenes = []
        for values in product(*(each.values for each in varied)):
            scenes.append(scene)
            for each, value in zip(varied, values, strict=True):
                scenes[-1] = scenes[-1].set(each._path, value)
        found = [finite(each) for each in measured(arena, measure, scenes)]
        super().__init__(scene.game, arena)
        self._scene, self._measure, self.measure = scene, measure, measure.name
        self.rows, self.columns = varied[0], varied[1] if len(varied) > 1 else None
        width = len(found) // len(self.rows.values)
        self.values = [found[at : at + width] for at in range(0, len(found), width)]
        """By row, then column. None stands for never."""

    def to_json(self) -> Json:
        return self._json(
            measure=self.measure,
            title=self._measure.title(self._game.system.health_name),
            is_chance=self._measure.is_chance,
            **{side: each.title for side, each in self._scene.sides.items()},
            given=dict(self._scene.given),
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
    scene = Scene.of(load(game), a, b, given)
    varied = [axes.axis(scene, text) for text in list(filter(None, (rows, columns))) or axes.usual(scene)]
    if len(varied) == 2 and varied[0]._path == varied[1]._path:
        raise TiltyardError(
            f"both vary {varied[0].name}. For the other side's, write b, b.weapon or a.armor."
        )
    axes.check_size(math.prod(len(each.values) for each in varied))
    return Grid(scene, Arena(scene.game, tactics, progress, scheduler), measure_named(measure), varied)
