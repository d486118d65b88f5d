"""Threat points and encounter budgets, as tables to print."""

from tiltyard.balance.encounters import Encounters, Trial
from tiltyard.balance.pricing.threat import LEVELS
from tiltyard.balance.vary.variant import Side
from tiltyard.games import labels
from tiltyard.messages import Say
from tiltyard.reports import battles, tables
from tiltyard.reports.model import Cell, Chart, Figure, Remarks, Report, Table

MOST_SHOWN = 6


def report(found: Encounters, say: Say) -> Report:
    party = say(Side.of(found._game, found.party).label)
    easy, hard, deadly = found.budgets.values()
    headline = (
        f"For {party}, an easy fight is {easy} points of foes, a hard one {hard} and a deadly one {deadly}"
    )
    if found.miss is not None:
        headline += f". A mixed group's points are typically off by {found.miss:.0%}"
    blocks: list[Table | Remarks] = [_threats(found), _budgets(found, say)]
    if found.not_additive:
        lines = [
            f"The worth of {foe} moves by about {miss:.0%} with its numbers and its company."
            for foe, miss in found.not_additive.items()
        ]
        blocks.append(
            Remarks("Points do not add up for these foes, so try such a group as a battle", lines, "warning")
        )
    if found.checked:
        blocks.append(_checked(found, say))
    basis = (
        f"Simulated with a fixed seed, each toll to within {100 * found.margin:.2g} points (95%). "
        "The party begins each fight fresh."
    ) + f" {battles.RULES_OF_THUMB}" * (not found._game.system.is_written)
    headline = tables.qualified("Stopped early. " * found.interrupted + f"{headline}.", found._game)
    return Report(f"Encounters for {party}", headline, blocks, basis)


def _threats(found: Encounters) -> Table:
    def row(foe: str, points: float | None) -> list[Cell]:
        if not points:
            return [foe, Figure(points, "harmless" if points == 0 else "off the scale"), None, None, None]
        return [foe, points, *(round(each / points) or None for each in found.budgets.values())]

    order = sorted(found.threat, key=lambda foe: (found.threat[foe] is None, found.threat[foe] or 0))
    note = "Add up a group's points to find its budget. The last columns are the nearest number of one foe."
    note += (
        " A foe is off the scale if its fights seldom end, or if it sweeps away any number of parties."
        * (None in found.threat.values())
    )
    columns = ["Foe", "Points", *map(str.capitalize, LEVELS)]
    rows = [row(foe, found.threat[foe]) for foe in order]
    return Table("Threat points", columns, rows, note, Chart("bars", "Threat points", [1]))


def _budgets(found: Encounters, say: Say) -> Table:
    rows: list[list[Cell]] = []
    for level, toll in LEVELS.items():
        each = found.examples.get(level)
        example = (
            [_group(found, each, say), *map(battles.chance, (each.any_down, each.lose))]
            if each
            else [None] * 3
        )
        rows.append(
            [level.capitalize(), found.budgets[level], Figure(toll, f"{toll:.0%}", is_chance=True), *example]
        )
    health = found._game.system.health_name
    note = f"The toll is the mean share of its {health} that the party loses. A fight not won costs all."
    columns = ["Fight", "Budget", "Toll", "For example", "Someone goes down", "Party loses"]
    return Table("Budgets", columns, rows, note)


def _checked(found: Encounters, say: Say) -> Table:
    rows: list[list[Cell]] = [
        [_group(found, each, say), round(each.points), round(each.played_as), battles.chance(each.toll)]
        for each in sorted(found.checked, key=lambda each: -abs(each.played_as / each.points - 1))
    ]
    is_long = len(rows) > MOST_SHOWN
    note = f"A screen shows the {MOST_SHOWN} worst of {len(rows)}; a saved table has all." * is_long
    columns = ["Group", "Points", "Played as", "Toll"]
    return Table(
        "Mixed groups that were not in the fit",
        columns,
        rows,
        note,
        brief=rows[:MOST_SHOWN] if is_long else None,
    )


def _group(found: Encounters, trial: Trial, say: Say) -> str:
    return say(labels.side(((count, foe) for foe, count in trial.foes.items()), found._game.fighters))
