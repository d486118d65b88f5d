"""What the page's questions share: fighters, sides, and the call of the Python API of the same name."""

from typing import Annotated, Any, ClassVar

import pydantic

import tiltyard
from tiltyard import rules
from tiltyard.fights.matchup import First
from tiltyard.games import labels, phrases
from tiltyard.games.game import Game
from tiltyard.results import Result
from tiltyard.web.answers import Answer, answer_of
from tiltyard.web.game_store import GameStore
from tiltyard.web.shapes import GameText, Phrase, Shape
from tiltyard.web.terms import say

ROUGH_RUNS = 1_000


class Fighter(Shape):
    name: Phrase
    changes: dict[Phrase, Phrase | bool | int | float] = pydantic.Field(default_factory=dict)

    def __str__(self) -> str:
        changes = (f"{field}={phrases.spell_value(value)}" for field, value in self.changes.items())
        return ",".join([phrases.spell_value(self.name), *changes])

    def of(self, game: Game) -> rules.Fighter:
        """The fighter, under a name that reads as prose."""
        fighter = game.fighter(self.name, **self.changes)
        return fighter.model_copy(update={"name": say(labels.fighter(self.name, self.changes))})


class Unit(Fighter):
    count: int = 1

    def __str__(self) -> str:
        return f"{self.count}*{super().__str__()}"


Side = Fighter | Annotated[list[Unit], pydantic.Field(min_length=1)]


def typed(side: Side) -> str:
    return "+".join(map(str, side)) if isinstance(side, list) else str(side)


class Question(Shape):
    lane: ClassVar[str | None] = None
    """Questions of one lane solve the same matchups, so they take turns and share the answers."""

    def result(self, store: GameStore) -> Result:
        raise NotImplementedError

    def answer(self, store: GameStore) -> Answer:
        return answer_of(self.result(store))

    def _given(self, *left_out: str) -> dict[str, Any]:
        """The keywords that were sent. The API has the defaults."""
        sent = self.model_fields_set - {"kind", "game", *left_out}
        return {name: value for name in sent if (value := getattr(self, name)) is not None}


class GameQuestion(Question):
    game: GameText
    kind: str

    def result(self, store: GameStore) -> Result:
        game = store.game(self.game)
        given = {name: self._argument(game, name, value) for name, value in self._given().items()}
        result: Result = getattr(tiltyard, self.kind)(game, **given)
        return result

    def _argument(self, game: Game, name: str, value: Any) -> Any:
        if name == "given":
            return phrases.assignments(phrases.split(value, ","))
        return value.of(game) if isinstance(value, Fighter) else value


class Estimated(GameQuestion):
    """A question that is solved exactly if that is quick, and otherwise simulated."""

    exact: bool | None = None
    simulate: bool | None = None
    runs: int | None = None
    precision: float | None = None
    seed: int | None = None
    rough: bool = False
    """If it is simulated, make few runs, so that there is something to show at once."""

    def _given(self, *left_out: str) -> dict[str, Any]:
        given = super()._given("rough", *left_out)
        if self.rough and not self.exact:
            given |= {"runs": min(self.runs or ROUGH_RUNS, ROUGH_RUNS), "precision": None}
        return given


class Fight(GameQuestion):
    a: Fighter
    b: Fighter
    first: First | None = None
