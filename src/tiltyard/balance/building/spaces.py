"""What a budget of points can buy: one fighter's gear, or a squad of several kinds of fighter."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, permutations, product
from math import comb, floor, inf
from typing import Any, Protocol

from tiltyard.balance.matchups.loadouts import Loadout, Loadouts, as_group, is_bare, own_name, slot
from tiltyard.balance.vary.variant import cost_of, gear_of
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.battlefield import MOST_FIGHTERS
from tiltyard.games import labels
from tiltyard.games.game import rows_of
from tiltyard.rules import schema
from tiltyard.rules.rows import Row

Picks = tuple[int, ...]
"""One build: the place of a row in each table of gear, or the number of each kind of fighter."""

MOST_KINDS = 200
MOST_LISTS = 2_000  # for one field
SLACK = 1e-9  # for costs that are decimals


class Space(Protocol):
    """The builds that a budget allows."""

    def every(self) -> Iterator[Picks]: ...

    def near(self, picks: Picks) -> Iterator[Picks]:
        """The builds that differ from this one by one swap."""

    def cost(self, picks: Picks) -> float: ...

    def side(self, picks: Picks) -> Loadout: ...

    def label(self, picks: Picks) -> str:
        """The build as a side that can be typed."""


class Gear:
    """One fighter with a row from each table of gear, or with none where every row has a cost."""

    def __init__(self, loadouts: Loadouts, fighter: str, points: float | None) -> None:
        game, self.points = loadouts.game, inf if points is None else points + SLACK
        self.loadouts, (self.name, self.changes) = loadouts, own_name(game, fighter)
        fields = schema.describe(game.system.fighter).values()
        own = game.fighter(self.name, **self.changes)
        self.rows: dict[str, list[Any]] = {}  # by field: what it may hold
        for field in (each for each in fields if each.table and rows_of(game, each.table)):
            rows = rows_of(game, str(field.table))
            if field.name == slot(game, str(field.table)) and field.table in ("weapons", "armor"):
                has_none = not field.required and all(e.cost > 0 and not is_bare(e) for e in rows.values())
                self.rows[field.name] = [*rows, *["none"] * has_none]
            elif field.kind == "row":
                self.rows[field.name] = list(rows)
            elif field.kind == "list" and (held := len(gear_of(getattr(own, field.attribute)))):
                self.rows[field.name] = _lists(rows, held)
        if not self.rows:
            raise TiltyardError(f"{game.source} has no gear to choose, and no fighters with a cost to mix.")
        self._made: dict[Picks, Loadout | None] = {}
        if not any(True for _ in self.every()):
            costs = [self.cost(each) for each in self._made if self._made[each]]
            least = f" The cheapest costs {min(costs):g}." if costs else ""
            raise TiltyardError(f"no gear for {self.name} is within the budget.{least}")

    def every(self) -> Iterator[Picks]:
        return filter(self._is_allowed, product(*(range(len(each)) for each in self.rows.values())))

    def near(self, picks: Picks) -> Iterator[Picks]:
        """Another row of one table; and if that costs too much, the least saving that pays for it."""
        for each in self._changed(picks):
            if self._is_allowed(each):
                yield each
            elif paid := [
                other for other in self._changed(each) if other != picks and self._is_allowed(other)
            ]:
                yield max(paid, key=self.cost)

    def cost(self, picks: Picks) -> float:
        return cost_of(self.loadouts.game, self.name, self.side(picks).fighter)

    def side(self, picks: Picks) -> Loadout:
        found = self._made[picks]
        assert found
        return found

    def label(self, picks: Picks) -> str:
        return labels.fighter(self.name, self._gear(picks))

    def _gear(self, picks: Picks) -> dict[str, Any]:
        return self.changes | {
            held: rows[at] for (held, rows), at in zip(self.rows.items(), picks, strict=True)
        }

    def _changed(self, picks: Picks) -> Iterator[Picks]:
        for place, rows in enumerate(self.rows.values()):
            yield from ((*picks[:place], at, *picks[place + 1 :]) for at in range(len(rows)))

    def _is_allowed(self, picks: Picks) -> bool:
        if picks not in self._made:
            self._made[picks] = None
            with suppress(TiltyardError):  # the rules may refuse a fighter this gear
                fighter = self.loadouts.game.fighter(self.name, **self._gear(picks))
                self._made[picks] = self.loadouts.entry(fighter)
        return self._made[picks] is not None and self.cost(picks) <= self.points


def _lists(rows: Mapping[str, Row], held: int) -> list[list[str]]:
    """Lists of so many different rows, in the table's order; and shorter ones, if rows have a cost."""
    most = min(held, len(rows))
    sizes = range(0 if any(row.cost > 0 for row in rows.values()) else most, most + 1)
    if (count := sum(comb(len(rows), size) for size in sizes)) > MOST_LISTS:
        raise LimitError(
            f"{count:,} ways to pick {most} of {len(rows)} rows are past the limit of {MOST_LISTS:,}."
        )
    return [list(each) for size in sizes for each in combinations(rows, size)]


class Squads:
    """The squads to which nobody more can be added. Their fighters stand in the order of the table."""

    def __init__(self, loadouts: Loadouts, fighters: Sequence[str], points: float) -> None:
        rows, self.loadouts, self.points = loadouts.game.fighters, loadouts, points + SLACK
        self.kinds = [each for each in rows if each in fighters and rows[each].cost <= self.points]
        self.costs = [rows[each].cost for each in self.kinds]
        if not self.kinds:
            least = min(rows[each].cost for each in fighters)
            raise TiltyardError(f"no fighter is within the budget. The cheapest costs {least:g}.")
        if len(self.kinds) > MOST_KINDS:
            raise LimitError(f"{len(self.kinds):,} fighters are past the limit of {MOST_KINDS} to mix.")
        if self.points / min(self.costs) >= MOST_FIGHTERS + 1:
            raise LimitError(f"{points:g} points buy more than the limit of {MOST_FIGHTERS} fighters a side.")
        self._dearest_first = sorted(range(len(self.kinds)), key=lambda at: -self.costs[at])

    def every(self) -> Iterator[Picks]:
        def filled(counts: Picks, place: int) -> Iterator[Picks]:
            kind = self._dearest_first[place]
            if place + 1 == len(self.kinds):
                yield self._with(counts, kind, self._room(counts, kind))
                return
            for count in range(self._room(counts, kind), -1, -1):
                yield from filled(self._with(counts, kind, count), place + 1)

        return filled((0,) * len(self.kinds), 0)

    def near(self, picks: Picks) -> Iterator[Picks]:
        """Trade one, half or all of a kind, or the whole squad, for another kind; then spend what is left."""
        kinds = range(len(picks))
        trades = [((0,) * len(picks), new) for new in kinds]
        for old, new in permutations(kinds, 2):
            fewer = {max(0, picks[old] - 1), picks[old] // 2, 0} - {picks[old]}
            trades += [(self._with(picks, old, count), new) for count in sorted(fewer)]
        for counts, new in trades:
            for kind in (new, *self._dearest_first):
                counts = self._with(counts, kind, counts[kind] + self._room(counts, kind))
            yield counts

    def cost(self, picks: Picks) -> float:
        return sum(count * cost for count, cost in zip(picks, self.costs, strict=True))

    def side(self, picks: Picks) -> Loadout:
        return as_group([(count, self.loadouts.equipped({}, name)) for count, name in self._units(picks)])

    def label(self, picks: Picks) -> str:
        return labels.side(self._units(picks), self.kinds)

    def _units(self, picks: Picks) -> list[tuple[int, str]]:
        return [(count, name) for count, name in zip(picks, self.kinds, strict=True) if count]

    def _room(self, counts: Picks, kind: int) -> int:
        return floor((self.points - self.cost(counts)) / self.costs[kind])

    @staticmethod
    def _with(counts: Picks, kind: int, count: int) -> Picks:
        return (*counts[:kind], count, *counts[kind + 1 :])
