"""What a battle comes to. A sample cannot show that something is impossible, so it never says 0% or 100%."""

from tiltyard.fights import figures
from tiltyard.fights.battle.results import Battle
from tiltyard.fights.battle.runs import interval
from tiltyard.fights.matchup import distinct
from tiltyard.games import labels
from tiltyard.messages import Say
from tiltyard.reports import numbers, tables
from tiltyard.reports.model import Cell, Chart, Figure, Report, Table


def report(battle: Battle, say: Say) -> Report:
    a, b = sides(battle, say)
    blocks = [_outcomes(battle, a, b), *_rounds(battle), _survivors(battle, a, b), _falls(battle, say)]
    basis = f"Sampled: {numbers.counted(battle.runs, 'battle')}, {settings(battle, a, b)}"
    return Report(f"{a} against {b}", _headline(battle, a, b), blocks, basis)


def sides(battle: Battle, say: Say) -> tuple[str, str]:
    field = battle._field
    units = ([(unit.count, unit.entrant.name) for unit in side] for side in field.sides)
    return distinct(*(say(labels.side(each, field.game.fighters)) for each in units))


def settings(battle: Battle, a: str, b: str) -> str:
    field = battle._field
    first = {"a": f"{a} goes first", "b": f"{b} goes first", "toss": "first side tossed for"}[field.first]
    parts = [
        first,
        "turns by side" if field.order == "side" else "turns alternate",
        f"targeting: {' against '.join(dict.fromkeys(field.targeting))}",
        f"tactics: {' against '.join(dict.fromkeys(map(str, field.orders)))}",
        *([f"at most {field.max_attackers} on one target"] if field.max_attackers else []),
    ]
    return f"seed {battle.seed}, with 95% intervals. Settings: {'; '.join(parts)}."


def share(count: int, runs: int) -> Figure:
    text = "none seen" if not count else "all seen" if count == runs else numbers.percent(count / runs)
    return Figure(count / runs, text, is_chance=True)


def bounds(count: int, runs: int) -> str:
    low, high = interval(count, runs)
    if not count or count == runs:
        return f"at least {numbers.percent(low)}" if count else f"at most {numbers.percent(high)}"
    return f"{numbers.percent(low, 2)} to {numbers.percent(high, 2)}"


def _headline(battle: Battle, a: str, b: str) -> str:
    wins, runs, mean = battle.counts["win"], battle.runs, figures.mean(battle.rounds)
    won = numbers.percent(battle.win) if 0 < wins < runs else "all" if wins else "none"
    length = f", in {numbers.counted(mean, 'round')} on average" if mean else ""
    cut = f"; {battle.counts['cut_off']:,} were cut off at round {battle._field.max_rounds:,}" * bool(
        battle.cut_off
    )
    return f"{a} wins {won} of {numbers.counted(runs, 'battle')} against {b}{length}{cut}."


def _outcomes(battle: Battle, a: str, b: str) -> Table:
    captions = {
        "win": f"{a} wins",
        "lose": f"{b} wins",
        "draw": "draw",
        "cut_off": "of those, cut off",
    }
    rows: list[list[Cell]] = [
        [captions[name], share(count, battle.runs), bounds(count, battle.runs), count]
        for name, count in battle.counts.items()
        if count or name != "cut_off"
    ]
    return Table("", ["Outcome", "Share", "95% interval", "Battles"], rows, chart=Chart("bars", "Share", [1]))


def _rounds(battle: Battle) -> list[Table]:
    if not battle.rounds:
        return []
    within = battle._rounds_interval
    note = f"The mean is within {within[0]:,.2f} to {within[1]:,.2f}." if within else ""
    return [
        tables.side_by_side(
            "The round that it ends in", "Round", {"Share": battle.rounds}, note, sampled=True
        )
    ]


def _survivors(battle: Battle, a: str, b: str) -> Table:
    series = dict(zip((a, b), battle.survivors.values(), strict=True))
    means = "; ".join(f"{numbers.amount(figures.mean(each))} of {name}" for name, each in series.items())
    return tables.side_by_side("Survivors", "Standing", series, f"On average: {means}.", sampled=True)


def _falls(battle: Battle, say: Say) -> Table:
    field, rows = battle._field, list[list[Cell]]()
    for at, (numbered, count) in enumerate(battle._falls.items()):
        name = field.units[field.fighters[at]].entrant.name
        called = say(labels.called(name, field.game.fighters)) + numbered.removeprefix(name)
        rows.append(
            [called, "AB"[at >= field.sizes[0]], share(count, battle.runs), bounds(count, battle.runs)]
        )
    return Table(
        "Who falls", ["Fighter", "Side", "Falls", "95% interval"], rows, chart=Chart("bars", "Falls", [2])
    )
