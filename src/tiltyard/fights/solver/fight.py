"""A duel as a solved graph: each position pairs one of its `rows` with a condition of the other fighter."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tiltyard.errors import TooLargeError
from tiltyard.fights.running.chain import OUT, ROUND, TURN, A, B, Position
from tiltyard.fights.solver.graph import EVERY, Graph, Nodes, run, unfold
from tiltyard.fights.solver.lumping import lumped
from tiltyard.fights.solver.passes import Solution
from tiltyard.fights.solver.rows import join
from tiltyard.fights.transitions.index import Flags, Floats, Ints
from tiltyard.fights.transitions.search import Reachable

MOST_POSITIONS = 25_000_000
MOST_EDGES = 200_000_000
MOST_CELLS = 500_000_000  # in the table that numbers positions; those never reached take no memory


class Fight(Solution):
    """Builds and solves a duel that begins at the positions that `found` began from, with the given chances.

    Links with the marks `counted` keep nodes of their own, so that they can be counted. If `lump`, conditions
    that play alike are merged: the final health and the counts still hold, but `node_at` does not work.
    """

    def __init__(
        self, found: Reachable, chances: Sequence[float], *, counted: int = 0, lump: bool = False
    ) -> None:
        self.entrants, self.missing = dict(zip((A, B), found.entrants, strict=True)), found.missing
        self.values, self.offers, self._catalog = found.catalog.values, found.choices, found.catalog
        self.rows, self.legend, self.held_as, begins = join(found, counted)
        # By beginning: the mark that its rounds are counted by.
        self._leads = np.where(self.legend.mark[begins[:, 0]] & A, A, B)
        self._chances, self.is_lumped = np.array(chances), lump
        if lump:
            self.legend.mark[:] &= ~(TURN | ROUND) | sum(self.leads)
            self.rows, self.legend, self.held_as, begins = lumped(
                self.rows, self.legend, self.held_as, begins
            )
            for mark in self.leads:
                self._count_later(mark)
        self._unfold(begins)
        self.endings = np.flatnonzero(self.marked(OUT)).astype(np.uint32)  # the active fighter is out
        held = self.held[self.endings]
        self.winners = np.where(self.held_as.status[held] < -1, 0, self.held_as.side[held])
        self._settle_picks(np.arange(len(begins), dtype=np.uint32))

    def marked(self, marks: int) -> Flags:
        """By node: whether a link with one of these marks begins there."""
        return (self.legend.mark & marks > 0)[self.graph.row]

    def beginning(self, lead: int = ROUND) -> Floats:
        """The chance of starting at each node, if rounds are counted by one of the marks `lead`."""
        mass = np.zeros(len(self.graph.row))
        mass[self._roots] = self._chances * (self._leads & lead > 0)
        return mass

    @cached_property
    def leads(self) -> list[int]:
        return sorted(set(self._leads.tolist()))

    def conditions(self, nodes: Nodes, side: int) -> Ints:
        """A side's condition at each node, as a catalog number."""
        rows, held = self.graph.row[nodes], self.held_as.condition[self.held[nodes]]
        return np.where(self.legend.side[rows] == side, self.legend.condition[rows], held)

    def offered(self, side: int) -> dict[str, list[Any]]:
        """The options that a side is ever offered, by choice."""
        found: dict[str, dict[Any, None]] = {}
        rows = self.graph.row[self.choices]
        for node in sorted(set(self.legend.node[rows[self.rows.decider[rows] == side]].tolist())):
            label, options, _ = self.offers[node]
            found.setdefault(label, {}).update(dict.fromkeys(options))
        return {label: list(options) for label, options in found.items()}

    def node_at(self, at: Position) -> int | None:
        """The node of a position at the start of a turn or a round, if there is one."""
        legend, held, numbers = (
            self.legend,
            self.held_as,
            [self._catalog.find(each) for each in at.conditions],
        )
        is_here = (
            (legend.link == at.link) & (legend.shared == self._catalog.find(at.shared)) & (legend.mark > 0)
        )
        for row in np.flatnonzero(is_here & (legend.condition == np.array([0, *numbers])[legend.side])):
            other = A + B - legend.side[row]
            for each in np.flatnonzero((held.side == other) & (held.condition == numbers[other - 1])):
                return (
                    int(self._number[self._offset[each] + row]) - 1
                    if self._number[self._offset[each] + row]
                    else None
                )
        return None

    def _count_later(self, mark: int) -> None:
        """If every round surely begins by passing to rows that nothing else leads to, count those.

        The first rows then need no nodes.
        """
        rows, legend, held = self.rows, self.legend, self.held_as
        counted = np.flatnonzero(legend.mark & mark)
        if not self._is_sure[counted].all() or (rows.child[rows.start[counted]] >= 0).any():
            return
        is_counted = np.zeros(len(rows.child), np.bool_)
        is_counted[rows.start[counted]] = True
        led_to = []
        for edges in is_counted, ~is_counted:
            child = rows.child[edges]
            token, sender = np.divmod(~child[child < 0], len(held.side))
            handed = np.zeros((B + 1, rows.entry.shape[1]), np.bool_)
            handed[A + B - held.side[sender], token] = True
            led_to.append(np.zeros(len(legend.mark) + 1, np.bool_))
            led_to[-1][rows.entry[handed[held.side]]] = led_to[-1][child[child >= 0]] = True
        later, others = (each[:-1] for each in led_to)
        if not (later & (others | (legend.mark & (mark | OUT) > 0))).any():
            legend.mark[counted] &= ~mark
            legend.mark[later] |= mark

    @cached_property
    def _is_sure(self) -> Flags:
        return (np.diff(self.rows.start) == 1) & (self.rows.decider == 0)  # type: ignore[no-any-return]

    def _unfold(self, begins: Ints) -> None:
        rows, legend, held_side = self.rows, self.legend, self.held_as.side
        passed = self._is_sure & (legend.mark == 0)
        width = np.where(passed, 0, legend.width)
        positions, edges = int(width.sum()) + len(begins), int(width @ np.diff(rows.start))
        edges += int(np.diff(rows.start)[begins[:, 0]].sum())
        a_rows = int((legend.side == A).sum())
        cells = np.where(held_side == B, a_rows, len(legend.side) - a_rows)
        if positions > MOST_POSITIONS or edges > MOST_EDGES or cells.sum() > MOST_CELLS:
            raise TooLargeError(f"it has up to {positions:,} positions and {edges:,} ways between them")
        self._offset = np.cumsum(cells) - cells - a_rows * (held_side == A)
        self._number = np.zeros(cells.sum(), np.uint32)
        row, held, first = (np.empty(positions + 1, np.uint32) for _ in range(3))
        row[: len(begins)], held[: len(begins)] = begins.T
        self._number[self._offset[begins[:, 1]] + begins[:, 0]] = np.arange(len(begins)) + 1
        no_picks, stop = np.empty(0, np.int32), np.zeros(1, np.uint8)
        graph = Graph(
            row, first, np.empty(edges, np.uint32), rows.start, rows.weight, rows.decider, no_picks, stop
        )
        size = run(
            graph,
            lambda: unfold(rows, passed, self._offset, self._number, graph, held, len(begins)),
            is_one_sweep=True,
        )
        self.held = held[:size]
        self.graph = graph._replace(
            row=row[:size], first=first[: size + 1], pick=np.full(size, EVERY, np.int32)
        )
