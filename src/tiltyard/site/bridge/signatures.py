"""Finding the kernels that Python calls, and the one signature that each is compiled for."""

import ast
import importlib
import inspect
import typing
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import is_jitted

import tiltyard

FRONTS = ("cli", "site", "web")
NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean, np.uint64: types.uint64}


def kernels() -> dict[str, Any]:
    """Every compiled function that plain Python names, by its full name."""
    found: set[Any] = {each for module in modules() for each in _named_in(module) if is_jitted(each)}
    return dict(sorted((f"{each.py_func.__module__}.{each.__name__}", each) for each in found))


def modules() -> Iterator[ModuleType]:
    root = Path(tiltyard.__file__).parent
    for path in sorted(root.glob("*/**/[!_]*.py")):
        parts = path.relative_to(root.parent).with_suffix("").parts
        if parts[1] not in FRONTS:
            yield importlib.import_module(".".join(parts))


def _named_in(module: ModuleType) -> Iterator[Any]:
    scope = vars(module)
    for statement in ast.parse(inspect.getsource(module)).body:
        if isinstance(statement, ast.FunctionDef) and is_jitted(scope[statement.name]):
            continue
        for node in ast.walk(statement):
            if isinstance(node, ast.Name):
                yield scope.get(node.id)
            elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                owner = scope.get(node.value.id)
                yield vars(owner).get(node.attr) if isinstance(owner, ModuleType) else None


def signatures(found: dict[str, Any]) -> dict[str, tuple[Any, ...]]:
    """An annotation does not give an array's dimensions, so those are taken from a few small fights.

    An array that the fights never pass has one. If that is wrong, compiling or calling its kernel fails.
    """
    _fight()
    seen = [each for kernel in found.values() for types_ in kernel.signatures for each in _parts(types_)]
    tuples = {each.instance_class: each for each in seen if isinstance(each, types.BaseNamedTuple)}

    def typed(owner: Any, names: Any, passed: Any) -> list[Any]:
        hints = typing.get_type_hints(owner)
        return [of(hints[name], passed and passed[at]) for at, name in enumerate(names)]

    def of(hint: Any, passed: Any) -> Any:
        if hint in NUMBERS:
            return NUMBERS[hint]
        if hint is Any and not passed:
            return types.int64
        if hasattr(hint, "_fields"):
            return types.BaseTuple.from_types(typed(hint, hint._fields, passed or tuples.get(hint)), hint)
        if isinstance(passed, types.Array):
            return types.Array(passed.dtype, passed.ndim, "C")
        return types.unliteral(passed) if passed else types.Array(_dtype(hint), 1, "C")

    def signature(kernel: Any) -> tuple[Any, ...]:
        names = inspect.signature(kernel.py_func).parameters
        return tuple(typed(kernel.py_func, names, next(iter(kernel.signatures), None)))

    return {name: signature(kernel) for name, kernel in found.items()}


def _fight() -> None:
    game = tiltyard.load("stagger")
    fighter = next(iter(game.fighters))
    for tactics in "plain", "best":
        tiltyard.duel(game, fighter, fighter, tactics=tactics).to_json()
    tiltyard.battle(game, fighter, fighter, runs=1, tactics="plain")
    written = tiltyard.load("push")
    fighter = next(iter(written.fighters))
    tiltyard.battle(written, fighter, fighter, tactics="plain", exact=True)


def _parts(kind: Any) -> Iterator[Any]:
    yield kind
    if isinstance(kind, tuple | types.BaseTuple):
        for each in kind:
            yield from _parts(each)


def _dtype(hint: Any) -> Any:
    """Of NDArray[X], which is X or ndarray[shape, dtype[X]] according to NumPy's version."""
    while arguments := typing.get_args(hint):
        hint = arguments[-1]
    return numba.from_dtype(np.dtype(hint))


def described(kind: Any) -> Any:
    """A type as JSON: a number's dtype, an array's dtype and dimensions, or a list for a tuple."""
    if isinstance(kind, tuple | types.BaseTuple):
        return list(map(described, kind))
    if isinstance(kind, types.Array):
        return {"dtype": str(kind.dtype), "ndim": kind.ndim}
    if kind == types.none:
        return None
    return np.dtype(str(kind)).name
