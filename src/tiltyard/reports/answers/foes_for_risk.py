"""How many foes give a chosen risk."""

from tiltyard.fights.battle.sizing import FoesForRisk
from tiltyard.games import labels
from tiltyard.messages import Say
from tiltyard.reports import battles, numbers, warnings
from tiltyard.reports.model import Cell, Chart, Report, Table


def report(found: FoesForRisk, say: Say) -> Report:
    nearest, risk = found.battles[found.count], battles.RISKS[found.risk]
    (a, b), foe = battles.sides(nearest, say), say(labels.called(found.foe, nearest._field.game.fighters))
    shares = [getattr(each, found.risk) for each in found.battles.values()]
    wanted, number = f"a {numbers.percent(found.chance)} chance that {risk}", f"{found.count} of {foe}"
    number += f", as in {b}" * (len(nearest._field.sides[1]) > 1)
    if max(shares) < found.chance:
        headline = f"No number of {foe} gives {a} {wanted}. The nearest is {number}"
    elif min(shares) > found.chance:
        headline = f"Any number of {foe} gives {a} more than {wanted}. The nearest is {number}"
    else:
        headline = f"For {a}, the nearest to {wanted} is {number}"
    reached = getattr(nearest, found.risk)
    then = {0: "That was never seen to happen", 1: "That happened every time"}.get(reached)
    then = then or f"The chance is then {numbers.sampled(reached)}"
    headline += f". {then}, and {a} {battles.wins(nearest)}."
    death = battles.death(*found.battles.values())
    others = [name for name in ("any_down", death, "lose") if name != found.risk]
    rows: list[list[Cell]] = [
        [
            *(count, battles.chance(share), battles.bounds(round(share * each.runs), each.runs)),
            *(battles.chance(getattr(each, name)) for name in others),
        ]
        for share, (count, each) in zip(shares, found.battles.items(), strict=True)
    ]
    columns = [
        f"Number of {foe}",
        risk.capitalize(),
        "95% interval",
        *(battles.RISKS[x].capitalize() for x in others),
    ]
    note = battles.about_deaths(*found.battles.values())
    table = Table(f"The risks to {a}", columns, rows, note, Chart("lines", f"Chance that {risk}", [1]))
    return Report(
        f"A chosen risk for {a}",
        battles.qualified(headline, nearest, a, b),
        [*warnings.about_readings(nearest), *battles.idle(nearest), table],
        battles.basis(nearest, a, b),
    )
