"""Checking the lines of a block or a formula, and flattening them into a program."""

import re
from dataclasses import replace
from typing import Any

from tiltyard import names
from tiltyard.language.checking import folding
from tiltyard.language.checking.columns import Column
from tiltyard.language.checking.expressions import plain_value
from tiltyard.language.checking.groups import is_choice, member_of
from tiltyard.language.checking.scopes import PARTS, Scope, Typed, assigned
from tiltyard.language.checking.texts import Texts
from tiltyard.language.program import (
    BY_WORD,
    DICE,
    FIGHTER,
    FLAG,
    FOE,
    FRACTION,
    KINDS,
    MY,
    NUMBER,
    NUMBERED,
    RESULT,
    WARNINGS,
    ByWord,
    Const,
    Expr,
    Instruction,
    Op,
    Program,
    Read,
)
from tiltyard.language.reading import syntax

# Working values that say when a blow has landed and when a turn is an attack, with the instruction for each.
MARKS: dict[str, Any] = {"landed": "land", "_landed": "land", "_attacking": "attack"}


class Compiler(Texts):
    """Makes one program."""

    _previous = -1  # the place of the line that leads to the one in hand
    _giver: syntax.Define | None = None  # the define being written out that gives a value, if any

    def block(self, lines: syntax.Lines) -> Program:
        self.scope = Scope(lines)
        for key in (RESULT, WARNINGS) if self.part.writes else ():
            self.emit(Instruction("set", 0, Op("list", ()), Read("value", key)))
        self._lines(lines)
        for stop in self.stops:
            stop.to = self.here
        return self.program

    def formula(self, node: syntax.Expression, name: str) -> Program:
        """Its value is left under RESULT."""
        self.purpose, result = name, Read("value", RESULT)
        if self.part is PARTS["column"] and (notation := folding.unrolled(node)):
            found = Typed(Op("as dice", (self.dice(notation),)), DICE)
        else:
            found = self.alike(node, self.value(node, result))
        self.store(node.at, result, found)
        self.program.types[RESULT] = FRACTION if RESULT in self.fractions else found.type
        return self.program

    def constant(self, column: Column) -> Program:
        """A formula that gives a column's default."""
        self.store(column.at, Read("value", RESULT), plain_value(column))
        self.program.types[RESULT] = column.type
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
                with self.repeating(line.at, self.whole(line.times)):
                    self._lines(line.body)
            case syntax.ForEach():
                with self.for_each(line.at, self.group(line.group)) as member:
                    self._keep(self._target(line.at, line.name), member, line.group)
                    self._lines(line.body)
            case syntax.While():
                self._while(line)
            case syntax.Secret():
                self._secret(line)
            case syntax.Reaction():
                self._reaction(line)
            case syntax.Return():
                self._return(line)
            case syntax.Say():
                self.emit(Instruction("say", line.at, self.said(line), label=line.text))
            case syntax.Show():
                with self.showing(line):
                    self._lines(line.body)
            case syntax.Refuse():
                (self.warn if line.is_warning else self.refuse)(line)
            case syntax.Stop() if self.part.is_block:
                self.stops.append(self.emit(Instruction("jump", line.at)))
            case syntax.Stop():
                raise self.source.fault(line.at, f'{self.part.title} uses this define, so it cannot "stop".')
            case syntax.Call() if line.name in self.known.declared.defines:
                self.use(line, wants_value=False)
            case syntax.Call(name="shuffle"):
                self.shuffle(line)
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
        is_declared = "." in name or name in self.known.shared or name in self.known.options
        is_by_word = name in self.scope.values and self.scope.values[name].type == BY_WORD
        if line.part or is_by_word or (is_declared and name not in self.scope.values):
            self._set_named(line)
            return
        if line.rounds:
            raise self.source.fault(line.at, "only a track can wear off. A working value ends with the turn.")
        if line.sign != "=":
            value = syntax.Operation(line.at, line.sign[0], (syntax.Name(line.at, name), value))
        target = self._target(line.at, name)
        self._keep(target, self.value(value, target), value)

    def _target(self, at: int, name: str) -> Read:
        """Where a working value is kept, or the turn's `foe`."""
        if name != FOE:
            key = name if name == NUMBERED else name + self.scope.suffix
            is_private = name[0] == "_" or self.part.writes
            self.findings.is_format_3 |= name[0] == "_"
            # A value cannot have an option's name, but with _ after it, it has that name in reports.
            label = (
                name[:-1]
                if name[-1] == "_" and (self.program.is_brief or name[:-1] in self.known.options)
                else name
            )
            (self.program.captions if is_private else self.program.labels)[key] = label
            return Read("value", key, at)
        if FOE not in self.part.sides or self._giver:
            raise self.source.fault(
                at, '"foe" can be changed only in a turn, and not by a define that gives a value.'
            )
        self.program.labels[FOE] = FOE
        return Read("fighter", FOE, at)

    def _keep(self, target: Read, found: Typed, written: syntax.Expression) -> None:
        """Give a value a name."""
        at, name = target.at, target.key.partition("#")[0]
        before = self.scope.values.get(name, found).type
        if found.type.kind in ("parts", "symbols"):
            self.joined(written, before, found.type)
            parts = [self._keep_part(at, name, *each) for each in found.parts().items()]
            self.scope.values[name] = found._replace(expr=Op("parts", tuple(parts)))
            return
        if name == FOE and found.type.kind != "fighter":
            raise self.mismatch(written, found.type, "a fighter")
        if found.type.kind in ("dice", "keywords", "pile", "each foe") or (
            before.kind != found.type.kind and found.type.is_single
        ):
            found = Typed(self.as_number(written, found), NUMBER)
        self.store(at, target, found)
        self.program.types[target.key] = self.joined(written, before, found.type)
        if name != FOE:
            self.scope.values[name] = Typed(target, self.program.types[target.key])
        if name in MARKS and found.type == FLAG and FOE in self.part.sides:
            if found.expr != Const(True) or target.key in self.program.labels:
                self.emit(Instruction("test", at, target, to=self.here + 2))
            self.emit(Instruction(MARKS[name], at))

    def _keep_part(self, at: int, name: str, part: str, found: Typed) -> Read:
        target = Read("value", f"{name}[{part}]{self.scope.suffix}")
        names_ = self.program.captions if name[0] == "_" else self.program.labels
        names_[target.key], self.program.types[target.key] = f"{name}.{part}", found.type
        self.store(at, target, found)
        return target

    def _set_named(self, line: syntax.Assignment) -> None:
        """Set a track, or a part of one or of a working value. With no part named, it sets every part."""
        at, name = line.at, syntax.Name(line.at, line.target)
        whole = self.with_parts(name) if line.part else self.value(name)
        if whole.type.kind == "each foe" and line.part:
            one = Typed(Op("against", (whole.expr, self.fighter(line.part))), member_of(whole))
            self._set_one(line, one, self._amount(line))
        elif whole.type == BY_WORD:
            self._set_one(replace(line, sign="="), whole, self._by_word_after(line, whole))
        elif whole.type.kind != "parts":
            self._set_one(line, whole, self._amount(line))
        elif line.part:
            self._set_part(line, whole, self.place(whole, line.part))
        else:
            found = self.alike(line.value, self.value(line.value))
            found = found if found.type.kind == "parts" else self.kept(at, found)
            for part, one in whole.parts().items():
                self._set_one(
                    line, one, self.part_named(found, part, at) if found.type.kind == "parts" else found
                )

    def _by_word_after(self, line: syntax.Assignment, whole: Typed) -> Typed:
        """What a line makes of some numbers by word. With no word named, 0 clears them."""
        if line.part and not line.rounds:
            word, number = self._word(line.part).expr, self.whole(line.value)
            if line.sign != "=":
                number = Op(line.sign[0], (Op("number for", (whole.expr, word)), number))
            return Typed(Op("with number", (whole.expr, word, number)), BY_WORD)
        found = self._amount(line)
        if line.part or line.sign != "=" or (found.expr != Const(0) and found.type != BY_WORD):
            ways = f'as in {line.target}["fire"] += 1, or cleared with {line.target} = 0'
            raise self.source.fault(
                line.at, f"numbers by word are changed for good and one at a time, {ways}."
            )
        return found if found.type == BY_WORD else Typed(Const(ByWord()), BY_WORD)

    def _amount(self, line: syntax.Assignment) -> Typed:
        return self.alike(line.value, self.value(line.value))

    def _set_part(self, line: syntax.Assignment, whole: Typed, place: Expr) -> None:
        at, parts = line.at, list(whole.parts().values())
        if isinstance(place, Const):
            self._set_one(line, parts[place.value], self._amount(line))
            return
        place = self.kept(at, Typed(place, NUMBER)).expr
        found, ends = self.kept(at, self._amount(line)), []
        for number, one in enumerate(parts[:-1]):
            skip = self.emit(Instruction("test", at, Op("=", (place, Const(number)))))
            self._set_one(line, one, found)
            ends.append(self.emit(Instruction("jump", at)))
            skip.to = self.here
        self._set_one(line, parts[-1], found)
        for end in ends:
            end.to = self.here

    def _set_one(self, line: syntax.Assignment, track: Typed, found: Typed) -> None:
        at, type_, read = line.at, track.type, _place(track.expr).target
        if read is None or read.scope not in ("track", "shared", "side", "value") or "#" in read.name[:1]:
            kind, heading = ("a column", "tracks") if "." in line.target else ("an option", "shared")
            fix = f'Declare a track for it under "{heading}:", and change that.'
            raise self.source.fault(at, f'"{line.target}" is {kind}, which never changes in a fight. {fix}')
        if self._giver and read.scope != "value":
            raise self.source.fault(at, f'"{self._giver.name}" gives a value, so it cannot change a track.')
        if line.sign != "=":
            numbers = self.as_number(syntax.Name(at, line.target), track), self.as_number(line.value, found)
            found = Typed(Op(line.sign[0], numbers), NUMBER)
        if type_.kind == "number":
            expr = self.as_number(line.value, found)
            expr = expr if read.scope == "value" else Op("within", (expr, *_bounds(track.expr)))
        elif found.type.kind != type_.kind or type_.kind not in ("flag", "word", "by word"):
            fix = " To count with it, start it at a number." * (found.type == NUMBER and type_ == FLAG)
            fix += f' Say which, as in "{line.target}[foe]".' * (type_.kind == "each foe")
            cause = f'"{line.target}" holds {KINDS[type_.kind]}, so it cannot take {KINDS[found.type.kind]}.'
            raise self.source.fault(at, cause + fix)
        elif type_.kind == "flag":
            expr = Op("not", (Op("not", (found.expr,)),))
        else:
            expr = self._listed_word(at, found, type_.words)
        if line.rounds and (line.sign != "=" or read.scope == "value"):
            raise self.source.fault(
                at, "what wears off is a track that is set with =. It then goes back to its start."
            )
        rounds = self.kept(at, Typed(self.whole(line.rounds), NUMBER)) if line.rounds else None
        self.change(at, track, expr)
        if rounds:
            self.emit(replace(_place(track.expr), kind="lasts", at=at, value=rounds.expr))

    def change(self, at: int, track: Typed, value: Expr) -> None:
        self.emit(replace(_place(track.expr), at=at, value=value))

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
                label = self._test_as_written(branch.at)
                skip = self.emit(Instruction("test", branch.at, test, label=label))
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

    def _while(self, line: syntax.While) -> None:
        self.emit(Instruction("loop", line.at, Const(0), count := self.temporary()))
        start = self.here
        skip = self.emit(Instruction("test", line.at, self.test(line.test)))
        self.loops += 1
        self._lines(line.body)
        self.emit(Instruction("loop", line.at, Const(1), count))
        self.emit(Instruction("jump", line.at, to=start))
        skip.to, self.loops = self.here, self.loops - 1
        self.program.loops.append(range(start, self.here))

    def _secret(self, line: syntax.Secret) -> None:
        """Both sides' options are worked out before either picks, so that neither can depend on a pick."""
        picks = [
            each for each in line.body if isinstance(each, syntax.Assignment) and self._is_plain_name(each)
        ]
        calls = [
            each.value
            for each, by_foe in zip(picks, (False, True), strict=False)
            if is_choice(each.value, by_foe)
        ]
        if not len(line.body) == len(calls) == 2 or picks[0].target == picks[1].target:
            example = '"mine = choose(...)" and then "theirs = foe.choose(...)"'
            raise self.source.fault(line.at, f'"in secret" holds two lines, {example}.')
        for name in (each for each in syntax.walk(calls[1]) if isinstance(each, syntax.Name)):
            if name.text.partition(".")[0] == picks[0].target:
                raise self.source.fault(
                    name.at, f'the foe cannot see "{picks[0].target}" until it has picked too.'
                )
        for call in calls:
            assert isinstance(call, syntax.Call)
            self.offered[call.at] = self.kept(line.at, self.options(call))
        self.emit(Instruction("secret", line.at))
        for pick in picks:
            self.purpose, target = pick.target, self._target(pick.at, pick.target)
            found = self.value(pick.value, target)
            self.scope.values[pick.target], self.program.types[target.key] = found, found.type

    def _is_plain_name(self, line: syntax.Assignment) -> bool:
        is_declared = line.target in (FOE, *self.known.shared, *self.known.options) or "." in line.target
        return line.sign == "=" and not (is_declared or line.part or line.rounds)

    def _reaction(self, line: syntax.Reaction) -> None:
        """Inside, `my` is the one who reacts and `foe` the one who was acting.

        `stop` ends only the reaction.
        """
        if not self.part.chooses or self._giver:
            raise self.source.fault(
                line.at, "a reaction belongs in a turn, and not in a define that gives a value."
            )
        at, part, stops = line.at, self.part, self.stops
        who = self.kept(at, Typed(self.fighter(line.who), FIGHTER)).expr
        before = {side: self.kept(at, Typed(Read("fighter", side), FIGHTER)).expr for side in part.sides}
        for side, fighter in (FOE, before[MY]), (MY, who):
            self.emit(Instruction("set", at, fighter, Read("fighter", side)))
        self.part, self.stops, self.scope.reactions = (
            part._replace(sides=(MY, FOE)),
            [],
            self.scope.reactions + 1,
        )
        self._lines(line.body)
        for stop in self.stops:
            stop.to = self.here
        self.part, self.stops, self.scope.reactions = part, stops, self.scope.reactions - 1
        for side, fighter in before.items():
            self.emit(Instruction("set", at, fighter, Read("fighter", side)))

    def _return(self, line: syntax.Return) -> None:
        define, result = self.scope.define, self.scope.result
        if not define:
            raise self.source.fault(line.at, '"return" belongs in a define. To end a turn, write "stop".')
        if self.scope.reactions:
            raise self.source.fault(line.at, 'to end a reaction, write "stop".')
        if result and not line.value:
            raise self.source.fault(
                line.at, f'"{define.name}" gives a value, so this "return" needs one too.'
            )
        if result and line.value:
            self.purpose = define.name
            found = self.value(line.value, result)
            before = self.program.types.get(result.key, found.type)
            found = found if before.kind == found.type.kind else self.alike(line.value, found)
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
        if inner.result:
            self.program.captions[inner.result.key] = define.name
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
            self.findings.handed.instructions.append(Instruction("set", call.at, found.expr))
            if found.type.kind in ("parts", "symbols"):
                found = found._replace(
                    expr=Op("parts", tuple(self.kept(call.at, x).expr for x in found.parts().values()))
                )
            elif name in changed or self._may_change(found, define, gives=bool(inner.result)):
                self.store(call.at, copy := Read("value", name + inner.suffix), found)
                found = found._replace(expr=copy)
                self.program.captions[copy.key] = name
            inner.values[name] = found
        if self.loops:  # nothing is left over from its last use
            for name in changed:
                if name not in inner.values and name != NUMBERED:
                    self.emit(Instruction("set", call.at, Const(None), Read("value", name + inner.suffix)))

    def _may_change(self, found: Typed, define: syntax.Define, gives: bool) -> bool:
        """Whether what is handed to a define must be copied.

        A pile is handed over itself, to be drawn from.
        """
        if found.type.kind in ("pile", "each foe") or not isinstance(found.expr, Read | Op):
            return False
        if isinstance(found.expr, Op):
            return True
        if found.expr.scope == "fighter" or found.expr.key.endswith("#row"):
            return self.known.declared.changes_foe(define.name)
        return found.expr.scope in ("track", "shared", "side") and not gives


def _place(track: Expr) -> Instruction:
    """An instruction that sets what an expression reads. It has no target if that is no track."""
    match track:
        case Op("against", (inner, foe)):
            return replace(_place(inner), against=foe)
        case Op("of", (owner, inner)):
            return replace(_place(inner), owner=owner)
    return Instruction("set", 0, target=track if isinstance(track, Read) else None)


def _bounds(track: Expr) -> tuple[Expr, ...]:
    """What reads the least and the most of a number track."""
    match track:
        case Op("against", (inner, _)):
            return _bounds(inner)
        case Op("of", (owner, inner)):
            return tuple(Op("of", (owner, each)) for each in _bounds(inner))
    assert isinstance(track, Read)
    if track.scope == "shared":
        return tuple(Read("option", f"options.{track.name} {end}") for end in ("least", "most"))
    return tuple(
        Read("column" if track.scope == "track" else "side", f"{track.key} {end}")
        for end in ("least", "most")
    )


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
