"""What makes each working value a label: forcing it, narrating it, and noting it as a stage.

The solver needs none of this, so a watcher is made only for a referee who does.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from tiltyard import names
from tiltyard.language.program import KINDS, TOLD, Const, Expr, Instruction, Op, Program, Type
from tiltyard.language.reading.source import Source
from tiltyard.language.running.evaluation import COMPARISONS, Values, function_of
from tiltyard.messages import remedy
from tiltyard.rules import Referee
from tiltyard.rules.chances import spell
from tiltyard.rules.faults import GivenError

if TYPE_CHECKING:
    from tiltyard.language.running.interpreter import Node

WAITING = "#stages"  # the key of the values that are set but not yet noted, as pairs of key and value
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


class Watcher:
    def __init__(self, ref: Referee, program: Program, source: Source, instead: Mapping[str, Expr]) -> None:
        self.ref, self.program, self.source, self.instead = ref, program, source, instead

    def perform(self, node: "Node", values: Values) -> Any:
        ref, instruction = self.ref, node.instruction
        key = instruction.target.key if instruction.target and instruction.value != Const(None) else ""
        label, before = self.program.labels.get(key), values.get(key)
        if ref._narrates:
            ref._line = self.source.line(instruction.at)
        value = forced(label, self.program.types[key], ref._forced) if label else None
        if value is None:
            result = node.action(values, ref)
        else:
            result, values[key] = None, value
        if ref._narrates:
            self._tell(instruction, values, before, fails=result is True)
            self._record(instruction, key, values, before, fails=result is True)
        if ref._keeps_stages:
            self._stage(key if label else None, values, node.next_places[result is True])
        return result

    def _tell(self, instruction: Instruction, values: Values, before: Any, fails: bool) -> None:
        target = instruction.target
        if instruction.kind == "say":
            self.ref.say(instruction.label)
        elif instruction.kind == "test" and instruction.label:
            self.ref.say(
                f"{instruction.label}: {spell(not fails)}{self._compared(instruction.value, values)}"
            )
        elif instruction.kind == "set" and target and target.key in values:
            now = values[target.key]
            if target.scope != "value":
                change = (
                    f"stays at {spell(now)}"
                    if now == before
                    else f"goes from {spell(before)} to {spell(now)}"
                )
                self.ref.say(f"{target.key.removeprefix('shared.')} {change}")
            elif label := self.program.labels.get(target.key):
                self.ref.say(f"{names.words(label)}: {spell(self._typed(target.key, now)) or 'none'}")

    def _record(self, instruction: Instruction, key: str, values: Values, before: Any, fails: bool) -> None:
        if instruction.kind in ("say", "test") and instruction.label:
            self.ref._record(None if instruction.kind == "say" else not fails)
        elif key in self.program.labels and key in values:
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

    def _stage(self, key: str | None, values: Values, going_to: int) -> None:
        """A value is noted once no later line can change it."""
        program, last_changes = self.program, _last_changes(self.program)
        waiting = dict(values.get(WAITING, ()))
        if key and program.types[key].kind in TOLD:
            waiting[key] = self._typed(key, values[key])
        for each in [each for each in waiting if going_to > last_changes[each]]:
            self.ref.note(program.labels[each], waiting.pop(each), program.types[each].words or ())
        values[WAITING] = tuple(sorted(waiting.items()))


@lru_cache(maxsize=64)
def _last_changes(program: Program) -> dict[str, int]:
    """By key. A value that is set only inside a repeat is a new one each time round."""
    return {
        key: max([last, *(loop[-1] for loop in program.loops if last in loop and first not in loop)])
        for key, places in program.places_that_set().items()
        for first, last in [(places[0], places[-1])]
    }
