"""What an import read in a way that the designer may not have meant. None of it stops the import."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from statistics import median
from typing import Any

from tiltyard import names
from tiltyard.games import phrases, starters
from tiltyard.games.game import Game, model_of, origin_of, stock_game
from tiltyard.messages import remedy
from tiltyard.rules import schema
from tiltyard.rules.rows import BARE_NAMES, LIKE
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.columns.readings import has_own_scale
from tiltyard.spreadsheets.entries import Entry
from tiltyard.spreadsheets.formats.worksheet import text_of
from tiltyard.spreadsheets.layout.headings import NOTE, Match, words
from tiltyard.spreadsheets.merging import Rows
from tiltyard.spreadsheets.notes import Unused, Weight
from tiltyard.spreadsheets.outline import FoundTable, Outline
from tiltyard.spreadsheets.values import cells

MOST_NAMED = 8
MOST_CAUSES = 12  # of each weight
CAUTIONS = {
    "words": "In the {subject} of {rows}, only the figure is read. The words beside it join the note, and do "
    "not touch a fight.",
    "unused": "The {subject} of {rows} is not a figure like the others, so it joins the note. "
    "No fight uses it.",
    "footnote": "The {subject} of {rows} is only an asterisk, so it is left unset.",
    "coins": "The cost of {rows} is changed into {subject}, at 10 copper to a silver and 10 silver to a gold "
    "piece.",
    "other dice": "The {subject} of {rows} is read as its first dice. Those in brackets join the note: to "
    "fight with them, give them a row of their own.",
    "hit dice": "The {subject} of {rows} are the average of the dice given.",
    "merged": "The repeats of {rows} have the same figures, so they are merged.",
    "renamed": "A row with the name of an earlier one, but other figures, is added as {rows}.",
    "shortened": "The note of {rows} is cut short, so that the game stays small enough to open.",
    "missing gear": "The {subject} of {rows} is not in the game yet, so its name waits in the note. "
    "Import that table, and it will be put to use.",
}


class Review:
    """Finds the warnings about one table. `rows` are what its entries make, and `old` what it had before."""

    def __init__(self, game: Game, part: FoundTable, entries: Sequence[Entry], rows: Rows, old: Rows) -> None:
        self.game, self.part, self.entries, self.rows, self.old = game, part, entries, rows, old
        self.headings, self.fields = part.headings, part.headings.fields
        self.new = [entry for entry in entries if entry.name not in old and not entry.values.get(LIKE)]
        self.kept = {entry.name: kept for entry in entries if (kept := self._kept(entry))}

    def warnings(self) -> list[str]:
        found = [*self._missing(), *self._defaults(), *self._overlaps(), *self._blanks(), *self._samples()]
        for field in self.fields.values():
            if given := [entry for entry in self.entries if entry.values.get(field.name) is not None]:
                for check in self._range, self._flat, self._switched_off:
                    found += check(field, given)
        found += [*self._cautions(), *self._titles()]
        lacking = self.old.keys() - self.rows.keys()
        return found + list(_near_names([entry.name for entry in self.new], lacking))

    def _missing(self) -> Iterator[str]:
        """New rows without a figure that fights depend on."""
        groups: dict[str, list[Field]] = defaultdict(list)
        for field in self.fields.values():
            if field.essential or (field.is_class and field.kind == "choice"):
                groups[field.essential or field.name].append(field)
        for group in groups.values():
            if lacking := [each.name for each in self.new if not any(_gives(each, field) for field in group)]:
                first = group[0]
                it_is, it_has = ("it is", "it has") if len(lacking) == 1 else ("they are", "they have")
                verb = it_is if first.is_class else it_has
                value = "none" if first.default is None else first.default
                yield f"Nothing gives the {names.words(first.name)} of {some(lacking)}, so {verb} {value}."

    def _defaults(self) -> Iterator[str]:
        """Where a system does not say which figures matter most, all those that the sheet lacks."""
        if not self.new or any(field.essential or field.required for field in self.fields.values()):
            return
        given = {name for entry in self.entries for name in (*entry.values, *entry.places)}
        figures = [each for each in self.fields.values() if each.in_fights and each.kind in cells.FIGURES]
        lacking = [each for each in figures if each.name not in given and each.default is not None]
        if lacking:
            defaults = names.listed(f"{each.name} = {each.default}" for each in lacking)
            yield f"The sheet lacks some figures, so the new rows have {defaults}."

    def _overlaps(self) -> Iterator[str]:
        """A stat block's figure, such as its AC, already counts the gear that the row also has."""
        for slot in self.fields.values():
            for field in self.fields.values():
                if slot.table and not field.table and slot.essential and slot.essential == field.essential:
                    both = [
                        entry.name
                        for entry in self.entries
                        if entry.values.get(field.name)
                        and self.rows[entry.name].get(slot.name)
                        and (slot.name not in entry.values or not _is_headed_as(entry, field))
                    ]
                    if both:
                        said = f"Both the {field.name} and the {slot.name} of {some(both)} are set. "
                        yield f"{said}Check that this is meant. The field {field.name} is: {field.about}"

    def _blanks(self) -> Iterator[str]:
        for key, field in self.fields.items():
            blank = [entry for entry in self.entries if key in entry.places and key not in entry.values]
            left = [
                each.name for each in blank if self.rows[each.name].get(key, field.default) != field.default
            ]
            if left and key != NOTE:
                yield f"A blank cell left {key} as it was for {some(left)}. A dash clears it."

    def _kept(self, entry: Entry) -> dict[str, Any]:
        old = self.old.get(entry.name, {})
        return {key: old[key] for key in old if key != NOTE and key not in (*entry.values, *entry.places)}

    def _samples(self) -> Iterator[str]:
        """The values of the system's sample rows that the designer's rows of the same name inherit."""
        if not self.kept:
            return
        samples = _sample_rows(self.game, self.headings.table)
        lines = []
        for name, kept in self.kept.items():
            own = [table[name] for table in samples if name in table]
            if values := [
                f"{k} = {phrases.spell_value(v)}" for k, v in kept.items() if any(r.get(k) == v for r in own)
            ]:
                lines.append(f'"{name}" keeps the sample\'s {names.listed(values)}.')
        if lines:
            yield from lines[:-1]
            yield f"{lines[-1]} " + remedy("drop_samples")

    def _range(self, field: Field, given: Sequence[Entry]) -> Iterator[str]:
        """A column that looks as if it is on another scale."""
        figures = [each for entry in given if (each := cells.figure_of(entry.values[field.name])) is not None]
        if not field.usual or not any(figures) or field.name not in given[0].places:
            return
        (low, high), name = field.usual, names.words(field.name)
        if not low <= median(figures) <= high and not has_own_scale(field, self.old.values()):
            span = f"{min(figures):g}" + (f" to {max(figures):g}" if min(figures) < max(figures) else "")
            usual = f"the usual {low:g} to {high:g}"
            yield f"The {name} figures, {span}, are mostly outside {usual}. Check what they mean."
        elif none := [
            each.name for each in given if low > 0 and each.values[field.name] == 0 and field.default
        ]:
            yield f"The sheet gives {some(none)} no {name}, so that is 0. {field.about.split('. ')[-1]}"

    def _flat(self, field: Field, given: Sequence[Entry]) -> Iterator[str]:
        """Plain numbers in a column of dice, that are as large as the size of a die."""
        flat = [each.name for each in given if type(value := each.values[field.name]) is int and value > 3]
        if field.kind == "dice" and field.required and 0 < 2 * len(flat) <= len(given):
            yield f"The {names.words(field.name)} of {some(flat)} is flat, where other rows have dice."

    def _switched_off(self, field: Field, given: Sequence[Entry]) -> Iterator[str]:
        options, rows = schema.plain(self.game.options), some([entry.name for entry in given])
        for option, values in field.needs_options:
            if options.get(option) not in values:
                said = f"The {names.words(field.name)} of {rows} counts only if "
                said += f"the option {option} is {names.listed(map(phrases.toml, values), 'or')}. "
                yield said + remedy("set_option", option=option, value=values[0])

    def _cautions(self) -> Iterator[str]:
        rows: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for entry in self.entries:
            for kind, subject in entry.cautions:
                rows[kind, subject][entry.name] = None
        for (kind, subject), named in rows.items():
            if kind in CAUTIONS:
                yield CAUTIONS[kind].format(subject=names.words(subject), rows=some(list(named)))
        unread = [
            each.name for each in self.entries if any(kind == "unread word" for kind, _ in each.cautions)
        ]
        for field in _kinds(self.fields):
            if lacking := [name for name in unread if field.name not in self.rows[name]]:
                yield (
                    f"The word after the dice of {some(lacking)} is kept only as a note. "
                    f"If it gives the {field.name}, write {names.listed(map(str, field.choices), 'or')}."
                )

    def unused(self) -> Iterator[str]:
        """What looks like a rule but sets nothing, once for each cause, with the weightiest first."""
        causes: dict[tuple[Any, ...], list[tuple[str, Unused]]] = defaultdict(list)
        for entry in self.entries:
            for each in entry.unused:
                causes[_cause(each)].append((entry.name, each))
        ranked = sorted(causes.values(), key=lambda found: (-found[0][1].weight, -len(found)))
        lists, more = [], []
        for weight, alike in groupby(ranked, key=lambda found: found[0][1].weight):
            if weight <= Weight.OTHER_ATTACK:
                lists += list(alike)
            else:
                yield from map(self._not_used, islice(alike, MOST_CAUSES))
                more += [found[0][1].title or found[0][1].phrase[:40] for found in alike]
        if more:
            yield f"Also not used: {some(list(dict.fromkeys(more)))}. See each row for its own."
        for found in lists:
            if found[0][1].weight == Weight.OTHER_ATTACK:
                others = [f"{name}: {each.phrase}" for name, each in found]
                yield f"Not used: attacks outside a row's main routine, namely {some(others)}."
            else:
                keywords = list(dict.fromkeys(each.phrase.lower()[:60] for _, each in found))
                yield f"No field stands for {some(keywords)}, so such keywords do not touch a fight."

    def _not_used(self, found: Sequence[tuple[str, Unused]]) -> str:
        source, title, phrase, _, field, is_partly_read = found[0][1]
        rows = list(dict.fromkeys(name for name, _ in found))
        quoted = names.quoted(phrase if len(phrase) < 160 else f"{phrase[:157]}...")
        if not source.is_notes and not title:
            whose = some(rows[:1] if len(rows) == len(self.entries) else rows)
            return f'Not used: the column "{source.heading}", as in {quoted} of {whose}.'
        said = f"{title}, {quoted}," if title and title not in phrase else quoted
        like = ", or the like" if len({each.phrase for _, each in found}) > 1 else ""
        advice = f' To make it count, add a column "{names.words(field).title()}".' if field else ""
        return (
            f"{'Read only in part' if is_partly_read else 'Not used'}: {said} of {some(rows)}{like}.{advice}"
        )

    def _titles(self) -> Iterator[str]:
        for entry in self.new:
            if self.headings.is_title(entry.name) and self.headings.section(entry.name):
                yield (
                    f'"{entry.name}" in row {entry.row.line.number} has figures, so it is added as a row. '
                    "If it is a section's title, clear them."
                )


def about_game(game: Game, tables: Iterable[str]) -> list[str]:
    """Kinds of damage that look alike but do not match, such as "blunt" and a resisted "bludgeon"."""
    if not {"weapons", "fighters"} & set(tables) or not model_of(game, "weapons"):
        return []
    kinds = _words_in(game, "fighters", "text") | _words_in(game, "weapons", "text")
    lists = _words_in(game, "fighters", "list")
    pairs = [
        (kind, listed)
        for kind in list(kinds)[:100]
        for listed in list(lists)[:100]
        if _without_ending(kind) != _without_ending(listed) and _is_same_word(kind, listed)
    ]
    return [
        f'"{kind}", {_whose(kinds[kind])}, does not match "{listed}", {_whose(lists[listed])}. '
        "If they mean the same, spell them alike."
        for kind, listed in pairs[:MOST_NAMED]
    ]


def _words_in(game: Game, table: str, kind: str) -> dict[str, dict[str, list[str]]]:
    """Each word in a table's fields of one kind, with the rows that have it in each field."""
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key, field in schema.describe(model_of(game, table)).items():
        if field.kind == kind and field.in_fights and not (field.is_class or field.table or field.record):
            for name, row in game.data.get(table, {}).items():
                for word in (
                    each
                    for text in phrases.texts_in(row.get(key))
                    for each in re.split(" and | or | ?[/,&;+] ?", text)
                ):
                    found[word.lower()][key].append(name)
    return found


def _whose(places: Mapping[str, list[str]]) -> str:
    return names.listed(f"in the {names.words(key)} of {some(rows)}" for key, rows in places.items())


def _without_ending(kind: str) -> str:
    return re.sub("(?:ing|e)$", "", names.key(kind))


def _is_same_word(kind: str, listed: str) -> bool:
    """Whether two spellings share a word's stem or meaning, or one is the other's initial."""
    if len(kind) == 1:
        return listed.startswith(kind)
    return not {*map(cells.stem, kind.split())}.isdisjoint(map(cells.stem, listed.split()))


def about_encoding(outline: Outline) -> list[str]:
    """Show the designer a name as it was read, since only they can tell whether its letters are right."""
    if outline.is_unicode or outline.encoding:
        return []
    named = (row.name for part in outline.parts.values() for row in part.chosen)
    others = (
        text_of(cell) for sheet in outline.worksheets for line in sheet.lines for cell in line.cells.values()
    )
    shown = next((text for each in (named, others) for text in each if not text.isascii()), "")
    said = f'This file is not Unicode, so Windows-1252 was assumed. It reads "{shown[:60]}". '
    return [said + remedy("choose_encoding")] if shown else []


def _sample_rows(game: Game, table: str) -> list[Rows]:
    """The stock game's table. Written rules do not say which starter they began from, so take every one's."""
    if "rules" in game.data:
        return [phrases.parse(starters.text_of(name)).get(table, {}) for name in starters.names()]
    return [stock_game(game.system, origin_of(game).rules).data.get(table, {})]


def _gives(entry: Entry, field: Field) -> bool:
    """Whether an entry says enough about a field. Bare hands and no armor need say nothing."""
    is_waiting = ("missing gear", field.name) in entry.cautions
    dash_is_an_answer = field.default is None or field.default == field.most or field.kind == "choice"
    return (
        entry.values.get(field.name) is not None
        or (dash_is_an_answer and field.name in entry.values)
        or is_waiting
        or names.key(entry.name) in BARE_NAMES
    )


def _is_headed_as(entry: Entry, field: Field) -> bool:
    column = entry.row.block.columns.get(entry.places.get(field.name, -1))
    return column is not None and column.match >= Match.OWN


def _cause(unused: Unused) -> tuple[Any, ...]:
    """What like phrases share: their trait's name, their column, or their words without the figures."""
    source, title, phrase, weight, *_ = unused
    if weight <= Weight.OTHER_ATTACK:
        return (weight,)
    if weight == Weight.ATTACKS:
        return unused.is_partly_read, re.sub(r"^(?:the \w+|it) ", "", phrase.lower())
    if not source.is_notes and not title:
        return (source.heading,)
    return (
        weight,
        unused.is_partly_read,
        re.sub(r"\(.*\)$" if title else r"\d*d?\d+", "", (title or phrase).lower()).strip(),
    )


def _kinds(fields: Mapping[str, Field]) -> list[Field]:
    """The choice fields that a loose word may mean: not the class, nor two that have the same choices."""
    choices = [field for field in fields.values() if field.kind == "choice"]
    lists = [field.choices for field in choices]
    return [field for field in choices if not field.is_class and lists.count(field.choices) == 1]


def _near_names(added: Iterable[str], kept: Iterable[str]) -> Iterator[str]:
    """Added rows that may be old ones under another name."""
    alike, pairs = defaultdict(list), defaultdict(list)
    for name in sorted(kept):
        for form in _forms(name):
            alike[form].append(name)
    for name in added if alike else []:
        if near := sorted({each for form in _forms(name) for each in alike.get(form, [])[:MOST_NAMED]}):
            pairs[some(near)].append(name)
    for old, new in list(pairs.items())[:MOST_NAMED]:
        yield (
            f"{some(new)} {'is' if len(new) == 1 else 'are'} added beside {old}, which the sheet lacks. "
            "To change a row, use its name. " + remedy("replace_rows")
        )
    if len(pairs) > MOST_NAMED:
        rest = [name for new in list(pairs.values())[MOST_NAMED:] for name in new]
        yield f"The game also has a name much like {some(rest)}."


def _forms(name: str) -> set[str]:
    """Keys that like names share: without a qualifier or one letter, in any word order, or half of "A/B"."""
    key, stem = names.key(name)[:40], re.split(r"[(\[,]| - ", name)[0]
    typos = [key[:at] + key[at + 1 :] for at in range(len(key)) if len(key) > 4 and key[at].isalpha()]
    return {key, *typos, "".join(sorted(words(name))), *map(names.key, stem.split("/"))} - {""}


def some(listed: list[str]) -> str:
    """The first few names in quotes, and how many more there are."""
    more = [f"{len(listed) - MOST_NAMED:,} more"] if len(listed) > MOST_NAMED else []
    return names.listed([*map(names.quoted, listed[:MOST_NAMED]), *more])
