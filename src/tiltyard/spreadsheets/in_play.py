"""What each imported row does in play, and which rows are far out of line with their cost or level."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from statistics import median
from typing import Any

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.fights.attack_summary import attack_summary
from tiltyard.games.game import Game, with_data
from tiltyard.rules import schema
from tiltyard.spreadsheets.entries import Entry
from tiltyard.spreadsheets.formats.worksheet import text_of
from tiltyard.spreadsheets.imported import InPlay
from tiltyard.spreadsheets.layout.headings import LEVELS, Headings, words
from tiltyard.spreadsheets.values import cells, nested

MOST_TRIED = 60  # rows of one table, since a dragon's attack takes a tenth of a second
MOST_COMPARED = 60
TARGET_HEALTH = 200  # so that hardly any damage is wasted on it
FAR_FROM_TREND = 3  # times more or less than the trend
FEWEST_FOR_A_TREND = 5


def in_words(row: Mapping[str, Any], headings: Headings) -> str:
    """A row's figures that count in a fight, such as "3 attacks, +7, 2d6+4 fire; hit points 88"."""
    shown = {name: each for name, each in headings.fields.items() if each.in_fights and not each.is_class}
    left = {
        name: each for name, each in row.items() if name in shown and each is not None and each is not False
    }
    has_attack = "damage" in left and headings.table != "armor"
    attack, said = ", ".join(_attack_in_words(left, headings)) if has_attack else "", []
    for name, value in left.items():
        spelled = (shown[name].written or "{}").format(nested.plainly(value).replace("; ", ", "))
        said.append(names.words(name) + (f" {spelled}" if value is not True else ""))
    return "; ".join(filter(None, [attack, ", ".join(said)]))


def _attack_in_words(left: dict[str, Any], headings: Headings) -> Iterator[str]:
    """The parts of an attack, as a stat block prints them. Each is taken out of `left`."""

    def take(role: str) -> Any:
        return left.pop(headings.roles.get(role, ""), None)

    if (count := take("attacks")) is not None:
        yield names.counted(count, "attacks")
    to_hit = headings.fields.get(headings.roles.get("to hit", ""))
    if to_hit and to_hit.name in left and to_hit.kind == "integer" and not to_hit.written:
        yield f"{take('to hit'):+}"
    damage, extra = f"{take('damage')} {take('damage type') or 'damage'}", take("extra damage")
    yield f"{damage} plus {extra} {take('extra kind') or ''}".rstrip() if extra else damage
    for each in take("actions") or ():
        if "damage" in each:
            yield (
                f"{each.get('times')} x " if "times" in each else ""
            ) + f"{each.get('name', '')} {each['damage']}"


class Trial:
    """Tries rows in one attack, with the game's reference fighter on the other side.

    A fighter attacks it, and a weapon is put in its hands. An armor is put on it, and it is attacked.
    """

    def __init__(self, game: Game, headings: Mapping[str, Headings]) -> None:
        self.headings, self.name = headings, game.balance.reference or next(iter(game.fighters), "")
        self.game, fighters = game, headings["fighters"]
        self.one_model = {"models": 1} if "models" in fighters.fields else {}
        hit_points = fighters.fields.get(fighters.roles.get("hit points", ""))
        can_grow = (
            hit_points
            and (hit_points.most or TARGET_HEALTH) >= TARGET_HEALTH
            and hit_points.kind == "integer"
        )
        self.target_changes = (
            {hit_points.name: TARGET_HEALTH, **self.one_model} if hit_points and can_grow else {}
        )
        if not self.name:
            with suppress(TiltyardError):  # a system may have no fighter of defaults alone
                self.game = with_data(game, {**game.data, "fighters": {"a plain fighter": {}}})
                self.name = "a plain fighter"

    def rows(self, table: str, entries: Sequence[Entry]) -> list[InPlay]:
        found = []
        for at, entry in enumerate(entries):
            is_quick = (
                at < MOST_TRIED and (_rolled(entry.merged, self.headings[table]) or 0) < 2 * TARGET_HEALTH
            )
            lost = self._lost(table, entry.name) if is_quick else None
            unused = dict.fromkeys(each.title or each.phrase[:60] for each in entry.unused)
            found.append(InPlay(entry.name, in_words(entry.merged, self.headings[table]), lost, list(unused)))
        return found

    def _lost(self, table: str, row: str) -> float | None:
        """The health that the target loses in a round, or None if that is not quickly worked out exactly."""
        slot = next((x for x in schema.describe(self.game.system.fighter).values() if x.table == table), None)
        if not slot and table != "fighters":
            return None
        gear = {slot.name: [row] if slot.kind == "list" else row} if slot else {}
        held, worn = ({}, gear) if table == "armor" else (gear, {})
        try:
            attacker = (
                self.game.fighter(self.name, **held, **self.one_model) if slot else self.game.fighter(row)
            )
            target = self.game.fighter(self.name, **worn, **self.target_changes)
            found = attack_summary(self.game, attacker, target, self)
        except TiltyardError:
            return None
        return None if found.get("runs") else float(found["lost"])


def out_of_line(entries: Sequence[Entry], rows: Sequence[InPlay], headings: Headings) -> Iterator[str]:
    """Rows that deal, or can take, several times more or less than the trend for their level or cost."""
    block = entries[0].row.block
    headed = {"".join(words(each.heading)): x for x, each in block.columns.items()}
    levels = [headed[each] for each in LEVELS if each in headed]
    x = next(iter(levels), entries[0].places.get("cost"))
    if x is None or headings.table == "armor":
        return
    typed = {
        each.name: text_of(each.row.line.cells.get(x, "")) for each in entries if each.row.block is block
    }
    sizes = {
        each.name: cells.leading_figure(typed[each.name]) if levels else each.values.get("cost")
        for each in entries
        if each.name in typed
    }
    measures = {"deals {:.3g} a round": {each.row: each.mean_lost for each in rows}}
    if len(rows) > MOST_TRIED:
        measures = {
            "rolls {:.3g} damage a round": {each.name: _rolled(each.merged, headings) for each in entries}
        }
    if (name := headings.roles.get("hit points")) and "models" not in headings.fields:
        measures[f"has {{:.3g}} {names.words(name)}"] = {each.name: each.values.get(name) for each in entries}
    for wording, measure in measures.items():
        points = {
            name: (size, figure)
            for name, size in sizes.items()
            if size and size > 0 and (figure := measure[name]) and figure > 0
        }
        for name, expected in list(_far_from_trend(points))[:5]:
            yield (
                f'"{name}" {wording.format(points[name][1])}, where about {expected:.3g} would suit its '
                f"{block.columns[x].heading} of {typed[name]}. Check that its row was read as you meant."
            )


def _rolled(row: Mapping[str, Any], headings: Headings) -> float | None:
    """The average damage if every attack hits, for a table that is too long to try out."""
    count, *dice, actions = (
        row.get(headings.roles.get(x, "")) for x in ("attacks", "damage", "extra damage", "actions")
    )
    hits = [(cells.figure_of(count) or 1, each) for each in dice]
    hits += [
        (each.get("times", 1), each.get(key)) for each in actions or () for key in ("damage", "extra_damage")
    ]
    return sum(times * (cells.figure_of(each) or 0) for times, each in hits) or None


def _far_from_trend(points: Mapping[str, tuple[float, float]]) -> Iterator[tuple[str, float]]:
    """The Theil-Sen line through the logarithms, which a few wrong rows cannot bend."""
    logs = {name: (math.log(x), math.log(y)) for name, (x, y) in points.items()}
    sample = list(logs.values())[:: len(logs) // MOST_COMPARED + 1]
    slopes = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in combinations(sample, 2) if a[0] != b[0]]
    if len(logs) >= FEWEST_FOR_A_TREND:
        slope = max(0, median(slopes or [0]))
        offset = median(y - slope * x for x, y in logs.values())
        misses = {name: abs(y - slope * x - offset) for name, (x, y) in logs.items()}
        far = max(math.log(FAR_FROM_TREND), 4 * median(misses.values()))
        for name in sorted((name for name in misses if misses[name] > far), key=lambda name: -misses[name]):
            yield name, math.exp(offset + slope * logs[name][0])
