"""Keywords among a row's notes, such as "Torrent, Sustained Hits 2", and the fields that they set."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.values import cells, numbers

FIGURE = r"(?P<figure>[-+]?\d*d\d+(?:[-+]\d+)?|[-+]?\d+\+?)"
MOST_WORDS = 4
MOST_SEARCHED = 2_000


class Keyword(NamedTuple):
    pattern: re.Pattern[str]
    field: Field
    value: Any


class Found(NamedTuple):
    values: dict[str, Any]
    unknown: list[str]
    """The items that look like keywords, but set nothing, or only a field that is `given` already."""


class Keywords:
    """One table's keywords. In a column that is headed as a list of them, a field's own name is one too."""

    def __init__(self, fields: Mapping[str, Field]) -> None:
        self.declared = [
            _keyword(phrase, field, value) for field in fields.values() for phrase, value in field.keywords
        ]
        self.all = self.declared + [
            _keyword(names.words(name).lower() + " N" * (field.kind != "flag"), field, None)
            for field in fields.values()
            if field.in_fights and field.kind in ("flag", *cells.FIGURES)
            for name in (field.name, *field.also)
            if len(name) > 2
        ]

    def in_list(self, text: str, *, is_headed: bool, given: Collection[str] = ()) -> Found:
        """A keyword must be a whole item of the list, so that "not a torrent" is none."""
        found = Found({}, [])
        for item in _items(text) if self.declared or is_headed else ():
            values = dict(_set_by(item, self.all if is_headed else self.declared))
            found.values.update(values)
            if values.keys() <= set(given) and len(item.split()) <= MOST_WORDS and ":" not in item:
                found.unknown.append(item)
        return found

    def in_title(self, text: str) -> dict[str, Any]:
        """What a class or a type says: "Assault 3" as a whole, or one word of "Simple Ranged Weapons"."""
        values, said = self.in_list(text, is_headed=False).values, re.findall(r"[^\W_]+", text[:100].lower())
        if len(said) > MOST_WORDS or {"melee", "non", "not", "no"} & set(said):
            return values
        return dict(pair for word in said for pair in _set_by(word, self.declared)) | values


def _keyword(phrase: str, field: Field, value: Any) -> Keyword:
    parts = [FIGURE if word == "N" else re.escape(word.lower()) for word in re.split(r"[- _]+", phrase)]
    return Keyword(re.compile("[- _:]{0,2}?".join(parts)), field, value)


def _items(text: str) -> Iterator[str]:
    text = numbers.plain_signs(re.sub(r"</?\w[^<>]{0,80}>", "", text[:MOST_SEARCHED])).lower()
    text = re.sub(r"\([^()]*\)", "", re.sub(r"\(([-+\dd]+)\)", r" \1", text))
    return filter(None, (" ".join(item.split()) for item in re.split(r"[,;|\[\]]|\.(?!\d)", text)))


def _set_by(item: str, keywords: list[Keyword]) -> Iterator[tuple[str, Any]]:
    for pattern, field, value in keywords:
        if not (found := pattern.fullmatch(item)):
            continue
        if value is not None or "figure" not in pattern.groupindex:
            yield field.name, True if value is None else value
        else:
            with suppress(TiltyardError):
                yield field.name, cells.read_cell(field, found["figure"])
