"""The narrator: a referee who rolls, and writes down every die, modifier and rule that applied.

Its dice come from a *hand*, which is a seeded generator or a player. The functions at the end put the shared
state, such as a distance, into words.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Self

from tiltyard import names
from tiltyard.fights.running.chain import A, B, Chain, Position
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.enumerator import Changed
from tiltyard.fights.running.orders import Orders
from tiltyard.rules import Referee, System
from tiltyard.rules.chances import Chance, spell
from tiltyard.rules.faults import blaming_rules
from tiltyard.rules.phases import A_LEADS, TOSS
from tiltyard.rules.referee import H, R, Role, Step

Roller = Callable[[str, Chance], tuple[Any, str]]
"""From a label and a call for chance, to the outcome and how it came about."""

Chooser = Callable[["Narrator", str, Sequence[Any], Role], Any]


class SeededHand:
    def __init__(self, seed: int | str) -> None:
        self.random, self.throws = random.Random(seed), 0

    def face(self, faces: Sequence[int]) -> int:
        self.throws += 1
        return faces[int(self.random.random() * len(faces))]  # random() alone is the same in every Python

    def card(self, cards: Sequence[tuple[Any, Fraction]]) -> Any:
        point = self.random.random() * float(sum(count for _, count in cards))
        return next((card for card, count in cards if (point := point - float(count)) < 0), cards[-1][0])

    def roll(self, label: str, chance: Chance) -> tuple[Any, str]:
        return chance.perform(self)


def following(attacker: Orders, target: Orders) -> Chooser:
    return lambda _, label, options, by: (attacker if by == "attacker" else target).allowed(label, options)[0]


class Said(str):
    """A sentence, with the line of written rules that it came from, or 0."""

    line: int

    def __new__(cls, text: str, line: int = 0) -> Self:
        said = super().__new__(cls, text)
        said.line = line
        return said


class Event(NamedTuple):
    """One run of a line of written rules, and its value. If it set a track, `before` is what that held."""

    line: int
    value: Any = None
    before: Any = None


@dataclass(frozen=True)
class Told:
    """One turn, as told."""

    round: int
    attacker: str
    target: str
    lines: tuple[str, ...]
    after: tuple[str, ...] = ()
    """How each fighter stands, if the turn changed it."""
    events: tuple[Event, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "events"}


class Narrator(Referee):
    """Referees a fight from the position `at`. `answers` are the rolls and choices of the phase in hand."""

    _narrates = True

    def __init__(
        self, chain: Chain, entrants: Sequence[Entrant], at: Position, roller: Roller, chooser: Chooser
    ) -> None:
        self.chain, self.entrants, self.at, self.roller, self.chooser = chain, entrants, at, roller, chooser
        self.system, self.options = entrants[0].system, entrants[0].fighter.options
        self.lines: list[str] = []
        self.events: list[Event] = []
        self.answers: list[Any] = []
        self._told = {}

    def run(self, until: int) -> int:
        """Go on to the next link with one of the marks `until`, or to a fighter's end of the round.

        Gives the marks of the links passed.
        """
        chain, marks = self.chain, 0
        with blaming_rules():
            while True:
                link, told = chain.links[self.at.link], len(self.lines)
                self.answers, self._shared, marks = [], self.at.shared, marks | link.mark
                move = link.phase.rule(self, *chain.arguments(self.entrants, self.at))
                self.at = chain.after(self.at, Changed(move, self._shared))
                if link.phase in self.system.ordering:
                    name = self.entrants[self.system.ordering.index(link.phase)].name
                    self.lines[told:] = [
                        Said(f"{name}, {line}", getattr(line, "line", 0)) for line in self.lines[told:]
                    ]
                elif link.phase in TOSS:
                    name = self.entrants[0 if move[1] == A_LEADS else 1].name
                    self.lines[told:] = [Said(f"{name} wins the toss and goes first")]
                if chain.links[self.at.link].mark & until or self.at.link in chain.round_ends:
                    return marks

    def side_of(self, role: Role) -> int:
        attacker = self.chain.links[self.at.link].attacker
        return attacker if role == "attacker" else A + B - attacker

    @property
    def thrower(self) -> int | None:
        """The side that throws the dice in hand, if the rules say."""
        phase = self.chain.links[self.at.link].phase
        if phase in self.system.ordering:
            return (A, B)[self.system.ordering.index(phase)]
        return self.side_of(self._by) if self._by else None

    def choose(self, label: str, options: Sequence[H], by: Role = "attacker") -> H:
        chosen: H = options[0] if len(options) == 1 else self.chooser(self, label, options, by)
        self.answers.append(chosen)
        if len(options) > 1:
            self._tell(label, f"the {by} chooses {spell(chosen)}")
        return chosen

    def note(self, label: str, value: H, among: Sequence[H] = ()) -> H:
        if value is not None and value is not False:
            self._tell(label, spell(value))
        return value

    def total(self, label: str, **parts: int) -> int:
        total = sum(parts.values())
        counting = [(names.words(name), part) for name, part in parts.items() if part]
        terms = ", ".join(
            f"{name} {part:+}" if index else f"{name} {part}" for index, (name, part) in enumerate(counting)
        )
        is_plain = not any(list(parts.values())[1:])
        self._tell(label, str(total) if is_plain and (label in parts or not total) else f"{total} ({terms})")
        return total

    def meets(self, label: str, value: float, target: float) -> bool:
        self._tell(label, f"{spell(value >= target)} ({value}, needing {target})")
        return value >= target

    def say(self, text: str) -> None:
        self.lines.append(Said(text, self._line))

    def _record(self, value: Any, before: Any = None) -> None:
        self.events.append(Event(self._line, value, before))

    def _answer(self, label: str, make: Callable[..., Chance], *arguments: Any) -> Any:
        value, how = self.roller(label, make(*arguments))
        self._by = None
        self.answers.append(value)
        self._tell(label, f"{spell(value)}, from {how}")
        return value

    def _take(self, step: Step[..., R], arguments: tuple[Any, ...], named: dict[str, Any]) -> R:
        result: R = self.system.rule_of(step)(self, *arguments, **named)
        return result

    def _fighter(self, role: Role) -> tuple[Any, Any]:
        side = self.side_of(role) - 1
        return self.entrants[side].fighter, self.at.conditions[side]

    def _tell(self, label: str, text: str) -> None:
        self.say(f"{names.words(label)}: {text}")


def changes(*fighters: tuple[str, Entrant, Any, Any]) -> tuple[str, ...]:
    """For each (name, entrant, condition before, condition after) that changed: how it stands."""
    with blaming_rules():
        return tuple(
            f"{name}: {entrant.in_words(after)}"
            for name, entrant, before, after in fighters
            if after != before
        )


def shared_name(system: System, field: str) -> str:
    """A plain value has no field's name to go by, so a system's `wording` may give one for "shared"."""
    if field == "condition":
        return system.wording.get("shared", "shared state")
    return system.wording.get(field, names.words(field))


def shared_in_words(system: System, options: Any, now: Any, before: Any = None) -> list[str]:
    """A phrase for each field, such as "distance: 24"; or only for those that differ from `before`."""
    earlier = {} if before is None else system.shared_as_told(options, before)
    return [
        f"{shared_name(system, name)}: {_spelled(value)}"
        for name, value in ({} if now is None else system.shared_as_told(options, now)).items()
        if name not in earlier or earlier[name] != value
    ]


def _spelled(value: Any) -> str:
    return f"{float(value):.10g}" if isinstance(value, Fraction | float) else spell(value)
