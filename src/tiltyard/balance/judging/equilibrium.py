"""The best mix of rows when both sides pick in secret: a zero-sum game, solved by the simplex method."""

import numpy as np

from tiltyard.balance.matchups.racing import SAME, Floats

ZERO = 1e-11  # in the simplex tableau


def equilibrium(scores: Floats) -> tuple[Floats, float]:
    """The mix of rows that scores most against the best column, and that score.

    >>> equilibrium(np.array([[1.0, 0.0], [0.0, 1.0]]))[0].round(6).tolist()
    [0.5, 0.5]
    """
    worst = scores.min(axis=1)
    if worst.max() >= scores.max(axis=0).min() - SAME:  # one row is enough, as it usually is
        best = worst >= worst.max() - SAME
        return best / best.sum(), float(worst.max())
    mix = _dual_prices(1 + (scores - scores.min()) / np.ptp(scores))
    mix[mix < SAME * mix.sum()] = 0
    mix /= mix.sum()
    return mix, float((mix @ scores).min())


def _dual_prices(payoffs: Floats) -> Floats:
    """Maximize sum(y) subject to payoffs @ y <= 1. The constraints' prices are in proportion to the mix."""
    rows, columns = payoffs.shape
    bounds = 1 + ZERO * np.sqrt(np.arange(rows) / rows)  # perturbed, so that ties cannot make it cycle
    tableau = np.block([[payoffs, np.eye(rows), bounds[:, None]], [-np.ones(columns), np.zeros(rows + 1)]])
    while tableau[-1, entering := tableau[-1, :-1].argmin()] < -ZERO:
        limiting = np.flatnonzero(tableau[:-1, entering] > ZERO)
        leaving = limiting[(tableau[limiting, -1] / tableau[limiting, entering]).argmin()]
        pivot = tableau[leaving] / tableau[leaving, entering]
        tableau -= np.outer(tableau[:, entering], pivot)
        tableau[leaving] = pivot
    return tableau[-1, columns:-1]
