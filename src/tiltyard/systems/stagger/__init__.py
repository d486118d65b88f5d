"""To-hit, hit location, damage against soak; staggered first, then wounded (Vedron's Potion Shop)."""

from pathlib import Path

from tiltyard.rules import System
from tiltyard.systems import closing
from tiltyard.systems.stagger import fields, rules
from tiltyard.systems.stagger.sheet import sheet

system = System(
    name="stagger",
    about="To-hit, hit location, and damage against soak. A blow staggers first, then wounds.",
    options=fields.Options,
    weapon=fields.Weapon,
    armor=fields.Armor,
    fighter=fields.Fighter,
    stock=Path(__file__).with_name("stagger.toml"),
    start=rules.start,
    act=rules.act,
    guard=rules.defense,
    strike=rules.strike,
    damage=rules.damage,
    suffer=rules.suffer,
    health=rules.health,
    health_name="wound boxes",
    out=rules.out,
    rest=rules.rest,
    sheet=sheet,
    shared=closing.shared,
    wording={
        **closing.WORDING,
        "action.attack": "attack without aiming",
        "action.chink": "aim for a chink",
        "action.recover": "recover",
        **{f"action.{at}": f"aim for the {at}" for at in ("torso", "legs", "arms", "head")},
        "trade.wound": "keep a wound rather than trade it",
        "trade.effect": "trade a wound for the effect",
        "effect": "the effect on offer",
    },
)
