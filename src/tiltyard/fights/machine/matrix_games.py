"""Zero-sum matrix games: the best mix of options for each side, when neither sees the other's pick.

A **mix** is a chance for each option (a mixed strategy). The best mixes are those of von Neumann's minimax
theorem, and are found by linear programming. In matching pennies, each side picks evenly:

>>> mixes = np.zeros(4)
>>> solve(np.array([1.0, 0.0, 0.0, 1.0]), 2, 2, mixes, room_for(2, 2)), mixes.round(9).tolist()
(0.5, [0.5, 0.5, 0.5, 0.5])
"""

from typing import Any

import numpy as np

from tiltyard.fights.compiled import kernel
from tiltyard.fights.transitions.index import Floats, Longs

TINY = 1e-12


def room_for(rows: int, columns: int) -> Floats:
    """Working space for solving a game of up to this size."""
    return np.zeros((rows + 2) * (columns + 2))


@kernel
def solve(payoff: Floats, rows: int, columns: int, mixes: Floats, room: Floats) -> float:
    """The value of a game in which the rows want more, by the simplex method with Bland's rule.

    `payoff` is given row by row. `mixes` gets the rows' chances, and then the columns'.
    """
    low, high, width = payoff[0], payoff[0], columns + 2
    for cell in range(rows * columns):
        low, high = min(low, payoff[cell]), max(high, payoff[cell])
    span = high - low if high - low > TINY**1.25 else np.inf
    # The tableau has a column of bounds and a row of gains, and then the label of each row and column.
    for row in range(rows + 1):
        for column in range(columns):
            room[row * width + column] = (
                1 + (payoff[row * columns + column] - low) / span if row < rows else -1
            )
            room[(rows + 1) * width + column] = rows + column
        room[row * width + columns], room[row * width + columns + 1] = row < rows, row
    for _ in range(50 * (rows + columns)):
        if not _pivot(room, rows, columns):
            break
    total = room[rows * width + columns]
    for option in range(rows + columns):
        mixes[option] = 0
    for row in range(rows):
        if room[row * width + columns + 1] >= rows and room[row * width + columns] > TINY:
            mixes[int(room[row * width + columns + 1])] = room[row * width + columns] / total
    for column in range(columns):
        if room[(rows + 1) * width + column] < rows and room[rows * width + column] > TINY:
            mixes[int(room[(rows + 1) * width + column])] = room[rows * width + column] / total
    return float(low + (1 / total - 1) * (high - low))


@kernel
def _pivot(room: Floats, rows: int, columns: int) -> bool:
    """One step of the simplex method, if any gains."""
    width, labels = columns + 2, (rows + 1) * (columns + 2)
    entering: Any = -1
    for column in range(columns):
        if room[rows * width + column] < -TINY and (
            entering < 0 or room[labels + column] < room[labels + entering]
        ):
            entering = column
    leaving, least = -1, np.inf
    for row in range(rows if entering >= 0 else 0):
        if room[row * width + entering] > TINY:
            ratio = room[row * width + columns] / room[row * width + entering]
            is_tie = (
                leaving >= 0
                and ratio <= least + TINY
                and room[row * width + columns + 1] < room[leaving * width + columns + 1]
            )
            if ratio < least - TINY or is_tie:
                leaving, least = row, ratio
    if leaving < 0:
        return False
    pivot = room[leaving * width + entering]
    for row in range(rows + 1):
        factor = room[row * width + entering] / pivot
        for column in range(columns + 1 if row != leaving else 0):
            room[row * width + column] -= factor * room[leaving * width + column]
        room[row * width + entering] = -factor if row != leaving else pivot
    for column in range(columns + 1):
        room[leaving * width + column] /= pivot
    room[leaving * width + entering] = 1 / pivot
    label = room[labels + entering]
    room[labels + entering], room[leaving * width + columns + 1] = room[leaving * width + columns + 1], label
    return True


@kernel
def solve_all(payoffs: Floats, shapes: Longs, mixes: Floats, values: Floats, room: Floats) -> None:
    """Many games, whose payoffs and mixes lie one after another. `shapes` has each one's rows and columns."""
    cell = option = 0
    for game in range(len(values)):
        rows, columns = shapes[2 * game], shapes[2 * game + 1]
        values[game] = solve(payoffs[cell:], rows, columns, mixes[option:], room)
        cell, option = cell + rows * columns, option + rows + columns
