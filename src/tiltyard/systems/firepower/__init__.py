"""Wargame volleys: hit, save, and kill on Toughness dice (WarStrike, at The M42 Project)."""

from pathlib import Path

from tiltyard.rules import System
from tiltyard.systems import closing
from tiltyard.systems.firepower import fields, rules
from tiltyard.systems.firepower.sheet import sheet

system = System(
    name="firepower",
    about="Units trade volleys: hit, save, then kill on a pool of Toughness dice.",
    options=fields.Options,
    weapon=fields.Weapon,
    fighter=fields.Fighter,
    stock=Path(__file__).with_name("firepower.toml"),
    start=rules.start,
    act=rules.act,
    guard=rules.guard,
    strike=rules.strike,
    damage=rules.damage,
    suffer=rules.suffer,
    health=rules.health,
    health_name="models",
    out_is_dead=True,
    rest=rules.rest,
    sheet=sheet,
    shared=closing.shared,
    wording={
        **closing.WORDING,
        "move.stand": "stand and attack",
        "move.at_the_double": "advance at the double",
        "move.go_to_ground": "go to ground",
    },
)
