"""How many foes make an even fight."""

from tiltyard.fights.battle.results import EvenFight
from tiltyard.games import labels
from tiltyard.messages import Say
from tiltyard.reports.answers.battle import bounds, settings, share, sides
from tiltyard.reports.model import Cell, Chart, Report, Table


def report(even: EvenFight, say: Say) -> Report:
    nearest, scores = even.battles[even.count], [each.score for each in even.battles.values()]
    (a, b), foe = sides(nearest, say), say(labels.called(even.foe, nearest._field.game.fighters))
    wins = f"{a} then wins {nearest.counts['win']:,} of {nearest.runs:,} battles"
    if 0 < nearest.win < 1:
        wins = f"{a} then wins {share(nearest.counts['win'], nearest.runs).text}"
    if min(scores) > 0.5:
        headline = f"{even.count} of {foe}, the most allowed, are still outmatched: {wins}."
    elif max(scores) < 0.5:
        headline = f"A single {foe} already has the upper hand: {wins}."
    else:
        headline = f"The nearest to an even fight is {even.count} of {foe}: {wins}."
    rows: list[list[Cell]] = [
        [
            count,
            *(share(each.counts[name], each.runs) for name in ("win", "lose", "draw")),
            bounds(each.counts["win"], each.runs),
            each.runs,
        ]
        for count, each in even.battles.items()
    ]
    columns = [f"Number of {foe}", "Win", "Lose", "Draw", "95% interval of win", "Battles"]
    table = Table(f"How {a} fares", columns, rows, chart=Chart("lines", "Chance to win", [1]))
    return Report(f"An even fight for {a}", headline, [table], f"Sampled: {settings(nearest, a, b)}")
