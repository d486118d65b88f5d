"""Measuring many matchups for one question: each distinct one once, with progress shown.

An **effort** is a multiple of the usual number of runs, for a fight that is simulated. A search uses small
efforts to look around, and a close call gets large ones.
"""

import copy
import math
import uuid
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from tiltyard import names, progress
from tiltyard.balance.matchups import bouts, racing, workers
from tiltyard.balance.matchups.bouts import Bout, Figures
from tiltyard.balance.matchups.loadouts import Loadout, Loadouts, gear_tables
from tiltyard.balance.matchups.measures import MEASURES, Measure, effect_named
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.matchup import FIRSTS, Tactics
from tiltyard.fights.method import MOST_RUNS, Method, WarmStart, Z
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.games.game import Game, rows_of

Pair = tuple[Loadout, Loadout]
Given = tuple[tuple[str, Any], ...]  # the rolls that are forced, by label

RUNS = 40_000  # which keeps the margin of any chance under half a point
EFFORTS = (4, 16)  # spent in turn on a close call
ROUGH, ROUGH_LEARNING = 0.1, 0.25  # a figure with less effort than the first gets this share of the learning
MOST_PRETRAINED = 32  # matchups, on which one network is pretrained
SMALL_FIGHT = 20_000  # positions
SKILL_COUNTS = 0.02  # a gap between best and plain play, past which a report gives both figures


class Measurer(Protocol):
    """A MatchupCache, or something that estimates what one would find."""

    built: dict[Any, Loadout]  # see `Loadouts`

    @property
    def efforts(self) -> Sequence[float]:
        """Those that a close call may be given, in turn."""

    def measure(
        self, measure: Measure, pairs: Sequence[Pair], given: Given = (), effort: float = 1
    ) -> list[float]:
        """Of each pair's first side against its second."""


def raced(
    cache: Measurer,
    measure: Measure,
    pairs: Sequence[Pair],
    close: Callable[[list[float]], Iterable[int]],
    given: Given = (),
) -> list[float]:
    """A measure of each pair. `close` picks, from the figures so far, which need more runs."""
    values = cache.measure(measure, pairs, given)
    for effort in cache.efforts if any(map(racing.doubt_of, values)) else ():
        wanted = sorted({at for at in close(values) if racing.needs_more_runs(values[at])})
        found = cache.measure(measure, [pairs[at] for at in wanted], given, effort)
        for at, value in zip(wanted, found, strict=True):
            values[at] = value
    return values


class MatchupCache:
    """The terms of one question's fights, and a record of how their figures were come by."""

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
        self.has_choices = False  # whether anyone had a choice to think about, in the duels so far
        self.built: dict[Any, Loadout] = {}
        self._choiceless: dict[Hashable, Figures] = {}  # the duels in which nobody had
        self._warm_starts: dict[Hashable, WarmStart] = {}
        self._loadouts = Loadouts(game, self.built)
        self._simulates: bool | None = None  # see `simulates_rivals`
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
        """Of each pair's first side against its second. If `is_plain`, nobody plans."""
        if measure.kind != "duel" and any(a.units or b.units for a, b in pairs):
            raise TiltyardError(
                f"{measure.name} is about one fighter's attack. For a group, measure win, rounds or any_down."
            )
        if given and measure.kind == "duel":
            raise TiltyardError(f"given forces a roll of one attack, so it cannot go with {measure.name}.")
        if measure.kind == "duel":
            found = self._fought(self.fights(measure, pairs, effort, effort < ROUGH), is_plain)
        else:
            kind = "attack" if given and measure.kind == "summary" else measure.kind
            method = self.method_for(effort)
            found = self.solve([Bout(kind, a, b, given=given, method=method) for a, b in pairs])
        if measure.kind == "attack" and pairs:
            self._check_effect(measure.name, pairs[0][0].game, found)
        values = list(map(measure.read, found))
        if theirs := values[len(pairs) :]:
            values = list(map(racing.from_both_sides, values, theirs))
        if effort == 1 and any(isinstance(each, racing.Sampled) for each in values):
            self.margins[measure.name] = max(
                self.margins.get(measure.name, 0), *map(racing.margin_of, values)
            )
        return values

    def fights(
        self, measure: Measure, pairs: Sequence[Pair], effort: float = 1, is_rough: bool = False
    ) -> list[Bout]:
        """The fight of each pair; and after those, if the measure needs it, each with its sides changed.

        With the same dice from each side, fighters who play alike score exactly a half, whichever comes
        first. A fight that `is_rough` only guides a search, so less is learned for it.
        """
        method = self.method_for(effort)
        if measure.on_even_terms and pairs:
            has_groups = any(a.units or b.units for a, b in pairs)
            simulates = not has_groups and self.simulates_rivals()
            if pairs[0][0].game.system.lead or effort > 1 or (effort == 1 and (simulates or has_groups)):
                pairs, method = [*pairs, *((b, a) for a, b in pairs)], self.method_for(effort / 2)
            method = replace(method, simulate=method.simulate or simulates)
        method = replace(method, effort=ROUGH_LEARNING if is_rough else 1)
        fights = []
        for a, b in pairs:
            is_battle = measure.in_battles or bool(a.units or b.units)
            fights.append(Bout("duel", a, b, self.orders, method, is_battle, measure.study, self.first))
        return self._warm_started(fights)

    def _warm_started(self, fights: list[Bout]) -> list[Bout]:
        """The first fights of each shape are learned together, and all of that shape start from there.

        They are taken in the order of their keys, so the order of the rows cannot change what is learned.
        """
        learning = [each for each in fights if each.may_learn]
        for shape in {each.shape for each in learning} - self._warm_starts.keys():
            alike = {(each.a.key, each.b.key): each for each in learning if each.shape == shape}
            keys = sorted(alike)[:: math.ceil(len(alike) / MOST_PRETRAINED)]
            fields = [bouts.field_of(alike[key]) for key in keys]
            self._warm_starts[shape] = WarmStart.of(fields, self.method.seed)
        return [
            each._replace(method=replace(each.method, warm_start=self._warm_starts[each.shape]))
            if each.may_learn
            else each
            for each in fights
        ]

    def _fought(self, fights: Sequence[Bout], is_plain: bool) -> list[Figures]:
        """A fight in which nobody had a choice need not be fought again under plain tactics."""
        keyed = [((_key(each), each.method), each) for each in fights]
        if is_plain:
            again = iter(self.solve([each.unplanned() for key, each in keyed if key not in self._choiceless]))
            return [self._choiceless.get(key) or next(again) for key, _ in keyed]
        found = self.solve(fights)
        for (key, fight), figures in zip(keyed, found, strict=True):
            self.has_choices |= figures["has_choices"]
            if not (figures["has_choices"] or fight.study):
                self._choiceless[key] = figures
        return found

    def method_for(self, effort: float) -> Method:
        """Every fight of one effort has the same seed, so variants are compared with the same dice.

        Each effort has a seed of its own, so what a rough search picks out is judged on fresh fights.
        """
        asked, usual = self.method, self.method.runs or RUNS
        if asked.exact:
            return asked
        if asked.precision:
            usual = min(asked.runs or MOST_RUNS, math.ceil((Z / 2 / asked.precision) ** 2))
        runs = min(MOST_RUNS, max(1, math.ceil(usual * effort - racing.SAME)))
        seed = asked.seed if effort == 1 else (asked.seed * 1_000_003 + runs) % 2**31
        return replace(asked, runs=runs, precision=None, seed=seed)

    def afresh(self) -> "MatchupCache":
        """The same question with other dice, and with its play learned anew."""
        other = copy.copy(self)
        other.method, other._warm_starts = replace(self.method, seed=self.method.seed + 2**30), {}
        return other

    def unplanned(self) -> "Measurer | None":
        """The same fights under plain tactics, if a choice has come up and so skill may have counted."""
        return _Unplanned(self) if self.has_choices else None

    def simulates_rivals(self) -> bool:
        """If the reference fighter's own duel is simulated, so are those between its variants."""
        if self._simulates is None:
            self._simulates = not self.method.exact and self.size(self._loadouts.equipped({})) == math.inf
        return self._simulates

    def size(self, fighter: Loadout) -> float:
        """The positions in a fighter's duel with itself; infinity if that is not solved."""
        least = replace(self.method_for(0), effort=0.001)
        duel = self.attempt([Bout("duel", fighter, fighter, self.orders, method=least)])[0]
        return duel["size"] or math.inf if isinstance(duel, dict) else math.inf

    def is_small(self, fighter: Loadout) -> bool:
        """Whether a fighter's duels are cheap. This goes by size, since no answer may depend on a clock."""
        return self.size(fighter) <= SMALL_FIGHT

    def solve(self, jobs: Sequence[Bout]) -> list[Figures]:
        """The figures of each bout. Raises LimitError if one is too large."""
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
        turned = [job.turned() if self._may_turn(job) else job for job in jobs]
        return [
            each if job is asked or isinstance(each, LimitError) else bouts.for_the_foe(each)
            for asked, job, each in zip(jobs, turned, self._figures(turned), strict=True)
        ]

    def _may_turn(self, job: Bout) -> bool:
        """A duel and its mirror image are solved as one. Turning a simulated one would unpair its dice."""
        if job.kind != "duel" or job.is_battle or job.study or job.method.simulate or job.a.key <= job.b.key:
            return False
        if self._mirrors is None:
            first = self._figures([job.turned()])[0]
            self._mirrors = isinstance(first, dict) and not first.get("runs")
        return self._mirrors

    def _figures(self, jobs: Sequence[Bout]) -> list[Figures | LimitError]:
        """An exact answer serves for any runs and seed."""
        exact = [CACHE.answer(self._scoped(job, _key(job))) for job in jobs]
        new = [
            job._replace(question=self.question) for job, known in zip(jobs, exact, strict=True) if not known
        ]
        answers = self.answers(new, [(_key(job), job.method) for job in new])
        for job, each in zip(new, answers, strict=True):
            if isinstance(each, dict) and not each.get("runs"):
                CACHE.keep(self._scoped(job, _key(job)), each)
        left = iter(answers)
        found = [known or next(left) for known in exact]
        for each in (each for each in found if isinstance(each, dict)):
            self.missing = max(self.missing, each["missing"])
            self.is_sampled |= bool(each.get("runs"))
            self.is_learned |= each.get("is_learned", False)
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
            order, scheduler = list(new), None if all(job.is_cheap for job in jobs) else self.scheduler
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
        (label, _, value), labels = name.partition("="), (each.partition("=")[0] for each in effects)
        is_count = value.strip().lstrip("-").isdigit() and names.match(label, labels)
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
            lists = (listed for each in offers for listed in each["offers"].values())
            options = dict.fromkeys(str(option) for listed in lists for option in listed)
            for name in wanted:
                names.find(name.rpartition(".")[2], options, "option")


class _Unplanned:
    """Measures as its cache does, but each side takes the first option that its orders allow."""

    def __init__(self, cache: MatchupCache) -> None:
        self.cache, self.built, self.efforts = cache, cache.built, ()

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
