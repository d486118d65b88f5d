"""Whether a game meets its goals."""

from collections.abc import Sequence
from dataclasses import dataclass

from tiltyard.balance import goals
from tiltyard.balance.answer import Answer, finite
from tiltyard.balance.arena import Arena, Given, Measurer, Pair
from tiltyard.balance.goals import Finding
from tiltyard.balance.measures import Measure
from tiltyard.balance.roster import Roster, gear_tables, is_bare
from tiltyard.errors import TiltyardError
from tiltyard.games.game import Game, GameLike, load
from tiltyard.games.goals import Goal
from tiltyard.results import Json, Progress

USUAL_FLAWS = {
    "weapons": ["duplicate", "dominated", "trap", "obvious_choice"],
    "armor": ["duplicate", "dominated"],  # better armor is meant to win, and to be paid for outside the fight
}


@dataclass(frozen=True)
class Outcome:
    name: str
    goal: Goal
    findings: list[Finding]
    empty: list[str]
    """The classes that it names, but in which it finds no row."""

    @property
    def failures(self) -> list[Finding]:
        return [each for each in self.findings if each.flaw]

    @property
    def passed(self) -> bool:
        return not self.failures

    def to_json(self) -> Json:
        findings = [
            {
                "subject": each.subject,
                "flaw": each.flaw,
                "value": None if each.value is None else finite(each.value),
                "others": list(each.others),
            }
            for each in self.findings
        ]
        return {"name": self.name, "passed": self.passed, "findings": findings, "empty": self.empty}


class Check(Answer):
    def __init__(self, game: Game, arena: Arena, findings: Sequence[list[Finding]], is_usual: bool) -> None:
        super().__init__(game, arena)
        self._is_usual = is_usual  # the game has no goals of its own
        self.goals = [
            Outcome(goals.title(goal, game.system.health_name), goal, each, goals.empty(game, goal))
            for goal, each in zip(game.goals, findings, strict=True)
        ]
        self.passed = all(each.passed for each in self.goals)

    def to_json(self) -> Json:
        return self._json(passed=self.passed, goals=[each.to_json() for each in self.goals])


def check(
    game: GameLike,
    *,
    tactics: str | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
) -> Check:
    """Judge each of a game's goals, exactly. A game without any is held to the usual ones."""
    game = load(game)
    aimed, arena = with_goals(game), Arena(game, tactics, progress, scheduler)
    rehearse(arena, aimed)
    return Check(aimed, arena, _judged(arena, aimed), not game.goals)


def rehearse(arena: Arena, game: Game) -> None:
    """Go through the goals without solving a fight, so that a slip in the last is not found a minute late."""
    _judged(_Rehearsal(arena), game)


class _Rehearsal:
    def __init__(self, arena: Arena) -> None:
        self.arena, self.built = arena, arena.built

    def measure(self, measure: Measure, pairs: Sequence[Pair], given: Given = ()) -> list[float]:
        if measure.kind == "attack" or given:
            return self.arena.measure(measure, pairs, given)
        return [0.5] * len(pairs)


def _judged(arena: Measurer, game: Game) -> list[list[Finding]]:
    roster = Roster(game, arena.built)
    return [goals.judge(arena, roster, number) for number in range(len(game.goals))]


def with_goals(game: Game) -> Game:
    if game.goals:
        return game
    tables = [table for table in gear_tables(game) if not all(map(is_bare, game._rows(table).values()))]
    if not tables:
        raise TiltyardError(
            f"{game.source} has no [[goals]], and no weapons or armor to hold to the usual ones."
        )
    return game.set({"goals": [{"table": table, "forbid": USUAL_FLAWS[table]} for table in tables]})
