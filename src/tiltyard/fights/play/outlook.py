"""What a solved duel says of one fight in progress: the chance of winning, and what each option is worth."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tiltyard.fights import figures
from tiltyard.fights.matchup import A, B, Matchup
from tiltyard.fights.running.enumerator import Choice, Enumerator, Spread
from tiltyard.fights.running.orders import Orders
from tiltyard.fights.running.turn import take_turn
from tiltyard.fights.solver import passes
from tiltyard.fights.solver.rows import TURN
from tiltyard.fights.solver.strategy import DRAW
from tiltyard.rules import Referee
from tiltyard.rules.chances import Chance
from tiltyard.rules.referee import H, R, Role, Step

SAME = 1e-11


class Outlook:
    """Conditions are always given as (A's, B's)."""

    def __init__(self, matchup: Matchup, orders: tuple[Orders, Orders]) -> None:
        self.matchup, self.fight = matchup, matchup.fight(orders)
        system, options = matchup.game.system, matchup.game.options
        self._enumerators = {
            A: Enumerator(system, options, orders),
            B: Enumerator(system, options, orders[::-1]),
        }

    def chances(self, to_act: int, conditions: Sequence[Any]) -> tuple[float, float] | None:
        """A's chances to win and to lose; None in a position beyond the cut-off tail of exploding dice."""
        node = self.fight.node_at(to_act, *conditions)
        if node is None:
            return None
        found = [float(each[node]) for each in self._chances]
        win, lose, _, _ = figures.honest(found, [each > 0 for each in found])
        return win, lose

    def is_endless(self, to_act: int, conditions: Sequence[Any]) -> bool:
        node = self.fight.node_at(to_act, *conditions)
        return node is not None and not any(each[node] for each in self._chances[:3])

    def scores(self, active: int, conditions: Sequence[Any], answers: Sequence[Any]) -> float:
        """A's score, if the active side's turn begins with these rolls and choices."""
        step = 1 if active == A else -1
        entrants = (self.matchup.a, self.matchup.b)[::step]

        def rest_of_turn(ref: Referee) -> tuple[Any, ...]:
            resumed = _Resumed(ref, answers, self.matchup.game.system._rule)
            return take_turn(resumed, *entrants, *conditions[::step])[:2][::step]

        return self._worth(self._enumerators[active].spread(rest_of_turn), active)

    def best(
        self, active: int, conditions: Sequence[Any], chooser: int, label: str, scores: dict[Any, float]
    ) -> Any:
        """Of options with these scores for A, the one that best play takes."""
        top = max(scores.values()) if chooser == A else min(scores.values())
        equal = [option for option, score in scores.items() if abs(score - top) <= SAME]
        # Of equal options, some may only mark time. The solver's own pick never does.
        fight, graph = self.fight, self.fight.graph
        for node in self._choices_in_turn(fight.node_at(active, *conditions)) if len(equal) > 1 else ():
            choice = fight.forest.choices[fight.legend.node[graph.row[node]]]
            if (choice.label, choice.options) == (label, tuple(scores)):
                worth = fight.scores[graph.child[graph.first[node] : graph.first[node + 1]]]
                if np.allclose(worth, list(scores.values()), rtol=0, atol=SAME):
                    return choice.options[graph.pick[node]]
        return equal[0]

    @cached_property
    def _chances(self) -> list[Any]:
        """From every position: a win, a loss, both out, and no end."""
        fight, found = self.fight, []
        for winner in (A, B, 0, None):
            value = np.zeros(len(fight.graph.row))
            value[fight.endings] = fight.winners == winner
            passes.backward(fight.graph, fight.every_option, value, float(winner is None))
            found.append(value)
        return found

    def _worth(self, spread: Spread, active: int) -> float:
        total = 0.0
        for outcome, chance in spread:
            if type(outcome) is Choice:
                pick = max if (outcome.by == "attacker") == (active == A) else min
                total += chance * pick(self._worth(each, active) for each in outcome.spreads)
            else:
                total += chance * self._score(A + B - active, outcome)
        return total

    def _score(self, to_act: int, conditions: Sequence[Any]) -> float:
        a_out, b_out = self.matchup.a.is_out(conditions[0]), self.matchup.b.is_out(conditions[1])
        if a_out or b_out:
            return DRAW if a_out and b_out else float(b_out)
        node = self.fight.node_at(to_act, *conditions)
        return DRAW if node is None else float(self.fight.scores[node])

    def _choices_in_turn(self, turn: int | None) -> Iterator[int]:
        fight, graph = self.fight, self.fight.graph
        waiting = [] if turn is None else [turn]
        while waiting:
            node = waiting.pop()
            if graph.decider[graph.row[node]]:
                yield node
            children = graph.child[graph.first[node] : graph.first[node + 1]]
            waiting += children[fight.mark[children] != TURN].tolist()


class _Resumed(Referee):
    """Gives the answers that a turn has had so far, then leaves the rest to another referee."""

    def __init__(
        self, then: Referee, answers: Sequence[Any], rule_of: Callable[..., Callable[..., Any]]
    ) -> None:
        self.then, self.options, self.left, self.rule_of = (
            then,
            then.options,
            list(reversed(answers)),
            rule_of,
        )

    def choose(self, label: str, options: Sequence[H], by: Role = "attacker") -> H:
        chosen: H = self.left.pop() if self.left else self.then.choose(label, options, by)
        return chosen

    def note(self, label: str, value: H, among: Sequence[H] = ()) -> H:
        return value

    def _answer(self, label: str, make: Callable[..., Chance], *arguments: Any) -> Any:
        return self.left.pop() if self.left else self.then._answer(label, make, *arguments)

    def _take(self, step: Step[..., R], arguments: tuple[Any, ...], named: dict[str, Any]) -> R:
        result: R = (
            self.rule_of(step)(self, *arguments, **named)
            if self.left
            else self.then._take(step, arguments, named)
        )
        return result
