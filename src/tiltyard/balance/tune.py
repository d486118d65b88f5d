"""The question `tune`: few, small edits that meet a game's goals, offered as up to three tables.

`tuning` has the search, and defines its terms. A table's **merits** say why it is offered, such as that it is
the simplest.
"""

import copy
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Literal

from tiltyard import names
from tiltyard.balance.check import Check
from tiltyard.balance.diff import Edit, edits_between
from tiltyard.balance.judging import columns, goals
from tiltyard.balance.judging.findings import OUTDONE
from tiltyard.balance.matchups.answer import Answer
from tiltyard.balance.matchups.bouts import fair_first
from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.balance.matchups.loadouts import gear_tables, is_bare
from tiltyard.balance.tuning.cells import Path
from tiltyard.balance.tuning.drawbacks import going_rates
from tiltyard.balance.tuning.edit_sets import EditSet
from tiltyard.balance.tuning.evaluator import Evaluation
from tiltyard.balance.tuning.reasons import reasons
from tiltyard.balance.tuning.tuner import Tuner
from tiltyard.errors import LimitError
from tiltyard.fights.method import USUAL_SEED, Method
from tiltyard.games import phrases
from tiltyard.games.game import Game, GameLike, load, rows_of
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json

BUDGET = 5_000
MOST_BUDGET = 1_000_000
Merit = Literal["fewest edits", "simplest", "most even", "most goals met", "nearest", "out of character"]
PREFERABLE: tuple[Merit, ...] = ("fewest edits", "simplest", "most even", "nearest", "out of character")
ADDED_RATE = "Costs count only at a rate. At {}, their span about pays for that of the rows."
LAST_RATE = "1%"  # of a point of cost, in a table that has no drawback at all
NO_DRAWBACK = (
    "No figures were found that leave no row dominated, so the better rows get a price at this rate."
)
MORE_EVEN = 0.003  # of score: any less is no reason to offer another table


@dataclass(frozen=True)
class Conflict:
    goal: str
    """A goal that is not met."""
    with_goals: list[str] | None
    """The fewest other goals with which no table tried meets it. None if it was not met even alone."""


@dataclass(frozen=True)
class TunedEdit(Edit):
    reason: str = ""

    def to_json(self) -> Json:
        return {**super().to_json(), "reason": self.reason}


@dataclass(frozen=True)
class Proposal:
    """One tuned table."""

    merits: tuple[Merit, ...]
    game: Game
    edits: list[TunedEdit]
    check: Check | None
    modifiers: int
    """In the whole game's weapons and armor."""
    lopsided: float | None
    """The score in a class's most lopsided matchup, averaged over the classes that the goals compare."""
    gives_up: list[str]
    """How it departs from the character of the game's tables, if it does."""

    def to_json(self) -> Json:
        return {
            "merits": list(self.merits),
            "edits": [each.to_json() for each in self.edits],
            "check": self.check and self.check.to_json(),
            "modifiers": self.modifiers,
            "lopsided": self.lopsided,
            "gives_up": self.gives_up,
        }


class _Tunings:
    """Runs a tuner, and others with an added rate or out of character, and makes tables of what they find."""

    def __init__(
        self, game: Game, cache: MatchupCache, seed: int, budget: int, refused: Sequence[str]
    ) -> None:
        self.game, self.cache, self.seed, self.budget, self.refused = game, cache, seed, budget, refused
        self._cells = [each for each in refused if phrases.path(each)[0] != "balance"]
        self._rates: list[TunedEdit] = []  # those that the tuning adds to the game's settings
        self._tuners: list[Tuner] = []  # all that have searched
        self.tuner = self._new_tuner()  # the one whose table, which is in character, is offered
        self.tables: list[Proposal] = []
        self.untuned: Evaluation | None = None

    @property
    def spent(self) -> int:
        return sum(each.evaluator.spent for each in self._tuners)

    def _new_tuner(self, *more: TunedEdit, free: bool = False) -> Tuner:
        """A tuner with the budget that is left, for the game with the rates added so far and some `more`."""
        game = self.game.set({each.path: each.after for each in (*self._rates, *more)})
        self._tuners.append(
            Tuner(game, self.cache, self.seed, self.budget - self.spent, self._cells, free=free)
        )
        return self._tuners[-1]

    def search(self) -> None:
        """Search in character. Only if that falls short, search out of character from where it ended."""
        may_add_rates = len(self._cells) == len(self.refused)  # a refusal under `balance` forbids that
        goals.dry_run(self.cache, self.tuner.game)
        self.cache.total += self.budget
        self.untuned = self.tuner.evaluator.in_full(())
        if may_add_rates and self.untuned.shortfall:
            self._add_going_rates()
        self.tuner.run()
        if may_add_rates and not self.game.goals:
            self._add_prices(self.untuned)
        self.tuner.follow_up()
        self.tables, tuner = self._offered(), self.tuner
        kept = tuner.final or tuner.first or self.untuned
        if kept.shortfall and self.budget - self.spent > 1:
            (free := self._new_tuner(free=True)).run(tuner.space.by_path(kept.edits))
            if free.final and free.final.standing[:2] < kept.standing[:2]:
                found = self._proposal(free, free.final, "out of character")
                in_character = replace(found, merits=("fewest edits",))
                self.tables = [*self.tables, found] if found.gives_up else [in_character]

    def _add_going_rates(self) -> None:
        """Give costs that have no rate the one that their own table implies, so that they can be tuned."""
        cells = self.tuner.space.cells
        priced = {cell.row[0] for cell in cells if cell.column[1] == "cost" and not cell.is_unvalued}
        if found := going_rates(self.tuner.evaluator.full, self.tuner.game, priced):
            self._rates = [
                TunedEdit(path, None, rate, ADDED_RATE.format(rate)) for path, rate in found.items()
            ]
            self.tuner = self._new_tuner()

    def _add_prices(self, untuned: Evaluation) -> None:
        """The usual goals expect a better row to be paid for. One with no drawback gets a fair price."""
        tuner, kept = self.tuner, self.tuner.final
        if not kept or not tuner.nearest or self.budget - self.spent < 2:
            return
        rates = []
        for table in dict.fromkeys(str(tuner.game.goals[number].table) for number in kept.unmet()):
            drawbacks = [cell for cell in tuner.space.cells if cell.row[0] == table and cell.worse_step]
            if drawbacks and all(cell.is_unvalued and not cell.start for cell in drawbacks):
                rates.append(TunedEdit(("balance", "rates", f"{table}.cost"), None, LAST_RATE, NO_DRAWBACK))
        if not rates:
            return
        # Where rows were traps or obvious choices, the figures that best evened them out are kept.
        faults = (each for listed in untuned.findings.values() for each in listed if each.flaw)
        uneven = {each.blamed[0][0] for each in faults if each.flaw not in OUTDONE}
        start = {
            path: by for path, by in tuner.space.by_path(tuner.nearest.edits).items() if path[0] in uneven
        }
        (priced := self._new_tuner(*rates)).run(start)
        if priced.final and priced.final.standing[0] < kept.standing[0]:
            self.tuner, self._rates = priced, [*self._rates, *rates]

    def _offered(self) -> list[Proposal]:
        """Each merit goes to the table that has it. A table with none is not offered."""
        tuner = self.tuner
        if not (final := tuner.final) or not tuner.nearest:
            return [self.best_so_far()]
        if final.shortfall:
            if tuner.nearest.rank[0] >= final.rank[0]:
                return [self._proposal(tuner, final, "most goals met", "nearest")]
            return [
                self._proposal(tuner, final, "most goals met"),
                self._proposal(tuner, tuner.nearest, "nearest"),
            ]
        distinct = {each.edits: each for each in (final, *tuner.alternatives)}
        found = [self._proposal(tuner, each) for each in distinct.values()]
        fewest = min(found, key=lambda each: len(each.edits))
        simplest = min([fewest, *found], key=lambda each: each.modifiers)
        evenest = min(found, key=lambda each: (each.lopsided or 0) - MORE_EVEN * (each in (fewest, simplest)))
        winners = dict(zip(PREFERABLE, (fewest, simplest, evenest), strict=False))
        tables = {id(each): each for each in winners.values()}.values()
        return [replace(t, merits=tuple(merit for merit in winners if winners[merit] is t)) for t in tables]

    def _proposal(self, tuner: Tuner, result: Evaluation, *merits: Merit) -> Proposal:
        why = reasons(tuner.evaluator, self.untuned or result, result)
        game, edits = self._edited(tuner, result.edits, why)
        gives_up = list(tuner.space.character.departures(dict(result.edits)))
        lopsided = tuner.lopsidedness(result)
        return Proposal(
            merits, game, edits, self._confirmed(tuner, result), self._modifiers(game), lopsided, gives_up
        )

    def _confirmed(self, tuner: Tuner, result: Evaluation) -> Check | None:
        """The check of a result. A search favors lucky tables, so a simulated one is judged on new dice."""
        if not self.cache.is_sampled or not result.edits:
            return self.check_of(result)
        game, fresh = tuner.space.applied(result.edits, tuner.game), self.cache.afresh()
        fresh.efforts = fresh.efforts[:1]  # as in the search
        return Check(game, fresh, goals.judge_all(fresh, game), not self.game.goals)

    def _edited(self, tuner: Tuner, made: EditSet, why: Mapping[Path, str]) -> tuple[Game, list[TunedEdit]]:
        game = tuner.space.applied(made, self.game.set({each.path: each.after for each in self._rates}))
        cells = [
            TunedEdit(e.path, e.before, e.after, why.get(e.path, "")) for e in edits_between(self.game, game)
        ]
        return game, [*self._rates, *cells]

    def best_so_far(self) -> Proposal:
        """What there is to show without searching any further. A second interruption skips the reasons."""
        tuner, evaluator = self.tuner, self.tuner.evaluator
        kept = tuner.final or evaluator.unchecked or evaluator.best or tuner.first
        why = {}
        with suppress(KeyboardInterrupt):
            why = reasons(evaluator, self.untuned or kept, kept) if kept else {}
        game, edits = self._edited(tuner, kept.edits if kept else (), why)
        is_checked = (
            kept and (tuner.final or not evaluator.unchecked) and len(kept.findings) == len(tuner.game.goals)
        )
        return Proposal(
            (), game, edits, self.check_of(kept if is_checked else None), self._modifiers(game), None, []
        )

    def check_of(self, result: Evaluation | None) -> Check | None:
        tuner = self.tuner
        return result and Check(tuner.game, tuner.cache, list(result.findings.values()), not self.game.goals)

    def _modifiers(self, tuned: Game) -> int:
        fields = {table: columns.modifier_fields(self.game, table) for table in gear_tables(tuned)}
        rows = (
            (table, row) for table in fields for row in rows_of(tuned, table).values() if not is_bare(row)
        )
        return sum(len(columns.modifiers(row, fields[table])) for table, row in rows)


class Tuning(Answer):
    """The tuned `game` with its `edits`, and a check of it `before` and `after`."""

    def __init__(self, tunings: _Tunings, prefer: str) -> None:
        self.interrupted = True
        with suppress(KeyboardInterrupt):
            tunings.search()
            self.interrupted = False
        self.tables = tunings.tables or [tunings.best_so_far()]
        """The tables on offer. `game`, `edits` and `after` are those of the one preferred."""
        super().__init__(tunings.game, tunings.cache)
        self._choose(next((each for each in self.tables if prefer in each.merits), self.tables[0]))
        self.before, tuner = tunings.check_of(tunings.untuned), tunings.tuner
        titles = [goals.title(each, self._game.system.health_name) for each in tuner.game.goals]
        self.conflicts = [
            Conflict(titles[number], [titles[each] for each in sorted(together - {number})] or None)
            for number, together in tuner.conflicts.items()
        ]
        self.seed, self.budget, self.refused = tunings.seed, tunings.budget, list(tunings.refused)
        self.evaluations, self._tunable = tunings.spent, len(tuner.space.cells)

    def _choose(self, table: Proposal) -> None:
        self._chosen, self.edits = table, table.edits
        self.game = table.game
        """The tuned game, to `save`."""
        self.after = table.check
        """None if it was interrupted before these edits were checked."""
        self.passed = bool(table.check and table.check.passed)

    def _preferring(self, table: Proposal) -> "Tuning":
        """The same tuning, with another of its `tables` as the one preferred."""
        other = copy.copy(self)
        other._choose(table)
        return other

    def to_json(self) -> Json:
        plain = ("passed", "interrupted", "seed", "budget", "evaluations", "refused")
        return self._json(
            **{name: getattr(self, name) for name in plain},
            edits=[each.to_json() for each in self.edits],
            before=self.before and self.before.to_json(),
            after=self.after and self.after.to_json(),
            conflicts=[asdict(each) for each in self.conflicts],
            tables=[each.to_json() for each in self.tables],
        )


def tune(
    game: GameLike,
    *,
    seed: int = 0,
    budget: int = BUDGET,
    tactics: str | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
    refuse: str | Sequence[str] = (),
    prefer: str = "fewest edits",
    first: str = "toss",
    exact: bool = False,
    simulate: bool = False,
    runs: int | None = None,
    precision: float | None = None,
) -> Tuning:
    """Search for few, small edits that meet the goals, trying at most `budget` tables.

    `refuse` names cells to leave alone, such as "weapons.Mace.dice". `prefer` picks among the tables found:
    "fewest edits", "simplest" or "most even"; or, if none meets the goals, "nearest", or "out of character"
    for one that meets more of them by reordering rows, sharing out special rules or inventing costs. A
    KeyboardInterrupt, from Ctrl-C or from `progress`, ends the search and keeps the best so far. The other
    arguments are those of `check`.

    >>> goal = {"table": "weapons", "rows": "dagger", "measure": "lost", "at_least": 3}
    >>> {each.path[1]: each.after for each in tune(load("d20").set({"goals": [goal]})).edits}
    {'dagger': '1d4+1', 'rapier': '1d6+1', 'sword': '1d8+1'}
    """
    if not 1 <= budget <= MOST_BUDGET:
        raise LimitError(f"the budget must be from 1 to the limit of {MOST_BUDGET:,}, not {budget:,}.")
    game, prefer = load(game), names.find(prefer, PREFERABLE, "table to prefer")
    method = Method(exact, simulate, runs, precision, seed or USUAL_SEED)  # by default, the dice of `check`
    refused = [refuse] if isinstance(refuse, str) else refuse
    with reporting_to(progress):
        cache = MatchupCache(game, tactics, scheduler, first=fair_first(first), method=method)
        return Tuning(_Tunings(game, cache, seed, budget, refused), prefer)
