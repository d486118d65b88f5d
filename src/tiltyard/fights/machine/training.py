"""Learning good play by self-play: for how long, from what start, and when plain tactics are kept instead.

A network is trained in batches of fights, or **lessons**, with less exploration in each. Neighboring fights,
such as the cells of a grid, share most of that work: one network is pretrained on them all in turn, and a
copy is fine-tuned for each.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tiltyard.fights.battlefield import Battlefield
from tiltyard.fights.machine.assembly import Assembly
from tiltyard.fights.machine.job import Job
from tiltyard.fights.machine.network import IS_PLAIN, MET, WORK, Network, new_network
from tiltyard.fights.machine.simulator import Play, Simulation
from tiltyard.fights.method import Method
from tiltyard.fights.transitions.cache import CACHE

LESSONS = 40
MOST_FIGHTS, MOST_WORK = 40_000, 150_000_000  # of the usual effort. Work is rows of weights read or written
FIGHTS_TO_MEET_A_CHOICE = 1_000  # one that comes up more rarely cannot move a score by much
SEED = 1 << 40  # added to a question's, so that no fight that is counted was also learned from

FINE_TUNING = 0.25  # of the usual effort
RESUMED_AT = 0.3  # how far through the course of lessons fine-tuning begins
MEMORY_KEPT = 0.1  # of Adagrad's sums, so that fine-tuning can take large steps again
MOST_NOVELTY = 0.02  # the share of fine-tuning that may go to features that pretraining never met


def play_for(field: Battlefield, method: Method) -> Play:
    """Good play in a fight. It depends on nothing but the arguments, so it is kept for the next time."""
    system, start, effort = field.game.system, method.warm_start, method.effort
    if not start:
        key = system, field.spelled(), method.seed, effort
        return CACHE.play(key, lambda: learned([field], method.seed, effort))
    shared = CACHE.play((system, start), lambda: learned(start.fields, start.seed, start.effort))
    if not effort or start.key == (field.spelled(),):
        return shared
    return CACHE.play(
        (system, field.spelled(), start, effort),
        lambda: fine_tuned(field, shared.network, start.seed, effort),
    )


def learned(fields: Sequence[Battlefield], seed: int, effort: float = 1) -> Play:
    """Play that is learned from nothing. For several fights it is only a start, to be fine-tuned."""
    network, assemblies = new_network(seed % 2**63), [Assembly(Job(each)) for each in fields]
    play, runs = _trained(network, assemblies, seed, effort, 0)
    return play if fields[1:] else _no_worse_than_plain(assemblies[0], play, seed, runs)


def fine_tuned(field: Battlefield, start: Network, seed: int, effort: float) -> Play:
    """Play that is learned on from `start`; or from nothing, if much of this fight is new to that."""
    network = Network(start.inputs.copy(), start.outputs.copy(), start.squares * np.float32(MEMORY_KEPT))
    assembly = Assembly(Job(field))
    play, runs = _trained(network, [assembly], seed + 3 * SEED, effort * FINE_TUNING, RESUMED_AT)
    gained = network.squares - start.squares * np.float32(MEMORY_KEPT)
    if gained[start.squares == 0].sum() > MOST_NOVELTY * gained.sum():
        return learned([field], seed, effort)
    return _no_worse_than_plain(assembly, play, seed, runs)


def _trained(
    network: Network, assemblies: Sequence[Assembly], seed: int, effort: float, since: float
) -> tuple[Play, int]:
    """Train a network in place, and count the fights. A side that never meets a choice is left plain."""
    simulations = [
        Simulation(each, seed + SEED, Play(network), counts=False, first_run=place << 32)
        for place, each in enumerate(assemblies)
    ]
    mind, runs, fights = simulations[0].workers[0].mind, 0, 0
    assert mind
    for each in simulations:
        each.workers[0].mind = mind
    while (spent := max(fights / MOST_FIGHTS, mind.counts[WORK] / MOST_WORK) / effort) < 1:
        if fights >= FIGHTS_TO_MEET_A_CHOICE and not mind.counts[MET:].any():
            break
        done = since + (1 - since) * spent
        rate, exploring, shaping = 0.1 * min(1, 2.2 - 2 * done), 0.3 - 0.25 * done, 0.15 - 0.12 * done
        mind.settings[:IS_PLAIN] = rate, exploring, 0.5, shaping
        runs += max(1, min(runs, int(runs / max(spent, 1e-9) / LESSONS)))
        fights = sum(each.run_to(runs).runs for each in simulations)
    a, b = (not count for count in mind.counts[MET:])
    return Play(network, (a, b), is_learned=not (a and b)), fights


def _no_worse_than_plain(assembly: Assembly, play: Play, seed: int, fights: int) -> Play:
    """A side keeps plain tactics if they do better, in a tenth as many fights as it learned from."""
    runs, thinks = max(20, fights // 10), [not each for each in play.plain]

    @cache
    def scores(plain: tuple[bool, bool]) -> NDArray[np.float64]:
        simulation = Simulation(assembly, seed + 2 * SEED, play._replace(plain=plain), counts=False)
        return simulation.run_to(runs).scores

    def gains_by_plain(side: int, is_foe_plain: bool) -> bool:
        before, after = (
            scores((is_foe_plain, own) if side else (own, is_foe_plain)) for own in (False, True)
        )
        gains = (after - before) * (-1 if side else 1)
        return bool(gains.mean() > 1.5 * gains.std() / runs**0.5)

    first = [thinks[side] and gains_by_plain(side, play.plain[1 - side]) for side in range(2)]
    # What a side learned may fail against a foe who has gone back to plain tactics.
    a, b = (not thinks[x] or first[x] or (first[1 - x] and gains_by_plain(x, True)) for x in range(2))
    return play._replace(plain=(a, b))
