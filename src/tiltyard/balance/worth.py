"""The exchange rate between two changes."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from tiltyard.balance import axes
from tiltyard.balance.answer import Answer, finite
from tiltyard.balance.arena import Arena
from tiltyard.balance.axes import Axis
from tiltyard.balance.bouts import Tactics
from tiltyard.balance.measures import Measure, measure_named
from tiltyard.balance.roster import gear_tables
from tiltyard.balance.scene import Path, Scene, measured
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.games.game import GameLike, load
from tiltyard.results import Json, Progress

MOST_STEPS = 20
SAME = 1e-10


@dataclass(frozen=True)
class Rate:
    against: Any
    """The row or value that this rate holds for."""
    before: float | None
    after: float | None
    worth: float | None
    """The steps of the unit that do as much, read between whole steps. None if no number of them does,
    or if the measure is never, both before and after."""


class Worth(Answer):
    def __init__(
        self, scene: Scene, arena: Arena, measure: Measure, change: str, unit: Path, over: Axis | None
    ) -> None:
        scenes = [scene.set(over._path, value) for value in over.values] if over else [scene]
        for each in scenes:
            each.step(unit, 1)  # refuses a unit that is no number
        both = measured(arena, measure, [*scenes, *(_changed(each, change) for each in scenes)])
        before, after = both[: len(scenes)], both[len(scenes) :]
        found = _matching_steps(arena, measure, scenes, unit, before, after)
        super().__init__(scene.game, arena)
        self._scene, self._measure, self.measure = scene, measure, measure.name
        self.change, self.unit, self.over = change, phrases.spell_path(unit), over.name if over else None
        self.rates = [
            Rate(against, finite(before[at]), finite(after[at]), found.get(at))
            for at, against in enumerate(over.values if over else [None])
        ]

    def to_json(self) -> Json:
        return self._json(
            **{name: getattr(self, name) for name in ("change", "unit", "over", "measure")},
            **{side: each.title for side, each in self._scene.sides.items()},
            rates=[asdict(each) for each in self.rates],
        )


def worth(
    game: GameLike,
    change: str,
    unit: str,
    *,
    over: str | None = None,
    measure: str = "lost",
    a: str | None = None,
    b: str | None = None,
    given: Mapping[str, Any] | None = None,
    tactics: Tactics | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
) -> Worth:
    """How many steps of `unit` do as much as `change`: worth(game, "a.weapon.wounds_on-=1", "a.weapon.dice").

    A change is PATH=VALUE, PATH+=N or PATH-=N, or several with commas between. There is a rate for each value
    of `over`: by default each armor, and with "none" just one.
    """
    scene = Scene.of(load(game), a, b, given)
    over = over or ("armor" if "armor" in gear_tables(scene.game) else "none")
    varied = None if over.lower() == "none" else axes.axis(scene, over)
    arena = Arena(scene.game, tactics, progress, scheduler)
    return Worth(scene, arena, measure_named(measure), change, scene.path(unit), varied)


def _changed(scene: Scene, change: str) -> Scene:
    for name, text in map(phrases.assignment, phrases.split(change, ",")):
        value = phrases.value(text)
        if name[-1] not in "+-":
            scene = scene.set(scene.path(name), value)
        elif type(value) is int:
            scene = scene.step(scene.path(name[:-1]), value if name[-1] == "+" else -value)
        else:
            raise TiltyardError(f"{name}= takes a whole number, not {text}.")
    return scene


def _matching_steps(
    arena: Arena, measure: Measure, scenes: list[Scene], unit: Path, before: list[float], after: list[float]
) -> dict[int, float]:
    """Walk out from each scene, up and down, until the measure passes what the change made it."""
    # Never, both without and with the change, says nothing of its worth.
    known = [at for at in range(len(scenes)) if math.isfinite(before[at]) or math.isfinite(after[at])]
    found = {at: 0.0 for at in known if math.isclose(before[at], after[at], rel_tol=SAME)}
    walks = {(at, way): before[at] for at in known if at not in found for way in (1, -1)}
    for count in range(1, MOST_STEPS + 1):
        reached = {walk: _stepped(scenes[walk[0]], unit, walk[1] * count) for walk in walks}
        going = {walk: scene for walk, scene in reached.items() if scene and walk[0] not in found}
        last, walks = walks, {}
        for (at, way), now in zip(going, measured(arena, measure, list(going.values())), strict=True):
            then, goal = last[at, way], after[at]
            if math.isclose(now, goal, rel_tol=SAME):
                found.setdefault(at, float(way * count))
            elif min(then, now) < goal < max(then, now) and math.isfinite(now - then):
                found.setdefault(at, way * (count - 1 + (goal - then) / (now - then)))
            elif not abs(now - goal) > abs(then - goal) + SAME:  # it is not leading away
                walks[at, way] = now
    return found


def _stepped(scene: Scene, unit: Path, by: int) -> Scene | None:
    """None past the field's bounds."""
    try:
        scene = scene.step(unit, by)
        scene.pair({})
    except TiltyardError:
        return None
    return scene
