"""The search for few, small edits that meet some goals.

It repairs one failing part at a time, such as one class of weapons, trying the gentlest ways first:
drawbacks, single edits, versions of each row, the whole class, a line search for large edits, and simulated
annealing. It judges by the surrogate where that fits well. Its result is then checked in full, and the
surrogate is fitted again with those figures for the next round.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, takewhile

from tiltyard.balance.judging.findings import FAILING, OUTDONE, Finding, shortfall
from tiltyard.balance.matchups.loadouts import gear_tables
from tiltyard.balance.tuning import drawbacks
from tiltyard.balance.tuning.cells import Path
from tiltyard.balance.tuning.class_search import ClassSearch
from tiltyard.balance.tuning.edit_sets import EditSet, joined
from tiltyard.balance.tuning.evaluator import Evaluation, Evaluator, Part, better
from tiltyard.balance.vary.steps import first_true

COST_WEIGHT = 0.004  # of an edit's cost, in shortfall, while a part still fails
TEMPERATURE = 0.005  # how much worse a step may be and still be taken, typically
NEARLY = FAILING + 0.005  # an estimated shortfall that may yet be none
DUELS_TO_TRIM = 80  # that are always allowed, for dropping useless edits
MOST_ROUNDS = 8
MOST_STEPS = 1 << 20  # of a line search, which a cell's range ends long before
MOST_VERSIONS = 100  # of one row
MOST_SHARES = 4  # into which the budget is cut, since most parts use little of theirs
MOST_FRESH_STARTS = 3  # in a row that find nothing better


class Search:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.space = evaluator, evaluator.space
        self.mended: list[Evaluation] = []
        """As things stood after each repair that worked. A later one that fails may spoil them again."""

    def run(self, wanted: Sequence[int], start: EditSet, allowed: int, full_allowed: int) -> Evaluation:
        """The best table for the `wanted` goals that `allowed` evaluations find, beginning at `start`.

        Once the surrogate stops helping, at most `full_allowed` more are judged in full.
        """
        evaluator, end = self.evaluator, self.evaluator.spent + allowed
        evaluator.wanted, evaluator.best = wanted, None
        best = now = evaluator.in_full(start)
        is_estimated, checked, most_duels = True, {start}, evaluator.most_duels
        for _ in range(MOST_ROUNDS):
            if not best.shortfall or evaluator.spent >= end or evaluator.full.duels >= evaluator.most_duels:
                break
            is_estimated = evaluator.use_surrogate(is_estimated)
            edits = self._repair_all(now, end).edits
            if edits not in checked:
                checked.add(edits)
                best = better(best, now := evaluator.in_full(edits))
            elif is_estimated:
                is_estimated, now, end = False, best, min(end, evaluator.spent + full_allowed)
                # Some duels are left for the other goals.
                evaluator.most_duels = (most_duels + 2 * evaluator.full.duels) / 3
            else:
                break
        evaluator.end, evaluator.most_duels = end, most_duels
        return best if best.shortfall else self._pruned_in_full(best)

    def trimmed(self, best: Evaluation, allowed: int) -> Evaluation:
        """A result that fails some goals, without the edits that help it to pass nothing."""
        self.evaluator.end = self.evaluator.spent + allowed
        self.evaluator.most_duels = max(self.evaluator.most_duels, self.evaluator.full.duels + DUELS_TO_TRIM)
        self.evaluator.use_surrogate()
        while True:
            rows = [self.space.cells[at].row for at, _ in best.edits]
            tables = (
                self.space.without(best.edits, [r for r in rows if r[0] == each])
                for each in dict.fromkeys(row[0] for row in rows)
            )
            smaller = self.evaluator.each(chain(tables, self.space.smaller(best.edits)))
            guesses = filter(None, chain([self.evaluator.evaluate(())], smaller))
            checked = (self.evaluator.in_full(g.edits) for g in guesses if g.standing < best.standing)
            if not (found := next((each for each in checked if each.standing < best.standing), None)):
                return best
            best = found

    def _repair_all(self, start: Evaluation, end: int) -> Evaluation:
        """Repair each failing part in turn, until the evaluations spent reach `end`."""
        evaluator = self.evaluator
        now = evaluator.evaluate(start.edits) or start
        parts, most_duels = sorted(now.failing(), key=self._priority), evaluator.most_duels
        for done, part in enumerate(parts):
            # Some of the budget is kept back, for whatever the full check turns up.
            shares = 1 + min(MOST_SHARES, sum(bool(now.failures(each)) for each in parts[done:]))
            evaluator.end = min(end, evaluator.spent + 1 + (end - evaluator.spent - 1) // shares)
            evaluator.most_duels = min(most_duels, (2 * most_duels + evaluator.full.duels) / 3)
            if now.failures(part):
                now = self._repair(now, part)
                self.mended += [now] * (not now.failures(part))
        evaluator.end, evaluator.most_duels = end, most_duels
        return now if evaluator.full.doubt else self._pruned(now)

    def _priority(self, part: Part) -> int:
        """Goals that need no fight come first. Armor comes last, since it is tried against the weapons."""
        goal = self.evaluator.game.goals[part[0]]
        return 1 + (goal.table == "armor") if goal.compares_rows or goal.measure else 0

    def _repair(self, start: Evaluation, part: Part) -> Evaluation:
        """The first result that mends this part and breaks no other; or else the nearest that was found."""
        best, failing = start, set(start.failing())
        # Simulated rows can be told apart only with many runs, so a class of them is not searched at random.
        is_noisy = bool(part[1] and self.evaluator.full.doubt) and not self._is_loose(part)
        ways = [self._drawbacks, *[self._single_edits] * (not is_noisy), self._row_by_row, self._whole_class]
        edited = (self.space.cells[at] for at, _ in start.edits)
        rows = self._blamed(start, part)
        if not is_noisy and any(cell.row in rows and not cell.worse_step for cell in edited):
            ways.append(ways.pop(0))  # a flaw that new figures have left is better mended in the figures
        for way in (*ways, self._far_edits):
            for result in way(best if way == self._far_edits else start, part):
                best = better(best, result)
                if best is result and not result.failures(part) and set(result.failing()) < failing:
                    return best
        if is_noisy or not self.space.rows:
            return best
        fresh_starts = 0
        while self.evaluator.has_budget and fresh_starts < MOST_FRESH_STARTS:
            found = self._anneal(start if fresh_starts else best, part, rows)
            fresh_starts = 0 if found.rank < best.rank else fresh_starts + 1
            best = better(best, found)
        return best

    def _drawbacks(self, start: Evaluation, part: Part) -> Iterator[Evaluation]:
        found = dict.fromkeys(drawbacks.repairs(self.evaluator, start, part))
        return self.evaluator.each(sorted(found, key=self.space.cost))

    def _single_edits(self, start: Evaluation, part: Part) -> Iterator[Evaluation]:
        rows = _in_all(self._blamed(start, part), start.failures(part))
        return self.evaluator.each(self.space.one_more(start.edits, rows), part)

    def _row_by_row(self, start: Evaluation, part: Part) -> Iterator[Evaluation]:
        """Where several rows are out of bounds, give each its cheapest version that is within them."""
        evaluator, space, edits = self.evaluator, self.space, start.edits
        rows = dict.fromkeys(each.blamed[0] for each in start.failures(part) if each.blamed)
        if part[1] or evaluator.game.goals[part[0]].order or len(rows) < 2:
            return
        for row in rows:
            for version in takewhile(lambda _: evaluator.has_budget, space.versions(row, MOST_VERSIONS)):
                tried = space.in_order(joined(space.without(edits, [row]), version), [row])
                found = evaluator.failures(tried, part)
                if found is not None and all(each.blamed[0] != row for each in found):
                    edits = tried
                    break
        yield from evaluator.each([edits])

    def _whole_class(self, start: Evaluation, part: Part) -> Iterator[Evaluation]:
        if not part[1] or self._is_loose(part):
            return
        search = ClassSearch(self.evaluator, start, part[1])
        is_unfair = any(each.flaw not in OUTDONE for each in start.failures(part))
        if found := search.cheapest() or (search.nearest() if search.doubt and is_unfair else None):
            yield found

    def _is_loose(self, part: Part) -> bool:
        """Whether keeping all the rows of a class near each other is more than a goal asks."""
        forbid = self.evaluator.game.goals[part[0]].forbid
        return "obvious_choice" in forbid and "trap" not in forbid

    def _far_edits(self, start: Evaluation, part: Part) -> Iterator[Evaluation]:
        """Mend each failure in turn by the cheapest move of one cell, however far. Then look around there."""
        space, edits = self.space, start.edits
        for fault in (each for each in start.failures(part) if each.flaw not in OUTDONE):
            rows = [row for row in fault.blamed[:1] if row in space.rows] or self._blamed(start, part)
            cells = (at for row in dict.fromkeys(rows) for at in space.rows[row])
            moves = (self._line_search(edits, part, fault, at, way) for at in cells for way in (-1, 1))
            edits = min((each for each in moves if each is not None), key=space.cost, default=edits)
        for result in self.evaluator.each([edits] * (edits != start.edits)):
            yield result
            yield from self._whole_class(result, part)

    def _line_search(self, edits: EditSet, part: Part, fault: Finding, at: int, way: int) -> EditSet | None:
        """The least move of a cell that mends a failure. Steps double until it is mended or grows worse."""

        def moved(steps: int) -> EditSet | None:
            return self.space.stepped(edits, at, way * steps) if steps else edits

        def failures(steps: int) -> list[Finding] | None:
            """Those of the same subject. None if such a move is not valid, or the budget is spent."""
            if (tried := moved(steps)) is None or not self.evaluator.has_budget:
                return None
            found = self.evaluator.failures(tried, part)
            return found and [
                each for each in found if each.subject == fault.subject and each.flaw not in OUTDONE
            ]

        def is_far_enough(steps: int) -> bool:
            same = [each.shortfall for each in failures(steps) or () if each.flaw == fault.flaw]
            return not same or min(same) > fault.shortfall + FAILING

        steps = first_true(is_far_enough, 0, MOST_STEPS)
        return moved(steps) if failures(steps) == [] else None

    def _anneal(self, start: Evaluation, part: Part, rows: list[Path]) -> Evaluation:
        """Simulated annealing. Once the part passes, keep only what is also cheaper."""
        space, best, now, idle = self.space, start, start, 0
        while self.evaluator.has_budget and idle < 30 + 8 * sum(len(space.rows[row]) for row in set(rows)):
            idle += 1
            failures, blamed = now.failures(part), self._blamed(now, part)
            rows = list(dict.fromkeys([*rows, *blamed]))
            edits = space.varied(now.edits, blamed if failures and space.random.random() < 0.75 else rows)
            if space.random.random() < (0.1 if failures else 0.4):
                edits = space.varied(edits, rows if space.random.random() < 0.7 else [])
            saving = COST_WEIGHT * (now.cost - space.cost(edits))
            room = saving + space.random.expovariate(1 / TEMPERATURE) if failures else 0
            most = shortfall(failures) + room
            if (failures or saving >= 0) and self.evaluator.loss(edits, part) <= most:
                result = self.evaluator.evaluate(edits)
                now = result if result and result.shortfall <= now.shortfall + room else now
            if now.rank < best.rank:
                best, idle = now, 0
        return best

    def _blamed(self, result: Evaluation, part: Part) -> list[Path]:
        """The rows to edit: each once for each failure that blames it, or all if none of those may change."""
        failures, rows = result.failures(part), self.space.rows
        found: list[Path] = [row for each in failures for row in each.blamed if row in rows]
        # An option, a grid's cell or a fighter that the designer has opened to tuning may bear on anything.
        tables = gear_tables(self.evaluator.game)
        found += [row for row in rows if row[0] not in tables] if found else list(rows)
        return found if failures else []

    def _pruned(self, now: Evaluation) -> Evaluation:
        """Drop or shrink one edit at a time, for as long as that improves the rank."""
        smaller = self.evaluator.each(self.space.smaller(now.edits), most=now.shortfall)
        betters = (each for each in smaller if each.rank < now.rank)
        return next(map(self._pruned, betters), now)

    def _pruned_in_full(self, best: Evaluation) -> Evaluation:
        self.evaluator.use_surrogate()
        for guess in self.evaluator.each(self.space.smaller(best.edits), most=NEARLY):
            if guess.shortfall <= NEARLY and not (result := self.evaluator.in_full(guess.edits)).shortfall:
                return self._pruned_in_full(result)
        return best


def _in_all(rows: Iterable[Path], failures: Sequence[Finding]) -> list[Path]:
    """The rows that are blamed for every failure. Only those can repair them all with one edit."""
    return [row for row in rows if all(row in (each.blamed or [row]) for each in failures)]
