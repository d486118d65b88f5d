"""Merging rows and conditions that no course of the fight can tell apart, before any pairs are formed.

A limb that is numb for good is as bad as one that is crippled, say. Halving each fighter's conditions
quarters the graph. This is lumping, or probabilistic bisimulation, by partition refinement: classes begin as
coarse as the reports allow, and are split by a hash of where their members lead until none splits.
"""

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.compiled import inlined, kernel, mix
from tiltyard.fights.running.chain import OUT, A, B
from tiltyard.fights.solver.rows import Held, Legend, Rows, absorb, ranges
from tiltyard.fights.transitions.index import Floats, Ints, Longs

Hashes = NDArray[np.uint64]

MOST_SPLITS = 80  # after which merging is given up
MOST_EDGES = 2_000_000  # in rows worth trying to merge
IGNORED_BITS = np.uint64(20)  # of a chance's 53: equal chances summed in another order differ in the last few


def lumped(rows: Rows, legend: Legend, held: Held, begins: Ints) -> tuple[Rows, Legend, Held, Ints]:
    """The same duel in fewer rows and held conditions, if there is anything to gain."""
    if len(rows.child) > MOST_EDGES:
        return rows, legend, held, begins
    ending = np.where(legend.mark & OUT, legend.message, 0).astype(np.int64)
    row_class = _classes(((ending * 2 * OUT + legend.mark) * 4 + legend.side) * 4 + rows.decider)
    held_class = _classes(held.status.astype(np.int64) * 4 + held.side)
    row_hash, held_hash = np.empty(len(row_class), np.uint64), np.empty(len(held_class), np.uint64)
    shares, count = np.zeros(len(row_class) + rows.entry.size), 0
    for _ in range(MOST_SPLITS):
        before, count = count, row_class.max() + held_class.max() + 2
        if count == len(row_class) + len(held_class):
            break
        if count == before:
            begins = np.stack([row_class[begins[:, 0]], held_class[begins[:, 1]]], axis=1)
            return *_merged(rows, legend, held, row_class, held_class), begins
        _hash_rows(rows, row_class, held_class, shares, row_hash)
        row_class = _classes(row_hash)
        _hash_held(rows.entry, row_class, held_class, held_hash)
        held_class = _classes(held_hash)
    return rows, legend, held, begins


def _classes(keys: NDArray[np.integer]) -> Ints:
    """Like keys get like numbers, in the order met, so that A's classes come before B's."""
    classes = np.empty(len(keys), np.int32)
    _number(keys.astype(np.uint64), np.full(2 << len(keys).bit_length(), -1, np.int32), classes)
    return classes


@kernel
def _number(keys: Hashes, firsts: Ints, classes: Ints) -> None:
    """`firsts` is a hash table of where each key was first met. It is several times as quick as sorting."""
    count, mask = 0, np.uint64(len(firsts) - 1)
    for index, key in enumerate(keys):
        slot = mix(key) & mask
        while firsts[slot] >= 0 and keys[firsts[slot]] != key:
            slot = (slot + np.uint64(1)) & mask
        if firsts[slot] < 0:
            firsts[slot], classes[index] = index, count
            count += 1
        classes[index] = classes[firsts[slot]]


@inlined
def _class_of(child: int, row_class: Ints, held_class: Ints) -> int:
    if child >= 0:
        return int(row_class[child])
    token, held = divmod(np.uint32(~child), np.uint32(len(held_class)))
    return int(~(np.int64(token) * len(held_class) + held_class[held]))


@kernel
def _hash_rows(rows: Rows, row_class: Ints, held_class: Ints, shares: Floats, hashes: Hashes) -> None:
    """Of each row's class, and its chance of going to each class; or for a choice, its options in order."""
    bits = shares.view(np.uint64)
    for row in range(len(row_class)):
        total, first, last = mix(np.uint64(row_class[row])), rows.start[row], rows.start[row + 1]
        for edge in range(first, last):
            shares[_class_of(rows.child[edge], row_class, held_class)] += rows.weight[edge] + 1e-300
        for edge in range(first, last):
            to = _class_of(rows.child[edge], row_class, held_class)
            if rows.decider[row]:
                total = mix(total + mix(np.uint64(to)))
            elif shares[to] != 0:
                rounded = ((bits[to] >> IGNORED_BITS) + np.uint64(1)) >> np.uint64(1)
                total += mix(mix(np.uint64(to)) + rounded)
            shares[to] = 0
        hashes[row] = total


@kernel
def _hash_held(entry: Ints, row_class: Ints, held_class: Ints, hashes: Hashes) -> None:
    for held in range(len(held_class)):
        total = mix(np.uint64(held_class[held]))
        for row in entry[held]:
            total = mix(total + np.uint64(row_class[row] + 1 if row >= 0 else 0))
        hashes[held] = total


def _firsts(classes: Ints) -> Longs:
    """The first member of each class."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(classes), prepend=-1))


def _merged(
    rows: Rows, legend: Legend, held: Held, row_class: Ints, held_class: Ints
) -> tuple[Rows, Legend, Held]:
    kept, kept_held = _firsts(row_class), _firsts(held_class)
    degree = np.diff(rows.start)[kept]
    _, edges = ranges(rows.start[kept], degree)
    child = rows.child[edges]
    token, condition = np.divmod(~np.minimum(child, -1), len(held_class))
    child = np.where(
        child >= 0, row_class[np.maximum(child, 0)], ~(token * len(kept_held) + held_class[condition])
    )
    entry = np.where(rows.entry[kept_held] >= 0, row_class[rows.entry[kept_held]], -1).astype(np.int32)
    fewer = Rows(
        np.append(0, np.cumsum(degree)), child.astype(np.int32), rows.weight[edges], rows.decider[kept], entry
    )
    held = Held(*(column[kept_held] for column in held))
    others = np.bincount(held.side, minlength=B + 1)[A + B - legend.side[kept]]
    width = np.minimum(np.bincount(row_class, legend.width), others).astype(np.int64)
    return absorb(fewer, np.ones(len(kept), np.bool_), kept)[0], legend.only(kept)._replace(width=width), held
