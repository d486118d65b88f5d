"""The fewest, smallest edits that meet a game's goals."""

from contextlib import suppress
from dataclasses import asdict, dataclass

from tiltyard.balance.check import Check, dry_run, with_goals
from tiltyard.balance.diff import Edit, edits_between
from tiltyard.balance.judging import goals
from tiltyard.balance.matchups.answer import Answer
from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.balance.matchups.loadouts import Loadouts
from tiltyard.balance.tuning import cells
from tiltyard.balance.tuning.edit_sets import EditSet, EditSpace
from tiltyard.balance.tuning.evaluator import Evaluation, Evaluator
from tiltyard.balance.tuning.search import Search
from tiltyard.balance.tuning.surrogate import ExactResults
from tiltyard.errors import LimitError
from tiltyard.games.game import Game, GameLike, load
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json

BUDGET = 5_000
MOST_BUDGET = 1_000_000
KEPT_BACK = 5  # one part in so many of the budget is kept from each search, for what may follow it
SLOW_EVALUATIONS = 10  # the most that are spent without estimates, on a game of large fights


@dataclass(frozen=True)
class Conflict:
    goal: str
    """A goal that is not met."""
    with_goals: list[str] | None
    """The goals, now met, that failed once it was met. None if it was not met even as the only aim."""


class Tuner:
    """The work of a tuning. Its attributes hold the best so far, whenever it is interrupted."""

    def __init__(self, game: Game, cache: MatchupCache, seed: int, budget: int) -> None:
        self.game, self.cache, self.budget = with_goals(game), cache, budget
        self.evaluator = Evaluator(self.game, EditSpace(cells.tunable(self.game), seed), ExactResults(cache))
        self.first: Evaluation | None = None
        self.final: Evaluation | None = None
        self.conflicts: list[Conflict] = []
        self._best_meeting: dict[int, Evaluation] = {}  # by goal, the best table that is known to meet it

    def run(self) -> None:
        evaluator = self.evaluator
        dry_run(self.cache, self.game)
        self.cache.total += self.budget
        self.first = evaluator.exactly(())
        if not self.first.shortfall or not evaluator.space.cells:
            return
        self._note(self.first)
        every = list(self.first.findings)
        best = self._attempt(every, (), self.budget - self.budget // KEPT_BACK)
        if best.shortfall and evaluator.space.open(spare=True):
            best = self._attempt(every, best.edits, self._share(2))
        # A goal that is out of reach pulls the search away from the rest, so find those and leave them out.
        untried = [each for each in every if each not in self._best_meeting and len(every) > 1]
        for done, number in enumerate(untried):
            if number not in self._best_meeting:
                best = self._attempt([number], best.edits, self._share(len(untried) - done + 1))
        if set(best.unmet()) & set(self._best_meeting) and (untried or len(self._best_meeting) < len(every)):
            best = self._attempt(sorted(self._best_meeting), best.edits, self._share(1))
        self.conflicts = [self._conflict(number, best) for number in best.unmet()]

    def _share(self, ways: int) -> int:
        left = self.budget - self.evaluator.spent
        return (left - left // KEPT_BACK) // ways

    def _attempt(self, wanted: list[int], start: EditSet, allowed: int) -> Evaluation:
        """Search with these goals in mind, and give the best result so far by all of them."""
        evaluator, search = self.evaluator, Search(self.evaluator)
        slow = self.budget if self.cache.is_small(Loadouts(self.game).equipped({})) else SLOW_EVALUATIONS
        found = search.run(wanted, start, allowed, slow)
        if len(wanted) < len(self.game.goals):
            evaluator.wanted, evaluator.best = range(len(self.game.goals)), None
            found = evaluator.exactly(found.edits)
        if self._note(found).shortfall:
            found = self._note(search.trimmed(found, self._share(1)))
        self.final = min(self.final or found, found, key=lambda each: each.standing)
        return self.final

    def _note(self, result: Evaluation) -> Evaluation:
        for number in result.findings.keys() - result.unmet():
            self._best_meeting[number] = min(
                self._best_meeting.get(number, result), result, key=lambda t: t.standing
            )
        return result

    def _conflict(self, number: int, best: Evaluation) -> Conflict:
        if number not in self._best_meeting:
            return Conflict(self._title(number), None)
        broken = [each for each in self._best_meeting[number].unmet() if each not in best.unmet()]
        return Conflict(self._title(number), [self._title(each) for each in broken])

    def _title(self, number: int) -> str:
        return goals.title(self.game.goals[number], self.game.system.health_name)


class Tuning(Answer):
    def __init__(self, game: Game, cache: MatchupCache, seed: int, budget: int) -> None:
        tuner, self.interrupted = Tuner(game, cache, seed, budget), True
        with suppress(KeyboardInterrupt):
            tuner.run()
            self.interrupted = False
        super().__init__(game, cache)
        evaluator = tuner.evaluator
        kept = tuner.final or evaluator.unchecked or evaluator.best or tuner.first

        def checked(result: Evaluation | None) -> Check | None:
            return (
                Check(tuner.game, cache, list(result.findings.values()), not game.goals) if result else None
            )

        self.game = evaluator.space.applied(kept.edits if kept else (), game)
        """The tuned game, to `save`."""
        self.edits: list[Edit] = edits_between(game, self.game)
        self.before = checked(tuner.first)
        self.after = checked(kept if tuner.final or not evaluator.unchecked else None)
        """None if it was interrupted before these edits were checked."""
        self.passed = bool(self.after and self.after.passed)
        self.conflicts, self.seed, self.budget = tuner.conflicts, seed, budget
        self.evaluations = evaluator.spent
        self._tunable = len(evaluator.space.cells)

    def to_json(self) -> Json:
        plain = ("passed", "interrupted", "seed", "budget", "evaluations")
        return self._json(
            **{name: getattr(self, name) for name in plain},
            edits=[each.to_json() for each in self.edits],
            before=self.before and self.before.to_json(),
            after=self.after and self.after.to_json(),
            conflicts=[asdict(each) for each in self.conflicts],
        )


def tune(
    game: GameLike,
    *,
    seed: int = 0,
    budget: int = BUDGET,
    tactics: str | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
) -> Tuning:
    """Search for few, small edits that meet the goals, trying at most `budget` tables.

    A KeyboardInterrupt, from Ctrl-C or from `progress`, ends the search and keeps the best so far.
    """
    if not 1 <= budget <= MOST_BUDGET:
        raise LimitError(f"the budget must be from 1 to the limit of {MOST_BUDGET:,}, not {budget:,}.")
    game = load(game)
    with reporting_to(progress):
        return Tuning(game, MatchupCache(game, tactics, scheduler), seed, budget)
