"""The dice of one `wargame` weapon: to hit, to wound, to save, and damage."""

from typing import Literal, NamedTuple

from tiltyard.rules import Dice, Referee, step
from tiltyard.systems.wargame.fields import NEVER, Fishing, Options, terms

HANDFULS = "_in_a_handful"  # the end of the labels of an attack that is rolled a few models at a time
STRIDE = 24  # wounds; keeps the nesting of steps that deal them shallow


class Roll(NamedTuple):
    needed: int
    reroll: Fishing
    critical: int | None = None  # the face that has an effect, if any has


class Attack(NamedTuple):
    """One model's attack on one target."""

    attacks: Dice
    hit: Roll | None
    extra_hits: Dice
    auto_wound: bool
    wound: Roll
    save: Roll


class Damage(NamedTuple):
    dice: Dice
    reduction: int
    ignore_on: int
    spills: bool
    wounds: int  # of each model
    models: int
    reduction_dice: Dice | None = None


@step
def handfuls(ref: Referee, models: int, at_once: int, attack: Attack) -> int:
    last = (models - 1) % at_once + 1
    earlier = handfuls(ref, models - last, at_once, attack) if models > last else 0
    return earlier + saves(ref, last, attack, HANDFULS)


def pool(ref: Referee, label: str, number: int, roll: Roll) -> tuple[int, int]:
    """How many of so many dice pass, and how many of those are critical."""
    if number <= 0 or roll.needed >= NEVER:
        return 0, 0
    by: Literal["attacker", "target"] = "target" if label in ("save_dice", "ignore_dice") else "attacker"
    rerolled = {"none": 0, "ones": 1}.get(roll.reroll, roll.needed - 1)
    if roll.reroll == "non_critical" and roll.critical and roll.critical < NEVER:
        rerolled = max(rerolled, roll.critical - 1)
    die = f"d6ro<={rerolled}" if rerolled > 0 else "d6"
    if roll.critical is None:
        return ref.successes(label, number, die, roll.needed, by=by), 0
    passed, critical = ref.counts(label, number, die, roll.needed, max(roll.needed, roll.critical), by=by)
    return passed, critical


def each(ref: Referee, label: str, times: int, dice: Dice) -> int:
    """The sum of so many rolls."""
    count, sides, plus = terms(dice)
    return times * plus + (ref.roll(label, f"{times * count}d{sides}", by="attacker") if times * count else 0)


# Each stage calls the one before it, so that like outcomes are merged between them.


@step
def attacks(ref: Referee, models: int, attack: Attack, part: str) -> int:
    return ref.note(f"attacks{part}", each(ref, "attack_dice", models, attack.attacks))


@step
def hits(ref: Referee, models: int, attack: Attack, part: str) -> tuple[int, int]:
    """The hits that roll to wound, and those that need not."""
    return roll_hits(ref, models, attack, part)[:2]


def roll_hits(ref: Referee, models: int, attack: Attack, part: str) -> tuple[int, int, int]:
    """The same, and then the critical hits among them."""
    number = attacks(ref, models, attack, part)
    passed, critical = pool(ref, "hit_dice", number, attack.hit) if attack.hit else (number, 0)
    extra = each(ref, "extra_hit_dice", critical, attack.extra_hits)
    total = ref.total(f"hits{part}", rolled=passed, extra_hits=extra)
    automatic = min(total, critical * attack.auto_wound)
    return total - automatic, automatic, min(total, critical)


@step
def wounds(ref: Referee, models: int, attack: Attack, part: str) -> tuple[int, int]:
    """The wounds that allow a save, and those that do not."""
    return roll_wounds(ref, *hits(ref, models, attack, part), attack, part)


def roll_wounds(ref: Referee, number: int, automatic: int, attack: Attack, part: str) -> tuple[int, int]:
    passed, critical = pool(ref, "wound_dice", number, attack.wound)
    total = ref.total(f"wounds{part}", rolled=passed, auto_wounds=automatic)
    return max(0, total - critical), min(total, critical)


@step
def saves(ref: Referee, models: int, attack: Attack, part: str) -> int:
    """The wounds that are not saved."""
    number, unsavable = wounds(ref, models, attack, part)
    if unsavable:
        ref.say("A critical wound allows no save.")
    return number - pool(ref, "save_dice", number, attack.save)[0] + unsavable


@step
def allocate(ref: Referee, unsaved: int, front: int, damage: Damage) -> int:
    """The wounds lost to so many unsaved wounds, taken in turn by a model with `front` wounds left."""
    whole = front + (damage.models - 1) * damage.wounds
    if unsaved == 1:
        return min(damage_roll(ref, damage), whole if damage.spills else front)
    last = STRIDE if unsaved > STRIDE and unsaved % STRIDE == 0 else 1
    lost = allocate(ref, unsaved - last, front, damage)
    if lost < whole:
        lost += allocate(ref, last, (front - lost - 1) % damage.wounds + 1, damage)
    return min(lost, whole)


@step
def damage_roll(ref: Referee, damage: Damage) -> int:
    """The damage of one unsaved wound."""
    options: Options = ref.options
    fixed = damage.dice.text.isdigit()
    rolled = int(damage.dice.text) if fixed else max(0, ref.roll("damage_dice", damage.dice, by="attacker"))
    more = (
        max(0, ref.roll("reduction_dice", damage.reduction_dice, by="target")) if damage.reduction_dice else 0
    )
    dealt = max(rolled - damage.reduction - more, min(rolled, options.minimum_damage))
    if dealt < rolled:
        ref.say(f"Damage reduction makes that {dealt}.")
    return dealt - pool(ref, "ignore_dice", dealt, Roll(damage.ignore_on, "none"))[0]
