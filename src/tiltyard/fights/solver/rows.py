"""Joining the steps' trees into rows, each of which concerns one fighter.

At any moment one fighter is active, at one of its rows, while the other is held in some condition. An edge
leads to another of the active fighter's rows, or through a gate: the active fighter is now held, and hands
the other a token (its turn, an intent to face, or a harm to recoil from), which picks that fighter's row.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.errors import TooLargeError
from tiltyard.fights.compiled import kernel
from tiltyard.fights.forest import ATTACKER, CHANCE, Floats, Forest, Ints, Longs
from tiltyard.fights.library import Effects
from tiltyard.fights.matchup import A, B
from tiltyard.fights.reach import Turns

INNER, TURN, ATTACK, LANDED, RECOIL, OUT, ABSORBED = range(7)  # what begins at a row
MOST_EDGES = 40_000_000

Resolve = Callable[[Longs, Ints], NDArray[np.integer]]
"""From the index of each leaf's tree, and the leaf, to where the edge leads."""


class Rows(NamedTuple):
    """Row r's edges are start[r]:start[r + 1]. A child below 0 is the gate ~(token * len(entry) + held)."""

    start: Longs
    child: Ints
    weight: Floats
    decider: Ints  # CHANCE, A or B
    entry: Ints  # by held condition and token: the row that its fighter goes to


class Legend(NamedTuple):
    """What rows and held conditions stand for."""

    side: Ints  # by row: the active fighter
    mark: Ints
    condition: Ints
    node: Ints  # in the forest
    width: Longs  # the most held conditions that the row can meet
    held: Ints  # by held condition: its catalog number
    held_side: Ints
    held_out: NDArray[np.bool_]


def join(forest: Forest, turns: tuple[Turns, Turns], mark_landed: bool) -> tuple[Rows, Legend]:
    """The rows of a duel. `mark_landed` keeps a row for each blow that lands, so that they can be counted."""
    joiner = _Joiner(forest, turns, mark_landed)
    joiner.add_fighter(0)
    joiner.add_fighter(1)
    return joiner.finish()


class _Joiner:
    def __init__(self, forest: Forest, turns: tuple[Turns, Turns], mark_landed: bool) -> None:
        self.forest, self.trees, self.turns, self.mark_landed = forest, forest.trees(), turns, mark_landed
        self.held = [_held(turns[0], turns[1]), _held(turns[1], turns[0])]
        self.count = len(self.held[0]) + len(self.held[1])
        self.place = [self._index(self.held[0]), self._index(self.held[1], len(self.held[0]))]
        # Each fighter is handed 0 for its turn, then the foe's intents, then the harms that it deals.
        self.dealt = [sorted(frozenset[int]().union(*each.recoil_harms.values())) for each in turns]
        self.intent_token = [self._index(turns[1 - me].senders, 1) for me in (0, 1)]
        self.harm_token = [self._index(self.dealt[me], 1 + len(turns[1 - me].senders)) for me in (0, 1)]
        tokens = 1 + max(len(turns[1 - me].senders) + len(self.dealt[me]) for me in (0, 1))
        self.entry = np.full((self.count, tokens), -1, np.int32)
        self.columns: list[tuple[NDArray[Any], ...]] = []
        self.rows = self.edges = 0

    def add_fighter(self, me: int) -> None:
        ours, theirs = self.turns[me], self.turns[1 - me]
        out = np.full(
            len(self.forest.values), -1, np.int32
        )  # by condition: the fighter's OUT row, if it is out
        out[[each for each, is_out in ours.attacker.is_out.items() if is_out]] = self._add_out(me)
        turn = out.copy()
        turn[list(ours.act)] = self._add_acts(me, out)
        self.entry[self.place[me][self.held[me]], 0] = turn[self.held[me]]
        if ours.recoil:
            self._add_recoils(me, out)
        if theirs.senders:
            self._add_attacks(me, turn)

    def _add_out(self, me: int) -> int:
        row = [np.array([each]) for each in (0, CHANCE, A << me, OUT, 0, 0, len(self.held[1 - me]))]
        self.columns.append((np.empty(0, np.int32), np.empty(0), *row))
        self.rows += 1
        return self.rows - 1

    def _add_acts(self, me: int, out: Ints) -> Longs:
        acts, values = self.turns[me].act, self.forest.values

        def resolve(_: Longs, moves: Ints) -> NDArray[np.integer]:
            condition, intent = np.array([values[move] for move in moves.tolist()]).T
            token = np.where(intent > 0, self.intent_token[1 - me][intent], 0)
            return self._gate_unless_out(me, token, condition, out)

        return self._graft(me, me, [tree.root for tree in acts.values()], list(acts), TURN, resolve)

    def _add_recoils(self, me: int, out: Ints) -> None:
        turns = self.turns[me]
        conditions, harms, roots = _pairs(turns.recoil)
        rows = self._graft(
            me, me, roots, conditions, RECOIL, lambda _, after: self._gate_unless_out(me, 0, after, out)
        )
        self.entry[self.place[me][conditions], self.harm_token[me][harms]] = rows

    def _add_attacks(self, me: int, turn: Ints) -> None:
        """The rows in which this fighter is the target: from each step back to the one before it."""
        turns = self.turns[1 - me]
        conditions, harms, roots = _pairs(turns.suffer)

        def after_harm(tree: Longs, after: Ints) -> NDArray[np.integer]:
            return (
                self._gate(me, self.harm_token[1 - me][harms[tree]], after) if turns.recoils else turn[after]
            )

        rows = self._graft(me, 1 - me, roots, conditions, ABSORBED, after_harm)
        resolve = self._lookup(me, conditions, harms, rows)

        blows_at = {
            guard: sorted({blow for intent in turns.senders for blow in turns.strike[intent, guard].leaves})
            for guard in turns.guarded
        }
        conditions, blows, roots = _cross(turns.guarded, blows_at, lambda blow, _: turns.damage[blow].root)
        marks = np.where(blows > 0, LANDED, ABSORBED) if self.mark_landed else ABSORBED
        rows = self._graft(me, 1 - me, roots, conditions, marks, resolve(conditions))
        resolve = self._lookup(me, conditions, blows, rows)

        intents_at = dict.fromkeys(turns.guarded, turns.senders)
        conditions, intents, roots = _cross(turns.guarded, intents_at, lambda *key: turns.strike[key].root)
        tokens = self.intent_token[me][intents]
        widths = np.array([0, *map(len, turns.senders.values())])[tokens]
        rows = self._graft(me, 1 - me, roots, conditions, ATTACK, resolve(conditions), widths)
        self.entry[self.place[me][conditions], tokens] = rows

    def _lookup(self, me: int, conditions: Ints, inputs: Ints, rows: Longs) -> Callable[[Ints], Resolve]:
        """For the step before: how trees at given conditions lead into these rows."""
        distinct = np.flatnonzero(np.bincount(inputs))
        column, place = self._index(distinct.tolist()), self.place[me]
        table = np.empty((self.count, len(distinct)), np.int32)
        table[place[conditions], column[inputs]] = rows
        return lambda at: lambda tree, leaves: table[place[at][tree], column[leaves]]

    def _graft(
        self,
        me: int,
        attacker: int,
        roots: Any,
        conditions: Any,
        mark: Any,
        resolve: Resolve,
        widths: Any = None,
    ) -> Longs:
        """Copy trees out of the forest as new rows. Gives the row of each root."""
        trees, roots = self.trees, np.asarray(roots, np.int64)
        sizes = trees.size[roots]
        root_rows = np.cumsum(sizes) - 1
        shift = root_rows - roots
        edge_starts, edge_ends = trees.start[roots - sizes + 1], trees.start[roots + 1]
        self.edges += int((edge_ends - edge_starts).sum())
        if self.edges > MOST_EDGES:
            raise TooLargeError(f"its tables have more than {MOST_EDGES:,} entries")
        tree, nodes = ranges(roots - sizes + 1, sizes)
        edge_tree, edges = ranges(edge_starts, edge_ends - edge_starts)
        child = trees.child[edges]
        leaf = child < 0
        child[~leaf] += (shift[edge_tree[~leaf]] + self.rows).astype(np.int32)
        child[leaf] = resolve(edge_tree[leaf], ~child[leaf])
        decider = trees.decider[nodes]
        decider = np.where(
            decider == CHANCE, CHANCE, np.where(decider == ATTACKER, A << attacker, B >> attacker)
        )
        marks = np.full(len(nodes), INNER)
        marks[root_rows] = mark
        width = np.full(len(nodes), len(self.held[1 - me])) if widths is None else widths[tree]
        degree, side = trees.start[nodes + 1] - trees.start[nodes], np.full(len(nodes), A << me)
        condition = np.asarray(conditions)[tree]
        self.columns.append(
            (child, trees.weight[edges], degree, decider, side, marks, condition, nodes, width)
        )
        self.rows += len(nodes)
        rows: Longs = root_rows + self.rows - len(nodes)
        return rows

    def _gate(self, me: int, token: Any, condition: Ints) -> Ints:
        gate: Ints = ~(token * self.count + self.place[me][condition])
        return gate

    def _gate_unless_out(self, me: int, token: Any, condition: Ints, out: Ints) -> Ints:
        return np.where(out[condition] >= 0, out[condition], self._gate(me, token, condition))

    def _index(self, numbers: Collection[int], first: int = 0) -> Ints:
        """By catalog number: its place among `numbers`."""
        index = np.full(len(self.forest.values), -1, np.int32)
        index[list(numbers)] = np.arange(first, first + len(numbers))
        return index

    def finish(self) -> tuple[Rows, Legend]:
        child, weight, degree, *by_row = map(np.concatenate, zip(*self.columns, strict=True))
        decider, mark, start = by_row[0].astype(np.int32), by_row[2], np.append(0, np.cumsum(degree))
        # An option that surely leads to one place needs no row of its own on the way.
        sure = np.flatnonzero((mark == INNER) & (degree == 1))
        leads_to = child[start[sure]]
        mark[sure[(leads_to < 0) | (mark[np.maximum(leads_to, 0)] != ABSORBED)]] = ABSORBED
        kept = mark != ABSORBED
        renumbered = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)
        start, child, weight = absorb(start, child, weight, decider, renumbered, self.entry.size)
        decider, side, mark, condition, node, width = (each[kept].astype(np.int32) for each in by_row)
        entry = np.where(self.entry >= 0, renumbered[self.entry], -1).astype(np.int32)
        held_out = [self.turns[me].attacker.is_out[each] for me in (0, 1) for each in self.held[me]]
        held_side = np.repeat(np.array([A, B], np.int32), [len(each) for each in self.held])
        held = np.array(self.held[0] + self.held[1], np.int32)
        legend = Legend(
            side, mark, condition, node, width.astype(np.int64), held, held_side, np.array(held_out)
        )
        return Rows(start, child, weight, decider, entry), legend


def _held(ours: Turns, theirs: Turns) -> list[int]:
    """The conditions in which a fighter can be held while the other is active."""
    held = set(ours.attacker.waiting)
    if ours.recoils:
        held = held.union(ours.recoil, *(effects.after for effects in theirs.suffer.values()))
    return sorted(held)


def _pairs(effects: dict[int, Effects]) -> tuple[Ints, Ints, Ints]:
    """Each condition with each of its harms, and the root of what follows."""
    harms, roots, _ = zip(*effects.values(), strict=True)
    return np.repeat(list(effects), list(map(len, harms))), np.concatenate(harms), np.concatenate(roots)


def _cross(
    guarded: dict[int, list[int]], inputs: dict[int, Any], root: Callable[[int, int], int]
) -> tuple[Ints, Ints, Ints]:
    """Each condition with each input that its guard meets, and the root for that input and guard."""
    parts: list[Sequence[Any]] = []
    for guard, members in guarded.items():
        pairs = np.array([(each, root(each, guard)) for each in inputs[guard]]).T
        parts.append((np.tile(members, pairs.shape[1]), *np.repeat(pairs, len(members), axis=1)))
    conditions, met, roots = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(met, kind="stable")  # rows of one intent lie together, as they are visited together
    return conditions[order], met[order], roots[order]


def ranges(starts: Longs, lengths: NDArray[np.integer]) -> tuple[Longs, Longs]:
    """Several ranges end to end: which range each element is of, and the element."""
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(lengths) + lengths)[owner]


def absorb(
    start: Longs, child: Ints, weight: Floats, decider: Ints, renumbered: Ints, gates: int
) -> tuple[Longs, Ints, Floats]:
    """Replace each edge to a row numbered -1 by that row's edges, merge like chances, and drop those rows.

    An absorbed row comes before any row that leads to it.
    """
    room, ends = 2 * len(child), np.zeros_like(start)
    while True:
        children, weights = np.empty(room, np.int32), np.empty(room)
        slot = np.full(len(renumbered) + gates, -1, np.int64)
        if _absorb(start, child, weight, decider, renumbered, ends, children, weights, slot):
            break
        room *= 4
    kept = np.flatnonzero(renumbered >= 0)
    degree = ends[kept + 1] - ends[kept]
    _, edges = ranges(ends[kept], degree)
    return np.append(0, np.cumsum(degree)), children[edges], weights[edges]


@kernel
def _absorb(
    start: Longs,
    child: Ints,
    weight: Floats,
    decider: Ints,
    renumbered: Ints,
    ends: Longs,
    children: Ints,
    weights: Floats,
    slot: Longs,  # where each child last stood; a gate indexes from the end
) -> bool:
    """False if it runs out of room."""
    used = 0
    for row in range(len(renumbered)):
        begins, merges = used, decider[row] == CHANCE
        for edge in range(start[row], start[row + 1]):
            via = child[edge]
            absorbed = via >= 0 and renumbered[via] < 0
            first, last = (ends[via], ends[via + 1]) if absorbed else (0, 1)
            if used + last - first > len(children):
                return False
            for inner in range(first, last):
                to = children[inner] if absorbed else (via if via < 0 else renumbered[via])
                share = weight[edge] * weights[inner] if absorbed else weight[edge]
                if merges and slot[to] >= begins:
                    weights[slot[to]] += share
                else:
                    slot[to], children[used], weights[used] = used, to, share
                    used += 1
        ends[row + 1] = used
    return True
