"""Hit, wound and save on handfuls of d6: the family of most miniatures games."""

from pathlib import Path

from tiltyard.rules import System
from tiltyard.systems import closing
from tiltyard.systems.wargame import fields, rules
from tiltyard.systems.wargame.sheet import sheet

system = System(
    name="wargame",
    about="Units roll d6s to hit, to wound and to save, then take damage model by model.",
    options=fields.Options,
    weapon=fields.Weapon,
    armor=fields.Armor,
    fighter=fields.Fighter,
    stock=Path(__file__).with_name("wargame.toml"),
    start=rules.start,
    act=rules.act,
    guard=rules.front_wounds,
    strike=rules.strike,
    damage=rules.damage,
    suffer=rules.suffer,
    health=rules.health,
    health_name="wounds",
    out_is_dead=True,
    sheet=sheet,
    shared=closing.shared,
    wording=closing.WORDING,
)
