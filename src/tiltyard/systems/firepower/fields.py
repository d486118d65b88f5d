"""The fields of a `firepower` game, and the figures derived from them."""

from functools import cached_property
from typing import NamedTuple, Self

from pydantic import model_validator

from tiltyard import rules
from tiltyard.rules import Dice, Fields, field
from tiltyard.systems import units
from tiltyard.systems.closing import ABOUT_CLOSING, WITH_CLOSING


class Stance(NamedTuple):
    gone_to_ground: bool
    at_the_double: bool


class Terrain(Fields):
    cover: int = field(0, "Added to Cover Value.")
    concealed: bool = field(False, "It conceals a unit.")
    toughness: int = field(0, "Added to Toughness against shooting.", least=0, most=20)


TERRAIN = {
    "open": {},
    "woods": {"cover": 1, "concealed": True},
    "hedge": {"cover": 1, "concealed": True},
    "fence": {"cover": 1, "concealed": True},
    "wall": {"cover": 2, "concealed": True},
    "ruins": {"cover": 2, "concealed": True, "toughness": 1},
    "dug_in": {"cover": 2, "concealed": True, "toughness": 1},
    "building": {"cover": 3, "concealed": True},
    "bunker": {"cover": 4, "concealed": True},
}


class Options(rules.Options):
    range: float = field(0, "Inches between the units. Above 0, assault weapons do nothing.", least=0)
    closing: bool = field(False, ABOUT_CLOSING)
    at_the_double_moves: int = field(2, "The moves that a unit covers at the double, with closing.", least=1)
    shoot_on_the_move: bool = field(True, "With closing, a unit may shoot after an ordinary move.")
    long_shot: bool = field(False, "A shot that needs 7 or more can still hit, 1 time in 36.")
    best_save: int = field(2, "A save never needs less than this.")
    test_base: int = field(4, "What a d6 needs in a test between equals.")
    range_evasion: int = field(1, "Evasion added below minimum range or beyond long range.")
    concealed_evasion: int = field(1, "Evasion added when concealed.")
    gone_to_ground_evasion: int = field(1, "Evasion added when gone to ground.")
    exposed_evasion: int = field(-1, "Evasion added when exposed.")
    at_the_double_cover: int = field(-2, "Cover Value added when moving at the double.")
    higher_cover: int = field(1, "Cover Value added when above the shooter.")
    lower_cover: int = field(-1, "Cover Value added when below the shooter.")
    long_shot_dice: Dice = field("2d6", "What a long shot rolls.")
    long_shot_needs: int = field(12, "What a long shot must meet.")
    assault_base: int = field(4, "What an assault needs to kill when Strength equals Toughness.")
    assault_best: int = field(2, "An assault never needs less than this to kill.", least=1, most=6)
    assault_worst: int = field(7, "An assault that needs from 6 up to this kills on a 6.", least=6)
    terrain: dict[str, Terrain] = field(TERRAIN, "Each terrain's cover, concealment and Toughness.")

    def needed(self, ours: int, theirs: int) -> int:
        """What a d6 needs in a test of one figure against another."""
        return theirs - ours + self.test_base

    def needed_to_save(self, protection: int, penetration: int) -> int:
        return max(self.best_save, self.needed(protection, penetration))

    def needed_in_assault(self, strength: int, toughness: int) -> int:
        needed = max(self.assault_best, toughness - strength + self.assault_base)
        return min(needed, 6) if needed <= self.assault_worst else needed


class Weapon(rules.Weapon):
    shots: int = field(
        1, "Shots or blows for each model.", least=0, most=100, also=["attacks", "rof"], essential=True
    )
    penetration: int = field(0, "Armor Penetration, which a save is tested against.", also=["ap"])
    firepower: int | None = field(
        None, "For shooting: what each Toughness die must meet.", least=1, most=6, also=["fp"]
    )
    strength: int | None = field(None, "For assault: set against Toughness.", least=0, also=["s", "str"])
    min_range: float | None = field(None, "Nearer than this, a target is harder to hit.", least=0)
    long_range: float | None = field(None, "Farther than this, a target is harder to hit.", least=0)
    max_range: float | None = field(None, "Farther than this, nothing is fired.", least=0, also=["range"])

    @property
    def is_ranged(self) -> bool:
        return self.firepower is not None

    def reaches(self, inches: float) -> bool:
        return inches == 0 or (self.is_ranged and (self.max_range is None or inches <= self.max_range))

    def is_awkward(self, inches: float) -> bool:
        """Whether the range is too short or too long for a clean shot."""
        return inches < (self.min_range or 0) or (self.long_range is not None and inches > self.long_range)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.firepower is None) == (self.strength is None):
            raise ValueError("a weapon needs either firepower (to shoot) or strength (to assault), not both.")
        if not self.is_ranged and (self.min_range or self.long_range or self.max_range):
            raise ValueError("an assault weapon, which has strength, has no ranges.")
        return self


NO_WEAPON = {"name": "none", "shots": 0, "strength": 0, "bare": True}


class Models(units.Models):
    weapon: Weapon | None = field(None, "Their weapon, in place of all the unit's.")
    other_weapons: tuple[Weapon, ...] | None = field(None, "Their further weapons.")
    skill: int | None = field(None, "Their Ballistic Skill.")
    armor: int | None = field(None, "Their Armor Value. It counts while most of the unit has it.")
    toughness: int | None = field(None, "It counts while most of the unit has it.", least=0, most=50)


class Fighter(rules.Fighter):
    options: Options
    models: int = field(
        1, "The models in the unit.", least=1, most=1000, also=["size", "count"], usual=(1, 20)
    )
    skill: int = field(0, "Ballistic Skill, tested against Evasion to hit.", also=["bs"])
    evasion: int = field(0, "What a hit is tested against, and the base of Cover Value.", also=["ev"])
    armor: int = field(0, "Armor Value, tested against penetration to save.", also=["av", "armor value"])
    toughness: int = field(
        0, "The successes that it takes to kill a model.", least=0, most=50, also=["t"], essential=True
    )
    regeneration: int = field(0, "Successes discarded from each volley.", least=0, also=["regen"])
    terrain: str = field("open", "Where it stands, from the option `terrain`.")
    move: int = field(6, "The inches that it moves in a turn, with closing.", least=0, in_fights=WITH_CLOSING)
    height: int = field(0, "Its level: the higher unit has better cover.", also=["elevation"])
    concealed: bool = field(False, "It is harder to hit, as most terrain also makes it.")
    gone_to_ground: bool = field(False, "It is harder to hit.")
    exposed: bool = field(False, "It is easier to hit.")
    at_the_double: bool = field(False, "It has less cover.")
    weapon: Weapon = field(
        NO_WEAPON, "The weapon that every model carries. Without one it is only a target.", essential=True
    )
    other_weapons: tuple[Weapon, ...] = field((), units.ABOUT_WEAPONS)
    other_models: tuple[Models, ...] = field((), units.ABOUT_MODELS)

    @property
    def weapons(self) -> tuple[Weapon, ...]:
        return self.weapon, *self.other_weapons

    @cached_property
    def kinds(self) -> tuple[Self, ...]:
        return units.kinds_of(self, self.other_models)

    @cached_property
    def casualty_order(self) -> list[int]:
        return units.casualty_order(self.other_models)

    @cached_property
    def all_models(self) -> int:
        return self.models + sum(each.models for each in self.other_models)

    @cached_property
    def ground(self) -> Terrain:
        terrain = self.options.terrain
        if self.terrain == "open" and rules.match_name("open", terrain) is None:
            return Terrain()
        return terrain[rules.find_name(self.terrain, terrain, "terrain")]

    @cached_property
    def stance(self) -> Stance:
        """Its stance all fight; or with closing, until its first turn."""
        return Stance(self.gone_to_ground, self.at_the_double)

    @cached_property
    def evasion_parts(self) -> dict[str, int]:
        return self.evasion_in(self.stance)

    @cached_property
    def cover_parts(self) -> dict[str, int]:
        return self.cover_in(self.stance)

    def evasion_in(self, stance: Stance) -> dict[str, int]:
        """Its Evasion against shooting, before range."""
        options = self.options
        return {
            "evasion": self.evasion,
            "concealed": options.concealed_evasion * (self.concealed or self.ground.concealed),
            "gone_to_ground": options.gone_to_ground_evasion * stance.gone_to_ground,
            "exposed": options.exposed_evasion * self.exposed,
        }

    def cover_in(self, stance: Stance) -> dict[str, int]:
        """Its Cover Value, before height."""
        running = self.options.at_the_double_cover * stance.at_the_double
        return {"evasion": self.evasion, "terrain": self.ground.cover, "at_the_double": running}

    @model_validator(mode="after")
    def _check(self) -> Self:
        _ = self.ground  # refuses an unknown terrain
        units.check_size(self)
        return self
