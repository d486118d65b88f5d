"""Questions about dice, energy, and one fight or a day of them."""

from typing import Annotated, Any, Literal

import pydantic

import tiltyard
from tiltyard.fights.battlefield import Targeting, TurnOrder
from tiltyard.fights.matchup import First
from tiltyard.games.game import Game
from tiltyard.results import Result
from tiltyard.systems.bruise import Tables as BruiseOptions
from tiltyard.web.game_store import GameStore
from tiltyard.web.questions.base import Estimated, Fight, Fighter, GameQuestion, Question, Side, Unit, typed
from tiltyard.web.shapes import GameText, Phrase


class Odds(Question):
    kind: Literal["odds"]
    expressions: list[Phrase]
    show: Literal["exactly", "at-least", "at-most"] | None = None
    exact: bool | None = None

    def result(self, store: GameStore) -> Result:
        return tiltyard.odds(*self.expressions, **self._given("expressions"))


class Energy(Question):
    kind: Literal["energy"]
    game: GameText | None = None
    """Its options count if it is a bruise game. Otherwise the stock game's do."""
    joules: Phrase | None = None
    mass: Phrase | None = None
    speed: Phrase | None = None
    armor: Phrase | None = None
    thickness: Phrase | None = None
    grade: Phrase | None = None
    padding: Phrase | None = None

    def result(self, store: GameStore) -> Result:
        game = store.game(self.game) if self.game else None
        if game is None or not isinstance(game.options, BruiseOptions):
            game = store.game(store.stock("bruise"))
        return tiltyard.energy(game, **self._given())


class Sheet(GameQuestion):
    kind: Literal["sheet"]
    fighter: Fighter


class Attack(Estimated):
    kind: Literal["attack"]
    a: Fighter
    b: Fighter
    given: Phrase | None = None
    """As in "hit=true, location=head"."""


class Duel(Fight, Estimated):
    kind: Literal["duel"]
    tactics: tuple[Phrase, Phrase] | None = None


class Tactics(Fight, Estimated):
    kind: Literal["tactics"]


class Play(GameQuestion):
    kind: Literal["play"]
    a: Side
    b: Side
    first: First | None = None
    tactics: tuple[Phrase, Phrase] | None = None
    seed: int | None = None
    players: Literal["none", "a", "b", "both"] | None = None
    typed_dice: bool | None = None
    answers: list[Phrase] | None = None

    def _argument(self, game: Game, name: str, value: Any) -> Any:
        is_party = name in ("a", "b") and isinstance(value, list)
        return typed(value) if is_party else super()._argument(game, name, value)


class Sampled(Estimated):
    a: list[Unit] = pydantic.Field(min_length=1)
    first: First | None = None
    tactics: Phrase | None = None
    order: TurnOrder | None = None
    targeting: tuple[Targeting | None, Targeting | None] | None = None
    max_attackers: int | None = None

    def _argument(self, game: Game, name: str, value: Any) -> Any:
        if name == "foes":
            return ["+".join(map(str, side)) for side in value]
        return "+".join(map(str, value)) if name in ("a", "b") else value


class Battle(Sampled):
    kind: Literal["battle", "even_fight"]
    b: list[Unit] = pydantic.Field(min_length=1)


class FoesForRisk(Sampled):
    kind: Literal["foes_for_risk"]
    b: list[Unit] = pydantic.Field(min_length=1)
    risk: Phrase | None = None
    chance: Phrase | float | None = None


class Day(Sampled):
    kind: Literal["day"]
    foes: list[Annotated[list[Unit], pydantic.Field(min_length=1)]]
    rests: list[Phrase] | None = None
