"""The rows of a duel: its moves in factored form, joined from the trees that the search found.

At any moment one fighter is active, while the other is *held* in some condition. A *row* is one roll or
choice of the active fighter, with an edge for each outcome. So a position is a row and a held condition, and
all the positions of a row share its chances. An edge leads to another of the same fighter's rows, or through
a *gate*: the active fighter is now held, and hands the other a *token*, which with that fighter's condition
picks its row. `transitions.search` has more on those terms.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.errors import TooLargeError
from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.running.chain import JUDGED, A, B
from tiltyard.fights.transitions import lookups
from tiltyard.fights.transitions import outcome_trees as tree
from tiltyard.fights.transitions.index import Flags, Floats, Ints, Longs, entries_of
from tiltyard.fights.transitions.outcome_trees import CHANCE, Trees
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
    Reachable,
)

MOST_GATES = 40_000_000  # held conditions times tokens


class Rows(NamedTuple):
    """Row r's edges are start[r]:start[r + 1]. A child below 0 is the gate ~(token * len(entry) + held)."""

    start: Longs
    child: Ints
    weight: Floats
    decider: Ints  # CHANCE, A or B
    entry: Ints  # by held condition and token: the row that its fighter goes to


class Legend(NamedTuple):
    """What each row stands for. A's rows come first. Values are catalog numbers."""

    side: Ints  # the active fighter
    mark: Ints  # of its link, if it is where the link begins
    link: Ints
    message: Ints  # at an ending, its name
    shared: Ints
    condition: Ints
    node: Ints  # in the outcome trees
    width: Longs  # the most held conditions that the row can meet

    def only(self, rows: Any) -> "Legend":
        return Legend(*(column[rows] for column in self))


class Held(NamedTuple):
    """The conditions in which a fighter can be held. A's come first."""

    side: Ints
    condition: Ints
    status: Ints  # its health, or the complement of its ending


def ranges(starts: Longs, lengths: NDArray[np.integer]) -> tuple[Longs, Longs]:
    """Several ranges end to end: which range each element is of, and the element."""
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(lengths) + lengths)[owner]


class _Absorbed(NamedTuple):
    """Row r's new edges are first[r]:last[r]."""

    first: Longs
    last: Longs
    child: Ints
    weight: Floats


def absorb(rows: Rows, kept: Flags, key: Any) -> tuple[Rows, Longs, Ints]:
    """Replace each edge to a row that is not kept by that row's edges, and merge like chances.

    An option that leads to several places keeps its row too. Gives the kept rows in the order of `key`, which
    these were, and each old row's new number.
    """
    room, stack = 4 * len(rows.child), np.empty(len(rows.child) + 1, np.int32)
    while True:
        first, last = np.full((2, len(kept)), -1, np.int64)
        found = _Absorbed(first, last, np.empty(room, np.int32), np.empty(room))
        if _absorb(rows, kept, found, np.full(len(kept) + rows.entry.size, -1, np.int32), stack):
            break
        room *= 4
    order = np.flatnonzero(kept)
    order = order[np.argsort(key[order], kind="stable")]
    number = np.full(len(kept) + 1, -1, np.int32)  # an entry of -1 stays so
    number[order] = np.arange(len(order))
    degree = (found.last - found.first)[order]
    _, edges = ranges(found.first[order], degree)
    child = found.child[edges]
    child = np.where(child >= 0, number[np.maximum(child, 0)], child)
    start = np.append(0, np.cumsum(degree))
    return Rows(start, child, found.weight[edges], rows.decider[order], number[rows.entry]), order, number


@kernel
def _absorb(rows: Rows, kept: Flags, found: _Absorbed, slot: Ints, stack: Ints) -> bool:
    """Depth first, so that a row is done before those that lead to it. False if it runs out of room."""
    used = 0
    for root in range(len(kept)):
        depth, stack[0] = 0, root
        while depth >= 0:
            row, before = stack[depth], depth
            if found.first[row] < 0:
                for edge in range(rows.start[row], rows.start[row + 1]):
                    via = rows.child[edge]
                    if via >= 0 and not kept[via] and found.first[via] < 0:
                        depth += 1
                        stack[depth] = via
                if depth > before:
                    continue
                via = rows.child[rows.start[row]] if rows.start[row + 1] - rows.start[row] == 1 else -1
                if via >= 0 and not kept[via] and rows.decider[row] == CHANCE:  # it shares its child's edges
                    found.first[row], found.last[row] = found.first[via], found.last[via]
                else:
                    found.first[row], used = used, _absorb_row(rows, kept, found, slot, row, used)
                    found.last[row] = used
                if used < 0:
                    return False
            depth -= 1
    return True


@inlined
def _absorb_row(rows: Rows, kept: Flags, found: _Absorbed, slot: Ints, row: int, used: int) -> int:
    """`slot` is where each child last stood. A gate indexes it from the end."""
    begins, merges = used, rows.decider[row] == CHANCE
    for edge in range(rows.start[row], rows.start[row + 1]):
        via = rows.child[edge]
        if via >= 0 and not merges and found.last[via] - found.first[via] > 1:
            kept[via] = True
        absorbed = via >= 0 and not kept[via]
        first, last = (found.first[via], found.last[via]) if absorbed else (0, 1)
        if used + last - first > len(found.child):
            return -1
        for inner in range(first, last):
            to = found.child[inner] if absorbed else via
            share = rows.weight[edge] * found.weight[inner] if absorbed else rows.weight[edge]
            if merges and slot[to] >= begins:
                found.weight[slot[to]] += share
            else:
                slot[to], found.child[used], found.weight[used] = used, to, share
                used += 1
    return used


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
    """For each row, an upper bound on how many of the other fighter's conditions it can be paired with.

    It sizes the table of positions. A row meets only the conditions that wait in its channel; and a row that
    only a token leads to meets only the conditions that send that token.
    """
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
