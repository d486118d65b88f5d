"""Damage from real energy, where what armor stops can still bruise (Vedron's Potion Shop)."""

import re
from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, model_validator

from tiltyard import rules
from tiltyard.rules import Count, Fields, field
from tiltyard.systems import stock
from tiltyard.systems.rewriting import Text, by_face, by_step, decimal, word

MOST_JOULES = 1_000_000
MOST_THICKNESS = 100


class Plate(Fields):
    thickness: float = field(..., "In millimeters.", least=0.01, most=MOST_THICKNESS)
    joules: float = field(..., "What it stops.", least=1, most=MOST_JOULES)


class Tables(stock.Tables):
    modifiers: dict[Count, int] = field(
        {"0": -3, "3": -2, "6": -1, "9": 0, "13": 1, "16": 2, "19": 3}, "From each score on, its modifier."
    )
    locations: tuple[str, ...] = field(
        ("head", "arms", "torso", "torso", "torso", "legs"), "The location for each face of the location die."
    )
    vital: dict[str, Count] = field({"head": 1, "torso": 1}, "What a blow deals more at these locations.")
    joules_per_point: float = field(25, "The joules in one point of damage or soak.", least=0.1)
    plates: tuple[Plate, ...] = field(
        [{"thickness": 1, "joules": 55}, {"thickness": 2, "joules": 175}, {"thickness": 3, "joules": 300}],
        "The joules that plates of known thickness stop.",
    )
    grades: dict[str, Annotated[float, Field(gt=0, le=100)]] = field(
        {"munition iron": 0.5, "low-carbon steel": 0.75, "medium-carbon steel": 1.1, "hardened steel": 1.5},
        "What each grade of metal multiplies a plate's joules by.",
    )
    slash_share: float = field(0.5, "In energy reports, a slash's effect on armor.", least=0.01, most=1)
    serious_joules: float = field(
        30, "In energy reports, what must be left for a serious wound.", least=0, most=MOST_JOULES
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if 0 not in self.modifiers:
            raise ValueError("modifiers needs an entry for a score of 0.")
        if not self.locations:
            raise ValueError("locations needs at least one face.")
        if "vital" in self.model_fields_set:
            for location in sorted(set(self.vital) - set(self.locations)):
                raise ValueError(f"in vital, {rules.unknown_name(location, self.locations, 'location')}")
        plates = sorted((plate.thickness, plate.joules) for plate in self.plates)
        if len(plates) < 2 or any(a[0] == b[0] or a[1] > b[1] for a, b in pairwise(plates)):
            raise ValueError("plates needs two or more thicknesses, and a thicker plate cannot stop less.")
        return self

    def write(self, text: Text) -> None:
        if self.changes("modifiers"):
            text.set_grid("table", "modifiers", ["score", "modifier"], by_step(self.modifiers))
        if self.changes("locations"):
            text.set_grid(
                "table", "locations", [f"1d{len(self.locations)}", "location"], by_face(self.locations)
            )
            text.set_words("armor = layers for each of", dict.fromkeys(self.locations))
            text.set_constant("location_faces", str(len(self.locations)))
        if self.changes("vital"):
            rows = [(word(at), more) for at, more in (self.vital or {self.locations[0]: 0}).items()]
            text.set_grid("table", "vital_locations", ["location", "deals_more"], [*rows, ("else", 0)])
        if self.changes("joules_per_point"):
            text.set_constant("joules_per_point", decimal(self.joules_per_point))
        if self.changes("plates"):
            points = sorted((each.thickness, each.joules) for each in self.plates)
            listed = ", ".join(decimal(each) for point in points for each in point)
            text.set_define("plate_joules(millimeters)", [f"return curve(millimeters, {listed})"])
            text.set_constant("thinnest_plate", decimal(points[0][0]))
            text.set_constant("thickest_plate", decimal(points[-1][0]))
        if self.changes("grades"):
            lines = (f"if {_is_grade(name)}:\n        return {decimal(x)}" for name, x in self.grades.items())
            text.set_define("grade_factor(grade)", [*lines, 'return 1 if grade = "" else 0'])
            text.set_define("grades()", [f"return {word(', '.join(self.grades))}"])


def _is_grade(name: str) -> str:
    """ "hardened" and "hardened steel" are the same grade."""
    spellings = dict.fromkeys([name, re.sub(r"(?i)\W+(steel|iron)$", "", name)])
    return " or ".join(f"grade = {word(each)}" for each in spellings)


system = stock.stock_system("bruise")
