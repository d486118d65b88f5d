"""What the page can ask. Each question is one call of the Python API, under that call's own limits."""

from typing import Annotated, Any, ClassVar, Literal

import pydantic

import tiltyard
from tiltyard import rules
from tiltyard.fights.battle.battlefield import Targeting, TurnOrder
from tiltyard.fights.matchup import First
from tiltyard.games import labels, phrases
from tiltyard.games.game import Game
from tiltyard.games.stock_rules import with_rules
from tiltyard.games.template import commented, emptied
from tiltyard.messages import worded
from tiltyard.reports.model import Report
from tiltyard.results import Result
from tiltyard.spreadsheets import preview
from tiltyard.spreadsheets.outline import Request
from tiltyard.systems.bruise.fields import Options as BruiseOptions
from tiltyard.systems.conversion import ConversionError
from tiltyard.web import card, demo, line_tally
from tiltyard.web.answers import Answer, answer_of
from tiltyard.web.game_store import GameStore
from tiltyard.web.shapes import GameText, Phrase, Shape
from tiltyard.web.terms import REMEDIES, say

SAMPLE_ROUNDS = 20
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


def _typed(side: Side) -> str:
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


class Odds(Question):
    kind: Literal["odds"]
    expressions: list[Phrase]
    show: Literal["exactly", "at-least", "at-most"] | None = None
    exact: bool | None = None

    def result(self, store: GameStore) -> Result:
        return tiltyard.odds(*self.expressions, **self._given("expressions"))


class Sheet(GameQuestion):
    kind: Literal["sheet"]
    fighter: Fighter


class Attack(Estimated):
    kind: Literal["attack"]
    a: Fighter
    b: Fighter
    given: Phrase | None = None
    """As in "hit=true, location=head"."""


class Fight(GameQuestion):
    a: Fighter
    b: Fighter
    first: First | None = None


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
        return _typed(value) if is_party else super()._argument(game, name, value)


class Sample(Fight):
    """A short fight, in which each sentence has the line of the written rules that it came from, or 0."""

    kind: Literal["sample"]
    seed: int = 0

    def answer(self, store: GameStore) -> Answer:
        game = store.game(self.game)
        fight = tiltyard.play(
            game, self.a.of(game), self.b.of(game), seed=self.seed, max_rounds=SAMPLE_ROUNDS
        )
        answer = answer_of(fight)
        for turn, told in zip(answer.figures["turns"], fight.turns, strict=True):
            turn["rule_lines"] = [getattr(each, "line", 0) for each in told.lines]
        return answer


class Lines(Fight):
    """For each line of the written rules, how often it runs and what it gives."""

    kind: Literal["lines"]

    def answer(self, store: GameStore) -> Answer:
        game = store.game(self.game)
        report, figures = line_tally.tallied(game, self.a.of(game), self.b.of(game))
        return Answer(report=report, figures=figures)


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


class Sided(Estimated):
    """A question whose sides are each one fighter or a group."""

    tactics: Phrase | None = None

    def _argument(self, game: Game, name: str, value: Any) -> Any:
        return (
            _typed(value) if name in ("a", "b", "party", "fighter") else super()._argument(game, name, value)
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
        sides = {name: _typed(side) for name, side in self._given("before").items()}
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


class Demo(Question):
    """The example on the first screen."""

    kind: Literal["demo"]

    def answer(self, store: GameStore) -> Answer:
        return Answer(report=Report("Example", ""), figures=demo.figures())


class StockRules(GameQuestion):
    """A stock system's rules as this game would get them, and why it cannot get them, if so."""

    kind: Literal["stock_rules"]
    trim: bool = False

    def answer(self, store: GameStore) -> Answer:
        game, refusal = store.game(self.game), None
        try:
            written = with_rules(game, trim=self.trim)
        except ConversionError as error:
            written, refusal = with_rules(store.game(store.stock(game.system.name))), say(str(error))
        return Answer(
            report=Report("Rules", ""), figures={"rules": written.data["rules"], "refusal": refusal}
        )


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


class SheetQuestion(Question):
    game: GameText
    table: Phrase
    name: Phrase
    """What to call the sheet. It is never opened."""
    content: pydantic.Base64Bytes
    columns: dict[Phrase, Phrase] | None = None
    replace: bool | None = None


class Import(SheetQuestion):
    kind: Literal["import"]

    def result(self, store: GameStore) -> Result:
        given = self._given("table", "name")
        return tiltyard.import_sheet(store.game(self.game), self.table, self.name, **given)


class Preview(SheetQuestion):
    """An import with its rows laid out. If the sheet has faults, the answer lists them and has no game."""

    kind: Literal["preview"]
    sheets: tuple[Phrase, ...] = ()
    header: pydantic.NonNegativeInt | None = None
    encoding: Phrase | None = None
    skip_bad_rows: bool = False
    where: list[Phrase] = pydantic.Field([], max_length=20)
    ticked: dict[Phrase, list[Phrase]] | None = None
    unticked: tuple[Phrase, ...] = ()

    def answer(self, store: GameStore) -> Answer:
        request = Request(**self._given("name", "content", "where", "ticked", "unticked"))
        rows = self.where, self.ticked, self.unticked
        shown = preview.Preview(store.game(self.game), self.name, self.content, request, *rows)
        answer = (
            answer_of(shown.imported) if shown.imported else Answer(report=Report(self.name, ""), figures={})
        )
        return answer.model_copy(update={"figures": worded(shown.to_json(), REMEDIES)})


class New(Question):
    """The text of a new game, from one of the store's templates."""

    kind: Literal["new"]
    template: Phrase
    empty: bool = False

    def answer(self, store: GameStore) -> Answer:
        game = store.game(store.stock(self.template))
        game = emptied(game) if self.empty else game
        return answer_of(game).model_copy(update={"game": commented(game)})


AnyQuestion = Annotated[
    Odds
    | Sheet
    | Attack
    | Duel
    | Tactics
    | Play
    | Sample
    | Lines
    | Battle
    | FoesForRisk
    | Day
    | Grid
    | Worth
    | Matters
    | Encounters
    | Builds
    | Diff
    | Check
    | Verdicts
    | Tune
    | Price
    | Rulebook
    | Card
    | Demo
    | StockRules
    | Energy
    | Import
    | Preview
    | New,
    pydantic.Field(discriminator="kind"),
]
