"""Choosing how to answer a question about one fight, and answering it on the register machine.

There are three methods. The factored solver (`transitions` and `solver`) is the quickest, for two fighters
whose rules cut into phases. The whole-position solver and the simulator (`machine`) take any written rules.
`by_phases` tries the first within an *allowance* of work, which is the same for every written text.
`by_machine` picks between the others, from an estimate of size that takes a few milliseconds.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from tiltyard import progress
from tiltyard.errors import TooLargeError
from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.fought import Fought, Simulated, Solved
from tiltyard.fights.matchup import Matchup
from tiltyard.fights.method import Method
from tiltyard.fights.running.chain import A
from tiltyard.fights.running.enumerator import OverchargedError, TooLargeToListError
from tiltyard.fights.running.orders import BEST
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.language.limits import ALLOWANCE, Allowance
from tiltyard.messages import remedy

if TYPE_CHECKING:  # the machine is imported only when it is needed, so that a small duel starts quickly
    from tiltyard.fights.machine.assembly import Assembly
    from tiltyard.fights.machine.job import Job
    from tiltyard.fights.machine.outlook import Outlook
    from tiltyard.fights.machine.simulator import Play, Simulation
    from tiltyard.fights.machine.size import Size

T = TypeVar("T")

# The factored solver's steps: for one turn, for a whole fight at least and at most, and for `exact`.
TURN_STEPS, LEAST_STEPS, FIGHT_STEPS, MOST_STEPS = 600_000, 1_000_000, 6_000_000, 60_000_000
STEPS_A_CONDITION = 20_000  # since tables repay their steps by serving many pairs of conditions
QUICK_PAIRS, MOST_PAIRS = 5_000_000, 10_000_000  # of conditions. It takes 10 million turns, two to a pair.
# The whole-position solver's outcomes. A quick answer may take more if it saves learning.
QUICK_OUTCOMES, OUTCOMES_TO_SAVE_LEARNING, MOST_OUTCOMES = 1_200_000, 4_000_000, 150_000_000
UNDERESTIMATE = 3  # about how many times too few outcomes an estimate gives
MOST_BYTES = 1_300_000_000  # of listed positions; solving them takes half as much again

FIRST_RUNS = 1_000
USUAL_RUNS, USUAL_TURNS = 40_000, 20_000_000  # so that every share is within half a point, if that is cheap
SPREAD = "Spread targeting adds positions, since it counts the attacks on each fighter. "
LONG_FIGHT = 30_000  # rounds, for a duel that needs more than the usual limit


def by_phases(field: Battlefield, method: Method, solve: Callable[[], T], what: tuple[Any, ...]) -> T | None:
    """What `solve` gives for the two fighters of `field`, or None if the factored solver cannot answer.

    `what` tells this question from others about the same field. It begins with "turn" if it is about one.
    The cache cannot change whether there is an answer: a fight is charged for the tables that it finds
    filled, and if that is why it runs out of steps, it is tried again with new ones.
    """
    system = field.system
    if method.simulate or system.needs_field or any(each.has_tests for each in field.orders):
        return None
    refused = (system, "too large", what, method.exact, field.spelled()) if system.is_written else None
    if refused and CACHE.answer(refused):
        return None
    token = ALLOWANCE.set(allowance := _allowance(field, method, is_one_turn=what[0] == "turn"))
    try:
        # If the rules' last large fight was hopeless, it is quicker to ask first than to find out.
        if CACHE.answer((system, "was hopeless")) and allowance.is_hopeless():
            return None
        with suppress(OverchargedError):
            return solve()
        return solve()
    except TooLargeError as error:
        if method.exact and (not system.is_written or isinstance(error, TooLargeToListError)):
            raise _refusal(error) from None
        if refused:
            CACHE.keep(refused, True)
        return None
    finally:
        ALLOWANCE.reset(token)


def _allowance(field: Battlefield, method: Method, is_one_turn: bool) -> Allowance:
    if is_one_turn or not field.system.is_written:
        return Allowance(MOST_STEPS, MOST_STEPS // 2) if method.exact else Allowance(TURN_STEPS)
    ours, theirs, shared = _most_conditions(field)
    most = MOST_PAIRS if method.exact else QUICK_PAIRS
    is_hopeless = cache(lambda: ours * theirs > most and _has_more_pairs(field, most))
    entrants = (side[0].entrant for side in field.sides[:2])
    if math.prod(each.health(each.start) for each in entrants) > MOST_PAIRS:
        return Allowance(LEAST_STEPS, is_hopeless=is_hopeless)  # enough, if few of those healths can come up
    if method.exact:
        return Allowance(MOST_STEPS, MOST_STEPS // 2, is_hopeless)
    steps = min(max(LEAST_STEPS, STEPS_A_CONDITION * (ours + theirs) * shared), FIGHT_STEPS)
    return Allowance(steps, is_hopeless=is_hopeless)


def _has_more_pairs(field: Battlefield, most: int) -> bool:
    """By the machine's estimate, which is low. So it foresees a refusal, and does not cause one."""
    from tiltyard.fights.machine.job import Job

    job = Job(replace(field, sides=field.sides[:2], rests=()), is_listed=True, is_limited=False)
    CACHE.keep((field.system, "was hopeless"), found := math.prod(_size(job).conditions) > most)
    return found


def _most_conditions(field: Battlefield) -> Iterator[int]:
    """Upper bounds on each fighter's conditions and on the shared states, from the tracks that can change."""
    system: Any = field.system
    varying = _varying_tracks(system.checked)
    rows = [("tracks", system.checked.tracks, side[0].entrant.fighter) for side in field.sides[:2]]
    for heading, tracks, row in [*rows, ("shared", system.checked.shared, field.game.options)]:
        (start, bounds), most = system.models.fresh(heading, row), 1
        for (name, track), value in zip(tracks.items(), start, strict=True):
            if name not in varying:
                continue
            if track.type.kind == "number":
                most *= bounds[f"{name} most"] - bounds[f"{name} least"] + 1
            elif track.type.table:
                most *= math.prod(value.count(x) + 1 for x in set(value))
            else:
                most *= len(track.type.words or "..")
        yield most


@lru_cache(maxsize=64)
def _varying_tracks(checked: Any) -> set[str]:
    """Those that a fight can change."""
    blocks = [each for name, each in checked.blocks.items() if name != "rest"]
    targets = (line.target for block in blocks for line in block.instructions)
    return {each.name for each in targets if each and each.scope != "value"}


def _size(job: "Job") -> "Size":
    from tiltyard.fights.machine.assembly import Assembly
    from tiltyard.fights.machine.size import Size, estimated_size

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
    solved = by_phases(field, Method(), lambda: [matchup.fight(field.orders).offered(A)], ("offers",))
    if solved or not field.system.is_written:
        return solved[0] if solved else found
    from tiltyard.fights.machine.assembly import Assembly
    from tiltyard.fights.machine.job import Job
    from tiltyard.fights.machine.simulator import Simulation

    for key in Simulation(Assembly(Job(field, figures="offers")), 0).run_to(FIRST_RUNS).totals():
        if key[:2] == ("offer", 0):
            found.setdefault(str(key[2]), []).append(key[3])
    return found
