"""A block as a flat list of instructions, with every name resolved and every define written out.

An expression here has no dice and no choices. Each of those is an instruction of its own.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from tiltyard import names

Kind = Literal["number", "flag", "word", "dice", "faces", "passes"]  # the last two are lists
KINDS: dict[Kind, str] = {
    "number": "a number",
    "flag": "yes or no",
    "word": "a word",
    "dice": "dice that are not yet rolled",
    "faces": "a list of faces",
    "passes": "a yes or no for each die",
}
Scope = Literal["value", "option", "shared", "column", "track", "reading"]
MY, FOE = "my", "foe"
RESULT = "#result"  # where the program of a formula leaves its value


class Type(NamedTuple):
    kind: Kind
    words: tuple[str, ...] | None = None  # those that a word can be, if that is known
    is_single: bool = False  # a list of one at most, which may stand for what it holds


NUMBER, FLAG = Type("number"), Type("flag")


@dataclass(frozen=True)
class Const:
    value: Any


@dataclass(frozen=True)
class Read:
    """The key of a column or a track begins with its side, as in "foe.armor.soak"."""

    scope: Scope
    key: str
    at: int = field(default=0, compare=False)

    @property
    def side(self) -> str:
        return self.key.partition(".")[0]

    @property
    def name(self) -> str:
        return self.key.partition(".")[2]


@dataclass(frozen=True)
class Op:
    name: str
    arguments: tuple["Expr", ...]


Expr: TypeAlias = Const | Read | Op


@dataclass(eq=False)
class Instruction:
    """A `test` goes `to` its place if it fails. A `land` does nothing, but marks a blow as landed.

    An `early` sets a part of a later line, if the values that it needs are set.
    """

    kind: Literal["set", "early", "roll", "faces", "choose", "foe.choose", "test", "jump", "say", "land"]
    at: int
    value: Expr = field(default=Const(None))
    target: Read | None = None
    label: str = ""  # of a roll or a choice; or what a test or a `say` tells
    to: int = 0

    @property
    def branches_out(self) -> bool:
        """Whether it has several outcomes, by chance or by choice."""
        return self.kind in ("roll", "faces", "choose", "foe.choose")

    @property
    def changes(self) -> str | None:
        """The side whose track it sets."""
        return self.target.side if self.target and self.target.scope == "track" else None


@dataclass(eq=False)
class Program:
    """It ends by running past its last instruction."""

    instructions: list[Instruction] = field(default_factory=list)
    types: dict[str, Type] = field(default_factory=dict)  # of its values, by key
    labels: dict[str, str] = field(default_factory=dict)  # the working values' own names, by key
    doubtful: set[str] = field(
        default_factory=set
    )  # the keys of values that are used where they may be unset
    loops: list[range] = field(default_factory=list)
    lines: list[tuple[int, int, int]] = field(default_factory=list)
    """For each line and branch: where it is, where the one that leads to it is, and its first instruction."""

    def following(self, place: int) -> tuple[int, ...]:
        """The next place; or for a test, that if it passes and that if it fails."""
        instruction = self.instructions[place]
        if instruction.kind == "jump":
            return (instruction.to,)
        return (place + 1, instruction.to) if instruction.kind == "test" else (place + 1,)

    def places_that_set(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for place, instruction in enumerate(self.instructions):
            if instruction.target and instruction.value != Const(None):
                found.setdefault(instruction.target.key, []).append(place)
        return found


def terms(expr: Expr) -> Iterator[Expr]:
    waiting = [expr]
    while waiting:
        yield (term := waiting.pop())
        if isinstance(term, Op):
            waiting += reversed(term.arguments)


def reads(expr: Expr) -> list[Read]:
    return [term for term in terms(expr) if isinstance(term, Read)]


def can_fail(expr: Expr) -> bool:
    """Whether it may be refused, as a division by 0 is, and so must not be worked out ahead of its line."""
    for op in terms(expr):
        match op:
            case Op("/" | "//", (_, Const(divisor))) if divisor:
                pass
            case Op("/" | "//" | "one of" | "repeats"):
                return True
    return False


@lru_cache(maxsize=1 << 12)
def word_key(word: str) -> str:
    """The form in which two words are equal. Signs count, as in "+1" and "-1", but not a hyphen in a word."""
    signs = re.findall(r"[+<>=*/%]|(?<![^\W\d])-|-(?![^\W\d])|(?<!\w)\.(?=\d)", word.replace("\u2212", "-"))
    return names.key(word) + "".join(signs)
