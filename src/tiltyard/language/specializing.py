"""Leaving out of a program what cannot happen in one fight.

This is partial evaluation. A *fact* is a value that holds for the whole fight, such as an option that is off,
a list that is empty for every fighter, or a track with no room to change. Facts are put in for their reads,
constants are folded and carried forward, and the branches that can then never be taken are dropped. So rules
pay only for what a game uses. A working value that has a label is never taken as constant, since `given`
may force it.
"""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from tiltyard.language.checking.rules import CheckedRules
from tiltyard.language.program import (
    BLANK,
    FOE,
    IT,
    MY,
    NUMBERED,
    ONE_ON_ONE,
    RESULT,
    Const,
    Expr,
    Instruction,
    Op,
    Program,
    Read,
    can_fail,
)
from tiltyard.language.running.evaluation import COMPARISONS, OPERATIONS, getter_of

Facts = Mapping[str, Any]  # by the key of a read

GIVE_FLAGS = (*COMPARISONS, "not", "and", "or", "same word")
FOLDED = (*COMPARISONS, "not", "same word", "+", "-", "min", "max", "negative", "length")
MARKS = ("land", "attack")  # that rules have one of these matters, even if it is never reached


class FactFinder:
    """Finds the facts of a fight, among what some rules read.

    Numbers are left out, since they differ too often.
    """

    def __init__(self, checked: CheckedRules) -> None:
        columns, self._read = checked.declared.columns, checked.keys_read
        options = (
            name + BLANK * each.may_be_blank
            for name, each in columns["options"].items()
            if each.may_be_blank or each.type.kind in ("flag", "word")
        )
        self._options = [name for name in options if f"options.{name}" in self._read]
        unused: dict[str, Any] = {
            name + BLANK: True for name, x in columns["fighter"].items() if x.may_be_blank
        }
        unused |= {name: () for name, each in columns["fighter"].items() if each.type.kind == "group"}
        self._unused = {
            name: x for name, x in unused.items() if self._keys(name) and name not in checked.tracks
        }
        starts = (
            each for track in checked.tracks.values() for each in track[1:4] if isinstance(each, Program)
        )
        by_side = any(
            read.key == "facing" for each in starts for x in each.instructions for read in x.reads()
        )
        numbers = (name for name, each in checked.tracks.items() if each.type.kind == "number")
        self._tracks = [] if by_side else list(filter(self._keys, numbers))
        self.may_find_any = bool(self._options or self._unused)

    def of(self, options: Any, fighters: Sequence[Any], is_one_on_one: bool) -> Facts:
        """With no fighters, only what holds for any."""
        facts = {f"options.{name}": getter_of(name)(options) for name in self._options}
        for name, unused in self._unused.items() if fighters else ():
            if all(getter_of(name)(each) == unused for each in fighters):
                facts |= dict.fromkeys(self._keys(name), unused)
        for name in self._tracks if fighters else ():
            if not any(getter_of(f"{name} {end}")(each) for each in fighters for end in ("most", "least")):
                facts |= dict.fromkeys(self._keys(name), 0)
        return facts | {ONE_ON_ONE: is_one_on_one} if ONE_ON_ONE in self._read else facts

    def _keys(self, name: str) -> frozenset[str]:
        return self._read & {f"{side}.{name}" for side in (MY, FOE, IT)}


def specialized(program: Program, facts: Facts) -> Program:
    lines = _reached(program, facts)
    loops = [loop for loop in program.loops if loop.start in lines]
    # The register machine knows a loop by the lines at its two ends.
    frames = {place for loop in loops for place in (loop.start - 1, loop.start, loop.stop - 2, loop.stop - 1)}
    for place, line in enumerate(program.instructions):
        if line.kind in MARKS or place in frames:
            lines.setdefault(place, line)
    kept = _needed(dict(sorted(lines.items())), frames, program)
    moved = [0, *accumulate(place in kept for place in range(len(program.instructions)))]
    return replace(
        program,
        instructions=[replace(line, to=moved[line.to]) for line in kept.values()],
        loops=[range(moved[loop.start], moved[loop.stop]) for loop in loops],
        lines=[(at, previous, moved[place]) for at, previous, place in program.lines if place in lines],
    )


def _reached(program: Program, facts: Facts) -> dict[int, Instruction]:
    """By place: each instruction that can be reached, folded. A test whose result is known is a jump."""
    arriving: dict[int, dict[str, Any]] = {0: {}}  # by place: the working values that are known there
    fixed = dict(facts)
    loops, found = {loop.start: loop for loop in program.loops}, {}
    for place, line in enumerate(program.instructions):
        if (known := arriving.pop(place, None)) is None:
            continue
        for later in loops.get(place, ()):
            known.pop(getattr(program.instructions[later].target, "key", ""), None)
        line = replace(line, value=folded(line.value, ChainMap(known, fixed)))
        if line.kind == "test" and isinstance(line.value, Const):
            line = Instruction("jump", line.at, to=place + 1 if line.value.value else line.to)
        if line.target:
            known.pop(key := line.target.key, None)
            is_plain = line.kind == "set" and line.target.scope == "value" and key not in program.labels
            if is_plain and isinstance(line.value, Const) and line.value.value is not None:
                known[key] = line.value.value
        found[place] = line
        for to in (line.to,) if line.kind == "jump" else program.following(place):
            if to > place:
                arriving[to] = _agreed(arriving.get(to, known), known)
    return found


def _agreed(one: Facts, other: Facts) -> dict[str, Any]:
    return {
        key: x for key, x in one.items() if key in other and (type(x), x) == (type(other[key]), other[key])
    }


def _needed(lines: dict[int, Instruction], frames: set[int], program: Program) -> dict[int, Instruction]:
    """Without the values that nothing reads or tells, and the jumps to the next line."""
    read = {
        RESULT,
        NUMBERED,
        *program.labels,
        *(each.key for line in lines.values() for each in line.reads()),
    }
    kept: dict[int, Instruction] = {}
    following = len(program.instructions)
    for place, line in reversed(lines.items()):
        target = line.target if line.kind == "set" and not can_fail(line.value) else None
        is_unread = target and target.scope == "value" and target.key not in read
        if place in frames or not (is_unread or (line.kind == "jump" and place < line.to <= following)):
            kept[following := place] = line
    kept = dict(reversed(kept.items()))
    return kept if len(kept) == len(lines) else _needed(kept, frames, program)


def folded(expr: Expr, known: Facts) -> Expr:
    """An expression with the known values put in, and worked out as far as they allow."""
    if not isinstance(expr, Op):
        return Const(known[expr.key]) if isinstance(expr, Read) and expr.key in known else expr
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
        case name, _ if name in FOLDED and all(isinstance(each, Const) for each in parts):
            return Const(OPERATIONS[name](*(each.value for each in parts if isinstance(each, Const))))
    return Op(expr.name, parts)
