"""What a player of `wargame` writes down."""

from tiltyard.rules import Sheet
from tiltyard.systems.wargame.fields import NEVER, Fighter, Weapon, most
from tiltyard.systems.wargame.rules import better


def sheet(unit: Fighter) -> Sheet:
    options, weapon = unit.options, unit.weapon
    return {
        "Models": unit.models,
        "Wounds": f"{unit.wounds} each, {unit.all_wounds} in all",
        "Toughness": unit.toughness,
        **({"Move": f'{unit.move}"'} if options.closing else {}),
        "Weapon": weapon.name,
        "Range": _range(weapon),
        "Attacks": f"{unit.attacks_with(weapon)} for each model",
        "To hit": _to_hit(unit, weapon),
        "Strength": weapon.strength,
        "AP": abs(weapon.ap),
        "Damage": str(weapon.damage),
        "Special rules": "; ".join(_special(unit, weapon)) or "none",
        **({"Models, in the order that they fall": _kinds(unit)} if unit.other_models else {}),
        **({"Weapons, in the order used": _weapons(unit)} if unit.other_models or unit.other_weapons else {}),
        "To wound": [{"Toughness": each, "Needs": _to_wound(unit, each)} for each in range(1, 13)],
        "Saves": [
            {
                "AP": ap,
                "Melee": _needs(unit.needed_to_save(ap, cover_counts=False)),
                "Ranged": _needs(unit.needed_to_save(ap, cover_counts=True)),
            }
            for ap in range(5)
        ],
    }


def _kinds(unit: Fighter) -> list[Sheet]:
    return [
        {
            "Model": kind.name or "other",
            "Number": kind.models,
            "Wounds": kind.wounds,
            "Toughness": kind.toughness,
            "Save": _needs(kind.armor_save),
            "Invulnerable": _needs(kind.invulnerable_save),
        }
        for kind in (unit.kinds[place] for place in unit.casualty_order)
    ]


def _weapons(unit: Fighter) -> list[Sheet]:
    return [
        {
            "Model": kind.name or "other",
            "Weapon": weapon.name,
            "Range": _range(weapon),
            "Attacks": str(kind.attacks_with(weapon)),
            "To hit": _to_hit(kind, weapon),
            "Strength": weapon.strength,
            "AP": abs(weapon.ap),
            "Damage": str(weapon.damage),
            "Special rules": "; ".join(_special(kind, weapon)),
        }
        for kind in unit.kinds
        for weapon in kind.weapons
    ]


def _range(weapon: Weapon) -> str:
    return f'{weapon.range:g}"' if weapon.is_ranged else "melee"


def _to_hit(unit: Fighter, weapon: Weapon) -> str:
    modifier = unit.hit_modifier + weapon.hit_modifier
    needed = unit.options.modified(unit.skill_with(weapon), modifier, weapon.critical_hit)
    return "always" if weapon.auto_hit else _needs(needed)


def _needs(needed: int) -> str:
    return f"{needed}+" if needed < NEVER else "never"


def _to_wound(unit: Fighter, toughness: int) -> str:
    options, weapon = unit.options, unit.weapon
    plain = weapon.wound_on or options.needed_to_wound(weapon.strength, toughness)
    return _needs(options.modified(plain, unit.wound_modifier + weapon.wound_modifier, weapon.critical_wound))


def _special(unit: Fighter, weapon: Weapon) -> list[str]:
    rerolls = {
        "hits": better(unit.reroll_hits, weapon.reroll_hits),
        "wounds": better(unit.reroll_wounds, weapon.reroll_wounds),
        "saves": unit.reroll_saves,
    }
    rules = {
        **{f"reroll {roll}: {which.replace('_', '-')}": which != "none" for roll, which in rerolls.items()},
        f"{weapon.rapid_fire} more attacks within half range": most(weapon.rapid_fire),
        f"{weapon.extra_hits} more on a hit of {weapon.critical_hit}+": most(weapon.extra_hits),
        f"a hit of {weapon.critical_hit}+ wounds": weapon.auto_wound,
        f"no save against a wound of {weapon.critical_wound}+": weapon.no_save,
        f"{weapon.mortal_wounds} mortal on a hit of {weapon.critical_hit}+"
        + " instead" * weapon.mortal_instead: weapon.mortal_wounds,
        "ignores cover": weapon.ignores_cover,
        "damage spills": weapon.spills or unit.options.damage_spills,
        f"ignores each point of damage on {unit.ignore_wounds}+": unit.ignore_wounds < NEVER,
        f"takes {unit.damage_reduction} less damage": unit.damage_reduction,
        f"takes {unit.reduction_dice} less damage": unit.reduction_dice,
        f"{unit.to_be_hit:+} to be hit": unit.to_be_hit,
        f"{unit.to_be_wounded:+} to be wounded": unit.to_be_wounded,
    }
    return [rule for rule, applies in rules.items() if applies]
