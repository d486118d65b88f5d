"""Checking what gives or reads a row: lookup tables, dice with symbols, decks, parts and keywords."""

from abc import abstractmethod
from collections.abc import Sequence

from tiltyard import names
from tiltyard.language.checking import folding
from tiltyard.language.checking.grids import Grid
from tiltyard.language.checking.groups import Groups, member_of
from tiltyard.language.checking.scopes import PARTS, Typed, cell, owned
from tiltyard.language.program import (
    BLANK,
    BY_WORD,
    DICE,
    FLAG,
    FRACTION,
    IT,
    NUMBER,
    WORD,
    Const,
    Expr,
    Instruction,
    Op,
    Read,
    Type,
    word_key,
)
from tiltyard.language.reading import syntax
from tiltyard.language.reading.syntax import Call, Constant, Expression, Operation

FACES = Type("faces")
MOST_COUNTED_AT_ONCE = 20  # dice, against two marks


class Rows(Groups):
    @abstractmethod
    def change(self, at: int, track: Typed, value: Expr) -> None:
        """Emit the setting of a track."""

    def special(self, node: Call | Operation, target: Read | None) -> Typed | None:
        match node:
            case Call(name=name) if name in self.known.declared.defines:
                return None
            case Call(name=name) if name in self.known.declared.grids:
                return self._look_up(node)
            case Call(name="roll", arguments=pools) if any(map(self._is_symbol_dice, pools)):
                return self._symbols(node)
            case Call(name="draw"):
                return self._card(node, target)
            case Call(name="shuffle"):
                raise self.source.fault(node.at, "shuffle gives no value, so it goes on a line of its own.")
            case Call(name="doubled"):
                self.findings.is_format_3 = True
                written = self.only_argument(node)
                return Typed(Op("doubled", (self.dice(folding.unrolled(written) or written),)), DICE)
            case Call(name="counts"):
                return self._counts(node, target)
            case Call(name="keyword"):
                return self._keywords_value(node)
            case Call(
                name="chance"
                | "is_blank"
                | "step"
                | "with_advantage"
                | "with_disadvantage"
                | "curve"
                | "times"
                | "is_plain"
                | "mean"
                | "explodes"
                | "mentions"
                | "alternatives"
            ):
                self.findings.is_format_3 = True
                return self._function(node)
            case Operation(sign="has", arguments=(row, word)):
                return self._has(row, word)
            case Operation(sign="field", arguments=(call, Constant(value=name))):
                return self.known.member(self.value(call), str(name), node.at + 1, self.part)
            case Operation(sign="part", arguments=(whole, part)):
                return self._part(whole, part)
            case Operation(sign="of"):
                raise self.source.fault(node.at, '"of" counts dice with symbols, as in "roll(2 of red)".')
        return super().special(node, target)

    def _function(self, node: Call) -> Typed:
        match node.name, node.arguments:
            case "chance", _:
                dice = Op("as chance", (self.exact(self.only_argument(node)),))
                rolled = self.draw(Instruction("roll", node.at, Op("list", (dice,))), None)
                return Typed(Op(">", (rolled, Const(0))), FLAG)
            case "is_blank", _:
                return Typed(self._blank(node, self.value(self.only_argument(node)).expr), FLAG)
            case "mean", _:
                text = (self.dice(self.only_argument(node)),)
                return Typed(Op("/", (Op("mean top", text), Op("mean bottom", text))), FRACTION)
            case "is_plain", _:
                return Typed(Op("is plain", (self.dice(self.only_argument(node)),)), FLAG)
            case "explodes", _:
                return Typed(Op("explodes", (self.dice(self.only_argument(node)),)), FLAG)
            case "alternatives", _:
                word = self._word(self.only_argument(node)).expr
                return Typed(Op("alternatives", (word,)), Type("group", member=WORD))
            case "mentions", (syntax.Name(text=name) as written, word) if "." in name and (
                listed := self.value(written)
            ).type == Type("group", member=WORD):
                return Typed(Op("mentions", (listed.expr, self._word(word).expr)), FLAG)
            case "mentions", _:
                use = 'a column that lists words and one word, as in mentions(foe.resists, "pierce")'
                raise self.source.fault(node.at, f"mentions takes {use}.")
            case "step", (written, number, below):
                steps = self.value(written)
                if steps.type.kind != "steps":
                    raise self.mismatch(written, steps.type, 'a column such as "bands = steps of dice"')
                holds_dice = member_of(steps) == DICE
                otherwise = Op("as dice", (self.dice(below),)) if holds_dice else self.whole(below)
                return Typed(Op("step", (steps.expr, self.number(number), otherwise)), member_of(steps))
            case "step", _:
                example = "step(my.weapon.bands, distance, my.weapon.damage)"
                raise self.source.fault(node.at, f"step takes three values, as in {example}.")
            case "curve", arguments if (
                len(arguments) > 3 and len(arguments) % 2 and self.part is PARTS["column"]
            ):
                return Typed(Op("curve", tuple(map(self.exact, arguments))), FRACTION)
            case "curve", _:
                use = "a number and then two or more points, as in curve(mm, 1, 55, 2, 175)"
                raise self.source.fault(node.at, f"curve works out a column. It takes {use}.")
            case "times", (number, rolled):
                return Typed(
                    Op("times", (self.whole(number), self.dice(folding.unrolled(rolled) or rolled))), DICE
                )
            case "times", _:
                raise self.source.fault(
                    node.at, "times takes a number and dice, as in times(3, my.weapon.shots)."
                )
            case name, (rolled, *more) if len(more) < 2:
                extra, keep = self.whole(more[0]) if more else Const(1), "kl" if "dis" in name else "kh"
                return Typed(Op("extra dice", (self.dice(rolled), extra, Const(keep))), DICE)
        raise self.source.fault(node.at, f"{node.name} takes dice, and may take how many to add to them.")

    def _counts(self, node: Call, target: Read | None) -> Typed:
        """How many of so many dice reach a mark. With several marks it is a list, from the greatest count."""
        if len(node.arguments) < 3:
            use = "a number of dice, their kind and what they must reach, as in counts(my.shots, 1d6, 4)"
            raise self.source.fault(node.at, f"counts takes {use}.")
        (number, die, *marks), self.findings.is_format_3 = node.arguments, True
        count, dice = self.kept(node.at, Typed(self.whole(number), NUMBER)).expr, self.dice(die)
        needed, target = [self.whole(each) for each in marks], target or self.temporary()
        if len(needed) != 2:
            return Typed(self._counted(node.at, target, count, dice, *needed), FACES if marks[1:] else NUMBER)
        # A large pool is counted against one mark at a time, since the pairs of counts would be too many to
        # list.
        at, (low, high) = node.at, (Op(each, tuple(needed)) for each in ("min", "max"))
        skip = self.emit(Instruction("test", at, Op("<=", (count, Const(MOST_COUNTED_AT_ONCE)))))
        self._counted(at, target, count, dice, *needed)
        done = self.emit(Instruction("jump", at))
        skip.to, first = self.here, self._counted(at, None, count, dice, low)
        second = self._counted(at, None, first, Op("share reaching", (dice, low, high)), Const(1))
        self.emit(Instruction("set", at, Op("list", (first, second)), target))
        done.to = self.here
        return Typed(target, FACES)

    def _counted(self, at: int, target: Read | None, *arguments: Expr) -> Read:
        return self.draw(Instruction("counts", at, Op("list", arguments)), target)

    def _blank(self, node: Call, read: Expr) -> Expr:
        """What reads whether a cell is blank, given what reads the cell."""
        table = name = ""
        match read:
            case Op("/", (top, _)):
                return self._blank(node, top)
            case Op("of", (fighter, inner)):
                return Op("of", (fighter, self._blank(node, inner)))
            case Op("cell", (row, Const(table), Const(name))):
                name = name.partition("[")[0]
                read = Op("cell", (row, Const(table), Const(name + BLANK)))
            case Read("column" | "option"):
                table, _, name = read.name.partition("[")[0].rpartition(".")
                table = "options" if read.scope == "option" else table or self.known.table
                read = Read(read.scope, read.key.partition("[")[0] + BLANK, read.at)
        column = self.known.declared.columns.get(table, {}).get(name)
        if isinstance(read, Read) and ".armor." in read.key and self.known.declared.layers:
            raise self.source.fault(
                node.at, "among layers, a blank counts as 0. Test it in a column of the armor."
            )
        if not column or not column.may_be_blank:
            raise self.source.fault(node.at, 'only a column such as "reach = number or blank" can be blank.')
        return read

    def _has(self, written: Expression, member: Expression) -> Typed:
        """Whether a list or numbers by word hold a word or a number, or a row has a keyword."""
        listed = self.value(written) if isinstance(written, syntax.Name) else None
        if listed and listed.type == BY_WORD:
            return Typed(Op("has word", (listed.expr, self._word(member).expr)), FLAG)
        if not listed or listed.type.kind != "group" or member_of(listed).kind not in ("word", "number"):
            return self._keyword(written, member, "has", FLAG)
        wanted = self._word(member).expr if member_of(listed).kind == "word" else self.whole(member)
        return Typed(Op("among", (wanted, listed.expr)), FLAG)

    # Lookup tables, dice and decks

    def _look_up(self, node: Call) -> Typed:
        grid, written = self.known.declared.grids[node.name], self.only_argument(node)
        if grid.written.kind != "table":
            raise self.known.unknown(node.name, node.at, self.part, self.scope)
        self.findings.used.add(node.name)
        key = self._word(written).expr if grid.has_words else self.whole(written)
        return Typed(Op("look up", (Const(grid), key)), grid.type)

    def _word(self, node: Expression) -> Typed:
        found = self.value(node)
        if found.type.kind == "row":
            return Typed(Op("name", (found.expr,)), Type("word", found.type.words))
        if found.type.kind != "word":
            raise self.mismatch(node, found.type, "a word")
        return found

    def _is_symbol_dice(self, node: Expression) -> bool:
        if isinstance(node, syntax.Name) and node.text in self.known.declared.grids:
            return not self.known.find(node.text, node.at, self.part, self.scope)
        return isinstance(node, Operation) and node.sign == "of"

    def _die(self, node: Expression) -> tuple[Expr, Grid]:
        """How many of which die `2 of red`, or `red` alone, is."""
        count, die = (
            node.arguments
            if isinstance(node, Operation) and node.sign == "of"
            else (Constant(node.at, 1), node)
        )
        known = {name: each for name, each in self.known.declared.grids.items() if each.written.kind == "die"}
        if not isinstance(die, syntax.Name):
            raise self.source.fault(
                syntax.start_of(die), "dice with symbols are rolled apart from other dice."
            )
        if die.text not in known:
            raise self.source.fault(die.at, names.unknown(die.text, known, "die"))
        self.findings.used.add(die.text)
        if any(each.kind == "word" for each in known[die.text].columns.values()):
            raise self.source.fault(die.at, "the columns of a die are added up, so they cannot hold words.")
        return self.whole(count), known[die.text]

    def _symbols(self, node: Call) -> Typed:
        """The dice are thrown one at a time, and each column has a running total."""
        at, pools = node.at, list(map(self._die, node.arguments))
        totals = {name: self.temporary() for _, grid in pools for name in grid.columns}
        for total in totals.values():
            self.emit(Instruction("set", at, Const(0), total))
        for count, grid in pools:
            with self.repeating(at, count):
                throw = Instruction(
                    "pick", at, Op("list", (Const(grid.pile), Const(f"a {grid.written.name} die")))
                )
                face = Typed(self.draw(throw, None), grid.type)
                for name, type_ in grid.columns.items():
                    shown = cell(face, name, type_).expr
                    if type_ == DICE:
                        shown = self.draw(Instruction("roll", at, Op("list", (shown,))), None)
                    self.emit(Instruction("set", at, Op("+", (totals[name], shown)), totals[name]))
        return Typed(Op("parts", tuple(totals.values())), Type("symbols", tuple(totals)))

    def _pile(self, node: Call) -> tuple[Typed, Grid]:
        written = self.only_argument(node)
        pile = self.value(written)
        if pile.type.kind != "pile":
            raise self.mismatch(written, pile.type, "a pile of cards")
        if isinstance(pile.expr, Const):
            fix = f'Declare one, as in "pile = {pile.type.table}", and write "{node.name}(my.pile)".'
            raise self.source.fault(
                node.at, f"a deck never changes, but a track can hold a pile of it. {fix}"
            )
        if not self.part.is_block:
            raise self.source.fault(node.at, f"{self.part.title} cannot change a pile.")
        return pile, self.known.declared.grids[pile.type.table]

    def shuffle(self, node: Call) -> None:
        pile, deck = self._pile(node)
        self.change(node.at, pile, Const(deck.pile))

    def _card(self, node: Call, target: Read | None) -> Typed:
        at, (pile, deck) = node.at, self._pile(node)
        skip = self.emit(Instruction("test", at, Op("not", (Op("length", (pile.expr,)),))))
        self.change(at, pile, Const(deck.pile))
        skip.to = self.here
        card = self.draw(Instruction("pick", at, Op("list", (pile.expr, Const("the pile")))), target)
        self.change(at, pile, Op("without", (pile.expr, card)))
        return Typed(card, deck.type)

    # Parts

    def _part(self, written: Expression, part: Expression) -> Typed:
        if (listed := self.scope.values.get(getattr(written, "text", ""))) and listed.type.kind == "faces":
            self.findings.is_format_3 = True
            few = Op("highest", (self.value(written).expr, place_ := self.whole(part)))
            return Typed(Op("face", (few, place_)), NUMBER)
        whole = self.with_parts(written)
        if whole.type.kind == "each foe":
            return Typed(Op("against", (whole.expr, self.fighter(part))), member_of(whole))
        if whole.type == BY_WORD:
            return Typed(Op("number for", (whole.expr, self._word(part).expr)), NUMBER)
        place, parts = self.place(whole, part), [each.expr for each in whole.parts().values()]
        return Typed(
            parts[place.value] if isinstance(place, Const) else Op("nth", (place, *parts)), member_of(whole)
        )

    def with_parts(self, written: Expression) -> Typed:
        one_part, self.one_part = self.one_part, ""
        whole, self.one_part = self.value(written), one_part
        if whole.type.kind not in ("parts", "each foe", "by word"):
            raise self.mismatch(written, whole.type, "a value with parts")
        return whole

    def fighter(self, node: Expression) -> Expr:
        found = self.value(node)
        if found.type.kind != "fighter":
            raise self.mismatch(node, found.type, "a fighter")
        return found.expr

    def place(self, whole: Typed, part: Expression) -> Expr:
        """Which of a value's parts is meant, counting from 0."""
        word, parts = self._word(part), whole.type.words or ()
        for each in filter(None, word.type.words or ()):
            # A word that an earlier line has tested for is taken to have been dealt with there.
            is_tested = not isinstance(part, Constant) and word_key(each) in self.findings.tested
            if names.match(each, parts) is None and not is_tested:
                cause = names.unknown(each, parts, "part")
                if isinstance(word.expr, Const):
                    raise self.source.fault(syntax.start_of(part), cause)
                self.findings.warnings[syntax.start_of(part)] = f'this can be "{each}", but {cause}'
        if isinstance(word.expr, Const) and (name := names.match(word.expr.value, parts)):
            return Const(parts.index(name))
        return Op("place", (word.expr, Const(parts)))

    # Keywords

    def _keywords_value(self, node: Call) -> Typed:
        """`keyword(row, "word")` is a number.

        With dice as a third value it is dice, and that is its default.
        """
        if len(node.arguments) not in (2, 3):
            raise self.source.fault(
                node.at, 'keyword takes a row and a word, as in keyword(my.weapon, "lethal").'
            )
        row, word, *rest = node.arguments
        if rest and isinstance(rest[0], syntax.Dice):
            value, default = self._keyword(row, word, "dice", DICE).expr, Op("as dice", (self.dice(rest[0]),))
            return Typed(Op("if", (self._keyword(row, word, "has", FLAG).expr, value, default)), DICE)
        found = self._keyword(row, word, "number", NUMBER)
        if not rest:
            return found
        return Typed(
            Op("if", (self._keyword(row, word, "has", FLAG).expr, found.expr, self.whole(rest[0]))), NUMBER
        )

    def dice(self, node: Expression) -> Expr:
        """Where dice are wanted, a keyword's value is read as dice: the D3 of "Sustained Hits D3"."""
        match node:
            case Call(name="roll", arguments=(Call(name="keyword", arguments=(row, word)),)):
                if "keyword" not in self.known.declared.defines:
                    return self._keyword(row, word, "dice", DICE).expr
        return super().dice(node)

    def _keyword(self, written: Expression, word: Expression, kind: str, type_: Type) -> Typed:
        """Each use of a keyword is a cell of its own, which is worked out once for each row."""
        if not isinstance(word, Constant) or not isinstance(word.value, str) or not names.key(word.value):
            raise self.source.fault(syntax.start_of(word), 'a keyword is written in quotes, as in "rending".')
        row, name = self._with_keywords(written), f"#{kind} {names.key(word.value)}"
        table = row.type.table or "fighter"
        if not any(each.kind == "keywords" for each in self.known.cells(table).values()):
            raise self.source.fault(
                written.at, f'"{table}:" needs a column of them, such as "traits = keywords".'
            )
        self.findings.keywords.setdefault(table, set()).add(name)
        match row.expr:
            case Read("fighter", side):
                return Typed(Read("column", f"{side}.{name}", written.at), type_)
            case Read("column", key):
                return Typed(Read("column", key.replace("#row", name), written.at), type_)
        return (
            cell(row, name, type_)
            if row.type.table
            else owned(row.expr, Typed(Read("column", f"{IT}.{name}"), type_))
        )

    def _with_keywords(self, written: Expression) -> Typed:
        """The row or the fighter that is meant. Its column of keywords may be named in its place."""
        found = self.value(written)
        if found.type.kind == "keywords" and isinstance(written, syntax.Name):
            return self.named(written.text.rpartition(".")[0] or "my", written.at)
        if found.type.kind not in ("row", "fighter"):
            raise self.mismatch(written, found.type, "a fighter or its gear")
        return found


def parts_named(nodes: Sequence[Expression], types: dict[str, Type]) -> tuple[str, ...] | None:
    """The parts of the first value that these expressions use whole, as `left = points` does."""
    inside = {
        id(node.arguments[0])
        for node in syntax.walk(*nodes)
        if (isinstance(node, Operation) and node.sign == "part")
        or (isinstance(node, Call) and len(node.arguments) == 1)
    }
    used = (
        each.text.removeprefix("my.")
        for each in syntax.walk(*nodes)
        if isinstance(each, syntax.Name) and id(each) not in inside
    )
    return next((types[name].words for name in used if name in types and types[name].kind == "parts"), None)
