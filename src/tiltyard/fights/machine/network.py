"""A small neural network that gives A's expected score after an option, and the fitting of it to a fight.

It has one hidden layer, whose inputs are sparse `features`. It is fitted to the λ-returns of its own fights
(Peng's Q(λ)), by gradient descent with Adagrad.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.transitions.index import Floats, Longs

Weights = NDArray[np.float32]

HIDDEN = 32
ROW_BITS = 14  # a feature's hash picks one of 2**14 rows of weights
LEAK = 0.1  # the slope of a hidden unit below 0
MOST_FEATURES = 1 << 18  # of one fight, after which the rest of it teaches nothing
MOST_DECISIONS = 1 << 12  # likewise
MOST_CELLS = 1 << 12  # of a secret choice's matrix; further options are not considered
FEATURES, DECISIONS, WORK = range(3)  # a mind's counts
# Its settings. IS_PLAIN + side is set if that side takes the first option.
RATE, EXPLORING, LAMBDA, IS_PLAIN = range(4)


class Network(NamedTuple):
    """Each row is a feature's. An option's features also have weights on the hidden units' outputs."""

    inputs: Weights
    outputs: Weights
    squares: Weights  # Adagrad's sums: for each row, of its inputs' and its outputs' gradients


class Mind(NamedTuple):
    """Room for one thread to think in, and its record of the fight in hand."""

    rows: Longs  # of features
    amounts: Weights
    decisions: Longs  # for each: where its features begin, where its option's do, and whether it explored
    worths: Floats  # for each: A's score with good play from there
    units: Weights  # the hidden units: before an option, with it, and their weights
    scores: Floats  # of the options in hand
    mixes: Floats
    room: Floats
    counts: Longs
    settings: Floats


def new_network(seed: int) -> Network:
    random, size = np.random.default_rng(seed), HIDDEN << ROW_BITS
    inputs, outputs = (random.standard_normal(size, np.float32) * np.float32(scale) for scale in (0.05, 0.02))
    outputs[:HIDDEN] = np.resize([0.2, -0.2], HIDDEN)
    return Network(inputs, outputs, np.zeros(2 << ROW_BITS, np.float32))


def new_mind(plain: tuple[bool, bool] = (False, False)) -> Mind:
    features = np.zeros(2 * MOST_FEATURES, np.int64), np.zeros(2 * MOST_FEATURES, np.float32)
    record = np.zeros(3 * MOST_DECISIONS + 3, np.int64), np.zeros(MOST_DECISIONS)
    matrix = np.zeros(MOST_CELLS), np.zeros(MOST_CELLS + 1), np.zeros(4 * MOST_CELLS + 8)
    return Mind(
        *features,
        *record,
        np.zeros(3 * HIDDEN, np.float32),
        *matrix,
        np.zeros(3, np.int64),
        np.array([0, 0, 0, *plain], float),
    )


@inlined
def _sum_rows(mind: Mind, weights: Weights, begin: Any, end: Any, into: Any) -> None:
    units = mind.units[into : into + HIDDEN]
    for feature in range(begin, end):
        row, amount = weights[HIDDEN * mind.rows[feature] :], mind.amounts[feature]
        for unit in range(HIDDEN):
            units[unit] += amount * row[unit]


@kernel
def take_in(mind: Mind, network: Network, begin: int, end: int) -> None:
    for unit in range(HIDDEN):
        mind.units[unit] = 0
    _sum_rows(mind, network.inputs, begin, end, 0)
    mind.counts[WORK] += end - begin


@kernel
def score_of(mind: Mind, network: Network, begin: int, end: int) -> float:
    """A's score in the position that was taken in, after the option with the features `begin` to `end`."""
    units = mind.units
    for unit in range(HIDDEN):
        units[HIDDEN + unit], units[2 * HIDDEN + unit] = units[unit], network.outputs[unit]
    _sum_rows(mind, network.inputs, begin, end, HIDDEN)
    _sum_rows(mind, network.outputs, begin, end, 2 * HIDDEN)
    total = units[2 * HIDDEN]  # the first unit is always 1
    for unit in range(1, HIDDEN):
        total += max(units[HIDDEN + unit], np.float32(LEAK) * units[HIDDEN + unit]) * units[2 * HIDDEN + unit]
    mind.counts[WORK] += 2 * (end - begin) + 4
    return float(1 / (1 + np.exp(-np.float64(total))))


@inlined
def _step(
    weights: Weights, squares: Weights, row: Any, gradient: Weights, amount: Any, size: Any, rate: Any
) -> None:
    squares[0] += amount * amount * size
    own, step = weights[HIDDEN * row :], np.float32(rate * amount / np.sqrt(squares[0] + 0.1))
    for unit in range(HIDDEN):
        own[unit] -= step * gradient[unit]


@kernel
def _fit(mind: Mind, network: Network, begin: int, middle: int, end: int, target: float) -> None:
    """One step of gradient descent on the cross-entropy, for one position and option."""
    take_in(mind, network, begin, middle)
    error, units, rate = (
        np.float32(score_of(mind, network, middle, end) - target),
        mind.units,
        mind.settings[RATE],
    )
    to_inputs, to_outputs = units[2 * HIDDEN :], units[HIDDEN : 2 * HIDDEN]
    inputs_size, outputs_size = 0.0, 0.0
    for unit in range(HIDDEN):
        slope = np.float32(1 if to_outputs[unit] > 0 else LEAK)
        to_inputs[unit], to_outputs[unit] = (
            error * slope * to_inputs[unit],
            error * (slope * to_outputs[unit] if unit else 1),
        )
        inputs_size, outputs_size = inputs_size + to_inputs[unit] ** 2, outputs_size + to_outputs[unit] ** 2
    _step(network.outputs, network.squares[1:], 0, to_outputs, 1.0, outputs_size, rate)
    for feature in range(begin, end):
        row, amount = mind.rows[feature], mind.amounts[feature]
        _step(network.inputs, network.squares[2 * row :], row, to_inputs, amount, inputs_size, rate)
        if feature >= middle:
            _step(
                network.outputs, network.squares[2 * row + 1 :], row, to_outputs, amount, outputs_size, rate
            )
    mind.counts[WORK] += 2 * (end - begin)


@kernel
def learn(mind: Mind, network: Network, outcome: int) -> None:
    """Fit the network to the fight that has just ended, from its last decision back."""
    decisions, count = mind.decisions, mind.counts[DECISIONS]
    target = 1.0 if outcome == k.WIN else 0.0 if outcome == k.LOSE else 0.5
    is_cut_short = count == MOST_DECISIONS or mind.counts[FEATURES] >= MOST_FEATURES
    decisions[3 * count] = mind.counts[FEATURES]
    for at_ in range(count - 1, -1, -1):
        if not is_cut_short or at_ < count - 1:
            _fit(mind, network, decisions[3 * at_], decisions[3 * at_ + 1], decisions[3 * at_ + 3], target)
        kept = 0.0 if decisions[3 * at_ + 2] or (is_cut_short and at_ == count - 1) else mind.settings[LAMBDA]
        target = (1 - kept) * mind.worths[at_] + kept * target
    mind.counts[FEATURES] = mind.counts[DECISIONS] = 0
