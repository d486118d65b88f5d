"""A gauntlet: one fighter against several foes in a row, with a rest between, exactly."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from tiltyard import progress
from tiltyard.errors import LimitError, TiltyardError, TooLargeError
from tiltyard.fights import figures
from tiltyard.fights.battle.battlefield import MOST_FIGHTS
from tiltyard.fights.duel import shares, ways_lost
from tiltyard.fights.matchup import FighterLike, First, Matchup, Tactics, terms_json
from tiltyard.fights.running.chain import A, B
from tiltyard.fights.running.enumerator import Enumerator
from tiltyard.games import phrases
from tiltyard.games.game import GameLike, load
from tiltyard.messages import remedy
from tiltyard.results import Json, Result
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
class Gauntlet(Result):
    a: str
    legs: tuple[Leg, ...]
    missing_per_roll: float
    _matchups: tuple[Matchup, ...]
    endings: dict[str, float] = field(default_factory=dict)
    """The chance that some foe stops the run in each way, such as "fled". An unnamed way is "out"."""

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
            "win": self.win,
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
    tactics: Tactics = "plain",
) -> Gauntlet:
    """The chance to get past each foe in turn. Best play looks at the present fight only."""
    game, question = load(game), object()
    matchups = [Matchup.of(game, a, foe, first, tactics, question) for foe in _each_foe(foes)]
    try:
        Matchup.check_orders(*matchups)
        return _in_turn(matchups)
    except TooLargeError as error:
        if len(matchups) == 1:
            raise
        raise _offering_a_day(error, [each.b.name for each in matchups]) from None


def _offering_a_day(error: TooLargeError, foes: list[str]) -> TooLargeError:
    """A duel's refusal offers a battle against its one foe, which would answer another question."""
    cause = str(error).partition("\n")[0].replace("this duel", "one of this gauntlet's duels")
    offer = next((each for each in error.terms if each.kind == "simulate"), None)
    if offer is None or len(foes) > MOST_FIGHTS:
        return TooLargeError(cause)
    return TooLargeError(f"{cause}\n" + remedy("simulate", **{**offer.facts, "b": foes}))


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
    """From a distribution of conditions: the chance to win, those after rest, the losses, and any cut-off."""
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
