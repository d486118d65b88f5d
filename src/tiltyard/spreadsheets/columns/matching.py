"""Giving each column a field: its heading proposes some, and it takes the first that its values fit."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.messages import remedy
from tiltyard.rules.schema import Field
from tiltyard.spreadsheets import notes
from tiltyard.spreadsheets.formats.worksheet import Cell, letter, text_of
from tiltyard.spreadsheets.layout import titles
from tiltyard.spreadsheets.layout.blocks import Block
from tiltyard.spreadsheets.layout.headings import (
    COUNT_WORDS,
    FILLERS,
    IGNORE,
    NAME,
    NOTE,
    Column,
    Headings,
    Match,
    words,
)
from tiltyard.spreadsheets.layout.rows import TOTALS
from tiltyard.spreadsheets.values import cells, compounds, numbers

SAMPLE = 120  # the cells of a column by which it is judged
ENOUGH = {Match.LOOSE: 0.51, Match.SYNONYM: 0.25, Match.OWN: 0.25}  # the share of them that must fit
FIGURE = re.compile(r"[-+]?[\d.,/]+ ?[+%]?|\d*[dw]\d+(?: ?[-+] ?\d+)?", re.IGNORECASE)
REACH = re.compile(r"\b(?:melee|ranged)\b", re.IGNORECASE)
COUNT = re.compile(r"\d\d?d?", re.IGNORECASE)
BONUS = re.compile(r"[-+\u2013\u2212]?\d+")
DIE_SIZE = re.compile(r"d?(?:[0123468]|1[02]|20|100)", re.IGNORECASE)
DICE_WORDS = {*COUNT_WORDS, "dice", "multiplier", "mult", "amount", "quantity", "roll", "rolled"}
ELEMENTS = {
    "fire",
    "cold",
    "acid",
    "poison",
    "lightning",
    "thunder",
    "force",
    "necrotic",
    "radiant",
    "psychic",
}
SIDES_WORDS = {"die", "side", "size", "face", "type"}
BONUS_WORDS = {"bonus", "mod", "modifier", "plus", "add"}


class ColumnMatcher:
    """`match` settles the fields of a block's columns, and says what the designer should check."""

    def __init__(self, block: Block, headings: Headings, context: cells.Context) -> None:
        self.block, self.headings, self.fields, self.context = block, headings, headings.fields, context
        self.warnings: list[str] = []
        self.samples = _samples(block, headings)

    def match(self) -> list[str]:
        columns = self.block.columns
        damage = self.fields.get(self.context.roles.get("damage", ""))
        if damage and damage.kind == "dice":
            self._join_dice(damage)
        proposed = {x: column for x, column in columns.items() if self._is_open(column)}
        columns |= {x: Column(column.heading, None) for x, column in proposed.items()}
        proposed = {
            x: each for x, each in proposed.items() if each.field == NOTE or not self._holds_attacks(x)
        }
        proposals = [(x, each) for x in proposed for each in self.headings.proposals(proposed[x].heading)]
        proposals = [(x, each) for x, each in proposals if each.field in self.fields]
        if self.block.table == "weapons" and (kind := self.context.roles.get("damage type")):
            unknown = [
                (x, replace(each, field=kind))
                for x, each in columns.items()
                if not each.field and x not in proposed
            ]
            proposals += [pair for pair in unknown if self._kinds(*pair) >= 4]
        proposals.sort(
            key=lambda pair: (pair[0] not in self.samples, -self._kinds(*pair), -pair[1].match, pair[1].order)
        )
        fitting = [(x, each) for x, each in proposals if self._misfit(x, each) is None]
        for x, proposal in fitting + [pair for pair in proposals if self._must_be_read(*pair)]:
            if columns[x].field is None and self._rival(proposal) is None:
                columns[x] = proposal
        self._find_class()
        for x, first in proposed.items():
            self._explain(x, first, [each for at, each in fitting if at == x])
        self._hint([x for x, column in columns.items() if column.field is None and self.samples.get(x)])
        return self.warnings

    def _is_open(self, column: Column) -> bool:
        """Whether its field is only a guess from its heading, which its cells may yet overturn."""
        field = self.headings.field_of(column)
        return bool(field and column.match != Match.CHOSEN and not (field.kind == "dice" and column.part))

    def _kinds(self, x: int, proposal: Column) -> int:
        """A score for a column as the kind of damage: 4 if its cells name kinds, and less for hints."""
        if proposal.field != self.context.roles.get("damage type"):
            return 0
        said = [words(text_of(cell)) or ("",) for cell in self.samples.get(x, [])]
        known = sum(len(each) < 4 and (cells.is_physical(each[0]) or each[0] in ELEMENTS) for each in said)
        initials = sum(set(each) <= {"b", "p", "s", "and", "or"} for each in said)
        is_most = 2 * known > len(said) and not re.search(
            "(?i)extra|bonus|second|vs|against", proposal.heading
        )
        return (
            4 * is_most
            + 2 * (2 * initials > len(said))
            + bool({"damage", "dmg"} & set(words(proposal.heading)))
        )

    def _holds_attacks(self, x: int) -> bool:
        heading, sample = self.block.columns[x].heading, self.samples.get(x, [])
        return 2 * sum(notes.holds_attack(heading, str(cell), self.context) for cell in sample) > len(sample)

    def _rival(self, proposal: Column) -> int | None:
        """The column that already gives a proposal's field."""
        for x, column in self.block.columns.items():
            if column.field == proposal.field != NOTE and (
                column.part == proposal.part or self.fields[column.field or ""].kind == "dice"
            ):
                return x
        return None

    def _misfit(self, x: int, proposal: Column) -> str | None:
        """A cell that shows why a column is not the proposed field, in type, unit or range; or None."""
        field, sample = self.fields[proposal.field or ""], self.samples.get(x, [])
        if not sample or field.name == NOTE or (proposal.match == Match.OWN and not field.in_fights):
            return None
        readings = [self._reading(field, proposal, cell) for cell in sample]
        enough = ENOUGH[proposal.match if field.in_fights else Match.OWN]
        if sum(each is not None for each in readings) < enough * len(sample):
            return text_of(sample[readings.index(None)])
        figures = [
            figure for each in readings if each and (figure := cells.figure_of(each.value)) is not None
        ]
        is_named = set(words(field.name)) <= set(words(proposal.heading))  # then a warning is enough
        can_convert = field.total_includes or field.descends_from
        if proposal.match == Match.LOOSE and figures and field.usual and not (is_named or can_convert):
            return None if field.usual[0] <= median(figures) <= field.usual[1] else text_of(sample[0])
        return None

    def _reading(self, field: Field, proposal: Column, cell: Cell) -> cells.Reading | None:
        """A cell's value, if it is of the sort that the field holds."""
        text = text_of(cell)
        if field.table and FIGURE.fullmatch(text) and names.key(text) not in self.context.rows[field.table]:
            return None
        if field.kind == "text" and proposal.match == Match.LOOSE and FIGURE.fullmatch(text):
            return None
        if field.kind == "text" and proposal.match < Match.OWN and not field.is_class and REACH.search(text):
            return None
        if proposal.part:
            return cells.Reading(text)
        try:
            reading = compounds.read(field, cell, self.context)
        except TiltyardError:
            return None
        if proposal.match == Match.OWN or type(reading.value) not in (int, float):
            return reading
        is_count = field.kind == "integer" and field.in_fights and not numbers.unit_of(field)
        too_low = field.least is not None and reading.value < field.least
        too_high = field.most is not None and reading.value > field.most
        return None if too_low or too_high or (is_count and reading.unit not in ("", "points")) else reading

    def _must_be_read(self, x: int, proposal: Column) -> bool:
        """Whether a column keeps its field even though its cells do not fit, so that they become faults."""
        field, sample = self.fields[proposal.field or ""], self.samples.get(x, [])
        if proposal.match == Match.LOOSE or field.kind == "text" or field.table or field.record:
            return False
        is_one_cell = proposal.match == Match.OWN and len(sample) == 1
        return field.required or is_one_cell or bool(field.essential and self.block.table != "fighters")

    def _join_dice(self, field: Field) -> None:
        """Read a number of dice and their size from two columns, and a bonus from a third."""
        columns = self.block.columns
        if any(each.field == field.name and each.match == Match.CHOSEN for each in columns.values()):
            return
        own = {"dice", "die", *(word for word, name in self.headings.known.items() if name == field.name)}
        said = {x: set(words(column.heading)) for x, column in columns.items()}
        counts = [
            x for x in self._parts(own, DICE_WORDS, COUNT) if "die" not in said[x] or DICE_WORDS & said[x]
        ]
        # "Dice Count" before "Dice", and that before "Damage"
        counts.sort(key=lambda x: (DICE_WORDS.isdisjoint(said[x] - {"dice"}), "dice" not in said[x]))
        sizes = [x for x in self._parts(own, SIDES_WORDS, DIE_SIZE) if x not in counts[:1]]
        if not counts:  # then "Damage Die" may give the size of a single die
            sizes = [x for x in sizes if "die" in said[x] and not compounds.has_dice(self.samples[x][0])]
        if not sizes:
            return
        parts = {sizes[0]: "sides"} | dict.fromkeys(counts[:1], "count")
        if counts and said[counts[0]].isdisjoint(own):
            heading = columns[counts[0]].heading
            lead = f'The column "{heading}" is read as the number of dice. '
            self.warnings.append(lead + remedy("keep_as_note", heading=heading))
        bonuses = [x for x in self._parts(own, BONUS_WORDS, BONUS) if x not in parts]
        parts |= {x: "bonus" for x in bonuses[:1] if BONUS_WORDS & set(words(columns[x].heading))}
        for x, part in parts.items():
            columns[x] = Column(columns[x].heading, field.name, Match.SYNONYM, part=part)

    def _parts(self, own: set[str], others: set[str], pattern: re.Pattern[str]) -> list[int]:
        """The columns that could be one part of a field's dice, by their headings' words and their cells."""
        found = []
        for x, column in self.block.columns.items():
            said = set(words(re.sub(r"^\w+\.(?=\w+\.)", "", column.heading))) - {"of"}
            sample = self.samples.get(x)
            is_about = said and said <= own | others and (said & own or column.field is None)
            is_free = column.match != Match.CHOSEN and column.field != NAME
            if is_about and is_free and sample and all(pattern.fullmatch(text_of(cell)) for cell in sample):
                found.append(x)
        return found

    def _find_class(self) -> None:
        """A column of nothing but classes gives the class, whether it is headed Type, Weight or nothing."""
        class_, columns = self.headings.class_field, self.block.columns
        if not class_ or any(column.field == class_.name for column in columns.values()):
            return
        for x, sample in self.samples.items():
            column = columns.get(x, Column("", None))
            if column.field is None and all(self.headings.class_named(text_of(cell)) for cell in sample):
                columns[x] = replace(column, field=class_.name)
                return

    def _explain(self, x: int, first: Column, fitting: Sequence[Column]) -> None:
        """Say why a column did not get the figure that its heading suggests, or what else it could be."""
        column, field = self.block.columns[x], self.fields[first.field or ""]
        title = f'The column "{column.heading}"'
        if column.field is not None or field.kind == "text" or field.record:
            return
        if not fitting:
            self.block.columns[x] = replace(column, is_explained=True)
            cell = (self._misfit(x, first) or "")[:40]
            self.warnings.append(f'{title} is kept only as a note, since "{cell}" does not fit {field.name}.')
        elif (rival := self._rival(fitting[0])) is not None and self.samples.get(x) != self.samples.get(
            rival
        ):
            winner = self.block.columns[rival]
            if (
                winner.match == Match.OWN
                and first.match > Match.LOOSE
                and (field.required or field.essential)
            ):
                self.block.columns[x] = first  # too close to call, so it is reported as a fault
            elif field.in_fights and winner.match != Match.CHOSEN and x in self.samples:
                reason = f"since column {letter(rival)} gives {winner.field}. "
                self._offer(x, winner.field or "", f"{title} is kept only as a note, {reason}")

    def _hint(self, unknown: Sequence[int]) -> None:
        """Offer a field for a column whose heading is a typo for it, or whose figures could be its own."""
        given = {column.field for column in self.block.columns.values()}
        covered = {each.essential for each in self.fields.values() if each.name in given}
        for field in self.fields.values():
            if field.name in given or field.name in (NOTE, IGNORE):
                continue
            likely = [x for x in unknown if _is_typo(self.block.columns[x].heading, field)]
            if not likely and field.required and field.kind == "dice":
                likely = [x for x in unknown if all(map(compounds.has_dice, self.samples[x]))]
            if not likely and field.essential:  # figures under "Armor" may be the defense that it stands for
                likely = [x for x in unknown if self._stands_for(x, field) and field.kind in cells.FIGURES]
            if not likely and field.essential and field.essential not in covered:
                likely = [x for x in unknown if self._is_vague(x) and self._is_typical(x, field)]
            for x in likely[:1]:
                column = self.block.columns[x]
                if not column.offer and self._misfit(x, Column("", field.name)) is None:
                    lead = f'The column "{column.heading or letter(x)}" is kept only as a note. '
                    self._offer(x, field.name, lead)

    def _is_vague(self, x: int) -> bool:
        """Whether a heading, such as "Value" or "Protects", could be that of any figure."""
        return self.block.table != "fighters" or FILLERS.issuperset(words(self.block.columns[x].heading))

    def _is_typical(self, x: int, field: Field) -> bool:
        """Whether a column holds figures that differ, and are all in a field's usual range."""
        low, high = field.usual or (1, 0)
        figures = {cells.figure_of(text_of(cell).lstrip("+")) for cell in self.samples[x]}
        return len(figures) > 1 and all(each is not None and low <= each <= high for each in figures)

    def _stands_for(self, x: int, field: Field) -> bool:
        """Whether a column is headed as gear that does this field's job, as "Armor" does that of defense."""
        proposed = self.headings.field_of(self.headings.proposed(self.block.columns[x].heading))
        return bool(proposed and proposed.table and proposed.essential == field.essential)

    def _offer(self, x: int, field: str, lead: str) -> None:
        column = self.block.columns[x] = replace(self.block.columns[x], offer=field, is_explained=True)
        self.warnings.append(lead + remedy("match_column", heading=column.heading or letter(x), field=field))


def _samples(block: Block, headings: Headings) -> dict[int, list[Cell]]:
    """For each column, a spread of its filled cells. Titles, totals and dashes say nothing of it."""

    def is_title(row: Mapping[int, Cell]) -> bool:
        name = text_of(row.get(block.name_column, ""))
        return names.key(name) in TOTALS or titles.is_sure(titles.split(name, headings)[0], headings)

    rows = [line.cells for line in block.lines if len(line.cells) > 1]
    samples = {}
    for x in block.used:
        filled = [row for row in rows if x in row]
        spread = [row[x] for row in filled[:: len(filled) // SAMPLE + 1] if not is_title(row)]
        samples[x] = [numbers.without_point(cell) for cell in spread if not titles.is_nothing(text_of(cell))]
    return {x: sample for x, sample in samples.items() if sample}


def _is_typo(heading: str, field: Field) -> bool:
    typed = names.key(heading)
    spellings = [key for key in map(names.key, (field.name, *field.also)) if len(key) > 3]
    alike = (each for each in spellings if typed[0] == each[0] and abs(len(typed) - len(each)) < 3)
    return len(typed) > 3 and any(difflib.SequenceMatcher(None, typed, each).ratio() > 0.72 for each in alike)
