"""Warnings of text that is sound, but seldom means what its writer thinks."""

from collections.abc import Iterator

from tiltyard.language.checking.declarations import Declarations
from tiltyard.language.reading import syntax


def misreadings(declared: Declarations) -> Iterator[tuple[int, str]]:
    """Each warning, after its place."""
    for tracks in declared.tracks.values():
        for name, entry in tracks.items():
            if _number(entry.value) == 0 and not (entry.least or entry.most):
                fix = f'Say how high it can go, as in "{name} = 0 up to 5".'
                yield (
                    entry.at,
                    f'"{name}" can never change, since a track stays between 0 and its start. {fix}',
                )
    formulas = [each.value for each in (*declared.formulas.values(), *declared.outs, *declared.downs)]
    for node in syntax.walk(*formulas, *(line for each in declared.with_lines for line in each.body)):
        match node:
            case syntax.Operation(sign="or", arguments=(_, right)) if _number(right):
                yield right.at, 'a number alone is not a comparison. Repeat it, as in "die = 5 or die = 6".'
            case syntax.Dice(parts=parts) if any(isinstance(each, str) and "!=" in each for each in parts):
                yield node.at, '!= stuck to dice makes them explode. For "is not", put spaces around it.'


def _number(node: object) -> int | None:
    return node.value if isinstance(node, syntax.Constant) and type(node.value) is int else None
