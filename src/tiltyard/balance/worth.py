"""The question `worth`: the exchange rate between two changes.

The **unit** is stepped up and down until the measure passes what the **change** made it, and the rate is read
between the last two steps by linear interpolation.
"""

import functools
import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Unpack

from tiltyard.balance.matchups.answer import Answer, finite
from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.balance.matchups.loadouts import gear_tables
from tiltyard.balance.matchups.measures import Measure, measure_named
from tiltyard.balance.matchups.racing import Sampled, difference, doubt_of, is_close, margin_of, weighted
from tiltyard.balance.vary import axes, steps
from tiltyard.balance.vary.axes import Axis
from tiltyard.balance.vary.variant import Path, Variant, measured
from tiltyard.errors import TiltyardError
from tiltyard.fights.matchup import Tactics
from tiltyard.fights.method import Method, Sampling
from tiltyard.games import labels, phrases
from tiltyard.games.game import GameLike, load
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json

MOST_STEPS = 20
RANGE, MOST_RANGE = ("options", "range"), 320  # a step of distance does little, so more of them are tried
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
    margin: float = 0
    """Half the 95% interval of `worth`, if it was simulated."""


class Worth(Answer):
    """One of `rates` for each value of the thing that it is `over`."""

    def __init__(
        self,
        variant: Variant,
        cache: MatchupCache,
        measure: Measure,
        change: str,
        unit: Path,
        over: Axis | None,
    ) -> None:
        variants = [variant.set(over._path, value) for value in over.values] if over else [variant]
        for each in variants:
            each.step(unit, 1)  # refuses a unit that is no number
        made = [_parsed_change(variant, each) for each in phrases.split(change, ",")]
        both = measured(cache, measure, [*variants, *(_changed(each, made) for each in variants)])
        before, after = both[: len(variants)], both[len(variants) :]
        found = _matching_steps(cache, measure, variants, unit, before, after)
        self._most_steps = MOST_RANGE if unit == RANGE else MOST_STEPS
        for at, each in enumerate(variants):
            if unit == RANGE and at not in found and math.isfinite(after[at] - before[at]):
                found[at] = _matching_range(cache, measure, each, before[at], after[at])
        super().__init__(variant.game, cache)
        self._variant, self._measure, self.measure = variant, measure, measure.name
        self.change: str = labels.changes(change, made)
        self.unit: str = labels.path(unit)
        self.over = over.name if over else None
        self._over_path = over._path if over else ()
        self.rates = [
            Rate(against, finite(before[at]), finite(after[at]), *_with_margin(found.get(at)))
            for at, against in enumerate(over.values if over else [None])
        ]

    def to_json(self) -> Json:
        return self._json(
            **{name: getattr(self, name) for name in ("change", "unit", "over", "measure")},
            **{side: each.title for side, each in self._variant.sides.items()},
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
    first: str = "toss",
    **flags: Unpack[Sampling],
) -> Worth:
    """How many steps of `unit` do as much as `change`: worth(game, "a.weapon.wounds_on-=1", "a.weapon.dice").

    A change is PATH=VALUE, PATH+=N or PATH-=N, or several with commas between. There is a rate for each value
    of `over`: by default each armor, and with "none" just one. The other arguments are those of `grid`.

    >>> round(worth("d20", "a.attack+=1", "a.strength", over="none").rates[0].worth, 2)
    0.65
    """
    variant = Variant.of(load(game), a, b, given)
    over = over or ("armor" if "armor" in gear_tables(variant.game) else "none")
    varied = None if over.lower() == "none" else axes.axis(variant, over)
    with reporting_to(progress):
        corners = axes.corners(variant, [varied] if varied else [])
        cache = MatchupCache(variant.game, tactics, scheduler, corners, first, Method.of(**flags))
        return Worth(variant, cache, measure_named(measure), change, variant.path(unit), varied)


def _with_margin(count: float | None) -> tuple[float | None, float]:
    return (None, 0) if count is None else (float(count), margin_of(count))


def _parsed_change(variant: Variant, change: str) -> tuple[Path, str, Any]:
    """One change as its path, "=", "+" or "-", and its value."""
    name, text = phrases.assignment(change)
    value = phrases.value(text)
    if name[-1] not in "+-":
        return variant.path(name), "=", value
    if type(value) is not int:
        raise TiltyardError(f"{name}= takes a whole number, not {text}.")
    return variant.path(name[:-1]), name[-1], value


def _changed(variant: Variant, made: list[tuple[Path, str, Any]]) -> Variant:
    for path, how, value in made:
        variant = (
            variant.set(path, value) if how == "=" else variant.step(path, value if how == "+" else -value)
        )
    return variant


def _matching_steps(
    cache: MatchupCache,
    measure: Measure,
    variants: list[Variant],
    unit: Path,
    before: list[float],
    after: list[float],
) -> dict[int, float | None]:
    """By the index of each variant: the steps of the unit that take the measure from before to after."""
    # A measure that is infinite both without and with the change says nothing of its worth.
    known = [at for at in range(len(variants)) if math.isfinite(before[at]) or math.isfinite(after[at])]
    found: dict[int, float | None] = {
        at: 0.0
        for at in known
        if math.isclose(before[at], after[at], rel_tol=SAME) or is_close(before[at], after[at])
    }
    walks = {(at, way): before[at] for at in known if at not in found for way in (1, -1)}
    for count in range(1, MOST_STEPS + 1):
        reached = {walk: variants[walk[0]].stepped(unit, walk[1] * count) for walk in walks}
        going = {walk: variant for walk, variant in reached.items() if variant and walk[0] not in found}
        last, walks = walks, {}
        values = steps.where_playable(functools.partial(measured, cache, measure), list(going.values()))
        for (at, way), now in zip(going, values, strict=True):
            if now is None:
                continue
            then, goal = last[at, way], after[at]
            if math.isclose(now, goal, rel_tol=SAME):
                found.setdefault(at, float(way * count))
            elif min(then, now) < goal < max(then, now) and math.isfinite(now - then):
                part = (goal - then) / (now - then)
                margin = margin_of(weighted([(1, goal), (part - 1, then), (-part, now)])) / abs(now - then)
                found.setdefault(at, Sampled(way * (count - 1 + part), margin))
            elif not abs(now - goal) > abs(then - goal) + SAME + doubt_of(difference(then, now)):
                walks[at, way] = now  # it is not leading away
    return found


def _matching_range(
    cache: MatchupCache, measure: Measure, variant: Variant, before: float, goal: float
) -> float | None:
    """Double the change of range until the measure passes the goal, and then bisect down to one step."""

    @functools.cache
    def at(count: int) -> float:
        return measured(cache, measure, [variant.step(RANGE, count)])[0]

    def has_passed(count: int) -> bool:
        return math.isclose(at(count), goal, rel_tol=SAME) or (at(count) > goal) == (goal > before)

    nearest = -int(variant.get(RANGE))
    doubled = (MOST_RANGE >> shift for shift in (4, 3, 2, 1, 0))
    tries = (max(way * each, nearest) for each in doubled for way in (1, -1))
    far = next((count for count in tries if variant.stepped(RANGE, count) and has_passed(count)), None)
    if far is None:
        return None
    way = 1 if far > 0 else -1
    far = way * (1 + bisect_left(range(way, far, way), True, key=has_passed))
    near = far - way
    rise = at(far) - at(near)
    return near + (far - near) * (goal - at(near)) / rise if math.isfinite(rise) else None
