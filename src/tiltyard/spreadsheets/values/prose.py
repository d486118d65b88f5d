"""Cutting a cell of prose into passages, such as a monster's traits, and a passage into phrases."""

import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import NamedTuple

from tiltyard.spreadsheets.values import numbers

MARKUP = [  # of HTML, Markdown, 5etools, and a list of objects that was saved in one cell
    (r"<(?:br|/p|/li)\b[^<>]{0,9}>", "\n"),
    (r"</?\w[^<>]{0,200}>|\*{1,3}(?!\d)|(?<!\w)_+|_+(?!\w)|[\u2022]", ""),
    (r"\{@hit (?=\d)", "{@hit +"),
    (r"\{@h\}", "Hit: "),
    (r"\{@atkr? r[ws]?\}", "Ranged Attack:"),
    (r"\{@atkr? [^{}]{0,20}\}", "Melee Attack:"),
    (r"\{@(?:(?=dc)|\w+ ?)([^{}|]{0,200})[^{}]{0,200}\}", r"\1"),
    (r"""^\[\{['"](\w+)['"]: ?['"]?""", r"\1: "),
    (r"""['"]?\}, ?\{['"](\w+)['"]: ?['"]?""", r" | \1: "),
    (r"""['"]?, ?['"](\w+)['"]: ?['"]?""", r"; \1: "),
    (r"""['"]?\}\]$|&nbsp;""", " "),
    ("\u00d7", "x"),
    (r"(\d{20})\d+", r"\1"),  # no figure is longer, and the patterns would be slow on one
]
RECORD = re.compile(r"([a-z_]\w*|Name|Title): ")
SENTENCE_END = re.compile(r"(?<!\bft)(?<!\bvs)(?<!\be\.g)(?<!\bp)[.!] +|\. ?/? ?(?=[A-Z][a-z])|\.$|[\n|]")
TITLE = re.compile(r"((?:[^\W\d](?:[^\W\d]|['\u2019-])*+ ?){1,5}(?:\([^()]*\))?)(?::(.*))?")
NO_TITLE = re.compile(
    r"(?:melee|ranged|hit|miss|fail\w*|success|damage|dmg)\b|.* saving throw|(?:it|the) ", re.I
)
CONDITION = re.compile(
    r"\b(?:if|unless|except|while|when|until|once (?:per|an?|each)|only|against|after|instead|but)\b", re.I
)
OPENER = re.compile(
    r"(?:if|unless|whil\w+|when\w*|(?:each|every) time|once|only|provided|should|as|against|vs\.?|versus"
    r"|after|before|on|upon|at|in|with\w*|beyond|over|under|from|for|during) ",
    re.IGNORECASE,
)
CLOSER = re.compile(r"(?:if|unless|except|but|only|provided|as long|instead)\b", re.I)
ITEM_END = re.compile(r"(?:[,;\[\]]| / )(?![^()]*\))")


class Passage(NamedTuple):
    """A named trait or action with its sentences, or text that has no title."""

    title: str
    text: str


def plain(text: str) -> str:
    """Text without markup, and with plain signs."""
    for pattern, replacement in MARKUP:
        text = re.sub(pattern, replacement, text)
    return re.sub(r"[^\S\n]+", " ", numbers.plain_signs(text)).strip()


def passages(cell: str) -> list[Passage]:
    """`Bite. It bites. Spit: it spits.` has two passages, and so has a JSON list of two objects."""
    text = plain(cell)
    if (first := RECORD.match(text)) and re.search(r"; \w+: ", text):
        return list(map(_record, re.split(rf" \| (?={first[0]})", text)))
    found: list[tuple[str, list[str]]] = [("", [])]
    listed = sentences(text)
    for sentence, following in zip(listed, [*listed[1:], ""], strict=False):
        titled = None if NO_TITLE.match(sentence) or found[-1][1] == [""] else TITLE.fullmatch(sentence)
        is_lead = bool(re.search(r"[\d:]|(?:\S+ ){2}", following)) and not following.lower().startswith(
            "hit:"
        )
        if titled and (titled[2] is not None or is_lead or (following and sentence.lower() == "multiattack")):
            found.append((titled[1].strip(), [(titled[2] or "").strip()]))
        else:
            found[-1][1].append(sentence)
    return [Passage(title, ". ".join(filter(None, body))) for title, body in found if title or body]


def sentences(text: str) -> list[str]:
    return [each.strip() for each in SENTENCE_END.split(text) if each.strip()]


def phrases(text: str) -> Iterator[str]:
    """Each sentence, or each item of a list. A condition stays with what it governs."""
    for sentence in sentences(text):
        items: list[str] = []
        for item in filter(
            None,
            (
                each.strip(" -") if each.strip().startswith("- ") else each.strip()
                for each in ITEM_END.split(sentence)
            ),
        ):
            if items and (OPENER.match(items[-1]) or CLOSER.match(item) or len(items[-1].split()) > 7):
                items[-1] += f", {item}"
            else:
                items.append(item)
        yield from items


def _record(text: str) -> Passage:
    """An object such as `name: Claw; desc: ...`. An attack's keys are put as a stat block has them."""
    keys: dict[str, list[str]] = {}
    for key, value in re.findall(r"(\w+): (?![a-z_]+: )(.*?)(?=(?:;| \|) \w+: |$)", text, re.DOTALL):
        keys.setdefault(key.lower().replace("_", ""), []).append(value.strip())

    def every(*wanted: str) -> list[str]:
        return next((keys[each] for each in wanted if each in keys), [""])

    title = every("name", "title", "action", "weapon")[0].rstrip(".")
    body = every("desc", "description", "text", "entries", "content", "effect")[0]
    bonus = re.fullmatch(
        r"[-+]?\d\d?", every("attackbonus", "tohit", "bonus", "attack", "hit", "hitbonus")[0]
    )
    first, *more = every("damagedice", "damage", "dmg", "dice")
    if not bonus or not first or re.search(r"\dd\d|hit:", body, re.IGNORECASE):
        return Passage(title, body or re.sub(r"(?i)^name: [^;]*(?:; |$)", "", text))
    first += f"+{every('damagebonus')[0].lstrip('+') or 0}".replace("+-", "-").removesuffix("+0")
    kinds, reach = every("damagetype", "type", "kind"), ""
    if kinds[0].lower() in ("melee", "ranged"):
        reach, *kinds = kinds
    damage = " plus ".join(
        f"{dice} {kind}".strip() for dice, kind in zip([first, *more], chain(kinds, repeat("")), strict=False)
    )
    count = every("count", "times", "number", "attacks")[0]
    return Passage(title, f"{count} {title} {int(bonus[0]):+} {reach} ({damage}). {body}".strip())
