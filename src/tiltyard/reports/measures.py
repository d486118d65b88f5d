"""Wording that the reports on many fights share."""

import math
from collections.abc import Collection, Sequence
from typing import Any

from tiltyard import names
from tiltyard.balance.diff import Edit
from tiltyard.balance.judging.findings import gap
from tiltyard.balance.matchups.answer import Answer
from tiltyard.balance.matchups.measures import Measure, measure_named
from tiltyard.balance.vary.variant import Variant
from tiltyard.games import phrases
from tiltyard.games.phrases import toml
from tiltyard.messages import Say
from tiltyard.reports import numbers, tables
from tiltyard.reports.model import Cell, Figure, Table, text_of
from tiltyard.systems.registry import is_stock

SCORE = "A score is the share of fights won, plus half of those drawn."
BYSTANDER = "The target does not act"
MEAN_COUNT = 'A count is the mean given that it falls, or "never" if that is less likely than not.'


def skill_gap(measure: Measure, best: float | None, plain: float | None) -> float:
    """How far apart two values are, on a scale like that of a chance. None stands for never."""
    low, high = sorted(math.inf if each is None else each for each in (best, plain))
    if measure.study == "first_blow":  # in points of score
        return (high - low) / 100
    return 0 if low == high else gap(low, high, measure.is_chance)


def by_skill(measure: Measure, best: float | None, plain: float | None) -> str:
    return f"{figure(measure, best).text} with good play, {figure(measure, plain).text} if nobody plans"


def figure(measure: Measure, value: float | None, is_sampled: bool = False) -> Figure:
    if value is None or math.isinf(value):
        return Figure(None, "never")
    if measure.is_chance and (is_sampled or measure.in_battles):
        return Figure(value, numbers.sampled(value), is_chance=True)
    return numbers.chance(value) if measure.is_chance else numbers.number(value)


def label(value: Any) -> Cell:
    """A value of something varied, or of a cell, as a game file spells it."""
    return value if value is None or type(value) in (int, float, str) else toml(value).replace('"', "")


def placed(varied: str, value: Any) -> str:
    """A row's name as it is, or a number after what it measures, as in "range 25"."""
    return value if isinstance(value, str) else f"{varied} {text_of(label(value))}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _who_leads(answer: Answer) -> str:
    tosses = {"toss": "the first blow is tossed for", "each": "the first blow is tossed for in each round"}
    first = tosses.get(answer._first) or tables.first_blow(answer._first, "A", "B")
    system = answer._game.system
    if system.is_exchange:
        return "both sides strike at once"
    # Among stock systems, initiative is a tie unless a game gives its weapons a speed.
    return f"initiative decides, and on a tie {first}" if system.ordering and not is_stock(system) else first


def basis(answer: Answer, has_duels: bool = True) -> str:
    if answer._has_battles and not answer._has_duels:
        fights = f" In each, {_who_leads(answer)}; tactics: {answer._tactics}."
    else:
        fights = f" In a duel {_who_leads(answer)}; tactics: {answer._tactics}." * has_duels
    if answer.method == "exact":
        return f"{tables.cut_off(answer.missing_per_roll)}.{fights}"
    within = names.listed(
        f"{name} is good to within {margin(measure_named(name), wide)}"
        for name, wide in answer._margins.items()
    )
    found = answer._basis
    learned = ", with good play learned by self-play" * found.is_learned
    runs = numbers.counted(found.runs, "fight")
    fewer = " (far fewer for how it feels)" * any(measure_named(x).study == "feel" for x in answer._margins)
    how = f"Simulated where not solved: {runs} for each figure{fewer}, seed {found.seed}{learned}"
    return f"{how}{f'; {within} (95%)' * bool(within)}.{fights}"


def how_sure(answer: Answer) -> list[str]:
    """For a headline: "simulated, ±0.4". An exact answer needs no word."""
    if answer.method == "exact":
        return []
    chances = [wide for name, wide in answer._margins.items() if measure_named(name).is_chance]
    wide = numbers.margin(max(chances)) if chances else f"{answer.margin:.2g}"
    return [
        "simulated" + f", \u00b1{wide}" * bool(answer.margin),
        *["learned play"] * answer._basis.is_learned,
    ]


def margin(measure: Measure, half: float) -> str:
    return f"{100 * half:.2g} points" if measure.is_chance else f"{half:.2g}"


def setting(answer: Answer, variant: Variant, measure: Measure, say: Say) -> str:
    given = ", ".join(f"{name}={phrases.spell_value(value)}" for name, value in variant.given.items())
    a, b = (say(side.label) for side in variant.sides.values())
    who = f"A is {a} and B is {b}, but for what is varied"
    target = "The target's own blows cost no health" if answer._game.system.is_exchange else BYSTANDER
    counts = f" {target}. {MEAN_COUNT}" * (measure.kind == "blows")
    counts += f" {SCORE}" * (measure.name == "score")
    return f"{basis(answer, measure.kind == 'duel')} {who}{f'; given {given}' if given else ''}.{counts}"


def qualified(
    headline: str,
    answer: Answer,
    variant: Variant,
    measure: Measure,
    say: Say,
    varied: Collection[tuple[str, ...]],
) -> str:
    """A headline, with the fighters that are not among the `varied` paths and any unusual settings."""
    fixed = {name: side for name, side in variant.sides.items() if not {(name,), ("both",)} & set(varied)}
    who = [f"{name.upper()} is {say(side.label)}" for name, side in fixed.items()]
    if len(who) == 2 and who[0][1:] == who[1][1:]:
        who = [who[0].replace("A is", "both sides are", 1)]
    given = [f"given {name}={phrases.spell_value(value)}" for name, value in variant.given.items()]
    terms = [tables.first_blow(answer._first, "A", "B")] * (answer._first != "toss")
    terms += [f"tactics: {answer._tactics}"] * (answer._tactics != "best")
    tactics = terms * (measure.kind == "duel")
    options = [path[1] for path in varied if len(path) == 2 and path[0] == "options"]
    is_at_range = "range" in options or getattr(variant.game.options, "range", None)
    stands = getattr(variant.game.options, "closing", None) is False and "closing" not in options
    still = ["nobody moves, since the option closing is off"] * bool(
        is_at_range and stands and measure.kind == "duel"
    )
    return tables.qualified(
        headline, variant.game, *who, *still, *given, *tactics, *how_sure(answer), varied=options
    )


def edits(title: str, listed: Sequence[Edit]) -> list[Table]:
    def line(edit: Edit) -> list[Cell]:
        table, *rest = edit.path
        if table != "options" and len(rest) == 1:
            return [
                table,
                rest[0],
                "the whole row",
                *("absent" if v is None else "present" for v in sides(edit)),
            ]
        return [table, *["", *rest][-2:], *map(label, sides(edit))]

    def sides(edit: Edit) -> tuple[Any, Any]:
        return edit.before, edit.after

    return (
        [Table(title, ["Table", "Row", "Field", "Before", "After"], list(map(line, listed)))]
        if listed
        else []
    )
