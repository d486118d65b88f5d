"""The course of one tuning: meet the goals; then find other tables that do, or else the goals that conflict.

A **conflict** is a smallest set of goals that no table tried meets together (a minimal unsatisfiable subset).
Sets are searched for in order of size.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from tiltyard.balance.judging import comparisons
from tiltyard.balance.judging.goals import under_options, with_goals
from tiltyard.balance.judging.score_matrix import Group, score_matrices
from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.balance.matchups.loadouts import Loadouts
from tiltyard.balance.tuning import cells
from tiltyard.balance.tuning.cells import Path, Shift
from tiltyard.balance.tuning.class_search import ClassSearch
from tiltyard.balance.tuning.edit_sets import EditSet, EditSpace
from tiltyard.balance.tuning.evaluator import Evaluation, Evaluator, better
from tiltyard.balance.tuning.search import Search
from tiltyard.balance.tuning.surrogate import FullMeasurer
from tiltyard.games.game import Game
from tiltyard.games.goals import Goal

KEPT_BACK = 5  # one part in so many of the budget is kept from each search, for what may follow it
FREE_PART = 4  # likewise, for a search that may depart from the tables' character
SLOW_EVALUATIONS = 10  # the most that are spent without estimates, on a game of large fights
# A search stops at so many times the duels that checking the goals takes, and so many more.
TIMES_THE_DUELS, MORE_DUELS, MORE_SMALL_DUELS = 4, 200, 3_000
LEAST_SEARCH = 30  # evaluations, for a search that fails to say anything about a conflict
MOST_CONFLICTING = 5  # goals, in the sets that are searched for a conflict

Goals = frozenset[int]


class Tuner:
    """Its attributes hold the best so far, whenever it is interrupted."""

    def __init__(
        self,
        game: Game,
        cache: MatchupCache,
        seed: int,
        budget: int,
        refused: Sequence[str],
        *,
        free: bool = False,
    ) -> None:
        """A `free` tuner need not keep the tables' character, and looks for one table only."""
        self.game, self.cache, self.budget = with_goals(game), cache, budget
        self.space = EditSpace(self.game, cells.tunable(self.game, refused), seed, free=free)
        self.evaluator = Evaluator(self.game, self.space, FullMeasurer(cache))
        self.first: Evaluation | None = None
        self.final: Evaluation | None = None  # meets the most goals, and has no edit that meets none
        self.nearest: Evaluation | None = None  # falls short by the least
        self.alternatives: list[Evaluation] = []  # meet every goal too
        self.conflicts: dict[int, Goals] = {}  # by unmet goal, the smallest set with it that no table meets
        self._every = frozenset(range(len(self.game.goals)))
        self._meeting: dict[Goals, Evaluation] = {}  # a table for each set of goals that one is known to meet
        self._unmet: list[Goals] = []  # the sets that were searched for in vain

    def run(self, start: Mapping[Path, Shift] | None = None) -> None:
        """Search, from the game as it is or from the edits that another tuner has found."""
        self.first = self.evaluator.in_full(())
        if not self.first.shortfall or not self.space.allowed:
            return
        self._note(self.first)
        more = (MORE_SMALL_DUELS if self._has_small_fights() else MORE_DUELS) / (1 + self.space.is_free)
        self.evaluator.most_duels = TIMES_THE_DUELS * self.evaluator.full.duels + more
        best = self._attempt(self._every, self.space.from_paths(start or {}), self._share(1))
        if best.shortfall and self.space.open(spare=True):
            self._attempt(self._every, best.edits, self._share(2))

    def follow_up(self) -> None:
        """After `run`: find the goals that conflict, or else other tables that meet them all."""
        if not (best := self.final):
            return
        if best.shortfall:
            best = self._explain(best)
        if not best.shortfall and not self.evaluator.full.doubt:
            self._find_alternatives(best)

    def _share(self, ways: int) -> int:
        """The evaluations that the next search may use, if what is left is shared among `ways` searches."""
        left = self.budget - self.evaluator.spent - (0 if self.space.is_free else self.budget // FREE_PART)
        left = max(left, 0) * (self.evaluator.full.duels < self.evaluator.most_duels)
        return (left - left // KEPT_BACK) // ways

    def _has_small_fights(self) -> bool:
        return self.cache.is_small(Loadouts(self.game).equipped({}))

    def _attempt(self, wanted: Goals, start: EditSet, allowed: int) -> Evaluation:
        """Search with these goals in mind, and give the best result so far by all of them."""
        evaluator, search = self.evaluator, Search(self.evaluator)
        # A few runs are an honest guide, so nothing is gained by searching again with many.
        full_allowed = (
            0 if evaluator.full.doubt else self.budget if self._has_small_fights() else SLOW_EVALUATIONS
        )
        found = search.run(sorted(wanted), start, allowed, full_allowed)
        if found.shortfall:
            self._unmet.append(wanted)
        if wanted != self._every:
            evaluator.wanted, evaluator.best = sorted(self._every), None
            found = evaluator.in_full(found.edits)
        mended = min(search.mended, key=lambda each: each.standing, default=found)
        if self._note(found).shortfall and wanted == self._every and mended.standing[:2] < found.standing[:2]:
            found = min(found, self._note(evaluator.in_full(mended.edits)), key=lambda each: each.standing)
        if found.shortfall and found.edits:
            allowed = min(max(self._share(1), LEAST_SEARCH), self.budget - evaluator.spent)
            found = self._note(search.trimmed(found, allowed))
        self.final = min(self.final or found, found, key=lambda each: each.standing)
        return self.final

    def _note(self, result: Evaluation) -> Evaluation:
        """Record which goals a result meets, and whether it is the nearest so far. Gives it back."""
        self._meeting.setdefault(self._every - set(result.unmet()), result)
        self.nearest = better(result, self.nearest)
        return result

    def _can_meet(self, wanted: Collection[int]) -> bool:
        return any(met.issuperset(wanted) for met in self._meeting)

    def _explain(self, best: Evaluation) -> Evaluation:
        """Fill in `conflicts`, and give the best result, which these further searches may improve."""
        # A goal that is out of reach pulls the search away from the rest, so find those and leave them out.
        untried = [
            each for each in sorted(self._every) if not self._can_meet([each]) and len(self._every) > 1
        ]
        for done, number in enumerate(untried):
            if not self._can_meet([number]):
                best = self._attempt(frozenset([number]), best.edits, self._share(len(untried) - done + 1))
        reachable = frozenset(each for each in self._every if self._can_meet([each]))
        if not self._can_meet(reachable) and (untried or reachable != self._every):
            best = self._attempt(reachable, best.edits, self._share(2))
        while (wanted := self._suspects(best, reachable)) and self._share(2) >= LEAST_SEARCH:
            start = self._meeting[max(self._meeting, key=lambda met: len(met & wanted))]
            best = self._attempt(wanted, start.edits, self._share(2))
        for number in best.unmet():
            unmet = (each for each in self._unmet if number in each and not self._can_meet(each))
            self.conflicts[number] = min(unmet, key=len) if number in reachable else frozenset([number])
        return best

    def _suspects(self, best: Evaluation, reachable: Goals) -> Goals | None:
        """The next set of goals to search for: the smallest, with an unmet goal, that no known table meets.

        Once the search for that set fails too it is a smallest conflict, since every smaller set has a table.
        """
        for number in reachable.intersection(best.unmet()):
            others = sorted(reachable - {number})
            sets = (
                frozenset([number, *each])
                for size in range(MOST_CONFLICTING)
                for each in combinations(others, size)
            )
            smallest = next((each for each in sets if not self._can_meet(each)), None)
            if smallest and smallest not in self._unmet:
                return smallest
        return None

    def _find_alternatives(self, best: Evaluation) -> None:
        """Rework each class for the simplest table, and then for the most even."""
        if not self.evaluator.use_surrogate() and not self._has_small_fights():
            return
        self.space.seeks_simplest = True
        self.alternatives.append(self._reworked(best, 2, ClassSearch.simplest))
        self.space.seeks_simplest = False
        start = min(best, *self.alternatives, key=lambda each: self.lopsidedness(each) or 0)
        self.alternatives.append(self._reworked(start, 1, ClassSearch.most_even))

    def _reworked(
        self, now: Evaluation, ways: int, rework: Callable[[ClassSearch], Evaluation | None]
    ) -> Evaluation:
        """Rework each class in turn, keeping each change with which the goals are still met in full."""
        evaluator = self.evaluator
        evaluator.end = evaluator.spent + (self.budget - evaluator.spent) // ways
        for title in self._classes():
            evaluator.use_surrogate()
            search = ClassSearch(evaluator, now, title)
            found = rework(search) if search.can_be_reworked else None
            if found and not (found := evaluator.in_full(found.edits)).shortfall:
                now = found
        return now

    def _classes(self) -> dict[str, tuple[Goal, Group]]:
        """By title, the classes whose rows a goal sets each against each, with the first such goal."""
        found: dict[str, tuple[Goal, Group]] = {}
        for goal in self.game.goals:
            is_each_against_each = goal.compares_rows and not goal.no_worse_than
            for group in comparisons.groups_of(self.game, goal) if is_each_against_each else ():
                found.setdefault(group.title, (goal, group))
        return found

    def lopsidedness(self, result: Evaluation) -> float | None:
        """The score in the most lopsided matchup of a class, averaged over those classes that have one."""
        loadouts, scores = Loadouts(self.space.applied(result.edits, self.game), self.cache.built), []
        for goal, group in self._classes().values():
            (matrix,) = score_matrices(self.evaluator.full, under_options(loadouts, goal), [group])
            scores += [float(matrix.mean.max())] * (len(group.rows) > 1)
        return round(fmean(scores), 9) if scores else None
