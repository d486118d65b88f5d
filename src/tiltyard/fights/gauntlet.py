"""The question `gauntlet`: one fighter against several foes in a row, with a rest between.

Each fight is a **leg**. The legs are solved one by one, each from the distribution of conditions that the
last one left. If that is too large, or best play must plan ahead, they are fought as one day of battles.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, Unpack

from tiltyard import progress
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights import figures
from tiltyard.fights.battlefield import Battlefield, check_orders
from tiltyard.fights.evaluation import by_machine, by_phases
from tiltyard.fights.factored import shares, ways_lost
from tiltyard.fights.matchup import FighterLike, First, Matchup, Tactics, terms_json
from tiltyard.fights.method import Basis, Flags, Method, WithBasis, margin
from tiltyard.fights.running.chain import A, B
from tiltyard.fights.running.enumerator import Enumerator
from tiltyard.fights.running.orders import without_skill
from tiltyard.games import phrases
from tiltyard.games.game import GameLike, load
from tiltyard.results import Json, Result, once
from tiltyard.rules.faults import blaming_rules

MOST_FOES = 200


@dataclass(frozen=True)
class Leg:
    foe: str
    win: float
    """The chance to beat this foe, having come this far."""
    past: float
    """The chance to beat this foe and all before it."""
    mean_health: float | None
    """After the rest that follows a win."""


@dataclass(frozen=True, repr=False)
class Gauntlet(Result, WithBasis):
    a: str
    legs: tuple[Leg, ...]
    missing_per_roll: float
    _matchups: tuple[Matchup, ...]
    endings: dict[str, float] = field(default_factory=dict)
    """The chance that some foe stops the run in each way, such as "fled". An unnamed way is "out"."""
    _basis: Basis = field(default_factory=Basis)
    _without_skill: "Callable[[], Gauntlet] | None" = field(default=None, compare=False)

    @once
    def plain_win(self) -> float | None:
        """`win` under plain play, which takes a second solve; None if nobody has a choice."""
        return self._without_skill().win if self._without_skill else None

    @property
    def _matchup(self) -> Matchup:
        return self._matchups[0]

    @property
    def win(self) -> float:
        """The chance to get past them all."""
        return self.legs[-1].past

    def to_json(self) -> Json:
        return {
            "a": self.a,
            **terms_json(self._matchup.first, self._matchup.orders),
            **self._basis.to_json(),
            "win": self.win,
            "plain_win": self.plain_win(),
            "legs": [asdict(leg) for leg in self.legs],
            "endings": self.endings,
            "missing_per_roll": self.missing_per_roll,
        }


def gauntlet(
    game: GameLike,
    a: FighterLike,
    foes: str | Sequence[FighterLike],
    *,
    first: First = "toss",
    tactics: Tactics = "best",
    **flags: Unpack[Flags],
) -> Gauntlet:
    """The chance that A gets past each foe in turn, with the system's rest between fights.

    The other arguments are those of `duel`. Under written rules, best play saves what later fights need. In a
    system in Python, it looks at the present fight only.

    >>> found = gauntlet("stagger", "joe", ["joe", "joe"])
    >>> round(found.legs[0].past, 3), found.win < 0.5
    (0.5, True)
    """
    game, question, method = load(game), object(), Method.of(**flags)
    matchups = [Matchup.of(game, a, foe, first, tactics, question) for foe in _each_foe(foes)]
    check_orders(*matchups)
    found, orders = _run(matchups, method), matchups[0].orders
    if orders == without_skill(orders) or not Battlefield.of_duel(*matchups).thinks:
        return found
    plain = [replace(each, orders=without_skill(orders)) for each in matchups]
    return replace(found, _without_skill=partial(_run, plain, method))


def _run(matchups: Sequence[Matchup], method: Method) -> Gauntlet:
    game = matchups[0].game
    whole = Battlefield.of_duel(*matchups)
    # A stock game plays each fight for its own sake, which keeps its gauntlets exact.
    plans_ahead = len(matchups) > 1 and "rules" in game.data and whole.thinks
    solved = None if plans_ahead else by_phases(whole, method, lambda: _in_turn(matchups), ("gauntlet",))
    return solved or _as_a_day(matchups, method)


def _as_a_day(matchups: Sequence[Matchup], method: Method) -> Gauntlet:
    from tiltyard.fights.battle import counts
    from tiltyard.fights.battle.runs import run
    from tiltyard.fights.machine.job import Job

    if matchups[0].system.is_written:
        fought = by_machine(
            Job(Battlefield.of_duel(*matchups), figures="battle", is_limited=False, rests_last=True), method
        )
        (sums, ways, missing) = counts.from_machine(fought)
        basis = fought.basis
        rested = fought.shares("health after rest")
    else:  # only written rules can be learned
        matchups = [replace(each, orders=without_skill(each.orders)) for each in matchups]
        sample = run(Battlefield.of_duel(*matchups), method, object())
        assert sample
        sums, ways, missing = sample
        runs, rested = int(sums.outcomes.sum()), {}
        basis = Basis(runs, margin([int(sums.outcomes[0]), runs - int(sums.outcomes[0])]), method.seed)
    legs, whole = list[Leg](), basis.runs or 1
    for number, (matchup, own) in enumerate(zip(matchups, sums.fights, strict=True)):
        past, reached = float(own[0]) / whole, float(own[: counts.ROUNDS].sum()) / whole
        health = rested[number] / past if number in rested else None
        legs.append(Leg(matchup.b.name, past / reached if past else 0.0, past, health))
    endings = {
        way: float(count) / whole for way, count in zip(ways, sums.losses[0], strict=False) if way and count
    }
    return Gauntlet(matchups[0].a.name, tuple(legs), missing, tuple(dict.fromkeys(matchups)), endings, basis)


def _in_turn(matchups: Sequence[Matchup]) -> Gauntlet:
    hero, legs, past, missing = matchups[0].a, list[Leg](), 1.0, 0.0
    conditions, endings = {hero.start: 1.0}, defaultdict[str, float](float)
    for matchup in matchups:
        progress.report(len(legs), len(matchups))
        win, conditions, losses, cut = _fight(matchup, conditions) if conditions else (0.0, {}, {}, 0.0)
        for way, chance in losses.items():
            endings[way] += max(past * chance, figures.LEAST)
        past, missing = max(past * win, figures.LEAST) if win else 0.0, max(missing, cut)
        with blaming_rules():
            health = figures.mean(figures.merged((hero.health(each), p) for each, p in conditions.items()))
        legs.append(Leg(matchup.b.name, win, past, health))
    return Gauntlet(hero.name, tuple(legs), missing, tuple(dict.fromkeys(matchups)), dict(endings))


def _each_foe(foes: str | Sequence[FighterLike]) -> list[FighterLike]:
    units: list[tuple[int, FighterLike]] = []
    for foe in [foes] if isinstance(foes, str) else foes:
        units += phrases.side(foe) if isinstance(foe, str) else [(1, foe)]
    count = sum(number for number, _ in units)
    if not 1 <= count <= MOST_FOES:
        raise (LimitError if count else TiltyardError)(
            f"a gauntlet has from 1 to {MOST_FOES} foes, not {count:,}."
        )
    return [foe for number, foe in units for _ in range(number)]


def _fight(
    matchup: Matchup, conditions: dict[Any, float]
) -> tuple[float, dict[Any, float], dict[str, float], float]:
    """Solve one leg, which A begins in any of `conditions`, each with its chance.

    Gives the chance to win, the conditions after the rest, the chance to lose in each way, and the most cut
    off any roll.
    """
    hero = matchup.a
    with blaming_rules():
        standing = {each: chance for each, chance in conditions.items() if not hero.is_out(each)}
    if not standing:
        return 0.0, {}, {}, 0.0
    fight = matchup.fight(starts=standing)
    visits = fight.visits(fight.beginning())
    arrivals, reached = visits[fight.endings], fight.reached[fight.endings]
    won = reached & (fight.winners == A)
    can_fail = (reached & ~won).any() or len(fight.endless) or len(standing) < len(conditions)
    win, _ = figures.honest([arrivals[won].sum(), 1], [bool(won.any()), bool(can_fail)])
    rested: dict[Any, float] = defaultdict(float)
    enumerator = Enumerator(hero.system, matchup.game.options)
    with blaming_rules():
        for condition, chance in shares(fight, fight.endings[won], arrivals[won], A):
            for after, share in enumerator.spread(hero.system.rested, hero.fighter, condition):
                rested[after] += chance * share
    lose = max(float(arrivals[fight.winners == B].sum()), figures.LEAST)
    return win, rested, ways_lost(fight, arrivals, A, lose), max(fight.missing, enumerator.missing)
