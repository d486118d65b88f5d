"""Checking groups and choices, and writing out the loops that they need."""

from collections.abc import Iterator
from contextlib import contextmanager

from tiltyard.language.checking import folding
from tiltyard.language.checking.expressions import CHOICES, Expressions, Findings
from tiltyard.language.checking.scopes import PARTS, Names, Part, Typed
from tiltyard.language.limits import MOST_REPEATS
from tiltyard.language.program import (
    BY_WORD,
    FIGHTER,
    FOE,
    IT,
    NUMBER,
    WORD,
    ByWord,
    Const,
    Expr,
    Instruction,
    Op,
    Read,
    Type,
)
from tiltyard.language.reading import syntax
from tiltyard.language.reading.syntax import Call, Expression, Operation

EMPTY = Op("list", ())


class Groups(Expressions):
    """A group is a list of fighters, rows, numbers or words. The options of a choice are one too."""

    def __init__(self, known: Names, part: Part, findings: Findings) -> None:
        super().__init__(known, part, findings)
        self.stops: list[Instruction] = []  # the jumps to the end of the block
        self.offered: dict[int, Typed] = {}  # by a choice's place: its options, if they were worked out ahead
        self.rounds: Expr = Const(1)  # how many times the line in hand is repeated
        self.loops = 0  # around the line in hand

    def special(self, node: Call | Operation, target: Read | None) -> Typed | None:
        match node:
            case Call(name=name) if name in CHOICES:
                return self._choice(node, target)
            case Call(name=name) if name in self.known.declared.defines:
                return None
            case Call(name="all_of", arguments=(_, *_)):
                self.findings.is_format_3 = True
                return self._together(node)
            case Call(name="all_of"):
                self.findings.is_format_3 = True
                return Typed(EMPTY, Type("group", member=WORD))
            case Call(name="targets"):
                if FOE not in self.part.sides or self.part is PARTS["order"]:
                    raise self.source.fault(node.at, f"{self.part.title} cannot pick targets.")
                picked = Op("targets", (self.whole(self.only_argument(node)),))
                return self.kept(node.at, Typed(picked, Type("group", member=FIGHTER)))
            case Operation() if syntax.is_by_word(node):
                self.findings.is_format_3 = True
                return Typed(Const(ByWord()), BY_WORD)
            case Call(name="first", arguments=(group, many)):
                found = self.group(group)
                return found._replace(expr=Op("first", (found.expr, self.whole(many))))
            case Call(name="first"):
                raise self.source.fault(node.at, 'first takes a group and a number, as in "first(foes, 3)".')
            case Call(name="random"):
                found = self._not_empty(node.at, self.group(self.only_argument(node)))
                self.findings.used.add(member_of(found).table)
                picking = Instruction(
                    "pick", node.at, Op("list", (found.expr, Const("a random pick"))), offers=member_of(found)
                )
                return Typed(self.draw(picking, target), member_of(found))
            case Operation(sign="to"):
                self.findings.is_format_3 = True
                return Typed(
                    Op("range", tuple(map(self.whole, node.arguments))), Type("group", member=NUMBER)
                )
            case Operation(sign="where" | "by"):
                return self._sifted(node)
        return None

    def group(self, node: Expression) -> Typed:
        """The names of a value's parts serve as a group of words, and a list of faces as one of numbers.

        A deck or a pile serves as a group of its cards, and numbers by word as one of their words.
        """
        found, self.findings.is_format_3 = self.value(node), True
        if found.type.kind == "parts":
            return Typed(Const(found.type.words), Type("group", member=Type("word", found.type.words)))
        if found.type.kind == "steps" and self.part.writes:
            return Typed(Op("step starts", (found.expr,)), Type("group", member=NUMBER))
        if found.type == BY_WORD:
            return Typed(Op("words", (found.expr,)), Type("group", member=WORD))
        if found.type.kind == "faces":
            return Typed(found.expr, Type("group", member=NUMBER))
        if found.type.kind == "pile":
            return Typed(found.expr, Type("group", member=self.known.declared.grids[found.type.table].type))
        if found.type.kind != "group":
            raise self.mismatch(node, found.type, 'a group such as "foes"')
        return found

    @contextmanager
    def repeating(self, at: int, times: Expr) -> Iterator[None]:
        """What is emitted inside runs so many times."""
        left, outer = self.temporary(), self.rounds
        self.emit(Instruction("set", at, times, left))
        if isinstance(times, Const) and isinstance(outer, Const):
            self.rounds = Const(max(times.value, 0) * outer.value)
            if self.rounds.value > MOST_REPEATS:
                cause = f"this is past the limit of {MOST_REPEATS:,} repeats, counting any around it."
                raise self.source.fault(at, cause)
        else:
            self.rounds = self.temporary()
            self.emit(Instruction("set", at, Op("repeats", (left, outer)), self.rounds))
        with self.looping(at, Op(">", (left, Const(0)))):
            yield
            self.emit(Instruction("set", at, Op("-", (left, Const(1))), left))
        self.rounds = outer

    @contextmanager
    def looping(self, at: int, is_due: Expr) -> Iterator[None]:
        """What is emitted inside runs while a test holds."""
        skip, start = self.emit(Instruction("test", at, is_due)), self.here
        self.loops += 1
        yield
        self.emit(Instruction("test", at, Op("not", (is_due,)), to=start))
        skip.to, self.loops = self.here, self.loops - 1
        self.program.loops.append(range(start, self.here))

    @contextmanager
    def for_each(self, at: int, group: Typed) -> Iterator[Typed]:
        """What is emitted inside runs for each member that the group has now. Gives the member."""
        members, index = self.kept(at, group).expr, self.temporary()
        self.emit(Instruction("set", at, Const(0), index))
        with self.looping(at, Op("<", (index, Op("length", (members,))))):
            yield Typed(Op("item", (members, index)), member_of(group))
            self.emit(Instruction("set", at, Op("+", (index, Const(1))), index))

    def options(self, node: Call) -> Typed:
        """The group that a choice offers."""
        if not self.part.chooses or self.part is PARTS["order"]:
            cause = f"nothing can be chosen in {self.part.title}, only in a turn or an exchange."
            raise self.source.fault(node.at, cause)
        if not node.arguments:
            raise self.source.fault(node.at, 'a choice needs its options, as in choose("attack", "defend").')
        return self._not_empty(node.at, self._together(node))

    def _together(self, node: Call) -> Typed:
        """One group of all that a call's values stand for."""
        was_exact, self.is_exact = self.is_exact, False
        (listed, type_), *others = map(self.offer, node.arguments)
        for written, (more, other) in zip(node.arguments[1:], others, strict=True):
            listed, type_ = _followed_by(listed, more), self.joined(written, type_, other)
        self.is_exact = was_exact
        return Typed(listed, Type("group", member=type_))

    def offer(self, node: Expression) -> tuple[Expr, Type]:
        """The list that one option of a choice stands for, and the type of what it holds."""
        if isinstance(node, Operation) and node.sign == "offer":
            self.findings.is_format_3 = True
            test, option = self.test(node.arguments[0]), node.arguments[1]
            if folding.is_plain(option):
                listed, type_ = self.offer(option)
                return Op("if", (test, listed, EMPTY)), type_
            self.emit(Instruction("set", node.at, EMPTY, kept := self.temporary()))
            skip = self.emit(Instruction("test", node.at, test))
            listed, type_ = self.offer(option)
            self.emit(Instruction("set", node.at, listed, kept))
            skip.to = self.here
            return kept, type_
        found = self.alike(node, self.value(node))
        if found.type.kind in ("group", "parts"):
            found = found if found.type.kind == "group" else self.group(node)
            return found.expr, member_of(found)
        if found.type.kind not in ("number", "flag", "word", "row", "fighter") and not self.part.writes:
            raise self.mismatch(node, found.type, "a number")
        return Op("list", (found.expr,)), found.type

    def _choice(self, node: Call, target: Read | None) -> Typed:
        options = self.offered.pop(node.at, None) or self.options(node)
        choice = Instruction(
            "foe.choose" if node.name == CHOICES[2] else "choose",
            node.at,
            options.expr,
            offers=member_of(options),
        )
        return Typed(self.draw(choice, target), member_of(options))

    def _not_empty(self, at: int, group: Typed) -> Typed:
        """The group, after a line that ends the turn if it has no members."""
        if _is_never_empty(group.expr):
            return group
        if not self.part.is_block or self.part is PARTS["order"]:
            raise self.source.fault(at, f"{self.part.title} cannot pick from a group.")
        group = self.kept(at, group)
        self.stops.append(self.emit(Instruction("test", at, Op("length", (group.expr,)))))
        return group

    def _sifted(self, node: Operation) -> Typed:
        """`GROUP where TEST` or `GROUP by NUMBER`."""
        at, (written, about), outer = node.at, node.arguments, self.scope.values.get(IT)
        group, found = self.kept(at, self.group(written)), self.temporary()
        self.emit(Instruction("set", at, EMPTY, found))
        with self.for_each(at, group) as member:
            self.scope.values[IT] = member = self.kept(at, member)
            skip = self.emit(Instruction("test", at, self.test(about))) if node.sign == "where" else None
            self.emit(
                Instruction(
                    "set", at, Op("append", (found, member.expr if skip else self.whole(about))), found
                )
            )
            if skip:
                skip.to = self.here
        del self.scope.values[IT]
        self.scope.values |= {IT: outer} if outer else {}
        return group._replace(expr=found if skip else Op("sorted", (group.expr, found)))


def member_of(group: Typed) -> Type:
    return group.type.member or NUMBER


def _followed_by(one: Expr, other: Expr) -> Expr:
    match one, other:
        case Op("list", ours), Op("list", theirs):
            return Op("list", ours + theirs)
        case Op("joined", ours), _:
            return Op("joined", (*ours, other))
    return Op("joined", (one, other))


def _is_never_empty(listed: Expr) -> bool:
    match listed:
        case Op("joined", parts):
            return any(map(_is_never_empty, parts))
        case Op("list", items) | Const(items):
            return bool(items)
    return False


def is_choice(node: syntax.Node, by_foe: bool) -> bool:
    return isinstance(node, Call) and node.name in (CHOICES[2:] if by_foe else CHOICES[:2])
