"""The compiled search for the conditions that each fighter can reach, without ever forming pairs.

It is a worklist algorithm, much like compositional reachability analysis: the fighters are two processes that
exchange messages. It finds every condition that can occur, and perhaps some that cannot.

- A *node* is one fighter's place in the chain: a link, a message, the shared state and its own condition.
- A *gate* is a node at which the chain passes to the other fighter. The first is then *held* in its condition
  until the chain comes back.
- A *token* is all that passes through a gate: the link, the message, the shared state, and whether the sender
  is out.
- A *channel* is where held conditions wait for the tokens that come back, its *replies*. Each waiting
  condition is matched with each reply, which gives an *entry*: the node at which that fighter goes on.

A token that can be answered within the turn has a channel to itself, so that a rule never meets the answer to
another message. The other tokens of one link share a channel.
"""

from typing import NamedTuple

import numpy as np

from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.running.chain import JUDGED, A, B
from tiltyard.fights.transitions import outcome_trees as tree
from tiltyard.fights.transitions.index import Index, Ints, Longs, add, room_in
from tiltyard.fights.transitions.lookups import (
    MARK,
    RETURNS,
    SIDE,
    UNKNOWN,
    Lookup,
    exit_of,
    look_up,
    tree_for,
)

LINK, MESSAGE, SHARED, CONDITION, CHANNEL, ROOT, TO, HELD = range(8)  # a node's columns
GATE, ALIAS, ENDING = -2, -3, -4  # in place of a ROOT
IS_OUT, LAST_WAITING, LAST_REPLY = 3, 5, 6  # a token's further columns
STATUS = 5  # a condition's
BEFORE = 5  # of a waiting condition or a reply: the one before it in its channel
NODE = 5  # an entry's
NEXT_NODE, NEXT_WAITING, NEXT_REPLY, RETRIED, PUT_OFF, LEADS, NEEDED = range(7)  # the cursors


class Search(NamedTuple):
    """A node with a tree has the nodes that its edges lead to in `leads`, from TO on.

    A GATE holds its fighter in the condition HELD, and hands over the token TO. An ALIAS stands for the node
    TO. An ENDING has its name for a message.
    """

    nodes: Index
    tokens: Index
    conditions: Index  # (side, condition)
    waiting: Index  # (channel, one of `conditions`)
    replies: Index  # (channel, token)
    entries: Index  # (one of `conditions`, token)
    leads: Ints
    cursors: Longs


@kernel
def begin(search: Search, begins: Ints, links: Ints) -> None:
    """Each is (link, shared state, active condition, held condition). Its last two become their numbers."""
    for each in begins:
        token = add(search.tokens, each[0], 0, each[1], 0, 0)
        each[2] = add(search.nodes, each[0], 0, each[1], each[2], token)
        each[3] = add(search.conditions, A + B - links[each[0], SIDE], each[3], 0, 0, 0)
        add(search.waiting, token, each[3], 0, 0, 0)


@kernel
def advance(search: Search, lookup: Lookup, links: Ints, statuses: Ints) -> bool:
    """Go as far as the tables allow. False if it first needs more room, which is then in the cursor NEEDED.

    Nodes that the tables cannot answer yet are chained from PUT_OFF, to be tried again from RETRIED.
    """
    cursors, nodes = search.cursors, search.nodes
    while True:
        cursors[NEEDED] = search.tokens.size[0] + search.conditions.size[0] + 4
        if not _has_room(search, lookup):
            return False
        if cursors[RETRIED] >= 0 or cursors[NEXT_NODE] < nodes.size[0]:
            is_retried = cursors[RETRIED] >= 0
            number = cursors[RETRIED] if is_retried else cursors[NEXT_NODE]
            node = nodes.entries[number]
            following = node[HELD]
            root = _judge(search, lookup, links, statuses, node)
            if root >= 0 and not _expand(search, lookup, links[node[LINK]], node, root):
                return False
            if root == UNKNOWN:
                node[HELD], cursors[PUT_OFF] = cursors[PUT_OFF], number
            else:
                node[ROOT] = root
            cursors[RETRIED] = following if is_retried else -1
            cursors[NEXT_NODE] += not is_retried
        elif not _match(search, links):
            return True


@inlined
def _has_room(search: Search, lookup: Lookup) -> bool:
    least = min(room_in(search.nodes), room_in(search.waiting), room_in(search.entries))
    few = min(
        room_in(search.tokens), room_in(search.conditions), room_in(search.replies), room_in(lookup.wanted)
    )
    return bool(least >= search.cursors[NEEDED] and few >= 4)


@inlined
def _judge(search: Search, lookup: Lookup, links: Ints, statuses: Ints, node: Ints) -> int:
    """What a node is: the root of its tree, a GATE, an ALIAS, an ENDING, or UNKNOWN."""
    link, message, shared = np.int64(node[LINK]), np.int64(node[MESSAGE]), np.int64(node[SHARED])
    condition, channel, none = np.int64(node[CONDITION]), np.int64(node[CHANNEL]), np.int64(0)
    if channel < 0:
        return ENDING
    side, is_judged = links[search.tokens.entries[channel, LINK], SIDE], links[link, MARK] & JUDGED
    if is_judged or links[link, SIDE] != side:
        status = look_up(lookup, statuses[side], condition, none, none)
        if status == UNKNOWN:
            return UNKNOWN
        held = add(search.conditions, side, condition, 0, 0, 0)
        search.conditions.entries[held, STATUS] = status
        if is_judged and status < 0:
            node[TO] = add(search.nodes, side - A, ~status, 0, 0, -1)
            return ALIAS
        if is_judged and search.tokens.entries[channel, IS_OUT]:
            link, message, shared = np.int64(B - side), none, none
        token = add(search.tokens, link, message, shared, status < 0, 0)
        if links[link, SIDE] != side:
            add(search.replies, channel, token, 0, 0, 0)
            add(search.waiting, _channel(search, links, token), held, 0, 0, 0)
            node[TO], node[HELD] = token, held
            return GATE
        if token != channel:  # a turn begins, and the other fighter goes on waiting in that turn's channel
            add(search.replies, channel, token, 0, 0, 0)
            node[TO] = add(search.nodes, link, message, shared, condition, token)
            return ALIAS
    return tree_for(lookup, links[link], condition, message, shared)


@inlined
def _channel(search: Search, links: Ints, token: int) -> int:
    key = search.tokens.entries[token]
    return (
        token if links[key[LINK], RETURNS] else add(search.tokens, key[LINK], 0, key[SHARED], key[IS_OUT], 0)
    )


@inlined
def _expand(search: Search, lookup: Lookup, link: Ints, node: Ints, root: int) -> bool:
    trees, used = lookup.trees, search.cursors[LEADS]
    first, last = (
        trees.nodes[root + 1 - trees.nodes[root, tree.SIZE], tree.FIRST],
        trees.nodes[root, tree.LAST],
    )
    if last - first > min(room_in(search.nodes), len(search.leads) - used):
        search.cursors[NEEDED] = max(search.cursors[NEEDED], last - first)
        return False
    for edge in range(first, last):
        move = trees.edges[edge]
        if move[tree.CHILD] < 0:
            search.leads[used + edge - first] = add(
                search.nodes,
                exit_of(link, move[tree.EXIT]),
                move[tree.MESSAGE],
                move[tree.SHARED] or node[SHARED],
                move[tree.CONDITION] or node[CONDITION],
                node[CHANNEL],
            )
    node[TO], search.cursors[LEADS] = used, used + last - first
    return True


@inlined
def _match(search: Search, links: Ints) -> bool:
    """Match one new waiting condition or reply with the other kind in its channel, if there is one."""
    is_waiting = search.cursors[NEXT_WAITING] < search.waiting.size[0]
    own, others = (search.waiting, search.replies) if is_waiting else (search.replies, search.waiting)
    cursor = NEXT_WAITING if is_waiting else NEXT_REPLY
    last, last_other = (LAST_WAITING, LAST_REPLY) if is_waiting else (LAST_REPLY, LAST_WAITING)
    number = search.cursors[cursor]
    if number == own.size[0]:
        return False
    new = own.entries[number]
    channel = search.tokens.entries[new[0]]
    new[BEFORE], channel[last], search.cursors[cursor] = channel[last], number, number + 1
    at = channel[last_other]
    while at >= 0:
        other = others.entries[at]
        held, token = (new[1], other[1]) if is_waiting else (other[1], new[1])
        _deliver(search, links, held, token)
        at = other[BEFORE]
    return True


@inlined
def _deliver(search: Search, links: Ints, held: int, token: int) -> None:
    key, (side, condition) = search.tokens.entries[token], search.conditions.entries[held, :2]
    if links[key[LINK], SIDE] != side:
        add(search.waiting, token, held, 0, 0, 0)
        return
    entry = search.entries.entries[add(search.entries, held, token, 0, 0, 0)]
    if entry[NODE] < 0:
        entry[NODE] = add(
            search.nodes, key[LINK], key[MESSAGE], key[SHARED], condition, _channel(search, links, token)
        )
