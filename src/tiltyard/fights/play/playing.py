"""Playing one fight, as far as the players' answers go."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from tiltyard import names, progress
from tiltyard.dice.questions import seed_or_new
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.battlefield import Battlefield, check_orders
from tiltyard.fights.evaluation import by_phases, machine_outlook
from tiltyard.fights.matchup import FighterLike, First, Matchup, Tactics, check_rounds
from tiltyard.fights.method import Basis, Method, WithBasis
from tiltyard.fights.play.outlook import Outlook
from tiltyard.fights.running.chain import JUDGED, OUT, ROUND, TURN, A, B, after_a_tie
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.narrator import Narrator, Told, changes, shared_in_words
from tiltyard.fights.running.orders import BEST, both, without_skill
from tiltyard.fights.running.players import Outcome, Players, Question, WaitingError
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.games.game import GameLike, load
from tiltyard.results import Json, Result
from tiltyard.rules.chances import Chance, spell
from tiltyard.rules.faults import blaming_rules
from tiltyard.rules.referee import Role

Sides = Literal["none", "a", "b", "both"]

PLAYERS: dict[str, tuple[int, ...]] = {"none": (), "a": (A,), "b": (B,), "both": (A, B)}
MOST_ROUNDS = 10_000


@dataclass(frozen=True, repr=False)
class Play(Result, WithBasis):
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
    _basis: Basis = field(default_factory=Basis)
    """That of its chances and hints."""

    def to_json(self) -> Json:
        figures = asdict(self) | {"turns": tuple(each.to_json() for each in self.turns)}
        del figures["_basis"]
        return figures | {"method": self.method, "margin": self.margin, "learned": self._basis.is_learned}


class Playthrough:
    """One playing of a duel, phase by phase. `machine.narrator` plays the fights that have no phases."""

    def __init__(self, matchup: Matchup, players: Players, outlook: Outlook | None = None) -> None:
        self.matchup, self.outlook, self.players = matchup, outlook, players
        self.hand, self.chain = players.hand, matchup.chain
        start = matchup.start(self.hand.face(list(after_a_tie(self.chain, matchup.first))))
        self.narrator = Narrator(self.chain, matchup.entrants, start, self._roll, self._choose)
        self.round, self._turn_began = 0, start
        self.turns: list[Told] = []
        self.chances: list[float | None] = []
        self.shared: list[Any] = []

    def run(self, rounds: int) -> Outcome:
        """Play until the fight ends or is cut off. Raises `WaitingError` when a player must answer."""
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
            if outlook and not self.players.sides and self.round and outlook.is_endless(narrator.at):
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
            except WaitingError:
                self.chances.append(None)
                self.shared.append(tossed.shared)
                self.turns.append(Told(1, *self.matchup.names, tuple(narrator.lines)))
                raise
            narrator.at = tossed if self.chain.links[narrator.at.link].mark & OUT else narrator.at
        return self.chain.links[narrator.at.link].mark & ROUND

    def _take_turn(self) -> None:
        """What opens a round is told with the round's first turn."""
        narrator, links = self.narrator, self.chain.links
        self._tell(*[TURN] * (not links[narrator.at.link].mark & TURN), JUDGED)
        if not links[narrator.at.link].mark & JUDGED:  # A's end of the round is followed by B's
            narrator.answers = []
            self.shared.append(narrator.at.shared)
            self.chances.append(self.chance_now())
            self._tell(JUDGED)

    def _tell(self, *stops: int) -> None:
        """Go on to a link with each of these marks in turn, and keep what was said as one turn."""
        narrator, called = self.narrator, self.matchup.names
        before = after = narrator.at
        try:
            for until in stops:
                self._turn_began = narrator.at
                narrator.run(until)
            after = narrator.at
        finally:
            link = self.chain.links[self._turn_began.link]
            attacker, target = called[:: 1 if link.attacker == A else -1]
            target = attacker if self._turn_began.link in self.chain.round_ends else target
            changed = changes(
                *zip(called, self.matchup.entrants, before.conditions, after.conditions, strict=True)
            )
            changed += tuple(shared_in_words(narrator.system, narrator.options, after.shared, before.shared))
            lines, events = tuple(narrator.lines), tuple(narrator.events)
            self.turns.append(Told(self.round, attacker, target, lines, changed, events))
            narrator.lines, narrator.events = [], []

    def _roll(self, label: str, chance: Chance) -> tuple[Any, str]:
        side = self.narrator.thrower
        return self.players.roll(label, chance, self.matchup.names[side - 1] if side else "")

    def _choose(self, narrator: Narrator, label: str, options: Sequence[Any], by: Role) -> Any:
        side = narrator.side_of(by)
        if not self.round:  # the solver takes initiative for the whole fight to be rolled plainly
            return options[0]
        if side not in self.players.sides:
            allowed = self.matchup.orders[side - 1].allowed(label, options)
            return self._weigh(narrator, label, allowed, side)[0]

        def question() -> Question:
            best, scores = self._weigh(narrator, label, options, side)
            hints = tuple(score if side == A else 1 - score for score in scores)
            prompt = f"{self.matchup.names[side - 1]}, choose {names.words(label)}"
            return Question(
                "choice", label, prompt, tuple(map(spell, options)), hints, spell(best) if hints else None
            )

        answer = self.players.choose(label, options, question)
        return self._weigh(narrator, label, options, side)[0] if answer is None else answer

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
    tactics: Tactics = "best",
    players: Sides = "none",
    typed_dice: bool = False,
    answers: Sequence[str] = (),
    max_rounds: int = 200,
    exact: bool = False,
    simulate: bool = False,
) -> Play:
    """Play one fight blow by blow, as far as the answers go. The same seed and answers give the same fight.

    The `players` make their own choices, and with `typed_dice` give the dice really rolled. While the result
    has a `question`, call again with its seed and one more answer. Under written rules, a side may be a
    party, such as "knight+priest". The other arguments are those of `duel`.

    >>> found = play("stagger", "conan", "joe", seed=1)
    >>> found.outcome, found.question
    ('win', None)
    """
    game, seed, method = load(game), seed_or_new(seed), Method(exact, simulate)
    check_rounds(max_rounds, 1, MOST_ROUNDS)
    table = Players(seed, PLAYERS[names.find(players, PLAYERS, "side for players")], typed_dice, answers)
    sides = [each if isinstance(each, str) else [(1, each)] for each in (a, b)]
    asked = Battlefield.of(game, *sides, first=first, tactics=tactics if game.system.is_written else "plain")
    if max(asked.sizes) > 1:
        asked.check_written("playing a party")
    matchup = Matchup(game, asked.entrants[0], asked.entrants[-1], asked.first, both(tactics))
    if not game.system.is_written:
        check_orders(matchup)
    ours, theirs = (
        BEST if side in table.sides else each for side, each in zip((A, B), matchup.orders, strict=True)
    )
    field = replace(asked, orders=(ours, theirs))
    outlook = _outlook(matchup, field, method)
    if outlook is None or isinstance(outlook, Outlook):
        matchup = matchup if outlook else replace(matchup, orders=without_skill(matchup.orders))
        found = _by_phases(Playthrough(matchup, table, outlook), seed, max_rounds)
    else:
        found = _on_machine(outlook, table, seed, max_rounds)
    if table.answers:
        raise TiltyardError(f'the fight ended before the answer "{table.answers[-1]}" was needed.')
    return found


def _by_phases(fight: Playthrough, seed: int, rounds: int) -> Play:
    matchup, outcome, question = fight.matchup, None, None
    try:
        outcome = fight.run(rounds)
    except WaitingError as waiting:
        question = replace(waiting.args[0], chance=fight.chance_now())
    with blaming_rules():
        ours, theirs = fight.narrator.at.conditions
        standing = matchup.a.in_words(ours), matchup.b.in_words(theirs)
    shared = tuple(
        "; ".join(shared_in_words(matchup.system, matchup.game.options, each)) for each in fight.shared
    )
    return Play(
        *matchup.names, seed, tuple(fight.turns), tuple(fight.chances), standing, outcome, question, shared
    )


def _on_machine(outlook: Any, table: Players, seed: int, rounds: int) -> Play:
    from tiltyard.fights.machine.narrator import Narrator

    field, records = outlook.assembly.job.field, outlook.assembly.layout.fighters
    is_duel = len(records) == 2
    fight = Narrator(outlook, table, field.names if is_duel else field.fighter_names)
    outcome = None
    question = None
    try:
        outcome = fight.run(rounds)
    except WaitingError as waiting:
        question = replace(waiting.args[0], chance=outlook.win(fight.machine))
    words = [
        fight.in_words(each) if is_duel else f"{fight.name(each)}: {fight.in_words(each)}" for each in records
    ]
    standing = "; ".join(words[: field.sizes[0]]), "; ".join(words[field.sizes[0] :])
    turns, chances, shared = tuple(fight.turns), tuple(fight.chances), tuple(fight.shared)
    a, b = field.names[:2]
    return Play(a, b, seed, turns, chances, standing, outcome, question, shared, outlook.basis)


def _outlook(matchup: Matchup, field: Battlefield, method: Method) -> Any:
    """The factored solver's outlook or the machine's; None for a system in Python that is too large to solve.

    The last one is kept, since each answer replays the same fight.
    """
    key = (CACHE.scope(matchup.system, matchup.question), field.spelled(), matchup.orders, method)
    last = CACHE.last_play
    if last and last[0] == key:
        return last[1]
    outlook = (
        by_phases(field, method, lambda: Outlook(matchup, field.orders), ("duel", "unlumped"))
        if max(field.sizes) == 1
        else None
    )
    found = outlook or (machine_outlook(field, method) if field.system.is_written else None)
    CACHE.last_play = key, found
    return found
