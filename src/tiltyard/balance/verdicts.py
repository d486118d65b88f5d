"""The question `verdicts`: a verdict on every weapon and armor, class by class, and warnings about the rules.

`judging.score_matrix` defines the verdicts, and `judging.contenders` finds them quickly in a large class.
"""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from operator import methodcaller
from typing import Any, Literal, Unpack

import numpy as np

from tiltyard import names
from tiltyard.balance.judging import rates, warnings
from tiltyard.balance.judging.break_even import BreakEven, BreakEvens
from tiltyard.balance.judging.contenders import MANY_ROWS, Contenders
from tiltyard.balance.judging.score_matrix import Group, ScoreMatrix, groups, pairings, score_matrices
from tiltyard.balance.matchups.answer import Answer
from tiltyard.balance.matchups.bouts import fair_first
from tiltyard.balance.matchups.cache import SKILL_COUNTS, MatchupCache, Measurer
from tiltyard.balance.matchups.loadouts import Loadouts, gear_tables
from tiltyard.balance.matchups.racing import SAME, Floats
from tiltyard.balance.price import Prices
from tiltyard.balance.pricing.fit import Terms
from tiltyard.balance.vary.variant import gear_of
from tiltyard.errors import RuleError, TiltyardError
from tiltyard.fights.method import Method, Sampling
from tiltyard.games.game import Game, GameLike, load
from tiltyard.process import ClusterError
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json

Kind = Literal["obvious_choice", "trap", "situational", "fair", "too_close_to_call"]
Scores = list[list[Any]]  # numbers; None for a duel that a quick comparison did not need

MOST_PRICED = 30  # fighters, for a verdict on their costs; `price` takes more
MOST_NAMED = 3
SLOW_FIGHT = 80_000  # positions, from which the verdicts on even a short table take a while
FLAWS = ("trap", "obvious_choice", "dominated")


@dataclass(frozen=True)
class Verdict:
    row: str
    verdict: Kind
    duplicates: list[str]
    dominated_by: list[str]
    share: float
    """Of the mix."""
    score: float
    """Against the mix."""
    banned: float | None
    """The score of a side to which it is banned. None if there is nothing else to take."""
    best_against: list[str]
    """The gear in which no row beats it, and it beats some."""
    poor_against: list[str]
    fair_if: list[BreakEven]
    """For a trap or an obvious choice."""
    better_against: list[str]
    """The game's fighters against whom it outscores a row that it never outscores against its like."""
    too_close: list[str]
    """The flaws that simulation can neither show it to have, nor rule out."""
    plain: "Verdict | None" = None
    """The verdict under plain tactics, if that is another or its score is far from this one."""

    @property
    def flaws(self) -> list[str]:
        own = [self.verdict] if self.verdict in ("trap", "obvious_choice") else []
        return [*own, *["duplicate"] * bool(self.duplicates), *["dominated"] * bool(self.dominated_by)]

    def differs_from(self, other: "Verdict") -> bool:
        """Whether one surely has a flaw that the other surely lacks."""
        return bool(set(self.flaws).symmetric_difference(other.flaws) - {*self.too_close, *other.too_close})


@dataclass(frozen=True)
class Comparison:
    """One class of one table."""

    title: str
    table: str
    class_name: str
    ranged: bool
    rows: list[Verdict]
    gear: list[str]
    scores: Scores
    """Each row against each, averaged over the gear."""
    scores_by_gear: list[Scores]
    rates: dict[str, float]
    """Those of the drawbacks that the verdicts count."""
    scores_with_drawbacks: Scores
    complete: bool
    """False if only the duels that decide the verdicts were fought. Some flaws may then be missing."""


class Verdicts(Answer):
    """A verdict on each row of each of the `classes`, and `warnings` about the rules."""

    def __init__(
        self, game: Game, cache: MatchupCache, quick: bool, early: Callable[[str], None] | None
    ) -> None:
        loadouts = Loadouts(game, cache.built)
        self.reference, self.threshold = loadouts.reference, game.balance.threshold
        wanted = [group for table in gear_tables(game) for group in groups(game, table)]
        is_slow = bool(early and wanted) and SLOW_FIGHT < cache.size(loadouts.equipped({})) < math.inf
        searches = [
            Contenders(cache, loadouts, each)
            for each in wanted
            if (quick or early) and len(each.rows) >= (2 if is_slow else MANY_ROWS)
        ]
        for search in searches:
            if early and (is_slow or search.is_large):
                early(_first_answer(loadouts, search))
        partial = {each.group: each for each in searches if quick and each.is_large}
        self.classes = _comparisons(cache, loadouts, wanted, partial)
        if plain := cache.unplanned():
            searched = {each: Contenders(plain, loadouts, each) for each in partial}
            unplanned = _comparisons(plain, loadouts, wanted, searched, explains=False)
            self.classes = list(map(_with_plain, self.classes, unplanned))
        fought = {
            each: partial[each].fought if each in partial else pairings(loadouts, each) for each in wanted
        }
        self.fighters, self._unpriced = _fighters(game, cache)
        """Verdicts on the fighters for their costs, if two or more have one."""
        super().__init__(game, cache)  # before the warnings, whose duels have no part in the verdicts
        self.warnings = warnings.about(cache, loadouts, fought)
        self.missing_per_roll = cache.missing

    def to_json(self) -> Json:
        return self._json(
            reference=self.reference,
            threshold=self.threshold,
            classes=[asdict(each) for each in self.classes],
            fighters=self.fighters and self.fighters.to_json(),
            warnings=[asdict(each) for each in self.warnings],
        )


def verdicts(
    game: GameLike,
    *,
    tactics: str | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
    quick: bool = False,
    early: Callable[[str], None] | None = None,
    first: str = "toss",
    **flags: Unpack[Sampling],
) -> Verdicts:
    """Find the duplicates, dominated rows, traps and obvious choices, and warn of faults in the rules.

    With `quick`, a large class fights only the duels that decide its traps and obvious choices, which come
    out the same. `early` is told a first finding about each class that is large or slow to judge, before the
    rest is done. The other arguments are those of `check`.

    >>> {each.row: each.flaws for each in verdicts("dwindle").classes[0].rows}
    {'cudgel': ['trap'], 'sword': ['trap'], 'flail': ['obvious_choice']}
    """
    game = load(game)
    with reporting_to(progress):
        cache = MatchupCache(game, tactics, scheduler, first=fair_first(first), method=Method.of(**flags))
        return Verdicts(game, cache, quick, early)


def _fighters(game: Game, cache: MatchupCache) -> tuple[Prices | None, str]:
    """Their prices, or else why those with costs were not judged."""
    costed = {name: row for name, row in game.fighters.items() if row.cost > 0 and not row.unfit()}
    if len(costed) < 2:
        return None, ""
    if len(costed) > MOST_PRICED:
        limit = f"at most {MOST_PRICED} are judged here"
        return None, f"{len(costed):,} fighters have costs, and {limit}: use price."
    try:
        return Prices(game, "fighters", costed, cache, Terms(), None), ""
    except (RuleError, ClusterError):
        raise
    except TiltyardError as error:
        return None, "The fighters' costs are not judged: " + str(error)


def _first_answer(loadouts: Loadouts, search: Contenders) -> str:
    """The best of a class in one gear: the reference fighter's own, if that is among those tried."""
    group = search.group
    held = [row.name for row in gear_of(loadouts.equipped({}).fighter) if row.table != group.table]
    gear = next((at for at, name in enumerate(group.gear) if name in held), 0)
    best = search.best_in(gear)
    both = f", both {'with' if group.table == 'armor' else 'in'} {group.gear[gear]}" if group.gear else ""
    shown = names.listed(best if len(best) <= MOST_NAMED else [*best[:MOST_NAMED], "others"], "or")
    return f"Best of the {group.title} for {loadouts.reference} against its like{both}: {shown}."


def _comparisons(
    cache: Measurer,
    loadouts: Loadouts,
    wanted: list[Group],
    partial: dict[Group, Contenders],
    explains: bool = True,
) -> list[Comparison]:
    """Compare each class in full, but for those in `partial`. `explains` adds break-even rates."""
    close = methodcaller("deciding", FLAWS) if explains else None
    whole = iter(score_matrices(cache, loadouts, [each for each in wanted if each not in partial], close))
    return [
        _comparison(loadouts.game, partial[each].matrix(), partial[each].unfought(), explains)
        if each in partial
        else _comparison(loadouts.game, next(whole), np.False_, explains)
        for each in wanted
    ]


def _with_plain(best: Comparison, plain: Comparison) -> Comparison:
    """The verdicts under best play, each with its verdict under plain play where that differs."""
    rows = [
        replace(ours, plain=theirs)
        if ours.differs_from(theirs) or abs(ours.score - theirs.score) > SKILL_COUNTS
        else ours
        for ours, theirs in zip(best.rows, plain.rows, strict=True)
    ]
    return replace(best, rows=rows)


def _comparison(game: Game, matrix: ScoreMatrix, unfought: Any, explains: bool) -> Comparison:
    """`unfought` marks the duels that a quick comparison skipped, by gear, row and foe."""
    group, is_complete, break_evens = matrix.group, not unfought.any(), BreakEvens(game, matrix)
    rows = [
        _verdict(matrix, row, list(break_evens.of(row)) if is_complete and explains else [])
        for row in range(len(group.rows))
    ]

    def known(scores: Floats) -> Scores:
        gaps = unfought if unfought.ndim <= scores.ndim else unfought.any(axis=0)
        return np.ma.masked_where(np.broadcast_to(gaps, scores.shape), scores).tolist()  # type: ignore[no-any-return]

    heading = group.title, group.table, group.class_, group.ranged
    scores = known(matrix.scores.mean(axis=0)), known(matrix.scores) if group.gear else []
    counted = rates.given(game, group.table), known(matrix.mean)
    return Comparison(*heading, rows, list(group.gear), *scores, *counted, is_complete)


def _verdict(matrix: ScoreMatrix, row: int, fair_if: list[BreakEven]) -> Verdict:
    names, score, banned = matrix.group.rows, matrix.score(row), matrix.banned(row)
    by_gear = list(zip(matrix.group.gear, matrix.by_gear, strict=False))
    doubt, close = float(matrix.doubts.max()), matrix.too_close(row)
    best = [gear for gear, scores in by_gear if scores[row] >= 0.5 - SAME > scores.min() + doubt]
    poor = [gear for gear, scores in by_gear if matrix.is_poor(scores[row] + doubt)]
    flaws = matrix.unfairness(row).difference(close)
    verdict: Kind = "situational" if best and poor else "fair"
    if flaws:
        verdict = "obvious_choice" if "obvious_choice" in flaws else "trap"
    elif set(close) - {"dominated"}:
        verdict = "too_close_to_call"
    alike, better = ([names[at] for at in each] for each in (matrix.duplicates(row), matrix.dominators(row)))
    share, beaten = matrix.share(row), matrix.better_against(row)
    return Verdict(
        names[row], verdict, alike, better, share, score, banned, best, poor, fair_if, beaten, close
    )
