"""One battle run through the rules themselves: to narrate it, or where the tables would be too large."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Unpack

from tiltyard import progress
from tiltyard.dice.questions import seed_or_new
from tiltyard.errors import LimitError
from tiltyard.fights.battle import melee as m
from tiltyard.fights.battle.engagement import Reader, fight_day
from tiltyard.fights.battle.figures import ITSELF, USES, Figures, View
from tiltyard.fights.battle.targeting import headcount
from tiltyard.fights.battlefield import Battlefield, Engagement
from tiltyard.fights.evaluation import machine_outlook
from tiltyard.fights.method import Method
from tiltyard.fights.running.chain import OUT, Position
from tiltyard.fights.running.narrator import Narrator, SeededHand, Told, changes, shared_in_words
from tiltyard.fights.running.players import Players
from tiltyard.fights.states import DOWN, STANDING
from tiltyard.fights.transitions.outcome_trees import Catalog
from tiltyard.games.game import GameLike
from tiltyard.results import Json, Result
from tiltyard.rules.action_phases import ACTED, AIMING
from tiltyard.rules.faults import blaming_rules
from tiltyard.rules.phases import ATTACK
from tiltyard.rules.referee import HEADCOUNTS, Headcount, Role

OUTCOMES = ("win", "lose", "draw", "cut_off")
MOST_TURNS = 20_000  # told


@dataclass(frozen=True, repr=False)
class BattleStory(Result):
    a: str
    b: str
    seed: int
    outcome: str
    rounds: int
    turns: tuple[Told, ...]
    survivors: tuple[str, ...]
    side_a: tuple[str, ...] = ()
    """Its fighters, as the turns name them."""

    def to_json(self) -> Json:
        return asdict(self) | {"turns": tuple(each.to_json() for each in self.turns)}


class _Narrator(Narrator):
    """A narrator who can see the field."""

    def __init__(self, battle: "NarratedBattle", attacker: int, target: int, at: Position) -> None:
        field, pair = battle.field, (attacker, target)
        self._orders = [field.orders[m.side_of(battle.melee, each)] for each in pair]
        entrants = [field.entrants[each] for each in pair]
        super().__init__(field.chain, entrants, at, battle.hand.roll, self._follow_orders)
        self._battle, self._attacker, self._narrates = battle, attacker, battle.needs_words

    def _follow_orders(self, _: Narrator, label: str, options: Sequence[Any], by: Role) -> Any:
        return self._orders[self.side_of(by) - 1].allowed(label, options)[0]

    def _field_has(self, number: int, of: Headcount) -> bool:
        return (
            headcount(self._battle.terms, self._battle.melee, self._attacker, HEADCOUNTS.index(of)) >= number
        )


class NarratedBattle:
    """Its private methods are those of a Reader."""

    needs_words = False

    def __init__(self, field: Battlefield, figures: Figures, seed: int | str) -> None:
        self.field, self.figures, self.hand, self.catalog = field, figures, SeededHand(seed), Catalog()
        self.terms, self.melee, self.turns = m.terms_of(field, self.catalog), m.new_melee(field), 0

    def run(self) -> None:
        own = NarratedBattle
        fight_day(Reader(self.terms, self.melee, self, own._walk, own._figures, own._uniform, own._reseed))

    def condition(self, fighter: int) -> Any:
        return self.catalog.values[self.melee.fighters[fighter, m.CONDITION]]

    def tell(self, entry: int, attacker: int, target: int, shared: int, narrator: Narrator) -> None:
        """Called after each walk, before the battle has taken in what it did."""

    def _walk(self, entry: int, attacker: int, target: int, message: int, shared: int) -> None:
        values, conditions = self.catalog.values, (self.condition(attacker), self.condition(target))
        start = Position(int(self.terms.entries[entry]), values[message], values[shared], conditions)
        narrator = _Narrator(self, attacker, target, start)
        passed, at = narrator.run(OUT | AIMING | ACTED), narrator.at
        with blaming_rules():
            numbers = list(map(self.catalog.number, (*at.conditions, at.message, at.shared)))
        self.melee.clock[m.OURS :] = *numbers, passed, self.field.chain.links[at.link].mark
        self.turns += 1
        self.tell(entry, attacker, target, shared, narrator)
        progress.checkpoint()

    def _figures(self, what: int, fighter: int, number: int) -> tuple[float, ...]:
        value = self.catalog.values[number]
        if what != ITSELF:
            with blaming_rules():
                value = View(self.field.system, min(what, USES))(self.field.entrants[fighter].fighter, value)
        return (*self.figures.of(value)[max(0, what - USES) :], 0, 0, 0)[:3]

    def _uniform(self) -> float:
        return self.hand.random.random()

    def _reseed(self, uniform: float) -> None:
        self.hand.random.seed(int(uniform * 2**53))


class _ToldBattle(NarratedBattle):
    """Each action on each target is told apart. What precedes one, such as initiative, is told with it."""

    needs_words = True

    def __init__(self, field: Battlefield, seed: int) -> None:
        super().__init__(field, Figures(), seed)
        self.told, self._waiting = list[Told](), list[str]()
        self._opening, self._changes = list[str](), dict[int, str]()

    def tell(self, entry: int, attacker: int, target: int, shared: int, narrator: Narrator) -> None:
        called, clock, fighters = self.field.fighter_names, self.melee.clock, self.melee.fighters
        moved = shared_in_words(
            narrator.system, narrator.options, narrator.at.shared, self.catalog.values[shared]
        )
        lines: list[str] = [*narrator.lines, *moved]
        if entry == m.EACH_ROUND:  # of the copies of the shared state, the last to have been changed is told
            present = fighters[fighters[:, m.STATE] <= DOWN]
            if shared == present[present[:, m.CHANGED].argmax(), m.COPY]:
                self._opening = self._opening or lines
            return
        if entry == m.INITIATIVE:
            lines = [
                line.replace(f"{narrator.entrants[0].name}, ", f"{called[attacker]}, ", 1) for line in lines
            ]
        self._waiting, self._opening = [*self._waiting, *self._opening, *lines], []
        for fighter, after in zip((attacker, target), narrator.at.conditions, strict=True):
            for change in changes(
                (called[fighter], self.field.entrants[fighter], self.condition(fighter), after)
            ):
                self._changes[fighter] = change
        if entry == m.INITIATIVE or clock[m.REACHED] & AIMING:
            return
        takes_no_part = entry == m.AGAIN or fighters[attacker, m.STATE] != STANDING
        is_alone = entry in (m.AT_SELF, m.AT_NOBODY) or (takes_no_part and not clock[m.PASSED] & ATTACK)
        self._close(called[attacker], called[attacker if is_alone else target])

    def _close(self, attacker: str, target: str) -> None:
        told = Told(
            int(self.melee.clock[m.ROUND]),
            attacker,
            target,
            tuple(self._waiting),
            tuple(self._changes.values()),
        )
        self._waiting, self._changes = [], {}
        if told.lines or told.after or attacker != target:
            self.told.append(told)
        if len(self.told) > MOST_TURNS:
            raise LimitError(
                f"this battle is past the limit of {MOST_TURNS:,} turns to tell. Lower its rounds."
            )


def narrate_battle(
    game: GameLike, a: str, b: str, *, seed: int | None = None, **settings: Unpack[Engagement]
) -> BattleStory:
    """One battle, blow by blow. It takes the same rules of engagement as `battle`."""
    field, seed = Battlefield.of(game, a, b, **settings), seed_or_new(seed)
    if not field.suits_tables:
        return _on_machine(field, seed)
    battle = _ToldBattle(field, seed)
    battle.run()
    called, melee = field.fighter_names, battle.melee
    with blaming_rules():
        left = tuple(
            f"{called[fighter]}: {entrant.in_words(battle.condition(fighter))}"
            for fighter, entrant in enumerate(field.entrants)
            if melee.fighters[fighter, m.STATE] == STANDING
        )
    outcome, rounds = OUTCOMES[m.outcome(melee)], int(melee.clock[m.ROUND])
    return BattleStory(
        *field.names, seed, outcome, rounds, tuple(battle.told), left, tuple(called[: field.sizes[0]])
    )


def _on_machine(field: Battlefield, seed: int) -> BattleStory:
    from tiltyard.fights.machine import layout
    from tiltyard.fights.machine.narrator import Narrator

    called, outlook = field.fighter_names, machine_outlook(field, Method(simulate=not field.thinks))
    battle = Narrator(outlook, Players(seed), called, with_chances=False)
    outcome = battle.run(field.max_rounds)
    standing = [x for x in battle.layout.fighters if battle.memory[x + layout.STATE] == layout.STANDING]
    left = tuple(f"{battle.name(each)}: {battle.in_words(each)}" for each in standing)
    return BattleStory(
        *field.names, seed, outcome, battle.round, tuple(battle.turns), left, tuple(called[: field.sizes[0]])
    )
