"""Joules into points, and which strikes defeat which armors."""

from collections.abc import Sequence
from typing import Literal

from tiltyard import dice, names
from tiltyard.kinetic.energy import Energy, Outcome, Rating, points
from tiltyard.reports.model import Cell, Figure, Remarks, Report, Table, Tone

TONES: dict[Outcome, Tone] = {"stopped": "bad", "through": "warning", "serious": "good"}
WORDS = {  # for the worst and the best that a range of energies can do
    ("stopped", "stopped"): "no",
    ("stopped", "through"): "barely, at best",
    ("stopped", "serious"): "sometimes",
    ("through", "through"): "barely",
    ("through", "serious"): "at least barely",
    ("serious", "serious"): "yes",
}


def report(energy: Energy) -> Report:
    options = energy._options
    blocks: list[Table | Remarks] = [Remarks("", energy.warnings, "warning")] if energy.warnings else []
    if energy.strike:
        blocks.append(_dice(energy.strike))
    if energy.strike or energy.armor:
        blocks += _own(energy)
    else:
        blocks += [_matrix(energy, "pierce"), _matrix(energy, "slash")]
    blocks += [_strikes(energy), _armors(energy), _grades(energy)]
    basis = (
        f"One point is {options.joules_per_point:g} J, rounded to the nearest with halves up. "
        "Reference figures: Vedron's Potion Shop, August 2015."
    )
    return Report("Energy", _headline(energy), blocks, basis)


def _span(ends: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{round(end, 1):,.10g}" if end >= 1 else f"{end:.2g}" for end in ends))


def _cell(ends: Sequence[float]) -> Cell:
    return Figure(ends[0], _span(ends)) if ends[0] == ends[1] else _span(ends)


def _headline(energy: Energy) -> str:
    strike, armor, parts = energy.strike, energy.armor, []
    if strike:
        unit = "point" if strike.points == (1, 1) else "points"
        parts.append(
            f"a strike of {_span(strike.joules)} J is {_span(strike.points)} {unit}, or {strike.dice[0]}"
        )
    if armor:
        parts.append(f"armor that stops {_span(armor.joules)} J is soak {_span(armor.points)}")
    text = "; ".join(parts) or (
        f"one point of damage or soak is {energy._options.joules_per_point:g} J, "
        "as is one standard deviation of strength"
    )
    if strike and armor:
        pierce, slash = (WORDS[energy.defeats(kind)[strike.name][armor.name]] for kind in ("pierce", "slash"))
        text += f". Does it get through? Piercing, {pierce}; slashing, {slash}"
    return f"{text[0].upper()}{text[1:]}."


def _dice(strike: Rating) -> Table:
    rows: list[list[Cell]] = []
    for text in strike.dice:
        count, sides, plus = dice.parse(text).simple or (0, 0, int(text))
        rows.append([text, count + plus, count * sides + plus, count * (sides + 1) / 2 + plus])
    lone = strike.joules.low == strike.joules.high
    note = "A lone figure is read as the strike's most, so the dice run from 1 up to it." * lone
    return Table("Suggested dice", ["Dice", "Least", "Most", "Mean"], rows, note)


def _verdict(ends: tuple[Outcome, Outcome]) -> Figure:
    (worst, best), text = ends, WORDS[ends]
    return Figure(text, text, tone=TONES[best] if worst == best else "warning")


def _legend(energy: Energy) -> str:
    options = energy._options
    padding = f" Each armor has {_span(energy._padding)} J of padding under it." * bool(energy._padding.high)
    return (
        f"Yes: through, with {options.serious_joules:g} J left for a serious wound. Barely: through, with "
        f"less. Against a slash, armor stops {1 / options.slash_share:.3g} times as much.{padding}"
    )


def _matrix(energy: Energy, kind: Literal["pierce", "slash"]) -> Table:
    defeats = energy.defeats(kind)
    rows: list[list[Cell]] = [[name, *map(_verdict, row.values())] for name, row in defeats.items()]
    columns = ["Strike", *next(iter(defeats.values()))]
    return Table(f"Does a {kind} defeat the armor?", columns, rows, _legend(energy))


def _own(energy: Energy) -> list[Table]:
    """The row and the column of both matrices that were asked about."""
    both, tables = (energy.defeats("pierce"), energy.defeats("slash")), []
    if strike := energy.strike:
        rows: list[list[Cell]] = [
            [name, *(_verdict(each[strike.name][name]) for each in both)] for name in both[0][strike.name]
        ]
        tables.append(
            Table("Does your strike defeat it?", ["Armor", "Pierce", "Slash"], rows, _legend(energy))
        )
    if armor := energy.armor:
        rows = [[name, *(_verdict(each[name][armor.name]) for each in both)] for name in both[0]]
        note = "" if strike else _legend(energy)
        tables.append(Table("Does it defeat your armor?", ["Strike", "Pierce", "Slash"], rows, note))
    return tables


def _strikes(energy: Energy) -> Table:
    chosen = energy._reference["strikes"]
    rows: list[list[Cell]] = [
        [
            each.name,
            _cell(each.joules),
            _cell(each.points),
            names.listed(each.dice, "or"),
            chosen[each.name].get("dice"),
        ]
        for each in energy.strikes
    ]
    return Table(
        "Reference strikes", ["Strike", "Joules", "Points", "Dice that fit", "The designer's dice"], rows
    )


def _armors(energy: Energy) -> Table:
    options = energy._options
    rows: list[list[Cell]] = [[each.name, _cell(each.joules), _cell(each.points)] for each in energy.armors]
    flesh = points(options.serious_joules, options.joules_per_point)
    note = f"Padding adds to any armor. In points, a serious wound takes {flesh} more."
    return Table("Reference armors", ["Armor", "Joules", "Soak"], rows, note)


def _grades(energy: Energy) -> Table:
    options = energy._options
    rows: list[list[Cell]] = [
        [grade, times, *(points(plate.joules * times, options.joules_per_point) for plate in options.plates)]
        for grade, times in options.grades.items()
    ]
    columns = ["Grade", "Times", *(f"{plate.thickness:g} mm" for plate in options.plates)]
    return Table("Soak of plate, by metal", columns, rows)
