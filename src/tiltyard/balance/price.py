"""The question `price`: fair point costs for a game's fighters, or for its gear as upgrades.

An **entrant** is a fighter whose battles are fought: a row, or the reference fighter holding one. Its
**worth** is its fair cost, gear and all. `pricing` lists the steps.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltyard import names
from tiltyard.balance.diff import edits_between
from tiltyard.balance.matchups.bouts import in_battles
from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.balance.matchups.loadouts import Loadouts, own_name
from tiltyard.balance.matchups.racing import Floats
from tiltyard.balance.pricing import formula as formulas
from tiltyard.balance.pricing import hybrids, scales
from tiltyard.balance.pricing.fit import FORCE, MOST_FORCE, RUNS, Fit, Terms, fitted
from tiltyard.balance.vary.variant import gear_of, table_path
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.matchup import Tactics
from tiltyard.fights.method import SIMULATED, Method
from tiltyard.games import phrases
from tiltyard.games.game import Game, GameLike, load, model_of, rows_of, tables_of
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json, Result
from tiltyard.rules import schema
from tiltyard.rules.rows import Row

MOST_RUNS = 100_000
MOST_ROWS = 500
MOST_FOES = 6  # of the game's other fighters, against whom gear is priced
COUNTER = 1.25  # times the points that a fighter needs against its counter


@dataclass(frozen=True)
class Counter:
    """A pair that is lopsided at the fair costs, which suit the other pairs."""

    winner: str
    loser: str
    times: float | None
    """The loser is even with this many times the winner's points. None if no number of them is enough."""


class Prices(Result):
    """The fair `costs` of a table's rows, and the pairs that no price makes even."""

    def __init__(
        self,
        game: Game,
        table: str,
        rows: Mapping[str, Row],
        cache: MatchupCache,
        sampling: Terms,
        stats: Sequence[str] | None,
    ) -> None:
        """`stats` are those for a formula. If it is empty the best few are found; if None, there is none."""
        self._game, self._sampling, self.table = game, sampling, table
        self.reference = Loadouts(game).reference
        self.runs, self.seed, self.size = sampling.runs, sampling.seed, sampling.size
        fighters = _entrants(game, table, list(rows))
        formulas.varying_stats(rows, stats or ())  # so that a misspelled one is refused at once
        fit = fitted(cache, game, list(fighters.values()), sampling)
        self._names, present = list(fighters), np.array([row.cost for row in rows.values()])
        scale = self._scale(fit, present)
        self._basis, self._anchor = scale.basis, self._names[int(scale.anchor.argmax())]
        is_whole = schema.describe(model_of(game, table))["cost"].kind == "integer"
        self.rows = [scale.price(fit, at, name, present[at].item(), is_whole) for at, name in enumerate(rows)]
        self.costs = {each.row: each.fair for each in self.rows}
        """By row. For gear, that is what it adds to a fighter's cost."""
        self._compare(fit, present)
        self.tactics = dict(zip("ab", in_battles(game, cache.orders), strict=True))
        self.method, self._is_learned = SIMULATED, cache.is_learned
        spans = ((each.interval, worth) for each, worth in zip(self.rows, scale.worths, strict=False))
        self.margin = max(float((ends[1] - ends[0]) / 2 / worth) for ends, worth in spans if ends)
        """The widest half of a cost's 95% interval, as a share of the fighter's worth."""
        priced = {at: each for at, each in enumerate(self.rows) if each.fair is not None}
        self.formula = None
        """None if no simple formula comes near enough to price a new row by."""
        if stats is not None:
            self.formula = self._formula(cache, scale, list(priced), list(fighters.values()), stats)
        self.game = game.set({(table, e.row, "cost"): e.fair for e in priced.values() if e.fair != e.present})
        """The game with the fair costs, to `save`."""
        self.edits = edits_between(game, self.game)

    def _scale(self, fit: Fit, present: Floats) -> scales.Scale:
        if np.isfinite(fit.log_costs[: len(present)]).sum() < 2:
            raise TiltyardError(f"no two of the {self.table} have an even battle, so none can be priced.")
        reference = own_name(self._game, self.reference)[0]
        if self.table != "fighters":
            return scales.for_upgrades(fit, present, self._game.fighters[reference].cost)
        return scales.for_fighters(
            fit, present, self._names.index(reference) if reference in self._names else 0
        )

    def _formula(
        self,
        cache: MatchupCache,
        scale: scales.Scale,
        priced: list[int],
        fighters: list[str],
        stats: Sequence[str],
    ) -> formulas.Formula | None:
        game, listed = self._game, list(rows_of(self._game, self.table).values())
        rows, worths = {listed[at].name: listed[at] for at in priced}, scale.worths[priced]
        held = () if self.table == "fighters" else table_path(game, self.table)[1:]
        paths = [("a", *held, *each.split(".")) for each in formulas.varying_stats(rows)]
        is_wanted = len(rows) >= formulas.LEAST_ROWS
        made = hybrids.hybrids_of(cache, game, [fighters[at] for at in priced], paths) if is_wanted else None
        more: list[Row] = [
            next(row for row in gear_of(each) if row.table == self.table) if held else each
            for each in (made.fighters if made else ())
        ]

        def costs(known: NDArray[np.bool_]) -> tuple[Floats, Floats]:
            every = np.concatenate([worths, made.worths(worths, known) if made else []])
            fair = every + scale.offset
            # An upgrade that is worth next to nothing may be missed by more than its own cost.
            return fair, np.maximum(np.abs(fair), scales.TOLERANCE * every)

        return formulas.formula(rows, costs, stats, more)

    def _compare(self, fit: Fit, present: Floats) -> None:
        """How even the pairs are at the fair costs and at the present ones, and which are not."""
        self.pairs, self.counters, self.stalemates = len(fit.ratios), list[Counter](), list[tuple[str, str]]()
        misses, present_misses = [], []
        for (a, b), found in fit.ratios.items():
            if min(a, b) >= len(present):  # two of the foes that gear is priced against
                continue
            miss = found.log_ratio - float(fit.log_costs[a] - fit.log_costs[b])
            if found.outcome == "stalemate":
                self.stalemates.append((self._names[a], self._names[b]))
            elif found.outcome != "even":
                winner, loser = (a, b) if found.outcome == "a_always" else (b, a)
                self.counters.append(Counter(self._names[winner], self._names[loser], None))
            elif math.isfinite(miss):
                misses.append(abs(miss))
                if abs(miss) > math.log(COUNTER):
                    winner, loser = (a, b) if miss > 0 else (b, a)
                    times = math.exp(abs(miss))
                    self.counters.append(Counter(self._names[winner], self._names[loser], times))
                if self.table == "fighters" and min(present[a], present[b]) > 0:
                    present_misses.append(abs(found.log_ratio - math.log(present[a] / present[b])))
        self.counters.sort(key=lambda each: -(each.times or math.inf))
        self.miss: float = math.expm1(np.mean(misses))
        """The share of further points that the weaker side of a pair typically needs, at the fair costs."""
        self.present_miss = math.expm1(np.mean(present_misses)) if present_misses else None

    def to_json(self) -> Json:
        found = ("table", "costs", "miss", "present_miss", "pairs")
        terms = ("runs", "seed", "size", "reference", "tactics", "method", "margin")
        return {
            **{name: getattr(self, name) for name in (*found, *terms)},
            "rows": [asdict(each) for each in self.rows],
            "counters": [asdict(each) for each in self.counters],
            "stalemates": [list(each) for each in self.stalemates],
            "formula": self.formula and asdict(self.formula),
            "edits": [each.to_json() for each in self.edits],
        }


def price(
    game: GameLike,
    table: str = "fighters",
    *,
    formula: Sequence[str] = (),
    size: int = FORCE,
    runs: int = RUNS,
    seed: int = 0,
    targeting: str | None = None,
    max_attackers: int | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
    tactics: Tactics | None = None,
    exact: bool = False,
    simulate: bool = False,
    precision: float | None = None,
) -> Prices:
    """Fit costs to all the rows of a table together, so that forces of equal points are as even as can be.

    A force has the points of `size` of the dearest fighter. `runs` is the battles behind each figure;
    with a `precision`, there are more until each cost is within that share of its fighter's worth.
    `targeting` overrides each fighter's own.
    `formula` names the stats for a formula; by default the few that fit best are used.

    >>> costs = price("d20", runs=50).costs
    >>> costs["soldier"], costs["duelist"] < costs["raider"]
    (100, True)
    """
    if not 1 <= runs <= MOST_RUNS:
        raise LimitError(f"runs must be from 1 to the limit of {MOST_RUNS:,}, not {runs:,}.")
    if not 1 <= size <= MOST_FORCE:
        raise LimitError(f"a force must be from 1 to the limit of {MOST_FORCE} fighters, not {size:,}.")
    if exact:
        raise TiltyardError("prices are found by simulating battles, so they cannot be exact.")
    Method(simulate=simulate, precision=precision)  # refuses a precision that is out of range
    game = load(game)
    table = names.find(table, tables_of(game), "table")
    sampling = Terms(runs, seed, size, targeting, max_attackers)
    stats = [formula] if isinstance(formula, str) else formula
    with reporting_to(progress):
        cache = MatchupCache(game, tactics, scheduler)
        found = Prices(game, table, rows_of(game, table), cache, sampling, stats)
        while precision and found.margin > precision and sampling.runs < MOST_RUNS:
            more = math.ceil(1.2 * sampling.runs * (found.margin / precision) ** 2)
            sampling = sampling._replace(runs=min(MOST_RUNS, more))
            found = Prices(game, table, rows_of(game, table), cache, sampling, stats)
        return found


def _entrants(game: Game, table: str, rows: list[str]) -> dict[str, str]:
    """Each entrant as a side that can be typed, by its title. The table's own rows come first."""
    if len(rows) < 2:
        raise TiltyardError(f"{game.source} needs two or more {table} to price, since a price is relative.")
    if len(rows) > MOST_ROWS:
        raise LimitError(f"pricing {len(rows):,} rows is past the limit of {MOST_ROWS}.")
    if table == "fighters":
        return {row: _spelled(row, {}) for row in rows}
    held, (name, changes) = table_path(game, table)[1], own_name(game, Loadouts(game).reference)
    others = [each for each in game.fighters if each != name and not game.fighters[each].unfit()][:MOST_FOES]
    return {
        **{f"{name} with {row}": _spelled(name, {**changes, held: row}) for row in rows},
        name: _spelled(name, changes),
        **{each: _spelled(each, {}) for each in others},
    }


def _spelled(name: str, changes: Mapping[str, Any]) -> str:
    return ",".join(
        [phrases.spell_value(name), *(f"{k}={phrases.spell_value(v)}" for k, v in changes.items())]
    )
