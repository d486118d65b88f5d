"""The question `duel`: who wins, how long it takes, and how hurt the winner is.

`Duel` takes its figures from whichever method suits the fight: `factored.Factored`, `_FromMachine` or
`_FromBattles`. Who wins is worked out at once, and the rest when it is first read.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property, partial
from typing import Protocol, Unpack

from tiltyard.fights import figures
from tiltyard.fights.battlefield import Battlefield, check_orders
from tiltyard.fights.evaluation import by_machine, by_phases
from tiltyard.fights.factored import Factored, Standing
from tiltyard.fights.fought import Solved
from tiltyard.fights.matchup import FighterLike, First, Matchup, Tactics, check_rounds, terms_json
from tiltyard.fights.method import Basis, Flags, Method, WithBasis
from tiltyard.fights.running.chain import SIDES, A
from tiltyard.fights.running.orders import without_skill
from tiltyard.fights.solver.tally import Tally
from tiltyard.games.game import GameLike
from tiltyard.results import Json, Result, once

MOST_ROUNDS = 100_000


class _Figures(Protocol):
    """A duel's figures as one method gives them. A `side` is `chain.A` or `chain.B`."""

    basis: Basis
    chances: list[float]  # of a win, a loss, both out, and no end
    missing: float
    has_choices: bool  # that a side made as best it could
    size: int  # its positions, or 0 if it was simulated

    def rounds(self) -> Tally: ...

    def health_left(self, side: int) -> dict[int, float]: ...

    def ways_lost(self, side: int) -> dict[str, float]: ...

    def after(self, rounds: int) -> Standing: ...


class Duel(Result, WithBasis):
    """A duel's figures. Chances are A's. A draw is both sides out at once, or a fight that goes on forever.

    With `lump`, conditions that play alike are merged, which is quicker unless `after` is wanted.
    """

    def __init__(
        self, matchup: Matchup, rounds: int | None = None, method: Method | None = None, *, lump: bool = True
    ) -> None:
        self._method, self._after, (self.a, self.b) = method or Method(), rounds, matchup.names
        field = Battlefield.of_duel(matchup)
        way: _Figures | None = by_phases(
            field, self._method, partial(Factored, matchup, lump), ("duel", "lumped" if lump else "unlumped")
        )
        is_in_python = way is None and not field.system.is_written
        self._wanted_best = is_in_python and any(each.best for each in matchup.orders)
        if is_in_python:
            matchup = replace(matchup, orders=without_skill(matchup.orders))
            way = _FromBattles(Battlefield.of_duel(matchup), self._method)
        self._matchup, self._way = matchup, way or _FromMachine(field, self._method)
        self._basis, self.missing_per_roll = self._way.basis, self._way.missing
        self.win, self.lose, both_out, self.endless = self._way.chances
        self.draw = figures.honest(
            [both_out + self.endless, 1], [both_out + self.endless > 0, self.win + self.lose > 0]
        )[0]
        self.score = self.win + self.draw / 2

    @cached_property
    def rounds(self) -> Tally:
        """The round that it ends in, over the fights that end."""
        return self._way.rounds()

    @cached_property
    def health_left(self) -> dict[str, dict[int, float]]:
        """For "a" and "b": its health at the end, given that it wins."""
        return {name: self._way.health_left(side) for name, side in SIDES.items()}

    @cached_property
    def endings(self) -> dict[str, dict[str, float]]:
        """For "a" and "b": the chance that it loses in each way, such as "fled". An unnamed way is "out"."""
        return {name: self._way.ways_lost(side) for name, side in SIDES.items()}

    @once
    def plain_score(self) -> float | None:
        """A's score under plain play, which takes a second solve; None if best play had no choice to make."""
        if not self._way.has_choices:
            return None
        return Duel(
            replace(self._matchup, orders=without_skill(self._matchup.orders)), method=self._method
        ).score

    def after(self, rounds: int) -> Standing:
        """Where things stand after some whole rounds."""
        check_rounds(rounds, 0, MOST_ROUNDS)
        return self._way.after(rounds)

    def to_json(self) -> Json:
        matchup = self._matchup
        return {
            "a": matchup.a.name,
            "b": matchup.b.name,
            **terms_json(matchup.first, matchup.orders),
            **self._basis.to_json(),
            **{name: getattr(self, name) for name in ("win", "lose", "draw", "endless", "score")},
            "plain_score": self.plain_score(),
            "rounds": self.rounds.to_json(),
            "health_left": {name: figures.summary(each) for name, each in self.health_left.items()},
            "endings": self.endings,
            "missing_per_roll": self.missing_per_roll,
            **({} if self._standing is None else {"after": self._standing.to_json()}),
        }

    @cached_property
    def _standing(self) -> Standing | None:
        return None if self._after is None else self.after(self._after)


class _FromMachine:
    """A duel of written rules that does not suit the factored solver, solved or simulated."""

    def __init__(self, field: Battlefield, method: Method) -> None:
        from tiltyard.fights.machine.job import Job

        self._method, self._job = method, Job(field, figures="duel", is_limited=False)
        fought = self.fought = by_machine(self._job, method)
        self.basis, self.chances, self.missing = fought.basis, fought.chances, fought.missing
        self.size = len(fought.fight.graph.row) if isinstance(fought, Solved) else 0
        self.has_choices = fought.has_choices

    def rounds(self) -> Tally:
        return self.fought.rounds

    def health_left(self, side: int) -> dict[int, float]:
        return figures.shares(self.fought.shares("health", side - 1))

    def ways_lost(self, side: int) -> dict[str, float]:
        endings, found = self.fought.assembly.layout.endings, defaultdict[str, float](float)
        for state, chance in self.fought.shares("lost", side - 1).items():
            found[endings[state] or ""] += chance
        return (
            dict.fromkeys(found, self.chances[2 - side]) if len(found) == 1 else dict(sorted(found.items()))
        )

    def after(self, rounds: int) -> Standing:
        chances, going = self.fought.after(rounds, self._method)
        health = {name: figures.shares(going["going", side - 1]) for name, side in SIDES.items()}
        tracks = self.fought.assembly.layout.flags
        flags = {
            name: {
                each: share
                for each in tracks
                if (share := figures.shares(going["flag", side - 1, each]).get(1))
            }
            for name, side in SIDES.items()
        }
        return Standing(rounds, *chances, health, flags)  # type: ignore[call-arg,arg-type]


class _FromBattles:
    """A system in Python that is not solved is simulated by its battles, which give fewer figures."""

    has_choices, size = False, 0

    def __init__(self, field: Battlefield, method: Method) -> None:
        from tiltyard.fights.battle.results import Battle

        self._field, self._method, self._battle = field, method, (battle := Battle(field, method))
        self.basis, self.missing = battle._basis, battle.missing_per_roll
        self.chances = [battle.win, battle.lose, battle.draw - battle.cut_off, battle.cut_off]

    def rounds(self) -> Tally:
        return Tally.of(self._battle.rounds)

    def health_left(self, side: int) -> dict[int, float]:
        return {}

    def ways_lost(self, side: int) -> dict[str, float]:
        return self._battle.endings["a" if side == A else "b"]

    def after(self, rounds: int) -> Standing:
        chances = _FromBattles(replace(self._field, max_rounds=rounds), self._method).chances
        return Standing(rounds, *chances, {"a": {}, "b": {}}, {"a": {}, "b": {}})  # type: ignore[call-arg,arg-type]


def duel(
    game: GameLike,
    a: FighterLike,
    b: FighterLike,
    *,
    first: First = "toss",
    tactics: Tactics = "best",
    rounds: int | None = None,
    **flags: Unpack[Flags],
) -> Duel:
    """Who wins a fight to the end between A and B, how long it takes, and how hurt the winner is.

    `game` is a `Game`, a file or a stock game's name. A fighter is a row, or its name with any changes.
    `first` is "a", "b", "toss" (once) or "each" (a toss in every round). `tactics` is "best" or "plain", with
    any ",always=OPTION" or ",never=OPTION", or a pair of those. With `rounds`, the report also says where the
    fight stands after so many. Bad input raises `TiltyardError`.

    The answer is exact if that is quick, and otherwise simulated, as its `method` and `margin` say. The flags
    `exact`, `simulate`, `runs`, `precision`, `seed` and `workers` change that: see `Method`.

    >>> found = duel("pool", "hero", "hero,weapon=greatsword", first="a")
    >>> found.method, round(found.win, 3), found.rounds.median
    ('exact', 0.321, 7)
    """
    matchup, method = Matchup.of(game, a, b, first, tactics), Method.of(**flags)
    if rounds is not None:
        check_rounds(rounds, 0, MOST_ROUNDS)
    check_orders(matchup)
    return Duel(matchup, rounds, method, lump=rounds is None)
