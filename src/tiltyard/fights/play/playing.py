"""A fight blow by blow. It follows from the seed and the players' answers, so undo is one answer fewer."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from tiltyard import names, progress
from tiltyard.dice.questions import seed_or_new
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.matchup import FighterLike, First, Matchup, Tactics, check_rounds
from tiltyard.fights.play import typed
from tiltyard.fights.play.outlook import Outlook
from tiltyard.fights.running.chain import JUDGED, OUT, ROUND, SIDES, TURN, A, B, after_a_tie
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.narrator import Narrator, SeededHand, Told, changes
from tiltyard.fights.running.orders import BEST, Orders
from tiltyard.fights.running.shared import shared_in_words
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.games.game import GameLike
from tiltyard.results import Json, Result
from tiltyard.rules.chances import Chance, spell, spelled_as
from tiltyard.rules.faults import GivenError, blaming_rules
from tiltyard.rules.referee import Role

Players = Literal["none", "a", "b", "both"]
Outcome = Literal["win", "lose", "draw", "cut_off"]

PLAYERS: dict[str, tuple[int, ...]] = {"none": (), "a": (A,), "b": (B,), "both": (A, B)}
MOST_ROUNDS = 10_000


@dataclass(frozen=True)
class Question:
    """What the fight is waiting for. An empty answer leaves it to the computer."""

    kind: Literal["choice", "dice", "card"]
    label: str
    prompt: str
    options: tuple[str, ...] = ()
    hints: tuple[float, ...] = ()
    """For a choice: the chooser's score after each option, with best play from there on."""
    best: str | None = None
    chance: float | None = None
    """A's chance to win from here, after all that has happened in this turn so far."""


@dataclass(frozen=True, repr=False)
class Play(Result):
    a: str
    b: str
    seed: int
    turns: tuple[Told, ...]
    """The last is unfinished if there is a question."""
    chances: tuple[float | None, ...]
    """A's chance to win at the start and after each finished turn; None if the duel is too large to solve."""
    standing: tuple[str, str]
    outcome: Outcome | None
    question: Question | None
    shared: tuple[str, ...] = ()
    """What the fight itself holds, such as "distance: 24", for each of `chances`; "" if nothing."""

    def to_json(self) -> Json:
        return asdict(self)


class _WaitingError(BaseException):
    """Stops the fight at a question. Not an Exception, so that a rule's own `except` lets it by."""


class Playthrough:
    """One playing of a fight."""

    def __init__(
        self,
        matchup: Matchup,
        seed: int,
        outlook: Outlook | None = None,
        players: tuple[int, ...] = (),
        typed_dice: bool = False,
        answers: Sequence[str] = (),
    ) -> None:
        self.matchup, self.outlook, self.players, self.typed_dice = matchup, outlook, players, typed_dice
        self.hand, self.answers, self.chain = SeededHand(seed), list(reversed(answers)), matchup.chain
        start = matchup.start(self.hand.face(list(after_a_tie(self.chain, matchup.first))))
        self.narrator = Narrator(self.chain, matchup.entrants, start, self._roll, self._choose)
        self.round, self._turn_began = 0, start
        self.turns: list[Told] = []
        self.chances: list[float | None] = []
        self.shared: list[Any] = []

    def run(self, rounds: int) -> Outcome:
        narrator, outlook = self.narrator, self.outlook
        lead = self._settle_lead()
        while True:
            self.shared.append(narrator.at.shared)
            with blaming_rules():
                out = list(map(Entrant.is_out, self.matchup.entrants, narrator.at.conditions))
            if any(out):
                self.chances.append(float(not out[0]))
                return "draw" if all(out) else "lose" if out[0] else "win"
            chances = outlook and outlook.chances(narrator.at)
            self.chances.append(chances[0] if chances else None)
            if outlook and not self.players and self.round and outlook.is_endless(narrator.at):
                return "draw"
            if self.chain.links[narrator.at.link].mark & lead:
                if self.round == rounds:
                    return "cut_off"
                self.round += 1
            self._take_turn()
            progress.checkpoint()

    def chance_now(self) -> float | None:
        """A's chance to win in the middle of a turn, if the duel and the rest of the turn can be solved."""
        if not self.outlook or not self.round:
            return None
        try:
            with blaming_rules():
                return self.outlook.win(self.narrator.at, self.narrator.answers)
        except LimitError:
            return None

    def _settle_lead(self) -> int:
        """Roll any initiative that holds for the whole fight. Gives the mark that begins a round."""
        narrator, tossed = self.narrator, self.narrator.at
        if "initiative" in self.chain.begins:
            narrator.at = tossed._replace(link=self.chain.begins["initiative"])
            try:
                narrator.run(JUDGED)
            except _WaitingError:
                self.chances.append(None)
                self.shared.append(tossed.shared)
                self.turns.append(Told(1, *self.matchup.names, tuple(narrator.lines)))
                raise
            narrator.at = tossed if self.chain.links[narrator.at.link].mark & OUT else narrator.at
        return self.chain.links[narrator.at.link].mark & ROUND

    def _take_turn(self) -> None:
        """What opens a round is told with the round's first turn."""
        narrator, called = self.narrator, self.matchup.names
        before = after = narrator.at
        try:
            for until in [TURN] * (not self.chain.links[narrator.at.link].mark & TURN) + [JUDGED]:
                self._turn_began = narrator.at
                narrator.run(until)
            after = narrator.at
        finally:
            attacker, target = called[:: 1 if self.chain.links[self._turn_began.link].attacker == A else -1]
            changed = changes(
                *zip(called, self.matchup.entrants, before.conditions, after.conditions, strict=True)
            )
            changed += tuple(shared_in_words(narrator.system, after.shared, before.shared))
            self.turns.append(Told(self.round, attacker, target, tuple(narrator.lines), changed))
            narrator.lines = []

    def _roll(self, label: str, chance: Chance) -> tuple[Any, str]:
        cards = typed.asks_for(chance) if self.typed_dice else None
        if cards is None:
            return chance.perform(self.hand)
        if not self.answers:
            prompt = f"{names.words(label)}: {chance}" if cards else f"{names.words(label)}: roll {chance}"
            if side := self.narrator.thrower:
                prompt = f"{self.matchup.names[side - 1]}'s {prompt}"
            raise _WaitingError(Question("card" if cards else "dice", label, prompt, cards))
        answer = self.answers.pop().strip()
        try:
            return typed.perform(chance, answer) if answer else chance.perform(self.hand)
        except TiltyardError as error:
            raise GivenError(f"{names.words(label)}: {error}") from None

    def _choose(self, narrator: Narrator, label: str, options: Sequence[Any], by: Role) -> Any:
        side = narrator.side_of(by)
        if not self.round:  # the solver takes initiative for the whole fight to be rolled plainly
            return options[0]
        if side not in self.players:
            allowed = self.matchup.orders[side - 1].allowed(label, options)
            return self._weigh(narrator, label, allowed, side)[0]
        if not self.answers:
            best, scores = self._weigh(narrator, label, options, side)
            hints = tuple(score if side == A else 1 - score for score in scores)
            prompt = f"{self.matchup.names[side - 1]}, choose {names.words(label)}"
            spelled = tuple(map(spell, options))
            raise _WaitingError(
                Question("choice", label, prompt, spelled, hints, spell(best) if hints else None)
            )
        answer = self.answers.pop().strip()
        try:
            return (
                spelled_as(answer, options, "option")
                if answer
                else self._weigh(narrator, label, options, side)[0]
            )
        except TiltyardError as error:
            raise GivenError(f"{names.words(label)}: {error}") from None

    def _weigh(
        self, narrator: Narrator, label: str, options: Sequence[Any], side: int
    ) -> tuple[Any, list[float]]:
        """The best of some options, and A's score after each."""
        if self.outlook is None or len(options) == 1:
            return options[0], []
        scores = {option: self.outlook.score(narrator.at, [*narrator.answers, option]) for option in options}
        return self.outlook.best(self._turn_began, side, label, scores), list(scores.values())


def play(
    game: GameLike,
    a: FighterLike,
    b: FighterLike,
    *,
    seed: int | None = None,
    first: First = "toss",
    tactics: Tactics = "plain",
    players: Players = "none",
    typed_dice: bool = False,
    answers: Sequence[str] = (),
    max_rounds: int = 200,
) -> Play:
    """Play one fight, as far as the answers go.

    The `players` make their own choices, and with `typed_dice` give the dice really rolled. While the result
    has a `question`, call again with its seed and one more answer.
    """
    matchup, seed = Matchup.of(game, a, b, first, tactics), seed_or_new(seed)
    check_rounds(max_rounds, 1, MOST_ROUNDS)
    matchup.check_orders()
    people = PLAYERS[names.find(players, PLAYERS, "side for players")]
    ours, theirs = (
        BEST if side in people else orders
        for side, orders in zip(SIDES.values(), matchup.orders, strict=True)
    )
    fight = Playthrough(matchup, seed, _outlook(matchup, (ours, theirs)), people, typed_dice, answers)
    outcome, question = None, None
    try:
        outcome = fight.run(max_rounds)
    except _WaitingError as waiting:
        question = replace(waiting.args[0], chance=fight.chance_now())
    if fight.answers:
        raise TiltyardError(f'the fight ended before the answer "{fight.answers[-1]}" was needed.')
    with blaming_rules():
        ours_now, theirs_now = fight.narrator.at.conditions
        standing = matchup.a.in_words(ours_now), matchup.b.in_words(theirs_now)
    shared = tuple("; ".join(shared_in_words(matchup.game.system, each)) for each in fight.shared)
    turns, chances = tuple(fight.turns), tuple(fight.chances)
    return Play(*matchup.names, seed, turns, chances, standing, outcome, question, shared)


def _outlook(matchup: Matchup, orders: tuple[Orders, Orders]) -> Outlook | None:
    key, last = (CACHE.scope(matchup.game.system, matchup.question), matchup, orders), CACHE.last_play
    if last and last[0] == key:
        return last[1]  # type: ignore[no-any-return]
    try:
        outlook = Outlook(matchup, orders)
    except LimitError:
        if any(each.best for each in matchup.orders):
            raise
        outlook = None
    CACHE.last_play = key, outlook
    return outlook
