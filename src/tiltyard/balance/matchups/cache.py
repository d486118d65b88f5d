"""Where many matchups are solved: each distinct one once, with progress shown."""

import uuid
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Protocol

from tiltyard import names, progress
from tiltyard.balance.matchups import bouts, workers
from tiltyard.balance.matchups.bouts import Bout, Figures
from tiltyard.balance.matchups.groups import RUNS, Estimate
from tiltyard.balance.matchups.loadouts import Loadout, Loadouts, gear_tables
from tiltyard.balance.matchups.measures import MEASURES, Measure, effect_named
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.matchup import FIRSTS, Tactics
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.games.game import Game, rows_of

Pair = tuple[Loadout, Loadout]
Given = tuple[tuple[str, Any], ...]

SMALL_FIGHT = 20_000  # positions
SKILL_COUNTS = 0.02  # a gap between best and plain play, past which a report gives both figures


class Measurer(Protocol):
    """A MatchupCache, or something that estimates what one would find."""

    built: dict[Any, Loadout]

    def measure(self, measure: Measure, pairs: Sequence[Pair], given: Given = ()) -> list[float]: ...


class MatchupCache:
    def __init__(
        self,
        game: Game,
        tactics: Tactics | None = None,
        scheduler: str | None = None,
        also: Iterable[Pair] = (),
        first: str = "toss",
    ) -> None:
        """An order must name an option of the reference fighter, or of one of the pairs `also`."""
        self.orders = bouts.spelled(tactics or game.balance.tactics)  # A's, then B's
        self.tactics = " against ".join(dict.fromkeys(self.orders))
        self.first = names.find(first, FIRSTS, "first side")
        self.scheduler, self.question = scheduler, uuid.uuid4().hex
        self.done = self.total = 0  # the total grows as more work comes to light
        self.missing = 0.0  # the most that was cut off any one roll of unbounded dice
        self.margins: dict[Measure, float] = {}  # the widest so far, of each measure that was simulated
        self.has_duels = self.has_battles = False  # whether any has been solved, or simulated
        self.built: dict[Any, Loadout] = {}
        self.has_choices = False  # whether anyone had a choice to think about, in the duels so far
        self._choiceless: dict[tuple[str, str], Figures] = {}  # the duels in which nobody had
        self._effects: set[str] = set()  # those known to exist
        self._check_orders(game, also)

    def advance(self, done: int = 0) -> None:
        """Report progress, which also gives the caller a chance to cancel."""
        self.done += done
        progress.report(self.done, self.total)

    def measure(self, measure: Measure, pairs: Sequence[Pair], given: Given = ()) -> list[float]:
        """A measure of each pair's first side against its second."""
        return [each.value for each in self.estimates(measure, pairs, given=given)]

    def estimates(
        self, measure: Measure, pairs: Sequence[Pair], runs: int = RUNS, given: Given = ()
    ) -> list[Estimate]:
        """The same with its margin. `runs` are the battles behind each figure that has to be simulated."""
        if measure.kind != "duel" and any(a.units or b.units for a, b in pairs):
            raise TiltyardError(
                f"{measure.name} is about one fighter's attack. For a group, measure win, rounds or any_down."
            )
        if given and measure.kind == "duel":
            raise TiltyardError(f"given forces a roll of one attack, so it cannot go with {measure.name}.")
        kind = "attack" if given and measure.kind == "summary" else measure.kind
        if kind == "duel":
            fights = (self.battles if measure.in_battles else self.duels)(pairs, runs)
            found = self.solve([each._replace(study=measure.study) for each in fights])
        else:
            found = self.solve([Bout(kind, a, b, given=given) for a, b in pairs])
        for (a, b), each in zip(pairs, found, strict=True) if kind == "duel" else ():
            self.has_choices |= each["has_choices"]
            if not each["has_choices"] and not measure.in_battles and not measure.study:
                self._choiceless[a.key, b.key] = each
        if measure.kind == "attack" and pairs:
            self._check_effect(measure.name, pairs[0][0].game, found)
        margins = [each.get("margins", {}).get(measure.name, 0.0) for each in found]
        if runs == RUNS and any("margins" in each for each in found):
            self.margins[measure] = max(self.margins.get(measure, 0), *margins)
        return list(map(Estimate, map(measure.read, found), margins))

    def unplanned(self) -> "Measurer | None":
        """The same fights under plain tactics, if a choice has come up and so skill may have counted."""
        return _Unplanned(self) if self.has_choices else None

    def duels(self, pairs: Sequence[Pair], runs: int = RUNS) -> list[Bout]:
        """Exact, unless either side is a group."""
        return [Bout("duel", a, b, self.orders, runs=runs * bool(a.units or b.units)) for a, b in pairs]

    def battles(self, pairs: Sequence[Pair], runs: int = RUNS) -> list[Bout]:
        return [Bout("duel", a, b, self.orders, runs=runs) for a, b in pairs]

    def is_small(self, entry: Loadout) -> bool:
        """Whether a fighter's duels are cheap. This goes by size, since no answer may depend on a clock."""
        duel = self.attempt(self.duels([(entry, entry)]))[0]
        return isinstance(duel, dict) and duel["size"] <= SMALL_FIGHT

    def solve(self, jobs: Sequence[Bout]) -> list[Figures]:
        found = []
        for answer in self.attempt(jobs):
            if isinstance(answer, LimitError):
                raise answer
            found.append(answer)
        return found

    def attempt(self, jobs: Sequence[Bout]) -> list[Figures | LimitError]:
        """Like `solve`, but a bout that is too large gives its error in place of figures."""
        jobs = [job._replace(first=self.first) if job.kind == "duel" else job for job in jobs]
        self.has_duels |= any(job.kind == "duel" and not job.runs for job in jobs)
        self.has_battles |= any(job.runs for job in jobs)
        turned = [_turned(job) if _is_backward(job) else job for job in jobs]
        keys = [
            (job.kind, job.a.key, job.b.key, job.tactics, job.first, repr(job.given), job.runs, job.study)
            for job in turned
        ]
        found = self.answers([job._replace(question=self.question) for job in turned], keys)
        cut = [each["missing"] for each in found if isinstance(each, dict)]
        self.missing = max([self.missing, *cut])
        return [
            each if job is asked or isinstance(each, LimitError) else _for_the_foe(each)
            for asked, job, each in zip(jobs, turned, found, strict=True)
        ]

    def answers(self, jobs: Sequence[workers.Job], keys: Sequence[Hashable]) -> list[workers.Answer]:
        """Do each distinct job once. Jobs of one system that have the same key must have the same answer."""
        # Answers are kept from question to question, so that an edit costs only the matchups that it touches.
        keys = [
            (CACHE.scope(job.game.system, self.question), key) for job, key in zip(jobs, keys, strict=True)
        ]
        known = {key: answer for key in keys if (answer := CACHE.answer(key)) is not None}
        if new := {key: job for key, job in zip(keys, jobs, strict=True) if key not in known}:
            self.total += len(new)
            self.advance()
            order, scheduler = list(new), None if all(job.is_slight for job in jobs) else self.scheduler
            for at, answer in workers.solve(list(new.values()), scheduler, self.advance):
                known[order[at]] = answer
                CACHE.keep(order[at], answer)
                self.advance(1)
        return [known[key] for key in keys]

    def _check_effect(self, name: str, game: Game, found: Sequence[Figures]) -> None:
        """Tell a misspelled effect from one that these attacks merely never have."""
        if name in self._effects:
            return
        effects = {effect: 0.0 for each in found for effect in each["effects"]}
        if effect_named(name, effects) is None:
            for each in self.solve([Bout("attack", *pair) for pair in _sample(game)]):
                effects |= each["effects"]
        label, _, value = name.partition("=")
        is_count = value.strip().lstrip("-").isdigit() and names.match(
            label, (e.split("=")[0] for e in effects)
        )
        if effect_named(name, effects) is None and not is_count:
            if not value and effect_named(f"{name}=mean", effects):
                raise TiltyardError(
                    f'"{name}" is a number. Measure {name}=mean, or one value as in {name}=1.'
                )
            named = [each for each in effects if not each[-1].isdigit() and ("=" in each) == ("=" in name)]
            raise TiltyardError(names.unknown(name, [*MEASURES, *named], "measure or effect"))
        self._effects.add(name)

    def _check_orders(self, game: Game, also: Iterable[Pair]) -> None:
        """Refuse an order that names no option, which would silently do nothing."""
        if wanted := [part.partition("=")[2] for each in self.orders for part in each.split(",")[1:]]:
            offers = self.solve([Bout("offers", *pair) for pair in [*_sample(game), *also]])
            options = {
                str(option): None
                for each in offers
                for listed in each["offers"].values()
                for option in listed
            }
            for name in wanted:
                names.find(name.rpartition(".")[2], options, "option")


class _Unplanned:
    """Measures as its cache does, but each side takes the first option that its orders allow."""

    def __init__(self, cache: MatchupCache) -> None:
        self.cache, self.built = cache, cache.built

    def measure(self, measure: Measure, pairs: Sequence[Pair], given: Given = ()) -> list[float]:
        cache, known = self.cache, {} if measure.study else self.cache._choiceless
        if measure.kind != "duel" or measure.in_battles:
            return cache.measure(measure, pairs, given)
        plain = bouts.without_skill(cache.orders)
        unknown = [(a, b) for a, b in pairs if (a.key, b.key) not in known]
        new = iter(
            cache.solve([each._replace(tactics=plain, study=measure.study) for each in cache.duels(unknown)])
        )
        return [measure.read(known.get((a.key, b.key)) or next(new)) for a, b in pairs]


def _sample(game: Game) -> list[Pair]:
    """The reference fighter with each row in turn, against itself."""
    loadouts = Loadouts(game)
    kits = [{}, *({table: row} for table in gear_tables(game) for row in rows_of(game, table))]
    return [(loadouts.equipped(kit), loadouts.equipped(kit)) for kit in kits]


def _is_backward(job: Bout) -> bool:
    """A duel and its mirror image are one, so only one of them is solved."""
    return job.kind == "duel" and not (job.runs or job.study) and job.a.key > job.b.key


def _turned(job: Bout) -> Bout:
    first = {"a": "b", "b": "a"}.get(job.first, job.first)
    return job._replace(a=job.b, b=job.a, tactics=job.tactics[::-1], first=first)


def _for_the_foe(duel: Figures) -> Figures:
    return {**duel, "win": duel["lose"], "lose": duel["win"], "score": duel["lose"] + duel["draw"] / 2}
