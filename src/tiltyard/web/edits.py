"""The edits that the page sends. Rows go by number, from 0."""

from contextlib import suppress
from fractions import Fraction
from typing import Annotated, Any, Literal

import pydantic

from tiltyard import dice, names
from tiltyard.balance.vary import steps
from tiltyard.errors import TiltyardError
from tiltyard.games.editable import EditableGame
from tiltyard.rules import schema
from tiltyard.spreadsheets.values.cells import read_cell
from tiltyard.web.drafts import Part
from tiltyard.web.shapes import Phrase, Shape


class RowEdit(Shape):
    part: Part
    row: int = pydantic.Field(0, ge=0)


class CellEdit(RowEdit):
    field: Phrase

    def _cell(self, game: EditableGame) -> tuple[dict[str, Any], schema.Field]:
        fields = game.fields(self.part)
        return game.row(self.part, self.row)[1], fields[names.find(self.field, fields, "field")]


class Set(CellEdit):
    """Type into a cell. Text that cannot be read is kept, and becomes a fault at that cell."""

    kind: Literal["set"]
    text: Phrase

    def apply(self, game: EditableGame) -> None:
        if not self.text.strip() and game.row(self.part, self.row)[1].pop(self.field, None) is not None:
            return  # it may be a field that the system does not have
        row, field = self._cell(game)
        try:
            value = read_cell(field, self.text)
        except TiltyardError:
            value = self.text
        if value is None:
            row.pop(field.name, None)
        elif field.name in row or value != field.default:
            row[field.name] = value


class Step(CellEdit):
    """Raise or lower a number, or the bonus of some dice, within its field's bounds."""

    kind: Literal["step"]
    by: Literal[-1, 1]

    def apply(self, game: EditableGame) -> None:
        row, field = self._cell(game)
        value = row.get(field.name, field.default or 0)
        if field.kind == "dice":
            row[field.name] = steps.stepped(dice.parse(str(value)), self.by)
            return
        with suppress(ValueError, ZeroDivisionError):
            if field.kind == "fraction" and isinstance(value, str):
                value = sum(map(Fraction, value.split()))
        value = steps.stepped(value, self.by)
        least = 0 if field.kind == "fraction" else field.least
        bound = least if self.by < 0 else field.most
        if bound is None or (Fraction(value) - bound) * self.by <= 0:
            row[field.name] = round(value, 12) if isinstance(value, float) else value


class Rename(RowEdit):
    """Rename a row, and whatever refers to it."""

    kind: Literal["rename"]
    name: Phrase

    def apply(self, game: EditableGame) -> None:
        game.rename(self.part, game.row(self.part, self.row)[0], " ".join(self.name.split()))


class Add(Shape):
    """Add a row at the end."""

    kind: Literal["add"]
    part: Literal["weapons", "armor", "fighters", "goals"]
    copy_of: int | None = pydantic.Field(None, ge=0)

    def apply(self, game: EditableGame) -> None:
        game.add(self.part, self.copy_of)


class Remove(RowEdit):
    """Remove a row."""

    kind: Literal["remove"]

    def apply(self, game: EditableGame) -> None:
        game.remove(self.part, self.row)


Edit = Annotated[Set | Step | Rename | Add | Remove, pydantic.Field(discriminator="kind")]
