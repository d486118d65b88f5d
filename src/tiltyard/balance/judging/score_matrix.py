"""One class of rows, each tried against each in every gear, and what follows from those scores.

- **Gear** is the row of the other table that both sides are given: an armor, where weapons are compared.
- A row's **handicap** is what its rated drawbacks count against it, in log odds.
- The **mix** is the equilibrium of the zero-sum game in which both sides pick a row in secret.
- A **trap** scores under the threshold against the mix.
- A side that may not take an **obvious choice** scores under the threshold against one that may.
- A row is **no worse** than another if it scores as much against every foe, with no more drawbacks. Rows that
  are each no worse than the other are **duplicates**. If only one is, the other is **dominated**.

Whether a simulated verdict is a close call is decided by a parametric bootstrap of the scores.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltyard import progress
from tiltyard.balance.judging import other_fighters, rates
from tiltyard.balance.judging.equilibrium import equilibrium
from tiltyard.balance.judging.other_fighters import RowPair
from tiltyard.balance.matchups import racing
from tiltyard.balance.matchups.cache import Measurer, Pair, raced
from tiltyard.balance.matchups.loadouts import (
    Loadout,
    Loadouts,
    class_of,
    gear_tables,
    is_bare,
    is_ranged,
    rows_named,
)
from tiltyard.balance.matchups.measures import SCORE
from tiltyard.balance.matchups.racing import SAME, Flags, Floats
from tiltyard.errors import LimitError
from tiltyard.games.game import Game, rows_of
from tiltyard.games.goals import other_table

MOST_DUELS = 200_000
DRAWS = 30  # of the scores as they might truly be. The furthest of so many is about two deviations out.
LOPSIDED = 0.002  # from 0 or 1: two simulated scores as extreme as this count as equal
NEAR = 0.03  # of the threshold: the rows whose duels may bear on a close call

Duels = NDArray[np.object_]
"""By gear, row and foe: a score, which is `Sampled` if it was simulated."""


class Group(NamedTuple):
    """Rows that are compared with each other, and the rows of the other table that they are tried in."""

    table: str
    class_: str
    ranged: bool
    title: str
    rows: tuple[str, ...]
    gear: tuple[str, ...]


class Pairing(NamedTuple):
    """One duel of a group: the indexes of its gear and its two rows, and its loadouts."""

    gear: int
    ours: int
    theirs: int
    pair: Pair


def groups(game: Game, table: str, against: Sequence[str] = ()) -> list[Group]:
    """A table's classes, with melee and ranged rows apart. `against` picks the gear to try them in."""
    other, found = other_table(table), dict[tuple[str, bool], list[str]]()
    wanted = against or getattr(game.balance, other)
    gear = rows_named(game, other, wanted) if wanted or other in gear_tables(game) else []
    for name, row in rows_of(game, table).items():
        if not is_bare(row):
            found.setdefault((class_of(row), is_ranged(row)), []).append(name)
    has_both = len({ranged for _, ranged in found}) > 1

    def title(class_: str, ranged: bool) -> str:
        return " ".join(filter(None, [class_, ("ranged" if ranged else "melee") * has_both, table]))

    ordered = sorted(found, key=lambda key: key[1])
    return [Group(table, *key, title(*key), tuple(found[key]), tuple(gear)) for key in ordered]


def in_each_gear(loadouts: Loadouts, group: Group, row: str) -> list[Loadout]:
    """The reference fighter holding a row, once in each of the group's gear."""
    sets = [{other_table(group.table): each} for each in group.gear] or [{}]
    return [loadouts.equipped(dict(sorted({**each, group.table: row}.items()))) for each in sets]


def pairings(loadouts: Loadouts, group: Group) -> Iterator[Pairing]:
    """The duels that a group needs. Identical fighters score one half, and need none."""
    count = len(group.rows) * (len(group.rows) - 1) // 2 * max(1, len(group.gear))
    if count > MOST_DUELS:
        raise LimitError(
            f"comparing the {group.title} takes {count:,} duels, past the limit of {MOST_DUELS:,}. "
            f"Split them into classes, or name fewer rows in balance.{other_table(group.table)}."
        )
    by_row = [in_each_gear(loadouts, group, row) for row in group.rows]
    for at, fighters in enumerate(zip(*by_row, strict=True)):
        progress.checkpoint()
        for (ours, a), (theirs, b) in combinations(enumerate(fighters), 2):
            if a.key != b.key:
                yield Pairing(at, ours, theirs, (a, b))


def score_matrices(
    cache: Measurer,
    loadouts: Loadouts,
    wanted: Sequence[Group],
    close: Callable[["ScoreMatrix"], Flags] | None = None,
) -> list["ScoreMatrix"]:
    """Fight every duel of each group. `close` marks, by gear, row and foe, those that need more runs."""
    listed = [list(pairings(loadouts, group)) for group in wanted]
    places = [(number, *one[:3]) for number, each in enumerate(listed) for one in each]

    def matrices(values: list[float]) -> list[ScoreMatrix]:
        duels = list(map(even_duels, wanted))
        for (number, gear, ours, theirs), score in zip(places, values, strict=True):
            duels[number][gear, ours, theirs] = score
            duels[number][gear, theirs, ours] = racing.opposite(score)
        return [matrix_of(cache, loadouts, *each) for each in zip(wanted, duels, strict=True)]

    def undecided(values: list[float]) -> list[int]:
        masks = [mask | mask.swapaxes(1, 2) for mask in map(close, matrices(values))] if close else []
        return [at for at, (number, *duel) in enumerate(places) if masks and masks[number][tuple(duel)]]

    return matrices(raced(cache, SCORE, [one.pair for each in listed for one in each], undecided))


def even_duels(group: Group) -> Duels:
    return np.full((max(1, len(group.gear)), len(group.rows), len(group.rows)), 0.5, object)


def matrix_of(
    cache: Measurer, loadouts: Loadouts, group: Group, duels: Duels, comparable: Flags | bool = True
) -> "ScoreMatrix":
    """The matrix of some duels' scores. Domination is judged only between the `comparable` pairs of rows."""

    def against_others(pairs: Sequence[RowPair]) -> dict[RowPair, list[str]]:
        holders = [loadouts.equipped({group.table: row}) for row in group.rows if pairs]
        return other_fighters.exceptions(cache, loadouts, holders, pairs)

    game = loadouts.game
    costs = np.array([rates.drawbacks(game, group.table, row) for row in group.rows])
    handicaps = costs @ rates.weights(game, group.table)
    scores, doubts, errors = duels.astype(float), np.zeros(duels.shape), np.zeros((*duels.shape, 0))
    if sampled := [(at, each) for at, each in np.ndenumerate(duels) if isinstance(each, racing.Sampled)]:
        errors = np.zeros((*duels.shape, racing.BATCHES))
        for at, each in sampled:
            doubts[at], errors[at] = each.doubt, racing.SURE * each.errors
    threshold = game.balance.threshold
    return ScoreMatrix(group, scores, doubts, errors, costs, handicaps, threshold, comparable, against_others)


@dataclass(frozen=True)
class ScoreMatrix:
    """The scores of one group. A row is given by its index in the group.

    The first method that needs to know the duplicates fights further duels, through `against_others`.
    """

    group: Group
    scores: Floats  # by gear, row and foe
    doubts: Floats  # likewise: how far off each may be, if it was simulated
    errors: Floats  # likewise, and by batch: the part of that doubt which can be paired
    drawbacks: Floats  # by row and field; more is worse
    handicaps: Floats  # by row: what its rated drawbacks count for, in log odds
    threshold: float
    comparable: Flags | bool  # the pairs of rows whose duels are known well enough for domination
    against_others: Callable[[Sequence[RowPair]], dict[RowPair, list[str]]]

    @cached_property
    def mean(self) -> Floats:
        """Each row's score against each, over all gear, with the handicaps counted."""
        return rates.handicapped(self.scores.mean(axis=0), self.handicaps)

    @cached_property
    def lead(self) -> Floats:
        """The least by which each row outscores each other, whatever the foe and gear."""
        rows = range(len(self.group.rows))
        return np.array([(self.scores[:, [row]] - self.scores).min(axis=(0, 2)) for row in rows])

    def _leads(self, row: int) -> tuple[Floats, Floats]:
        """By gear, rival and foe: how far a row outscores the rival, and the doubt in that."""
        own = self.scores[:, [row]]
        unpaired = self.doubts - np.linalg.norm(self.errors, axis=3)
        paired = np.linalg.norm(self.errors[:, [row]] - self.errors, axis=3)
        leads, doubts = own - self.scores, np.hypot(self.doubts[:, [row]], self.doubts)
        doubts = np.minimum(doubts, paired + np.hypot(unpaired[:, [row]], unpaired))
        is_extreme = (np.maximum(own, self.scores) < LOPSIDED) | (np.minimum(own, self.scores) > 1 - LOPSIDED)
        is_tie = (np.abs(leads) < SAME) | (is_extreme & (doubts > 0))
        return np.where(is_tie, 0, leads), np.where(is_tie, 0, doubts)

    def _never_behind(self, benefit: int) -> Flags:
        """By row and rival: whether the row is no worse, with doubts for it (`benefit` 1) or against (-1)."""
        least = self.lead
        if self.doubts.any():
            leads = map(self._leads, range(len(self.group.rows)))
            least = np.array([(lead + benefit * doubt).min(axis=(0, 2)) for lead, doubt in leads])
        is_no_costlier = (self.drawbacks[:, None] <= self.drawbacks[None]).all(axis=2)
        found: Flags = (least >= -SAME) & is_no_costlier & self.comparable
        return found

    @cached_property
    def _no_worse_against_its_like(self) -> Flags:
        return self._never_behind(-1)

    @cached_property
    def _perhaps_no_worse(self) -> Flags:
        """By row and rival: where that is too close to call."""
        return self._never_behind(1) & ~self._no_worse_against_its_like

    @cached_property
    def _exceptions(self) -> dict[RowPair, list[str]]:
        pairs = np.argwhere(self._no_worse_against_its_like).tolist()
        return self.against_others([(a, b) for a, b in pairs if a != b])

    @cached_property
    def _no_worse(self) -> Flags:
        found = self._no_worse_against_its_like.copy()
        for pair in self._exceptions:
            found[pair] = False
        return found

    def better_against(self, row: int) -> list[str]:
        """The fighters against whom a row outscores one that it never outscores against its like."""
        return list(
            dict.fromkeys(name for (_, b), each in self._exceptions.items() if b == row for name in each)
        )

    def duplicates(self, row: int) -> list[int]:
        alike = self._no_worse[row] & self._no_worse[:, row]
        return [each for each in np.flatnonzero(alike).tolist() if each != row]

    def dominators(self, row: int) -> list[int]:
        """The rows that are nowhere worse, in any fight or drawback, and somewhere better."""
        return np.flatnonzero(self._no_worse[:, row] > self._no_worse[row]).tolist()

    def possible_dominators(self, row: int) -> list[int]:
        """The rows for which that is too close to call."""
        return np.flatnonzero(self._perhaps_no_worse[:, row]).tolist()

    @cached_property
    def _equilibrium(self) -> Floats:
        """Each row's share of the mix. Duplicates count as one row, and split its share."""
        firsts = (self._no_worse & self._no_worse.T).argmax(axis=1)
        kept, kinds, copies = np.unique(firsts, return_inverse=True, return_counts=True)
        mix: Floats = (equilibrium(self.mean[np.ix_(kept, kept)])[0] / copies)[kinds]
        return mix

    def share(self, row: int) -> float:
        return float(self._equilibrium[row])

    def score(self, row: int) -> float:
        """A row's score against the mix."""
        return float(self.mean[row] @ self._equilibrium)

    def banned(self, row: int) -> float | None:
        """What a side that may not take a row scores against one that may. None if it has no other."""
        progress.checkpoint()
        others = np.delete(self.mean, [row, *self.duplicates(row)], axis=0)
        if not len(others):
            return None
        return equilibrium(others)[1] if self.share(row) else 0.5

    def is_poor(self, score: float | None) -> bool:
        return score is not None and score < self.threshold - SAME

    def unfairness(self, row: int) -> set[str]:
        """Which of "trap" and "obvious_choice" a row is, going by the scores as they stand."""
        scores = {"trap": self.score(row), "obvious_choice": self.banned(row)}
        return {flaw for flaw, score in scores.items() if self.is_poor(score)}

    @cached_property
    def _plausible(self) -> list["ScoreMatrix"]:
        """The scores as they might truly be: a parametric bootstrap. The gears of one pair err together."""
        found, rng = [], np.random.default_rng(0)
        for _ in range(DRAWS // 2 * bool(self.doubts.any())):
            noise = np.triu(rng.standard_normal(self.mean.shape), 1)
            for way in 1, -1:
                scores = self.scores + way * (noise - noise.T) * self.doubts / 2
                found.append(self._but(scores=scores.clip(0, 1)))
        return found

    def too_close(self, row: int) -> list[str]:
        """The flaws that simulation can neither show a row to have, nor rule out."""
        if not self.doubts.any():
            return []
        own = self.unfairness(row)
        found = sorted({flaw for each in self._plausible for flaw in each.unfairness(row) ^ own})
        return found + ["dominated"] * bool(self.possible_dominators(row) and not self.dominators(row))

    def deciding(self, flaws: Collection[str]) -> Flags:
        """By gear, row and foe: the duels on which any close calls about these flaws turn."""
        found, rows = np.zeros(self.scores.shape, np.bool_), range(len(self.group.rows))
        scores = np.array([self.score(row) for row in rows])
        for row in rows:
            close = set(flaws).intersection(self.too_close(row))
            if close & {"trap", "obvious_choice"}:
                least = self.threshold - NEAR if "obvious_choice" in close else 0.5 - 2 * self.doubts.max()
                rivals = [row, *np.flatnonzero(scores > least)]
                found[np.ix_(range(len(found)), rivals, rivals)] = True
            for rival in self.possible_dominators(row) if "dominated" in close else ():
                leads, doubts = (each[:, row] for each in self._leads(rival))
                # One duel is enough to clear a row, but it takes them all to condemn it.
                wanted = leads == leads.min() if leads.min() < 0 else leads < doubts
                found[:, row] |= wanted
                found[:, rival] |= wanted
        return found

    def is_fair(self, row: int) -> bool:
        """Whether a row is neither a trap nor an obvious choice."""
        return not self.is_poor(self.score(row)) and not (self.share(row) and self.is_poor(self.banned(row)))

    def with_handicaps(self, more: Floats) -> "ScoreMatrix":
        return self._but(handicaps=self.handicaps + more)

    def _but(self, **changes: Any) -> "ScoreMatrix":
        """A copy with other figures. It keeps the duplicates and dominated rows, which take duels to find."""
        changed = replace(self, **changes)
        vars(changed)["_no_worse"] = self._no_worse
        return changed

    @cached_property
    def by_gear(self) -> Floats:
        """By gear and row: the score against the mix that is best in that gear."""
        counted = rates.handicapped(self.scores, self.handicaps)
        return np.array([scores @ equilibrium(scores)[0] for scores in counted])
