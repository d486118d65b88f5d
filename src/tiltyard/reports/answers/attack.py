"""One attack, stage by stage."""

from collections.abc import Mapping
from typing import Any

from tiltyard import names
from tiltyard.fights.attack import Attack, Blows
from tiltyard.fights.idle import changes_instead
from tiltyard.messages import Say, remedy
from tiltyard.reports import numbers, tables, warnings
from tiltyard.reports.model import Cell, Chart, Figure, Remarks, Report, Table, text_of
from tiltyard.rules.chances import spell
from tiltyard.rules.system import OUT

SHORT_FRACTION = 100_000
CLOSE = 1e-9


def report(attack: Attack, say: Say) -> Report:
    health = attack._matchup.game.system.health_name
    lost = tables.distribution(f"{health.capitalize()} lost", "Lost", attack.lost, "At least")
    blocks: list[Table | Remarks] = [_stages(attack), *_amounts(attack), lost, _blows(attack, say)]
    if set(attack.attacker_lost) != {0}:
        title = f"{health.capitalize()} that the attacker loses"
        blocks.insert(-1, tables.distribution(title, "Lost", attack.attacker_lost, "At least"))
    given = names.listed(f"{label} = {spell(value)}" for label, value in attack._given.items())
    basis = tables.basis(attack._basis, attack.missing_per_roll, "attack") + (
        "; it is" if attack._basis.runs else ":"
    )
    tactics = " against ".join(dict.fromkeys(map(str, attack._matchup.orders)))
    basis += f" {attack.a}'s whole first turn, under {tactics} tactics"
    if passed := attack._passed_over:
        blocks.append(
            Remarks(
                "", [f"It passes over these options: {names.listed(passed)}. {say(remedy('attack_tactics'))}"]
            )
        )
    return Report(
        f"{attack.a} attacks {attack.b}",
        tables.qualified(
            _headline(attack, health),
            attack._matchup.game,
            *tables.how_sure(attack._basis),
            *[f"given {given}"] * bool(given),
        ),
        [*warnings.about_idle([attack._matchup] * (not attack.landed and not given)), *blocks],
        f"{basis}{f', given {given}' if given else ''}.",
    )


def _headline(attack: Attack, health: str) -> str:
    if not attack.landed and not attack._given and (changes := changes_instead(attack._matchup)):
        ends = f", which ends with {changes[0]}" * (len(changes) == 1)
        return f"{attack.a} makes no attack on {attack.b} in its first turn{ends}."
    if not attack.out and not attack.mean_lost:
        lands = f"lands with chance {numbers.percent(attack.landed)}, but " if attack.landed else ""
        return f"One attack by {attack.a} {lands}cannot take any {health} from {attack.b}."
    takes = f"takes {names.counted(numbers.amount(attack.mean_lost), health)} on average"
    if not attack.out:
        return f"One attack by {attack.a} {takes}, and is never enough to fell {attack.b}."
    puts_out = f"fells {attack.b}" if set(attack.endings) <= {OUT, "felled"} else f"puts {attack.b} out"
    exact = attack.out_fraction
    fraction = f" ({exact})" if exact and 1 < exact.denominator < SHORT_FRACTION else ""
    fells = f"{puts_out} with chance {numbers.percent(attack.out)}{fraction}"
    return f"One attack by {attack.a} {fells}, and {takes}."


def _is_amount(values: Mapping[Any, float]) -> bool:
    return all(type(value) in (int, float) for value in values)


def _stages(attack: Attack) -> Table:
    rows: list[list[Cell]] = []
    for label, values in attack.stages.items():
        if all(isinstance(value, bool) for value in values):
            rows.append([names.words(label), _often(values.get(True, 0.0), values)])
        elif not _is_amount(values):
            named = [(value, chance) for value, chance in values.items() if value is not None]
            rows += [
                [f"{names.words(label)}: {spell(value)}", _often(chance, values)] for value, chance in named
            ]
    rows += [
        [f"target {names.words(name)}", numbers.chance(chance)]
        for name, chance in attack.effects.items()
        if chance
    ]
    rows.append(["target out", numbers.chance(attack.out)])
    if set(attack.endings) != {OUT}:
        rows += [[f"target out: {names.words(way)}", numbers.chance(p)] for way, p in attack.endings.items()]
    if attack.attacker_out:
        rows.append(["attacker out", numbers.chance(attack.attacker_out)])
    note = "Each is a share of all attacks, not of those that got so far."
    return Table("Stage by stage", ["Stage", "Chance"], rows, note, Chart("bars", "Chance"))


def _often(times: float, values: Mapping[Any, float]) -> Figure:
    """A chance; or a mean count, for a stage that one attack comes to several times."""
    if sum(values.values()) > 1 + CLOSE:
        return Figure(times, f"{numbers.amount(times)} times")
    return numbers.chance(min(times, 1))


def _amounts(attack: Attack) -> list[Table]:
    amounts = {names.words(label): values for label, values in attack.stages.items() if _is_amount(values)}
    totals = {name: sum(value * p for value, p in values.items()) for name, values in amounts.items()}
    times = {name: sum(values.values()) for name, values in amounts.items()}
    rows: list[list[Cell]] = [
        [
            name,
            numbers.number(totals[name]),
            numbers.chance(1.0) if abs(times[name] - 1) < CLOSE else _often(times[name], values),
            numbers.number(totals[name] / times[name]),
            " to ".join(dict.fromkeys(text_of(end(values)) for end in (min, max))),
        ]
        for name, values in amounts.items()
    ]
    columns = ["Figure", "Mean, all attacks", "Reached", "Mean if reached", "Range if reached"]
    note = "Over all attacks, a figure counts as 0 where it is not reached, and adds up where it recurs."
    return [Table("Figures along the way", columns, rows, note)] if rows else []


def _blows(attack: Attack, say: Say) -> Table | Remarks:
    title, blows = "Blows to fell", attack._blows_or_why_not()
    if not isinstance(blows, Blows):
        return Remarks(title, [f"Not worked out: {say(blows)}"], "warning")
    if blows.attempted.mean is None:
        return Remarks(title, [f"No number of attacks can fell {attack.b}."], "warning")
    rows: list[list[Cell]] = [
        [name, *(numbers.number(each) for each in (tally.mean, tally.median, tally.percentile(90)))]
        for name, tally in (("attempted", blows.attempted), ("landed", blows.landed))
    ]
    never = (
        f" It never falls with chance {numbers.percent(blows.never)}, which is left out."
        if blows.never
        else ""
    )
    is_exchange = attack._matchup.game.system.is_exchange
    target = "The target's own blows cost no health." if is_exchange else "On a target that does not act."
    target += " Tactics are plain here." * any(each.best for each in attack._matchup.orders)
    return Table(
        title,
        ["Attacks", "Mean", "Median", "90th percentile"],
        rows,
        target + never + " These are simulated." * bool(blows._basis.runs),
    )
