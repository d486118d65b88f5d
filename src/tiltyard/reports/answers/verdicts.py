"""The balance report: each class's verdicts with their reasons, its scores, and warnings about the rules."""

import math
from collections.abc import Iterator
from itertools import compress

from tiltyard import names
from tiltyard.balance.judging import rates
from tiltyard.balance.judging.break_even import BreakEven
from tiltyard.balance.matchups.loadouts import own_name
from tiltyard.balance.matchups.racing import SAME
from tiltyard.balance.price import Prices
from tiltyard.balance.verdicts import Comparison, Verdict, Verdicts
from tiltyard.games import labels
from tiltyard.games.game import Game, model_of, rows_of
from tiltyard.messages import Say, remedy
from tiltyard.reports import measures, numbers
from tiltyard.reports.answers import prices
from tiltyard.reports.model import Cell, Chart, Figure, Remarks, Report, Table, Tone
from tiltyard.reports.tables import qualified
from tiltyard.rules import schema

TONES: dict[str, Tone] = {
    "obvious_choice": "bad",
    "trap": "warning",
    "situational": "good",
    "fair": "good",
    "too_close_to_call": "warning",
}
FLAWS = {
    "obvious_choice": "the obvious choice",
    "trap": "a trap",
    "duplicate": "a duplicate",
    "dominated": "dominated",
}
MOST_NAMED = 3
TERMS = (
    "These verdicts hold for {reference} against its like, under the game's present options: both sides "
    "differ only in the row, they share the rest of their gear, and scores are averaged over it. A score is "
    "the wins and half the draws. The mix is how often to take each row if both sides pick in secret. A trap "
    "scores under {threshold} against the mix; without an obvious choice, a side scores under {threshold}."
)
PARTIAL = (
    "only the duels that decide the verdicts were fought. Those verdicts and their figures stand, but "
    "more rows may be dominated or duplicates than are shown so."
)
WORTH = ' A drawback that is "worth 5%" turns an even fight into 45 to 55.'


def report(found: Verdicts, say: Say) -> Report:
    game, blocks = found._game, list[Table | Remarks]()
    reference = say(labels.fighter(*own_name(game, found.reference)))
    for each in found.classes:
        blocks += _tables(game, reference, each)
    if found.fighters:
        blocks += [
            prices.costs(found.fighters, "Fighters, for their costs"),
            *prices.counters(found.fighters),
        ]
    if partial := [each.title for each in found.classes if not each.complete]:
        blocks.append(
            Remarks(
                "What was left out",
                [f"Among the {names.listed(partial)}, {PARTIAL} {say(remedy('complete'))}"],
            )
        )
    lines = [say(each.text) for each in found.warnings]
    blocks += [Remarks("Fighters", [say(found._unpriced)])] * bool(found._unpriced)
    blocks.append(Remarks("Warnings about the rules", lines or ["None."], "warning" if lines else None))
    terms = TERMS.format(reference=reference, threshold=f"{found.threshold * 100:g}%")
    terms += WORTH * any(each.rates or any(row.fair_if for row in each.rows) for each in found.classes)
    basis = [
        measures.basis(found),
        terms * bool(found.classes),
        prices.basis(found.fighters) if found.fighters else "",
    ]
    return Report(
        f"The balance of {game.source}",
        qualified(_headline(found, reference), game, *measures.how_sure(found)),
        blocks,
        " ".join(filter(None, basis)),
    )


def _headline(found: Verdicts, reference: str) -> str:
    if not found.classes and not found.fighters:
        warnings = numbers.counted(len(found.warnings), "warning") if found.warnings else "no warnings"
        return f"There are no weapons or armor to compare. The rules draw {warnings}."
    gear = [f"For {reference}, {_gear_headline(found)}"] if found.classes else []
    rows = [row for each in found.classes for row in each.rows]
    if close := [row.row for row in rows if row.too_close]:
        gear.append(f"For {_some(close)}, a verdict is too close to call.")
    if turning := [row.row for row in rows if row.plain and row.differs_from(row.plain)]:
        gear.append(f"Skill decides the verdict on {_some(turning)}.")
    return " ".join([*gear, *([_fighters_headline(found.fighters)] if found.fighters else [])])


def _fighters_headline(found: Prices) -> str:
    wrong = [
        f"{_some(rows)} {'is' if len(rows) == 1 else 'are'} {verdict}"
        for verdict in ("underpriced", "overpriced")
        if (rows := [each.row for each in found.rows if each.verdict == verdict])
    ]
    return f"Of the fighters, {'; '.join(wrong) or 'none is underpriced or overpriced'}."


def _gear_headline(found: Verdicts) -> str:
    obvious = [
        f"{names.listed(rows, 'or')} among {each.title}"
        for each in found.classes
        if (rows := [row.row for row in each.rows if row.verdict == "obvious_choice"])
    ]
    if obvious:
        return f"the obvious choice is {names.listed(obvious)}."
    rows_ = [row for each in found.classes for row in each.rows]
    flaws = [(row.verdict == "trap", bool(row.dominated_by), bool(row.duplicates)) for row in rows_]
    is_complete, flawed = all(each.complete for each in found.classes), sum(map(any, flaws))
    if not flawed:
        rest = "a trap, dominated or a duplicate" if is_complete else "a trap"
        return f"no row is the obvious choice in its class, and no row is {rest}."
    words = ("a trap", "dominated", "a duplicate") if flawed == 1 else ("traps", "dominated", "duplicates")
    kinds = names.listed(compress(words, map(any, zip(*flaws, strict=True))), "or")
    count = (
        f"{'' if is_complete else 'at least '}{flawed} of {len(rows_)} rows {'is' if flawed == 1 else 'are'}"
    )
    return f"no row is the obvious choice in its class, but {count} {kinds}."


def _tables(game: Game, reference: str, within: Comparison) -> list[Table]:
    title = measures.sentence(within.title)
    rows: list[list[Cell]] = [
        [
            row.row,
            _verdict(row),
            numbers.chance(row.share),
            numbers.chance(row.score),
            None if row.banned is None else numbers.chance(row.banned),
            " ".join(_reasons(game, reference, within, row)),
        ]
        for row in within.rows
    ]
    tables = [
        Table(
            title,
            ["Row", "Verdict", "Best players take it", "Wins against them", "Wins without it", "Why"],
            rows,
            _counted(within),
        )
    ]
    if len(within.rows) > 1 and within.complete:
        listed = [row.row for row in within.rows]
        scores: list[list[Cell]] = [
            [name, *map(numbers.chance, each)]
            for name, each in zip(listed, within.scores_with_drawbacks, strict=True)
        ]
        chart = Chart("heat", "Score", across="Foe", middle=0.5)
        tables.append(
            Table(
                f"{title}: each row's score against each{', counting drawbacks' * bool(within.rates)}",
                ["Row", *listed],
                scores,
                chart=chart,
            )
        )
    return tables


def _verdict(row: Verdict) -> Figure:
    """A flaw takes the place of a good verdict, and follows a bad one."""
    flaws = ["duplicate"] * bool(row.duplicates) + ["dominated"] * bool(row.dominated_by)
    is_hidden = bool(flaws) and TONES[row.verdict] == "good"
    text = ", ".join(flaws if is_hidden else [names.words(row.verdict), *flaws])
    return Figure(text, text, tone="warning" if is_hidden else TONES[row.verdict])


def _reasons(game: Game, reference: str, within: Comparison, row: Verdict) -> Iterator[str]:
    if row.duplicates:
        yield f"A duplicate of {names.listed(row.duplicates)}{_differences(game, within.table, row)}."
    if row.dominated_by:
        never = f"for {reference} it is never better, against any fighter or in any cost or merit"
        yield f"Dominated by {_some(row.dominated_by)}: {never}."
    if row.better_against and not row.dominated_by:
        yield f"It has an edge against {_some(row.better_against)}."
    is_sound = not (row.duplicates or row.dominated_by or row.too_close)
    if row.banned is None and is_sound:
        yield "It has no rival in its class."
    elif row.banned is not None and row.verdict == "obvious_choice":
        yield f"A side without it scores {numbers.percent(row.banned)}."
        yield from _counters(within, row)
    elif row.verdict == "trap":
        mix = [each.row for each in within.rows if each.share]
        yield f"It scores {numbers.percent(row.score)} against {names.listed(mix)}."
    elif row.verdict == "fair" and is_sound:
        yield "It holds its own, and a side can do without it."
    if row.best_against and row.poor_against and not row.dominated_by:
        yield f"Best against {_some(row.best_against)}; poor against {_some(row.poor_against)}."
    yield from map(_break_even, row.fair_if)
    if row.too_close:
        flaws = names.listed((FLAWS[each] for each in row.too_close), "or")
        yield f"It is too close to call whether it is {flaws}."
    if row.plain and row.differs_from(row.plain):
        called = names.listed(FLAWS[each] for each in row.plain.flaws) or "sound"
        score = numbers.percent(row.plain.score)
        yield f"This turns on skill: if nobody plans it is {called}, and scores {score}."
    elif row.plain:
        yield f"If nobody plans it scores {numbers.percent(row.plain.score)}."


def _break_even(found: BreakEven) -> str:
    units = _units(found.least)
    least, most = (_worth(each, units) if each else "" for each in (found.least, found.most))
    worth = least if least == most else f"{least} to {most}" if most else f"{least} or more"
    if found.drawback is None:
        return f"It would be fair with a drawback of its own worth {worth}."
    return f"It would be fair if {_amount_of(found.drawback, units)} were worth {worth}."


def _counted(within: Comparison) -> str:
    worths = [
        f"{_amount_of(name, _units(rate))} as worth {_worth(rate, _units(rate))}"
        for name, rate in within.rates.items()
    ]
    return f"The scores count {names.listed(worths)}." * bool(worths)


def _units(rate: float) -> int:
    """Enough of a drawback to be worth 1%."""
    return int(10 ** max(0, math.ceil(math.log10(0.01 / rate) - SAME))) if rate else 1


def _amount_of(drawback: str, units: int) -> str:
    return f"{'a point' if units == 1 else f'{units:,} points'} of {names.words(drawback)}"


def _worth(rate: float, units: int) -> str:
    return f"{100 * rates.as_rate(units * rates.in_log_odds(min(rate, 0.5 - SAME))):.2g}%"


def _counters(within: Comparison, row: Verdict) -> Iterator[str]:
    """In a circle such as rock, paper and scissors, each row is needed to answer another."""
    scores = within.scores_with_drawbacks[within.rows.index(row)]
    mixed = [(each.row, score) for each, score in zip(within.rows, scores, strict=True) if each.share]
    beaten = [name for name, score in mixed if score > 0.5 + SAME]
    beating = [name for name, score in mixed if score < 0.5 - SAME]
    if beaten and beating:
        yield f"These rows counter each other: it beats {_some(beaten)}, and loses to {_some(beating)}."


def _differences(game: Game, table: str, row: Verdict) -> str:
    """Fields that set duplicates apart on paper, though not in these fights."""
    rows = [rows_of(game, table)[name] for name in (row.row, *row.duplicates)]
    fields = [
        name
        for name, field in schema.describe(model_of(game, table)).items()
        if name != "note"
        and any(getattr(each, field.attribute) != getattr(rows[0], field.attribute) for each in rows)
    ]
    return f" ({names.listed(fields)} makes no difference here)" if fields else ""


def _some(rows: list[str]) -> str:
    more = len(rows) - MOST_NAMED
    return names.listed([*rows[:MOST_NAMED], f"{more} more"] if more > 1 else rows)
