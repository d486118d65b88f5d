"""What a player of `wargame` writes down."""

from tiltyard.rules import Sheet
from tiltyard.systems.wargame.fields import NEVER, Fighter, most
from tiltyard.systems.wargame.rules import better


def sheet(unit: Fighter) -> Sheet:
    options, weapon = unit.options, unit.weapon
    hit_on = options.modified(
        weapon.skill or unit.skill, unit.hit_modifier + weapon.hit_modifier, weapon.critical_hit
    )
    return {
        "Models": unit.models,
        "Wounds": f"{unit.wounds} each, {unit.wounds * unit.models} in all",
        "Toughness": unit.toughness,
        **({"Move": f'{unit.move}"'} if options.closing else {}),
        "Weapon": weapon.name,
        "Range": f'{weapon.range:g}"' if weapon.is_ranged else "melee",
        "Attacks": f"{weapon.attacks} for each model",
        "To hit": "always" if weapon.auto_hit else _needs(hit_on),
        "Strength": weapon.strength,
        "AP": abs(weapon.ap),
        "Damage": str(weapon.damage),
        "Special rules": "; ".join(_special(unit)) or "none",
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


def _needs(needed: int) -> str:
    return f"{needed}+" if needed < NEVER else "never"


def _to_wound(unit: Fighter, toughness: int) -> str:
    options, weapon = unit.options, unit.weapon
    plain = weapon.wound_on or options.needed_to_wound(weapon.strength, toughness)
    return _needs(options.modified(plain, unit.wound_modifier + weapon.wound_modifier, weapon.critical_wound))


def _special(unit: Fighter) -> list[str]:
    weapon = unit.weapon
    rerolls = {
        "hits": better(unit.reroll_hits, weapon.reroll_hits),
        "wounds": better(unit.reroll_wounds, weapon.reroll_wounds),
        "saves": unit.reroll_saves,
    }
    rules = {
        **{f"reroll {roll}: {which}": which != "none" for roll, which in rerolls.items()},
        f"{weapon.extra_hits} more on a hit of {weapon.critical_hit}+": most(weapon.extra_hits),
        f"a hit of {weapon.critical_hit}+ wounds": weapon.auto_wound,
        f"no save against a wound of {weapon.critical_wound}+": weapon.no_save,
        "ignores cover": weapon.ignores_cover,
        "damage spills": weapon.spills or unit.options.damage_spills,
        f"ignores each point of damage on {unit.ignore_wounds}+": unit.ignore_wounds < NEVER,
        f"takes {unit.damage_reduction} less damage": unit.damage_reduction,
        f"{unit.to_be_hit:+} to be hit": unit.to_be_hit,
        f"{unit.to_be_wounded:+} to be wounded": unit.to_be_wounded,
    }
    return [rule for rule, applies in rules.items() if applies]
