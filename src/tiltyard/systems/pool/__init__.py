"""Pools of d10s against Wounds On and soak, with effect cards on tens (Action Cards, at Age of Ravens)."""

from pathlib import Path

from tiltyard.rules import System
from tiltyard.systems import closing
from tiltyard.systems.pool import fields, rules
from tiltyard.systems.pool.sheet import sheet

system = System(
    name="pool",
    about="Damage is a pool of d10s against Wounds On, less soak. Enough tens draw an effect card.",
    options=fields.Options,
    weapon=fields.Weapon,
    armor=fields.Armor,
    fighter=fields.Fighter,
    stock=Path(__file__).with_name("pool.toml"),
    start=rules.start,
    act=rules.act,
    guard=rules.guard,
    strike=rules.strike,
    damage=rules.damage,
    suffer=rules.suffer,
    health=rules.health,
    health_name="wounds",
    out=rules.out,
    rest=rules.rest,
    sheet=sheet,
    shared=closing.shared,
    initiative=rules.initiative,
    wording={
        **closing.WORDING,
        "stunned.focus": "spend Focus to shake off a stun",
        "stunned.wait": "wait out a stun",
        "limb.focus": "spend Focus to free a numbed limb",
        "limb.bear": "bear a numbed limb",
        "funny_bone": "numb in a limb",
        "focus": "Focus",
        "tests": "wake tests passed",
    },
)
