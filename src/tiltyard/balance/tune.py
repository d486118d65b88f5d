"""The fewest, smallest edits that meet a game's goals."""

from contextlib import suppress
from dataclasses import asdict, dataclass

from tiltyard.balance import cells, goals
from tiltyard.balance.answer import Answer
from tiltyard.balance.arena import Arena
from tiltyard.balance.check import Check, rehearse, with_goals
from tiltyard.balance.diff import Edit, edits_between
from tiltyard.balance.estimates import Records
from tiltyard.balance.plans import Plans
from tiltyard.balance.roster import Roster
from tiltyard.balance.search import Search
from tiltyard.balance.trials import Trial, Trials
from tiltyard.errors import LimitError
from tiltyard.games.game import Game, GameLike, load
from tiltyard.results import Json, Progress

BUDGET = 5_000
MOST_BUDGET = 1_000_000
CONFLICT_SHARE = 5  # one part in so many of the budget is kept, to find out why a goal is not met
SLOW_EVALUATIONS = 10  # the most that are spent without estimates, on a game of large fights


@dataclass(frozen=True)
class Conflict:
    goal: str
    """A goal that is not met."""
    with_goals: list[str] | None
    """The goals that failed once it was met. None if it was not met even when it was the only aim."""


class Tuner:
    """The work of a tuning. Its attributes hold the best so far, whenever it is interrupted."""

    def __init__(self, game: Game, arena: Arena, seed: int, budget: int) -> None:
        self.game, self.arena, self.budget = with_goals(game), arena, budget
        self.trials = Trials(self.game, Plans(cells.tunable(self.game), seed), Records(arena))
        self.first: Trial | None = None
        self.final: Trial | None = None
        self.conflicts: list[Conflict] = []

    def run(self) -> None:
        trials, search = self.trials, Search(self.trials)
        rehearse(self.arena, self.game)
        self.arena.total += self.budget
        self.first = trials.exactly(())
        if not self.first.shortfall or not trials.plans.cells:
            return
        every = list(self.first.findings)
        slow = self.budget if self.arena.is_small(Roster(self.game).kitted({})) else SLOW_EVALUATIONS
        best = self.final = search.run(every, (), self.budget - self.budget // CONFLICT_SHARE, slow)
        unmet = _unmet(best)
        for done, number in enumerate(unmet):
            allowed = (self.budget - trials.spent) // (len(unmet) - done)
            alone = search.run([number], best.plan, allowed, slow) if len(every) > 1 else best
            trials.wanted, trials.best = every, None
            whole = None if alone.shortfall else trials.exactly(alone.plan)
            if whole and not whole.shortfall:
                self.final, self.conflicts = whole, []
                return
            broken = [self._title(each) for each in _unmet(whole)] if whole else None
            self.conflicts.append(Conflict(self._title(number), broken))

    def _title(self, number: int) -> str:
        return goals.title(self.game.goals[number], self.game.system.health_name)


class Tuning(Answer):
    def __init__(self, game: Game, arena: Arena, seed: int, budget: int) -> None:
        tuner, self.interrupted = Tuner(game, arena, seed, budget), True
        with suppress(KeyboardInterrupt):
            tuner.run()
            self.interrupted = False
        super().__init__(game, arena)
        trials = tuner.trials
        kept = tuner.final or trials.hope or trials.best or tuner.first

        def checked(trial: Trial | None) -> Check | None:
            return Check(tuner.game, arena, list(trial.findings.values()), not game.goals) if trial else None

        self.game = trials.plans.applied(kept.plan if kept else (), game)
        """The tuned game, to `save`."""
        self.edits: list[Edit] = edits_between(game, self.game)
        self.before = checked(tuner.first)
        self.after = checked(kept if tuner.final or not trials.hope else None)
        """None if it was interrupted before these edits were checked."""
        self.passed = bool(self.after and self.after.passed)
        self.conflicts, self.seed, self.budget, self.evaluations = tuner.conflicts, seed, budget, trials.spent
        self._tunable = len(trials.plans.cells)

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
    return Tuning(game, Arena(game, tactics, progress, scheduler), seed, budget)


def _unmet(trial: Trial) -> list[int]:
    return list(dict.fromkeys(number for number, _ in trial.failing()))
