"""Compiling the inner loops with Numba, and keeping the result on disk where that is possible."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])


QUICK_LOADING = numba.__version__.startswith("0.68.")  # it leans on Numba's insides, so only as tested


class _QuickCache(FunctionCache):
    """Numba readies its whole compiler before it loads anything, which is a third of a small command's time.
    Loops that make no arrays need none of that."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except OSError:
            return None


def _compiler(**options: Any) -> Callable[[F], F]:
    def compile_(function: F) -> F:
        # No loop here makes an array, so none need count references to those it is handed, which is slow.
        settings = {"nogil": True, "error_model": "numpy", "_nrt": False, **options}
        try:
            compiled: Any = numba.njit(cache=True, **settings)(function)
        except RuntimeError:  # neither the package's folder nor the user's cache can be written
            return cast(F, numba.njit(**settings)(function))
        if QUICK_LOADING and hasattr(compiled, "_cache"):
            compiled._cache.__class__ = _QuickCache
        return cast(F, compiled)

    return compile_


kernel = _compiler()
inlined = _compiler(forceinline=True)


def shared(function: F) -> F:
    """A function that stays plain Python, and that compiled code can call too."""
    return register_jitable(_nrt=False, forceinline=True)(function)


GAMMA, _FIRST, _SECOND = map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))


@inlined
def mix(bits: np.uint64) -> np.uint64:
    """Steele, Lea and Flood's SplitMix64: a hash, and for inputs that step by GAMMA, a random stream."""
    bits += GAMMA
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))
