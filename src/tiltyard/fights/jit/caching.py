"""Keeping kernels' machine code on disk, and noticing when it is stale or damaged."""

import hashlib
import inspect
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps

from tiltyard.fights.jit import pipeline


class _CheckedFiles(IndexDataCacheFile):
    """Keeps a hash with each kernel's machine code, since damaged code would load and then crash."""

    def save(self, key: Any, data: Any) -> None:
        packed = dumps((key, data))
        super().save(key, (hashlib.sha256(packed).digest(), packed))

    def load(self, key: Any) -> Any:
        digest, packed = super().load(key) or (b"", b"")
        if hashlib.sha256(packed).digest() != digest:
            return None
        saved_as, data = pickle.loads(packed)
        return data if saved_as == key else None  # two processes may give one file name to two kernels


class Cache(FunctionCache):
    """One kernel's files. Code that cannot be trusted counts as missing, and so is compiled again."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _CheckedFiles

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Numba looks only at the kernel's own file, and would miss a change to what it calls."""
        return *super()._index_key(sig, codegen), stamp(self._py_func)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first ready its whole compiler, which is a third of a small command's time."""
        try:
            return self._load_overload(sig, target_context)
        except OSError:  # on Windows, a file that another process has open (Numba issue 2028): not damage
            return None
        except Exception:  # a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # on a full disk the kernel still runs, and is compiled again next time
            super().save_overload(sig, data)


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
    files = dict.fromkeys([pipeline.__file__, *map(inspect.getfile, functions)])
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
