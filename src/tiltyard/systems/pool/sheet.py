"""What a player of `pool` writes down."""

from tiltyard.rules import Sheet
from tiltyard.systems.pool.fields import Defense, Fighter


def sheet(fighter: Fighter) -> Sheet:
    options, weapon, armor = fighter.options, fighter.wielded, fighter.worn
    traits = {
        "ranged": weapon.ranged,
        "pierce": weapon.pierce,
        "armor-piercing": weapon.armor_piercing,
        f"Wounds On {weapon.wounds_on:+}": weapon.wounds_on,
        f"speed {weapon.speed:+}": weapon.speed,
        f"{weapon.narrow_bonus:+} to {weapon.narrow_bonus_to or 'one feat'}": weapon.narrow_bonus,
        weapon.note: weapon.note,
    }
    pierced = armor.against(pierce=True)
    return {
        "Wounds": fighter.wounds,
        "Hurt": f"{-options.hurt_penalty:+} on every pull with {fighter.hurt_at} wounds left or fewer",
        "Big blow": f"{fighter.big_blow} wounds or more: a Physical test, or prone and stunned",
        "Physical test": f"pull {fighter.physical:+}, against {options.pass_mark}",
        "Focus": fighter.focus,
        "Weapon": ", ".join(
            [f"{weapon.name} ({weapon.class_})", *(name for name, has in traits.items() if has)]
        ),
        "Attack": f"pull {fighter.combat + weapon.attack:+}",
        "Damage": f"{max(0, weapon.dice + fighter.bonus_dice)}d10"
        + f" {weapon.fixed:+} wounds" * bool(weapon.fixed),
        "Cards": f"an effect on {options.effect_tens} tens and a critical on {options.critical_tens}, "
        f"if they are most of the {options.majority_of}",
        "Dodge": _defense(fighter, fighter.dodge),
        "Parry": f"{_defense(fighter, fighter.parry)}, up to {weapon.parries_up_to} weapons"
        if fighter.parry
        else "cannot parry",
        "Armor": f"{armor.name} ({armor.class_})" + f". {armor.note}" * bool(armor.note),
        "Soak": armor.soak,
        "Wounds On": f"{armor.wounds_on}+" + f" ({pierced}+ against pierce)" * (pierced != armor.wounds_on),
        **({"Move": fighter.pace} if options.closing else {}),
        "Athletics": armor.athletics,
    }


def _defense(fighter: Fighter, defense: Defense) -> str:
    return f"pull {fighter.combat + defense.modifier:+}, {'wins' if defense.wins_ties else 'loses'} ties"
