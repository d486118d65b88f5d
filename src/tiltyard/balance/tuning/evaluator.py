"""Trying sets of edits against the goals, within a budget.

Here "exactly" means as `check` would judge them, and not by the surrogate. Their fights may still be
simulated.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from tiltyard.balance.judging import goals
from tiltyard.balance.judging.findings import Finding, shortfall
from tiltyard.balance.matchups.cache import Measurer
from tiltyard.balance.matchups.loadouts import Loadouts
from tiltyard.balance.matchups.racing import SAME
from tiltyard.balance.tuning.edit_sets import EditSet, EditSpace
from tiltyard.balance.tuning.surrogate import Results, Surrogate
from tiltyard.errors import TiltyardError
from tiltyard.games.game import Game
from tiltyard.process import ClusterError

Part = tuple[int, str]
"""A goal's index, and a part of it that can be judged alone, such as one class."""


class Evaluation(NamedTuple):
    edits: EditSet
    findings: dict[int, list[Finding]]  # by goal
    shortfall: float
    cost: float

    @property
    def rank(self) -> tuple[float, float]:
        return round(self.shortfall, 9), round(self.cost, 9)

    @property
    def standing(self) -> tuple[int, int, float]:
        """How it ranks as a result, where coming nearer to a goal counts for nothing."""
        return len(self.unmet()), len(self.failing()), round(self.cost, 9)

    def unmet(self) -> list[int]:
        return list(dict.fromkeys(goal for goal, _ in self.failing()))

    def failures(self, part: Part) -> list[Finding]:
        return [each for each in self.findings[part[0]] if each.flaw and each.part == part[1]]

    def failing(self) -> list[Part]:
        found = ((goal, each.part) for goal, listed in self.findings.items() for each in listed if each.flaw)
        return list(dict.fromkeys(found))


def better(one: Evaluation, other: Evaluation | None) -> Evaluation:
    return other if other and other.rank < one.rank else one


class Evaluator:
    """`best` has been checked exactly. `unchecked` may be better, but is only estimated."""

    def __init__(self, game: Game, space: EditSpace, exact: Results) -> None:
        self.game, self.space, self.exact, self.surrogate = game, space, exact, Surrogate(exact)
        self.wanted: Sequence[int] = range(len(game.goals))
        self.best: Evaluation | None = None
        self.unchecked: Evaluation | None = None
        self.judge: Measurer = exact
        self.end = 0  # the count of evaluations at which the present work stops
        self.most_duels = math.inf  # likewise, of duels fought
        self._close: set[tuple[int, str]] = set()
        self._tried: set[EditSet] = set()
        self._versions: dict[EditSet, Loadouts] = {}
        self._failures: dict[tuple[EditSet, Part], list[Finding] | None] = {}
        self._evaluations: dict[EditSet, Evaluation | None] = {}

    @property
    def spent(self) -> int:
        return len(self._tried)

    @property
    def has_budget(self) -> bool:
        return self.spent < self.end and self.exact.duels < self.most_duels

    def use_surrogate(self, wanted: bool = True) -> bool:
        """From now on judge by the surrogate, if it is wanted and fits well. Says whether it will."""
        is_estimated = wanted and self.surrogate.refit()
        self.judge, self._failures, self._evaluations = self.surrogate if is_estimated else self.exact, {}, {}
        return is_estimated

    def exactly(self, edits: EditSet) -> Evaluation:
        loadouts = Loadouts(self.space.applied(edits, self.game), self.exact.built)
        result = self._judged(edits, loadouts, self.exact)
        self.best, self.unchecked = better(result, self.best), None
        return result

    def exact_failures(self, edits: EditSet, parts: Sequence[Part]) -> list[Finding]:
        """What is wrong with some parts, judged exactly. The surrogate learns from it."""
        loadouts = Loadouts(self.space.applied(edits, self.game), self.exact.built)
        found = [
            each for part in parts for each in self._findings(self.exact, loadouts, edits, part) if each.flaw
        ]
        self.use_surrogate(self.judge is self.surrogate)
        return found

    def loss(self, edits: EditSet, part: Part) -> float:
        """The shortfall of one part alone, which is enough to turn most edit sets down."""
        found = self.failures(edits, part)
        return math.inf if found is None else shortfall(found)

    def failures(self, edits: EditSet, part: Part) -> list[Finding] | None:
        """Those of one part alone. None if the edits make no valid game."""
        if (edits, part) not in self._failures:
            self._failures[edits, part] = None
            with skipping_invalid():
                findings = goals.judge(self.judge, self._valid(edits), *part)
                self._failures[edits, part] = [each for each in findings if each.flaw]
        return self._failures[edits, part]

    def evaluate(self, edits: EditSet, most: float = math.inf) -> Evaluation | None:
        """None if the edits make no valid game, or as soon as the shortfall is seen to be over `most`."""
        if edits not in self._evaluations:
            self._evaluations[edits] = None
            with skipping_invalid():
                result = self._judged(edits, self._valid(edits), self.judge, most)
                if len(result.findings) < len(self.wanted):
                    return self._evaluations.pop(edits)
                self._evaluations[edits] = result
                if self.best and self.best.shortfall and result.rank < (self.unchecked or self.best).rank:
                    self.unchecked = result
        return self._evaluations[edits]

    def each(
        self, edit_sets: Iterable[EditSet], passing: Part | None = None, most: float = math.inf
    ) -> Iterator[Evaluation]:
        """Evaluate the valid ones, while the budget lasts. With `passing`, only those that pass that part."""
        for edits in edit_sets:
            is_wanted = self.has_budget and not (passing and self.loss(edits, passing))
            if is_wanted and (result := self.evaluate(edits, most)):
                yield result

    def loadouts(self, edits: EditSet) -> Loadouts:
        """Each distinct edit set counts once against the budget."""
        is_new = edits not in self._tried
        self._tried.add(edits)
        self.exact.cache.advance(is_new)
        return Loadouts(self.space.applied(edits, self.game), self.exact.built)

    def version(self, edits: EditSet) -> Loadouts:
        """Like `loadouts`, for the edit sets that are wanted again and again."""
        if edits not in self._versions:
            self._versions[edits] = self.loadouts(edits)
        return self._versions[edits]

    def _valid(self, edits: EditSet) -> Loadouts:
        if self.space.departs(edits):
            raise TiltyardError("an edit must keep the table's character.")
        loadouts = self.loadouts(edits)
        if self.space.is_free and self.space.makes_duplicates(edits, loadouts.game):
            raise TiltyardError("an edit may not make two rows alike.")
        return loadouts

    def _findings(self, judge: Measurer, loadouts: Loadouts, edits: EditSet, part: Part) -> list[Finding]:
        """A close call is no reason to edit a table. But an edited one must be clear of the noise."""
        self.exact.efforts = ()
        found = goals.judge(judge, loadouts, *part)
        undecided = {each.part for each in found if each.too_close} - {
            each.part for each in found if each.flaw
        }
        if undecided and judge is self.exact:  # more runs are wasted on a part that surely fails
            self.exact.efforts = self.exact.cache.efforts[: 1 if edits else None]
            found = goals.judge(judge, loadouts, *part)
        if not edits and judge is self.exact:
            self._close |= {(part[0], each.subject) for each in found if each.too_close}
        is_edited = self.game.goals[part[0]].table in {self.space.cells[at].path[0] for at, _ in edits}
        excused = () if is_edited else self._close
        return [
            replace(each, flaw=each.too_close)
            if each.too_close and (part[0], each.subject) not in excused
            else each
            for each in found
        ]

    def _judged(
        self, edits: EditSet, loadouts: Loadouts, judge: Measurer, most: float = math.inf
    ) -> Evaluation:
        findings, total = {}, 0.0
        for number in self.wanted:
            findings[number] = self._findings(judge, loadouts, edits, (number, ""))
            if (total := total + shortfall(findings[number])) > most + SAME:
                break
        return Evaluation(edits, findings, total, self.space.cost(edits))


@contextmanager
def skipping_invalid() -> Iterator[None]:
    """Pass over edits that the game refuses, that break its rules, or that make a fight too large."""
    try:
        yield
    except ClusterError:
        raise
    except TiltyardError:
        pass
