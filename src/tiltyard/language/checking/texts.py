"""Checking the lines that make text for people: those of a sheet, and the reasons for refusing a row.

In these, words in quotes may hold gaps in braces, as in "pull {my.skill:+}". Such a program leaves a list
under RESULT: a sheet's captions with their values, or the one reason. A check leaves its warnings under
WARNINGS.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tiltyard.language.checking.columns import SINGLE
from tiltyard.language.checking.rows import Rows
from tiltyard.language.checking.scopes import PARTS, Typed
from tiltyard.language.program import RESULT, WARNINGS, WORD, Const, Expr, Instruction, Op, Read, Type
from tiltyard.language.reading import syntax
from tiltyard.language.reading.source import WritingError
from tiltyard.language.reading.syntax import Call, Expression, Operation

GAP = re.compile(r"\{([^{}:]+)(?::(\+?(?:\.\dg)?))?\}")  # + gives a sign, and .3g three digits
SHOWN, WARNED = Read("value", RESULT), Read("value", WARNINGS)


class Texts(Rows):
    def special(self, node: Call | Operation, target: Read | None) -> Typed | None:
        match node:
            case Call(name="listed", arguments=(between, *items)) if (
                "listed" not in self.known.declared.defines
            ):
                if not self.part.writes:
                    raise self.source.fault(node.at, 'listed makes text, so it belongs under "sheet:".')
                offered = (
                    self.kept(node.at, Typed(self.offer(each)[0], Type("group"))).expr for each in items
                )
                return Typed(Op("listed", (self._shown(between), *offered)), WORD)
        return super().special(node, target)

    def text(self, node: syntax.Constant) -> Typed:
        from tiltyard.language.reading.parser import parse_gap

        start, parts = node.at + 1, list[Expr]()
        end = self.source.text.index('"', start)
        for gap in GAP.finditer(self.source.text, start, end):
            value = self._shown(parse_gap(self.source, *gap.span(1)))
            parts += [self._plain(start, gap.start()), Op("spelled", (value, Const(gap[2] or "")))]
            start = gap.end()
        last = self._plain(start, end)
        return Typed(Op("listed", (Const(""), Op("list", (*parts, last)))) if parts else last, WORD)

    def said(self, line: syntax.Say) -> Expr:
        """A narrator's sentence, if it has gaps and each holds just a name. Any other stays as it is."""
        gaps = [each[1] for each in GAP.finditer(line.text)]
        if gaps and all(re.fullmatch(r"[\w.]+", each) for each in gaps):
            with suppress(WritingError):
                if all(self.named(each, line.at).type.kind in (*SINGLE, "row") for each in gaps):
                    return self.text(syntax.Constant(line.at, line.text)).expr
        return Const(None)

    def _plain(self, start: int, end: int) -> Const:
        """Two apostrophes stand for a quotation mark, or inches."""
        written = self.source.text[start:end].replace("''", '"')
        return Const("".join(each if each.isprintable() else " " for each in written))

    def _shown(self, node: Expression) -> Expr:
        found = self.alike(node, self.value(node))
        if found.type.kind not in (*SINGLE, "row", "keywords"):
            raise self.mismatch(node, found.type, "a number or a word")
        return found.expr

    @contextmanager
    def showing(self, line: syntax.Show) -> Iterator[None]:
        """Add a line to the sheet; or a row to one of its tables, made of what is emitted inside."""
        if self.part is not PARTS["sheet"] and (self.part is not PARTS["uses left"] or not line.value):
            raise self.source.fault(line.at, '"show" belongs under "sheet:".')
        caption = self.kept(line.at, Typed(self._shown(line.caption), WORD)).expr
        if line.value:
            shown = (self._shown if self.part is PARTS["sheet"] else self.whole)(line.value)
            before, value = SHOWN, Op("shown", (shown,))
        else:
            self.emit(Instruction("set", line.at, SHOWN, before := self.temporary()))
            self.emit(Instruction("set", line.at, Op("list", ()), SHOWN))
            value = SHOWN  # type: ignore[assignment]
        yield
        self.emit(Instruction("set", line.at, Op("append", (before, Op("list", (caption, value)))), SHOWN))

    def warn(self, line: syntax.Refuse) -> None:
        if self.part is not PARTS["check"] or self.known.table != "fighter":
            raise self.source.fault(line.at, '"warn" belongs under "check fighter:".')
        self.emit(Instruction("set", line.at, Op("append", (WARNED, self._shown(line.reason))), WARNED))

    def refuse(self, line: syntax.Refuse) -> None:
        if self.part not in (PARTS["check"], PARTS["check options"]):
            raise self.source.fault(line.at, '"refuse" belongs under a heading such as "check fighter:".')
        self.emit(Instruction("set", line.at, Op("list", (self._shown(line.reason),)), SHOWN))
        self.stops.append(self.emit(Instruction("jump", line.at)))
