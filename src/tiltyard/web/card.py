"""The lines of a game's report card. Each sums up the duels among its first few fighters."""

import math
from collections.abc import Callable
from statistics import fmean
from typing import Literal, NamedTuple

import tiltyard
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


def report(game: Game, line: Line) -> Report:
    fighters = [name for name, each in game.fighters.items() if not each.unfit()] or list(game.fighters)
    return LINES[line](game, fighters[:MOST_FIGHTERS])


def _pairings(game: Game, fighters: list[str], measure: str) -> tuple[list[Pairing], Report]:
    """A measure for each fighter against each, from the least, and the grid that shows them."""
    listed = ",".join(map(phrases.spell_value, fighters))
    grid = tiltyard.grid(game, f"a={listed}", f"b={listed}", measure=measure)
    found = [
        Pairing(math.inf if figure is None else figure, a, b)
        for a, row in zip(fighters, grid.values, strict=True)
        for b, figure in zip(fighters, row, strict=True)
    ]
    return sorted(found), report_of(grid, say)


def _summed_up(grid: Report, figure: str, caption: str, sentence: str) -> Report:
    return Report(grid.title, sentence, grid.blocks, grid.basis, (figure, caption))


def _length(game: Game, fighters: list[str]) -> Report:
    pairings, grid = _pairings(game, fighters, "rounds")
    ending = [each for each in pairings if each.figure < math.inf]
    if not ending:
        return _summed_up(grid, "Forever", "", "No duel ever ends.")
    low, high = (numbers.amount(each.figure, 1) for each in (ending[0], ending[-1]))
    span = f"The quickest takes {low} ({ending[0]}), and the longest {high} ({ending[-1]})."
    sentence = span if low != high else "Every duel takes about as long."
    if len(ending) < len(pairings):
        sentence += f" {pairings[-1]} never ends."
    middle = ending[len(ending) // 2].figure
    return _summed_up(grid, numbers.amount(middle, 1), "rounds in a typical duel", sentence)


def _danger(game: Game, fighters: list[str]) -> Report:
    pairings, grid = _pairings(game, fighters, "out")
    if not (worst := pairings[-1]).figure:
        return _summed_up(grid, "0%", "fall to the first attack", "One attack never fells a fresh fighter.")
    mean = numbers.percent(fmean(each.figure for each in pairings))
    sentence = f"At worst it is {numbers.percent(worst.figure)}, when {worst.a} attacks {worst.b}."
    return _summed_up(grid, mean, "fall to the first attack", sentence)


def _swing(game: Game, fighters: list[str]) -> Report:
    pairings, grid = _pairings(game, fighters, "score")
    weaker = [each for each in pairings if each.a != each.b][: math.comb(len(fighters), 2)]
    if not weaker:
        return _summed_up(grid, "-", "", "Add a second fighter, to see how often the weaker one wins.")
    worst = weaker[0]
    sentence = f"The longest odds are {numbers.percent(worst.figure)}, for {worst}. A draw counts as half."
    mean = numbers.percent(fmean(each.figure for each in weaker))
    return _summed_up(grid, mean, "of duels go to the underdog", sentence)


def _skill(game: Game, fighters: list[str]) -> Report:
    """What each fighter gains by playing well, against its own double who does not."""
    scores = {
        name: tiltyard.duel(game, name, name, tactics=("best", "plain")).score
        for name in fighters[:MOST_FOR_SKILL]
    }
    rows: list[list[Cell]] = [[name, numbers.chance(score)] for name, score in scores.items()]
    note = "A planless fighter always takes the first option that the rules offer. A draw counts as half."
    table = Table("Playing well, against a planless double", ["Fighter", "Wins"], rows, note)
    best = max(scores, key=scores.__getitem__)
    if (even := tiltyard.duel(game, best, best, tactics="plain").score) > scores[best] - NOTICEABLE:
        sentence = "No choice in these duels improves on the first option, so the dice decide."
        return Report("What skill is worth", sentence, [table], lead=("None", ""))
    sentence = f"That is {best} against a double with no plan, up from {numbers.percent(even)}."
    return Report(
        "What skill is worth", sentence, [table], lead=(numbers.percent(scores[best]), "won by good play")
    )


LINES: dict[Line, Callable[[Game, list[str]], Report]] = {
    "length": _length,
    "danger": _danger,
    "swing": _swing,
    "skill": _skill,
}
