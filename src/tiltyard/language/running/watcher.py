"""What makes each working value a label: forcing it, narrating it, and noting it as a stage.

The solver needs none of this, so a watcher is made only for a referee who does.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from tiltyard import names
from tiltyard.language.program import (
    FOE,
    KINDS,
    MY,
    NUMBERED,
    TOLD,
    Const,
    Expr,
    Instruction,
    Op,
    Program,
    Read,
    Type,
)
from tiltyard.language.reading.source import Source
from tiltyard.language.running.evaluation import COMPARISONS, Function, Values, function_of, getter_of
from tiltyard.language.running.nodes import Node
from tiltyard.messages import remedy
from tiltyard.rules import Referee
from tiltyard.rules.chances import spell
from tiltyard.rules.faults import GivenError
from tiltyard.rules.referee import Role

WAITING = "#stages"  # the key of the values that are set but not yet noted, by key, each with its label
ROLES: dict[str, Role] = {MY: "attacker", FOE: "target"}
LIKE: dict[str, Any] = {"number": 0, "flag": False, "word": "", "faces": (0,), "passes": (False,)}


def forced(label: str, type_: Type, given: Callable[[str, Any, Sequence[Any]], Any]) -> Any:
    """The value that is given for a working value, or None.

    `given` takes its label, a like value and its words.
    """
    if type_.kind == "row" and type_.words:
        return given(label, "", type_.words)
    like = LIKE.get(type_.kind)  # a choice among gear is forced as any choice is
    if like is None or (value := given(label, like, type_.words or ())) is None:
        return None
    if type(value) is not type(like) or (
        isinstance(like, tuple) and any(type(x) is not type(like[0]) for x in value)
    ):
        raise GivenError(
            remedy("given", label=label) + f": expected {KINDS[type_.kind]}, not {spell(value)}."
        )
    return tuple(sorted(value, reverse=True)) if type_.kind == "faces" else value


def numbered(label: str, number: int) -> str:
    """The label of a value in a turn's second attack, or a later one, ends with that number."""
    return f"{label}_{number}" if number > 1 else label


def is_uneventful(value: Any) -> bool:
    """Whether a brief narrator passes over a working value."""
    return not value or value == "none"


class Watcher:
    def __init__(self, ref: Referee, program: Program, source: Source, instead: Mapping[str, Expr]) -> None:
        self.ref, self.program, self.source, self.instead = ref, program, source, instead
        self.narrates = ref._narrates

    def perform(self, node: Node, values: Values) -> Any:
        ref, instruction = self.ref, node.instruction
        key = instruction.target.key if instruction.target and instruction.value != Const(None) else ""
        label, before = numbered(self.program.labels.get(key, ""), values.get(NUMBERED, 1)), values.get(key)
        label *= key in self.program.labels
        if ref._narrates:
            ref._line = self.source.line(instruction.at)
            ref._by = ROLES.get(instruction.by or (MY if self.program.is_brief else ""))
        value = forced(label, self.program.types[key], ref._forced) if label else None
        if value is None and not label and ref._narrates and self.program.is_brief:
            value = _certain(node, values)
        if value is None:
            result = node.action(values, ref)
        else:
            result, values[key] = None, value
        if ref._narrates:
            self._tell(instruction, label, values, before, fails=result is True)
            self._record(instruction, key, values, before, fails=result is True)
        if ref._keeps_stages:
            self._stage(key, label, values, node.next_places[result is True])
        return result

    def _tell(self, instruction: Instruction, label: str, values: Values, before: Any, fails: bool) -> None:
        target, ref = instruction.target, self.ref
        if instruction.kind == "say":
            ref.say(function_of(instruction.value, self.instead)(values) or instruction.label)
        elif instruction.kind == "test" and instruction.label and not self.program.is_brief:
            ref.say(f"{instruction.label}: {spell(not fails)}{self._compared(instruction.value, values)}")
        elif instruction.kind == "set" and target and target.key in values:
            now = values[target.key]
            if target.scope != "value" and not self.program.is_brief:
                change = (
                    f"stays at {spell(now)}"
                    if now == before
                    else f"goes from {spell(before)} to {spell(now)}"
                )
                ref.say(f"{target.key.removeprefix('shared.')} {change}")
            elif label:
                how = (
                    _workings(instruction, self.program, _Seen(ref, values)) if self.program.is_brief else ""
                )
                if how or not (self.program.is_brief and is_uneventful(now)):
                    ref.say(f"{names.words(label)}: {spell(self._typed(target.key, now)) or 'none'}{how}")
        if target and target.scope == "value" and target.key in values:
            ref._told[target.key] = values[target.key]

    def _record(self, instruction: Instruction, key: str, values: Values, before: Any, fails: bool) -> None:
        if instruction.kind in ("say", "test") and instruction.label:
            self.ref._record(None if instruction.kind == "say" else not fails)
        elif key[:1] != "#" and key in self.program.types and key in values:
            self.ref._record(self._typed(key, values[key]))
        elif (
            instruction.kind == "set"
            and key in values
            and instruction.target
            and instruction.target.scope != "value"
        ):
            self.ref._record(values[key], before)

    def _compared(self, test: Expr, values: Values) -> str:
        if not isinstance(test, Op) or test.name not in COMPARISONS:
            return ""
        left, right = (function_of(each, self.instead)(values) for each in test.arguments)
        return f" ({spell(left)} against {spell(right)})"

    def _typed(self, key: str, value: Any) -> Any:
        return int(value) if self.program.types[key].kind == "number" else value

    def _stage(self, key: str, label: str, values: Values, going_to: int) -> None:
        """A value is noted once no later line can change it."""
        program, last_changes = self.program, _last_changes(self.program)
        waiting = dict(values.pop(WAITING, ()))
        if label and program.types[key].kind in TOLD:
            waiting[key] = label, self._typed(key, values[key])
        for each in [each for each in waiting if going_to > last_changes[each]]:
            called, value = waiting.pop(each)
            self.ref.note(called, value, program.types[each].words or ())
        if waiting:
            values[WAITING] = tuple(sorted(waiting.items()))


def _certain(node: Node, values: Values) -> Any:
    """The result of a roll that throws no dice, or None."""
    if node.instruction.kind == "roll":
        return int(text) if (text := str(node.arguments(values)[0])).isdigit() else None
    if node.instruction.kind == "counts" and (how := node.arguments(values))[0] <= 0:
        return (0,) * len(how[2:]) if how[3:] else 0
    return None


class _Seen(dict[str, Any]):
    """All that a narrator knows. A phase itself has only the values that it still needs."""

    def __init__(self, ref: Referee, values: Values) -> None:
        self._ref, self._values = ref, values

    def __missing__(self, key: str) -> Any:
        for known in self._values, self._ref._told:
            if key in known:
                return known[key]
        side, _, name = key.partition(".")
        if side == "options":
            return getter_of(name)(self._ref.options)
        if side == "shared":
            return self._ref.shared._asdict()[name]
        fighter, condition = self._ref._fighter(ROLES[side])
        return condition._asdict()[name] if name in condition._fields else getter_of(name)(fighter)


def _workings(line: Instruction, program: Program, values: Values) -> str:
    """How a sum or a comparison came about, as in " (pull 3, combat +1)" or " (4 against 2)"; or else ""."""
    parts = [(caption, sign * value(values)) for caption, sign, value in _parts(line, program)]
    if parts and parts[0][0] is None:
        return " ({} against {})".format(*(spell(part) for _, part in parts))
    if not any(part for _, part in parts[1:]):
        return ""
    (caption, first), *others = [(caption, part) for caption, part in parts if part]
    terms = [f"{caption} {first}", *(f"{caption} {part:+}" for caption, part in others)]
    return f" ({', '.join(each.strip() for each in terms)})"


@lru_cache(maxsize=1024)
def _parts(line: Instruction, program: Program) -> list[tuple[str | None, int, Function]]:
    """The terms of a sum, each with its caption and sign; or without captions, the two sides of a
    comparison.
    """
    expr = line.written or line.value
    if isinstance(expr, Op) and expr.name in ("<", "<=", ">", ">="):
        is_obvious = expr.arguments[1] == Const(0)
        return [] if is_obvious else [(None, 1, function_of(each)) for each in expr.arguments]
    terms = [(_caption(term, program), sign, function_of(term)) for sign, term in _terms(expr, 1)]
    return [*terms] if terms[1:] else []


def _terms(expr: Expr, sign: int) -> Iterator[tuple[int, Expr]]:
    match expr:
        case Op("+" | "-" as name, (left, right)):
            yield from _terms(left, sign)
            yield from _terms(right, sign if name == "+" else -sign)
        case _:
            yield sign, expr


def _caption(term: Expr, program: Program) -> str:
    """A term goes by the first thing that it reads, outside any test."""
    while isinstance(term, Op) and term.arguments:
        term = term.arguments[term.name == "if"]
    if not isinstance(term, Read):
        return ""
    called = (
        term.name if term.scope != "value" else program.labels.get(term.key) or program.captions.get(term.key)
    )
    return names.words((called or "").partition("[")[0].replace(".", " ")).strip()


@lru_cache(maxsize=64)
def _last_changes(program: Program) -> dict[str, int]:
    """By key. A value that is set only inside a repeat is a new one each time round."""
    return {
        key: max([last, *(loop[-1] for loop in program.loops if last in loop and first not in loop)])
        for key, places in program.places_that_set().items()
        for first, last in [(places[0], places[-1])]
    }
