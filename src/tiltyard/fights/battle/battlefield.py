"""Who takes the field, and under what rules of engagement."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypedDict

from tiltyard import names
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.matchup import FIRSTS, First, Matchup, Tactics, check_rounds, distinct
from tiltyard.fights.running import orders as ordering
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.orders import Orders
from tiltyard.games import phrases
from tiltyard.games.game import Game, GameLike, load

Targeting = Literal["weakest", "spread", "random"]
TurnOrder = Literal["side", "alternating"]

TARGETINGS = ("weakest", "spread", "random")
TURN_ORDERS = ("side", "alternating")
MOST_FIGHTERS = 500  # on one side
MOST_KINDS = 20  # of fighter on one side
MOST_ROUNDS = 1_000_000


class Engagement(TypedDict, total=False):
    """A battle's rules of engagement. `Battlefield.of` has their defaults."""

    first: First
    tactics: Tactics
    targeting: Targeting | tuple[Targeting, Targeting]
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
    sides: tuple[tuple[Unit, ...], tuple[Unit, ...]]
    first: str
    orders: tuple[Orders, Orders]
    targeting: tuple[str, str]
    order: str
    max_attackers: int | None
    max_rounds: int

    @classmethod
    def of(
        cls,
        game: GameLike,
        a: str,
        b: str,
        *,
        first: str = "toss",
        tactics: Tactics = "plain",
        targeting: str | tuple[str, str] = "weakest",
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
        ours, theirs = (targeting, targeting) if isinstance(targeting, str) else targeting
        aims = names.find(ours, TARGETINGS, "targeting"), names.find(theirs, TARGETINGS, "targeting")
        first, order = names.find(first, FIRSTS, "first side"), names.find(order, TURN_ORDERS, "turn order")
        sides = _side(game, a), _side(game, b)
        question = object()
        Matchup.check_orders(
            *(
                Matchup(game, x.entrant, y.entrant, first, orders, question)
                for x in sides[0]
                for y in sides[1]
            )
        )
        return cls(game, sides, first, orders, aims, order, max_attackers, max_rounds)

    @property
    def names(self) -> tuple[str, str]:
        ours, theirs = ("+".join(map(str, side)) for side in self.sides)
        return distinct(ours, theirs)

    @cached_property
    def units(self) -> list[Unit]:
        return [*self.sides[0], *self.sides[1]]

    @cached_property
    def fighters(self) -> list[int]:
        """For each fighter, A's first: its unit."""
        return [index for index, unit in enumerate(self.units) for _ in range(unit.count)]

    @property
    def sizes(self) -> tuple[int, int]:
        ours = sum(unit.count for unit in self.sides[0])
        return ours, len(self.fighters) - ours

    @cached_property
    def fighter_names(self) -> list[str]:
        """Like fighters are numbered, across both sides."""
        called = [self.units[unit].entrant.name for unit in self.fighters]
        totals, seen, found = Counter(called), Counter[str](), []
        for name in called:
            seen[name] += 1
            found.append(f"{name} {seen[name]}" if totals[name] > 1 else name)
        return found

    def with_last(self, count: int) -> "Battlefield":
        """The same field, with this many in B's last unit."""
        *others, last = self.sides[1]
        return replace(self, sides=(self.sides[0], (*others, Unit(count, last.entrant))))


def _side(game: Game, text: str) -> tuple[Unit, ...]:
    units: Sequence[tuple[int, str]] = [(1, text)] if text in game.fighters else phrases.side(text)
    if any(count < 1 for count, _ in units):
        raise TiltyardError(f"in {text}, each unit needs at least one fighter.")
    if sum(count for count, _ in units) > MOST_FIGHTERS or len(units) > MOST_KINDS:
        raise LimitError(
            f"{text} is past the limit of {MOST_FIGHTERS} fighters in {MOST_KINDS} units on a side."
        )
    return tuple(Unit(count, Entrant.of(game.system, game.fighter(name))) for count, name in units)
