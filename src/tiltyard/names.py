"""Names as people type them: case, spaces, accents and punctuation do not count, except in numbers."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from tiltyard.errors import TiltyardError

MOST_LISTED = 25
# An accent on a Latin or Greek letter. In other scripts a mark makes another letter, or another word.
ACCENTS = re.compile("(?<=[a-z\u00df-\u024f\u03b1-\u03c9])[\u0300-\u036f]+|[\ufe00-\ufe0f]")
SAME_SIGNS = str.maketrans("\u2010\u2013\u2212\u2044_", "---/ ")
SIGN = r"\+(?= ?\d)|(?<!\w)-(?=\d)"  # of a bonus or a penalty
IN_A_NUMBER = r"(?<=\d)[-.,:/](?=\d)"


@lru_cache(maxsize=1 << 14)
def key(name: str) -> str:
    """The form in which two spellings of one name are equal."""
    text = ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold())).translate(SAME_SIGNS)
    counted = f"{IN_A_NUMBER}|{SIGN}" if any(map(str.isalpha, text)) else IN_A_NUMBER
    places = {each.start() for each in re.finditer(counted, text)}
    kept = (char for at, char in enumerate(text) if at in places or unicodedata.category(char)[0] in "LMN")
    return "".join(kept) or name.strip()


def match(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` spells, if any. "sword1" will do for "Sword +1", but "Sword -1" will not."""
    wanted, loose = key(name), None
    for each in known:
        if key(each) == wanted:
            return each
        if key(each).replace("+", "") == wanted.replace("+", "") != "":
            loose = loose or each
    return loose


def find(name: str, known: Iterable[str], kind: str) -> str:
    """The known name that `name` spells, or an error that offers the nearest."""
    known = list(known)
    found = match(name, known)
    if found is None:
        raise TiltyardError(unknown(name, known, kind))
    return found


def near(name: str, known: Iterable[str], *, sure: bool = False) -> list[str]:
    """The known name nearest in spelling, or the few that contain `name`. If `sure`, only a likely typo."""
    by_key = {key(each): each for each in known}
    wanted = key(name[:100])
    if sure:
        return [by_key[each] for each in difflib.get_close_matches(wanted, by_key, n=1, cutoff=0.8)]
    found = difflib.get_close_matches(wanted, by_key, n=1, cutoff=0.7)
    found = found or [each for each in by_key if len(wanted) > 2 and wanted in each][:4]
    found = found or difflib.get_close_matches(wanted, by_key, n=1, cutoff=0.55)
    return [by_key[each] for each in found]


def unknown(name: str, known: Iterable[str], kind: str) -> str:
    """Say that there is no such name, with the nearest spellings or else the valid ones."""
    known = list(known)
    fault = f'there is no {kind} "{name[:100]}".'
    if nearest := near(name, known):
        return f"{fault} Did you mean {listed(map(quoted, nearest), 'or')}?"
    if not known:
        return f"{fault} There are none to choose from."
    more = ", ..." if len(known) > MOST_LISTED else "."
    return f"{fault} Choose from: {', '.join(map(quoted, known[:MOST_LISTED]))}{more}"


def quoted(name: str) -> str:
    return f'"{name}"'


def listed(items: Iterable[str], last: str = "and") -> str:
    """Items as a sentence lists them: "a, b and c"."""
    *others, final = list(items) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def counted(number: object, plural: str) -> str:
    """ "3 wound boxes", but "1 wound box"."""
    is_one = str(number).split()[-1] == "1"
    return (
        f"{number} {re.sub(r'(?<=x)es$|(?<![su])s$', '', re.sub('ies$', 'y', plural)) if is_one else plural}"
    )


def words(name: str) -> str:
    """A field or label as prose: `wounds_on` is "wounds on"."""
    return name.replace("_", " ").strip()
