"""The search for few, small edits that meet some goals.

It mends one failing part at a time, such as one class of weapons, on estimates where those are good enough.
Whatever it settles on is then checked exactly, and what that shows sharpens the estimates for the next round.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tiltyard.balance import goals
from tiltyard.balance.arena import Measurer
from tiltyard.balance.cells import Cell, Path, Shift
from tiltyard.balance.estimates import Estimates, Records
from tiltyard.balance.goals import Finding
from tiltyard.balance.roster import Roster, figures
from tiltyard.errors import RuleError, TiltyardError
from tiltyard.games.game import Game

Plan = tuple[tuple[int, Shift], ...]
"""The cells that are edited, by number and in order, each with its shift."""

Part = tuple[int, str]  # a goal's index, and which part of it

PRICE = 0.004  # of an edit's cost, in shortfall, while the goals are still unmet
WARMTH = 0.005  # how much worse a step may be and still be taken, typically
MOST_ROUNDS = 8
MOST_FRESH_STARTS = 4  # in a row that find nothing better
NEARLY = goals.FAILING + 0.005  # an estimated shortfall that may yet be none


class Trial(NamedTuple):
    plan: Plan
    findings: dict[int, list[Finding]]  # by goal
    shortfall: float
    cost: float

    @property
    def rank(self) -> tuple[float, float]:
        return round(self.shortfall, 9), round(self.cost, 9)

    def failures(self, part: Part) -> list[Finding]:
        return [each for each in self.findings[part[0]] if each.flaw and each._part == part[1]]

    def parts(self) -> list[Part]:
        found = ((goal, each._part) for goal, listed in self.findings.items() for each in listed if each.flaw)
        return list(dict.fromkeys(found))


class Search:
    """`best` has been checked exactly. `hope` may be better, but is only estimated."""

    def __init__(self, game: Game, cells: Sequence[Cell], records: Records, seed: int, budget: int) -> None:
        self.game, self.cells, self.records = game, cells, records
        self.random, self.budget, self.spent = random.Random(seed), budget, 0
        self.estimates = Estimates(records)
        self.wanted: Sequence[int] = range(len(game.goals))
        self.best: Trial | None = None
        self.hope: Trial | None = None
        self._rows: dict[Path, list[int]] = {}
        for number, cell in enumerate(cells):
            self._rows.setdefault(cell.row, []).append(number)
        self._judge: Measurer = records
        self._last: Plan = ()
        self._losses: dict[tuple[Plan, Part], float] = {}
        self._trials: dict[Plan, Trial | None] = {}

    def changed(self, plan: Plan) -> Game:
        return self.game.set({self.cells[at].path: self.cells[at].value(shift) for at, shift in plan})

    def run(self, wanted: Sequence[int], start: Plan, allowed: int, exact_allowed: int) -> Trial:
        """The best that `allowed` evaluations find. Once estimates fail, `exact_allowed` more at most."""
        self.wanted, end = wanted, min(self.budget, self.spent + allowed)
        now = self.best = self.exactly(start)
        is_guided, checked = True, {start}
        for _ in range(MOST_ROUNDS):
            if not self.best.shortfall or self.spent >= end:
                break
            is_guided = is_guided and self.estimates.refit()
            self._use(self.estimates if is_guided else self.records)
            found = self._mend_all(now, end)
            if found.plan not in checked:
                checked.add(found.plan)
                now = self.exactly(found.plan)
                self.best, self.hope = min(self.best, now, key=lambda each: each.rank), None
            elif is_guided:
                is_guided, now, end = False, self.best, min(end, self.spent + exact_allowed)
            else:
                break
        self.hope = None
        return self._pruned_exactly() if not self.best.shortfall else self.best

    def exactly(self, plan: Plan) -> Trial:
        return self._judged(plan, Roster(self.changed(plan), self.records.built), self.records)

    def _use(self, judge: Measurer) -> None:
        self._judge, self._losses, self._trials = judge, {}, {}

    def _mend_all(self, start: Trial, end: int) -> Trial:
        now = self._trial(start.plan) or start
        parts = now.parts()
        for done, part in enumerate(parts):
            if now.failures(part):
                # Some of the budget is kept back, for whatever the exact check turns up.
                now = self._mend(now, part, self.spent + (end - self.spent) // (len(parts) - done + 1) + 1)
        return self._pruned(now, end)

    def _mend(self, start: Trial, part: Part, end: int) -> Trial:
        blamed = self._blamed(start, part)
        best = start
        for plan in self._single_edits(start.plan, blamed):
            if self.spent >= end:
                break
            if (loss := self._loss(plan, part)) < goals.shortfall(best.failures(part)):
                best = min(best, self._trial(plan) or best, key=lambda each: each.rank)
                if loss == 0 and best.plan == plan:
                    return best
        fresh_starts = 0
        while self.spent < end and fresh_starts < MOST_FRESH_STARTS:
            found = self._wander(start, part, end)
            fresh_starts = 0 if found.rank < best.rank else fresh_starts + 1
            best = min(best, found, key=lambda each: each.rank)
        return best

    def _wander(self, start: Trial, part: Part, end: int) -> Trial:
        """Edit rows at random, keeping what helps. Once the part passes, keep only what is also cheaper."""
        best = now = start
        rows, idle = list(dict.fromkeys(self._blamed(start, part))), 0
        while self.spent < end and idle < 30 + 8 * sum(
            len(self._rows[row]) for row in rows if row in self._rows
        ):
            idle += 1
            failures, blamed = now.failures(part), self._blamed(now, part)
            rows = list(dict.fromkeys([*rows, *blamed]))
            plan = self._varied(now.plan, blamed if failures and self.random.random() < 0.75 else rows)
            if self.random.random() < (0.1 if failures else 0.4):
                plan = self._varied(plan, rows if self.random.random() < 0.7 else [])
            slack = self.random.expovariate(1 / WARMTH) if failures else 0
            room = slack + PRICE * (now.cost - self._cost(plan))
            if plan == now.plan or (not failures and room < 0):
                continue
            if self._loss(plan, part) > (goals.shortfall(failures) + room if failures else 0):
                continue
            trial = self._trial(plan)
            if trial and trial.shortfall <= now.shortfall + (room if failures else 0) + 1e-12:
                now = trial
                if now.rank < best.rank:
                    best, idle = now, 0
        return best

    def _blamed(self, trial: Trial, part: Part) -> list[Path]:
        """A row is listed once for each failure that it has a hand in."""
        found: list[Path] = [row for each in trial.failures(part) for row in each._rows if row in self._rows]
        return found or (list(self._rows) if trial.failures(part) else [])

    def _single_edits(self, plan: Plan, rows: list[Path]) -> list[Plan]:
        """The cheapest first."""
        found = []
        for at in [at for row in dict.fromkeys(rows) for at in self._rows[row]]:
            cell = self.cells[at]
            for dial in range(len(cell.still)):
                for by in (-1, 1, -2, 2):
                    if shift := cell.step(dict(plan).get(at, cell.still), dial, by):
                        found.append(_plan({**dict(plan), at: shift}))
        return sorted(dict.fromkeys(found), key=self._cost)

    def _varied(self, plan: Plan, rows: list[Path]) -> Plan:
        """One row changed in a few cells, since a gain in one usually needs a loss in another."""
        choose, shifts = self.random.choice, dict(plan)
        numbers = self._rows[choose(rows or list(self._rows))]
        turns = choose((1, 1, 2, 2, 2, 3))
        if self.random.random() < 0.35 and any(at in shifts for at in numbers):
            shifts, turns = (
                {at: shift for at, shift in shifts.items() if at not in numbers},
                choose((0, 1, 2, 2)),
            )
        for _ in range(turns):
            cell = self.cells[at := choose(numbers)]
            now, dial = shifts.get(at, cell.still), choose((0, *range(len(cell.still))))
            by = choose((-1, 1)) * choose(
                (1, 1, 1, self.random.randint(1, 1 + int(cell.most - cell.least) // 4))
            )
            shifts[at] = cell.step(now, dial, by) or cell.step(now, dial, -by) or now
        return _plan(shifts)

    def _smaller(self, plan: Plan) -> Iterator[Plan]:
        """Each edit left out, then each made one step smaller."""
        yield from (tuple(each for each in plan if each != edit) for edit in plan)
        for at, shift in plan:
            for dial, turned in enumerate(shift):
                if turned and (less := self.cells[at].step(shift, dial, -1 if turned > 0 else 1)):
                    yield _plan({**dict(plan), at: less})

    def _pruned(self, now: Trial, end: int) -> Trial:
        for plan in self._smaller(now.plan):
            if self.spent < end and (trial := self._trial(plan)) and trial.rank < now.rank:
                return self._pruned(trial, end)
        return now

    def _pruned_exactly(self) -> Trial:
        assert self.best
        self._use(self.estimates if self.estimates.refit() else self.records)
        for plan in self._smaller(self.best.plan):
            guess = self._trial(plan) if self.spent < self.budget else None
            if guess and guess.shortfall <= NEARLY and not (trial := self.exactly(plan)).shortfall:
                self.best = trial
                return self._pruned_exactly()
        return self.best

    def _cost(self, plan: Plan) -> float:
        return sum(self.cells[at].cost(shift) for at, shift in plan)

    def _loss(self, plan: Plan, part: Part) -> float:
        """The shortfall of one part alone, which is enough to turn most plans down."""
        if (plan, part) not in self._losses:
            self._spend(plan)
            try:
                findings = goals.judge(self._judge, self._roster(plan), *part)
                self._losses[plan, part] = goals.shortfall(findings)
            except RuleError:
                raise
            except TiltyardError:
                self._losses[plan, part] = float("inf")
        return self._losses[plan, part]

    def _trial(self, plan: Plan) -> Trial | None:
        """None if the plan makes no sound game."""
        if plan not in self._trials:
            self._spend(plan)
            try:
                trial = self._trials[plan] = self._judged(plan, self._roster(plan), self._judge)
            except RuleError:
                raise
            except TiltyardError:
                self._trials[plan] = None
            else:
                if self.best and trial.rank < (self.hope or self.best).rank:
                    self.hope = trial
        return self._trials[plan]

    def _judged(self, plan: Plan, roster: Roster, judge: Measurer) -> Trial:
        findings = {number: goals.judge(judge, roster, number) for number in self.wanted}
        return Trial(plan, findings, sum(map(goals.shortfall, findings.values())), self._cost(plan))

    def _roster(self, plan: Plan) -> Roster:
        game = self.changed(plan)
        edited = {self.cells[at].row for at, _ in plan}
        for table in {row[0] for row in edited} - {"options"}:
            rows = {name: repr(figures(row, ("name", "note"))) for name, row in game._rows(table).items()}
            counts = Counter(rows.values())
            if any(counts[each] > 1 for name, each in rows.items() if (table, name) in edited):
                raise TiltyardError("an edit may not make two rows alike.")
        return Roster(game, self.records.built)

    def _spend(self, plan: Plan) -> None:
        """A plan judged in part and then in whole is one evaluation."""
        if plan != self._last:
            self._last, self.spent = plan, self.spent + 1
            self.records.arena.advance(1)


def _plan(shifts: dict[int, Shift]) -> Plan:
    return tuple(sorted((at, shift) for at, shift in shifts.items() if any(shift)))
