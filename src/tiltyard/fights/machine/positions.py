"""Listing every position that a fight can reach, as a graph, by breadth-first search.

A **node** is a position at which the machine stops: at a roll, a choice or a mark. Its **edges** lead to the
nodes that its outcomes come to next. Positions are kept packed (`packing`), and a hash table with linear
probing finds them again. The nodes before ROOT stand for the ways that a fight can end.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard import progress
from tiltyard.errors import TooLargeError
from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine.assembly import Assembly, Totals
from tiltyard.fights.machine.job import LOOP, ROUND
from tiltyard.fights.machine.kernel import Machine, at
from tiltyard.fights.machine.packing import Cells, cells_of, hash_of, pack, unpack
from tiltyard.fights.solver.graph import Nodes
from tiltyard.fights.transitions.index import Floats, Ints, Longs

UNFOLLOWED = k.CUT_OFF + 1  # the node for loops too unlikely to follow
ROOT = UNFOLLOWED + 1  # the first position
NEGLIGIBLE = 1e-20  # a chance within one round, below which a `while` is not followed further
NODE, OUTCOME, OUTCOMES, IS_RUNNING, NODES, EDGES = range(6)  # places in `Listed.cursor`
DONE, FULL = -1, -2
LOOKED_BACK = 24  # how many of a roll's last edges are searched for one to the same node, to merge with
EDGES_AT_A_TIME = 400_000  # between two chances to cancel


class Listed(NamedTuple):
    """The graph so far. Its arrays have room to spare."""

    packed: NDArray[np.uint8]  # node n is packed[start[n]:start[n + 1]]
    start: Longs
    place: Ints  # by node: where it stands in the code
    decider: Ints  # 0 for chance, 1 for A, 2 for B; in a secret choice, the side whose options come first
    width: Ints  # in a secret choice, how many options the other side has
    reach: Floats  # about the chance of coming to it from the start of its round
    first: Nodes  # its edges are first[n]:first[n + 1]
    child: Nodes
    weight: Floats
    slots: Nodes  # the hash table
    cursor: Longs  # the outcome in hand, and how many nodes and edges there are
    chance: Floats  # of the outcome in hand, as its one element


@inlined
def _slot(listed: Listed, begin: Any, end: Any) -> Any:
    """Where the hash table has the position that is packed between two places, or where it would go."""
    packed, mask = listed.packed, np.uint64(len(listed.slots) - 1)
    slot = hash_of(packed, begin, end) & mask
    while listed.slots[slot]:
        other, same = listed.start[listed.slots[slot]], 0
        if listed.start[listed.slots[slot] + 1] - other == end - begin:
            while begin + same < end and at(packed, begin + same) == at(packed, other + same):
                same += 1
        if begin + same == end:
            break
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def _node_of(machine: Machine, cells: Cells, listed: Listed, may_add: bool) -> int:
    """The node of the position at which the machine has stopped, or -1."""
    code, memory, pc, node = machine.code, machine.memory, machine.memory[k.PC], listed.cursor[NODES]
    if code[pc] == k.END:
        return np.int64(code[pc + 1])  # type: ignore[return-value]
    end = pack(memory, cells, listed.packed, listed.start[node])
    slot = _slot(listed, listed.start[node], end)
    if listed.slots[slot] or not may_add:
        return np.int64(listed.slots[slot]) if listed.slots[slot] else -1  # type: ignore[return-value]
    listed.slots[slot], listed.start[node + 1], listed.place[node], listed.reach[node] = node, end, pc, 0
    listed.decider[node] = 1 + memory[code[pc + 3]] if code[pc] == k.CHOOSE or code[pc] == k.SECRET else 0
    listed.width[node] = memory[code[pc + k.WIDTH + 2]] if code[pc] == k.SECRET else 0
    listed.cursor[NODES] += 1
    return node  # type: ignore[no-any-return]


@kernel
def _values(memory: Longs, cells: Cells, listed: Listed, nodes: Nodes, address: int, found: Longs) -> None:
    for place, node in enumerate(nodes):
        unpack(memory, cells, listed.packed, listed.start[node])
        found[place] = memory[address]


@kernel
def _rehash(listed: Listed) -> None:
    for node in range(ROOT, listed.cursor[NODES]):
        listed.slots[_slot(listed, listed.start[node], listed.start[node + 1])] = node


@inlined
def _begin_outcome(machine: Machine, chances: Floats, cells: Cells, listed: Listed, node: Any) -> float:
    """Put the machine just past the cursor's outcome of a node. Gives its chance, or 1 if it is an option."""
    memory, outcome = machine.memory, listed.cursor[OUTCOME]
    unpack(memory, cells, listed.packed, listed.start[node])
    pc, memory[k.FUEL] = memory[k.PC], 1 << 22
    listed.cursor[OUTCOMES] = k.outcomes(machine)
    chance = 1.0 if listed.decider[node] else 1.0 / listed.cursor[OUTCOMES]
    if machine.code[pc] == k.ROLL:
        chance = chances[memory[machine.code[pc + 2]] + 1 + outcome]
    k.answer(machine, outcome)
    return chance


@inlined
def _link(machine: Machine, cells: Cells, listed: Listed, node: Any) -> None:
    """Add the edge from a node to where the machine has now stopped."""
    code, edge, pc = machine.code, listed.cursor[EDGES], machine.memory[k.PC]
    reach = listed.reach[node] * listed.chance[0]
    is_dropped = code[pc] == k.MARK and code[pc + 1] == LOOP and reach < NEGLIGIBLE
    child = _node_of(machine, cells, listed, not is_dropped)
    child = UNFOLLOWED if child < 0 else child
    listed.reach[child] = (
        1.0 if code[pc] == k.MARK and code[pc + 1] == ROUND else min(1.0, listed.reach[child] + reach)
    )
    if not listed.decider[node]:
        for other in range(edge - 1, max(np.int64(listed.first[node]), edge - LOOKED_BACK) - 1, -1):
            if listed.child[other] == child:
                listed.weight[other] += listed.chance[0]
                return
    listed.child[edge], listed.weight[edge], listed.cursor[EDGES] = child, listed.chance[0], edge + 1


@kernel
def _follow(
    machine: Machine, chances: Floats, cells: Cells, listed: Listed, visits: Floats, most: int
) -> int:
    """Follow so many outcomes from the cursor on. Gives DONE, FULL, or the ASK or FAULT that stopped it.

    With no `visits`, it lists the nodes that they lead to. Otherwise it only adds up the program's totals,
    each outcome weighted by how often it is come to.
    """
    cursor = listed.cursor
    for _ in range(most):
        while len(visits) and cursor[NODE] < cursor[NODES] and visits[cursor[NODE]] == 0:
            cursor[NODE] += 1
        node, nodes = cursor[NODE], cursor[NODES]
        if node == nodes:
            return DONE
        if not cursor[IS_RUNNING]:
            is_full = nodes + 2 >= len(listed.start) or cursor[EDGES] == len(listed.child)
            if not len(visits) and (
                is_full or listed.start[nodes] + 2 * cells.most_bytes > len(listed.packed)
            ):
                return FULL
            listed.chance[0], cursor[IS_RUNNING] = _begin_outcome(machine, chances, cells, listed, node), 1
            if len(visits):
                share = (
                    listed.weight[listed.first[node] + cursor[OUTCOME]]
                    if listed.decider[node]
                    else listed.chance[0]
                )
                machine.totals[0] = visits[node] * share
        stop = k.advance(machine)
        if stop == k.ASK or stop == k.FAULT:
            return stop
        if not len(visits):
            _link(machine, cells, listed, node)
        cursor[IS_RUNNING], cursor[OUTCOME] = 0, cursor[OUTCOME] + 1
        if cursor[OUTCOME] == cursor[OUTCOMES]:
            cursor[NODE], cursor[OUTCOME] = node + 1, 0
            if not len(visits):
                listed.first[node + 1] = cursor[EDGES]
    return FULL


class Positions:
    """Every position of a fight. Making one raises TooLargeError once it has followed `most` outcomes."""

    def __init__(self, assembly: Assembly, most: int, most_bytes: int) -> None:
        self.assembly, self._cells, machine = assembly, cells_of(assembly), assembly.machine()
        self.listed = _with_room(_empty(), self._cells)
        k.advance(machine)
        _node_of(machine, self._cells, self.listed, True)
        self.listed.reach[ROOT] = 1
        for followed in self._passes(machine, np.zeros(0)):
            if followed > most or sum(each.nbytes for each in self.listed) > most_bytes:
                raise TooLargeError(f"it has more than {int(self.listed.cursor[NODES]):,} positions")
            self.listed = _with_room(self.listed, self._cells)
        self.nodes, self.edges = self.listed.cursor[[NODES, EDGES]].tolist()

    def node_of(self, machine: Machine) -> int | None:
        """The node at which a machine has stopped, or None if that position was not listed."""
        node = _node_of(machine, self._cells, self.listed, False)
        return node if node >= 0 else None

    def values(self, nodes: Nodes, address: int) -> Longs:
        """What a cell of the state holds at each of some nodes."""
        found = np.zeros(len(nodes), np.int64)
        _values(self.assembly.memory.copy(), self._cells, self.listed, nodes, address, found)
        return found

    def totals(self, visits: Floats, shares: Floats) -> Totals:
        """The mean of each total, given each node's mean visits and the share that takes each option."""
        self.listed.cursor[:NODES], self.listed.weight[: self.edges] = (ROOT, 0, 0, 0), shares
        for _ in self._passes(self.assembly.machine(k.COUNTING), visits):
            pass
        return self.assembly.totals(self._machine.totals)

    def _passes(self, machine: Machine, visits: Floats) -> Iterator[int]:
        """Follow every outcome. Yields about how many have been, whenever more room may be needed."""
        host, passes = self.assembly.host, 0
        while (
            stop := _follow(machine, host.chances, self._cells, self.listed, visits, EDGES_AT_A_TIME)
        ) != DONE:
            if stop != FULL:
                machine = host.served(machine, stop)
                continue
            progress.checkpoint()
            passes += not _is_short_of_room(self.listed, self._cells)
            yield max(passes * EDGES_AT_A_TIME, int(self.listed.cursor[EDGES]))
        self._machine = machine


def _is_short_of_room(listed: Listed, cells: Cells) -> bool:
    nodes, edges = listed.cursor[[NODES, EDGES]].tolist()
    return bool(
        nodes + 2 >= len(listed.start)
        or edges == len(listed.child)
        or listed.start[nodes] + 2 * cells.most_bytes > len(listed.packed)
    )


def _empty() -> Listed:
    def zeros(kind: type) -> Any:
        return np.zeros(ROOT + 2, kind)

    return Listed(
        packed=zeros(np.uint8),
        start=zeros(np.int64),
        place=zeros(np.int32),
        decider=zeros(np.int32),
        width=zeros(np.int32),
        reach=zeros(np.float64),
        first=zeros(np.uint32),
        child=zeros(np.uint32),
        weight=zeros(np.float64),
        slots=zeros(np.uint32),
        cursor=np.array([ROOT, 0, 0, 0, ROOT, 0], np.int64),
        chance=np.zeros(1),
    )


def _with_room(listed: Listed, cells: Cells) -> Listed:
    """The same nodes and edges, with each array that is nearly full made twice as long."""
    nodes, edges = listed.cursor[[NODES, EDGES]].tolist()
    needs = {"packed": int(listed.start[nodes]) + 2 * cells.most_bytes, "child": edges, "weight": edges}
    needs |= dict.fromkeys(("start", "place", "decider", "width", "reach", "first"), nodes + 2)
    for name, needed in needs.items():
        if needed * 1.1 >= len(old := getattr(listed, name)) or len(old) < 4096:
            listed = listed._replace(**{name: np.zeros(max(2 * needed, 16_384), old.dtype)})
            getattr(listed, name)[: len(old)] = old
    if len(listed.slots) < 1.4 * len(listed.start):
        listed = listed._replace(slots=np.zeros(1 << int(1.4 * len(listed.start)).bit_length(), np.uint32))
        _rehash(listed)
    return listed
