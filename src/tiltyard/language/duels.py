"""Rewriting the blocks of rules for parties, so that they see only the two fighters of a duel.

With one fighter a side, `allies` is empty, `party` holds at most `my`, and `foes` at most `foe`. A points-to
analysis finds which of the two each working value can hold. If that is never both, whatever is read or set
through it becomes a plain read or change of `my` or `foe`, and a loop over fighters runs at most once. The
rules can then be cut into phases, which the factored solver takes far faster than whole positions.
"""

from dataclasses import replace

from tiltyard.language.checking.rules import CheckedRules
from tiltyard.language.program import (
    FOE,
    MY,
    STANDING,
    Const,
    Expr,
    Instruction,
    Op,
    Program,
    Read,
)

SEVERAL = "several"  # among the sides of a list that may hold a fighter more than once
SIDES_OF = {"foes": {FOE}, "targets": {FOE}, "party": {MY}, "allies": {MY}}


class _AmbiguousError(Exception):
    """The rules do something with fighters that only the register machine can."""


def for_two(checked: CheckedRules) -> dict[str, Program] | None:
    """The blocks of some rules as a duel runs them, or None if they cannot be rewritten."""
    try:
        return {name: _Duel(checked, program).rewritten() for name, program in checked.blocks.items()}
    except _AmbiguousError:
        return None


class _Duel:
    def __init__(self, checked: CheckedRules, program: Program) -> None:
        self.checked, self.program = checked, program
        self.held: dict[str, frozenset[str]] = {}  # by a working value's key: the sides of its fighters
        before = None
        while self.held != before:
            before = dict(self.held)
            for line in program.instructions:
                if line.target and line.target.scope == "value" and (sides := self._sides(line.value)):
                    self.held[line.target.key] = sides.union(self.held.get(line.target.key, ()))
        if self.held.keys() & program.labels.keys():  # a narrator tells such a fighter by its name
            raise _AmbiguousError

    def rewritten(self) -> Program:
        lines = [self._line(place, line) for place, line in enumerate(self.program.instructions)]
        once = [loop for loop in self.program.loops if self._is_over_one_fighter(loop)]
        for last in (loop[-1] for loop in once):
            lines[last] = Instruction("jump", lines[last].at, to=last + 1)
        return replace(
            self.program,
            instructions=lines,
            loops=[loop for loop in self.program.loops if loop not in once],
            labels={key: label for key, label in self.program.labels.items() if key != FOE},
        )

    def _sides(self, expr: Expr) -> frozenset[str]:
        """Those of the fighter, or of the list of fighters, that an expression gives."""
        match expr:
            case Read("fighter", side):
                return frozenset([side])
            case Read("value", key):
                return self.held.get(key, frozenset())
            case Op("item", (group, _)):
                return self._sides(group) - {SEVERAL}
            case Op("first" | "sorted", (group, _)):
                return self._sides(group)
            case Op("if" | "append" | "list" | "joined" as name, parts):
                found = [sides for each in parts[name == "if" :] if (sides := self._sides(each))]
                return frozenset().union(*found, [SEVERAL] * (name in ("list", "joined") and len(found) > 1))
        return frozenset(SIDES_OF.get(expr.name, ()) if isinstance(expr, Op) else ())

    def _side(self, fighter: Expr) -> str:
        if len(sides := self._sides(fighter)) > 1:
            raise _AmbiguousError
        return next(iter(sides), MY)  # with none, it is in a loop that never runs

    def _is_over_one_fighter(self, loop: range) -> bool:
        match self.program.instructions[loop.start].value:
            case Op("item", (group, _)):
                return len(self._sides(group)) == 1
        return False

    def _line(self, place: int, line: Instruction) -> Instruction:
        target = line.target
        if line.branches_out and self._sides(line.value):
            raise _AmbiguousError
        if target and target.scope == "fighter":
            if self._side(line.value) != target.key:
                raise _AmbiguousError
            return Instruction("jump", line.at, to=place + 1)
        if target and line.owner:
            target = _as_of(target, self._side(line.owner))
        by = self._side(Read("value", line.by)) if line.by in self.held else line.by
        return replace(line, value=self._plain(line.value), target=target, owner=None, by=by)

    def _plain(self, expr: Expr) -> Expr:
        """An expression in which a fighter is the word "my" or "foe"."""
        match expr:
            case Read("fighter", side):
                return Const(side)
            case Read("track", key) if expr.name == STANDING:
                return self._unless(key.partition(".")[0], self._outs + self.checked.downs)
            case Op("of", (fighter, Read() as read)):
                return self._plain(_as_of(read, self._side(fighter)))
            case Op("item", (group, _)) if len(self._sides(group)) == 1:
                return Const(self._side(group))
            case Op("allies"):
                return Const(())
            case Op("party"):
                return _alone(MY, self._unless(MY, self._outs))
            case Op("foes"):
                return _alone(FOE, self._plain(Read("track", f"{FOE}.{STANDING}")))
            case Op("targets", (many,)):
                return Op("first", (self._plain(Op("foes", ())), self._plain(many)))
            case Op(name, parts):
                return Op(name, tuple(map(self._plain, parts)))
        return expr

    @property
    def _outs(self) -> list[Program]:
        return [program for program, _ in self.checked.outs]

    def _unless(self, side: str, tests: list[Program]) -> Expr:
        """That none of some tests holds of a fighter. Rules without any go by health."""
        if not (self.checked.outs or self.checked.downs):
            return Op(">", (_formula(self.checked.formulas["health"], side), Const(0)))
        holds: Expr = Const(False)
        for test in tests:
            holds = Op("or", (holds, _formula(test, side)))
        return Op("not", (holds,))


def _alone(side: str, is_there: Expr) -> Expr:
    return Op("if", (is_there, Const((side,)), Const(())))


def _as_of(read: Read, side: str) -> Read:
    return replace(read, key=f"{side}.{read.name}")


def _formula(program: Program, side: str) -> Expr:
    """A formula about `my`, as an expression about a side."""
    if len(program.instructions) > 1:
        raise _AmbiguousError

    def turned(expr: Expr) -> Expr:
        if isinstance(expr, Op):
            return Op(expr.name, tuple(map(turned, expr.arguments)))
        return _as_of(expr, side) if isinstance(expr, Read) and expr.side == MY else expr

    return turned(program.instructions[0].value)
