"""Judging a game's goals: where each fails, and by how much.

A goal is judged in one of three ways. `comparisons` takes those that set rows against each other, and
`columns` those about the table on paper. This module takes those that bound or order a measure, in each
**case**: a row, the row that it is against, and one value of whatever the goal is `over`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, product

from tiltyard import names
from tiltyard.balance.judging import columns, comparisons
from tiltyard.balance.judging.findings import Finding, against_bounds, chosen, gap, near_bound, ranks
from tiltyard.balance.matchups import racing
from tiltyard.balance.matchups.cache import Given, MatchupCache, Measurer, Pair, raced
from tiltyard.balance.matchups.loadouts import (
    Loadout,
    Loadouts,
    gear_tables,
    is_bare,
    is_ranged,
    rows_named,
    side_of,
)
from tiltyard.balance.matchups.measures import Measure, measure_named
from tiltyard.balance.matchups.racing import SAME
from tiltyard.balance.vary import axes
from tiltyard.balance.vary.variant import Variant, gear_of, table_path
from tiltyard.errors import LimitError, RuleError, TiltyardError
from tiltyard.games import phrases
from tiltyard.games.game import Game, rows_of
from tiltyard.games.goals import Goal, other_table
from tiltyard.games.guidance import next_step
from tiltyard.messages import joined
from tiltyard.process import ClusterError

USUAL_FLAWS = {
    "weapons": ["duplicate", "dominated", "trap", "obvious_choice"],
    "armor": ["duplicate", "dominated"],  # better armor is meant to win, and to be paid for outside the fight
}
COUNTS = {
    "modifiers": "Modifiers on a row",
    "modified_rows": "Rows with modifiers",
    "different_rows": "Different rows in a class",
}

Case = tuple[str | None, str | None, int]
"""A row, the row that it is against, and the place of a value among those that the goal is over."""


def judge(cache: Measurer, loadouts: Loadouts, number: int, part: str = "") -> list[Finding]:
    """The findings of the goal at index `number`; with `part`, only those of the class of that title."""
    goal = loadouts.game.goals[number]
    try:
        loadouts = under_options(loadouts, goal)
        if goal.compares_rows:
            return list(comparisons.judge(cache, loadouts, goal, part))
        if not goal.measure:
            return list(columns.judge(loadouts.game, goal))
        judged = _ordered if goal.order else _bounded
        return list(judged(cache, loadouts, goal, measure_named(goal.measure)))
    except ClusterError:
        raise
    except TiltyardError as error:
        kind = next(each for each in (LimitError, RuleError, TiltyardError) if isinstance(error, each))
        raise kind(f"{loadouts.game.source}, goal {number + 1}: " + str(error)) from None


def dry_run(cache: MatchupCache, game: Game) -> None:
    """Go through the goals without solving a fight, so that a mistake in any is reported at once."""
    judge_all(_DryRun(cache), game)


class _DryRun:
    """A `Measurer` that calls every fight even. It measures only attacks, whose labels may be misspelled."""

    def __init__(self, cache: MatchupCache) -> None:
        self.cache, self.built, self.efforts = cache, cache.built, ()

    def measure(
        self, measure: Measure, pairs: Sequence[Pair], given: Given = (), effort: float = 1
    ) -> list[float]:
        if measure.kind == "attack" or given:
            return self.cache.measure(measure, pairs, given)
        return [0.5] * len(pairs)


def judge_all(cache: Measurer, game: Game) -> list[list[Finding]]:
    """The findings of each of a game's goals, in order."""
    loadouts = Loadouts(game, cache.built)
    return [judge(cache, loadouts, number) for number in range(len(game.goals))]


def with_goals(game: Game) -> Game:
    """The game itself if it has goals, and otherwise the game with the usual goals for its gear."""
    if game.goals:
        return game
    tables = [table for table in gear_tables(game) if not all(map(is_bare, rows_of(game, table).values()))]
    if not tables:
        fault = f"{game.source} has no goals, and no weapons or armor to hold to the usual ones."
        raise TiltyardError(joined(" ", filter(None, [fault, next_step(game, ["weapons"])])))
    usual = [{"table": each, "forbid": USUAL_FLAWS.get(each, USUAL_FLAWS["weapons"])} for each in tables]
    return game.set({"goals": usual})


def under_options(loadouts: Loadouts, goal: Goal) -> Loadouts:
    """The same loadouts, in the game with any options that the goal changes."""
    changes = {("options", name): value for name, value in goal.options.items()}
    return Loadouts(loadouts.game.set(changes), loadouts.built) if changes else loadouts


def title(goal: Goal, health: str) -> str:
    """A goal's name, or else what it asks."""
    if goal.name:
        return goal.name
    rows = names.listed(goal.rows) or " ".join(filter(None, [goal.reach.replace("any", ""), goal.table]))
    if goal.forbid:
        flaws = (names.words(each).replace("dominated", "dominated row") for each in goal.forbid)
        return f"No {names.listed(flaws, 'or')} among {rows}"
    if goal.no_worse_than:
        return f"{rows}: no worse than {names.listed(goal.no_worse_than, 'or')}"
    if goal.spread is not None:
        return f"No duel within a class of {rows} is more lopsided than {50 + goal.spread * 50:g}%"
    what = measure_named(goal.measure).title(health) if goal.measure else names.words(goal.column or "")
    what = COUNTS[goal.count] if goal.count else what.capitalize()
    if goal.order:
        return f"{what}: {' over '.join(goal.order)}"
    bounds = {"at least": goal.at_least, "at most": goal.at_most}
    limits = names.listed(f"{words} {value:g}" for words, value in bounds.items() if value is not None)
    return f"{what}: {limits}{f' for {rows}' if rows else ''}{f', over {goal.over}' if goal.over else ''}"


def empty(game: Game, goal: Goal) -> list[str]:
    """The classes that a goal names, but in which it finds no row."""
    if not goal.table:
        return []
    covered = set(chosen(game, goal))
    own = [
        name for name in goal.order or goal.rows if covered.isdisjoint(rows_named(game, goal.table, [name]))
    ]
    return own + [name for name in goal.against if not rows_named(game, other_table(goal.table), [name])]


def _values(
    cache: Measurer,
    loadouts: Loadouts,
    goal: Goal,
    measure: Measure,
    rows: Sequence[str | None],
    close: Callable[[dict[Case, float]], Iterable[Case]],
) -> dict[Case, float]:
    """The measure in each case of a goal. The target takes armor, and the attacker any other gear.

    `close` picks the cases that need more fights.
    """
    other = other_table(goal.table or "fighters")
    against: Sequence[str | None] = rows_named(loadouts.game, other, goal.against) if goal.against else [None]
    if not against:
        raise TiltyardError(f"it is against no row of {other}.")
    over = _over(loadouts.game, goal)
    steps = range(len(over.values)) if over else [0]
    axes.check_size(len(rows) * len(against) * len(steps))

    held = "weapons" if goal.table == "armor" else str(goal.table)

    def pair(loadouts: Loadouts, row: str | None, foe: str | None, step: int) -> Pair:
        a, b = goal.attacker, goal.target
        weapon, armor = (foe, row) if goal.table == "armor" else (row, foe)
        if goal.table in (None, "fighters"):
            a, b, weapon, armor = row or a, foe or b, None, None
        gear = [{table: each} if each else {} for table, each in ((held, weapon), ("armor", armor))]
        if not over:
            return side_of(loadouts, a, gear[0]), side_of(loadouts, b, gear[1])
        variant = Variant.of(loadouts.game, a, b)
        for table, each in (gear[0] | gear[1]).items():
            variant = variant.set(table_path(loadouts.game, table), each)
        return variant.set(over._path, over.values[step]).pair({})

    cases = list(product(rows, against, steps))
    pairs = [pair(loadouts, *case) for case in cases]
    if measure.kind != "duel" and "range" not in goal.options and _begins_apart(loadouts.game):
        # A goal about blows is not about the walk that comes before them.
        closed = Loadouts(loadouts.game.set({("options", "range"): 0}), loadouts.built)
        pairs = [
            each if _shoots(each[0]) else pair(closed, *case) for case, each in zip(cases, pairs, strict=True)
        ]

    def places(values: list[float]) -> Iterator[int]:
        return map(cases.index, close(dict(zip(cases, values, strict=True))))

    return dict(zip(cases, raced(cache, measure, pairs, places, tuple(goal.given.items())), strict=True))


def _over(game: Game, goal: Goal) -> axes.Axis | None:
    found = axes.axis(Variant.of(game, goal.attacker, goal.target), goal.over) if goal.over else None
    if found and found._path[0] == "given":
        raise TiltyardError("over cannot vary a forced roll. Write a goal for each value, with given.")
    return found


def _begins_apart(game: Game) -> bool:
    return bool(getattr(game.options, "closing", False) and getattr(game.options, "range", 0))


def _shoots(attacker: Loadout) -> bool:
    return any(map(is_ranged, gear_of(attacker.fighter)))


def _bounded(cache: Measurer, loadouts: Loadouts, goal: Goal, measure: Measure) -> Iterator[Finding]:
    if measure.is_chance and max(goal.at_least or 0, goal.at_most or 0) > 1:
        raise TiltyardError(f"{measure.name} is a chance, so its bounds are from 0 to 1: write 45% as 0.45.")
    rows: Sequence[str | None] = chosen(loadouts.game, goal) if goal.table else [None]
    table = goal.table or "fighters"
    over = _over(loadouts.game, goal)
    values = _values(
        cache, loadouts, goal, measure, rows, lambda found: (c for c in found if near_bound(goal, found[c]))
    )
    for (row, foe, step), value in values.items():
        sides = [goal.attacker or loadouts.reference, goal.target or loadouts.reference]
        subject = " against ".join(filter(None, [row, foe]) if row else sides)
        if over:
            place = f"{over.name} {phrases.spell_value(over.values[step])}"
            subject = f"{subject}, at {place}" if row else place
        blamed = tuple((each, name) for each, name in ((table, row), (other_table(table), foe)) if name)
        flaw, off = against_bounds(goal, value, measure.is_chance)
        near = near_bound(goal, value)
        yield Finding(subject, flaw, value, shortfall=off, blamed=blamed).in_doubt(bool(near), near)


def _ordered(cache: Measurer, loadouts: Loadouts, goal: Goal, measure: Measure) -> Iterator[Finding]:
    members = ranks(loadouts.game, goal)

    def averaged(values: dict[Case, float]) -> dict[str, float]:
        return {
            name: racing.mean([v for case, v in values.items() if case[0] in rows])
            for name, rows in members.items()
        }

    def close(values: dict[Case, float]) -> Iterator[Case]:
        means = averaged(values)
        for higher, lower in pairwise(members):
            if racing.is_close(means[higher], means[lower]):
                yield from (case for case in values if case[0] in (*members[higher], *members[lower]))

    means = averaged(_values(cache, loadouts, goal, measure, chosen(loadouts.game, goal), close))
    for name, lower in pairwise([*members, ""]):
        is_close = bool(lower) and racing.is_close(means[name], means[lower])
        if not lower or (means[name] > means[lower] + SAME and not is_close):
            yield Finding(name, None, means[name])
            continue
        blamed = tuple((str(goal.table), row) for row in (*members[name], *members[lower]))
        off = gap(means[name], means[lower], measure.is_chance)
        found = Finding(name, "out_of_order", means[name], (lower,), "", means[lower], off, blamed)
        yield found.in_doubt(is_close, "out_of_order")
