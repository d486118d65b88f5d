"""Which goals a game meets, and where it fails the others."""

from tiltyard import names
from tiltyard.balance.check import Check, Outcome
from tiltyard.balance.judging.findings import Finding
from tiltyard.balance.matchups.loadouts import Loadouts, own_name
from tiltyard.balance.matchups.measures import SCORE, measure_named
from tiltyard.balance.matchups.racing import Sampled
from tiltyard.games import labels
from tiltyard.games.goals import Goal
from tiltyard.messages import Say, remedy
from tiltyard.reports import measures, numbers
from tiltyard.reports.model import Cell, Figure, Remarks, Report, Table
from tiltyard.reports.tables import qualified


def report(check: Check, say: Say) -> Report:
    rows: list[list[Cell]] = [
        [number, each.name, result(each), summary(each)] for number, each in enumerate(check.goals, 1)
    ]
    note = say(remedy("add_goals")) * check._is_usual
    blocks: list[Table | Remarks] = [
        Table("Goals", ["", "Goal", "Result", "Found"], rows, note),
        *failures(check),
    ]
    source = check._game.source
    return Report(
        f"The goals of {source}",
        qualified(f"{source} {_verdict(check)}.", check._game, *measures.how_sure(check)),
        blocks,
        measures.basis(check) + for_whom(check, say),
    )


def for_whom(check: Check, say: Say) -> str:
    if not any(each.goal.compares_rows for each in check.goals):
        return ""
    reference = say(labels.fighter(*own_name(check._game, Loadouts(check._game).reference)))
    return (
        f" What is said of a row beside its rivals holds for {reference} against its like. {measures.SCORE} "
        "The mix is how often to take each row if both sides pick in secret."
    )


def _verdict(check: Check) -> str:
    failed, count = sum(not each.passed for each in check.goals), len(check.goals)
    whose, usual = ("the", "usual ") if check._is_usual else ("its", "")
    if close := sum(each.passed and bool(each.close_calls) for each in check.goals):
        goals = f"{whose} {usual}goal" if count == 1 else f"{whose} {count} {usual}goals"
        if count == 1:
            return f"is too close to call on {goals}"
        return f"fails {failed or 'none'} of {goals}, and is too close to call on {close}"
    if count == 1:
        return f"{'fails' if failed else 'meets'} {whose} {usual}goal"
    if failed == count:
        return f"fails {'both' if count == 2 else f'all {count}'} of {whose} {usual}goals"
    return f"{f'fails {failed} of' if failed else 'meets'} {whose} {count} {usual}goals"


def result(outcome: Outcome) -> Figure:
    if outcome.passed and outcome.close_calls:
        return Figure("too close to call", "too close to call", tone="warning")
    return Figure("met", "met", tone="good") if outcome.passed else Figure("FAILS", "FAILS", tone="bad")


def failures(check: Check) -> list[Remarks]:
    return [
        Remarks(f"Goal {number} fails: {each.name}", [explained(each, finding) for finding in each.failures])
        for number, each in enumerate(check.goals, 1)
        if not each.passed
    ] + [
        Remarks(
            f"Goal {number} is too close to call for some",
            [_close_call(each, one) for one in each.close_calls],
        )
        for number, each in enumerate(check.goals, 1)
        if each.close_calls
    ]


def _close_call(outcome: Outcome, finding: Finding) -> str:
    flaw = names.words(str(finding.too_close))
    figure = "" if finding.value is None else f", at {_shown(outcome.goal, finding.value)}"
    return f'{finding.subject}{figure}: simulation cannot settle "{flaw}".'


def summary(outcome: Outcome) -> str:
    turns = f"; this turns on skill, and {'fails' if outcome.passed else 'is met'} if nobody plans"
    return _with_empty(outcome) + turns * (outcome.passed_plain not in (None, outcome.passed))


def _with_empty(outcome: Outcome) -> str:
    if not outcome.empty:
        return _found(outcome)
    have = "has" if len(outcome.empty) == 1 else "have"
    idle = ", so nothing is compared" * bool(outcome.goal.order and len(outcome.findings) == 1)
    return f"{_found(outcome)}; {names.listed(outcome.empty)} {have} no rows{idle}"


def _found(outcome: Outcome) -> str:
    goal, findings = outcome.goal, outcome.findings
    if goal.forbid:
        rows, flawed = ({each.subject for each in listed} for listed in (findings, outcome.failures))
        if len(rows) == 1:
            return f"its one row is {'at fault' if flawed else 'sound'}"
        return f"{len(flawed) or 'none'} of {len(rows):,} rows at fault"
    if goal.spread is not None or goal.no_worse_than:
        worst = (min if goal.no_worse_than else max)(findings, key=lambda each: each.value or 0)
        return f"at worst, {worst.subject}{_duel(worst)}"
    if not findings:
        return "the column is empty"
    if goal.order and not goal.column:
        return ", ".join(f"{each.subject} {_shown(goal, each.value)}" for each in findings)
    low, high = (pick(findings, key=lambda each: each.value or 0) for pick in (min, max))
    if _shown(goal, low.value) == _shown(goal, high.value):
        return _shown(goal, low.value)
    return " to ".join(f"{_shown(goal, each.value)} ({each.subject})" for each in (low, high))


def explained(outcome: Outcome, finding: Finding) -> str:
    goal, others = outcome.goal, names.listed(finding.others)
    value = _shown(goal, finding.value)
    counted = f" ({names.listed(map(names.words, finding.others))})" * bool(goal.count and others)
    lower = _shown(goal, finding.other_value)
    wording = {
        "duplicate": f" is a duplicate of {others}",
        "dominated": f" is dominated by {others}",
        "trap": f" is a trap: it scores {value} against the mix",
        "obvious_choice": f" is an obvious choice: a side without it scores {value}",
        "too_low": f": {value}{counted}, under the least of {_shown(goal, goal.at_least)}",
        "too_high": f": {value}{counted}, over the most of {_shown(goal, goal.at_most)}",
        "out_of_order": f", at {value}, is not above {others}, at {lower}",
        "below": f", at {value}, is below {others}, at {lower}",
        "lopsided": _duel(finding),
        "worse": _duel(finding),
    }
    return f"{finding.subject}{wording[str(finding.flaw)]}."


def _duel(finding: Finding) -> str:
    are_weapons = any(row[0] != "armor" for row in finding.blamed[:1])
    both = f", both {'in' if are_weapons else 'with'} {finding.gear}"
    score = measures.figure(SCORE, finding.value).text
    return f" scores {score} against {names.listed(finding.others)}{both * bool(finding.gear)}"


def _shown(goal: Goal, value: float | None) -> str:
    if goal.count or goal.column:
        return numbers.amount(value)
    return measures.figure(
        measure_named(goal.measure) if goal.measure else SCORE, value, isinstance(value, Sampled)
    ).text
