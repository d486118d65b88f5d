"""The fields of a `bruise` game, and the figures derived from them."""

from functools import cached_property
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from tiltyard import rules
from tiltyard.rules import Count, Dice, Fields, field
from tiltyard.systems.bruise import joules
from tiltyard.systems.closing import ABOUT_CLOSING, WITH_CLOSING
from tiltyard.systems.suits import ABOUT_SUIT, Layer, Suit, check_suit, layers_at

MOST_JOULES = 1_000_000
MOST_THICKNESS = 100
Kind = Literal["pierce", "slash", "bludgeon"]
Joules = Annotated[float, Field(ge=0, le=MOST_JOULES)]


class Plate(Fields):
    thickness: float = field(..., "In millimeters.", least=0.01, most=MOST_THICKNESS)
    joules: float = field(..., "What it stops.", least=1, most=MOST_JOULES)


class Options(rules.Options):
    harm: Literal["tracks", "hit_points"] = field(
        "tracks", "Blows mark bruise and wound tracks, or damage less soak comes off hit points."
    )
    two_handed: Literal["own", "1d6", "1d6+1"] = field(
        "own", "A two-handed weapon rolls its own dice, or these with the strength modifier doubled."
    )
    tie: Literal["wound", "bruise"] = field("wound", "What damage equal to the soak deals.")
    extra_margin: int = field(5, "Damage this far above the soak deals one more.")
    range: float = field(0, "Distance between the fighters. Above 0, melee weapons do nothing.", least=0)
    closing: bool = field(False, ABOUT_CLOSING)
    rest_heals: int = field(0, "The wounds or hit points healed between two fights.", least=0)
    modifiers: dict[Count, int] = field(
        {"0": -3, "3": -2, "6": -1, "9": 0, "13": 1, "16": 2, "19": 3}, "From each score on, its modifier."
    )
    highest_score: int = field(21, "The highest score that a fighter may have.", least=0)
    attack_roll: Dice = field("1d20", "The dice rolled to hit.")
    blow_deals: int = field(1, "What a blow that gets through deals, before any extra.", least=0)
    soaked_deals: int = field(1, "The bruises from a blow that armor stops.", least=0)
    base_defense: int = field(10, "What a roll to hit must meet, before the target's agility.")
    base_bruises: int = field(6, "Bruise boxes before constitution.")
    base_wounds: int = field(4, "Wound boxes before constitution.")
    locations: tuple[str, ...] = field(
        ("head", "arms", "torso", "torso", "torso", "legs"), "The location for each face of the location die."
    )
    vital: dict[str, Count] = field({"head": 1, "torso": 1}, "What a blow deals more at these locations.")
    two_handed_strength: int = field(2, 'How often strength counts in two hands, unless two_handed is "own".')
    slash_dice: int = field(1, "The extra dice that a slash rolls and drops.", least=0, most=10)
    unarmed: Dice = field("1d3", "The damage of a fighter without a weapon, as a bludgeon.")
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
    serious_joules: Joules = field(30, "In energy reports, what must be left for a serious wound.")

    def modifier(self, score: int) -> int:
        return self.modifiers[max(start for start in self.modifiers if start <= score)]

    def plate_joules(self, thickness: float, grade: str | None) -> float:
        measured = {plate.thickness: plate.joules for plate in self.plates}
        if grade is None:
            return joules.plate(thickness, measured)
        # "hardened" and "hardened steel" are the same grade.
        spelled = (rules.match_name(f"{grade} {metal}", self.grades) for metal in ("", "steel", "iron"))
        found = next(filter(None, spelled), None) or rules.find_name(grade, self.grades, "grade")
        return joules.plate(thickness, measured) * self.grades[found]

    def plate_warning(self, thickness: float) -> str | None:
        known = [plate.thickness for plate in self.plates]
        if min(known) <= thickness <= max(known):
            return None
        return (
            f"A plate of {thickness:g} mm is outside the measured {min(known):g} to {max(known):g} mm, "
            "so its figure is an extrapolation."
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


class Weapon(rules.Weapon):
    damage: Dice = field(..., "Its damage dice, such as 1d6+1.", also=["dmg", "dice"], usual=(2, 40))
    kind: Kind = field("pierce", "How it strikes.", also=["damage type", "type"])
    two_handed: bool = field(
        False, "It takes both hands.", also=["2h", "two hands"], drawback="more", keywords=["two-handed"]
    )
    ranged: bool = field(False, "It shoots or is thrown.", also=["missile"], keywords=["ranged", "missile"])

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.kind == "slash" and self.damage.simple is None:
            raise ValueError(
                f'a slash adds a die, so it needs plain dice such as "2d6+1", not {self.damage}.'
            )
        return self


class Armor(Layer):
    soak: int = field(
        0,
        "What damage must meet to wound.",
        least=0,
        also=["protection"],
        usual=(0, 20),
        essential="protection",
    )
    metal: bool = field(False, "Chain or plate, against which a slash keeps its lowest dice.")
    joules: float | None = field(
        None,
        "In place of soak: the joules that it stops.",
        least=0,
        most=MOST_JOULES,
        also=["j", "energy"],
        essential="protection",
    )
    thickness: float | None = field(
        None,
        "In place of soak: a metal plate's millimeters.",
        least=0.01,
        most=MOST_THICKNESS,
        also=["mm"],
        essential="protection",
    )
    grade: str | None = field(None, "The plate's metal, from the option `grades`.", also=["steel"])
    padding: float = field(0, "Joules stopped by padding that is part of it.", least=0, most=MOST_JOULES)
    move: int = field(
        0, "Added to the move of one who wears it on any location: -3 slows it.", in_fights=WITH_CLOSING
    )

    def stops(self, options: Options) -> float:
        """In joules."""
        if self.thickness is not None:
            return options.plate_joules(self.thickness, self.grade) + self.padding
        return (self.joules or self.soak * options.joules_per_point) + self.padding

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = [name for name in ("soak", "joules", "thickness") if getattr(self, name)]
        if len(given) > 1:
            raise ValueError(f"give one of soak, joules and thickness, not {' and '.join(given)}.")
        if self.grade is not None and self.thickness is None:
            raise ValueError("a grade belongs to a plate, so give its thickness too.")
        return self


class Protection(NamedTuple):
    """What is worn at one location."""

    soak: int
    armored: bool
    metal: bool


class Fighter(rules.Fighter):
    options: Options
    strength: int = field(10, "A score. Its modifier adds to damage.", least=0, also=["str"], usual=(3, 21))
    constitution: int = field(
        10, "A score. Its modifier adds to both tracks.", least=0, also=["con"], usual=(3, 21)
    )
    agility: int = field(
        10, "A score. Its modifier adds to defense.", least=0, also=["agi", "dex"], usual=(3, 21)
    )
    attack: int = field(0, "Added to rolls to hit.", also=["to hit", "attack bonus"])
    hit_points: int = field(
        10, 'Its health, if harm is "hit_points".', least=1, also=["hp"], in_fights={"harm": "hit_points"}
    )
    move: int = field(
        12,
        "How far it moves in a turn, in the unit of `range`, with closing.",
        least=0,
        in_fights=WITH_CLOSING,
    )
    cover: tuple[int, ...] = field((), "Location rolls that hit cover, such as [4, 5, 6] for a low wall.")
    weapon: Weapon | None = field(None, "Its weapon. Without one it is unarmed.")
    armor: Suit[Armor] = field({}, ABOUT_SUIT)

    @cached_property
    def defense(self) -> int:
        return self.options.base_defense + self.options.modifier(self.agility)

    @cached_property
    def pace(self) -> int:
        worn = {
            layer.name: layer.move for at in self.options.locations for layer in layers_at(self.armor, at)
        }
        return max(0, self.move + sum(worn.values()))

    @cached_property
    def bruise_track(self) -> int:
        return max(0, self.options.base_bruises + self.options.modifier(self.constitution))

    @cached_property
    def wound_track(self) -> int:
        """Its wound boxes, or its hit points."""
        if self.options.harm == "hit_points":
            return self.hit_points
        return max(1, self.options.base_wounds + self.options.modifier(self.constitution))

    @cached_property
    def wielded(self) -> Weapon:
        weapon = self.weapon or Weapon(name="unarmed", damage=self.options.unarmed, kind="bludgeon")
        if not self._doubles_strength:
            return weapon
        return Weapon.model_validate({**dict(weapon), "damage": self.options.two_handed})

    @cached_property
    def strength_bonus(self) -> int:
        times = self.options.two_handed_strength if self._doubles_strength else 1
        return self.options.modifier(self.strength) * times

    @property
    def _doubles_strength(self) -> bool:
        return self.options.two_handed != "own" and bool(self.weapon and self.weapon.two_handed)

    @cached_property
    def protection(self) -> dict[str, Protection]:
        """By location."""
        return {at: self._protection(layers_at(self.armor, at)) for at in self.options.locations}

    def _protection(self, layers: tuple[Armor, ...]) -> Protection:
        options = self.options
        return Protection(
            soak=sum(joules.points(layer.stops(options), options.joules_per_point) for layer in layers),
            armored=any(not layer.is_bare for layer in layers),
            metal=any(layer.metal or layer.thickness for layer in layers),
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        options = self.options
        for score in ("strength", "constitution", "agility"):
            if getattr(self, score) > options.highest_score:
                raise ValueError(
                    f"{score} is a score from 0 to {options.highest_score}, not {getattr(self, score)}. "
                    "The options highest_score and modifiers can extend the table."
                )
        for face in self.cover:
            if not 1 <= face <= len(options.locations):
                raise ValueError(f"cover lists faces from 1 to {len(options.locations)}, not {face}.")
        check_suit(self.armor, list(self.protection))  # working that out refuses an unknown grade too
        return self
