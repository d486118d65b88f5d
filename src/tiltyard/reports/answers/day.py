"""What a day of fights comes to."""

from tiltyard.fights.battle.results import Day
from tiltyard.messages import Say
from tiltyard.reports import battles, numbers
from tiltyard.reports.battles import chance
from tiltyard.reports.model import Cell, Chart, Remarks, Report, Table


def report(day: Day, say: Say) -> Report:
    a, *foes = battles.each_side(day, say)
    fights = (
        "its one fight" if len(foes) == 1 else "both fights" if len(foes) == 2 else f"all {len(foes)} fights"
    )
    won = {0: "none", day.runs: "all"}.get(day.counts["win"]) or numbers.sampled(day.win)
    days = (
        f"{won} of {numbers.counted(day.runs, 'day')}" if day.runs else f"{numbers.percent(day.win)} of days"
    )
    headline = f"{a} wins {fights}{_rests(day)} on {days}.{battles.cut_off(day)}{battles.dangers(day)}"
    blocks: list[Table | Remarks] = [
        *battles.idle(day),
        _fights(day, foes),
        battles.outcomes(day, a, "a foe", "Days"),
        battles.risks(day, a),
        *battles.fates(day, day.fighters, say),
    ]
    blocks, basis = battles.without_intervals(blocks, day), battles.basis(day, a, "the foe", "day")
    return Report(f"A day for {a}", battles.qualified(headline, day, a, "the foe"), blocks, basis)


def _rests(day: Day) -> str:
    rests = set(day._field.rests)
    if len(rests) != 1:
        return ", with rests as listed," * bool(rests)
    return ", with no rest," if rests == {"none"} else f", with {rests.pop()} rests,"


def _fights(day: Day, foes: list[str]) -> Table:
    rows: list[list[Cell]] = [
        [
            *(number, called, *map(chance, (each.win, each.past, each.any_down, each.dead_or_dying))),
            *(numbers.number(each.rounds, 1), numbers.number(each.health_left, 1), each.rest),
        ]
        for number, (called, each) in enumerate(zip(foes, day.fights, strict=True), 1)
    ]
    columns = [
        "Fight",
        "Foes",
        "Wins it",
        "Gets past",
        "Anyone down",
        "Anyone dead" + " or dying" * (battles.death(day) != "any_dead"),
        "Rounds",
        "Left",
        "Rest",
    ]
    system = day._field.game.system
    note = (
        '"Wins it" counts the days that come this far. "Gets past" and the risks count the whole day so far. '
        f'"Left" is the side\'s {system.health_name} after a win.'
    )
    if "short" in day._field.rests and not system.tells_rests_apart:
        note += f" In {system.name}, a short rest gives back no more than any pause between fights."
    return Table("Fight by fight", columns, rows, note, Chart("bars", "Chance", [3, 4, 5]))
