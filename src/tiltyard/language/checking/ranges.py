"""Following each value's range, to find lines that never run and values that may be unset.

This is abstract interpretation over intervals. It errs toward "it can happen".
"""

import math
from contextlib import suppress
from typing import NamedTuple

from tiltyard import dice
from tiltyard.errors import TiltyardError
from tiltyard.language.program import Const, Expr, Instruction, Op, Program, Read, word_key


class Range(NamedTuple):
    low: float = -math.inf
    high: float = math.inf
    words: frozenset[str] | None = None  # the keys of those that a word can be, if known
    may_be_unset: bool = False


Known = dict[str, Range]  # by key. A working value that is absent is certainly unset
ANY, EITHER = Range(), Range(0, 1)
OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class Survey:
    """`declared` has the ranges that hold for columns, options and tracks whatever is done."""

    def __init__(self, program: Program, declared: Known) -> None:
        self.declared, self.reached = declared, set[int]()
        self.unset: list[Read] = []  # each use of a value that cannot have been set
        self.doubtful: list[Read] = []  # or that might not have been
        # A track that is set through one name for a fighter may be read through another.
        self._has_aliases = any(
            each.owner or (each.target and each.target.scope == "fighter") for each in program.instructions
        )
        arriving: dict[int, Known] = {0: {}}
        loops = {loop.start: loop for loop in program.loops}
        for place, instruction in enumerate(program.instructions):
            known = arriving.pop(place, None)
            if known is None:
                continue
            self.reached.add(place)
            for later in loops.get(place, ()):
                self._widen(known, program.instructions[later].target)
            for to, after in zip(program.following(place), self._after(instruction, known), strict=True):
                if after is not None and to > place:
                    arriving[to] = self._merged(arriving[to], after) if to in arriving else after

    def _widen(self, known: Known, target: Read | None) -> None:
        """What a loop sets may be anything when it comes round again."""
        if target and target.scope == "value":
            known[target.key] = Range(may_be_unset=target.key not in known or known[target.key].may_be_unset)
        elif target:
            for key in [each for each in known if "." in each] if self._has_aliases else [target.key]:
                known.pop(key, None)

    def _after(self, instruction: Instruction, known: Known) -> list[Known | None]:
        for read in instruction.reads():
            if read.scope == "value" and known.get(read.key, Range(may_be_unset=True)).may_be_unset:
                (self.doubtful if read.key in known else self.unset).append(read)
        if instruction.kind == "test":
            return [self._assuming(instruction.value, holds, dict(known)) for holds in (True, False)]
        if self._has_aliases and instruction.target and instruction.target.scope != "value":
            known = {key: each for key, each in known.items() if "." not in key}
        if target := instruction.target:
            found = self._outcomes(instruction, known)._replace(may_be_unset=False)
            known.pop(target.key, None)
            if target.scope == "value" and instruction.value != Const(None):
                known[target.key] = found
        return [known]

    def _outcomes(self, instruction: Instruction, known: Known) -> Range:
        match instruction.kind, instruction.value:
            case "roll", Op("list", (Op("text", (Const(text),)),)):
                with suppress(TiltyardError):
                    if simple := dice.parse(text).simple:
                        return Range(simple[0] + simple[2], simple[0] * simple[1] + simple[2])
            case "choose" | "foe.choose", Op("list", options):
                return _union(*(self._range(each, known) for each in options))
            case "set", value:
                return self._range(value, known)
        return ANY

    def _range(self, expr: Expr, known: Known) -> Range:
        match expr:
            case Const(str(word)):
                return Range(words=frozenset([word_key(word)]))
            case Const(int(number)):
                return Range(number, number)
            case Read(key=key):
                return known.get(key) or self.declared.get(key, ANY)
            case Op("+" | "-" | "min" | "max" | "if" as name, arguments):
                return _combined(name, [self._range(each, known) for each in arguments])
            case Op(name) if name in (*OPPOSITES, "and", "or", "not", "same word"):
                return EITHER
            case Op("length" | "abs"):
                return Range(0)
        return ANY

    def _assuming(self, test: Expr, holds: bool, known: Known | None) -> Known | None:
        """What is known if a test comes out one way; None if it cannot. It may change `known`."""
        if known is None:
            return None
        match test:
            case Op("not", (inner,)):
                return self._assuming(inner, not holds, known)
            case Op("and" | "or" as name, (left, right)) if holds == (name == "and"):
                return self._assuming(right, holds, self._assuming(left, holds, known))
            case Op("and" | "or", arguments):
                return (
                    known
                    if any(self._assuming(each, holds, dict(known)) is not None for each in arguments)
                    else None
                )
            case Op(name, (left, right)) if name in (*OPPOSITES, "same word"):
                sign = name if holds else OPPOSITES.get(name, "other word")
                known = self._narrowed(left, sign, right, known)
                return (
                    known if known is None else self._narrowed(right, MIRRORED.get(sign, sign), left, known)
                )
        return self._narrowed(test, "!=" if holds else "=", Const(0), known)

    def _narrowed(self, expr: Expr, sign: str, other: Expr, known: Known) -> Known | None:
        own, bound = self._range(expr, known), self._range(other, known)
        low, high, words = own[:3]
        if sign in ("<", "<=", "="):
            high = min(high, bound.high - (sign == "<"))
        if sign in (">", ">=", "="):
            low = max(low, bound.low + (sign == ">"))
        if sign == "!=" and bound.low == bound.high:
            low, high = low + (low == bound.low), high - (high == bound.low)
        if sign == "same word" and bound.words is not None:
            words = bound.words if words is None else words & bound.words
        if sign == "other word" and words and bound.words and len(bound.words) == 1:
            words -= bound.words
        # What the fight supplies has a key without a dot, and would be merged as a working value is.
        if isinstance(expr, Read) and ("." in expr.key or (expr.scope == "value" and expr.key in known)):
            known[expr.key] = Range(low, high, words, own.may_be_unset)
        return None if low > high or words == frozenset() else known

    def _merged(self, one: Known, other: Known) -> Known:
        merged = {
            key: each._replace(may_be_unset=True)
            for key, each in (one | other).items()
            if "." not in key and (key not in one or key not in other)
        }
        both = one.keys() & other.keys()
        return merged | {
            key: one[key] if one[key] is other[key] else _union(one[key], other[key]) for key in both
        }


def _union(*ranges: Range) -> Range:
    lows, highs, words, unset = zip(*ranges, strict=True)
    return Range(min(lows), max(highs), None if None in words else frozenset().union(*words), any(unset))


def _combined(name: str, ranges: list[Range]) -> Range:
    one, other = ranges[-2:]
    if name == "if":
        return _union(one, other)
    if name in ("min", "max"):
        pick = min if name == "min" else max
        return Range(pick(each.low for each in ranges), pick(each.high for each in ranges))
    low, high = (other.low, other.high) if name == "+" else (-other.high, -other.low)
    return Range(one.low + low, one.high + high)
