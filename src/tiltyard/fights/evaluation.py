"""Choosing how to answer a question about one fight, and answering it on the register machine.

There are three methods. The factored solver (`transitions` and `solver`) is the quickest, for two fighters
whose rules cut into phases. The whole-position solver and the simulator (`machine`) take any written rules.
`by_phases` and `by_machine` pick among them from estimates of size that take a few milliseconds.
"""

import math
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from tiltyard import progress
from tiltyard.errors import TooLargeError
from tiltyard.fights.battle.battlefield import Battlefield
from tiltyard.fights.fought import Fought, Simulated, Solved
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.method import Method
from tiltyard.fights.running.chain import A
from tiltyard.fights.running.orders import BEST
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.language import limits
from tiltyard.messages import remedy
from tiltyard.systems.registry import is_stock

if TYPE_CHECKING:  # the machine is imported only when it is needed, so that a small duel starts quickly
    from tiltyard.fights.machine.assembly import Assembly
    from tiltyard.fights.machine.job import Job
    from tiltyard.fights.machine.outlook import Outlook
    from tiltyard.fights.machine.positions import Size
    from tiltyard.fights.machine.simulator import Play, Simulation

T = TypeVar("T")

# The factored solver's steps: those that it may always try, those of a quick answer, and those of `exact`.
FIRST_STEPS, QUICK_STEPS, MOST_STEPS = 150_000, 700_000, 10_000_000
STOCK_STEPS, STOCK_TURN_STEPS = 60_000_000, 1_500_000  # of a stock system: for a fight, and for one attack
QUICK_PAIRS, MOST_PAIRS = 4_000_000, 10_000_000  # of conditions, likewise
QUICK_CONDITIONS = 3_000  # of one fighter, each of which costs steps
# Outcomes of rolls and choices in one turn, which would use up the steps of a quick answer.
HEAVY_TURN = 150_000
# The whole-position solver's outcomes. A quick answer may take more if it saves learning.
QUICK_OUTCOMES, OUTCOMES_TO_SAVE_LEARNING, MOST_OUTCOMES = 1_200_000, 4_000_000, 150_000_000
UNDERESTIMATE = 3  # about how many times too few outcomes an estimate gives
MOST_BYTES = 1_300_000_000  # of listed positions; solving them takes half as much again

FIRST_RUNS = 1_000
USUAL_RUNS, USUAL_TURNS = 40_000, 20_000_000  # so that every share is within half a point, if that is cheap
SPREAD = "Spread targeting adds positions, since it counts the attacks on each fighter. "
LONG_FIGHT = 30_000  # rounds, for a duel that needs more than the usual limit


def by_phases(
    field: Battlefield, method: Method, solve: Callable[[], T], is_one_turn: bool = False
) -> T | None:
    """What `solve` gives, if the factored solver is the way to answer.

    It works on the two fighters of `field`.
    """
    system = field.system
    if method.simulate or system.needs_field or any(each.has_tests for each in field.orders):
        return None
    if not system.is_written or is_stock(system):  # they are known to suit it
        try:
            with limits.allowing(_stock_steps(field, method, is_one_turn)):
                return solve()
        except TooLargeError as error:
            if method.exact:
                raise _refusal(error) from None
            return None
    # A failed try leaves tables behind, with which the next might succeed. One question must have one answer.
    key = (system, "too large", getattr(solve, "func", solve).__qualname__, method.exact, field.spelled())
    if CACHE.answer(key):
        return None
    if is_one_turn or _most_pairs(field) <= MOST_PAIRS or _has_few_conditions(field, method):
        with suppress(TooLargeError), limits.allowing(FIRST_STEPS):
            return solve()
        if not is_one_turn and _suits_phases(field, method):
            with suppress(TooLargeError), limits.allowing(MOST_STEPS if method.exact else QUICK_STEPS):
                return solve()
    CACHE.keep(key, True)
    return None


def _stock_steps(field: Battlefield, method: Method, is_one_turn: bool) -> int:
    if is_one_turn:
        return MOST_STEPS if method.exact else STOCK_TURN_STEPS
    entrants = (side[0].entrant for side in field.sides[:2])
    pairs = math.prod(field.system.health_of(each.fighter, each.start) for each in entrants)
    return QUICK_STEPS if pairs > MOST_PAIRS else STOCK_STEPS


def _most_pairs(field: Battlefield) -> float:
    """An upper bound on the pairs of conditions, from the bounds of the tracks."""
    system: Any = field.system
    checked, pairs = system.checked, 1.0
    rows = [("tracks", checked.tracks, side[0].entrant.fighter) for side in field.sides[:2]]
    for heading, tracks, row in [*rows, ("shared", checked.shared, field.game.options)]:
        start, bounds = system.models.fresh(heading, row)
        for (name, track), value in zip(tracks.items(), start, strict=True):
            if track.type.kind == "number":
                pairs *= bounds[f"{name} most"] - bounds[f"{name} least"] + 1
            else:
                pairs *= (
                    math.prod(value.count(x) + 1 for x in set(value))
                    if track.type.table
                    else len(track.type.words or "..")
                )
    return pairs


def _has_few_conditions(field: Battlefield, method: Method) -> bool:
    ours, theirs = _size(_listed_job(field)).conditions
    return (
        ours * theirs <= MOST_PAIRS
        if method.exact
        else ours * theirs <= QUICK_PAIRS and max(ours, theirs) <= QUICK_CONDITIONS
    )


def _suits_phases(field: Battlefield, method: Method) -> bool:
    """Whether more steps are likely to be enough, and quicker than listing whole positions."""
    from tiltyard.fights.machine.assembly import Assembly
    from tiltyard.fights.machine.positions import Positions

    job = _listed_job(field)
    if UNDERESTIMATE * _size(job).edges <= QUICK_OUTCOMES or not _has_few_conditions(field, method):
        return False
    one_turn = replace(job, goal="attack")
    with suppress(TooLargeError):
        Positions(Assembly(one_turn), HEAVY_TURN * (20 if method.exact else 1), MOST_BYTES)
        return True
    return False


def _listed_job(field: Battlefield) -> "Job":
    from tiltyard.fights.machine.job import Job

    return Job(replace(field, sides=field.sides[:2], rests=()), is_listed=True, is_limited=False)


def _size(job: "Job") -> "Size":
    from tiltyard.fights.machine.assembly import Assembly
    from tiltyard.fights.machine.positions import Size, estimated_size

    def estimate() -> Size:
        try:
            return estimated_size(Assembly(replace(job, figures="score")))
        except TooLargeError:  # one roll alone has too many outcomes
            return Size(math.inf, (math.inf, math.inf))

    return _remembered(
        ("size", job.goal, job.is_limited, job.is_watched, repr(job.given)), job.field, estimate
    )


def _remembered(what: Hashable, field: Battlefield, work: Callable[[], T]) -> T:
    """Written rules read nothing but the game, so what was worked out for a field holds for good."""
    key = (field.system, what, field.spelled())
    if (found := CACHE.answer(key)) is None:
        CACHE.keep(key, found := work())
    return found  # type: ignore[no-any-return]


def _refusal(error: TooLargeError, more: str = "") -> TooLargeError:
    first, newline, place = str(error).partition("\n")
    cause = first.rpartition("solve exactly: ")[2].rstrip(".")
    return TooLargeError(
        f"this fight is too large to solve exactly: {cause}. {more}" + remedy("simulate") + newline + place
    )


def by_machine(job: "Job", method: Method) -> Fought:
    """Solve a job if that is quick, or is asked for, and otherwise simulate it.

    A job that is not limited has no limit on its rounds when it is solved, and a generous one otherwise.
    """
    solved = None if method.simulate else solved_by_machine(job, method)
    return solved or simulated(job, method)


def solved_by_machine(job: "Job", method: Method) -> Solved | None:
    from tiltyard.fights.machine.assembly import Assembly
    from tiltyard.fights.machine.positions import Positions
    from tiltyard.fights.machine.solver import WholeFight

    assembly = Assembly(job := replace(job, is_listed=True))
    saves_learning = assembly.has_choices and max(job.field.sizes) == 1  # a crowd's positions cost more
    most = MOST_OUTCOMES if method.exact else OUTCOMES_TO_SAVE_LEARNING if saves_learning else QUICK_OUTCOMES
    try:
        if (edges := _size(job).edges) * (1 if method.exact else UNDERESTIMATE) > most:
            raise TooLargeError(
                "one of its rolls has too many outcomes" if edges == math.inf else "it has too many positions"
            )
        return Solved(WholeFight(Positions(assembly, most, MOST_BYTES)))
    except TooLargeError as error:
        if method.exact:
            raise _refusal(error, SPREAD * ("spread" in job.field.aims)) from None
    return None


def simulated(job: "Job", method: Method) -> Simulated:
    from tiltyard.fights.machine.assembly import Assembly
    from tiltyard.fights.machine.simulator import Simulation

    assembly = Assembly(replace(job, is_limited=True))
    if not job.is_limited:
        assembly = _with_room_to_end(assembly, method.seed)
    simulation = Simulation(assembly, method.seed, learned_play(assembly, method), workers=method.workers)
    return Simulated(run_until_sure(simulation, method))


def run_until_sure(simulation: "Simulation", method: Method) -> "Simulation":
    """Where it stops depends only on the outcomes so far, so any number of threads stops at the same run."""
    simulation.run_to(min(FIRST_RUNS // (5 if method.precision else 1), method.runs or FIRST_RUNS))
    field, totals = simulation.assembly.job.field, simulation.totals()
    rounds = sum(key[1] * share for key, share in totals.items() if key[0] == "rounds")
    crowd = field.sizes[0] + max(field.sizes[1:])
    turns = (
        (1 + rounds + field.max_rounds * simulation.tally[-1] / simulation.runs) * crowd * (1 + crowd / 20)
    )
    usual = min(
        USUAL_RUNS, int(USUAL_TURNS / turns / len(field.sides[1:]) / (10 if simulation.is_learned else 1))
    )
    while simulation.runs < (needed := method.needed(simulation.tally.tolist(), usual)):
        end = min(max(needed, simulation.runs + FIRST_RUNS // 5), method.runs or needed + FIRST_RUNS)
        simulation.run_to(
            end if method.runs and not method.precision else min(end, 8 * simulation.runs),
            total=needed,
            scheduler=method.scheduler,
        )
    progress.report(simulation.runs, simulation.runs)
    return simulation


def _with_room_to_end(assembly: "Assembly", seed: int) -> "Assembly":
    """The same program; or one with a far higher limit on rounds, if that lets more fights end."""
    from tiltyard.fights.machine.assembly import Assembly
    from tiltyard.fights.machine.simulator import Simulation

    if not (cut_off := Simulation(assembly, seed, counts=False).run_to(40).tally[-1]):
        return assembly
    longer = Assembly(replace(assembly.job, field=replace(assembly.job.field, max_rounds=LONG_FIGHT)))
    return longer if Simulation(longer, seed, counts=False).run_to(40).tally[-1] < cut_off else assembly


def learned_play(assembly: "Assembly", method: Method) -> "Play | None":
    """None if no side has anything to think about."""
    from tiltyard.fights.machine.training import play_for

    if not assembly.has_choices:
        return None
    with progress.subtask():
        return play_for(assembly.job.field, method)


def machine_outlook(field: Battlefield, method: Method, is_watched: bool = True) -> "Outlook":
    """What a narrator needs: a program that it can watch, and good play in it."""
    from tiltyard.fights.machine.assembly import Assembly
    from tiltyard.fights.machine.job import Job
    from tiltyard.fights.machine.outlook import LearnedOutlook, SolvedOutlook

    job = Job(field, is_limited=False, is_watched=is_watched)
    if not method.simulate and (solved := solved_by_machine(job, method)):
        return SolvedOutlook(solved.fight)
    assembly = Assembly(replace(job, is_limited=True))
    return LearnedOutlook(assembly, learned_play(assembly, method), method.seed)


def offered(matchup: Matchup) -> dict[str, list[Any]]:
    """By choice: the options that A is offered.

    If the duel is not solved, those met in fights played at random.
    """
    field, found = replace(Battlefield.of_duel(matchup), orders=(BEST, BEST)), dict[str, list[Any]]()
    solved = by_phases(field, Method(), lambda: [matchup.fight(field.orders).offered(A)])
    if solved or not field.system.is_written:
        return solved[0] if solved else found
    from tiltyard.fights.machine.assembly import Assembly
    from tiltyard.fights.machine.job import Job
    from tiltyard.fights.machine.simulator import Simulation

    for key in Simulation(Assembly(Job(field, figures="offers")), 0).run_to(FIRST_RUNS).totals():
        if key[:2] == ("offer", 0):
            found.setdefault(str(key[2]), []).append(key[3])
    return found
