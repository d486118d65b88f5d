"""Whether a game meets its goals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Unpack

from tiltyard.balance.judging import goals
from tiltyard.balance.judging.findings import Finding, shortfall
from tiltyard.balance.matchups.answer import Answer, finite
from tiltyard.balance.matchups.bouts import fair_first
from tiltyard.balance.matchups.cache import MatchupCache
from tiltyard.fights.method import Method, Sampling
from tiltyard.games.game import Game, GameLike, load
from tiltyard.games.goals import Goal
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json


@dataclass(frozen=True)
class Outcome:
    """One goal, with what was found about it."""

    name: str
    goal: Goal
    findings: list[Finding]
    empty: list[str]
    """The classes that it names, but in which it finds no row."""
    passed_plain: bool | None = None
    """Whether it is met under plain tactics. None if those were asked for, or nobody has a choice."""

    @property
    def failures(self) -> list[Finding]:
        return [each for each in self.findings if each.flaw]

    @property
    def close_calls(self) -> list[Finding]:
        return [each for each in self.findings if each.too_close]

    @property
    def passed(self) -> bool:
        """Whether nothing is shown to fail it. There may still be `close_calls`."""
        return not self.failures

    def to_json(self) -> Json:
        findings = [
            {"subject": each.subject, "flaw": each.flaw, "value": each.value and finite(each.value)}
            | {"others": list(each.others)}
            | ({"gear": each.gear} if each.gear else {})
            | ({"too_close": each.too_close} if each.too_close else {})
            for each in self.findings
        ]
        passed = {"passed": self.passed, "passed_plain": self.passed_plain}
        close = bool(self.close_calls)
        return {"name": self.name, **passed, "too_close": close, "findings": findings, "empty": self.empty}


class Check(Answer):
    """An outcome for each of the `goals`. It has `passed` if none is shown to fail."""

    def __init__(
        self, game: Game, cache: MatchupCache, findings: Sequence[list[Finding]], is_usual: bool
    ) -> None:
        super().__init__(game, cache)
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
    first: str = "toss",
    **flags: Unpack[Sampling],
) -> Check:
    """Judge each of a game's goals. A game without any is held to the usual ones.

    A goal that fails raises nothing: read `passed`. `first` is "toss" or "each", since a verdict must favor
    neither side. The other arguments are those of `grid`.

    >>> brisk = {"measure": "rounds", "attacker": "soldier", "target": "raider", "at_most": 4}
    >>> (goal,) = check(load("d20").set({"goals": [brisk]})).goals
    >>> [(each.flaw, round(each.value, 1)) for each in goal.failures]
    [('too_high', 4.1)]
    """
    game = load(game)
    with reporting_to(progress):
        held = goals.with_goals(game)
        cache = MatchupCache(game, tactics, scheduler, first=fair_first(first), method=Method.of(**flags))
        goals.dry_run(cache, held)
        found = Check(held, cache, goals.judge_all(cache, held), not game.goals)
        if plain := cache.unplanned():
            unplanned = zip(found.goals, goals.judge_all(plain, held), strict=True)
            found.goals = [replace(goal, passed_plain=not shortfall(each)) for goal, each in unplanned]
        return found
