"""The host: Python's side of a program, which does whatever is not integer arithmetic.

Words, rows and fractions are **objects**, which the machine holds as numbers from OBJECTS on. The **pool** is
an array of the lists and dice that never change. A **question** is an ASK instruction with its arguments'
values. The machine stops at one that is new, the host answers it, and the machine's memo then keeps the
answer under a 64-bit hash (memoization).
"""

import hashlib
import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine.assembler import Assembler
from tiltyard.fights.transitions.index import Floats, Longs
from tiltyard.language.limits import MOST_VALUE
from tiltyard.language.program import ByWord, Instruction, word_key
from tiltyard.language.reading.source import Source
from tiltyard.language.running.interpreter import FAULTS, placed
from tiltyard.rules.chances import Chance

OBJECTS = 1 << 48  # the number of the first word, row or other object. No arithmetic comes near it
UNSET = OBJECTS - 1  # in a working value that has none yet
MOST_QUESTIONS = 500_000
_FAILURES: dict[int, Exception] = {  # by operation
    k.DIVIDE: ZeroDivisionError(),
    **dict.fromkeys(
        [k.ADD, k.SUBTRACT, k.MULTIPLY],
        LimitError(f"a number here has grown past the limit of {MOST_VALUE:,}."),
    ),
    **dict.fromkeys(
        [k.APPEND, k.EXTEND], LimitError(f"a list here is past the limit of {k.LIST_ROOM:,} items.")
    ),
    k.BURN: LimitError("these loops inside loops are past the limit of work for one turn."),
}
_NO_VALUE = TiltyardError("this uses a fighter or a list that has no value.")


class Host:
    """One program's side of every question. Threads that run the program share it."""

    def __init__(self, assembler: Assembler, source: Source) -> None:
        self.asm, self.source = assembler, source
        self.pool: Longs = np.zeros(1024, np.int64)
        self.chances: Floats = np.zeros(1024)  # beside each outcome in the pool
        self.missing = 0.0  # the most that was cut off any one roll
        self.cells: dict[Any, int] = {}  # by what is counted: its place among the totals
        self._used, self._lock = 1, threading.RLock()
        self.objects: list[Any] = []  # by number, from OBJECTS on
        self._numbers: dict[Any, int] = {}
        self._by_word: dict[int, ByWord] = {}  # by number
        self._places: dict[Hashable, int] = {}  # in the pool
        self._functions: dict[int, Callable[..., int]] = {}  # by the address of an ASK's list
        self._answers: dict[int, int] = {}  # by hash
        self._faults: list[Exception] = []

    def encoded(self, value: Any) -> int:
        """A value as the kernel holds it. A tuple is the place of a list in the pool."""
        if isinstance(value, int) or (isinstance(value, Fraction) and value.denominator == 1):
            return int(value)
        if isinstance(value, tuple):
            return self.listed(map(self.encoded, value))
        if isinstance(value, ByWord):
            return self._by_content(value)
        key = word_key(value) if type(value) is str else (type(value), value)
        if key not in self._numbers:
            self._numbers[key] = OBJECTS + len(self.objects)
            self.objects.append(value)
        return self._numbers[key]

    def decoded(self, number: int) -> Any:
        """The number or object that `encoded` gave this for. A list stays as its place in the pool."""
        if number >= 2 * OBJECTS:
            return self._by_word[number]
        return self.objects[number - OBJECTS] if number >= OBJECTS else number

    def decoded_list(self, place: int) -> tuple[Any, ...]:
        return tuple(map(self.decoded, self.pool[place + 1 : place + 1 + self.pool[place]].tolist()))

    def _by_content(self, value: ByWord) -> int:
        """Fights make these in any order, and a learner must know each by the same number every time."""
        digest = hashlib.blake2b(repr(value).encode(), digest_size=7).digest()
        number = 2 * OBJECTS + int.from_bytes(digest)
        while self._by_word.setdefault(number, value) != value:
            number += 1
        return number

    def listed(self, items: Iterable[int]) -> int:
        """The place in the pool of a list of encoded values."""
        if (key := tuple(items)) not in self._places:
            self._places[key] = self._pooled([len(key), *key])
        return self._places[key]

    def dice(self, key: Hashable, chance: Chance) -> int:
        """The place in the pool of some dice, whose outcomes are in rising order."""
        if ("dice", key) not in self._places:
            values, weights = zip(*sorted(each for each in chance.weights() if each[1]), strict=True)
            total, count = sum(weights), len(values)
            chances = np.array([max(weight / total, 1e-300) for weight in weights])
            bounds = np.minimum(np.cumsum(chances) * 2.0**k.RANDOM_BITS, 2.0**k.RANDOM_BITS).astype(np.int64)
            bounds[-1] = 1 << k.RANDOM_BITS
            slices = np.arange(k.GUIDES * count, dtype=np.int64) * (
                (1 << k.RANDOM_BITS) // (k.GUIDES * count)
            )
            guide = np.searchsorted(bounds, slices, side="right")
            place = self._pooled([count, *map(self.encoded, values), *bounds.tolist(), *guide.tolist()])
            self.chances[place + 1 : place + 1 + count] = chances
            self._places["dice", key], self.missing = place, max(self.missing, chance.missing)
        return self._places["dice", key]

    def cell(self, *key: Any) -> int:
        """Where among a machine's totals the one with this key is counted."""
        return self.cells.setdefault(key, 1 + len(self.cells))

    def ask(self, function: Callable[..., int], arguments: Sequence[int], into: int | None = None) -> int:
        """Emit a question. `function` is handed the values at `arguments`, once for each set of them."""
        asm = self.asm
        if all(each in asm.constants for each in arguments):
            with suppress(*FAULTS):  # a fault counts only if a fight comes to it
                return asm.move(into, asm.constant(function(*(asm.constants[each] for each in arguments))))
        listed = asm.reserve([len(arguments), *arguments])
        self._functions[listed] = function
        asm.emit(k.ASK, into := asm.register() if into is None else into, listed, reads=arguments)
        return into

    def count(self, key: tuple[Hashable, ...], *values: int, amount: int | None = None) -> None:
        """Emit the adding of 1, or of an amount, to the total that is named by a key and then some values."""
        asm = self.asm
        cell = self.ask(lambda *now: self.cell(*key, *now), values)
        asm.emit(k.COUNT, cell, asm.constant(1) if amount is None else amount, 0)

    def fail(self, error: Exception) -> None:
        """Emit a fault."""
        self.asm.emit(k.FAULT, len(self._faults))
        self._faults.append(error)

    def served(self, machine: k.Machine, stop: int) -> k.Machine:
        """Answer the question at which a machine has stopped, and give the machine to go on with.

        If it stopped at a fault instead, that is raised, with its line of the rules.
        """
        memory = machine.memory
        line, cause = self.asm.lines[memory[k.PC] // k.WIDTH], int(memory[k.CAUSE])
        if stop == k.FAULT:
            raise self._placed(
                self._faults[cause] if line.op == k.FAULT else _FAILURES.get(line.op, _NO_VALUE), line.at
            )
        with self._lock:
            if cause not in self._answers:
                if len(self._answers) == MOST_QUESTIONS:
                    size = f"{MOST_QUESTIONS:,} different dice and fractions in one fight"
                    raise self._placed(LimitError(f"the rules are past the limit of {size}."), line.at)
                try:
                    self._answers[cause] = self._functions[line.operands[1]](
                        *memory[list(line.reads)].tolist()
                    )
                except FAULTS as error:
                    raise self._placed(error, line.at) from None
            return self.brought_up(machine, cause)

    def brought_up(self, machine: k.Machine, *questions: int) -> k.Machine:
        """A machine with the pool as it now is, and the answers to some questions: by default, to all."""
        with self._lock:
            memo, totals = machine.memo, machine.totals
            if not questions or 4 * len(self._answers) > len(memo):
                memo = np.zeros(64 << (len(self._answers) // 4).bit_length(), np.int64)
                questions = tuple(self._answers)
            for question in questions:
                slot = (question >> 8) & (len(memo) - 2)
                while memo[slot]:
                    slot = (slot + 2) & (len(memo) - 2)
                memo[slot : slot + 2] = question, self._answers[question]
            if len(totals) <= len(self.cells):
                totals = np.concatenate([totals, np.zeros(2 * len(self.cells))])
            return machine._replace(memo=memo, pool=self.pool, totals=totals)

    def _pooled(self, values: Sequence[int]) -> int:
        """Other threads may be reading the pool, so it only ever grows."""
        place, self._used = self._used, self._used + len(values)
        if self._used > len(self.pool):
            more = np.zeros(2 * self._used - len(self.pool), np.int64)
            self.pool, self.chances = np.concatenate([self.pool, more]), np.concatenate([self.chances, more])
        self.pool[place : self._used] = values
        return place

    def _placed(self, error: Exception, at: int) -> Exception:
        return placed(error, Instruction("set", at), self.source)
