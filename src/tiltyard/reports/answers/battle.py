"""What a battle comes to. A sample cannot show that something is impossible, so it never says 0% or 100%."""

from tiltyard.fights import figures
from tiltyard.fights.battle.results import Battle
from tiltyard.fights.battle.runs import interval
from tiltyard.fights.matchup import Matchup, distinct
from tiltyard.games import labels
from tiltyard.messages import Say
from tiltyard.reports import numbers, tables, warnings
from tiltyard.reports.model import Cell, Chart, Figure, Remarks, Report, Table


def report(battle: Battle, say: Say) -> Report:
    a, b = sides(battle, say)
    blocks = [_outcomes(battle, a, b), *_rounds(battle), _survivors(battle, a, b), _falls(battle, say)]
    basis = f"Sampled: {numbers.counted(battle.runs, 'battle')}, {settings(battle, a, b)}"
    headline = qualified(_headline(battle, a, b), battle, a, b)
    return Report(f"{a} against {b}", headline, [*idle(battle), *blocks], basis)


def sides(battle: Battle, say: Say) -> tuple[str, str]:
    field = battle._field
    units = ([(unit.count, unit.entrant.name) for unit in side] for side in field.sides)
    return distinct(*(say(labels.side(each, field.game.fighters)) for each in units))


def settings(battle: Battle, a: str, b: str) -> str:
    field = battle._field
    parts = [
        tables.first_blow(field.first, a, b),
        "turns by side" if field.order == "side" else "turns alternate",
        f"targeting: {' against '.join(dict.fromkeys(field.targeting))}",
        f"tactics: {' against '.join(dict.fromkeys(map(str, field.orders)))}",
        *([f"at most {field.max_attackers} on one target"] if field.max_attackers else []),
    ]
    return f"seed {battle.seed}, with 95% intervals. Settings: {'; '.join(parts)}."


def qualified(headline: str, battle: Battle, a: str, b: str) -> str:
    """A headline, with the interval of A's wins and every setting that is not the default."""
    field = battle._field
    targeting = " against ".join(dict.fromkeys(field.targeting))
    settings = [
        f"95% interval of wins: {bounds(battle.counts['win'], battle.runs)}",
        *tables.unusual(field.first, field.orders, a, b),
        "turns alternate" * (field.order != "side"),
        f"targeting: {targeting}" * (targeting != "weakest"),
        f"at most {field.max_attackers} on one target" * bool(field.max_attackers),
    ]
    return tables.qualified(headline, field.game, *filter(None, settings))


def idle(battle: Battle) -> list[Remarks]:
    field = battle._field
    return warnings.about_idle(
        Matchup(field.game, ours.entrant, theirs.entrant, "a", (field.orders[side], field.orders[1 - side]))
        for side in (0, 1)
        for ours in field.sides[side]
        for theirs in field.sides[1 - side]
    )


def share(count: int, runs: int) -> Figure:
    return Figure(count / runs, numbers.sampled(count / runs), is_chance=True)


def bounds(count: int, runs: int) -> str:
    low, high = (numbers.sampled(end, 2) for end in interval(count, runs))
    return f"at most {high}" if not count else f"at least {low}" if count == runs else f"{low} to {high}"


def wins(battle: Battle) -> str:
    won = {0: "none", battle.runs: "all"}.get(battle.counts["win"]) or numbers.sampled(battle.win)
    return f"wins {won} of {numbers.counted(battle.runs, 'battle')}"


def _headline(battle: Battle, a: str, b: str) -> str:
    mean = figures.mean(battle.rounds)
    length = f", in {numbers.counted(mean, 'round')} on average" if mean else ""
    cut = f"; {battle.counts['cut_off']:,} were cut off at round {battle._field.max_rounds:,}"
    return f"{a} {wins(battle)} against {b}{length}{cut * bool(battle.cut_off)}."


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
