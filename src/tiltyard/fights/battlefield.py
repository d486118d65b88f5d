"""Who fights in a battle or a day, and on what terms.

A *unit* is some number of one kind of fighter. The *rules of engagement* are the tactics, the targeting, the
order of turns and the limits.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, TypedDict

from tiltyard import names
from tiltyard.errors import LimitError, TiltyardError, TooLargeError
from tiltyard.fights.matchup import FighterLike, First, Matchup, check_rounds, distinct, first_side
from tiltyard.fights.running import orders as ordering
from tiltyard.fights.running.chain import SIDES, A, B, Chain, battle_chain
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.orders import Orders
from tiltyard.games import phrases
from tiltyard.games.game import WRITTEN_FORMAT, Game, GameLike, load
from tiltyard.rules import System
from tiltyard.rules.actions import TARGETINGS
from tiltyard.rules.chances import spell
from tiltyard.rules.faults import blaming_rules
from tiltyard.systems import registry

Targeting = Literal["weakest", "spread", "random"]
TurnOrder = Literal["side", "alternating"]
Side = str | Sequence[tuple[int, FighterLike]]
"""As typed, such as "conan+3*joe"; or each fighter with its number."""

RESTS = ("none", "short", "long")
TURN_ORDERS = ("side", "alternating")
MOST_FIGHTERS = 500  # on one side
MOST_KINDS = 20  # of fighter on one side
MOST_FIGHTS = 20  # in a day
USUAL_ROUNDS, MOST_ROUNDS = 1_000, 1_000_000


class Engagement(TypedDict, total=False):
    """A battle's rules of engagement. `Battlefield.of` has their defaults."""

    first: First
    tactics: str | tuple[str | None, str | None] | None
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
        tactics: str | tuple[str | None, str | None] | None = None,
        targeting: str | tuple[str | None, str | None] | None = None,
        order: str = "side",
        max_attackers: int | None = None,
        max_rounds: int = USUAL_ROUNDS,
    ) -> "Battlefield":
        game = load(game)
        ours, theirs = (tactics, tactics) if tactics is None or isinstance(tactics, str) else tactics
        orders = ordering.both((ours or "best", theirs or "best"))
        asked_to_think = any(each.best for each in ordering.both((ours or "plain", theirs or "plain")))
        if max_attackers is not None and max_attackers < 1:
            raise TiltyardError(f"the most attackers on one target must be 1 or more, not {max_attackers}.")
        check_rounds(max_rounds, 1, MOST_ROUNDS)
        ours, theirs = (
            (targeting, targeting) if targeting is None or isinstance(targeting, str) else targeting
        )
        aims = tuple(
            None if each is None else names.find(each, TARGETINGS, "targeting") for each in (ours, theirs)
        )
        first, order = first_side(game, first), names.find(order, TURN_ORDERS, "turn order")
        if not 1 <= len(foes) <= MOST_FIGHTS:
            raise LimitError(f"a day has from 1 to the limit of {MOST_FIGHTS} fights, not {len(foes)}.")
        sides = tuple(_side(game, each) for each in (a, *foes))
        field = cls(
            game, sides, first, orders, aims, order, max_attackers, max_rounds, _rests(rests, len(foes))
        )
        _check_shared(field)
        field, question = _with_possible_orders(field, asked_to_think), object()
        pairs = ((x.entrant, y.entrant) for x in field.sides[0] for side in field.sides[1:] for y in side)
        check_orders(*(Matchup(field.game, *pair, first, field.orders, question) for pair in pairs))
        return field

    @classmethod
    def of_duel(cls, matchup: Matchup, *later: Matchup) -> "Battlefield":
        """A battle of one against one; or with `later` matchups, a day of them."""
        sides = tuple((Unit(1, each),) for each in (matchup.a, matchup.b, *(each.b for each in later)))
        aims, rests = ("weakest", "weakest"), ("none",) * len(later)
        return cls(
            matchup.game, sides, matchup.first, matchup.orders, aims, "side", None, USUAL_ROUNDS, rests
        )

    @cached_property
    def system(self) -> System:
        """The game's, without the rules that this fight cannot come to."""
        fighters = [unit.entrant.fighter for unit in self.units]
        return self.game.system.for_fight(self.game.options, fighters, max(self.sizes) == 1)

    @property
    def thinks(self) -> bool:
        """Whether either side may have a choice to make by best play."""
        return any(each.best for each in self.orders) and self.system.has_choices

    @property
    def suits_tables(self) -> bool:
        """Whether it is simulated from transition tables, which is several times as fast as the machine.

        Tables cannot think, and they list every condition, of which only stock rules are sure to have few.
        """
        if not self.system.is_written:
            return True
        has_places = self.system.shared and max(self.sizes) > 1
        is_plain = not (self.thinks or any(each.has_tests for each in self.orders))
        needs_machine = (
            has_places or self.system.needs_field or (self.rests and self.system.tells_rests_apart)
        )
        return registry.is_stock(self.system) and is_plain and not needs_machine

    @property
    def _listed_sides(self) -> list[list[tuple[int, Any]]]:
        """For each side: each of its fighters, with their number."""
        return [[(unit.count, unit.entrant.fighter) for unit in side] for side in self.sides]

    def __reduce__(self) -> tuple[Any, ...]:
        """An entrant's system cannot be pickled, so another process makes it again from the game."""
        return _rebuilt, (
            self.game,
            self._listed_sides,
            [getattr(self, each.name) for each in fields(self)[2:]],
        )

    def check_written(self, need: str) -> None:
        """Refuse a `need` that only the register machine can meet, if the system is in Python."""
        if not self.system.is_written:
            raise TiltyardError(f"{need} needs written rules, and this system is in Python.")

    def spelled(self) -> str:
        """A key for caches: all that a fight on this field depends on, except its system."""
        settings = (
            self.first,
            self.orders,
            self.aims,
            self.order,
            self.max_attackers,
            self.max_rounds,
            self.rests,
        )
        return repr((self.game.options, self._listed_sides, settings))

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
        system = self.system
        with blaming_rules():
            with_actions = system.needs_actions(unit.entrant.fighter for unit in self.units)
        return battle_chain(system, with_actions, frozenset(self.rests))

    @cached_property
    def limited(self) -> list[dict[str, int]]:
        """For each fighter: the uses of its limited abilities when it is fresh."""
        system = self.system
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


def _rebuilt(game: Game, sides: Sequence[Sequence[tuple[int, Any]]], settings: Sequence[Any]) -> Battlefield:
    units = (
        tuple(Unit(count, Entrant.of(game.system, fighter)) for count, fighter in side) for side in sides
    )
    return Battlefield(game, tuple(units), *settings)


def check_orders(*matchups: Matchup) -> None:
    """Refuse an order that names no option of these fights, since it would silently do nothing."""
    game = matchups[0].game
    named = {
        side: (*each.always, *each.never)
        for side, each in zip(SIDES.values(), matchups[0].orders, strict=True)
    }
    if not any(named.values()):
        return
    offers = _offers(matchups)
    for order in dict.fromkeys(named[A] + named[B]):
        name, test = ordering.with_test(order)
        if test and not game.system.is_written:
            raise TiltyardError(f'an order with a test, such as "{order}", needs a game with written rules.')
        options = [each for side in named if order in named[side] for each in offers.get(side, ())]
        if offers and not any(ordering.means(name, *each) for each in options):
            known = dict.fromkeys(spell(option) for _, option in options if option is not int)
            raise TiltyardError(f"in this fight, {names.unknown(name, known, 'option')}")


def _offers(matchups: Sequence[Matchup]) -> dict[int, list[tuple[str, Any]]]:
    """By side: each choice and option that it is ever offered. Empty if the fights are too large to tell."""
    system: Any = matchups[0].game.system
    if system.is_written:
        options = system.options_on_offer([each.fighter for matchup in matchups for each in matchup.entrants])
        return {A: options, B: options}
    try:
        fights = [each.fight((ordering.BEST, ordering.BEST)) for each in dict.fromkeys(matchups)]
    except TooLargeError:
        return {}
    return {
        side: [
            (label, x) for fight in fights for label, options in fight.offered(side).items() for x in options
        ]
        for side in SIDES.values()
    }


def _with_possible_orders(field: Battlefield, asked_to_think: bool) -> Battlefield:
    """A system in Python has no best play in a battle, and no orders with tests."""
    if field.system.is_written:
        return field
    if any(each.has_tests for each in field.orders):
        field.check_written("an order with a test")
    if asked_to_think:
        field.check_written("best play in a battle")
    return replace(field, orders=ordering.without_skill(field.orders))


def _check_shared(field: Battlefield) -> None:
    """Refuse written rules of format 2 whose shared tracks are ambiguous in a crowd.

    That format gave each fighter a copy of such a track, so its rules cannot say which copy they mean.
    """
    if field.game.data["format"] == WRITTEN_FORMAT and "rules" in field.game.data and max(field.sizes) > 1:
        system: Any = field.game.system
        if changed := system.shared_tracks_set_in_turns():
            raise TiltyardError(
                f'a turn changes the shared track "{changed[0]}", which in a battle of several '
                "could be one value "
                "for the whole fight, or one for each fighter. For one value, write format = 3 in "
                "the game file. "
                'For one each, such as a place, move it under "tracks:".'
            )


def _rests(rests: str | Sequence[str], fights: int) -> tuple[str, ...]:
    """The rest between each two fights. If only one is given, it is taken every time."""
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
