"""Carrying out instructions, one at a time, with dice and choices from a referee.

Each instruction becomes a *node*, which knows the nodes that can follow it. `run` follows them to a *way
out*, and counts its work in *steps* of the fight's allowance. A `Routine` is a whole program that needs no
cutting, such as the formula for health.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from tiltyard.errors import LimitError, RuleError, TiltyardError
from tiltyard.language.limits import MOST_FORMULA_WORK, MOST_VALUE, MOST_WORK
from tiltyard.language.program import (
    NUMBERED,
    RESULT,
    Const,
    Expr,
    Instruction,
    Op,
    Program,
    Read,
    reads,
    terms,
)
from tiltyard.language.reading.source import Source
from tiltyard.language.running.evaluation import Function, Values, function_of, getter_of, within_limit
from tiltyard.language.running.nodes import Action, Node
from tiltyard.language.running.rolls import Listing, Pick, Sum, counted
from tiltyard.language.running.watcher import WAITING, Watcher, numbered
from tiltyard.rules import Referee
from tiltyard.rules.chances import Chance
from tiltyard.rules.faults import GivenError

FAULTS = (KeyError, ZeroDivisionError, TiltyardError)  # that a designer's line can cause
TERMS_IN_A_STEP = 25  # that take about as long as one outcome of a roll does
SUMS = ("+", "-", "min", "max", "negative", "abs")  # whose values are held to the limit where they are set
RUN = 8  # the steps that it counts as to run a rule once


CHANCES: dict[str, Callable[..., Chance]] = {
    "roll": Sum,
    "faces": Listing,
    "counts": counted,
    "pick": Pick,
}  # made from an instruction's list


def node_of(
    program: Program, place: int, following: Sequence[int], instead: Mapping[str, Expr] | None = None
) -> Node:
    instruction = program.instructions[place]
    written_out = [instead[each.key] for each in reads(instruction.value) if instead and each.key in instead]
    cost = sum(1 for expr in (instruction.value, *written_out) for _ in terms(expr))
    cost += 50 * any(
        isinstance(each, Op) and each.name in ("each", "pairs", "/") for each in terms(instruction.value)
    )
    value, key = _value(instruction, instead), instruction.target.key if instruction.target else ""
    is_plain = instruction.kind in ("set", "test") and instruction.value != Const(None)
    action = _action(instruction, value, key)
    return Node(
        value if is_plain else None,
        key,
        action,
        tuple(following),
        cost,
        place,
        program.following(place),
        instruction,
        value,
    )


def run(
    nodes: Sequence[Node],
    values: Values,
    ref: Any,
    watcher: Watcher | None,
    source: Source,
    at: int = 0,
    most: int = MOST_WORK,
) -> int:
    """From a node to a way out, which it gives as a number from 0."""
    work = 0
    try:
        while at >= 0:
            value, key, action, following, cost, _, _, instruction, _ = node = nodes[at]
            if watcher and (watcher.narrates or key in watcher.program.labels or WAITING in values):
                at = following[watcher.perform(node, values) is True]
            elif value is None:
                action(values, ref)
                at = following[0]
            elif key:
                values[key] = value(values)
                at = following[0]
            else:
                at = following[0 if value(values) else 1]
            if (work := work + cost) > most:
                raise LimitError(f"the rules do more than the limit of {most:,} operations without a roll.")
    except FAULTS as error:
        raise placed(error, instruction, source) from None
    if work >= TERMS_IN_A_STEP and ref is not None:
        ref._spend(work // TERMS_IN_A_STEP)
    return ~at


def placed(error: Exception, instruction: Instruction, source: Source) -> Exception:
    """An error that points at the line."""
    if isinstance(error, GivenError | RuleError):
        return error
    if isinstance(error, LimitError):
        return type(error)(source.remark(instruction.at, str(error)).in_full)
    if isinstance(error, KeyError):
        at = next((each.at for each in reads(instruction.value) if each.key == error.args[0]), instruction.at)
        name = error.args[0].partition("#")[0]
        return source.fault(
            at, f'"{name}" is used before it is set. Give it a value that holds whatever the dice show.'
        )
    return source.fault(
        instruction.at, "this divides by zero." if isinstance(error, ZeroDivisionError) else str(error)
    )


def _value(instruction: Instruction, instead: Mapping[str, Expr] | None) -> Function:
    value = function_of(instruction.value, instead)
    if (
        instruction.kind == "test"
        or not isinstance(instruction.value, Op)
        or instruction.value.name not in SUMS
    ):
        return value
    return lambda values: n if -MOST_VALUE <= (n := value(values)) <= MOST_VALUE else within_limit(n)


def _action(instruction: Instruction, value: Function, key: str) -> Action:
    label = instruction.label

    def roll(values: Values, ref: Referee) -> None:
        called = numbered(label, values.get(NUMBERED, 1))
        values[key] = ref._answer(called, CHANCES[instruction.kind], *value(values))

    def choose(values: Values, ref: Referee) -> None:
        by_foe = instruction.kind == "foe.choose"
        values[key] = ref.choose(
            label, list(dict.fromkeys(value(values))), "target" if by_foe else "attacker"
        )

    def set_early(values: Values, _: Referee) -> None:
        try:
            values[key] = value(values)
        except KeyError:  # then it is worked out again, once the missing value is set
            values.pop(key, None)

    match instruction.kind, instruction.value:
        case "early", _:
            return set_early
        case "set", Const(None):
            return lambda values, _: values.pop(key, None) and None
        case "set", _:
            return lambda values, _: values.update({key: value(values)})
        case "test", _:
            return lambda values, _: not value(values)
    actions: dict[str, Action] = {**dict.fromkeys(CHANCES, roll), "choose": choose, "foe.choose": choose}
    return actions.get(instruction.kind, lambda values, ref: None)


class Figures:
    """Fetches the columns of one fighter, or the options, that some expressions read."""

    def __init__(self, read: Iterable[Read], side: str) -> None:
        wanted = {
            each.key: each.name for each in read if each.side == side and each.scope in ("column", "option")
        }
        self.keys = list(wanted)
        self._getters = list(map(getter_of, wanted.values()))

    def into(self, values: Values, row: Any) -> None:
        for key, getter in zip(self.keys, self._getters, strict=True):
            values[key] = getter(row)


class Routine:
    """A whole program about one fighter, or about none, carried out in one go."""

    def __init__(
        self, program: Program, source: Source, tracks: Sequence[str], shared: Sequence[str]
    ) -> None:
        self.program, self.source = program, source
        self.tracks, self.shared = [f"my.{name}" for name in tracks], [f"shared.{name}" for name in shared]

    @cached_property
    def _read(self) -> list[Read]:
        return [each for instruction in self.program.instructions for each in reads(instruction.value)]

    @cached_property
    def _figures(self) -> tuple[Figures, Figures]:
        return Figures(self._read, "my"), Figures(self._read, "options")

    @cached_property
    def reads_shared(self) -> bool:
        return any(each.scope == "shared" for each in self._read)

    @cached_property
    def nodes(self) -> list[Node]:
        program, end = self.program, len(self.program.instructions)
        return [
            node_of(program, place, [to if to < end else -1 for to in program.following(place)])
            for place in range(end)
        ]

    def values(
        self,
        fighter: Any,
        options: Any,
        condition: Sequence[Any] = (),
        shared: Sequence[Any] = (),
        ref: Referee | None = None,
        facing: int = 1,
    ) -> Values:
        """Those that it leaves. The tracks and the shared tracks may be only the first few."""
        values: Values = {"facing": facing, "short_rest": False, "long_rest": False}
        values.update(zip(self.tracks, condition, strict=False))
        values.update(zip(self.shared, shared, strict=False))
        columns, settings = self._figures
        columns.into(values, fighter)
        if settings.keys:
            settings.into(values, options or fighter.options)
        watcher = Watcher(ref, self.program, self.source, {}) if ref and ref._is_watched else None
        if ref:
            ref._spend(RUN)
        most = (
            MOST_WORK if ref or not condition else MOST_FORMULA_WORK
        )  # since that is asked of each condition
        if self.nodes:
            run(self.nodes, values, ref, watcher, self.source, most=most)
        return values

    def result(self, row: Any) -> Any:
        """The value of a program that is about one row, or about the options, and no fight."""
        return self.values(row, getattr(row, "options", row))[RESULT]
