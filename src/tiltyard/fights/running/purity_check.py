"""Catching a rule that finds chance somewhere other than the referee, which would make every figure wrong."""

import dis
import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from tiltyard.errors import RuleError
from tiltyard.rules import System
from tiltyard.rules.faults import DESIGNERS, ownership, place, place_of_rule

SOURCES = ("random", "secrets", "numpy.random")
ADVICE = "Get all chance from the referee, as in ref.roll(...), and keep no state between calls."


def agree(rule: Callable[..., Any], once: Any, again: Any) -> None:
    """Refuse a rule whose outcomes for one input were not the same twice."""
    if once != again:
        raise RuleError(f"{place_of_rule(rule)}\nThis rule gave two results for the same rolls. {ADVICE}")


@lru_cache(maxsize=64)
def check(system: System) -> None:
    """Read the designer's rules and all that they call, so that even a rare branch is covered."""
    models = [each for each in (system.fighter, system.weapon, system.armor, system.options) if each]
    waiting, seen = system.functions(), set()
    while waiting:
        function = _function_in(waiting.pop())
        if function is None or function in seen or ownership(function.__code__.co_filename) != DESIGNERS:
            continue
        seen.add(function)
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        scope = {**function.__globals__, **{name: cell.cell_contents for name, cell in cells}}
        for line, used in _things_named(function.__code__, scope, models):
            if _is_random(used):
                where = place(function.__code__.co_filename, line)
                raise RuleError(f"{where}\nThis rule uses randomness of its own. {ADVICE}")
            waiting.append(used)


def _function_in(thing: Any) -> FunctionType | None:
    if isinstance(thing, property | cached_property):
        thing = thing.fget if isinstance(thing, property) else thing.func
    thing = inspect.unwrap(thing) if callable(thing) and not isinstance(thing, type) else thing
    return thing if isinstance(thing, FunctionType) else None


def _things_named(code: CodeType, scope: Mapping[str, Any], models: list[Any]) -> Iterator[tuple[int, Any]]:
    """What code's outside names stand for, such as `numpy.random` or a fighter's method, by line."""
    used = None
    for step in dis.get_instructions(code):
        line = (step.positions and step.positions.lineno) or code.co_firstlineno
        if isinstance(step.argval, CodeType):
            yield from _things_named(step.argval, scope, models)
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            used = scope.get(step.argval)
        elif step.opname == "IMPORT_NAME":
            used = ModuleType(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            yield from ((line, inspect.getattr_static(model, step.argval, None)) for model in models)
            used = getattr(used, step.argval, None) if isinstance(used, ModuleType) else None
        else:
            used = None
        yield line, used


def _is_random(used: Any) -> bool:
    if isinstance(used, ModuleType):
        homes = [used.__name__]
    else:
        homes = [
            str(getattr(each, "__module__", "")) for each in (used, type(getattr(used, "__self__", used)))
        ]
    return any(f"{home}.".startswith(f"{source}.") for home in homes for source in SOURCES)
