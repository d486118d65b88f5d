"""The edits that the page makes. Each changes a game's data in place; rows go by number, from 0."""

import copy
from contextlib import suppress
from fractions import Fraction
from itertools import count
from typing import Annotated, Any, Literal

import pydantic

from tiltyard import dice, names
from tiltyard.balance.vary import steps
from tiltyard.errors import TiltyardError
from tiltyard.games.checker import MOST_NAME
from tiltyard.games.document import rewritten
from tiltyard.games.game import TABLES
from tiltyard.rules import schema
from tiltyard.spreadsheets.values.cells import read_cell
from tiltyard.web.drafts import SINGLE, Part, Work
from tiltyard.web.renames import follow_rename
from tiltyard.web.shapes import Phrase, Shape

FIRST_GOAL = {"measure": "rounds", "at_most": 10}  # it suits a game of any system


class RowEdit(Shape):
    part: Part
    row: int = pydantic.Field(0, ge=0)

    def _row(self, work: Work) -> tuple[str, dict[str, Any]]:
        work.fields(self.part)
        if self.part in SINGLE:
            work.data.setdefault(self.part, {})
        rows = work.rows(self.part)
        if self.row >= len(rows):
            raise TiltyardError(f"{self.part} has no row {self.row + 1}.")
        return rows[self.row]


class Set(RowEdit):
    """Type into a cell. Text that cannot be read is kept, and becomes a fault at that cell."""

    kind: Literal["set"]
    field: Phrase
    text: Phrase

    def apply(self, work: Work) -> None:
        row, fields = self._row(work)[1], work.fields(self.part)
        if not self.text.strip() and self.field in row:
            del row[self.field]
            return
        field = fields[names.find(self.field, fields, "field")]
        try:
            value = read_cell(field, self.text)
        except TiltyardError:
            value = self.text
        if value is None:
            row.pop(field.name, None)
        elif field.name in row or value != field.default:
            row[field.name] = value


class Step(RowEdit):
    """Raise or lower a number, or the bonus of some dice, within its field's bounds."""

    kind: Literal["step"]
    field: Phrase
    by: Literal[-1, 1]

    def apply(self, work: Work) -> None:
        row, fields = self._row(work)[1], work.fields(self.part)
        field = fields[names.find(self.field, fields, "field")]
        value = row.get(field.name, field.default or 0)
        if field.kind == "dice":
            row[field.name] = steps.stepped(dice.parse(str(value)), self.by)
            return
        value = steps.stepped(_as_number(field, value), self.by)
        least = 0 if field.kind == "fraction" else field.least
        bound = least if self.by < 0 else field.most
        if bound is None or (Fraction(value) - bound) * self.by <= 0:
            row[field.name] = round(value, 12) if isinstance(value, float) else value


def _as_number(field: schema.Field, value: Any) -> Any:
    with suppress(ValueError, ZeroDivisionError):
        if field.kind == "fraction" and isinstance(value, str):
            return sum(map(Fraction, value.split()))
    return value


class Rename(RowEdit):
    """Rename a row, and whatever refers to it."""

    kind: Literal["rename"]
    name: Phrase

    def apply(self, work: Work) -> None:
        old, new = self._row(work)[0], " ".join(self.name.split())
        if self.part not in TABLES:
            raise TiltyardError("only a weapon, an armor or a fighter can be renamed.")
        if not 1 <= len(new) <= MOST_NAME:
            raise TiltyardError(f"a name needs from 1 to {MOST_NAME} characters.")
        rows = work.data[self.part]
        if taken := names.match(new, (name for name in rows if name != old)):
            raise TiltyardError(f'there is already a row named "{taken}".')
        work.data[self.part] = {new if name == old else name: row for name, row in rows.items()}
        # Written on its own, the row is known by its unchanged fields, and keeps its place and comments.
        work.text = rewritten(work.text, work.data)
        follow_rename(work, self.part, old, new)


class Add(Shape):
    """Add a row at the end."""

    kind: Literal["add"]
    part: Literal["weapons", "armor", "fighters", "goals"]
    copy_of: int | None = pydantic.Field(None, ge=0)

    def apply(self, work: Work) -> None:
        if self.copy_of is None:
            name, row = f"New {TABLES.get(self.part)}", self._blank(work)
        else:
            name, row = copy.deepcopy(RowEdit(part=self.part, row=self.copy_of)._row(work))
        if self.part == "goals":
            work.data.setdefault("goals", []).append(row)
            return
        rows = work.data.setdefault(self.part, {})
        tried = (name if number == 1 else f"{name[: MOST_NAME - 6]} {number}" for number in count(1))
        taken = set(map(names.key, rows))
        rows[next(each for each in tried if names.key(each) not in taken)] = row

    def _blank(self, work: Work) -> dict[str, Any]:
        """Required fields start as the last row has them, so that a new row is no fault."""
        if self.part == "goals":
            return dict(FIRST_GOAL)
        fields = work.fields(self.part)
        last: dict[str, Any] = next((row for _, row in reversed(work.rows(self.part))), {})
        return {name: copy.deepcopy(last[name]) for name in last if name in fields and fields[name].required}


class Remove(RowEdit):
    """Remove a row."""

    kind: Literal["remove"]

    def apply(self, work: Work) -> None:
        name = self._row(work)[0]
        if self.part not in SINGLE:
            del work.data[self.part][self.row if self.part == "goals" else name]
        if self.part in SINGLE or not work.data[self.part]:
            del work.data[self.part]


Edit = Annotated[Set | Step | Rename | Add | Remove, pydantic.Field(discriminator="kind")]


def edited(work: Work, edits: list[Edit]) -> str:
    """The game file after some edits, with its comments."""
    for edit in edits:
        if isinstance(edit, Rename):
            work.text = rewritten(work.text, work.data)
        edit.apply(work)
    return rewritten(work.text, work.data)
