"""The question `diff`: the cells that differ between two games, and the matchups that move as a result."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import combinations_with_replacement
from typing import Any, Unpack

from tiltyard import names
from tiltyard.balance.matchups.answer import Answer, finite
from tiltyard.balance.matchups.bouts import Figures, fair_first
from tiltyard.balance.matchups.cache import MatchupCache, Pair
from tiltyard.balance.matchups.loadouts import Loadouts, gear_tables, is_group, own_name, side_of
from tiltyard.balance.matchups.measures import MEASURES, SCORE
from tiltyard.balance.matchups.racing import SAME, difference, doubt_of, is_close, margin_of
from tiltyard.balance.vary import axes
from tiltyard.errors import TiltyardError
from tiltyard.fights.method import Method, Sampling
from tiltyard.games import grids
from tiltyard.games.game import Game, GameLike, load, rows_of, tables_of
from tiltyard.games.stock_rules import in_the_terms_of
from tiltyard.progress import Progress, reporting_to
from tiltyard.results import Json
from tiltyard.rules import Fields, schema

MOST_PAIRED = 12  # with more fighters than this, each meets only the reference fighter
RISKS = ("any_down", "dead_or_dying", "all_down")


@dataclass(frozen=True)
class Edit:
    """A cell that differs, or a row that only one game has. `path` is as `Game.set` takes it."""

    path: tuple[str, ...]
    before: Any
    after: Any

    def to_json(self) -> Json:
        return {"path": list(self.path), "before": self.before, "after": self.after}


@dataclass(frozen=True)
class Move:
    """A matchup in both games. Scores are A's; rounds are None if it never ends."""

    a: str
    b: str
    score_before: float
    score_after: float
    rounds_before: float | None
    rounds_after: float | None
    risks: dict[str, tuple[float, float]]
    """For groups: each risk to A that moved, before and after."""
    margins: dict[str, float]
    """If it was simulated: the margins of the changes in `score` and `rounds`."""
    too_close: list[str]
    """Which of those two changed by too little to tell from noise."""

    @property
    def shift(self) -> float:
        """The change in score, or 0 if it may be noise."""
        return 0 if "score" in self.too_close else self.score_after - self.score_before

    @property
    def stretch(self) -> float:
        """The change in length, as a share of the longer."""
        before, after = self.rounds_before, self.rounds_after
        if before is None or after is None:
            return (after is None) - (before is None)
        return 0 if "rounds" in self.too_close else (after - before) / max(before, after)

    @property
    def has_moved(self) -> bool:
        return max(abs(self.shift), abs(self.stretch)) > SAME or bool(self.risks)


class Diff(Answer):
    """The `edits` between two games, and how their `matchups` move."""

    def __init__(self, before: Game, after: Game, cache: MatchupCache, sides: tuple[str, str] | None) -> None:
        alike = in_the_terms_of(before, after), in_the_terms_of(after, before)
        self.edits = edits_between(*alike)
        self._systems = [each.system.name for each in alike]
        self.skipped: list[str] = []
        """Why any matchup could not be compared."""
        self._score_margins: dict[tuple[str, str], float] = {}
        matchups = self._matchups(Loadouts(before), Loadouts(after), sides)
        moves = self._moves(cache, matchups)
        super().__init__(before, cache)
        self._after = after
        self.margin = max(self._score_margins.values())
        self.matchups = sorted(moves, key=lambda move: (-round(abs(move.shift), 9), -abs(move.stretch)))
        """The most moved first."""

    def to_json(self) -> Json:
        return self._json(
            edits=[each.to_json() for each in self.edits],
            matchups=[{**asdict(each), "moved": each.has_moved} for each in self.matchups],
            skipped=self.skipped,
        )

    def _moves(self, cache: MatchupCache, matchups: dict[tuple[str, str], list[Pair]]) -> list[Move]:
        """Fight each matchup in both games. A change of score that may be noise is given more fights."""
        found: dict[tuple[str, str], Move] = {}
        wanted, refusals = list(matchups), list[TiltyardError]()
        for effort in (1, *cache.efforts[:1]):
            pairs = [matchups[each][side] for side in (0, 1) for each in wanted]
            fights = cache.attempt(cache.fights(MEASURES["score"], pairs, effort))
            close = []
            for (a, b), old, new in zip(wanted, fights, fights[len(wanted) :], strict=False):
                if isinstance(old, dict) and isinstance(new, dict):
                    found[a, b] = _move(a, b, old, new)
                    self._score_margins[a, b] = max(margin_of(SCORE.read(each)) for each in (old, new))
                    close += [(a, b)] * ("score" in found[a, b].too_close and not old.get("is_learned"))
                else:
                    refusals += [each for each in (old, new) if isinstance(each, TiltyardError)]
                    self.skipped.append(f"{a} against {b} is too large to solve exactly.")
            wanted = close
        if not found:  # a refusal says more than "nothing moves"
            raise refusals[0] if refusals else TiltyardError(" ".join(self.skipped))
        return list(found.values())

    def _matchups(
        self, before: Loadouts, after: Loadouts, sides: tuple[str, str] | None
    ) -> dict[tuple[str, str], list[Pair]]:
        found = {}
        listed = [(sides[0], {}, sides[1])] if sides else list(_shared_matchups(before, after.game))
        axes.check_size(len(listed))
        for a, gear, b in listed:
            title = " ".join([a, *(f"{'in' if t == 'armor' else 'with'} {row}" for t, row in gear.items())])
            try:
                found[title, b] = [
                    (side_of(each, a, _spelled_in(each.game, gear)), side_of(each, b, {}))
                    for each in (before, after)
                ]
            except TiltyardError as error:
                self.skipped.append(str(error))
        self.skipped = list(dict.fromkeys(self.skipped))
        return found


def diff(
    before: GameLike,
    after: GameLike,
    *,
    tactics: str | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
    first: str = "toss",
    a: str | None = None,
    b: str | None = None,
    **flags: Unpack[Sampling],
) -> Diff:
    """How scores and lengths move, for each pair of fighters and each row on the reference fighter.

    The groups that the goals name are compared too, with their risks. Given `a` or `b`, only that matchup is.
    The other arguments are those of `check`.

    >>> stronger = load("d20").set({"weapons.sword.damage": "1d10"})
    >>> (move,) = diff("d20", stronger, a="soldier", b="raider").matchups
    >>> round(move.score_before, 3), round(move.score_after, 3)
    (0.37, 0.45)
    """
    before, after = load(before), load(after)
    sides = (a or Loadouts(before).reference, b or Loadouts(before).reference) if a or b else None
    with reporting_to(progress):
        cache = MatchupCache(before, tactics, scheduler, first=fair_first(first), method=Method.of(**flags))
        return Diff(before, after, cache, sides)


def _move(a: str, b: str, old: Figures, new: Figures) -> Move:
    named = ["score", "rounds", *(each for each in RISKS if each in old)]
    read = {name: (MEASURES[name].read(old), MEASURES[name].read(new)) for name in named}
    changes = {name: difference(*each) for name, each in read.items()}
    moved = {name for name, each in changes.items() if abs(each) > doubt_of(each)}
    risks = {name: (old[name], new[name]) for name in RISKS if name in moved}
    is_sampled = old.get("runs") or new.get("runs")
    margins = {name: margin_of(changes[name]) for name in named[:2] if is_sampled}
    close = [name for name in named[:2] if is_close(*read[name])]
    return Move(
        a, b, old["score"], new["score"], finite(old["rounds"]), finite(new["rounds"]), risks, margins, close
    )


def edits_between(before: Game, after: Game) -> list[Edit]:
    """Each option, cell or whole row that differs. Rows are matched by name."""
    found = list(_cells(("options",), before, after, before.options, after.options))
    for table in filter(tables_of(after).__contains__, tables_of(before)):
        old, new = rows_of(before, table), rows_of(after, table)
        for name, row in old.items():
            if same := names.match(name, new):
                found += _cells((table, name), before, after, row, new[same])
            else:
                found.append(Edit((table, name), before.data[table][name], None))
        found += [Edit((table, n), None, after.data[table][n]) for n in new if not names.match(n, old)]
    cells = {cell.path: cell.value for cell in grids.cells_of(after.system)}
    edited = (
        cell for cell in grids.cells_of(before.system) if cells.get(cell.path, cell.value) != cell.value
    )
    return found + [Edit(cell.path, cell.value, cells[cell.path]) for cell in edited]


def _cells(at: tuple[str, ...], before: Game, after: Game, old: Fields, new: Fields) -> Iterator[Edit]:
    def written(game: Game, row: Fields, field: schema.Field) -> Any:
        """A fighter's gear goes by name, so that a change to a row is listed once."""
        if field.table:
            return game.data[at[0]][getattr(row, "name", "")].get(field.name)
        return row.model_dump(mode="json", include={field.attribute}).get(field.attribute)

    theirs = schema.describe(type(new))
    for name, field in schema.describe(type(old)).items():
        was = written(before, old, field)
        if name in theirs and was != (now := written(after, new, theirs[name])):
            yield Edit((*at, name), was, now)


def _shared_matchups(before: Loadouts, after: Game) -> Iterator[tuple[str, dict[str, str], str]]:
    """A, its gear, and B, for whatever both games have."""
    game, reference = before.game, before.reference
    shared = [name for name in game.fighters if names.match(name, after.fighters)]
    if not shared:
        raise TiltyardError(f"{game.source} and {after.source} have no fighter in common.")
    if own_name(game, reference)[0] not in shared:
        reference = shared[0]
    pairs = combinations_with_replacement(shared, 2)
    yield from ((a, {}, b) for a, b in pairs if len(shared) <= MOST_PAIRED or reference in (a, b))
    for goal in game.goals:
        if not goal.table and (is_group(game, goal.attacker) or is_group(game, goal.target)):
            yield goal.attacker or reference, {}, goal.target or reference
    for table in filter(tables_of(after).__contains__, gear_tables(game)):
        rows = [row for row in rows_of(game, table) if names.match(row, rows_of(after, table))]
        yield from ((reference, {table: row}, reference) for row in rows)


def _spelled_in(game: Game, gear: Mapping[str, str]) -> dict[str, str]:
    return {
        table: names.find(row, rows_of(game, table), tables_of(game)[table]) for table, row in gear.items()
    }
