"""Catching a rule that finds chance somewhere other than the referee, which would make every figure wrong."""

import dis
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType, ModuleType
from typing import Any

from tiltyard.errors import RuleError
from tiltyard.rules.faults import DESIGNERS, ownership, place, place_of_rule

SOURCES = ("random", "secrets", "numpy.random")
ADVICE = "Get all chance from the referee, as in ref.roll(...), and keep no state between calls."

_cleared: set[CodeType] = set()


def checked(rule: Callable[..., Any], work: Callable[[], Any]) -> Any:
    """Do `work` under watch, then again, and return its result if the rule behaved."""
    before = sys.getprofile()
    sys.setprofile(_watch)
    try:
        result = work()
    finally:
        sys.setprofile(before if callable(before) else None)
    if work() != result:
        raise RuleError(f"{place_of_rule(rule)}\nThis rule gave two results for the same rolls. {ADVICE}")
    return result


def _watch(frame: FrameType, event: str, _: Any) -> None:
    """Read each of the designer's functions as it is entered, so that its rare branches are covered too."""
    if event != "call" or frame.f_code in _cleared:
        return
    if ownership(frame.f_code.co_filename) == DESIGNERS:
        for line, used in _things_named(frame):
            if _is_random(used):
                where = place(frame.f_code.co_filename, line)
                raise RuleError(f"{where}\nThis rule uses randomness of its own. {ADVICE}")
    _cleared.add(frame.f_code)


def _things_named(frame: FrameType) -> Iterator[tuple[int, Any]]:
    """What a function's outside names, such as `numpy.random`, stand for, each with its line."""
    scope, used = {**frame.f_globals, **frame.f_locals}, None
    for step in dis.get_instructions(frame.f_code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            used = scope.get(step.argval)
        elif step.opname == "IMPORT_NAME":
            used = ModuleType(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(used, ModuleType):
            used = getattr(used, step.argval, None)
        else:
            used = None
        if used is not None and step.positions and step.positions.lineno:
            yield step.positions.lineno, used


def _is_random(used: Any) -> bool:
    if isinstance(used, ModuleType):
        homes = [used.__name__]
    else:
        homes = [
            str(getattr(each, "__module__", "")) for each in (used, type(getattr(used, "__self__", used)))
        ]
    return any(f"{home}.".startswith(f"{source}.") for home in homes for source in SOURCES)
