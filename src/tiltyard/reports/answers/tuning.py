"""A tuning: the edits, the goals before and after, and what stood in the way of any that still fail."""

from tiltyard import names
from tiltyard.balance.tune import Conflict, Tuning
from tiltyard.reports import measures, numbers
from tiltyard.reports.answers import check
from tiltyard.reports.model import Cell, Remarks, Report, Table


def report(tuning: Tuning) -> Report:
    blocks: list[Table | Remarks] = [*measures.edits("Edits", tuning.edits)]
    if tuning.before and tuning.after:
        rows: list[list[Cell]] = [
            [number, after.name, check.result(before), check.result(after), check.summary(after)]
            for number, (before, after) in enumerate(
                zip(tuning.before.goals, tuning.after.goals, strict=True), 1
            )
        ]
        blocks += [
            Table("Goals", ["", "Goal", "Before", "After", "Now"], rows),
            *check.failures(tuning.after),
        ]
    if tuning.conflicts:
        advice = "Widen balance.ranges, unlock a cell, ease a goal, or try a larger budget or another seed."
        blocks.append(
            Remarks("What stands in the way", [*map(_explained, tuning.conflicts), advice], "warning")
        )
    tried = (
        f"{tuning.evaluations:,} of a budget of {tuning.budget:,} tables were tried, from seed {tuning.seed}"
    )
    basis = f"{measures.basis(tuning)} {tried}; a search may miss a smaller set of edits."
    return Report(f"Tuning {tuning._game.source}", _headline(tuning), blocks, basis)


def _headline(tuning: Tuning) -> str:
    edits = numbers.counted(len(tuning.edits), "edit")
    if tuning.passed:
        return f"With {edits}, every goal is met." if tuning.edits else "Every goal is met already: no edits."
    if tuning.after is None:
        found = (
            f"the best so far has {edits}, not yet checked exactly" if tuning.edits else "nothing is changed"
        )
        return f"Interrupted: {found}."
    goals = tuning.after.goals
    met = f"{sum(each.passed for each in goals)} of {numbers.counted(len(goals), 'goal')}"
    if not tuning._tunable:
        return f"No cell may change, so the game still meets {met}. See balance.ranges and balance.locked."
    best = "Interrupted: the best so far" if tuning.interrupted else "The best found"
    return f"{best} meets {met}, with {edits}."


def _explained(conflict: Conflict) -> str:
    if conflict.with_goals is None:
        return f'No table tried meets "{conflict.goal}", even with the other goals set aside.'
    others = names.listed(map(names.quoted, conflict.with_goals))
    return f'"{conflict.goal}" conflicts with {others}: a table that meets the first fails the rest.'
