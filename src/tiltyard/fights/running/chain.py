"""The order of a fight between two fighters, as a control-flow graph of phases.

A *link* is one phase with a given fighter as the attacker. Its *exits* are the links that can follow it, and
its *marks* are bits that say what begins there: a round, a turn or the end. The side with the *lead* goes
first in a round. The solver, the narrator and battles all follow a `Chain`, so they agree on the order.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.enumerator import Changed
from tiltyard.rules import System, phases
from tiltyard.rules.action_phases import ACTED
from tiltyard.rules.phases import Phase

A, B = 1, 2  # the sides, as bits
SIDES = {"a": A, "b": B}
# A link's marks, beside its phase's own. The mark A or B begins a round, if that side has the lead.
ROUND, TURN, OUT = A | B, 4, 32
JUDGED = ROUND | TURN | OUT  # on coming to such a link, the fight ends if either fighter is out


class Link(NamedTuple):
    phase: Phase
    attacker: int
    side: int  # whose condition it sees
    exits: tuple[int, ...]  # by the place that the phase names: the next link
    mark: int
    onward: tuple[int, ...] = ()  # the links of the same turn that can come after it
    returns: bool = False  # one of those is about the other fighter


class Position(NamedTuple):
    """Where a fight stands between two phases."""

    link: int
    message: Any
    shared: Any
    conditions: tuple[Any, Any]  # A's and B's
    kinds: tuple[type, ...] = ()  # since 1 == True, and named tuples of unlike types can be equal


class _Part(NamedTuple):
    """Some phases in a row, and the parts that their last exits lead to."""

    phases: Sequence[Phase]
    attacker: int
    mark: int
    then: tuple[str, ...]
    ends_round: bool = False


class Chain:
    """The first two links stand for A and for B being out, and lead nowhere."""

    def __init__(self, parts: Mapping[str, _Part]) -> None:
        self.links = [Link(phases.TOSS[0], side, side, (), OUT) for side in (A, B)]
        self.begins, place = {"end": 0}, len(self.links)  # by part: its first link
        for name, part in parts.items():
            self.begins[name], place = place, place + len(part.phases)
        for name, part in parts.items():
            self.links += self._linked(part, self.begins[name])
        self.round_ends = {self.begins[name] for name, part in parts.items() if part.ends_round}
        """The links at which a fighter's end of the round begins."""

    def _linked(self, part: _Part, first: int) -> Iterator[Link]:
        exits = (*range(first, first + len(part.phases)), *(self.begins[name] for name in part.then))
        attackers = [A + B - part.attacker if phase.swapped else part.attacker for phase in part.phases]
        pairs = list(zip(part.phases, attackers, strict=True))
        sides = [attacker if phase.who == "attacker" else A + B - attacker for phase, attacker in pairs]
        for place, (phase, attacker) in enumerate(pairs):
            mark, onward = phase.mark | part.mark * (place == 0), _onward(part.phases, place)
            returns = any(sides[each] != sides[place] for each in onward)
            yield Link(phase, attacker, sides[place], exits, mark, tuple(first + x for x in onward), returns)

    def arguments(self, entrants: Sequence[Entrant], at: Position) -> tuple[Any, ...]:
        """What the phase at a position is called with, after the referee."""
        phase, attacker, side, *_ = self.links[at.link]
        seen = at.conditions[side - 1]
        seen = phase.sees(entrants[side - 1].fighter, seen) if phase.sees else seen
        return entrants[attacker - 1].fighter, entrants[2 - attacker].fighter, seen, at.message

    def after(self, at: Position, outcome: Any) -> Position:
        """Where a phase's Move leads, or its Changed."""
        (condition, place, message), shared = outcome if type(outcome) is Changed else (outcome, at.shared)
        link, conditions = self.links[at.link], at.conditions
        if condition is not None:
            conditions = (condition, conditions[1]) if link.side == A else (conditions[0], condition)
        message = message if place >= 0 else None
        kinds = type(message), type(conditions[0]), type(conditions[1])
        return Position(link.exits[place], message, shared, conditions, kinds)


def _onward(turn: Sequence[Phase], place: int) -> Iterable[int]:
    """The places that can follow one, directly or not."""
    if turn[place].leads_to is None:  # a system in Python goes back only for another action
        return range(0 if any(each.mark & ACTED for each in turn) else place + 1, len(turn))
    found, waiting = set[int](), [place]
    while waiting:
        waiting += (new := set(turn[waiting.pop()].leads_to or ()) - found)
        found |= new
    return sorted(found)


@lru_cache(maxsize=64)
def duel_chain(system: System, first: str, with_actions: bool = False) -> Chain:
    """It begins at "a", "b" or "each", by who has the lead; or before that, at "initiative"."""
    parts: dict[str, _Part] = {}
    turn, first = _turn(system, with_actions), system.on_a_tie(first)
    if system.ordering and not system.initiative_each_round:
        parts["initiative"] = _Part(system.ordering, A, 0, ("end", "a", "b"))
    is_rerolled = bool(system.ordering and system.initiative_each_round)
    if first == "each" or is_rerolled:
        # One toss settles every tie of a fight, so each of its results has rounds of its own.
        for name in SIDES if first == "toss" else [first]:
            parts |= _reordered(system, turn, name)
    if not is_rerolled and (first != "each" or "initiative" in parts):
        parts |= _fixed_order(system, turn)
    return Chain(parts)


def _fixed_order(system: System, turn: Sequence[Phase]) -> dict[str, _Part]:
    if not (system.opening or system.round_end or system.is_exchange):  # then both leads can share links
        return {"a": _Part(turn, A, TURN | A, ("b",)), "b": _Part(turn, B, TURN | B, ("a",))}
    rounds = {
        name: _in_a_row(name, [_opening(system), *_turns(system, turn, SIDES[name])], name) for name in SIDES
    }
    return rounds["a"] | rounds["b"]


def _reordered(system: System, turn: Sequence[Phase], first: str) -> dict[str, _Part]:
    """Rounds that each settle anew who has the lead. A tie goes to `first`, or with "each" to a toss."""
    leads = (f"{first} a", f"{first} b")
    toss = order = _Part(phases.TOSS, A, 0, leads)
    if system.ordering and system.initiative_each_round:
        order = _Part(system.ordering, A, 0, (f"{first} {first}" if first in SIDES else "toss", *leads))
    parts = {"toss": toss, **_in_a_row(first, [_opening(system), order], "")}
    for name, side in zip(leads, (A, B), strict=True):
        parts |= _in_a_row(name, _turns(system, turn, side), first, mark=0)
    return parts


@lru_cache(maxsize=64)
def attack_chain(system: System, then: str, with_actions: bool = False) -> Chain:
    """A's turns alone, from "a". They go on if `then` is "a", and stop after one if it is "end"."""
    parts = [_opening(system), _Part(_turn(system, with_actions), A, TURN, ())]
    if system.is_exchange and then == "a":  # the target's blows must not end the count, or slow it
        parts.append(_Part(phases.unharming(system), A, 0, ()))
    return Chain(_in_a_row("a", parts + _round_end(system) * (then == "a"), then))


@lru_cache(maxsize=64)
def battle_chain(system: System, with_actions: bool, rests: frozenset[str]) -> Chain:
    """All that A can do in a battle, as parts that each lead to the end. The battle puts them in order."""
    parts = {"turn": _turn(system, with_actions), "each round": system.opening}
    parts["initiative"] = system.ordering[:1]  # it ends with A's initiative as its message
    parts |= {f"{length} rest": phases.resting(system, length) for length in rests}
    return Chain({name: _Part(part, A, 0, ("end",)) for name, part in parts.items() if part})


def _turn(system: System, with_actions: bool) -> Sequence[Phase]:
    return system.turn_of_actions if with_actions else system.turn


def _opening(system: System) -> _Part:
    return _Part(system.opening, A, 0, ())


def _turns(system: System, turn: Sequence[Phase], lead: int) -> list[_Part]:
    sides = (lead, A + B - lead)[: 2 - system.is_exchange]
    return [*(_Part(turn, side, TURN, ()) for side in sides), *_round_end(system)]


def _round_end(system: System) -> list[_Part]:
    """It is one turn for both, so that nobody has won until each has been through it."""
    return [_Part(system.round_end, side, mark, (), ends_round=True) for side, mark in ((A, TURN), (B, 0))]


def _in_a_row(name: str, parts: Sequence[_Part], then: str, mark: int = ROUND) -> dict[str, _Part]:
    """Each part leads to the next, unless it has exits of its own. The first has the name and the mark."""
    parts = [part for part in parts if part.phases]
    called = [name, *(f"{name} {place}" for place in range(1, len(parts))), then]
    return {
        called[place]: part._replace(
            mark=part.mark | mark * (place == 0), then=part.then or (called[place + 1],)
        )
        for place, part in enumerate(parts)
    }


def after_a_tie(chain: Chain, first: str) -> dict[int, float]:
    """The chance of beginning at each link, if initiative does not settle it."""
    names = ["each"] if "each" in chain.begins else list(SIDES) if first == "toss" else [first]
    return {chain.begins[name]: 1 / len(names) for name in names}
