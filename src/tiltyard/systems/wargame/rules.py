"""A turn of `wargame`: every model attacks once with each of its weapons."""

import math
from fractions import Fraction
from typing import NamedTuple, get_args

from tiltyard.rules import Count, Referee, step
from tiltyard.systems import closing, units
from tiltyard.systems.wargame import mixed
from tiltyard.systems.wargame.fields import NEVER, Fighter, Fishing, Options, Weapon, added, most
from tiltyard.systems.wargame.mixed import Fire, Rank

# House rules find every step here.
from tiltyard.systems.wargame.volleys import (  # noqa: F401
    Attack,
    Damage,
    Roll,
    allocate,
    attacks,
    damage_roll,
    handfuls,
    hits,
    saves,
    wounds,
)

# A large attack is rolled a handful of models at a time. The odds are the same, and far quicker to work out.
HANDFUL = 200  # attacks
HANDFUL_WITH_CRITICALS = 20
HANDFUL_WITH_MORTAL_WOUNDS = 6


class Condition(NamedTuple):
    left: Count  # wounds, over the whole unit


class Blow(NamedTuple):
    unsaved: int
    front: int


class Salvo(NamedTuple):
    """The intent of a unit with several weapons."""

    weapons: tuple[tuple[int, int, int], ...]  # a kind of model, the place of its weapon, and its number


class Losses(NamedTuple):
    """In place of a Blow, where the damage has already been dealt with the strike."""

    wounds: int


def start(unit: Fighter) -> Condition:
    return Condition(unit.all_wounds)


def health(unit: Fighter, condition: Condition) -> int:
    return condition.left


def models_left(unit: Fighter, now: Condition) -> int:
    return sum(_survivors(unit, now.left)) if unit.other_models else -(-now.left // unit.wounds)


def _survivors(unit: Fighter, left: int) -> list[int]:
    """The models of each kind."""
    sizes = [kind.all_wounds for kind in unit.kinds]
    sizes[unit.casualty_order[0]] += max(0, left - unit.all_wounds)  # if `start` gives it more
    shares = units.survivors(sizes, unit.casualty_order, left)
    return [-(-share // kind.wounds) for share, kind in zip(shares, unit.kinds, strict=True)]


def front_wounds(unit: Fighter, now: Condition) -> int:
    """The wounds left to the model that takes the next damage; or if its models differ, to the unit."""
    return now.left if unit.other_models else (now.left - 1) % unit.wounds + 1


def act(
    ref: Referee, attacker: Fighter, target: Fighter, now: Condition
) -> tuple[Condition, int | Salvo | None]:
    """The intent is the number of models that attack, if they are alike and have one weapon."""
    if attacker.other_models or attacker.other_weapons:
        return now, _salvo(ref, attacker, _survivors(attacker, now.left))
    if ref.options.closing and not movement(ref, attacker.move, attacker.weapon.range):
        return now, None
    return now, models_left(attacker, now)


def _salvo(ref: Referee, unit: Fighter, models: list[int]) -> Salvo | None:
    """Every weapon that reaches is used. The first that the unit still has decides how it moves."""
    carried = {
        (kind, place, number): weapon
        for kind, number in enumerate(models)
        for place, weapon in enumerate(unit.kinds[kind].weapons)
        if number and most(weapon.attacks)
    }
    if not carried or (ref.options.closing and not _move(ref, unit.move, next(iter(carried.values())).range)):
        return None
    reaching = tuple(each for each, weapon in carried.items() if closing.distance(ref) <= weapon.range)
    if not reaching:
        ref.say("No weapon can reach at this range.")
    return Salvo(reaching) if reaching else None


@step
def movement(ref: Referee, pace: int, reach: float) -> bool:
    """Move, run or charge, and say whether an attack follows."""
    return _move(ref, pace, reach) and closing.distance(ref) <= reach


def _move(ref: Referee, pace: int, reach: float) -> bool:
    """False if it runs."""
    options: Options = ref.options
    charge = options.charge_roll.distribution() if pace and not reach else None
    usual = max(charge.mean, Fraction(0)) if charge else 0
    move = closing.choose_move(ref, pace, lambda inches: inches <= reach, usual)
    if move == "run":
        closing.advance(ref, pace + max(0, ref.roll("run_dice", options.run_bonus, by="attacker")))
        return False
    inches = closing.distance(ref)
    charges = charge and move == "advance" and 0 < inches <= max(charge.weights)
    if charges and ref.meets(
        "charged", ref.roll("charge_dice", options.charge_roll, by="attacker"), math.ceil(inches)
    ):
        closing.advance(ref, ref.shared.distance)
    return True


def strike(
    ref: Referee, attacker: Fighter, target: Fighter, models: int | Salvo, front: int
) -> Blow | Losses | None:
    if isinstance(models, Salvo):
        used = [(attacker.kinds[kind], attacker.kinds[kind].weapons[at], n) for kind, at, n in models.weapons]
        return _mixed_strike(ref, used, target, front)
    if not ref.options.closing and ref.options.range > attacker.weapon.range:
        ref.say("The weapon cannot reach at this range.")
        return None
    if target.other_models or attacker.weapon.mortal_wounds:
        return _mixed_strike(ref, [(attacker, attacker.weapon, models)], target, front)
    unsaved = volley(ref, attacker, target, models)
    return Blow(unsaved, front) if unsaved > 0 else None


def volley(ref: Referee, attacker: Fighter, target: Fighter, models: int) -> int:
    """The unsaved wounds that so many models deal."""
    weapon = attacker.weapon
    attack = _attack(ref, attacker, weapon, target, None, "")
    attack = attack._replace(
        save=Roll(ref.note("save_on", _save(weapon, target).needed), target.reroll_saves)
    )
    at_once = _at_once(weapon, attack)
    if models <= at_once:
        return ref.note("unsaved", saves(ref, models, attack, ""))
    return ref.note("unsaved", handfuls(ref, models, at_once, attack))


def _mixed_strike(
    ref: Referee, used: list[tuple[Fighter, Weapon, int]], target: Fighter, front: int
) -> Losses | None:
    """Of a target whose models are alike only the front one is known, so the rest are taken to be there."""
    left, kinds, toughness = front + (target.models - 1) * target.wounds, [target], None
    if target.other_models:
        left, models, order = front, _survivors(target, front), target.casualty_order
        kinds = [target.kinds[place] for place in reversed(order)]
        toughness = units.majority((target.kinds[place].toughness, models[place]) for place in order)
    fires = []
    for number, (kind, weapon, count) in enumerate(used, 1):
        part = f"_{number}" * (number > 1)
        attack = _attack(ref, kind, weapon, target, toughness, part)
        ranks = tuple(Rank(_damage(ref, weapon, each), _save(weapon, each)) for each in kinds)
        mortal = weapon.mortal_wounds, weapon.mortal_instead
        fires.append(Fire(part, count, _at_once(weapon, attack), attack, *mortal, ranks))
    lost = left - mixed.in_order(ref, tuple(fires), left)
    return Losses(lost) if lost else None


def _attack(
    ref: Referee, attacker: Fighter, weapon: Weapon, target: Fighter, toughness: int | None, part: str
) -> Attack:
    """All but the save. `toughness` replaces the target's own."""
    hit = None if weapon.auto_hit else _to_hit(ref, attacker, weapon, target, part)
    plain = weapon.wound_on or ref.options.needed_to_wound(weapon.strength, toughness or target.toughness)
    parts = {"unit": attacker.wound_modifier, "weapon": weapon.wound_modifier, "target": target.to_be_wounded}
    needed = _needed(ref, "wound", part, plain, parts, weapon.critical_wound)
    reroll = better(attacker.reroll_wounds, weapon.reroll_wounds)
    wound = Roll(needed, reroll, weapon.critical_wound if weapon.no_save else None)
    number = attacker.attacks_with(weapon)
    if most(weapon.rapid_fire) and 2 * closing.distance(ref) <= weapon.range:
        number = added(number, weapon.rapid_fire)
    return Attack(number, hit, weapon.extra_hits, weapon.auto_wound, wound, Roll(NEVER, "none"))


def _to_hit(ref: Referee, attacker: Fighter, weapon: Weapon, target: Fighter, part: str) -> Roll:
    parts = {"unit": attacker.hit_modifier, "weapon": weapon.hit_modifier, "target": target.to_be_hit}
    needed = _needed(ref, "hit", part, attacker.skill_with(weapon), parts, weapon.critical_hit)
    matters = weapon.auto_wound or weapon.mortal_wounds or most(weapon.extra_hits) > 0
    return Roll(
        needed, better(attacker.reroll_hits, weapon.reroll_hits), weapon.critical_hit if matters else None
    )


def _save(weapon: Weapon, target: Fighter) -> Roll:
    return Roll(
        target.needed_to_save(weapon.ap, weapon.is_ranged and not weapon.ignores_cover), target.reroll_saves
    )


def _at_once(weapon: Weapon, attack: Attack) -> int:
    """The models whose dice are rolled together."""
    handful = (
        HANDFUL_WITH_CRITICALS if (attack.hit and attack.hit.critical) or attack.wound.critical else HANDFUL
    )
    return max(
        1, (HANDFUL_WITH_MORTAL_WOUNDS if weapon.mortal_wounds else handful) // max(1, most(attack.attacks))
    )


def _needed(ref: Referee, roll: str, part: str, plain: int, parts: dict[str, int], critical: int) -> int:
    modifier = ref.total(f"{roll}_modifier{part}", **parts) if any(parts.values()) else 0
    needed: int = ref.options.modified(plain, modifier, critical)
    return ref.note(f"{roll}_on{part}", needed)


def better(*rerolls: Fishing) -> Fishing:
    return max(rerolls, key=get_args(Fishing).index)


def damage(ref: Referee, attacker: Fighter, target: Fighter, blow: Blow | Losses) -> int | None:
    """The harm is the wounds that the unit loses."""
    if isinstance(blow, Losses):
        return blow.wounds
    return allocate(ref, blow.unsaved, blow.front, _damage(ref, attacker.weapon, target)) or None


def _damage(ref: Referee, weapon: Weapon, target: Fighter) -> Damage:
    spills = weapon.spills or ref.options.damage_spills
    defenses = target.damage_reduction, target.ignore_wounds
    return Damage(weapon.damage, *defenses, spills, target.wounds, target.models, target.reduction_dice)


def suffer(ref: Referee, attacker: Fighter, target: Fighter, before: Condition, lost: int) -> Condition:
    after = Condition(max(0, before.left - lost))
    ref.note("models_slain", models_left(target, before) - models_left(target, after))
    return after
