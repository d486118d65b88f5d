"""The question `matters`: which numbers of a matchup matter most (one-at-a-time sensitivity analysis).

Each number is moved one step up and one down. If fights are simulated, all get a few runs, and those with the
largest effects then get the usual number.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, Unpack

from tiltyard import dice
from tiltyard.balance.matchups.answer import Answer, finite
from tiltyard.balance.matchups.cache import RUNS, MatchupCache, Pair
from tiltyard.balance.matchups.measures import Measure, measure_named
from tiltyard.balance.matchups.racing import difference, margin_of
from tiltyard.balance.vary import steps
from tiltyard.balance.vary.variant import Path, Variant, gear_of
from tiltyard.errors import TiltyardError
from tiltyard.fights.matchup import Tactics
from tiltyard.fights.method import Method, Sampling
from tiltyard.games import grids, phrases
from tiltyard.games.game import Game, GameLike, load, rows_of
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json
from tiltyard.rules import Fields, schema

FIRST_RUNS = 5_000  # of each battle, to find the figures that are worth measuring in full
MOST_IN_FULL = 8
AT_ONCE = 10  # figures, so that a stopped question still has most of what it measured


@dataclass(frozen=True)
class Lever:
    """One number of the matchup, and what a step of it changes."""

    path: Path
    fighter: str
    """Whose it is, or "" if it holds for the whole game."""
    value: object
    up: float | None
    """The change in the measure for one step up. None if it cannot go up, or if the measure is "never"."""
    down: float | None
    margin: float

    @property
    def effect(self) -> float:
        return max(abs(self.up or 0), abs(self.down or 0))

    def to_json(self) -> Json:
        return {**vars(self), "path": phrases.spell_path(self.path), "effect": self.effect}


@dataclass(frozen=True)
class _Trial:
    """One number, and the matchups in which it is a step higher and a step lower."""

    path: Path
    fighter: str
    value: object
    pairs: dict[int, Pair]  # by the step, 1 or -1


class Matters(Answer):
    """The measure's present `value`, and what a step of each of the `figures` does to it."""

    def __init__(self, variant: Variant, cache: MatchupCache, measure: Measure) -> None:
        self._variant, self._measure, self.measure = variant, measure, measure.name
        pair, trials = variant.pair({}), list(_trials(variant))
        base = cache.measure(measure, [pair])[0]
        if math.isinf(base):
            raise TiltyardError(f'in this matchup {measure.name} is "never", so no step can change it.')
        levers: dict[int, Lever] = {}

        def try_out(wanted: list[int], runs: int) -> None:
            pairs = [each for at in wanted for each in trials[at].pairs.values()]
            measured = partial(cache.measure, measure, effort=runs / RUNS)
            before, *after = steps.where_playable(measured, [pair, *pairs])
            found = iter(after)
            for at in wanted:
                levers[at] = _lever(trials[at], before, list(islice(found, len(trials[at].pairs))))

        self.interrupted = True
        with suppress(KeyboardInterrupt):
            for start in range(0, len(trials), AT_ONCE):
                try_out(list(range(len(trials)))[start : start + AT_ONCE], FIRST_RUNS)
            sampled = [at for at in sorted(levers, key=lambda at: -levers[at].effect) if levers[at].margin]
            try_out(sampled[:MOST_IN_FULL], RUNS)
            self.interrupted = False
        super().__init__(variant.game, cache)
        self.value, self.margin = float(base), margin_of(base)
        self.figures = sorted(levers.values(), key=lambda each: -round(each.effect, 9))
        """Those with the largest effect first."""

    def to_json(self) -> Json:
        return self._json(
            **{name: getattr(self, name) for name in ("measure", "value", "interrupted")},
            **{side: each.title for side, each in self._variant.sides.items()},
            figures=[each.to_json() for each in self.figures],
        )


def matters(
    game: GameLike,
    a: str | None = None,
    b: str | None = None,
    *,
    measure: str = "score",
    tactics: Tactics | None = None,
    first: str = "toss",
    progress: Progress | None = None,
    scheduler: str | None = None,
    **flags: Unpack[Sampling],
) -> Matters:
    """Rank every number of two sides, their gear and the options by what one step of it does to a measure.

    Dice step by their bonus. A KeyboardInterrupt ends the work, and keeps the figures measured so far. The
    other arguments are those of `grid`.

    >>> matters("d20", "soldier", "raider", measure="lost").figures[0].path
    ('a', 'attacks')
    """
    variant = Variant.of(load(game), a, b)
    with reporting_to(progress):
        cache = MatchupCache(
            variant.game, tactics, scheduler, [variant.pair({})], first, method=Method.of(**flags)
        )
        return Matters(variant, cache, measure_named(measure))


def _lever(trial: _Trial, before: float | None, after: list[float | None]) -> Lever:
    changes = {
        by: difference(each, before)
        for by, each in zip(trial.pairs, after, strict=True)
        if each is not None and before is not None
    }
    up, down = (finite(changes.get(by, math.inf)) for by in (1, -1))
    margin = max(map(margin_of, changes.values()), default=0.0)
    return Lever(trial.path, trial.fighter, trial.value, up, down, margin)


def _trials(variant: Variant) -> Iterator[_Trial]:
    """Each number with the fights in which it is a step higher and lower, for each fighter of a group."""
    game, listed = variant.game, dict[Path, Any]()
    for name, side in variant.sides.items():
        for place, (_, member) in enumerate(side.units):

            def put_back(changed: Variant, name: str = name, place: int = place) -> Variant:
                whole = variant.sides[name].with_member(place, changed.sides[name])
                return replace(variant, sides={**variant.sides, name: whole})

            alone = replace(variant, sides={**variant.sides, name: member})
            for path, value in _numbers(game, (name,), member.fighter(game)):
                if path[0] == name:
                    yield from _trial(alone, path, value, member.name, put_back)
                else:
                    listed[path] = value
    # From 0, a step of range is another kind of fight, in which no melee attack reaches.
    listed |= {path: x for path, x in _numbers(game, ("options",), game.options) if x or path[1] != "range"}
    for cell in grids.cells_of(game.system):
        if cell.kind in ("number", "dice"):
            listed[cell.path] = dice.parse(str(cell.value)) if cell.kind == "dice" else cell.value
    for path, value in listed.items():
        yield from _trial(variant, path, value, "", lambda changed: changed)


def _trial(
    variant: Variant, path: Path, value: Any, fighter: str, whole: Callable[[Variant], Variant]
) -> Iterator[_Trial]:
    pairs = {}
    for by in 1, -1:
        with suppress(TiltyardError):  # it is past the field's bounds
            pairs[by] = whole(variant.set(path, steps.stepped(value, by))).pair({})
    if pairs:
        yield _Trial(path, fighter, schema.plain(value), pairs)


def _numbers(game: Game, top: Path, row: Fields) -> Iterator[tuple[Path, Any]]:
    """The numbers and dice that a fight can read, in a row and in the gear that it holds.

    Where it holds several rows of a table, each goes by its own name, and changes for whoever holds it.
    """
    for name, field in schema.describe(type(row)).items():
        value = getattr(row, field.attribute)
        if field.table:
            held = list({each.name: each for each in gear_of(value)}.values())
            for each in (each for each in held if each.name in rows_of(game, field.table)):
                yield from _numbers(game, (field.table, each.name) if held[1:] else (*top, name), each)
        elif field.in_fights and all(getattr(game.options, x) in values for x, values in field.needs_options):
            parts = {(str(k),): v for k, v in value.items()} if isinstance(value, dict) else {(): value}
            yield from (((*top, name, *part), x) for part, x in parts.items() if steps.can_step(x))
