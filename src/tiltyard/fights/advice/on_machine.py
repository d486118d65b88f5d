"""The study of best play for a party, for secret choices, or for a duel that is too large to solve."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from tiltyard import progress
from tiltyard.errors import TooLargeError
from tiltyard.fights.advice.counsel import NOTHING, BestPlay, Counsel, OptionWorth
from tiltyard.fights.advice.observing import Decision, decisions
from tiltyard.fights.advice.standing_orders import advise
from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.evaluation import by_machine, machine_outlook
from tiltyard.fights.fought import Fought, Simulated
from tiltyard.fights.machine.assembly import Assembly
from tiltyard.fights.machine.job import Job
from tiltyard.fights.machine.outlook import LearnedOutlook
from tiltyard.fights.machine.simulator import Simulation
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.method import Method
from tiltyard.fights.running.orders import BEST, PLAIN, Orders

TRIAL_RUNS = 6_000  # all with the same dice, so that their differences are far surer than their scores
MOST_OPTIONS = 12  # of a side, whose worth is measured


def study(field: Battlefield, matchup: Matchup, method: Method) -> BestPlay:
    """Advice for each side, and each option's worth. `matchup` only names the fight for the report."""
    outlook = machine_outlook(field, method, is_watched=False)
    is_learned = isinstance(outlook, LearnedOutlook)
    method = replace(method, simulate=is_learned)
    made = decisions(outlook, method.seed) if outlook.assembly.has_choices else []

    def job(side: int, orders: Orders, foes: Orders = BEST) -> Job:
        return Job(replace(field, orders=(foes, orders) if side else (orders, foes)), is_limited=False)

    def fought(side: int, orders: Orders, foes: Orders = BEST) -> Fought:
        """Against a foe who knows these orders, and answers them as best it can."""
        with progress.subtask():
            with suppress(TooLargeError):  # orders can make of a small fight one that has no exact answer
                if not is_learned:
                    return by_machine(job(side, orders, foes), Method(exact=True))
            return by_machine(job(side, orders, foes), method)

    def tried(side: int, orders: Orders) -> Fought:
        """The same, but where play is learned, the foe keeps to what it has learned already."""
        if not isinstance(outlook, LearnedOutlook):
            return fought(side, orders)
        assembly = Assembly(replace(job(side, orders), is_limited=True))
        return Simulated(
            Simulation(assembly, method.seed + 1, outlook.play, workers=method.workers).run_to(TRIAL_RUNS)
        )

    def worths(side: int, own: Sequence[Decision]) -> Iterator[OptionWorth]:
        options = dict.fromkeys((each.label, x) for each in own for x in each.options)
        before = tried(side, BEST)
        for label, option in list(options)[:MOST_OPTIONS]:
            after = tried(side, Orders(best=True, never=(f"{label}.{option}",)))
            lost = _score(before, side) - _score(after, side)
            win_lost = before.chances[side] - after.chances[side]
            is_taken = any(
                x.label == label and x.options[x.scores.index(max(x.scores))] == option for x in own
            )
            is_seen = lost > (before.basis.margin / 2 or NOTHING)
            yield OptionWorth(label, str(option), lost * is_seen, win_lost * is_seen, is_taken or is_seen)

    def counsel(side: int) -> Counsel:
        own, name, ideal = [each for each in made if each.side == side], field.names[side], _score(best, side)
        if not own:
            return Counsel(name, (), ideal, ideal, ideal, ())
        orders, lines = advise(own, lambda each: _score(tried(side, each), side))
        progress.report(1 + 2 * side, 4)
        plain = _score(fought(side, PLAIN), side)
        advised = plain if orders == PLAIN else _score(fought(side, orders), side)
        return Counsel(name, tuple(lines), plain, advised, ideal, tuple(worths(side, own)), str(orders))

    best = fought(0, BEST)
    sides = {name: counsel(side) for side, name in enumerate("ab")}
    both_plain = _score(fought(0, PLAIN, PLAIN), 0)
    return BestPlay(*field.names, _score(best, 0), both_plain, sides, best.missing, matchup, best.basis)


def _score(fought: Fought, side: int) -> float:
    return fought.chances[side] + sum(fought.chances[2:]) / 2
