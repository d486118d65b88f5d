"""Why each edit was made, in a sentence.

Each edit is undone alone, to see what it does (ablation). That is judged in full, so no statement rests on
the search's estimates.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from tiltyard import names
from tiltyard.balance.judging import goals
from tiltyard.balance.judging.findings import shortfall
from tiltyard.balance.judging.score_matrix import groups, in_each_gear
from tiltyard.balance.matchups import racing
from tiltyard.balance.matchups.cache import Measurer
from tiltyard.balance.matchups.loadouts import Loadouts, gear_tables
from tiltyard.balance.matchups.measures import SCORE
from tiltyard.balance.matchups.racing import SAME
from tiltyard.balance.tuning.cells import Cell, Path
from tiltyard.balance.tuning.evaluator import Evaluation, Evaluator, skipping_invalid

MOST_NAMED = 3


@dataclass(frozen=True)
class Effect:
    cell: Cell
    way: int  # 1 if the edit makes its row better to have, -1 if worse, and 0 if neither is known
    added_modifiers: int
    needed_by: str  # a goal, other than one that compares rows, that fails without it

    @property
    def in_words(self) -> str:
        if self.cell.worse_step:
            return "eases its drawbacks" if self.way > 0 else "makes it pay for that outside the fight"
        return {1: "makes it stronger", 0: "changes how it fights", -1: "makes it weaker"}[self.way]


def reasons(evaluator: Evaluator, before: Evaluation, after: Evaluation) -> dict[Path, str]:
    """By the path of each edited column. One that has parts gets the reason of the last part edited."""
    effects = _effects(evaluator, before, after)
    return {each.cell.target[:3]: _reason(each, before, effects) for each in effects}


def _effects(evaluator: Evaluator, before: Evaluation, after: Evaluation) -> list[Effect]:
    space, full, edits = evaluator.space, evaluator.full, after.edits
    tuned, found = Loadouts(space.applied(edits, evaluator.game), full.built), []
    for at, shift in edits:
        cell, way, needed_by = space.cells[at], 0, ""
        with skipping_invalid():
            others = tuple(each for each in edits if each[0] != at)
            undone = Loadouts(space.applied(others, evaluator.game), full.built)
            needed_by = _failed_goal(evaluator, before, after, undone)
            if cell.worse_step:
                way = -1 if shift[0] * cell.worse_step > 0 else 1
            elif cell.row[0] in gear_tables(tuned.game):
                way = _direction(full, tuned, undone, *cell.row)
        found.append(Effect(cell, way, cell.added_modifiers(shift), needed_by))
    return found


def _direction(full: Measurer, tuned: Loadouts, undone: Loadouts, table: str, row: str) -> int:
    """1 if a row with an edit beats itself without it, -1 if it loses, and 0 if that is too close to call."""
    group = groups(tuned.game, table)[0]  # for its gear
    own = [(tuned.equipped({table: row}), undone.equipped({table: row}))]
    every = list(zip(in_each_gear(tuned, group, row), in_each_gear(undone, group, row), strict=True))
    scores = (racing.mean(full.measure(SCORE, pairs)) for pairs in (own, every))
    return next(
        (1 if each > 0.5 else -1 for each in scores if abs(each - 0.5) > SAME + racing.doubt_of(each)), 0
    )


def _failed_goal(evaluator: Evaluator, before: Evaluation, after: Evaluation, undone: Loadouts) -> str:
    """The first goal that is further from being met with an edit undone, of those that are quick to judge."""
    game = evaluator.game
    for number, goal in enumerate(game.goals):
        is_slow = goal.compares_rows or (goal.measure and number not in before.unmet())
        if is_slow or number not in after.findings:
            continue
        if shortfall(goals.judge(evaluator.full, undone, number)) > shortfall(after.findings[number]) + SAME:
            return goals.title(goal, game.system.health_name)
    return ""


def _reason(effect: Effect, before: Evaluation, effects: Sequence[Effect]) -> str:
    cell, name = effect.cell, effect.cell.row[-1]
    fault = _fault(before, cell.row, effect.way)
    if fault and not (effect.needed_by and effect.added_modifiers < 0):
        return f"{name} {fault}, so this {effect.in_words}."
    if effect.needed_by:
        return f'It is needed for the goal "{effect.needed_by}".'
    opposed = [
        names.words(e.cell.path[-1]) for e in effects if e.cell.row == cell.row and e.way * effect.way < 0
    ]
    does = effect.in_words.replace(" for that", "")
    if effect.added_modifiers < 0:
        return f"This takes a modifier off {name}, and {does}."
    if opposed:
        return f"This {does}, to offset the change to its {names.listed(opposed)}."
    if cell.is_gear:
        return f"This {does}, to keep {name} level with the rest of its class as tuned."
    return "It helps to balance the rows that the goals compare."


def _fault(before: Evaluation, row: Path, way: int) -> str:
    """What was wrong with a row, if an edit that goes this way tends to mend it."""
    faults = [each for listed in before.findings.values() for each in listed if each.flaw and each.part]
    own = {each.flaw: each for each in faults if each.blamed[0] == row}

    def outdid(*flaws: str) -> list[str]:
        found = (
            f.subject for f in faults if f.flaw in flaws and f.blamed[0][0] == row[0] and row[-1] in f.others
        )
        return list(dict.fromkeys(found))

    told = {
        (1, "was a trap"): "trap" in own,
        (1, "was dominated by"): "dominated" in own and own["dominated"].others,
        (1, "was worse than"): "worse" in own and own["worse"].others,
        (1, "lost too often to"): outdid("lopsided"),
        (-1, "was the obvious choice"): "obvious_choice" in own,
        (-1, "dominated"): outdid("dominated"),
        (-1, "was better than"): outdid("worse"),
        (-1, "too often beat"): "lopsided" in own and own["lopsided"].others,
        (-1, "made a trap of"): [
            each.subject for each in faults if each.flaw == "trap" and row in each.blamed[1:]
        ],
        (way, "was a duplicate of"): "duplicate" in own and own["duplicate"].others,
    }
    said = [
        words if rows is True else f"{words} {_some(rows)}"
        for (mended_by, words), rows in told.items()
        if rows and mended_by == way
    ]
    return names.listed(said[:2])


def _some(rows: Sequence[str]) -> str:
    return names.listed(rows) if len(rows) <= MOST_NAMED else f"{len(rows)} rows of its class"
