"""What moves between two games."""

from operator import sub

from tiltyard.balance.diff import Diff, Move
from tiltyard.balance.matchups.measures import MEASURES, SCORE
from tiltyard.messages import Say
from tiltyard.reports import battles, measures, numbers
from tiltyard.reports.model import Cell, Chart, Figure, Remarks, Report, Table, text_of

MOST_SHOWN = 15
ROUNDS = MEASURES["rounds"]


def report(diff: Diff, say: Say) -> Report:
    moved = [each for each in diff.matchups if each.has_moved]
    scores = [each for each in moved if abs(each.shift) > 1e-9]
    lengths = sorted(
        (each for each in moved if abs(each.stretch) > 1e-9), key=lambda each: -abs(each.stretch)
    )
    blocks: list[Table | Remarks] = [*measures.edits("What differs", diff.edits)]
    if scores:
        blocks.append(_table("The first side's score", "Change, in points", list(map(_score, scores))))
    if lengths:
        blocks.append(_table("Length in rounds", "Change, in rounds", list(map(_length, lengths))))
    if risks := [_risk(each, name) for each in moved for name in each.risks]:
        blocks.append(_table("The risks to the first side", "Change, in points", risks))
    if diff.skipped:
        blocks.append(Remarks("Not compared", list(map(say, diff.skipped)), "warning"))
    headline = f"{len(moved) or 'None'} of {len(diff.matchups):,} matchups move{'s' * (len(moved) == 1)}"
    if len(diff.matchups) == 1:
        headline = f"The one matchup {'moves' if moved else 'does not move'}"
    if scores:
        name, before, after, _ = _score(scores[0])
        headline += (
            f". The largest change is to {name}, from a score of {text_of(before)} to {text_of(after)}"
        )
    elif lengths:
        name, before, after, _ = _length(lengths[0])
        headline += (
            f", in length alone. The largest change is to {name}, from {text_of(before)} rounds to "
            f"{text_of(after)}"
        )
    if risks:
        move, name = max(
            ((e, name) for e in moved for name in e.risks), key=lambda x: abs(sub(*x[0].risks[x[1]]))
        )
        before, after = map(numbers.sampled, move.risks[name])
        headline += f". For {move.a}, the {MEASURES[name].words} goes from {before} to {after}"
    if diff.skipped:
        headline += ". Some could not be compared"
    old, new = diff._systems
    if old != new:
        headline = f"The games are of different systems, {old} and {new}, matched by name alone. {headline}"
    close = sum(bool(each.too_close) and not each.has_moved for each in diff.matchups)
    headline += f". For {close}, it is too close to call" * bool(close)
    if not (moved or diff._has_battles) and diff._after.system.needs_field:
        headline += ". Only duels were tried: to try the rules for parties, name a group as each side"
    headline += f" ({'; '.join(measures.how_sure(diff))})" * (diff.method != "exact")
    basis = f"{measures.basis(diff)} {measures.SCORE}"
    return Report(f"Changes to {diff._game.source}", f"{headline}.", blocks, basis)


def _table(title: str, change: str, rows: list[list[Cell]]) -> Table:
    is_long = len(rows) > MOST_SHOWN
    note = f"A screen shows the {MOST_SHOWN} largest of {len(rows)}; a saved table has all." * is_long
    columns = ["Matchup", "Before", "After", change]
    return Table(
        title, columns, rows, note, Chart("bars", title, [1, 2]), rows[:MOST_SHOWN] if is_long else None
    )


def _score(move: Move) -> list[Cell]:
    shift = Figure(move.shift * 100, numbers.points(move.shift))
    return [
        f"{move.a} against {move.b}",
        measures.figure(SCORE, move.score_before, bool(move.margins)),
        measures.figure(SCORE, move.score_after, bool(move.margins)),
        shift,
    ]


def _risk(move: Move, name: str) -> list[Cell]:
    before, after = move.risks[name]
    shift = Figure((after - before) * 100, numbers.points(after - before))
    figures = (measures.figure(MEASURES[name], each) for each in (before, after))
    return [f"{move.a} against {move.b}: {battles.RISKS[name]}", *figures, shift]


def _length(move: Move) -> list[Cell]:
    before, after = move.rounds_before, move.rounds_after
    change = None if before is None or after is None else after - before
    shift = Figure(change, f"{'+' * ((change or 0) > 0)}{numbers.amount(change)}")
    return [
        f"{move.a} against {move.b}",
        measures.figure(ROUNDS, before),
        measures.figure(ROUNDS, after),
        shift,
    ]
