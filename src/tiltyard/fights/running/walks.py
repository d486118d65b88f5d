"""Following a chain exactly through one turn, without the solver.

`forward` gives the chance of each way that the turn can end. `backward` is memoized recursion, for what a
position is worth.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Hashable, Sequence
from typing import Any, TypeVar

from tiltyard import progress
from tiltyard.errors import TooLargeError
from tiltyard.fights.running.chain import OUT, Chain, Position
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.enumerator import Enumerator, Stages
from tiltyard.rules.chances import TINY

K = TypeVar("K", bound=Hashable)
MOST_OUTCOMES = 1_000_000  # of all the phases of one turn

Reached = tuple[Position, int]  # with the marks of the links that were passed on the way
Ends = dict[Reached, Any]  # the chance of stopping at each


def forward(
    chain: Chain, enumerator: Enumerator, entrants: Sequence[Entrant], start: Position, until: int = OUT
) -> tuple[Ends, Stages]:
    """Follow every outcome to a link with one of the marks `until`, merging like positions as they meet."""
    steps = _steps(chain, enumerator, entrants, start, until)
    stages: Stages = {label: defaultdict(int) for _, noted in steps.values() for label in noted}
    chances: Ends = {(start, 0): 1}
    # Kahn's topological order, so that a position in a repeat is passed only once.
    leading = Counter(after for moves, _ in steps.values() for after, _ in moves)
    for key in (order := [(start, 0)]):
        chance, (moves, noted) = chances.pop(key), steps[key]
        for label, values in noted.items():
            for value, share in values.items():
                stages[label][value] += chance * share or TINY
        for after, share in moves:
            chances[after] = chances.get(after, 0) + chance * share or TINY
            leading[after] -= 1
            if not leading[after] and after in steps:
                order.append(after)
    return chances, stages


def _steps(
    chain: Chain, enumerator: Enumerator, entrants: Sequence[Entrant], start: Position, until: int
) -> dict[Reached, tuple[list[tuple[Reached, Any]], Stages]]:
    """For each position on the way, in the order of the links: where it leads, and what it notes."""
    steps: dict[Reached, Any] = {}
    waiting, outcomes = {start.link: {(start, 0): None}}, 0
    while waiting:
        link, allowed = chain.links[min(waiting)], enumerator.work_left
        keys = [key for key in waiting.pop(min(waiting)) if key not in steps]
        for done, (at, marks) in enumerate(keys, 1):
            arguments = chain.arguments(entrants, at)
            spread, noted = enumerator.with_stages(link.phase.rule, *arguments, shared=at.shared)
            moves = [((chain.after(at, outcome), marks | link.mark), share) for outcome, share in spread]
            steps[at, marks], outcomes = (moves, noted), outcomes + len(moves)
            for after, _ in moves:
                if not chain.links[after[0].link].mark & until:
                    waiting.setdefault(after[0].link, {})[after] = None
            if outcomes > MOST_OUTCOMES:
                raise TooLargeError(f"one turn has more than {MOST_OUTCOMES:,} outcomes to work out")
            enumerator.foresee(allowed, done / len(keys))
            progress.checkpoint()
    return steps


def backward(start: K, worth: Callable[[K], Generator[K, Any, Any]], known: dict[K, Any]) -> Any:
    """A memoized recursion of any depth. `worth` yields each key whose worth it needs, and is sent that."""
    stack, value = [] if start in known else [(start, worth(start))], None
    while stack:
        try:
            needed = stack[-1][1].send(value)
        except StopIteration as done:
            value = known[stack.pop()[0]] = done.value
        else:
            value = known.get(needed)
            if value is None:
                stack.append((needed, worth(needed)))
    return known[start]
