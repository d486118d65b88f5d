"""The main figures of one attack, quickly enough for a grid that follows a designer's typing.

`attack` follows a whole turn afresh. This is dynamic programming instead: the expected figures from each
phase on are kept, and shared by all the fighters whom those phases treat alike. So a new pair costs a few
sums.
"""

from collections.abc import Callable, Generator, Hashable
from functools import lru_cache
from operator import itemgetter
from typing import Any

import numpy as np

from tiltyard.fights import figures
from tiltyard.fights.attack import Attack
from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.evaluation import by_phases
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.method import Method
from tiltyard.fights.running import walks
from tiltyard.fights.running.chain import OUT, A, B, Chain, Position
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.orders import PLAIN, Orders
from tiltyard.games.game import Game
from tiltyard.rules import Fighter, conditions
from tiltyard.rules.faults import blaming_rules
from tiltyard.rules.phases import LANDED

MEANS = ("lost", "lost_squared", "flags")  # the last counts the flags of the target's condition that are set
CHANCES = ("hurt", "out", "changed", "landed")


def attack_summary(
    game: Game,
    a: Fighter,
    b: Fighter,
    question: Hashable,
    method: Method | None = None,
    orders: Orders = PLAIN,
) -> dict[str, Any]:
    """The MEANS and the CHANCES, the target's "health", and what is "missing" of any one roll."""
    entrants = Entrant.of(game.system, a), Entrant.of(game.system, b)
    matchup = Matchup(game, *entrants, "a", (orders, orders), question or object())
    if not game.system.is_written:
        return _summed(matchup)
    found = by_phases(
        Battlefield.of_duel(matchup), method or Method(), lambda: _summed(matchup), ("turn", "summary")
    )
    return found or _of_attack(Attack(matchup, {}, method))


def _of_attack(attack: Attack) -> dict[str, Any]:
    target, found = attack._matchup.b, attack._figures
    return {
        "health": target.health(target.start),
        "missing": attack.missing_per_roll,
        "lost": attack.mean_lost,
        "lost_squared": sum(lost * lost * chance for lost, chance in attack.lost.items()),
        "flags": sum(chance for each in found.flags.values() for is_set, chance in each if is_set),
        "hurt": sum(chance for lost, chance in attack.lost.items() if lost > 0),
        "out": attack.out,
        "changed": sum(chance for is_changed, chance in found.changed if is_changed),
        "landed": attack.landed,
        "runs": attack._basis.runs,
    }


def _summed(matchup: Matchup) -> dict[str, Any]:
    """Figures are summed as arrays: the means, the chances, and the chances of their opposites."""
    system, pair = matchup.system, (matchup.a.fighter, matchup.b.fighter)
    tables, start, (chain, begins) = matchup.tables, matchup.b.start, matchup.attacks()
    with tables.lock, blaming_rules():
        tables.refill()
        judge = tables.table("summary", pair[1:], matchup.orders)
        pairs = {A: pair, B: pair[::-1]}  # by a link's attacker
        used = [tables.table(x.phase, pairs[x.attacker], matchup.orders) for x in chain.links if x.exits]
        # A phase's table reads its view too, so the tables from a link on decide all that follows it.
        first = len(chain.links) - len(used)
        numbers = [judge.number] * first + [table.number for table in used]
        rest = [pick(numbers) for pick in _deciding(chain)]

        def worth(key: tuple[Position, Any, Any]) -> Generator[Any, Any, Any]:
            at = key[0]
            link = chain.links[at.link]
            if link.mark & OUT:
                return _sums(Entrant(system, judge.fighters[0], start), at.conditions[1])
            table, worths = used[at.link - first], []
            seen = at.conditions[link.side - 1]
            if link.phase.sees:
                seen = link.phase.sees(table.fighters[link.side != link.attacker], seen)
            inputs = (table.number, seen, type(seen), at.message, type(at.message), at.shared)
            if inputs not in tables.summaries:
                (tables.summaries[inputs],) = table.spreads(link.phase, [(seen, at.message, at.shared)])
            for outcome, _ in (spread := tables.summaries[inputs]):
                after = chain.after(at, outcome)
                worths.append((yield after, rest[after.link], start))
            total = np.dot([chance for _, chance in spread], worths) if worths[1:] else worths[0]
            return total * _KEPT_ON_LANDING + _LANDING if link.mark & LANDED else total

        sums = walks.backward((begins, rest[begins.link], start), worth, tables.summaries).tolist()
        found = {"health": matchup.b.health(start), "missing": max(each.missing for each in used)}
    happens, fails = sums[len(MEANS) : -len(CHANCES)], sums[-len(CHANCES) :]
    chances = [min(yes, figures.MOST) if no else 1.0 for yes, no in zip(happens, fails, strict=True)]
    return found | dict(zip(MEANS + CHANCES, sums[: len(MEANS)] + chances, strict=True))


@lru_cache(maxsize=64)
def _deciding(chain: Chain) -> list[Callable[[list[int]], Any]]:
    """For each link: what picks out, from a list by link, that link and all that can follow it."""
    end = len(chain.links)
    following = (
        [0, at, *link.onward, *range(link.exits[-1] or end, end)] if link.exits else [0]
        for at, link in enumerate(chain.links)
    )
    return [itemgetter(*each) for each in following]


# Where a blow lands, these set the chance of "landed" to 1, and that of its opposite to 0.
_KEPT_ON_LANDING = np.array([*[1] * len(MEANS), 1, 1, 1, 0, 1, 1, 1, 0])
_LANDING = np.array([*[0] * len(MEANS), 0, 0, 0, 1, 0, 0, 0, 0])


def _sums(target: Entrant, now: Any) -> Any:
    lost = target.health(target.start) - target.health(now)
    flags = sum(each is True for each in conditions.fields_of(now).values())
    events = [lost > 0, target.is_out(now), now != target.start, False]
    return np.array([lost, lost * lost, flags, *events, *(not each for each in events)], float)
