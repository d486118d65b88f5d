"""The two decorators of compiled code. Numba compiles a function on its first call, or loads it from disk.

A **kernel** is a compiled function that Python or another kernel may call. It makes no array, and holds no
closure, comprehension or recursion. Its arguments are numbers, arrays and named tuples of those, all passed
by position.

`pipeline` and `caching` are the only uses of Numba's insides, and the reason that its version is bounded.
A browser has no Numba. There, `site.bridge.calling` takes the place of this package.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba.core import event

from tiltyard import progress
from tiltyard.fights.jit import caching, pipeline

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a function. It releases the GIL while it runs."""
    compiled = pipeline.Kernel(function, targetoptions={"nopython": True}, pipeline_class=pipeline.Linker)
    pipeline.declare(function, is_inlined=False)
    with suppress(RuntimeError):  # if neither the package's folder nor the user's cache can be written
        compiled._cache = caching.Cache(function)
    return cast(F, compiled)


def inlined(function: F) -> F:
    """Let kernels use a function, which is compiled into each. Called from Python, it is plain Python."""
    pipeline.declare(function, is_inlined=True)
    return function


class _Compiling(event.Listener):
    """Lets the fronts say why there is a wait."""

    depth = 0  # Numba compiles some built-in functions in the middle of a kernel

    def on_start(self, event: Any) -> None:
        self.depth += 1
        progress.compiling.set()

    def on_end(self, event: Any) -> None:
        self.depth -= 1
        if not self.depth:
            progress.compiling.clear()


event.register("numba:compile", _Compiling())
