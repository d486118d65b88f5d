"""Keywords in notes, such as "Torrent" or "Re-roll wound rolls of 1", and the fields that they set.

A phrase is understood whole, or not at all. It may have a keyword's words in any order, among words that say
nothing. Any other word, such as "not" or "against", could change its meaning, so then it sets nothing.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.values import cells

FIGURE = r"[-+]?\d*d\d+(?:[-+]\d+)?|[-+]?\d+\+*"
SPELLINGS = [
    (r"\bre[- ]roll", "reroll"),
    (r"\bauto(?:matic(?:ally)?|(?=hit))", "auto "),
    (r"\bhit points?\b|\bhps\b", "hp"),
    (r"\bregen\b", "regenerate"),
    (r",? (?:if|as long as|while) it has at least 1 hp$", ""),
    (r"\bthe \w+ (?=re\w+s\b)", ""),  # the troll regains
    (r"(?<=reroll )an? ", "single "),
    (r"(reroll.*?)(?:\b(?:ones|1'?s|(?<=of )(?:1|one))\b|(?<![\d+])1\W*$)", r"\1 lowest "),
    (r"(?<=[a-z]-)([a-z]+)-(?=\d)", r"\1 "),  # Rapid-Fire-1
]
ARTICLES = {"a", "an", "the", "of", "at"}
FILLERS = (
    "a an the of at this that it its his her their is are has have you can may will and for to with by all "
    "any each every time when whenever make made using resolving attack attacking roll result natural "
    "unmodified weapon target unit model bearer score turn round per hp s"
)


class Keyword(NamedTuple):
    pattern: re.Pattern[str]
    words: frozenset[str]
    has_figure: bool
    field: Field
    value: Any


class Keywords:
    """One table's keywords. In a column that is headed as a list of them, a field's own name is one too."""

    def __init__(self, fields: Mapping[str, Field]) -> None:
        self.declared = [
            _keyword(phrase, field, value)
            for field in fields.values()
            for phrase, value in field.keywords
            if phrase not in cells.NOTHING
        ]
        self.named = [
            _keyword(names.words(name).lower() + (" N" if field.kind != "flag" else ""), field, None)
            for field in fields.values()
            if field.in_fights and field.kind in ("flag", *cells.FIGURES)
            for name in (field.name, *field.also)
            if len(name) > 2
        ]

    def read(self, phrase: str, given: Mapping[str, Any], *, is_headed: bool = False) -> dict[str, Any]:
        """The fields that a phrase sets. A bare "Rapid Fire" takes its figure from the shots in `given`."""
        text = " ".join(re.sub(r"[()]", " ", phrase.lower()).split())
        words, figures = _split(text)
        for keyword in self.named if is_headed else ():
            if keyword.pattern.fullmatch(text) and not any(x.pattern.fullmatch(text) for x in self.declared):
                return _values([keyword], figures)
        exact = [each for each in self.declared if each.pattern.fullmatch(text)]
        found = exact or [each for each in self.declared if each.words <= words]
        found = [each for each in found if figures or not each.has_figure] or found
        if not exact and not words <= _split(FILLERS)[0].union(*(each.words for each in found)):
            return {}
        found = [
            each for each in found if not any(x.field is each.field and each.words < x.words for x in found)
        ]
        own = [
            str(given[each.field.name]) for each in found if each.has_figure and given.get(each.field.name)
        ]
        return _values(found, figures or (own[:1] if len(found) > 1 else []))

    def field_in(self, phrase: str) -> str:
        """The field of a keyword that is among a phrase's words. In a long one, one word means little."""
        words = _split(phrase[:300].lower())[0]
        found = (
            each for each in self.declared if each.words <= words and (len(words) < 5 or len(each.words) > 1)
        )
        return next((each.field.name for each in reversed(list(found))), "")

    def in_class(self, text: str) -> dict[str, Any]:
        """What the single words of a class say, as "Ranged" does in "Simple Ranged Weapons"."""
        said = re.findall(r"[^\W_]+", text[:100].lower())
        if len(said) > 4 or {"melee", "non", "not", "no"} & set(said):
            return {}
        return {name: value for word in said for name, value in self.read(word, {}).items()}


def _keyword(phrase: str, field: Field, value: Any) -> Keyword:
    said = re.split(r"[- _]+", phrase)
    parts = [f"(?:{FIGURE})" if word == "N" else re.escape(word.lower()) for word in said]
    words, figures = _split(" ".join(word for word in said if word != "N").lower())
    return Keyword(
        re.compile("[- _:]{0,2}?".join(parts)), words - ARTICLES | set(figures), "N" in said, field, value
    )


@lru_cache(maxsize=1024)
def _split(text: str) -> tuple[frozenset[str], list[str]]:
    """The stems of a phrase's words, and its figures."""
    for pattern, spelling in SPELLINGS:
        text = re.sub(pattern, spelling, text)
    found = re.findall(rf"({FIGURE})|([^\W\d_]+)", text)
    words = frozenset(re.sub(r"(?<=\w\w[^s])s$", "", word)[:6] for _, word in found if word)
    return words, [figure for figure, _ in found if figure]


def _values(keywords: list[Keyword], figures: list[str]) -> dict[str, Any]:
    """Nothing if a figure is missing or left over, or if two keywords disagree."""
    wanted = any(each.has_figure for each in keywords)
    figures = [each for each in figures if not any(each in keyword.words for keyword in keywords)]
    values: dict[str, Any] = {}
    with suppress(TiltyardError):
        for _, _, has_figure, field, value in keywords if len(figures) == wanted else ():
            if value is None:
                value = cells.read_cell(field, re.sub(r"\++$", "+", figures[0])) if has_figure else True
            if values.setdefault(field.name, value) != value:
                return {}
        return values
    return {}
