"""Writing a program for the kernel: addresses for values, instructions, and jumps to labels.

Unless a name says otherwise, each `int` here is an address in the machine's memory, and not a value.
Arithmetic on constants is done at once (constant folding). Backward liveness analysis finds which registers
a position must keep.

>>> asm = Assembler()
>>> total = asm.apply(k.ADD, asm.constant(2), asm.constant(3))
>>> asm.constants[total], asm.lines
(5, [])
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from tiltyard.fights.machine import kernel as k
from tiltyard.fights.transitions.index import Ints, Longs
from tiltyard.language.limits import MOST_VALUE

# What each operation does with the operands: "w"rites, "r"eads, "m"odifies, or none of those.
ROLES = {
    **dict.fromkeys([k.MOVE, k.COPY, k.ROLL, k.PICK], "wr"),
    **dict.fromkeys([*range(k.ADD, k.JUMP), k.LOAD, k.LOAD_LIST, k.ITEM, k.LEAST, k.CHOOSE, k.SECRET], "wrr"),
    **dict.fromkeys([*range(k.IF_LESS, k.CALL), k.COUNT, k.SEEK], "rr"),
    **dict.fromkeys([k.STORE, k.STORE_LIST], "rrr"),
    **dict.fromkeys([k.APPEND, k.REMOVE, k.EXTEND, k.SORT], "mr"),
    k.NEXT: "wrm",
    k.GATHER: "mrr",
    k.SORT_DOWN: "m",
    k.ASK: "w",
    k.WITHIN: "wrrr",
}
ARITHMETIC: dict[int, Callable[[int, int], int]] = {
    k.ADD: operator.add,
    k.SUBTRACT: operator.sub,
    k.MULTIPLY: operator.mul,
    k.DIVIDE: operator.floordiv,
    k.MINIMUM: min,
    k.MAXIMUM: max,
    k.LESS: operator.lt,
    k.AT_MOST: operator.le,
    k.EQUAL: operator.eq,
    k.UNEQUAL: operator.ne,
}
# By comparison: the operation that makes it, and whether its two sides must first be swapped.
COMPARISONS = {
    "<": (k.LESS, False),
    "<=": (k.AT_MOST, False),
    ">": (k.LESS, True),
    ">=": (k.AT_MOST, True),
    "=": (k.EQUAL, False),
    "!=": (k.UNEQUAL, False),
}
OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
STOPS = (k.ROLL, k.PICK, k.CHOOSE, k.SECRET, k.MARK)


@dataclass(eq=False)
class Label:
    """A place to jump to, which may be named before `Assembler.place` fixes it."""

    place: int = -1


@dataclass
class Line:
    """One instruction, before its label is resolved."""

    op: int
    operands: tuple[int, ...]
    to: Label | None
    at: int  # in the rules' text
    reads: tuple[int, ...]  # beside its operands


class Assembler:
    """A **register** is an address for a passing value. It is part of a position only while it is live."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.at = 0  # the place in the rules' text that is being assembled
        self.size = k.HEADER
        self.initial: dict[int, int] = {}  # by address, where it is not 0
        self.constants: dict[int, int] = {}  # by address
        self.lists: set[int] = set()
        self._registers: dict[int, int] = {}  # by address: its bit in a set of registers
        self._addresses: dict[int | tuple[int, ...], int] = {}  # of constants, by value

    # Memory

    def reserve(self, values: Sequence[int], room: int = 0) -> int:
        """The address of new cells that begin with these values. There are at least `room` of them."""
        address, self.size = self.size, self.size + max(len(values), room)
        self.initial.update((address + place, value) for place, value in enumerate(values) if value)
        return address

    def constant(self, value: int) -> int:
        """The address of a cell that always holds this value."""
        if value not in self._addresses:
            address = self._addresses[value] = self.reserve([int(value)])
            self.constants[address] = int(value)
        return self._addresses[value]

    def constant_list(self, items: Iterable[int]) -> int:
        """The address of a list that always holds these values."""
        if (key := tuple(items)) not in self._addresses:
            address = self._addresses[key] = self.reserve([len(key), *key])
            self.constants[address] = len(key)
        return self._addresses[key]

    def register(self, room: int = 1) -> int:
        """The address of a new register."""
        address = self.reserve([], room)
        self._registers[address] = 1 << len(self._registers)
        return address

    @property
    def registers(self) -> list[int]:
        return list(self._registers)

    def list_register(self) -> int:
        self.lists.add(address := self.register(1 + k.LIST_ROOM))
        return address

    # Instructions

    def emit(self, op: int, *operands: int, to: Label | None = None, reads: Iterable[int] = ()) -> None:
        """Add an instruction. `reads` are any addresses that it reads beside its operands."""
        self.lines.append(Line(op, operands, to, self.at, tuple(reads)))

    def place(self, label: Label | None = None) -> Label:
        """Put a label, or a new one, at the next instruction."""
        label = label or Label()
        label.place = len(self.lines)
        return label

    def jump(self, to: Label) -> None:
        self.emit(k.JUMP, to=to)

    def move(self, into: int | None, source: int) -> int:
        """Gives where the value now is. With no address to go into, it stays where it was."""
        if into is not None and into != source:
            self.emit(k.MOVE, into, source)
        return source if into is None else into

    def set(self, into: int, value: int) -> int:
        """Emit the setting of a cell to a value, which is not an address."""
        return self.move(into, self.constant(value))

    def apply(self, op: int, left: int, right: int, into: int | None = None) -> int:
        """Emit `left OP right`, and give its address. Constants are folded, unless that would fail."""
        x, y = self.constants.get(left), self.constants.get(right)
        if (
            x is not None
            and y is not None
            and (y or op != k.DIVIDE)
            and abs(ARITHMETIC[op](x, y)) <= MOST_VALUE
        ):
            return self.move(into, self.constant(ARITHMETIC[op](x, y)))
        if (op in (k.ADD, k.SUBTRACT) and y == 0) or (op in (k.MULTIPLY, k.DIVIDE) and y == 1):
            return self.move(into, left)
        return self.result(op, left, right, into=into)

    def result(self, op: int, *operands: int, into: int | None = None) -> int:
        """Emit an instruction that writes to `into`, or to a new register, and give that address."""
        self.emit(op, into := self.register() if into is None else into, *operands)
        return into

    def add(self, into: int, amount: int) -> None:
        self.apply(k.ADD, into, self.constant(amount), into)

    def compare(self, left: int, sign: str, right: int, into: int | None = None) -> int:
        op, is_swapped = COMPARISONS[sign]
        return self.apply(op, *((right, left) if is_swapped else (left, right)), into)

    def jump_if(self, left: int, sign: str, right: int, to: Label) -> None:
        op, is_swapped = COMPARISONS[sign]
        left, right = (right, left) if is_swapped else (left, right)
        if left not in self.constants or right not in self.constants:
            self.emit(op - k.LESS + k.IF_LESS, left, right, to=to)
        elif ARITHMETIC[op](self.constants[left], self.constants[right]):
            self.jump(to)

    def load(self, base: int, offset: int, into: int | None = None) -> int:
        """The address of a field of the record that `base` points to. A known record's is not copied."""
        if base in self.constants:
            return self.move(into, self.constants[base] + offset)
        return self.result(k.LOAD, base, self.constant(offset), into=into)

    def store(self, base: int, offset: int, value: int) -> None:
        if base in self.constants:
            self.move(self.constants[base] + offset, value)
        else:
            self.emit(k.STORE, value, base, self.constant(offset))

    def increase(self, base: int, offset: int, amount: int) -> None:
        """Add the value at `amount` to a field."""
        now = self.load(base, offset)
        self.store(base, offset, self.apply(k.ADD, now, amount, now))

    def new_list(self, *items: int) -> int:
        listed = self.set(self.list_register(), 0)
        for item in items:
            self.emit(k.APPEND, listed, item)
        return listed

    @contextmanager
    def when(self, left: int, sign: str, right: int) -> Iterator[None]:
        """What is emitted inside runs only if the comparison holds."""
        self.jump_if(left, OPPOSITES[sign], right, past := Label())
        yield
        self.place(past)

    @contextmanager
    def each(self, listed: int) -> Iterator[int]:
        """What is emitted inside runs for each item of a list. Gives the item's address."""
        item, index, test = self.register(), self.set(self.register(), 0), Label()
        self.jump(test)
        body = self.place()
        yield item
        self.place(test)
        self.emit(k.NEXT, item, listed, index, to=body)

    # The finished program

    def code(self) -> Ints:
        """The instructions as the kernel reads them."""
        rows = [(line.op, *line.operands, 0, 0, 0, 0)[: k.WIDTH] for line in self.lines]
        rows = [
            (*row[:-1], k.WIDTH * self._past_jumps(x.to)) if x.to else row
            for row, x in zip(rows, self.lines, strict=True)
        ]
        return np.array(rows, np.int32).ravel()

    def _past_jumps(self, label: Label) -> int:
        """Where a jump to a label ends up (jump threading). Only three are followed, since they may loop."""
        for _ in range(3):
            line = self.lines[label.place]
            label = line.to if line.op == k.JUMP and line.to else label
        return label.place

    def memory(self) -> Longs:
        """The memory at the start of a fight."""
        memory = np.zeros(self.size + k.LIST_ROOM + 2, np.int64)
        memory[list(self.initial)] = list(self.initial.values())
        return memory

    def live_at_stops(self) -> dict[int, list[int]]:
        """By the place of each roll, choice and mark: the registers whose values may yet be read."""
        uses, writes = zip(*map(self._uses_and_writes, self.lines), strict=True)
        following = [self._following(place) for place in range(len(self.lines))]
        live, is_settled = [0] * len(self.lines), False
        while not is_settled:
            is_settled = True
            for place in reversed(range(len(live))):
                later = 0
                for to in following[place]:
                    later |= live[to]
                if (needed := later & ~writes[place] | uses[place]) != live[place]:
                    live[place], is_settled = needed, False
        addresses = list(self._registers)
        return {
            place: [addresses[bit] for bit, digit in enumerate(bin(live[place])[:1:-1]) if digit == "1"]
            for place, line in enumerate(self.lines)
            if line.op in STOPS
        }

    def _uses_and_writes(self, line: Line) -> tuple[int, int]:
        uses = writes = 0
        for role, address in [
            *zip(ROLES.get(line.op, ""), line.operands, strict=False),
            *(("r", x) for x in line.reads),
        ]:
            bit = self._registers.get(address, 0)
            uses, writes = (uses, writes | bit) if role == "w" else (uses | bit, writes)
        return uses, writes

    def _following(self, place: int) -> list[int]:
        """A subroutine holds no stop and writes no caller's register, so its RETURN need not be followed."""
        line = self.lines[place]
        goes_on = line.op not in (k.JUMP, k.RETURN, k.END, k.FAULT)
        return [place + 1] * goes_on + ([line.to.place] if line.to else [])
