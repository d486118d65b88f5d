"""The fields of a `stagger` game, and the figures derived from them."""

from fractions import Fraction
from functools import cached_property
from typing import Literal, Self

from pydantic import model_validator

from tiltyard import rules
from tiltyard.rules import Count, Dice, Fields, Ratio, field
from tiltyard.systems.closing import ABOUT_CLOSING, MOVES
from tiltyard.systems.suits import ABOUT_SUIT, Layer, Suit, check_suit, layers_at

TORSO = "torso"
CHINK = "chink"
Effect = Literal["crippled", "disarmed", "disoriented"]


class Body(Fields):
    faces: tuple[str, ...] = field(..., 'The location for each face of the die; "chink" is the critical.')
    effects: dict[str, Effect] = field({}, "The effect that a wound at a location can be traded for.")
    shares: dict[str, Ratio] = field(
        {}, "Each location's share of a suit's weight. By default, of the faces."
    )

    @cached_property
    def locations(self) -> tuple[str, ...]:
        """Where armor can be worn, the torso first."""
        return tuple(dict.fromkeys([TORSO, *(face for face in self.faces if face != CHINK)]))

    @cached_property
    def aims(self) -> tuple[str, ...]:
        return (*self.locations, CHINK) if CHINK in self.faces else self.locations

    def share(self, location: str) -> Fraction:
        by_faces = Fraction(self.faces.count(location), len(self.faces) - self.faces.count(CHINK))
        return self.shares.get(location, by_faces)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if TORSO not in self.faces:
            raise ValueError(f'a body needs a "{TORSO}" among its faces.')
        for location in {*self.effects, *self.shares} - set(self.faces):
            raise ValueError(rules.unknown_name(location, self.aims, "location"))
        for location in {"attack", "recover"} & set(self.faces):
            raise ValueError(f'"{location}" is an action, and cannot name a location.')
        return self


BODIES = {
    "humanoid": {
        "faces": ["legs", TORSO, TORSO, "arms", "head", CHINK],
        "effects": {"legs": "crippled", "arms": "disarmed", "head": "disoriented"},
    },
    "quadruped": {
        "faces": ["legs", "legs", TORSO, TORSO, "head", CHINK],
        "effects": {"legs": "crippled", "head": "disoriented"},
    },
}


class Options(rules.Options):
    to_hit: Literal["d6", "d20"] = field("d6", "Hit on a skill roll against Dodge, or on a d20.")
    hit_locations: bool = field(True, "Roll where a blow lands. Without it, armor is uniform.")
    massive_margin: int = field(5, "Damage this far above the soak deals one further wound.")
    recover_target: int = field(5, "What a skill roll must meet to end being staggered.")
    skill_roll: Literal["highest", "sum"] = field("highest", "Keep the highest skill die, or add them up.")
    extra_sixes: bool = field(True, "Each six after the first adds 1 to a skill roll.")
    wound_clears_stagger: bool = field(False, "A wound that fits on the track ends being staggered.")
    prone_penalty: int = field(0, "What a crippled fighter loses from its defense.")
    range: float = field(0, "Yards between the fighters. Above 0, melee weapons do nothing.", least=0)
    closing: bool = field(False, ABOUT_CLOSING)
    yards_per_inch: Ratio = field(1, "The yards that an inch of move covers, with closing.")
    staggered_penalty: int = field(2, "What being staggered takes off rolls to hit and to recover.")
    full_track_penalty: int = field(1, "What a full wound track takes off those rolls.")
    disoriented_penalty: int = field(1, "What being disoriented takes off rolls to recover.")
    called_shot_d6: int = field(1, "What a called shot, except at the torso, takes off a skill roll.")
    called_shot_d20: int = field(4, "What a called shot, except at the torso, takes off a d20.")
    untrained_roll: Dice = field("2d6kl1", "The skill roll of a fighter with no ranks.")
    d20_roll: Dice = field("1d20", 'The dice rolled to hit, if to_hit is "d20".')
    ranks_per_point: int = field(2, "The ranks that add one to Dodge and one wound box.", least=1)
    staggered_move: Ratio = field("1/2", "The share of its move left to a staggered fighter.")
    base_dodge: int = field(2, "Dodge before skill, savvy and load.")
    base_defense: int = field(10, "The d20 defense before its modifiers.")
    base_track: int = field(2, "Wound boxes before skill and stamina.")
    mook_track: int = field(1, "A mook's wound boxes.", least=1)
    base_capacity: int = field(4, "Stones carried freely, before stamina.")
    load_moves: tuple[Count, ...] = field((12, 9, 6, 3, 1), "Inches moved in each load band; 0 beyond.")
    load_dodge: tuple[int, ...] = field((0, 1, 2, 3, 4), "Dodge lost in each load band; the last, beyond.")
    unarmed: Dice = field("1d3", "The damage of a fighter who is unarmed or disarmed.")
    bodies: dict[str, Body] = field(BODIES, "Hit location tables, by the name that a fighter's body gives.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        for body in self.bodies.values() if self.closing else ():
            for location in set(MOVES) & set(body.faces):
                raise ValueError(f'with closing, "{location}" is an action, and cannot name a location.')
        return self


class Weapon(rules.Weapon):
    damage: Dice = field(..., "Its damage dice.", also=["dmg", "dice"], usual=(2, 40))
    strength: int = field(1, "How many times the strength modifier counts.", also=["str"])
    weight: Ratio = field(
        0, "In stones of about 15 lb.", also=["wt", "stones"], drawback="more", usual=(0, 3)
    )
    bands: dict[Count, Dice] = field({}, "From so many yards on, these dice replace its damage.")
    ranged: bool = field(
        False, "It shoots or is thrown. A weapon with bands always is.", keywords=["ranged", "missile"]
    )

    @property
    def is_ranged(self) -> bool:
        return self.ranged or bool(self.bands)

    def dice_at(self, yards: float) -> Dice:
        reached = [start for start in self.bands if start <= yards]
        return self.bands[max(reached)] if reached else self.damage


class Armor(Layer):
    soak: int = field(0, "What damage must meet to get through.", usual=(0, 15), essential=True)
    weight: Ratio = field(0, "A whole suit, in stones.", also=["wt", "stones"], drawback="more", usual=(0, 8))
    heavy: bool = field(False, "Even a mook who wears it on the torso has hit locations.")
    simple_soak: int | None = field(None, "Its soak without hit locations, if that differs.", least=0)
    simple_dodge: int = field(0, "What it adds to defense without hit locations.")


class Fighter(rules.Fighter):
    options: Options
    martial: int = field(
        0,
        "Martial Arts ranks: the dice in a skill roll.",
        least=0,
        most=20,
        also=["skill", "martial arts"],
        essential=True,
    )
    strength: int = field(0, "Added to damage.", also=["str"], usual=(-5, 6))
    stamina: int = field(0, "Added to soak, wound boxes, capacity and recovery.", also=["sta"], usual=(-5, 6))
    savvy: int = field(0, "Added to skill rolls to hit, and to Dodge.")
    attack: int = field(0, "Added to a d20 to hit.", in_fights={"to_hit": "d20"})
    dexterity: int = field(
        0, "Added to the d20 defense.", also=["dex"], usual=(-5, 6), in_fights={"to_hit": "d20"}
    )
    shield: int = field(0, "Added to the d20 defense, unless disarmed.")
    misc: int = field(0, "Anything else added to the d20 defense.")
    mook: bool = field(False, "A nameless fighter, with one wound box.")
    load: Ratio = field(0, "Stones carried beside weapon and armor.")
    body: str = field("humanoid", "Its hit location table, from the option `bodies`.")
    weapon: Weapon | None = field(None, "Its weapon. Without one it is unarmed.")
    armor: Suit[Armor] = field({}, ABOUT_SUIT)

    @cached_property
    def shape(self) -> Body:
        return self.options.bodies[rules.find_name(self.body, self.options.bodies, "body")]

    @cached_property
    def track(self) -> int:
        if self.mook:
            return self.options.mook_track
        return max(1, self.options.base_track + self.martial // self.options.ranks_per_point + self.stamina)

    @cached_property
    def capacity(self) -> int:
        return max(1, self.options.base_capacity + self.stamina)

    @cached_property
    def carried(self) -> Fraction:
        pieces = [(at, layer) for at in self.shape.locations for layer in layers_at(self.armor, at)]
        worn = sum(self.shape.share(at) * layer.weight for at, layer in pieces)
        return self.load + (self.weapon.weight if self.weapon else 0) + worn

    @cached_property
    def band(self) -> int:
        return self.carried // self.capacity

    @cached_property
    def move(self) -> int:
        moves = self.options.load_moves
        return moves[self.band] if self.band < len(moves) else 0

    @cached_property
    def staggered_move(self) -> int:
        return int(self.move * self.options.staggered_move)

    @cached_property
    def defense(self) -> int:
        options = self.options
        simple = 0 if options.hit_locations else sum(a.simple_dodge for a in layers_at(self.armor, TORSO))
        if options.to_hit == "d20":
            return options.base_defense + self.dexterity + self.shield + self.misc + simple
        burden = (0, *options.load_dodge[: self.band + 1])[-1]
        return options.base_dodge + self.martial // options.ranks_per_point + self.savvy - burden + simple

    @cached_property
    def has_locations(self) -> bool:
        heavy = any(layer.heavy for layer in layers_at(self.armor, TORSO))
        return self.options.hit_locations and (heavy or not self.mook)

    @cached_property
    def soak(self) -> dict[str, int]:
        """By location."""
        worn = {at: sum(map(self._soak_of, layers_at(self.armor, at))) for at in self.shape.locations}
        return {at: max(0, soak + self.stamina) for at, soak in {**worn, CHINK: 0}.items()}

    def _soak_of(self, layer: Armor) -> int:
        return layer.soak if self.options.hit_locations or layer.simple_soak is None else layer.simple_soak

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_suit(self.armor, self.shape.locations)
        return self

    def unfit(self) -> str | None:
        pieces = {frozenset(layers_at(self.armor, at)) for at in self.shape.locations}
        if len(pieces) > 1 and not self.options.hit_locations:
            return (
                "its armor differs by location, but with hit_locations = false there are no partial suits. "
                "Give it one armor, or one list of layers."
            )
        return None
