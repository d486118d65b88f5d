"""An import as the page shows it beforehand: each row as it will be, even where some have faults."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games.game import Game
from tiltyard.results import Json
from tiltyard.spreadsheets import filters
from tiltyard.spreadsheets.columns import mapping
from tiltyard.spreadsheets.entries import Entry
from tiltyard.spreadsheets.formats.worksheet import SheetError, by_cause, letter, text_of
from tiltyard.spreadsheets.imported import Imported
from tiltyard.spreadsheets.importer import Import
from tiltyard.spreadsheets.in_play import in_words
from tiltyard.spreadsheets.layout import titles
from tiltyard.spreadsheets.layout.blocks import Block
from tiltyard.spreadsheets.layout.headings import DICE_PARTS, IGNORE, NAME, NOTE, Match
from tiltyard.spreadsheets.layout.rows import SheetRow
from tiltyard.spreadsheets.outline import FoundTable, Outline, Request
from tiltyard.spreadsheets.questions import Question
from tiltyard.spreadsheets.values import cells, numbers
from tiltyard.spreadsheets.workbook import titles_of

MOST_ROWS = 200
MOST_LINES = 20  # offered as the header
MOST_CHARACTERS = 120


class Preview:
    """`imported` is the import itself, or None if `faults` stop it.

    A table's rows are those that meet `where`, less the `unticked`; or, if the table is in `ticked`, exactly
    those, so that they can be gathered from several searches. Rows go by `SheetRow.cell`.
    """

    def __init__(
        self,
        game: Game,
        source: str,
        content: bytes,
        request: Request,
        where: Sequence[str] = (),
        ticked: Mapping[str, Collection[str]] | None = None,
        unticked: Collection[str] = (),
    ) -> None:
        outline = Outline(game, source, content, request)
        if not outline.parts and len(outline.wanted) == 1 and request.header is None:
            # With no heading known, the designer needs the columns in sight to match them.
            outline = Outline(game, source, content, replace(request, header=outline.finder.likely_header()))
        self.outline, self.ticked, self.unticked = outline, ticked or {}, set(unticked)
        self.matching = {
            table: filters.meeting(part.rows, where, outline.blocks) for table, part in outline.parts.items()
        }
        outline.choose(self._ticked_rows)
        self.job = Import(outline)
        self.imported: Imported | None = None
        self.faults: list[str] = []
        try:
            self.imported = self.job.finish()
        except SheetError as error:
            asked = [each.fault() for each in self.job.questions]
            self.faults = [
                *by_cause([each for each in error.faults if each not in asked], ""),
                *filter(None, [error.advice]),
            ]
        except TiltyardError as error:
            self.faults = [str(error)]
        self.in_play = {
            (table, each.row): each for table, read in self.job.reads.items() for each in read.in_play
        }

    def _ticked_rows(self, part: FoundTable) -> list[SheetRow]:
        if (table := part.headings.table) in self.ticked:
            return filters.numbered(part.rows, self.ticked[table])
        return [row for row in self.matching[table] if row.cell not in self.unticked]

    def to_json(self) -> Json:
        outline = self.outline
        sheet = next((block.sheet for block in outline.blocks), next(iter(outline.finder.offered), None))
        return {
            "faults": self.faults,
            "questions": [_question(each, outline) for each in self.job.questions],
            "warnings": self.job.warnings,
            "remarks": [*("Left out: " + each for each in self.job.skipped), *self._other_changes()],
            "tables": list(titles_of(outline.game)),
            "sheets": [each.name for each in outline.worksheets if each.name and each.lines],
            "lines": [
                {"number": line.number, "text": _short(", ".join(map(text_of, line.cells.values())), 40)}
                for line in (sheet.lines[:MOST_LINES] if sheet else ())
            ],
            "header": next((block.header.number for block in outline.blocks), None),
            "encoding": None if outline.is_unicode else outline.encoding or "",
            "grids": [grid for table, part in outline.parts.items() for grid in self._grids(table, part)],
        }

    def _other_changes(self) -> Iterator[str]:
        for table, read in self.imported.tables.items() if self.imported else ():
            if table in self.outline.grids:  # it has no rows in sight
                if read.added:
                    yield f"Added to {table}: {'; '.join(read.added)}"
                yield from (
                    f"In {table}, {x.field} of row {x.row} becomes {x.new or 'empty'}." for x in read.changes
                )
            if read.removed:
                yield f"Removed from {table}: {'; '.join(read.removed)}"
        if self.imported and self.imported.settings:
            yield f"Also changed: {', '.join(self.imported.settings)}"

    def _grids(self, table: str, part: FoundTable) -> Iterator[Json]:
        """One grid for each set of columns. Blocks that only repeat a header share theirs."""
        shown, chosen = self.matching[table][:MOST_ROWS], {row.cell for row in part.chosen}
        entries = self._entries(table, shown, chosen)
        for blocks in _layouts(part):
            columns = {x: each for block in reversed(blocks) for x, each in block.all_columns().items()}
            places = sorted(columns)
            yield {
                "table": table,
                "counts": {
                    "rows": len(part.rows),
                    "matching": len(self.matching[table]),
                    "shown": len(shown),
                    "chosen": len(chosen),
                },
                "targets": _targets(part),
                "columns": [_column(blocks[0], x, part) for x in places],
                "rows": [
                    self._row(row, entries.get(row.cell), places, part) | {"is_ticked": row.cell in chosen}
                    for row in shown
                    if any(row.block is block for block in blocks)
                ],
            }

    def _entries(self, table: str, shown: Sequence[SheetRow], chosen: Collection[str]) -> dict[str, Entry]:
        """The import's own entries, and those of the rows in sight that it did not read."""
        read = self.job.entries.get(table)
        others = Import(self.outline)
        with suppress(TiltyardError):  # it is among the faults already
            others.read(table, [row for row in shown if read is None or row.cell not in chosen])
        return {entry.row.cell: entry for entry in [*others.entries.get(table, []), *(read or [])]}

    def _row(self, row: SheetRow, entry: Entry | None, places: Sequence[int], part: FoundTable) -> Json:
        typed = [{"text": _short(text_of(row.line.cells.get(x, "")))} for x in places]
        about = {"id": row.cell, "number": row.line.number, "name": row.name}
        if entry is None:
            return about | {"state": "repeat", "cells": typed, "in_play": "", "fault": ""}
        fields, faults = part.headings.fields, {fault.column: fault.message for fault in entry.faults}
        shown = {NOTE}
        for x, cell in zip(places, typed, strict=True):
            name = row.block.column(x).field
            if letter(x) in faults:
                cell["fault"] = faults[letter(x)]
            elif name == NAME:
                cell["value"] = entry.name
            elif name and name in entry.places and name not in shown:
                cell["value"] = _short(cells.write_cell(fields[name], entry.merged.get(name)))
                shown.add(name)
        kept = [names.words(name) for name in entry.merged if name != NOTE and name not in entry.values]
        old = self.outline.game.data.get(part.headings.table, {}).get(entry.name)
        state = "fault" if faults else "new" if old is None else "same" if old == entry.merged else "changed"
        table = part.headings.table
        tried = self.in_play.get((table, entry.name))
        listed = tried.in_words(table) if tried else in_words(entry.merged, part.headings)
        if kept:
            listed += f". It keeps its {names.listed(kept)}."
        return about | {
            "state": state,
            "cells": typed,
            "in_play": _short(listed, 300),
            "fault": faults.get(None, ""),
        }


def _key(block: Block, x: int, part: FoundTable) -> str:
    """A column as a mapping names it. A letter serves best, unless another block has other columns there."""
    heading = block.column(x).heading
    if len(_layouts(part)) > 1 and heading and mapping.places(heading, block) == [x]:
        return heading
    return f"{block.table} column {letter(x)}"


def _layouts(part: FoundTable) -> list[list[Block]]:
    """The blocks that have each set of columns."""
    found: dict[tuple[Any, ...], list[Block]] = {}
    for block in part.blocks:
        found.setdefault(tuple((x, each.target) for x, each in block.columns.items()), []).append(block)
    return list(found.values())


def _column(block: Block, x: int, part: FoundTable) -> Json:
    column = block.all_columns().get(x)
    heading = column.heading if column else ""
    is_unknown = column and column.field is None and part.headings.proposed(heading).match == Match.LOOSE
    return {
        "key": _key(block, x, part),
        "letter": letter(x),
        "heading": _short(heading),
        "target": (column and column.target) or NOTE,
        "offer": column.offer if column else "",
        "declaration": _declaration(block, x, heading) if is_unknown else None,
    }


def _question(question: Question, outline: Outline) -> Json:
    """Each answer is the mapping that gives it, with what it makes of a sample row."""
    block, readings, _ = question.doubt
    answers = [
        {
            "key": _key(block, each.x, outline.parts[block.table]),
            "target": each.column.target,
            "sample": sample,
        }
        | {"label": each.heading if each.column.field == NAME else each.meaning}
        for each, sample in zip(readings, question.samples, strict=True)
    ]
    return {"text": question.text, "answers": answers}


def _targets(part: FoundTable) -> list[str]:
    fields = [name for name in part.headings.fields if name != NOTE]
    damage = part.headings.fields.get(part.headings.roles.get("damage", ""))
    parts = [f"{damage.name}.{each}" for each in DICE_PARTS] if damage and damage.kind == "dice" else []
    return [NAME, *fields, *parts, NOTE, IGNORE]


def _declaration(block: Block, x: int, heading: str) -> Json | None:
    """How written rules would declare a column: a name from its heading, and a default from its cells."""
    plain = "_".join(filter(None, map(names.key, re.findall(r"[^\W_]+", re.sub(r"\(.*\)", "", heading)))))
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", plain):
        return None
    texts = [text_of(line.cells[x]) for line in block.lines if x in line.cells and len(line.cells) > 1]
    texts = [numbers.plain_signs(text).lower() for text in texts if not titles.is_nothing(text)]
    if all(re.fullmatch(r"[-+]?\d+\+?", text) for text in texts) and texts:
        default = "0"
    elif all(text in cells.YES | cells.NO for text in texts):
        default = "no"
    elif all(re.fullmatch(r"(?:\d*d)?\d+(?: ?[-+] ?\d+)?", text) for text in texts):
        default = "0d6"
    else:
        default = '""'
    return {"name": plain, "default": default, "about": _short(heading)}


def _short(text: str, most: int = MOST_CHARACTERS) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."
