"""Damage and soak from kinetic energy, and which strikes defeat which armors."""

import math
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tiltyard import names
from tiltyard.errors import TiltyardError
from tiltyard.games.game import GameLike, load
from tiltyard.kinetic import amounts
from tiltyard.kinetic.amounts import Amount, Span
from tiltyard.language.running.evaluation import along_curve
from tiltyard.results import Json, Result
from tiltyard.systems.bruise import MOST_JOULES, MOST_THICKNESS, Tables

SUGGESTED = 3
# For each size of die, the most that are worth suggesting.
MOST_OF = {2: 1, 3: 4, 4: 20, 6: 100, 8: 100, 10: 100, 12: 100, 20: 100, 100: 10_000}
NOTHING = Span(0, 0)
Outcome = Literal["stopped", "through", "serious"]


class Rating(NamedTuple):
    """A strike or an armor. Joules and points each run from low to high."""

    name: str
    joules: Span
    points: tuple[int, int]
    dice: tuple[str, ...] = ()  # suggested, for a strike

    def to_json(self) -> Json:
        dice = {"dice": list(self.dice)} if self.dice else {}
        return {"name": self.name, "joules": list(self.joules), "points": list(self.points), **dice}


class Energy(Result):
    """The points of a strike and of an armor, beside those of the reference strikes and armors."""

    def __init__(
        self, options: Tables, rows: Mapping[str, Any], strike: Span | None, armor: "OwnArmor"
    ) -> None:
        self._options, self._padding = options, armor.padding
        self._reference = tomllib.loads(Path(__file__).with_name("reference.toml").read_text("utf-8"))
        self.strike = None if strike is None else self._strike("your strike", strike)
        """The strike that was asked about, if any."""
        stops = armor.stops(options)
        self.armor = None if stops is None else self._rating("your armor", stops)
        """The armor that was asked about, if any, with its padding."""
        self.strikes = [
            self._strike(name, Span(*row["joules"])) for name, row in self._reference["strikes"].items()
        ]
        """The reference strikes."""
        derived = {name: row for name, row in rows.items() if row.joules or row.thickness}
        self.armors = [self._rating(name, joules) for name, joules in self._armors(derived)]
        """The reference armors, then the game's own that are given by energy."""
        thicknesses = [
            *(armor.thickness or ()),
            *(row.thickness for row in derived.values() if row.thickness),
        ]
        self.warnings = list(
            dict.fromkeys(filter(None, (_plate_warning(options, float(x)) for x in thicknesses)))
        )

    def defeats(self, kind: Literal["pierce", "slash"]) -> dict[str, dict[str, tuple[Outcome, Outcome]]]:
        """For each strike and armor, what happens at worst and at best. Any padding is under every armor."""
        if kind not in ("pierce", "slash"):
            raise TiltyardError(f'a strike against armor is "pierce" or "slash", not {kind!r}.')
        share = self._options.slash_share if kind == "slash" else 1
        padded = {name for name, row in self._reference["armors"].items() if row.get("underlayer")}
        armors = {self.armor.name: self.armor.joules} if self.armor else {}
        for each in self.armors:
            armors[each.name] = each.joules.plus(NOTHING if each.name in padded else self._padding)
        return {
            strike.name: {
                name: (
                    self._outcome(strike.joules.low - stops.high / share),
                    self._outcome(strike.joules.high - stops.low / share),
                )
                for name, stops in armors.items()
            }
            for strike in filter(None, [self.strike, *self.strikes])
        }

    def to_json(self) -> Json:
        kinds: tuple[Literal["pierce", "slash"], ...] = ("pierce", "slash")
        return {
            "joules_per_point": self._options.joules_per_point,
            "strike": self.strike.to_json() if self.strike else None,
            "armor": self.armor.to_json() if self.armor else None,
            "strikes": [each.to_json() for each in self.strikes],
            "armors": [each.to_json() for each in self.armors],
            "grades": dict(self._options.grades),
            "defeats": {
                kind: {
                    strike: {armor: list(ends) for armor, ends in row.items()}
                    for strike, row in self.defeats(kind).items()
                }
                for kind in kinds
            },
            "warnings": self.warnings,
        }

    def _outcome(self, left: float) -> Outcome:
        left = round(left, 9)
        return "stopped" if left < 0 else "serious" if left >= self._options.serious_joules else "through"

    def _rating(self, name: str, joules: Span) -> Rating:
        per_point = self._options.joules_per_point
        return Rating(name, joules, (points(joules.low, per_point), points(joules.high, per_point)))

    def _strike(self, name: str, joules: Span) -> Rating:
        rating = self._rating(name, joules)
        low, high = rating.points
        # The designer reads a lone figure as the most that a strike can do.
        return rating._replace(dice=suggest(min(1, high) if joules.low == joules.high else low, high))

    def _armors(self, rows: Mapping[str, Any]) -> Iterator[tuple[str, Span]]:
        for name, row in self._reference["armors"].items():
            yield name, Span(*row["joules"])
        for plate in self._options.plates:
            yield f"{plate.thickness:g} mm plate", Span(plate.joules, plate.joules)
        for name, own in rows.items():
            stops = float(own.stops)
            yield f"{name} (this game)", Span(stops, stops)


class OwnArmor(NamedTuple):
    """An armor as it was asked about."""

    joules: Span | None
    thickness: Span | None
    grade: str | None
    padding: Span

    @classmethod
    def read(
        cls, joules: Amount | None, thickness: Amount | None, grade: str | None, padding: Amount | None
    ) -> "OwnArmor":
        if joules is not None and thickness is not None:
            raise TiltyardError("give an armor's joules or a plate's thickness, not both.")
        if grade is not None and thickness is None:
            raise TiltyardError("a grade belongs to a plate, so give its thickness too.")
        return cls(
            None if joules is None else _joules("armor", joules),
            None
            if thickness is None
            else amounts.read("thickness", thickness, amounts.LENGTH, 0.01, MOST_THICKNESS),
            grade,
            NOTHING if padding is None else _joules("padding", padding),
        )

    def stops(self, options: Tables) -> Span | None:
        if self.thickness:
            ends = sorted(_plate_joules(options, each, self.grade) for each in self.thickness)
            return Span(*ends).plus(self.padding)
        if self.joules:
            return self.joules.plus(self.padding)
        return self.padding if self.padding.high else None


def energy(
    game: GameLike = "bruise",
    *,
    joules: Amount | None = None,
    mass: Amount | None = None,
    speed: Amount | None = None,
    armor: Amount | None = None,
    thickness: Amount | None = None,
    grade: str | None = None,
    padding: Amount | None = None,
) -> Energy:
    """Points and dice for a strike, soak for an armor, and what defeats what.

    A strike is `joules`, or `mass` (kg) and `speed` (m/s). An armor is the joules that it stops, or a plate's
    `thickness` (mm) and `grade`; `padding` adds joules. Each amount is a number, a (low, high) pair, or text
    such as "40-130" or "55 g".
    """
    if isinstance(game, int | float):
        raise TiltyardError(f"the first argument is a game. For a strike, write joules={game}.")
    game = load(game)
    if not isinstance(game.options, Tables):
        raise TiltyardError(f"energy needs a game of the bruise system, not of {game.system.name}.")
    rows: Any = game.armor
    return Energy(
        game.options,
        rows,
        strike_joules(joules, mass, speed),
        OwnArmor.read(armor, thickness, grade, padding),
    )


def strike_joules(joules: Amount | None, mass: Amount | None, speed: Amount | None) -> Span | None:
    if mass is None and speed is None:
        return None if joules is None else _joules("joules", joules)
    if joules is not None or mass is None or speed is None:
        raise TiltyardError("give a strike's joules, or else both its mass and its speed.")
    masses = amounts.read("mass", mass, amounts.MASS, 0, 100_000)
    speeds = amounts.read("speed", speed, amounts.SPEED, 0, 100_000)
    low, high = (m * v**2 / 2 for m, v in zip(masses, speeds, strict=True))
    if high > MOST_JOULES:
        raise TiltyardError(f"that is {high:,.0f} J, past the limit of {MOST_JOULES:,}. Is the mass in kg?")
    return Span(low, high)


def suggest(low: int, high: int) -> tuple[str, ...]:
    """The NdS+K whose ends lie nearest to a range. Among equals, the simplest come first."""
    if low == high:
        return (str(low),)
    fits = []
    for sides, most in MOST_OF.items():
        near = min(most, (high - low) // (sides - 1))
        for count in range(max(1, near), min(most, near + 1) + 1):
            for plus in {low - count, high - count * sides}:
                misfit = abs(count + plus - low) + abs(count * sides + plus - high)
                fits.append((misfit, count + abs(plus), sides != 6, count, sides, plus))
    return tuple(
        f"{count}d{sides}" + (f"{plus:+}" if plus else "")
        for *_, count, sides, plus in sorted(fits)[:SUGGESTED]
    )


def _joules(name: str, amount: Amount) -> Span:
    return amounts.read(name, amount, amounts.ENERGY, 0, MOST_JOULES)


def points(joules: float, per_point: float) -> int:
    """To the nearest whole point, halves up."""
    return math.floor(round(joules / per_point, 9) + 0.5)  # 1.1 * 125 must count as exactly 137.5


def _plate_joules(options: Tables, thickness: float, grade: str | None) -> float:
    joules = along_curve(thickness, ((each.thickness, each.joules) for each in options.plates))
    if grade is None:
        return joules
    # "hardened" and "hardened steel" are the same grade.
    spelled = (names.match(f"{grade} {metal}", options.grades) for metal in ("", "steel", "iron"))
    return (
        joules
        * options.grades[next(filter(None, spelled), None) or names.find(grade, options.grades, "grade")]
    )


def _plate_warning(options: Tables, thickness: float) -> str | None:
    known = [plate.thickness for plate in options.plates]
    if min(known) <= thickness <= max(known):
        return None
    return (
        f"A plate of {thickness:g} mm is outside the measured {min(known):g} to {max(known):g} mm, "
        "so its figure is an extrapolation."
    )
