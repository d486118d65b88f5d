"""Typed text to an expression, by recursive descent: one method for each level of precedence."""

from collections.abc import Sequence

from tiltyard.dice.limits import MOST_NESTING, MOST_SIDES
from tiltyard.dice.modifiers import read_modifiers, read_sign, read_tally, skip_critical_marks
from tiltyard.dice.scanner import Scanner
from tiltyard.dice.syntax import (
    COMPARISONS,
    FUDGE,
    ROUNDINGS,
    Call,
    Chain,
    Group,
    Keep,
    Negative,
    Node,
    Number,
    Pool,
    is_attack_die,
    leaves_one,
)
from tiltyard.errors import TiltyardError


def read(text: str) -> Node:
    """The expression that `text` spells, or an error that points at the place."""
    parser = _Parser(text)
    if parser.done:
        raise TiltyardError('the dice are blank. Write something such as "2d6+1".')
    node = parser.test()
    if parser.sees(")", "}"):
        raise parser.fault("this bracket was never opened.")
    if not parser.done:
        raise parser.fault('expected a sign such as "+", a modifier such as "kh3", or the end.')
    return node


class _Parser(Scanner):
    depth = 0
    last_term: tuple[Pool | Group, int] | None = None  # with where it ends

    def test(self) -> Node:
        left = self.sum()
        if not self.sees(*COMPARISONS):
            return left
        self.refuse_stuck_comparison()
        test = Chain(left, ((read_sign(self), self.sum()),))
        if self.sees(*COMPARISONS):
            raise self.fault('compare two things at a time, as in "(1d20 >= 5)*(1d20 >= 10)".')
        return test

    def sum(self) -> Node:
        first, rest = self.product(), []
        while sign := self.take("+", "-"):
            rest.append((sign, self.product()))
        return Chain(first, tuple(rest)) if rest else first

    def product(self) -> Node:
        first, rest = self.signed(), []
        while sign := self.take("*", "/", "x"):
            rest.append((sign.replace("x", "*"), self.signed()))
        return Chain(first, tuple(rest)) if rest else first

    def signed(self) -> Node:
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign == "-"
        return Negative(self.term()) if negative else self.term()

    def term(self) -> Node:
        if name := self.take("min", "max", *ROUNDINGS):
            self.expect("(")
            return Call(name, self.inside(")", several=name not in ROUNDINGS))
        if self.take("{"):
            return self.group()
        if self.take("("):
            (node,) = self.inside(")", several=False)
        elif self.sees("d", "w"):
            node = Number(1)
        else:
            node = Number(self.number('a number or dice such as "2d6"'))
        return self.pool(node) if self.take("d", "w") else node

    def inside(self, closing: str, several: bool) -> tuple[Node, ...]:
        self.depth += 1
        if self.depth > MOST_NESTING:
            raise self.past_limit(f"brackets can be at most {MOST_NESTING} deep.")
        nodes = [self.test()]
        while several and self.take(","):
            nodes.append(self.test())
        self.expect(closing)
        self.depth -= 1
        return tuple(nodes)

    def group(self) -> Group:
        members = self.inside("}", several=True)
        modifiers, tally = read_modifiers(self, None), read_tally(self, None)
        group = Group(members, tuple(each for each in modifiers if isinstance(each, Keep)), tally)
        self.last_term = group, self.at
        return group

    def pool(self, count: Node) -> Pool:
        start, faces = self.at, self.faces()
        self.last_faces = start, self.at
        modifiers = read_modifiers(self, faces)
        if is_attack_die(Pool(count, faces, modifiers, None)):
            skip_critical_marks(self, len(faces), is_kept=count != Number(1))
        pool = Pool(count, faces, modifiers, read_tally(self, faces))
        if self.sees("x"):
            explode, multiply = (self.rewritten(self.at, self.at + 1, sign) for sign in "!*")
            raise self.fault(f'"x" is ambiguous. Write {explode} to explode, or {multiply} to multiply.')
        self.last_term = pool, self.at
        return pool

    def faces(self) -> Sequence[int]:
        start = self.at
        if self.take("%"):
            return range(1, 101)
        if self.take("f"):
            return FUDGE
        if self.take("{"):
            faces = [self.number("a face", signed=True)]
            while self.take(","):
                faces.append(self.number("a face", signed=True))
            self.expect("}")
            return tuple(sorted(faces))
        sides = self.number('the number of sides, as in "2d6"')
        if sides == 0:
            raise self.fault("a die needs at least one side.", start)
        if sides > MOST_SIDES:
            raise self.past_limit(f"a die can have at most {MOST_SIDES:,} sides.", start)
        return range(1, sides + 1)

    def refuse_stuck_comparison(self) -> None:
        if self.last_term is None or self.spaced(self.at):
            return
        term, end = self.last_term
        if end != self.at or term.tally or leaves_one(term):
            return
        sign = read_sign(self)
        count, total = (self.rewritten(end, self.at, each) for each in (f"cs{sign}", f" {sign} "))
        raise self.fault(
            f"this could count dice or test their total. Write {count} to count the dice that pass, "
            f"or {total} to test the total.",
            end,
        )
