"""Two fighters of a game, who goes first, and each side's orders: what every exact fight starts from."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from tiltyard import names
from tiltyard.errors import LimitError, TiltyardError, TooLargeError
from tiltyard.fights.running import orders as ordering
from tiltyard.fights.running.orders import BEST, Orders
from tiltyard.fights.running.turn import Entrant
from tiltyard.games.game import Game, GameLike, load, origin_of
from tiltyard.results import Json
from tiltyard.rules import Fighter
from tiltyard.systems.registry import RulesFile

if TYPE_CHECKING:
    from tiltyard.fights.solver.fight import Fight

First = Literal["a", "b", "toss"]
Tactics = str | tuple[str, str]
"""`plain` or `best`, with any `,always=OPTION` and `,never=OPTION`: one for both sides, or a pair."""
FighterLike = str | Fighter

A, B = 1, 2  # the sides, as bits
SIDES = {"a": A, "b": B}
FIRSTS: dict[str, dict[int, float]] = {"a": {A: 1.0}, "b": {B: 1.0}, "toss": {A: 0.5, B: 0.5}}


@dataclass(frozen=True)
class Matchup:
    game: Game
    a: Entrant
    b: Entrant
    first: str
    orders: tuple[Orders, Orders]

    @classmethod
    def of(cls, game: GameLike, a: FighterLike, b: FighterLike, first: str, tactics: Tactics) -> "Matchup":
        game = load(game)
        entrants = [Entrant.of(game.system, game.fighter(each)) for each in (a, b)]
        return cls(
            game, entrants[0], entrants[1], names.find(first, FIRSTS, "first side"), ordering.both(tactics)
        )

    @property
    def firsts(self) -> dict[int, float]:
        """The chance that each side goes first."""
        return FIRSTS[self.first]

    @property
    def names(self) -> tuple[str, str]:
        return distinct(self.a.name, self.b.name)

    def fight(
        self, orders: tuple[Orders, Orders] | None = None, *, starts: Sequence[Any] = (), lump: bool = False
    ) -> "Fight":
        from tiltyard.fights.solver.fight import Fight
        from tiltyard.fights.transitions.cache import library_for

        library = library_for(self.game.system, self.game.options)
        try:
            return Fight(
                library, (self.a, self.b), orders or self.orders, list(self.firsts), starts=starts, lump=lump
            )
        except TooLargeError as error:
            raise self.too_large("duel", error) from None

    def offers(self, side: int) -> dict[str, list[Any]]:
        """The options that a side can ever be offered in this fight, by choice."""
        return offered(self.fight((BEST, BEST)), side)

    def check_orders(self, *others: "Matchup") -> None:
        """Refuse an order that names no option of this fight or the others: it would silently do nothing."""
        named = {
            side: (*orders.always, *orders.never)
            for side, orders in zip(SIDES.values(), self.orders, strict=True)
        }
        if not any(named.values()):
            return
        fights = [each.fight((BEST, BEST)) for each in dict.fromkeys([self, *others])]
        for name in dict.fromkeys(named[A] + named[B]):
            offers = [offered(fight, side) for fight in fights for side in named if name in named[side]]
            options = [(label, option) for each in offers for label in each for option in each[label]]
            if not any(ordering.means(name, *each) for each in options):
                known = dict.fromkeys(str(option) for _, option in options)
                raise TiltyardError(f"in this fight, {names.unknown(name, known, 'option')}")

    def too_large(self, kind: str, size: TooLargeError, *flags: str) -> TooLargeError:
        """A refusal that gives the battle to simulate instead."""
        game, words = self.game, ["--first", self.first, *flags]
        if isinstance(rules := origin_of(game).rules, RulesFile):
            words += ["--rules", rules.path]
        for flag, orders in zip(("--tactics-a", "--tactics-b"), self.orders, strict=True):
            words += [flag, str(replace(orders, best=False))] if orders.always or orders.never else []
        words += [word for change in origin_of(game).changes for word in ("--set", change)]
        command = shlex.join(["tiltyard", "battle", game.source, self.a.name, self.b.name, *words])
        plain = ", under plain tactics" * any(orders.best for orders in self.orders)
        cause = f"this {kind} is too large to solve exactly: {size}"
        return TooLargeError(f"{cause}\nSimulate it instead{plain}:\n    {command}")


def offered(fight: "Fight", side: int) -> dict[str, list[Any]]:
    found: dict[str, dict[Any, None]] = {}
    rows = fight.graph.row[fight.choices]
    for node in sorted(set(fight.legend.node[rows[fight.rows.decider[rows] == side]].tolist())):
        label, options, _ = fight.forest.choices[node]
        found.setdefault(label, {}).update(dict.fromkeys(options))
    return {label: list(options) for label, options in found.items()}


def terms_json(first: str, orders: tuple[Orders, Orders]) -> Json:
    """Who goes first and each side's tactics, as every fight's JSON has them."""
    return {"first": first, "tactics": dict(zip(SIDES, map(str, orders), strict=True))}


def distinct(a: str, b: str) -> tuple[str, str]:
    """Two names that tell the sides apart."""
    return (f"{a} (A)", f"{b} (B)") if a == b else (a, b)


def check_rounds(rounds: int, least: int, most: int) -> None:
    if not least <= rounds <= most:
        raise LimitError(f"rounds must be from {least} to the limit of {most:,}, not {rounds:,}.")
