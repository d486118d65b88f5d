"""A verdict on every weapon and armor, class by class, and warnings about the rules."""

from dataclasses import asdict, dataclass
from typing import Literal

from tiltyard.balance.judging import warnings
from tiltyard.balance.judging.equilibrium import SAME
from tiltyard.balance.judging.score_matrix import ScoreMatrix, groups, score_matrices
from tiltyard.balance.matchups.answer import Answer
from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.balance.matchups.loadouts import Loadouts, gear_tables
from tiltyard.games.game import Game, GameLike, load
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json

Kind = Literal["obvious_choice", "trap", "situational", "fair"]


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


@dataclass(frozen=True)
class Comparison:
    """One class of one table."""

    title: str
    table: str
    class_name: str
    ranged: bool
    rows: list[Verdict]
    gear: list[str]
    scores: list[list[float]]
    """Each row against each, averaged over the gear."""
    scores_by_gear: list[list[list[float]]]


class Verdicts(Answer):
    def __init__(self, game: Game, cache: MatchupCache) -> None:
        loadouts = Loadouts(game, cache.built)
        self.reference, self.threshold = loadouts.reference, game.balance.threshold
        wanted = [group for table in gear_tables(game) for group in groups(game, table)]
        self.classes = [_comparison(each) for each in score_matrices(cache, loadouts, wanted)]
        self.warnings = warnings.about(cache, loadouts, wanted)
        super().__init__(game, cache)

    def to_json(self) -> Json:
        return self._json(
            reference=self.reference,
            threshold=self.threshold,
            classes=[asdict(each) for each in self.classes],
            warnings=[asdict(each) for each in self.warnings],
        )


def verdicts(
    game: GameLike,
    *,
    tactics: str | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
) -> Verdicts:
    """Find the duplicates, dominated rows, traps and obvious choices, and warn of faults in the rules."""
    game = load(game)
    with reporting_to(progress):
        return Verdicts(game, MatchupCache(game, tactics, scheduler))


def _comparison(matrix: ScoreMatrix) -> Comparison:
    group = matrix.group
    rows = [_verdict(matrix, row) for row in range(len(group.rows))]
    scores = matrix.mean.tolist(), matrix.scores.tolist() if group.gear else []
    return Comparison(group.title, group.table, group.class_, group.ranged, rows, list(group.gear), *scores)


def _verdict(matrix: ScoreMatrix, row: int) -> Verdict:
    names, score, banned = matrix.group.rows, matrix.score(row), matrix.banned(row)
    by_gear = list(zip(matrix.group.gear, matrix.by_gear, strict=False))
    best = [gear for gear, scores in by_gear if scores[row] >= 0.5 - SAME > scores.min()]
    poor = [gear for gear, scores in by_gear if matrix.is_poor(scores[row])]
    verdict: Kind = "situational" if best and poor else "fair"
    verdict = "obvious_choice" if matrix.is_poor(banned) else "trap" if matrix.is_poor(score) else verdict
    alike, better = ([names[at] for at in each] for each in (matrix.duplicates(row), matrix.dominators(row)))
    return Verdict(names[row], verdict, alike, better, matrix.share(row), score, banned, best, poor)
