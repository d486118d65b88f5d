"""Transition tables: each phase's outcomes by input, shared by the fighters whom it treats alike.

This is memoization with dependency tracking. A rule is handed stand-ins that record which figures it reads
(`rules.read_tracking`), and its table then serves any fighters who agree on those figures.
"""

import math
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from operator import attrgetter, call
from typing import TYPE_CHECKING, Any

from tiltyard import progress
from tiltyard.errors import TooLargeError
from tiltyard.fights.running import purity_check
from tiltyard.fights.running.enumerator import Enumerator, Runs, Spread
from tiltyard.fights.running.orders import Orders
from tiltyard.rules import Fighter, Options, System
from tiltyard.rules.phases import Listed, Phase
from tiltyard.rules.read_tracking import StandIn, agrees, paths_read, stand_in_for
from tiltyard.rules.referee import NeedsShared

if TYPE_CHECKING:
    from tiltyard.fights.transitions.outcome_trees import Store

REPEATED_INPUTS = 4  # of each table of a designer's own system, to catch a rule that keeps state
MOST_RUNS = 4_000_000  # of the rules, for one phase of one fight
RUNS_TO_JUDGE = 40_000  # after which the runs still to come are estimated
WORK_TO_FILL = 60  # steps, for the cost of coming to a table at all

Paths = tuple[tuple[str, ...], ...]  # by fighter


class Table:
    """Holds for any fighters who agree on the figures that it has read."""

    def __init__(self, number: int, fighters: Sequence[Fighter], enumerator: Enumerator) -> None:
        self.number, self.rows, self.enumerator = number, fighters, enumerator
        self.fighters: list[Any] = [StandIn(each) for each in fighters]
        self.missing = 0.0  # the most that was cut off any one roll of unbounded dice
        self.steps = 0.0  # that filling it has taken
        self._runs = Runs(enumerator)
        self._listed: Listed | None = None
        self._repeats_left = 0 if enumerator.system.is_written else REPEATED_INPUTS

    def serves(self, fighters: Sequence[Fighter]) -> bool:
        """Whether it holds for these fighters. If so, it reads any further figures from them."""
        if not all(map(agrees, self.fighters, fighters)):
            return False
        for stand_in, fighter in zip(self.fighters, fighters, strict=True):
            stand_in_for(stand_in, fighter)
        self.rows = fighters
        return True

    def paths(self) -> Paths:
        return tuple(tuple(sorted(paths_read(each))) for each in self.fighters)

    def spreads(self, phase: Phase, inputs: Sequence[tuple[Any, Any, Any]]) -> list[Spread | None]:
        """The outcomes for each (what it sees, message, shared state); None if it needs an UNREAD state."""
        enumerator, found = self.enumerator, dict[int, Spread | None]()
        enumerator.missing, before, runs = 0.0, enumerator.runs, self._runs
        (attacker, target), allowed = self.fighters, enumerator.work_left
        enumerator.spend(WORK_TO_FILL)
        if phase.lister and not self._listed and not runs._is_watched:
            self._listed = phase.lister(runs, attacker, target)
        # Stepping by the golden ratio makes the first few a fair sample of the work to come.
        for index in sorted(range(len(inputs)), key=lambda index: index * 0.618 % 1):
            seen, message, shared = inputs[index]
            try:
                if self._listed:
                    runs._shared, enumerator.runs = shared, enumerator.runs + 1
                    found[index] = self._listed(seen, message)
                else:
                    found[index] = runs.spread(phase.rule, (attacker, target, seen, message), [], shared)
                if self._repeats_left and not self._listed:
                    self._repeats_left -= 1
                    again = runs.spread(phase.rule, (attacker, target, seen, message), [], shared)
                    purity_check.agree(phase.rule, found[index], again)
            except NeedsShared:
                found[index] = None
            enumerator.foresee(allowed, len(found) / len(inputs))
            if (done := enumerator.runs - before) > RUNS_TO_JUDGE:
                progress.checkpoint()
                if done * len(inputs) > MOST_RUNS * len(found) and len(found) < len(inputs):
                    raise TooLargeError(
                        f"its `{phase.name}` step has more than {MOST_RUNS:,} outcomes to work out"
                    )
        self.missing = max(self.missing, enumerator.missing)
        self.steps += allowed - enumerator.work_left if allowed < math.inf else 0
        return [found[index] for index in range(len(inputs))]


class Tables:
    """The tables of one system under one set of options. Hold `lock` while using them."""

    def __init__(self, system: System, options: Options, **settings: Any) -> None:
        self.system, self.options, self.lock = system, options, threading.RLock()
        self.summaries: dict[Any, Any] = {}  # of attacks from some phase on
        self._new_enumerator: Callable[..., Enumerator] = partial(Enumerator, system, options, **settings)
        self._enumerators: dict[tuple[Orders, Orders], Enumerator] = {}
        self._tables: dict[Any, _Filed] = {}
        self._count = 0
        self._paid: set[Table] = set()  # for, by the fight in hand
        self.last_sizes = [0] * 7  # of the arrays of the last search

    @cached_property
    def store(self) -> "Store":
        """Their entries, for compiled code. One attack needs none, and so does not wait for the compiler."""
        from tiltyard.fights.transitions.outcome_trees import Store

        return Store()

    @property
    def size(self) -> int:
        return (
            100 * self._count + 10 * len(self.summaries) + (self.store.size if "store" in vars(self) else 0)
        )

    @property
    def runs(self) -> int:
        return sum(each.runs for each in self._enumerators.values())

    @property
    def has_run_out(self) -> bool:
        return any(each.has_run_out for each in self._enumerators.values())

    def enumerator(self, orders: tuple[Orders, Orders]) -> Enumerator:
        if orders not in self._enumerators:
            self._enumerators[orders] = self._new_enumerator(orders)
        return self._enumerators[orders]

    def refill(self) -> None:
        """Begin another fight's allowance of work."""
        self._paid = set()
        for enumerator in self._enumerators.values():
            enumerator.refill()

    def table(self, of: Any, fighters: Sequence[Fighter], orders: tuple[Orders, Orders]) -> Table:
        """A table of a phase or a function. It holds for these fighters until it is next used for others."""
        filed = self._tables.setdefault((of, orders), _Filed())
        table = filed.find(fighters)
        if table is None:
            table, self._count = Table(self._count, fighters, self.enumerator(orders)), self._count + 1
            filed.add(table)
        if table not in self._paid:
            self._paid.add(table)
            table.enumerator.inherit(table.steps)
        return table


class _Filed:
    """One phase's tables, filed by some of the figures that each has read, so that few need be compared."""

    def __init__(self) -> None:
        self._by_paths: dict[Paths, dict[Any, list[Table]]] = {}

    def add(self, table: Table) -> None:
        paths = table.paths()
        self._by_paths.setdefault(paths, {}).setdefault(_figures(paths, table.rows), []).append(table)

    def find(self, fighters: Sequence[Fighter]) -> Table | None:
        for paths, by_figures in reversed(list(self._by_paths.items())):
            candidates: list[Table] = by_figures.get(_figures(paths, fighters), [])
            for table in candidates[::-1]:
                if table.serves(fighters):
                    return table
                if table.paths() != paths:  # it has read more since it was filed
                    candidates.remove(table)
                    self.add(table)
        return None


def _figures(paths: Paths, fighters: Sequence[Fighter]) -> Any:
    try:
        return hash(tuple(map(call, map(_reader, paths), fighters)))
    except Exception:  # such as a figure of a weapon, and this fighter has none
        return None


@lru_cache(maxsize=1024)
def _reader(paths: tuple[str, ...]) -> Callable[[Fighter], Any]:
    return attrgetter("__class__", *paths)
