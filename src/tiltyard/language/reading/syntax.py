"""The parts of written rules, as they were written. Each has `at`, its place in the text."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Constant:
    at: int
    value: int | bool | str | Fraction


@dataclass(frozen=True)
class Name:
    at: int
    text: str  # with its dots, as in "my.weapon.damage"


@dataclass(frozen=True)
class Gap:
    """A number in dice that is written as an expression in brackets."""

    role: Literal["count", "sides", "keep", "number"]
    inner: "Expression"


@dataclass(frozen=True)
class Dice:
    """Notation with gaps. Dice that are rolled together hold other dice, or `roll(...)`."""

    at: int
    parts: tuple["str | Gap | Dice | Call", ...]


@dataclass(frozen=True)
class Call:
    at: int
    name: str
    arguments: tuple["Expression", ...]


@dataclass(frozen=True)
class Operation:
    """Its sign is an operator or a joining word, such as "+", "and" or "where", or else one of these:

    "negative"; "if", with (test, then, otherwise); "offer", with (test, option), for `option if test`;
    "part", with (name, part), for `name[part]`; and "field", with (call, a word), for `call().word`.
    """

    at: int
    sign: str
    arguments: tuple["Expression", ...]


Expression: TypeAlias = Constant | Name | Dice | Call | Operation


@dataclass(frozen=True)
class Assignment:
    at: int
    target: str
    sign: str  # "=", "+=" or "-="
    value: Expression
    part: Expression | None = None  # in square brackets after the target
    rounds: Expression | None = None  # after which the change wears off


@dataclass(frozen=True)
class Branch:
    at: int
    test: Expression | None  # None for `else`
    body: "Lines"


@dataclass(frozen=True)
class If:
    at: int
    branches: tuple[Branch, ...]


@dataclass(frozen=True)
class Repeat:
    at: int
    times: Expression
    body: "Lines"


@dataclass(frozen=True)
class ForEach:
    at: int
    name: str
    group: Expression
    body: "Lines"


@dataclass(frozen=True)
class While:
    at: int
    test: Expression
    body: "Lines"


@dataclass(frozen=True)
class Secret:
    at: int
    body: "Lines"


@dataclass(frozen=True)
class Reaction:
    at: int
    who: Name
    body: "Lines"


@dataclass(frozen=True)
class Stop:
    at: int


@dataclass(frozen=True)
class Say:
    at: int
    text: str


@dataclass(frozen=True)
class Return:
    at: int
    value: Expression | None


Line: TypeAlias = Assignment | If | Repeat | ForEach | While | Secret | Reaction | Stop | Say | Return | Call
Lines: TypeAlias = tuple[Line, ...]


@dataclass(frozen=True)
class ListOf:
    at: int
    table: str


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Heading:
    """`fighter`, `weapon`, `armor`, `options`, `tracks`, `shared` or `each side`; or a table of gear."""

    at: int
    name: str
    entries: tuple[Entry, ...]
    is_gear: bool = False


@dataclass(frozen=True)
class Cell:
    at: int
    text: str  # without the spaces around it


@dataclass(frozen=True)
class Grid:
    """A lookup table, a die or a deck. The first cell of a row is its key, or how many there are of it."""

    at: int
    kind: str  # "table", "die" or "deck"
    name: str
    columns: tuple[Cell, ...]
    rows: tuple[tuple[Cell, ...], ...]


@dataclass(frozen=True)
class Setting:
    """A line that only has to be there: LATE_LOSSES or A_FIRST."""

    at: int
    name: str


LATE_LOSSES, A_FIRST = "losses at end of round", "side A goes first"


@dataclass(frozen=True)
class Formula:
    """`health`, `out`, `down`, `unfit` or `initiative`."""

    at: int
    name: str
    value: Expression
    ending: str | None = None  # or why a fighter is unfit
    each_round: bool = False


@dataclass(frozen=True)
class Block:
    """`turn`, `exchange`, `each round`, `end of round` or `rest`."""

    at: int
    name: str
    body: Lines


@dataclass(frozen=True)
class Define:
    at: int
    name: str
    parameters: tuple[str, ...]
    body: Lines


Declaration: TypeAlias = Heading | Formula | Block | Define | Grid | Setting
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
