"""The fields of a `hitpoints` fighter's actions, and the figures by which each is played."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

from pydantic import model_validator

from tiltyard import rules
from tiltyard.rules import Dice, Fields, Ratio, field

REST_DICE = "rest dice"  # among a fighter's limited abilities
MOST_TARGETS = 500
Timing = Literal["action", "bonus", "free", "with_above", "rider"]
When = Literal["always", "hurt", "ally_stands", "ally_hurt", "ally_down", "alone"]
Whom = Literal["foes", "allies", "side", "self"]
HARMFUL = ("stunned", "helpless", "disadvantage", "exposed")


class Ability(Fields):
    """One of a fighter's `actions`. With no damage, healing or effect, it is the ordinary attack."""

    name: str = field(..., "What reports call it.")
    timing: Timing = field(
        "action",
        "A turn holds one action, one bonus and any that are free. with_above follows the one listed above "
        "it, and a rider adds to a hit.",
    )
    when: When = field("always", "What must hold for it to be used. Hurt is at half hit points or less.")
    foes: int = field(1, "The foes who must be standing for it to be used.", least=1, most=MOST_TARGETS)
    uses: int | None = field(None, "How often it can be used. Unset, at will.", least=1, most=100)
    per: Literal["day", "short_rest", "fight"] = field("day", "When its uses come back.")
    recharge: int | None = field(
        None, "A spent use comes back on this or more on a d6, each turn.", least=2, most=6
    )
    shares: str = field("", "Another action whose uses it spends, as spells share slots.")
    times: int = field(
        1, "How often it is repeated in a turn; for a rider, the hits it adds to.", least=1, most=20
    )
    at: Whom | None = field(
        None, "Whom it is aimed at. Unset, harm goes to foes, and help where `when` points."
    )
    targets: int = field(1, "How many it is aimed at.", least=1, most=MOST_TARGETS)
    attack: int | None = field(
        None, "Added to its roll to hit. Unset, the fighter's own, or no roll if it has a save."
    )
    auto_hit: bool = field(False, "It needs no roll to hit.")
    damage: Dice | None = field(None, "Its damage dice, with any bonus.")
    kind: str = field("", "Its kind of damage.")
    extra_damage: Dice | None = field(None, "Damage of a second kind, in the same hit.")
    extra_kind: str = field("", "The kind of its extra damage.")
    heals: Dice | None = field(None, "The hit points that it gives back.")
    save: int | None = field(
        None, "What a target's save must meet to lessen its damage and avoid its effect."
    )
    save_with: str = field("", "The kind of save, from the target's `saves`.")
    on_save: Literal["half", "none"] = field("half", "The damage that is taken after a save.")
    effect: Literal["none", "stunned", "helpless", "advantage", "disadvantage", "exposed", "guarded"] = field(
        "none",
        "Stunned loses its turns. Attacks on the exposed have advantage, and on the guarded, disadvantage. "
        "Helpless is stunned and exposed.",
    )
    turns: int | None = field(
        None,
        "The target's turns that the effect lasts; 0 is no limit. Unset, 1, or 0 if a save ends it.",
        least=0,
        most=20,
    )
    save_ends: bool = field(False, "The target saves again in each of its turns, to end the effect.")
    ranged: bool = field(False, "It reaches foes at a distance.")
    max_range: float | None = field(None, "If ranged, it does nothing from farther than this.", least=0)

    @property
    def is_ordinary(self) -> bool:
        """Whether it is made with the fighter's own weapon."""
        return self.timing != "rider" and not (self.damage or self.heals or self.effect != "none")

    @property
    def limit(self) -> int:
        return self.uses or int(self.recharge is not None)

    @property
    def whom(self) -> Whom:
        is_harmful = self.effect in HARMFUL and not self.heals
        if self.at or self.damage or self.is_ordinary or is_harmful or self.timing == "rider":
            return self.at or "foes"
        if self.when.startswith("ally"):
            return "allies"
        return "side" if (self.heals and self.when == "always") or self.targets > 1 else "self"

    @property
    def rolls_to_hit(self) -> bool:
        is_attack = self.save is None or self.attack is not None or self.is_ordinary
        return is_attack and self.whom == "foes" and not self.auto_hit and self.timing != "rider"

    def spends(self, other: "Ability") -> bool:
        return rules.match_name(self.shares or self.name, [other.name]) is not None

    @model_validator(mode="after")
    def _check(self) -> Self:
        has_effect, is_rider = self.effect != "none", self.timing == "rider"
        faults = {
            "save_ends needs an effect and a save": self.save_ends and (self.save is None or not has_effect),
            "turns needs an effect": self.turns is not None and not has_effect,
            "save_with needs a save": self.save_with and self.save is None,
            "on_save needs a save": self.on_save != "half" and self.save is None,
            "ranged needs damage or an effect; the ordinary attack reaches as far as its weapon": self.ranged
            and self.is_ordinary,
            "a rider makes no roll to hit, so it takes no attack": is_rider and self.attack is not None,
            "max_range needs ranged = true": self.max_range is not None and not self.ranged,
            "extra_kind needs extra_damage": self.extra_kind and not self.extra_damage,
            "extra_damage needs damage, or the ordinary attack": self.extra_damage
            and not (self.damage or self.is_ordinary),
            "kind needs damage": self.kind and not self.damage,
            "shares takes the place of uses and recharge": self.shares and self.limit,
            "per needs uses": self.per != "day" and not self.limit,
            "one action cannot both damage and heal; put a second after it, with_above": self.heals
            and (self.damage or self.extra_damage),
            "a rider needs damage or an effect": is_rider and not (self.damage or has_effect),
            "a rider has the target of its hit, and cannot heal": is_rider
            and (self.heals or self.targets > 1 or self.whom != "foes"),
            "after a roll to hit, a save needs extra_damage or an effect; leave out attack for a save "
            "against the damage": self.save is not None
            and self.rolls_to_hit
            and not (self.extra_damage or has_effect),
        }
        for fault in filter(faults.get, faults):
            raise ValueError(f"in {self.name}, {fault}.")
        return self


def check_together(actions: Sequence[Ability]) -> None:
    for place, action in enumerate(actions):
        if not action.name.strip():
            raise ValueError("each action needs a name.")
        if rules.match_name(action.name, [REST_DICE, *(each.name for each in actions[:place])]):
            raise ValueError(f'"{action.name}" is already the name of an action, or of rest dice.')
        if action.timing == "with_above" and all(each.timing == "rider" for each in actions[:place]):
            raise ValueError(f"{action.name} goes with the action above it, but there is none.")
        if action.shares:
            rules.find_name(action.shares, [each.name for each in actions if each.limit], "action with uses")


class Aim(NamedTuple):
    """How a fighter rolls to hit."""

    dice: str
    attack: int
    weapon: int
    armor: int
    critical_on: int | None


class Hit(NamedTuple):
    """How a fighter rolls damage."""

    dice: Dice | str
    bonus: int
    multiplier: Ratio | int = 1
    critical_dice: Dice | None = None
    rolls: int = 1
    """The times that the dice and the bonus are rolled and added up."""


class Damage(NamedTuple):
    """Damage of one kind."""

    hit: Hit
    critical: Hit
    kind: str
    """If blank in damage that is added to a hit, the hit's own."""
    is_saved: bool = False
    """Whether its action's save lessens it."""


class Move(NamedTuple):
    """An action as one fighter takes it."""

    action: Ability
    aims: tuple[Aim, ...]
    """Plain, with advantage, with disadvantage and with both; or none, if it does not roll to hit."""
    damage: tuple[Damage, ...]
    times: int
    spends: str
    """The name under which its uses are counted, if they are."""
    reach: float
