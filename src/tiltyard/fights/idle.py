"""Why a fighter's first turn does nothing, for a report to explain.

A fighter is **idle** if it makes no attack, as a swordsman at range cannot. Its attack is **futile** if no
roll of the dice can change its target.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple, NoReturn

from tiltyard.errors import LimitError
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.running import walks
from tiltyard.fights.running.chain import OUT
from tiltyard.fights.running.enumerator import Enumerator
from tiltyard.fights.running.narrator import Narrator, SeededHand, following, shared_in_words
from tiltyard.rules.faults import blaming_rules
from tiltyard.rules.phases import ATTACK, LANDED
from tiltyard.rules.referee import Role

TRIES = 8  # turns rolled before one is worked out in full: most fighters soon show that they can hurt


class Futility(NamedTuple):
    """What no attack in a fighter's first turn can do."""

    cannot: Literal["hit", "hurt"]
    has_choices: bool  # so other tactics might
    changes_itself: bool  # so a later turn might


class _Rolled(BaseException):
    """Ends the turn at its first roll. Not an Exception, so that no rule is blamed for it."""


class _Listener(Narrator):
    """Keeps only what the rules say in their own words."""

    def _tell(self, label: str, text: str) -> None:
        pass


def why_idle(matchup: Matchup) -> list[str] | None:
    """What the rules say, if A's first turn rolls nothing, lands nothing and changes nothing; else None."""

    def roll(*_: Any) -> NoReturn:
        raise _Rolled

    if matchup.system.needs_field:
        return None
    chain, start = matchup.attacks()
    narrator = _Listener(chain, matchup.entrants, start, roll, following(*matchup.orders))
    try:
        marks = narrator.run(OUT)
    except _Rolled:
        return None
    is_unchanged = (narrator.at.conditions, narrator.at.shared) == (start.conditions, start.shared)
    return list(narrator.lines) if is_unchanged and not marks & LANDED else None


def futility(matchup: Matchup) -> Futility | None:
    """If A's first turn attacks, but cannot change B's condition however the dice fall, in plain play."""
    game, hand = matchup.game, SeededHand(0)
    if matchup.system.needs_field:
        return None
    ours, theirs = (replace(each, best=False) for each in matchup.orders)
    chain, start = matchup.attacks()
    choices = []

    def choose(narrator: Narrator, label: str, options: Sequence[Any], by: Role) -> Any:
        choices.append(label)
        return following(ours, theirs)(narrator, label, options, by)

    try:
        for _ in range(TRIES):
            narrator = _Listener(chain, matchup.entrants, start, hand.roll, choose)
            narrator.run(OUT)
            if narrator.at.conditions[1] != start.conditions[1]:
                return None
        enumerator = Enumerator(game.system, game.options, (ours, theirs))
        with blaming_rules():
            ends, _ = walks.forward(chain, enumerator, matchup.entrants, start)
    except LimitError:
        return None
    attackers, targets = ({at.conditions[side] for at, _ in ends} for side in (0, 1))
    if targets != {start.conditions[1]} or enumerator.missing or not any(marks & ATTACK for _, marks in ends):
        return None
    lands = any(marks & LANDED for _, marks in ends)
    return Futility("hurt" if lands else "hit", bool(choices), attackers != {start.conditions[0]})


def changes_instead(matchup: Matchup) -> list[str]:
    """If A's first turn never attacks, what it can make of the fight's own state, such as "distance: 18"."""
    system = matchup.system
    if system.needs_field:
        return []
    chain, start = matchup.attacks()
    if start.shared is None:
        return []
    with blaming_rules():
        ends, _ = walks.forward(chain, Enumerator(system, matchup.game.options), matchup.entrants, start)
    if any(marks & ATTACK for _, marks in ends):
        return []
    return list(
        dict.fromkeys(
            each
            for at, _ in ends
            for each in shared_in_words(system, matchup.game.options, at.shared, start.shared)
        )
    )


def swapped(matchup: Matchup) -> Matchup:
    """The same two fighters, with B as A."""
    return replace(matchup, a=matchup.b, b=matchup.a, orders=matchup.orders[::-1])
