"""A matchup under best play: the advice for each side, and what each option is worth."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from tiltyard.fights.advice.adviser import Adviser, in_words
from tiltyard.fights.advice.decisions import Decisions
from tiltyard.fights.duel import Duel
from tiltyard.fights.matchup import FighterLike, First, Matchup
from tiltyard.fights.running.chain import SIDES, A
from tiltyard.fights.running.orders import BEST, PLAIN, Orders
from tiltyard.games.game import GameLike
from tiltyard.progress import Progress, report, reporting_to
from tiltyard.results import Json, Result
from tiltyard.rules.faults import blaming_rules

NOTHING = 1e-11


@dataclass(frozen=True)
class OptionWorth:
    choice: str
    option: str
    score_lost: float
    """When this side alone may not take it, and both still play their best."""
    win_lost: float
    ever_best: bool
    """Whether best play gains by it in any position at all, however that came about."""


@dataclass(frozen=True)
class Counsel:
    """For one side. Each score is that side's, against a foe who plays best."""

    fighter: str
    advice: tuple[str, ...]
    plain_score: float
    advice_score: float
    best_score: float
    options: tuple[OptionWorth, ...]


@dataclass(frozen=True, repr=False)
class BestPlay(Result):
    """Scores are A's."""

    a: str
    b: str
    score: float
    both_plain_score: float
    sides: dict[str, Counsel]
    """For "a" and "b"."""
    missing_per_roll: float
    _matchup: Matchup

    def to_json(self) -> Json:
        return {
            **{name: getattr(self, name) for name in ("a", "b", "score", "both_plain_score")},
            "first": self._matchup.first,
            "sides": {name: asdict(counsel) for name, counsel in self.sides.items()},
            "missing_per_roll": self.missing_per_roll,
        }


def tactics(
    game: GameLike, a: FighterLike, b: FighterLike, *, first: First = "toss", progress: Progress | None = None
) -> BestPlay:
    """Best play as advice that a person can follow, how near that comes, and what each option is worth."""
    with reporting_to(progress):
        return _study(Matchup.of(game, a, b, first, "best"))


def _study(matchup: Matchup) -> BestPlay:
    best = Duel(matchup, lump=False)
    with blaming_rules():
        choices = {side: Decisions.of(best._fight, side) for side in SIDES.values()}
    steps, done = sum(1 + sum(len(each.options) for each in found) for found in choices.values()), 0

    def counsel(side: int) -> Counsel:
        nonlocal done
        options = []
        for worth in _worths(matchup, best, side, choices[side]):
            options.append(worth)
            report(done := done + 1, steps)
        with blaming_rules():
            rules, score = Adviser(best._fight, side, choices[side]).advise()
        report(done := done + 1, steps)
        lines = tuple(line for decisions in choices[side] for line in in_words(decisions, rules))
        plain = _score(_solve(matchup, side, PLAIN, BEST), side)
        # The two scores were worked out in other ways, so they differ by rounding even when they are one.
        score = next((each for each in (_score(best, side), plain) if abs(each - score) < NOTHING), score)
        return Counsel(matchup.names[side - 1], lines, plain, score, _score(best, side), tuple(options))

    sides = {name: counsel(side) for name, side in SIDES.items()}
    both_plain = _solve(matchup, A, PLAIN, PLAIN).score
    return BestPlay(*matchup.names, best.score, both_plain, sides, best.missing_per_roll, matchup)


def _solve(matchup: Matchup, side: int, own: Orders, foe: Orders) -> Duel:
    return Duel(replace(matchup, orders=(own, foe) if side == A else (foe, own)))


def _score(duel: Duel, side: int) -> float:
    return duel.score if side == A else duel.lose + duel.draw / 2


def _worths(matchup: Matchup, best: Duel, side: int, choices: list[Decisions]) -> Iterator[OptionWorth]:
    for decisions in choices:
        matters = decisions.regret(best._fight.scores).max(axis=1) > NOTHING
        picked = decisions.edge == best._fight.graph.pick[decisions.nodes, None]
        for index, option in enumerate(decisions.options):
            banned = Orders(best=True, never=(f"{decisions.label}.{option}",))
            without = _solve(matchup, side, banned, BEST) if picked[:, index].any() else best
            lost = _score(best, side) - _score(without, side)
            win_lost = best.win - without.win if side == A else best.lose - without.lose
            ever_best = bool((picked[:, index] & matters).any()) or lost > NOTHING
            yield OptionWorth(decisions.label, str(option), _rounded(lost), _rounded(win_lost), ever_best)


def _rounded(difference: float) -> float:
    return difference if abs(difference) > NOTHING else 0.0
