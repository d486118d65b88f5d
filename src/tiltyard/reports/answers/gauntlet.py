"""A gauntlet, foe by foe."""

from itertools import groupby

from tiltyard.fights.gauntlet import Gauntlet
from tiltyard.reports import battles, numbers, tables, warnings
from tiltyard.reports.model import Cell, Chart, Report, Table


def report(gauntlet: Gauntlet) -> Report:
    matchup, legs = gauntlet._matchup, gauntlet.legs
    rows: list[list[Cell]] = [
        [
            f"{index}. {leg.foe}",
            *map(battles.chance if gauntlet._basis.runs else numbers.chance, (leg.past, leg.win)),
            numbers.number(leg.mean_health),
        ]
        for index, leg in enumerate(legs, 1)
    ]
    columns = ["Foe", "Gets past", "Wins, if reached", f"Mean {matchup.game.system.health_name} after rest"]
    streaks = [(foe, len(list(each))) for foe, each in groupby(leg.foe for leg in legs)]
    foes = ", then ".join(f"{count} of {foe}" if count > 1 else foe for foe, count in streaks)
    beaten = f", and beats {numbers.amount(sum(leg.past for leg in legs))} on average" * (len(legs) > 1)
    headline = (
        f"{gauntlet.a} gets past {foes} with chance "
        f"{(numbers.sampled if gauntlet._basis.runs else numbers.percent)(gauntlet.win)}{beaten}."
    )
    unusual = tables.unusual_in(gauntlet._matchups, matchup.orders, gauntlet.a, "each foe")
    idle = warnings.about_either(gauntlet._matchups)
    settings = tables.settings(*gauntlet._matchups, called=(gauntlet.a, "Each foe"))
    basis = f"{tables.basis(gauntlet._basis, gauntlet.missing_per_roll, 'run')}. {settings}"
    table = Table("", columns, rows, chart=Chart("bars", "Chance to get past", [1]))
    return Report(
        f"A gauntlet for {gauntlet.a}",
        tables.qualified(headline, matchup.game, *tables.how_sure(gauntlet._basis), *unusual)
        + tables.skill(gauntlet.a, gauntlet.win, gauntlet.plain_win()),
        [*idle, table, *tables.endings("How the run is lost", {gauntlet.a: gauntlet.endings})],
        basis,
    )
