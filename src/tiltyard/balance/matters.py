"""Which numbers of a matchup matter most: what one step of each does to the score."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Unpack

from tiltyard.balance.matchups.answer import Answer, finite
from tiltyard.balance.matchups.cache import MatchupCache, Pair
from tiltyard.balance.matchups.groups import RUNS, Estimate
from tiltyard.balance.matchups.measures import Measure, measure_named
from tiltyard.balance.vary import steps
from tiltyard.balance.vary.variant import Path, Variant
from tiltyard.errors import TiltyardError
from tiltyard.fights.matchup import Tactics
from tiltyard.fights.method import Method, Sampling
from tiltyard.games import phrases
from tiltyard.games.game import GameLike, load, model_of
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json
from tiltyard.rules import Fields, schema

SAME = 1e-9
FIRST_RUNS = 5_000  # of each battle, to find the figures that are worth measuring in full
MOST_IN_FULL = 8
AT_ONCE = 24  # figures, so that a stopped question still has most of what it measured


@dataclass(frozen=True)
class Lever:
    """One number of the matchup, and what a step of it changes."""

    path: Path
    fighter: str
    """Whose it is, or "" for an option."""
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
    path: Path
    fighter: str
    value: object
    pairs: dict[int, Pair]  # by the step, 1 or -1


class Matters(Answer):
    def __init__(self, variant: Variant, cache: MatchupCache, measure: Measure) -> None:
        self._variant, self._measure, self.measure = variant, measure, measure.name
        pair, trials = variant.pair({}), list(_trials(variant))
        base = cache.estimates(measure, [pair])[0]
        if math.isinf(base.value):
            raise TiltyardError(f'in this matchup {measure.name} is "never", so no step can change it.')
        levers: dict[int, Lever] = {}

        def try_out(wanted: list[int], runs: int) -> None:
            pairs = [each for at in wanted for each in trials[at].pairs.values()]
            before, *after = cache.estimates(measure, [pair, *pairs], runs)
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
        self.value, self.margin = base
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

    Dice step by their bonus. A KeyboardInterrupt ends the work, and keeps the figures measured so far.
    """
    variant = Variant.of(load(game), a, b)
    with reporting_to(progress):
        cache = MatchupCache(
            variant.game, tactics, scheduler, [variant.pair({})], first, method=Method.of(**flags)
        )
        return Matters(variant, cache, measure_named(measure))


def _lever(trial: _Trial, before: Estimate, after: list[Estimate]) -> Lever:
    changes = {by: finite(each.value - before.value) for by, each in zip(trial.pairs, after, strict=True)}
    up, down = (None if (x := changes.get(by)) is None else x if abs(x) > SAME else 0.0 for by in (1, -1))
    # A figure that the rules never read gives the very same battles, so its 0 is sure.
    margin = max(math.hypot(before.margin, each.margin) * (each != before) for each in after)
    return Lever(trial.path, trial.fighter, trial.value, up, down, margin)


def _trials(variant: Variant) -> Iterator[_Trial]:
    """Each number with the fights in which it is a step higher and lower, for each fighter of a group."""
    game = variant.game
    for name, side in variant.sides.items():
        for place, (_, member) in enumerate(side.units):
            alone = replace(variant, sides={**variant.sides, name: member})
            for path in _paths(variant, (name,), game.system.fighter):
                stepped = {by: alone.stepped(path, by) for by in (1, -1)}
                pairs = {
                    by: replace(
                        variant, sides={**variant.sides, name: side.with_member(place, each.sides[name])}
                    ).pair({})
                    for by, each in stepped.items()
                    if each
                }
                if pairs:
                    yield _Trial(path, member.name, schema.plain(alone.get(path)), pairs)
    for path in _paths(variant, ("options",), game.system.options):
        pairs = {by: each.pair({}) for by in (1, -1) if (each := variant.stepped(path, by))}
        # From 0, a step of range is another kind of fight, in which no melee attack reaches.
        if pairs and (path[1] != "range" or variant.get(path)):
            yield _Trial(path, "", schema.plain(variant.get(path)), pairs)


def _paths(variant: Variant, top: Path, model: type[Fields] | None) -> Iterator[Path]:
    """The numbers and dice that a fight can read, in a model and in the gear that it names."""
    for name, field in schema.describe(model).items() if model else ():
        is_on = all(getattr(variant.game.options, option) in values for option, values in field.needs_options)
        if field.table:
            yield from _paths(variant, (*top, name), model_of(variant.game, field.table))
        elif field.kind in steps.NUMBERS and field.in_fights and is_on:
            yield (*top, name)
