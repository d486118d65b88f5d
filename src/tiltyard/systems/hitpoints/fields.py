"""The fields of a `hitpoints` game, and the figures derived from them."""

import math
import re
from collections import Counter
from functools import cached_property, lru_cache
from typing import Literal, Self, cast

from pydantic import model_validator

from tiltyard import rules
from tiltyard.rules import Dice, Ratio, field
from tiltyard.systems.hitpoints.abilities import REST_DICE, Ability, Aim, Damage, Hit, Move, check_together
from tiltyard.systems.hitpoints.closing import ABOUT_CLOSING, WITH_CLOSING

MOST_ATTACKS = 20
MOST_IN_A_TURN = 90  # actions and their repeats
EDGES = [(False, False), (True, False), (False, True), (True, True)]  # advantage and disadvantage
MOST_ROLLS = 10  # of a critical's damage
CRITICALS = ("critical", "criticals", "criticalhit", "criticalhits", "crit", "crits")
Critical = Literal["none", "double_dice", "multiply", "roll_again", "maximum", "extra_dice"]
Targeting = Literal["weakest", "spread", "random"]
BETWEEN_KINDS = re.compile(r" and | or |[/,&;+]|(?<=^[bps])(?=[bps]$)", re.IGNORECASE)


@lru_cache(maxsize=1024)
def _ways_to_take(kind: str, *lists: tuple[str, ...]) -> list[list[bool]]:
    """For each kind in "bludgeon and pierce", which of the lists have it. "Piercing" is "pierce"."""

    def stem(text: str) -> str:
        return re.sub(r"(?i)(?<=\w{4})(?:ing|e)$", "", text.strip())

    def found(one: str) -> list[bool]:
        return [bool(rules.match_name(one, x) or rules.match_name(stem(one), map(stem, x))) for x in lists]

    kinds = [] if any(found(kind)) else [each for each in BETWEEN_KINDS.split(kind) if each.strip()]
    return [found(each) for each in kinds or [kind]]


class Options(rules.Options):
    _retired = ("double_subtracted_dice",)

    attack_roll: Dice = field("1d20", "The dice rolled to hit.")
    roll_under: bool = field(False, "Hit by rolling no more than attack less defense. Low rolls are good.")
    defense_roll: Dice = field("0", "Dice that the target adds to its defense, for opposed rolls.")
    ties: Literal["hit", "miss"] = field("hit", "What an attack that exactly meets the defense does.")
    always_hits: int | None = field(None, "A natural roll this good or better always hits.")
    always_misses: int | None = field(None, "A natural roll this bad or worse always misses.")
    later_attack_penalty: int = field(0, "What each attack in a turn loses, against the one before.")
    critical: Critical = field("none", "What a critical hit does to the damage.")
    critical_on: int | None = field(
        None, "A hit on this natural roll or better is critical. Unset, the best."
    )
    critical_margin: int | None = field(None, "A hit by this much or more is critical too.", least=0)
    confirm_criticals: bool = field(False, "A critical counts only if a second attack roll hits.")
    critical_multiplier: Ratio = field(2, 'The factor for "multiply", or the rolls in all for "roll_again".')
    critical_dice: Dice = field("0", "Dice added to the damage of any critical hit.")
    minimum_damage: int = field(0, "The least that a hit deals after reduction.", least=0)
    resisted_share: Ratio = field("1/2", "The share of damage taken from a kind that is resisted.")
    vulnerable_share: Ratio = field(2, "The share of damage taken from a kind that one is vulnerable to.")
    rest_heals: int = field(0, "The hit points healed between two fights.", least=0)
    range: float = field(0, "Distance between the fighters. Above 0, melee weapons do nothing.", least=0)
    closing: bool = field(False, ABOUT_CLOSING)
    save_roll: Dice = field("1d20", "The dice rolled to save against an action.")
    morale_roll: Dice = field("2d6", "The dice that a side rolls to test its morale.")
    morale_at: int = field(50, "The percentage of a side lost at which it tests morale.", least=1, most=100)
    targeting: Targeting = field("weakest", "Whom a fighter attacks in a battle, unless it has its own way.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = self.model_fields_set
        if "critical" not in given and any("critical" in name for name in given):
            raise ValueError('say what a critical does too, as in critical = "double_dice".')
        return self


class Weapon(rules.Weapon):
    class_: str = field(
        "",
        "Its class.",
        name="class",
        is_class=True,
        also=["category", "size", "group", "weapon category", "proficiency"],
    )
    damage: Dice = field(
        ..., "Its damage dice.", also=["dmg", "dice", "damage dice", "dmg (m)", "dmg1"], usual=(2, 40)
    )
    kind: str = field(
        "", "Its kind of damage, which a target may resist.", also=["damage type", "dmg type", "type"]
    )
    attack: int = field(
        0, "Added to attack rolls.", also=["to hit", "hit", "attack bonus", "accuracy"], usual=(-10, 10)
    )
    defense: int = field(0, "Added to its wielder's defense.", also=["parry"])
    extra_attacks: int = field(0, "Attacks added to each turn.", least=-MOST_ATTACKS, most=MOST_ATTACKS)
    piercing: int = field(0, "The points of reduction that it ignores.", least=0, also=["ap", "penetration"])
    critical_on: int | None = field(
        None,
        "Replaces the option of this name.",
        also=["crit", "crit range", "critical", "critical range", "threat", "threat range"],
        usual=(15, 20),
    )
    critical_multiplier: Ratio | None = field(
        None,
        "Replaces the option of this name.",
        also=["multiplier", "crit multiplier", "crit mult", "crit", "critical"],
        usual=(1, 5),
        in_fights={"critical": ["roll_again", "multiply"]},
    )
    critical_dice: Dice | None = field(None, "Replaces the option of this name.", also=["crit dice"])
    ranged: bool = field(
        False, "It shoots or is thrown.", also=["missile"], keywords=["ranged", "missile", "ammunition"]
    )
    weight: Ratio = field(
        0, "In any unit. It does not touch a fight.", also=["wt"], drawback="more", in_fights=False
    )
    max_range: float | None = field(None, "A ranged weapon does nothing from farther than this.", least=0)
    extra_damage: Dice | None = field(None, "Damage of a second kind, added to each hit.")
    extra_kind: str = field("", "The kind of its extra damage.")

    def reaches(self, distance: float) -> bool:
        return distance == 0 or (self.ranged and (self.max_range is None or distance <= self.max_range))


class Armor(rules.Armor):
    class_: str = field(
        "", "Its class.", name="class", is_class=True, also=["category", "size", "group", "armor category"]
    )
    defense: int = field(
        0,
        "Added to defense.",
        also=["ac", "ac bonus", "armor class", "armor bonus", "armor/shield bonus", "bonus"],
        usual=(0, 9),
        essential="protection",
        total_includes=10,
        descends_from=9,
    )
    reduction: Dice = field(
        "0",
        "A number or dice, taken off each hit.",
        also=["dr", "soak", "damage reduction"],
        essential="protection",
    )
    attack: int = field(0, "Added to its wearer's attack rolls.", also=["to hit"])
    weight: Ratio = field(
        0, "In any unit. It does not touch a fight.", also=["wt"], drawback="more", in_fights=False
    )
    move: int = field(0, "Added to its wearer's move: -10 slows it.", in_fights=WITH_CLOSING)


class Fighter(rules.Fighter):
    options: Options
    hit_points: int = field(
        10,
        "The damage that it can take.",
        least=1,
        also=["hp", "health", "hit points average", "max hp"],
        usual=(1, 1000),
        essential=True,
    )
    attack: int = field(
        0,
        "Added to attack rolls; or the skill to roll under.",
        also=["to hit", "attack bonus", "atk", "hit"],
        essential=True,
    )
    defense: int = field(
        0,
        "What an attack must meet, before armor.",
        also=["ac", "armor class", "defence", "aac"],
        usual=(8, 50),
        essential="defense",
        descends_from=19,
    )
    damage: Dice = field(
        "1",
        "Its damage dice when it has no weapon.",
        also=["dmg", "damage dice", "attack damage"],
        essential="damage",
    )
    damage_bonus: int = field(0, "Added to its damage, with a weapon or without.")
    damage_kind: str = field("", "The kind of its own `damage`.", also=["damage type", "dmg type"])
    extra_damage: Dice | None = field(None, "Damage of a second kind in each hit, when it has no weapon.")
    extra_kind: str = field("", "The kind of its extra damage.")
    attacks: int = field(
        1,
        "Its attacks in each turn.",
        least=0,
        most=MOST_ATTACKS,
        also=["number of attacks", "#at", "multiattack", "strikes", "blows"],
        usual=(1, 8),
    )
    attack_roll: Dice | None = field(None, "Replaces the option of this name.")
    advantage: bool = field(False, "It rolls to hit twice and keeps the better.")
    disadvantage: bool = field(False, "It keeps the worse. With advantage too, it rolls once.")
    reduction: Dice = field(
        "0", "A number or dice, taken off each hit.", also=["dr", "soak", "damage reduction"]
    )
    regeneration: int = field(
        0,
        "Hit points regained as its turn begins.",
        least=0,
        also=["regen"],
        keywords=[
            "regeneration N",
            "regenerates N hit points",
            *(
                f"{gains} N hit points {when}"
                for gains in ("regains", "recovers", "heals")
                for when in ("at the start", "each round", "per round")
            ),
            "fast healing N",
        ],
    )
    resists: tuple[str, ...] = field(
        (),
        "Kinds of damage that it takes less of.",
        also=["resistances", "damage resistances", "resistant to"],
    )
    vulnerable: tuple[str, ...] = field(
        (),
        "Kinds that it takes more of.",
        also=["vulnerabilities", "damage vulnerabilities", "vulnerable to"],
    )
    immune: tuple[str, ...] = field(
        (), "Kinds that it takes none of.", also=["immunities", "damage immunities", "immune to"]
    )
    immune_to_criticals: bool = field(False, "A critical hit on it is an ordinary hit.")
    ranged: bool = field(False, "Its attack without a weapon works at range.")
    weapon: Weapon | None = field(
        None, "Its weapon. Without one it deals its own `damage`.", essential="damage"
    )
    armor: Armor | None = field(None, "Its armor.", essential="defense")
    move: int = field(
        30,
        "How far it moves in a turn, in the unit of `range`, with closing.",
        least=0,
        in_fights=WITH_CLOSING,
    )
    actions: tuple[Ability, ...] = field((), "What else it can do. It takes the first action that applies.")
    save: int = field(0, "Added to its saves against actions.", usual=(-5, 9))
    saves: dict[str, int] = field({}, "Bonuses that replace `save` for some kinds of save, such as dex.")
    death_saves: bool = field(False, "At 0 hit points it is down and dying, not dead.")
    morale: int | None = field(
        None, "It flees if its side's morale roll is above this. Unset, it never does.", usual=(2, 12)
    )
    rest_dice: int = field(0, "Its hit dice, spent to heal in a day's short rests.", least=0, most=40)
    rest_die: Dice | None = field(None, "What each of its rest dice heals.")
    targeting: Targeting | None = field(None, "Replaces the option of this name.")

    @cached_property
    def pace(self) -> int:
        return max(0, self.move + self.worn.move)

    @cached_property
    def wielded(self) -> Weapon:
        return self.weapon or Weapon(
            name="none",
            damage=self.damage,
            kind=self.damage_kind,
            extra_damage=self.extra_damage,
            extra_kind=self.extra_kind,
            ranged=self.ranged,
        )

    @cached_property
    def worn(self) -> Armor:
        return self.armor or Armor(name="none")

    @cached_property
    def attacks_a_turn(self) -> int:
        return max(0, self.attacks + self.wielded.extra_attacks)

    @cached_property
    def full_defense(self) -> int:
        return self.defense + self.worn.defense + self.wielded.defense

    @cached_property
    def full_reduction(self) -> str:
        """Its own and its armor's, as dice, or "" for none."""
        both = [each.text for each in (self.reduction, self.worn.reduction) if each.text != "0"]
        return "({})+({})".format(*both) if len(both) > 1 else "".join(both)

    @cached_property
    def aim(self) -> Aim:
        return self._aim(self.wielded, self.attack, False, False)

    @cached_property
    def hit(self) -> Hit:
        return Hit(self.wielded.damage, self.damage_bonus)

    @cached_property
    def critical_hit(self) -> Hit:
        return self._critical(self.wielded, self.hit)

    @cached_property
    def second_damage(self) -> Damage | None:
        """Its weapon's damage of a second kind."""
        return self._added(self.wielded.extra_damage, self.wielded.extra_kind)

    @cached_property
    def ignores_criticals(self) -> bool:
        """Stat blocks list critical hits among their immunities."""
        return self.immune_to_criticals or any(rules.match_name(each, CRITICALS) for each in self.immune)

    @cached_property
    def has_actions(self) -> bool:
        return bool(self.actions or self.death_saves or self.morale is not None)

    @cached_property
    def limits(self) -> dict[str, int]:
        """The uses of each limited ability."""
        limits = {each.name: each.limit for each in self.actions if each.limit}
        return limits | ({REST_DICE: self.rest_dice} if self.rest_dice else {})

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """Its actions, and last its ordinary attack."""
        return tuple(map(self._move, [*self.actions, Ability(name="")]))

    def _move(self, action: Ability) -> Move:
        weapon, damage = self.wielded, list[Damage | None]()
        attack, times = self.attack if action.attack is None else action.attack, action.times
        if action.is_ordinary:
            damage = [Damage(self.hit, self.critical_hit, weapon.kind), self.second_damage]
            times *= self.attacks_a_turn
        else:
            weapon = Weapon(name="", damage="0", ranged=action.ranged, max_range=action.max_range)
        if action.damage and action.timing != "rider":
            hit = Hit(action.damage, 0)
            damage = [Damage(hit, self._critical(weapon, hit), action.kind, not action.rolls_to_hit)]
        elif action.damage:
            damage = [self._added(action.damage, action.kind, saved=True)]
        damage.append(self._added(action.extra_damage, action.extra_kind, saved=True))
        aims = tuple(self._aim(weapon, attack, *edges) for edges in EDGES if action.rolls_to_hit)
        spends = next((each.name for each in self.actions if each.limit and action.spends(each)), "")
        reach = 0 if not weapon.ranged else math.inf if weapon.max_range is None else weapon.max_range
        reach = reach if action.whom == "foes" else math.inf
        return Move(action, aims, tuple(filter(None, damage)), times, spends, reach)

    def _aim(self, weapon: Weapon, attack: int, advantage: bool, disadvantage: bool) -> Aim:
        options = self.options
        dice = self.attack_roll or options.attack_roll
        rolled, advantage = dice.text, advantage or self.advantage
        if advantage != (disadvantage or self.disadvantage):
            rolled = f"{'max' if advantage != options.roll_under else 'min'}({dice},{dice})"
        critical_on = options.critical_on if weapon.critical_on is None else weapon.critical_on
        if options.critical == "none":
            critical_on = None
        elif critical_on is None:
            critical_on = (min if options.roll_under else max)(dice.distribution().weights)
        return Aim(rolled, attack, weapon.attack, self.worn.attack, critical_on)

    def _critical(self, weapon: Weapon, hit: Hit) -> Hit:
        options, own = self.options, weapon.critical_multiplier
        extra = weapon.critical_dice or options.critical_dice
        hit = hit._replace(critical_dice=None if extra.text == "0" else extra)
        multiplier = options.critical_multiplier if own is None else own
        match options.critical:
            case "multiply":
                return hit._replace(multiplier=multiplier)
            case "roll_again":
                return hit._replace(rolls=int(multiplier))
        return self._with_critical_dice(hit)

    def _with_critical_dice(self, hit: Hit) -> Hit:
        options, dice = self.options, cast(Dice, hit.dice)
        if options.critical == "double_dice":
            return hit._replace(dice=dice.doubled())
        if options.critical == "maximum":
            return hit._replace(dice=str(max(dice.distribution().weights)))
        return hit

    def _added(self, dice: Dice | None, kind: str, saved: bool = False) -> Damage | None:
        """Dice that are added to a hit. A critical can double them or raise them to the top, and no more."""
        return Damage(Hit(dice, 0), self._with_critical_dice(Hit(dice, 0)), kind, saved) if dice else None

    def save_bonus(self, kind: str) -> int:
        own = rules.match_name(kind, self.saves) if kind else None
        return self.save if own is None else self.saves[own]

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_together(self.actions)
        if bool(self.rest_dice) != (self.rest_die is not None):
            raise ValueError('give both rest_dice and rest_die, as in rest_dice = 3 and rest_die = "1d8+2".')
        return self

    @property
    def multiplier(self) -> Ratio:
        own = self.wielded.critical_multiplier
        return self.options.critical_multiplier if own is None else own

    def share_of(self, kind: str) -> Ratio | int:
        """How much of a kind of damage it takes. Of "bludgeon and pierce", the kind that it takes more of."""
        if not (self.immune or self.resists or self.vulnerable):
            return 1
        options = self.options
        return max(
            0
            if immune
            else (options.resisted_share if resists else 1) * (options.vulnerable_share if weak else 1)
            for immune, resists, weak in _ways_to_take(kind, self.immune, self.resists, self.vulnerable)
        )

    def unfit(self) -> str | None:
        options, weapon = self.options, self.wielded
        sources: list[Weapon | Ability] = [weapon, *self.actions]
        for damage in (dice for each in sources for dice in (each.damage, each.extra_damage) if dice):
            if options.critical == "maximum" and damage.distribution().missing:
                return f'its damage, {damage}, has no top, so a critical cannot be "maximum".'
        if (
            self.actions
            and sum(each.times for each in self.moves if each.action.timing != "rider") > MOST_IN_A_TURN
        ):
            return f"its actions and attacks come to more than the limit of {MOST_IN_A_TURN}."
        dice = self.attack_roll or options.attack_roll
        unset = options.critical != "none" and options.critical_on is None and weapon.critical_on is None
        if unset and not options.roll_under and dice.distribution().missing:
            return f"its attack roll, {dice}, has no top, so set the option critical_on."
        if options.critical == "roll_again" and self.multiplier not in range(1, MOST_ROLLS + 1):
            return (
                f'"roll_again" needs a whole critical_multiplier up to {MOST_ROLLS}, not {self.multiplier}.'
            )
        return self._overspent()

    def _overspent(self) -> str | None:
        """What is wrong with the uses that it begins without."""
        spent = self.start.get("spent")
        for name, count in Counter(spent if isinstance(spent, tuple) else ()).items():
            if name not in self.limits:
                known = ", ".join(f'"{each}"' for each in self.limits) or "it has none"
                return f'start.spent has "{name}", which is not one of its limited abilities: {known}.'
            if count > self.limits[name]:
                return f'start.spent has "{name}" {count} times, but it has only {self.limits[name]}.'
        return None

    def misreadings(self) -> list[str]:
        options, found = self.options, []
        is_like_d20 = options.confirm_criticals or self.multiplier > 2
        if options.critical == "multiply" and is_like_d20:
            found.append(
                'critical = "multiply" multiplies one roll of the damage. The d20 rule rolls it that many '
                'times: for that, set critical = "roll_again".'
            )
        for name in ("resists", "vulnerable"):
            for kind in (each for each in getattr(self, name) if rules.match_name(each, CRITICALS)):
                found.append(
                    f'In {name}, "{kind}" is read as a kind of damage, and does nothing to critical hits. '
                    "To make them ordinary hits, set immune_to_criticals = true on the fighter."
                )
        return found
