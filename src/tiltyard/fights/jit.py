"""Compiling the inner loops with Numba, and keeping the result on disk.

A browser has no Numba. There, `site.bridge.calling` takes the place of this module.
"""

import hashlib
import inspect
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps
from numba.extending import register_jitable

from tiltyard import progress

F = TypeVar("F", bound=Callable[..., Any])


class _Compiling(event.Listener):
    depth = 0  # a kernel's parts are compiled in the middle of it

    def on_start(self, event: Any) -> None:
        self.depth += 1
        progress.compiling.set()

    def on_end(self, event: Any) -> None:
        self.depth -= 1
        if not self.depth:
            progress.compiling.clear()


event.register("numba:compile", _Compiling())  # type: ignore[no-untyped-call]


class _CheckedFiles(IndexDataCacheFile):
    """Keeps a hash with each kernel's machine code, since damaged code would load and then crash."""

    def save(self, key: Any, data: Any) -> None:
        packed = dumps((key, data))  # type: ignore[no-untyped-call]
        super().save(key, (hashlib.sha256(packed).digest(), packed))  # type: ignore[no-untyped-call]

    def load(self, key: Any) -> Any:
        digest, packed = super().load(key) or (b"", b"")  # type: ignore[no-untyped-call]
        if hashlib.sha256(packed).digest() != digest:
            return None
        saved_as, data = pickle.loads(packed)
        return data if saved_as == key else None  # two processes may give one file name to two kernels


class _Cache(FunctionCache):
    """With `_CheckedFiles`, the only use of Numba's insides, and the reason that its version is bounded."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        self._cache_file.__class__ = _CheckedFiles

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Numba looks only at the kernel's own file, and would miss a change to what it calls."""
        return *super()._index_key(sig, codegen), stamp(self._py_func)  # type: ignore[no-untyped-call]

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first ready its whole compiler, which is a third of a small command's time."""
        try:
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except OSError:  # on Windows, a file that another process has open (Numba issue 2028): not damage
            return None
        except Exception:  # a damaged file can raise anything
            with suppress(OSError):
                self.flush()  # type: ignore[no-untyped-call]
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # on a full disk the kernel still runs, and is compiled again next time
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def stamp(kernel: FunctionType) -> str:
    """A hash of the files of a kernel and of all that it calls, and of the constants that they use."""
    functions, constants = [kernel], []
    for function in functions:
        for each in _named_by(function):
            each = getattr(each, "py_func", each)
            if isinstance(each, int | float | np.generic):
                constants.append(each)
            elif isinstance(each, FunctionType) and each not in functions:
                functions.append(each)
    files = dict.fromkeys([__file__, *map(inspect.getfile, functions)])
    return hashlib.sha256(b"".join([repr(constants).encode(), *map(_source, files)])).hexdigest()


def _named_by(function: FunctionType) -> Iterator[Any]:
    names, scope = function.__code__.co_names, function.__globals__
    for each in (scope[name] for name in names if name in scope):
        if isinstance(each, ModuleType) and each.__name__.startswith("tiltyard"):
            yield from (getattr(each, name, None) for name in names)
        yield each


@cache
def _source(path: str) -> bytes:
    return Path(path).read_bytes()


# No loop here makes an array, so none need count references to those it is handed, which is slow.
SETTINGS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """A compiled function that Python calls."""
    compiled: Any = numba.njit(nogil=True, **SETTINGS)(function)
    with suppress(RuntimeError):  # if neither the package's folder nor the user's cache can be written
        compiled._cache = _Cache(function)
    return cast(F, compiled)


def inlined(function: F) -> F:
    """A part of a kernel. Called from Python, it is plain Python."""
    return register_jitable(forceinline=True, no_cpython_wrapper=True, **SETTINGS)(function)
