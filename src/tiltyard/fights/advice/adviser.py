"""Boiling best play down to a few rules.

Rules are proposed by how much regret they remove at the decisions that come up most. Each is kept only if
the exact score of the whole advice, against a foe who knows it and answers best, really rises.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tiltyard import names
from tiltyard.fights import figures
from tiltyard.fights.advice.decisions import Decisions, Sign
from tiltyard.fights.running.chain import A, B
from tiltyard.fights.solver import passes
from tiltyard.fights.solver.elimination import room_for
from tiltyard.fights.solver.fight import Fight
from tiltyard.fights.solver.graph import blocks_from
from tiltyard.fights.transitions.index import Flags, Floats, Ints
from tiltyard.rules.chances import spell

MOST_RULES = 6
MOST_LINES = 8  # of one choice, before plain tactics go unexplained
WORTH_A_LINE = 0.002  # of score; less, where there is little to gain at all
MOST_SIGNS = 3
TRIED = 2  # proposals of each length that are solved exactly
MOST_WORK = 60_000_000  # edges, over all the exact trials of one side's advice
MOST_MENDED = 4
LEAST_TRIALS = 10
MOST_STUDIED = 20_000  # decisions of one choice
NUDGE = 1e-7  # regret for leaving the solver's pick, since an equal option may only mark time


@dataclass(frozen=True)
class Rule:
    """Take an option, where it is on offer and every sign holds."""

    decisions: Decisions
    option: int
    signs: tuple[Sign, ...] = ()

    def applies(self) -> Flags:
        offered = self.decisions.edge[:, self.option] >= 0
        applies: Flags = np.logical_and.reduce([offered, *(sign.holds for sign in self.signs)])
        return applies


class Trial(NamedTuple):
    """Some rules, solved against a foe who knows them and answers best."""

    rules: list[Rule]
    score: float
    scores: Floats  # A's, from every position
    visits: Floats


class Adviser:
    """In a list of rules the first that applies counts, and where none does the first option is taken."""

    def __init__(self, fight: Fight, side: int, choices: Sequence[Decisions]) -> None:
        self.fight, self.side, self.choices = fight, side, choices
        self.beginning = fight.beginning()
        self.ideal = Trial(
            [], self._own(fight.best_scores()), fight.best_scores(), fight.visits(self.beginning)
        )
        self.trials_left = max(LEAST_TRIALS, MOST_WORK // int(fight.graph.first[-1]))

    def advise(self) -> tuple[list[Rule], float]:
        """The rules, and the least that they score against any foe."""
        now = self._try([])
        worth = max(1e-12, min(WORTH_A_LINE, (self.ideal.score - now.score) / 20))

        def merit(trial: Trial) -> float:
            return trial.score - worth * sum(1 + len(rule.signs) / 2 for rule in trial.rules) / 2

        while self.ideal.score - now.score > worth and len(now.rules) < MOST_RULES:
            trials = self._longer(now)
            if all(merit(each) <= merit(now) for each in trials) and len(now.rules) + 2 <= MOST_RULES:
                # A sound rule can open a weakness that the foe exploits, until a second rule covers it.
                opened = [each for each in trials if each.score < now.score - worth]
                opened.sort(key=lambda each: -each.score)
                trials = [max(self._longer(each), key=merit, default=now) for each in opened[:MOST_MENDED]]
            found = max([now, *trials], key=merit)
            if found is now:
                break
            now = found
            for rule in found.rules:
                now = max(now, self._try([each for each in now.rules if each is not rule]), key=merit)
        return now.rules, now.score

    def _longer(self, now: Trial) -> list[Trial]:
        return [self._try(rules) for rules in self._proposals(now)[: max(0, self.trials_left)]]

    def _own(self, scores: Floats) -> float:
        score = figures.settled((scores * self.beginning).sum())
        return score if self.side == A else 1 - score

    def _try(self, rules: list[Rule]) -> Trial:
        self.trials_left -= 1
        graph = self.fight.graph._replace(pick=self.fight.graph.pick.copy())
        for each in self.choices:
            graph.pick[each.nodes] = each.edge[np.arange(len(each.nodes)), _taken(each, rules)]
        scores, visits = self.fight.play(graph, A + B - self.side), self.beginning.copy()
        blocks = blocks_from(graph, np.flatnonzero(self.beginning).astype(np.uint32))
        passes.forward(graph, blocks, visits, room_for(blocks))
        return Trial(rules, self._own(scores), scores, visits)

    def _proposals(self, now: Trial) -> list[list[Rule]]:
        """Lists with one more rule that are worth solving, by regret under best play and under the advice."""
        rules, proposals = now.rules, dict[tuple[int, Rule], None]()
        for visits, scores in (
            (now.visits, self.ideal.scores),
            (now.visits, now.scores),
            (self.ideal.visits, self.ideal.scores),
        ):
            found = [
                (gain, (place, rule))
                for decisions in self.choices
                for place in range(len(rules) + 1)
                if place == 0 or rules[place - 1].decisions is decisions
                for gain, rule in self._gains(decisions, rules, place, visits, scores)
            ]
            found.sort(key=lambda each: -each[0])
            for size in range(MOST_SIGNS + 1):
                proposals |= dict.fromkeys([each for _, each in found if len(each[1].signs) == size][:TRIED])
        return [[*rules[:place], rule, *rules[place:]] for place, rule in proposals]

    def _gains(
        self, decisions: Decisions, rules: list[Rule], place: int, visits: Floats, scores: Floats
    ) -> Iterator[tuple[float, Rule]]:
        """For each option, the best rules to insert at a place, with ever more signs while that helps."""
        weight = visits[decisions.nodes]
        for earlier in rules[:place]:
            weight = weight * ~earlier.applies() if earlier.decisions is decisions else weight
        studied = np.flatnonzero(weight)
        studied = studied[np.argsort(-weight[studied], kind="stable")[:MOST_STUDIED]]
        edge, taken, signs = decisions.edge[studied], _taken(decisions, rules)[studied], decisions.signs
        strays = edge != self.fight.graph.pick[decisions.nodes[studied], None]
        regret = decisions.regret(scores, studied) + NUDGE * strays
        now = regret[np.arange(len(studied)), taken]
        holds = np.array([sign.holds[studied] for sign in signs], float).reshape(len(signs), len(studied))
        for option in range(len(decisions.options)):
            gain = weight[studied] * (now - regret[:, option]) * (edge[:, option] >= 0)
            floor = 0.0
            for needed in best_signs(holds, gain) if (gain > 0).any() else ():
                total = float((gain * holds[needed].prod(axis=0)).sum())
                if total > floor * (1 + 1e-6):
                    floor = total
                    yield total, Rule(decisions, option, tuple(signs[each] for each in sorted(needed)))


def best_signs(holds: Floats, gain: Floats) -> Iterator[list[int]]:
    """The signs that pick out the most gain: none, the best one, the best pair, and that with a third."""
    yield []
    if len(holds):
        pairs = (holds * gain) @ holds.T
        pair = list(divmod(int(pairs.argmax()), len(holds)))
        yield [int(pairs.diagonal().argmax())]
        yield pair
        yield [*pair, int((holds @ (gain * holds[pair].prod(axis=0))).argmax())]


def _taken(decisions: Decisions, rules: Sequence[Rule]) -> Ints:
    """By decision: the option that the rules take."""
    taken: Ints = (decisions.edge == 0).argmax(axis=1).astype(np.int32)
    for rule in reversed(rules):
        if rule.decisions is decisions:
            taken[rule.applies()] = rule.option
    return taken


def phrase(decisions: Decisions, option: int) -> str:
    """An option as something to do, in its system's wording if it has any."""
    label, name = decisions.label, decisions.options[option]
    wording = decisions.fight.entrants[decisions.side].system.wording
    return wording.get(f"{label}.{name}", f"for {names.words(label)}, choose {spell(name)}")


def in_words(decisions: Decisions, rules: Sequence[Rule]) -> Iterator[str]:
    """The lines for one choice, to be read from the top."""
    lines: list[str] = []
    left = np.ones(len(decisions.nodes), np.bool_)
    own = [rule for rule in rules if rule.decisions is decisions]
    while left.any():
        rule = own.pop(0) if own else _plain_rule(decisions, left, may_have_sign=len(lines) < MOST_LINES)
        if rule is None:
            lines.append(f"for {names.words(decisions.label)}, take the first option on offer")
            break
        applies = rule.applies()
        if (applies & left).any():
            left &= ~applies
            when = f" when {names.listed(sign.words for sign in rule.signs)}" if rule.signs else ""
            lines.append(phrase(decisions, rule.option) + (when or " whenever you can" * bool(left.any())))
    for place, line in enumerate(lines):
        yield f"Otherwise {line}." if place else f"{line[0].upper()}{line[1:]}."


def _plain_rule(decisions: Decisions, left: Flags, may_have_sign: bool) -> Rule | None:
    """A rule that says what plain tactics do at some of the decisions left, and is wrong at none.

    An option can be the first in one position and a later one in another, as advancing is for an archer.
    """
    first = _taken(decisions, [])
    options = np.unique(first[left]).tolist()

    def covers(rule: Rule) -> int:
        taken = first[rule.applies() & left]
        return len(taken) if (taken == rule.option).all() else 0

    if simple := next(filter(covers, (Rule(decisions, each) for each in options)), None):
        return simple
    signed = [Rule(decisions, each, (sign,)) for each in options for sign in decisions.signs if may_have_sign]
    return max(filter(covers, signed), key=covers, default=None)
