"""The question `conform`: checks that the solver, the narrator and battles agree about a system's rules.

Sampled counts are compared with the solved chances by Chernoff's bound.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any

from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.attack import Attack
from tiltyard.fights.battle.results import Battle
from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.duel import Duel
from tiltyard.fights.evaluation import machine_outlook
from tiltyard.fights.fighter_sheet import sheet
from tiltyard.fights.gauntlet import gauntlet
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.method import Method
from tiltyard.fights.play.playing import Playthrough
from tiltyard.fights.running.orders import BEST, PLAIN
from tiltyard.fights.running.players import Players
from tiltyard.games.game import GameLike, load
from tiltyard.progress import Progress, report, reporting_to, subtask
from tiltyard.results import Json, Result, once

MOST_MATCHUPS = 8
ROUNDS = 40  # that a sampled fight is followed for
BATTLES = 20_000
EXACTLY = 1e-9
UNLIKELY = 1e-6  # a sample this improbable counts as disagreeing


@dataclass(frozen=True)
class Finding:
    a: str
    b: str
    check: str
    passed: bool | None
    """None if the fight is too large for this check."""
    detail: str


@dataclass(frozen=True, repr=False)
class Conformance(Result):
    system: str
    findings: tuple[Finding, ...]

    @property
    def passed(self) -> bool:
        return all(each.passed is not False for each in self.findings)

    def to_json(self) -> Json:
        return {
            "system": self.system,
            "passed": self.passed,
            "findings": [asdict(each) for each in self.findings],
        }


def conform(game: GameLike, *, runs: int = 300, progress: Progress | None = None) -> Conformance:
    """Run the conformance checks on a game's first fighters, each against the next, narrating `runs` fights.

    A check that fails raises nothing: read `passed` and `findings`.

    >>> conform("smallest", runs=5).passed
    True
    """
    game = load(game)
    fit = [each for each in game.fighters.values() if not each.unfit()]
    if not fit or not 1 <= runs <= 100_000:
        raise TiltyardError("the checks need a game with a fighter, and from 1 to 100,000 runs.")
    pairs, findings = list(pairwise([*fit, fit[0]]))[:MOST_MATCHUPS], list[Finding]()
    with reporting_to(progress):
        for done, (a, b) in enumerate(pairs, 1):
            with subtask():
                findings += _Suite(Matchup.of(game, a, b, "a", "plain"), runs).run()
            report(done, len(pairs))
    return Conformance(game.system.name, tuple(findings))


class _Suite:
    def __init__(self, matchup: Matchup, fights: int) -> None:
        self.matchup, self.fights = matchup, fights

    def run(self) -> Iterator[Finding]:
        checks: dict[str, Callable[[], tuple[bool, str]]] = {
            "chances sum to 1": self.sums,
            "a replay is identical": self.replay,
            "narrated fights agree with the solver": self.narration,
            "simulated battles agree with the solver": self.battles,
            "best play is no worse than plain": self.best_play,
            "rest and sheet work": self.rest_and_sheet,
        }
        for name, check in checks.items():
            found: tuple[bool | None, str]
            try:
                found = check()
            except TiltyardError as error:
                found = None if isinstance(error, LimitError) else False, str(error)
            yield Finding(self.matchup.a.name, self.matchup.b.name, name, *found)

    @once
    def duel(self) -> Duel:
        return Duel(self.matchup, method=Method(exact=True))

    def sums(self) -> tuple[bool, str]:
        turn, duel = sum(Attack(self.matchup, {}).lost.values()), self.duel()
        whole = duel.win + duel.lose + duel.draw
        return max(abs(turn - 1), abs(whole - 1)) < EXACTLY, f"a turn {turn:.12f}, a duel {whole:.12f}"

    def _narrated(self, seed: int) -> tuple[str, int, list[Any]]:
        """One fight's outcome, its rounds and its turns."""
        if not self.matchup.system.needs_field:
            fight: Any = Playthrough(self.matchup, Players(seed))
        else:
            from tiltyard.fights.machine.narrator import Narrator

            fight = Narrator(self._outlook(), Players(seed), self.matchup.names, with_chances=False)
        return fight.run(ROUNDS), fight.round, fight.turns

    @once
    def _outlook(self) -> Any:
        return machine_outlook(Battlefield.of_duel(self.matchup), Method(simulate=True))

    def replay(self) -> tuple[bool, str]:
        for seed in range(5):
            if self._narrated(seed) != self._narrated(seed):
                return False, f"seed {seed} gave two different fights"
        return True, "5 seeds"

    def narration(self) -> tuple[bool, str]:
        outcomes = [self._narrated(seed)[:2] for seed in range(self.fights)]
        duel = self.duel()
        early = min(duel.rounds.median or ROUNDS, ROUNDS)
        ended_early = sum(outcome != "cut_off" and rounds <= early for outcome, rounds in outcomes)
        wins, losses = (sum(outcome == wanted for outcome, _ in outcomes) for wanted in ("win", "lose"))
        passed, detail = _compare(duel, wins, losses, self.fights)
        if passed and not _plausible(ended_early, self.fights, exact := 1 - duel.after(early).going):
            return False, f"{ended_early} of {self.fights} ended within {early} rounds, against {exact:.4f}"
        return passed, detail

    def battles(self) -> tuple[bool, str]:
        duel, field = self.duel(), replace(Battlefield.of_duel(self.matchup), max_rounds=ROUNDS)
        counts = Battle(field, Method(runs=BATTLES, seed=0, workers=1)).counts
        return _compare(duel, counts["win"], counts["lose"], BATTLES)

    def best_play(self) -> tuple[bool, str]:
        low, high = (
            Duel(replace(self.matchup, orders=each), method=Method(exact=True)).score
            for each in ((PLAIN, BEST), (BEST, PLAIN))
        )
        plain = self.duel().score
        detail = f"plain {plain:.6f}; if only A plays best {high:.6f}, if only B {low:.6f}"
        return low - EXACTLY <= plain <= high + EXACTLY, detail

    def rest_and_sheet(self) -> tuple[bool, str]:
        game, a, b = self.matchup.game, self.matchup.a.fighter, self.matchup.b.fighter
        legs = gauntlet(game, a, [b, b], first="a", tactics="plain", exact=True).legs
        entries = sheet(game, a).entries
        detail = f"two fights in a row {legs[1].past:.6f}; {len(entries)} entries"
        return abs(legs[0].past - self.duel().win) < EXACTLY, detail


def _compare(duel: Duel, wins: int, losses: int, runs: int) -> tuple[bool, str]:
    exact = duel.after(ROUNDS)
    expected = f"{exact.win * runs:,.1f} and {exact.lose * runs:,.1f}"
    detail = f"of {runs:,}, {wins:,} won and {losses:,} lost; expected {expected}"
    return _plausible(wins, runs, exact.win) and _plausible(losses, runs, exact.lose), detail


def _plausible(count: int, runs: int, chance: float) -> bool:
    """By Chernoff's bound, which holds for rare outcomes too."""
    parts = [(count, chance), (runs - count, 1 - chance)]
    surprise = sum(seen * math.log(seen / runs / max(expected, 1e-300)) for seen, expected in parts if seen)
    return surprise < -math.log(UNLIKELY)
