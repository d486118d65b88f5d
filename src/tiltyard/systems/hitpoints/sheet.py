"""What a player of `hitpoints` writes down."""

from tiltyard.rules import Sheet
from tiltyard.systems.hitpoints.abilities import Aim, Hit, Move
from tiltyard.systems.hitpoints.fields import Fighter


def sheet(fighter: Fighter) -> Sheet:
    weapon = fighter.wielded
    traits = [weapon.name, weapon.kind, "ranged" * weapon.ranged, weapon.note]
    if weapon.extra_damage:
        traits.append(f"and {weapon.extra_damage} {weapon.extra_kind}".strip())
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
        "Saves": ", ".join(f"{kind} {bonus:+}" for kind, bonus in _saves(fighter).items()),
        "At 0 hit points": "down, and makes death saves" * fighter.death_saves,
        "Morale": ""
        if fighter.morale is None
        else f"flees on {fighter.options.morale_roll} above {fighter.morale}",
        "Rest dice": f"{fighter.rest_dice} of {fighter.rest_die}" * bool(fighter.rest_dice),
    }
    return {
        "Hit points": fighter.hit_points,
        "Defense": fighter.full_defense,
        "Armor": fighter.worn.name,
        "Weapon": ", ".join(filter(None, traits)),
        **{caption: value for caption, value in optional.items() if value},
        "Attacks": [
            {
                "Attack": earlier + 1,
                "To hit": _to_hit(fighter, fighter.aim, earlier),
                "Damage": _damage(fighter.hit),
            }
            for earlier in range(fighter.attacks_a_turn)
        ],
        **({"Actions": [_action(fighter, each) for each in fighter.moves[:-1]]} if fighter.actions else {}),
    }


def _saves(fighter: Fighter) -> dict[str, int]:
    return fighter.saves | ({"others" if fighter.saves else "all": fighter.save} if fighter.save else {})


def _action(fighter: Fighter, move: Move) -> dict[str, str]:
    action = move.action
    when = [action.when.replace("_", " ")] * (action.when != "always") + [f"{action.foes} or more foes"] * (
        action.foes > 1
    )
    uses = f"{action.limit} a {action.per.replace('_', ' ')}" if action.limit else "at will"
    uses = f"{action.limit}, back on {action.recharge}+" if action.recharge else uses
    turns = {None: "", 0: "", 1: " for 1 turn"}.get(action.turns, f" for {action.turns} turns")
    does = [
        f"{move.times} times" * (move.times > 1),
        f"at {action.whom}" * (action.whom != "foes"),
        f"up to {action.targets} targets" * (action.targets > 1),
        f"{_to_hit(fighter, move.aims[0], 0)} to hit" if move.aims else "",
        " and ".join(f"{_damage(each.hit)} {each.kind or 'damage'}" for each in move.damage),
        f"heals {action.heals}" * bool(action.heals),
        f"{action.effect}{turns}{' until a save' * action.save_ends}" * (action.effect != "none"),
        f"{action.save_with} save {action.save}".strip() * (action.save is not None),
    ]
    return {
        "Action": action.name,
        "Timing": action.timing.replace("_", " "),
        "When": ", ".join(when) or "always",
        "Uses": f"those of {move.spends}" if action.shares else uses,
        "Does": ", ".join(filter(None, does)),
    }


def _to_hit(fighter: Fighter, aim: Aim, earlier: int) -> str:
    options = fighter.options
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
