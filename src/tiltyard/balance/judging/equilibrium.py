"""The best mix of rows when both sides pick in secret: a zero-sum game, solved by linear program."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

SAME = 1e-9


def equilibrium(scores: Floats) -> tuple[Floats, float]:
    """The mix of rows that scores most against the best column, and that score."""
    worst = scores.min(axis=1)
    if worst.max() >= scores.max(axis=0).min() - SAME:  # one row is enough, as it usually is
        best = worst >= worst.max() - SAME
        return best / best.sum(), float(worst.max())
    from scipy.optimize import linprog

    rows, columns = scores.shape
    # The unknowns are each row's share, then the score that the mix is sure of.
    found = linprog(
        np.append(np.zeros(rows), -1),
        A_ub=np.column_stack([-scores.T, np.ones(columns)]),
        b_ub=np.zeros(columns),
        A_eq=[np.append(np.ones(rows), 0)],
        b_eq=[1],
    )
    mix = np.where(found.x[:-1] > SAME, found.x[:-1], 0)
    return mix / mix.sum(), float(found.x[-1])
