import numpy as np
import pytest
from scipy.optimize import linprog

from tiltyard.balance.judging.equilibrium import equilibrium


def by_scipy(scores):
    rows, columns = scores.shape
    below = np.column_stack([-scores.T, np.ones(columns)])
    found = linprog([0] * rows + [-1], below, np.zeros(columns), [[1] * rows + [0]], [1])
    return found.x[:-1], found.x[-1]


def symmetric(strengths):
    return 0.5 + (strengths - strengths.T) / 2


@pytest.mark.parametrize("size", [3, 5, 8, 60])
def test_the_mix_is_scipy_s_even_when_a_row_is_there_twice(size):
    random = np.random.default_rng(size)
    for _ in range(10):
        scores, rows = symmetric(random.random((size, size))), random.permutation([*range(size), 0])
        for each in scores, scores[np.ix_(rows, rows)]:
            if each.min(axis=1).max() < 0.5:
                assert equilibrium(each)[0] == pytest.approx(by_scipy(each)[0], abs=1e-9)


@pytest.mark.parametrize("shape", [(2, 2), (3, 5), (6, 4), (7, 7), (39, 40)])
@pytest.mark.parametrize("levels", [2, 3, 1000])
def test_an_equilibrium_cannot_be_bettered_however_many_scores_are_tied(shape, levels):
    random = np.random.default_rng(levels)
    for _ in range(10):
        scores = random.integers(levels, size=shape) / (levels - 1)
        (ours, value), (theirs, _) = equilibrium(scores), equilibrium(1 - scores.T)
        assert [(ours @ scores).min(), (scores @ theirs).max()] == pytest.approx([value] * 2, abs=1e-9)
        assert value == pytest.approx(by_scipy(scores)[1], abs=1e-9)
        assert (ours.sum(), ours.min() >= 0) == (pytest.approx(1), True)
