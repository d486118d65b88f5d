"""Every step's outcomes as trees in flat arrays, which compiled code can read."""

from array import array
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.running.enumerator import Choice, Spread

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float64]

CHANCE, ATTACKER, TARGET = 0, 1, 2  # who decides at a node


class Trees(NamedTuple):
    """Node n's edges are start[n]:start[n + 1]. An edge leads to a node, or if negative to the leaf ~child.

    A tree is the `size[root]` nodes that end with its root.
    """

    decider: Ints
    size: Ints
    start: Longs
    child: Ints
    weight: Floats


class Tree(NamedTuple):
    root: int
    leaves: tuple[int, ...]


class Offer(NamedTuple):
    """What a choice node offers, and the intent, blow or harm that it is about."""

    label: str
    options: tuple[Any, ...]
    about: Any


class Forest:
    """Grows and never changes what it holds. Leaves are numbers in a catalog of values, where 0 is None."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self.choices: dict[int, Offer] = {}  # by node
        self._numbers: dict[tuple[type, Any], int] = {}
        self._flat: dict[tuple[tuple[int, ...], tuple[float, ...]], Tree] = {}
        self._sure: dict[int, Tree] = {}
        self._columns = (array("i"), array("i"), array("q", [0]), array("i"), array("d"))
        self._trees: Trees | None = None
        self.number(None)

    def __len__(self) -> int:
        return len(self._columns[-1])

    def number(self, value: Any) -> int:
        key = (value.__class__, value)
        number = self._numbers.get(key)
        if number is None:
            number = self._numbers[key] = len(self.values)
            self.values.append(value)
        return number

    def find(self, value: Any) -> int | None:
        return self._numbers.get((value.__class__, value))

    def plant(self, spread: Spread, leaf: Callable[[Any], int], about: Any) -> Tree:
        """Store a spread. Like trees without choices are stored once, so what follows them is shared."""
        if len(spread) == 1 and type(spread[0][0]) is not Choice:
            return self.sure(leaf(spread[0][0]))
        outcomes, weights = zip(*spread, strict=True)
        if Choice in map(type, outcomes):
            first, leaves = len(self._columns[0]), list[int]()
            return Tree(self._grow(spread, leaf, leaves, first, about), tuple(dict.fromkeys(leaves)))
        return self._flat_tree(tuple(map(leaf, outcomes)), weights)

    def sure(self, leaf: int) -> Tree:
        tree = self._sure.get(leaf)
        if tree is None:
            tree = self._sure[leaf] = self._flat_tree((leaf,), (1,))
        return tree

    def trees(self) -> Trees:
        if self._trees is None:
            self._trees = Trees(*map(np.array, self._columns))
        return self._trees

    def _flat_tree(self, leaves: tuple[int, ...], weights: tuple[float, ...]) -> Tree:
        tree = self._flat.get((leaves, weights))
        if tree is None:
            root = self._add(CHANCE, [~leaf for leaf in leaves], weights, len(self._columns[0]))
            tree = self._flat[leaves, weights] = Tree(root, leaves)
        return tree

    def _grow(
        self, spread: Spread, leaf: Callable[[Any], int], leaves: list[int], first: int, about: Any
    ) -> int:
        children = []
        for outcome, _ in spread:
            if type(outcome) is Choice:
                after = [self._grow(each, leaf, leaves, first, about) for each in outcome.spreads]
                node = self._add(
                    ATTACKER if outcome.by == "attacker" else TARGET, after, (1,) * len(after), first
                )
                self.choices[node] = Offer(outcome.label, outcome.options, about)
                children.append(node)
            else:
                leaves.append(leaf(outcome))
                children.append(~leaves[-1])
        return self._add(CHANCE, children, tuple(weight for _, weight in spread), first)

    def _add(self, decider: int, children: list[int], weights: tuple[float, ...], first: int) -> int:
        deciders, sizes, starts, all_children, all_weights = self._columns
        deciders.append(decider)
        sizes.append(len(deciders) - first)
        all_children.extend(children)
        all_weights.extend(weights)
        starts.append(len(all_children))
        self._trees = None
        return len(deciders) - 1
