"""Code hoisting: working out parts of expressions as early as their working values allow.

In `my.left -= count(ours <= theirs)`, the count is known as soon as both lists are rolled. Worked out
there, it alone crosses the later cuts, and not the two lists. It never makes a message larger, since it
depends only on values that had to be kept for it. Nothing is moved above a choice, so that advice can speak
of the named values.
"""

from collections.abc import Collection
from dataclasses import replace
from itertools import accumulate

from tiltyard.language.program import Const, Expr, Instruction, Op, Program, Read, can_fail, reads


def hoisted(program: Program) -> Program:
    return _Hoisting(program).result()


class _Hoisting:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.parts: dict[str, tuple[Op, int, frozenset[str]]] = {}  # by key: it, where it is, and its values
        self._keys: dict[Expr, str] = {}
        self.instructions, joins = [], {each.to for each in program.instructions}
        fresh: set[str] = set()  # the values that were set since the last place where there may be a cut
        for place, each in enumerate(program.instructions):
            if place in joins or _may_be_cut(each):
                fresh.clear()
            self.instructions.append(
                replace(each, value=self._with_parts(each.value, each.at, fresh), written=each.value)
            )
            fresh.update([each.target.key] if each.target else [])

    def _with_parts(self, expr: Expr, at: int, fresh: Collection[str]) -> Expr:
        """With a key for each largest part that needs only older working values, columns and options."""
        if not isinstance(expr, Op):
            return expr
        found = reads(expr)
        values = frozenset(each.key for each in found if each.scope == "value")
        if not values:
            return expr
        is_fixed = all(each.scope in ("value", "column", "option") for each in found)
        if not is_fixed or can_fail(expr) or not values.isdisjoint((*fresh, *self.program.doubtful)):
            return Op(expr.name, tuple(self._with_parts(each, at, fresh) for each in expr.arguments))
        key = self._keys.setdefault(expr, f"#early {len(self._keys)}")
        self.parts.setdefault(key, (expr, at, values))
        return Read("value", key)

    def _due(self, place: int, needed: Collection[str]) -> list[Instruction]:
        """The parts that are to be worked out just after an instruction."""
        instruction, due = self.instructions[place], []
        target = instruction.target.key if instruction.target else ""
        for key in sorted(needed):
            expr, at, values = self.parts[key]
            if instruction.kind in ("choose", "foe.choose"):
                due.append(Instruction("early", at, expr, Read("value", key)))
            elif target in values and instruction.value != Const(None):
                due.append(Instruction("early", at, self._with_parts(expr, at, [target]), Read("value", key)))
        return due

    def result(self) -> Program:
        end = len(self.instructions)
        needed: list[frozenset[str]] = [frozenset()] * (end + 1)  # on coming to each place
        due: list[list[Instruction]] = [[]] * end
        before = None
        while needed != before:
            before = list(needed)
            for place in reversed(range(end)):
                later = frozenset[str]().union(*(needed[to] for to in self.program.following(place)))
                due[place] = self._due(place, later) if self.instructions[place].target else []
                used = (
                    read.key for each in (self.instructions[place], *due[place]) for read in reads(each.value)
                )
                done = (each.target.key for each in due[place] if each.target)
                needed[place] = later.difference(done).union(filter(self.parts.__contains__, used))
        moved = [0, *accumulate(1 + len(each) for each in due)]
        return replace(
            self.program,
            instructions=[
                each
                for own, more in zip(self.instructions, due, strict=True)
                for each in (replace(own, to=moved[own.to]), *more)
            ],
            loops=[range(moved[loop.start], moved[loop.stop]) for loop in self.program.loops],
        )


def _may_be_cut(instruction: Instruction) -> bool:
    is_about_tracks = instruction.changes or any(each.scope == "track" for each in reads(instruction.value))
    return bool(instruction.branches_out or instruction.kind in ("land", "attack") or is_about_tracks)
