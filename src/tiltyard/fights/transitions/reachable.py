"""Finding the conditions that fighters can come to, and enumerating each step for just those.

Python runs here for each condition of one fighter, and never for each pair.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse
from typing import Any

from tiltyard.errors import RuleError, TooLargeError
from tiltyard.fights.running.orders import Orders
from tiltyard.fights.running.turn import Entrant
from tiltyard.fights.transitions.cache import Effects, Library, Table
from tiltyard.fights.transitions.outcome_trees import Tree
from tiltyard.rules import conditions
from tiltyard.rules.faults import blaming_rules, file_of_rule

MOST_CONDITIONS = 50_000  # of one fighter
MOST_GROWTH = 200  # values beyond its first that a field may take, once a fighter has many conditions
SUSPECT_GROWTH = 15  # enough to take the blame for a fight that is too large in any case
LOOKED_AT = 50  # a fighter's conditions are looked over each time that they double from here
FEW_LOST = 50  # health, too little to foresee anything from
MOST_RUNS = 4_000_000  # of the rules, for one step of one fight
RUNS_TO_JUDGE = 40_000  # after which the runs still to come are estimated


class Reach:
    """One fighter's conditions, as catalog numbers, in the order found."""

    def __init__(self, library: Library, entrant: Entrant, starts: Iterable[Any]) -> None:
        self.entrant, self.values = entrant, library.forest.values
        self.ready: list[int] = []  # in which it can begin a turn
        self.waiting: list[int] = []  # in which it can be attacked
        self.is_out: dict[int, bool] = {}
        self._looked_at, self._foreseen = LOOKED_AT, 0
        self._ready: set[int] = set()
        self._waiting: set[int] = set()
        self.starts = [library.forest.number(start) for start in starts]
        self.add(set(self.starts), ready=True, waiting=True)

    def add(self, found: set[int], *, ready: bool = False, waiting: bool = False) -> None:
        for condition in found.difference(self.is_out):
            self.is_out[condition] = self.entrant.is_out(self.values[condition])
        for wanted, seen, listed in (ready, self._ready, self.ready), (waiting, self._waiting, self.waiting):
            if wanted and (new := found - seen):
                seen |= new
                listed += sorted(filterfalse(self.is_out.__getitem__, new))
        if len(self.is_out) > 2 * self._looked_at:
            self._looked_at = len(self.is_out)
            if len(self.is_out) > 5 * MOST_GROWTH:
                self.check_bounded(MOST_GROWTH)
            self._foreseen = self._foresee()
        if max(len(self.is_out), self._foreseen) > MOST_CONDITIONS:
            self.check_bounded(SUSPECT_GROWTH)
            raise TooLargeError(f"{self.entrant.name} can be in more than {MOST_CONDITIONS:,} conditions")

    def at_least(self, found: list[int]) -> int:
        """How long one of its lists of conditions is all but sure to grow."""
        return max(len(found), self._foreseen * len(found) // len(self.is_out))

    def _foresee(self) -> int:
        """Half of its conditions in all, if the health still to lose brings as many as that lost so far."""
        health = self.entrant.health
        first = health(self.values[self.starts[0]])
        lost = first - min(health(self.values[each]) for each in self.is_out) if first > FEW_LOST else 0
        return len(self.is_out) * first // lost // 2 if lost > FEW_LOST else 0

    def check_bounded(self, most: int) -> None:
        """Blame a field that has grown by more than `most` values and still does, unless as health lost."""
        first, found = self.values[self.starts[0]], [self.values[each] for each in self.is_out]
        fields, health = [conditions.fields_of(each) for each in found], self.entrant.health
        for name, begins in conditions.fields_of(first).items():
            values = dict.fromkeys(each.get(name) for each in fields)
            grown = [each for each in values if not isinstance(each, int) or abs(each) > abs(begins or 0)]
            if len(grown) <= most or grown[-1] in {each.get(name) for each in fields[: len(fields) // 2]}:
                continue
            gain = health(conditions.changed(first, {name: grown[-1]})) - health(first)
            if gain == 0 or (gain > 0 and not self.entrant.fighter.start):
                where = f"{file_of_rule(self.entrant.system.suffer)}: the field `{name}`"
                raise RuleError(
                    f"{where} of {self.entrant.name}'s condition has taken {len(values):,} values and seems "
                    "to grow without bound. Cap it where it changes, with min() or max()."
                )


class Turns:
    """The trees of one fighter's turns against one foe. An idle fighter lets each turn go by."""

    def __init__(
        self,
        library: Library,
        attacker: Reach,
        target: Reach,
        orders: tuple[Orders, Orders],
        idle: bool = False,
    ) -> None:
        self.library, self.attacker, self.target = library, attacker, target
        self.orders, self.idle = orders, idle
        self.recoils = library.system.recoil is not None
        self.act: dict[int, Tree] = {}  # by the attacker's condition
        self.senders: dict[int, set[int]] = {}  # by intent: the conditions that the attacker has it in
        self.guarded: dict[int, list[int]] = {}  # by guard: the target's conditions that show it
        self.strike: dict[tuple[int, int], Tree] = {}  # by intent and guard
        self.damage: dict[int, Tree] = {0: library.forest.sure(0)}  # by blow; a miss does no harm
        self.harms: dict[int, frozenset[int]] = {}  # by guard
        self.suffer: dict[int, Effects] = {}  # by the target's condition, for its guard's harms
        self.recoil_harms: dict[int, frozenset[int]] = {}  # by the attacker's condition
        self.recoil: dict[int, Effects] = {}  # likewise, for those harms
        self._dealt: dict[int, frozenset[int]] = {}  # harms by intent
        self._tables: set[Table] = set()
        self._guards = 0  # how many of the target's waiting conditions have been seen

    def is_behind(self) -> bool:
        return len(self.act) < len(self.attacker.ready) or self._guards < len(self.target.waiting)

    def advance(self) -> tuple[set[int], set[int]]:
        """Take in newly found conditions. Gives the attacker's and the target's that follow from them."""
        passed, sent = self._act()
        waiting = self.target.waiting[self._guards :]
        self._guards += len(waiting)
        changed = self._guard(waiting)
        grown_guards, grown_intents = self._strike()
        changed += [(guard, each) for guard in grown_guards for each in self.guarded[guard]]
        struck = self._suffer(changed) | set(waiting)
        if not self.recoils:
            return passed | {condition for _, condition in sent}, struck
        sent += [(intent, each) for intent in grown_intents for each in self.senders[intent]]
        return passed | self._recoil(sent), struck

    @property
    def missing(self) -> float:
        """The most that was cut off any one roll of unbounded dice."""
        return max(table.missing for table in self._tables)

    def _table(self, step: str) -> Table:
        fighters = self.attacker.entrant.fighter, self.target.entrant.fighter
        self._tables.add(table := self.library.table(step, *fighters, self.orders))
        return table

    def _act(self) -> tuple[set[int], list[tuple[int, int]]]:
        """The conditions in which the attacker passes, and each new intent with its sender's condition."""
        table, values = self._table("act"), self.library.forest.values
        ready = self.attacker.ready[len(self.act) :]
        trees = list(map(self._let_pass if self.idle else table.tree, ready))
        self.act.update(zip(ready, trees, strict=True))
        moves = {move for _, leaves in trees for move in leaves}
        self.attacker.add({values[move].condition for move in moves})
        passed, sent = set(), []
        for move in moves:
            condition, intent = values[move]
            if intent and not self.attacker.is_out[condition]:
                self.senders.setdefault(intent, set()).add(condition)
                sent.append((intent, condition))
            else:
                passed.add(condition)
        return passed, sent

    def _let_pass(self, condition: int) -> Tree:
        forest = self.library.forest
        return forest.sure(self.library.move(forest.values[condition], None))

    def _guard(self, waiting: list[int]) -> list[tuple[int, int]]:
        forest, entrant = self.library.forest, self.target.entrant
        found = [(forest.number(entrant.guard(forest.values[each])), each) for each in waiting]
        for guard, condition in found:
            self.guarded.setdefault(guard, []).append(condition)
            self.harms.setdefault(guard, frozenset())
        return found

    def _strike(self) -> tuple[set[int], set[int]]:
        """Roll each intent against each guard. Gives the guards and the intents that gained harms."""
        guards: set[int] = set()
        intents: set[int] = set()
        if len(self.strike) == len(self.senders) * len(self.guarded):
            return guards, intents
        new = [
            (intent, guard)
            for intent in self.senders
            for guard in self.guarded
            if (intent, guard) not in self.strike
        ]
        self.strike.update(zip(new, _within_limit(self._table("strike"), new, Table.tree), strict=True))
        blows = [
            (blow,) for blow in {blow for each in new for blow in self.strike[each].leaves} - set(self.damage)
        ]
        trees = _within_limit(self._table("damage"), blows, Table.tree)
        self.damage.update({blow: tree for (blow,), tree in zip(blows, trees, strict=True)})
        for intent, guard in new:
            harms = frozenset[int]().union(
                *[self.damage[blow].leaves for blow in self.strike[intent, guard].leaves]
            )
            for known, key, grown in (self.harms, guard, guards), (self._dealt, intent, intents):
                if not harms <= known.get(key, frozenset()):
                    known[key] = harms | known.get(key, frozenset())
                    grown.add(key)
        return guards, intents

    def _suffer(self, changed: list[tuple[int, int]]) -> set[int]:
        inputs = [(condition, self.harms[guard]) for guard, condition in dict.fromkeys(changed)]
        return self._apply("suffer", inputs, self.suffer)

    def _recoil(self, sent: list[tuple[int, int]]) -> set[int]:
        for intent, condition in sent:
            self.recoil_harms[condition] = self._dealt[intent] | self.recoil_harms.get(condition, frozenset())
        inputs = [(each, self.recoil_harms[each]) for each in {condition for _, condition in sent}]
        return self._apply("recoil", inputs, self.recoil)

    def _apply(
        self, step: str, inputs: list[tuple[int, frozenset[int]]], kept: dict[int, Effects]
    ) -> set[int]:
        after: set[int] = set()
        for (condition, _), effects in zip(
            inputs, _within_limit(self._table(step), inputs, Table.effects), strict=True
        ):
            kept[condition] = effects
            after |= effects.after
        return after


def _within_limit(table: Table, inputs: Sequence[tuple[Any, ...]], work: Callable[..., Any]) -> list[Any]:
    """Work through a step's inputs, giving up early if the first few show that it would take too long."""
    enumerator, before, done = table.enumerator, table.enumerator.runs, dict[int, Any]()
    # Stepping by the golden ratio makes the first few a fair sample.
    for index in sorted(range(len(inputs)), key=lambda index: index * 0.618 % 1):
        done[index] = work(table, *inputs[index])
        runs = enumerator.runs - before
        if runs > RUNS_TO_JUDGE and runs * len(inputs) > MOST_RUNS * len(done) and len(done) < len(inputs):
            raise TooLargeError(f"its `{table.step}` step has more than {MOST_RUNS:,} outcomes to work out")
    return [done[index] for index in range(len(inputs))]


def explore(all_turns: Sequence[Turns], alternating: bool, check_size: Callable[[], None]) -> None:
    """Fill in the tables. If turns do not strictly alternate, any condition may act or be attacked."""
    with blaming_rules():
        while behind := [turns for turns in all_turns if turns.is_behind()]:
            for turns in behind:
                acted, struck = turns.advance()
                turns.attacker.add(acted, waiting=True, ready=not alternating)
                turns.target.add(struck, ready=True, waiting=not alternating)
                check_size()
