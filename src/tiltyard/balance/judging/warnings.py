"""Faults in the rules that show only over many fights.

They are fights that stall or drag, attacks that cannot hurt, branches that never occur, stats whose increase
lowers the score (they **backfire**), and choices in which one option is always right.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

from tiltyard import names, progress
from tiltyard.balance.judging.score_matrix import Group, Pairing
from tiltyard.balance.matchups.bouts import Bout
from tiltyard.balance.matchups.cache import MatchupCache, Pair
from tiltyard.balance.matchups.loadouts import Loadout, Loadouts, gear_tables, slot
from tiltyard.balance.matchups.measures import SCORE
from tiltyard.balance.matchups.racing import SAME, doubt_of
from tiltyard.balance.vary import steps
from tiltyard.balance.vary.variant import Path, Variant
from tiltyard.errors import LimitError, TiltyardError
from tiltyard.fights.matchup import Matchup, shared_at_start
from tiltyard.fights.method import Method
from tiltyard.fights.running.chain import SIDES, after_a_tie
from tiltyard.fights.running.orders import both
from tiltyard.fights.transitions.tables import Tables
from tiltyard.games.game import model_of, rows_of
from tiltyard.messages import remedy
from tiltyard.rules import Options, System, conditions, schema
from tiltyard.rules.chances import spell

BACKFIRE = 0.001  # the least loss of score that is worth a warning
ROUGH = 0.25  # of the usual runs, for each duel that looks for one
SCREENING_RUNS = 2_000  # from each side, to pick the stats that are worth trying in large fights
MOST_FIGHTERS = 30  # of a long roster, that are searched for faults, since each meets each

Fought = Mapping[Group, Iterable[Pairing]]


@dataclass(frozen=True)
class Caution:
    kind: Literal["stall", "drag", "harmless", "never", "backfire", "always_right"]
    text: str


def about(cache: MatchupCache, loadouts: Loadouts, fought: Fought) -> list[Caution]:
    """Every warning. `fought` has the duels that the verdicts fought, which are checked for their length."""
    checks = (_harmless, _never, _backfires, _choices)
    return [
        *_lengths(cache, loadouts, fought),
        *(each for check in checks for each in check(cache, loadouts)),
    ]


def _lengths(cache: MatchupCache, loadouts: Loadouts, fought: Fought) -> Iterator[Caution]:
    own = loadouts.equipped({})
    pairs = {f"{loadouts.reference} against itself": (own, own)}
    for group, listed in fought.items():
        for gear, ours, theirs, pair in listed:
            word = "with" if group.table == "armor" else "in"
            held = f", both {word} {group.gear[gear]}" if group.gear else ""
            pairs[f"{group.rows[ours]} against {group.rows[theirs]}{held}"] = pair
    fights = cache.fights(SCORE, list(pairs.values()))[: len(pairs)]
    duels = dict(zip(pairs, cache.solve(fights), strict=True))
    if stalls := [name for name, duel in duels.items() if duel["endless"]]:
        worst = max(stalls, key=lambda name: duels[name]["endless"])
        which = ":" if len(stalls) == 1 else ", such as"
        yield Caution("stall", f"{_share_of(len(stalls), len(duels))} can go on forever{which} {worst}.")
    most = loadouts.game.balance.long_fight
    if drags := {name: duel["rounds"] for name, duel in duels.items() if most < duel["rounds"] < math.inf}:
        worst = max(drags, key=drags.__getitem__)
        verb, which = ("drags", "That") if len(drags) == 1 else ("drag", "The longest")
        count = f"{_share_of(len(drags), len(duels))} {verb} on past {most:g} rounds on average"
        yield Caution("drag", f"{count}. {which}, at {drags[worst]:,.0f}, is {worst}.")


def _share_of(count: int, matchups: int) -> str:
    return "The one matchup" if matchups == 1 else f"{count} of {matchups} matchups"


def _equipped(loadouts: Loadouts, table: str) -> dict[str, Loadout]:
    """The reference fighter with each row of a table, or as it is if there is no such table."""
    if table not in gear_tables(loadouts.game):
        return {loadouts.reference: loadouts.equipped({})}
    return {row: loadouts.equipped({table: row}) for row in rows_of(loadouts.game, table)}


def _fighters(loadouts: Loadouts) -> dict[str, Loadout]:
    fit = [name for name, fighter in loadouts.game.fighters.items() if not fighter.unfit()]
    return {name: loadouts.equipped({}, name) for name in fit[:MOST_FIGHTERS]}


def _left_out(loadouts: Loadouts) -> str:
    count = sum(not fighter.unfit() for fighter in loadouts.game.fighters.values())
    return f" Only the first {MOST_FIGHTERS} of the {count:,} fighters were tried." * (count > MOST_FIGHTERS)


def _harmless(cache: MatchupCache, loadouts: Loadouts) -> Iterator[Caution]:
    """Weapons whose opening attack can never change a target in some armor."""
    tables = gear_tables(loadouts.game)
    attackers = _equipped(loadouts, "weapons") if "weapons" in tables else _fighters(loadouts)
    targets = _equipped(loadouts, "armor") if "armor" in tables else _fighters(loadouts)
    summaries = cache.solve([Bout("summary", a, b) for a, b in product(attackers.values(), targets.values())])
    safe: dict[str, list[str]] = {}
    may_move = shared_at_start(loadouts.game) is not None  # then an opening turn may rightly land no blow
    for (weapon, armor), summary in zip(product(attackers, targets), summaries, strict=True):
        if not summary["changed"] and not summary.get("runs") and (summary["landed"] or not may_move):
            safe.setdefault(weapon, []).append(armor)
    alike: dict[tuple[str, ...], list[str]] = {}
    for weapon, listed in safe.items():
        alike.setdefault(tuple(listed), []).append(weapon)
    for armor_, weapons in alike.items():
        is_everyone = len(armor_) == len(targets) and ("armor" in tables or not _left_out(loadouts))
        whom = "anyone" if is_everyone else names.listed(armor_, "or")
        yield Caution("harmless", f"An opening attack by {names.listed(weapons, 'or')} cannot hurt {whom}.")


class Occurrences:
    """Each value of a label, and each flag of a condition, that any turn of some fights can have."""

    def __init__(self, system: System, options: Options, tactics: str) -> None:
        self._tactics, self._tables = tactics, Tables(system, options, staged=True)
        enumerator = self._tables.enumerator(both(tactics))
        self.among, self.seen = enumerator.among, enumerator.seen
        self.flags: dict[str, bool] = {}

    def add(self, a: Loadout, b: Loadout) -> None:
        from tiltyard.fights.transitions.search import Reachable

        matchup = Matchup.of(a.game, a.fighter, b.fighter, "toss", self._tactics)
        begins = [matchup.start(link) for link in after_a_tie(matchup.chain, "toss")]
        found = Reachable(self._tables, matchup.chain, matchup.entrants, matchup.orders, begins)
        for condition in (each for side in SIDES.values() for each in found.conditions(side)):
            for name, value in conditions.fields_of(condition).items():
                if isinstance(value, bool):
                    self.flags[name] = value or self.flags.get(name, False)


def _never(cache: MatchupCache, loadouts: Loadouts) -> Iterator[Caution]:
    """Flags and outcomes that no fight between the game's rows can reach."""
    game, own = loadouts.game, loadouts.equipped({})
    if game.system.needs_field or cache.size(own) == math.inf:
        return
    found = Occurrences(game.system, game.options, cache.tactics)
    armed, armored = (_equipped(loadouts, table).values() for table in ("weapons", "armor"))
    pairs = [(own, own), *product(armed, armored), *((each, own) for each in _fighters(loadouts).values())]
    unseen: list[str] = []
    for pair in {(a.key, b.key): (a, b) for a, b in pairs}.values():
        progress.checkpoint()
        try:
            found.add(*pair)
        except LimitError:  # anything may happen in a fight that is too large to search
            return
        if not (unseen := list(_unseen(found))):
            return
    hint = " " + remedy("best_tactics") if cache.tactics == "plain" and _has_choices(cache, own) else ""
    for each in unseen:
        yield Caution(
            "never", f"With these tables and {cache.tactics} tactics, {each}.{_left_out(loadouts)}" + hint
        )


def _has_choices(cache: MatchupCache, fighter: Loadout) -> bool:
    found = cache.attempt([Bout("offers", fighter, fighter)])[0]
    return not isinstance(found, LimitError) and bool(found["offers"])


def _unseen(found: Occurrences) -> Iterator[str]:
    if flags := [names.words(flag) for flag, is_seen in found.flags.items() if not is_seen]:
        yield f"no fighter is ever {names.listed(flags, 'or')}"
    for label, among in found.among.items():
        missing = [each for each in among if each not in found.seen[label] and each is not None]
        if missing in ([True], [False]):
            yield f'"{names.words(label)}" {"never" if missing[0] else "always"} happens when it is tested'
        elif missing:
            yield f'"{names.words(label)}" is never {names.listed(map(spell, missing), "or")}'


def _stats(loadouts: Loadouts) -> Iterator[Path]:
    game = loadouts.game
    for table in "fighters", *gear_tables(game):
        for name, field in schema.describe(model_of(game, table)).items():
            if field.kind in ("integer", "dice") and not field.drawback:
                yield ("a", name) if table == "fighters" else ("a", str(slot(game, table)), name)


def _backfires(cache: MatchupCache, loadouts: Loadouts) -> Iterator[Caution]:
    """Find stats whose increase lowers the score, by a duel between each value and the next."""
    variant, own, made = Variant.of(loadouts.game, None, None), loadouts.equipped({}), dict[Any, Any]()
    if cache.is_learned or loadouts.game.system.lead:  # such duels settle too little
        return
    pairs: dict[tuple[Path, str], Pair] = {}
    for path, by in product(_stats(loadouts), range(-2, 3) if cache.is_small(own) else (-1, 0)):
        with suppress(TiltyardError):  # past the field's bounds, or it has no value
            low, high = (steps.stepped(variant.get(path), each) for each in (by, by + 1))
            if by < 0 and isinstance(low, int) and low < 0 <= low - by:
                continue  # a count below 0 is often allowed, but means nothing
            higher, lower = (variant.set(path, value).pair(made)[0] for value in (high, low))
            pairs[path, f"from {low} to {high}"] = (higher, lower)
    if own.game.system.is_written and not cache.is_small(own):
        suspects = _losing_stats(cache, pairs)
        pairs = {step: pair for step, pair in pairs.items() if step[0] in suspects}
    gains: dict[Path, dict[str, float]] = {}
    duels = steps.where_playable(cache.attempt, cache.fights(SCORE, list(pairs.values()), ROUGH))
    for (path, step), duel in zip(pairs, duels, strict=True):
        if isinstance(duel, dict) and abs(duel["score"] - 0.5) > max(BACKFIRE, doubt_of(SCORE.read(duel))):
            gains.setdefault(path, {})[step] = duel["score"] - 0.5
    for path, each in gains.items():
        worst = min(each, key=each.__getitem__)
        if each[worst] < 0 < max(each.values()):
            rise = f"For {loadouts.reference}, raising {names.words(' '.join(path[1:]))} {worst}"
            loss = f"loses {-each[worst] * 100:.1f} points of score"
            yield Caution("backfire", f"{rise} {loss}, though another step up gains.")
    # On gear, a number that only ever hurts is a penalty. On a fighter it may be a slip.
    if worse := [
        names.words(path[1]) for path, each in gains.items() if len(path) == 2 and max(each.values()) < 0
    ]:
        text = f"For {loadouts.reference}, more {names.listed(worse, 'or')} is only ever worse"
        yield Caution("backfire", f"{text}, which suits only a number to roll or a penalty.")


def _losing_stats(cache: MatchupCache, pairs: Mapping[tuple[Path, str], Pair]) -> set[Path]:
    """The stats for which a step up seems to lose, in a quick simulation from each side."""
    method = Method(simulate=True, runs=SCREENING_RUNS, seed=cache.method.seed)
    sides = [Bout("duel", *each, method=method) for pair in pairs.values() for each in (pair, pair[::-1])]
    duels = steps.where_playable(cache.attempt, sides)
    scores = [duel["score"] if isinstance(duel, dict) else 0 for duel in duels]
    return {step[0] for step, up, down in zip(pairs, scores[::2], scores[1::2], strict=True) if up < down}


def _choices(cache: MatchupCache, loadouts: Loadouts) -> Iterator[Caution]:
    """An option is always right if a side that always takes it gives up nothing to best play."""
    own = loadouts.equipped({})
    if cache.size(own) == math.inf or own.game.system.lead or not _has_choices(cache, own):
        return
    equipped = (each for table in gear_tables(own.game) for each in _equipped(loadouts, table).values())
    tried = [own, *(each for each in equipped if each.key != own.key)]
    offers = zip(tried, cache.attempt([Bout("offers", each, each) for each in tried]), strict=True)
    cases = [
        (label, str(option), fighter)
        for fighter, found in offers
        if isinstance(found, dict)
        for label, options in found["offers"].items()
        for option in options
    ]
    is_right: dict[str, dict[str, bool]] = {}
    # Where duels are slow, the reference's own gear is tried first, since that rules most options out.
    for wanted in [cases] if cache.is_small(own) else [[each for each in cases if each[2] is own], cases]:
        left = [(x, y, who) for x, y, who in wanted if is_right.get(x, {}).get(y, True)]
        duels = cache.attempt(
            [Bout("duel", who, who, (f"best,always={x}.{y}", "best")) for x, y, who in left]
        )
        for (label, option, _), duel in zip(left, duels, strict=True):
            is_even = isinstance(duel, dict) and not duel.get("runs") and duel["score"] >= 0.5 - SAME
            is_right[label][option] = is_right.setdefault(label, {}).get(option, True) and is_even
    for label, options in is_right.items():
        if right := [names.quoted(option) for option, is_so in options.items() if is_so]:
            always = f"is no choice: {names.listed(right, 'or')} is always right"
            what = "makes no difference" if len(right) == len(options) else always
            text = f'For {loadouts.reference} against its like, in any gear, "{label}" {what}.'
            yield Caution("always_right", text)
