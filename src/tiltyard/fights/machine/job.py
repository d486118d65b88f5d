"""What a program is assembled for, and what is noted for the learner and the narrator on the way."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.machine.assembler import Label
from tiltyard.language.program import Instruction, Program

# A mark is a stop that is no roll or choice. These say that a round begins; that a turn first attacks, or
# first lands a blow; and that a `while` repeats.
ROUND, ATTACK, LANDED, LOOP = 1, 8, 16, 2


@dataclass(frozen=True)
class Job:
    """A fight, and what is wanted of it. A program holds only the instructions that its job needs."""

    field: Battlefield
    goal: Literal["fight", "attack", "blows"] = "fight"
    """The whole fight; A's first turn; or A's turns alone, until its foe falls."""
    figures: Literal["score", "duel", "battle", "offers"] = "score"
    """What is counted beside the outcome."""
    is_listed: bool = False
    """Its positions will be listed, so it has marks, and no count of rounds unless they are limited."""
    is_limited: bool = True  # by the field's `max_rounds`
    rests_last: bool = False  # side A rests after its last fight too
    is_watched: bool = False  # by a narrator
    given: Mapping[str, Any] = dataclasses.field(default_factory=dict)


class Choice(NamedTuple):
    """A place at which a side may have to pick."""

    line: Instruction
    values: Mapping[str, tuple[int, int]]  # the address and the kind of each working value, and of `foe`
    me: int  # the address that holds the fighter whose turn it is
    offers_fighters: bool


@dataclass
class Note:
    """What a narrator is told at a NOTE. `values` are addresses."""

    kind: Literal["round", "turn", "done", "initiative", "toss", "line", "chance", "chose", "wears off"]
    values: Sequence[int] = ()
    line: Instruction | None = None
    program: Program | None = None
    arguments: Callable[[Sequence[int]], Any] | None = None  # of a chance, from the values after its target
    past: Label | None = None  # where to go on, once the narrator has answered a chance itself
