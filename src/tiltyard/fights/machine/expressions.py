"""Translating the expressions of written rules into the kernel's instructions."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from tiltyard.errors import LimitError
from tiltyard.fights.machine import kernel as k
from tiltyard.fights.machine import layout as fields
from tiltyard.fights.machine.assembler import COMPARISONS, OPPOSITES, Label
from tiltyard.fights.machine.host import UNSET
from tiltyard.fights.machine.layout import Layout
from tiltyard.fights.machine.targeting import pick_targets
from tiltyard.language.limits import MOST_REPEATS, MOST_ROWS
from tiltyard.language.program import (
    FOE,
    IT,
    MY,
    PARTY_SIZE,
    STANDING,
    Const,
    Expr,
    Op,
    Program,
    Read,
    can_fail,
    terms,
)
from tiltyard.language.running.evaluation import function_of

ARITHMETIC = {
    "+": k.ADD,
    "-": k.SUBTRACT,
    "*": k.MULTIPLY,
    "//": k.DIVIDE,
    "min": k.MINIMUM,
    "max": k.MAXIMUM,
}
ROUNDINGS = ("floor", "ceil", "round", "whole")
GROUPS = ("foes", "party", "allies", "targets")
STRUCK = "struck"  # among the known addresses: the list of a turn's targets so far
# The operations that give a list; those that give one of their first argument's members.
LISTING = ("list", "joined", "range", "each", "pairs", "descending", "words", "alternatives", *GROUPS)
SIFTING = ("highest", "lowest", "first", "sorted", "append", "without")
NATIVE = {  # the operations on single values that have instructions. Python is asked for any other.
    *ARITHMETIC,
    *COMPARISONS,
    *ROUNDINGS,
    *("same word", "within", "repeats", "negative", "abs", "not", "and", "or", "if", "nth"),
    *("of", "among", "against", "sum", "length", "item", "face"),
}
# What an expression gives. A fraction is an object, as a word is, and so only Python can add it up.
VALUE, FRACTION, FIGHTER, LIST, FIGHTERS = range(5)


class Expressions:
    """Each method emits what works an expression out, and gives the address of its value.

    That is `into`, if one is given. Otherwise it may be a track's own cell, so it holds only until that is
    set.
    """

    def __init__(self, layout: Layout, program: Program, known: dict[str, int]) -> None:
        """`known` has the addresses of `my` and `foe`, and of any of the fight's own values."""
        self.layout, self.host, self.asm, self.program = layout, layout.host, layout.asm, program
        self.known, self.registers = dict(known), dict[str, int]()
        self.kinds: dict[str, int] = {}  # of working values, by key
        for _ in range(2):  # a list that begins empty shows only later that it is one of fighters
            for line in (
                each for each in program.instructions if each.target and each.target.scope == "value"
            ):
                key, kind = line.target.key, self._kind_set_by(line.kind, line.value)  # type: ignore[union-attr]
                self.kinds[key] = max(self.kinds.get(key, VALUE), kind)

    def register(self, key: str) -> int:
        if key not in self.registers:
            self.registers[key] = (
                self.asm.list_register() if self.kinds.get(key, VALUE) >= LIST else self.asm.register()
            )
        return self.registers[key]

    def kind(self, expr: Expr) -> int:
        match expr:
            case Const(value):
                return (
                    LIST if isinstance(value, tuple) else FRACTION if isinstance(value, Fraction) else VALUE
                )
            case Read("value", key):
                return self.kinds.get(key, VALUE)
            case Read():
                return FIGHTER if expr.scope == "fighter" else LIST if self.layout.is_list(expr) else VALUE
            case Op("of", (_, inner)):
                return self.kind(inner)
            case Op("cell", (_, Const(table), Const(name))):
                column = self.layout.checked.declared.columns.get(table, {}).get(name)
                return LIST if column and column.type.kind == "group" else VALUE
            case Op("item", (listed, _)):
                return FIGHTER if self.kind(listed) == FIGHTERS else VALUE
            case Op(name, arguments) if name in LISTING or name in SIFTING:
                return (
                    FIGHTERS
                    if name in GROUPS or {FIGHTER, FIGHTERS} & set(map(self.kind, arguments))
                    else LIST
                )
            case Op("if" | "nth", (_, *arguments)) | Op(
                "+" | "-" | "*" | "min" | "max" | "negative" | "abs", arguments
            ):
                return max(map(self.kind, arguments))
        return FRACTION if isinstance(expr, Op) and expr.name == "/" else VALUE

    def _kind_set_by(self, instruction: str, value: Expr) -> int:
        if instruction == "counts":
            return LIST if isinstance(value, Op) and value.arguments[3:] else VALUE
        if instruction in ("choose", "foe.choose", "pick"):
            listed = value.arguments[0] if instruction == "pick" and isinstance(value, Op) else value
            return FIGHTER if self.kind(listed) == FIGHTERS else VALUE
        return {"faces": LIST, "roll": VALUE}.get(
            instruction, self.kind(value) if instruction == "set" else VALUE
        )

    # Single values

    def value(self, expr: Expr, into: int | None = None) -> int:
        asm = self.asm
        match expr:
            case Const(value):
                return asm.move(into, asm.constant(self.host.encoded(value)))
            case Read():
                return self._read(expr, into)
            case Op("floor" | "ceil" | "round" as name, (Op("/", parts),)) if FRACTION not in map(
                self.kind, parts
            ):
                return self._rounded(name, self.value(parts[0]), self.value(parts[1]), into)
            case Op(name, arguments) if name not in NATIVE or (
                name != "each" and FRACTION in map(self.kind, arguments)
            ):
                return self.asked(expr, self.host.encoded, into)
            case Op("of", (fighter, inner)):
                self.known[IT] = self.value(fighter)
                return self.value(inner, into)
            case Op("among", (value, listed)):
                return self.value(
                    Op(">", (Op("sum", (Op("each", (Const("="), listed, value)),)), Const(0))), into
                )
            case Op("against", (track, foe)):
                base, offset = self.place(track, foe)
                return asm.result(k.LOAD, base, asm.constant(offset), into=into)
            case Op("not", (Op("not", (Op(name) as inner,)),)) if name in (*COMPARISONS, "and", "or", "not"):
                return self.value(inner, into)
            case Op("and" | "or" | "if" | "nth"):
                return self._lazy(expr, self.value, asm.register() if into is None else into)
            case Op("face", (few, place)):  # the last of the highest few, if there are that many
                last = Op("sum", (Op("lowest", (few, Const(1))),))
                return self.value(Op("if", (Op("=", (Op("length", (few,)), place)), last, Const(0))), into)
            case Op("sum" | "length" | "item"):
                return self._of_list(expr, into)
        return self._arithmetic(expr.name, list(map(self.value, expr.arguments)), into)

    def _arithmetic(self, name: str, values: Sequence[int], into: int | None) -> int:
        asm, zero = self.asm, self.asm.constant(0)
        if name in ARITHMETIC:
            total = values[0]
            for each in values[1:-1]:
                total = asm.apply(ARITHMETIC[name], total, each)
            return asm.apply(ARITHMETIC[name], total, values[-1], into)
        if name in COMPARISONS or name == "same word":
            return asm.compare(values[0], name if name in COMPARISONS else "=", values[1], into)
        if name == "within":
            return asm.result(k.WITHIN, *values, into=into)
        if name == "repeats":
            total = asm.apply(k.MULTIPLY, *values)
            with asm.when(total, ">", asm.constant(MOST_REPEATS)):
                self.host.fail(
                    LimitError(f"this is past the limit of {MOST_REPEATS:,} repeats, counting any around it.")
                )
            return asm.move(into, total)
        if name == "not":
            return asm.compare(values[0], "=", zero, into)
        if name in ROUNDINGS:
            return asm.move(into, values[0])
        negative = asm.apply(k.SUBTRACT, zero, values[0], into if name == "negative" else None)
        return negative if name == "negative" else asm.apply(k.MAXIMUM, values[0], negative, into)

    def _rounded(self, name: str, top: int, bottom: int, into: int | None) -> int:
        asm, zero = self.asm, self.asm.constant(0)
        if name == "ceil":
            return asm.apply(
                k.SUBTRACT, zero, asm.apply(k.DIVIDE, asm.apply(k.SUBTRACT, zero, top), bottom), into
            )
        if name == "round":  # a half goes up
            top, bottom = (
                asm.apply(k.ADD, asm.apply(k.ADD, top, top), bottom),
                asm.apply(k.ADD, bottom, bottom),
            )
        return asm.apply(k.DIVIDE, top, bottom, into)

    def _lazy(self, expr: Op, translate: Callable[[Expr, int], int], into: int) -> int:
        """One of several values, of which only the one that is wanted is worked out."""
        asm, done = self.asm, Label()
        if expr.name == "nth":
            place, options = self.value(expr.arguments[0]), expr.arguments[1:]
            for number, option in enumerate(options[:-1]):
                with asm.when(place, "=", asm.constant(number)):
                    translate(option, into)
                    asm.jump(done)
        else:
            test, *options = expr.arguments if expr.name == "if" else (expr, Const(1), Const(0))  # type: ignore[assignment]
            self.jump(test, otherwise := Label(), when=False)
            translate(options[0], into)
            asm.jump(done)
            asm.place(otherwise)
        translate(options[-1], into)
        asm.place(done)
        return into

    def jump(self, test: Expr, to: Label, when: bool) -> None:
        """Jump if a test comes out one way."""
        match test:
            case Op("not", (inner,)):
                self.jump(inner, to, not when)
            case Op("same word", sides):
                self.jump(Op("=", sides), to, when)
            case Op("and" | "or" as name, (left, right)):
                is_decisive, past = when == (name == "or"), Label()
                self.jump(left, to if is_decisive else past, name == "or")
                self.jump(right, to, when)
                self.asm.place(past)
            case Op(name, (left, right)) if name in COMPARISONS and FRACTION not in (
                self.kind(left),
                self.kind(right),
            ):
                self.asm.jump_if(self.value(left), name if when else OPPOSITES[name], self.value(right), to)
            case _:
                self.asm.jump_if(self.value(test), "!=" if when else "=", self.asm.constant(0), to)

    def _read(self, read: Read, into: int | None) -> int:
        asm, layout = self.asm, self.layout
        if read.scope == "value":
            return asm.move(into, self._working_value(read))
        if read.key == "facing":
            return asm.move(into, layout.fixed(self.side(), fields.FACING))
        if read.key == PARTY_SIZE:
            span = asm.apply(k.SUBTRACT, asm.load(side := self.side(), k.HIGH), asm.load(side, k.LOW))
            return asm.apply(k.DIVIDE, span, asm.constant(layout.stride), into)
        if read.scope in ("fighter", "fight"):
            return asm.move(into, self.known[read.key])
        if read.scope == "option":
            return self.value(Const(layout.option(read.name)), into)
        if read.scope == "column":
            return layout.column(self.known[read.side], read.name, into)
        if read.name == STANDING:
            return asm.compare(
                asm.load(self.known[read.side], fields.STATE), "=", asm.constant(fields.STANDING), into
            )
        if read.scope == "side" and read.name in layout.bounds[0]:
            bounds = asm.constant_list(each[read.name] for each in layout.bounds)
            return asm.result(
                k.ITEM, bounds, layout.fixed(self.side(read.side == "their"), fields.INDEX), into=into
            )
        return asm.load(*self.place(read), into)

    def _working_value(self, read: Read) -> int:
        register = self.register(read.key)
        if read.key in self.program.doubtful:
            name = read.key.partition("#")[0]
            with self.asm.when(register, "=", self.asm.constant(UNSET)):
                cause = (
                    f'"{name}" is used before it is set. Give it a value that holds whatever the dice show.'
                )
                self.host.fail(self.host.source.fault(read.at, cause))
        return register

    def side(self, is_other: bool = False) -> int:
        side = self.layout.fixed(self.known[MY], fields.SIDE)
        return self.layout.fixed(side, fields.OTHER) if is_other else side

    def place(self, track: Expr, against: Expr | None = None) -> tuple[int, int]:
        """The address of a track's record, and its offset in that."""
        asm, layout = self.asm, self.layout
        number = against and layout.fixed(self.value(against), fields.NUMBER)
        if isinstance(track, Op):
            self.known[IT], track = self.value(track.arguments[0]), track.arguments[1]
        assert isinstance(track, Read)
        if track.scope == "track":
            base = self.known[track.side]
        else:
            base = (
                asm.constant(layout.shared) if track.scope == "shared" else self.side(track.side == "their")
            )
        return asm.apply(k.ADD, base, number) if number else base, layout.offsets[track.scope, track.name]

    def asked(self, expr: Expr, encode: Callable[[Any], int], into: int | None = None) -> int:
        """Have Python work out an expression, from those of its parts that the kernel can."""
        arguments, evaluate = self.template(expr)
        return self.host.ask(lambda *numbers: encode(evaluate(numbers)), arguments, into)

    def template(self, expr: Expr) -> tuple[list[int], Callable[[Sequence[int]], Any]]:
        """The addresses of an expression's parts, and a function from their values to its own."""
        arguments, decoders = list[int](), list[Callable[[int], Any]]()

        def with_gaps(part: Expr, is_whole: bool = False) -> Expr:
            if isinstance(part, Const):
                return part
            if isinstance(part, Op) and (is_whole or self._is_pythons(part)):
                return Op(part.name, tuple(map(with_gaps, part.arguments)))
            arguments.append(self.value(part))
            decoders.append(self.host.decoded_list if self.kind(part) == LIST else self.host.decoded)
            return Read("value", str(len(arguments) - 1))

        function = function_of(with_gaps(expr, is_whole=True))
        return arguments, lambda numbers: function(
            {str(place): decoders[place](each) for place, each in enumerate(numbers)}
        )

    def _is_pythons(self, part: Op) -> bool:
        """Text and fractions are. So is a division, which a test around it may be there to guard against."""
        if part.name in ("text", "list") or self.kind(part) == FRACTION:
            return True
        if part.name == "if" and any(isinstance(each, Op) and each.name == "text" for each in part.arguments):
            return True
        return part.name in (*ARITHMETIC, *ROUNDINGS, "if") and can_fail(part)

    # Lists

    def listed(self, expr: Expr, into: int | None = None) -> int:
        asm = self.asm
        match expr:
            case Const(items):
                found = asm.constant_list(map(self.host.encoded, items))
            case Read("value"):
                found = self._working_value(expr)
            case Op("if" | "nth"):
                found = self._lazy(expr, self.listed, asm.list_register())
            case Op("append", (group, member)) if into and group == self._named(into):
                asm.emit(k.APPEND, into, self.value(member))
                return into
            case Op(name) if (
                into and name in LISTING and name != "descending" and self._named(into) not in [*terms(expr)]
            ):
                self._extend(asm.set(into, 0), expr)
                return into
            case _:
                found = self._new_list(expr)
        if into is not None and into != found:
            asm.emit(k.COPY, into, found)
        return found if into is None else into

    def own_list(self, expr: Expr) -> int:
        """A list that may be changed."""
        found = self.listed(expr)
        is_new = found in self.asm.lists and found not in self.registers.values()
        return found if is_new else self.asm.result(k.COPY, found, into=self.asm.list_register())

    def _named(self, register: int) -> Read | None:
        return next((Read("value", key) for key, each in self.registers.items() if each == register), None)

    def _new_list(self, expr: Expr) -> int:
        asm = self.asm
        match expr:
            case Op("sorted", (group, keys)):
                asm.emit(k.SORT, found := self.own_list(group), self.own_list(keys))
            case Op("descending", (numbers,)):
                asm.emit(k.SORT_DOWN, found := self.own_list(numbers))
            case Op("without" | "append" as name, (group, member)):
                asm.emit(
                    k.REMOVE if name == "without" else k.APPEND,
                    found := self.own_list(group),
                    self.value(member),
                )
            case Op("highest" | "first", (group, many)):
                found = self.own_list(group)
                asm.apply(k.MINIMUM, found, asm.apply(k.MAXIMUM, self.value(many), asm.constant(0)), found)
            case Op("of", (_, Read("track" | "shared" | "side"))) | Read("track" | "shared" | "side"):
                base, offset = self.place(expr)
                found = asm.result(k.LOAD_LIST, base, asm.constant(offset), into=asm.list_register())
            case _:
                self._extend(found := asm.new_list(), expr)
        return found

    def _extend(self, found: int, expr: Expr) -> None:
        """Add the items of an expression to a list."""
        asm = self.asm
        match expr:
            case Op("list", items):
                for item in items:
                    asm.emit(k.APPEND, found, self.value(item))
            case Op("joined", groups):
                for group in groups:
                    self._join(found, group)
            case Op("foes" | "party" | "allies" as name):
                most = fields.STANDING if name == "foes" else fields.DOWN
                asm.emit(k.GATHER, found, self.side(name == "foes"), asm.constant(most))
                if name == "allies":
                    asm.emit(k.REMOVE, found, self.known[MY])
            case Op("targets", (many,)):
                me, foe, struck = (self.known[each] for each in (MY, FOE, STRUCK))
                pick_targets(self.layout, me, foe, struck, self.value(many), found)
            case Op("range", (low, high)):
                self._range(found, self.value(low, asm.register()), self.value(high))
            case Op("lowest", (faces, many)):
                listed = self.listed(faces)
                skipped = asm.apply(k.SUBTRACT, listed, self.value(many), asm.register())
                with asm.each(listed) as face:
                    with asm.when(skipped, "<=", asm.constant(0)):
                        asm.emit(k.APPEND, found, face)
                    asm.add(skipped, -1)
            case Op("each" | "pairs"):
                self._passes(expr, lambda passes: asm.emit(k.APPEND, found, passes))
            case _:  # a column or a cell, which names a list in the pool
                asm.emit(k.EXTEND, found, self.value(expr))

    def _join(self, found: int, group: Expr) -> None:
        match group:
            case Op("if", (test, offered, Op("list", ()))):
                self.jump(test, past := Label(), when=False)
                self._join(found, offered)
                self.asm.place(past)
            case Op("list" | "range"):
                self._extend(found, group)
            case _:
                with self.asm.each(self.listed(group)) as member:
                    self.asm.emit(k.APPEND, found, member)

    def _range(self, found: int, number: int, high: int) -> None:
        asm = self.asm
        with asm.when(asm.apply(k.SUBTRACT, high, number), ">=", asm.constant(MOST_ROWS)):
            self.host.fail(LimitError(f"this range is past the limit of {MOST_ROWS:,} numbers."))
        start = asm.place()
        with asm.when(number, "<=", high):
            asm.emit(k.APPEND, found, number)
            asm.add(number, 1)
            asm.jump(start)

    def _passes(self, expr: Op, use: Callable[[int], Any]) -> None:
        """Compare each face with a number, or with its partner in another list, and use each result."""
        asm, (sign, faces, other), done = self.asm, expr.arguments, Label()
        assert isinstance(sign, Const)
        ours, index = self.listed(faces), asm.set(asm.register(), 0)
        theirs = self.listed(other) if expr.name == "pairs" else self.value(other)
        with asm.each(ours) as face:
            if expr.name == "pairs":
                asm.jump_if(index, ">=", theirs, done)
                use(asm.compare(face, sign.value, asm.result(k.ITEM, theirs, index)))
                asm.add(index, 1)
            elif self.kind(other) == FRACTION:
                passes = function_of(Op(sign.value, (Read("value", "face"), Read("value", "mark"))))
                use(
                    self.host.ask(
                        lambda x, y: passes({"face": x, "mark": self.host.decoded(y)}), [face, theirs]
                    )
                )
            else:
                use(asm.compare(face, sign.value, theirs))
        asm.place(done)

    def _of_list(self, expr: Op, into: int | None) -> int:
        asm, written = self.asm, expr.arguments[0]
        if expr.name == "item":
            return asm.result(k.ITEM, self.listed(written), self.value(expr.arguments[1]), into=into)
        if expr.name == "length":
            return (
                asm.load(self.side(True), fields.STAND, into)
                if written == Op("foes", ())
                else asm.move(into, self.listed(written))
            )
        total = asm.set(asm.register(), 0)
        if isinstance(written, Op) and written.name in ("each", "pairs"):
            self._passes(written, lambda passes: asm.apply(k.ADD, total, passes, total))
        else:
            with asm.each(self.listed(written)) as item:
                asm.apply(k.ADD, total, item, total)
        return asm.move(into, total)
