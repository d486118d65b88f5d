"""The cells that tuning may change, and the values that each may take."""

import math
from dataclasses import dataclass
from typing import Any

from tiltyard import dice, names
from tiltyard.balance.judging.score_matrix import WORSE_STEP
from tiltyard.balance.matchups.loadouts import gear_tables, is_bare, rows_named
from tiltyard.balance.vary import steps
from tiltyard.errors import TiltyardError
from tiltyard.games import phrases
from tiltyard.games.game import TABLES, Game, model_of, rows_of
from tiltyard.rules import schema

Path = tuple[str, ...]
Shift = tuple[int, ...]
"""How far a cell has moved: in its number; or, for plain dice, in their bonus, their count and their size."""

SIZES = (2, 3, 4, 6, 8, 10, 12, 20)
MOST_REACH = 200  # of one move


@dataclass(frozen=True, eq=False)
class Cell:
    path: Path
    start: Any
    least: float
    most: float
    weight: float  # what it counts for to touch it at all
    is_spare: bool  # no row fills its column in, and no range opens it
    worse_step: int  # for a drawback, the step that makes it worse; else 0

    @property
    def row(self) -> Path:
        return self.path[:-1]

    @property
    def unmoved(self) -> Shift:
        return (0,) * (3 if isinstance(self.start, dice.Dice) and self.start.simple else 1)

    def value(self, shift: Shift) -> Any:
        """As a game file would write it; None if that is out of range."""
        value = self.start
        if isinstance(value, bool):
            value = int(value)
        if any(shift[1:]):
            count, sides, bonus = value.simple
            sizes = sorted({*SIZES, sides})
            at = sizes.index(sides) + shift[2]
            if count + shift[1] < 1 or not 0 <= at < len(sizes):
                return None
            value = dice.parse(f"{count + shift[1]}d{sizes[at]}{bonus:+}")
        if not self.least <= _level(value) + shift[0] <= self.most:
            return None
        value = steps.stepped(value, shift[0])
        return bool(value) if isinstance(self.start, bool) else value

    def step(self, shift: Shift, axis: int, by: int) -> Shift | None:
        """A shift with one component moved, and further if the cell begins out of range."""
        for extra in range(MOST_REACH if axis == 0 and not any(shift) else 1):
            moved = (*shift[:axis], shift[axis] + by + extra * (1 if by > 0 else -1), *shift[axis + 1 :])
            if not any(moved) or self.value(moved) is not None:
                return moved
            if self.least <= _level(self.start) <= self.most:
                break
        return None

    def cost(self, shift: Shift) -> float:
        """What an edit counts for. Two small ones are gentler than one that is four times the size."""
        size = sum(abs(each) * weight for each, weight in zip(shift, (1, 2.5, 1), strict=False))
        return self.weight + size**1.3 / 2 if size else 0


def tunable(game: Game) -> list[Cell]:
    """By default, each whole number or dice in a column of gear that some row fills in; then spare cells."""
    ranges: dict[Path, tuple[float, float]] = {}
    tables = gear_tables(game)
    if not tables or any(goal.table in (None, "fighters") for goal in game.goals):
        tables.append("fighters")
    spare: dict[Path, tuple[float, float]] = {}
    for table in tables:
        for name, field in schema.describe(model_of(game, table)).items():
            if field.kind in steps.NUMBERS and not field.is_class:
                is_whole = field.kind in ("integer", "dice") or field.drawback
                is_filled = any(name in row for row in game.data[table].values())
                (ranges if is_whole and is_filled else spare).update(_usual_ranges(game, table, field))
    # A range for a few cells overrides one for many.
    given = [(_matches(game, pattern, "ranges"), bounds) for pattern, bounds in game.balance.ranges.items()]
    for paths, bounds in sorted(given, key=lambda each: -len(each[0])):
        ranges |= dict.fromkeys(paths, bounds)
    locked = {path for pattern in game.balance.locked for path in _matches(game, pattern, "locked")}
    spare = {path: bounds for path, bounds in spare.items() if path not in ranges}
    found = []
    for path, (least, most) in (ranges | spare).items():
        field, start = _field(game, path), _start(game, path)
        least = max(least, 0 if field.kind == "flag" else -math.inf if field.least is None else field.least)
        most = min(most, 1 if field.kind == "flag" else math.inf if field.most is None else field.most)
        if path not in locked and start is not None:
            worse_step = WORSE_STEP.get(field.drawback or "", 0)
            found.append(Cell(path, start, least, most, _weight(game, path), path in spare, worse_step))
    return found


def _weight(game: Game, path: Path) -> float:
    """Designers mind least a change to a figure that every row has, and most to a rare modifier."""
    if path[0] not in TABLES:
        return 1
    table, name, field = path
    filled = [each for each, row in game.data[table].items() if field in row]
    if name not in filled:
        return 1.3 if filled else 1.6
    is_rare = len(filled) * 2 < len(game.data[table]) and not _field(game, path).drawback
    return 2.5 if is_rare else 1


def _usual_ranges(game: Game, table: str, field: schema.Field) -> dict[Path, tuple[float, float]]:
    """A little beyond what a column spans, but not below 0 unless it already is, or is a penalty."""
    paths = [(table, name, field.name) for name, row in rows_of(game, table).items() if not is_bare(row)]
    levels = [_level(start) for path in paths if (start := _start(game, path)) is not None]
    if not levels:
        return {}
    # A drawback has room to set every row apart.
    margin = max(2, max(map(abs, levels)) // 2, len(paths) if field.drawback and not any(levels) else 0)
    is_signed = min(levels) < 0 or (field.drawback == "less" and not any(levels))
    least = min(levels) - margin if is_signed else max(0, min(levels) - margin)
    return dict.fromkeys(paths, (least, max(levels) + margin))


def _matches(game: Game, pattern: str, setting: str) -> list[Path]:
    """The cells that TABLE.ROW.FIELD or options.NAME stands for. `*`, or a part left off the end, is any."""
    try:
        top, *rest = phrases.path(pattern)
        top = names.find(top, ["options", *TABLES], "table")
        model = game.system.options if top == "options" else model_of(game, top)
        if top in TABLES and rest[:1] in ([], ["*"]) and not rows_of(game, top):
            return []
        if model is None or len(rest) > 1 + (top in TABLES):
            raise TiltyardError("expected a cell of this game, such as weapons.ROW.FIELD or options.NAME.")
        rest, fields = [*rest, "*", "*"], schema.describe(model)
        rows: list[Path] = [(top,)]
        if top in TABLES:
            row = rest.pop(0)
            rows = [(top, name) for name in rows_named(game, top, [row] * (row != "*"), bare=False)]
        wanted = list(fields) if rest[0] == "*" else [names.find(rest[0], fields, "field")]
        kinds = (*steps.NUMBERS, "flag")
        if setting == "ranges" and (rest[0] == "*" or fields[wanted[0]].kind not in kinds):
            raise TiltyardError("a range is for one field that holds a number, dice or a flag.")
    except TiltyardError as error:
        raise TiltyardError(f'{game.source}: balance.{setting}, "{pattern}": {error}') from None
    return [(*row, name) for row in rows for name in wanted]


def _field(game: Game, path: Path) -> schema.Field:
    return schema.describe(game.system.options if path[0] == "options" else model_of(game, path[0]))[path[-1]]


def _start(game: Game, path: Path) -> Any:
    field = _field(game, path)
    row = game.options if path[0] == "options" else rows_of(game, path[0])[path[1]]
    value = getattr(row, field.attribute)
    return 0 if value is None and field.drawback else value


def _level(value: Any) -> float:
    """What a range bounds: a number, or the mean roll of dice."""
    return float(value.distribution().mean if isinstance(value, dice.Dice) else value)
