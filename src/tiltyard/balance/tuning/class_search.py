"""Tuning all the rows of one class together.

Each row has some **versions**, and each version duels only the class's median row, the **yardstick**. The log
odds of that score are its **strength**. If strengths subtract, as in the Bradley-Terry model, they tell how
any two versions fare against each other. Two versions **clash** if they would then fail a goal together, and
branch and bound picks the cheapest versions that do not, without another fight.

The model is rough, so each proposal is then judged like any other edits, and whatever goes wrong is ruled out
for the next. Where duels are simulated, a version gets only a few runs until it is proposed (lazy
evaluation), and rows must be far enough apart for a check to tell them from noise.
"""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import cycle

import numpy as np

from tiltyard.balance.judging import columns, comparisons, goals, rates
from tiltyard.balance.judging.findings import Finding, chosen
from tiltyard.balance.judging.score_matrix import Group, in_each_gear, score_matrices
from tiltyard.balance.matchups.loadouts import Loadout, Loadouts
from tiltyard.balance.matchups.measures import SCORE
from tiltyard.balance.matchups.racing import SAME, Flags, Floats
from tiltyard.balance.tuning.branch_and_bound import BranchAndBound, Version
from tiltyard.balance.tuning.cells import Path
from tiltyard.balance.tuning.edit_sets import ANY_MODIFIER, EditSet, allow_duplicates, joined
from tiltyard.balance.tuning.evaluator import Evaluation, Evaluator, skipping_invalid
from tiltyard.games.game import Game, rows_of
from tiltyard.games.goals import Goal

VERSIONS = (25, 100)  # of each row: at first, and if those are not enough
FEW_FIGHTERS = 20  # rows times gear, for which the most versions are tried at once
MOST_PROPOSALS = 40
MOST_REMEASURED, CAREFUL = 80, 0.5  # versions that are proposed and simulated again, and their effort
MOST_FULL_CHECKS = 5
EDGE = 0.02  # in log odds: the least lead in some gear that is trusted to keep a row from being dominated
SPARE = 0.002  # of score, kept within each limit
EVEN_GAPS = (0.015, 0.025, 0.035)  # from an even score, tried in turn for the most even class


class ClassSearch:
    """The search of the class with this title, from a table in which the other rows stay as they are."""

    barred: Flags  # the pairs of versions that may not go together

    def __init__(self, evaluator: Evaluator, start: Evaluation, title: str) -> None:
        self.evaluator, self.space, self.start, game = evaluator, evaluator.space, start, evaluator.game
        self.groups = {  # by goal, since each may name other gear
            number: group
            for number in evaluator.wanted
            if game.goals[number].compares_rows
            for group in comparisons.groups_of(game, game.goals[number])
            if group.title == title
        }
        self.parts = [(number, title) for number in self.groups]
        self.group = self.groups[min(self.groups)]
        self.rows: list[Path] = [(self.group.table, name) for name in self.group.rows]
        self.rest = self.space.without(start.edits, self.rows)
        self.doubt, self.ignored = evaluator.full.doubt, set[str]()
        self.strengths: dict[int, Floats] = {}  # by goal
        self.sizes = VERSIONS[len(self.rows) * len(self.group.gear) <= FEW_FIGHTERS and not self.doubt :]

    @property
    def can_be_reworked(self) -> bool:
        """Whether its rows have rivals to hold them in place, and more to change than drawbacks."""
        cells = (self.space.cells[at] for row in self.rows for at in self.space.rows.get(row, ()))
        return len(self.rows) > 1 and not all(cell.worse_step for cell in cells)

    def cheapest(self, under: float = math.inf, widens: bool = True) -> Evaluation | None:
        """The cheapest table in which the class passes and nothing else seems to break, if `under` a cost."""
        sizes = dict.fromkeys(map(self._affordable, self.sizes if widens else self.sizes[:1]))
        has_dice = any(cell.dice_seen for cell in self.space.cells if cell.row in self.rows)
        # Odd dice are the last resort, and are not worth the many runs that simulating them would take.
        odd = [(self.sizes[-1], True)] * (widens and has_dice and not self.doubt)
        for most, any_dice in [*((each, False) for each in sizes), *odd]:
            most = self._affordable(most) if any_dice else most
            is_ready = most > 1 and self._prepare(most, any_dice)
            if is_ready and (found := self._propose(under - self.space.cost(self.rest))):
                return found
        return None

    def nearest(self) -> Evaluation | None:
        """After `cheapest` has failed: the cheapest table in which the only flaws are dominated rows."""
        self.ignored = {"dominated"}
        return self._propose() if self.strengths else None

    def simplest(self) -> Evaluation | None:
        """Like `cheapest`, with fewer modifiers than now. The edit space must be seeking the simplest."""
        game, table = self._loadouts(self.start.edits).game, self.group.table
        fields = columns.modifier_fields(self.evaluator.game, table)
        if not any(columns.modifiers(rows_of(game, table)[row], fields) for row in self.group.rows):
            return None
        return self.cheapest(self.space.cost(self.start.edits) - ANY_MODIFIER / 4, widens=False)

    def most_even(self) -> Evaluation | None:
        """Like `cheapest`, but with the rows nearer to each other than they are, and as near as it can."""
        most = self._affordable(self.sizes[0])
        if most < 2:
            return None
        (matrix,) = score_matrices(self.evaluator.measurer, self._loadouts(self.start.edits), [self.group])
        gaps = [gap for gap in EVEN_GAPS if 0.5 + gap + 2 * SPARE < matrix.mean.max()]
        if not gaps or not self._prepare(most):
            return None
        barred, means = self.barred, _mean_scores(self.strengths[min(self.groups)] - self.handicaps[:, None])
        for gap in gaps:
            self.barred = barred | (np.abs(means - 0.5) > gap)
            if found := self._propose():
                return found
        return None

    def _affordable(self, versions: int) -> int:
        """So many versions of each row, or as many as the budget allows."""
        return min(versions, (self.evaluator.end - self.evaluator.spent - MOST_PROPOSALS) // len(self.rows))

    def _loadouts(self, edits: EditSet) -> Loadouts:
        goal = self.evaluator.game.goals[min(self.groups)]
        return goals.under_options(self.evaluator.loadouts(edits), goal)

    def _prepare(self, most: int, any_dice: bool = False) -> bool:
        """Make each row's versions, and work out which fit together. False if some row has none."""
        made = self.made = self._versions(most, any_dice)
        self.strengths, self.yardsticks = {}, dict[int, list[Loadout]]()
        self.edits = [edits for _, edits in made]
        self.row_of = np.array([row for row, _ in made])
        if len(set(self.row_of.tolist())) < len(self.rows):
            return False
        game, (table, names) = self.evaluator.game, (self.group.table, self.group.rows)
        self.drawbacks = np.array(
            [rates.drawbacks(each.game, table, names[row]) for (row, _), each in made.items()]
        )
        self.handicaps = self.drawbacks @ rates.weights(game, table)
        self.is_rough = np.full(len(made), bool(self.doubt))
        with skipping_invalid():
            self.strengths = {number: self._strengths(range(len(made)), number) for number in self.groups}
        if not self.strengths:
            return False
        figures = np.column_stack([*self.strengths.values(), self.drawbacks]).round(7)
        self.kinds = np.unique(figures, axis=0, return_inverse=True)[1]
        self.barred = np.zeros((len(made), len(made)), np.bool_)
        if not self.space.is_free:
            self.barred |= self._departures()
        elif table not in allow_duplicates(game):
            self.barred |= (self.kinds[:, None] == self.kinds) & np.array([bool(each) for each in self.edits])
        most_modified, is_modified = self._modified()
        costs = map(self.space.cost, self.edits)
        versions = list(map(Version, self.row_of.tolist(), costs, self.kinds.tolist(), is_modified))
        least_kinds = max(game.goals[number].at_least or 0 for number in self.groups)
        self.chooser = BranchAndBound(versions, least_kinds, most_modified)
        return True

    def _versions(self, most: int, any_dice: bool) -> dict[tuple[int, EditSet], Loadouts]:
        """By row and edits, the game with that version, unless its own cells break a goal."""
        game, made = self.evaluator.game, {}
        on_paper = [goal for goal in self._goals() if goal.kind in ("modifiers", "column") and not goal.order]
        # The rest of this table has no part in these duels, so versions are the same from search to search.
        others = self.space.without(
            self.rest, [(self.group.table, name) for name in rows_of(game, self.group.table)]
        )
        for at, row in enumerate(self.rows):
            allows = partial(self._suits_the_rest, row)
            for edits in self.space.versions(row, most, allows, self.start.edits, any_dice):
                with skipping_invalid():
                    loadouts = self.evaluator.version(joined(others, edits))
                    if not any(columns.breaks(loadouts.game, goal, row[1]) for goal in on_paper):
                        made[at, edits] = loadouts
        return made

    def _suits_the_rest(self, row: Path, edits: EditSet) -> bool:
        return not self.space.departs(joined(self.rest, edits), [each for each in self.rows if each != row])

    def _departures(self) -> Flags:
        """For each two versions, whether together they would lose the table's character."""
        versions = [
            (self.rows[row], dict(edits)) for row, edits in zip(self.row_of.tolist(), self.edits, strict=True)
        ]
        unedited = {row: self.kinds[at] for at, (row, edits) in enumerate(versions) if not edits}
        before = np.array([unedited.get(row, -1 - self.rows.index(row)) for row, _ in versions])
        newly_alike = (self.kinds[:, None] == self.kinds) & (before[:, None] != before)
        found: Flags = newly_alike | self.space.character.disorder(versions)
        return found

    def _goals(self) -> list[Goal]:
        wanted = (self.evaluator.game.goals[number] for number in self.evaluator.wanted)
        return [goal for goal in wanted if goal.table == self.group.table]

    def _strengths(self, wanted: Iterable[int], number: int, effort: float = 1) -> Floats:
        """By version and gear, its log odds against the class's median row as the designer left it."""
        evaluator, goal = self.evaluator, self.evaluator.game.goals[number]
        group: Group = self.groups[number]
        if number not in self.yardsticks:
            loadouts = goals.under_options(evaluator.loadouts(self.rest), goal)
            (matrix,) = score_matrices(evaluator.measurer, loadouts, [group])
            order = matrix.mean.mean(axis=1).argsort(kind="stable")
            self.yardsticks[number] = in_each_gear(loadouts, group, group.rows[order[len(order) // 2]])
        yardstick = self.yardsticks[number]
        made = list(self.made.values())
        versions = ((goals.under_options(made[at], goal), group.rows[self.row_of[at]]) for at in wanted)
        fighters = [fighter for each, row in versions for fighter in in_each_gear(each, group, row)]
        measurer = evaluator.measurer if effort == 1 else evaluator.full
        pairs = list(zip(fighters, cycle(yardstick)))
        scores = np.clip(measurer.measure(SCORE, pairs, effort=effort), SAME, 1 - SAME)
        odds: Floats = np.log(scores / (1 - scores)).reshape(-1, len(yardstick))
        return odds

    def _clashes(self, goal: Goal, strengths: Floats) -> Flags:
        """For each two versions, whether the first would fail a goal beside the second."""
        game = self.evaluator.game
        is_covered, is_alike = self._among(chosen(game, goal)), self.kinds[:, None] == self.kinds
        leads = np.array([(each - strengths).max(axis=1) for each in strengths])  # in its best gear
        edge, spare = max(EDGE, 4 * math.sqrt(2) * self.doubt), max(SPARE, self.doubt)
        found = is_alike & ("duplicate" in goal.forbid)
        if "dominated" in set(goal.forbid) - self.ignored:
            found |= (leads < edge) & (self.drawbacks[:, None] >= self.drawbacks).all(axis=2) & ~is_alike
        if {"trap", "obvious_choice"} & set(goal.forbid):
            found |= _mean_scores(strengths - self.handicaps[:, None]) < game.balance.threshold + spare
        if goal.spread is not None:
            found |= (rates.as_rate(leads) > max(0, goal.spread / 2 - spare)) & is_covered
        if goal.no_worse_than:
            found |= (leads.T > 0) & ~is_alike & self._among(comparisons.rivals(game, goal))
        clashes: Flags = found & is_covered[:, None]
        return clashes

    def _among(self, names: Sequence[str]) -> Flags:
        """Which versions are of these rows."""
        return np.isin(self.row_of, [at for at, name in enumerate(self.group.rows) if name in names])

    def _modified(self) -> tuple[float, list[bool]]:
        """How many of these rows a goal leaves room to have modifiers, and which versions would count."""
        goal = next((g for g in self._goals() if g.count == "modified_rows" and g.at_most is not None), None)
        if goal is None:
            return math.inf, [False] * len(self.made)
        covered = chosen(self.evaluator.game, goal)

        def counts(game: Game, row: str) -> bool:
            return row in covered and bool(columns.counted(game, goal, row))

        rest = self.evaluator.loadouts(self.rest).game
        room = (goal.at_most or 0) - sum(counts(rest, row) for row in covered if row not in self.group.rows)
        return max(0, room), [counts(each.game, self.group.rows[row]) for (row, _), each in self.made.items()]

    def _propose(self, under: float = math.inf) -> Evaluation | None:
        """Judge the cheapest versions that do not clash, until some pass or the tries run out."""
        evaluator, checks, clashes = self.evaluator, 0, self._all_clashes()
        for _ in range(MOST_PROPOSALS + MOST_REMEASURED * bool(self.doubt)):
            if checks == MOST_FULL_CHECKS or not evaluator.has_budget:
                break
            if not (picks := self.chooser.cheapest(~(clashes | self.barred | self.barred.T), under)):
                break
            if rough := [at for at in picks if self.is_rough[at]]:
                for number, strengths in self.strengths.items():
                    strengths[rough] = self._strengths(rough, number, CAREFUL)
                self.is_rough[rough], clashes = False, self._all_clashes()
                continue
            edits, faults = joined(self.rest, *(self.edits[at] for at in picks)), []
            if result := evaluator.evaluate(edits):
                faults = self._faults(result)
                checks += not faults
                faults = faults or evaluator.failures_in_full(edits, self.parts)
                if not (faults := [each for each in faults if each.flaw not in self.ignored]):
                    return evaluator.evaluate(edits)
            self._rule_out(picks, faults)
        return None

    def _all_clashes(self) -> Flags:
        listed = self.evaluator.game.goals
        found: Flags = np.any([self._clashes(listed[at], own) for at, own in self.strengths.items()], axis=0)
        return found | found.T

    def _faults(self, estimate: Evaluation) -> list[Finding]:
        """The class's failures, and any new ones elsewhere. A rough simulation cannot fail the class."""
        own = [] if self.doubt else self.parts
        new = (
            part for part in estimate.failing() if part not in self.parts and not self.start.failures(part)
        )
        broken = {*own, *new}
        return [fault for part in estimate.failing() if part in broken for fault in estimate.failures(part)]

    def _rule_out(self, picks: list[int], faults: list[Finding]) -> None:
        """Never again propose what went wrong: one version, or two kinds together."""
        blamed = [
            [picks[self.rows.index(row)] for row in dict.fromkeys(f.blamed) if row in self.rows]
            for f in faults
        ]
        for one, *others in list(filter(None, blamed)) or [self.space.random.sample(picks, len(picks))]:
            if not others:
                self.chooser.allowed[one] = False
                continue
            ones, twos = (self.kinds == self.kinds[one], self.kinds == self.kinds[others[0]])
            if ones[others[0]]:
                ones, twos = (np.arange(len(ones)) == each for each in (one, others[0]))
            self.barred[np.ix_(ones, twos)] = True


def _mean_scores(strengths: Floats) -> Floats:
    """Each version's score against each, over all gear."""
    odds = np.exp(strengths)
    return np.array([(each / (each + odds)).mean(axis=1) for each in odds])
