"""Finding the best builds without fighting every pair, by the double oracle method.

A few **contenders** meet each other, which gives their best mix. Whatever does best against that mix becomes
a contender, until nothing beats the mix. If there are too many builds to try, that one is found by hill
climbing with a beam. Simulated fights are raced in **heats** (successive halving): a few runs for all, and
more for the leaders.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, islice

import numpy as np

from tiltyard.balance.building.spaces import Picks, Space
from tiltyard.balance.judging.equilibrium import equilibrium
from tiltyard.balance.matchups.cache import RUNS, MatchupCache
from tiltyard.balance.matchups.measures import SCORE
from tiltyard.balance.matchups.racing import SAME, margin_of, opposite, weighted

Mix = Mapping[Picks, float]

MOST_LISTED = 600  # builds; with more, the search climbs from one build to the next instead of trying all
BEAM = 3  # the best builds from which it climbs on
MOST_CONTENDERS = 24
HEATS = ((60, 20), (500, 6), (4_000, 0))  # the runs of each fight, and the builds that go on to the next heat


class BuildSearch:
    """Its attributes hold the best so far, whenever it is interrupted."""

    def __init__(self, space: Space, cache: MatchupCache) -> None:
        self.space, self.cache = space, cache
        listed = list(islice(space.every(), MOST_LISTED + 1))
        self.is_complete = len(listed) <= MOST_LISTED
        self.alike: dict[str, list[Picks]] = {}  # builds that fight the same, led by the one that is fought
        self.listed = self._distinct(sorted(listed, key=space.cost))
        self.mix: Mix = {self.listed[-1]: 1.0}
        self.scores: dict[tuple[Picks, Picks], float] = {}
        self._contenders = list(self.mix)
        self._runs: dict[tuple[Picks, Picks], int] = {}

    def run(self, count: int) -> None:
        """Find the mix, the `count` best builds against it, and a counter to each of those."""
        countered: set[Picks] = set()
        while True:
            # Climbing is quick, so every build is tried only once that finds nothing.
            while any(
                self._admit(self._raced(way(self.mix), self.mix, 1))
                for way in (self._climbed, self._candidates)
            ):
                pass
            self._raced(self._candidates(self.mix), self.mix, count)
            if not (new := [each for each in self.leaders(count) if each not in countered]):
                return
            countered.update(new)
            new += [each for build in new for each in self._counter(build)]
            self._fight([(each, other) for each in new for other in self.mix], RUNS)
            self._admit(new)
            self._find_mix()

    def leaders(self, count: int) -> list[Picks]:
        """Those of the mix by their share, and then the others by their score against it."""
        found = {each: self.against(each, self.mix) for each, *_ in self.alike.values()}
        least = {
            each: round(score - margin_of(score), 9) for each, score in found.items() if score is not None
        }
        ranked = sorted(least, key=lambda each: (-self.mix.get(each, 0), -least[each], self.space.cost(each)))
        return ranked[: max(count, len(self.mix))]

    def against(self, build: Picks, mix: Mix) -> float | None:
        """A build's score against a mix, if it has met all of it."""
        if all(other == build or (build, other) in self.scores for other in mix):
            return weighted((share, self._score(build, other)) for other, share in mix.items())
        return None

    def worst_foe(self, build: Picks) -> tuple[Picks, float] | None:
        """Of the builds that it has met, the one against which it is surest to score little."""
        met = [(b, score) for (a, b), score in self.scores.items() if a == build]
        return min(met, key=lambda each: round(each[1] + margin_of(each[1]), 9), default=None)

    def _score(self, build: Picks, other: Picks) -> float:
        return 0.5 if build == other else self.scores[build, other]

    def _admit(self, builds: Iterable[Picks]) -> bool:
        """Make contenders of those that surely beat the mix, and say whether any did."""
        scores = {each: self.against(each, self.mix) for each in builds if each not in self._contenders}
        new = [each for each, score in scores.items() if score and score - margin_of(score) > 0.5 + SAME]
        if not new or len(self._contenders) >= MOST_CONTENDERS:
            return False
        self._contenders += new
        self._find_mix()
        return True

    def _counter(self, build: Picks) -> list[Picks]:
        """The build that scores most against this one, in a list that is empty if there is no other."""
        others = [each for each in self._candidates({build: 1}) if each != build]
        best = self._raced(others, {build: 1}, 1)
        self._fight([(each, build) for each in best], RUNS)
        return best

    def _find_mix(self) -> None:
        builds = self._contenders
        self._fight(combinations(builds, 2), HEATS[-1][0])
        scores = np.array([[self._score(a, b) for b in builds] for a in builds])
        shares = zip(builds, equilibrium(scores)[0].tolist(), strict=True)
        self.mix = {build: share for build, share in shares if share}

    def _candidates(self, mix: Mix) -> Sequence[Picks]:
        return self.listed if self.is_complete else self._climbed(mix, self._contenders)

    def _climbed(self, mix: Mix, starts: Iterable[Picks] = ()) -> list[Picks]:
        """The builds met on the way uphill, from the mix's main build or any of `starts`."""
        seen = dict.fromkeys([max(mix, key=mix.__getitem__), *starts])
        tops: list[Picks] = []
        while new := [each for each in self._raced(list(seen), mix, BEAM, HEATS[:2]) if each not in tops]:
            tops += new
            seen |= dict.fromkeys(self._distinct(near for each in new for near in self.space.near(each)))
        return list(seen)

    def _raced(
        self, builds: Sequence[Picks], mix: Mix, count: int, heats: Sequence[tuple[int, int]] = HEATS
    ) -> list[Picks]:
        """The `count` builds that score most against a mix. Each heat has fewer builds and more runs."""
        for runs, kept in heats:
            self._fight([(each, other) for other in mix for each in builds], runs)
            builds = sorted(builds, key=lambda each: -round(self.against(each, mix) or 0, 9))
            builds = builds[: kept + count]
        return list(builds[:count])

    def _fight(self, pairs: Iterable[tuple[Picks, Picks]], runs: int) -> None:
        """Score each pair, unless it has already had as many runs, or been solved."""
        wanted = list(dict.fromkeys((max(pair), min(pair)) for pair in pairs if pair[0] != pair[1]))
        wanted = [pair for pair in wanted if self._runs.get(pair, 0) < runs]
        sides = [(self.space.side(a), self.space.side(b)) for a, b in wanted]
        for (a, b), score in zip(wanted, self.cache.measure(SCORE, sides, effort=runs / RUNS), strict=True):
            self.scores[a, b], self.scores[b, a] = score, opposite(score)
            self._runs[a, b] = runs if margin_of(score) else RUNS

    def _distinct(self, builds: Iterable[Picks]) -> list[Picks]:
        """One build for each set that fights the same. The rest are noted in `alike`."""
        found: dict[Picks, None] = {}
        for build in builds:
            same = self.alike.setdefault(self.space.side(build).key, [])
            same += [build] * (build not in same)
            found[same[0]] = None
        return list(found)
