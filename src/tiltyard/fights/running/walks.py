"""Following a chain exactly through one turn, without the solver.

`forward` gives the chance of each way that the turn can end. `backward` is memoized recursion, for what a
position is worth.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Sequence
from typing import Any, TypeVar

from tiltyard import progress
from tiltyard.errors import TooLargeError
from tiltyard.fights.running.chain import OUT, Chain, Position
from tiltyard.fights.running.entrant import Entrant
from tiltyard.fights.running.enumerator import TINY, Enumerator, Stages

K = TypeVar("K", bound=Hashable)
MOST_OUTCOMES = 1_000_000  # of all the phases of one turn

Ends = dict[tuple[Position, int], Any]
"""The chance of stopping at each position, by the marks of the links that were passed on the way."""


def forward(
    chain: Chain, enumerator: Enumerator, entrants: Sequence[Entrant], start: Position, until: int = OUT
) -> tuple[Ends, Stages]:
    """Follow every outcome to a link with one of the marks `until`, merging like positions as they meet."""
    ends: Ends = {}
    stages: Stages = {}
    waiting: dict[int, Ends] = {start.link: {(start, 0): 1}}
    links, outcomes = [start.link], 0
    while links:
        link = chain.links[links[0]]
        for (at, marks), chance in waiting.pop(heapq.heappop(links)).items():
            arguments = chain.arguments(entrants, at)
            spread, noted = enumerator.with_stages(link.phase.rule, *arguments, shared=at.shared)
            for label, values in noted.items():
                for value, share in values.items():
                    stages.setdefault(label, defaultdict(int))[value] += chance * share or TINY
            for outcome, share in spread:
                after = chain.after(at, outcome)
                if not chain.links[after.link].mark & until and after.link not in waiting:
                    waiting[after.link] = {}
                    heapq.heappush(links, after.link)
                found, key = waiting.get(after.link, ends), (after, marks | link.mark)
                found[key] = found.get(key, 0) + chance * share or TINY
            outcomes += len(spread)
            if outcomes > MOST_OUTCOMES:
                raise TooLargeError(f"one turn has more than {MOST_OUTCOMES:,} outcomes to work out")
            progress.checkpoint()
    return ends, stages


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
