"""Checking expressions, and turning each roll and choice in them into an instruction of its own."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from tiltyard import dice, names
from tiltyard.errors import TiltyardError
from tiltyard.language.checking import folding
from tiltyard.language.checking.columns import Column
from tiltyard.language.checking.declarations import FUNCTIONS, GIVE_DICE, NEWER_FUNCTIONS
from tiltyard.language.checking.scopes import PARTS, Names, Part, Scope, Typed
from tiltyard.language.limits import MOST_DEPTH, MOST_INSTRUCTIONS, MOST_NAME, MOST_TERMS, TOO_LONG
from tiltyard.language.program import (
    CHANCES,
    DICE,
    FLAG,
    FRACTION,
    KINDS,
    NUMBER,
    RESULT,
    Const,
    Expr,
    Instruction,
    Op,
    Program,
    Read,
    Type,
    word_key,
)
from tiltyard.language.reading import syntax
from tiltyard.language.reading.source import WritingError
from tiltyard.language.reading.syntax import Call, Expression, Operation

COMPARISONS = ("<", "<=", ">", ">=", "=", "!=")
ROUNDINGS = ("floor", "ceil", "round")
CHOICES = ("choose", "my.choose", "foe.choose")
THROWN = (".roll", ".faces", ".counts")
KEEP_FRACTIONS = ("+", "-", "*", "negative", "abs", "min", "max", "within", "list", "joined")
TO_ROLL = "something to roll, such as 1d6,"
OF_FACES = {
    "count": "count(faces(3d6) >= 5)",
    "sum": "sum(faces(3d6))",
    "highest": "sum(highest(faces(3d6), 2))",
    "lowest": "sum(lowest(faces(3d6), 2))",
}


class KindError(WritingError):
    """A value of the wrong kind."""


@dataclass
class Findings:
    """What is gathered over all the programs of one text."""

    labels: set[str]  # the keys of all the working values' names
    terms: int = 0
    used: set[str] = field(default_factory=set)  # the defines
    warnings: dict[int, str] = field(default_factory=dict)  # by place
    keywords: dict[str, set[str]] = field(default_factory=dict)  # by table: the cells that stand for them
    tested: set[str] = field(default_factory=set)  # the keys of the words that comparisons have named
    handed: Program = field(default_factory=Program)  # sets each value that a define is handed
    is_format_3: bool = False


class Expressions(ABC):
    def __init__(self, known: Names, part: Part, findings: Findings) -> None:
        self.known, self.part, self.findings, self.source = known, part, findings, known.source
        self.program, self.scope = Program(is_brief=syntax.BRIEFLY in known.declared.settings), Scope()
        self.purpose = ""  # the name of what is being worked out, to label its dice by
        self.depth = 0
        self.one_part = ""  # that a track is being started for, and that stands for any value with parts
        self.is_exact = False  # inside a rounding, where division keeps its fraction
        self.fractions: set[str] = set()  # the keys of the values without a name that may hold one

    @abstractmethod
    def use(self, call: Call, wants_value: bool) -> Typed:
        """Write out a define."""

    @abstractmethod
    def special(self, node: Call | Operation, target: Read | None) -> Typed | None:
        """The value of a choice, or of what works on groups, rows, parts or piles; None for anything else."""

    @abstractmethod
    def text(self, node: syntax.Constant) -> Typed:
        """Words in quotes, with what is in their braces filled in."""

    def emit(self, instruction: Instruction) -> Instruction:
        if len(self.program.instructions) == MOST_INSTRUCTIONS:
            size = f"{MOST_INSTRUCTIONS:,} steps, with each define counted wherever it is used"
            raise self.source.fault(instruction.at, f"{self.part.title} is past the limit of {size}.")
        if instruction.kind != "test" and self.is_fraction(instruction.value):
            self._hold_fraction(instruction)
        self.program.instructions.append(instruction)
        return instruction

    def is_fraction(self, expr: Expr) -> bool:
        """Whether it may be anything but a whole number."""
        match expr:
            case Op("if" | "nth", (_, *values)):
                return any(map(self.is_fraction, values))
            case Op(name, values):
                return name in ("/", "curve") or (
                    name in KEEP_FRACTIONS and any(map(self.is_fraction, values))
                )
        return isinstance(expr, Read) and expr.key in self.fractions

    def _hold_fraction(self, line: Instruction) -> None:
        """A column can be a fraction. Tracks and working values are whole, since reports count them."""
        key = line.target.key if line.kind == "set" and line.target and line.target.scope == "value" else ""
        if (
            not key
            or key in self.program.labels
            or (key == RESULT and self.part not in (PARTS["column"], PARTS["tell"]))
        ):
            raise self._not_whole(line.at)
        self.fractions.add(key)

    def _not_whole(self, at: int) -> TiltyardError:
        fix = 'Round it with "floor(...)", "ceil(...)" or "round(...)".'
        return KindError(
            self.source.remark(at, f"this can be a fraction, where a whole number is needed. {fix}")
        )

    @property
    def here(self) -> int:
        return len(self.program.instructions)

    def temporary(self) -> Read:
        self.findings.terms += 1
        return Read("value", f"#{self.findings.terms}")

    def enter(self, at: int) -> None:
        """Count a term or a line, inside those in hand. The caller takes 1 off `depth` when it is done."""
        self.depth, self.findings.terms = self.depth + 1, self.findings.terms + 1
        if self.depth > MOST_DEPTH + 20:
            raise self.source.fault(
                at, f"this is past the limit of {MOST_DEPTH} operations and defines deep."
            )
        if self.findings.terms > MOST_TERMS:
            size = f"{MOST_TERMS:,} terms, with each define counted wherever it is used"
            raise self.source.fault(at, f"the rules are past the limit of {size}.")

    def value(self, node: Expression, target: Read | None = None) -> Typed:
        """If the whole of it is a roll or a choice, that may be made straight into `target`."""
        self.enter(node.at)
        if isinstance(node, Call) and node.name.endswith(THROWN):
            self.depth -= 1
            return self._thrown(node, target)
        if isinstance(node, Call | Operation) and not self.is_exact:
            node = folding.folded(node) or node
        match node:
            case syntax.Constant(value=str()) if self.part.writes:
                found = self.text(node)
            case syntax.Constant(value=str(word)):
                if len(word) > MOST_NAME:
                    raise self.source.fault(node.at, TOO_LONG)
                found = Typed(Const(word), Type("word", (word,)))
            case syntax.Constant(value=Fraction() as value):
                self.findings.is_format_3 = True
                found = Typed(Op("/", (Const(value.numerator), Const(value.denominator))), FRACTION)
            case syntax.Constant(value=value):
                found = Typed(Const(value), FLAG if isinstance(value, bool) else NUMBER)
            case syntax.Name():
                found = self.named(node.text, node.at)
            case Call() | Operation() if special := self.special(node, target):
                found = special
            case Call(name="roll", arguments=(Operation(sign="if") as either,)):
                found = self.value(_each_rolled(either), target)
            case syntax.Dice() | Call(name="roll"):
                found = Typed(
                    self.draw(Instruction("roll", node.at, Op("list", (self.dice(node),))), target), NUMBER
                )
            case Call():
                found = self._call(node, target)
            case Operation():
                found = self._operation(node, target)
        self.depth -= 1
        return found

    def _thrown(self, node: Call, target: Read | None) -> Typed:
        """As in `foe.roll(1d6)`, which is the same roll, but says whose it is to a player who
        types in dice.
        """
        who, _, function = node.name.rpartition(".")
        fighter, start = self.named(who, node.at), self.here
        if fighter.type.kind != "fighter":
            raise self.mismatch(syntax.Name(node.at, who), fighter.type, "a fighter")
        found, self.findings.is_format_3 = self.value(Call(node.at, function, node.arguments), target), True
        for line in self.program.instructions[start:]:
            line.by = getattr(fighter.expr, "key", "")
        return found

    def named(self, name: str, at: int) -> Typed:
        found = self.known.find(name, at, self.part, self.scope)
        head, _, rest = name.partition(".")
        if found is None and rest and head in self.scope.values:
            found = self.known.member(self.named(head, at), rest, at + len(head) + 1, self.part)
        if found is None and (constant := self.known.declared.constants.get(name)):
            self.findings.is_format_3 = True
            found = self.value(constant.formula) if constant.formula else plain_value(constant)
        if found is None:
            raise self.known.unknown(name, at, self.part, self.scope)
        if self.one_part and found.type.kind == "parts":
            return self.part_named(found, self.one_part, at)
        return found

    def part_named(self, whole: Typed, part: str, at: int) -> Typed:
        parts = whole.parts()
        if (name := names.match(part, parts)) is None:
            raise self.source.fault(at, names.unknown(part, parts, "part"))
        return parts[name]

    def number(self, node: Expression) -> Expr:
        return self.as_number(node, self.value(node))

    def as_number(self, node: Expression, found: Typed, wanted: str = "a number") -> Expr:
        """Yes counts as 1, and in a test any number but 0 counts as yes."""
        if found.type.is_single:
            return Op("sum", (found.expr,))
        if found.type.kind not in ("number", "flag", "fraction"):
            raise self.mismatch(node, found.type, wanted)
        return found.expr

    def test(self, node: Expression) -> Expr:
        return self.as_number(node, self.value(node), "a test")

    def whole(self, node: Expression) -> Expr:
        """A number in which division rounds down, even inside a rounding."""
        was_exact, self.is_exact = self.is_exact, False
        found = self.number(node)
        self.is_exact = was_exact
        if self.is_fraction(found):
            raise self._not_whole(syntax.start_of(node))
        return found

    def exact(self, node: Expression) -> Expr:
        """A number in which division keeps its fraction."""
        was_exact, self.is_exact = self.is_exact, True
        found = self.number(node)
        self.is_exact = was_exact
        return found

    def mismatch(self, node: Expression, type_: Type, wanted: str) -> TiltyardError:
        written = node.text if isinstance(node, syntax.Name) else "..."
        fix = {
            "dice": "roll",
            "faces": "sum",
            "passes": "count",
            "parts": "sum",
            "group": "count",
            "pile": "count",
        }.get(type_.kind)
        what = f'"{written}"' if isinstance(node, syntax.Name) else "this"
        hint = f' Did you mean "{fix}({written})"?' if fix and wanted in ("a number", "a test") else ""
        if type_.kind in ("row", "symbols") and wanted in ("a number", "a test"):
            columns = type_.words if type_.kind == "symbols" else self.known.cells(type_.table)
            hint = "".join(f' Name a column after a dot, as in ".{each}".' for each in [*(columns or ())][:1])
        if type_.kind == "each foe":
            hint = f' Say which, as in "{written}[foe]".'
        if type_.kind == "by word":
            hint = f' Name a word, as in {written}["fire"].'
        if type_.kind == "keywords":
            hint = ' Test for one with "has", as in my.weapon has "heavy".'
        if wanted == TO_ROLL and isinstance(node, syntax.Name) and "." in written:
            hint = " For a column to hold dice, give it dice as its default, without quotes."
        cause = f"{what} holds {KINDS[type_.kind]}, where {wanted} is needed.{hint}"
        return KindError(self.source.remark(syntax.start_of(node), cause))

    def joined(self, node: Expression, one: Type, other: Type) -> Type:
        """The type of something that may be either."""
        if one.kind == other.kind:
            if one.table != other.table or (one.kind in ("parts", "symbols") and one.words != other.words):
                cause = (
                    f"this is {KINDS[one.kind]}, but not of the same kind as before. Give it a name "
                    "of its own."
                )
                raise KindError(self.source.remark(syntax.start_of(node), cause))
            words = one.words and other.words and tuple(dict.fromkeys(one.words + other.words))
            member = one.member and other.member and self.joined(node, one.member, other.member)
            return Type(one.kind, words, one.is_single and other.is_single, one.table, member)
        if {one.kind, other.kind} == {"row", "word"}:  # as in choose("attack", my.spells)
            words = one.words and other.words and one.words + other.words
            return Type("row", words, table=one.table or other.table)
        if not {one.kind, other.kind} <= {"number", "flag", "fraction"}:
            raise self.mismatch(node, other, KINDS[one.kind] if one.kind != "flag" else "a test")
        return NUMBER

    def store(self, at: int, target: Read, found: Typed) -> None:
        if found.type.kind in ("parts", "symbols"):
            fix = "Give it a name on a line of its own, or take one part."
            raise KindError(self.source.remark(at, f"{KINDS[found.type.kind]} cannot be used here. {fix}"))
        if found.expr is not target:
            self.emit(Instruction("set", at, found.expr, target))

    def kept(self, at: int, found: Typed) -> Typed:
        """A value as it is now, whatever later lines change."""
        if isinstance(found.expr, Const) or (isinstance(found.expr, Read) and found.expr.key.startswith("#")):
            return found
        self.store(at, copy := self.temporary(), found)
        return found._replace(expr=copy)

    def _operation(self, node: Operation, target: Read | None) -> Typed:
        sign, arguments = node.sign, node.arguments
        if sign == "if":
            return self._conditional(node, target)
        if sign == "offer":
            raise self.source.fault(node.at, 'this "if" needs an "else", as in "4 if lucky else 1".')
        if sign in ("and", "or") and not folding.is_plain(
            arguments[1]
        ):  # its dice are rolled only if need be
            rest = (
                Operation(node.at, "not", (Operation(node.at, "not", arguments[1:]),)),
                syntax.Constant(node.at, sign == "or"),
            )
            return self._conditional(
                Operation(node.at, "if", (arguments[0], *rest[:: 1 if sign == "and" else -1])), target
            )
        if sign in ("and", "or", "not"):
            return Typed(Op(sign, tuple(map(self.test, arguments))), FLAG)
        if sign in COMPARISONS:
            return self._comparison(node)
        numbers = tuple(map(self.number, arguments))
        sign = "//" if sign == "/" and not (self.is_exact or any(map(self.is_fraction, numbers))) else sign
        if sign in ("/", "//") and numbers[1] == Const(0) and isinstance(arguments[1], syntax.Constant):
            raise self.source.fault(node.at, "this divides by zero.")
        if sign in ("/", "//") and self.known.is_above_zero(
            numbers[1]
        ):  # said so that it is known not to fail
            numbers = numbers[0], Op("max", (numbers[1], Const(1)))
        return Typed(Op(sign, numbers), NUMBER)

    def _conditional(self, node: Operation, target: Read | None) -> Typed:
        test, then, otherwise = self.test(node.arguments[0]), *node.arguments[1:]
        if folding.is_plain(then) and folding.is_plain(otherwise):
            one, other = self.alike(then, self.value(then)), self.alike(otherwise, self.value(otherwise))
            return _either(test, one, other, self.joined(otherwise, one.type, other.type))
        target, skip = target or self.temporary(), self.emit(Instruction("test", node.at, test))
        self.store(node.at, target, one := self.alike(then, self.value(then, target)))
        done = self.emit(Instruction("jump", node.at))
        skip.to = self.here
        self.store(node.at, target, other := self.alike(otherwise, self.value(otherwise, target)))
        done.to = self.here
        if one.type.kind == "dice":
            one, other, otherwise = other, one, then
        return Typed(target, self.joined(otherwise, one.type, other.type))

    def _comparison(self, node: Operation) -> Typed:
        left, right = map(self.value, node.arguments)
        kinds = {left.type.kind, right.type.kind}
        if "word" in kinds:
            return self._same_word(node, left, right)
        if kinds in ({"row"}, {"fighter"}) and node.sign in ("=", "!="):
            return Typed(Op(node.sign, (left.expr, right.expr)), FLAG)
        left, right = (_as_faces(each) for each in (left, right))
        lists = [each.type for each in (left, right) if each.type.kind == "faces"]
        sides = [
            each.expr if each.type.kind == "faces" else self.as_number(written, each)
            for written, each in zip(node.arguments, (left, right), strict=True)
        ]
        if not lists:
            return Typed(Op(node.sign, tuple(sides)), FLAG)
        way = "pairs" if len(lists) == 2 else "each"
        sign = node.sign if left.type.kind == "faces" else node.sign.translate(str.maketrans("<>", "><"))
        sides = sides if left.type.kind == "faces" else sides[::-1]
        return Typed(
            Op(way, (Const(sign), *sides)), Type("passes", None, any(each.is_single for each in lists))
        )

    def _same_word(self, node: Operation, left: Typed, right: Typed) -> Typed:
        for written, each in zip(node.arguments, (left, right), strict=True):
            if each.type.kind not in ("word", "row"):
                raise self.mismatch(written, each.type, "a word")
        if node.sign not in ("=", "!="):
            raise self.source.fault(node.at, "words can be compared only with = and !=.")
        # A define may be handed other words elsewhere.
        handed = self.scope.define.parameters if self.scope.define else ()
        is_handed = any(getattr(each, "text", None) in handed for each in node.arguments)
        for word, other in (left.expr, right.type.words), (right.expr, left.type.words):
            if isinstance(word, Const):
                self.findings.tested.add(word_key(word.value))
            if (
                isinstance(word, Const)
                and not is_handed
                and other
                and len(other) > 1
                and not names.match(word.value, other)
            ):
                self.findings.warnings[node.at] = names.unknown(word.value, other, "such word as")
        same = Op("same word", (as_word(left), as_word(right)))
        return Typed(same if node.sign == "=" else Op("not", (same,)), FLAG)

    def _call(self, node: Call, target: Read | None) -> Typed:
        name, arguments, declared = node.name, node.arguments, self.known.declared
        if name in declared.defines:
            return self.use(node, wants_value=True)
        if name not in FUNCTIONS:
            raise self.source.fault(
                node.at,
                names.unknown(
                    name,
                    [*declared.defines, *declared.grids, *FUNCTIONS, *NEWER_FUNCTIONS, CHOICES[2]],
                    "function",
                ),
            )
        if name in ("min", "max") and len(arguments) > 1:
            return Typed(Op(name, tuple(map(self.number, arguments))), NUMBER)
        if name in ("min", "max", "sum", "count", "highest", "lowest"):
            return self._of_list(node)
        argument = self.only_argument(node)
        if name == "faces":
            parts = [part for term in _added(argument) for part in (Const("+"), self.dice(term))]
            listing = Instruction("faces", node.at, Op("list", (Op("text", tuple(parts[1:])),)))
            return Typed(self.draw(listing, target), Type("faces"))
        return Typed(Op(name, ((self.exact if name in ROUNDINGS else self.number)(argument),)), NUMBER)

    def _of_list(self, node: Call) -> Typed:
        name = {"max": "highest", "min": "lowest"}.get(node.name, node.name)
        is_counted = node.name in ("highest", "lowest") and len(node.arguments) == 2
        written = node.arguments[0] if is_counted else self.only_argument(node)
        listed, type_ = _as_faces(self.value(written))
        if node.name == "count" and type_.kind in ("group", "pile"):
            return Typed(Op("length", (listed,)), NUMBER)
        if node.name == "count" and type_.kind == "by word":
            return Typed(Op("count words", (listed,)), NUMBER)
        if node.name == "count" and type_.kind == "steps":
            return Typed(Op("count steps", (listed,)), NUMBER)
        if name != node.name and type_ == DICE:
            self.findings.is_format_3 = True
            return Typed(Op(f"{name} roll", (listed,)), NUMBER)
        if name != node.name and type_.kind in ("number", "flag"):
            raise KindError(
                self.source.remark(
                    node.at, f'{node.name} needs two numbers or more, as in "{node.name}(damage, 1)".'
                )
            )
        if name == node.name and type_.kind in ("number", "flag", "dice"):
            cause = f'{name} looks at single dice, so ask for their faces, as in "{OF_FACES[name]}".'
            raise KindError(self.source.remark(syntax.start_of(written), cause))
        if type_.kind != "faces" and (type_.kind != "passes" or name not in ("sum", "count")):
            raise self.mismatch(written, type_, 'a list such as "faces(3d6)"')
        if name in ("sum", "count"):
            return Typed(
                Op("length" if (name, type_.kind) == ("count", "faces") else "sum", (listed,)), NUMBER
            )
        many = self.whole(node.arguments[1]) if is_counted else Const(1)
        few = Op(name, (listed, many))
        return (
            Typed(few, Type("faces", None, many == Const(1)))
            if is_counted
            else Typed(Op("sum", (few,)), NUMBER)
        )

    def only_argument(self, node: Call) -> Expression:
        if len(node.arguments) != 1:
            raise self.source.fault(
                node.at, f"{node.name} takes one value in its brackets, not {len(node.arguments)}."
            )
        return node.arguments[0]

    def alike(self, node: Expression, found: Typed) -> Typed:
        """Among alternatives, a list of one is what it holds."""
        if not found.type.is_single:
            return found
        return Typed(self.as_number(node, found), NUMBER if found.type.kind == "faces" else FLAG)

    def dice(self, node: Expression) -> Expr:
        """The text of some dice."""
        if isinstance(node, syntax.Dice):
            text = Op("text", tuple(self._dice_parts(node.parts)))
            count = text.arguments[0] if text.arguments[1:] and node.parts[0] == "" else None
            # With no dice to roll, their sides need not make sense.
            return Op("if", (count, text, Const("0"))) if count else text
        if isinstance(node, Call) and node.name == "roll":
            node = self.only_argument(node)
            if isinstance(node, syntax.Dice):
                return self.dice(node)
            was_exact, self.is_exact = self.is_exact, False
            found, self.is_exact = self.value(node), was_exact
            # As in roll(1d6 + 2), which is rolled where it stands, or a cell that holds a plain number.
            is_cell = isinstance(found.expr, Op) and found.expr.name == "cell"
            if found.type != DICE and (is_cell or not folding.is_plain(node)):
                return Op("whole", (self.as_number(node, found),))
        else:
            found = self.value(node)
        if found.type.kind != "dice":
            raise self.mismatch(node, found.type, TO_ROLL)
        return found.expr

    def _dice_parts(self, parts: Sequence[folding.Part]) -> Iterator[Expr]:
        for part in filter(None, parts):
            if isinstance(part, syntax.Gap):
                number = self.whole(part.inner)
                yield Op(
                    "whole", (Op("max", (number, Const(0))) if part.role in ("count", "keep") else number,)
                )
            else:
                yield Const(part) if isinstance(part, str) else self.dice(part)

    def draw(self, instruction: Instruction, target: Read | None) -> Read:
        """Emit a roll or a choice. It takes the name of a working value only if it is the whole of that."""
        is_roll = instruction.kind in CHANCES
        if is_roll and not self.part.rolls:
            raise self.source.fault(instruction.at, f"{self.part.title} cannot roll dice.")
        instruction.target = target = target or self.temporary()
        endings = ("roll", "dice", "throw") if is_roll else ("choice", "option")
        labels = [f"{self.purpose.strip('_')}_{each}".strip("_") for each in endings]
        if not is_roll and self.scope.result is target:
            labels.insert(0, self.purpose)
        free = next((each for each in labels if names.key(each) not in self.findings.labels), labels[0])
        own = self.program.labels.get(target.key) or self.program.captions.get(target.key, "")
        instruction.label = (
            (own.strip("_") if own[:1] == "_" else own) if target.key[0] != "#" and own else free
        )
        self.program.captions.setdefault(target.key, "dice")
        self.emit(instruction)
        return target


def plain_value(column: Column) -> Typed:
    """The default of a column or an option, as an expression."""
    if column.type == FRACTION:
        ratio = Fraction(str(column.default))
        return Typed(Op("/", (Const(ratio.numerator), Const(ratio.denominator))), FRACTION)
    return Typed(Const(dice.parse(column.default) if column.type == DICE else column.default), column.type)


def as_word(found: Typed) -> Expr:
    """A row stands for its name."""
    return Op("name", (found.expr,)) if found.type.kind == "row" else found.expr


def _as_faces(found: Typed) -> Typed:
    """The numbers of a value with parts are added up, compared and counted as a list of faces is."""
    if found.type.kind != "parts" or found.type.member not in (NUMBER, FLAG):
        return found
    listed = Op("list", tuple(each.expr for each in found.parts().values()))
    return (
        Typed(listed, Type("passes"))
        if found.type.member == FLAG
        else Typed(Op("descending", (listed,)), Type("faces"))
    )


def _either(test: Expr, one: Typed, other: Typed, type_: Type) -> Typed:
    if type_.kind not in ("parts", "symbols"):
        return Typed(Op("if", (test, one.expr, other.expr)), type_)
    pairs = zip(one.parts().values(), other.parts().values(), strict=True)
    return Typed(Op("parts", tuple(Op("if", (test, x.expr, y.expr)) for x, y in pairs)), type_)


def _each_rolled(node: Expression) -> Expression:
    """`roll(a if test else b)` means `roll(a) if test else roll(b)`. Written dice need no `roll`."""
    if isinstance(node, Operation) and node.sign == "if":
        test, *branches = node.arguments
        return Operation(node.at, "if", (test, *map(_each_rolled, branches)))
    is_column = isinstance(node, syntax.Name) or getattr(node, "sign", getattr(node, "name", "")) in (
        "part",
        "field",
        *GIVE_DICE,
    )
    return Call(node.at, "roll", (node,)) if is_column else node


def _added(node: Expression) -> list[Expression]:
    if isinstance(node, Operation) and node.sign == "+":
        return [term for part in node.arguments for term in _added(part)]
    return [node]
