"""The compiler pipeline for kernels against Numba's own, and the cache of what it makes."""

import itertools
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest

from tiltyard.fights.compiled import inlined, kernel
from tiltyard.fights.jit import caching


class Arrays(NamedTuple):
    small: np.ndarray
    unsigned: np.ndarray
    single: np.ndarray
    flags: np.ndarray
    square: np.ndarray


def awkward(arrays, found, a, b):
    """Each way of reckoning and indexing that the pipeline writes for itself, or must leave to Numba."""
    small, unsigned, single, flags, square = arrays
    found[0], found[1], found[2] = small[-1] * small[0], unsigned[0] - unsigned[1], unsigned[np.uint8(1)] + a
    found[3], found[4], found[5] = a // b, a % b, a / b
    found[6], found[7], found[8] = single[0] * single[1], single[0] * 0.1, 1.1**-3 + a**2
    found[9], found[10] = (a << 62) >> 3, (a < unsigned[0]) | flags[small[1]]
    small[-2], unsigned[1], single[-1], flags[0] = a << 31, a, a / 3, b
    small[::2][1] += square[1, -1] + square[0][1]
    while b > 0:
        a, b = a + b / 2, b - 1
    return a


def test_a_kernel_reckons_as_numba_does():
    def results(compiled, a, b):
        arrays = Arrays(
            np.array([2**31 - 1, -1, 2**31 - 1], np.int32),
            np.array([1, 200], np.uint8),
            np.array([0.1, 0.7], np.float32),
            np.array([False, True]),
            np.arange(4).reshape(2, 2),
        )
        found = np.zeros(11)
        return compiled(arrays, found, a, b), [each.tobytes() for each in (found, *arrays)]

    ours, theirs = kernel(awkward), numba.njit(error_model="numpy")(awkward)
    for a, b in itertools.product((-7, 0, 3, 2**40 + 1), (-2, 0, 5)):
        assert results(ours, a, b) == results(theirs, a, b)


@inlined
def last(arrays, back):
    return arrays.small[-back], arrays.single[-back]


@kernel
def product(arrays, back):
    whole, part = last(arrays, back)
    return whole * part


@kernel
def products(arrays):
    return product(arrays, 1) + product(arrays, np.int32(2))


def test_python_and_other_kernels_may_call_the_same_kernel():
    arrays = Arrays(np.array([2, 3], np.int32), 0, np.array([0.5, 4], np.float32), False, 0)
    assert (products(arrays), product(arrays, 2), last(arrays, 1)) == (13, 1, (3, 4))


def test_a_kernel_that_names_an_argument_is_refused():
    with pytest.raises(numba.TypingError, match="last takes its arguments by position"):
        kernel(lambda n: last(n, back=n))(1)


KERNELS = {
    "helper.py": "from tiltyard.fights.compiled import inlined\n@inlined\ndef bonus(n): return n + {}\n",
    "limit.py": "MOST = {}\n",
    "main.py": """from tiltyard.fights.compiled import kernel
from helper import bonus
from limit import MOST
from tiltyard import progress
said = []
progress.compiling.set = lambda: said.append(1)
@kernel
def total(n): return min(bonus(n), MOST)
print(total(1), sum(total.stats.cache_hits.values()))
assert bool(said) != bool(total.stats.cache_hits)
""",
}


@pytest.mark.slow
def test_a_kernel_is_compiled_again_when_a_source_changes_or_its_cache_is_damaged(tmp_path):
    def run(bonus=1, most=100):
        for name, number in ("helper.py", bonus), ("limit.py", most):
            (tmp_path / name).write_text(KERNELS[name].format(number))
        env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(
            [sys.executable, tmp_path / "main.py"], env=env, capture_output=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().split()

    (tmp_path / "main.py").write_text(KERNELS["main.py"])
    assert [run(), run(), run(bonus=5), run(bonus=5, most=3)] == [
        ["2", "0"],
        ["2", "1"],
        ["6", "0"],
        ["3", "0"],
    ]
    for suffix in "nbi", "nbc":
        for path in Path(tmp_path / "cache").rglob(f"*.{suffix}"):
            path.write_bytes(b"")
        assert [run(), run()] == [["2", "0"], ["2", "1"]]
    for path in Path(tmp_path / "cache").rglob("*.nbc"):  # still a sound pickle, but of other machine code
        whole = path.read_bytes()
        path.write_bytes(whole[:600] + bytes(1000) + whole[1600:])
    assert [run(), run()] == [["2", "0"], ["2", "1"]]


def test_a_cached_kernel_that_is_busy_or_cannot_be_saved_is_not_taken_for_damaged(monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    flushed = []
    monkeypatch.setattr(caching.Cache, "flush", flushed.append)
    monkeypatch.setattr(caching._CheckedFiles, "_load_index", refuse)
    assert kernel(lambda n: n + 1)(2) == 3
    assert not flushed
