"""A small neural network that gives A's expected score after an option, and the fitting of it to a fight.

It has one hidden layer, whose inputs are sparse `features`. It is fitted to the λ-returns of its own fights
(Peng's Q(λ)), by gradient descent with Adagrad. The `Network` holds the weights, which threads share, and
each thread has a `Mind` to work in.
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
# Places in `Mind.counts`. MET + side is how many times that side has had a real choice.
DECISIONS, WORK, MET = range(3)
# Places in `Mind.settings`. IS_PLAIN + side is set if that side takes the first option.
RATE, EXPLORING, LAMBDA, SHAPING, IS_PLAIN = range(5)


class Network(NamedTuple):
    """Each row is a feature's. An option's features also have weights on the hidden units' outputs."""

    inputs: Weights
    outputs: Weights
    squares: Weights  # Adagrad's sums: for each row, of its inputs' and its outputs' gradients


class Mind(NamedTuple):
    """One thread's working arrays and settings, and its record of the decisions of the present fight."""

    rows: Longs  # of features, from 1 on. The first entry is where they end
    amounts: Weights
    decisions: Longs  # for each: where its features begin, where its option's do, and whether it explored
    worths: Floats  # for each: A's score with good play from there
    units: Weights  # the hidden units: before an option, with it, and their weights
    signatures: Longs  # of the options in hand, as are the scores. Options that look alike have the same
    scores: Floats
    mixes: Floats
    room: Floats
    counts: Longs
    settings: Floats


def new_network(seed: int) -> Network:
    """An untrained network, with small random weights."""
    random, size = np.random.default_rng(seed), HIDDEN << ROW_BITS
    inputs, outputs = (random.standard_normal(size, np.float32) * np.float32(scale) for scale in (0.05, 0.02))
    outputs[:HIDDEN] = np.resize([0.2, -0.2], HIDDEN)
    return Network(inputs, outputs, np.zeros(2 << ROW_BITS, np.float32))


def new_mind(plain: tuple[bool, bool] = (False, False)) -> Mind:
    """One that neither learns nor explores. A `plain` side always takes the first option."""
    mind = Mind(
        rows=np.zeros(2 * MOST_FEATURES, np.int64),
        amounts=np.zeros(2 * MOST_FEATURES, np.float32),
        decisions=np.zeros(3 * MOST_DECISIONS + 3, np.int64),
        worths=np.zeros(MOST_DECISIONS),
        units=np.zeros(3 * HIDDEN, np.float32),
        signatures=np.zeros(MOST_CELLS, np.int64),
        scores=np.zeros(MOST_CELLS),
        mixes=np.zeros(MOST_CELLS + 1),
        room=np.zeros(4 * MOST_CELLS + 8),
        counts=np.zeros(MET + 2, np.int64),
        settings=np.array([*[0] * IS_PLAIN, *plain], float),
    )
    mind.rows[0] = 1
    return mind


@inlined
def _layers(mind: Mind) -> tuple[Weights, Weights, Weights]:
    """The three parts of `units`. Loops over them are vectorized only if their length is no constant."""
    width = len(mind.units) // 3
    return mind.units[:width], mind.units[width : 2 * width], mind.units[2 * width :]


@inlined
def _add_row(units: Weights, weights: Weights, row: Any, amount: Any) -> None:
    for unit in range(len(units)):
        units[unit] += amount * weights[np.uint64(HIDDEN * row + unit)]


@inlined
def _dot(ours: Weights, theirs: Weights) -> Any:
    """As four sums, which the processor can work on side by side."""
    a = b = c = d = np.float32(0)
    for at in range(0, HIDDEN, 4):
        a, b = a + ours[at] * theirs[at], b + ours[at + 1] * theirs[at + 1]
        c, d = c + ours[at + 2] * theirs[at + 2], d + ours[at + 3] * theirs[at + 3]
    return (a + b) + (c + d)


@inlined
def take_in(mind: Mind, network: Network, begin: Any, end: Any) -> None:
    """Sum the hidden units' inputs from a position, whose features are those from `begin` to `end`."""
    position = _layers(mind)[0]
    for unit in range(len(position)):
        position[unit] = 0
    for feature in range(begin, end):
        _add_row(position, network.inputs, k.at(mind.rows, feature), k.at(mind.amounts, feature))
    mind.counts[WORK] += end - begin


@inlined
def score_of(mind: Mind, network: Network, begin: Any, end: Any) -> float:
    """A's score in the position that was taken in, after the option with the features `begin` to `end`."""
    position, hidden, weights = _layers(mind)
    for unit in range(len(hidden)):
        hidden[unit], weights[unit] = position[unit], network.outputs[unit]
    for feature in range(begin, end):
        row, amount = k.at(mind.rows, feature), k.at(mind.amounts, feature)
        _add_row(hidden, network.inputs, row, amount)
        _add_row(weights, network.outputs, row, amount)
    for unit in range(len(hidden)):
        hidden[unit] = max(hidden[unit], np.float32(LEAK) * hidden[unit])
    hidden[0] = 1  # so that its weight is a bias
    mind.counts[WORK] += 2 * (end - begin) + 4
    return float(1 / (1 + np.exp(-np.float64(_dot(hidden, weights)))))


@inlined
def _step(weights: Weights, row: Any, gradient: Weights, amount: Any) -> None:
    for unit in range(len(gradient)):
        weights[np.uint64(HIDDEN * row + unit)] -= amount * gradient[unit]


@inlined
def _step_size(squares: Weights, at: Any, amount: Any, size: Any, rate: Any) -> Any:
    """Adagrad's, for a gradient whose squared length is `size` times that of `amount`."""
    squares[np.uint64(at)] += amount * amount * size
    return rate * amount / np.sqrt(k.at(squares, at) + np.float32(0.1))


@inlined
def _fit(mind: Mind, network: Network, begin: Any, middle: Any, end: Any, target: float) -> None:
    """One step of gradient descent on the cross-entropy, for one position and option."""
    take_in(mind, network, begin, middle)
    error, rate = np.float32(score_of(mind, network, middle, end) - target), np.float32(mind.settings[RATE])
    (inputs, outputs, squares), (_, to_outputs, to_inputs) = network, _layers(mind)
    for unit in range(len(to_outputs)):  # each layer turns into the gradient of the other's weights
        to_inputs[unit] *= error if to_outputs[unit] > 0 else error * np.float32(LEAK)
        to_outputs[unit] *= error
    inputs_size, outputs_size = _dot(to_inputs, to_inputs), _dot(to_outputs, to_outputs)
    _step(outputs, 0, to_outputs, _step_size(squares, 1, np.float32(1), outputs_size, rate))
    for feature in range(begin, end):
        row, amount = k.at(mind.rows, feature), k.at(mind.amounts, feature)
        _step(inputs, row, to_inputs, _step_size(squares, 2 * row, amount, inputs_size, rate))
        if feature >= middle:
            _step(outputs, row, to_outputs, _step_size(squares, 2 * row + 1, amount, outputs_size, rate))
    mind.counts[WORK] += 2 * (end - begin)


@kernel
def learn(mind: Mind, network: Network, reward: float) -> None:
    """Fit the network to a fight that has ended with this reward for A, from its last decision back."""
    decisions, count, target = mind.decisions, mind.counts[DECISIONS], reward
    is_cut_short = count == MOST_DECISIONS or mind.rows[0] >= MOST_FEATURES
    decisions[3 * count] = mind.rows[0]
    for at in range(count - 1, -1, -1):
        if not is_cut_short or at < count - 1:
            _fit(mind, network, decisions[3 * at], decisions[3 * at + 1], decisions[3 * at + 3], target)
        kept = 0.0 if decisions[3 * at + 2] or (is_cut_short and at == count - 1) else mind.settings[LAMBDA]
        target = (1 - kept) * mind.worths[at] + kept * target
    mind.rows[0], mind.counts[DECISIONS] = 1, 0
