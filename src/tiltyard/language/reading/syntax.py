"""The parts of written rules, as they were written. Each has `at`, its place in the text.

They are never changed. They do without the methods that would enforce that, since every start pays for each.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias


@dataclass(eq=False, repr=False)
class Constant:
    at: int
    value: int | bool | str | Fraction


@dataclass(eq=False, repr=False)
class Name:
    at: int
    text: str  # with its dots, as in "my.weapon.damage"


@dataclass(eq=False, repr=False)
class Gap:
    """A number in dice that is written as an expression in brackets."""

    role: Literal["count", "sides", "keep", "number"]
    inner: "Expression"


@dataclass(eq=False, repr=False)
class Dice:
    """Notation with gaps. Dice that are rolled together hold other dice, or `roll(...)`."""

    at: int
    parts: tuple["str | Gap | Dice | Call", ...]


@dataclass(eq=False, repr=False)
class Call:
    at: int
    name: str
    arguments: tuple["Expression", ...]


@dataclass(eq=False, repr=False)
class Operation:
    """Its sign is an operator or a joining word, such as "+", "and" or "where", or else one of these:

    "negative"; "if", with (test, then, otherwise); "offer", with (test, option), for `option if test`;
    "part", with (name, part), for `name[part]`; and "field", with (call, a word), for `call().word`.
    """

    at: int
    sign: str
    arguments: tuple["Expression", ...]


Expression: TypeAlias = Constant | Name | Dice | Call | Operation


@dataclass(eq=False, repr=False)
class Assignment:
    at: int
    target: str
    sign: str  # "=", "+=" or "-="
    value: Expression
    part: Expression | None = None  # in square brackets after the target
    rounds: Expression | None = None  # after which the change wears off


@dataclass(eq=False, repr=False)
class Branch:
    at: int
    test: Expression | None  # None for `else`
    body: "Lines"


@dataclass(eq=False, repr=False)
class If:
    at: int
    branches: tuple[Branch, ...]


@dataclass(eq=False, repr=False)
class Repeat:
    at: int
    times: Expression
    body: "Lines"


@dataclass(eq=False, repr=False)
class ForEach:
    at: int
    name: str
    group: Expression
    body: "Lines"


@dataclass(eq=False, repr=False)
class While:
    at: int
    test: Expression
    body: "Lines"


@dataclass(eq=False, repr=False)
class Secret:
    at: int
    body: "Lines"


@dataclass(eq=False, repr=False)
class Reaction:
    at: int
    who: Name
    body: "Lines"


@dataclass(eq=False, repr=False)
class Stop:
    at: int


@dataclass(eq=False, repr=False)
class Say:
    at: int
    text: str


@dataclass(eq=False, repr=False)
class Return:
    at: int
    value: Expression | None


@dataclass(eq=False, repr=False)
class Show:
    """A line of a sheet, or with a `body`, a row of one of its tables."""

    at: int
    caption: Expression
    value: Expression | None
    body: "Lines" = ()


@dataclass(eq=False, repr=False)
class Refuse:
    at: int
    reason: Expression
    is_warning: bool = False  # written with `warn`


Line: TypeAlias = (
    Assignment
    | If
    | Repeat
    | ForEach
    | While
    | Secret
    | Reaction
    | Stop
    | Say
    | Return
    | Call
    | Show
    | Refuse
)
Lines: TypeAlias = tuple[Line, ...]


@dataclass(eq=False, repr=False)
class ListOf:
    at: int
    table: str
    may_be_blank: bool


class WordsOrBlank(tuple[str, ...]):
    """The words of `one of "a", "b" or blank`."""

    __slots__ = ()


@dataclass(eq=False, repr=False)
class Entry:
    """A column, an option or a track."""

    at: int
    name: str
    value: Expression | ListOf | tuple[str, ...]  # or the words after `one of`
    written: str  # the value's text
    least: Expression | None
    most: Expression | None
    about: str
    parts: tuple[str, ...] | None = None  # the words after `for each of`; empty after `for each foe`
    is_fixed: bool = False  # written with `is`, so that no game file can set it


@dataclass(eq=False, repr=False)
class Heading:
    """`fighter`, `weapon`, `armor`, `options`, `tracks`, `shared` or `each side`; or a table of gear."""

    at: int
    name: str
    entries: tuple[Entry, ...]
    is_gear: bool = False
    is_record: bool = False  # gear that has no table, but is written out where it is listed


@dataclass(eq=False, repr=False)
class Cell:
    at: int
    text: str  # without the spaces around it


@dataclass(eq=False, repr=False)
class Grid:
    """A lookup table, a die or a deck. The first cell of a row is its key, or how many there are of it."""

    at: int
    kind: str  # "table", "die" or "deck"
    name: str
    columns: tuple[Cell, ...]
    rows: tuple[tuple[Cell, ...], ...]


@dataclass(eq=False, repr=False)
class Setting:
    """A line that only has to be there, such as A_FIRST."""

    at: int
    name: str


LATE_LOSSES, A_FIRST = "losses at end of round", "side A goes first"
OUT_IS_DEAD, BRIEFLY = "out is dead", "narrate briefly"


@dataclass(eq=False, repr=False)
class Formula:
    """`health`, `out`, `down`, `unfit`, `initiative` or `tell`."""

    at: int
    name: str
    value: Expression
    ending: str | None = None  # or the shared track that it tells
    each_round: bool = False
    reason: Expression | None = None  # why a fighter is unfit


@dataclass(eq=False, repr=False)
class Block:
    """`turn`, `exchange`, `each round`, `end of round`, `rest`, `sheet` or `uses left`."""

    at: int
    name: str
    body: Lines


@dataclass(eq=False, repr=False)
class Define:
    at: int
    name: str
    parameters: tuple[str, ...]
    body: Lines


@dataclass(eq=False, repr=False)
class Check:
    """Lines that may refuse a row of the table that it names, or the options."""

    at: int
    name: str
    body: Lines


@dataclass(eq=False, repr=False)
class Wording:
    at: int
    phrases: tuple[tuple[str, str], ...]


Declaration: TypeAlias = Heading | Formula | Block | Define | Grid | Setting | Check | Wording
Node: TypeAlias = Expression | Line | Branch


def parts_of(node: Node) -> list[Node]:
    match node:
        case Call() | Operation():
            return list(node.arguments)
        case Dice():
            inner = (part.inner if isinstance(part, Gap) else part for part in node.parts)
            return [part for part in inner if not isinstance(part, str)]
        case Assignment():
            return [each for each in (node.part, node.value, node.rounds) if each]
        case Return(value=value):
            return [value] if value else []
        case Show(value=value):
            return [value] if value else list(node.body)
        case Secret():
            return list(node.body)
        case If():
            return list(node.branches)
        case (
            Branch(test=first)
            | Repeat(times=first)
            | ForEach(group=first)
            | While(test=first)
            | Reaction(who=first)
        ):
            return [*([first] if first else []), *node.body]
    return []


def walk(*nodes: Node) -> Iterator[Node]:
    """The nodes and all their parts, in the order written."""
    waiting = list(reversed(nodes))
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(parts_of(node))


def start_of(expression: Expression) -> int:
    return min(node.at for node in walk(expression))


def is_by_word(node: object) -> bool:
    """Whether it is written `numbers by word`."""
    match node:
        case Operation(sign="by", arguments=(Name(text="numbers"), Name(text="word"))):
            return True
    return False
