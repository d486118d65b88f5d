"""Best play: advice for each side, and what each option is worth."""

from tiltyard import names
from tiltyard.fights.advice.counsel import BestPlay, Counsel
from tiltyard.fights.running.chain import SIDES
from tiltyard.reports import numbers, tables, warnings
from tiltyard.reports.model import Cell, Chart, Figure, Remarks, Report, Table

CLOSE = 1e-9


def report(play: BestPlay) -> Report:
    matchup, a, b, (ours, theirs) = play._matchup, play.a, play.b, play.sides.values()
    is_mirror = a.removesuffix(" (A)") == b.removesuffix(" (B)") and matchup.first not in SIDES
    sides = [ours] if is_mirror else [ours, theirs]
    blocks = [block for counsel in sides for block in _counsel(counsel, play.margin)]
    best, plain = numbers.percent(play.score), numbers.percent(play.both_plain_score)
    alone = f", and {numbers.percent(ours.plain_score)} if it alone does" * bool(ours.options)
    headline = (
        f"{a} scores {best} against {b} when both play best. It scores {plain} if both play plain{alone}."
    )
    if not ours.options and not theirs.options:
        headline = f"Neither side has a choice to make; {a} scores {numbers.percent(play.score)} against {b}."
        blocks = []
    headline = tables.qualified(
        headline, matchup.game, *tables.how_sure(play._basis), *tables.unusual_in([matchup], ["best"], a, b)
    )
    exact = tables.basis(play._basis, play.missing_per_roll)
    basis = f"{exact}. {tables.settings(matchup)} A score is wins and half the draws."
    idle = warnings.about_either(
        [matchup] * (play.a == matchup.names[0] and not play.margin), (play.score == 0, play.score == 1)
    )
    return Report(f"Tactics for {a} against {b}", headline, [*idle, *blocks], basis)


def _counsel(counsel: Counsel, margin: float) -> list[Table | Remarks]:
    title = f"Advice for {counsel.fighter}"
    if not counsel.options:
        return [Remarks(title, ["It has no choice to make."])]
    gap = counsel.best_score - counsel.advice_score
    note = (
        "The advice is as good as best play."
        if gap < max(CLOSE, margin)
        else f"The advice scores {numbers.points(gap).lstrip('+')} points less than best play."
    )
    scores = {
        "plain": counsel.plain_score,
        "this advice": counsel.advice_score,
        "best play": counsel.best_score,
    }
    rows: list[list[Cell]] = [[name, numbers.chance(score, 2)] for name, score in scores.items()]
    compared = Table(
        f"{counsel.fighter} against a foe who plays best",
        ["Tactics", "Score"],
        rows,
        note,
        Chart("bars", "Score"),
    )
    orders = [f"As tactics: {counsel.orders}"] * (counsel.orders not in (None, "plain"))
    return [Remarks(title, [*counsel.advice, *orders]), compared, _options(counsel)]


def _options(counsel: Counsel) -> Table:
    rows: list[list[Cell]] = [
        [
            f"{names.words(each.choice)}: {names.words(each.option)}",
            Figure(each.score_lost, numbers.points(each.score_lost).lstrip("+"), is_chance=True),
            "" if each.score_lost else "can do without it" if each.ever_best else "never worth taking",
        ]
        for each in sorted(counsel.options, key=lambda each: -each.score_lost)
    ]
    note = "The percentage points of score that it loses if it alone may not take that option."
    chart = Chart("bars", "Score lost", [1])
    return Table(
        f"What each option is worth to {counsel.fighter}", ["Option", "Points", "Verdict"], rows, note, chart
    )
