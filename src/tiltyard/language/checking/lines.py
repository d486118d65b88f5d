"""Checking the lines of a block or a formula, and flattening them into a program."""

import re

from tiltyard import names
from tiltyard.language.checking.expressions import Expressions
from tiltyard.language.checking.scopes import Scope, Typed, assigned
from tiltyard.language.limits import MOST_REPEATS
from tiltyard.language.program import (
    FLAG,
    FOE,
    KINDS,
    NUMBER,
    RESULT,
    Const,
    Expr,
    Instruction,
    Op,
    Program,
    Read,
)
from tiltyard.language.reading import syntax

LANDED = "landed"  # the working value that says when a blow has landed, if the rules have one


class Compiler(Expressions):
    """Makes one program."""

    _stops: list[Instruction]
    _rounds: Expr = Const(1)  # how many times the line in hand is repeated
    _previous = -1  # the place of the line that leads to the one in hand
    _giver: syntax.Define | None = None  # the define being written out that gives a value, if any

    def block(self, lines: syntax.Lines) -> Program:
        self.scope, self._stops = Scope(lines), []
        self._lines(lines)
        for stop in self._stops:
            stop.to = self.here
        return self.program

    def formula(self, node: syntax.Expression, name: str) -> Program:
        """Its value is left under RESULT."""
        self.purpose, result = name, Read("value", RESULT)
        found = self._alike(node, self.value(node, result))
        self.store(node.at, result, found)
        self.program.types[RESULT] = found.type
        return self.program

    def _lines(self, lines: syntax.Lines) -> None:
        for line in lines:
            self.enter(line.at)
            self._note_line(line.at)
            self.purpose = ""
            self._line(line)
            self._previous, self.depth = line.at, self.depth - 1

    def _note_line(self, at: int) -> None:
        self.program.lines.append((at, self._previous, self.here))
        self._previous = at

    def _line(self, line: syntax.Line) -> None:
        match line:
            case syntax.Assignment():
                self._assignment(line)
            case syntax.If():
                self._if(line)
            case syntax.Repeat():
                self._repeat(line)
            case syntax.Return():
                self._return(line)
            case syntax.Say():
                self.emit(Instruction("say", line.at, label=line.text))
            case syntax.Stop() if self.part.is_block:
                self._stops.append(self.emit(Instruction("jump", line.at)))
            case syntax.Stop():
                raise self.source.fault(line.at, f'{self.part.title} uses this define, so it cannot "stop".')
            case syntax.Call() if line.name in self.known.declared.defines:
                self.use(line, wants_value=False)
            case syntax.Call():
                self.value(line)
                raise self.source.fault(
                    line.at, f'this value is not kept. Name it, as in "result = {line.name}(...)".'
                )

    def _assignment(self, line: syntax.Assignment) -> None:
        name, value = line.target, line.value
        self.purpose = name.rpartition(".")[2]
        if re.match(r"[\w.]+ *=[+-] ", self.source.text[line.at : line.at + 200]):
            self.findings.warnings[line.at] = (
                'this replaces the value. To change it by so much, write "+=" or "-=".'
            )
        if line.sign != "=":
            value = syntax.Operation(line.at, line.sign[0], (syntax.Name(line.at, name), value))
        is_declared = "." in name or name in self.known.shared or name in self.known.options
        if is_declared and name not in self.scope.values:
            self._set_track(line, value)
        else:
            self._set_value(line.at, name, value)

    def _set_value(self, at: int, name: str, value: syntax.Expression) -> None:
        target = Read("value", name + self.scope.suffix)
        self.program.labels[target.key] = name
        found = self.value(value, target)
        before = self.scope.values.get(name, found).type
        if found.type.kind == "dice" or (before.kind != found.type.kind and found.type.is_single):
            found = Typed(self.as_number(value, found), NUMBER)
        self.store(at, target, found)
        self.scope.values[name] = Typed(target, self.joined(value, before, found.type))
        self.program.types[target.key] = self.scope.values[name].type
        if name == LANDED and found.type == FLAG and FOE in self.part.sides:
            self.emit(Instruction("test", at, target, to=self.here + 2))
            self.emit(Instruction("land", at))

    def _set_track(self, line: syntax.Assignment, value: syntax.Expression) -> None:
        target, type_ = self.named(line.target, line.at)
        if not isinstance(target, Read) or target.scope not in ("track", "shared"):
            kind, heading = ("a column", "tracks") if "." in line.target else ("an option", "shared")
            fix = f'Declare a track for it under "{heading}:", and change that.'
            raise self.source.fault(
                line.at, f'"{line.target}" is {kind}, which never changes in a fight. {fix}'
            )
        if self._giver:
            raise self.source.fault(
                line.at, f'"{self._giver.name}" gives a value, so it cannot change a track.'
            )
        found = self._alike(value, self.value(value))
        if type_.kind == "number":
            scope = "column" if target.scope == "track" else "option"
            owner = target.key.replace("shared.", "options.", 1) if scope == "option" else target.key
            bounds = (Read(scope, f"{owner} {end}") for end in ("least", "most"))  # type: ignore[arg-type]
            expr: Expr = Op("within", (self.as_number(value, found), *bounds))
        elif found.type.kind != type_.kind:
            fix = " To count with it, start it at a number." * (found.type == NUMBER)
            cause = f'"{line.target}" holds {KINDS[type_.kind]}, so it cannot take {KINDS[found.type.kind]}.'
            raise self.source.fault(line.at, cause + fix)
        elif type_.kind == "flag":
            expr = Op("not", (Op("not", (found.expr,)),))
        else:
            expr = self._listed_word(line.at, found, type_.words)
        self.emit(Instruction("set", line.at, expr, target))

    def _listed_word(self, at: int, found: Typed, words: tuple[str, ...] | None) -> Expr:
        if not words:
            return found.expr
        if isinstance(found.expr, Const) and not names.match(found.expr.value, words):
            raise self.source.fault(at, names.unknown(found.expr.value, words, "such word as"))
        return Op("one of", (found.expr, Const(words)))

    def _if(self, line: syntax.If) -> None:
        ends = []
        for branch in line.branches:
            self.purpose, skip = "", None
            if branch.test:
                test = self.test(branch.test)
                skip = self.emit(Instruction("test", branch.at, test, label=self._test_as_written(branch.at)))
            # The `if` line itself is always reached, so its branch goes by the next character.
            self._previous = line.at
            self._note_line(branch.at + 1)
            self._lines(branch.body)
            if branch is not line.branches[-1]:
                ends.append(self.emit(Instruction("jump", branch.at)))
            if skip:
                skip.to = self.here
        for end in ends:
            end.to = self.here

    def _test_as_written(self, at: int) -> str:
        text = re.sub(r'("[^"\n]*")|#[^\n]*', r"\1", self.source.text[at : at + 1000])
        found = re.match(r'(?:else\s+if|elif|if)((?:"[^"\n]*"|[^:"])*)', text)
        return " ".join(found[1].split()) if found else ""

    def _repeat(self, line: syntax.Repeat) -> None:
        at, left, outer = line.at, self.temporary(), self._rounds
        times = self.whole(line.times)
        if isinstance(times, Const) and isinstance(outer, Const):
            self._rounds = Const(max(times.value, 0) * outer.value)
            if self._rounds.value > MOST_REPEATS:
                raise self.source.fault(
                    at, f"this is past the limit of {MOST_REPEATS:,} repeats, counting any around it."
                )
            self.emit(Instruction("set", at, times, left))
        else:
            self.emit(Instruction("set", at, times, left))
            self._rounds = self.temporary()
            self.emit(Instruction("set", at, Op("repeats", (left, outer)), self._rounds))
        is_due = Op(">", (left, Const(0)))
        skip, start = self.emit(Instruction("test", at, is_due)), self.here
        self._lines(line.body)
        self.emit(Instruction("set", at, Op("-", (left, Const(1))), left))
        self.emit(Instruction("test", at, Op("not", (is_due,)), to=start))
        skip.to, self._rounds = self.here, outer
        self.program.loops.append(range(start, self.here))

    def _return(self, line: syntax.Return) -> None:
        define, result = self.scope.define, self.scope.result
        if not define:
            raise self.source.fault(line.at, '"return" belongs in a define. To end a turn, write "stop".')
        if result and not line.value:
            raise self.source.fault(
                line.at, f'"{define.name}" gives a value, so this "return" needs one too.'
            )
        if result and line.value:
            self.purpose = define.name
            found = self.value(line.value, result)
            before = self.program.types.get(result.key, found.type)
            found = found if before.kind == found.type.kind else self._alike(line.value, found)
            self.store(line.at, result, found)
            self.program.types[result.key] = self.joined(line.value, before, found.type)
        self.scope.returns.append(self.here)
        self.emit(Instruction("jump", line.at))

    def use(self, call: syntax.Call, wants_value: bool) -> Typed:
        define = self.known.declared.defines[call.name]
        self._check_use(call, define, wants_value)
        self.findings.used.add(define.name)
        outer = self.scope, self._giver, self.purpose, self.is_exact, self._previous
        self.is_exact = False
        inner = Scope(
            define.body, define, self.temporary().key, result=self.temporary() if wants_value else None
        )
        self._pass_in(call, define, inner)
        self.scope, self._giver = inner, define if wants_value else self._giver
        self._lines(define.body)
        for place in inner.returns:
            self.program.instructions[place].to = self.here
        self.scope, self._giver, self.purpose, self.is_exact, self._previous = outer
        return (
            Typed(inner.result, self.program.types[inner.result.key])
            if inner.result
            else Typed(Const(0), NUMBER)
        )

    def _check_use(self, call: syntax.Call, define: syntax.Define, wants_value: bool) -> None:
        name, wanted = define.name, len(define.parameters)
        if len(call.arguments) != wanted:
            takes = f"{names.counted(wanted, 'values')} in its brackets, not {len(call.arguments)}"
            raise self.source.fault(call.at, f'"{name}({", ".join(define.parameters)})" takes {takes}.')
        if wants_value and not gives_value(define):
            raise self.source.fault(
                call.at, f'"{name}" has no "return" with a value, so it goes on a line of its own.'
            )
        if gives_value(define) and not wants_value:
            raise self.source.fault(
                call.at, f'the value of "{name}" is not kept. Name it, as in "result = {name}(...)".'
            )
        if wants_value and not _always_leaves(define.body):
            raise self.source.fault(
                define.at, f'"{name}" can come to its end without a value. End it with "return".'
            )

    def _pass_in(self, call: syntax.Call, define: syntax.Define, inner: Scope) -> None:
        changed = assigned(define.body)
        for name, argument in zip(define.parameters, call.arguments, strict=True):
            found = self.value(argument)
            may_change = (
                isinstance(found.expr, Read) and found.expr.scope in ("track", "shared") and not inner.result
            )
            if name in changed or may_change or isinstance(found.expr, Op):
                self.store(call.at, copy := Read("value", name + inner.suffix), found)
                found = found._replace(expr=copy)
            inner.values[name] = found
        if self._rounds != Const(1):  # nothing is left over from its last use
            for name in changed:
                if name not in inner.values:
                    self.emit(Instruction("set", call.at, Const(None), Read("value", name + inner.suffix)))


def gives_value(define: syntax.Define) -> bool:
    return any(isinstance(each, syntax.Return) and each.value for each in syntax.walk(*define.body))


def _always_leaves(lines: syntax.Lines) -> bool:
    return any(
        isinstance(line, syntax.Return | syntax.Stop)
        or (
            isinstance(line, syntax.If)
            and not line.branches[-1].test
            and all(_always_leaves(each.body) for each in line.branches)
        )
        for line in lines
    )
