"""A turn of `wargame`: every model attacks once with its weapon."""

import math
from fractions import Fraction
from typing import NamedTuple

from tiltyard.rules import Count, Dice, Referee, step
from tiltyard.systems import closing
from tiltyard.systems.wargame.fields import NEVER, Fighter, Options, Reroll, most, terms

# A large attack is rolled a handful of models at a time. The odds are the same, and far quicker to work out.
HANDFUL = 200  # attacks
HANDFUL_WITH_CRITICALS = 20
STRIDE = 24  # unsaved wounds; keeps the nesting of `allocate` shallow


class Condition(NamedTuple):
    left: Count  # wounds, over the whole unit


class Roll(NamedTuple):
    needed: int
    reroll: Reroll
    critical: int | None = None  # the face that has an effect, if any has


class Attack(NamedTuple):
    """One model's attack on one target."""

    attacks: Dice
    hit: Roll | None
    extra_hits: Dice
    auto_wound: bool
    wound: Roll
    save: Roll


class Blow(NamedTuple):
    unsaved: int
    front: int


class Damage(NamedTuple):
    dice: Dice
    reduction: int
    ignore_on: int
    spills: bool
    wounds: int  # of each model
    models: int


def start(unit: Fighter) -> Condition:
    return Condition(unit.models * unit.wounds)


def health(unit: Fighter, condition: Condition) -> int:
    return condition.left


def models_left(unit: Fighter, now: Condition) -> int:
    return -(-now.left // unit.wounds)


def front_wounds(unit: Fighter, now: Condition) -> int:
    """The wounds left to the model that takes the next damage."""
    return (now.left - 1) % unit.wounds + 1


def act(ref: Referee, attacker: Fighter, target: Fighter, now: Condition) -> tuple[Condition, int | None]:
    """The intent is the number of models that attack."""
    if ref.options.closing and not movement(ref, attacker.move, attacker.weapon.range):
        return now, None
    return now, models_left(attacker, now)


@step
def movement(ref: Referee, pace: int, reach: float) -> bool:
    """Move, run or charge, and say whether an attack follows."""
    options: Options = ref.options
    charge = options.charge_roll.distribution() if pace and not reach else None
    usual = max(charge.mean, Fraction(0)) if charge else 0
    move = closing.choose_move(ref, pace, lambda inches: inches <= reach, usual)
    if move == "run":
        closing.advance(ref, pace + max(0, ref.roll("run_dice", options.run_bonus)))
        return False
    inches = closing.distance(ref)
    if charge and move == "advance" and 0 < inches <= max(charge.weights):
        if not ref.meets("charged", ref.roll("charge_dice", options.charge_roll), math.ceil(inches)):
            return False
        closing.advance(ref, ref.shared.distance)
    return closing.distance(ref) <= reach


def strike(ref: Referee, attacker: Fighter, target: Fighter, models: int, front: int) -> Blow | None:
    if not ref.options.closing and ref.options.range > attacker.weapon.range:
        ref.say("The weapon cannot reach at this range.")
        return None
    unsaved = volley(ref, attacker, target, models)
    return Blow(unsaved, front) if unsaved > 0 else None


def volley(ref: Referee, attacker: Fighter, target: Fighter, models: int) -> int:
    """The unsaved wounds that so many models deal."""
    weapon = attacker.weapon
    hit = None if weapon.auto_hit else _to_hit(ref, attacker, target)
    wound = _to_wound(ref, attacker, target)
    save_on = ref.note(
        "save_on", target.needed_to_save(weapon.ap, weapon.is_ranged and not weapon.ignores_cover)
    )
    save = Roll(save_on, target.reroll_saves)
    attack = Attack(weapon.attacks, hit, weapon.extra_hits, weapon.auto_wound, wound, save)
    handful = HANDFUL_WITH_CRITICALS if (hit and hit.critical) or wound.critical else HANDFUL
    at_once = max(1, handful // max(1, most(weapon.attacks)))
    if models <= at_once:
        return ref.note("unsaved", saves(ref, models, attack, ""))
    return ref.note("unsaved", handfuls(ref, models, at_once, attack))


def _to_hit(ref: Referee, attacker: Fighter, target: Fighter) -> Roll:
    weapon = attacker.weapon
    parts = {"unit": attacker.hit_modifier, "weapon": weapon.hit_modifier, "target": target.to_be_hit}
    needed = _needed(ref, "hit", weapon.skill or attacker.skill, parts, weapon.critical_hit)
    matters = weapon.auto_wound or most(weapon.extra_hits) > 0
    return Roll(
        needed, better(attacker.reroll_hits, weapon.reroll_hits), weapon.critical_hit if matters else None
    )


def _to_wound(ref: Referee, attacker: Fighter, target: Fighter) -> Roll:
    weapon = attacker.weapon
    plain = weapon.wound_on or ref.options.needed_to_wound(weapon.strength, target.toughness)
    parts = {"unit": attacker.wound_modifier, "weapon": weapon.wound_modifier, "target": target.to_be_wounded}
    needed = _needed(ref, "wound", plain, parts, weapon.critical_wound)
    reroll = better(attacker.reroll_wounds, weapon.reroll_wounds)
    return Roll(needed, reroll, weapon.critical_wound if weapon.no_save else None)


def _needed(ref: Referee, roll: str, plain: int, parts: dict[str, int], critical: int) -> int:
    modifier = ref.total(f"{roll}_modifier", **parts) if any(parts.values()) else 0
    needed: int = ref.options.modified(plain, modifier, critical)
    return ref.note(f"{roll}_on", needed)


def better(*rerolls: Reroll) -> Reroll:
    return "failed" if "failed" in rerolls else "ones" if "ones" in rerolls else "none"


@step
def handfuls(ref: Referee, models: int, at_once: int, attack: Attack) -> int:
    last = (models - 1) % at_once + 1
    earlier = handfuls(ref, models - last, at_once, attack) if models > last else 0
    return earlier + saves(ref, last, attack, "_in_a_handful")


def _pool(ref: Referee, label: str, number: int, roll: Roll) -> tuple[int, int]:
    """How many of so many dice pass, and how many of those are critical."""
    if number <= 0 or roll.needed >= NEVER:
        return 0, 0
    rerolled = {"none": 0, "ones": 1, "failed": roll.needed - 1}[roll.reroll]
    die = f"d6ro<={rerolled}" if rerolled > 0 else "d6"
    if roll.critical is None:
        return ref.successes(label, number, die, roll.needed), 0
    passed, critical = ref.counts(label, number, die, roll.needed, max(roll.needed, roll.critical))
    return passed, critical


def _each(ref: Referee, label: str, times: int, dice: Dice) -> int:
    """The sum of so many rolls."""
    count, sides, plus = terms(dice)
    return times * plus + (ref.roll(label, f"{times * count}d{sides}") if times * count else 0)


# Each stage calls the one before it, so that like outcomes are merged between them.


@step
def attacks(ref: Referee, models: int, attack: Attack, part: str) -> int:
    return ref.note(f"attacks{part}", _each(ref, "attack_dice", models, attack.attacks))


@step
def hits(ref: Referee, models: int, attack: Attack, part: str) -> tuple[int, int]:
    """The hits that roll to wound, and those that need not."""
    number = attacks(ref, models, attack, part)
    passed, critical = _pool(ref, "hit_dice", number, attack.hit) if attack.hit else (number, 0)
    extra = _each(ref, "extra_hit_dice", critical, attack.extra_hits)
    total = ref.total(f"hits{part}", rolled=passed, extra_hits=extra)
    automatic = min(total, critical * attack.auto_wound)
    return total - automatic, automatic


@step
def wounds(ref: Referee, models: int, attack: Attack, part: str) -> tuple[int, int]:
    """The wounds that allow a save, and those that do not."""
    number, automatic = hits(ref, models, attack, part)
    passed, critical = _pool(ref, "wound_dice", number, attack.wound)
    total = ref.total(f"wounds{part}", rolled=passed, auto_wounds=automatic)
    return max(0, total - critical), min(total, critical)


@step
def saves(ref: Referee, models: int, attack: Attack, part: str) -> int:
    """The wounds that are not saved."""
    number, unsavable = wounds(ref, models, attack, part)
    if unsavable:
        ref.say("A critical wound allows no save.")
    return number - _pool(ref, "save_dice", number, attack.save)[0] + unsavable


def damage(ref: Referee, attacker: Fighter, target: Fighter, blow: Blow) -> int | None:
    """The harm is the wounds that the unit loses."""
    weapon = attacker.weapon
    spills = weapon.spills or ref.options.damage_spills
    each = Damage(
        weapon.damage, target.damage_reduction, target.ignore_wounds, spills, target.wounds, target.models
    )
    return allocate(ref, blow.unsaved, blow.front, each) or None


@step
def allocate(ref: Referee, unsaved: int, front: int, each: Damage) -> int:
    """The wounds lost to so many unsaved wounds, taken in turn by a model with `front` wounds left."""
    whole = front + (each.models - 1) * each.wounds
    if unsaved == 1:
        return min(damage_roll(ref, each), whole if each.spills else front)
    last = STRIDE if unsaved > STRIDE and unsaved % STRIDE == 0 else 1
    lost = allocate(ref, unsaved - last, front, each)
    if lost < whole:
        lost += allocate(ref, last, (front - lost - 1) % each.wounds + 1, each)
    return min(lost, whole)


@step
def damage_roll(ref: Referee, each: Damage) -> int:
    """The damage of one unsaved wound."""
    options: Options = ref.options
    fixed = each.dice.text.isdigit()
    rolled = int(each.dice.text) if fixed else max(0, ref.roll("damage_dice", each.dice))
    dealt = max(rolled - each.reduction, min(rolled, options.minimum_damage))
    if dealt < rolled:
        ref.say(f"Damage reduction makes that {dealt}.")
    return dealt - _pool(ref, "ignore_dice", dealt, Roll(each.ignore_on, "none"))[0]


def suffer(ref: Referee, attacker: Fighter, target: Fighter, before: Condition, lost: int) -> Condition:
    after = Condition(max(0, before.left - lost))
    ref.note("models_slain", models_left(target, before) - models_left(target, after))
    return after
