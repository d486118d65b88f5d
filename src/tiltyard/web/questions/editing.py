"""Questions that the first screen and the editor ask: new games, rules at work, and imports."""

from typing import Literal

import pydantic

import tiltyard
from tiltyard.errors import NotWrittenError
from tiltyard.games.stock_rules import with_rules
from tiltyard.games.template import commented, emptied
from tiltyard.messages import worded
from tiltyard.reports.model import Report
from tiltyard.results import Result
from tiltyard.spreadsheets import preview
from tiltyard.spreadsheets.outline import Request
from tiltyard.web import demo, line_tally
from tiltyard.web.answers import Answer, answer_of
from tiltyard.web.game_store import GameStore
from tiltyard.web.questions.base import Fight, GameQuestion, Question
from tiltyard.web.shapes import GameText, Phrase
from tiltyard.web.terms import REMEDIES, say

SAMPLE_ROUNDS = 20


class Demo(Question):
    """The example on the first screen."""

    kind: Literal["demo"]

    def answer(self, store: GameStore) -> Answer:
        return Answer(report=Report("Example", ""), figures=demo.figures())


class New(Question):
    """The text of a new game, from one of the store's templates."""

    kind: Literal["new"]
    template: Phrase
    empty: bool = False

    def answer(self, store: GameStore) -> Answer:
        game = store.game(store.stock(self.template))
        game = emptied(game) if self.empty else game
        return answer_of(game).model_copy(update={"game": commented(game)})


class StockRules(GameQuestion):
    """A stock system's rules as this game would get them, and why it cannot get them, if so."""

    kind: Literal["stock_rules"]
    trim: bool = False

    def answer(self, store: GameStore) -> Answer:
        game, refusal = store.game(self.game), None
        try:
            written = with_rules(game, trim=self.trim)
        except NotWrittenError as error:
            written, refusal = with_rules(store.game(store.stock(game.system.name))), say(str(error))
        return Answer(
            report=Report("Rules", ""), figures={"rules": written.data["rules"], "refusal": refusal}
        )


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
