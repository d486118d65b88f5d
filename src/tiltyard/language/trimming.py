"""Leaving out of a stock system's text the branches of options that a game does not use.

It works line by line, so that comments and layout stay. It follows an option that is tested as `closing`,
`not closing` or `harm = "tracks"`, and a list that is tested as `count(my.other_models) > 0`. It leaves in
place any option that the text uses in another way.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile

from tiltyard.language.checking.review import is_excused
from tiltyard.language.checking.rules import CheckedRules
from tiltyard.language.program import word_key
from tiltyard.language.reading.source import Source, declaration

Settings = Mapping[str, bool | str]  # the settled options; and as "count NAME", False for each empty list
YES, NO = "yes", "no"
_BRANCH = re.compile(r"( +)(if|elif|else) ?(.*):")
_VALUE = re.compile(r"( *(?:[\w.]+ (?:[-+]?=|is) |return |unfit when )?)(.*?)((?:,| as \".*)? *(?:#.*)?)")


def trimmed(text: str, settings: Settings, is_kept: Callable[[str, str], bool]) -> str:
    """`is_kept` says, of a table and a column or an option, whether it must stay though nothing reads it."""
    lines = "\n".join(_block(text.split("\n"), settings))
    constant = dict(re.findall(rf"(?m)^define (\w+)\(.*\n    return ({YES}|{NO})$", lines))
    if more := {f"{name}()": each == YES for name, each in constant.items() if f"{name}()" not in settings}:
        return trimmed(text, {**settings, **more}, is_kept)
    if used := [name for name in settings if name in _options_read(_without_unused(lines))]:
        return trimmed(text, {name: each for name, each in settings.items() if name not in used}, is_kept)
    while True:
        checked = _checked(lines := _without_unused(lines))
        unread = [each for each in checked.unmentioned if not is_kept(*each)]
        if not unread:
            return _excused(lines, checked)
        for at in sorted((checked.declared.columns[table][name].at for table, name in unread), reverse=True):
            lines = lines[: lines.rfind("\n", 0, at)] + re.sub(r"^.*(?:\n {8,}#.*)*", "", lines[at:], count=1)


def _excused(text: str, checked: CheckedRules) -> str:
    """With a remark on each column that rows fill in and the rules no longer read, which spares a warning."""
    columns = (checked.declared.columns[table][name] for table, name in checked.unmentioned)
    for at in sorted((each.at for each in columns if not is_excused(each)), reverse=True):
        end = text.index("\n", at)
        text = f"{text[:end]} With this game's options, it is outside the fight.{text[end:]}"
    return text


@lru_cache(maxsize=1)
def _checked(text: str) -> CheckedRules:
    return CheckedRules(Source(text))


def _options_read(text: str) -> Collection[str]:
    checked = _checked(text)
    return [
        name for name in checked.declared.columns["options"] if ("options", name) not in checked.unmentioned
    ]


def _without_unused(text: str) -> str:
    """Without the defines, grids, records, constants and tracks that nothing names, and the empty
    headings.
    """
    while (shorter := _without_unnamed(text)) != text:
        text = shorter
    text = re.sub(r"(?m)^    # [\w ]+\n(?=    # [\w ]+\n|\n)", "", text)  # the title of no options
    text = re.sub(r"(?m)(?:^#.*\n)*^(?:tracks|shared|rest|check \w+):\n(?! )\n?", "", text)
    return re.sub(r"(?m)^# ---- .*\n+(?=# ---- |\Z)", "", text).rstrip() + "\n"


def _without_unnamed(text: str) -> str:
    code = re.sub(r'"[^"\n]*"|#.*', lambda each: " ".join(re.findall(r"\{.*?\}", each[0])), text)
    words = Counter(re.findall(r"\w+", re.sub(r"(?m)^tell .*", "", code)))
    called = Counter(re.findall(r"(?<![\w.])\w+(?=\()", code))
    for kind, name in re.findall(r"(?m)^(define|table|deck|record) (\w+)", code):
        if {"define": called[name], "table": called[name] + 1}.get(kind, words[name]) == 1:
            text = re.sub(rf"(?m)(?:^#.*\n)*{declaration(name)}\n?", "", text)
    for heading, lines in re.findall(r"(?m)^(tracks|shared|options):\n((?: .*\n)+)", code):
        sign = "is" if heading == "options" else "="
        for name in (each for each in re.findall(rf"(?m)^ +(\w+) {sign} ", lines) if words[each] == 1):
            text = re.sub(rf"(?m)^ +{name} {sign} .*\n|^tell {name} .*\n", "", text)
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
    """A line with its value settled, or nothing if it is an offer or an `unfit` that never holds."""
    lead, value, tail = _VALUE.fullmatch(line).groups()  # type: ignore[union-attr]
    if (
        value.startswith("one of")
        or value.count("(") != value.count(")")
        or (found := _settled(value, settings)) == value
        or value.endswith(f"({lead.strip(' =')})")  # a track must start from the column whose name it takes
    ):
        yield line
    elif not found.endswith(f" if {NO}") and (lead, found) != ("unfit when ", NO):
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
    if (
        asked := re.fullmatch(r"count\((?:\w+\.)?(\w+)\) ([>=]) 0", text)
    ) and f"count {asked[1]}" in settings:
        return YES if asked[2] == "=" else NO
    if (asked := re.fullmatch(r"(not )?(\w+)\(\w*\)", text)) and f"{asked[2]}()" in settings:
        return YES if settings[f"{asked[2]}()"] != bool(asked[1]) else NO
    if (asked := re.fullmatch(r'(not )?(\w+)(?: (!?=) "(.*)")?', text)) and asked[2] in settings:
        value = settings[asked[2]]
        holds = (word_key(str(value)) == word_key(asked[4])) == (asked[3] == "=") if asked[3] else value
        return YES if bool(holds) != bool(asked[1]) else NO
    return re.sub(r"(?<!\w)\(((?:[^()]|\([^()]*\))*)\)", lambda each: _bracketed(each[1], settings), text)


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
