"""Tables and phrases that several reports share."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from math import fsum

from tiltyard import names
from tiltyard.fights.matchup import TIE, Matchup, possible_leads
from tiltyard.fights.method import Basis
from tiltyard.fights.running.chain import A
from tiltyard.games.game import Game, origin_of
from tiltyard.reports import numbers
from tiltyard.reports.model import Cell, Chart, Figure, Table
from tiltyard.rules.system import OUT

SKILL_TO_MENTION = 0.02
NEARLY_ONE = 1 - 1e-15
MOST_CHANGES = 4  # named in a headline
PLACING = ("range", "closing")  # the options that a headline gives even where the game file sets them
LONGEST_CHANGE = 60  # characters, beyond which only its path is named
NOT_IN_A_FIGHT = ("goals", "balance")


def distribution(
    title: str,
    outcome: str,
    chances: Mapping[int, float],
    running: str = "",
    note: str = "",
    missing: float = 0,
) -> Table:
    """One distribution, with a running total if `running` is "At least" or "At most"."""
    order = sorted(chances)
    values = [chances[each] for each in order]

    def between(low: int, high: int) -> Cell:
        part = values[bisect_left(order, low) : bisect_right(order, high)]
        return numbers.chance(
            1.0 if len(part) == len(values) and not missing else min(fsum(part), NEARLY_ONE)
        )

    def cells(low: int, high: int) -> list[Cell]:
        totals = {"At least": (low, order[-1]), "At most": (order[0], high)}
        return [between(low, high), *([between(*totals[running])] if running else [])]

    rows, brief = numbers.by_span([chances], cells)
    return Table(
        title, [outcome, "Chance", *filter(None, [running])], rows, note, Chart("bars", "Chance", [1]), brief
    )


def side_by_side(
    title: str, outcome: str, series: Mapping[str, Mapping[int, float]], note: str = "", sampled: bool = False
) -> Table:
    """Several distributions over the same outcomes."""

    def between(chances: Mapping[int, float], low: int, high: int) -> Cell:
        part = [
            chances[each]
            for each in ([low] if low == high else chances)
            if low <= each <= high and each in chances
        ]
        if not part:
            return None
        share = 1.0 if len(part) == len(chances) else min(fsum(part), NEARLY_ONE)
        return Figure(share, numbers.sampled(share), is_chance=True) if sampled else numbers.chance(share)

    rows, brief = numbers.by_span(
        list(series.values()), lambda *span: [between(each, *span) for each in series.values()]
    )
    return Table(title, [outcome, *series], rows, note, Chart("bars", "Chance"), brief)


def cut_off(missing_per_roll: float) -> str:
    """How to call figures that are exact but for the tail of any unbounded dice."""
    if not missing_per_roll:
        return "Exact"
    return f"Exact but for exploding dice, cut off at a chance of {numbers.percent(missing_per_roll)} a roll"


def basis(found: Basis, missing_per_roll: float, noun: str = "fight") -> str:
    """How some figures were come by."""
    if not found.runs:
        return cut_off(missing_per_roll)
    learned = ", with good play learned by self-play" * found.is_learned
    return f"Simulated: {numbers.counted(found.runs, noun)}, seed {found.seed}{learned}; margins are for 95%"


def how_sure(found: Basis) -> list[str]:
    """For a headline: "simulated, ±0.4", in points. An exact answer needs no word."""
    return [f"simulated, \u00b1{numbers.margin(found.margin)}", *["learned play"] * found.is_learned] * bool(
        found.runs
    )


def skill(name: str, score: float, plain_score: float | None) -> str:
    """A sentence on what good play is worth, if that is more than a couple of points."""
    if plain_score is None or abs(score - plain_score) <= SKILL_TO_MENTION:
        return ""
    return f" {name} scores {score:.0%} with good play, and {plain_score:.0%} if nobody plans."


def settings(matchup: Matchup, *others: Matchup, called: tuple[str, str] | None = None) -> str:
    usual = "Both sides strike at once" if matchup.game.system.is_exchange else "The first blow is tossed for"
    first = who_leads([matchup, *others], *(called or matchup.names)) or usual
    return f"{first}; tactics: {' against '.join(dict.fromkeys(map(str, matchup.orders)))}."


def first_blow(first: str, a: str, b: str) -> str:
    words = {"toss": "first side tossed for", "each": "first side tossed for in each round"}
    return words.get(first) or f"{a if first == 'a' else b} goes first"


def who_leads(matchups: Sequence[Matchup], a: str, b: str) -> str:
    """How the order of turns is settled, or nothing if it is simply tossed for."""
    matchup, system = matchups[0], matchups[0].game.system
    leads = {lead for each in matchups for lead in possible_leads(each)}
    asked = first_blow(matchup.first, a, b) * (matchup.first != "toss")
    on_a_tie = f", and on a tie {asked}" * bool(asked)
    if system.ordering and system.initiative_each_round:
        return f"Initiative is settled in each round{on_a_tie}"
    if len(leads) > 1:
        return f"Initiative is settled once{on_a_tie * (TIE in leads)}"
    return asked if TIE in leads else f"{a if A in leads else b} has the initiative"


def unusual(first: str, orders: Sequence[object], a: str, b: str, usual: str = "best") -> list[str]:
    """Who goes first and each side's tactics, where they are not the default."""
    tactics = list(dict.fromkeys(map(str, orders)))
    return [first_blow(first, a, b)] * (first != "toss") + [f"tactics: {' against '.join(tactics)}"] * (
        tactics != [usual]
    )


def unusual_in(matchups: Sequence[Matchup], orders: Sequence[object], a: str, b: str) -> list[str]:
    """The same for exact fights, in which initiative may overrule the first side that was asked for."""
    leads = who_leads(matchups, a, b).replace("Initiative is", "initiative is", 1)
    return [leads] * bool(leads and matchups[0].first != "toss") + unusual("toss", orders, a, b)


def endings(title: str, losses: Mapping[str, Mapping[str, float]]) -> list[Table]:
    """The chance that each side loses in each way, if the system names any."""
    if all(way == OUT for ways in losses.values() for way in ways):
        return []
    rows: list[list[Cell]] = [
        [f"{name}: {names.words(way)}", numbers.chance(chance)]
        for name, ways in losses.items()
        for way, chance in sorted(ways.items(), key=lambda each: -each[1])
    ]
    return [Table(title, ["Loser and ending", "Chance"], rows, chart=Chart("bars", "Chance"))]


def qualified(headline: str, game: Game, *settings: str, varied: Collection[str] = ()) -> str:
    """A headline with what decides its answer: a range, changes made to the game, and any other settings.

    Options that the answer varies are left out.
    """
    distance, closes = (None if name in varied else getattr(game.options, name, None) for name in PLACING)
    words = (
        [f"range {float(distance):g}"] if isinstance(distance, int | float | Fraction) and distance else []
    )
    ranged = [" from ".join(["closing", *words])] if closes is True else words
    told = [*varied, *["range"] * bool(words), *["closing"] * (closes is True)]
    left_out = (*NOT_IN_A_FIGHT, *(f"options.{name}=" for name in told))
    changes = [each for each in origin_of(game).changes if not each.startswith(left_out)]
    changes = [
        each if len(each) <= LONGEST_CHANGE else f"{each.partition('=')[0]} changed" for each in changes
    ]
    if len(changes) > MOST_CHANGES:
        changes = [*changes[: MOST_CHANGES - 1], f"{len(changes) - MOST_CHANGES + 1} more changes"]
    stem, listed = headline.removesuffix("."), "; ".join([*settings, *ranged, *changes])
    if not listed:
        return headline
    return f"{stem}; {listed}." if stem.endswith(")") else f"{stem} ({listed})."
