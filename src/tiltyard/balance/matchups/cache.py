"""Where many matchups are solved: each distinct one once, with progress shown."""

import copy
import math
import uuid
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from tiltyard import names, progress
from tiltyard.balance.matchups import bouts, racing, workers
from tiltyard.balance.matchups.bouts import Bout, Figures
from tiltyard.balance.matchups.groups import RUNS, Estimate
from tiltyard.balance.matchups.loadouts import Loadout, Loadouts, gear_tables
from tiltyard.balance.matchups.measures import MEASURES, Measure, effect_named
from tiltyard.balance.matchups.racing import Sampled
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.matchup import FIRSTS, Tactics
from tiltyard.fights.method import MOST_RUNS, Method, Z
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.games.game import Game, rows_of

Pair = tuple[Loadout, Loadout]
Given = tuple[tuple[str, Any], ...]

SMALL_FIGHT = 20_000  # positions
EFFORTS = (4, 16)  # times the usual runs, spent in turn on a close call
SKILL_COUNTS = 0.02  # a gap between best and plain play, past which a report gives both figures


class Measurer(Protocol):
    """A MatchupCache, or something that estimates what one would find."""

    built: dict[Any, Loadout]

    @property
    def efforts(self) -> Sequence[float]:
        """Those that a close call may be given, in turn."""

    def measure(
        self, measure: Measure, pairs: Sequence[Pair], given: Given = (), effort: float = 1
    ) -> list[float]:
        """Of each pair's first side against its second. A simulation makes `effort` times the usual runs."""


class MatchupCache:
    def __init__(
        self,
        game: Game,
        tactics: Tactics | None = None,
        scheduler: str | None = None,
        also: Iterable[Pair] = (),
        first: str = "toss",
        method: Method | None = None,
    ) -> None:
        """An order must name an option of the reference fighter, or of one of the pairs `also`."""
        self.orders = bouts.spelled(tactics or game.balance.tactics)  # A's, then B's
        self.tactics = " against ".join(dict.fromkeys(self.orders))
        self.first = names.find(first, FIRSTS, "first side")
        self.method = method or Method()
        self.efforts: Sequence[float] = () if self.method.runs or self.method.precision else EFFORTS
        self.scheduler, self.question = scheduler, uuid.uuid4().hex
        self.done = self.total = 0  # the total grows as more work comes to light
        self.missing = 0.0  # the most that was cut off any one roll of unbounded dice
        self.margins: dict[str, float] = {}  # by measure: the widest so far, if it was simulated
        self.is_sampled = self.is_learned = False  # whether any figure was simulated; or any play learned
        self.has_duels = self.has_battles = False  # whether there has been any
        self.built: dict[Any, Loadout] = {}
        self.has_choices = False  # whether anyone had a choice to think about, in the duels so far
        self._choiceless: dict[tuple[str, str], Figures] = {}  # the duels in which nobody had
        self._loadouts = Loadouts(game, self.built)
        self._simulates: bool | None = None  # see `rivalries`
        self._mirrors: bool | None = False if game.system.lead else None  # see `_may_turn`
        self._effects: set[str] = set()  # those known to exist
        self._check_orders(game, also)

    def advance(self, done: int = 0) -> None:
        """Report progress, which also gives the caller a chance to cancel."""
        self.done += done
        progress.report(self.done, self.total)

    def measure(
        self,
        measure: Measure,
        pairs: Sequence[Pair],
        given: Given = (),
        effort: float = 1,
        is_plain: bool = False,
    ) -> list[float]:
        if measure.kind != "duel" and any(a.units or b.units for a, b in pairs):
            raise TiltyardError(
                f"{measure.name} is about one fighter's attack. For a group, measure win, rounds or any_down."
            )
        if given and measure.kind == "duel":
            raise TiltyardError(f"given forces a roll of one attack, so it cannot go with {measure.name}.")
        kind = "attack" if given and measure.kind == "summary" else measure.kind
        if kind == "duel":
            values = self._of_fights(measure, pairs, effort, is_plain)
        else:
            found = self.solve(
                [Bout(kind, a, b, given=given, method=self.method_for(effort)) for a, b in pairs]
            )
            if measure.kind == "attack" and pairs:
                self._check_effect(measure.name, pairs[0][0].game, found)
            values = list(map(measure.read, found))
        if effort == 1 and (margins := [each.margin for each in values if isinstance(each, Sampled)]):
            self.margins[measure.name] = max(self.margins.get(measure.name, 0), *margins)
        return values

    def _of_fights(
        self, measure: Measure, pairs: Sequence[Pair], effort: float, is_plain: bool
    ) -> list[float]:
        def figures(pairs: Sequence[Pair], effort: float) -> list[float]:
            fights = (
                self.battles
                if measure.in_battles
                else self.rivalries
                if measure.on_even_terms
                else self.duels
            )
            known = self._choiceless if is_plain and not (measure.in_battles or measure.study) else {}
            tactics = bouts.without_skill(self.orders) if is_plain else self.orders
            new = [
                e._replace(tactics=tactics, study=measure.study)
                for e in fights(pairs, effort)
                if (e.a.key, e.b.key) not in known
            ]
            solved = iter(self.solve(new))
            found = [known.get((a.key, b.key)) or next(solved) for a, b in pairs]
            for (a, b), each in zip(pairs, found, strict=True) if not is_plain else ():
                self.has_choices |= each["has_choices"]
                if not (each["has_choices"] or measure.in_battles or measure.study) and effort == 1:
                    self._choiceless[a.key, b.key] = each
            return list(map(measure.read, found))

        has_roles = any(a.game.system.lead for a, _ in pairs[:1])
        if not (measure.on_even_terms and (effort > 1 or has_roles)):
            return figures(pairs, effort)
        # With the same dice from each side, fighters who play alike score exactly a half.
        ours, theirs = (
            figures(each, max(1, effort / 2) if effort >= 1 else effort)
            for each in (pairs, [(b, a) for a, b in pairs])
        )
        return [racing.from_both_sides(*each) for each in zip(ours, theirs, strict=True)]

    def estimates(self, measure: Measure, pairs: Sequence[Pair], runs: int = RUNS) -> list[Estimate]:
        """Each figure with its margin. `runs` are the fights behind one that is simulated, by default."""
        return [
            Estimate(float(e), racing.margin_of(e)) for e in self.measure(measure, pairs, effort=runs / RUNS)
        ]

    def method_for(self, effort: float) -> Method:
        """Every fight of one effort has the same seed, so variants are compared with the same dice.

        Each effort has a seed of its own, so what a rough search picks out is judged on fresh fights.
        """
        asked = self.method
        if asked.exact:
            return asked
        usual = (
            min(asked.runs or MOST_RUNS, math.ceil((Z / 2 / asked.precision) ** 2))
            if asked.precision
            else asked.runs
        )
        runs = min(MOST_RUNS, max(1, round((usual or RUNS) * effort)))
        seed = asked.seed if effort == 1 else (asked.seed * 1_000_003 + runs) % 2**31
        return replace(asked, runs=runs, precision=None, seed=seed)

    def afresh(self) -> "MatchupCache":
        """The same question with other dice."""
        other = copy.copy(self)
        other.method, other._choiceless = replace(self.method, seed=self.method.seed + 2**30), {}
        return other

    def unplanned(self) -> "Measurer | None":
        """The same fights under plain tactics, if a choice has come up and so skill may have counted."""
        return _Unplanned(self) if self.has_choices else None

    def duels(self, pairs: Sequence[Pair], effort: float = 1) -> list[Bout]:
        """They are battles if either side is a group."""
        method = self.method_for(effort)
        return [
            Bout("duel", a, b, self.orders, method=method, is_battle=bool(a.units or b.units))
            for a, b in pairs
        ]

    def rivalries(self, pairs: Sequence[Pair], effort: float = 1) -> list[Bout]:
        """Duels between variants of the reference fighter. If its own is simulated, so are they all."""
        duels = self.duels(pairs, effort)
        if self._simulates is None and duels and not duels[0].is_battle:
            self._simulates = not self.method.exact and self.size(self._loadouts.equipped({})) == math.inf
        if not self._simulates:
            return duels
        return [each._replace(method=replace(each.method, simulate=True)) for each in duels]

    def battles(self, pairs: Sequence[Pair], effort: float = 1) -> list[Bout]:
        return [each._replace(is_battle=True) for each in self.duels(pairs, effort)]

    def size(self, entry: Loadout) -> float:
        """The positions in a fighter's duel with itself; infinity if that is not solved."""
        duel = self.attempt(self.duels([(entry, entry)]))[0]
        return duel["size"] or math.inf if isinstance(duel, dict) else math.inf

    def is_small(self, entry: Loadout) -> bool:
        """Whether a fighter's duels are cheap. This goes by size, since no answer may depend on a clock."""
        return self.size(entry) <= SMALL_FIGHT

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
        jobs = [job._replace(method=self.method_for(1)) if job.method == Method() else job for job in jobs]
        self.has_duels |= any(job.kind == "duel" and not job.is_battle for job in jobs)
        self.has_battles |= any(job.is_battle for job in jobs)
        turned = [_turned(job) if _is_backward(job) and self._may_turn(job) else job for job in jobs]
        return [
            each if job is asked or isinstance(each, LimitError) else _for_the_foe(each)
            for asked, job, each in zip(jobs, turned, self._figures(turned), strict=True)
        ]

    def _may_turn(self, job: Bout) -> bool:
        """A duel and its mirror image are solved as one. Turning a simulated one would unpair its dice."""
        if job.method.simulate:
            return False
        if self._mirrors is None:
            first = self._figures([_turned(job)])[0]
            self._mirrors = isinstance(first, dict) and not first.get("runs")
        return self._mirrors

    def _figures(self, jobs: Sequence[Bout]) -> list[Figures | LimitError]:
        """An exact answer serves for any runs and seed."""
        matchups = [_key(job) for job in jobs]
        solved = [CACHE.answer(self._scoped(job, key)) for job, key in zip(jobs, matchups, strict=True)]
        new = [
            (job._replace(question=self.question), (key, job.method))
            for job, key, known in zip(jobs, matchups, solved, strict=True)
            if not known
        ]
        answers = iter(self.answers([job for job, _ in new], [key for _, key in new]))
        found = [known or next(answers) for known in solved]
        for job, key, known, each in zip(jobs, matchups, solved, found, strict=True):
            if isinstance(each, dict):
                self.missing = max(self.missing, each["missing"])
                self.is_sampled |= bool(each.get("runs"))
                self.is_learned |= each.get("is_learned", False)
                if not known and not each.get("runs"):
                    CACHE.keep(self._scoped(job, key), each)
        return found

    def _scoped(self, job: workers.Job, key: Hashable) -> Hashable:
        return CACHE.scope(job.game.system, self.question), key

    def answers(self, jobs: Sequence[workers.Job], keys: Sequence[Hashable]) -> list[workers.Answer]:
        """Do each distinct job once. Jobs of one system that have the same key must have the same answer."""
        # Answers are kept from question to question, so that an edit costs only the matchups that it touches.
        keys = list(map(self._scoped, jobs, keys))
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
        self.efforts: Sequence[float] = ()

    def measure(
        self, measure: Measure, pairs: Sequence[Pair], given: Given = (), effort: float = 1
    ) -> list[float]:
        return self.cache.measure(measure, pairs, given, effort, is_plain=True)


def _sample(game: Game) -> list[Pair]:
    """The reference fighter with each row in turn, against itself."""
    loadouts = Loadouts(game)
    kits = [{}, *({table: row} for table in gear_tables(game) for row in rows_of(game, table))]
    return [(loadouts.equipped(kit), loadouts.equipped(kit)) for kit in kits]


def _key(job: Bout) -> Hashable:
    terms = job.tactics, job.first, repr(job.given), job.is_battle, job.study
    return job.kind, job.a.key, job.b.key, *terms, job.method.simulate, job.method.exact


def _is_backward(job: Bout) -> bool:
    return job.kind == "duel" and not (job.is_battle or job.study) and job.a.key > job.b.key


def _turned(job: Bout) -> Bout:
    first = {"a": "b", "b": "a"}.get(job.first, job.first)
    return job._replace(a=job.b, b=job.a, tactics=job.tactics[::-1], first=first)


def _for_the_foe(duel: Figures) -> Figures:
    return {**duel, "win": duel["lose"], "lose": duel["win"], "score": duel["lose"] + duel["draw"] / 2}
