"""Few, small edits that meet a game's goals, as up to three different tables."""

import copy
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Literal

from tiltyard import names
from tiltyard.balance.check import Check
from tiltyard.balance.diff import Edit, edits_between
from tiltyard.balance.judging import columns, goals
from tiltyard.balance.matchups.answer import Answer
from tiltyard.balance.matchups.bouts import tossed
from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.balance.matchups.loadouts import gear_tables, is_bare
from tiltyard.balance.tuning.evaluator import Evaluation
from tiltyard.balance.tuning.reasons import reasons
from tiltyard.balance.tuning.tuner import Tuner
from tiltyard.errors import LimitError
from tiltyard.games.game import Game, GameLike, load, rows_of
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json

BUDGET = 5_000
MOST_BUDGET = 1_000_000
Merit = Literal["fewest edits", "simplest", "most even", "most goals met", "nearest"]
PREFERABLE: tuple[Merit, ...] = ("fewest edits", "simplest", "most even", "nearest")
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

    def to_json(self) -> Json:
        return {
            "merits": list(self.merits),
            "edits": [each.to_json() for each in self.edits],
            "check": self.check and self.check.to_json(),
            "modifiers": self.modifiers,
            "lopsided": self.lopsided,
        }


class Tuning(Answer):
    def __init__(
        self, game: Game, cache: MatchupCache, seed: int, budget: int, refused: Sequence[str], prefer: str
    ) -> None:
        super().__init__(game, cache)
        tuner = self._tuner = Tuner(game, cache, seed, budget, refused)
        self.interrupted, self.tables = True, list[Proposal]()
        """The tables on offer. `game`, `edits` and `after` are those of the one preferred."""
        with suppress(KeyboardInterrupt):
            tuner.run()
            self.tables, self.interrupted = self._offered(), False
        self.tables = self.tables or [self._best_so_far()]
        super().__init__(game, cache)  # again, now that its fights have been fought
        self._chosen = next((each for each in self.tables if prefer in each.merits), self.tables[0])
        self.game = self._chosen.game
        """The tuned game, to `save`."""
        self.edits, self.before = self._chosen.edits, self._check(tuner.first)
        self.after = self._chosen.check
        """None if it was interrupted before these edits were checked."""
        self.passed = bool(self.after and self.after.passed)
        titles = [goals.title(each, game.system.health_name) for each in tuner.game.goals]
        self.conflicts = [
            Conflict(titles[number], [titles[each] for each in sorted(together - {number})] or None)
            for number, together in tuner.conflicts.items()
        ]
        self.seed, self.budget, self.evaluations, self.refused = (
            seed,
            budget,
            tuner.evaluator.spent,
            list(refused),
        )
        self._tunable = len(tuner.space.cells)
        del self._tuner  # with all its estimates

    def _preferring(self, table: Proposal) -> "Tuning":
        """The same tuning, with another of its `tables` as the one preferred."""
        other = copy.copy(self)
        other._chosen, other.game, other.edits, other.after = table, table.game, table.edits, table.check
        other.passed = bool(table.check and table.check.passed)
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

    def _offered(self) -> list[Proposal]:
        """Each merit goes to the table that has it. A table with none is not offered."""
        tuner = self._tuner
        if not (final := tuner.final) or not tuner.nearest:
            return [self._best_so_far()]
        if final.shortfall:
            if tuner.nearest.rank[0] >= final.rank[0]:
                return [self._proposal(final, "most goals met", "nearest")]
            return [self._proposal(final, "most goals met"), self._proposal(tuner.nearest, "nearest")]
        found = list(
            map(self._proposal, {each.edits: each for each in (final, *tuner.alternatives)}.values())
        )
        fewest = min(found, key=lambda each: len(each.edits))
        simplest = min([fewest, *found], key=lambda each: each.modifiers)
        evenest = min(found, key=lambda each: (each.lopsided or 0) - MORE_EVEN * (each in (fewest, simplest)))
        winners = dict(zip(PREFERABLE, (fewest, simplest, evenest), strict=False))
        tables = {id(each): each for each in winners.values()}.values()
        return [replace(t, merits=tuple(merit for merit in winners if winners[merit] is t)) for t in tables]

    def _proposal(self, result: Evaluation, *merits: Merit) -> Proposal:
        tuner = self._tuner
        game = tuner.space.applied(result.edits, self._game)
        why = reasons(tuner.evaluator, tuner.first or result, result)
        edits = [
            TunedEdit(e.path, e.before, e.after, why.get(e.path, "")) for e in edits_between(self._game, game)
        ]
        lopsided = tuner.lopsidedness(result)
        return Proposal(merits, game, edits, self._check(result), self._modifiers(game), lopsided)

    def _best_so_far(self) -> Proposal:
        """What there is to show without searching any further. A second interruption skips the reasons."""
        tuner, evaluator = self._tuner, self._tuner.evaluator
        kept = tuner.final or evaluator.unchecked or evaluator.best or tuner.first
        game = tuner.space.applied(kept.edits if kept else (), self._game)
        why = {}
        with suppress(KeyboardInterrupt):
            why = reasons(evaluator, tuner.first or kept, kept) if kept else {}
        edits = [
            TunedEdit(e.path, e.before, e.after, why.get(e.path, "")) for e in edits_between(self._game, game)
        ]
        is_checked = (
            kept and (tuner.final or not evaluator.unchecked) and len(kept.findings) == len(tuner.game.goals)
        )
        return Proposal(
            (), game, edits, self._check(kept if is_checked else None), self._modifiers(game), None
        )

    def _check(self, result: Evaluation | None) -> Check | None:
        tuner = self._tuner
        return result and Check(tuner.game, tuner.cache, list(result.findings.values()), not self._game.goals)

    def _modifiers(self, tuned: Game) -> int:
        fields = {table: columns.modifier_fields(self._game, table) for table in gear_tables(tuned)}
        rows = (
            (table, row) for table in fields for row in rows_of(tuned, table).values() if not is_bare(row)
        )
        return sum(len(columns.modifiers(row, fields[table])) for table, row in rows)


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
) -> Tuning:
    """Search for few, small edits that meet the goals, trying at most `budget` tables.

    `refuse` names cells to leave alone, such as "weapons.Mace.dice". `prefer` picks among the tables found:
    "fewest edits", "simplest" or "most even"; or, if none meets the goals, "nearest".
    A KeyboardInterrupt, from Ctrl-C or from `progress`, ends the search and keeps the best so far.
    """
    if not 1 <= budget <= MOST_BUDGET:
        raise LimitError(f"the budget must be from 1 to the limit of {MOST_BUDGET:,}, not {budget:,}.")
    game, prefer = load(game), names.find(prefer, PREFERABLE, "table to prefer")
    refused = [refuse] if isinstance(refuse, str) else refuse
    with reporting_to(progress):
        return Tuning(
            game, MatchupCache(game, tactics, scheduler, first=tossed(first)), seed, budget, refused, prefer
        )
