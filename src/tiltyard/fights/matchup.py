"""A matchup: two fighters of a game, who goes first, and each side's orders."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from tiltyard import names
from tiltyard.errors import LimitError
from tiltyard.fights.running import orders as ordering
from tiltyard.fights.running import walks
from tiltyard.fights.running.chain import (
    JUDGED,
    OUT,
    ROUND,
    SIDES,
    A,
    B,
    Chain,
    Position,
    after_a_tie,
    attack_chain,
    duel_chain,
)
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.enumerator import Enumerator
from tiltyard.fights.running.orders import PLAIN, Orders
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.fights.transitions.tables import Tables
from tiltyard.games.game import Game, GameLike, load
from tiltyard.results import Json
from tiltyard.rules import Fighter, System, conditions
from tiltyard.rules.faults import blaming_rules

if TYPE_CHECKING:
    from tiltyard.fights.solver.fight import Fight

First = Literal["a", "b", "toss", "each"]
Tactics = str | tuple[str, str]
"""`plain` or `best`, with any `,always=OPTION` and `,never=OPTION`: one for both sides, or a pair."""
FighterLike = str | Fighter

FIRSTS = ("a", "b", "toss", "each")

TIE = 0  # in place of a side that has the lead


@dataclass(frozen=True)
class Matchup:
    game: Game
    a: Entrant
    b: Entrant
    first: str
    orders: tuple[Orders, Orders]
    question: Hashable = field(default_factory=object, compare=False)
    """Matchups that are part of one question share all their tables."""
    is_one_turn: bool = False
    """Only its first turn will be run."""

    @classmethod
    def of(
        cls,
        game: GameLike,
        a: FighterLike,
        b: FighterLike,
        first: str,
        tactics: Tactics,
        question: Hashable = None,
    ) -> "Matchup":
        """Load a game and look up two fighters. Bad input raises `TiltyardError`."""
        game = load(game)
        ours, theirs = (Entrant.of(game.system, game.fighter(each)) for each in (a, b))
        return cls(game, ours, theirs, first_side(game, first), ordering.both(tactics), question or object())

    @cached_property
    def system(self) -> System:
        """The game's, without the rules that this fight cannot come to."""
        fighters = self.a.fighter, self.b.fighter
        return self.game.system.for_fight(self.game.options, fighters, is_one_turn=self.is_one_turn)

    @property
    def entrants(self) -> tuple[Entrant, Entrant]:
        return self.a, self.b

    @property
    def names(self) -> tuple[str, str]:
        return distinct(self.a.name, self.b.name)

    @property
    def chain(self) -> Chain:
        """The phases of a round, linked up for these two fighters."""
        return duel_chain(self.system, self.first, self._has_actions)

    @property
    def _has_actions(self) -> bool:
        with blaming_rules():
            return self.game.system.needs_actions([self.a.fighter, self.b.fighter])

    @property
    def tables(self) -> Tables:
        """The transition tables that this matchup may share with others. They are filled as they are used."""
        return CACHE.tables(self.game.system, self.game.options, self.question)

    def start(self, link: int) -> Position:
        """The position at one link of the chain, with both fighters fresh."""
        return Position(link, None, shared_at_start(self.game), (self.a.start, self.b.start))

    def attacks(self, then: str = "end") -> tuple[Chain, Position]:
        """The chain of A's first turn, and where it starts. If `then` is "a", A's turns go on alone."""
        chain = attack_chain(self.system, then, self._has_actions)
        return chain, self.start(chain.begins["a"])

    def fight(
        self,
        orders: tuple[Orders, Orders] | None = None,
        *,
        starts: Mapping[Any, float] | None = None,
        lump: bool = False,
    ) -> "Fight":
        """Solve the duel with the factored solver. A may begin in any of `starts`, each with its chance."""
        from tiltyard.fights.solver.fight import Fight
        from tiltyard.fights.transitions.search import Reachable

        tables = self.tables
        begins, missing = self._beginnings(tables, starts or {self.a.start: 1.0})
        found = Reachable(tables, self.chain, self.entrants, orders or self.orders, list(begins))
        found.missing = max(found.missing, missing)
        return Fight(found, list(begins.values()), lump=lump)

    def _beginnings(self, tables: Tables, starts: Mapping[Any, float]) -> tuple[dict[Position, float], float]:
        """Where the first round may begin, after any initiative; and the most cut off such a roll."""
        chain, found = self.chain, defaultdict[Position, float](float)
        start = self.start(chain.begins.get("initiative", 0))
        with tables.lock, blaming_rules():
            tables.refill()
            enumerator = tables.enumerator((PLAIN, PLAIN))
            enumerator.missing = 0.0
            for condition, chance in starts.items():
                at = start._replace(conditions=(condition, self.b.start))
                ends = (
                    walks.forward(chain, enumerator, self.entrants, at, JUDGED)[0]
                    if at.link
                    else {(at, 0): 1}
                )
                for (end, _), share in ends.items():
                    is_tied = chain.links[end.link].mark & OUT
                    for link, tossed in (
                        after_a_tie(chain, self.first) if is_tied else {end.link: 1}
                    ).items():
                        found[end._replace(link=link)] += chance * share * tossed
            return found, enumerator.missing


def first_side(game: Game, first: str) -> str:
    """Who goes first. If the rules name a side, that takes the place of a toss."""
    first = names.find(first, FIRSTS, "first side")
    return first if first in SIDES else game.system.lead or first


def may_offer_choices(game: Game) -> bool:
    """Whether its rules may have a choice under its options."""
    return game.system.for_fight(game.options, ()).has_choices


def shared_at_start(game: Game) -> Any:
    with blaming_rules():
        system = game.system.for_fight(game.options, ())
        shared = system.rule("shared")(game.options) if system.shared else None
        conditions.check_hashable(shared, "What `shared` gives", system.shared)
    return shared


def terms_json(first: str, orders: tuple[Orders, Orders]) -> Json:
    """Who goes first and each side's tactics, as every fight's JSON has them."""
    return {"first": first, "tactics": dict(zip(SIDES, map(str, orders), strict=True))}


def distinct(a: str, b: str) -> tuple[str, str]:
    """Two names that tell the sides apart."""
    return (f"{a} (A)", f"{b} (B)") if a == b else (a, b)


def check_rounds(rounds: int, least: int, most: int) -> None:
    if not least <= rounds <= most:
        raise LimitError(f"rounds must be from {least} to the limit of {most:,}, not {rounds:,}.")


def possible_leads(matchup: Matchup) -> set[int]:
    """The sides that initiative, if it is settled once, can put first; and TIE if it can leave that open."""
    game = matchup.game
    if matchup.system.needs_field:
        return {TIE, A, B} if game.system.initiative else {TIE}
    chain = matchup.chain
    if "initiative" not in chain.begins:
        return {TIE}
    start, enumerator = matchup.start(chain.begins["initiative"]), Enumerator(game.system, game.options)
    with blaming_rules():
        ends, _ = walks.forward(chain, enumerator, matchup.entrants, start, JUDGED)
    marks = {chain.links[end.link].mark for end, _ in ends}
    return {TIE if mark & OUT else mark & ROUND for mark in marks}
