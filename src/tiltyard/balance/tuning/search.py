"""The search for few, small edits that meet some goals.

It repairs one failing part at a time, such as one class of weapons, on the surrogate where that fits well.
Its result is then checked exactly, and the surrogate is fitted again with those figures for the next round.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, cycle, islice

from tiltyard.balance.judging import goals
from tiltyard.balance.judging.score_matrix import Group, drawbacks, groups, in_each_gear, score_matrices
from tiltyard.balance.matchups.measures import SCORE
from tiltyard.balance.tuning.branch_and_bound import BranchAndBound, Version
from tiltyard.balance.tuning.cells import Path
from tiltyard.balance.tuning.edit_sets import EditSet
from tiltyard.balance.tuning.evaluator import Evaluation, Evaluator, Part, better, skipping_invalid
from tiltyard.games.game import TABLES

COST_WEIGHT = 0.004  # of an edit's cost, in shortfall, while a part still fails
TEMPERATURE = 0.005  # how much worse a step may be and still be taken, typically
NEARLY = goals.FAILING + 0.005  # an estimated shortfall that may yet be none
MOST_ROUNDS = 8
MOST_VERSIONS = 100  # of one row
MOST_COMBINATIONS = 40
MOST_FRESH_STARTS = 3  # in a row that find nothing better


class Search:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.space = evaluator, evaluator.space
        self.end = 0  # the count of evaluations at which the present work stops

    def run(self, wanted: Sequence[int], start: EditSet, allowed: int, exact_allowed: int) -> Evaluation:
        """The best that `allowed` evaluations find. Once estimates fail, `exact_allowed` more at most."""
        evaluator, end = self.evaluator, self.evaluator.spent + allowed
        evaluator.wanted, evaluator.best = wanted, None
        best = now = evaluator.exactly(start)
        is_estimated, checked = True, {start}
        for _ in range(MOST_ROUNDS):
            if not best.shortfall or evaluator.spent >= end:
                break
            is_estimated = evaluator.use_surrogate(is_estimated)
            edits = self._repair_all(now, end).edits
            if edits not in checked:
                checked.add(edits)
                best = better(best, now := evaluator.exactly(edits))
            elif is_estimated:
                is_estimated, now, end = False, best, min(end, evaluator.spent + exact_allowed)
            else:
                break
        self.end = end
        return best if best.shortfall else self._pruned_exactly(best)

    def trimmed(self, best: Evaluation, allowed: int) -> Evaluation:
        """Without the edits that meet no part of any goal."""
        self.end = self.evaluator.spent + allowed
        self.evaluator.use_surrogate()
        while True:
            rows = [self.space.cells[at].row for at, _ in best.edits]
            tables = (self.space.without(best.edits, [r for r in rows if r[0] == each]) for each in TABLES)
            smaller = self._evaluated(chain(tables, self.space.smaller(best.edits)))
            guesses = filter(None, chain([self.evaluator.evaluate(())], smaller))
            checked = (self.evaluator.exactly(g.edits) for g in guesses if g.standing < best.standing)
            if not (found := next((each for each in checked if each.standing < best.standing), None)):
                return best
            best = found

    def _evaluated(self, edit_sets: Iterable[EditSet], passing: Part | None = None) -> Iterator[Evaluation]:
        """The valid ones, while the budget lasts. With `passing`, only those that pass that part."""
        for edits in edit_sets:
            is_wanted = self._has_budget and not (passing and self.evaluator.loss(edits, passing))
            if is_wanted and (result := self.evaluator.evaluate(edits)):
                yield result

    @property
    def _has_budget(self) -> bool:
        return self.evaluator.spent < self.end

    def _repair_all(self, start: Evaluation, end: int) -> Evaluation:
        now = self.evaluator.evaluate(start.edits) or start
        parts = now.failing()
        for done, part in enumerate(parts):
            # Some of the budget is kept back, for whatever the exact check turns up.
            self.end = self.evaluator.spent + 1 + (end - self.evaluator.spent - 1) // (len(parts) - done + 1)
            self.end = min(self.end, end)
            if now.failures(part):
                now = self._repair(now, part)
        self.end = end
        return self._pruned(now)

    def _repair(self, start: Evaluation, part: Part) -> Evaluation:
        """Try drawbacks, then single edits, then branch and bound if the part is a class, then annealing."""
        best, failing = start, set(start.failing())
        for way in self._drawbacks, self._single_edits, self._combinations:
            for result in way(start, part):
                best = better(best, result)
                if best is result and not result.failures(part) and set(result.failing()) < failing:
                    return best
        fresh_starts = 0
        while self.space.rows and self._has_budget and fresh_starts < MOST_FRESH_STARTS:
            found = self._anneal(start if fresh_starts else best, part, self._blamed(start, part))
            fresh_starts = 0 if found.rank < best.rank else fresh_starts + 1
            best = better(best, found)
        return best

    def _drawbacks(self, start: Evaluation, part: Part) -> Iterator[Evaluation]:
        """Where rows are only dominated or alike, make the better ones pay, and leave the figures be."""
        failures, space = start.failures(part), self.space
        if any(each.flaw not in ("duplicate", "dominated") for each in failures):
            return
        rows = [row for each in failures for row in each.blamed]
        fields = dict.fromkeys(field for row in dict.fromkeys(rows) for field in space.drawbacks(row))
        found = space.one_more_drawback(start.edits, _in_all(rows, failures))
        for field in fields:
            ladder = self._ladder(start, part, field)
            found += [ladder, space.with_drawback(ladder, rows, field, -1)]  # a step less may do
        yield from self._evaluated(sorted(dict.fromkeys(found), key=space.cost), part)

    def _ladder(self, start: Evaluation, part: Part, field: str) -> EditSet:
        """Worsen one drawback of each row that dominates another, a step at a time, until none does."""
        now = start
        while self._has_budget:
            dominated = (each for each in now.failures(part) if each.flaw == "dominated")
            edits = self.space.with_drawback(now.edits, [r for f in dominated for r in f.blamed[1:]], field)
            if edits == now.edits or not (result := self.evaluator.evaluate(edits)):
                break
            now = result
        return now.edits

    def _single_edits(self, start: Evaluation, part: Part) -> Iterator[Evaluation]:
        rows = _in_all(self._blamed(start, part), start.failures(part))
        return self._evaluated(self.space.one_more(start.edits, rows), part)

    def _combinations(self, start: Evaluation, part: Part) -> Iterator[Evaluation]:
        game, goal = self.evaluator.game, self.evaluator.game.goals[part[0]]
        if not goal.forbid or ("obvious_choice" in goal.forbid and "trap" not in goal.forbid):
            return
        group = next(each for each in groups(game, str(goal.table), goal.against) if each.title == part[1])
        rows: list[Path] = [(group.table, name) for name in group.rows]
        rest = self.space.without(start.edits, rows)
        found = self._versions(rest, part, group)
        if len({each.row for each in found.values()}) < len(rows):
            return
        judged = [at for at, name in enumerate(group.rows) if name in goals.chosen(game, goal, goal.rows)]
        chooser = BranchAndBound(list(found.values()), goal.forbid, judged, game.balance.threshold)
        by_pick = [edits for _, edits in found]
        for _ in range(MOST_COMBINATIONS):
            if not self._has_budget or not (picks := chooser.cheapest()):
                return
            blamed: Sequence[Path] = ()
            for result in self._evaluated([tuple(sorted(chain(rest, *(by_pick[at] for at in picks))))]):
                yield result
                broken = [each for each in result.failing() if each == part or each not in start.failing()]
                blamed = result.failures(broken[0])[0].blamed if broken else ()
            # Learn from the first thing that went wrong, or else just try something different.
            culprits = [picks[rows.index(row)] for row in dict.fromkeys(blamed) if row in rows]
            chooser.rule_out(*(culprits or self.space.random.sample(picks, len(picks)))[:2])

    def _versions(self, rest: EditSet, part: Part, group: Group) -> dict[tuple[int, EditSet], Version]:
        """Each row's cheapest versions, tried against the class's median row as the designer left it."""
        evaluator, goal = self.evaluator, self.evaluator.game.goals[part[0]]
        most = min(MOST_VERSIONS, (self.end - evaluator.spent - MOST_COMBINATIONS) // len(group.rows))
        found: dict[tuple[int, EditSet], Version] = {}
        if most < 2:
            return found
        loadouts = goals.under_options(evaluator.loadouts(rest), goal)
        order = score_matrices(evaluator.judge, loadouts, [group])[0].mean.mean(axis=1).argsort(kind="stable")
        yardstick = in_each_gear(loadouts, group, group.rows[order[len(order) // 2]])
        for at, name in enumerate(group.rows):
            made = {}
            for edits in self.space.versions((group.table, name), most):
                with skipping_invalid():
                    made[edits] = goals.under_options(evaluator.loadouts(tuple(sorted(rest + edits))), goal)
            with skipping_invalid():
                fighters = [one for each in made.values() for one in in_each_gear(each, group, name)]
                scores = iter(evaluator.judge.measure(SCORE, list(zip(fighters, cycle(yardstick)))))
                for edits, each in made.items():
                    own, costs = list(islice(scores, len(yardstick))), drawbacks(each.game, group.table, name)
                    found[at, edits] = Version(at, self.space.cost(edits), own, costs)
        return found

    def _anneal(self, start: Evaluation, part: Part, rows: list[Path]) -> Evaluation:
        """Simulated annealing. Once the part passes, keep only what is also cheaper."""
        space, best, now, idle = self.space, start, start, 0
        while self._has_budget and idle < 30 + 8 * sum(len(space.rows[row]) for row in set(rows)):
            idle += 1
            failures, blamed = now.failures(part), self._blamed(now, part)
            rows = list(dict.fromkeys([*rows, *blamed]))
            edits = space.varied(now.edits, blamed if failures and space.random.random() < 0.75 else rows)
            if space.random.random() < (0.1 if failures else 0.4):
                edits = space.varied(edits, rows if space.random.random() < 0.7 else [])
            saving = COST_WEIGHT * (now.cost - space.cost(edits))
            room = saving + space.random.expovariate(1 / TEMPERATURE) if failures else 0
            most = goals.shortfall(failures) + room
            if (failures or saving >= 0) and self.evaluator.loss(edits, part) <= most:
                result = self.evaluator.evaluate(edits)
                now = result if result and result.shortfall <= now.shortfall + room else now
            if now.rank < best.rank:
                best, idle = now, 0
        return best

    def _blamed(self, result: Evaluation, part: Part) -> list[Path]:
        """Each row, once for each failure that it has a hand in. If none of those may change, every row."""
        failures, rows = result.failures(part), self.space.rows
        found: list[Path] = [row for each in failures for row in each.blamed if row in rows]
        # An option or a fighter that the designer has opened to tuning may bear on anything.
        found += [row for row in rows if row[0] not in ("weapons", "armor")] if found else list(rows)
        return found if failures else []

    def _pruned(self, now: Evaluation) -> Evaluation:
        betters = (each for each in self._evaluated(self.space.smaller(now.edits)) if each.rank < now.rank)
        return next(map(self._pruned, betters), now)

    def _pruned_exactly(self, best: Evaluation) -> Evaluation:
        self.evaluator.use_surrogate()
        for guess in self._evaluated(self.space.smaller(best.edits)):
            if guess.shortfall <= NEARLY and not (result := self.evaluator.exactly(guess.edits)).shortfall:
                return self._pruned_exactly(result)
        return best


def _in_all(rows: Iterable[Path], failures: Sequence[goals.Finding]) -> list[Path]:
    """The rows that are blamed for every failure. Only those can repair them all with one edit."""
    return [row for row in rows if all(row in (each.blamed or [row]) for each in failures)]
