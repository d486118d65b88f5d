"""What the page can ask. Each question is one call of the Python API, under that call's own limits."""

from typing import Annotated

import pydantic

from tiltyard.web.questions import balance, editing, fights

AnyQuestion = Annotated[
    fights.Odds
    | fights.Sheet
    | fights.Attack
    | fights.Duel
    | fights.Tactics
    | fights.Play
    | editing.Sample
    | editing.Lines
    | fights.Battle
    | fights.FoesForRisk
    | fights.Day
    | balance.Grid
    | balance.Worth
    | balance.Matters
    | balance.Encounters
    | balance.Builds
    | balance.Diff
    | balance.Check
    | balance.Verdicts
    | balance.Tune
    | balance.Price
    | balance.Rulebook
    | balance.Card
    | editing.Demo
    | editing.StockRules
    | fights.Energy
    | editing.Import
    | editing.Preview
    | editing.New,
    pydantic.Field(discriminator="kind"),
]
