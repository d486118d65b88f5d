"""What each imported row does in play, and which rows are far out of line with their cost or level."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from statistics import median
from typing import Any

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.fights.attack import attack
from tiltyard.games import phrases
from tiltyard.games.game import Game, with_data
from tiltyard.rules import Fighter, schema
from tiltyard.spreadsheets.entries import Entry
from tiltyard.spreadsheets.formats.worksheet import text_of
from tiltyard.spreadsheets.imported import InPlay
from tiltyard.spreadsheets.layout.headings import LEVELS, Headings, words
from tiltyard.spreadsheets.values import cells

MOST_TRIED = 200  # rows of one table
MOST_COMPARED = 60
STURDY = 200  # the hit points of the target, so that hardly any damage is wasted on it
FAR = 3  # times more or less than the trend
FEWEST_FOR_A_TREND = 5


def in_words(row: Mapping[str, Any], headings: Headings) -> str:
    """A row's figures that count in a fight, such as "3 attacks, +7, 2d6+4 fire, hit points 88"."""
    fields = headings.fields
    left = {
        name: value
        for name, value in row.items()
        if name in fields and fields[name].in_fights and not fields[name].is_class and value is not None
    }

    def take(role: str) -> Any:
        return left.pop(headings.roles.get(role, ""), None)

    said = []
    if headings.roles.get("damage") in left:
        count, is_bonus = (
            take("attacks"),
            "to hit" in headings.roles and not fields[headings.roles["to hit"]].written,
        )
        bonus = take("to hit") if is_bonus else None
        said += [names.counted(count, "attacks")] if count is not None else []
        said += [f"{bonus:+}"] if isinstance(bonus, int) else []
        damage = f"{take('damage')} {take('damage type') or 'damage'}"
        said.append(
            damage
            + (
                f" plus {extra} {take('extra kind') or ''}".rstrip()
                if (extra := take("extra damage"))
                else ""
            )
        )
        for each in take("actions") or ():
            times = f"{each['times']} x " if each.get("times") else ""
            said += [f"{times}{each['name']} {each['damage']}"] if "damage" in each else []
    for name, value in left.items():
        spelled = (
            ", ".join(value) if isinstance(value, list) and all(isinstance(x, str) for x in value) else value
        )
        spelled = (fields[name].written or "{}").format(
            spelled if isinstance(spelled, str) else phrases.spell_value(value)
        )
        said += [f"{names.words(name)} {spelled}" if value is not True else names.words(name)] * (
            value is not False
        )
    return ", ".join(said)


class Trial:
    """Tries rows in one attack, with the game's reference fighter on the other side.

    A fighter attacks it, and a weapon is put in its hands. An armor is put on it, and it is attacked.
    """

    def __init__(self, game: Game, headings: Mapping[str, Headings]) -> None:
        self.headings, self.name = headings, game.balance.reference or next(iter(game.fighters), "")
        self.game, self.hit_points = game, headings["fighters"].roles.get("hit points")
        if not self.name:
            with suppress(TiltyardError):  # a system may have no fighter of defaults alone
                self.game = with_data(game, {**game.data, "fighters": {"a plain fighter": {}}})
                self.name = "a plain fighter"

    def rows(self, table: str, entries: Sequence[Entry]) -> list[InPlay]:
        found = []
        for at, entry in enumerate(entries):
            lost = self._lost(table, entry.name) if at < MOST_TRIED else None
            unused = dict.fromkeys(each.title or each.phrase[:60] for each in entry.unused)
            found.append(InPlay(entry.name, in_words(entry.merged, self.headings[table]), lost, list(unused)))
        return found

    def _lost(self, table: str, row: str) -> float | None:
        """The health that the target loses in a round, or None if the row cannot be tried."""
        slot = next((x for x in schema.describe(self.game.system.fighter).values() if x.table == table), None)
        with suppress(TiltyardError):
            gear = {slot.name: [row] if slot.kind == "list" else row} if slot else {}
            if table == "fighters":
                return attack(self.game, row, self._target()).mean_lost
            if table == "armor" and slot:
                return attack(self.game, self.name, self._target(**gear)).mean_lost
            if slot:
                return attack(self.game, self.game.fighter(self.name, **gear), self._target()).mean_lost
        return None

    def _target(self, **gear: Any) -> Fighter:
        fighter = self.game.fighter(self.name, **gear)
        if not self.hit_points:
            return fighter
        sturdy = {self.hit_points: STURDY} | ({"models": 1} if hasattr(fighter, "models") else {})
        return self.game.fighter(self.name, **gear, **sturdy)


def out_of_line(entries: Sequence[Entry], rows: Sequence[InPlay], headings: Headings) -> Iterator[str]:
    """Rows that deal, or can take, several times more or less than the trend for their level or cost."""
    block = entries[0].row.block
    levels = [x for x, each in block.columns.items() if "".join(words(each.heading)) in LEVELS]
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


def _far_from_trend(points: Mapping[str, tuple[float, float]]) -> Iterator[tuple[str, float]]:
    """The Theil-Sen line through the logarithms, which a few wrong rows cannot bend."""
    logs = {name: (math.log(x), math.log(y)) for name, (x, y) in points.items()}
    sample = list(logs.values())[:: len(logs) // MOST_COMPARED + 1]
    slopes = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in combinations(sample, 2) if a[0] != b[0]]
    if len(logs) >= FEWEST_FOR_A_TREND:
        slope = max(0, median(slopes or [0]))
        offset = median(y - slope * x for x, y in logs.values())
        misses = {name: abs(y - slope * x - offset) for name, (x, y) in logs.items()}
        far = max(math.log(FAR), 4 * median(misses.values()))
        for name in sorted((name for name in misses if misses[name] > far), key=lambda name: -misses[name]):
            yield name, math.exp(offset + slope * logs[name][0])
