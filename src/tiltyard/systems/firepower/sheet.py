"""What a player of `firepower` writes down."""

from tiltyard.rules import Sheet
from tiltyard.systems.firepower.fields import Fighter

SHOWN = range(7)  # the enemy figures that the sheet looks up


def sheet(unit: Fighter) -> Sheet:
    options, weapon = unit.options, unit.weapon
    running = options.at_the_double_moves * unit.move
    cover = sum(unit.cover_parts.values())
    kills_by = f"Firepower {weapon.firepower}+" if weapon.is_ranged else f"Strength {weapon.strength}"
    return {
        "Models": unit.models,
        **({"Move": f'{unit.move}" ({running}" at the double)'} if options.closing else {}),
        "Skill": unit.skill,
        "Evasion": f"{unit.evasion} ({sum(unit.evasion_parts.values())} against shooting)",
        "Armor Value": unit.armor,
        "Terrain": unit.terrain,
        "Cover Value": f"{cover} ({options.higher_cover:+} if above the shooter, "
        f"{options.lower_cover:+} if below)",
        "Toughness": f"{unit.toughness} ({unit.toughness + unit.ground.toughness} against shooting)",
        "Regeneration": unit.regeneration,
        "Weapon": f"{weapon.name}: {kills_by}, Penetration {weapon.penetration}",
        "Shots": f"{weapon.shots} for each model, {weapon.shots * unit.models} in all",
        "Range": _range(unit),
        **(
            {"Models, in the order that they fall": _kinds(unit)}
            if unit.other_models or unit.other_weapons
            else {}
        ),
        "To hit": [{"Evasion": each, "Needs": _needs(options.needed(unit.skill, each))} for each in SHOWN],
        "To kill": [{"Toughness": each, "One penetration needs": _to_kill(unit, each)} for each in SHOWN],
        "Saves": [
            {
                "Penetration": each,
                "Shooting": _needs(options.needed_to_save(max(unit.armor, cover), each)),
                "Assault": _needs(options.needed_to_save(unit.armor, each)),
            }
            for each in SHOWN
        ],
    }


def _kinds(unit: Fighter) -> list[Sheet]:
    return [
        {
            "Model": kind.name or "other",
            "Number": kind.models,
            "Skill": kind.skill,
            "Armor Value": kind.armor,
            "Toughness": kind.toughness,
            "Weapons": ", ".join(each.name for each in kind.weapons),
        }
        for kind in (unit.kinds[place] for place in unit.casualty_order)
    ]


def _needs(needed: int) -> str:
    return "always" if needed <= 1 else "never" if needed > 6 else f"{needed}+"


def _to_kill(unit: Fighter, toughness: int) -> str:
    weapon = unit.weapon
    if toughness == 0:
        return "always"
    if weapon.is_ranged:
        return f"{weapon.firepower}+ on all of {toughness}d6"
    return _needs(unit.options.needed_in_assault(weapon.strength or 0, toughness))


def _range(unit: Fighter) -> str:
    weapon, harder = unit.weapon, f"{unit.options.range_evasion:+} Evasion"
    bands = {
        f"{harder} under": weapon.min_range,
        f"{harder} beyond": weapon.long_range,
        "nothing beyond": weapon.max_range,
    }
    limits = "; ".join(f'{words} {inches:g}"' for words, inches in bands.items() if inches is not None)
    return limits or ("any" if weapon.is_ranged else "assault only")
