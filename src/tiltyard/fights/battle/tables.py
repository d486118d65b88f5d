"""The transition tables of a compiled battle, filled as its runs come to need them."""

from itertools import islice, product
from typing import Any

import numpy as np

from tiltyard.errors import TooLargeError
from tiltyard.fights.battle.figures import STATUS, USES, Figures, View
from tiltyard.fights.battle.melee import AT_OTHER, terms_of
from tiltyard.fights.battle.simulator import NEITHER, NUMBER_BITS, SLICES, Forces, prepare
from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.transitions.index import Ints, Longs
from tiltyard.fights.transitions.lookups import EXITS, MARK, NOTHING, PHASE, SIDE, VIEW, Slots
from tiltyard.fights.transitions.tables import Tables
from tiltyard.rules.referee import HEADCOUNTS

MOST_RULE_RUNS = 2_000_000  # to fill the tables, past which battles are run through the rules


class BattleTables:
    def __init__(self, field: Battlefield, tables: Tables) -> None:
        self.figures, self._trees = Figures(), tables.store.trees
        self.terms = terms_of(field, self._trees.catalog)
        self.slots = Slots(tables, has_shared=self.terms.shared != 0)
        system, fighters = field.system, [unit.entrant.fighter for unit in field.units]
        views = [[self.slots.view(View(system, of), each) for of in (STATUS, USES)] for each in fighters]
        self.forces = Forces(
            np.array(field.fighters, np.int32),
            np.array(views, np.int32)[field.fighters],
            *self._chains(field),
            edges=np.zeros(0, np.int32),
            figures=np.zeros((0, 3 + max(map(len, field.limited)))),
            bounds=np.zeros(0, np.int64),
            guide=np.zeros(0, np.int32),
            questions=np.zeros((0, 2), np.int32),
        )
        self._values = self._nodes = self._choices = 0  # of the trees' own, those that the forces cover
        self._catch_up()

    def fill(self, wanted: Ints) -> None:
        self.slots.fill(wanted)
        self._catch_up()

    def _chains(self, field: Battlefield) -> tuple[Ints, Ints, Longs]:
        """A chain for each pair of units that can meet."""
        units, chains, length = field.units, list[Ints](), len(field.chain.links)
        sides = [number for number, side in enumerate(field.sides) for _ in side]
        pair = np.zeros((len(units), len(units)), np.int32)
        for a, b in product(range(len(units)), repeat=2):
            if (sides[a] == 0) != (sides[b] == 0) or (sides[a] == sides[b] and self.terms.entries[AT_OTHER]):
                pair[a, b] = len(chains) * length
                fighters = units[a].entrant.fighter, units[b].entrant.fighter
                orders = field.orders[sides[a] > 0], field.orders[sides[b] > 0]
                chains.append(self.slots.links(field.chain, fighters, orders))
        links = np.concatenate(chains)
        slot, mark, side, view, first = links[:, [PHASE, MARK, SIDE, VIEW, EXITS]].astype(np.int64).T
        phases = np.tile([max(0, len(link.exits) - 1) for link in field.chain.links], len(chains))
        part = ((first + np.arange(len(links)) // length * length) << 32) + phases
        steps = [slot << 2 * NUMBER_BITS, mark, np.where(view == NOTHING, NEITHER, side), part]
        return pair, links, np.stack(steps, axis=1).ravel()

    def _catch_up(self) -> None:
        trees, values = self._trees, self._trees.catalog.values
        if self.slots.tables.runs > MOST_RULE_RUNS or len(values) >> NUMBER_BITS:
            raise TooLargeError("its tables would take too long to fill")
        rows = len(values), trees.edges, SLICES * trees.edges, trees.nodes
        figures, bounds, guide, questions = map(_with_rows, self.forces[-4:], rows)
        for number in range(self._values, len(values)):
            if row := self.figures.of(values[number])[: figures.shape[1]]:
                figures[number, : len(row)] = row
        for node, offer in islice(reversed(trees.choices.items()), len(trees.choices) - self._choices):
            questions[node] = HEADCOUNTS.index(offer.label), min(offer.options[1], 2**30)
        prepare(trees.arrays, self._nodes, trees.nodes, bounds, guide)
        self._values, self._nodes, self._choices = len(values), trees.nodes, len(trees.choices)
        self.forces = self.forces._replace(
            edges=trees.arrays.edges.ravel(), figures=figures, bounds=bounds, guide=guide, questions=questions
        )


def _with_rows(array: Any, rows: int) -> Any:
    if rows <= len(array):
        return array
    return np.concatenate([array, np.zeros((2 * rows - len(array), *array.shape[1:]), array.dtype)])
