"""Trying sets of edits against the goals, within a budget."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tiltyard.balance.judging import goals
from tiltyard.balance.judging.goals import Finding
from tiltyard.balance.matchups.cache import Measurer
from tiltyard.balance.matchups.loadouts import Loadouts
from tiltyard.balance.matchups.workers import ClusterError
from tiltyard.balance.tuning.edit_sets import Plan, Plans
from tiltyard.balance.tuning.surrogate import Estimates, Records
from tiltyard.errors import RuleError, TiltyardError
from tiltyard.games.game import Game

Part = tuple[int, str]
"""A goal's index, and a part of it that can be judged alone, such as one class."""


class Trial(NamedTuple):
    plan: Plan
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
        return [each for each in self.findings[part[0]] if each.flaw and each._part == part[1]]

    def failing(self) -> list[Part]:
        found = ((goal, each._part) for goal, listed in self.findings.items() for each in listed if each.flaw)
        return list(dict.fromkeys(found))


def better(one: Trial, other: Trial | None) -> Trial:
    return other if other and other.rank < one.rank else one


class Trials:
    """`best` has been checked exactly. `hope` may be better, but is only estimated."""

    def __init__(self, game: Game, plans: Plans, records: Records) -> None:
        self.game, self.plans, self.records, self.estimates = game, plans, records, Estimates(records)
        self.wanted: Sequence[int] = range(len(game.goals))
        self.best: Trial | None = None
        self.hope: Trial | None = None
        self.judge: Measurer = records
        self._tried: set[Plan] = set()
        self._losses: dict[tuple[Plan, Part], float] = {}
        self._trials: dict[Plan, Trial | None] = {}

    @property
    def spent(self) -> int:
        return len(self._tried)

    def guide(self, wanted: bool = True) -> bool:
        """From now on judge by estimates, if they are wanted and good enough. Says whether it will."""
        is_guided = wanted and self.estimates.refit()
        self.judge, self._losses, self._trials = self.estimates if is_guided else self.records, {}, {}
        return is_guided

    def exactly(self, plan: Plan) -> Trial:
        loadouts = Loadouts(self.plans.applied(plan, self.game), self.records.built)
        trial = self._judged(plan, loadouts, self.records)
        self.best, self.hope = better(trial, self.best), None
        return trial

    def loss(self, plan: Plan, part: Part) -> float:
        """The shortfall of one part alone, which is enough to turn most plans down."""
        if (plan, part) not in self._losses:
            self._losses[plan, part] = math.inf
            with unless_unsound():
                self._losses[plan, part] = goals.shortfall(goals.judge(self.judge, self._sound(plan), *part))
        return self._losses[plan, part]

    def trial(self, plan: Plan) -> Trial | None:
        """None if the plan makes no sound game."""
        if plan not in self._trials:
            self._trials[plan] = None
            with unless_unsound():
                trial = self._trials[plan] = self._judged(plan, self._sound(plan), self.judge)
                if self.best and self.best.shortfall and trial.rank < (self.hope or self.best).rank:
                    self.hope = trial
        return self._trials[plan]

    def loadouts(self, plan: Plan) -> Loadouts:
        """Each distinct plan counts once against the budget."""
        is_new = plan not in self._tried
        self._tried.add(plan)
        self.records.cache.advance(is_new)
        return Loadouts(self.plans.applied(plan, self.game), self.records.built)

    def _sound(self, plan: Plan) -> Loadouts:
        loadouts = self.loadouts(plan)
        if self.plans.makes_twins(plan, loadouts.game):
            raise TiltyardError("an edit may not make two rows alike.")
        return loadouts

    def _judged(self, plan: Plan, loadouts: Loadouts, judge: Measurer) -> Trial:
        findings = {number: goals.judge(judge, loadouts, number) for number in self.wanted}
        return Trial(
            plan, findings, float(sum(map(goals.shortfall, findings.values()))), self.plans.cost(plan)
        )


@contextmanager
def unless_unsound() -> Iterator[None]:
    """Pass over edits that the game refuses, or that make a fight too large. A fault in the rules is news."""
    try:
        yield
    except (RuleError, ClusterError):
        raise
    except TiltyardError:
        pass
