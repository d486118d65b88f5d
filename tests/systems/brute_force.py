"""A small two-player game solved over its joint states, with none of the product's solver.

A state is (whose turn, that side's condition, the other's, distance, ...). A condition of None is out.
`turn(*state)` lists the options of the side whose turn it is, each as a list of (next state, chance).
"""

import numpy as np

# Discounting makes textbook strategy iteration sound where a fight can go on forever. The strategies that it
# finds are then valued without it.
DISCOUNT = 1 - 1e-8


def score(turn, start, best):
    """Win + draw/2 for side 0, with the first of every choice or with best play."""
    states, options = _explore(turn, start, best)
    signs = np.array([1 - 2 * state[0] for state in states])
    chosen = [0] * len(states)
    while True:
        values = _values(options, chosen, DISCOUNT)
        if not any(_improve(options, chosen, values * sign, signs == sign) for sign in (-1, 1)):
            return (1 + _values(options, chosen, 1)[0]) / 2


def _explore(turn, start, best):
    """Each option becomes (next states, their chances). The states -2 and -1 are side 0's win and loss."""
    states, numbers, options = [start], {start: 0}, []

    def number(state):
        if None in state[1:3]:
            return -2 if (state[2] is None) == (state[0] == 0) else -1
        if state not in numbers:
            numbers[state] = len(states)
            states.append(state)
        return numbers[state]

    for state in states:
        offered = [[(after, p) for after, p in each if p] for each in turn(*state)[: None if best else 1]]
        options.append([([number(after) for after, _ in each], [p for _, p in each]) for each in offered])
    return states, options


def _values(options, chosen, discount):
    """Win less loss from each state, and then from the two ends."""
    size = len(options)
    moves = np.zeros((size, size + 2))
    for state, option in enumerate(chosen):
        np.add.at(moves[state], *options[state][option])
    ends = np.arange(size + 2) >= size
    while (can_end := moves @ ends > 0).sum() > ends[:size].sum():
        ends[:size] = can_end
    moves *= discount * ends[:size, None]
    return np.append(np.linalg.solve(np.eye(size) - moves[:, :size], moves[:, -2] - moves[:, -1]), [1, -1])


def _improve(options, chosen, values, is_own):
    before = list(chosen)
    for state in np.flatnonzero(is_own):
        worth = [values[after] @ chances for after, chances in options[state]]
        if max(worth) > worth[chosen[state]] + 1e-12:
            chosen[state] = int(np.argmax(worth))
    return chosen != before
