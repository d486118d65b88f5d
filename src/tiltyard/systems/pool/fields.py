"""The fields of a `pool` game, and the figures derived from them."""

from functools import cached_property
from typing import Literal, NamedTuple, Self, get_args

from pydantic import model_validator

from tiltyard import rules
from tiltyard.rules import Count, Ratio, field
from tiltyard.systems.closing import ABOUT_CLOSING, WITH_CLOSING

Class = Literal["light", "medium", "heavy"]
Card = Literal[
    "bleeding", "extra_damage", "stunned", "knockdown", "unbalance", "funny_bone", "crippled", "killed"
]
CLASSES: tuple[Class, ...] = get_args(Class)
CARDS: tuple[Card, ...] = get_args(Card)


class Options(rules.Options):
    soak_from: Literal["wounds", "dice"] = field("wounds", "Soak comes off the wounds dealt, or the dice.")
    piercing: Literal["halve_soak", "wounds_on"] = field(
        "halve_soak", "What armor piercing does: cut soak by half, or make Wounds On easier."
    )
    majority_of: Literal["successes", "wounds"] = field(
        "successes", "Tens draw a card only if they are more than half of these."
    )
    effect_tens: int = field(3, "The tens needed to draw an effect card.", least=0)
    critical_tens: int = field(5, "The tens needed to draw a critical card.", least=0)
    good_hit: tuple[int, ...] = field((3, 4), "One more die for each of these that the attacker leads by.")
    deck: tuple[Count, ...] = field((2, 3, 5, 7, 5, 2), "How many cards give each step of a pull, from 0 up.")
    pass_mark: int = field(3, "What a Physical test must meet.", least=-50)
    parry_chance: Ratio = field(0.5, "The share of melee attacks that are open to a parry, from 0 to 1.")
    effect_cards: dict[Card, Count] = field(dict.fromkeys(CARDS[:6], 1), "The effect deck: card to count.")
    critical_cards: dict[Card, Count] = field(dict.fromkeys(CARDS[6:], 1), "The critical deck.")
    range: float = field(0, "Distance between the fighters. Above 0, melee weapons do nothing.", least=0)
    closing: bool = field(False, ABOUT_CLOSING)
    class_move: dict[Class, int] = field(
        {"medium": -1, "heavy": -2}, "What each class of armor adds to its wearer's move, with closing."
    )
    least_wounds: int = field(12, "The fewest wounds that a fighter may have.", least=1)
    most_wounds: int = field(24, "The most wounds that a fighter may have.", least=1)
    hurt_share: Ratio = field("1/3", "With this share of its wounds left, or less, a fighter is hurt.")
    hurt_penalty: int = field(1, "What being hurt takes off every pull.")
    prone_penalty: int = field(1, "What being prone takes off attack and defense.")
    limb_penalty: int = field(1, "What a disabled limb takes off attack and defense.")
    wake_penalty: int = field(1, "What each wake test passed takes off the next.", least=1)
    heavy_dodge_penalty: int = field(1, "What heavy armor takes off a dodge.")
    loses_dodge_ties: tuple[Class, ...] = field(CLASSES[1:], "The classes of armor that lose dodge ties.")
    big_blow_share: Ratio = field("1/2", "A blow of more than this share of its wounds may floor a fighter.")
    bleeding_wounds: int = field(1, "The wounds that a bleeding fighter loses each turn.", least=0)
    extra_damage: int = field(1, "The wounds that the extra damage card adds for each ten.", least=0)
    piercing_share: Ratio = field("1/2", 'The share of soak left, if piercing is "halve_soak".')
    least_dice: int = field(1, "Soak that comes off the dice leaves at least this many.", least=0, most=100)
    rest_wounds: int = field(1, "A fighter with fewer wounds left rests up to this many.", least=0)
    piercing_step: int = field(1, 'How far armor piercing lowers Wounds On, if piercing is "wounds_on".')
    lowest_wounds_on: int = field(2, "Wounds On never ends lower than this.", least=1, most=10)
    highest_wounds_on: int = field(10, "Wounds On never ends higher than this.", least=1, most=10)
    unarmed_dice: int = field(4, "The dice of a fighter without a weapon.", least=0, most=100)
    unarmored_wounds_on: int = field(5, "Wounds On for a fighter without armor.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not any(self.deck):
            raise ValueError("the deck needs at least one card.")
        if self.parry_chance > 1:
            raise ValueError(f"parry_chance must be from 0 to 1, not {float(self.parry_chance):g}.")
        return self


class Weapon(rules.Weapon):
    class_: Class = field("light", "Its class.", name="class", is_class=True, also=["size", "category"])
    dice: int = field(
        0,
        "The d10s that it rolls.",
        least=0,
        most=100,
        also=["damage", "dmg"],
        usual=(1, 20),
        essential=True,
        written="{}d",
    )
    fixed: int = field(0, "Wounds added without a roll.")
    wounds_on: int = field(0, "Added to the target's Wounds On: -1 makes wounds likelier.", usual=(-3, 3))
    attack: int = field(0, "Steps added to attack pulls.")
    parry: int = field(0, "Steps added to parry pulls.")
    loses_parry_ties: bool = field(False, "A parry with it loses ties.")
    pierce: bool = field(False, "It meets an armor's Wounds On against pierce.")
    armor_piercing: bool = field(False, "It halves soak or lowers Wounds On, as the option piercing says.")
    ranged: bool = field(
        False, "It shoots or is thrown: it neither parries nor is parried.", keywords=["ranged", "missile"]
    )
    parries_up_to: Class = field("heavy", "The heaviest class of weapon that it can parry.")
    speed: int = field(0, "The fighter with the faster weapon goes first.")
    narrow_bonus: int = field(
        0,
        "A bonus to one feat, such as disarming, outside the fight.",
        least=0,
        drawback="less",
        in_fights=False,
    )
    narrow_bonus_to: str = field(
        "", 'The feat that its narrow bonus is for, such as "disarm".', in_fights=False
    )


class Armor(rules.Armor):
    class_: Class = field("light", "Its class.", name="class", is_class=True, also=["size", "category"])
    soak: int = field(
        0, "Taken off the wounds dealt, or off the dice.", least=0, usual=(0, 10), essential=True
    )
    wounds_on: int = field(6, "What a d10 must meet to wound.", usual=(2, 10), written="{}+")
    wounds_on_pierce: int | None = field(
        None, "Wounds On against a piercing weapon, if that differs.", written="/{}+"
    )
    athletics: int = field(0, "Added to athletic tests, outside the fight.", drawback="less")
    move: int = field(0, "Added to its wearer's move, beside what its class adds.", in_fights=WITH_CLOSING)

    def against(self, pierce: bool) -> int:
        return self.wounds_on_pierce if pierce and self.wounds_on_pierce is not None else self.wounds_on


class Defense(NamedTuple):
    """A dodge or a parry. The better of two compares higher."""

    modifier: int
    wins_ties: bool


class Fighter(rules.Fighter):
    options: Options
    wounds: int = field(12, "The wounds that it can take.", least=1, essential=True)
    combat: int = field(0, "Steps added to attack and defense pulls.")
    physical: int = field(0, "Steps added to Physical tests.", most=100)  # each wake test is a condition
    bonus_dice: int = field(0, "Damage dice from talents, profession, style and circumstances.", most=100)
    move: int = field(
        6,
        "How far it moves in a turn, in the unit of `range`, with closing.",
        least=0,
        in_fights=WITH_CLOSING,
    )
    focus: int = field(0, "Points to spend on shaking off a stun or a numbed limb.", least=0)
    weapon: Weapon | None = field(None, "Its weapon. Without one it is unarmed.")
    armor: Armor | None = field(None, "Its armor. Without one it is unarmored.")

    @cached_property
    def wielded(self) -> Weapon:
        return self.weapon or Weapon(name="Unarmed", dice=self.options.unarmed_dice)

    @cached_property
    def worn(self) -> Armor:
        return self.armor or Armor(name="Unarmored", wounds_on=self.options.unarmored_wounds_on)

    @cached_property
    def pace(self) -> int:
        return max(0, self.move + self.options.class_move.get(self.worn.class_, 0) + self.worn.move)

    @cached_property
    def hurt_at(self) -> int:
        """With this many wounds left, or fewer, every pull suffers."""
        return int(self.wounds * self.options.hurt_share)

    @cached_property
    def big_blow(self) -> int:
        """The fewest wounds in one blow that call for a Physical test."""
        return int(self.wounds * self.options.big_blow_share) + 1

    @cached_property
    def dodge(self) -> Defense:
        class_ = self.worn.class_
        penalty = self.options.heavy_dodge_penalty * (class_ == "heavy")
        return Defense(-penalty, class_ not in self.options.loses_dodge_ties)

    @cached_property
    def parry(self) -> Defense | None:
        weapon = self.wielded
        return None if weapon.ranged or weapon.is_bare else Defense(weapon.parry, not weapon.loses_parry_ties)

    @model_validator(mode="after")
    def _check(self) -> Self:
        least, most = self.options.least_wounds, self.options.most_wounds
        if not least <= self.wounds <= most:
            raise ValueError(
                f"wounds must be from {least} to {most}, not {self.wounds}. "
                "The options least_wounds and most_wounds set those bounds."
            )
        return self
