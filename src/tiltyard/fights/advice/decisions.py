"""One side's decisions in a solved duel, and what a player could notice at each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltyard import names
from tiltyard.fights.running.chain import A, B
from tiltyard.fights.running.narrator import shared_name
from tiltyard.fights.solver.fight import Fight
from tiltyard.fights.solver.graph import Nodes
from tiltyard.fights.transitions.index import Flags, Floats, Ints
from tiltyard.rules import conditions
from tiltyard.rules.chances import spell

MOST_THRESHOLDS = 24  # for one number


@dataclass(frozen=True, eq=False)
class Sign:
    """Something that a player can check at a glance, and at which decisions it holds."""

    words: str
    holds: Flags


class Decisions:
    """Every position at which one side faces one choice."""

    def __init__(self, fight: Fight, side: int, label: str, nodes: Nodes) -> None:
        self.fight, self.side, self.label, self.nodes = fight, side, label, nodes
        graph = fight.graph
        kinds, self._kind = np.unique(fight.legend.node[graph.row[nodes]], return_inverse=True)
        self._choices = [fight.offers[each] for each in kinds.tolist()]
        self.options = list(dict.fromkeys(option for each in self._choices for option in each.options))
        edges = [
            [each.options.index(o) if o in each.options else -1 for o in self.options]
            for each in self._choices
        ]
        self.edge: Ints = np.array(edges, np.int32)[self._kind]
        """By decision and option: the edge that takes it, or -1 if it is not on offer."""

    @classmethod
    def of(cls, fight: Fight, side: int) -> list["Decisions"]:
        nodes = fight.choices[fight.graph.decider[fight.graph.row[fight.choices]] == side]
        kinds, kind = np.unique(fight.legend.node[fight.graph.row[nodes]], return_inverse=True)
        labels = [fight.offers[each].label for each in kinds.tolist()]
        return [
            cls(fight, side, label, nodes[np.array([each == label for each in labels])[kind]])
            for label in dict.fromkeys(labels)
        ]

    def regret(self, scores: Floats, among: Any = slice(None)) -> Floats:
        """By decision and option: the score given up by taking it once; 0 where it is not on offer."""
        graph, nodes, edge = self.fight.graph, self.nodes[among], self.edge[among]
        after = scores[graph.child[graph.first[nodes][:, None] + np.maximum(edge, 0)]]
        return np.where(edge < 0, 0, (scores[nodes][:, None] - after) * (1 if self.side == A else -1))

    @cached_property
    def signs(self) -> list[Sign]:
        """Of signs that hold at just the same decisions, only the first."""
        found: dict[bytes, Sign] = {}
        for sign in [
            *self._fighter_signs(self.side),
            *self._fighter_signs(A + B - self.side),
            *self._shared_signs(),
            *self._input_signs(),
        ]:
            if sign.holds.any() and not sign.holds.all():
                found.setdefault(np.packbits(sign.holds).tobytes(), sign)
        return list(found.values())

    def _fighter_signs(self, side: int) -> Iterator[Sign]:
        entrant = self.fight.entrants[side]
        wording = entrant.system.wording
        numbers, index = np.unique(self.fight.conditions(self.nodes, side), return_inverse=True)
        found = [self.fight.values[each] for each in numbers.tolist()]
        who, has, is_ = ("you", "have", "are") if side == self.side else ("your foe", "has", "is")
        health = entrant.system.health_name
        yield from _signs(
            [entrant.health(each) for each in found],
            index,
            lambda amount: f"{who} {has} {names.counted(amount, health)} left",
        )
        for name, values in _by_field([conditions.fields_of(each) for each in found]).items():
            word = wording.get(name, names.words(name))
            if all(isinstance(each, bool) for each in values):
                yield from _flag_signs(values, index, f"{who} {is_} {word}", f"{who} {is_} not {word}")
            else:
                yield from _signs(values, index, lambda amount, word=word: f"{who} {has} {amount} {word}")  # type: ignore[misc]

    def _shared_signs(self) -> Iterator[Sign]:
        """Of what the fight itself holds, such as the distance."""
        fight, system = self.fight, self.fight.entrants[self.side].system
        numbers, index = np.unique(fight.legend.shared[fight.graph.row[self.nodes]], return_inverse=True)
        picks = [(self.edge == each).argmax(axis=1) for each in (0, fight.graph.pick[self.nodes, None])]
        for name, values in _by_field([conditions.fields_of(fight.values[each]) for each in numbers]).items():
            word = f"the {shared_name(system, name)}"
            values = [float(each) if isinstance(each, Fraction) else each for each in values]
            if all(isinstance(each, bool) for each in values):
                yield from _flag_signs(values, index, f"{word} holds", f"{word} does not hold")
            else:
                yield from _signs(values, index, lambda amount, word=word: f"{word} is {amount}", picks)  # type: ignore[misc]

    def _input_signs(self) -> Iterator[Sign]:
        """Of the intent, blow or harm that the choice is about."""
        wording = self.fight.entrants[self.side].system.wording
        inputs = [{} if each.about is None else conditions.fields_of(each.about) for each in self._choices]
        for name, values in _by_field(inputs).items():
            word = wording.get(name, "the blow" if name == "condition" else f"the {names.words(name)}")
            if all(isinstance(each, bool) for each in values):
                word = wording.get(name, names.words(name))
                yield from _flag_signs(values, self._kind, f"the blow is {word}", f"the blow is not {word}")
            else:
                yield from _signs(values, self._kind, lambda amount, word=word: f"{word} is {amount}")  # type: ignore[misc]


def _by_field(records: list[dict[str, Any]]) -> Mapping[str, list[Any]]:
    return {
        name: [each.get(name) for each in records]
        for name in dict.fromkeys(n for each in records for n in each)
    }


def _flag_signs(values: list[bool], index: NDArray[np.intp], yes: str, no: str) -> Iterator[Sign]:
    holds = np.array(values)[index]
    yield from (Sign(yes, holds), Sign(no, ~holds))


def _signs(
    values: list[Any],
    index: NDArray[np.intp],
    words: Callable[[str], str],
    picks: Sequence[NDArray[np.intp]] = (),
) -> Iterator[Sign]:
    """A number with many values is cut at even steps, or if `picks` are given, where those change most."""
    if not all(type(each) in (int, float) for each in values):
        for value in dict.fromkeys(values):
            holds = np.array([each == value for each in values])[index]
            yield from (Sign(words(spell(value)), holds), Sign(words(f"not {spell(value)}"), ~holds))
        return
    amounts, steps = np.array(values)[index], sorted(set(values))
    cuts: Sequence[int] = range(0, len(steps) - 1, 1 + len(steps) // (MOST_THRESHOLDS + 1))
    if picks:
        change = sum(_change(np.searchsorted(steps, amounts), each) for each in picks)
        cuts = sorted(np.argsort(-change, kind="stable")[:MOST_THRESHOLDS].tolist())
    for at in cuts:
        low, high = (f"{each:.10g}" for each in steps[at : at + 2])
        is_top = at + 2 == len(steps)
        yield Sign(words(f"at most {low}" if at else low), amounts <= steps[at])
        yield Sign(words(high if is_top else f"exactly {high}"), amounts == steps[at + 1])
        yield Sign(words(high if is_top else f"at least {high}"), amounts >= steps[at + 1])


def _change(step: NDArray[np.intp], picks: NDArray[np.intp]) -> Floats:
    """From each step to the next, how much each option's share of the picks changes."""
    counts = np.zeros((step.max() + 1, picks.max() + 1))
    np.add.at(counts, (step, picks), 1)
    change: Floats = np.abs(np.diff(counts / counts.sum(axis=1, keepdims=True), axis=0)).sum(axis=1)
    return change
