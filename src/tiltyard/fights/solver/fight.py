"""A fight between two fighters as a graph of positions, with each side's picks settled."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tiltyard.errors import TooLargeError
from tiltyard.fights.matchup import A, B
from tiltyard.fights.running.orders import Orders
from tiltyard.fights.running.turn import Entrant
from tiltyard.fights.solver import passes
from tiltyard.fights.solver.elimination import room_for
from tiltyard.fights.solver.graph import EVERY, Blocks, Flags, Graph, Nodes, blocks_from, unfold
from tiltyard.fights.solver.joining import join
from tiltyard.fights.solver.lumping import lumped
from tiltyard.fights.solver.rows import ATTACK, OUT, RECOIL, TURN
from tiltyard.fights.solver.strategy import DRAW
from tiltyard.fights.transitions.cache import Library
from tiltyard.fights.transitions.outcome_trees import Floats, Ints
from tiltyard.fights.transitions.reachable import SUSPECT_GROWTH, Reach, Turns, explore
from tiltyard.rules.faults import blaming_rules

MOST_PAIRS = 10_000_000  # of conditions, counting each side's turn
MOST_POSITIONS = 25_000_000
MOST_EDGES = 200_000_000
MOST_CELLS = 500_000_000  # in the table that numbers positions; those never reached take no memory


class Fight:
    """Side A may begin in any of `starts`, by default its own. If `idle`, B never acts.

    If `lump`, conditions that play alike stand for one another, and steps with one result get no node.
    Endings' health and the count of turns hold, but a position can no longer be looked up.
    """

    def __init__(
        self,
        library: Library,
        entrants: tuple[Entrant, Entrant],
        orders: tuple[Orders, Orders],
        firsts: Sequence[int],
        *,
        starts: Sequence[Any] = (),
        idle: bool = False,
        lump: bool = False,
    ) -> None:
        a, b = entrants
        self.entrants, self.forest = {A: a, B: b}, library.forest
        with library.lock:
            ours, theirs = Reach(library, a, starts or [a.start]), Reach(library, b, [b.start])
            turns = Turns(library, ours, theirs, orders), Turns(library, theirs, ours, orders[::-1], idle)
            explore(turns, True, lambda: _check_pairs(ours, theirs))
            self.rows, self.legend = join(library.forest, turns, mark_landed=idle)
        self.missing = max(each.missing for each in turns)
        begins = [self._position(first, x, theirs.starts[0]) for first in firsts for x in ours.starts]
        self.is_lumped = lump
        self._unfold(self._lumped(begins) if lump else begins)
        roots = np.arange(len(begins), dtype=np.uint32)
        self.roots = dict(zip(firsts, roots.reshape(len(firsts), -1), strict=True))
        self.every_option = blocks_from(self.graph, roots)
        deciding = self.rows.decider[self.graph.row] if self.rows.decider.any() else ()
        self.choices: Nodes = np.flatnonzero(deciding).astype(np.uint32)
        self.graph.pick[self.choices] = 0
        if len(self.choices):
            self.scores  # noqa: B018 (settles the picks)

    @cached_property
    def scores(self) -> Floats:
        """A's score from every position."""
        return self.play(self.graph, A | B)

    def play(self, graph: Graph, free: int) -> Floats:
        """A's score from every position, with the `free` sides' picks in `graph` made their best."""
        value = np.zeros(len(graph.row))
        value[self.endings] = np.where(self.winners == 0, DRAW, self.winners == A)
        passes.backward(graph, self.every_option, value, DRAW, free)
        return value

    @cached_property
    def blocks(self) -> Blocks:
        """The blocks that the picked options lead to."""
        if not len(self.choices):
            return self.every_option
        return blocks_from(self.graph, np.concatenate(list(self.roots.values())))

    @cached_property
    def mark(self) -> Ints:
        return self.legend.mark[self.graph.row]

    @cached_property
    def endings(self) -> Nodes:
        """The nodes at which the active fighter is out."""
        return np.flatnonzero(self.mark == OUT).astype(np.uint32)

    @cached_property
    def winners(self) -> Ints:
        """By ending: the side left standing, or 0."""
        held = self.held[self.endings]
        return np.where(self.legend.held_out[held], 0, self.legend.held_side[held])

    @cached_property
    def reached(self) -> Flags:
        reached = np.zeros(len(self.graph.row), np.bool_)
        reached[self.blocks.order] = True
        return reached

    @cached_property
    def endless(self) -> Nodes:
        """The nodes of loops that nothing leaves."""
        blocks = self.blocks
        return (
            blocks.order[np.repeat(blocks.closed, np.diff(blocks.bounds))]
            if blocks.closed.any()
            else blocks.order[:0]
        )

    def turns_of(self, side: int) -> Flags:
        """Nodes of which the fight passes exactly one in each of a side's turns."""
        legend = self.legend
        rows = (legend.mark == TURN) & (legend.side == side)
        if self._passed[rows].any():
            rows = (legend.mark == ATTACK) & (legend.side != side)
        return rows[self.graph.row]  # type: ignore[no-any-return]

    @cached_property
    def _passed(self) -> Flags:
        """Rows that need no nodes: a sure recoil, and the turns of a side whose every turn is an attack."""
        rows, legend = self.rows, self.legend
        sure = (np.diff(rows.start) == 1) & self.is_lumped
        passed: Flags = sure & (legend.mark == RECOIL)
        for side in A, B:
            turns = np.flatnonzero((legend.mark == TURN) & (legend.side == side))
            passed[turns] = sure[turns].all() and (~rows.child[rows.start[turns]] >= len(rows.entry)).all()
        return passed

    def beginning(self, firsts: Mapping[int, float], starts: Sequence[float] = (1.0,)) -> Floats:
        """The chance of starting at each node, from those of who is first and of A's conditions."""
        mass = np.zeros(len(self.graph.row))
        for first, chance in firsts.items():
            mass[self.roots[first]] = chance * np.array(starts)
        return mass

    def visits(self, beginning: Floats) -> Floats:
        """The mean visits to each node. At endings, and at endless nodes, that is the chance of arriving."""
        mass = beginning.copy()
        passes.forward(self.graph, self.blocks, mass, room_for(self.blocks))
        return mass

    def chance_of(self, goal: Flags) -> Floats:
        """From every position, the chance of coming to one of the endings that `goal` marks."""
        if goal.all() and not len(self.endless):
            return np.ones(len(self.graph.row))
        value = np.zeros(len(self.graph.row))
        value[self.endings] = goal
        passes.backward(self.graph, self.blocks, value, 0.0)
        return value

    def conditions(self, nodes: Nodes, side: int) -> Ints:
        """A side's condition at each node, as a catalog number."""
        rows = self.graph.row[nodes]
        return np.where(
            self.legend.side[rows] == side, self.legend.condition[rows], self.legend.held[self.held[nodes]]
        )

    def node_at(self, to_act: int, a: Any, b: Any) -> int | None:
        """The node at which a side begins its turn with the fighters in these conditions, if there is one."""
        try:
            row, held = self._position(to_act, self.forest.find(a), self.forest.find(b))
        except IndexError:
            return None
        number = int(self._number[self._offset[held] + row])
        return number - 1 if number else None

    def _position(self, to_act: int, a: int | None, b: int | None) -> tuple[int, int]:
        """The row at which a side begins its turn, and the other's place among those held."""
        legend, (active, other) = self.legend, (a, b) if to_act == A else (b, a)
        rows = np.flatnonzero((legend.condition == active) & (legend.mark == TURN) & (legend.side == to_act))
        held = np.flatnonzero((legend.held == other) & (legend.held_side != to_act))
        return int(rows[0]), int(held[0])

    def _lumped(self, begins: list[tuple[int, int]]) -> list[tuple[int, int]]:
        held = zip(self.legend.held_side.tolist(), self.legend.held.tolist(), strict=True)
        with blaming_rules():
            health = [self.entrants[side].health(self.forest.values[each]) for side, each in held]
        if (smaller := lumped(self.rows, self.legend, health)) is None:
            return begins
        self.rows, self.legend, row_class, held_class = smaller
        return [(row_class[row], held_class[other]) for row, other in begins]

    def _unfold(self, begins: list[tuple[int, int]]) -> None:
        rows, legend = self.rows, self.legend
        positions, edges = int(legend.width.sum()), int(legend.width @ np.diff(rows.start))
        a_rows = int((legend.side == A).sum())
        cells = np.where(legend.held_side == B, a_rows, len(legend.side) - a_rows)
        if positions > MOST_POSITIONS or edges > MOST_EDGES or cells.sum() > MOST_CELLS:
            raise TooLargeError(f"it has up to {positions:,} positions and {edges:,} ways between them")
        self._offset = np.cumsum(cells) - cells - a_rows * (legend.held_side == A)
        self._number = np.zeros(cells.sum(), np.uint32)
        row, held, first = (np.empty(positions + 1, np.uint32) for _ in range(3))
        for node, (row[node], held[node]) in enumerate(begins):
            self._number[self._offset[held[node]] + row[node]] = node + 1
        no_picks = np.empty(0, np.int32)
        graph = Graph(row, first, np.empty(edges, np.uint32), rows.start, rows.weight, rows.decider, no_picks)
        size = unfold(rows, self._passed, self._offset, self._number, graph, held, len(begins))
        self.held = held[:size]
        self.graph = graph._replace(
            row=row[:size], first=first[: size + 1], pick=np.full(size, EVERY, np.int32)
        )


def _check_pairs(ours: Reach, theirs: Reach) -> None:
    turns = (ours, theirs), (theirs, ours)
    if sum(a.at_least(a.ready) * b.at_least(b.waiting) for a, b in turns) > MOST_PAIRS:
        ours.check_bounded(SUSPECT_GROWTH)
        theirs.check_bounded(SUSPECT_GROWTH)
        raise TooLargeError(f"it has more than {MOST_PAIRS:,} pairs of conditions")
