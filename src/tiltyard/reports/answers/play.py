"""A fight, blow by blow."""

from tiltyard.fights.play.playing import Play
from tiltyard.reports import narration, numbers, tables
from tiltyard.reports.model import Remarks, Report


def report(play: Play) -> Report:
    basis = f"Seed {play.seed}."
    if play.shared[0]:
        basis += f" It begins with {play.shared[0]}."
    if play.chances[0] is not None:
        basis += f" Chance at the start that {play.a} wins: {numbers.percent(play.chances[0])}."
    if play._basis.runs and play.chances[0] is not None:
        basis += f" Chances are {', '.join(tables.how_sure(play._basis))}."
    return Report(f"{play.a} against {play.b}", headline(play), turns(play), basis)


def headline(play: Play) -> str:
    if play.outcome is None:
        return f"The fight between {play.a} and {play.b} is unfinished, in round {play.turns[-1].round}."
    return narration.ending(play.a, play.b, play.outcome, play.turns[-1].round)


def turns(play: Play) -> list[Remarks]:
    chances, percent = [*play.chances[1:], None], "{:.0%}".format if play._basis.runs else numbers.percent
    return [
        narration.turn(told, *([] if chance is None else [f"Chance that {play.a} wins: {percent(chance)}"]))
        for told, chance in zip(play.turns, chances, strict=False)
    ]
