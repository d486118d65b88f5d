"""Judging edit sets against the goals, in full or by the surrogate, and counting them against the budget."""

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
from tiltyard.balance.tuning.surrogate import FullMeasurer, Surrogate
from tiltyard.errors import TiltyardError
from tiltyard.games.game import Game
from tiltyard.process import ClusterError

Part = tuple[int, str]
"""A goal's index, and a part of it that can be judged alone, such as one class."""


class Evaluation(NamedTuple):
    """An edit set with what its goals found."""

    edits: EditSet
    findings: dict[int, list[Finding]]  # by goal
    shortfall: float
    cost: float

    @property
    def rank(self) -> tuple[float, float]:
        """The order for searching, with the best least: by shortfall, and then by cost."""
        return round(self.shortfall, 9), round(self.cost, 9)

    @property
    def standing(self) -> tuple[int, int, float]:
        """The order for offering, in which a near miss earns nothing: by unmet goals, parts and cost."""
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
    """Judges by its `measurer`, which is either the `full` one or the `surrogate`.

    `best` has been checked in full. `unchecked` may be better, but is only estimated.
    """

    def __init__(self, game: Game, space: EditSpace, full: FullMeasurer) -> None:
        self.game, self.space, self.full, self.surrogate = game, space, full, Surrogate(full)
        self.wanted: Sequence[int] = range(len(game.goals))
        self.best: Evaluation | None = None
        self.unchecked: Evaluation | None = None
        self.measurer: Measurer = full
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
        return self.spent < self.end and self.full.duels < self.most_duels

    def use_surrogate(self, wanted: bool = True) -> bool:
        """From now on judge by the surrogate, if it is wanted and fits well. Says whether it will."""
        is_estimated = wanted and self.surrogate.refit()
        self.measurer = self.surrogate if is_estimated else self.full
        self._failures = {}
        self._evaluations = {}
        return is_estimated

    def in_full(self, edits: EditSet) -> Evaluation:
        """Judge a valid edit set in full, and keep it if it is the `best`."""
        loadouts = Loadouts(self.space.applied(edits, self.game), self.full.built)
        result = self._judged(edits, loadouts, self.full)
        self.best, self.unchecked = better(result, self.best), None
        return result

    def failures_in_full(self, edits: EditSet, parts: Sequence[Part]) -> list[Finding]:
        """What is wrong with some parts, judged in full. The surrogate learns from it."""
        loadouts = Loadouts(self.space.applied(edits, self.game), self.full.built)
        found = [
            each for part in parts for each in self._findings(self.full, loadouts, edits, part) if each.flaw
        ]
        self.use_surrogate(self.measurer is self.surrogate)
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
                findings = goals.judge(self.measurer, self._valid(edits), *part)
                self._failures[edits, part] = [each for each in findings if each.flaw]
        return self._failures[edits, part]

    def evaluate(self, edits: EditSet, most: float = math.inf) -> Evaluation | None:
        """None if the edits make no valid game, or as soon as the shortfall is seen to be over `most`."""
        if edits not in self._evaluations:
            self._evaluations[edits] = None
            with skipping_invalid():
                result = self._judged(edits, self._valid(edits), self.measurer, most)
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
        """The game with some edits. Each distinct edit set counts once against the budget."""
        is_new = edits not in self._tried
        self._tried.add(edits)
        self.full.cache.advance(is_new)
        return Loadouts(self.space.applied(edits, self.game), self.full.built)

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

    def _findings(self, measurer: Measurer, loadouts: Loadouts, edits: EditSet, part: Part) -> list[Finding]:
        """The findings of one part, in which a close call counts as a failure.

        That keeps an edited table clear of the noise. A close call that the unedited game had is excused
        until its table is edited, since it is no reason to edit.
        """
        self.full.efforts = ()
        found = goals.judge(measurer, loadouts, *part)
        undecided = {each.part for each in found if each.too_close} - {
            each.part for each in found if each.flaw
        }
        if undecided and measurer is self.full:  # more runs are wasted on a part that surely fails
            self.full.efforts = self.full.cache.efforts[: 1 if edits else None]
            found = goals.judge(measurer, loadouts, *part)
        if not edits and measurer is self.full:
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
        self, edits: EditSet, loadouts: Loadouts, measurer: Measurer, most: float = math.inf
    ) -> Evaluation:
        findings, total = {}, 0.0
        for number in self.wanted:
            findings[number] = self._findings(measurer, loadouts, edits, (number, ""))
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
