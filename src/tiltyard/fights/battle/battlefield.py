"""Who takes the field, and under what rules of engagement."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypedDict

from tiltyard import names
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.matchup import FIRSTS, FighterLike, First, Matchup, Tactics, check_rounds, distinct
from tiltyard.fights.running import orders as ordering
from tiltyard.fights.running.chain import Chain, battle_chain
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.orders import Orders
from tiltyard.games import phrases
from tiltyard.games.game import Game, GameLike, load
from tiltyard.rules.faults import blaming_rules

Targeting = Literal["weakest", "spread", "random"]
TurnOrder = Literal["side", "alternating"]
Rest = Literal["none", "short", "long"]
Side = str | Sequence[tuple[int, FighterLike]]
"""As typed, such as "conan+3*joe"; or each fighter with its number."""

RESTS = ("none", "short", "long")
TARGETINGS = ("weakest", "spread", "random")
TURN_ORDERS = ("side", "alternating")
MOST_FIGHTERS = 500  # on one side
MOST_KINDS = 20  # of fighter on one side
MOST_FIGHTS = 20  # in a day
MOST_ROUNDS = 1_000_000


class Engagement(TypedDict, total=False):
    """A battle's rules of engagement. `Battlefield.of` has their defaults."""

    first: First
    tactics: Tactics
    targeting: Targeting | tuple[Targeting | None, Targeting | None] | None
    order: TurnOrder
    max_attackers: int | None
    max_rounds: int


@dataclass(frozen=True)
class Unit:
    count: int
    entrant: Entrant

    def __str__(self) -> str:
        return self.entrant.name if self.count == 1 else f"{self.count}*{self.entrant.name}"


@dataclass(frozen=True)
class Battlefield:
    game: Game
    sides: tuple[tuple[Unit, ...], ...]
    """Side A, and then its foes in each fight."""
    first: str
    orders: tuple[Orders, Orders]
    targeting: tuple[str | None, ...]
    """For A and its foes. None leaves it to each fighter."""
    order: str
    max_attackers: int | None
    max_rounds: int
    rests: tuple[str, ...] = ()
    """Between each two fights."""

    @classmethod
    def of(
        cls,
        game: GameLike,
        a: Side,
        *foes: Side,
        rests: str | Sequence[str] = "none",
        first: str = "toss",
        tactics: Tactics = "plain",
        targeting: str | tuple[str | None, str | None] | None = None,
        order: str = "side",
        max_attackers: int | None = None,
        max_rounds: int = 1_000,
    ) -> "Battlefield":
        game, orders = load(game), ordering.both(tactics)
        if any(each.best for each in orders):
            raise TiltyardError(
                "best play is solved for duels only. In a battle, use plain,always=OPTION or never=."
            )
        if max_attackers is not None and max_attackers < 1:
            raise TiltyardError(f"the most attackers on one target must be 1 or more, not {max_attackers}.")
        check_rounds(max_rounds, 1, MOST_ROUNDS)
        ours, theirs = (
            (targeting, targeting) if targeting is None or isinstance(targeting, str) else targeting
        )
        aims = tuple(
            None if each is None else names.find(each, TARGETINGS, "targeting") for each in (ours, theirs)
        )
        first, order = names.find(first, FIRSTS, "first side"), names.find(order, TURN_ORDERS, "turn order")
        if not 1 <= len(foes) <= MOST_FIGHTS:
            raise LimitError(f"a day has from 1 to the limit of {MOST_FIGHTS} fights, not {len(foes)}.")
        sides = tuple(_side(game, each) for each in (a, *foes))
        question = object()
        Matchup.check_orders(
            *(
                Matchup(game, x.entrant, y.entrant, first, orders, question)
                for x in sides[0]
                for side in sides[1:]
                for y in side
            )
        )
        return cls(
            game, sides, first, orders, aims, order, max_attackers, max_rounds, _rests(rests, len(foes))
        )

    @property
    def names(self) -> tuple[str, str]:
        ours, *theirs = ("+".join(map(str, side)) for side in self.sides)
        return distinct(ours, ", then ".join(theirs))

    @cached_property
    def units(self) -> list[Unit]:
        return [unit for side in self.sides for unit in side]

    @cached_property
    def fighters(self) -> list[int]:
        """For each fighter, A's first: its unit."""
        return [index for index, unit in enumerate(self.units) for _ in range(unit.count)]

    @cached_property
    def entrants(self) -> list[Entrant]:
        return [self.units[unit].entrant for unit in self.fighters]

    @cached_property
    def sizes(self) -> list[int]:
        return [sum(unit.count for unit in side) for side in self.sides]

    @cached_property
    def aims(self) -> list[str]:
        """For each unit: its targeting."""
        own = self.game.system.rule("targeting") or (lambda fighter: None)
        with blaming_rules():
            return [
                names.find(
                    self.targeting[place > 0] or own(unit.entrant.fighter) or "weakest",
                    TARGETINGS,
                    "targeting",
                )
                for place, side in enumerate(self.sides)
                for unit in side
            ]

    @cached_property
    def chain(self) -> Chain:
        system = self.game.system
        with blaming_rules():
            with_actions = system.needs_actions(unit.entrant.fighter for unit in self.units)
        return battle_chain(system, with_actions, frozenset(self.rests))

    @cached_property
    def limited(self) -> list[dict[str, int]]:
        """For each fighter: the uses of its limited abilities when it is fresh."""
        system = self.game.system
        with blaming_rules():
            fresh = [
                system.uses_of(each, system.start(each)) for each in (u.entrant.fighter for u in self.units)
            ]
        return [fresh[unit] for unit in self.fighters]

    @cached_property
    def fighter_names(self) -> list[str]:
        """Like fighters are numbered, across both sides."""
        called = [each.name for each in self.entrants]
        totals, seen, found = Counter(called), Counter[str](), []
        for name in called:
            seen[name] += 1
            found.append(f"{name} {seen[name]}" if totals[name] > 1 else name)
        return found

    def with_last(self, count: int) -> "Battlefield":
        """The same field, with this many in B's last unit."""
        *others, last = self.sides[1]
        return replace(self, sides=(self.sides[0], (*others, Unit(count, last.entrant))))


def _rests(rests: str | Sequence[str], fights: int) -> tuple[str, ...]:
    """One rest stands for all of them."""
    given = [
        names.find(each, RESTS, "rest") for each in (rests.split(",") if isinstance(rests, str) else rests)
    ]
    if len(given) not in (1, fights - 1):
        wanted = f"give one rest for them all, or one after each fight but the last ({fights - 1})"
        raise TiltyardError(f"{len(given)} rests do not fit this day: {wanted}.")
    return tuple(given * fights)[: fights - 1]


def _side(game: Game, side: Side) -> tuple[Unit, ...]:
    if isinstance(side, str):
        return _units(game, [(1, side)] if side in game.fighters else phrases.side(side), side)
    return _units(game, side, "+".join(f"{count}*{game.fighter(each).name}" for count, each in side))


def _units(game: Game, units: Sequence[tuple[int, FighterLike]], text: str) -> tuple[Unit, ...]:
    if any(count < 1 for count, _ in units):
        raise TiltyardError(f"in {text}, each unit needs at least one fighter.")
    if sum(count for count, _ in units) > MOST_FIGHTERS or len(units) > MOST_KINDS:
        raise LimitError(
            f"{text} is past the limit of {MOST_FIGHTERS} fighters in {MOST_KINDS} units on a side."
        )
    return tuple(Unit(count, Entrant.of(game.system, game.fighter(name))) for count, name in units)
