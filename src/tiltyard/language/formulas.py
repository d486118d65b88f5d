"""Making a `System`'s functions, such as its health and its sheet, from the programs of written rules."""

from itertools import starmap
from typing import Any

from tiltyard import names
from tiltyard.language.checking.review import is_targeting
from tiltyard.language.checking.rules import CheckedRules
from tiltyard.language.models import Models
from tiltyard.language.program import (
    RESULT,
)
from tiltyard.language.reading import syntax
from tiltyard.language.running.interpreter import Routine
from tiltyard.language.running.records import Record
from tiltyard.rules import Referee, Sheet
from tiltyard.rules.system import OUT, Rule

DOWN = "down"  # the ending of one who is not standing, but still has turns


def sheet_of(routine: Routine) -> Rule:
    def sheet(fighter: Any) -> Sheet:
        entries: Sheet = {}
        for caption, value in routine.result(fighter):
            if isinstance(value, tuple):  # a row of a table
                rows = entries.get(caption)
                value = [*(rows if isinstance(rows, list) else ()), dict(value)]
            entries[caption] = value
        return entries

    return sheet


def uses_of(routine: Routine) -> Rule:
    return lambda fighter, condition: dict(routine.values(fighter, None, condition)[RESULT])


def targeting_of(checked: CheckedRules) -> Rule:
    """A fighter's own column `targeting`, or else the option of that name."""
    columns = checked.declared.columns
    own, usual = (any(starmap(is_targeting, columns[table].items())) for table in ("fighter", "options"))
    return lambda fighter: (own and fighter.targeting) or (usual and fighter.options.targeting) or None


def out_of(checked: CheckedRules, models: Models) -> Rule:
    tests = [(models.routine(program), ending or OUT) for program, ending in checked.outs]
    tests += [(models.routine(program), DOWN) for program in checked.downs]

    def out(fighter: Any, condition: Record) -> str | None:
        return next((ending for test, ending in tests if test.values(fighter, None, condition)[RESULT]), None)

    return out


def health_of(checked: CheckedRules, models: Models, out: Rule) -> Rule:
    """Rules that say only when a fighter is out give it a health of 1 until then."""
    if "health" not in checked.formulas:
        return lambda fighter, condition: int(not out(fighter, condition))
    health = models.routine(checked.formulas["health"])
    return lambda fighter, condition: int(health.values(fighter, None, condition)[RESULT])


def health_name_of(checked: CheckedRules) -> str:
    """With `health left` and `left = stamina`, it is stamina."""
    declared, formula = checked.declared, checked.declared.formulas.get("health")
    if not formula or not isinstance(formula.value, syntax.Name):
        return "health"
    name = formula.value.text.removeprefix("my.")
    start = declared.tracks["tracks"][name].value if name in checked.tracks else None
    return names.words(start.text.rpartition(".")[2] if isinstance(start, syntax.Name) else name)


def initiative_of(routine: Routine) -> Rule:
    def initiative(ref: Referee, fighter: Any, condition: Record | None) -> int:
        shared = ref.shared if routine.reads_shared else ()
        value = int(routine.values(fighter, ref.options, condition or (), shared, ref)[RESULT])
        if (
            ref._narrates
            and routine.nodes[-1].instruction.kind != "roll"
            and (value or not routine.program.is_brief)
        ):
            ref.say(f"initiative: {value}")
        return value

    return initiative
