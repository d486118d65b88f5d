"""What a player of `stagger` writes down."""

from tiltyard.rules import Sheet
from tiltyard.systems.stagger.fields import TORSO, Fighter
from tiltyard.systems.suits import layers_at


def sheet(fighter: Fighter) -> Sheet:
    options = fighter.options
    d20 = options.to_hit == "d20"
    return {
        "To hit": f"{options.d20_roll} {fighter.attack:+}" if d20 else f"{_skill(fighter)} {fighter.savvy:+}",
        "Defense" if d20 else "Dodge": fighter.defense,
        "Wound boxes": fighter.track,
        "Load": f"{float(fighter.carried):.3g} stones, capacity {fighter.capacity} (band {fighter.band})",
        "Move": f'{fighter.move}" ({fighter.staggered_move}" staggered, 0" crippled)',
        "Staggered": f"{-options.staggered_penalty:+} to hit and to recover",
        "Full track": f"{-options.full_track_penalty:+} to hit and to recover; out if also staggered",
        "Recover": f"{_skill(fighter)} {fighter.stamina:+} and penalties, against {options.recover_target}",
        "Weapon": fighter.weapon.name if fighter.weapon else "unarmed",
        "Damage": _damage(fighter),
        "Soak": [_soak(fighter, at) for at in (fighter.shape.aims if fighter.has_locations else [TORSO])],
    }


def _skill(fighter: Fighter) -> str:
    if fighter.martial == 0:
        return str(fighter.options.untrained_roll)
    if fighter.options.skill_roll == "sum" or fighter.martial == 1:
        return f"{fighter.martial}d6"
    return f"highest of {fighter.martial}d6" + " (+1 for each further six)" * fighter.options.extra_sixes


def _damage(fighter: Fighter) -> list[Sheet]:
    weapon = fighter.weapon
    if weapon is None:
        return [{"Range": "melee", "Dice": str(fighter.options.unarmed), "Strength": fighter.strength}]
    return [
        {
            "Range": f"from {yards} yards" if weapon.is_ranged else "melee",
            "Dice": str(weapon.dice_at(yards)),
            "Strength": fighter.strength * weapon.strength,
        }
        for yards in sorted({0, *weapon.bands})
    ]


def _soak(fighter: Fighter, location: str) -> Sheet:
    body = fighter.shape
    worn = layers_at(fighter.armor, location) if location in body.locations else ()
    line = {
        "Armor": " + ".join(layer.name for layer in worn) or "none",
        "Soak": fighter.soak[location],
        "Massive damage": fighter.soak[location] + fighter.options.massive_margin,
    }
    if not fighter.has_locations:
        return {"Location": "all over", **line}
    faces = ", ".join(str(face) for face, at in enumerate(body.faces, 1) if at == location)
    return {"Location": location, "Die": faces, **line, "Effect": body.effects.get(location, "")}
