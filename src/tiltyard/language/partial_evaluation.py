"""Simplifying a program, given some values that it will read.

This is online partial evaluation. A *fact* is a value that is known ahead of the fight. Facts are put in for
their reads, constants are folded and carried forward, branches that can then never be taken are dropped, and
so are values that nothing reads. A working value that has a label is never taken as constant, since `given`
may force it.

A turn can also be copied for each kind of fighter, with that kind's own facts. In those copies a loop over a
known list is unrolled, so that going through a fighter's list of actions costs nothing in the fight.
"""

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import accumulate
from typing import Any

from tiltyard.errors import TiltyardError
from tiltyard.language.program import (
    CHANCES,
    MY,
    NUMBERED,
    RESULT,
    Const,
    Expr,
    Instruction,
    Op,
    Program,
    Read,
    can_fail,
)
from tiltyard.language.running.evaluation import COMPARISONS, OPERATIONS

Facts = Mapping[str, Any]  # by the key of a read

GIVE_FLAGS = (*COMPARISONS, "not", "and", "or", "same word")
TEXTS = ("text", "spelled", "listed")  # never folded, since the register machine takes any text for a word
MARKS = ("land", "attack")  # that rules have one of these matters, even if it is never reached
MOST_UNROLLED = 40_000  # instructions in all the copies, past which none is made


class _TooLongError(Exception):
    """The copies have passed MOST_UNROLLED."""


def specialized(program: Program, facts: Facts, kinds: Sequence[Facts] = ()) -> Program:
    """A program that does the same wherever the facts hold.

    `kinds` has further facts about `my`, under the same keys for each kind of fighter that may run it.
    """
    if kinds and _can_copy(program):
        with suppress(_TooLongError):
            return _copied(program, facts, kinds)
    writer = _Writer(program, is_copy=False)
    writer.write(facts)
    return writer.finished()


def _copied(program: Program, facts: Facts, kinds: Sequence[Facts]) -> Program:
    writer = _Writer(program, is_copy=True)
    differing = [key for key in kinds[0] if any(each[key] != kinds[0][key] for each in kinds)]
    for kind in kinds[:-1]:
        is_this = (Op("=", (Read("column", key), Const(kind[key]))) for key in differing)
        test = writer.emit(Instruction("test", 0, reduce(lambda x, y: Op("and", (x, y)), is_this)))
        writer.write({**facts, **kind})
        test.to = len(writer.lines)
    writer.write({**facts, **kinds[-1]})
    return writer.finished()


def _can_copy(program: Program) -> bool:
    """Not if a reaction changes `my`.

    Nor if a loop sets a labeled value outside any define. Reports need a new key for each copy of that, while
    standing orders need its own.
    """
    looped = (program.instructions[place].target for loop in program.loops for place in loop)
    return not any(line.target == Read("fighter", MY) for line in program.instructions) and not any(
        each and each.scope == "value" and "#" not in each.key and each.key in program.labels
        for each in looped
    )


class _Writer:
    """Goes through a program in order, and writes what is left of each instruction that can be reached."""

    def __init__(self, program: Program, is_copy: bool) -> None:
        self.program, self.lines = program, list[Instruction]()
        self.result = replace(program, loops=[], lines=[], doubtful=set(program.doubtful))
        self.result.types, self.result.labels = dict(program.types), dict(program.labels)
        self._to_the_end: list[Instruction] = []
        self._loops = {loop.start: loop for loop in program.loops}
        self._setting, self._is_copy = program.places_that_set(), is_copy

    def emit(self, line: Instruction) -> Instruction:
        self.lines.append(line)
        if self._is_copy and len(self.lines) > MOST_UNROLLED:  # a loop cannot be left half unrolled
            raise _TooLongError
        return line

    def write(self, facts: Facts) -> None:
        """One copy of the program."""
        originals, place = self.program.instructions, 0
        self._fixed = dict(facts)
        self._arriving: dict[int, dict[str, Any]] = {0: {}}  # by place: the working values known there
        self._jumps: dict[int, list[Instruction]] = {}  # by the place that they wait for
        self._begun: dict[int, int] = {}  # by the start of a loop that is kept: where it begins anew
        self._rename(range(len(originals) * self._is_copy))
        while place < len(originals):
            for jump in self._jumps.pop(place, ()):
                jump.to = len(self.lines)
            if (known := self._arriving.pop(place, None)) is not None:
                place = self._step(place, known)
                continue
            if originals[place].kind in MARKS:
                self.emit(replace(originals[place]))
            place += 1
        self._to_the_end += [*self._jumps.get(place, ()), self.emit(Instruction("jump", 0))]

    def finished(self) -> Program:
        for jump in self._to_the_end:
            jump.to = len(self.lines)
        return _without_dead_lines(replace(self.result, instructions=self.lines))

    def _step(self, place: int, known: dict[str, Any]) -> int:
        """Write one instruction, and give the place of the next to consider."""
        if loop := self._loops.get(place):
            self._enter(loop, known)
        line = self._folded(self.program.instructions[place], known)
        if line.kind == "test" and isinstance(line.value, Const):
            line = Instruction("jump", line.at, to=place + 1 if line.value.value else line.to)
        if line.changes and line.target and line.value == Const(self._fixed.get(line.target.key, line)):
            line = Instruction("jump", line.at, to=place + 1)
        self._learn(line, known)
        to, is_jump = line.to, line.kind in ("test", "jump")
        if is_jump and to <= place and to not in self._begun:  # the loop is being unrolled
            self._arriving[to] = known
            return to
        self.emit(line)
        if is_jump and to <= place:
            line.to = self._begun.pop(to)
            self.result.loops.append(range(line.to, len(self.lines)))
        elif is_jump:
            self._jumps.setdefault(to, []).append(line)
        for later in [to] * (is_jump and to > place) + [place + 1] * (line.kind != "jump"):
            self._arriving[later] = _agreed(self._arriving.get(later, known), known)
        return place + 1

    def _enter(self, loop: range, known: dict[str, Any]) -> None:
        """Begin another copy of a loop's body; or its only one, in which what it sets is not known."""
        lines = self.program.instructions
        self._begun.pop(loop.start, None)
        match lines[loop.start].value, self._is_copy:
            case Op("item", (members, Read(key=index))), True if index in known:
                listed = folded(members, ChainMap(known, self._fixed))
                if isinstance(listed, Const) and not (listed.value[1:] and type(listed.value[0]) is int):
                    self._rename(loop)
                    return
        self._begun[loop.start] = len(self.lines)
        for place in loop:
            known.pop(getattr(lines[place].target, "key", ""), None)

    def _rename(self, places: range) -> None:
        """Give a new key to each define's labeled value that is set only here, so that reports count it."""
        program = self.program
        for key in program.labels:
            own = self._setting.get(key, ())
            if "#" in key and own and own[0] in places and own[-1] in places:
                self._fixed[key] = Read("value", new := f"{key}#{len(self.lines)}")
                self.result.labels[new], self.result.types[new] = program.labels[key], program.types[key]
                self.result.doubtful.update([new] * (key in program.doubtful))

    def _folded(self, line: Instruction, known: Facts) -> Instruction:
        values = ChainMap(known, self._fixed)  # type: ignore[arg-type]
        if line.kind in CHANCES and isinstance(line.value, Op):  # its arguments stay apart
            value: Expr = Op("list", tuple(folded(each, values) for each in line.value.arguments))
        else:
            value = folded(line.value, values)
        renamed = self._fixed.get(line.target.key) if line.target else None
        return replace(
            line,
            value=value,
            target=renamed if isinstance(renamed, Read) else line.target,
            against=line.against and folded(line.against, values),
        )

    def _learn(self, line: Instruction, known: dict[str, Any]) -> None:
        if line.target:
            known.pop(key := line.target.key, None)
            is_plain = line.kind == "set" and line.target.scope == "value" and key not in self.result.labels
            if is_plain and isinstance(line.value, Const) and line.value.value is not None:
                known[key] = line.value.value


def _agreed(one: Facts, other: Facts) -> dict[str, Any]:
    if one is other:
        return dict(one)
    return {
        key: x for key, x in one.items() if key in other and (type(x), x) == (type(other[key]), other[key])
    }


def _without_dead_lines(program: Program) -> Program:
    """Without the values that nothing reads or tells, and the jumps to the next line."""
    lines, needed, frames = program.instructions, _needed(program), _frames(program.loops)
    kept, following = [False] * len(lines), len(lines)
    for place in reversed(range(len(lines))):
        line = lines[place]
        is_idle = line.kind == "jump" and place < line.to <= following
        if place in frames or (needed[place] and not is_idle):
            kept[following := place] = True
    moved = [0, *accumulate(kept)]
    return replace(
        program,
        instructions=[
            replace(line, to=moved[line.to]) for line, keeps in zip(lines, kept, strict=True) if keeps
        ],
        loops=[range(moved[loop.start], moved[loop.stop]) for loop in program.loops],
    )


def _frames(loops: Iterable[range]) -> set[int]:
    """The register machine knows a loop by the lines at its two ends."""
    return {place for loop in loops for place in (loop.start - 1, loop.start, loop.stop - 2, loop.stop - 1)}


def _needed(program: Program) -> list[bool]:
    """By place: whether a line does more than set a value that is never read. This is liveness analysis."""
    lines, bits, frames = program.instructions, dict[str, int](), _frames(program.loops)

    def bit(key: str) -> int:
        return bits.setdefault(key, 1 << len(bits))

    told = {RESULT, NUMBERED, *program.labels}
    reads = [sum({bit(each.key) for each in line.reads() if each.scope == "value"}) for line in lines]
    sets = [bit(line.target.key) if line.target and line.target.scope == "value" else 0 for line in lines]
    may_go = [
        bool(line.kind == "set" and line.target and sets[place] and line.target.key not in told)
        and place not in frames
        and not can_fail(line.value)
        for place, line in enumerate(lines)
    ]
    live, needed, before = [0] * (len(lines) + 1), [True] * len(lines), None
    while live != before:
        before = list(live)
        for place in reversed(range(len(lines))):
            later = live[(following := program.following(place))[0]] | live[following[-1]]
            needed[place] = not may_go[place] or bool(later & sets[place])
            is_counter = lines[place].kind == "loop"  # it adds to its own target
            live[place] = later & ~(sets[place] * (not is_counter)) | reads[place] * needed[place]
    return needed


def folded(expr: Expr, known: Facts) -> Expr:
    """An expression with the known values put in, and worked out as far as they allow."""
    if not isinstance(expr, Op):
        if isinstance(expr, Const) or expr.key not in known:
            return expr
        return value if isinstance(value := known[expr.key], Read) else Const(value)
    parts = tuple(folded(each, known) for each in expr.arguments)
    match expr.name, parts:
        case "if", (Const(test), then, otherwise):
            return then if test else otherwise
        case ("of", (_, Const() as same)) | ("against", (Const() as same, _)):
            return same
        case "and" | "or" as name, (Const(value), other) | (other, Const(value)):
            if bool(value) != (name == "or"):
                is_flag = isinstance(other, Op) and other.name in GIVE_FLAGS
                return other if is_flag else folded(Op("not", (Op("not", (other,)),)), {})
            if isinstance(parts[0], Const) or not can_fail(other):
                return Const(bool(value))
        case name, _ if name in OPERATIONS and name not in TEXTS and all(isinstance(x, Const) for x in parts):
            with suppress(TiltyardError, ArithmeticError, LookupError):  # a fault counts only in a fight
                return Const(OPERATIONS[name](*(each.value for each in parts if isinstance(each, Const))))
    return Op(expr.name, parts)
