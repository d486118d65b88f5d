"""Blocks too large to eliminate line by line, as when healing joins most of a fight into one loop."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import splu

from tiltyard.fights.forest import Floats
from tiltyard.fights.solver.graph import EVERY, Graph, Nodes


def evaluate(graph: Graph, nodes: Nodes, value: Floats, endless: float) -> None:
    """Fill in what each node of a block is worth."""
    edges = _edges(graph, nodes)
    leaving = _leaving(edges, nodes)
    value[nodes] = endless
    free, edges = nodes[leaving], edges[leaving]
    if len(free):
        value[free] = 0
        value[free] = _solve(edges[:, free], edges @ value, "N")


def pass_on(graph: Graph, nodes: Nodes, mass: Floats) -> None:
    """Turn the chance of entering a block at each node into its mean visits, and pass on what leaves."""
    edges = _edges(graph, nodes)
    visits = _solve(edges[:, nodes], mass[nodes], "T")
    mass += edges.T @ visits
    mass[nodes] = visits


def _edges(graph: Graph, nodes: Nodes) -> Any:
    """The picked edges, from each of `nodes` to the whole graph."""
    first, pick = graph.first[nodes].astype(np.int64), graph.pick[nodes]
    counts = np.where(pick == EVERY, graph.first[nodes + 1] - first, 1)
    ends = np.cumsum(counts)
    within = np.arange(ends[-1]) + np.repeat(np.maximum(pick, 0) - ends + counts, counts)
    weights = graph.weight[np.repeat(graph.row_start[graph.row[nodes]], counts) + within]
    children = graph.child[np.repeat(first, counts) + within].astype(np.int64)
    return sparse.csr_array((weights, children, np.append(0, ends)), shape=(len(nodes), len(graph.row)))


def _leaving(edges: Any, nodes: Nodes) -> Any:
    """Which nodes have some way out of the block."""
    inner = edges[:, nodes]
    doors = sparse.csr_array([np.diff(edges.indptr) > np.diff(inner.indptr)], dtype=float)
    backward = sparse.block_array([[inner.T, sparse.csr_array((len(nodes), 1))], [doors, None]], format="csr")
    return np.sort(breadth_first_order(backward, len(nodes), return_predecessors=False)[1:])


def _solve(inner: Any, known: Floats, transposed: str) -> Any:
    system = (sparse.eye_array(len(known)) - inner).tocsc()
    # The diagonal is always a safe pivot here, and keeping to it keeps the factors sparse.
    factors = splu(system, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return np.maximum(factors.solve(known, transposed), 0)
