"""Joining the trees of both fighters' steps into a duel's rows."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from tiltyard.errors import TooLargeError
from tiltyard.fights.compiled import kernel
from tiltyard.fights.matchup import A, B
from tiltyard.fights.solver.rows import (
    ABSORBED,
    ATTACK,
    INNER,
    LANDED,
    OUT,
    RECOIL,
    TURN,
    Legend,
    Rows,
    absorb,
)
from tiltyard.fights.transitions.cache import Effects
from tiltyard.fights.transitions.outcome_trees import ATTACKER, CHANCE, Forest, Ints, Trees
from tiltyard.fights.transitions.reachable import Turns

MOST_EDGES = 40_000_000


class Leads(NamedTuple):
    """Where the leaves of some trees lead: to the row or gate `table[line[tree], column[leaf]]`."""

    table: Ints
    line: Ints
    column: Ints


class Graft(NamedTuple):
    """Trees to copy out of the forest as rows, from `first_row` on. Each array has an entry for each tree."""

    first_row: int
    side: int
    attacker: int
    root: Ints
    condition: Ints
    mark: Ints  # of its root
    width: Ints
    leads: Leads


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
        self.every = np.arange(len(forest.values), dtype=np.int32)  # catalog number
        self.grafts: list[Graft] = []
        self.outs: list[int] = []  # each fighter's OUT row
        self.rows = self.edges = 0

    def add_fighter(self, me: int) -> None:
        ours, theirs = self.turns[me], self.turns[1 - me]
        out = self._index(())  # by condition: the fighter's OUT row, if it is out
        out[[each for each, is_out in ours.attacker.is_out.items() if is_out]] = self._add_out()
        turn = out.copy()
        turn[list(ours.act)] = self._add_acts(me, out)
        self.entry[self.place[me][self.held[me]], 0] = turn[self.held[me]]
        if ours.recoil:
            self._add_recoils(me, out)
        if theirs.senders:
            self._add_attacks(me, turn)

    def _add_out(self) -> int:
        self.outs.append(self.rows)
        self.rows += 1
        return self.outs[-1]

    def _add_acts(self, me: int, out: Ints) -> Ints:
        acts, values = self.turns[me].act, self.forest.values
        moves = list({move for _, leaves in acts.values() for move in leaves})
        condition, intent = np.array(list(zip(*map(values.__getitem__, moves), strict=True)))
        token = np.where(intent > 0, self.intent_token[1 - me][intent], 0)
        leads = _alike(self._gate_unless_out(me, token, condition, out), len(acts), self._index(moves))
        return self._graft(me, me, [root for root, _ in acts.values()], list(acts), TURN, leads)

    def _add_recoils(self, me: int, out: Ints) -> None:
        conditions, harms, roots = _pairs(self.turns[me].recoil)
        leads = _alike(self._gate_unless_out(me, 0, self.every, out), len(roots), self.every)
        rows = self._graft(me, me, roots, conditions, RECOIL, leads)
        self.entry[self.place[me][conditions], self.harm_token[me][harms]] = rows

    def _add_attacks(self, me: int, turn: Ints) -> None:
        """The rows in which this fighter is the target: from each step back to the one before it."""
        turns = self.turns[1 - me]
        conditions, harms, roots = _pairs(turns.suffer)
        if turns.recoils:
            tokens, held = np.arange(self.entry.shape[1], dtype=np.int32), self.held[me]
            gates = self._gate(me, tokens[:, np.newaxis], np.array(held))
            leads = Leads(gates, self.harm_token[1 - me][harms], self._index(held))
        else:
            leads = _alike(turn, len(roots), self.every)
        rows = self._graft(me, 1 - me, roots, conditions, ABSORBED, leads)
        leads_from = self._lookup(me, conditions, harms, rows)

        blows_at = {
            guard: sorted({blow for intent in turns.senders for blow in turns.strike[intent, guard].leaves})
            for guard in turns.guarded
        }
        conditions, blows, roots = _cross(turns.guarded, blows_at, lambda blow, _: turns.damage[blow].root)
        marks = np.where(blows > 0, LANDED, ABSORBED) if self.mark_landed else ABSORBED
        rows = self._graft(me, 1 - me, roots, conditions, marks, leads_from(conditions))
        leads_from = self._lookup(me, conditions, blows, rows)

        intents_at = dict.fromkeys(turns.guarded, turns.senders)
        conditions, intents, roots = _cross(turns.guarded, intents_at, lambda *key: turns.strike[key].root)
        tokens = self.intent_token[me][intents]
        widths = np.array([0, *map(len, turns.senders.values())])[tokens]
        rows = self._graft(me, 1 - me, roots, conditions, ATTACK, leads_from(conditions), widths)
        self.entry[self.place[me][conditions], tokens] = rows

    def _lookup(self, me: int, conditions: Ints, inputs: Ints, rows: Ints) -> Callable[[Ints], Leads]:
        """For the step before: how trees at given conditions lead into these rows."""
        distinct = np.flatnonzero(np.bincount(inputs))
        column, place = self._index(distinct.tolist()), self.place[me]
        table = np.empty((self.count, len(distinct)), np.int32)
        table[place[conditions], column[inputs]] = rows
        return lambda at: Leads(table, place[at], column)

    def _graft(
        self, me: int, attacker: int, roots: Any, conditions: Any, mark: Any, leads: Leads, widths: Any = None
    ) -> Ints:
        """Set rows aside for some trees. Gives the row of each root."""
        trees, by_tree = self.trees, np.empty((4, len(roots)), np.int32)
        by_tree[0], by_tree[1], by_tree[2] = roots, conditions, mark
        by_tree[3] = len(self.held[1 - me]) if widths is None else widths
        graft = Graft(
            self.rows, A << me, A << attacker, by_tree[0], by_tree[1], by_tree[2], by_tree[3], leads
        )
        rows = np.empty(len(roots), np.int32)
        self.edges += _measure(trees, graft, rows)
        if self.edges > MOST_EDGES:
            raise TooLargeError(f"its tables have more than {MOST_EDGES:,} entries")
        self.grafts.append(graft)
        self.rows = int(rows[-1]) + 1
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
        rows, legend = self._copied()
        start, mark = rows.start, legend.mark
        # An option that surely leads to one place needs no row of its own on the way.
        inner = np.flatnonzero(mark == INNER)
        sure = inner[start[inner + 1] - start[inner] == 1]
        leads_to = rows.child[start[sure]]
        mark[sure[(leads_to < 0) | (mark[np.maximum(leads_to, 0)] != ABSORBED)]] = ABSORBED
        kept, renumbered = np.flatnonzero(mark != ABSORBED), np.full(len(mark), -1, np.int32)
        renumbered[kept] = np.arange(len(kept))
        entry = np.where(self.entry >= 0, renumbered[self.entry], -1).astype(np.int32)
        edges = absorb(*rows[:4], renumbered, entry.size)
        by_row = {
            name: getattr(legend, name)[kept] for name in ("side", "mark", "condition", "node", "width")
        }
        return Rows(*edges, rows.decider[kept], entry), legend._replace(**by_row)

    def _copied(self) -> tuple[Rows, Legend]:
        held_out = np.array([self.turns[me].attacker.is_out[each] for me in (0, 1) for each in self.held[me]])
        held_side = np.repeat(np.array([A, B], np.int32), [len(each) for each in self.held])
        held = np.array(self.held[0] + self.held[1], np.int32)
        decider, side, mark, condition, node = np.zeros((5, self.rows), np.int32)
        legend = Legend(side, mark, condition, node, np.empty(self.rows, np.int64), held, held_side, held_out)
        start, child = np.zeros(self.rows + 1, np.int64), np.empty(self.edges, np.int32)
        rows = Rows(start, child, np.empty(self.edges), decider, self.entry)
        side[self.outs], mark[self.outs] = (A, B), OUT
        legend.width[self.outs] = len(self.held[1]), len(self.held[0])
        used = 0
        for graft in self.grafts:
            used = _copy(self.trees, graft, rows, legend, used)
        return rows, legend


def _held(ours: Turns, theirs: Turns) -> list[int]:
    """The conditions in which a fighter can be held while the other is active."""
    held = set(ours.attacker.waiting)
    if ours.recoils:
        held = held.union(ours.recoil, *(effects.after for effects in theirs.suffer.values()))
    return sorted(held)


def _alike(ends: Ints, trees: int, column: Ints) -> Leads:
    """Leaves that lead to the same places from every tree."""
    return Leads(ends.astype(np.int32)[np.newaxis], np.zeros(trees, np.int32), column)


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


@kernel
def _measure(trees: Trees, graft: Graft, root_rows: Ints) -> int:
    """Fill in the row of each tree's root, which is its last. Gives the number of their edges."""
    row, edges = graft.first_row - 1, 0
    for tree, root in enumerate(graft.root):
        row += trees.size[root]
        edges += trees.start[root + 1] - trees.start[root + 1 - trees.size[root]]
        root_rows[tree] = row
    return edges


@kernel
def _copy(trees: Trees, graft: Graft, rows: Rows, legend: Legend, used: int) -> int:
    """Write a graft's rows after the `used` edges. Gives how many are used then."""
    row, leads = graft.first_row, graft.leads
    for tree, root in enumerate(graft.root):
        lowest, line = root - trees.size[root] + 1, leads.line[tree]
        shift = row - lowest
        for node in range(lowest, root + 1):
            rows.start[row] = used
            for edge in range(trees.start[node], trees.start[node + 1]):
                to = trees.child[edge]
                rows.child[used] = to + shift if to >= 0 else leads.table[line, leads.column[~to]]
                rows.weight[used] = trees.weight[edge]
                used += 1
            if trees.decider[node] != CHANCE:
                rows.decider[row] = (
                    graft.attacker if trees.decider[node] == ATTACKER else A + B - graft.attacker
                )
            legend.side[row], legend.node[row] = graft.side, node
            legend.condition[row], legend.width[row] = graft.condition[tree], graft.width[tree]
            legend.mark[row] = graft.mark[tree] if node == root else INNER
            row += 1
    rows.start[row] = used
    return used
