"""Columns that can be read in two ways, such as "Atk" for a bonus to hit or a number of attacks.

Each check weighs the two readings by what else the sheet and the game show. If one is clearly the likelier,
it is taken, and the report says so and offers the other. If neither is, the designer is asked.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import combinations, pairwise
from statistics import mean, median
from typing import Any, NamedTuple

from tiltyard import names
from tiltyard.messages import remedy
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets.formats.worksheet import Cell, letter, text_of
from tiltyard.spreadsheets.layout.blocks import FIGURE, ID, Block
from tiltyard.spreadsheets.layout.headings import LEVELS, NAME, SCORE, Column, Headings, Match, words
from tiltyard.spreadsheets.values import compounds, numbers
from tiltyard.spreadsheets.values.cells import figure_of, leading_figure

ABILITIES = {"strength", "dexterity", "agility", "constitution", "intelligence", "wisdom", "charisma"}
NAME_WORDS = {NAME, "title", "label", "key", "slug"}
ARMOR_CLASS = ("ac", "armorclass")
DIE_SIZES = {4, 6, 8, 10, 12, 20}
MOST_COMPARED = 60

Likelier = Enum("Likelier", "AS_TYPED NEITHER OTHER")
AS_TYPED, NEITHER, OTHER = Likelier


class Reading(NamedTuple):
    x: int
    column: Column
    meaning: str
    """What the column holds, to follow "is read as"."""

    @property
    def heading(self) -> str:
        return self.column.heading or letter(self.x)

    def remedy(self) -> str:
        return remedy("other_reading", meaning=self.meaning, heading=self.heading, target=self.column.target)


class Doubt(NamedTuple):
    """Two readings of a block. The first is used, and unless `is_settled` the designer must confirm it."""

    block: Block
    readings: Sequence[Reading]
    is_settled: bool

    def said(self) -> str:
        taken, other = self.readings
        target = f" ({taken.column.target})" if taken.column.target != taken.column.field else ""
        return f'The column "{taken.heading}" is read as {taken.meaning}{target}. ' + other.remedy()


@dataclass
class _Sample:
    """A column that gives a field, with a sample of its cells."""

    x: int
    field: Field
    heading: str
    """Its words, joined."""
    texts: Sequence[str]
    figures: Sequence[float]

    @property
    def is_bare(self) -> bool:
        """Whether its figures have no sign, dice or other mark that would say what they are."""
        return all(map(str.isdigit, self.texts))


class ReadingChooser:
    """Looks over a block whose columns have their fields. `rows` are those that the game's table has."""

    def __init__(
        self, block: Block, headings: Headings, samples: Mapping[int, Sequence[Cell]], rows: Sequence[Any]
    ) -> None:
        self.block, self.headings, self.fields, self.rows = block, headings, headings.fields, rows
        self.texts = {x: [numbers.plain_signs(text_of(cell)) for cell in each] for x, each in samples.items()}

    def choose(self) -> Iterator[Doubt]:
        """Give each doubtful column its likelier reading."""
        yield from self._names()
        first = self._count_or_bonus, self._other_field, self._die_size, self._score
        for check in *first, self._base, self._rating, self._descending, self._total:
            for x, column in list(self.block.columns.items()):
                is_open = column.match != Match.CHOSEN and column.target == column.field and not column.offer
                if is_open and (sample := self._sample(x)) and (doubt := check(sample)):
                    taken, other = doubt.readings
                    self.block.columns[x] = replace(taken.column, offer=other.column.target or "")
                    yield doubt

    def _sample(self, x: int | None) -> _Sample | None:
        if x not in self.texts or not (field := self.headings.field_of(self.block.columns.get(x))):
            return None
        figures = [each for each in map(leading_figure, self.texts[x]) if each is not None]
        return _Sample(x, field, self._heading(x), self.texts[x], figures) if figures else None

    def _doubt(self, sample: _Sample, likelier: Likelier, plain: str, other: str, **changes: Any) -> Doubt:
        """The column as typed, which means `plain`, against the column with `changes`, which
        means `other`.
        """
        column = self.block.columns[sample.x]
        readings = [Reading(sample.x, column, plain), Reading(sample.x, replace(column, **changes), other)]
        return Doubt(self.block, readings[::-1] if likelier is OTHER else readings, likelier is not NEITHER)

    def _place(self, name: str) -> int | None:
        return next((x for x, each in self.block.columns.items() if each.field == name), None)

    def _heading(self, x: int) -> str:
        return "".join(words(self.block.columns[x].heading))

    def _names(self) -> Iterator[Doubt]:
        """Names are words, and each row has its own. If the column taken for them fails that, try another."""
        columns, at = self.block.columns, self.block.name_column
        old, filled = columns[at], max(map(len, self.texts.values()), default=0)

        def share(x: int) -> float:
            texts = self.texts.get(x, [])
            are_names = all(len(text) < 60 and not text.endswith(".") for text in texts)
            return len(set(texts)) / filled if are_names and not all(map(FIGURE.fullmatch, texts)) else 0

        free = {x: each for x, each in self.block.all_columns().items() if not each.field and share(x) >= 0.9}
        named = [x for x, each in free.items() if NAME_WORDS & set(words(each.heading))]
        is_weak = old.match == Match.LOOSE and not NAME_WORDS & set(words(old.heading))
        if (
            old.match == Match.CHOSEN
            or not free
            or (share(at) >= (0.9 if is_weak else 0.7) and not (named and is_weak))
        ):
            return
        x = min(named or free, key=lambda x: bool(ID.search(free[x].heading)))
        readings = [Reading(at, old, "the names"), Reading(x, replace(free[x], field=NAME), "the names")]
        are_figures = all(map(FIGURE.fullmatch, self.texts.get(at, ["?"])))
        if old.match != Match.OWN:
            columns[at], columns[x] = replace(old, field=None), readings[1].column
            is_only = len(free) == 1 and self.headings.proposed(old.heading).field != NAME
            yield Doubt(self.block, readings[::-1], bool(named) or is_only or are_figures)
        elif named or are_figures:
            yield Doubt(self.block, readings, True)

    def _count_or_bonus(self, sample: _Sample) -> Doubt | None:
        """In newer games "Atk" is a bonus to hit, and in older ones a number of attacks."""
        count = self.headings.roles.get("attacks", "")
        is_bonus = sample.field.name == self.headings.roles.get("to hit") and sample.field.least is None
        if not (count and is_bonus and sample.is_bare) or self._place(count) is not None:
            return None
        if sample.heading == "attack" and median(sample.figures) <= 3 and 1 in sample.figures:
            likelier = AS_TYPED
        elif sample.heading not in ("atk", "att"):
            return None
        elif median(sample.figures) > 3 or min(sample.figures) > 2:
            likelier = AS_TYPED
        else:  # where hit dice say how well a monster hits, its attacks are counted
            aims = [x for x in self.block.columns if self._heading(x) in ("hd", "hitdice")]
            likelier = OTHER if aims and self.texts.get(aims[0]) != sample.texts else NEITHER
        return self._doubt(sample, likelier, "a bonus to hit", "a number of attacks", field=count)

    def _other_field(self, sample: _Sample) -> Doubt | None:
        """A heading that serves two fields, as "Critical" does, gives the one that suits its figures."""
        field = sample.field
        if (
            not sample.is_bare
            or not field.usual
            or _is_usual(field, sample.figures)
            or has_own_scale(field, self.rows)
        ):
            return None
        proposed = map(self.headings.field_of, self.headings.proposals(self.block.columns[sample.x].heading))
        for other in filter(None, proposed):
            if self._place(other.name) is None and _is_usual(other, sample.figures):
                meanings = names.words(field.name), names.words(other.name)
                return self._doubt(sample, OTHER, *meanings, field=other.name)
        return None

    def _die_size(self, sample: _Sample) -> Doubt | None:
        """Damage of 4, 6 and 12 may be flat, or the sizes of dice."""
        name, sizes = sample.field.name, DIE_SIZES & set(sample.figures)
        if name != self.headings.roles.get("damage") or sample.field.kind != "dice" or not sample.is_bare:
            return None
        share = mean(each in sizes for each in sample.figures)
        if len(sizes) < 2 or share < 0.6 or max(set(sample.figures) - sizes, default=0) > 3:
            return None
        rolls = [compounds.has_dice(str(row[name])) for row in self.rows if name in row]
        if re.search("die|dice", sample.heading):
            likelier = OTHER
        elif rolls and mean(rolls) < 0.5:
            likelier = AS_TYPED
        else:
            likelier = OTHER if rolls and len(sizes) > 2 and share == 1 else NEITHER
        return self._doubt(sample, likelier, "flat damage", "the size of a die", part="sides")

    def _score(self, sample: _Sample) -> Doubt | None:
        """A Strength of 16, for a field that holds modifiers such as +3."""
        field = sample.field
        is_modifier = field.name in ABILITIES and field.usual and field.usual[0] < 0
        if (
            not (is_modifier and sample.is_bare)
            or median(sample.figures) < 8
            or has_own_scale(field, self.rows)
        ):
            return None
        return self._doubt(sample, OTHER, "modifiers", "scores, where 12 gives +1", part=SCORE)

    def _base(self, sample: _Sample) -> Doubt | None:
        """An armor class of 14, for a field that is added to the wearer's 10."""
        base = sample.field.total_includes
        ascending = (text.rpartition("[")[2] for text in sample.texts if text[0] != "+")  # of "7 [12]"
        totals = [each for each in map(leading_figure, ascending) if each is not None]
        if not base or not totals or median(totals) < base or has_own_scale(sample.field, self.rows):
            return None
        meanings = "a bonus on top of the wearer's own", f"totals that include the base of {base}"
        is_clear = not any(base / 2 <= each < base for each in totals)  # a shield's 2 is no total
        return self._doubt(sample, OTHER if is_clear else NEITHER, *meanings, shift=-base)

    def _rating(self, sample: _Sample) -> Doubt | None:
        """Older wargames print BS as a rating. One answer serves for WS too, so only the first is asked."""
        start = sample.field.descends_from
        if not (
            start and sample.is_bare and re.fullmatch("(?:[bw]s|ballisticskill|weaponskill)+", sample.heading)
        ):
            return None
        places = (self._place(name) for name, each in self.fields.items() if each.descends_from == start)
        alike = [self.block.columns[x] for x in places if x is not None]
        chosen = next((each for each in alike if each.match == Match.CHOSEN), None)
        if not chosen and alike[0].field != sample.field.name:
            return None
        likelier = NEITHER if not chosen else OTHER if chosen.sign < 0 else AS_TYPED
        meanings = "the roll needed", f"a rating that is taken from {start}"
        return self._doubt(sample, likelier, *meanings, sign=-1, shift=start)

    def _descending(self, sample: _Sample) -> Doubt | None:
        """An armor class that falls as its rows rise in level or cost."""
        field, middle = sample.field, median(sample.figures)
        is_marked = any(re.search(r"^\+|\[", text) for text in sample.texts) or "bonus" in sample.heading
        if (
            not (field.descends_from and field.usual)
            or middle > 10
            or is_marked
            or has_own_scale(field, self.rows)
        ):
            return None
        falls, rises = self._trend(sample.x)
        is_low, is_falling = middle < field.usual[0], falls > 3 * rises
        runs_down = not rises and len(sample.figures) > 2 and all(a > b for a, b in pairwise(sample.figures))
        if sample.heading not in ARMOR_CLASS:
            likelier = AS_TYPED if is_falling else None
        elif is_falling and (is_low or not field.usual[0]):
            likelier = OTHER
        else:
            likelier = NEITHER if is_falling or is_low or runs_down else None
        meanings = "an ascending armor class", "a descending armor class"
        return likelier and self._doubt(sample, likelier, *meanings, sign=-1, shift=field.descends_from)

    def _trend(self, x: int) -> tuple[int, int]:
        """How often, in pairs of rows, a figure falls and rises with their level, cost or main figures."""
        fields = {at: self.headings.field_of(column) for at, column in self.block.columns.items()}
        growing = [at for at, own in fields.items() if own and (own.essential or own.drawback) and at != x]
        ways: list[float] = []
        for at in growing + [at for at in fields if self._heading(at) in LEVELS]:
            pairs, sign = self._side_by_side(x, at), self.block.columns[at].sign
            ways += [sign * (a[0] - b[0]) * (a[1] - b[1]) for a, b in combinations(pairs, 2)]
        return sum(way < 0 for way in ways), sum(way > 0 for way in ways)

    def _side_by_side(self, x: int, at: int, pattern: str = "(.+)") -> list[tuple[float, float]]:
        """The figures of two columns in a sample of rows. `pattern` picks out that of the first."""
        pairs = []
        for line in self.block.lines[:: len(self.block.lines) // MOST_COMPARED + 1]:
            found = re.search(pattern, numbers.plain_signs(text_of(line.cells.get(x, ""))))
            one = leading_figure(found[1].replace(" ", "")) if found else None
            if one is not None and (other := leading_figure(text_of(line.cells.get(at, "")))) is not None:
                pairs.append((one, other))
        return pairs

    def _total(self, sample: _Sample) -> Doubt | None:
        """An AC beside a Dex, or damage beside a Str, in a game that adds the one to the other."""
        found = (self._sample(self._place(name)) for name in parts_of(sample.field, self.fields))
        part, columns = next(filter(None, found), None), self.block.columns
        if not part or not any(part.figures) or re.search("base|natural", sample.heading):
            return None
        if sample.field.kind == "dice":
            pairs = self._side_by_side(sample.x, part.x, r"d\d+ ?([-+] ?\d+)")
            if 3 * len(pairs) <= len(sample.texts):
                return None  # its dice have no bonus that could be the part
            is_score = columns[part.x].part == SCORE
            same = mean(bonus == ((own - 10) // 2 if is_score else own) for bonus, own in pairs)
            likelier = OTHER if same >= 0.5 else NEITHER
        elif all(columns[each.x].heading == each.field.name for each in (sample, part)):
            return None  # headed as the game spells them, so written for this game
        elif set(sample.figures) == {sample.field.default}:
            return None
        else:
            is_own_heading = all(columns[each.x].match == Match.OWN for each in (sample, part))
            is_printed = sample.heading in ARMOR_CLASS and not is_own_heading and self._place("armor") is None
            likelier = OTHER if is_printed else NEITHER
        name = names.words(part.field.name)
        meanings = f"figures to which {name} is added", f"totals that include {name}"
        return self._doubt(sample, likelier, *meanings, less=part.field.name)


def parts_of(field: Field, fields: Mapping[str, Field]) -> list[str]:
    """The fields whose descriptions say that they are added to this one, as "Added to damage" does."""
    added = rf"(?i)\badded to (?:[\w ]+ and to )?(?:its )?{re.escape(names.words(field.name))}\b(?! rolls)"
    others = (each for each in fields.values() if each.kind == "integer" and each is not field)
    return [each.name for each in others if re.search(added, each.about)]


def has_own_scale(field: Field, rows: Iterable[Mapping[str, Any]]) -> bool:
    """Whether a game's own rows are outside a field's usual range, which is then no guide."""
    own = [each for row in rows if (each := figure_of(row.get(field.name))) is not None]
    return bool(own and field.usual and not _is_usual(field, own))


def _is_usual(field: Field, figures: Sequence[float]) -> bool:
    return bool(field.usual and field.usual[0] <= median(figures) <= field.usual[1])
