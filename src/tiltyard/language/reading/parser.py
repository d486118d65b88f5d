"""Parsing written rules, with the Lark grammar beside this file."""

import re
import threading
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

import lark
from lark import Token
from lark.indenter import DedentError, Indenter

from tiltyard.language.limits import MOST_DEPTH, MOST_NAME, MOST_NESTING, MOST_NUMBER, MOST_TERMS, TOO_LONG
from tiltyard.language.reading import dice_terms, grids, slips, syntax
from tiltyard.language.reading.source import SIGNS, Source
from tiltyard.language.reading.syntax import Expression

COMPARISONS = {"==": "=", "\u2264": "<=", "\u2265": ">=", "\u2260": "!="}
RESERVED = frozenset({*slips.KEYWORDS, "and", "or", "not", "yes", "no", "my", "foe"})

_parsing = threading.RLock()  # the indenter has state


class _Indenter(Indenter):
    NL_type, INDENT_type, DEDENT_type, tab_len = "_NL", "_INDENT", "_DEDENT", 1
    OPEN_PAREN_types, CLOSE_PAREN_types = ["LPAR", "LSQB"], ["RPAR", "RSQB"]
    always_accept = ("_NL", "NAME")  # or "weapons" would be read as "weapon" and "s"
    source: Source
    margin = 0  # all the rules may be indented alike

    def handle_NL(self, token: Token) -> Iterator[Token]:  # noqa: N802
        at = token.end_pos or 0
        margin = 0 if at > len(self.source.text) else len(token.rpartition("\n")[2]) - self.margin
        try:
            yield from super().handle_NL(Token.new_borrow_pos(token.type, "\n" + " " * margin, token))
        except DedentError:
            raise self.source.fault(at, "this line's indent matches none of the lines above it.") from None
        if len(self.indent_level) > MOST_NESTING + 1:
            raise self.source.fault(at, f"these blocks are past the limit of {MOST_NESTING} deep.")


_indenter = _Indenter()


@cache
def _parser() -> lark.Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text("utf-8")
    grammar += f"DICE.3: /{dice_terms.PATTERN}/\n"
    # Building the tables takes longer than most duels. Lark keeps them if it can, and checks what it kept.
    kept = str(Path(__file__).with_name("__pycache__") / "grammar.lalr")
    return lark.Lark(grammar, parser="lalr", start=["rules", "expression"], postlex=_indenter, cache=kept)


def parse(source: Source) -> tuple[syntax.Declaration, ...]:
    slips.check_length(source)
    found, rest = grids.taken_from(source)
    declarations: tuple[syntax.Declaration, ...] = _parsed(rest, "rules", len(rest.text) + 1)
    return tuple(sorted([*found, *declarations], key=lambda each: each.at))


def parse_expression(source: Source) -> Expression:
    slips.check_length(source)
    found: Expression = _parsed(source, "expression", len(source.text))
    return found


def parse_gap(source: Source, start: int, end: int) -> Expression:
    """The expression between two places of some rules that have been parsed, such as inside a
    text's braces.
    """
    with _parsing:
        _indenter.source = source
        found: Expression = _Builder(source).parse("expression", start, end)
    return found


def _parsed(source: Source, start: str, end: int) -> Any:
    slips.check(source)
    with _parsing:
        first = re.search(r"^([ \t]*)[^\s#]", source.text, re.MULTILINE)
        _indenter.source, _indenter.margin = source, len(first[1]) if first else 0
        return _Builder(source).parse(start, 0, end)


@lark.v_args(inline=True)
class _Builder(lark.visitors.Transformer_NonRecursive[Token, Any]):
    """Turns Lark's tree into `syntax`. It has a method for each rule of the grammar."""

    def __init__(self, source: Source) -> None:
        super().__init__(visit_tokens=False)
        self.source, self.text = source, source.text.translate(SIGNS) + "\n"
        self.depths: dict[int, int] = {}  # by a node's id

    def parse(self, start: str, begin: int, end: int) -> Any:
        try:
            return self.transform(_parser().parse(lark.TextSlice(self.text, begin, end), start))
        except lark.exceptions.VisitError as error:
            raise error.orig_exc from None
        except (lark.UnexpectedCharacters, lark.UnexpectedToken) as error:
            raise self._slip(error, end) from None

    def _slip(self, error: Any, end: int) -> Exception:
        token, at = getattr(error, "token", None), error.pos_in_stream
        kind = "" if token is None else token.type
        if token is not None and kind in ("_INDENT", "_DEDENT", "$END"):
            at = end if kind == "$END" or token.end_pos is None else token.end_pos
        at = min(at, len(self.source.text.rstrip()))
        return slips.explained(self.source, at, kind, error.interactive_parser.accepts())

    def rules(self, *declarations: syntax.Declaration) -> tuple[syntax.Declaration, ...]:
        return declarations

    def heading(self, name: Token, *entries: syntax.Entry) -> syntax.Heading:
        return syntax.Heading(_at(name), " ".join(name.split()), entries)

    def gear(self, kind: Token, name: Token, *entries: syntax.Entry) -> syntax.Heading:
        return syntax.Heading(_at(name), self._new(name), entries, is_gear=True, is_record=kind == "record")

    def setting(self, words: Token) -> syntax.Setting:
        return syntax.Setting(_at(words), getattr(syntax, words.type))

    def block(self, name: Token, body: syntax.Lines) -> syntax.Block:
        return syntax.Block(_at(name), " ".join(name.split()).replace(" the ", " "), body)

    def told(self, word: Token, track: Token, value: Expression) -> syntax.Formula:
        return syntax.Formula(_at(track), "tell", value, str(track))

    def check(self, table: Token, body: syntax.Lines) -> syntax.Check:
        return syntax.Check(_at(table), str(table), body)

    def wording(self, word: Token, *phrases: tuple[str, str]) -> syntax.Wording:
        return syntax.Wording(_at(word), phrases)

    def phrase(self, name: Token, equals: Token, words: Token) -> tuple[str, str]:
        return str(name), self.say(words).text

    def define(self, name: Token, *rest: Any) -> syntax.Define:
        return syntax.Define(_at(name), self._new(name), tuple(map(self._value_name, rest[:-1])), rest[-1])

    def health(self, name: Token, value: Expression) -> syntax.Formula:
        return syntax.Formula(_at(name), "health", value)

    def out(self, name: Token, value: Expression, ending: Token | None) -> syntax.Formula:
        return syntax.Formula(_at(name), "out", value, ending and self._word(ending))

    def down(self, name: Token, value: Expression) -> syntax.Formula:
        return syntax.Formula(_at(name), "down", value)

    def unfit(self, name: Token, value: Expression, reason: Token) -> syntax.Formula:
        return syntax.Formula(_at(name), "unfit", value, reason=self.word(reason))

    def initiative(self, name: Token, value: Expression, each_round: Token | None) -> syntax.Formula:
        return syntax.Formula(_at(name), "initiative", value, each_round=bool(each_round))

    def entry(
        self, name: Token, equals: Token, value: Any, least: Any, most: Any, parts: Any
    ) -> syntax.Entry:
        start = _at(equals) + len(equals)
        line = self.text[start : self.text.index("\n", start)]
        comment = next((each.start() for each in slips.PIECES.finditer(line) if each[0][0] == "#"), len(line))
        written = re.split(r"\bfor +each\b", line[:comment])[0].strip()
        about = self._comment(start + comment)
        return syntax.Entry(
            _at(name), self._new(name), value, written, least, most, about, parts, equals == "is"
        )

    def _comment(self, at: int) -> str:
        """The comment that begins at a place.

        It runs on through lines that have a # straight under its own.
        """
        column = at - self.text.rfind("\n", 0, at) - 1
        found = re.compile(rf"#.*(?:\n {{{column}}}#.*)*").match(self.source.text, at)
        return " ".join(line.lstrip()[1:].strip() for line in found[0].split("\n")) if found else ""

    def list_of(self, table: Token, or_blank: Token | None) -> syntax.ListOf:
        return syntax.ListOf(_at(table), str(table), bool(or_blank))

    def parts(self, *words: Token) -> tuple[str, ...]:
        return tuple(map(self._word, words))

    def one_of(self, *words: Any) -> tuple[str, ...]:
        return (syntax.WordsOrBlank if words[-1] else tuple)(dict.fromkeys(map(self._word, words[:-1])))

    def body(self, *lines: syntax.Line) -> syntax.Lines:
        return lines

    def assignment(
        self, name: Token, part: Expression | None, sign: Token, value: Expression, rounds: Expression | None
    ) -> syntax.Assignment:
        target = str(name) if "." in name or name == "foe" else self._value_name(name)
        return syntax.Assignment(_at(name), target, str(sign), value, part, rounds)

    def until_next_turn(self, words: Token) -> Expression:
        return syntax.Constant(_at(words), 1)

    def for_rounds(self, rounds: Expression) -> Expression:
        return rounds

    def for_each(self, words: Token, name: Token, group: Expression, body: syntax.Lines) -> syntax.ForEach:
        return syntax.ForEach(_at(words), "foe" if name == "foe" else self._value_name(name), group, body)

    def while_(self, word: Token, test: Expression, body: syntax.Lines) -> syntax.While:
        return syntax.While(_at(word), test, body)

    def secret(self, words: Token, body: syntax.Lines) -> syntax.Secret:
        return syntax.Secret(_at(words), body)

    def reaction(self, who: Token, body: syntax.Lines) -> syntax.Reaction:
        return syntax.Reaction(_at(who), syntax.Name(_at(who), str(who)), body)

    def stop(self, word: Token) -> syntax.Stop:
        return syntax.Stop(_at(word))

    def say(self, text: Token) -> syntax.Say:
        said = self.source.text[_at(text) + 1 : _at(text) + len(text) - 1]
        return syntax.Say(_at(text), "".join(c if c.isprintable() else " " for c in said))

    def show(self, word: Token, caption: Token, value: Expression) -> syntax.Show:
        return syntax.Show(_at(word), self.word(caption), value)

    def show_row(self, words: Token, caption: Token, body: syntax.Lines) -> syntax.Show:
        return syntax.Show(_at(words), self.word(caption), None, body)

    def refuse(self, word: Token, reason: Token) -> syntax.Refuse:
        return syntax.Refuse(_at(word), self.word(reason), is_warning=word == "warn")

    def return_(self, word: Token, value: Expression | None) -> syntax.Return:
        return syntax.Return(_at(word), value)

    def repeat(self, word: Token, times: Expression, body: syntax.Lines) -> syntax.Repeat:
        return syntax.Repeat(_at(word), times, body)

    def if_(self, *branches: syntax.Branch) -> syntax.If:
        return syntax.If(branches[0].at, branches)

    def branch(self, word: Token, test: Expression, body: syntax.Lines) -> syntax.Branch:
        return syntax.Branch(_at(word), test, body)

    def last_branch(self, word: Token, body: syntax.Lines) -> syntax.Branch:
        return syntax.Branch(_at(word), None, body)

    def conditional(self, then: Expression, word: Token, test: Expression, other: Expression) -> Expression:
        return self._measured(syntax.Operation(_at(word), "if", (test, then, other)))

    def offer(self, option: Expression, word: Token, test: Expression) -> Expression:
        return self._measured(syntax.Operation(_at(word), "offer", (test, option)))

    def part(self, name: Token, part: Expression) -> Expression:
        return self._measured(syntax.Operation(_at(name), "part", (self.name(name), part)))

    def field(self, call: Expression, field: Token) -> Expression:
        return self._measured(
            syntax.Operation(_at(field), "field", (call, syntax.Constant(_at(field), field[1:])))
        )

    def binary(self, left: Expression, sign: Token, right: Expression) -> Expression:
        return self._measured(syntax.Operation(_at(sign), COMPARISONS.get(sign, str(sign)), (left, right)))

    def unary(self, sign: Token, inner: Expression) -> Expression:
        if sign == "+":
            return inner
        if sign == "-" and isinstance(inner, syntax.Constant) and type(inner.value) is int:
            return syntax.Constant(_at(sign), -inner.value)
        return self._measured(syntax.Operation(_at(sign), "negative" if sign == "-" else "not", (inner,)))

    def call(self, name: Token, *arguments: Expression) -> Expression:
        return self._measured(syntax.Call(_at(name), str(name), arguments))

    def number(self, digits: Token) -> Expression:
        if len(digits) > 20 or Fraction(digits) > MOST_NUMBER:
            raise self.source.fault(_at(digits), f"this number is past the limit of {MOST_NUMBER:,}.")
        return syntax.Constant(_at(digits), Fraction(digits) if "." in digits else int(digits))

    def word(self, text: Token) -> Expression:
        return syntax.Constant(_at(text), self.say(text).text.strip())

    def flag(self, word: Token) -> Expression:
        return syntax.Constant(_at(word), word == "yes")

    def name(self, text: Token) -> Expression:
        return syntax.Name(_at(text), str(text))

    def dice(self, text: Token) -> Expression:
        start, end = _at(text), _at(text) + len(text)
        found = dice_terms.read(self.source, start, end, lambda *gap: self.parse("expression", *gap))
        return self._measured(found)

    def _measured(self, node: Expression) -> Expression:
        depth = 1 + max((self.depths.get(id(part), 0) for part in syntax.parts_of(node)), default=0)
        self.depths[id(node)] = depth
        if depth > MOST_DEPTH:
            raise self.source.fault(node.at, f"this is past the limit of {MOST_DEPTH} operations in a row.")
        if len(self.depths) > MOST_TERMS:
            raise self.source.fault(node.at, f"the rules are past the limit of {MOST_TERMS:,} terms.")
        return node

    def _word(self, token: Token) -> str:
        word = self.source.text[_at(token) : _at(token) + len(token)].strip('"').strip()
        if len(word) > MOST_NAME or not word.isprintable():
            raise self.source.fault(_at(token), TOO_LONG)
        return word

    def _value_name(self, name: Token) -> str:
        """That of a working value, which may begin with _ to keep it out of reports."""
        return str(name) if re.fullmatch(rf"_\w{{1,{MOST_NAME}}}", name) else self._new(name)

    def _new(self, name: Token) -> str:
        """A name that is being given to something."""
        if name in RESERVED or dice_terms.is_dice(name):
            meaning = "is a word of the language" if name in RESERVED else "means dice"
            raise self.source.fault(_at(name), f'"{name}" {meaning}, so choose another name.')
        if "." in name or name[0] == "_" or len(name) > MOST_NAME:
            rule = f"begins with a letter, has no dot, and has at most {MOST_NAME} characters"
            raise self.source.fault(_at(name), f"a new name {rule}.")
        return str(name)


def _at(token: Token) -> int:
    return token.start_pos or 0
