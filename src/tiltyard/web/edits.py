"""The edits that the page sends. Each is made to the game as it is when its turn comes."""

from contextlib import suppress
from fractions import Fraction
from typing import Annotated, Any, Literal

import pydantic

from tiltyard import dice, names
from tiltyard.balance.vary import steps
from tiltyard.errors import TiltyardError
from tiltyard.games import columns
from tiltyard.games.editable import ConflictError, EditableGame, Place
from tiltyard.games.game import system_of
from tiltyard.games.merge import merged, merged_lines
from tiltyard.games.stock_rules import with_rules
from tiltyard.spreadsheets.values.cells import read_cell
from tiltyard.web.drafts import Part
from tiltyard.web.game_store import SOURCE, GameStore
from tiltyard.web.shapes import GameText, Phrase, Shape

RowKey = Annotated[int, pydantic.Field(ge=-1)] | Phrase


class RowEdit(Shape):
    part: Part
    row: RowKey = 0
    """Its name, or its number from 0. The last is -1."""


class CellEdit(RowEdit):
    field: Phrase
    path: list[pydantic.NonNegativeInt | Phrase] = pydantic.Field([])
    """The way into a nested field, as in ["torso", 0]."""

    def _place(self, game: EditableGame) -> Place:
        return game.place(self.part, self.row, [self.field, *self.path])


class Set(CellEdit):
    """Type into a cell. Text that cannot be read is kept, and becomes a fault at that cell."""

    kind: Literal["set"]
    text: Phrase

    def apply(self, game: EditableGame) -> None:
        row = game.row(self.part, self.row)[1]
        if not self.text.strip() and not self.path and self.field in row:
            del row[self.field]  # it may be a field that the system does not have
            return
        place = self._place(game)
        try:
            place.set(read_cell(place.node.about, self.text))
        except TiltyardError:
            place.set(self.text)


class Step(CellEdit):
    """Raise or lower a number, or the bonus of some dice, within its field's bounds."""

    kind: Literal["step"]
    by: Literal[-1, 1]

    def apply(self, game: EditableGame) -> None:
        place = self._place(game)
        field = place.node.about
        value: Any = (field.default or 0) if place.value is None else place.value
        if field.kind == "dice":
            place.set(steps.stepped(dice.parse(str(value)), self.by))
            return
        with suppress(ValueError, ZeroDivisionError):
            if field.kind == "fraction" and isinstance(value, str):
                value = sum(map(Fraction, value.split()))
        value = steps.stepped(value, self.by)
        least = 0 if field.kind == "fraction" else field.least
        bound = least if self.by < 0 else field.most
        if bound is None or (Fraction(value) - bound) * self.by <= 0:
            place.set(round(value, 12) if isinstance(value, float) else value)


class AddEntry(CellEdit):
    """Add an entry at the end of a nested list, or under a name in a nested dictionary."""

    kind: Literal["add_entry"]
    name: Phrase = ""

    def apply(self, game: EditableGame) -> None:
        self._place(game).add(self.name.strip(), game.data)


class RemoveEntry(CellEdit):
    kind: Literal["remove_entry"]

    def apply(self, game: EditableGame) -> None:
        self._place(game).remove()


class MoveEntry(CellEdit):
    """Give an entry another name in its dictionary, or another number in its list."""

    kind: Literal["move_entry"]
    to: pydantic.NonNegativeInt | Phrase

    def apply(self, game: EditableGame) -> None:
        self._place(game).move(self.to)


class Rename(RowEdit):
    """Rename a row, and whatever refers to it."""

    kind: Literal["rename"]
    name: Phrase

    def apply(self, game: EditableGame) -> None:
        game.rename(self.part, game.row(self.part, self.row)[0], " ".join(self.name.split()))


class Add(Shape):
    """Add a row at the end."""

    kind: Literal["add"]
    part: Part
    copy_of: RowKey | None = None
    name: Phrase | None = None
    """If it is taken, or none is given, the row gets a free one."""

    def apply(self, game: EditableGame) -> None:
        if self.part not in (*game.tables, "goals"):
            raise TiltyardError(f'"{self.part}" is not a table of this game.')
        game.add(self.part, self.copy_of)
        *others, added = (name for name, _ in game.rows(self.part))
        if self.name and names.key(self.name) not in map(names.key, others):
            game.rename(self.part, added, self.name)


class Remove(RowEdit):
    """Remove a row."""

    kind: Literal["remove"]

    def apply(self, game: EditableGame) -> None:
        game.remove(self.part, self.row)


class Merge(Shape):
    """Make the changes that lead from one text to another, as for an import, a tuning or an undo."""

    kind: Literal["merge"]
    before: GameText
    after: GameText
    force: bool = False
    """Overwrite cells that have been changed in another way since. Otherwise the status is 409."""


class WriteRules(Shape):
    """Change the written rules. They are kept as typed, with any fault."""

    kind: Literal["rules"]
    before: GameText
    after: GameText

    def apply(self, game: EditableGame) -> None:
        now = _rules_of(game)
        text = self.after if now in (self.before, self.after) else merged_lines(self.before, self.after, now)
        if text is None:
            raise ConflictError("those lines of the rules have been changed in another way meanwhile.")
        game.data["rules"] = text


class OwnRules(Shape):
    """Make a stock system's rules the game's own."""

    kind: Literal["own_rules"]
    trim: bool = False


class Declare(Shape):
    """Add a column or an option to the written rules."""

    kind: Literal["declare"]
    part: Part
    name: Phrase
    default: Phrase
    """As the rules would write it."""
    about: Phrase = ""

    def apply(self, game: EditableGame) -> None:
        rules = columns.with_column(_rules_of(game), self.part, self.name, self.default, self.about)
        system_of(game.data | {"rules": rules}, SOURCE, "", None)  # refuses a name or a default that is unfit
        game.data["rules"] = rules


class MoveValues(Shape):
    """Give the values of a column that is no longer declared to an empty one, or delete them."""

    kind: Literal["move_values"]
    part: Part
    field: Phrase
    to: Phrase | None

    def apply(self, game: EditableGame) -> None:
        columns.move_values(game, self.part, self.field, self.to)


def _rules_of(game: EditableGame) -> str:
    if "rules" not in game.data:
        raise TiltyardError(f"this game has no written rules. It is of the {game.system.name} system.")
    return str(game.data["rules"])


Edit = Annotated[
    Set
    | Step
    | AddEntry
    | RemoveEntry
    | MoveEntry
    | Rename
    | Add
    | Remove
    | Merge
    | WriteRules
    | OwnRules
    | Declare
    | MoveValues,
    pydantic.Field(discriminator="kind"),
]


def edited(store: GameStore, text: str, edits: list[Edit]) -> str:
    game = store.editable(text)
    for edit in edits:
        if isinstance(edit, Merge):
            before, after = store.editable(edit.before), store.editable(edit.after)
            game = store.editable(merged(before, after, game, force=edit.force))
        elif isinstance(edit, OwnRules):
            if "rules" not in game.data:  # or another tab has done it
                game = store.editable(with_rules(store.game(game.to_toml()), trim=edit.trim).to_toml())
        elif isinstance(edit, WriteRules | Declare):
            edit.apply(game)
            game = store.editable(game.to_toml())
        elif any(fault.remark for fault in game.faults):
            raise TiltyardError("mend the rules first, since they say what the tables' columns are.")
        else:
            edit.apply(game)
    return game.to_toml()
