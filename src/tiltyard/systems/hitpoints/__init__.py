"""An attack roll against a defense, and damage off hit points: the family of most role-playing games."""

from pathlib import Path

from tiltyard.rules import System
from tiltyard.systems.hitpoints import closing, conditions, fields, rules, turns
from tiltyard.systems.hitpoints.sheet import sheet

system = System(
    name="hitpoints",
    about="Any attack roll against a defense, then any damage dice off hit points.",
    options=fields.Options,
    weapon=fields.Weapon,
    armor=fields.Armor,
    fighter=fields.Fighter,
    stock=Path(__file__).with_name("hitpoints.toml"),
    start=rules.start,
    act=rules.act,
    strike=rules.strike,
    damage=rules.damage,
    suffer=rules.suffer,
    health=rules.health,
    health_name="hit points",
    out_is_dead=True,
    rest=rules.rest,
    sheet=sheet,
    has_actions=conditions.has_actions,
    guard_with_actions=conditions.guard,
    act_again=turns.act_again,
    how_out=conditions.how_out,
    uses=conditions.uses,
    recover=conditions.recover,
    targeting=turns.targeting,
    shared=closing.shared,
    wording=closing.WORDING,
)
