"""The lines of a game's report card. Each sums up the duels among its first few fighters."""

import math
from dataclasses import replace
from functools import partial
from statistics import fmean, median
from typing import Any, Literal, NamedTuple

import tiltyard
from tiltyard.fights.matchup import may_offer_choices
from tiltyard.games import phrases
from tiltyard.games.game import Game
from tiltyard.reports import numbers, report_of
from tiltyard.reports.model import Cell, Report, Table
from tiltyard.web.terms import say

Line = Literal["length", "danger", "swing", "skill"]
MOST_FIGHTERS = 5
MOST_FOR_SKILL = 3  # best play takes longer
NOTICEABLE = 0.001  # of score


class Pairing(NamedTuple):
    figure: float
    a: str
    b: str

    def __str__(self) -> str:
        return f"{self.a} against {self.b}"


class Card:
    """`flags` go to each question. Once a line is reported, `method` says whether any of it was simulated."""

    def __init__(self, game: Game, flags: dict[str, Any]) -> None:
        self.game, self.flags, self.method = game, flags, "exact"
        fit = [name for name, each in game.fighters.items() if not each.unfit()]
        self.fighters = (fit or list(game.fighters))[:MOST_FIGHTERS]

    def report(self, line: Line) -> Report:
        lines = {"length": self._length, "danger": self._danger, "swing": self._swing, "skill": self._skill}
        report = lines[line]()
        return replace(report, headline=report.headline + " Simulated." * (self.method != "exact"))

    def _pairings(self, measure: str) -> tuple[list[Pairing], Report]:
        """A measure for each fighter against each, from the least, and the grid that shows them."""
        listed = ",".join(map(phrases.spell_value, self.fighters))
        grid = tiltyard.grid(self.game, f"a={listed}", f"b={listed}", measure=measure, **self.flags)
        self.method = grid.method
        found = [
            Pairing(math.inf if figure is None else figure, a, b)
            for a, row in zip(self.fighters, grid.values, strict=True)
            for b, figure in zip(self.fighters, row, strict=True)
        ]
        return sorted(found), report_of(grid, say)

    def _percent(self, share: float) -> str:
        return numbers.percent(share) if self.method == "exact" else f"{share:.1%}"

    def _length(self) -> Report:
        pairings, grid = self._pairings("rounds")
        if not (ending := [each for each in pairings if each.figure < math.inf]):
            return replace(grid, lead=("Forever", ""), headline="No duel ever ends.")
        low, high = (numbers.amount(each.figure, 1) for each in (ending[0], ending[-1]))
        span = f"The quickest takes {low} ({ending[0]}), and the longest {high} ({ending[-1]})."
        sentence = span if low != high else "Every duel takes about as long."
        if len(ending) < len(pairings):
            sentence += f" The duel of {pairings[-1]} never ends."
        middle = numbers.amount(median(each.figure for each in ending), 1)
        return replace(grid, lead=(middle, "rounds in a typical duel"), headline=sentence)

    def _danger(self) -> Report:
        pairings, grid = self._pairings("out")
        worst, mean = pairings[-1], fmean(each.figure for each in pairings)
        sentence = f"At worst it is {self._percent(worst.figure)}, when {worst.a} attacks {worst.b}."
        sentence = sentence if mean else "No fresh fighter is felled in one attack."
        return replace(grid, lead=(self._percent(mean), "fall to one attack"), headline=sentence)

    def _swing(self) -> Report:
        pairings, grid = self._pairings("score")
        weaker = [each for each in pairings if each.a != each.b][: math.comb(len(self.fighters), 2)]
        if not weaker:
            return replace(grid, headline="Add a second fighter, to see how often the weaker one wins.")
        worst, mean = weaker[0], fmean(each.figure for each in weaker)
        sentence = f"The longest odds are {self._percent(worst.figure)}, for {worst}. A draw counts as half."
        return replace(grid, lead=(self._percent(mean), "go to the underdog"), headline=sentence)

    def _skill(self) -> Report:
        """What a fighter gains by playing well, against its own double who does not."""
        title, fighters = "What skill is worth", self.fighters[:MOST_FOR_SKILL]
        if self.game.system.is_written and not may_offer_choices(self.game):
            return Report(title, "The rules offer no choices, so the dice decide.", lead=("Nothing", ""))
        duel = partial(tiltyard.duel, self.game, **self.flags)
        duels = {name: duel(a=name, b=name, tactics=("best", "plain")) for name in fighters}
        best = max(duels, key=lambda name: duels[name].score)
        skilled, plain = duels[best], duel(a=best, b=best, tactics="plain")
        self.method = "exact" if all(each.method == "exact" for each in duels.values()) else "simulated"
        rows: list[list[Cell]] = [[name, self._percent(each.score)] for name, each in duels.items()]
        note = "A fighter with no plan always takes the first option on offer. A draw counts as half."
        table = Table("Playing well, against a double with no plan", ["Fighter", "Wins"], rows, note)
        if skilled.score - plain.score < NOTICEABLE + skilled.margin + plain.margin:
            sentence = "No choice in these duels improves on the first option, so the dice decide."
            return Report(title, sentence, [table], lead=("Nothing", ""))
        sentence = f"That is {best} against a double with no plan, up from {self._percent(plain.score)}."
        return Report(title, sentence, [table], lead=(self._percent(skilled.score), "won by good play"))
