"""Comparing words as stat blocks write them, such as "piercing" for "pierce" and "bludgeon and pierce"."""

import re
from collections.abc import Iterable

from tiltyard.language.program import word_key

_BETWEEN = re.compile(r" and | or |[/,&;+]|(?<=^[bps])(?=[bps]$)", re.IGNORECASE)


def alternatives(text: str) -> tuple[str, ...]:
    """Each word of a text such as "slash or pierce", "fire/cold" or the initials "BP"."""
    return tuple(filter(None, map(str.strip, _BETWEEN.split(text)))) or (text,)


def mentions(listed: Iterable[str], word: str) -> bool:
    """Whether a list has a word, with or without an ending of -ing or -e."""
    return any(word_key(each) == word_key(word) or _stem(each) == _stem(word) for each in listed)


def _stem(word: str) -> str:
    return word_key(re.sub(r"(?i)(?<=\w{4})(?:ing|e)$", "", word.strip()))
