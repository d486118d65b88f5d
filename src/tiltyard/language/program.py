"""A block as a flat list of instructions, with every name resolved and every define written out.

An expression here has no dice and no choices. Each of those is an instruction of its own.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from tiltyard import names

Kind = Literal[
    "number", "flag", "word", "dice", "faces", "passes", "row", "fighter", "group", "parts", "symbols",
    "pile", "keywords", "each foe", "fraction", "steps", "by word",
]  # fmt: skip
KINDS: dict[Kind, str] = {
    "number": "a number",
    "flag": "yes or no",
    "word": "a word",
    "dice": "dice that are not yet rolled",
    "faces": "a list of faces",
    "passes": "a yes or no for each die",
    "row": "a row of a table",
    "fighter": "a fighter",
    "group": "a group",
    "parts": "a value for each part",
    "symbols": "the symbols of a roll",
    "pile": "a pile of cards",
    "keywords": "keywords",
    "each foe": "a value for each foe",
    "fraction": "a fraction",
    "steps": "steps",
    "by word": "numbers by word",
}
TOLD = ("number", "flag", "word", "row")  # the kinds of working value that an attack's report lists

# A "side" is a track of `our` or `their` side, a "fighter" is `my` or `foe` itself, and "fight" holds what
# the fight supplies: `facing`, `party_size`, `short_rest` and `long_rest`.
Scope = Literal["value", "option", "shared", "column", "track", "reading", "side", "fighter", "fight"]
IT = "it"  # whose tracks and columns are read inside Op("of", (fighter, read))
STANDING, FOUGHT = "#standing", "#fought"  # tracks that every fighter has, and the fight keeps
MY, FOE = "my", "foe"
CHANCES = ("roll", "faces", "counts", "pick")  # the kinds of instruction that chance answers
RESULT = "#result"  # where the program of a formula leaves its value


class Type(NamedTuple):
    kind: Kind
    words: tuple[str, ...] | None = None  # those that a word or a row can be, if known; or the parts' names
    is_single: bool = False  # a list of one at most, which may stand for what it holds
    table: str = ""  # of a row or a pile
    member: "Type | None" = None  # of each in a group, of each part, or of the value for each foe


NUMBER, FLAG, DICE, FIGHTER = Type("number"), Type("flag"), Type("dice"), Type("fighter")
FRACTION, WORD, BY_WORD = Type("fraction"), Type("word"), Type("by word")

# A column of fractions is read as two whole numbers, so that both ways of running the rules can hold it.
TOP, BOTTOM, BLANK = "[#top]", "[#bottom]", "[#blank]"  # the ends of the names of such hidden cells
BARE, ABSENT = "#bare", "#absent"  # hidden cells of a weapon or an armor
NAME, NOTE, PIECES = "#name", "#note", "#pieces"  # of any row; and the rows of armor that is worn in layers
PLACE = "#place"  # of a record in its list, from 1
ONE_ON_ONE = "one_on_one"  # whether each side of the fight is one fighter
PARTY_SIZE = "party_size"  # how many fighters my side began with
WARNINGS = "#warnings"  # where the program of a check leaves what it warns of
NUMBERED = "_numbered"  # the working value that numbers the labels of a second attack, and later ones


@dataclass(frozen=True)
class Steps:
    """Values that each hold from some number on, in rising order of those numbers."""

    steps: tuple[tuple[int, Any], ...]

    def at(self, number: Any, below: Any) -> Any:
        return next((value for start, value in reversed(self.steps) if start <= number), below)


class ByWord(frozenset[tuple[str, int]]):
    """A number for each of some words, as pairs. It reads as 0 for any other word."""

    __slots__ = ()

    def number_for(self, word: str) -> int:
        return next((number for each, number in self if word_key(each) == word_key(word)), 0)

    def has(self, word: str) -> bool:
        return any(word_key(each) == word_key(word) for each, _ in self)

    def with_number(self, word: str, number: int) -> "ByWord":
        """A word whose number becomes 0 is dropped, so that equal values are one condition."""
        others = (pair for pair in self if word_key(pair[0]) != word_key(word))
        return ByWord([*others, (word, int(number))] if number else others)

    def words(self) -> tuple[str, ...]:
        return tuple(sorted((word for word, _ in self), key=word_key))

    def __str__(self) -> str:
        return ", ".join(f"{word} {self.number_for(word)}" for word in self.words()) or "none"

    def __repr__(self) -> str:
        return f"ByWord({sorted(self)})"


class Row(str):
    """A row of a lookup table or of gear, a die's face or a card. It reads as its name."""

    cells: Mapping[str, Any]

    def __new__(cls, name: str, cells: Mapping[str, Any]) -> Self:
        row = super().__new__(cls, name)
        row.cells = cells
        return row

    def __getnewargs__(self) -> tuple[str, Mapping[str, Any]]:  # type: ignore[override]
        return str(self), self.cells

    def __eq__(self, other: object) -> bool:
        """Two games' rows may share a name, and must not share the work that was done for either."""
        return self is other or (
            str.__eq__(self, other) is True and self.cells == getattr(other, "cells", self.cells)
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class Pile(tuple[Row, ...]):
    """The cards that are left of a deck, in the deck's order."""

    __slots__ = ()

    def __str__(self) -> str:
        return names.counted(len(self), "cards")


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
    """A `test` goes `to` its place if it fails. A `land` or an `attack` only marks the turn, for reports.

    An `early` sets a part of a later line, if the values that it needs are set. A `pick` takes one of a list
    at random. A `secret` makes the two choices after it simultaneous. A `lasts` has its target go back to its
    start after a number of rounds. A `loop` stands in a `while`, and counts the repeats in its target.
    """

    kind: Literal[
        "set", "early", "roll", "faces", "counts", "pick", "choose", "foe.choose", "secret", "test", "jump",
        "say", "land", "attack", "lasts", "loop",
    ]  # fmt: skip
    at: int
    value: Expr = field(default=Const(None))
    target: Read | None = None
    label: str = ""  # of a roll or a choice; or what a test or a `say` tells
    to: int = 0
    owner: Expr | None = None  # the fighter whose track it sets, if that is neither `my` nor `foe`
    offers: Type | None = None  # the type of a choice's options
    against: Expr | None = None  # the foe for whom it sets it, if the track has a value for each
    by: str = ""  # the side that throws its dice, if the rules say
    written: Expr | None = None  # its value before any part of that was moved, for a narrator

    @property
    def branches_out(self) -> bool:
        """Whether it has several outcomes, by chance or by choice."""
        return self.kind in (*CHANCES, "choose", "foe.choose")

    def reads(self) -> list[Read]:
        return [read for expr in (self.value, self.owner, self.against) if expr for read in reads(expr)]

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
    captions: dict[str, str] = field(default_factory=dict)  # what a narrator calls other values, by key
    is_brief: bool = False  # a narrator leaves out its tests, and whatever did not happen
    doubtful: set[str] = field(default_factory=set)  # values that are used where they may be unset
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
    """Whether it must be worked out at its own line: it may fail, as a division does, or picks targets."""
    for op in terms(expr):
        match op:
            case Op("/" | "//", (_, Const(divisor) | Op("max", (_, Const(divisor))))) if divisor > 0:
                pass
            case Op("/", (_, Read(key=key))) if key.endswith(BOTTOM):
                pass
            case Op(
                "/"
                | "//"
                | "one of"
                | "repeats"
                | "look up"
                | "place"
                | "item"
                | "range"
                | "highest roll"
                | "lowest roll"
                | "as chance"
                | "extra dice"
                | "curve"
                | "times"
                | "targets"
            ):
                return True
    return False


@lru_cache(maxsize=1 << 12)
def word_key(word: str) -> str:
    """The form in which two words are equal. Signs count, as in "+1" and "-1", but not a hyphen in a word."""
    signs = re.findall(r"[+<>=*/%]|(?<![^\W\d])-|-(?![^\W\d])|(?<!\w)\.(?=\d)", word.replace("\u2212", "-"))
    return names.key(word) + "".join(signs)
