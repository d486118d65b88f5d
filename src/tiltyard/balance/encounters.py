"""The question `encounters`: threat points for each foe of one party, and what easy to deadly fights cost.

A fight's difficulty is its **toll**, the share of its health that the party loses. The points are fitted so
that groups of equal points take equal tolls (`pricing.threat`), and are then checked on mixed groups that the
fit never saw.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Unpack

from tiltyard.balance.matchups.answer import Answer
from tiltyard.balance.matchups.cache import RUNS, MatchupCache
from tiltyard.balance.matchups.loadouts import Loadouts, as_group, own_name, rows_named, side_of, units_in
from tiltyard.balance.matchups.measures import MEASURES
from tiltyard.balance.matchups.racing import margin_of
from tiltyard.balance.pricing import threat
from tiltyard.balance.pricing.threat import LEVELS, Fought, Group, ThreatFit
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.method import Method, Sampling
from tiltyard.games import phrases
from tiltyard.games.game import Game, GameLike, load
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json

MOST_FOES = 500
AT_ONCE = 12  # foes, so that a stopped question still has most of those that it measured
NEAR = 0.1  # the share of a budget by which its example may be off


@dataclass(frozen=True)
class Trial:
    """A group of foes, and how the party fared against it."""

    foes: dict[str, int]
    points: float
    """The sum of its foes' threat points."""
    played_as: float
    """The points that its toll is usual for."""
    toll: float
    any_down: float
    lose: float


class _Battles:
    """Fights groups of foes against one party."""

    def __init__(self, game: Game, cache: MatchupCache, party: str) -> None:
        self._name, self._cache, self._loadouts = party, cache, Loadouts(game)
        self._party = side_of(self._loadouts, party, {})

    def each_alone(self, foes: Sequence[str]) -> list[Fought]:
        """Find how many of each foe take each level's toll. The searches go in step, to share the cores."""
        found: dict[str, list[Fought]] = {foe: [] for foe in foes}
        size = sum(count for count, _ in self._party.members)
        while wanted := [each for foe in foes for each in threat.next_groups(foe, found[foe], size)]:
            for each in self.fought(wanted):
                found[next(iter(each.foes))].append(each)
        return [each for listed in found.values() for each in listed]

    def fought(self, wanted: Sequence[Group]) -> list[Fought]:
        ours = [(count, self._loadouts.entry(each)) for count, each in self._party.members]
        pairs = [
            (
                as_group([(count * each.parties, member) for count, member in ours]),
                as_group([(count, self._loadouts.equipped({}, foe)) for foe, count in each.foes.items()]),
            )
            for each in wanted
        ]
        toll = MEASURES["toll"]
        battles = self._cache.solve(self._cache.fights(toll, pairs, threat.RUNS / RUNS))
        return [
            Fought(each.foes, each.parties, found, margin_of(toll.read(found)))
            for each, found in zip(wanted, battles, strict=True)
        ]

    def fitted(self, fought: Sequence[Fought]) -> ThreatFit:
        if not any(each.is_telling for each in fought):
            cause = "each does the party next to no harm, or beats it outright, or never finishes the fight"
            raise TiltyardError(f"no foe can be given points against {self._name}: {cause}.")
        return threat.fitted([each for each in fought if each.is_telling])


class Encounters(Answer):
    """The `threat` points of each foe, and the `budgets` of such points for each level of fight."""

    def __init__(self, game: Game, cache: MatchupCache, party: str, foes: Sequence[str]) -> None:
        self.party, battles = party, _Battles(game, cache, party)
        alone, mixed, tried = list[Fought](), list[Fought](), list[str]()
        self.interrupted = True
        with suppress(KeyboardInterrupt):
            for start in range(0, len(foes), AT_ONCE):
                alone += battles.each_alone(foes[start : start + AT_ONCE])
                tried += foes[start : start + AT_ONCE]
            wanted = threat.mixed_groups(battles.fitted(alone))
            for start in range(0, len(wanted), 4 * AT_ONCE):
                mixed += battles.fought(wanted[start : start + 4 * AT_ONCE])
            self.interrupted = False
        if self.interrupted and not any(each.is_telling for each in alone):
            raise KeyboardInterrupt
        unseen = mixed[::3]
        fit = battles.fitted([*alone, *(each for at, each in enumerate(mixed) if at % 3)])
        self.threat = {
            foe: _printed(fit.points[foe]) if foe in fit.points else _beyond(foe, alone) for foe in tried
        }
        """By foe. 0 if no number of it takes a toll; None if its fights never end or nothing beats it."""
        self.budgets = {level: round(fit.budget(toll)) for level, toll in LEVELS.items()}
        self.checked = [self._trial(fit, each) for each in unseen]
        """The mixed groups that were not in the fit."""
        misses = [abs(fit.miss(each)) for each in unseen]
        self.miss = math.expm1(fmean(misses)) if misses else None
        """The share by which their points typically miss. None if no two foes can be mixed."""
        self.not_additive = threat.not_additive(fit, [each for each in (*alone, *mixed) if each.is_telling])
        """The foes whose points do not add up, each with the share by which they miss."""
        seen = [self._trial(fit, each) for each in (*alone, *mixed) if each.parties == 1 and each.is_telling]
        self.examples = {level: found for level in LEVELS if (found := self._example(level, seen))}
        super().__init__(game, cache)
        self.margin = max(each.margin for each in (*alone, *mixed))

    def to_json(self) -> Json:
        plain = ("party", "threat", "budgets", "miss", "not_additive", "interrupted")
        return self._json(
            **{name: getattr(self, name) for name in plain},
            examples={level: asdict(each) for level, each in self.examples.items()},
            checked=[asdict(each) for each in self.checked],
        )

    def _trial(self, fit: ThreatFit, each: Fought) -> Trial:
        points = sum(count * (self.threat[foe] or 0) for foe, count in each.foes.items())
        risks = (each.figures[name] for name in ("toll", "any_down", "lose"))
        return Trial(each.foes, round(points, 2), round(fit.budget(each.toll), 1), *risks)

    def _example(self, level: str, seen: Sequence[Trial]) -> Trial | None:
        """A group that both costs and plays like a level, if any came near."""

        def distance(each: Trial) -> float:
            return max(abs(points / self.budgets[level] - 1) for points in (each.points, each.played_as))

        return min((each for each in seen if distance(each) < NEAR), key=distance, default=None)


def encounters(
    game: GameLike,
    party: str,
    foes: str | Sequence[str] = (),
    *,
    tactics: str | None = None,
    first: str = "toss",
    progress: Progress | None = None,
    scheduler: str | None = None,
    **flags: Unpack[Sampling],
) -> Encounters:
    """Threat points for each foe against a party such as "fighter+2*rogue", and budgets for its fights.

    `foes` are fighters or their classes: by default, everyone who is not in the party. A KeyboardInterrupt
    ends the work, and keeps the foes measured so far. The other arguments are those of `grid`.

    >>> found = encounters("d20", "4*soldier", "raider")
    >>> found.budgets["easy"] < found.budgets["hard"] == 100 < found.budgets["deadly"]
    True
    """
    game = load(game)
    ours = {own_name(game, each)[0] for _, each in units_in(game, party)}
    if isinstance(foes, str):
        foes = [foes] if foes in game.fighters else list(map(phrases.unquoted, phrases.split(foes, ",")))
    able = [each for each in game.fighters if not game.fighters[each].unfit()]
    rows = rows_named(game, "fighters", foes) if foes else [each for each in able if each not in ours] or able
    if len(rows) > MOST_FOES:
        raise LimitError(f"{len(rows):,} foes are past the limit of {MOST_FOES}. Name some, or a class.")
    with reporting_to(progress):
        cache = MatchupCache(game, tactics, scheduler, first=first, method=Method.of(**flags))
        return Encounters(game, cache, party, rows)


def _beyond(foe: str, fought: Sequence[Fought]) -> float | None:
    """The points of a foe that the fit could not place."""
    return 0 if all(each.toll < 0.5 for each in fought if foe in each.foes) else None


def _printed(points: float) -> float:
    """Whole numbers, except where rounding to one would be off by over a twentieth."""
    return round(points) if points >= 10 else float(f"{points:.2g}")
