"""What takes the place of `fights.jit` in a browser: each kernel becomes a call into kernels.wasm."""

import ctypes
import json
import operator
import struct
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).parent
RETURNED = (0, -2)  # Numba's statuses for a value and for None
ALL_BITS = 2**64 - 1


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    name = f"{function.__module__}.{function.__name__}"

    @wraps(function)
    def call(*values: Any) -> Any:
        entry, takes, gives = _found(name)
        arguments, result = Arguments(name), ctypes.create_string_buffer(gives.itemsize + 8)
        arguments.add(values, takes)
        if entry(result, arguments.packed()) not in RETURNED:
            raise RuntimeError(f"{name} raised an exception.")
        arguments.copy_back()
        return np.frombuffer(result.raw, gives, 1).item() if gives.itemsize else None

    return call


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    return function


@cache
def _library() -> tuple[ctypes.CDLL, dict[str, Any]]:
    return ctypes.CDLL(str(FOLDER / "kernels.wasm")), json.loads((FOLDER / "kernels.json").read_text())


@cache
def _found(name: str) -> tuple[Any, Any, np.dtype[Any]]:
    library, table = _library()
    takes, gives = table[name]
    return library[name], prepared(takes), _layout(gives or [])


def _layout(kind: Any) -> np.dtype[Any]:
    if isinstance(kind, list):
        return np.dtype([("", _layout(each)) for each in kind], align=True)
    return np.dtype(kind)  # type: ignore[no-any-return]


def prepared(kind: Any) -> Any:
    """A type from kernels.json, with each array as its dtype and dimensions."""
    if isinstance(kind, dict):
        return np.dtype(kind["dtype"]), kind["ndim"]
    return list(map(prepared, kind)) if isinstance(kind, list) else kind


class Arguments:
    """One call's arguments, checked against the kernel's signature and flattened as Numba takes them."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._slots: list[int] = []
        self._copies: dict[int, tuple[Any, Any]] = {}

    def add(self, values: Any, kinds: list[Any]) -> None:
        if not isinstance(values, tuple) or len(values) != len(kinds):
            raise self._mismatch(values, f"{len(kinds)} values")
        slots = self._slots
        for value, kind in zip(values, kinds, strict=True):
            if type(kind) is tuple:
                array = self._array(value, *kind)
                slots += 0, 0, array.size, array.itemsize, _address(array), *array.shape, *array.strides
            elif type(kind) is list:
                self.add(value, kind)
            elif kind == "float64":
                slots += struct.unpack("Q", struct.pack("d", value))
            else:
                slots.append((bool(value) if kind == "bool" else operator.index(value)) & ALL_BITS)

    def packed(self) -> bytes:
        return struct.pack(f"{len(self._slots)}Q", *self._slots)

    def copy_back(self) -> None:
        for original, copy in self._copies.values():
            if original.flags.writeable:
                original[...] = self._converted(copy, original.dtype)

    def _array(self, value: Any, dtype: np.dtype[Any], ndim: int) -> Any:
        if not isinstance(value, np.ndarray) or value.ndim != ndim:
            raise self._mismatch(value, f"an array of {ndim} dimensions")
        if value.dtype == dtype and value.flags.c_contiguous:
            return value
        # NumPy's own indices have 32 bits here, where the desktop's have 64.
        return self._copies.setdefault(id(value), (value, self._converted(value, dtype)))[1]

    def _converted(self, array: Any, dtype: np.dtype[Any]) -> Any:
        is_alike = array.dtype == dtype or {array.dtype.kind, dtype.kind} <= {"i", "u"}
        if is_alike and np.array_equal(copy := np.ascontiguousarray(array, dtype), array, equal_nan=True):
            return copy
        raise self._mismatch(array, f"an array of {dtype}")

    def _mismatch(self, value: Any, wanted: str) -> TypeError:
        return TypeError(f"{self._name} needs {wanted}, not {value!r}.")


def _address(array: Any) -> int:
    return array.__array_interface__["data"][0]  # type: ignore[no-any-return]
