"""Compiling the inner loops with Numba, and keeping the result on disk where that is possible."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def _compiler(**options: Any) -> Callable[[F], F]:
    def compile_(function: F) -> F:
        settings = {"nogil": True, "error_model": "numpy", **options}
        try:
            return cast(F, numba.njit(cache=True, **settings)(function))
        except RuntimeError:  # neither the package's folder nor the user's cache can be written
            return cast(F, numba.njit(**settings)(function))

    return compile_


allocating = _compiler()
# A loop that makes no arrays can skip counting references to those it is handed, which would dominate it.
kernel = _compiler(_nrt=False)
inlined = _compiler(_nrt=False, forceinline=True)
