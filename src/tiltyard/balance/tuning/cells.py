"""The cells that tuning may change, the values that each may take, and what an edit counts for.

A **special rule** is a column that most rows do without, such as a keyword. Any other column of figures is a
**main** one. A **spare** cell is in a column that no row fills in, and is tried only if the rest are not
enough.
"""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from tiltyard import dice, names
from tiltyard.balance.judging import rates
from tiltyard.balance.judging.columns import level, modifier_fields
from tiltyard.balance.matchups.loadouts import gear_tables, is_group
from tiltyard.balance.tuning.addresses import Addresses
from tiltyard.balance.vary import steps
from tiltyard.balance.vary.variant import Variant, gear_of
from tiltyard.games.game import Game
from tiltyard.games.goals import Goal
from tiltyard.rules import schema

Path = tuple[str, ...]
Ranges = dict[Path, tuple[float, float]]
Shift = tuple[int, ...]
"""How far a cell has moved: in its number; or, for plain dice, in their bonus, their count and their size."""

SIZES = (2, 3, 4, 6, 8, 10, 12, 20)
USUAL_SIZES = (4, 6, 8, 10, 12)
MOST_REACH = 200  # of one move
UNUSUAL = (
    6  # what it adds to an edit to give a cell a sign, or a kind of dice, that its column has nowhere else
)
MOST_PRICE = 20  # in log odds


@dataclass(frozen=True, eq=False)
class Cell:
    """One value that tuning may change. Its **level** is the value as a number: for dice, their mean."""

    path: Path
    target: Path  # the same as `Game.set` takes it
    start: Any
    least: float
    most: float
    weight: float  # what it counts for to touch it at all
    is_spare: bool  # no row fills its column in, and no range opens it
    worse_step: int  # for a drawback, the step that makes it worse; else 0
    is_price: bool  # a drawback with a rate, in a unit so fine that the size of an edit does not matter
    signs: tuple[float, float]  # the range that keeps to the signs that its column has
    dice_seen: tuple[tuple[int, int, int], ...]  # the count, size and bonus of the plain dice in its column
    unmodified: float | None  # for a modifier, the level at which the row does not have it
    is_gear: bool
    is_main: bool  # its column is one that ranks the rows, and neither a drawback nor a special rule
    special: Literal["shared", "unused", ""]  # if its column is a special rule: whether some row has it
    usual: float  # the level of a row that leaves the column out
    is_unvalued: bool  # a drawback that no fight reads, and that no rate, goal or cost gives a meaning
    _levels: dict[Shift, float] = dataclasses.field(default_factory=dict)

    @property
    def row(self) -> Path:
        return self.path[:-1]

    @property
    def column(self) -> tuple[str, str]:
        return self.path[0], self.path[-1]

    @property
    def unmoved(self) -> Shift:
        return (0,) * (3 if isinstance(self.start, dice.Dice) and self.start.simple else 1)

    def value(self, shift: Shift) -> Any:
        """As a game file would write it; None if that is out of range."""
        value = self.start
        if isinstance(value, bool):
            value = int(value)
        if len(shift) > 1 and shift[0] and not value.simple[0] + shift[1]:
            return None  # 0d6 stands for no roll at all, and takes no bonus
        if any(shift[1:]):
            count, sides, bonus = value.simple
            if count + shift[1] < 1 or not (sides := _resized(sides, shift[2])):
                return None
            value = dice.parse(f"{count + shift[1]}d{sides}{bonus:+}")
        if not self.least <= level(value) + shift[0] <= self.most:
            return None
        value = steps.stepped(value, shift[0])
        return bool(value) if isinstance(self.start, bool) else value

    def parsed(self, shift: Shift) -> Any:
        """The value as a row holds it."""
        value = self.value(shift)
        if isinstance(self.start, dice.Dice):
            return dice.parse(str(value))
        return Fraction(value) if isinstance(self.start, Fraction) else value

    def level(self, shift: Shift) -> float:
        if shift not in self._levels:
            self._levels[shift] = level(self.parsed(shift) if any(shift) else self.start)
        return self._levels[shift]

    def has_rule(self, shift: Shift) -> int:
        """For a special rule: 1 if the row has it as a bonus, -1 as a penalty, and 0 if it lacks it."""
        return (self.level(shift) > self.usual) - (self.level(shift) < self.usual)

    def step(self, shift: Shift, axis: int, by: int) -> Shift | None:
        """A shift with one component moved, and further if the cell begins out of range."""
        for extra in range(MOST_REACH if axis == 0 and not any(shift) else 1):
            moved = (*shift[:axis], shift[axis] + by + extra * (1 if by > 0 else -1), *shift[axis + 1 :])
            if not any(moved) or self.value(moved) is not None:
                return moved
            if self.least <= level(self.start) <= self.most:
                break
        return None

    def cost(self, shift: Shift) -> float:
        """How much a designer would mind a shift. Two small edits cost less than one four times as large."""
        size = sum(abs(each) * weight for each, weight in zip(shift, (1, 2.5, 1), strict=False))
        if not size:
            return 0
        keeps_sign = self.signs[0] <= level(self.start) + shift[0] <= self.signs[1]
        unusual = self.oddities(shift) + (not keeps_sign)
        return self.weight + (1 if self.is_price else size**1.3) / 2 + UNUSUAL * unusual

    def oddities(self, shift: Shift) -> int:
        """How many ways some dice would look out of place in their column, as 1d20-1 does beside 1d8."""
        if len(shift) == 1:
            return 0
        (_, sides, bonus), (_, sizes, bonuses) = self.start.simple, zip(*self.dice_seen, strict=True)
        is_odd_size = _resized(sides, shift[2]) not in (*USUAL_SIZES, *sizes)
        return is_odd_size + bool(bonus + shift[0] < 0 <= min(bonuses))

    def added_modifiers(self, shift: Shift) -> int:
        """1 if an edit gives its row a modifier, -1 if it takes one away, and otherwise 0."""
        if self.unmodified is None:
            return 0
        start = level(self.start)
        return (start + shift[0] != self.unmodified or any(shift[1:])) - (start != self.unmodified)


def _resized(sides: int, by: int) -> int | None:
    sizes = sorted({*SIZES, sides})
    return dict(enumerate(sizes)).get(sizes.index(sides) + by)


def tunable(game: Game, refused: Sequence[str] = ()) -> list[Cell]:
    """The cells that may change: the filled columns of gear, any with a range, and the spare ones."""
    cells = Addresses(game)
    ranges, spare = _default_ranges(cells)
    # A range for a few cells overrides one for many.
    given = [(cells.matches(each, "balance.ranges"), bounds) for each, bounds in game.balance.ranges.items()]
    for paths, bounds in sorted(given, key=lambda each: -len(each[0])):
        ranges |= dict.fromkeys(paths, bounds)
    opened = {path for paths, _ in given for path in paths}
    locked = {path for pattern in game.balance.locked for path in cells.matches(pattern, "balance.locked")}
    locked |= {path for pattern in refused for path in cells.matches(pattern, "the refused edit")}
    spare = {path: bounds for path, bounds in spare.items() if path not in ranges}
    columns = {(path[0], path[-1]): path for path in ranges | spare if cells.value(path) is not None}
    traits = {column: _column_traits(cells, path) for column, path in columns.items()}
    found = []
    for path, (least, most) in (ranges | spare).items():
        field, start = cells.field(path), cells.value(path)
        least = max(least, 0 if field.kind == "flag" else -math.inf if field.least is None else field.least)
        most = min(most, 1 if field.kind == "flag" else math.inf if field.most is None else field.most)
        if path not in locked and start is not None:
            column = traits[path[0], path[-1]]
            column = column | {"special": "", "is_unvalued": False} if path in opened else column
            target, weight = cells.target(path), _weight(cells, path)
            found.append(Cell(path, target, start, least, most, weight, path in spare, **column))
    return found


def _default_ranges(cells: Addresses) -> tuple[Ranges, Ranges]:
    """The cells that are open unless the game says otherwise, and the spare ones."""
    game, usual, spare = cells.game, Ranges(), Ranges()
    tables = gear_tables(game)
    if not tables or any(goal.table in (None, "fighters") for goal in game.goals):
        tables += ["fighters", *cells.grids]
    for table in tables:
        for name, field in cells.columns(table).items():
            if field.kind in steps.NUMBERS and not field.is_class and _matters(game, field):
                is_whole = field.kind in ("integer", "dice") or field.drawback
                is_used = table in cells.tables and (
                    rates.given(game, table).get(name) or cells.filled(table, name)
                )
                (usual if is_whole and is_used else spare).update(_usual_ranges(cells, table, field))
    kept = _party_rows(game)
    return (
        {path: each for path, each in usual.items() if path[:2] not in kept},
        {path: each for path, each in spare.items() if path[:2] not in kept},
    )


def _party_rows(game: Game) -> set[Path]:
    """The attackers of goals about groups, and their gear. Such a goal is met by editing their foes."""
    found: set[Path] = set()
    for goal in game.goals:
        if is_group(game, goal.attacker) or is_group(game, goal.target):
            found |= _rows_on(game, goal.attacker) - _rows_on(game, goal.target)
    return {row for row in found if row[0] == "fighters" or all(goal.table != row[0] for goal in game.goals)}


def _rows_on(game: Game, side: str | None) -> set[Path]:
    units = [each for _, each in Variant.of(game, side, None).sides["a"].units]
    gear = (row for each in units for row in gear_of(each.fighter(game)))
    return {*(("fighters", each.name) for each in units), *((row.table, row.name) for row in gear)}


def _matters(game: Game, field: schema.Field) -> bool:
    """Whether a column is a drawback, or has a part in fights under the game's options."""
    is_on = all(getattr(game.options, name) == value for name, value in field.needs_options)
    return bool(field.drawback) or (field.in_fights and is_on)


def _column_traits(cells: Addresses, path: Path) -> dict[str, Any]:
    game, table, field = cells.game, path[0], cells.field(path)
    is_gear = table in gear_tables(game)
    is_modifier = is_gear and field in modifier_fields(game, table) and field.default is not None
    unmodified = _default_level(field) if is_modifier else None
    levels = list(_levels(cells, table, field).values())
    unusual = [each for each in levels if each != _default_level(field)]
    is_rare = len(unusual) * 2 < len(cells.rows(table)) and not (field.essential or field.required)
    # Where the usual row has 1 and others have 2 and 3, as with a swing's effort, every row has the rule.
    is_scale = bool(_default_level(field)) and len(set(unusual)) > 1
    is_special = (
        is_gear and not field.drawback and (is_modifier or is_rare or field.kind == "flag") and not is_scale
    )
    values = (cells.value((*row, field.name)) for row in cells.rows(table))
    is_rated = is_gear and bool(rates.given(game, table).get(field.name))
    is_named = bool(_goals_on(game, table, field))
    is_outside = bool(field.drawback) and (not field.in_fights or field.name == "cost")
    return {
        "worse_step": rates.WORSE_STEP.get(field.drawback or "", 0),
        "is_price": is_gear and (field.kind == "number" or field.name == "cost") and is_rated,
        "signs": _signs(field, [-1, 1] if table == "options" else levels),
        "dice_seen": tuple(each.simple for each in values if isinstance(each, dice.Dice) and each.simple),
        "unmodified": unmodified,
        "is_gear": is_gear,
        "is_main": table in cells.tables and not (field.drawback or is_special),
        "special": ("shared" if unusual else "unused") if is_special else "",
        "usual": _default_level(field),
        "is_unvalued": is_outside and not (is_rated or is_named or (field.name == "cost" and bool(unusual))),
    }


def _goals_on(game: Game, table: str, field: schema.Field) -> list[Goal]:
    return [g for g in game.goals if g.table == table and g.column and names.match(g.column, [field.name])]


def _default_level(field: schema.Field) -> float:
    default = field.default or 0
    return level(dice.parse(str(default)) if field.kind == "dice" else Fraction(default))


def _weight(cells: Addresses, path: Path) -> float:
    """Designers mind least a change to a figure that every row has, and most to a rare modifier."""
    if path[0] not in cells.tables:
        return 1
    table, name, column = path
    if name not in (filled := cells.filled(table, column)):
        return 1.3 if filled else 1.6
    is_rare = len(filled) * 2 < len(cells.game.data[table]) and not cells.field(path).drawback
    return 2.5 if is_rare else 1


def _levels(cells: Addresses, table: str, field: schema.Field) -> dict[Path, float]:
    paths = [(*row, field.name) for row in cells.rows(table)]
    return {path: level(start) for path in paths if (start := cells.value(path)) is not None}


def _signs(field: schema.Field, levels: Sequence[float]) -> tuple[float, float]:
    """A column of penalties gets no bonus, and the reverse. An empty drawback only ever gets worse."""
    if not any(levels):
        levels = [rates.WORSE_STEP[field.drawback]] if field.drawback else [-1, 1]
    return -math.inf if min(levels) < 0 else 0, math.inf if max(levels) > 0 else 0


def _usual_ranges(cells: Addresses, table: str, field: schema.Field) -> Ranges:
    """A little beyond what a column spans, with its default and its goals' bounds, keeping to its signs."""
    if not (found := _levels(cells, table, field)):
        return {}
    levels = list(found.values())
    bounds = (each for goal in _goals_on(cells.game, table, field) for each in (goal.at_least, goal.at_most))
    wanted = [*levels, *(each for each in bounds if each is not None), *filter(None, [_default_level(field)])]
    # A drawback has room to set every row apart, and one with a rate has room to pay for any lead.
    margin = max(2, max(map(abs, levels)) // 2, len(levels) if field.drawback and not any(levels) else 0)
    if field.kind == "number" and (rate := rates.given(cells.game, table).get(field.name)):
        margin = max(margin, MOST_PRICE // rates.in_log_odds(rate))
    least, most = _signs(field, levels) if field.drawback or any(levels) else (0, math.inf)
    return dict.fromkeys(found, (max(least, min(wanted) - margin), min(most, max(wanted) + margin)))
