"""What a solved duel says of one fight in progress: the chance of winning, and what each option is worth."""

from collections.abc import Callable, Generator, Iterator, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from tiltyard.fights import figures
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.running import walks
from tiltyard.fights.running.chain import JUDGED, A, B, Position
from tiltyard.fights.running.enumerator import Choice, Enumerator, Spread
from tiltyard.fights.running.orders import Orders
from tiltyard.fights.solver import passes
from tiltyard.fights.solver.strategy import DRAW
from tiltyard.fights.transitions.index import Floats
from tiltyard.results import once
from tiltyard.rules import Referee, System
from tiltyard.rules.chances import Chance
from tiltyard.rules.referee import H, R, Role, Step

SAME = 1e-11


class Outlook:
    """Solves a duel when it is made.

    The solver has values only between turns. Within a turn, the rest of it is searched (expectiminimax).
    """

    def __init__(self, matchup: Matchup, orders: tuple[Orders, Orders]) -> None:
        self.matchup, self.chain, self.fight = matchup, matchup.chain, matchup.fight(orders)
        system, options = matchup.system, matchup.game.options
        self._enumerators = {
            A: Enumerator(system, options, orders),
            B: Enumerator(system, options, orders[::-1]),
        }

    def chances(self, at: Position) -> tuple[float, float] | None:
        """A's chances to win and to lose; None in a position beyond the cut-off tail of exploding dice."""
        node = self.fight.node_at(at)
        if node is None:
            return None
        found = [float(each[node]) for each in self._chances()]
        win, lose, _, _ = figures.honest(found, [each > 0 for each in found])
        return win, lose

    def is_endless(self, at: Position) -> bool:
        node = self.fight.node_at(at)
        return node is not None and not any(each[node] for each in self._chances()[:3])

    def score(self, at: Position, answers: Sequence[Any]) -> float:
        """A's score, if the phase at a position begins with these rolls and choices."""
        return figures.settled(self._worth(at, answers)[0])

    def win(self, at: Position, answers: Sequence[Any]) -> float:
        """A's chance to win, likewise."""
        return figures.settled(self._worth(at, answers)[1])

    def _worth(self, at: Position, answers: Sequence[Any]) -> Floats:
        """A's score and its chance to win."""

        def worth(key: tuple[Position, bool]) -> Generator[Any, Floats, Floats]:
            at, is_resumed = key
            link = self.chain.links[at.link]
            if link.mark & JUDGED and not is_resumed:
                return self._score(at)

            def rule(ref: Referee, *arguments: Any) -> Any:
                resumed = _Resumed(ref, answers if is_resumed else (), self.matchup.system)
                return link.phase.rule(resumed, *arguments)

            arguments = self.chain.arguments(self.matchup.entrants, at)
            spread = self._enumerators[link.attacker].spread(rule, *arguments, shared=at.shared)
            return (yield from self._mean(at, spread))

        for enumerator in self._enumerators.values():
            enumerator.refill()
        return walks.backward((at, True), worth, {})  # type: ignore[no-any-return]

    def best(self, turn: Position, chooser: int, label: str, scores: dict[Any, float]) -> Any:
        """Of options with these scores for A, the one that best play takes in the turn that began so."""
        top = max(scores.values()) if chooser == A else min(scores.values())
        equal = [option for option, score in scores.items() if abs(score - top) <= SAME]
        # Of equal options, some may only mark time. The solver's own pick never does.
        fight, graph = self.fight, self.fight.graph
        for node in self._choices_in_turn(fight.node_at(turn)) if len(equal) > 1 else ():
            choice = fight.offers[fight.legend.node[graph.row[node]]]
            if (choice.label, choice.options) == (label, tuple(scores)):
                worth = fight.best_scores()[graph.child[graph.first[node] : graph.first[node + 1]]]
                if np.allclose(worth, list(scores.values()), rtol=0, atol=SAME):
                    return choice.options[graph.pick[node]]
        return equal[0]

    @once
    def _chances(self) -> list[Any]:
        """From every position: a win, a loss, both out, and no end."""
        fight, found = self.fight, []
        for winner in (A, B, 0, None):
            value = np.zeros(len(fight.graph.row))
            value[fight.endings] = fight.winners == winner
            passes.backward(fight.graph, fight.every_option, value, float(winner is None))
            found.append(value)
        return found

    def _mean(self, at: Position, spread: Spread) -> Generator[Any, Floats, Floats]:
        total = np.zeros(2)
        for outcome, chance in spread:
            if type(outcome) is Choice:
                scores = []
                for each in outcome.spreads:
                    scores.append((yield from self._mean(at, each)))
                is_a = (outcome.by == "attacker") == (self.chain.links[at.link].attacker == A)
                total += chance * (max if is_a else min)(scores, key=itemgetter(0))
            else:
                total += chance * (yield self.chain.after(at, outcome), False)
        return total

    def _score(self, at: Position) -> Floats:
        a_out, b_out = self.matchup.a.is_out(at.conditions[0]), self.matchup.b.is_out(at.conditions[1])
        if a_out or b_out:
            return np.array([DRAW if a_out and b_out else float(b_out), float(not a_out)])
        node = self.fight.node_at(at)
        return np.array(
            [DRAW, 0] if node is None else [self.fight.best_scores()[node], self._chances()[0][node]]
        )

    def _choices_in_turn(self, turn: int | None) -> Iterator[int]:
        graph, waiting = self.fight.graph, [] if turn is None else [turn]
        seen = set(waiting)
        while waiting:
            node = waiting.pop()
            if graph.decider[graph.row[node]]:
                yield node
            children = graph.child[graph.first[node] : graph.first[node + 1]]
            inside = children[self.fight.legend.mark[graph.row[children]] == 0].tolist()
            waiting += [each for each in inside if each not in seen]
            seen.update(inside)


class _Resumed(Referee):
    """Gives the answers that a phase has had so far, then leaves the rest to another referee."""

    def __init__(self, then: Referee, answers: Sequence[Any], system: System) -> None:
        self.then, self.options, self.left, self.system = then, then.options, list(reversed(answers)), system

    @property
    def shared(self) -> Any:
        return self.then.shared

    @shared.setter
    def shared(self, value: Any) -> None:
        self.then.shared = value

    def choose(self, label: str, options: Sequence[H], by: Role = "attacker") -> H:
        chosen: H = self.left.pop() if self.left else self.then.choose(label, options, by)
        return chosen

    def note(self, label: str, value: H, among: Sequence[H] = ()) -> H:
        return value

    def _answer(self, label: str, make: Callable[..., Chance], *arguments: Any) -> Any:
        return self.left.pop() if self.left else self.then._answer(label, make, *arguments)

    def _take(self, step: Step[..., R], arguments: tuple[Any, ...], named: dict[str, Any]) -> R:
        if not self.left:
            return self.then._take(step, arguments, named)
        return self.system.rule_of(step)(self, *arguments, **named)  # type: ignore[no-any-return]
