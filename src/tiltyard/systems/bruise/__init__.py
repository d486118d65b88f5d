"""Damage from real energy, where what armor stops can still bruise (Vedron's Potion Shop)."""

from pathlib import Path

from tiltyard.rules import System
from tiltyard.systems import closing
from tiltyard.systems.bruise import fields, rules
from tiltyard.systems.bruise.sheet import sheet

system = System(
    name="bruise",
    about="Damage and soak come from joules. Armor turns lethal wounds into bruises.",
    options=fields.Options,
    weapon=fields.Weapon,
    armor=fields.Armor,
    fighter=fields.Fighter,
    stock=Path(__file__).with_name("bruise.toml"),
    start=rules.start,
    act=rules.act,
    strike=rules.strike,
    damage=rules.damage,
    suffer=rules.suffer,
    health=rules.health,
    rest=rules.rest,
    sheet=sheet,
    shared=closing.shared,
    wording={**closing.WORDING, "action.attack": "attack"},
)
