"""A tuning: the edits, the goals before and after, and what stood in the way of any that still fail."""

from tiltyard import names
from tiltyard.balance.tune import Conflict, Tuning
from tiltyard.messages import Say, remedy
from tiltyard.reports import measures, numbers
from tiltyard.reports.answers import check
from tiltyard.reports.model import Cell, Remarks, Report, Table


def report(tuning: Tuning, say: Say) -> Report:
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
        advice = (
            f"Widen {say(remedy('ranges'))}, unlock a cell, ease a goal, or try "
            "a larger budget or another seed."
        )
        blocks.append(
            Remarks(
                "What stands in the way",
                [*(_explained(tuning, each) for each in tuning.conflicts), advice],
                "warning",
            )
        )
    tried = (
        f"{tuning.evaluations:,} of a budget of {tuning.budget:,} tables were tried, from seed {tuning.seed}"
    )
    basis = f"{measures.basis(tuning)} {tried}; a search may miss a smaller set of edits."
    return Report(f"Tuning {tuning._game.source}", _headline(tuning, say), blocks, basis)


def _headline(tuning: Tuning, say: Say) -> str:
    edits = numbers.counted(len(tuning.edits), "edit")
    if tuning.passed:
        return f"With {edits}, every goal is met." if tuning.edits else "Every goal is met already: no edits."
    if tuning.after is None:
        found = (
            f"the best so far has {edits}, not yet checked exactly" if tuning.edits else "nothing is changed"
        )
        return f"Interrupted: {found}."
    count, passed = len(tuning.after.goals), sum(each.passed for each in tuning.after.goals)
    met = f"meets {passed or 'none'} of its {count} goals" if count > 1 else "fails its goal"
    if not tuning._tunable:
        return f"No cell may change, so the game still {met}. See {say(remedy('ranges_and_locked'))}."
    if tuning.interrupted:
        return f"Interrupted: with {edits if tuning.edits else 'no edits'}, the game {met}."
    if not tuning.edits:
        return f"No edit tried meets a further goal, so nothing is changed: the game still {met}."
    return f"The best found has {edits}, and {met}."


def _explained(tuning: Tuning, conflict: Conflict) -> str:
    if conflict.with_goals is None:
        alone = ", even as the only goal" * bool(tuning.after and len(tuning.after.goals) > 1)
        return f'No table tried meets "{conflict.goal}"{alone}.'
    others = names.listed(map(names.quoted, conflict.with_goals))
    return f'"{conflict.goal}" can be met, but conflicts with {others}: no table tried meets them together.'
