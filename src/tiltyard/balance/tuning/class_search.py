"""Tuning all the rows of one class together.

Each row has some versions, and each version is tried against one yardstick row only. If log odds add up, that
tells how any two versions fare against each other, so branch and bound can compare whole classes without
another fight. They add up only roughly, so what it proposes is then judged like any other edits, and
whatever goes wrong is ruled out for the next proposal.
"""

import math
from collections.abc import Sequence
from functools import partial
from itertools import cycle

import numpy as np

from tiltyard.balance.judging import columns, comparisons, goals, rates
from tiltyard.balance.judging.equilibrium import Floats
from tiltyard.balance.judging.findings import Finding, chosen
from tiltyard.balance.judging.score_matrix import Group, in_each_gear, score_matrices
from tiltyard.balance.matchups.loadouts import Loadouts
from tiltyard.balance.matchups.measures import SCORE
from tiltyard.balance.tuning.branch_and_bound import BranchAndBound, Flags, Version
from tiltyard.balance.tuning.cells import Path
from tiltyard.balance.tuning.edit_sets import ANY_MODIFIER, EditSet, allow_duplicates, joined
from tiltyard.balance.tuning.evaluator import Evaluation, Evaluator, skipping_invalid
from tiltyard.games.game import Game, rows_of
from tiltyard.games.goals import Goal

VERSIONS = (25, 100)  # of each row: at first, and if those are not enough
FEW_FIGHTERS = 20  # rows times gear, for which the most versions are tried at once
MOST_PROPOSALS = 40
MOST_EXACT_CHECKS = 5
EDGE = 0.02  # in log odds: the least lead in some gear that is trusted to keep a row from being dominated
SPARE = 0.002  # of score, kept within each limit
EVEN_GAPS = (0.015, 0.025, 0.035)  # from an even score, tried in turn for the most even class


class ClassSearch:
    """The search of the class with this title, from a table in which the other rows stay as they are."""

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
        self.sizes = VERSIONS[len(self.rows) * len(self.group.gear) <= FEW_FIGHTERS :]

    @property
    def can_be_reworked(self) -> bool:
        """Whether its rows have rivals to hold them in place, and more to change than drawbacks."""
        cells = (self.space.cells[at] for row in self.rows for at in self.space.rows.get(row, ()))
        return len(self.rows) > 1 and not all(cell.worse_step for cell in cells)

    def cheapest(self, under: float = math.inf, widens: bool = True) -> Evaluation | None:
        """The cheapest table in which the class meets its goals exactly, and nothing else seems to break."""
        for most in dict.fromkeys(map(self._affordable, self.sizes if widens else self.sizes[:1])):
            if (
                most > 1
                and self._prepare(most)
                and (found := self._propose(under - self.space.cost(self.rest)))
            ):
                return found
        return None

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
        widest = score_matrices(self.evaluator.judge, self._loadouts(self.start.edits), [self.group])[
            0
        ].mean.max()
        gaps = [gap for gap in EVEN_GAPS if 0.5 + gap + 2 * SPARE < widest]
        if not gaps or not self._prepare(most):
            return None
        fits, means = self.chooser.fits, _mean_scores(self.strengths - self.handicaps[:, None])
        for gap in gaps:
            self.chooser.fits = fits & (np.abs(means - 0.5) <= gap)
            if found := self._propose():
                return found
        return None

    def _affordable(self, versions: int) -> int:
        return min(versions, (self.evaluator.end - self.evaluator.spent - MOST_PROPOSALS) // len(self.rows))

    def _loadouts(self, edits: EditSet) -> Loadouts:
        return goals.under_options(
            self.evaluator.loadouts(edits), self.evaluator.game.goals[min(self.groups)]
        )

    def _prepare(self, most: int) -> bool:
        """Make each row's versions, and work out which fit together. False if some row has none."""
        made = self._versions(most)
        self.edits = [edits for _, edits in made]
        self.row_of = np.array([row for row, _ in made])
        if len(set(self.row_of.tolist())) < len(self.rows):
            return False
        game, (table, names) = self.evaluator.game, (self.group.table, self.group.rows)
        self.drawbacks = np.array(
            [rates.drawbacks(each.game, table, names[row]) for (row, _), each in made.items()]
        )
        self.handicaps = self.drawbacks @ rates.weights(game, table)
        strengths: dict[int, Floats] = {}
        with skipping_invalid():
            strengths = {number: self._strengths(made, number) for number in self.groups}
        if not strengths:
            return False
        self.strengths = strengths[min(strengths)]
        figures = np.column_stack([*strengths.values(), self.drawbacks]).round(7)
        self.kinds = np.unique(figures, axis=0, return_inverse=True)[1]
        clashes = np.any(
            [self._clashes(game.goals[number], each) for number, each in strengths.items()], axis=0
        )
        if not self.space.is_free:
            clashes |= self._departures()
        elif table not in allow_duplicates(game):
            clashes |= (self.kinds[:, None] == self.kinds) & np.array([bool(each) for each in self.edits])
        most_modified, is_modified = self._modified(made)
        versions = list(
            map(
                Version,
                self.row_of.tolist(),
                map(self.space.cost, self.edits),
                self.kinds.tolist(),
                is_modified,
            )
        )
        counts = [game.goals[number].at_least or 0 for number in self.groups]
        self.chooser = BranchAndBound(versions, ~(clashes | clashes.T), max(counts), most_modified)
        return True

    def _versions(self, most: int) -> dict[tuple[int, EditSet], Loadouts]:
        """By row and edits, the game with that version, unless its own cells break a goal."""
        game, made = self.evaluator.game, {}
        on_paper = [goal for goal in self._goals() if goal.kind in ("modifiers", "column") and not goal.order]
        # The rest of this table has no part in these duels, so versions are the same from search to search.
        others = self.space.without(
            self.rest, [(self.group.table, name) for name in rows_of(game, self.group.table)]
        )
        for at, row in enumerate(self.rows):
            for edits in self.space.versions(row, most, partial(self._suits_the_rest, row)):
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

    def _strengths(self, made: dict[tuple[int, EditSet], Loadouts], number: int) -> Floats:
        """By version and gear, its log odds against the class's median row as the designer left it."""
        evaluator, goal = self.evaluator, self.evaluator.game.goals[number]
        group: Group = self.groups[number]
        loadouts = goals.under_options(evaluator.loadouts(self.rest), goal)
        order = score_matrices(evaluator.judge, loadouts, [group])[0].mean.mean(axis=1).argsort(kind="stable")
        yardstick = in_each_gear(loadouts, group, group.rows[order[len(order) // 2]])
        fighters = [
            fighter
            for (row, _), each in made.items()
            for fighter in in_each_gear(goals.under_options(each, goal), group, group.rows[row])
        ]
        scores = np.clip(
            evaluator.judge.measure(SCORE, list(zip(fighters, cycle(yardstick)))), 1e-9, 1 - 1e-9
        )
        odds: Floats = np.log(scores / (1 - scores)).reshape(len(made), -1)
        return odds

    def _clashes(self, goal: Goal, strengths: Floats) -> Flags:
        """For each two versions, whether the first would fail a goal beside the second."""
        game = self.evaluator.game
        is_covered, is_alike = self._among(chosen(game, goal)), self.kinds[:, None] == self.kinds
        leads = np.array([(each - strengths).max(axis=1) for each in strengths])  # in its best gear
        found = is_alike & ("duplicate" in goal.forbid)
        if "dominated" in goal.forbid:
            found |= (leads < EDGE) & (self.drawbacks[:, None] >= self.drawbacks).all(axis=2) & ~is_alike
        if {"trap", "obvious_choice"} & set(goal.forbid):
            found |= _mean_scores(strengths - self.handicaps[:, None]) < game.balance.threshold + SPARE
        if goal.spread is not None:
            found |= (rates.as_rate(leads) > max(0, goal.spread / 2 - SPARE)) & is_covered
        if goal.no_worse_than:
            found |= (leads.T > 0) & ~is_alike & self._among(comparisons.rivals(game, goal))
        clashes: Flags = found & is_covered[:, None]
        return clashes

    def _among(self, names: Sequence[str]) -> Flags:
        """Which versions are of these rows."""
        return np.isin(self.row_of, [at for at, name in enumerate(self.group.rows) if name in names])

    def _modified(self, made: dict[tuple[int, EditSet], Loadouts]) -> tuple[float, list[bool]]:
        """How many of these rows a goal leaves room to have modifiers, and which versions would count."""
        goal = next((g for g in self._goals() if g.count == "modified_rows" and g.at_most is not None), None)
        if goal is None:
            return math.inf, [False] * len(made)
        covered = chosen(self.evaluator.game, goal)

        def counts(game: Game, row: str) -> bool:
            return row in covered and bool(columns.counted(game, goal, row))

        rest = self.evaluator.loadouts(self.rest).game
        room = (goal.at_most or 0) - sum(counts(rest, row) for row in covered if row not in self.group.rows)
        return max(0, room), [counts(each.game, self.group.rows[row]) for (row, _), each in made.items()]

    def _propose(self, under: float = math.inf) -> Evaluation | None:
        evaluator, checks = self.evaluator, 0
        for _ in range(MOST_PROPOSALS):
            if (
                checks == MOST_EXACT_CHECKS
                or not evaluator.has_budget
                or not (picks := self.chooser.cheapest(under))
            ):
                break
            edits, faults = joined(self.rest, *(self.edits[at] for at in picks)), []
            if result := evaluator.evaluate(edits):
                broken = (
                    each for each in result.failing() if each in self.parts or not self.start.failures(each)
                )
                faults = [fault for part in broken for fault in result.failures(part)]
                checks += not faults
                if not (faults := faults or evaluator.exact_failures(edits, self.parts)):
                    return evaluator.evaluate(edits)
            self._rule_out(picks, faults)
        return None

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
            self.chooser.fits[np.ix_(ones, twos)] = self.chooser.fits[np.ix_(twos, ones)] = False


def _mean_scores(strengths: Floats) -> Floats:
    """Each version's score against each, over all gear."""
    odds = np.exp(strengths)
    return np.array([(each / (each + odds)).mean(axis=1) for each in odds])
