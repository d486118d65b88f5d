"""A turn of `hitpoints`."""

from typing import NamedTuple

from tiltyard.rules import Count, Ratio, Referee, step
from tiltyard.systems import closing
from tiltyard.systems.hitpoints.fields import Aim, Fighter, Hit, Options


class Condition(NamedTuple):
    hit_points: Count


class Blow(NamedTuple):
    hits: int  # not counting the critical ones
    criticals: int


class Protection(NamedTuple):
    reduction: str
    piercing: int
    share: Ratio | int


def start(fighter: Fighter) -> Condition:
    return Condition(fighter.hit_points)


def health(fighter: Fighter, condition: Condition) -> int:
    return condition.hit_points


def _healed(fighter: Fighter, now: Condition, points: int) -> Condition:
    return Condition(min(fighter.hit_points, now.hit_points + points))


def rest(fighter: Fighter, now: Condition) -> Condition:
    return _healed(fighter, now, fighter.hit_points if fighter.regeneration else fighter.options.rest_heals)


def act(ref: Referee, attacker: Fighter, target: Fighter, now: Condition) -> tuple[Condition, bool | None]:
    if attacker.regeneration and now.hit_points < attacker.hit_points:
        ref.say(f"It regenerates up to {attacker.regeneration}.")
        now = _healed(attacker, now, attacker.regeneration)
    if ref.options.closing and not _move(ref, attacker):
        return now, None
    return now, True


def _move(ref: Referee, fighter: Fighter) -> bool:
    """Move, and say whether an attack follows."""
    if closing.choose_move(ref, fighter.pace, fighter.wielded.reaches) == "run":
        closing.advance(ref, 2 * fighter.pace)
        return False
    return fighter.wielded.reaches(closing.distance(ref))


def strike(ref: Referee, attacker: Fighter, target: Fighter, intent: bool, guard: None) -> Blow | None:
    if not ref.options.closing and not attacker.wielded.reaches(ref.options.range):
        ref.say(
            f"{'The weapon' if attacker.wielded.ranged else 'A melee attack'} cannot reach at this range."
        )
        return None
    blow = attacks(ref, attacker.attacks_a_turn, attacker.aim, target.full_defense)
    return blow if any(blow) else None


@step
def attacks(ref: Referee, number: int, aim: Aim, defense: int) -> Blow:
    if number == 0:
        return Blow(0, 0)
    earlier = attacks(ref, number - 1, aim, defense)
    last = to_hit(ref, number, aim, defense)
    return Blow(earlier.hits + last.hits, earlier.criticals + last.criticals)


@step
def to_hit(ref: Referee, number: int, aim: Aim, defense: int) -> Blow:
    """One attack. Its labels carry its number in the turn, from the second on."""
    options: Options = ref.options
    tag = f"_{number}" * (number > 1)
    penalty = options.later_attack_penalty * (number - 1)
    hit, threat = attack_roll(ref, "", tag, aim, penalty, defense)
    if not hit or options.critical == "none":
        return Blow(int(hit), 0)
    if threat and options.confirm_criticals:
        threat, _ = attack_roll(ref, "confirming_", tag, aim, penalty, defense)
    return Blow(0, 1) if ref.note(f"critical{tag}", threat) else Blow(1, 0)


@step
def attack_roll(ref: Referee, lead: str, tag: str, aim: Aim, penalty: int, defense: int) -> tuple[bool, bool]:
    """Whether a roll hits, and whether it is good enough for a critical."""
    options: Options = ref.options
    natural = ref.roll(f"{lead}attack_roll{tag}", aim.dice)
    if options.defense_roll.text != "0":
        rolled = ref.roll(f"{lead}defense_roll{tag}", options.defense_roll)
        defense = ref.total(f"{lead}defense{tag}", dice=rolled, defense=defense)
    parts = {"attack": aim.attack, "weapon": aim.weapon, "armor": aim.armor, "later_attack": -penalty}
    if options.roll_under:
        ours, theirs = ref.total(f"{lead}roll_under{tag}", **parts, defense=-defense), natural
    else:
        ours, theirs = ref.total(f"{lead}to_hit{tag}", dice=natural, **parts), defense
    better = -1 if options.roll_under else 1

    def reaches(mark: int | None, way: int) -> bool:
        return mark is not None and way * (natural - mark) >= 0

    if reaches(options.always_misses, -better) or reaches(options.always_hits, better):
        hit = not reaches(options.always_misses, -better)
        ref.say(f"A natural {natural} always {'hits' if hit else 'misses'}.")
        hit = ref.note(f"{lead}hit{tag}", hit)
    else:
        hit = ref.meets(f"{lead}hit{tag}", ours, theirs + (options.ties == "miss"))
    by_margin = options.critical_margin is not None and ours - theirs >= options.critical_margin
    return hit, by_margin or reaches(aim.critical_on, better)


def damage(ref: Referee, attacker: Fighter, target: Fighter, blow: Blow) -> int | None:
    """The harm is the hit points lost."""
    weapon = attacker.wielded
    protection = Protection(target.full_reduction, weapon.piercing, target.share_of(weapon.kind))
    critical = attacker.hit if target.immune_to_criticals else attacker.critical_hit
    hits = (attacker.hit,) * blow.hits + (critical,) * blow.criticals
    return all_damage(ref, hits, protection, target.hit_points) or None


@step
def all_damage(ref: Referee, hits: tuple[Hit, ...], protection: Protection, most: int) -> int:
    earlier = all_damage(ref, hits[:-1], protection, most) if len(hits) > 1 else 0
    return min(most, earlier + damage_roll(ref, hits[-1], protection))


@step
def damage_roll(ref: Referee, hit: Hit, protection: Protection) -> int:
    """What one hit takes off."""
    dice = ref.roll("damage_dice", hit.dice)
    multiplied = int(max(0, dice + hit.bonus) * (hit.multiplier - 1) // 1)
    if hit.rolls > 1:
        again = ref.roll("repeated_dice", "+".join([f"({hit.dice})"] * (hit.rolls - 1)))
        multiplied = again + hit.bonus * (hit.rolls - 1)
    extra = ref.roll("critical_dice", hit.critical_dice) if hit.critical_dice else 0
    total = max(0, ref.total("damage", dice=dice, bonus=hit.bonus, critical=multiplied + extra))
    if not protection.reduction and protection.share == 1 and total >= ref.options.minimum_damage:
        return total
    return damage_taken(ref, total, protection)


@step
def damage_taken(ref: Referee, damage: int, protection: Protection) -> int:
    if protection.share == 0:
        ref.say("The target is immune.")
        return 0
    reduction = ref.roll("reduction", protection.reduction) if protection.reduction else 0
    stopped = min(damage, max(0, reduction - protection.piercing))
    shared = int((damage - stopped) * protection.share)
    parts = {
        "damage": damage,
        "reduction": -stopped,
        "resisted" if protection.share < 1 else "vulnerable": shared - (damage - stopped),
        "minimum_damage": max(0, ref.options.minimum_damage - shared),
    }
    return max(0, ref.total("damage_taken", **parts))


def suffer(ref: Referee, attacker: Fighter, target: Fighter, now: Condition, lost: int) -> Condition:
    return Condition(max(0, now.hit_points - lost))
