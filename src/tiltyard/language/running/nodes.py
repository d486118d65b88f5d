"""An instruction in the form in which `interpreter` runs it, and `watcher` follows it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from tiltyard.language.program import Instruction
from tiltyard.language.running.evaluation import Function, Values
from tiltyard.rules import Referee

Action = Callable[[Values, Referee], Any]
"""It gives True only if it is a test that fails."""


class Node(NamedTuple):
    """An instruction that is ready to run. `run` itself carries out the commonest, which have a `value`."""

    value: Function | None
    key: str  # that it sets to its value; with none, it is a test
    action: Action
    following: tuple[int, ...]  # below 0, a way out
    cost: int
    place: int
    next_places: tuple[int, ...]
    instruction: Instruction
    arguments: Function = len  # of a roll
