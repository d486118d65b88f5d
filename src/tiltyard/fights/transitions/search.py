"""The search for the conditions that each fighter can reach, without ever forming pairs.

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

`Reachable` runs the compiled search to its end. Between passes it fills gaps in the tables, enlarges the
arrays, and refuses a fight that is too large, naming any field of a designer's that grows without bound.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tiltyard import progress
from tiltyard.errors import RuleError, TooLargeError
from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.running.chain import JUDGED, TURN, A, B, Chain, Position
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.enumerator import TooLargeToListError
from tiltyard.fights.running.orders import Orders
from tiltyard.fights.transitions import outcome_trees as tree
from tiltyard.fights.transitions.index import (
    Index,
    Ints,
    Longs,
    add,
    entries_of,
    new_index,
    room_in,
    with_room,
)
from tiltyard.fights.transitions.lookups import (
    MARK,
    RETURNS,
    SIDE,
    UNKNOWN,
    Lookup,
    Slots,
    exit_of,
    look_up,
    tree_for,
)
from tiltyard.fights.transitions.tables import Tables
from tiltyard.language.limits import ALLOWANCE
from tiltyard.rules import conditions
from tiltyard.rules.faults import blaming_rules, file_of_rule

LINK, MESSAGE, SHARED, CONDITION, CHANNEL, ROOT, TO, HELD = range(8)  # a node's columns
GATE, ALIAS, ENDING = -2, -3, -4  # in place of a ROOT
IS_OUT, LAST_WAITING, LAST_REPLY = 3, 5, 6  # a token's further columns
STATUS = 5  # a condition's
BEFORE = 5  # of a waiting condition or a reply: the one before it in its channel
NODE = 5  # an entry's
NEXT_NODE, NEXT_WAITING, NEXT_REPLY, RETRIED, PUT_OFF, LEADS, NEEDED = range(7)  # the cursors

MOST_CONDITIONS = 50_000  # of one fighter
MOST_PAIRS = 10_000_000  # of conditions, counting each side's turn
MOST_NODES = 8_000_000
MOST_EDGES = 40_000_000
FEW_NODES = 50_000  # past this, and twice the last fight's, the allowance is asked whether to go on
MOST_GROWTH = 200  # values beyond its first that a field may take, once a fighter has many conditions
SUSPECT_GROWTH = 15  # enough to take the blame for a fight that is too large in any case
LOOKED_AT = 100  # the conditions are looked over each time that they double from here
MOST_SHARED = 1_000  # values beyond its first that a field of the shared state may take
MOST_GUESSED = 60_000  # entries that a search makes room for before it begins
FEW_LOST = 50  # health, too little to foresee anything from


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


class Reachable:
    """All that can follow from some positions, each at the start of a round."""

    def __init__(
        self,
        tables: Tables,
        chain: Chain,
        entrants: tuple[Entrant, Entrant],
        orders: tuple[Orders, Orders],
        begins: Sequence[Position],
    ) -> None:
        self.entrants, self._looked_at = entrants, LOOKED_AT
        self._few_nodes = max(FEW_NODES, 2 * tables.last_sizes[0])
        # The last fight's size is a good guess at this one's, and growing is slow.
        *rooms, leads = (min(each, MOST_GUESSED) + 512 + 2 * len(begins) for each in tables.last_sizes)
        cursors = np.array([0, 0, 0, -1, -1, 0, 0], np.int64)
        self.search = Search._make([*map(new_index, rooms), np.empty(4 * leads, np.int32), cursors])
        with tables.lock:
            slots, self.catalog = Slots(tables, begins[0].shared is not None), tables.store.trees.catalog
            self.links = slots.links(chain, (entrants[0].fighter, entrants[1].fighter), orders)
            self.begins = np.array([self._numbered(each) for each in begins], np.int32)
            """For each position, in columns 2 and 3: its node, and its held condition."""
            begin(self.search, self.begins, self.links)
            self._find(slots)
            self.trees, self.choices = slots.store.trees.arrays, slots.store.trees.choices
            self.missing = slots.missing
            *indexes, _, _ = self.search
            tables.last_sizes = [*(int(each.size[0]) for each in indexes), int(cursors[LEADS])]
        self._check_size()

    def conditions(self, side: int) -> list[Any]:
        found = entries_of(self.search.conditions)
        return [self.catalog.values[each] for each in found[found[:, 0] == side, 1].tolist()]

    def _numbered(self, at: Position) -> list[int]:
        active, held = at.conditions[:: 1 if self.links[at.link, SIDE] == A else -1]
        return [at.link, *map(self.catalog.number, (at.shared, active, held))]

    def _find(self, slots: Slots) -> None:
        statuses = np.array([0, *(slots.status(each.fighter) for each in self.entrants)], np.int32)
        wanted = new_index()
        for passes in itertools.count(1):
            search = self.search
            had_room = advance(search, slots.lookup(wanted), self.links, statuses)
            if search.nodes.size[0] > self._few_nodes and ALLOWANCE.get().is_hopeless():
                raise TooLargeError("its fighters can be in too many conditions")
            if not had_room:
                self._make_room()
                wanted = with_room(wanted, 4)
            elif wanted.size[0]:
                slots.fill(entries_of(wanted))
                wanted = new_index()
                search.cursors[RETRIED], search.cursors[PUT_OFF] = search.cursors[PUT_OFF], -1
            else:
                return
            progress.checkpoint()
            if passes >= LOOKED_AT and passes.bit_count() == 1:
                self._check_shared()
            if search.conditions.size[0] > 2 * self._looked_at:
                self._looked_at = int(search.conditions.size[0])
                self._check_size()

    def _make_room(self) -> None:
        *indexes, leads, cursors = self.search
        needed, used = int(cursors[NEEDED]), int(cursors[LEADS])
        sizes = (max(each.size[0] for each in indexes), MOST_NODES), (used, MOST_EDGES)
        for size, most in sizes:
            if size > most:
                self._refuse(f"its tables have more than {most:,} entries", TooLargeToListError)
        if used + needed > len(leads):
            leads = np.concatenate([leads, np.empty(2 * used + needed, np.int32)])
        self.search = Search._make([*(with_room(each, 2 * needed) for each in indexes), leads, cursors])

    def _check_size(self) -> None:
        found, growth, every_pair = entries_of(self.search.conditions), 1.0, 1
        if len(found) < LOOKED_AT:
            return
        for side, entrant in zip((A, B), self.entrants, strict=True):
            statuses = found[found[:, 0] == side, STATUS]
            if len(statuses) > 5 * MOST_GROWTH:
                self._check_bounded(side, MOST_GROWTH)
            more = _foreseen(statuses)
            if len(statuses) * more > MOST_CONDITIONS:
                self._refuse(f"{entrant.name} can be in more than {MOST_CONDITIONS:,} conditions")
            growth, every_pair = growth * more, every_pair * int((statuses >= 0).sum())
        if len(found) ** 2 / 4 * self.search.tokens.size[0] * growth <= MOST_PAIRS:
            return
        nodes, waiting = entries_of(self.search.nodes), entries_of(self.search.waiting)
        turns = nodes[(nodes[:, ROOT] >= 0) & (self.links[nodes[:, LINK], MARK] & TURN > 0), CHANNEL]
        pairs = int(np.bincount(waiting[:, 0], minlength=turns.max(initial=0) + 1)[turns].sum(dtype=np.int64))
        # Early on, the turns lag behind the conditions that have been found.
        if max(pairs, every_pair / 4) * growth > MOST_PAIRS:
            self._refuse(f"it has more than {MOST_PAIRS:,} pairs of conditions")

    def _check_shared(self) -> None:
        """Blame a field of the shared state that keeps growing, as a count of rounds with no cap does."""
        system, found = self.entrants[0].system, entries_of(self.search.nodes)[:, SHARED]
        if system.is_written or not found[0]:
            return
        values = self.catalog.values
        fields = [conditions.fields_of(values[each]) for each in np.unique(found).tolist()]
        for name, begins in conditions.fields_of(values[found[0]]).items():
            if len(_grown({each.get(name) for each in fields}, begins)) > MOST_SHARED:
                what = "`ref.shared`" if name == "condition" else f"the field `{name}` of `ref.shared`"
                raise RuleError(
                    f"{file_of_rule(system.rule('shared'))}: {what} has taken more than {MOST_SHARED:,} "
                    "values and seems to grow without bound. Cap it where it changes, with min() or max()."
                )

    def _refuse(self, size: str, error: type[TooLargeError] = TooLargeError) -> None:
        for side in A, B:
            self._check_bounded(side, SUSPECT_GROWTH)
        raise error(size)

    def _check_bounded(self, side: int, most: int) -> None:
        """Blame a field that has grown by more than `most` values and still does, unless as health lost."""
        entrant = self.entrants[side - 1]
        if entrant.system.is_written:
            return
        first, fields = entrant.start, [conditions.fields_of(each) for each in self.conditions(side)]
        for name, begins in conditions.fields_of(first).items():
            values = dict.fromkeys(each.get(name) for each in fields)
            grown = _grown(values, begins)
            if len(grown) <= most or grown[-1] in {each.get(name) for each in fields[: len(fields) // 2]}:
                continue
            with blaming_rules():
                gain = entrant.health(conditions.changed(first, {name: grown[-1]})) - entrant.health(first)
            if gain == 0 or (gain > 0 and not entrant.fighter.start):
                where = f"{file_of_rule(entrant.system.rule('suffer'))}: the field `{name}`"
                raise RuleError(
                    f"{where} of {entrant.name}'s condition has taken {len(values):,} values and seems "
                    "to grow without bound. Cap it where it changes, with min() or max()."
                )


def _grown(values: Iterable[Any], begins: Any) -> list[Any]:
    """All but the whole numbers that lie between the first value and 0."""
    return [each for each in values if not isinstance(each, int) or abs(each) > abs(begins or 0)]


def _foreseen(statuses: Ints) -> float:
    """A low estimate of all the conditions over those found so far, from the share of health lost."""
    if not len(statuses) or statuses[0] <= FEW_LOST:
        return 1
    lost = int(statuses[0]) - max(0, int(statuses[statuses != -1].min()))
    return max(1, int(statuses[0]) / lost / 2) if lost > FEW_LOST else 1
