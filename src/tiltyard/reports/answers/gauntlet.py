"""A gauntlet, foe by foe."""

from tiltyard.fights.gauntlet import Gauntlet
from tiltyard.reports import numbers, tables
from tiltyard.reports.model import Cell, Chart, Report, Table


def report(gauntlet: Gauntlet) -> Report:
    matchup, legs = gauntlet._matchup, gauntlet.legs
    rows: list[list[Cell]] = [
        [
            f"{index}. {leg.foe}",
            numbers.chance(leg.past),
            numbers.chance(leg.win),
            numbers.number(leg.mean_health),
        ]
        for index, leg in enumerate(legs, 1)
    ]
    columns = ["Foe", "Gets past", "Wins, if reached", f"Mean {matchup.game.system.health_name} after rest"]
    foes = {1: legs[0].foe, 2: "both foes"}.get(len(legs), f"all {len(legs)} foes")
    beaten = f", and beats {numbers.amount(sum(leg.past for leg in legs))} on average" * (len(legs) > 1)
    headline = f"{gauntlet.a} gets past {foes} with chance {numbers.percent(gauntlet.win)}{beaten}."
    basis = (
        f"{tables.cut_off(gauntlet.missing_per_roll)}. {tables.settings(matchup, (gauntlet.a, 'Each foe'))}"
    )
    table = Table("", columns, rows, chart=Chart("bars", "Chance to get past", [1]))
    return Report(f"A gauntlet for {gauntlet.a}", headline, [table], basis)
