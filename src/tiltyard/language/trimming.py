"""Leaving out of a stock system's text the branches of options that a game does not use.

It works line by line, so that comments and layout stay. A *setting* is a name whose value is the same
throughout the game: an option, or a fighter's column that no row fills in. Its tests are worked out, such as
`not closing`, `harm = "tracks"`, `count(my.other_models) > 0` or `is_blank(morale)`. A name that the text
also uses in another way, or that a refusal asks for, is left in place altogether.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile

from tiltyard.language.checking.review import is_excused
from tiltyard.language.checking.rules import CheckedRules
from tiltyard.language.checking.scopes import assigned
from tiltyard.language.program import word_key
from tiltyard.language.reading.source import Source, declaration

Settings = Mapping[str, bool | str]  # by name. It may be EMPTY or BLANK
Keeps = Callable[[str, str], bool]
EMPTY, BLANK = "#empty", "#blank"
YES, NO = "yes", "no"
_BRANCH = re.compile(r"( +)(if|elif|else) ?(.*):")
_VALUE = re.compile(
    r'( *(?:[\w.]+ (?:[-+]?=|is) |return |show "[^"]*": |(?:unfit|out|down) when )?)'
    r'(.*?)((?:,| as ["\w].*)? *(?:#.*)?)'
)


def trimmed(text: str, settings: Settings, is_kept: Keeps) -> str:
    """`is_kept` says, of a table and a column or an option, whether it must stay though nothing reads it."""
    lines = _without_unread(_with_settings(text, settings), is_kept)
    in_refusals = re.findall(r"\w+_\w+", " ".join(re.findall(r"(?m)^ +refuse (.*)", lines)))
    if used := settings.keys() & {*_names_read(checked := _checked(lines)), *in_refusals}:
        return trimmed(text, {name: each for name, each in settings.items() if name not in used}, is_kept)
    return _excused(lines, checked)


def unused_columns(checked: CheckedRules) -> dict[str, bool | str]:
    """The settings of a game whose fighters fill in none of their lists, flags and blanks.

    It has only those whose names stand for nothing else. Numbers by word are taken to stay empty.
    """
    declared, found = checked.declared, dict[str, bool | str]()
    taken = {name for table, each in declared.columns.items() if table != "fighter" for name in each}
    taken |= {name for each in declared.defines.values() for name in each.parameters}
    taken |= {name for each in declared.with_lines for name in assigned(each.body)}
    for name, column in declared.columns["fighter"].items():
        if column.type.kind in ("group", "by word") and not column.may_be_blank:
            found[name] = EMPTY
        elif name not in taken and column.may_be_blank:
            found[name] = BLANK
        elif name not in (*taken, *checked.tracks) and column.default is False:
            found[name] = False
    return found | {name: EMPTY for name, each in checked.tracks.items() if each.type.kind == "by word"}


def _with_settings(text: str, settings: Settings) -> str:
    """A define or a worked-out column that comes to yes or no is a setting too."""
    lines = _without_unreachable("\n".join(_block(text.split("\n"), settings)))
    defines = re.findall(rf"(?m)^define (\w+)\(.*\n    return ({YES}|{NO})$", lines)
    constant = {f"{name}()": each for name, each in defines}
    constant |= dict(re.findall(rf"(?m)^    (\w+) is ({YES}|{NO})$", lines))
    more = {name: each == YES for name, each in constant.items() if name not in settings}
    return _with_settings(text, {**settings, **more}) if more else lines


def _without_unreachable(text: str) -> str:
    """Without the rest of a block after a `return` or a `stop` whose test has been settled."""
    return re.sub(r"(?m)^(( +)(?:return|stop)\b(?:.*[^(\n])?\n)(?:\n*\2.*\n)+", r"\1", text)


def _without_unread(text: str, is_kept: Keeps) -> str:
    while True:
        checked = _checked(text := _without_unused(text))
        unread = [each for each in checked.unmentioned if not is_kept(*each)]
        if not unread:
            return text
        for at in sorted((checked.declared.columns[table][name].at for table, name in unread), reverse=True):
            text = text[: text.rfind("\n", 0, at)] + re.sub(r"^.*(?:\n {8,}#.*)*", "", text[at:], count=1)


def _excused(text: str, checked: CheckedRules) -> str:
    """With a remark on each column that rows fill in and the rules no longer read, which spares a warning."""
    columns = (checked.declared.columns[table][name] for table, name in checked.unread)
    for at in sorted((x.at for x in columns if not (is_excused(x) or x.is_fixed)), reverse=True):
        end = text.index("\n", at)
        text = f"{text[:end]} With this game's options, it is outside the fight.{text[end:]}"
    return text


@lru_cache(maxsize=1)
def _checked(text: str) -> CheckedRules:
    return CheckedRules(Source(text))


def _names_read(checked: CheckedRules) -> set[str]:
    columns = ((table, name) for table in ("options", "fighter") for name in checked.declared.columns[table])
    return {*checked.tracks, *(name for table, name in columns if (table, name) not in checked.unmentioned)}


def _without_unused(text: str) -> str:
    """Without the defines, grids, records, constants and tracks that nothing names, and the empty
    headings.
    """
    while (shorter := _without_unnamed(text)) != text:
        text = shorter
    for wording in re.findall(r"(?m)^wording:\n((?: .*\n)*)", text):
        for line, option in re.findall(r"( +\w+\.(\w+) = .*\n)", wording):
            text = text if f'"{option}"' in text.replace(wording, "") else text.replace(line, "")
    text = re.sub(r"(?m)^    # [\w ]+\n(?=    # [\w ]+\n|\n)", "", text)  # the title of no options
    text = re.sub(r"(?m)(?:^#.*\n)*^(?:tracks|shared|rest|uses left|wording|check \w+):\n(?! )\n?", "", text)
    return re.sub(r"(?m)^# ---- .*\n+(?=# ---- |\Z)", "", text).rstrip() + "\n"


def _without_unnamed(text: str) -> str:
    code = re.sub(r'"[^"\n]*"|#.*', lambda each: " ".join(re.findall(r"\{.*?\}", each[0])), text)
    words = Counter(re.findall(r"\w+", re.sub(r"(?m)^(?:tell|check) .*", "", code)))
    beyond_columns = words - Counter(re.findall(r"\w+", re.findall(r"(?m)^fighter:\n(?: .*\n)*", code)[0]))
    called = Counter(re.findall(r"(?<![\w.])\w+(?=\()", code))
    for kind, name in re.findall(r"(?m)^(define|table|deck|record) (\w+)", code):
        if {"define": called[name], "table": called[name] + 1}.get(kind, words[name]) == 1:
            text = re.sub(rf"(?m)(?:^#.*\n)*{declaration(name)}\n?", "", text)
            text = re.sub(rf"(?m)^check {name}:\n(?: .*\n)*\n?", "", text)
    for heading, lines in re.findall(r"(?m)^(tracks|shared|options):\n((?: .*\n)+)", code):
        sign = "is" if heading == "options" else "="
        uses = beyond_columns if heading == "tracks" else words  # a track may have a column's name
        for name in (each for each in re.findall(rf"(?m)^ +(\w+) {sign} ", lines) if uses[each] == 1):
            own = rf"(?m)(^{heading}:\n(?: .*\n)*?) +{name} {sign} .*\n"
            text = re.sub(rf"(?m)^tell {name} .*\n", "", re.sub(own, r"\1", text))
    return text


def _block(lines: Sequence[str], settings: Settings) -> Iterator[str]:
    place, chain = (
        0,
        "",
    )  # of the `if` in hand: "none" of its branches is left yet, "some" are, or it is "over"
    while place < len(lines):
        line, place = lines[place], place + 1
        if not (branch := _BRANCH.fullmatch(line)):
            yield from _line(line, settings)
            continue
        margin, word, test = branch.groups()
        body = _under(margin, lines[place:])
        place, chain = place + len(body), "none" if word == "if" else chain
        test = YES if word == "else" else _settled(test, settings)
        if test == NO or chain == "over":
            continue
        if test == YES and chain == "none":
            yield from (each.removeprefix("    ") for each in _block(body, settings))
        else:
            yield (
                f"{margin}else:" if test == YES else f"{margin}{'if' if chain == 'none' else 'elif'} {test}:"
            )
            yield from _block(body, settings)
        chain = "over" if test == YES else "some"


def _under(margin: str, lines: Sequence[str]) -> list[str]:
    body = list(takewhile(lambda line: not line or line.startswith(f"{margin} "), lines))
    while body and not body[-1]:
        body.pop()
    return body


def _line(line: str, settings: Settings) -> Iterator[str]:
    """A line with its value settled, or nothing for an offer, an ending or an `unfit` that never holds."""
    lead, value, tail = _VALUE.fullmatch(line).groups()  # type: ignore[union-attr]
    if (
        value.startswith("one of")
        or value.count("(") != value.count(")")
        or (found := _settled(value, settings)) == value
        or value.endswith(f"({lead.strip(' =')})")  # a track must start from the column whose name it takes
    ):
        yield line
    elif not found.endswith(f" if {NO}") and not (lead.endswith(" when ") and found == NO):
        yield lead + found.removesuffix(f" if {YES}") + tail


def _settled(text: str, settings: Settings) -> str:
    """An expression with the settled options' tests worked out."""
    if len(parts := _split(text, " if ", 1)) > 1:
        test, *otherwise = (_settled(each, settings) for each in _split(parts[1], " else ", 1))
        then = _settled(parts[0], settings)
        if otherwise and test in (YES, NO):
            return then if test == YES else otherwise[0]
        return " else ".join([f"{then} if {test}", *otherwise])
    for joint, decisive, idle in (" or ", YES, NO), (" and ", NO, YES):
        if len(parts := _split(text, joint)) > 1:
            parts = [_settled(each, settings) for each in parts]
            return decisive if decisive in parts else joint.join(x for x in parts if x != idle) or idle
    if (holds := _holds(text.removeprefix("not "), settings)) is not None:
        return YES if holds != text.startswith("not ") else NO
    return re.sub(r"(?<!\w)\(((?:[^()]|\([^()]*\))*)\)", lambda each: _bracketed(each[1], settings), text)


def _holds(test: str, settings: Settings) -> bool | None:
    """What a test of one setting comes to; None for any other expression."""
    name = r"(?:\w+\.)?(\w+)"
    if (asked := re.fullmatch(rf"count\({name}\) ([>=]) 0", test)) and settings.get(asked[1]) == EMPTY:
        return asked[2] == "="
    if (asked := re.fullmatch(rf'{name} has [\w."]+', test)) and settings.get(asked[1]) == EMPTY:
        return False
    if (asked := re.fullmatch(rf"is_blank\({name}\)", test)) and settings.get(asked[1]) == BLANK:
        return True
    if (asked := re.fullmatch(r"(\w+)\(\w*\)", test)) and f"{asked[1]}()" in settings:
        return bool(settings[f"{asked[1]}()"])
    if (asked := re.fullmatch(r'(\w+) (!?=) "(.*)"', test)) and settings.get(asked[1], BLANK) != BLANK:
        return (word_key(str(settings[asked[1]])) == word_key(asked[3])) == (asked[2] == "=")
    value = settings.get(asked[1]) if (asked := re.fullmatch(name, test)) else None
    return value if isinstance(value, bool) else None


def _bracketed(text: str, settings: Settings) -> str:
    found = _settled(text, settings)
    return found if found != text and " " not in found else f"({found})"


def _split(text: str, joint: str, most: int = -1) -> list[str]:
    """At a joining word, wherever it is outside brackets and quotes."""
    places = [
        each.start()
        for each in re.finditer(joint, text)
        if (before := text[: each.start()]).count("(") == before.count(")") and before.count('"') % 2 == 0
    ][: None if most < 0 else most]
    starts = [0, *(each + len(joint) for each in places)]
    return [text[start:end] for start, end in zip(starts, [*places, None], strict=True)]
