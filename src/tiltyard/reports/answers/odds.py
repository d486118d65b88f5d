"""The odds of dice, alone or side by side."""

from collections.abc import Callable
from fractions import Fraction

from tiltyard.dice import Distribution
from tiltyard.dice.questions import Odds
from tiltyard.reports import numbers
from tiltyard.reports.model import Cell, Chart, Figure, Report, Table

MOST_ROWS = 60
MOST_WHOLE = 20_000  # outcomes that a file or chart lists singly

VIEWS: dict[str, tuple[str, Callable[[Distribution, int, int], Fraction]]] = {
    "exactly": (
        "Exactly",
        lambda odds, low, high: (
            odds.exactly(low) if low == high else odds.at_most(high) - odds.at_most(low - 1)
        ),
    ),
    "at-least": ("At least", lambda odds, low, _: odds.at_least(low)),
    "at-most": ("At most", lambda odds, _, high: odds.at_most(high)),
}


def report(odds: Odds) -> Report:
    missing = max(each.missing for each in odds.distributions)
    basis = (
        f"Exploding dice are cut off, leaving out a chance of {float(missing):.1e}." if missing else "Exact."
    )
    title = "Odds of " + ", ".join(each.text for each in odds.dice)
    return Report(title, _headline(odds), [_summary(odds), _chances(odds)], basis)


def _headline(odds: Odds) -> str:
    means = [(dice.text, each.mean) for dice, each in zip(odds.dice, odds.distributions, strict=True)]
    first = odds.distributions[0]
    if len(means) > 1:
        return (
            "On average, "
            + "; ".join(f"{text} gives {numbers.amount(float(mean))}" for text, mean in means)
            + "."
        )
    text, mean = means[0]
    if len(first.weights) == 1:
        return f"{text} is always {mean}."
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
    columns = (
        [(view, odds.distributions[0]) for view in VIEWS]
        if is_alone
        else [(shown, each) for each in odds.distributions]
    )
    headings = [VIEWS[view][0] for view in VIEWS] if is_alone else [each.text for each in odds.dice]

    def cell(view: str, each: Distribution, low: int, high: int) -> Cell:
        chance = VIEWS[view][1](each, low, high)
        if view == "at-least" and each.missing and not each.at_most(low - 1):
            chance = Fraction(1)
        return _figure(chance, odds._exact)

    def cells(low: int, high: int) -> list[Cell]:
        return [cell(*column, low, high) for column in columns]

    chances = [each.chances() for each in odds.distributions]
    rows: list[list[Cell]] = [
        [numbers.span_label(*span), *cells(*span)] for span in numbers.spans(chances, MOST_WHOLE)
    ]
    brief: list[list[Cell]] = [
        [numbers.span_label(*span), *cells(*span)] for span in numbers.spans(chances, MOST_ROWS)
    ]
    chart = Chart("bars", VIEWS[shown][0], [1 + list(VIEWS).index(shown)] if is_alone else None)
    title = "" if is_alone else f"The chance of {VIEWS[shown][0].lower()} each outcome"
    return Table(
        title, ["Outcome", *headings], rows, chart=chart, brief=brief if len(brief) < len(rows) else None
    )


def _figure(chance: Fraction, exact: bool) -> Figure:
    return Figure(float(chance), str(chance), is_chance=True) if exact else numbers.chance(chance, 2)
