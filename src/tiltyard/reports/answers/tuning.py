"""A tuning: the edits, the goals before and after, and what stood in the way of any that still fail."""

from collections.abc import Sequence

from tiltyard import names
from tiltyard.balance.tune import Conflict, Proposal, Tuning
from tiltyard.games.game import Game, tables_of
from tiltyard.messages import Say, remedy
from tiltyard.reports import measures, numbers
from tiltyard.reports.answers import check
from tiltyard.reports.model import Cell, Remarks, Report, Table

MOST_LISTED = 8


def report(tuning: Tuning, say: Say) -> Report:
    chosen, several = tuning._chosen, len(tuning.tables) > 1
    blocks: list[Table | Remarks] = [*_side_by_side(tuning.tables)] if several else []
    blocks += _edits(chosen, f"Edits ({_name(chosen)})" if several else "Edits")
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
    for other in tuning.tables:
        if other is not chosen and other.check and "nearest" in other.merits:
            lines = [check.explained(goal, each) for goal in other.check.goals for each in goal.failures]
            blocks.append(Remarks("Where the nearest table falls short", lines))
    for other in tuning.tables:
        if other.gives_up:
            more = len(other.gives_up) - MOST_LISTED
            lines = [*other.gives_up[:MOST_LISTED], *[f"It departs in {more} more such ways."] * (more > 0)]
            lines += [say(remedy("out_of_character"))] * (other is not chosen)
            blocks.append(Remarks('What the table "out of character" gives up', lines, "warning"))
    if tuning.conflicts:
        conflicts = {frozenset([each.goal, *(each.with_goals or ())]): each for each in tuning.conflicts}
        advice = (
            f"Widen {say(remedy('ranges'))}, unlock a cell, ease a goal, or try "
            "a larger budget or another seed."
        )
        blocks.append(
            Remarks(
                "What stands in the way",
                [*(_explained(tuning, each) for each in conflicts.values()), advice],
                "warning",
            )
        )
    tried = (
        f"{tuning.evaluations:,} of a budget of {tuning.budget:,} tables were tried, from seed {tuning.seed}"
    )
    whom = check.for_whom(tuning.after, say) if tuning.after else ""
    basis = f"{measures.basis(tuning)}{whom} {tried}; a search may miss a smaller set of edits."
    headline = _headline(tuning, say)
    for other in (each for each in tuning.tables if each.gives_up and each.check):
        met = "every goal" if other.check and other.check.passed else "more"
        headline += (
            " It departs from the table's character."
            if other is chosen
            else f" A table out of character meets {met}."
        )
    return Report(f"Tuning {tuning._game.source}", headline, blocks, basis)


def _name(table: Proposal) -> str:
    return names.listed(table.merits)


def _edits(table: Proposal, title: str) -> list[Table]:
    return [
        Table(
            title,
            [*each.columns, "Why"],
            [[*row, e.reason] for row, e in zip(each.rows, table.edits, strict=True)],
        )
        for each in measures.edits(title, table.edits)
    ]


def _side_by_side(tables: Sequence[Proposal]) -> list[Table]:
    """How the tables compare, and every cell that any of them changes."""
    titles = [measures.sentence(_name(each)) for each in tables]
    figures: list[list[Cell]] = [
        [
            "Goals met",
            *(sum(goal.passed for goal in each.check.goals) if each.check else None for each in tables),
        ],
        ["Edits", *(len(each.edits) for each in tables)],
        ["Modifiers in all", *(each.modifiers for each in tables)],
    ]
    if all(each.lopsided for each in tables):
        figures.append(
            [
                "A class's most lopsided score, on average",
                *(numbers.chance(each.lopsided or 0) for each in tables),
            ]
        )
    before = {edit.path: edit.before for each in tables for edit in each.edits}
    after = [{edit.path: edit.after for edit in each.edits} for each in tables]
    cells: list[list[Cell]] = [
        [
            path[-2],
            path[-1],
            measures.label(before[path]),
            *(measures.label(each.get(path)) for each in after),
        ]
        for path in sorted(before, key=lambda path: _place(tables[0].game, path))
    ]
    return [
        Table("The tables on offer", ["", *titles], figures),
        Table("Side by side", ["Row", "Field", "Before", *titles], cells, "A blank cell stays as it was."),
    ]


def _place(game: Game, path: Sequence[str]) -> tuple[int, int]:
    """A row's place in the game file."""
    return (
        (list(tables_of(game)).index(path[0]), list(game.data[path[0]]).index(path[1]))
        if path[0] in tables_of(game)
        else (-1, 0)
    )


def _headline(tuning: Tuning, say: Say) -> str:
    edits = numbers.counted(len(tuning.edits), "edit")
    if tuning.passed and tuning.after and (close := sum(bool(x.close_calls) for x in tuning.after.goals)):
        made = edits if tuning.edits else "no edits"
        return f"With {made}, no goal fails, but it is too close to call on {close}."
    if tuning.passed and len(tuning.tables) > 1 and not tuning._chosen.gives_up:
        others = "Another table meets" if len(tuning.tables) == 2 else "Two other tables meet"
        return f"With {edits}, every goal is met. {others} them too."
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
        return f'No table tried in character meets "{conflict.goal}"{alone}.'
    others = names.listed(map(names.quoted, conflict.with_goals))
    return f'"{conflict.goal}" can be met, but conflicts with {others}: no table tried meets them together.'
