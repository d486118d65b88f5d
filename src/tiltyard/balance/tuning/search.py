"""The search for few, small edits that meet some goals.

It mends one failing part at a time, such as one class of weapons, on estimates where those are good enough.
Whatever it settles on is then checked exactly, and what that shows sharpens the estimates for the next round.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice

from tiltyard.balance.judging import goals, score_matrix
from tiltyard.balance.judging.score_matrix import Group
from tiltyard.balance.matchups.measures import SCORE
from tiltyard.balance.tuning.branch_and_bound import Lineups, Version
from tiltyard.balance.tuning.cells import Path
from tiltyard.balance.tuning.edit_sets import Plan
from tiltyard.balance.tuning.evaluator import Part, Trial, Trials, better, unless_unsound
from tiltyard.games.game import TABLES

PRICE = 0.004  # of an edit's cost, in shortfall, while a part still fails
WARMTH = 0.005  # how much worse a step may be and still be taken, typically
NEARLY = goals.FAILING + 0.005  # an estimated shortfall that may yet be none
MOST_ROUNDS = 8
MOST_VERSIONS = 100  # of one row
MOST_LINEUPS = 40
MOST_FRESH_STARTS = 3  # in a row that find nothing better


class Search:
    def __init__(self, trials: Trials) -> None:
        self.trials, self.plans = trials, trials.plans
        self.end = 0  # the count of evaluations at which the present work stops

    def run(self, wanted: Sequence[int], start: Plan, allowed: int, exact_allowed: int) -> Trial:
        """The best that `allowed` evaluations find. Once estimates fail, `exact_allowed` more at most."""
        trials, end = self.trials, self.trials.spent + allowed
        trials.wanted, trials.best = wanted, None
        best = now = trials.exactly(start)
        is_guided, checked = True, {start}
        for _ in range(MOST_ROUNDS):
            if not best.shortfall or trials.spent >= end:
                break
            is_guided = trials.guide(is_guided)
            plan = self._mend_all(now, end).plan
            if plan not in checked:
                checked.add(plan)
                best = better(best, now := trials.exactly(plan))
            elif is_guided:
                is_guided, now, end = False, best, min(end, trials.spent + exact_allowed)
            else:
                break
        self.end = end
        return best if best.shortfall else self._pruned_exactly(best)

    def trimmed(self, best: Trial, allowed: int) -> Trial:
        """Without the edits that mend no part of any goal."""
        self.end = self.trials.spent + allowed
        self.trials.guide()
        return self._trimmed(best)

    def _trimmed(self, best: Trial) -> Trial:
        plans, rows = self.plans, [self.plans.cells[at].row for at, _ in best.plan]
        tables = (plans.without(best.plan, [row for row in rows if row[0] == each]) for each in TABLES)
        for plan in chain([()], tables, plans.smaller(best.plan)):
            guess = self.trials.trial(plan) if self._has_budget or not plan else None
            if (
                guess
                and guess.standing < best.standing
                and (trial := self.trials.exactly(plan)).standing < best.standing
            ):
                return self._trimmed(trial)
        return best

    @property
    def _has_budget(self) -> bool:
        return self.trials.spent < self.end

    def _mend_all(self, start: Trial, end: int) -> Trial:
        now = self.trials.trial(start.plan) or start
        parts = now.failing()
        for done, part in enumerate(parts):
            # Some of the budget is kept back, for whatever the exact check turns up.
            self.end = self.trials.spent + 1 + (end - self.trials.spent - 1) // (len(parts) - done + 1)
            self.end = min(self.end, end)
            if now.failures(part):
                now = self._mend(now, part)
        self.end = end
        return self._pruned(now)

    def _mend(self, start: Trial, part: Part) -> Trial:
        """Try drawbacks, then single edits, then lineups if the part is a class, then edits at random."""
        best = start
        for way in self._drawbacks, self._single_edits, self._lineups:
            for trial in way(start, part):
                best = better(best, trial)
                if best is trial and not trial.failures(part) and set(trial.failing()) < set(start.failing()):
                    return best
        fresh_starts = 0
        while self.plans.rows and self._has_budget and fresh_starts < MOST_FRESH_STARTS:
            found = self._wander(start if fresh_starts else best, part, self._blamed(start, part))
            fresh_starts = 0 if found.rank < best.rank else fresh_starts + 1
            best = better(best, found)
        return best

    def _drawbacks(self, start: Trial, part: Part) -> Iterator[Trial]:
        """Where rows are only dominated or alike, make the better ones pay, and leave the figures be."""
        failures, plans = start.failures(part), self.plans
        if any(each.flaw not in ("duplicate", "dominated") for each in failures):
            return
        rows = [row for each in failures for row in each._rows]
        fields = dict.fromkeys(field for row in dict.fromkeys(rows) for field in plans.drawbacks(row))
        found = plans.one_more_drawback(start.plan, [r for r in rows if all(r in f._rows for f in failures)])
        for field in fields:
            ladder = self._priced(start, part, field)
            found += [ladder, plans.burdened(ladder, rows, field, -1)]  # a rung lower may be a smaller edit
        for plan in sorted(dict.fromkeys(found), key=plans.cost):
            if self._has_budget and not self.trials.loss(plan, part) and (trial := self.trials.trial(plan)):
                yield trial

    def _priced(self, start: Trial, part: Part, field: str) -> Plan:
        """Worsen one drawback of each row that dominates another, a step at a time, until none does."""
        now = start
        while self._has_budget:
            betters = [
                row for each in now.failures(part) if each.flaw == "dominated" for row in each._rows[1:]
            ]
            plan = self.plans.burdened(now.plan, betters, field)
            if plan == now.plan or not (trial := self.trials.trial(plan)):
                break
            now = trial
        return now.plan

    def _single_edits(self, start: Trial, part: Part) -> Iterator[Trial]:
        failures = start.failures(part)
        # Only a row that has a hand in every failure can mend them all at once.
        rows = [row for row in self._blamed(start, part) if all(row in (f._rows or [row]) for f in failures)]
        for plan in self.plans.one_more(start.plan, rows):
            if self._has_budget and not self.trials.loss(plan, part) and (trial := self.trials.trial(plan)):
                yield trial

    def _lineups(self, start: Trial, part: Part) -> Iterator[Trial]:
        game, goal = self.trials.game, self.trials.game.goals[part[0]]
        if not goal.forbid or ("obvious_choice" in goal.forbid and "trap" not in goal.forbid):
            return
        group = {each.title: each for each in score_matrix.groups(game, str(goal.table), goal.against)}[
            part[1]
        ]
        rows: list[Path] = [(group.table, name) for name in group.rows]
        rest = self.plans.without(start.plan, rows)
        found = dict(self._versions(rest, part, group))
        if len({each.row for each in found.values()}) < len(rows):
            return
        judged = [at for at, name in enumerate(group.rows) if name in goals.chosen(game, goal, goal.rows)]
        lineups = Lineups(list(found.values()), goal.forbid, judged, game.balance.threshold)
        edits = [plan for _, plan in found]
        for _ in range(MOST_LINEUPS):
            if not self._has_budget or not (picks := lineups.cheapest()):
                return
            blamed: Sequence[Path] = ()
            if trial := self.trials.trial(tuple(sorted(chain(rest, *(edits[pick] for pick in picks))))):
                yield trial
                broken = [each for each in trial.failing() if each == part or each not in start.failing()]
                blamed = trial.failures(broken[0])[0]._rows if broken else ()
            # Learn from the first thing that went wrong, or else just try something different.
            culprits = [picks[rows.index(row)] for row in dict.fromkeys(blamed) if row in rows]
            lineups.rule_out(*(culprits or self.plans.random.sample(picks, len(picks)))[:2])

    def _versions(self, rest: Plan, part: Part, group: Group) -> Iterator[tuple[tuple[int, Plan], Version]]:
        """Each row's cheapest versions, tried against the class's middling row as the designer left it."""
        trials, goal = self.trials, self.trials.game.goals[part[0]]
        most = min(MOST_VERSIONS, (self.end - trials.spent - MOST_LINEUPS) // len(group.rows))
        if most < 2:
            return
        loadouts = goals.under_options(trials.loadouts(rest), goal)
        standing = (
            score_matrix.score_matrices(trials.judge, loadouts, [group])[0]
            .mean.mean(axis=1)
            .argsort(kind="stable")
        )
        yardstick = score_matrix.in_each_gear(loadouts, group, group.rows[standing[len(standing) // 2]])
        for at, name in enumerate(group.rows):
            rosters = {}
            for edits in self.plans.versions((group.table, name), most):
                with unless_unsound():
                    rosters[edits] = goals.under_options(trials.loadouts(tuple(sorted(rest + edits))), goal)
            with unless_unsound():
                entries = [
                    each for made in rosters.values() for each in score_matrix.in_each_gear(made, group, name)
                ]
                scores = iter(trials.judge.measure(SCORE, list(zip(entries, cycle(yardstick)))))
                for edits, made in rosters.items():
                    own = list(islice(scores, len(yardstick)))
                    drawbacks = score_matrix.drawbacks(made.game, group.table, name)
                    yield (at, edits), Version(at, self.plans.cost(edits), own, drawbacks)

    def _wander(self, start: Trial, part: Part, rows: list[Path]) -> Trial:
        """Edit rows at random, keeping what helps. Once the part passes, keep only what is also cheaper."""
        plans, best, now, idle = self.plans, start, start, 0
        while self._has_budget and idle < 30 + 8 * sum(len(plans.rows[row]) for row in set(rows)):
            idle += 1
            failures, blamed = now.failures(part), self._blamed(now, part)
            rows = list(dict.fromkeys([*rows, *blamed]))
            plan = plans.varied(now.plan, blamed if failures and plans.random.random() < 0.75 else rows)
            if plans.random.random() < (0.1 if failures else 0.4):
                plan = plans.varied(plan, rows if plans.random.random() < 0.7 else [])
            saving = PRICE * (now.cost - plans.cost(plan))
            room = saving + plans.random.expovariate(1 / WARMTH) if failures else 0
            if (failures or saving >= 0) and self.trials.loss(plan, part) <= goals.shortfall(failures) + room:
                trial = self.trials.trial(plan)
                now = trial if trial and trial.shortfall <= now.shortfall + room else now
            if now.rank < best.rank:
                best, idle = now, 0
        return best

    def _blamed(self, trial: Trial, part: Part) -> list[Path]:
        """Each row, once for each failure that it has a hand in. If none of those may change, every row."""
        failures, rows = trial.failures(part), self.plans.rows
        found: list[Path] = [row for each in failures for row in each._rows if row in rows]
        # An option or a fighter that the designer has opened to tuning may bear on anything.
        found += [row for row in rows if row[0] not in ("weapons", "armor")] if found else list(rows)
        return found if failures else []

    def _pruned(self, now: Trial) -> Trial:
        for plan in self.plans.smaller(now.plan):
            if self._has_budget and (trial := self.trials.trial(plan)) and trial.rank < now.rank:
                return self._pruned(trial)
        return now

    def _pruned_exactly(self, best: Trial) -> Trial:
        self.trials.guide()
        for plan in self.plans.smaller(best.plan):
            guess = self.trials.trial(plan) if self._has_budget else None
            if guess and guess.shortfall <= NEARLY and not (trial := self.trials.exactly(plan)).shortfall:
                return self._pruned_exactly(trial)
        return best
