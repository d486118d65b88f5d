"""A small combat system to make your own. Change a rule, save, and run it again:

    tiltyard duel starter knight brute --rules THIS_FILE.py

Roll 2d6 + skill against the target's defense. A hit deals the weapon's damage, less the armor's soak.
A wild swing hurts more, but leaves you open until your next turn.
"""

from typing import NamedTuple

from tiltyard import rules
from tiltyard.rules import Count, Dice, Referee, System, field

# The stock game. `tiltyard new starter my-game.toml --rules THIS_FILE.py` copies it to a file.
STOCK = """
[weapons]
sword = { damage = "1d6+1" }
axe = { damage = "1d8+1", accuracy = -1 }
dagger = { damage = "1d4+1", accuracy = 1 }

[armor]
leather = { soak = 1 }
mail = { soak = 2, bulk = 1 }

[fighters]
knight = { skill = 1, weapon = "sword", armor = "mail" }
brute = { health = 14, weapon = "axe", armor = "leather" }
"""


# The fields that a game file may set, each with its default (... if it must be given) and its meaning.
class Options(rules.Options):
    defense: int = field(7, "What 2d6 + skill must meet to hit.")
    wild_damage: int = field(2, "What a wild swing adds to damage.")
    wild_defense: int = field(2, "What a wild swing takes off your defense until your next turn.")


class Weapon(rules.Weapon):
    damage: Dice = field(..., "Its damage dice.")
    accuracy: int = field(0, "Added to rolls to hit.")


class Armor(rules.Armor):
    soak: int = field(0, "Taken off the damage of each hit.", least=0)
    bulk: int = field(0, "Taken off its wearer's defense.", least=0)


class Fighter(rules.Fighter):
    options: Options
    health: int = field(10, "The damage that it can take.", least=1)
    skill: int = field(0, "Added to rolls to hit.")
    weapon: Weapon = field(..., "Its weapon.")
    armor: Armor | None = field(None, "Its armor, if any.")


# Everything about a fighter that can change in a fight. Keep it small: each combination is worked out.
class Condition(NamedTuple):
    health: Count
    exposed: bool = False


# A turn is act, strike, damage and suffer. Get every roll and choice from `ref`, under a label.
def act(ref: Referee, attacker: Fighter, target: Fighter, now: Condition) -> tuple[Condition, str]:
    """The attacker's own business. Gives its new condition, and what it means to do (None for nothing)."""
    swing = ref.choose("swing", ["steady", "wild"])  # plain tactics take the first
    return now._replace(exposed=swing == "wild"), swing


def guard(fighter: Fighter, now: Condition) -> int:
    """All that an attack may know of its target's condition: here, its defense."""
    bulk = fighter.armor.bulk if fighter.armor else 0
    return fighter.options.defense - bulk - fighter.options.wild_defense * now.exposed


def strike(ref: Referee, attacker: Fighter, target: Fighter, swing: str, defense: int) -> str | None:
    """Gives the blow that lands, or None for a miss."""
    dice = ref.roll("attack_dice", "2d6", by="attacker")
    total = ref.total("to_hit", dice=dice, skill=attacker.skill, accuracy=attacker.weapon.accuracy)
    return swing if ref.meets("hit", total, defense) else None


def damage(ref: Referee, attacker: Fighter, target: Fighter, swing: str) -> int | None:
    """Gives the harm that the blow does, or None."""
    dice = ref.roll("damage_dice", attacker.weapon.damage, by="attacker")
    wild = ref.options.wild_damage if swing == "wild" else 0
    total = ref.total("damage", dice=dice, wild_swing=wild, soak=-target.armor.soak if target.armor else 0)
    return total if ref.note("through_armor", total > 0) else None


def suffer(ref: Referee, attacker: Fighter, target: Fighter, now: Condition, harm: int) -> Condition:
    """Gives the target's new condition. At 0 health it is out."""
    return now._replace(health=max(0, now.health - harm))


system = System(
    name="starter",
    about="2d6 to hit, then damage less soak. A wild swing trades defense for damage.",
    options=Options,
    weapon=Weapon,
    armor=Armor,
    fighter=Fighter,
    stock=STOCK,
    start=lambda fighter: Condition(fighter.health),
    act=act,
    guard=guard,
    strike=strike,
    damage=damage,
    suffer=suffer,
    health=lambda fighter, now: now.health,
    rest=lambda fighter, now: Condition(now.health),
)
