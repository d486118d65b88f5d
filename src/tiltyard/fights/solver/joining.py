"""Joining the trees that a search has found into a duel's rows."""

import numpy as np

from tiltyard.errors import TooLargeError
from tiltyard.fights.compiled import kernel
from tiltyard.fights.running.chain import JUDGED, A, B
from tiltyard.fights.solver.rows import Held, Legend, Rows, absorb
from tiltyard.fights.transitions import lookups
from tiltyard.fights.transitions import outcome_trees as tree
from tiltyard.fights.transitions.index import Ints, Longs, entries_of
from tiltyard.fights.transitions.outcome_trees import Trees
from tiltyard.fights.transitions.reachable import Reachable
from tiltyard.fights.transitions.search import (
    ALIAS,
    CHANNEL,
    ENDING,
    GATE,
    HELD,
    LEADS,
    LINK,
    NODE,
    ROOT,
    STATUS,
    TO,
)

MOST_GATES = 40_000_000  # held conditions times tokens


def join(found: Reachable, marks: int) -> tuple[Rows, Legend, Held, Ints]:
    """A duel's rows, and each beginning's row and held condition. Links with the `marks` keep their rows."""
    search, links = found.search, found.links
    nodes, entries = entries_of(search.nodes), entries_of(search.entries)
    gates = np.flatnonzero(nodes[:, ROOT] == GATE)
    held, held_number, token_number = _numbered(found, nodes[gates])
    if len(held.side) * (int(token_number.max()) + 1) > MOST_GATES:
        raise TooLargeError(f"its tables have more than {MOST_GATES:,} entries")

    sizes = np.where(
        nodes[:, ROOT] >= 0, found.trees.nodes[nodes[:, ROOT].clip(0), tree.SIZE], nodes[:, ROOT] == ENDING
    )
    place = (np.cumsum(sizes) - 1).astype(np.int32)  # by node: its root's row, or its gate
    place[gates] = ~(token_number[nodes[gates, TO]] * len(held.side) + held_number[nodes[gates, HELD]])
    aliases = np.flatnonzero(nodes[:, ROOT] == ALIAS)
    place[aliases] = place[nodes[aliases, TO]]

    entry = np.full((len(held.side), token_number.max() + 1), -1, np.int32)
    entry[held_number[entries[:, 0]], token_number[entries[:, 1]]] = place[entries[:, NODE]]
    count, edges = int(sizes.sum()), search.cursors[LEADS]
    decider, owner, tree_node = np.zeros((3, count), np.int32)
    rows = Rows(np.zeros(count + 1, np.int64), np.empty(edges, np.int32), np.empty(edges), decider, entry)
    _copy(found.trees, nodes, search.leads, place, links, rows, owner, tree_node)

    link = nodes[owner, LINK]
    mark = np.where(place[owner] == np.arange(count), links[link, lookups.MARK] & (marks | JUDGED), 0)
    kept = (mark > 0) | (decider > 0)
    kept[place[entries[:, NODE]]] = True
    side = links[link, lookups.SIDE]
    # Rows of one token lie together, as they are visited together.
    rows, order, number = absorb(
        rows, kept, (side.astype(np.int64) << 48) + (link.astype(np.int64) << 32) + nodes[owner, 1]
    )
    keys = nodes[owner[order]]
    width = _widths(found, rows, held, keys, side[order], nodes[gates], token_number)
    legend = Legend._make([side[order], mark[order], *keys[:, :4].T.copy(), tree_node[order], width])
    begins = np.stack([number[place[found.begins[:, 2]]], held_number[found.begins[:, 3]]], axis=1)
    return rows, legend, held, begins


def _numbered(found: Reachable, gates: Ints) -> tuple[Held, Ints, Ints]:
    """The conditions that are ever held, and new numbers for those and for each side's tokens."""
    conditions, tokens = entries_of(found.search.conditions), entries_of(found.search.tokens)
    is_held = np.zeros(len(conditions), np.bool_)
    is_held[gates[:, HELD]] = is_held[found.begins[:, 3]] = True
    order = np.concatenate([np.flatnonzero(is_held & (conditions[:, 0] == side)) for side in (A, B)])
    held_number, token_number = np.zeros(len(conditions), np.int32), np.zeros(len(tokens), np.int32)
    held_number[order] = np.arange(len(order))
    handed = np.flatnonzero(np.bincount(gates[:, TO]))
    for side in A, B:
        own = handed[found.links[tokens[handed, LINK], lookups.SIDE] == side]
        token_number[own] = np.arange(len(own))
    return Held(*conditions[order][:, [0, 1, STATUS]].T.copy()), held_number, token_number


def _widths(
    found: Reachable, rows: Rows, held: Held, keys: Ints, side: Ints, gates: Ints, token_number: Ints
) -> Longs:
    """A row meets only conditions that wait in its channel; if only a token leads to it, its senders."""
    search = found.search
    waiting = np.bincount(entries_of(search.waiting)[:, 0], minlength=search.tokens.size[0])
    everyone = np.bincount(held.side, minlength=B + 1)[A + B - side]
    width = np.where(keys[:, CHANNEL] < 0, everyone, waiting[keys[:, CHANNEL]])
    senders = np.zeros((B + 1, rows.entry.shape[1]), np.int64)  # by the side that is handed the token
    np.add.at(
        senders,
        (
            found.links[entries_of(search.tokens)[gates[:, TO], LINK], lookups.SIDE],
            token_number[gates[:, TO]],
        ),
        1,
    )
    met = np.bincount(rows.entry.ravel() + 1, senders[held.side].ravel(), len(width) + 1)[1:].astype(np.int64)
    met[rows.child[rows.child >= 0]] = 0
    met[keys[:, 1] == 0] = 0  # a fight may begin there
    return np.where(met > 0, np.minimum(width, met), width)


@kernel
def _copy(
    trees: Trees, nodes: Ints, leads: Ints, place: Ints, links: Ints, rows: Rows, owner: Ints, tree_node: Ints
) -> None:
    """Give each node of each tree a row, and each ending one."""
    row = used = 0
    for number, node in enumerate(nodes):
        root = node[ROOT]
        if root == ENDING:
            owner[row], rows.start[row + 1] = number, used
            row += 1
        if root < 0:
            continue
        lowest, attacker = root + 1 - trees.nodes[root, tree.SIZE], links[node[LINK], lookups.ATTACKER]
        shift, lead = row - lowest, node[TO] - trees.nodes[lowest, tree.FIRST]
        for at in range(lowest, root + 1):
            for edge in range(trees.nodes[at, tree.FIRST], trees.nodes[at, tree.LAST]):
                to = trees.edges[edge, tree.CHILD]
                rows.child[used] = to + shift if to >= 0 else place[leads[lead + edge]]
                rows.weight[used] = trees.weight[edge]
                used += 1
            if trees.nodes[at, tree.DECIDER] != tree.CHANCE:
                rows.decider[row] = (
                    attacker if trees.nodes[at, tree.DECIDER] == tree.ATTACKER else A + B - attacker
                )
            owner[row], tree_node[row], rows.start[row + 1] = number, at, used
            row += 1
