"""How many foes make an even fight."""

from tiltyard.fights.battle.sizing import EvenFight
from tiltyard.games import labels
from tiltyard.messages import Say
from tiltyard.reports import warnings
from tiltyard.reports.battles import basis, bounds, idle, qualified, share, sides, wins
from tiltyard.reports.model import Cell, Chart, Report, Table


def report(even: EvenFight, say: Say) -> Report:
    nearest, scores = even.battles[even.count], [each.score for each in even.battles.values()]
    (a, b), foe = sides(nearest, say), say(labels.called(even.foe, nearest._field.game.fighters))
    is_alone = len(nearest._field.sides[1]) == 1
    if min(scores) > 0.5:
        headline = f"Even {b}, with the most of {foe} allowed, is outmatched"
    elif max(scores) < 0.5:
        headline = (
            f"A single {foe} already has the upper hand"
            if is_alone
            else f"Even with just one {foe}, {b} has the upper hand"
        )
    else:
        headline = f"The nearest to an even fight is {even.count} of {foe}" + f", as in {b}" * (not is_alone)
    headline = qualified(f"{headline}: {a} then {wins(nearest)}.", nearest, a, b)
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
    return Report(
        f"An even fight for {a}",
        headline,
        [*warnings.about_readings(nearest), *idle(nearest), table],
        basis(nearest, a, b),
    )
