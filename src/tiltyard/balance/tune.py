"""The fewest, smallest edits that meet a game's goals."""

from contextlib import suppress
from dataclasses import asdict, dataclass

from tiltyard.balance import cells
from tiltyard.balance.answer import Answer
from tiltyard.balance.arena import Arena
from tiltyard.balance.check import Check, with_goals
from tiltyard.balance.diff import Edit, edits_between
from tiltyard.balance.estimates import Records
from tiltyard.balance.roster import Roster
from tiltyard.balance.search import Search, Trial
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


class Tuning(Answer):
    def __init__(self, game: Game, arena: Arena, seed: int, budget: int) -> None:
        aimed = with_goals(game)
        search = Search(aimed, cells.tunable(aimed), Records(arena), seed, budget)
        self.seed, self.budget, self.interrupted = seed, budget, True
        self.conflicts: list[Conflict] = []
        self._arena, self._search, self._original = arena, search, game
        self._first: Trial | None = None
        self._best: Trial | None = None
        arena.total += budget
        with suppress(KeyboardInterrupt):
            self._run()
            self.interrupted = False
        super().__init__(game, arena)
        exact = self._best or search.best
        kept = self._best or search.hope or search.best
        changes = {
            search.cells[at].path: search.cells[at].value(by) for at, by in (kept.plan if kept else ())
        }
        self.game = game.set(changes)
        """The tuned game, to `save`."""
        self.edits: list[Edit] = edits_between(game, self.game)
        self.before = self._check(self._first)
        self.after = self._check(exact if kept is exact else None)
        """None if it was interrupted before these edits were checked."""
        self.passed = bool(self.after and self.after.passed)
        self.evaluations, self._tunable = search.spent, len(search.cells)
        del self._search, self._arena  # they hold every fight that was tried

    def to_json(self) -> Json:
        return self._json(
            **{
                name: getattr(self, name)
                for name in ("passed", "interrupted", "seed", "budget", "evaluations")
            },
            edits=[each.to_json() for each in self.edits],
            before=self.before and self.before.to_json(),
            after=self.after and self.after.to_json(),
            conflicts=[asdict(each) for each in self.conflicts],
        )

    def _run(self) -> None:
        search = self._search
        self._first = search.best = search.exactly(())
        if not self._first.shortfall or not search.cells:
            self._best = self._first
            return
        every = list(self._first.findings)
        is_quick = self._arena.is_small(Roster(self._original).kitted({}))
        slow = self.budget if is_quick else SLOW_EVALUATIONS
        best = self._best = search.run(every, (), search.budget - search.budget // CONFLICT_SHARE, slow)
        unmet = _unmet(best)
        titles = [each.name for each in self._checked(best).goals]
        for done, number in enumerate(unmet):
            allowed = (search.budget - search.spent) // (len(unmet) - done)
            alone = search.run([number], best.plan, allowed, slow) if len(every) > 1 else best
            search.wanted = every
            if alone.shortfall:
                self.conflicts.append(Conflict(titles[number], None))
                continue
            whole = search.exactly(alone.plan)
            if not whole.shortfall:
                self._best, self.conflicts = whole, []
                return
            self.conflicts.append(Conflict(titles[number], [titles[each] for each in _unmet(whole)]))

    def _check(self, trial: Trial | None) -> Check | None:
        return None if trial is None else self._checked(trial)

    def _checked(self, trial: Trial) -> Check:
        game = self._search.changed(trial.plan)
        return Check(game, self._arena, list(trial.findings.values()), not self._original.goals)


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
    return list(dict.fromkeys(number for number, _ in trial.parts()))
