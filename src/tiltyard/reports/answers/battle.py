"""What a battle comes to."""

from collections import Counter

from tiltyard import names
from tiltyard.fights import figures
from tiltyard.fights.battle.results import Battle
from tiltyard.games import labels
from tiltyard.messages import Say
from tiltyard.reports import battles, numbers, tables
from tiltyard.reports.model import Cell, Remarks, Report, Table


def report(battle: Battle, say: Say) -> Report:
    a, b = battles.sides(battle, say)
    blocks: list[Table | Remarks] = [
        *battles.idle(battle),
        battles.outcomes(battle, a, b),
        *[battles.risks(battle, a)] * (battle._field.sizes[0] > 1),
        *_endings(battle, a, b),
        *_rounds(battle),
        _survivors(battle, a, b),
        *_by_kind(battle, say),
        *battles.fates(battle, battle.fighters, say),
    ]
    blocks, basis = battles.without_intervals(blocks, battle), battles.basis(battle, a, b)
    return Report(f"{a} against {b}", battles.qualified(_headline(battle, a, b), battle, a, b), blocks, basis)


def _headline(battle: Battle, a: str, b: str) -> str:
    mean = figures.mean(battle.rounds)
    length = f" A battle lasts {numbers.counted(mean, 'round')} on average." if mean else ""
    more = length + battles.cut_off(battle) + battles.dangers(battle)
    return f"{a} {battles.wins(battle)} against {b}.{more}"


def _endings(battle: Battle, a: str, b: str) -> list[Table]:
    seen = {name for each in battle.endings.values() for name in each}
    ways = [battles.one_death(battle, each, seen) for each in battle.endings.values()]
    if all(len(each) < 2 for each in ways):
        return []
    rows: list[list[Cell]] = [
        [f"{side} loses: {names.words(ending)}", battles.chance(share)]
        for side, endings in zip((a, b), ways, strict=True)
        for ending, share in endings.items()
    ]
    return [Table("How it ends", ["Ending", "Share"], rows, "A side loses as its last fighter goes out.")]


def _rounds(battle: Battle) -> list[Table]:
    if not battle.rounds:
        return []
    within = battle._rounds_interval
    note = f"The mean is within {within[0]:,.2f} to {within[1]:,.2f}." if within else ""
    return [
        tables.side_by_side(
            "The round that it ends in", "Round", {"Share": battle.rounds}, note, sampled=bool(battle.runs)
        )
    ]


def _survivors(battle: Battle, a: str, b: str) -> Table:
    series = dict(zip((a, b), battle.survivors.values(), strict=True))
    means = "; ".join(f"{numbers.amount(figures.mean(each))} of {name}" for name, each in series.items())
    return tables.side_by_side(
        "Survivors", "Standing", series, f"On average: {means}.", sampled=bool(battle.runs)
    )


def _by_kind(battle: Battle, say: Say) -> list[Table]:
    field = battle._field
    if all(len(side) == 1 for side in field.sides):
        return []
    began = {side: Counter[str]() for side in "ab"}
    for fate, entrant in zip(battle.fighters, field.entrants, strict=True):
        began[fate.side][entrant.name] += 1
    rows: list[list[Cell]] = [
        [say(labels.called(name, field.game.fighters)), side.upper(), began[side][name], numbers.number(left)]
        for side, kinds in battle.survivors_by_kind.items()
        for name, left in kinds.items()
    ]
    return [Table("Survivors by kind", ["Kind", "Side", "Began", "Mean standing"], rows)]
