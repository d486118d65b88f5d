"""The odds of dice, alone or side by side."""

from tiltyard.dice import Dice
from tiltyard.dice.cut_off import chance_of, is_proved
from tiltyard.dice.questions import Odds
from tiltyard.reports import numbers
from tiltyard.reports.model import Cell, Chart, Figure, Report, Table
from tiltyard.reports.tables import NEARLY_ONE

MOST_ROWS = 60
MOST_WHOLE = 20_000  # outcomes that a file or chart lists singly

VIEWS = {"exactly": "Exactly", "at-least": "At least", "at-most": "At most"}


def report(odds: Odds) -> Report:
    missing = max(each.missing for each in odds.distributions)
    basis = f"Exploding dice are cut off, leaving out a chance of {numbers.percent(missing)}."
    title = "Odds of " + ", ".join(each.text for each in odds.dice)
    return Report(title, _headline(odds), [_summary(odds), _chances(odds)], basis if missing else "Exact.")


def _headline(odds: Odds) -> str:
    means = [(dice.text, each.mean) for dice, each in zip(odds.dice, odds.distributions, strict=True)]
    first = odds.distributions[0]
    if len(means) > 1 and all(set(each.weights) <= {0, 1} for each in odds.distributions):
        return "; ".join(f"{text} passes {numbers.percent(mean)} of the time" for text, mean in means) + "."
    if len(means) > 1:
        return (
            "On average, "
            + "; ".join(f"{text} gives {numbers.amount(float(mean))}" for text, mean in means)
            + "."
        )
    text, mean = means[0]
    if len(first.weights) == 1:
        return f"{text} is {'nearly ' * bool(first.missing)}always {next(iter(first.weights))}."
    if set(first.weights) == {0, 1}:
        return f"The chance that {text} gives 1 (passes) is {numbers.percent(mean, 2)}."
    usual = f"{first.percentile(10):,} to {first.percentile(90):,}"
    return f"{text} averages {numbers.amount(float(mean))}, and at least 8 rolls in 10 are from {usual}."


def _summary(odds: Odds) -> Table:
    rows: list[list[Cell]] = [
        [
            dice.text,
            dice.words,
            Figure(float(each.mean), str(each.mean))
            if odds._exact and not each.missing
            else numbers.number(float(each.mean)),
            numbers.number(each.deviation),
            each.percentile(50),
        ]
        for dice, each in zip(odds.dice, odds.distributions, strict=True)
    ]
    return Table("", ["Dice", "Read as", "Mean", "Deviation", "Median"], rows)


def _chances(odds: Odds) -> Table:
    shown, is_alone = odds._show or "exactly", len(odds.dice) == 1
    columns = [(view, odds.dice[0]) for view in VIEWS] if is_alone else [(shown, each) for each in odds.dice]
    headings = [*VIEWS.values()] if is_alone else [each.text for each in odds.dice]

    def cells(low: int, high: int) -> list[Cell]:
        return [_figure(dice, view, low, high, odds._exact) for view, dice in columns]

    chances = [each.chances() for each in odds.distributions]
    rows: list[list[Cell]] = [
        [numbers.span_label(*span), *cells(*span)] for span in numbers.spans(chances, MOST_WHOLE)
    ]
    brief: list[list[Cell]] = [
        [numbers.span_label(*span), *cells(*span)] for span in numbers.spans(chances, MOST_ROWS)
    ]
    # A running total goes on between outcomes, where a missing bar would read as 0.
    chart = Chart(
        "bars" if shown == "exactly" else "lines",
        VIEWS[shown],
        [1 + list(VIEWS).index(shown)] if is_alone else None,
    )
    title = "" if is_alone else f"The chance of {VIEWS[shown].lower()} each outcome"
    return Table(
        title, ["Outcome", *headings], rows, chart=chart, brief=brief if len(brief) < len(rows) else None
    )


def _figure(dice: Dice, view: str, low: int, high: int, exact: bool) -> Figure:
    """Of exploding dice, a long fraction or a tiny chance would show more digits than are known."""
    chance, missing = chance_of(dice, view, low, high), dice.distribution().missing
    if 0 < chance < 1000 * missing:
        return Figure(float(chance), "under 1 in 10^12", is_chance=True)
    if exact and 1000 * missing * min(chance, 1 - chance) * chance.denominator**2 < 1:
        is_exact = is_proved(dice, chance, low - 1 if view == "at-least" else high)
        return Figure(float(chance), f"{'about ' * (not is_exact)}{chance}", is_chance=True)
    return numbers.chance(chance if not missing or chance in (0, 1) else min(float(chance), NEARLY_ONE), 2)
