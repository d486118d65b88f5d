"""The numbers of a matchup, ranked by what one step of each does."""

from tiltyard import names
from tiltyard.balance.matters import Lever, Matters
from tiltyard.games.game import tables_of
from tiltyard.messages import Say
from tiltyard.reports import measures, numbers
from tiltyard.reports.model import Cell, Chart, Figure, Remarks, Report, Table

MOST_SHOWN = 15


def report(found: Matters, say: Say) -> Report:
    measure, title = found._measure, found._measure.title(found._game.system.health_name)
    a, b = (say(side.label) for side in found._variant.sides.values())
    sure = [each for each in found.figures if each.effect > each.margin]
    unsure = [each for each in found.figures if each.effect <= each.margin]
    now = measures.figure(measure, found.value, found.method != "exact").text
    if sure:
        top = sure[0]
        way, change = ("more", top.up) if abs(top.up or 0) == top.effect else ("less", top.down)
        then = measures.figure(
            measure, _bounded(found, found.value + (change or 0)), found.method != "exact"
        ).text
        headline = f"{_called(found, top)} matters most: one {way} takes A's {title} from {now} to {then}."
    else:
        headline = f"No one step of any number was seen to change A's {title}, which is {now}."
    headline = f"Stopped early. So far, {headline}" if found.interrupted else measures.sentence(headline)
    blocks: list[Table | Remarks] = [_table(found, sure, title)] if sure else []
    for caption, is_sampled in (("No effect here", False), ("Too small to tell from chance", True)):
        if listed := [_called(found, each) for each in unsure if bool(each.margin) == is_sampled]:
            blocks.append(Remarks(caption, [f"{measures.sentence(names.listed(listed))}."]))
    return Report(
        f"What matters to {a} against {b}",
        measures.qualified(headline, found, found._variant, measure, say, []),
        blocks,
        measures.setting(found, found._variant, measure, say),
    )


def _bounded(found: Matters, value: float) -> float:
    """A change is added back on, which may pass the end of a chance by a rounding error."""
    return min(max(round(value, 11), 0), 1) if found._measure.is_chance else value


def _called(found: Matters, lever: Lever) -> str:
    top, *rest = lever.path
    words = " ".join(map(names.words, rest))
    if top == "options":
        return f"the option {words}"
    if not lever.fighter:  # a row of gear, or of a grid in the rules
        row = rest[0] if top in tables_of(found._game) else f"{names.words(top)} {rest[0]}"
        return f"{row}'s {' '.join(map(names.words, rest[1:]))}"
    sides = found._variant.sides.values()
    is_on_both = all(any(each.name == lever.fighter for _, each in side.units) for side in sides)
    return f"{lever.fighter}{f' ({top.upper()})' * is_on_both}'s {words}"


def _table(found: Matters, levers: list[Lever], title: str) -> Table:
    scale, is_sampled = 100 if found._measure.is_chance else 1, found.method != "exact"

    def change(value: float | None) -> Cell:
        if value is None:
            return None
        text = numbers.points(value) if scale > 1 else "+" * (value > 0) + numbers.amount(value)
        return Figure(value * scale, text)

    rows: list[list[Cell]] = [
        [
            *(_called(found, each), measures.label(each.value), change(each.up), change(each.down)),
            *(
                numbers.number(x * scale, 1 + (scale == 1))
                for x in (each.effect, *[each.margin] * is_sampled)
            ),
        ]
        for each in levers
    ]
    unit = "percentage points" if scale > 1 else "its own unit"
    note = f"Each is the change in A's {title}, in {unit}. Dice step by their bonus."
    is_long = len(rows) > MOST_SHOWN
    note += f" A screen shows the first {MOST_SHOWN} of {len(rows)}; a saved table has all." * is_long
    columns = ["Number", "Now", "One more", "One less", "Effect", *["Margin"] * is_sampled]
    chart = Chart("bars", f"Change in {title}" + ", in points" * (scale > 1), [4])
    return Table("What one step does", columns, rows, note, chart, rows[:MOST_SHOWN] if is_long else None)
