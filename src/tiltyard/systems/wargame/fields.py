"""The fields of a `wargame` game, and the figures derived from them."""

from functools import cache, cached_property
from typing import Any, Literal, Self

from pydantic import TypeAdapter, model_validator

from tiltyard import rules
from tiltyard.rules import Dice, field
from tiltyard.systems import units
from tiltyard.systems.closing import ABOUT_CLOSING, WITH_CLOSING

SHOTS = ["assault N", "heavy N", "rapid fire N", "pistol N", "grenade N"]
INVULNERABLE = ("invuln", "inv", "inv sv", "insv", "invul", "invulnerable save", "invuln save", "inv save")
NO_ROLL = [
    "no hit roll",
    "no hit roll needed",
    "no hit roll required",
    "do not roll to hit",
    "does not roll to hit",
    "do not make a hit roll",
]
NEVER = 7  # what no d6 shows
MOST_ATTACKS = 400  # by one unit in one turn
Reroll = Literal["none", "ones", "failed"]
Fishing = Literal["none", "ones", "failed", "non_critical"]  # for rolls that can be critical


def rerolls(roll: str) -> dict[str, str]:
    """The keywords by which a sheet says that one kind of roll is rerolled."""
    return {f"reroll {roll} of 1": "ones", f"reroll {roll}": "failed", f"reroll failed {roll}": "failed"}


def face(default: int | None, about: str, *also: str, **marks: Any) -> Any:
    """A field that a d6 must meet."""
    return field(default, about, least=2, most=NEVER, also=also, written="{}+", **marks)


def terms(dice: Dice) -> tuple[int, int, int]:
    """The count, sides and bonus of plain dice, or of a number."""
    count, sides, plus = dice.simple or (0, 0, int(dice.text) if dice.text.isdigit() else -1)
    if count + plus < 0:
        raise ValueError(f'expected a number or plain dice such as "1d6+1", never below 0, not {dice}.')
    return count, sides, plus


@cache
def added(one: Dice, other: Dice) -> Dice:
    """The sum of two plain dice or numbers, as plain dice."""
    (count, sides, plus), (more, other_sides, other_plus) = terms(one), terms(other)
    if count and more and sides != other_sides:
        raise ValueError(f"{one} and {other} must be dice of one size, or one of them a number.")
    rolled = f"{count + more}d{sides if count else other_sides}{plus + other_plus:+}".removesuffix("+0")
    return TypeAdapter(Dice).validate_python(rolled if count + more else plus + other_plus)


def most(dice: Dice) -> int:
    count, sides, plus = terms(dice)
    return count * sides + plus


REROLL_HITS = rerolls("hits") | {"reroll misses": "failed"}


class Options(rules.Options):
    range: float = field(0, "Inches between the units. Above 0, melee weapons do nothing.", least=0)
    wound_table: Literal["ratio", "difference"] = field(
        "ratio", "Strength against Toughness: one step for more and two for double, or a step for each point."
    )
    modifier_cap: int = field(1, "The most that modifiers can change a roll to hit or to wound.", least=0)
    save_cap: int | None = field(
        None, "The most that cover and modifiers, less AP, can improve a save.", least=0
    )
    best_save: int = face(2, "An armor save never needs less than this.")
    cover_bonus: int = field(1, "What cover adds to a save against a ranged weapon.")
    cover_limit: int | None = face(None, "Against no AP, cover does not improve a save of this or better.")
    minimum_damage: int = field(1, "Damage reduction never takes damage below this.", least=0)
    damage_spills: bool = field(False, "Damage left over from a slain model goes on to the next.")
    closing: bool = field(False, ABOUT_CLOSING)
    run_bonus: Dice = field("1d6", "Inches added to the move of a unit that runs, with closing.")
    charge_roll: Dice = field("2d6", "The inches that a melee unit can charge after it moves, with closing.")

    def needed_to_wound(self, strength: int, toughness: int) -> int:
        if not strength:
            return NEVER
        if self.wound_table == "difference":
            needed = max(2, toughness - strength + 4)
            return min(needed, 6) if needed <= NEVER else NEVER
        if strength == toughness:
            return 4
        if strength > toughness:
            return 2 if strength >= 2 * toughness else 3
        return 6 if 2 * strength <= toughness else 5

    def modified(self, needed: int, modifier: int, critical: int) -> int:
        """The face that a die must show. A 1 always fails, and a 6 passes any roll that could be made."""
        capped = max(-self.modifier_cap, min(modifier, self.modifier_cap))
        needed = NEVER if needed >= NEVER else max(2, min(needed - capped, 6))
        return min(needed, critical) if critical < 6 else needed


class Weapon(rules.Weapon):
    class_: str = field("", "Its class.", name="class", is_class=True, also=["category", "type"])
    attacks: Dice = field(
        "1",
        "Attacks for each model: a number or plain dice.",
        also=["a", "shots", "atk"],
        keywords=SHOTS,
        essential=True,
    )
    skill: int | None = face(
        None,
        "What it needs to hit, in place of the unit's skill.",
        "bs",
        "ws",
        "to hit",
        "bs/ws",
        "ws/bs",
        "hit",
    )
    strength: int = field(
        4,
        "Set against Toughness to wound. At 0 it cannot wound.",
        least=0,
        also=["s", "str"],
        usual=(1, 24),
        keywords={"none": 0},
        essential="strength",
    )
    wound_on: int | None = face(
        None,
        "What it needs to wound, whatever the Toughness.",
        "to wound",
        "wnd",
        "wound",
        keywords=["always wounds on N", "wounds on N"],
        essential="strength",
    )
    ap: int = field(
        0,
        "How much worse it makes a save: 2 and -2 mean the same.",
        also=["rend", "penetration", "rnd"],
        usual=(-6, 3),  # older editions print the best save that it beats, mostly 4 to 6
        keywords=["ap N", "rend N"],
    )
    damage: Dice = field("1", "Damage for each unsaved wound: a number or dice.", also=["d", "dmg"])
    range: float = field(
        0,
        "Its reach in inches. At 0 it is a melee weapon.",
        least=0,
        also=["rng"],
        keywords={"melee": 0},
        written='{}"',
    )
    rapid_fire: Dice = field("0", "Further attacks within half its range.", keywords=["rapid fire N"])
    hit_modifier: int = field(0, "Added to rolls to hit.", keywords=["N to hit"])
    wound_modifier: int = field(0, "Added to rolls to wound.", keywords=["N to wound"])
    reroll_hits: Fishing = field("none", "Which rolls to hit are rerolled, once.", keywords=REROLL_HITS)
    reroll_wounds: Fishing = field(
        "none",
        "Which rolls to wound are rerolled, once.",
        keywords={"twin-linked": "failed", **rerolls("wounds")},
    )
    auto_hit: bool = field(
        False,
        "It hits without a roll, and so never critically.",
        also=["torrent"],
        keywords=["torrent", "auto hit", "always hits", "never misses", *NO_ROLL],
    )
    critical_hit: int = face(6, "A natural roll to hit of this or more is critical, and hits.")
    critical_wound: int = face(6, "A natural roll to wound of this or more is critical, and wounds.", "anti")
    extra_hits: Dice = field(
        "0", "Further hits for each critical hit.", also=["sustained hits"], keywords=["sustained hits N"]
    )
    auto_wound: bool = field(
        False, "A critical hit wounds without a roll.", also=["lethal hits"], keywords=["lethal hits"]
    )
    no_save: bool = field(
        False,
        "A critical wound allows no save.",
        also=["devastating wounds"],
        keywords=["devastating wounds"],
    )
    ignores_cover: bool = field(False, "Cover does not help against it.", keywords=["ignores cover"])
    spills: bool = field(False, "Its damage goes on from a slain model to the next.")
    mortal_wounds: Dice | None = field(None, "Mortal wounds for each critical hit: a number or plain dice.")
    mortal_instead: bool = field(False, "A critical hit deals its mortal wounds and goes no further.")

    @property
    def is_ranged(self) -> bool:
        return self.range > 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in ("attacks", "rapid_fire", "extra_hits", *["mortal_wounds"] * bool(self.mortal_wounds)):
            try:
                terms(getattr(self, name))
            except ValueError as error:
                raise ValueError(f"in {name}, {error}") from None
        if most(self.rapid_fire):
            added(self.attacks, self.rapid_fire)
        if self.mortal_instead and not self.mortal_wounds:
            raise ValueError("mortal_instead needs mortal_wounds.")
        return self


class Armor(rules.Armor):
    save: int = face(NEVER, "What its save needs; 7 is none.", "sv", essential="save")
    invulnerable: int = face(
        NEVER, "A save that nothing modifies; 7 is none.", *INVULNERABLE, essential="save"
    )


NO_WEAPON = {"name": "none", "attacks": "0", "bare": True}


class Models(units.Models):
    weapon: Weapon | None = field(None, "Their weapon, in place of all the unit's.")
    other_weapons: tuple[Weapon, ...] | None = field(None, "Their further weapons.")
    wounds: int | None = field(None, "The wounds of each.", least=1, most=200)
    skill: int | None = face(None, "What they need to hit.")
    toughness: int | None = field(None, "It counts while most of the unit has it.", least=1)
    save: int | None = face(None, "What their save needs, in place of the unit's and its armor's.")
    invulnerable: int | None = face(None, "A save that nothing modifies.")


class Fighter(rules.Fighter):
    options: Options
    models: int = field(
        1, "The models in the unit.", least=1, most=200, also=["size", "count", "unit size"], usual=(1, 20)
    )
    wounds: int = field(
        1, "The wounds of each model.", least=1, most=200, also=["w", "health"], usual=(1, 40), essential=True
    )
    skill: int = face(
        4,
        "What it needs to hit.",
        *(
            "bs",
            "ballistic skill",
            "ws",
            "weapon skill",
            "to hit",
            "bs/ws",
            "ws/bs",
            "ranged",
            "shoot",
            "shooting",
        ),
        keywords={"none": NEVER},
        descends_from=NEVER,
    )
    melee_skill: int | None = face(
        None,
        "What it needs to hit with a melee weapon, in place of its skill.",
        *("melee", "fight", "close combat", "ws", "weapon skill"),
        keywords={"none": NEVER},
        descends_from=NEVER,
    )
    attacks: Dice | None = field(
        None,
        "Each model's attacks with its first melee weapon, in place of the weapon's.",
        also=["a", "atk"],
        written="{} in melee",
    )
    toughness: int = field(4, "Set against Strength.", least=1, also=["t"], usual=(1, 16), essential=True)
    save: int = face(
        NEVER, "What its save needs, if better than its armor's; 7 is none.", "sv", essential="save"
    )
    invulnerable: int = face(
        NEVER,
        "A save that nothing modifies; 7 is none.",
        *INVULNERABLE,
        keywords=["invulnerable save N", "N invulnerable save"],
    )
    ignore_wounds: int = face(
        NEVER,
        "A roll to ignore each point of damage.",
        "fnp",
        "feel no pain",
        "ward",
        keywords=["feel no pain N", "ward N"],
    )
    hit_modifier: int = field(0, "Added to its rolls to hit.")
    wound_modifier: int = field(0, "Added to its rolls to wound.")
    save_modifier: int = field(0, "Added to its saves, but not to invulnerable ones.")
    to_be_hit: int = field(0, "Added to rolls to hit it: -1 makes it harder to hit.")
    to_be_wounded: int = field(0, "Added to rolls to wound it.")
    reroll_hits: Fishing = field(
        "none", "Which rolls to hit are rerolled, if more than its weapon's.", keywords=REROLL_HITS
    )
    reroll_wounds: Fishing = field(
        "none", "Which rolls to wound are rerolled, if more than its weapon's.", keywords=rerolls("wounds")
    )
    reroll_saves: Reroll = field("none", "Which saves are rerolled, once.", keywords=rerolls("saves"))
    cover: bool = field(False, "Its save is better against ranged weapons.")
    damage_reduction: int = field(0, "Taken off the damage of each unsaved wound.", least=0)
    weapon: Weapon = field(
        NO_WEAPON, "The weapon that every model carries. Without one it is only a target.", essential=True
    )
    armor: Armor | None = field(None, "The armor that every model wears.", essential="save")
    move: int = field(6, "The inches that it moves in a turn, with closing.", least=0, in_fights=WITH_CLOSING)
    reduction_dice: Dice | None = field(None, "Rolled and taken off the damage of each unsaved wound.")
    other_weapons: tuple[Weapon, ...] = field((), units.ABOUT_WEAPONS)
    other_models: tuple[Models, ...] = field((), units.ABOUT_MODELS)

    @property
    def weapons(self) -> tuple[Weapon, ...]:
        return self.weapon, *self.other_weapons

    def skill_with(self, weapon: Weapon) -> int:
        return weapon.skill or (None if weapon.is_ranged else self.melee_skill) or self.skill

    def attacks_with(self, weapon: Weapon) -> Dice:
        """Each model's attacks, before any rapid fire."""
        if self.attacks is None or weapon.is_ranged or not most(weapon.attacks):
            return weapon.attacks
        first = next(each for each in self.weapons if not each.is_ranged)
        return self.attacks if weapon.name == first.name else weapon.attacks

    @cached_property
    def kinds(self) -> tuple[Self, ...]:
        saves = {"save": self.armor_save, "invulnerable": self.invulnerable_save}
        own, *others = units.kinds_of(self, self.other_models, armor=None, **saves)
        skilled = ({"melee_skill": None} if each.skill else {} for each in self.other_models)
        return own, *(kind.model_copy(update=each) for kind, each in zip(others, skilled, strict=True))

    @cached_property
    def casualty_order(self) -> list[int]:
        return units.casualty_order(self.other_models)

    @cached_property
    def all_wounds(self) -> int:
        return self.models * self.wounds + sum(
            x.models * (x.wounds or self.wounds) for x in self.other_models
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        units.check_size(self)
        if self.attacks:
            terms(self.attacks)
        return self

    @cached_property
    def armor_save(self) -> int:
        return min(self.save, self.armor.save if self.armor else NEVER)

    @cached_property
    def invulnerable_save(self) -> int:
        return min(self.invulnerable, self.armor.invulnerable if self.armor else NEVER)

    def needed_to_save(self, ap: int, cover_counts: bool) -> int:
        options = self.options
        is_too_good = not ap and self.armor_save <= (options.cover_limit or 0)
        bonus = self.save_modifier + options.cover_bonus * (self.cover and cover_counts and not is_too_good)
        gain = bonus - abs(ap) if options.save_cap is None else min(bonus - abs(ap), options.save_cap)
        return min(max(options.best_save, self.armor_save - gain), self.invulnerable_save)

    def unfit(self) -> str | None:
        kinds = self.kinds if self.other_models else [self]
        attacks = sum(
            kind.models * (most(kind.attacks_with(each)) + most(each.rapid_fire))
            for kind in kinds
            for each in kind.weapons
        )
        if attacks > MOST_ATTACKS:
            return f"it can make {attacks:,} attacks in a turn, which is past the limit of {MOST_ATTACKS}."
        return None
