"""One battle run through the rules themselves: to narrate it, or where the tables would be too large."""

from dataclasses import asdict, dataclass
from typing import Any, Unpack

from tiltyard import progress
from tiltyard.dice.questions import seed_or_new
from tiltyard.errors import LimitError
from tiltyard.fights.battle import engagement
from tiltyard.fights.battle.battlefield import Battlefield, Engagement
from tiltyard.fights.battle.engagement import FALLEN, ROUND, Melee, Terms
from tiltyard.fights.running.chain import OUT, Position, attack_chain
from tiltyard.fights.running.narrator import Narrator, SeededHand, Told, changes, following
from tiltyard.games.game import GameLike
from tiltyard.results import Json, Result
from tiltyard.rules.faults import blaming_rules
from tiltyard.rules.phases import ATTACK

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

    def to_json(self) -> Json:
        return asdict(self)


class NarratedBattle:
    def __init__(
        self, field: Battlefield, terms: Terms, melee: Melee, seed: int | str, told: list[Told] | None = None
    ) -> None:
        self.field, self.terms, self.melee, self.hand, self.told = field, terms, melee, SeededHand(seed), told
        self.entrants = [field.units[unit].entrant for unit in field.fighters]
        self.conditions: list[Any] = [each.start for each in self.entrants]
        self.chain, self.turns = attack_chain(field.game.system, "end"), 0

    def run(self) -> None:
        terms, melee, luck = self.terms, self.melee, self.hand.random.random
        with blaming_rules():
            melee.health[:] = [self._health(fighter) for fighter in range(len(self.entrants))]
        engagement.begin_battle(terms, melee, luck())
        while (attacker := engagement.next_attacker(terms, melee)) >= 0:
            if (target := engagement.pick_target(terms, melee, attacker, luck())) >= 0:
                self._turn(attacker, target)
            progress.checkpoint()

    @property
    def round(self) -> int:
        return int(self.melee.order[ROUND])

    def _health(self, fighter: int) -> int:
        entrant, condition = self.entrants[fighter], self.conditions[fighter]
        return FALLEN if entrant.is_out(condition) else entrant.health(condition)

    def _turn(self, attacker: int, target: int) -> None:
        field, pair = self.field, (attacker, target)
        orders = field.orders[:: 1 if attacker < target else -1]
        entrants, before = (
            [self.entrants[each] for each in pair],
            tuple(self.conditions[each] for each in pair),
        )
        start = Position(self.chain.begins["a"], None, None, (before[0], before[1]))
        narrator = Narrator(self.chain, entrants, start, self.hand.roll, following(*orders))
        attacked, self.turns = bool(narrator.run(OUT) & ATTACK), self.turns + 1
        self.conditions[attacker], self.conditions[target] = narrator.at.conditions
        with blaming_rules():
            engagement.end_turn(self.terms, self.melee, *pair, attacked, *map(self._health, pair))
        if self.told is not None:
            called = field.fighter_names[attacker], field.fighter_names[target]
            after = changes(*zip(called, entrants, before, narrator.at.conditions, strict=True))
            self.told.append(Told(self.round, *called, tuple(narrator.lines), after))
            if len(self.told) > MOST_TURNS:
                raise LimitError(
                    f"this battle is past the limit of {MOST_TURNS:,} turns to tell. Lower its rounds."
                )


def narrate_battle(
    game: GameLike, a: str, b: str, *, seed: int | None = None, **settings: Unpack[Engagement]
) -> BattleStory:
    """One battle, blow by blow. It takes the same rules of engagement as `battle`."""
    field, seed, told = Battlefield.of(game, a, b, **settings), seed_or_new(seed), list[Told]()
    melee, _ = engagement.room_for(field)
    battle = NarratedBattle(field, engagement.terms_of(field), melee, seed, told)
    battle.run()
    fighters = zip(field.fighter_names, battle.entrants, battle.conditions, melee.health, strict=True)
    with blaming_rules():
        left = tuple(
            f"{name}: {entrant.in_words(now)}" for name, entrant, now, health in fighters if health != FALLEN
        )
    return BattleStory(
        *field.names, seed, OUTCOMES[engagement.outcome(melee)], battle.round, tuple(told), left
    )
