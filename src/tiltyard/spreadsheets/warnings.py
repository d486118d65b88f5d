"""Where an imported game may differ from what its sheet meant."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from tiltyard import names
from tiltyard.messages import remedy
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.layout.entries import Entry
from tiltyard.spreadsheets.layout.headers import NOTE, Headings, words
from tiltyard.spreadsheets.merging import Rows
from tiltyard.spreadsheets.values import cells

MOST_NAMED = 8


def about_rows(entries: Mapping[str, Entry], rows: Rows, old: Rows, headings: Headings) -> Iterator[str]:
    fields, main, kinds = headings.fields, _main_figure(headings), _kinds(headings.fields)
    named = {name: _fields_named(entry, fields) for name, entry in entries.items()}
    for key, field in fields.items():
        if key == NOTE:
            continue
        blank, noted, unset, unread = [], [], [], []
        for name, entry in entries.items():
            if key in entry.values:
                continue
            value = rows[name].get(key, field.default)
            if key in entry.places and value != field.default:
                blank.append(name)
            elif name not in old and (
                field.is_class or (key == main and not _has_substitute(entry, key, fields))
            ):
                unset.append(name)
            elif entry.has_unread_word and field in kinds:
                unread.append(name)
            elif value == field.default and key in named[name]:
                noted.append(name)
        if blank:
            yield f"A blank cell left {key} as it was for {_some(blank)}. A dash clears it."
        if unset:
            it_is, it_has = ("it is", "it has") if len(unset) == 1 else ("they are", "they have")
            outcome = (
                f"{it_is} {field.default}" if field.default else f"{it_has} {0 if key == main else 'none'}"
            )
            yield f"Nothing gives the {key} of {_some(unset)}, so {outcome}."
        if unread:
            yield (
                f"The word after the dice of {_some(unread)} is kept only as a note. "
                f"If it gives the {key}, write {names.listed(map(str, field.choices), 'or')}."
            )
        if noted:
            yield (
                f"The note on {_some(noted)} speaks of {key}, but a note does not touch a fight. "
                f'To make it count, add a column "{names.words(key).title()}".'
            )
    for name, entry in entries.items():
        if name not in old and len(words(name)) > 1 and headings.is_title(name) and headings.section(name):
            yield (
                f'"{name}" in row {entry.line.number} has figures, so it is added as a row. '
                "If it is a section's title, clear them."
            )
    yield from _near_names([name for name in entries if name not in old], old.keys() - entries.keys())


def _main_figure(headings: Headings) -> str | None:
    """The first figure of a weapon or an armor, if leaving it out would leave the row with none of it."""
    first = next((field for field in headings.fields.values() if field.kind in cells.FIGURES), None)
    return first.name if first and first.default == 0 and headings.table != "fighters" else None


def _has_substitute(entry: Entry, key: str, fields: Mapping[str, Field]) -> bool:
    return any(f"in place of {key}" in fields[name].about.lower() for name in entry.values)


def _kinds(fields: Mapping[str, Field]) -> list[Field]:
    """The choice fields that a loose word may mean: not the class, nor two that have the same choices."""
    choices = [field for field in fields.values() if field.kind == "choice"]
    lists = [field.choices for field in choices]
    return [field for field in choices if not field.is_class and lists.count(field.choices) == 1]


def _fields_named(entry: Entry, fields: Mapping[str, Field]) -> set[str]:
    """The fields that an entry's notes name. "Loses Parry Ties" names loses_parry_ties, and not parry too."""
    notes = " ".join([entry.values.get(NOTE) or "", *entry.remarks])[:1000]
    if not notes.strip():
        return set()
    said, found = f" {_stems(notes)} ", set()
    for key in sorted(fields, key=len, reverse=True):
        if f" {_stems(key)} " in said:
            said = said.replace(f" {_stems(key)} ", " ")
            found.add(key)
    for field in _kinds(fields):
        meant = {cells.choice_in(field, word) for word in set(words(notes)) if len(word) > 3}
        found |= {field.name} if meant - {None, field.default} else set()
    return found


def _stems(text: str) -> str:
    return " ".join(word[:5] for word in words(text))


def _near_names(added: Iterable[str], kept: Iterable[str]) -> Iterator[str]:
    """Added rows that may be old ones under another name."""
    alike, pairs = defaultdict(list), defaultdict(list)
    for name in sorted(kept):
        for form in _forms(name):
            alike[form].append(name)
    for name in added if alike else []:
        if near := sorted({each for form in _forms(name) for each in alike.get(form, [])[:MOST_NAMED]}):
            pairs[_some(near)].append(name)
    for old, new in list(pairs.items())[:MOST_NAMED]:
        yield (
            f"{_some(new)} {'is' if len(new) == 1 else 'are'} added beside {old}, which the sheet lacks. "
            "To change a row, use its name. " + remedy("replace_rows")
        )
    if len(pairs) > MOST_NAMED:
        rest = [name for new in list(pairs.values())[MOST_NAMED:] for name in new]
        yield f"The game also has a name much like {_some(rest)}."


def _forms(name: str) -> set[str]:
    """What like names share: all but a qualifier or a letter, the words in any order, or one of "A/B"."""
    key, stem = names.key(name)[:40], re.split(r"[(\[,]| - ", name)[0]
    typos = [key[:at] + key[at + 1 :] for at in range(len(key)) if len(key) > 4 and key[at].isalpha()]
    return {key, *typos, "".join(sorted(words(name))), *map(names.key, stem.split("/"))} - {""}


def _some(listed: list[str]) -> str:
    more = [f"{len(listed) - MOST_NAMED:,} more"] * (len(listed) > MOST_NAMED)
    return names.listed([*map(names.quoted, listed[:MOST_NAMED]), *more])
