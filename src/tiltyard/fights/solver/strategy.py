"""Best play within one block, by Hoffman and Karp's strategy iteration.

Values are A's score, so an endless fight is worth 1/2. Values within `slack` of each other count as equal.
B improves until it is answering A's picks as well as it can; then A improves once; and so on. Comparing
options one at a time is not enough: a losing side may gain by stalling, though each stalling option alone
looks no better than the one it has. So when no single option improves, each side looks for a *trap*: a set of
nodes in which it can keep the fight going forever.
"""

from tiltyard.fights.compiled import inlined
from tiltyard.fights.running.chain import A, B
from tiltyard.fights.solver.graph import Graph, Nodes, span
from tiltyard.fights.transitions.index import Flags, Floats

DRAW = 0.5


@inlined
def gain(side: int, value: float, over: float) -> float:
    return value - over if side == A else over - value


@inlined
def improve(graph: Graph, nodes: Nodes, value: Floats, free: int, slack: float, trapped: Flags) -> bool:
    """Change some picks of the `free` sides for the better, if that is possible."""
    for side in (B, A):
        if not free & side:
            continue
        if switch(graph, nodes, value, side, slack):
            return True
        # B answers A's picks as they stand, but A must reckon with any answer.
        if find_trap(graph, nodes, value, side, B if side == B else free, slack, trapped):
            steer(graph, nodes, value, side, slack, trapped, True)
            return True
    return False


@inlined
def switch(graph: Graph, nodes: Nodes, value: Floats, side: int, slack: float) -> bool:
    changed = False
    for node in nodes:
        if graph.decider[graph.row[node]] == side:
            changed |= switch_at(graph, node, value, side, slack)
    return changed


@inlined
def switch_at(graph: Graph, node: int, value: Floats, side: int, slack: float) -> bool:
    first, before = graph.first[node], graph.pick[node]
    for edge in range(first, graph.first[node + 1]):
        if gain(side, value[graph.child[edge]], value[graph.child[first + graph.pick[node]]]) > slack:
            graph.pick[node] = edge - first
    return bool(graph.pick[node] != before)


@inlined
def find_trap(
    graph: Graph, nodes: Nodes, value: Floats, loser: int, free: int, slack: float, trapped: Flags
) -> bool:
    """Mark where a losing side can keep the fight going forever, if neither side gives up any value."""
    for node in nodes:
        trapped[node] = gain(loser, DRAW, value[node]) > slack
    shrinking, left = True, False
    while shrinking:
        shrinking = left = False
        for node in nodes:
            if trapped[node]:
                trapped[node] = _stays(graph, node, value, loser, free, slack, trapped)
                shrinking, left = shrinking or not trapped[node], left or trapped[node]
    return left


@inlined
def _stays(
    graph: Graph, node: int, value: Floats, loser: int, free: int, slack: float, trapped: Flags
) -> bool:
    side = graph.decider[graph.row[node]]
    if not side & free:
        first, last, _ = span(graph, node)
        for edge in range(first, last):  # noqa: SIM110 (Numba has no generators)
            if not trapped[graph.child[edge]]:
                return False
        return True
    for edge in range(graph.first[node], graph.first[node + 1]):
        child = graph.child[edge]
        if gain(side, value[node], value[child]) <= slack and trapped[child] == (side == loser):
            return bool(side == loser)
    return bool(side != loser)


@inlined
def steer(
    graph: Graph, nodes: Nodes, value: Floats, side: int, slack: float, trapped: Flags, stay: bool
) -> bool:
    """In the trap, pick a side's first option that keeps its value and stays or leaves. Clears the trap."""
    changed = False
    for node in nodes:
        if trapped[node] and graph.decider[graph.row[node]] == side:
            first = graph.first[node]
            for edge in range(first, graph.first[node + 1]):
                child = graph.child[edge]
                if gain(side, value[node], value[child]) <= slack and trapped[child] == stay:
                    graph.pick[node], changed = edge - first, True
                    break
    for node in nodes:
        trapped[node] = False
    return changed


@inlined
def prefer_first(graph: Graph, nodes: Nodes, value: Floats, free: int, slack: float, trapped: Flags) -> None:
    """Among equal options take the first, unless that would let a losing foe stall."""
    for node in nodes:
        side, first = graph.decider[graph.row[node]], graph.first[node]
        if side & free:
            for edge in range(first, first + graph.pick[node]):
                if gain(side, value[node], value[graph.child[edge]]) <= slack:
                    graph.pick[node] = edge - first
                    break
    for leader, loser in (A, B), (B, A):
        while free & leader and find_trap(graph, nodes, value, loser, free & loser, slack, trapped):
            if not steer(graph, nodes, value, leader, slack, trapped, False):
                break
