"""Finding dice in written rules. What they mean is left to the dice notation."""

import re
from collections.abc import Callable, Iterator
from itertools import count, repeat

from tiltyard import dice
from tiltyard.errors import TiltyardError
from tiltyard.language.limits import MOST_NESTING
from tiltyard.language.reading.source import Source
from tiltyard.language.reading.syntax import Dice, Expression, Gap


def _nested(depth: int) -> str:
    return rf"\((?:[^()\n]++{f'|{_nested(depth - 1)}' if depth else ''})*+\)"


_BRACKETS = _nested(MOST_NESTING)
_BRACES = r"\{(?:[^{}\n]++|\{[^{}\n]*+\})*+\}"
_NUMBER = rf"(?:[0-9]++|{_BRACKETS})"
_DIE = rf"(?:{_NUMBER}[dw]|d(?!f\b))(?:{_NUMBER}|%|f|{_BRACES})"
_WITH_TEST = rf"(?:cs|df|ro[lh]|r[or]?|xo|!!?(?:po|op|p|o)?)(?:(?:[<>=]=?-?)?{_NUMBER})?"
_MODIFIER = rf"{_WITH_TEST}|(?:[kd][hl]?|x){_NUMBER}?|m(?:in|ax)-?{_NUMBER}"
PATTERN = rf"(?i:(?:{_DIE}|{_BRACES})(?:{_MODIFIER})*+)(?!\w)"

# Inside braces, a function's brackets belong to the notation.
_GAPS = re.compile(rf"(?<![\w!)}}])(?:min|max|floor|ceil|round)\(|({_BRACKETS})")
_SAMPLES = {"count": "2", "sides": "100", "keep": "2"}


def is_dice(name: str) -> bool:
    return bool(re.fullmatch(PATTERN, name))


def read(source: Source, start: int, end: int, parse: Callable[[int, int], Expression]) -> Dice:
    """The dice that stand between two places. `parse` reads the expression between two others."""
    found = Dice(start, tuple(_parts(source.text, start, end, parse)))
    samples = [_sample(found, numbers) for numbers in (repeat(2), count(1))]
    causes = [_cause(each) for each in samples]
    if all(causes):
        raise source.fault(start, causes[0].replace(samples[0], source.text[start:end]))
    sample = samples[causes.index("")]
    if stuck := re.match(r"[<>=]=?", source.text[end : end + 2]):
        _check_comparison(source, sample, source.text[start:end], stuck[0], end)
    return found


def _sample(found: Dice, numbers: Iterator[int]) -> str:
    """With a number in each gap. Sound dice may be senseless with one number, as `1d2rr<=(n)` is with 2."""
    return "".join(
        _SAMPLES.get(part.role) or str(next(numbers)) if isinstance(part, Gap) else str(part)
        for part in found.parts
    )


def _cause(sample: str) -> str:
    """Why the notation refuses it, if it does."""
    try:
        dice.parse(sample)
    except TiltyardError as error:
        return re.sub(r'^in the dice "[^"]*"(, at (the end|character \d+ \("[^"]*"\)))?: ', "", str(error))
    return ""


def _parts(text: str, start: int, end: int, parse: Callable[[int, int], Expression]) -> Iterator[str | Gap]:
    for gap in _GAPS.finditer(text, start, end):
        if not gap[1]:
            continue
        yield (before := text[start : gap.start()])
        inner, start = parse(gap.start() + 1, gap.end() - 1), gap.end()
        if re.search(r"(?i)(k|[kd][hl])$", before):
            yield Gap("keep", inner)
        elif before[-1:].lower() in ("d", "w"):
            yield Gap("sides", inner)
        else:
            is_count = not re.search(r"[\w<>=!]$", before) and text[start : start + 1].lower() in ("d", "w")
            yield Gap("count" if is_count else "number", inner)
    yield text[start:end]


def _check_comparison(source: Source, sample: str, written: str, sign: str, at: int) -> None:
    try:
        dice.parse(f"{sample}>=1" if sample[-1] not in "!po" else "2d6>=1")
    except TiltyardError:
        raise source.fault(
            at,
            f"this could count dice or test their total. Put spaces around {sign} to test the total, "
            f"or write {written}cs{sign}(...) to count the dice that pass.",
        ) from None
