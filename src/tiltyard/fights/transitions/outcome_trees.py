"""Every phase's outcomes as game trees in flat arrays, which compiled code can read.

A node is a roll or a choice. A leaf is a *move*: the new condition, the exit to take, the message and the
shared state. Python's values are interned in a `Catalog`, so that the arrays hold only their numbers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tiltyard.fights.running.enumerator import Changed, Choice, Spread
from tiltyard.fights.transitions.index import Floats, Ints, new_index

CHANCE, ATTACKER, TARGET = 0, 1, 2  # who decides at a node
DECIDER, SIZE, FIRST, LAST = range(4)  # a node's columns. Its edges are FIRST:LAST
# An edge's columns. It leads to a CHILD node, or if that is -1, to a move.
# A CONDITION or SHARED of 0 is unchanged.
CHILD, CONDITION, EXIT, MESSAGE, SHARED = range(5)
VARIES = -1  # in place of a tree's root: the outcomes depend on the shared state


class Trees(NamedTuple):
    """A tree is the SIZE nodes that end with its root."""

    nodes: Ints
    edges: Ints
    weight: Floats


class Offer(NamedTuple):
    """What a choice node offers, and the message that it is about."""

    label: str
    options: tuple[Any, ...]
    about: Any


class Catalog:
    """Numbers the conditions, messages and other values that the trees hold. 0 is None."""

    def __init__(self) -> None:
        self.values: list[Any] = [None]
        self._numbers: dict[tuple[type, Any], int] = {(type(None), None): 0}

    def number(self, value: Any) -> int:
        key = (value.__class__, value)
        number = self._numbers.get(key)
        if number is None:
            self.values.append(value)
            number = self._numbers[key] = len(self.values) - 1
        return number

    def find(self, value: Any) -> int:
        return self._numbers.get((value.__class__, value), -1)


class OutcomeTrees:
    """It grows, and never changes what it holds."""

    def __init__(self) -> None:
        self.catalog = Catalog()
        self.choices: dict[int, Offer] = {}  # by node
        self.arrays = Trees(np.empty((0, 4), np.int32), np.empty((0, 5), np.int32), np.empty(0))
        self.nodes = self.edges = 0

    def add(self, spreads: Sequence[Spread | None], inputs: Sequence[tuple[Any, Any, Any]]) -> list[int]:
        """Store the spreads of some (view, message, shared state). Gives their roots, or VARIES for None."""
        nodes: list[int] = []
        edges: list[int] = []
        weights: list[float] = []
        number = self.catalog.number

        def grow(spread: Spread, about: Any, lowest: int) -> int:
            own: list[int] = []
            for outcome, _ in spread:
                if type(outcome) is Choice:
                    options = [grow(each, about, lowest) for each in outcome.spreads]
                    by = ATTACKER if outcome.by == "attacker" else TARGET
                    node = close(by, [x for each in options for x in (each, 0, 0, 0, 0)], lowest)
                    weights.extend([1] * len(options))
                    self.choices[node] = Offer(outcome.label, outcome.options, about)
                    own += (node, 0, 0, 0, 0)
                else:
                    (condition, place, message), shared = (
                        outcome if type(outcome) is Changed else (outcome, None)
                    )
                    own += (-1, number(condition), place, number(message) if place >= 0 else 0)
                    own.append(0 if shared is None else number(shared))
            weights.extend([weight for _, weight in spread])
            return close(CHANCE, own, lowest)

        def close(decider: int, own: list[int], lowest: int) -> int:
            node, first = self.nodes + len(nodes) // 4, self.edges + len(edges) // 5
            nodes.extend((decider, node - lowest + 1, first, first + len(own) // 5))
            edges.extend(own)
            return node

        roots, first_node, first_edge = [], self.nodes, self.edges
        for spread, (_, about, _) in zip(spreads, inputs, strict=True):
            node = first_node + len(nodes) // 4
            if spread is None:
                roots.append(VARIES)
            elif len(spread) == 1 and type(move := spread[0][0]) is tuple:  # as most are
                edge, (condition, place, message) = first_edge + len(weights), move
                nodes += (CHANCE, 1, edge, edge + 1)
                edges += (-1, number(condition), place, number(message) if place >= 0 else 0, 0)
                weights.append(1)
                roots.append(node)
            else:
                roots.append(grow(spread, about, node))
        self.arrays = Trees(
            _extended(self.arrays.nodes, self.nodes, nodes),
            _extended(self.arrays.edges, self.edges, edges),
            _extended(self.arrays.weight, self.edges, weights),
        )
        self.nodes, self.edges = self.nodes + len(nodes) // 4, self.edges + len(weights)
        return roots


class Store:
    """What has been worked out, by (table, condition or view, message, shared state or 0).

    A phase's entry is the root of a tree, and a view's is a catalog number. A condition's status is its
    health, or if it is out, the complement of its ending's number.
    """

    def __init__(self) -> None:
        self.trees, self.known = OutcomeTrees(), new_index()

    @property
    def size(self) -> int:
        return self.trees.edges + int(self.known.size[0])


def _extended(array: Any, used: int, flat: list[Any]) -> Any:
    more = np.array(flat, array.dtype).reshape(-1, *array.shape[1:])
    if used + len(more) > len(array):
        array, before = np.empty((2 * (used + len(more)), *array.shape[1:]), array.dtype), array
        array[:used] = before[:used]
    array[used : used + len(more)] = more
    return array
