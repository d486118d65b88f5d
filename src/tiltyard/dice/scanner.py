"""A cursor over typed dice. It ignores case and spaces, and its errors point into the text as typed."""

import re

from tiltyard.dice.limits import LARGEST_NUMBER, shown
from tiltyard.errors import LimitError, TiltyardError

_SAME = {
    **dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}\N{HYPHEN}\N{NON-BREAKING HYPHEN}", "-"),
    "\N{MULTIPLICATION SIGN}": "*",
    "\N{DIVISION SIGN}": "/",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
    "\N{LESS-THAN OR EQUAL TO}": "<=",
}
_WORD = re.compile(r"(?<=\s)[^\W\d]{3,}")
_DIGITS = re.compile("[0-9]+")


class Scanner:
    def __init__(self, typed: str) -> None:
        self.typed = typed
        letters = [
            (letter, place)
            for place, character in enumerate(typed)
            if not character.isspace()
            for letter in _SAME.get(character, character.lower())
        ]
        self.text = "".join(letter for letter, _ in letters)
        self.places = [place for _, place in letters] + [len(typed)]
        self.at = 0
        self.last_faces = 0, 0  # where the sides of the latest die are written

    @property
    def done(self) -> bool:
        return self.at == len(self.text)

    def sees(self, *options: str) -> bool:
        return self.text.startswith(options, self.at)

    def sees_digit(self) -> bool:
        return self.sees(*"0123456789")

    def take(self, *options: str) -> str:
        """Step over the first option that comes next and return it, or else return nothing."""
        if not self.text.startswith(options, self.at):
            return ""
        found = next(option for option in options if self.sees(option))
        self.at += len(found)
        return found

    def expect(self, mark: str) -> None:
        if not self.take(mark):
            raise self.fault(f'expected "{mark}".')

    def spaced(self, at: int) -> bool:
        """Whether a space was typed just before this place."""
        return self.typed[self.places[at] - 1 : self.places[at]].isspace()

    def number(self, wanted: str, signed: bool = False) -> int:
        """Step over a whole number; `wanted` says what it is for."""
        sign = self.take("-", "+") if signed else ""
        found = _DIGITS.match(self.text, self.at)
        if not found:
            raise self.fault(f"expected {wanted}.")
        for at in range(found.start() + 1, found.end()):
            if self.spaced(at):
                raise self.fault('two numbers stand side by side. Put a sign such as "+" between them.', at)
        if int(found[0]) > LARGEST_NUMBER:
            raise self.past_limit(f"a number can be at most {LARGEST_NUMBER:,}.")
        self.at = found.end()
        if self.sees("."):
            raise self.fault('numbers must be whole. For one and a half times, write "*3/2".')
        return int(sign + found[0])

    def rewritten(self, start: int, end: int, new: str) -> str:
        """What was typed with one stretch replaced, quoted as a suggestion."""
        return shown((self.typed[: self.places[start]] + new + self.typed[self.places[end] :]).strip())

    def between(self, start: int, end: int) -> str:
        return self.typed[self.places[start] : self.places[end]].strip()

    def fault(self, cause: str, at: int | None = None) -> TiltyardError:
        return TiltyardError(self._point(cause, at))

    def past_limit(self, cause: str, at: int | None = None) -> LimitError:
        return LimitError(self._point(f"past a limit: {cause}", at))

    def _point(self, cause: str, at: int | None) -> str:
        place = self.places[self.at if at is None else at]
        for word in _WORD.finditer(self.typed):  # "2d6 damage" fails after the "d", which drops a die
            place = word.start() if word.start() < place < word.end() else place
        rest = self.typed[place:]
        where = f"character {place + 1} ({shown(rest[:12])})" if rest else "the end"
        return f"in the dice {shown(self.typed)}, at {where}: {cause}"
