"""Questions that compare many matchups."""

from typing import Any, Literal

import tiltyard
from tiltyard import progress
from tiltyard.games import phrases
from tiltyard.games.game import Game
from tiltyard.results import Result
from tiltyard.web import card
from tiltyard.web.answers import Answer
from tiltyard.web.game_store import GameStore
from tiltyard.web.questions.base import Estimated, Fighter, GameQuestion, Question, Side, typed
from tiltyard.web.shapes import GameText, Phrase
from tiltyard.web.terms import say


class Sided(Estimated):
    """A question whose sides are each one fighter or a group."""

    tactics: Phrase | None = None

    def _argument(self, game: Game, name: str, value: Any) -> Any:
        return (
            typed(value) if name in ("a", "b", "party", "fighter") else super()._argument(game, name, value)
        )


class Matched(Sided):
    measure: Phrase | None = None
    a: Side | None = None
    b: Side | None = None


class Measured(Matched):
    given: Phrase | None = None


class Matters(Matched):
    kind: Literal["matters"]


class Encounters(Sided):
    kind: Literal["encounters"]
    party: Side
    foes: list[Phrase] | None = None


class Builds(Sided):
    kind: Literal["builds"]
    points: float | None = None
    fighter: Fighter | None = None
    among: list[Phrase] | None = None
    top: int | None = None


class Grid(Measured):
    kind: Literal["grid"]
    rows: Phrase | None = None
    columns: Phrase | None = None
    per_point: Literal["a", "b"] | None = None


class Worth(Measured):
    kind: Literal["worth"]
    change: Phrase
    unit: Phrase
    over: Phrase | None = None


class Diff(Question):
    kind: Literal["diff"]
    before: GameText
    game: GameText
    a: Side | None = None
    b: Side | None = None

    def result(self, store: GameStore) -> Result:
        sides = {name: typed(side) for name, side in self._given("before").items()}
        return tiltyard.diff(
            store.game(self.before), store.game(self.game), a=sides.get("a"), b=sides.get("b")
        )


class Check(Estimated):
    kind: Literal["check"]
    lane = "judgment"


class Verdicts(Estimated):
    kind: Literal["verdicts"]
    quick: bool | None = None
    lane = "judgment"

    def _given(self, *left_out: str) -> dict[str, Any]:
        return {**super()._given(*left_out), "early": lambda finding: progress.tell(say(finding))}


class Tune(GameQuestion):
    kind: Literal["tune"]
    seed: int | None = None
    budget: int | None = None
    refuse: list[list[Phrase]] | None = None
    """The paths of cells to leave alone."""
    lane = "tune"

    def _argument(self, game: Game, name: str, value: Any) -> Any:
        return [phrases.spell_path(tuple(path)) for path in value] if name == "refuse" else value


class Price(GameQuestion):
    kind: Literal["price"]
    table: Phrase | None = None
    formula: list[Phrase] | None = None
    size: int | None = None
    runs: int | None = None


class Rulebook(GameQuestion):
    kind: Literal["rulebook"]


class Card(Estimated):
    """One line of the game's report card."""

    kind: Literal["card"]
    line: card.Line
    lane = "card"

    def answer(self, store: GameStore) -> Answer:
        found = card.Card(store.game(self.game), self._given("line"))
        return Answer(report=found.report(self.line), figures={"method": found.method})
