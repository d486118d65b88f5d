"""The balance report: each class's verdicts with their reasons, its scores, and warnings about the rules."""

from collections.abc import Iterator

from tiltyard import names
from tiltyard.balance.judging.equilibrium import SAME
from tiltyard.balance.verdicts import Comparison, Verdict, Verdicts
from tiltyard.games.game import Game, model_of, rows_of
from tiltyard.messages import Say
from tiltyard.reports import measures, numbers
from tiltyard.reports.model import Cell, Chart, Figure, Remarks, Report, Table, Tone
from tiltyard.rules import schema

TONES: dict[str, Tone] = {"obvious_choice": "bad", "trap": "warning", "situational": "good", "fair": "good"}
MOST_NAMED = 3
TERMS = (
    "Both sides are {reference} and differ only in the row; they share the rest of their gear, and scores "
    "are averaged over it. The mix is how often to take each row if both sides pick in secret. A trap "
    "scores under {threshold} against the mix; without an obvious choice, a side scores under {threshold}."
)


def report(found: Verdicts, say: Say) -> Report:
    blocks: list[Table | Remarks] = []
    for each in found.classes:
        blocks += _tables(found._game, each)
    lines = [say(each.text) for each in found.warnings]
    blocks.append(Remarks("Warnings about the rules", lines or ["None."], "warning" if lines else None))
    terms = TERMS.format(reference=found.reference, threshold=f"{found.threshold * 100:g}%") * bool(
        found.classes
    )
    basis = f"{measures.basis(found)} {terms}".strip()
    return Report(f"The balance of {found._game.source}", _headline(found), blocks, basis)


def reason(game: Game, within: Comparison, row: Verdict) -> str:
    return " ".join(_reasons(game, within, row))


def _headline(found: Verdicts) -> str:
    if not found.classes:
        warnings = numbers.counted(len(found.warnings), "warning") if found.warnings else "no warnings"
        return f"There are no weapons or armor to compare. The rules draw {warnings}."
    obvious = [
        f"{names.listed(rows, 'or')} among {each.title}"
        for each in found.classes
        if (rows := [row.row for row in each.rows if row.verdict == "obvious_choice"])
    ]
    if obvious:
        return f"The obvious choice is {names.listed(obvious)}."
    rows_ = [row for each in found.classes for row in each.rows]
    flawed = sum(bool(row.verdict == "trap" or row.duplicates or row.dominated_by) for row in rows_)
    if flawed > 1:
        count = f"{flawed} of {len(rows_)} rows"
        return f"No row is the obvious choice in its class, but {count} are traps, dominated or duplicates."
    rest = f"but 1 of {len(rows_)} rows is" if flawed else "and no row is"
    return f"No row is the obvious choice in its class, {rest} a trap, dominated or a duplicate."


def _tables(game: Game, within: Comparison) -> list[Table]:
    title = measures.sentence(within.title)
    rows: list[list[Cell]] = [
        [
            row.row,
            _verdict(row),
            numbers.chance(row.share),
            numbers.chance(row.score),
            None if row.banned is None else numbers.chance(row.banned),
            reason(game, within, row),
        ]
        for row in within.rows
    ]
    tables = [Table(title, ["Row", "Verdict", "In the mix", "Against the mix", "If banned", "Why"], rows)]
    if len(within.rows) > 1:
        listed = [row.row for row in within.rows]
        scores: list[list[Cell]] = [
            [name, *map(numbers.chance, each)] for name, each in zip(listed, within.scores, strict=True)
        ]
        chart = Chart("heat", "Score", across="Foe", middle=0.5)
        tables.append(Table(f"{title}: each row's score against each", ["Row", *listed], scores, chart=chart))
    return tables


def _verdict(row: Verdict) -> Figure:
    """A flaw takes the place of a good verdict, and follows a bad one."""
    flaws = ["duplicate"] * bool(row.duplicates) + ["dominated"] * bool(row.dominated_by)
    is_hidden = bool(flaws) and TONES[row.verdict] == "good"
    text = ", ".join(flaws if is_hidden else [names.words(row.verdict), *flaws])
    return Figure(text, text, tone="warning" if is_hidden else TONES[row.verdict])


def _reasons(game: Game, within: Comparison, row: Verdict) -> Iterator[str]:
    if row.duplicates:
        yield f"A duplicate of {names.listed(row.duplicates)}{_differences(game, within.table, row)}."
    if row.dominated_by:
        yield f"Dominated by {_some(row.dominated_by)}: never better, in a fight or out of it."
    is_sound = not (row.duplicates or row.dominated_by)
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


def _counters(within: Comparison, row: Verdict) -> Iterator[str]:
    """In a circle such as rock, paper and scissors, each row is needed to answer another."""
    scores = within.scores[within.rows.index(row)]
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
