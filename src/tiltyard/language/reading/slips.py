"""Slips of typing, explained for someone who has never programmed."""

import re
import unicodedata
from collections.abc import Collection

from tiltyard import names
from tiltyard.language.limits import MOST_CHARACTERS, MOST_NESTING
from tiltyard.language.reading.source import Source, WritingError

PIECES = re.compile(r'"[^"\n]*"|#[^\n]*|[^\w \t\n]')
HEADINGS = (
    "fighter",
    "weapon",
    "armor",
    "options",
    "tracks",
    "shared",
    "turn",
    "exchange",
    "each side",
    "each round",
    "end of round",
    "rest",
    "sheet",
    "wording",
)
DECLARATIONS = (
    *HEADINGS,
    "health",
    "out when",
    "down when",
    "unfit when",
    "initiative",
    "define",
    "gear",
    "record",
    "check",
    "table",
    "die",
    "deck",
)
KEYWORDS = ("if", "elif", "else", "repeat", "stop", "say", "return")
QUOTES = "\u201c\u201d\u201e\u2018\u2019\u00ab\u00bb"
BORROWED = {  # from programming languages and spreadsheets
    "&": 'write "and" in place of &.',
    "|": 'write "or" in place of |.',
    ";": "put each step on a line of its own, and separate a function's values with commas.",
    "^": "there are no powers. Multiply with *.",
    "'": 'a word goes in double quotes, as in "slash".',
    '"': "this quote is never closed.",
}
EXPECTED = {
    "COLON": "a colon",
    "EQUALS": "=",
    "RPAR": "a closing bracket",
    "RSQB": "a closing square bracket",
    "TIMES": '"times"',
    "WHEN": '"when"',
    "ELSE": '"else"',
    "_NL": "the end of the line",
    "WORD": 'a word in quotes, such as "slash"',
    "NAME": "a name",
}


def check_length(source: Source) -> None:
    if len(source.text) > MOST_CHARACTERS:
        raise source.fault(0, f"the rules are longer than the limit of {MOST_CHARACTERS:,} characters.")


def check(source: Source) -> None:
    """Refuse what the parser would stumble on, or take too long over."""
    opened: list[int] = []
    for piece in PIECES.finditer(source.text):
        mark, at = piece[0], piece.start()
        if re.match(r"\w['\u2019]s\b", source.text[max(at - 1, 0) : at + 3]):
            raise source.fault(at, 'write a dot for whose it is, as in "foe.hp" or "my.skill".')
        if mark == "|" and (heading := _meant_as_grid(source.text, at)):
            examples = '"table hit_location:", "die red:" or "deck fate:"'
            raise source.fault(heading.start(1), f"the heading of a grid is written {examples}.")
        if len(mark) == 1 and (cause := stray(mark)):
            raise source.fault(at, cause)
        if mark in ("(", "["):
            opened.append(at)
        elif mark in (")", "]") and not opened:
            raise source.fault(at, "this bracket was never opened.")
        elif mark in (")", "]"):
            opened.pop()
        if opened and (mark == ":" or len(opened) > MOST_NESTING):
            break
    if len(opened) > MOST_NESTING:
        raise source.fault(opened[-1], f"these brackets are past the limit of {MOST_NESTING} deep.")
    if opened:
        raise source.fault(opened[-1], "this bracket is never closed.")
    _check_tabs(source)


def _meant_as_grid(text: str, at: int) -> re.Match[str] | None:
    """The line above a place, if it looks like the heading of a grid."""
    heading = re.compile(r"(?im)^[ \t]*((?:table|die|dice|deck|cards)\b[^\n=]*)\n[^\n]*\Z")
    return heading.search(text, max(0, at - 1_000), at)


def stray(mark: str) -> str | None:
    if mark in QUOTES:
        return f'{mark} is a curly quote, from a word processor. Type a straight one, ", in its place.'
    if mark.isspace() or not mark.isprintable():
        kind = unicodedata.name(mark, "control character").lower()
        return f"there is an invisible character here ({kind}). Delete it, or type a plain space."
    return BORROWED.get(mark)


def _check_tabs(source: Source) -> None:
    margins = list(re.finditer(r"^[ \t]+(?=[^\s#])", source.text, re.MULTILINE))
    for margin in margins:
        if margin[0].strip(margins[0][0][0]):
            raise source.fault(
                margin.start(),
                "the rules are indented with both tabs and spaces, which may look alike. Use only spaces.",
            )


def explained(source: Source, at: int, kind: str, expected: Collection[str]) -> WritingError:
    """Why a token of some kind cannot stand at a place, where the grammar expects other kinds."""
    text = source.text
    if "_INDENT" in expected and "NAME" not in expected and "TURN" not in expected:
        return source.fault(
            at, "after a line that ends with a colon, the next line must be indented further."
        )
    if kind == "_INDENT":
        cause = "this line is indented further than the one above, which does not end with a colon."
        return source.fault(at, cause)
    found = re.match(r"[\w.]+|[^\w\s]+|", text[at : at + 40])[0]  # type: ignore[index]
    if "TURN" in expected:
        return source.fault(at, _not_a_declaration(found, text[at:].partition("\n")[0]))
    before = text[text.rfind("\n", 0, at) + 1 : at].strip()
    cause = _misused(before, found, text[at:], expected) or _expecting(found * (kind != "_NL"), expected)
    return source.fault(at, cause)


def _not_a_declaration(found: str, line: str) -> str:
    if found in KEYWORDS or re.match(r"[\w.]+ *[+-]?=", line):
        return 'this line belongs under a heading such as "fighter:" or "turn:", and must be indented there.'
    return names.unknown(found, DECLARATIONS, "heading")


def _misused(before: str, found: str, after: str, expected: Collection[str]) -> str | None:
    """The likely slip, given the line's text before the place and the text from there on."""
    if before in ("else", "elif") and "EQUALS" in expected:
        return f'this "{before}" has no "if" above it. It must be indented exactly as far as its "if".'
    if before in ("health", "initiative") and found in ("=", ":"):
        example = "health hp" if before == "health" else "initiative 1d6"
        return f'write this on one line, with no {found}, as in "{example}".'
    if before == "else":
        return 'expected a colon. For another test, write "else if".'
    if before.isidentifier() and "EQUALS" in expected:
        if before in DECLARATIONS or f"{before} {found}" in DECLARATIONS:
            return f'"{before}" begins a new part of the rules, so it must not be indented.'
        if before.lower() in ("while", "for"):
            return 'a loop is "repeat 3 times:", "for each victim in foes:" or "while my.actions > 0:".'
        if before.lower() == "otherwise":
            return 'write "else" in place of "otherwise".'
        if nearest := names.near(before, KEYWORDS, sure=True):
            return f'expected = after the name "{before}". Did you mean "{nearest[0]}"?'
        if before in ("roll", "choose", "faces"):
            return 'a value needs a name, as in "die = 1d6" or "damage = roll(my.weapon.damage)".'
        if found.isidentifier():
            return f'a name cannot hold a space. Write "{before}_{found}".'
    if re.search(r"\broll$", before) and re.match(r"\d*d[\d%(]|my\.|foe\.", after):
        return 'dice are rolled where they stand, as in "die = 1d6". A column needs "roll(my.weapon.damage)".'
    if "SIGN" in expected and re.fullmatch(r"[xX]\d*", found):
        return "multiply with *."
    if found == "[":
        return 'square brackets name a part, as in my.soak["head"]. Elsewhere, use round ones.'
    if found in ("up", "down") and "for each" in before:
        return 'bounds go before "for each".'
    if found == "until" or (re.search(r"=.*\bfor\b", before) and "_ROUNDS" in expected):
        return 'a track wears off "until my next turn" or "for 3 rounds".'
    if re.match(r"for +each\b", before) and "IN" in expected:
        return 'name each member and its group, as in "for each victim in foes:".'
    if re.search(r"\bhas +not$", before) or (found == "in" and before.endswith('"')):
        return 'test a keyword with my.weapon has "heavy", or with not my.weapon has "heavy".'
    if found == "then":
        return 'write a colon in place of "then", and indent what follows on the next line.'
    if found == "down" and "up to" in before:
        return '"down to" goes before "up to".'
    if re.match(r"\.\d", after):
        return 'a decimal has one point, with a digit on each side, as in "0.5".'
    if re.match(r"d[\d(]", after) or (found == "d" and "SIGN" in expected):
        return 'dice are written without spaces, as in "3d6". A name goes in brackets, as in "(my.dice)d6".'
    if found == "%":
        return 'there are no percentages or remainders. For a chance of 30%, write "1d100 <= 30".'
    if "SIGN" in expected and "NUMBER" not in expected and re.match(r"[<>=]|!=", found):
        return 'compare two things at a time, as in "die > 1 and die < 6".'
    if "NUMBER" in expected and before[-1:] + found[:1] in ("=>", "=<", "<>"):
        return "the comparisons are written <, <=, >, >=, = and !=."
    return None


def _expecting(found: str, expected: Collection[str]) -> str:
    instead = f', not "{found}"' if found else ", but the line ends here"
    if "NUMBER" in expected:
        return f"expected a number, dice or a name{instead}."
    if "STOP" in expected and "_NL" not in expected:
        return f'expected a line such as "damage = 1d6"{instead}.'
    is_after_value = "SIGN" in expected
    wanted = [words for kind, words in EXPECTED.items() if kind in expected]
    wanted = [each for each in wanted if not (is_after_value and each == "=")]
    wanted += ["a sign such as +"] * bool(is_after_value and found)
    if "CHANGE" in expected:
        return f'expected a line such as "damage = 1d6", "foe.hp -= 2" or "if hit:"{instead}.'
    return f"expected {names.listed(wanted or ['something else'], 'or')}{instead}."
