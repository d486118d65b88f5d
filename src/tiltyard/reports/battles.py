"""What the reports on battles share. A sample cannot show that something is impossible, so none says 0%."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from tiltyard import names
from tiltyard.fights.battle.results import Fate, Sampled
from tiltyard.fights.battlefield import USUAL_ROUNDS
from tiltyard.fights.matchup import Matchup, distinct
from tiltyard.fights.method import interval
from tiltyard.games import labels
from tiltyard.messages import Say
from tiltyard.reports import numbers, tables, warnings
from tiltyard.reports.model import Cell, Chart, Figure, Remarks, Table
from tiltyard.rules.system import OUT

RULES_OF_THUMB = "Plain tactics are rules of thumb, not best play: real players may do better."
STRIKES_BACK = (
    "One who is outnumbered strikes back in every exchange, so numbers count for little. "
    "Written rules can change that by reading foe.fought."
)
BY_THE_RULES = "by the rules' own lines, whatever is set"
LEFT_DYING = "A fighter is left dying if it is down when its whole side is, with nobody to help it."
NO_DEATHS = "Nobody dies unless the rules name an ending dead, as in: out when hp = 0 as dead."
RISKS = {
    "any_down": "someone goes down",
    "any_dead": "someone dies",
    "dead_or_dying": "someone dies or is left dying",
    "all_down": "everyone goes down",
    "all_dead": "everyone dies",
    "lose": "it loses",
}


def sides(battle: Sampled, say: Say) -> tuple[str, str]:
    ours, *theirs = each_side(battle, say)
    return distinct(ours, ", then ".join(theirs))


def each_side(battle: Sampled, say: Say) -> list[str]:
    field = battle._field
    units = ([(unit.count, unit.entrant.name) for unit in side] for side in field.sides)
    return [say(labels.side(each, field.game.fighters)) for each in units]


def basis(battle: Sampled, a: str, b: str, noun: str = "battle") -> str:
    """How the figures were come by, and under what settings."""
    field = battle._field
    parts = [
        tables.first_blow(field.first, a, b),
        "turns by side" if field.order == "side" else "turns alternate",
        f"targeting: {_targeting(battle)}",
        f"tactics: {' against '.join(dict.fromkeys(map(str, field.orders)))}",
        *([f"at most {field.max_attackers} on one target"] if field.max_attackers else []),
    ]
    system: Any = field.game.system
    is_mobbed = system.is_exchange and max(field.sizes) > 1 and field.max_attackers != 1
    strikes_back = is_mobbed and not (system.is_written and system.asks_who_fought())
    how = tables.cut_off(battle.missing_per_roll)
    if battle.runs:
        learned = ", and good play learned by self-play" * battle._basis.is_learned
        how = (
            f"Sampled: {numbers.counted(battle.runs, noun)}, seed {battle.seed}, with 95% intervals{learned}"
        )
    has_plain = not all(each.best for each in field.orders) and system.has_choices
    return (
        f"{how}. Settings: {'; '.join(parts)}."
        + f" {RULES_OF_THUMB}" * has_plain
        + f" {STRIKES_BACK}" * strikes_back
    )


def _targeting(battle: Sampled) -> str:
    system: Any = battle._field.game.system
    if system.is_written and system.picks_targets():
        return BY_THE_RULES
    aims, ours = battle._field.aims, len(battle._field.sides[0])
    return " against ".join(
        dict.fromkeys(" or ".join(dict.fromkeys(each)) for each in (aims[:ours], aims[ours:]))
    )


def qualified(headline: str, battle: Sampled, a: str, b: str) -> str:
    """A headline, with its margin and every setting that is not the default."""
    field, targeting = battle._field, _targeting(battle)
    settings = [
        *tables.how_sure(battle._basis),
        *tables.unusual(field.first, field.orders, a, b, "best" if field.game.system.is_written else "plain"),
        "turns alternate" * (field.order != "side"),
        f"targeting: {targeting}" * (targeting not in ("weakest", BY_THE_RULES)),
        f"at most {field.max_attackers} on one target" * bool(field.max_attackers),
    ]
    skill = tables.skill(a, battle.score, battle.plain_score())
    return tables.qualified(headline, field.game, *filter(None, settings)) + skill


def idle(battle: Sampled) -> list[Remarks]:
    field = battle._field
    return warnings.about_idle(
        Matchup(field.game, ours.entrant, theirs.entrant, "a", orders, is_one_turn=True)
        for foes in dict.fromkeys(field.sides[1:])
        for orders, *pair in [
            (field.orders, field.sides[0], foes),
            (field.orders[::-1], foes, field.sides[0]),
        ]
        for ours, theirs in product(*pair)
        if not field.game.system.needs_actions([ours.entrant.fighter])  # it may be there to help its allies
    )


def share(count: float, runs: int) -> Figure:
    """With no runs, the count is an exact chance."""
    return (
        Figure(count / runs, numbers.sampled(count / runs), is_chance=True) if runs else numbers.chance(count)
    )


def bounds(count: float, runs: int) -> str:
    if not runs:
        return "exact"
    low, high = (numbers.sampled(end, 2) for end in interval(count, runs))
    return f"at most {high}" if not count else f"at least {low}" if count == runs else f"{low} to {high}"


def wins(battle: Sampled) -> str:
    if not battle.runs:
        return f"wins {numbers.percent(battle.win)} of battles"
    won = {0: "none", battle.runs: "all"}.get(battle.counts["win"]) or numbers.sampled(battle.win)
    return f"wins {won} of {numbers.counted(battle.runs, 'battle')}"


def outcomes(battle: Sampled, a: str, b: str, counted: str = "Battles") -> Table:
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
    if not battle.runs:
        rows = [[*row[:2], Figure(row[1].value, f"{row[1].value:.9f}")] for row in rows]  # type: ignore[union-attr]
    columns = ["Outcome", "Share", *(["95% interval", counted] if battle.runs else ["To 9 places"])]
    return Table("", columns, rows, chart=Chart("bars", "Share", [1]))


def cut_off(battle: Sampled) -> str:
    """A sentence for a headline: the battles that did not end."""
    if not battle.cut_off:
        return ""
    if battle.runs or battle._field.max_rounds < USUAL_ROUNDS:
        many = f"{battle.counts['cut_off']:,}" if battle.runs else numbers.percent(battle.cut_off)
        return f" {many} were cut off at round {battle._field.max_rounds:,}."
    return f" {numbers.percent(battle.cut_off)} never end."


def without_intervals(blocks: list[Table | Remarks], battle: Sampled) -> list[Table | Remarks]:
    """If a battle is exact, its tables have no intervals, and a chance of 0 is just that."""

    def exactly(cell: Cell) -> Cell:
        return (
            numbers.chance(cell.value)
            if isinstance(cell, Figure) and cell.is_chance and isinstance(cell.value, int | float)
            else cell
        )

    def trimmed(table: Table) -> Table:
        kept = [at for at, column in enumerate(table.columns) if column != "95% interval"]
        rows = [[exactly(row[at]) for at in kept] for row in table.rows]
        return replace(table, columns=[table.columns[at] for at in kept], rows=rows)

    return blocks if battle.runs else [trimmed(each) if isinstance(each, Table) else each for each in blocks]


def chance(value: float | None) -> Cell:
    return None if value is None else Figure(value, numbers.sampled(value), is_chance=True)


def dangers(battle: Sampled) -> str:
    """A sentence for a headline: the risks to A, if it is a party."""
    if battle._field.sizes[0] == 1 or not battle.any_down:
        return ""
    down, dead = (
        numbers.sampled(each) if each < 1 else "all of them"
        for each in (battle.any_down, battle.dead_or_dying)
    )
    if battle.any_dead == battle.any_down:
        return f" It loses someone in {down}."
    deaths = f", and {RISKS[death(battle)]} in {dead}" * bool(battle.dead_or_dying)
    return f" Someone goes down in {down}{deaths}."


def death(*battles: Sampled) -> str:
    """The risk of death to report. It takes in the dying, wherever a beaten side leaves any."""
    return "dead_or_dying" if any(each.dead_or_dying > each.any_dead for each in battles) else "any_dead"


def risks(battle: Sampled, a: str) -> Table:
    counts, runs = battle._risks, battle.runs
    is_final = counts["any_down"] == counts["any_dead"] and counts["all_down"] == counts["all_dead"]
    deaths = {"any_dead", "all_dead", death(battle)} if counts["dead_or_dying"] and not is_final else set()
    shown = [name for name in RISKS if name in {"any_down", "all_down", *deaths}]
    rows: list[list[Cell]] = [
        [RISKS[name], share(counts[name], runs), bounds(counts[name], runs)] for name in shown
    ]
    note = "Nobody who went down got up again or was only dying." * (is_final and counts["any_down"] > 0)
    return Table(f"The risks to {a}", ["Risk", "Share", "95% interval"], rows, note or about_deaths(battle))


def about_deaths(*battles: Sampled) -> str:
    """A note on who is left dying, or on why nobody of those who went down died."""
    if any(each.dead_or_dying for each in battles):
        return LEFT_DYING * (death(*battles) != "any_dead")
    is_written = battles[0]._field.game.system.name == "written"
    return NO_DEATHS if is_written and any(each.any_down for each in battles) else "Nobody died."


def one_death(battle: Sampled, endings: Mapping[str, float], among: Iterable[str]) -> dict[str, float]:
    """Where an unnamed ending is death, it is not shown apart from those `among` that name one."""
    found, merges = dict(endings), "dead" in among and battle._field.game.system.out_is_dead
    if merges and OUT in found:
        found["dead"] = found.get("dead", 0.0) + found.pop(OUT)
    return found


def fates(battle: Sampled, fighters: Sequence[Fate], say: Say) -> list[Table]:
    """The tables with a row for each fighter."""
    field, called = battle._field, []
    for entrant, fate in zip(field.entrants, fighters, strict=False):
        called.append(
            say(labels.called(entrant.name, field.game.fighters)) + fate.name.removeprefix(entrant.name)
        )
    named = list(zip(called, fighters, strict=True))
    return [_falls(named, battle), _damage(named, battle), *_uses(named, battle)]


def _falls(named: Sequence[tuple[str, Fate]], battle: Sampled) -> Table:
    """The ways of falling have columns only where they differ from falling itself."""
    fighters, runs = [fate for _, fate in named], battle.runs
    more = {"Ever down": [each.down for each in fighters]} if any(x.down > x.falls for x in fighters) else {}
    seen = {name for each in fighters for name in each.endings}
    ways = [one_death(battle, each.endings, seen) for each in fighters]
    endings = sorted({name for each in ways for name in each})
    if "down" in endings:
        more["Dies"] = [x.dead for x in fighters]
        endings = [x for x in endings if x not in ("down", "dead", OUT)]
    for name in endings if more or len(endings) > 1 else ():
        more[names.words(name).capitalize()] = [each.get(name, 0.0) for each in ways]
    rows: list[list[Cell]] = [
        [
            *(name, fate.side.upper(), chance(fate.falls), bounds(round(fate.falls * runs), runs)),
            *(chance(column[row]) for column in more.values()),
        ]
        for row, (name, fate) in enumerate(named)
    ]
    columns = ["Fighter", "Side", "Falls", "95% interval", *more]
    note = "One who falls is out of the fight at its end." * bool(more)
    if (
        battle._fought
        and battle._fought.assembly.merges_fighters
        and any(x.count > 1 for x in battle._field.units)
    ):
        note = f"{note} Like fighters are solved as one, so each is given their average.".strip()
    return Table("Who falls", columns, rows, note, Chart("bars", "Falls", [2]))


def _damage(named: Sequence[tuple[str, Fate]], battle: Sampled) -> Table:
    unit, heals = battle._field.game.system.health_name, any(fate.healed for _, fate in named)
    rows: list[list[Cell]] = [
        [name, *(numbers.number(each, 1) for each in (x.dealt, x.taken, *[x.healed] * heals, x.health_left))]
        for name, x in named
    ]
    columns = ["Fighter", "Deals", "Takes", *["Heals"] * heals, "Left after a win"]
    note = f"Means, in {unit}. Damage past what a target had left is not counted."
    note += ' "Heals" includes what a fighter regains by itself in a fight, but not in a rest.' * heals
    return Table("Who deals and takes the damage", columns, rows, note, Chart("bars", f"Mean {unit}", [1, 2]))


def _uses(named: Sequence[tuple[str, Fate]], battle: Sampled) -> list[Table]:
    rows: list[list[Cell]] = [
        [name, ability, numbers.number(left), fresh[ability]]
        for (name, fate), fresh in zip(named, battle._field.limited, strict=False)
        for ability, left in fate.uses_left.items()
    ]
    return (
        [Table("Uses left after a win", ["Fighter", "Ability", "Mean left", "Out of"], rows)] if rows else []
    )
