"""Cutting a program into phases, each of which sees one fighter's tracks.

A **reading** is as much of an expression as depends on one fighter alone, such as `my.hp <= my.hit_points /
2`. A fighter's tracks cannot change while the turn is with the other, so its readings are taken as the turn
passes over, and travel in the message. The turn therefore has to pass only to change a track, or for a
first look.

It passes as soon as it can before dice are rolled, since the solver pays for each distinct message. A phase
also begins at each roll and choice, so that like results are merged before the next. Only live values cross
a cut, as liveness analysis finds them. A **stretch** is the instructions between one cut and the next.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from tiltyard.language.limits import MOST_INSTRUCTIONS, MOST_PHASES
from tiltyard.language.program import CHANCES, FOE, MY, NUMBERED, Expr, Op, Program, Read, can_fail, reads
from tiltyard.language.reading.source import Source
from tiltyard.rules.phases import ATTACK, LANDED

OTHER = {MY: FOE, FOE: MY}
NOTHING = frozenset[str]()


class Point(NamedTuple):
    """A place in the program, with all that decides how the turn goes on from there."""

    place: int
    side: str  # whose tracks are in sight
    has_passed: bool
    marks: int  # those already given


@dataclass
class Stretch:
    """The points of one phase. It begins at the first."""

    points: list[Point]
    exits: list[Point]
    mark: int
    changes: bool  # it sets its fighter's tracks, and so sees all of them


class Cuts:
    def __init__(self, program: Program, source: Source) -> None:
        self.readings: dict[str, Expr] = {}  # by key
        self._keys: dict[Expr, str] = {}
        self._wide: set[str] = set()  # readings with too many values to carry, so that the turn goes back
        self.program = replace(
            program,
            instructions=[
                replace(each, value=self._with_readings(each.value)) for each in program.instructions
            ],
        )
        self.source, self.end = source, len(program.instructions)
        self._reads = [reads(each.value) for each in self.program.instructions]
        self._next_changed = self._ahead(lambda place: self.program.instructions[place].changes)
        self._sure_to_change = self._changes_ahead()
        is_marked = any(each.kind == "land" for each in program.instructions)
        self._lands = [
            each.kind == "land" if is_marked else each.changes == FOE for each in program.instructions
        ]
        is_marked = any(each.kind == "attack" for each in program.instructions)
        self._attacks = [each.kind in (["attack"] if is_marked else CHANCES) for each in program.instructions]
        self._may_land = self._ahead(
            lambda place: FOE if self._lands[place] or (is_marked and self._attacks[place]) else None
        )
        self._is_numbered = NUMBERED in program.types
        begins_mine = MY in self._next_changed[0] or any(key.startswith(MY) for key in self.readings)
        self.start = self._point(0, MY if begins_mine or FOE not in self._next_changed[0] else FOE, False, 0)
        self.following = self._explore()
        self.live = self._liveness()
        self.stretches = self._stretches()

    def passes(self, point: Point) -> bool:
        """Whether the turn passes to the other fighter before this point's instruction is carried out."""
        instruction, other = self.program.instructions[point.place], OTHER[point.side]
        looks_over = any(each.scope == "reading" and each.side == other for each in self._reads[point.place])
        if instruction.changes == other or (looks_over and not point.has_passed):
            return True
        if any(each.key in self._wide and each.side == other for each in self._reads[point.place]):
            return True
        return (looks_over or instruction.branches_out) and self._next_changed[point.place] == {other}

    def own_readings(self, point: Point) -> list[str]:
        """Those of the fighter in sight that a point uses, or takes along as it passes."""
        keys = (
            self.live[self.following[point][0]]
            if self.passes(point)
            else [each.key for each in self._reads[point.place]]
        )
        return sorted(key for key in keys if key in self.readings and key.startswith(point.side))

    def _with_readings(self, expr: Expr) -> Expr:
        found = reads(expr)
        if not any(each.scope == "track" for each in found):
            return expr
        sides = {each.side for each in found if each.scope != "option"}
        if isinstance(expr, Op) and (len(sides) > 1 or can_fail(expr)):
            parts = tuple(map(self._with_readings, expr.arguments))
            if (
                expr.name in ("number for", "has word")
                and isinstance(parts[0], Read)
                and parts[0].scope == "reading"
            ):
                self._wide.add(parts[0].key)
            return Op(expr.name, parts)
        key = self._keys.setdefault(
            expr, f"{next(each.side for each in found if each.scope == 'track')}.#{len(self._keys)}"
        )
        self.readings[key] = expr
        return Read("reading", key)

    def _ahead(self, found_at: Callable[[int], str | None]) -> list[frozenset[str]]:
        """For each place: what may be found first from there on."""
        ahead, is_settled = [NOTHING] * (self.end + 1), False
        while not is_settled:
            before = list(ahead)
            for place in reversed(range(self.end)):
                later = NOTHING.union(*(ahead[to] for to in self.program.following(place)))
                ahead[place] = frozenset([found]) if (found := found_at(place)) else later
            is_settled = ahead == before
        return ahead

    def _point(self, place: int, side: str, has_passed: bool, marks: int) -> Point:
        return Point(place, side, has_passed, marks if self._may_land[place] else ATTACK | LANDED)

    def _mark(self, point: Point) -> int:
        """Unless the rules say when, a turn has attacked once it rolls dice that may lead to a blow."""
        if self.passes(point):
            return 0
        if self.program.instructions[point.place].kind == "attack":
            return ATTACK
        return (
            ATTACK | LANDED if self._lands[point.place] else ATTACK * self._attacks[point.place]
        ) & ~point.marks

    def _explore(self) -> dict[Point, list[Point]]:
        following: dict[Point, list[Point]] = {}
        waiting = [self.start]
        while waiting:
            point = waiting.pop()
            if point in following or point.place == self.end:
                continue
            if self.passes(point):
                following[point] = [point._replace(side=OTHER[point.side], has_passed=True)]
            else:
                is_another = self.program.instructions[point.place].kind == "attack"
                marks = point.marks * (not is_another) | self._mark(point)
                following[point] = [
                    self._point(to, point.side, point.has_passed, marks)
                    for to in self.program.following(point.place)
                ]
            waiting += following[point]
            if len(following) > 5 * MOST_INSTRUCTIONS:
                raise self._too_many(point)
        return following

    def _liveness(self) -> dict[Point, frozenset[str]]:
        """For each point: the working values, and the other fighter's readings, that are still needed."""
        live = {point: NOTHING for after in self.following.values() for point in (self.start, *after)}
        leading: dict[Point, list[Point]] = {point: [] for point in live}
        for point, after in self.following.items():
            for each in after:
                leading[each].append(point)
        stale, order = set(self.following), sorted(self.following, reverse=True)
        while stale:
            for point in filter(stale.__contains__, order):
                stale.remove(point)
                needed = self._needed(point, NOTHING.union(*(live[each] for each in self.following[point])))
                if needed != live[point]:
                    live[point] = needed
                    stale.update(leading[point])
        return live

    def _needed(self, point: Point, later: frozenset[str]) -> frozenset[str]:
        if self.passes(point):
            return frozenset(key for key in later if not key.startswith(f"{point.side}."))
        target = (line := self.program.instructions[point.place]).target
        used = (
            each.key
            for each in self._reads[point.place]
            if each.scope == "value" or (each.scope == "reading" and each.side != point.side)
        )
        is_labeled = target and (target.key in self.program.labels or line.kind in CHANCES)
        is_numbered = self._is_numbered and is_labeled
        return later.difference([target.key] if target else []).union(used, [NUMBERED] if is_numbered else [])

    def _stretches(self) -> dict[Point, Stretch]:
        """In reverse postorder, so that only a repeat leads back to an earlier one."""
        found, done = {self.start: self._stretch(self.start)}, []
        path: list[tuple[Point, Iterator[Point]]] = [(self.start, reversed(found[self.start].exits))]
        size = 0
        while path:
            point = next((each for each in path[-1][1] if each not in found and each.place < self.end), None)
            if point is None:
                done.append(path.pop()[0])
                continue
            found[point] = self._stretch(point)
            path.append((point, reversed(found[point].exits)))
            size += len(found[point].points)
            if len(found) > MOST_PHASES or size > 25 * MOST_INSTRUCTIONS:
                raise self._too_many(point)
        return {point: found[point] for point in reversed(done)}

    def _stretch(self, first: Point) -> Stretch:
        """One that begins with a roll or a mark changes no track, and so runs only once for like readings."""
        instructions = self.program.instructions
        is_mark = instructions[first.place].kind in ("land", "attack")
        rolls = (instructions[first.place].branches_out or is_mark) and not self.passes(first)

        def is_cut(point: Point) -> bool:
            if point.place == self.end or point.side != first.side:
                return True
            instruction = instructions[point.place]
            begins = (
                instruction.branches_out or (rolls and self._begins_change(point.place)) or self._mark(point)
            )
            return bool(begins) and not self.passes(point)

        points, exits, seen = [first], dict[Point, None](), {first}
        for point in points:
            for after in self.following[point]:
                if is_cut(after):
                    exits[after] = None
                elif after not in seen:
                    seen.add(after)
                    points.append(after)
        changes = any(instructions[each.place].changes and not self.passes(each) for each in points)
        return Stretch(points, sorted(exits), self._mark(first), changes)

    def _begins_change(self, place: int) -> bool:
        """Whether it changes a track, or takes a reading on the way to a change that is sure to come."""
        is_reading = any(each.scope == "reading" for each in self._reads[place])
        return self._sure_to_change[place] if is_reading else bool(self.program.instructions[place].changes)

    def _changes_ahead(self) -> list[bool]:
        """For each place: whether every way on changes a track before it rolls, chooses or repeats."""
        found = [False] * (self.end + 1)
        for place in reversed(range(self.end)):
            line = self.program.instructions[place]
            goes_on = not line.branches_out and all(found[to] for to in self.program.following(place))
            found[place] = bool(line.changes) or goes_on
        return found

    def _too_many(self, point: Point) -> Exception:
        size = f"{MOST_PHASES:,} rolls, choices and changes of tracks in one turn"
        return self.source.fault(
            self.program.instructions[point.place].at, f"the rules are past the limit of {size}."
        )
