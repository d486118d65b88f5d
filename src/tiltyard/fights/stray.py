"""Catching a rule that finds chance somewhere other than the referee, which would make every figure wrong."""

import random
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from tiltyard.errors import RuleError
from tiltyard.rules.faults import ownership, place, place_of_rule

SOURCES = ("random", "secrets", "numpy.random")
ADVICE = "Get all chance from the referee, as in ref.roll(...), and keep no state between calls."


def checked(rule: Callable[..., Any], work: Callable[[], Any]) -> Any:
    """Do `work` under watch, then again, and return its result if the rule behaved."""
    before = sys.getprofile()
    sys.setprofile(_watch)
    try:
        result = work()
    finally:
        sys.setprofile(before)
    if work() != result:
        raise RuleError(f"{place_of_rule(rule)}\nThis rule gave two results for the same rolls. {ADVICE}")
    return result


def _watch(frame: FrameType, event: str, called: Any) -> None:
    if event == "call":
        caller, strays = frame.f_back, frame.f_globals.get("__name__", "").startswith(SOURCES)
    elif event == "c_call":
        caller = frame
        strays = isinstance(getattr(called, "__self__", None), random.Random) or called.__name__ == "urandom"
    else:
        return
    if (
        strays
        and caller
        and ownership(caller.f_code.co_filename)
        and "-packages" not in caller.f_code.co_filename
    ):
        where = place(caller.f_code.co_filename, caller.f_lineno)
        raise RuleError(f"{where}\nThis rule uses randomness of its own. {ADVICE}")
