"""What the compiled inner loops are written with: their decorators, their threads, and a hash."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tiltyard import process, progress
from tiltyard.fights.jit import inlined as inlined
from tiltyard.fights.jit import kernel as kernel

R = TypeVar("R")
T = TypeVar("T")
Stop = NDArray[np.uint8]  # a long kernel returns early, with nothing of use, once this is set


def stoppable(work: Callable[[], R], stop: Stop, is_long: bool) -> R:
    """Do compiled work. Long work goes to a thread, so that this one can hear Ctrl-C and report progress."""
    if not is_long or process.IN_BROWSER:
        progress.checkpoint()
        return work()
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        try:
            while not wait([future], progress.SECONDS_BETWEEN_CALLS).done:
                progress.checkpoint()
        except BaseException:
            stop[0] = True
            wait([future])
            stop[0] = False
            raise
    return future.result()


def side_by_side(function: Callable[[T], R], parts: Sequence[T]) -> list[R]:
    """Compiled work on each part, in order. Where there are threads, each part has its own."""
    if len(parts) < 2 or process.IN_BROWSER:
        return list(map(function, parts))
    with ThreadPoolExecutor(len(parts)) as pool:
        return list(pool.map(function, parts))


GAMMA, _FIRST, _SECOND = map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))


@inlined
def mix(bits: np.uint64) -> np.uint64:
    """Steele, Lea and Flood's SplitMix64: a hash, and for inputs that step by GAMMA, a random stream."""
    bits += GAMMA
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))
