"""Wargame volleys: hit, save, and kill on Toughness dice (WarStrike, at The M42 Project)."""

from pathlib import Path

from tiltyard.rules import System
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
    strike=rules.strike,
    damage=rules.damage,
    suffer=rules.suffer,
    health=rules.health,
    health_name="models",
    sheet=sheet,
)
