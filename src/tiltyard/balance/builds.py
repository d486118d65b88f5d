"""The question `builds`: the best gear for one fighter, or the best squads, within a budget of points."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Literal, Unpack

from tiltyard.balance.building.search import BuildSearch
from tiltyard.balance.building.spaces import Gear, Picks, Space, Squads
from tiltyard.balance.matchups.answer import Answer
from tiltyard.balance.matchups.bouts import fair_first
from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.balance.matchups.loadouts import Loadouts, rows_named
from tiltyard.balance.matchups.racing import SAME, margin_of
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.method import Method, Sampling
from tiltyard.games import phrases
from tiltyard.games.game import Game, GameLike, load
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json

TOP, MOST_TOP = 4, 20
Verdict = Literal["beats_all", "unbeaten", "too_close", "countered", "alone", "unfinished"]


@dataclass(frozen=True)
class Build:
    name: str
    """As a side that can be typed."""
    cost: float
    share: float
    """How often a clever player brings it, if both sides pick in secret."""
    score: float
    """Against that mix."""
    margin: float
    counter: str | None
    """The build against which it scores least."""
    counter_score: float | None
    counter_margin: float | None
    alike: list[str]
    """Builds that fight just the same."""


class Builds(Answer):
    """The best `builds` within the points, each with its counter."""

    def __init__(self, game: Game, cache: MatchupCache, space: Space, points: float | None, top: int) -> None:
        search, self.interrupted = BuildSearch(space, cache), True
        with suppress(KeyboardInterrupt):
            search.run(top)
            self.interrupted = False
        super().__init__(game, cache)
        self.points, self.kind = points, "squads" if isinstance(space, Squads) else "gear"
        self.builds = [_described(search, each) for each in search.leaders(top)]
        """The best first."""
        self.margin = max(max(each.margin, each.counter_margin or 0) for each in self.builds)
        self.tried = sum(map(len, search.alike.values()))
        self.complete = search.is_complete and not self.interrupted
        """Whether every build within the budget was tried."""
        self.verdict = self._verdict(self.builds[0])
        """Whether the first beats every other, is only never beaten, or has a counter."""

    def _verdict(self, best: Build) -> Verdict:
        if self.interrupted or best.counter_score is None:
            return "unfinished" if self.interrupted else "alone"
        lead = best.counter_score - 0.5
        if abs(lead) <= (best.counter_margin or SAME):
            return "too_close" if best.counter_margin else "unbeaten"
        return "beats_all" if lead > 0 else "countered"

    def to_json(self) -> Json:
        plain = ("points", "kind", "verdict", "tried", "complete", "interrupted")
        return self._json(
            **{name: getattr(self, name) for name in plain}, builds=[asdict(each) for each in self.builds]
        )


def builds(
    game: GameLike,
    points: float | None = None,
    *,
    fighter: str | None = None,
    among: str | Sequence[str] = (),
    top: int = TOP,
    tactics: str | None = None,
    first: str = "toss",
    progress: Progress | None = None,
    scheduler: str | None = None,
    **flags: Unpack[Sampling],
) -> Builds:
    """The `top` builds within a budget of points, and what counters each.

    With `fighter`, a build is its gear. Otherwise it is a squad of the fighters that have a cost, or of those
    `among` some names or classes; or, if no two have a cost, the reference fighter's gear. A
    KeyboardInterrupt ends the search, and keeps the best so far. The other arguments are those of `check`.

    >>> builds("dwindle", top=1).builds[0].name
    'veteran,weapon=flail'
    """
    if points is not None and not 0 <= points < math.inf:
        raise TiltyardError(f"the points must be a number of 0 or more, not {points:g}.")
    if not 1 <= top <= MOST_TOP:
        raise LimitError(f"the builds to show must be from 1 to the limit of {MOST_TOP}, not {top:,}.")
    game = load(game)
    if isinstance(among, str):
        among = [among] if among in game.fighters else list(map(phrases.unquoted, phrases.split(among, ",")))
    with reporting_to(progress):
        cache = MatchupCache(game, tactics, scheduler, first=fair_first(first), method=Method.of(**flags))
        return Builds(game, cache, _space(Loadouts(game), points, fighter, among), points, top)


def _space(loadouts: Loadouts, points: float | None, fighter: str | None, among: Sequence[str]) -> Space:
    """The builds to search: squads of the fighters that have costs, or else one fighter's gear."""
    game = loadouts.game
    if fighter and among:
        raise TiltyardError("name either one fighter to equip, or the fighters to mix, but not both.")
    if among:
        rows = rows_named(game, "fighters", among)
        if free := next((each for each in rows if game.fighters[each].cost <= 0), None):
            raise TiltyardError(
                f"{free} has no cost, so a squad could hold any number. Price the game first."
            )
        if points is None:
            raise TiltyardError("a squad needs a budget of points.")
        return Squads(loadouts, rows, points)
    priced = [name for name, row in game.fighters.items() if row.cost > 0 and not row.unfit()]
    if not fighter and points is not None and len(priced) > 1:
        return Squads(loadouts, priced, points)
    return Gear(loadouts, fighter or loadouts.reference, points)


def _described(search: BuildSearch, build: Picks) -> Build:
    space, score = search.space, search.against(build, search.mix)
    assert score is not None
    counter, against = search.worst_foe(build) or (None, None)
    alike = [space.label(each) for each in search.alike[space.side(build).key][1:]]
    return Build(
        name=space.label(build),
        cost=space.cost(build),
        share=search.mix.get(build, 0.0),
        score=float(score),
        margin=margin_of(score),
        counter=None if counter is None else space.label(counter),
        counter_score=None if against is None else float(against),
        counter_margin=None if against is None else margin_of(against),
        alike=alike,
    )
