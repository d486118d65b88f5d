"""A small system of a designer's own, whose fights are quick and whose faults are known."""

import tomllib

import tiltyard
from tiltyard.games.game import build
from tiltyard.systems.registry import RulesFile

RULES = """
from tiltyard import rules
from tiltyard.rules import Dice, System, field

class Weapon(rules.Weapon):
    damage: Dice = field(..., "Its dice.")
    aim: int = field(0, "Added to a d6 that hits on 4.")
    beats: str = field("", "It deals 2 more to a foe whose weapon is of this shape.")
    shape: str = field("", "Its shape.")
    weight: int = field(0, "A burden outside the fight.", drawback="more")

class Armor(rules.Armor):
    soak: int = field(0, "Taken off damage.", least=0)

class Fighter(rules.Fighter):
    health: int = field(8, "What it can take.", least=1)
    rage: int = field(0, "Added to damage, but from 2 up it always misses.", least=0)
    weapon: Weapon | None = field(None, "Its weapon.")
    armor: Armor | None = field(None, "Its armor.")

def act(ref, attacker, target, now):
    return now, ref.choose("effort", ["try", "dawdle"]) == "try" or None

def strike(ref, attacker, target, intent, guard):
    roll = ref.roll("die", "1d6") + attacker.weapon.aim
    ref.note("miracle", roll > 20)
    return (ref.meets("hit", roll, 4) and attacker.rage < 2) or None

def damage(ref, attacker, target, blow):
    edge = 2 * bool(attacker.weapon.beats and attacker.weapon.beats == target.weapon.shape)
    soak = target.armor.soak if target.armor else 0
    return max(0, ref.roll("damage", attacker.weapon.damage) + attacker.rage + edge - soak) or None

system = System(
    name="spar", weapon=Weapon, armor=Armor, fighter=Fighter, act=act, strike=strike, damage=damage,
    start=lambda fighter: fighter.health, health=lambda fighter, now: now,
    suffer=lambda ref, attacker, target, now, harm: max(0, now - harm),
)
"""


def text(weapons, rest=""):
    """A game file, whose one fighter holds the first weapon."""
    first = next(iter(tomllib.loads(weapons)))
    return f'format = 1\nsystem = "spar"\n[fighters.pat]\nweapon = "{first}"\n[weapons]\n{weapons}\n{rest}\n'


def spar(weapons, rest="", rules=RULES):
    written = text(weapons, rest)
    return build(tomllib.loads(written), "spar.toml", written, RulesFile("spar.py", rules))


def rows(found: "tiltyard.Verdicts"):
    return {row.row: row for each in found.classes for row in each.rows}
