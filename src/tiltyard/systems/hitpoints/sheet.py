"""What a player of `hitpoints` writes down."""

from tiltyard.rules import Sheet
from tiltyard.systems.hitpoints.fields import Fighter, Hit


def sheet(fighter: Fighter) -> Sheet:
    weapon = fighter.wielded
    traits = [weapon.name, weapon.kind, "ranged" * weapon.ranged, weapon.note]
    if weapon.piercing:
        traits.append(f"ignores {weapon.piercing} of reduction")
    if weapon.ranged and weapon.max_range is not None:
        traits.append(f"out to {weapon.max_range:g}")
    optional = {
        "Move": str(fighter.pace) * fighter.options.closing,
        "Critical": _critical(fighter),
        "Reduction": fighter.full_reduction,
        "Regeneration": fighter.regeneration,
        "Resists": ", ".join(fighter.resists),
        "Vulnerable to": ", ".join(fighter.vulnerable),
        "Immune to": ", ".join([*fighter.immune, *["critical hits"] * fighter.immune_to_criticals]),
    }
    return {
        "Hit points": fighter.hit_points,
        "Defense": fighter.full_defense,
        "Armor": fighter.worn.name,
        "Weapon": ", ".join(filter(None, traits)),
        **{caption: value for caption, value in optional.items() if value},
        "Attacks": [
            {"Attack": earlier + 1, "To hit": _to_hit(fighter, earlier), "Damage": _damage(fighter.hit)}
            for earlier in range(fighter.attacks_a_turn)
        ],
    }


def _to_hit(fighter: Fighter, earlier: int) -> str:
    aim, options = fighter.aim, fighter.options
    bonus = aim.attack + aim.weapon + aim.armor - options.later_attack_penalty * earlier
    return f"{aim.dice} under {bonus}, less defense" if options.roll_under else f"{aim.dice} {bonus:+}"


def _damage(hit: Hit) -> str:
    words = str(hit.dice) + f" {hit.bonus:+}" * bool(hit.bonus)
    if hit.multiplier != 1:
        words = f"({words}) x {hit.multiplier}"
    if hit.rolls > 1:
        words = f"({words}) rolled {hit.rolls} times"
    return words + f" + {hit.critical_dice}" * bool(hit.critical_dice)


def _critical(fighter: Fighter) -> str:
    options = fighter.options
    if options.critical == "none":
        return ""
    when = f"on a natural {fighter.aim.critical_on} or better"
    if options.critical_margin is not None:
        when += f", or a hit by {options.critical_margin}"
    return f"{when}{', if confirmed' * options.confirm_criticals}: {_damage(fighter.critical_hit)}"
